"""ruleproof: a language and verifier for the rules of tabletop games.

The names in `__all__` are the public API. Every module below this one is private.
"""

from verifier.api.checking import check
from verifier.api.comparing import diff, questions
from verifier.api.exploring import explore
from verifier.api.loading import load
from verifier.api.odds import odds
from verifier.api.playing import replay
from verifier.checks.differences import Compared, Likeness
from verifier.checks.positions import Position
from verifier.checks.questions import Answer, Answers
from verifier.checks.results import Interrupted, Location, Report, Result, Verdict
from verifier.errors import InternalError, Problem, RuleproofError, RulesError
from verifier.explore.search import Counts
from verifier.model.game import Game
from verifier.odds.results import Figure, NoOdds, Odds
from verifier.version import __version__

__all__ = [
    "Answer",
    "Answers",
    "Compared",
    "Counts",
    "Figure",
    "Game",
    "InternalError",
    "Interrupted",
    "Likeness",
    "Location",
    "NoOdds",
    "Odds",
    "Position",
    "Problem",
    "Report",
    "Result",
    "RuleproofError",
    "RulesError",
    "Verdict",
    "__version__",
    "check",
    "diff",
    "explore",
    "load",
    "odds",
    "questions",
    "replay",
]

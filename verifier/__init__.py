"""ruleproof: a language and verifier for the rules of tabletop games.

The names in `__all__` are the public API. Every module below this one is private.
"""

from verifier.api.checking import check
from verifier.api.exploring import explore
from verifier.api.loading import load
from verifier.api.playing import replay
from verifier.checks.positions import Position
from verifier.checks.results import Interrupted, Location, Report, Result, Verdict
from verifier.errors import InternalError, Problem, RuleproofError, RulesError
from verifier.explore.search import Counts
from verifier.model.game import Game
from verifier.version import __version__

__all__ = [
    "Counts",
    "Game",
    "InternalError",
    "Interrupted",
    "Location",
    "Position",
    "Problem",
    "Report",
    "Result",
    "RuleproofError",
    "RulesError",
    "Verdict",
    "__version__",
    "check",
    "explore",
    "load",
    "replay",
]

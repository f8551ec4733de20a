"""The public names, for type checkers. At run time the package `verifier` imports each by itself."""

from verifier.api.checking import check as check
from verifier.api.comparing import diff as diff
from verifier.api.comparing import questions as questions
from verifier.api.exploring import explore as explore
from verifier.api.loading import load as load
from verifier.api.odds import odds as odds
from verifier.api.playing import replay as replay
from verifier.errors import InternalError as InternalError
from verifier.errors import Problem as Problem
from verifier.errors import RuleproofError as RuleproofError
from verifier.errors import RulesError as RulesError
from verifier.explore.search import Counts as Counts
from verifier.model.game import Game as Game
from verifier.odds.results import Figure as Figure
from verifier.odds.results import NoOdds as NoOdds
from verifier.odds.results import Odds as Odds
from verifier.results.comparisons import Answer as Answer
from verifier.results.comparisons import Answers as Answers
from verifier.results.comparisons import Compared as Compared
from verifier.results.comparisons import Likeness as Likeness
from verifier.results.places import Location as Location
from verifier.results.positions import Position as Position
from verifier.results.verdicts import Interrupted as Interrupted
from verifier.results.verdicts import Report as Report
from verifier.results.verdicts import Result as Result
from verifier.results.verdicts import Verdict as Verdict

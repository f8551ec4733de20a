"""What Z3 has said about one size, as plain data for the judge."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.checks.exploration import Exploration
from verifier.checks.secrets.lookouts import Lookout
from verifier.explore.monitor import Monitor
from verifier.interpreter.frame import Moment
from verifier.model.game import FindingKind, Game
from verifier.results.facts import QuestionForAuthor, Shortage
from verifier.results.places import Situation
from verifier.results.verdicts import Engine

Key = tuple[str, str]
"""Something that no play should show, by its sort and its name.

`finding`: one of a kind. `others`: one of a kind that is not accepted. `property`: that it is broken, or
for a `possible` that it comes true. `errors`: an error in a `possible`. `phase`, `step`, `scope`: that it is reached.
`asked`: that the move of a lookout is offered right after a secret has decided how play goes on.
`limits`, with no name: that play passes an `open` bound.
"""

ABOUT_THE_FUTURE = (FindingKind.ENDLESS, FindingKind.TRAP, FindingKind.STALL)
"""To rule these out within the `open` bounds says little, since it is past those that play would go on."""


@dataclass(frozen=True)
class Obstacle:
    """A moment that stands in the way of a proof. Play may never get there, and it may lie between two rules."""

    moment: Moment
    places: tuple[int, ...]
    """Where in the moment the places stand that matter, beside the phase and its arguments."""


@dataclass(frozen=True)
class Z3Result:
    """If it is not ruled out, `why` says what stands in the way, and `table` shows the state in which that is so."""

    ruled_out: bool
    why: str = ""
    table: Situation | None = None
    invariants: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    """The few of the invariants from which it follows."""
    within_bounds: bool = False
    """Whether it is ruled out for every play up to where that passes an `open` bound, which some play might."""
    obstacle: Obstacle | None = None
    is_reached: bool = False
    """Whether play is known to get to that state."""
    question: QuestionForAuthor | None = None
    ran_out: bool = False
    """Whether more work might decide it."""


@dataclass
class Z3Results:
    given: dict[Key, Z3Result] = field(default_factory=dict)
    monitors: list[tuple[Monitor, Engine]] = field(default_factory=list)
    """Those of the plays that were made on the way."""
    excuse: Z3Result = Z3Result(False)
    """Why nothing could be proved, if that is so."""
    bounds_doubted_in: str = ""
    """The phase in which a bound or a limit might be passed."""
    shortages: set[Shortage] = field(default_factory=set)
    by_form: set[FindingKind] = field(default_factory=set)
    """The findings that need no Z3, since the form of the rules leaves no room for them."""

    def all_monitors(self, exploration: Exploration) -> list[tuple[Monitor, Engine]]:
        """The one with the best plays first."""
        return [*exploration.monitors, *self.monitors]

    def proof(self, key: Key) -> Z3Result | None:
        z3_result = self.given.get(key)
        return z3_result if z3_result and z3_result.ruled_out else None


def reached_by(monitor: Monitor) -> frozenset[Key]:
    return frozenset(
        {("step", label) for label in monitor.steps}
        | {("phase", name) for name in monitor.phases}
        | {("scope", watch.property.name) for watch in monitor.watches if watch.reached}
    )


def parts_of_game(game: Game) -> Iterator[Key]:
    """All that some play should reach."""
    yield from (("phase", phase.head.name) for phase in game.phases if not phase.head.within)
    yield from dict.fromkeys(("step", step.label) for phase in game.phases for step in phase.steps if not step.implied)
    yield from sorted(
        ("scope", claim.name) for claim in game.properties if claim.scopes and not isinstance(claim, Lookout)
    )

"""What a result says, in its parts. `report.wording` puts it into words.

Steps and values are written as in a rules file, such as `stack(3)`. A `reason` is the interpreter's or the prover's.
"""

from __future__ import annotations

import enum
from typing import Literal, NamedTuple

from verifier.results.places import Location, Situation


class Shortage(enum.StrEnum):
    """What kept an engine from using its whole budget. Another run of the same check may get further."""

    MEMORY = "memory"
    TIME = "time"
    """The clock stopped Z3."""
    COMPILER = "compiler"
    """The C compiler failed."""


class Simple(enum.Enum):
    """A fact that has no parts beside the check and the name of its result."""

    NO_FINDING = enum.auto()
    NO_SECRETS = enum.auto()
    NO_MOVE_READS_A_SECRET = enum.auto()
    NO_OPEN_QUESTION = enum.auto()
    HOLDS = enum.auto()
    HOLDS_EMPTILY = enum.auto()
    SHOWN_BY_A_PLAY = enum.auto()
    PLAYS_AS_WRITTEN = enum.auto()
    NO_END = enum.auto()
    READINGS_NOT_TOLD_APART = enum.auto()


# ---- Findings


class NearMiss(NamedTuple):
    """A step with its arguments, and why it is not allowed. `alike` more of that step fail for the same condition."""

    way: Way
    sentence: str
    reason: str
    alike: int = 0


class Gap(NamedTuple):
    """`stuck` are the players whose moves came nearest to being allowed. The nearest of the `misses` comes first."""

    phase: str
    stuck: tuple[int, ...]
    misses: tuple[NearMiss, ...]


class Contrast(NamedTuple):
    """What holds at one moment and not at another: the `outcome` of a finished game, or else values and the phase."""

    values: tuple[tuple[str, str], ...] = ()
    phase: str | None = None
    outcome: str | None = None


class Stop(NamedTuple):
    """Play cannot go on. With no reason, rules go round for ever."""

    reason: str | None


class Way(NamedTuple):
    """One way in which play could go on. For a rule, `leads_to` says what comes of taking it first."""

    step: str
    call: str
    actor: str
    label: str
    player: int = 0
    leads_to: Contrast | Stop | None = None


class Fork(NamedTuple):
    """A `conflict`, an `open-choice` or a `contested`."""

    ways: tuple[Way, ...]


class Endless(NamedTuple):
    """If the same moment never comes back, `grows` is what differs after one round."""

    steps: tuple[str, ...]
    calls: tuple[str, ...]
    grows: Contrast | None = None


class Stall(NamedTuple):
    """The `keepers` are the players who choose to go round the `loop`, when they could do something else."""

    loop: tuple[Way, ...]
    keepers: tuple[int, ...]


class Trap(NamedTuple):
    steps: tuple[str, ...]


class Impossible(NamedTuple):
    """With no `ways`, it is the condition of `step` that cannot be worked out."""

    reason: str
    past_a_bound: bool
    step: str | None
    ways: tuple[Way, ...]


class Leak(NamedTuple):
    """`way` is `allowed` or not `here`, and the reverse `there`, though the two look alike to its actor."""

    way: Way
    allowed: bool
    here: Contrast
    there: Contrast


class PlainView(NamedTuple):
    """A leak: the `onlooker` sees what `way` puts into the `secret`, and is not meant to see that secret."""

    way: Way
    secret: str
    onlooker: int


class Declined(NamedTuple):
    """A leak: `way` only tells the `onlooker` that its actor was asked, which depends on the `secrets`."""

    way: Way
    onlooker: int
    secrets: tuple[str, ...]


class Shown(NamedTuple):
    """`way` shows a player the `secret` that a claim says they never see."""

    way: Way
    secret: str


class Part(NamedTuple):
    """A `phase`, a `step`, or the `scope` of a property."""

    kind: str
    name: str


class Unused(NamedTuple):
    """What no play reaches, and the `accept` lines that match no finding. If not `certain`, more play may tell."""

    parts: tuple[Part, ...]
    accepts: tuple[str, ...]
    certain: bool
    some_plays_stop: bool = False
    shortages: frozenset[Shortage] = frozenset()
    sizes_left_out: tuple[str, ...] = ()
    """Those that were not checked, and might need the `accept` lines."""


# ---- Properties, examples and figures


class Broken(NamedTuple):
    """A property fails, or `has_error`, in a position or just `before` a step."""

    before: str | None
    reason: str | None
    has_error: bool = False


class OutOfReach(NamedTuple):
    """No play shows a `possible`. If Z3 has proved that, the result's `reasons` say why."""

    by_proof: bool
    some_plays_stop: bool


class ExampleFails(NamedTuple):
    reason: str


class NoFigure(NamedTuple):
    """A figure of the odds has an error, or else depends on the order of these `rules`."""

    name: str
    reason: str | None
    rules: tuple[str, ...]


# ---- Why a check is undecided


class Beyond(NamedTuple):
    """Play passes an `open` bound or a limit there."""

    place: Location
    reason: str


class QuestionForAuthor(NamedTuple):
    """Can this `condition` ever hold in a `phase`, just before a `step`, or with neither at the end?

    It is written as in a rules file.
    """

    phase: str | None
    condition: str
    step: str | None = None


class Unproved(NamedTuple):
    """What stood in Z3's way, and the state that it could not rule out, if there is one."""

    reason: str
    state: Situation | None
    shortages: frozenset[Shortage]
    question: QuestionForAuthor | None = None
    """What sets that state apart from all that plays have shown."""
    is_reached: bool = False
    """Whether play gets to that state."""
    ran_out: bool = False
    """Whether more work might decide it."""


class CutShort(enum.Enum):
    """Why a search that visited every position decides nothing."""

    PLAYS_STOP = enum.auto()
    FAULTY_SEEN_BY = enum.auto()
    PLAY_FORKS = enum.auto()
    ACCEPTED_STALL = enum.auto()
    INTERRUPTED = enum.auto()
    MEMORY = enum.auto()


class CutOff(NamedTuple):
    """Of so many random `games`, some did not come to an end. Those and guided plays went round in the `phases`.

    These are not known of plays that are too long to be retraced.
    """

    unfinished: int
    games: int
    phases: tuple[str, ...]


class InExample(NamedTuple):
    """An example runs into it, from a `given` position to which no play is known."""

    title: str


class NotSeen(NamedTuple):
    """No play decides the check. With `in_part`, plays have shown accepted findings, or a `possible` and no error."""

    obstacle: Beyond | Unproved | CutShort
    in_part: bool = False
    within_bounds: bool = False
    """Whether it is proved for every play, up to where that passes an `open` bound or a limit of ruleproof's."""
    suspicion: CutOff | InExample | None = None
    has_open_bounds: bool = False
    """Whether the game has any. If not, only ruleproof's limits can be passed."""
    proved_with: tuple[tuple[str, str], ...] = ()
    """Lower settings at which search has proved it."""
    bounds_doubted_in: str = ""
    """The phase in which Z3 cannot rule out that a bound or a limit is passed."""


SlowCause = Literal["arguments", "repeat", "loop"]


class SlowLine(NamedTuple):
    """It takes that many per cent of the work of a slow game."""

    place: Location
    share: int
    cause: SlowCause


# ---- `--all-readings`


class NotBuilt(NamedTuple):
    """The game has a mistake under these readings."""

    message: str
    hint: str


class Cleared(NamedTuple):
    """Readings that bring no fault of their own. What is `cramped` can happen only at more than the `small_size`."""

    inherits_faults: bool
    undecided: tuple[str | NotBuilt, ...]
    cramped: tuple[str, ...]
    small_size: str


Finding = Gap | Fork | Endless | Trap | Stall | Impossible | Leak | PlainView | Declined | Unused
Fact = Simple | Finding | Broken | Shown | OutOfReach | ExampleFails | NoFigure | Beyond | NotSeen | NotBuilt | Cleared

"""A whole game at one size and under one choice of readings. No engine sees anything else."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from verifier.errors import Source, Span
from verifier.model import ir
from verifier.model.manual import Manual
from verifier.model.types import Type
from verifier.model.values import Value
from verifier.syntax.tree import Frozen


class StepKind(enum.StrEnum):
    MOVE = "move"
    MUST_MOVE = "must move"
    CHANCE = "chance"
    RULE = "rule"


class FindingKind(enum.StrEnum):
    GAP = "gap"
    CONFLICT = "conflict"
    OPEN_CHOICE = "open-choice"
    CONTESTED = "contested"
    ENDLESS = "endless"
    IMPOSSIBLE = "impossible"
    TRAP = "trap"
    UNUSED = "unused"
    LEAK = "leak"
    UNCLEAR = "unclear"
    STALL = "stall"


class PropertyKind(enum.StrEnum):
    ALWAYS = "always"
    NEVER = "never"
    POSSIBLE = "possible"
    ALWAYS_POSSIBLE = "always possible"
    ODDS = "odds"
    AVERAGE = "average"


class Parameter(Frozen):
    """It takes each different item of `source`, a set, bag or list. Chance weighs an item by its copies."""

    local: ir.Local
    source: ir.Expr


class Step(Frozen):
    """A step in one phase. One that is written outside phases becomes a step of each, all with one `label`."""

    name: str
    label: str
    """`phase.name`, or the bare name if it is written outside phases."""
    span: Span
    kind: StepKind
    phase: ir.PhaseHead
    parameters: tuple[Parameter, ...] = ()
    by: ir.Expr | None = None
    each: ir.Local | None = None
    when: ir.Expr | None = None
    weight: ir.Expr | None = None
    seen_by: ir.Expr | None = None
    """The players who see its arguments, if not all do."""
    once: bool = False
    otherwise: bool = False
    body: ir.Block = ()
    """It begins by taking out what the step draws."""
    notes: ir.Notes = ir.Notes()
    written: ir.Block | None = None
    """The body as it is written, if it has been lowered. No engine looks at it."""
    implied: bool = False
    """Whether a statement has brought it along, as `choose by any` does `pass`. It is never `unused`."""

    @property
    def locals(self) -> list[ir.Local]:
        """Its parameters, and then the player of a `by each`."""
        return [*(parameter.local for parameter in self.parameters), *([self.each] if self.each else [])]

    @property
    def sites(self) -> set[str]:
        """The names by which an `accept` can mean it."""
        return {self.label, *self.phase.sites, f"{self.phase.name}.{self.name}"}

    @property
    def head(self) -> tuple[ir.Expr | None, ...]:
        """All that is worked out to list its instances."""
        return (*(parameter.source for parameter in self.parameters), self.when, self.by, self.weight)


class Phase(Frozen):
    head: ir.PhaseHead
    steps: tuple[Step, ...]
    """By name, so that the order of declarations cannot matter."""
    overrides: tuple[tuple[Step, Step], ...]
    then: ir.Go | None
    """Where play goes on, if the players pick at the same time."""
    notes: ir.Notes


class Hook(Frozen):
    """A rule for an event."""

    time: Literal["before", "after", "instead of"]
    rule: Step


class Procedure(Frozen):
    """A procedure or an event, as it is written. Engines run the phases that it has become."""

    head: ir.ProcedureHead
    body: ir.Block
    notes: ir.Notes
    hooks: tuple[Hook, ...] = ()
    ordered_by: ir.Expr | None = None
    picks_a_row: bool = False
    """Whether it is a column of a table, and only does the procedure in one of its cells."""


class Precedence(Frozen):
    """Of two steps in a body or for an event, the `first` overrides the other, or only happens before it."""

    first: Step
    second: Step
    only_precedes: bool


class Audience(Frozen):
    """Who sees a secret: `viewer` sees the place at the variable's indexes wherever `condition` holds."""

    variable: ir.Variable
    viewer: ir.Local
    condition: ir.Expr
    size_shows: bool = True
    """To those who do not see a collection. It does not for what only remembers which rules have happened."""


class Components(Frozen):
    """Pieces of one type. At every moment of play, each lies in exactly one of the `places`."""

    name: str
    span: Span
    type: Type
    pieces: tuple[Value, ...]
    """With every copy, in order."""
    places: tuple[ir.Variable, ...]
    notes: ir.Notes


class PropertyScope(Frozen):
    """One phase, or one step in it, where a property is judged.

    `positions` says where each of the property's `seen` locals stands among the phase's
    arguments, followed by the step's, followed by the player of a `by each`.
    """

    phase: ir.PhaseHead
    step: Step | None
    positions: tuple[int, ...]


class Sight(NamedTuple):
    """The two sides of `player sees secret`."""

    viewer: ir.Expr
    secret: ir.Read


class Property(Frozen):
    kind: PropertyKind
    name: str
    span: Span
    parameters: tuple[ir.Local, ...]
    cases: tuple[tuple[Value, ...], ...]
    """The values of its parameters: it stands for one property for each."""
    scopes: tuple[PropertyScope, ...]
    """Empty if it is judged in every position."""
    seen: tuple[ir.Local, ...]
    condition: ir.Expr
    """For an `average`, its amount."""
    notes: ir.Notes
    sight: Sight | None
    """With this, `condition` tests only the secret's `seen by`. The steps that could show it are checked apart."""


class Progress(Frozen):
    """Amounts, compared in order, that some play lowers from every unfinished position."""

    span: Span
    amounts: tuple[ir.Expr, ...]


class Named(Frozen):
    """A step as a play names it, with its arguments as each step of that name would take them."""

    span: Span
    name: str
    arguments: Mapping[Step, tuple[ir.Expr, ...]]


class Play(Frozen):
    steps: tuple[Named, ...]


class Expect(Frozen):
    condition: ir.Expr


class Illegal(Frozen):
    step: Named
    by: ir.Expr | None


class Allowed(Frozen):
    step: Named
    by: ir.Expr | None
    chance: tuple[ir.Expr, ir.Expr] | None
    """The 1 and the 6 of `with chance 1 in 6`."""


class Example(Frozen):
    title: str
    span: Span
    givens: tuple[ir.Block, ...]
    lines: tuple[Play | Expect | Illegal | Allowed, ...]
    notes: ir.Notes
    route: tuple[Named, ...] = ()
    """A play from the start to what is given. Only the book plays it."""


class Accept(Frozen):
    kind: FindingKind
    span: Span
    sites: frozenset[str]
    """Names of phases and labels of steps, all of which the finding must involve."""
    reason: str


class Section(Frozen):
    title: str
    notes: ir.Notes


class Setting(Frozen):
    name: str
    type: Type
    value: Value


class Game(Frozen):
    title: str
    span: Span
    size: str
    players: int
    settings: tuple[Setting, ...]
    """`players` is the first."""
    variables: tuple[ir.Variable, ...]
    audiences: tuple[Audience, ...]
    components: tuple[Components, ...]
    start: ir.Go
    phases: tuple[Phase, ...]
    """The author's by name, and then those that lowering has made."""
    procedures: tuple[Procedure, ...]
    precedences: tuple[Precedence, ...]
    properties: tuple[Property, ...]
    quantities: tuple[Property, ...]
    """Each `odds` and `average`. They are scoped like properties, and `check` does not judge them."""
    progress: Progress | None
    always_ends: Span | None
    """Where the file claims that the game ends, whatever the players do."""
    examples: tuple[Example, ...]
    """Those that are written for this size."""
    accepts: tuple[Accept, ...]
    sections: tuple[Section, ...]
    notes: Mapping[str, ir.Notes]
    """What is said of `(game)`, `(players)`, `(start)`, and of each setting, type, table and state."""
    manual: Manual
    read_play: Callable[[Source], tuple[Named, ...]]
    """Reads text such as `roll, die(4)` with this game's names."""

    def by_name_of_phase(self, counts: Sequence[int]) -> dict[str, int]:
        """A count for each phase, added up over those of one name."""
        totals = dict.fromkeys((phase.head.name for phase in self.phases), 0)
        for phase, count in zip(self.phases, counts, strict=True):
            totals[phase.head.name] += count
        return totals

"""Typed expressions and statements: what every engine runs.

Names are resolved, settings are constants, and every check that can fail at the table is a node
of its own. Nothing is recursive, so a call holds the very function that it calls.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import Literal

from verifier.errors import Span
from verifier.model.types import Type
from verifier.model.values import Value
from verifier.syntax.tree import Frozen, Words


class Origin(Frozen):
    """What the author wrote, where that is a built-in which has been expanded. No engine looks at it."""

    arguments: Mapping[str, Expr]
    english: str
    """With a `{placeholder}` for each argument."""
    error: str | None
    """The message for any error that arises in the expansion itself."""


class Node(Frozen):
    span: Span
    origin: Origin | None = field(default=None, kw_only=True)


def walk(root: object, into_narrowings: bool = True, as_written: bool = False) -> Iterator[Node]:
    """Every node in a node or a tuple of nodes, without entering the functions and actions that they call.

    If `as_written`, it goes into the arguments of a built-in, and not into its expansion.
    """
    waiting = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Node):
            yield item
            if as_written and item.origin:
                waiting.append(tuple(item.origin.arguments.values()))
            elif not isinstance(item, Const) and (into_narrowings or not narrowings_in(item)):
                waiting.extend(reversed(vars(item).values()))
        elif isinstance(item, tuple):
            waiting.extend(reversed(item))


def narrowings_in(item: object) -> tuple[Expr, ...]:
    """The operands of an `every`. The games of one file share them, so what is known of each is worth keeping."""
    return item.operands if isinstance(item, Logic) and item.op == "every" else ()


def children(node: Node) -> Iterator[Node]:
    """The nodes right inside a node, in the order in which they are written."""
    for value in () if isinstance(node, Const) else vars(node).values():
        yield from (part for part in (value if isinstance(value, tuple) else (value,)) if isinstance(part, Node))


def locals_bound(node: Node) -> list[Local]:
    """The locals to which a node gives values, for the nodes inside it."""
    holders = [] if isinstance(node, Get | Over) else [node, *(c for c in children(node) if isinstance(c, Over))]
    return [value for holder in holders for value in vars(holder).values() if isinstance(value, Local)]


def locals_left(line: object) -> tuple[Local, ...]:
    """The locals that a statement makes known to those that follow it."""
    return (line.local,) if isinstance(line, Bind) else getattr(line, "binds", ())


# ---- What expressions refer to


class Local(Frozen):
    """An argument, a loop's variable or a `let`."""

    name: str
    type: Type
    declared_at: tuple[Span, ...] = ()
    """Its name in the file. An argument that several phases have in common is declared in each."""
    broken: bool = False
    """Whether its declaration has a mistake. That has been reported, so a use of it is no further one."""
    changes: bool = False
    """Whether it is a `let` with a type, which statements can change."""
    is_memory: bool = False
    """Whether lowering has made it, to hold the instances of an event's rule that have happened."""


class Notes(Frozen):
    """Words for people. Each text is a run of plain pieces and `{placeholders}`."""

    sentences: tuple[Text, ...] = ()
    label: Text | None = None
    quotes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    written: tuple[Words, ...] = ()
    """Each of `sentences` as it stands in the file."""


class Variable(Frozen):
    """A `state` or `secret`: one place for each of `keys`, which starts with the value in `first`."""

    name: str
    span: Span
    indexes: tuple[Local, ...]
    type: Type
    keys: tuple[tuple[Value, ...], ...]
    first: tuple[Value, ...]
    secret: bool
    internal: bool = False
    """Whether only lowering has made it, to keep something while a body waits. It is no part of the table."""
    is_history: bool = False
    """Whether it holds the positions that have been remembered."""


class ControlState(enum.Enum):
    """Where play stands. `winners`, `game_over` and `in phase` read it."""

    CONTROL = enum.auto()


class Function(Frozen):
    """A `def`, or a table's column, whose first parameter is then the row."""

    name: str
    span: Span
    parameters: tuple[Local, ...]
    body: Expr
    reads: frozenset[Variable | ControlState]
    notes: Notes


class Action(Frozen):
    name: str
    span: Span
    parameters: tuple[Local, ...]
    body: Block
    leaves: bool
    """Whether some path through it ends with `go`, `resume` or `end`."""
    notes: Notes
    is_pending: bool = False
    """Whether it holds a `Pending` statement, so that a step which does it must be lowered."""


class ProcedureHead(Frozen):
    """What `do` needs to know of a procedure or an event."""

    name: str
    span: Span
    parameters: tuple[Local, ...]
    result: Type | None = None
    depth: int | None = None
    depth_is_open: bool = False
    is_event: bool = False
    home: str | None = None
    """For a cell of a table, its row."""


class Within(Frozen):
    """Of a phase that lowering has made. It has the name of the procedure or step that waits there, as others may."""

    home: str
    """The procedure, or the phase of the step."""
    place: int
    """It tells the phases of one name apart."""
    shown: int | None
    """How many of its first parameters are those of its home. None if play only passes through."""
    hidden: tuple[Variable, ...] = ()
    """The states that hold, in place of further parameters, what not everyone sees."""
    unseen: tuple[Local, ...] = ()
    """Where play only passes through: those of its parameters that not everyone sees."""


class PhaseHead(Frozen):
    """What `go` needs to know of a phase. `number` is its place in `Game.phases`."""

    name: str
    span: Span
    number: int
    parameters: tuple[Local, ...]
    within: Within | None = None

    @property
    def title(self) -> str:
        """Its name, with what tells it from others of that name."""
        return f"{self.name} (part {self.within.place}, at line {self.span.line})" if self.within else self.name

    @property
    def sites(self) -> set[str]:
        """The names by which an `accept` can mean it."""
        return {self.name, self.name.partition(".")[0], self.within.home} if self.within else {self.name}


# ---- Expressions


class Op(enum.Enum):
    """Operations that work out all their operands first, left to right."""

    NOT = "not"
    NEGATE = "negate"
    ABS = "abs"
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    REMAINDER = "%"
    EQUAL = "=="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    BETWEEN = "between"  # value, low, high; false for `none`
    LEFT_OF = "left_of"
    RIGHT_OF = "right_of"
    RECORD = "record"  # its fields
    COLLECT = "collect"  # its items
    RANGE = "range"  # low, high
    SUBSETS = "subsets"  # size, set or bag; the bag of every way to pick that many
    CONVERT = "convert"  # to the kind of the result
    SIZE = "size"
    MEMBER = "in"  # item, collection that is no pile
    COPIES = "copies"  # item, collection that is no pile
    PLUS = "plus"  # collection, list of items
    MINUS = "minus"  # collection, list of items
    UNDER = "under"  # pile, list of items
    TOP = "top"  # pile; the bag of cards that could be on top
    ITEM = "item"  # list, number from 1
    WITH_ITEM = "with item"  # list, number from 1, new item
    FIELD = "field"  # record, number from 0
    WITH_FIELD = "with field"  # record, number from 0, new value


class Typed(Node):
    type: Type


class ReadsControl(Typed):
    """It depends on where play stands."""


class Iterates(Typed):
    """It works out some of its parts many times."""


class Const(Typed):
    value: Value


class Get(Typed):
    local: Local


class Read(Typed):
    variable: Variable
    indexes: tuple[Expr, ...]


class Winners(ReadsControl):
    pass


class GameOver(ReadsControl):
    pass


class InPhase(ReadsControl):
    phase: PhaseHead
    arguments: tuple[Expr, ...]
    """Empty if any will do."""


class Check(Typed):
    """`value`, if it is of this type. `what` names it for the message if it is not."""

    value: Expr
    what: str


class Call(Typed):
    function: Function
    arguments: tuple[Expr, ...]


class Apply(Typed):
    op: Op
    operands: tuple[Expr, ...]


class Logic(Typed):
    """`and` and `or` stop at the first operand that settles them.

    `every` is an `and` with no order: it is false if any operand is, even if another fails.
    """

    op: Literal["and", "or", "every"]
    operands: tuple[Expr, ...]


class If(Typed):
    condition: Expr
    then: Expr
    otherwise: Expr


class Pick(Typed):
    """The cell of one row."""

    row: Expr
    cells: tuple[Expr, ...]


class Let(Typed):
    local: Local
    value: Expr
    body: Expr


class Over(Node):
    """`for local in source`, where the source is a set, a bag or a list."""

    local: Local
    source: Expr


class Fold(Iterates):
    """`kind(body for ... if ...)`. `collect` builds a collection of this type."""

    kind: Literal["all", "any", "sum", "min", "max", "the", "collect"]
    clauses: tuple[Over | Expr, ...]
    body: Expr


class Next(Iterates):
    """The first value of the local's type that meets the condition, going round from `start` and ending with it."""

    local: Local
    start: Expr
    condition: Expr


class Repeat(Iterates):
    times: Expr
    local: Local
    first: Expr
    onward: Expr


Expr = (
    Const | Get | Read | Winners | GameOver | InPhase | Check | Call | Apply | Logic | If | Pick | Let
    | Fold | Next | Repeat
)  # fmt: skip
Text = tuple[str | Expr, ...]


# ---- Statements


class Store(Node):
    """Writes `value`. If that only adds to the place or takes from it, `change` says which."""

    place: Read
    value: Expr
    change: Literal["+=", "-="] | None


class Reset(Node):
    """Gives every place whose indexes begin like this its first value."""

    variable: Variable
    indexes: tuple[Expr, ...]


class Bind(Node):
    local: Local
    value: Expr


class Branch(Node):
    condition: Expr
    then: Block
    otherwise: Block


class Loop(Node):
    """The source is worked out once, before the first round."""

    local: Local
    source: Expr
    body: Block


class Do(Node):
    action: Action
    arguments: tuple[Expr, ...]


class Target(Node):
    phase: PhaseHead
    arguments: tuple[Expr, ...]


class Go(Node):
    target: Target
    then: Target | None
    keeps: bool = False
    """Whether it leaves alone what `then` remembers, as on the way to and from a place where a body waits."""


class Resume(Node):
    pass


class End(Node):
    winners: Expr
    """A set of players."""
    shared: bool
    """Whether it must not be empty."""


class Pending(Node):
    """A statement of `model.waiting`. Lowering takes them all away, so no engine meets one."""


Exit = Go | Resume | End
"""A statement after which play has gone elsewhere."""
Statement = Store | Reset | Bind | Branch | Loop | Do | Exit | Pending
Block = tuple[Statement, ...]

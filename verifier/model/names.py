"""The names of one game. Each is worked out when first used, so declarations can stand in any order."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Span, mistake, suggest, ticked
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.code_size import CodeSizes
from verifier.model.manual import NamedDrawing
from verifier.model.outline import VALUE_DECLARATIONS, N, Outline
from verifier.model.values import Value
from verifier.syntax import tree as t
from verifier.syntax.spelling import Spellings

if TYPE_CHECKING:
    from verifier.model.boards.declaring import Boards
    from verifier.model.components import Box, Holder
    from verifier.model.turns import TurnOrder

T = TypeVar("T", covariant=True)
A = TypeVar("A")
B = TypeVar("B")

Evaluate = Callable[[ir.Expr], Value]
"""Works out an expression that reads no state, or raises `RulesError`. The interpreter supplies it."""

Meaning = ir.Const | ir.Variable | ir.Function | ty.Type


class Lazy(Generic[T]):
    """A declaration that is checked once. If that fails, later uses fail with no message of their own."""

    def __init__(self, name: t.Name, work: Callable[[], T], may_be_called: bool = False) -> None:
        self.name = name
        self.may_be_called = may_be_called
        """Whether it is a `def` or a type. That is known even if it has a mistake."""
        self._work: Callable[[], T] | None = work
        self._result: list[T] = []
        self._running = False

    def get(self, used_at: Span | None = None) -> T:
        if self._running:
            message = f"`{self.name.text}` depends on itself"
            hint = (
                "Nothing may use itself, even by way of others. To do something many times, use `repeat` or a `rule`."
            )
            raise mistake(Code.CYCLE, message, used_at or self.name.span, hint, self.name.span)
        if work := self._work:
            self._work, self._running = None, True
            try:
                self._result.append(work())
            finally:
                self._running = False
        if not self._result:
            raise RulesError()
        return self._result[0]


class ProcedureColumn(NamedTuple):
    """The first parameter of its `head` is the row."""

    head: ir.ProcedureHead
    table: t.Table
    at: int
    rows: tuple[t.Row, ...]


class BoundTo(NamedTuple):
    """Where a local that never changes gets its value."""

    value: ir.Expr
    is_item: bool = False
    """Whether it is one of the value's items."""


@dataclass
class Names:
    """Values and types share one space of names. Phases, actions and steps each have their own."""

    outline: Outline
    evaluate: Evaluate
    problems: list[Problem]
    player: ty.IntType
    values: dict[str, Lazy[Meaning]] = field(default_factory=dict)
    members: dict[str, list[Lazy[Meaning]]] = field(default_factory=dict)
    """For each name in a list of names or a table, the types that have it."""
    spellings: Spellings = field(default_factory=Spellings)
    """Of the names in `members`."""
    listed_types: dict[t.NamesType, Lazy[Meaning]] = field(default_factory=dict)
    columns: dict[str, dict[str, Lazy[ir.Function]]] = field(default_factory=dict)
    name_columns: dict[str, str] = field(default_factory=dict)
    """For each table whose rows are named by one column, that column."""
    read_by_use: dict[ir.Function | ir.Expr, Callable[[ir.Expr, bool], ir.Expr]] = field(default_factory=dict)
    """For a column or a cell whose meaning depends on its use: from the use, and whether it needs a collection."""
    phases: dict[str, Lazy[ir.PhaseHead]] = field(default_factory=dict)
    actions: dict[str, Lazy[ir.Action | ir.ProcedureHead]] = field(default_factory=dict)
    with_results: frozenset[str] = frozenset()
    """The procedures that return a value."""
    procedure_columns: dict[tuple[str, str], Lazy[ProcedureColumn]] = field(default_factory=dict)
    """By the names of the table and the column."""
    waiting_places: Mapping[str, Sequence[ir.PhaseHead]] = field(default_factory=dict)
    """For each procedure, once the game's bodies have been lowered."""
    turns: TurnOrder | None = None
    teams: tuple[Lazy[Meaning], Lazy[ir.Function]] | None = None
    """Their type, and the function from a player to their team."""
    drawings: dict[str, Lazy[NamedDrawing]] = field(default_factory=dict)
    boxes: dict[str, Lazy[Box]] = field(default_factory=dict)
    """By the name of the components' type."""
    holders: dict[ir.Variable, Holder] = field(default_factory=dict)
    """What the verbs need to know of each state."""
    bound_to: dict[ir.Local, BoundTo] = field(default_factory=dict)
    boards: Boards | None = None
    code_sizes: CodeSizes = field(default_factory=CodeSizes)
    listed_values: dict[ty.Type, tuple[Value, ...]] = field(default_factory=dict)
    parts_of_steps: dict[Hashable, Any] = field(default_factory=dict)
    """Their parameters and narrowings, which games that share these names need not check again."""
    listed_items: int = 0
    places: int = 0
    """These two count towards the limits on values that are listed, and on places of the state."""
    work_limit_reached: bool = False
    """Whether a constant has been refused as too much work. Those that build on it would each take as long."""

    def extended(self, outline: Outline) -> Names:
        """Names to which the declarations of another outline can be added, each in place of any of its name."""
        values, phases, actions = (
            {entry.name for entry in outline.entries if isinstance(entry.node, kinds)}
            for kinds in (VALUE_DECLARATIONS, t.Phase, t.Action)
        )
        kept = {name: [own for own in types if own.name.text not in values] for name, types in self.members.items()}
        members = {name: types for name, types in kept.items() if types}
        return replace(
            self,
            outline=outline,
            problems=[],
            values=_without(self.values, values),
            members=members,
            spellings=Spellings(members),
            columns=_without(self.columns, values),
            phases=_without(self.phases, phases),
            actions=_without(self.actions, actions),
            procedure_columns={key: own for key, own in self.procedure_columns.items() if key[0] not in values},
        )

    def count_items(self, items: int, span: Span) -> None:
        """Counts items that the game will keep."""
        if self.listed_items + items > limits.LISTED_ITEMS:
            hint = f"All together may hold {limits.LISTED_ITEMS:,} items. Use fewer or smaller types."
            raise mistake(Code.LIMIT, "this game lists too many values", span, hint)
        self.listed_items += items

    def constant(self, expr: ir.Expr) -> Value:
        if self.work_limit_reached:
            raise RulesError()
        try:
            value = self.evaluate(expr)
            self.count_items(len(value) if isinstance(value, tuple) else 0, expr.span)
        except RulesError as error:
            self.work_limit_reached = any(problem.code is Code.LIMIT for problem in error.problems)
            raise
        return value

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Notes the mistakes in a block of work, and goes on after it."""
        try:
            yield
        except RulesError as error:
            self.problems += error.problems

    def each(self, items: Iterable[A], read: Callable[[A], B]) -> list[B]:
        """What is read of each item. One with a mistake is noted and left out."""
        found = []
        for item in items:
            with self.attempt():
                found.append(read(item))
        return found

    def tried(self, item: A | None, read: Callable[[A], B]) -> B | None:
        """What is read of an item. None if there is no item, or if it has a mistake, which is noted."""
        return next(iter(self.each([] if item is None else [item], read)), None)

    def all(self, items: Sequence[A], read: Callable[[A], B]) -> list[B]:
        """As `each`, but once all have been tried, it fails if any did."""
        if len(found := self.each(items, read)) < len(items):
            raise RulesError()
        return found

    def at_most_one(self, nodes: Sequence[N], what: str) -> N | None:
        """The first. Any others are noted as mistakes."""
        message = f"there is already {what}"
        self.problems += [Problem(Code.DUPLICATE, message, x.span, "Keep one.", (nodes[0].span,)) for x in nodes[1:]]
        return nodes[0] if nodes else None

    def declare(self, space: dict[str, Lazy[T]], lazy: Lazy[T]) -> None:
        if earlier := space.get(lazy.name.text):
            self.problems.append(twice(lazy.name, earlier.name))
        else:
            space[lazy.name.text] = lazy

    def phase(self, name: t.Name) -> ir.PhaseHead:
        if name.text not in self.phases and any(each.name.text == name.text for each in self.outline.all(t.Procedure)):
            self.outline.resolution.use(name, ("action",))
            hint = f"A body runs it with `do {name.text}`. An example gets there by `play`."
            raise mistake(Code.TYPE, f"`{name.text}` is a procedure, not a phase", name.span, hint)
        return self._find(self.phases, name, "phase")

    def where_play_stands(self, name: t.Name) -> Sequence[ir.PhaseHead]:
        """A phase, or all the places where a procedure waits."""
        if name.text in self.phases or name.text not in self.waiting_places:
            return [self.phase(name)]
        self.action(name)
        if not self.waiting_places[name.text]:
            hint = "Name a phase, or a procedure that waits for a player or for chance."
            raise mistake(Code.MISPLACED, f"play never stands in `{name.text}`", name.span, hint)
        return self.waiting_places[name.text]

    def distinct_phases(self, names: Sequence[t.Name]) -> list[ir.PhaseHead]:
        """Those of `in a, b`."""
        heads = self.all(names, self.phase)
        distinct(names)
        return heads

    def action(self, name: t.Name) -> ir.Action | ir.ProcedureHead:
        return self._find(self.actions, name, "action")

    def drawing(self, name: t.Name) -> NamedDrawing:
        return self._find(self.drawings, name, "drawing")

    def _find(self, space: dict[str, Lazy[T]], name: t.Name, what: str) -> T:
        self.outline.resolution.use(name, (what,))
        if name.text not in space:
            raise self.unknown(name, what, list(space), f"Declare it with `{what} {name.text}:`.")
        return space[name.text].get(name.span)

    def unknown(self, name: t.Name, what: str, known: list[str], fallback: str) -> RulesError:
        if name.text in self.outline.damaged:
            return RulesError()
        hint = suggest(name.text, known, fallback)
        in_force = any(entry.answers_to(name.text) for entry in self.outline.entries)
        if not in_force and name.text in self.outline.named:
            hint = "It is there only under other readings. Move what uses it into such a reading, or add a `needs`."
        return mistake(Code.UNKNOWN_NAME, f"there is no {what} `{name.text}`", name.span, hint)


def one_of(name: t.Name, known: Sequence[str], what: str) -> str:
    """A word out of a fixed list, such as a colour."""
    if name.text not in known:
        hint = suggest(name.text, known, f"The {what}s are {ticked(known)}.")
        raise mistake(Code.UNKNOWN_NAME, f"there is no {what} `{name.text}`", name.span, hint)
    return name.text


def _without(space: dict[str, A], names: set[str | None]) -> dict[str, A]:
    return {name: meaning for name, meaning in space.items() if name not in names}


def twice(name: t.Name, earlier: t.Name) -> Problem:
    hint = "Give one of the two another name."
    return Problem(Code.DUPLICATE, f"the name `{name.text}` is used twice", name.span, hint, (earlier.span,))


def distinct(names: Sequence[t.Name]) -> None:
    seen: dict[str, t.Name] = {}
    problems = [twice(name, first) for name in names if (first := seen.setdefault(name.text, name)) is not name]
    if problems:
        raise RulesError(*problems)

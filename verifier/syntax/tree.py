"""The tree of a rules file, as written. Names are not resolved and nothing is checked yet."""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, dataclass_transform

from verifier.errors import Span


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Frozen:
    """Makes each subclass a dataclass that compares by identity.

    Only the type checker keeps it frozen. Guards at run time for so many classes would delay every command.
    """

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would write one, which is slow.
        dataclass(eq=False, repr=False)(cls)


class Node(Frozen):
    span: Span

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.span.text!r})"


def walk(root: object, not_into: Container[type] = ()) -> Iterator[Node]:
    """Every node in a node or a tuple of nodes, outermost first, but for what is inside nodes of some classes."""
    waiting = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Node):
            yield item
            if type(item) not in not_into:
                waiting.extend(reversed(vars(item).values()))
        elif isinstance(item, tuple):
            waiting.extend(reversed(item))


def with_spans(item: Any, change: Callable[[Span], Span]) -> Any:
    """A copy of a tree, with every span changed."""
    if isinstance(item, Span):
        return change(item)
    if isinstance(item, tuple):
        return tuple([with_spans(part, change) for part in item])
    if isinstance(item, Frozen):
        copy = object.__new__(type(item))
        vars(copy).update({name: with_spans(part, change) for name, part in vars(item).items()})
        return copy
    return item


class Name(Node):
    text: str


class QuotedName(Name):
    """`"Old Mill"`: a row, or one of a list of names. `text` is without the quotes."""


class LibraryWord(Name):
    """A name in a library that means a built-in or a local, although the game declares the same name."""


class Words(Node):
    """Text in quotes that people read, such as a sentence or a title."""

    text: str


Sentence = Words
"""Words that may have `{placeholders}` in them."""


class Notes(Frozen):
    """The text that goes with a declaration: its paragraphs, and what follows `from`, `assumed` and `shown as`."""

    sentences: tuple[Words, ...] = ()
    quotes: tuple[Words, ...] = ()
    assumptions: tuple[Words, ...] = ()
    labels: tuple[Words, ...] = ()

    def __add__(self, other: Notes) -> Notes:
        return Notes(*map(operator.add, vars(self).values(), vars(other).values()))


class Binder(Node):
    """It declares a local, whose value or type is its next part.

    The local is known in the parts after that or, if there are none, in the nodes that follow this one.
    """

    name: Name


# ---- Expressions


class Number(Node):
    value: int


class Apply(Node):
    """`name(arguments)`: a call, a record, or a step or phase with its arguments."""

    name: Name
    arguments: tuple[Expr, ...]


class Index(Node):
    subject: Expr
    indexes: tuple[Expr, ...]


class Member(Node):
    subject: Expr
    name: Name
    arguments: tuple[Expr, ...]


class Unary(Node):
    op: Literal["not", "-"]
    operand: Expr


class Binary(Node):
    op: str
    left: Expr
    right: Expr


class Logic(Node):
    op: Literal["and", "or"]
    operands: tuple[Expr, ...]


class Conditional(Node):
    condition: Expr
    then: Expr
    otherwise: Expr


class LetIn(Binder):
    value: Expr
    body: Expr


class Range(Node):
    low: Expr
    high: Expr


class Choose(Node):
    """`2 of Tower`, `1..3 of hand` or `any of hand`. As an item of a collection, also `3 of copper`."""

    count: Expr
    source: Expr


class ForClause(Binder):
    source: Expr


class Generator(Node):
    body: Expr
    clauses: tuple[ForClause | Expr, ...]


class Collection(Node):
    braces: bool
    items: tuple[Expr, ...] | Generator


class Binding(Binder):
    """`x = first`, in `repeat`."""

    value: Expr


class After(Binder):
    """`q after turn if ...`, in `next`."""

    start: Expr
    condition: Expr | None


class InPhase(Node):
    target: Apply


Expr = (
    Name | Number | Apply | Index | Member | Unary | Binary | Logic | Conditional | LetIn
    | Range | Choose | Generator | Collection | Binding | After | InPhase
)  # fmt: skip


# ---- Types


class NamesType(Node):
    names: tuple[Name, ...]


class RecordType(Node):
    fields: tuple[tuple[Name, TypeExpr], ...]


class MaybeType(Node):
    inner: TypeExpr


class OpenType(Node):
    inner: Expr


class CollectionType(Node):
    kind: str
    item: TypeExpr
    limit: Expr | None
    open: bool


class BareCollection(Node):
    """`pile`, or `list up to 4`: the type of a place, which holds its components."""

    kind: str
    limit: Expr | None
    open: bool


TypeExpr = Expr | NamesType | RecordType | MaybeType | OpenType | CollectionType | BareCollection


class Parameter(Binder):
    how: Literal[":", "in", "from"]
    source: TypeExpr


# ---- Statements


class Assign(Node):
    place: Expr
    op: Literal["=", "+=", "-=", "under"]
    value: Expr


class Reset(Node):
    place: Expr


class Let(Binder):
    value: Expr
    type: TypeExpr | None = None
    """With one, the local can be changed."""


class If(Node):
    condition: Expr
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


class For(Binder):
    source: Expr
    condition: Expr | None
    in_order: bool
    body: tuple[Statement, ...]


class Do(Node):
    action: Apply | Member
    """A `Member` is a column of procedures: `card.text(p)`."""


class Go(Node):
    target: Apply
    then: Apply | None


class Resume(Node):
    pass


class End(Node):
    winners: Expr | None
    shared: bool


class Criterion(Node):
    """`highest score`."""

    highest: bool
    amount: Expr


class EndRanked(Node):
    """`end with highest a, then lowest b for p in things if c, else shared`."""

    each: ForClause | None
    condition: Expr | None
    criteria: tuple[Criterion, ...]
    tie: Literal["shared", "no winner"] | None


class ShortChoice(Node):
    """`choose` or `chance` with one step, whose parameters are known in the statements that follow."""

    step: Step


class Choosers(Node):
    """`by each p`, or `by any p`: with the way in which a race is settled, if that is said."""

    how: Literal["each", "any", "in order", "at random"]
    name: Name
    source: Expr | None
    condition: Expr | None


class Choice(Node):
    """`choose:`, with steps under it."""

    by: Expr | None
    several: Choosers | None
    items: tuple[Step | Overrides, ...]
    otherwise: tuple[Statement, ...] | None
    notes: Notes


class While(Node):
    condition: Expr
    body: tuple[Statement, ...]


class Repeat(Node):
    times: Expr
    body: tuple[Statement, ...]


class Return(Node):
    value: Expr | None


class Remember(Node):
    history: Name


class PassTurn(Node):
    pass


class ReverseTurns(Node):
    pass


class Put(Node):
    things: Expr
    source: Expr | None
    where: Literal["into", "onto", "under", "shuffled into"]
    target: Expr


class Shuffle(Node):
    pile: Expr


class Amount(Node):
    """`2`, `2 or fewer` or `all`."""

    number: Expr
    or_fewer: bool


class EachPlace(Node):
    """`each hand`, or `each hand in others(p)`."""

    place: Expr
    among: Expr | None


class Draw(Node):
    amount: Amount | None
    source: Expr | None
    target: Expr
    name: Name | None


class Deal(Node):
    amount: Amount
    source: Expr | None
    target: EachPlace


class Fill(Node):
    target: Expr | EachPlace
    size: Expr | None
    source: Expr | None
    if_possible: bool


class Look(Node):
    amount: Amount
    source: Expr | None
    seen_by: Expr
    name: Name


class Roll(Node):
    dice: Expr
    seen_by: Expr | None
    name: Name


Verb = Put | Shuffle | Draw | Deal | Fill | Look | Roll
Statement = (
    Assign | Reset | Let | If | For | Do | Go | Resume | End
    | EndRanked | ShortChoice | Choice | While | Repeat | Return | PassTurn | ReverseTurns | Verb | Remember
)  # fmt: skip


def names_left(node: Node) -> list[Name]:
    """The names that a statement declares for those that follow it."""
    if isinstance(node, ShortChoice):
        return [parameter.name for parameter in node.step.parameters]
    return [node.name] if isinstance(node, Let | Draw | Look | Roll) and node.name else []


# ---- Declarations


class Language(Node):
    version: int


class Title(Node):
    title: Words
    notes: Notes


class Players(Node):
    least: int
    most: int
    notes: Notes


class Include(Node):
    path: Words


class Draft(Node):
    """`source "draft.md"`."""

    path: Words


class Size(Node):
    name: Name
    on_request: bool
    values: tuple[tuple[Name, Expr], ...]
    notes: Notes


class Setting(Node):
    name: Name
    type: TypeExpr | None
    value: Expr
    notes: Notes


class Require(Node):
    condition: Expr
    notes: Notes


class TypeDef(Node):
    name: Name
    type: TypeExpr
    notes: Notes


class Teams(TypeDef):
    by: Name | None
    """The `def` or state that gives each player's team. Without one, the teams alternate round the table."""


class Turns(Node):
    """`turns of name`, which declares that state."""

    name: Name
    anticlockwise: bool
    order: Expr | None
    skipped: Name | None
    condition: Expr | None
    notes: Notes


class BoardClause(Node):
    words: str
    """Such as `with diagonals` or `starting at`."""
    values: tuple[Expr, ...]


class Board(Node):
    name: Name
    shape: str
    """Such as `grid` or `growing hexagons`."""
    sizes: tuple[Expr, ...]
    clauses: tuple[BoardClause, ...]
    notes: Notes
    file: Words | None = None
    joined_by: Name | None = None

    def clause(self, words: str) -> BoardClause | None:
        return next((clause for clause in self.clauses if clause.words == words), None)


class History(Node):
    name: Name
    states: tuple[Name, ...]
    limit: Expr
    open: bool
    notes: Notes


class Column(Node):
    name: Name
    parameters: tuple[Parameter, ...]
    type: TypeExpr | None


class Blank(Node):
    """An empty cell."""


class FileCell(Node):
    """A cell of a table file. Text needs no quotes there, so it has both its text and, if it parses, a formula."""

    text: str
    formula: Expr | None
    statements: Statements | None = None
    """In a column of procedures, if it parses."""


class Statements(Node):
    """A cell in a column of procedures."""

    statements: tuple[Statement, ...]


Cell = Expr | Words | Blank | FileCell | Statements


class Row(Node):
    cells: tuple[Cell, ...]


class Table(Node):
    name: Name
    where: Expr | None
    file: Words | None
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    notes: Notes
    named_by: tuple[Name, ...] = ()
    column_types: tuple[Column, ...] = ()
    """What follows `with`. Once the file is read, `columns` has these types too."""
    name_columns: tuple[int, ...] = (0,)
    """The positions of the columns that name the rows."""


class Audience(Node):
    """`seen by who`, or `seen by each viewer when who`."""

    viewer: Name | None
    who: Expr | None


class State(Node):
    name: Name
    secret: bool
    indexes: tuple[Parameter, ...]
    type: TypeExpr
    first: Expr | None
    audience: Audience | None
    refill: Expr | None
    notes: Notes


class Place(State):
    """A state under `components`."""

    component: str


class Components(Node):
    type: Expr
    places: tuple[Place, ...]
    notes: Notes


class Use(Node):
    """`use cards.tricks with hand = cards`."""

    path: tuple[str, ...]
    given: tuple[tuple[Name, Expr], ...]


class LibraryNeeds(Node):
    """What a library takes from the game that uses it."""

    name: Name
    parameters: tuple[Parameter, ...]
    default: Expr | None
    notes: Notes


class Function(Node):
    name: Name
    parameters: tuple[Parameter, ...]
    type: TypeExpr | None
    body: Expr
    notes: Notes


class Extension(Node):
    """Statements that a reading puts at the head of a step or action."""

    reading: str
    body: tuple[Statement, ...]


class Action(Node):
    name: Name
    parameters: tuple[Parameter, ...]
    body: tuple[Statement, ...]
    notes: Notes
    extensions: tuple[Extension, ...] = ()


class Procedure(Action):
    """An action that may wait, or an event."""

    is_event: bool = False
    result: TypeExpr | None = None
    depth: Expr | None = None
    depth_is_open: bool = False
    ordered_by: Expr | None = None


class Start(Node):
    """It has a `target` or a `body`."""

    target: Apply | None
    notes: Notes
    body: tuple[Statement, ...] = ()


class Trigger(Node):
    """`after gain`."""

    time: Literal["before", "after", "instead of"]
    event: Name


class Step(Node):
    """Its span is its first line up to the colon, without the body."""

    kind: Literal["move", "must move", "chance", "rule"]
    name: Name
    parameters: tuple[Parameter, ...]
    phases: tuple[Name, ...]
    by: Expr | None
    each: Name | None
    when: Expr | None
    weight: Expr | None
    seen_by: Expr | None
    once: bool
    otherwise: bool
    body: tuple[Statement, ...]
    notes: Notes
    extensions: tuple[Extension, ...] = ()
    narrowings: tuple[Expr, ...] = ()
    trigger: Trigger | None = None


class Reference(Node):
    """`phase.step`, or a bare name."""

    phase: Name | None
    name: Name

    @property
    def text(self) -> str:
        return f"{self.phase.text}.{self.name.text}" if self.phase else self.name.text


class Overrides(Node):
    winner: Reference
    losers: tuple[Reference, ...]
    notes: Notes
    only_precedes: bool = False
    """`a precedes b`: both happen, in that order."""


class Phase(Node):
    name: Name
    parameters: tuple[Parameter, ...]
    then: Apply | None
    items: tuple[Step | Overrides, ...]
    notes: Notes


class PhasePart(Node):
    """`in phase:`."""

    name: Name
    items: tuple[Step | Overrides, ...]
    notes: Notes


class Property(Node):
    kind: Literal["always", "never", "possible", "always possible", "odds", "average"]
    name: Name
    parameters: tuple[Parameter, ...]
    phases: tuple[Name, ...]
    at: Reference | None
    condition: Expr
    notes: Notes
    sees: Expr | None = None
    """The secret of `never name: player sees secret`. The player then stands in `condition`."""


class AlwaysEnds(Node):
    notes: Notes


class Progress(Node):
    amounts: tuple[Expr, ...]
    notes: Notes


class Given(Node):
    statements: tuple[Statement, ...]


class Plays(Node):
    steps: tuple[Apply, ...]


class Expect(Node):
    condition: Expr


class Illegal(Node):
    step: Apply
    by: Expr | None


class Allowed(Node):
    step: Apply
    by: Expr | None
    ways: Expr | None
    out_of: Expr | None


class Example(Node):
    title: Words
    size: Name | None
    lines: tuple[Given | Plays | Expect | Illegal | Allowed, ...]
    notes: Notes
    route: tuple[Apply, ...] = ()
    """What follows `reached by`: a play from the start to what is given. Only the book reads it."""


class Accept(Node):
    finding: Name
    sites: tuple[Reference, ...]
    reason: Words


class Section(Node):
    title: Words
    notes: Notes


class Shape(Node):
    kind: Name
    at: tuple[Expr, Expr]
    to: tuple[Expr, ...]
    size: tuple[Expr, ...]
    colour: Expr | None
    showing: Expr | Sentence | None
    arguments: tuple[Expr, ...]
    letters: Expr | None
    outline: Expr | None
    dashed: bool


class DrawIf(Node):
    condition: Expr
    then: tuple[Drawing, ...]
    otherwise: tuple[Drawing, ...]


class DrawFor(Binder):
    source: Expr
    condition: Expr | None
    body: tuple[Drawing, ...]


class DrawIn(Node):
    """`in phase:`, in a view."""

    phases: tuple[Name, ...]
    body: tuple[Drawing, ...]


Drawing = Shape | Let | DrawIf | DrawFor | DrawIn


class View(Node):
    """`view:`, or `view each row in table:`."""

    row: Name | None
    table: Name | None
    body: tuple[Drawing, ...]
    notes: Notes


class NamedDrawing(Node):
    """A `drawing`, or a `piece`, which is a drawing of something in the box."""

    name: Name
    parameters: tuple[Parameter, ...]
    body: tuple[Drawing, ...]
    notes: Notes
    file: Words | None = None
    is_piece: bool = False
    printed_as: Name | None = None
    copies: Expr | None = None
    back: tuple[Drawing, ...] = ()


class Topic(Node):
    """What a book prints or omits. A `declaration` is known by its name alone."""

    kind: Literal["declaration", "question", "ruling", "example", "section"]
    target: Reference | Name | Words


class Print(Node):
    topics: tuple[Topic, ...]
    at: tuple[Expr, ...]
    """Where its number stands in the picture of its chapter, if anywhere."""


class Prose(Node):
    notes: Notes


class Picture(Node):
    drawing: Name | None
    phase: Name
    notes: Notes


class Chapter(Node):
    numbered: bool
    title: Words
    items: tuple[Chapter | Prose | Print | Picture, ...]


class Option(Node):
    name: Name
    value: Name | Words | Number | Range


class Book(Node):
    chapters: tuple[Chapter, ...]
    omitted: tuple[Topic, ...]
    summary: tuple[Topic, ...]
    glossary: tuple[Topic, ...]
    options: tuple[Option, ...]
    theme: tuple[Option, ...]


class Needs(Node):
    question: Name
    reading: Name


class Replace(Node):
    target: Reference
    new: Step | Function | Action


class Remove(Node):
    target: Reference


class Narrow(Node):
    target: Reference
    condition: Expr
    notes: Notes


class Extend(Node):
    target: Reference
    body: tuple[Statement, ...]
    notes: Notes


Change = Replace | Remove | Narrow | Extend
Addition = (
    Setting | Require | TypeDef | Table | State | Function | Action | Start | Phase | PhasePart
    | Step | Overrides | Property | Progress | Example | Accept | Section | View | Turns | NamedDrawing | Components
    | AlwaysEnds | History
)  # fmt: skip


class Reading(Node):
    name: Name
    needs: tuple[Needs, ...]
    additions: tuple[Addition, ...]
    changes: tuple[Change, ...]
    notes: Notes


class Ruling(Node):
    reading: Name
    despite: Words | None
    """Words of the draft from which it departs."""
    reason: Sentence | None


class Question(Node):
    name: Name
    text: Sentence
    readings: tuple[Reading, ...]
    ruling: Ruling | None
    notes: Notes


Declaration = (
    Addition | Language | Title | Players | Include | Draft | Size | Question | Book | Use | LibraryNeeds | Board
)

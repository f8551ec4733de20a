"""What a game holds for its rulebook alone: views, the plan of the book, and its tables. No engine reads this."""

from __future__ import annotations

import enum
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from verifier.errors import Span
from verifier.model import ir
from verifier.model.outline import Outline
from verifier.model.types import NamesType
from verifier.model.values import Value
from verifier.syntax.tree import Frozen, Words

COLOURS = ("black", "white", "grey", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")
THEME_COLOURS = ("accent", "ink", "tint")
HEX_COLOUR = r"#[0-9a-fA-F]{6}"
PAPERS = ("A4", "Letter", "A5", "booklet")


class ShapeKind(enum.StrEnum):
    CELL = "cell"
    TOKEN = "token"
    DIE = "die"
    CARD = "card"
    LINE = "line"
    LABEL = "label"
    TEXT = "text"
    ARROW = "arrow"
    IMAGE = "image"


class PieceKind(enum.StrEnum):
    """How `ruleproof print` prints a piece."""

    CARD = "card"
    TOKEN = "token"
    BOARD = "board"


class Shape(ir.Node):
    kind: ShapeKind
    at: tuple[ir.Expr, ...]
    to: tuple[ir.Expr, ...]
    size: tuple[ir.Expr, ...]
    colour: ir.Expr | str | None
    showing: ir.Text
    letters: ir.Expr | None = None
    outline: ir.Expr | str | None = None
    """A colour, or `none` as a word."""
    dashed: bool = False
    hexagonal: bool = False
    """For a cell of a board of hexagons. It stands on a corner, and its size is its width."""


class Placed(ir.Node):
    """A `drawing` or a `piece` in another picture. Its own 0, 0 lies `at` that place, and `width` scales it."""

    drawing: NamedDrawing
    arguments: tuple[ir.Expr, ...]
    at: tuple[ir.Expr, ...]
    width: ir.Expr | None


class Either(ir.Node):
    condition: ir.Expr
    then: tuple[Drawing, ...]
    otherwise: tuple[Drawing, ...]


class Each(ir.Node):
    local: ir.Local
    source: ir.Expr
    body: tuple[Drawing, ...]


class During(ir.Node):
    """What is drawn only in one phase, whose arguments it sees."""

    phase: ir.PhaseHead
    body: tuple[Drawing, ...]


Drawing = Shape | Placed | Either | Each | During | ir.Bind


class NamedDrawing(Frozen):
    """A `drawing`, or what a `piece` looks like."""

    name: str
    span: Span
    parameters: tuple[ir.Local, ...]
    body: tuple[Drawing, ...]
    back: tuple[Drawing, ...] = ()
    reads: frozenset[ir.Variable | ir.ControlState] = frozenset()
    notes: ir.Notes = field(default_factory=ir.Notes)


class Piece(Frozen):
    """Things in the box: `copies` of them for each of `cases`, which are the values of the drawing's parameters."""

    drawing: NamedDrawing
    kind: PieceKind | None
    """None for what the players bring themselves."""
    cases: tuple[tuple[Value, ...], ...]
    copies: ir.Expr | None


class View(Frozen):
    """How to draw a position or, if it has a `row`, one row of a table."""

    span: Span
    row: ir.Local | None
    body: tuple[Drawing, ...]
    notes: ir.Notes


@dataclass(frozen=True)
class Topic:
    """Something that a book can print. A step is named by its label, and an example or section by its title."""

    kind: Literal["phase", "step", "table", "note", "question", "ruling", "example", "section", "pieces"]
    name: str
    runs_on: bool = field(default=False, compare=False)
    """Whether it continues the paragraph of the topic before it."""
    callout: tuple[int, ...] = field(default=(), compare=False)
    """Where the number of its line stands in the picture of its chapter."""


class Picture(Frozen):
    """The table as it stands when a play first comes to a phase."""

    span: Span
    phase: ir.PhaseHead
    notes: ir.Notes
    drawing: NamedDrawing | None = None
    """What is drawn in place of the views."""


class Chapter(Frozen):
    title: str
    numbered: bool
    items: tuple[Chapter | ir.Notes | Topic | Picture, ...]


class BookPlan(Frozen):
    """With no `chapters`, the book chooses them."""

    chapters: tuple[Chapter, ...]
    omitted: frozenset[Topic]
    summary: frozenset[Topic]
    """What the last page repeats. If empty, the book chooses."""
    glossary: tuple[Topic, ...] = ()


class Options(Frozen):
    """What a `book` says of its cover and its looks. A font is the name of a family, or of a file for each style."""

    language: str = "en"
    age: int | None = None
    minutes: tuple[int, int] | None = None
    credit: str = ""
    cover: NamedDrawing | None = None
    paper: str = "a4"
    font: tuple[Words, ...] = ()
    headings: tuple[Words, ...] = ()
    accent: str = "#1d5a78"
    ink: str = "#22252b"
    tint: str = "#eef4f7"


class PrintableTable(Frozen):
    type: NamesType
    columns: Mapping[str, ir.Function]
    name_column: str | None
    """The column that names the rows, if a single one does."""


class Lattice(Frozen):
    """A board of squares or hexagons, for showing it as text."""

    hexagons: bool
    grows: bool
    size: tuple[int, int] = (0, 0)
    cells: tuple[tuple[int, int], ...] = ()
    """The column and row of each space."""


class Manual(Frozen):
    outline: Outline
    views: tuple[View, ...]
    drawings: Mapping[str, NamedDrawing]
    pieces: tuple[Piece, ...]
    plan: BookPlan
    options: Options
    tables: Mapping[str, PrintableTable]
    notes: Mapping[str, ir.Notes]
    """What is said of each `def` and action."""
    read_text: Callable[[Words], ir.Text]
    """For words that stand in no scope, such as a question: a placeholder that means nothing there stays text."""
    lattices: Mapping[ir.Variable, Lattice] = field(default_factory=dict)
    """For each state whose one index is a space of such a board."""

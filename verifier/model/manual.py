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
from verifier.syntax.tree import Frozen, Words

COLOURS = ("black", "white", "grey", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")


class ShapeKind(enum.StrEnum):
    CELL = "cell"
    TOKEN = "token"
    DIE = "die"
    CARD = "card"
    LINE = "line"
    LABEL = "label"


class Shape(ir.Node):
    kind: ShapeKind
    at: tuple[ir.Expr, ...]
    to: tuple[ir.Expr, ...]
    size: tuple[ir.Expr, ...]
    colour: ir.Expr | str | None
    showing: ir.Text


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


Drawing = Shape | Either | Each | During | ir.Bind


class View(Frozen):
    """How to draw a position or, if it has a `row`, one row of a table."""

    span: Span
    row: ir.Local | None
    body: tuple[Drawing, ...]
    notes: ir.Notes


@dataclass(frozen=True)
class Topic:
    """Something that a book can print. A step is named by its label, and an example or section by its title."""

    kind: Literal["phase", "step", "table", "note", "question", "ruling", "example", "section"]
    name: str
    runs_on: bool = field(default=False, compare=False)
    """Whether it continues the paragraph of the topic before it."""


class Picture(Frozen):
    """The table as it stands when a play first comes to a phase."""

    span: Span
    phase: ir.PhaseHead
    notes: ir.Notes


class Chapter(Frozen):
    title: str
    numbered: bool
    items: tuple[Chapter | ir.Notes | Topic | Picture, ...]


class BookPlan(Frozen):
    chapters: tuple[Chapter, ...]
    omitted: frozenset[Topic]
    summary: frozenset[Topic]
    """What the last page repeats. If empty, the book chooses."""


class PrintableTable(Frozen):
    type: NamesType
    columns: Mapping[str, ir.Function]
    name_column: str | None
    """The column that names the rows, if a single one does."""


class Manual(Frozen):
    outline: Outline
    views: tuple[View, ...]
    plan: BookPlan | None
    tables: Mapping[str, PrintableTable]
    notes: Mapping[str, ir.Notes]
    """What is said of each `def` and action."""
    read_text: Callable[[Words], ir.Text]
    """For words that stand in no scope, such as a question: a placeholder that means nothing there stays text."""

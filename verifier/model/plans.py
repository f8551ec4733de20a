"""Reading a `book`, and gathering all else that only the rulebook needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from verifier.errors import Code, RulesError, mistake, suggest
from verifier.model import ir, manual, sentences, views
from verifier.model import types as ty
from verifier.model.boards import drawing
from verifier.model.game import Procedure
from verifier.model.manual import Topic
from verifier.model.names import Lazy
from verifier.model.outline import Entry, Kinds, matches, of_kinds, unknown
from verifier.model.scope import Scope
from verifier.model.themes import read_options
from verifier.syntax import tree as t

_PRINTED: dict[Kinds, Literal["phase", "table", "note", "step"]] = {
    (t.Phase,): "phase",
    (t.Table,): "table",
    (t.Setting, t.State, t.TypeDef, t.Function, t.Action, t.Board, t.History): "note",
    (t.Step,): "step",
}
"""The declarations that a book can name, in the order in which they are tried, and the topic that each becomes."""
_KEYWORDS = ("start", "players")


def read_manual(scope: Scope, procedures: Sequence[Procedure], variables: Sequence[ir.Variable]) -> manual.Manual:
    names, outline = scope.names, scope.names.outline
    named, tables, notes = outline.all(t.NamedDrawing), {}, {}
    names.drawings = dict(names.drawings)
    for node in named:
        names.drawings.pop(node.name.text, None)  # An editor checks a reading on top of the game.
    for node in named:
        names.declare(names.drawings, Lazy(node.name, partial(views.read_drawing, scope, node)))
    drawings = {each.name: each for each in names.each(named, lambda node: names.drawings[node.name.text].get())}
    pieces = names.each((node for node in named if node.is_piece), partial(views.read_piece, scope))
    pictures = names.each(outline.all(t.View), partial(views.read_view, scope))
    if all(node.row for node in outline.all(t.View)) and not names.problems:
        pictures += filter(None, [names.tried(variables, partial(drawing.view_of, scope))])
    written = {node.name.text: {column.name.text for column in node.columns} for node in outline.all(t.Table)}
    for name, lazy in names.values.items():
        with names.attempt():
            meaning = lazy.get()
            if isinstance(meaning, ir.Function):
                notes[name] = meaning.notes
            elif isinstance(meaning, ty.NamesType) and name in written and name in names.columns:
                columns = {key: column.get() for key, column in names.columns[name].items() if key in written[name]}
                tables[name] = manual.PrintableTable(meaning, columns, names.name_columns.get(name))
    for name, action in names.actions.items():
        with names.attempt():
            if isinstance(own := action.get(), ir.Action):
                notes.setdefault(name, own.notes)
    notes = {each.head.name: each.notes for each in procedures} | notes
    book = names.at_most_one(outline.all(t.Book), "a `book`")
    plan = _Planner(scope).plan(book) if book else manual.BookPlan((), frozenset(), frozenset())
    options, read_text = read_options(names, book) if book else manual.Options(), partial(sentences.lenient, scope)
    lattices = {} if names.problems else names.tried(variables, partial(drawing.lattices, scope)) or {}
    return manual.Manual(
        outline, tuple(pictures), drawings, tuple(pieces), plan, options, tables, notes, read_text, lattices
    )


def _title(entry: Entry) -> str:
    return entry.node.title.text if isinstance(entry.node, t.Example | t.Section) else entry.label


class _Planner:
    """What is there only under other readings is passed over, so that one plan serves every edition."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._outline = scope, scope.names.outline
        self._placed: dict[Topic, t.Topic] = {}
        self._titles: dict[type, list[list[str]]] = {
            kind: [list(map(_title, of_kinds(each, (kind,)))) for each in (self._outline.entries, self._outline.every)]
            for kind in (t.Example, t.Section, t.Question)
        }
        """Under these readings, and under any."""

    def plan(self, node: t.Book) -> manual.BookPlan:
        chapters = tuple(self._chapter(chapter) for chapter in node.chapters)
        omitted = frozenset(topic for written in node.omitted for topic in self._topics(written))
        self._placed.clear()
        glossary = tuple(topic for written in node.glossary for topic in self._terms(written))
        self._placed.clear()
        summary = frozenset(topic for written in node.summary for topic in self._topics(written))
        return manual.BookPlan(chapters, omitted, summary, glossary)

    def _terms(self, node: t.Topic) -> list[Topic]:
        topics = self._topics(node)
        if any(topic.kind not in ("note", "table", "section") for topic in topics):
            hint = "Name a state, a type, a table, a `def`, an action or a `section`."
            raise mistake(Code.MISPLACED, "this cannot stand in a glossary", node.span, hint)
        return topics

    def _chapter(self, node: t.Chapter) -> manual.Chapter:
        items: list[manual.Chapter | ir.Notes | Topic | manual.Picture] = []
        names = self._scope.names
        for item in node.items:
            with names.attempt():
                match item:
                    case t.Chapter():
                        items.append(self._chapter(item))
                    case t.Prose():
                        items.append(sentences.notes(self._scope, item.notes))
                    case t.Print():
                        topics = [topic for written in item.topics for topic in self._topics(written)]
                        callout = tuple(self._scope.value_of(self._scope.number(number)) for number in item.at)
                        items += [replace(topic, runs_on=at > 0, callout=callout) for at, topic in enumerate(topics)]
                        if callout and not any(isinstance(other, t.Picture) for other in node.items):
                            hint = "Add a line `picture in PHASE` to this chapter, or remove the `at`."
                            raise mistake(Code.MISSING, "there is no picture to put this number in", item.span, hint)
                    case t.Picture():
                        items.append(self._picture(item))
        return manual.Chapter(node.title.text, node.numbered, tuple(items))

    def _picture(self, node: t.Picture) -> manual.Picture:
        names = self._scope.names
        drawing = names.drawing(node.drawing) if node.drawing else None
        if drawing and drawing.parameters:
            hint = "Name a drawing that has none."
            raise mistake(Code.TYPE, f"`{drawing.name}` has parameters", node.span, hint, drawing.span)
        phase = names.phase(node.phase)
        return manual.Picture(node.span, phase, sentences.notes(self._scope, node.notes), drawing)

    def _topics(self, node: t.Topic) -> list[Topic]:
        with self._scope.names.attempt():
            topic = self._declaration(node.target) if isinstance(node.target, t.Reference) else self._titled(node)
            if topic and (earlier := self._placed.setdefault(topic, node)) is not node:
                raise mistake(Code.DUPLICATE, "the book already has this", node.span, "Keep one.", earlier.span)
            return [topic] if topic else []
        return []

    def _titled(self, node: t.Topic) -> Topic | None:
        assert node.kind != "declaration"
        kind = t.Example if node.kind == "example" else t.Section if node.kind == "section" else t.Question
        now, ever = self._titles[kind]
        name = node.target.text
        if isinstance(node.target, t.Name):
            self._scope.resolution.use(node.target, ("question",))
        if name not in ever:
            if self._outline.damaged:
                raise RulesError()
            hint = suggest(name, ever, "Write it exactly as it is declared.")
            raise mistake(Code.UNKNOWN_NAME, f"there is no {kind.__name__.lower()} `{name}`", node.target.span, hint)
        return Topic(node.kind, name) if name in now else None

    def _declaration(self, reference: t.Reference) -> Topic | None:
        """A bare name is a phase if there is one, else something that is declared at the margin, else a step."""
        outline, name = self._outline, reference.name.text
        found = outline.cited(reference, *_PRINTED)
        for kinds, kind in _PRINTED.items():
            if found and isinstance(found[0].node, kinds) and kind != "step":
                return Topic(kind, name) if matches(of_kinds(outline.entries, kinds), reference) else None
        if name in _KEYWORDS and not reference.phase:
            return Topic("note", f"({name})")
        if not found and reference.text == "pieces":
            return Topic("pieces", "")
        if not found:
            named = of_kinds(outline.every, sum(_PRINTED, ()))
            raise unknown(reference, "phase, step or declaration", named, outline.damaged)
        entry = outline.step(reference)
        return Topic("step", entry.label) if entry else None

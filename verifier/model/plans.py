"""Reading a `book`, and gathering all else that only the rulebook needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from verifier.errors import Code, RulesError, mistake, suggest
from verifier.model import ir, manual, sentences
from verifier.model import types as ty
from verifier.model.game import Procedure
from verifier.model.manual import Topic
from verifier.model.outline import Entry, Kinds, matches, of_kinds, unknown
from verifier.model.scope import Scope
from verifier.model.views import read_view
from verifier.syntax import tree as t

_PRINTED: dict[Kinds, Literal["phase", "table", "note", "step"]] = {
    (t.Phase,): "phase",
    (t.Table,): "table",
    (t.Setting, t.State, t.TypeDef, t.Function, t.Action): "note",
    (t.Step,): "step",
}
"""The declarations that a book can name, in the order in which they are tried, and the topic that each becomes."""
_KEYWORDS = ("start", "players")


def read_manual(scope: Scope, procedures: Sequence[Procedure]) -> manual.Manual:
    names, outline = scope.names, scope.names.outline
    views, tables, notes = names.each(outline.all(t.View), partial(read_view, scope)), {}, {}
    for name, lazy in names.values.items():
        with names.attempt():
            meaning = lazy.get()
            if isinstance(meaning, ir.Function):
                notes[name] = meaning.notes
            elif isinstance(meaning, ty.NamesType) and name in names.columns:
                columns = {key: column.get() for key, column in names.columns[name].items()}
                tables[name] = manual.PrintableTable(meaning, columns, names.name_columns.get(name))
    for name, action in names.actions.items():
        with names.attempt():
            if isinstance(own := action.get(), ir.Action):
                notes.setdefault(name, own.notes)
    notes = {each.head.name: each.notes for each in procedures} | notes
    book = names.at_most_one(outline.all(t.Book), "a `book`")
    plan = _Planner(scope).plan(book) if book else None
    return manual.Manual(outline, tuple(views), plan, tables, notes, partial(sentences.lenient, scope))


def _title(entry: Entry) -> str:
    return entry.node.title.text if isinstance(entry.node, t.Example | t.Section) else entry.label


class _Planner:
    """What is there only under other readings is passed over, so that one plan serves every edition."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._outline = scope, scope.names.outline
        self._placed: dict[Topic, t.Topic] = {}
        self._titles = {
            kind: [list(map(_title, of_kinds(each, (kind,)))) for each in (self._outline.entries, self._outline.every)]
            for kind in (t.Example, t.Section, t.Question)
        }
        """Under these readings, and under any."""

    def plan(self, node: t.Book) -> manual.BookPlan:
        chapters = tuple(self._chapter(chapter) for chapter in node.chapters)
        omitted = frozenset(topic for written in node.omitted for topic in self._topics(written))
        self._placed.clear()
        return manual.BookPlan(
            chapters, omitted, frozenset(each for line in node.summary for each in self._topics(line))
        )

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
                        items += [replace(topic, runs_on=at > 0) for at, topic in enumerate(topics)]
                    case t.Picture():
                        phase = names.phase(item.phase)
                        items.append(manual.Picture(item.span, phase, sentences.notes(self._scope, item.notes)))
        return manual.Chapter(node.title.text, node.numbered, tuple(items))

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
        if not found:
            named = of_kinds(outline.every, sum(_PRINTED, ()))
            raise unknown(reference, "phase, step or declaration", named, outline.damaged)
        entry = outline.step(reference)
        return Topic("step", entry.label) if entry else None

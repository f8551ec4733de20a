"""The names that a game declares outside of any expression, under all its readings at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.editing import inference
from verifier.editing.inference import Inference, Typed, Under
from verifier.editing.symbols import BUILT_IN, Definition, Index, Key, Space
from verifier.model import builtins
from verifier.model.outline import Entry, flatten, matches
from verifier.syntax import row_names
from verifier.syntax import tree as t
from verifier.syntax.spelling import NUMBER, WORD, as_word, needs_quotes

Names = dict[str, tuple[Key, ...]]

_VALUES = {t.Setting: "setting", t.TypeDef: "type", t.Table: "table", t.State: "state", t.Function: "def"}


@dataclass(frozen=True)
class Written:
    """A declaration where it stands. A replacement has the `family` of what it replaces, whose statements and
    parameters it may share."""

    entry: Entry
    under: Under
    key: Key
    family: Key


class Catalogue:
    def __init__(self, declarations: Sequence[t.Declaration], index: Index, types: Inference) -> None:
        self._index, self._types = index, types
        self.spaces: defaultdict[Key, Names] = defaultdict(dict)
        self.spaces["value",] = {name: ((BUILT_IN, name),) for name in builtins.ALL}
        self.written: list[Written] = []
        self._named: defaultdict[str, list[Written]] = defaultdict(list)
        for entry in flatten(declarations):
            self._add(entry, None)
        self.readings = [
            ((question.name.text, reading.name.text), reading)
            for question in declarations
            if isinstance(question, t.Question)
            for reading in question.readings
        ]
        for under, reading in self.readings:
            self._define(("reading", under[0], under[1]), Definition("reading", reading.name, reading))
            for entry in flatten(reading.additions):
                self._add(entry, under)
        self._add_replacements()
        self._add_one_word_spellings()

    def find(self, reference: t.Reference, kinds: tuple[type, ...], home: str | None = None) -> list[Written]:
        named = {w.entry: w for w in self._named.get(reference.name.text, ()) if isinstance(w.entry.node, kinds)}
        return [named[entry] for entry in matches(named, reference, home)]

    def offers(self, kinds: tuple[type, ...], phase: str | None) -> Space:
        """What a reference can name, after `phase.` or by itself."""
        space: Names = {}
        for written in self.written:
            entry = written.entry
            if entry.name and isinstance(entry.node, kinds) and (not phase or entry.applies_in(phase)):
                space[entry.name] = tuple(dict.fromkeys((*space.get(entry.name, ()), written.key)))
        return space

    def _define(self, key: Key, definition: Definition) -> None:
        self.spaces[key[:-1]][key[-1]] = (key,)
        self._index.define(key, definition)

    def _add_one_word_spellings(self) -> None:
        """`old_mill` stands for `"Old Mill"`, unless something else is called that."""
        values = self.spaces["value",]
        words: Names = {}
        for name in filter(needs_quotes, values):
            words[as_word(name)] = words.get(as_word(name), ()) + values[name]
        values |= {word: keys for word, keys in words.items() if WORD.fullmatch(word) and word not in values}

    def _add_replacements(self) -> None:
        waiting = [(u, c) for u, reading in self.readings for c in reading.changes if isinstance(c, t.Replace)]
        # One replacement may name another. What is left over in the end names nothing.
        while ready := [(u, c, found[0]) for u, c in waiting if (found := self.find(c.target, (type(c.new),)))]:
            for under, change, old in ready:
                waiting.remove((under, change))
                self._add(Entry(change.new, old.entry.home), under, old)
        for under, change in waiting:
            self._add(Entry(change.new, change.target.phase.text if change.target.phase else None), under)

    def _add(self, entry: Entry, under: Under, old: Written | None = None) -> None:
        node = entry.node
        key: Key = ()
        match node:
            case t.Setting() | t.TypeDef() | t.Table() | t.State() | t.Function():
                key = ("value", node.name.text)
                typed = self._types.later(under, {}, node.span, partial(inference.of_value, name=node.name.text))
                self._define(key, Definition(_VALUES[type(node)], node.name, node, typed))
                self._add_parts(node, under, typed)
            case t.Step():
                key = ("step", entry.home or "", node.name.text)
                self._define(key, Definition("step", node.name, node))
                if old and isinstance(before := old.entry.node, t.Step) and not node.phases:
                    entry = Entry(replace(node, phases=before.phases), entry.home)
            case t.Action() | t.Phase() | t.Property() | t.Question() | t.Size():
                key = (type(node).__name__.lower(), node.name.text)
                self._define(key, Definition(key[0], node.name, node))
        self._add_members(node)
        self.written.append(written := Written(entry, under, key, old.family if old else key))
        if entry.name:
            self._named[entry.name].append(written)

    def _add_parts(self, node: t.Declaration, under: Under, typed: Typed) -> None:
        parts: list[tuple[str, t.Name, t.Node]]
        match node:
            case t.TypeDef(type=t.RecordType(fields=fields)):
                parts = [("field", name, type_) for name, type_ in fields]
            case t.Table():
                readable = (at for at in range(len(node.columns)) if row_names.is_readable(node, at, node.name_columns))
                parts = [("column", node.columns[at].name, node.columns[at]) for at in readable]
                # With a `where`, rows of one name are mostly one thing at different sizes, and need no numbers.
                for row, name in (row_names.as_written if node.where else row_names.spellings)(node, node.name_columns):
                    if not NUMBER.fullmatch(name.text):
                        self._define(("value", name.text), Definition("member", name, row, typed, node))
            case _:
                return
        for kind, name, part in parts:
            ask = partial(inference.of_part, owner=node.name.text, name=name.text)
            definition = Definition(kind, name, part, self._types.later(under, {}, name.span, ask), node)
            self._define(("part", node.name.text, name.text), definition)

    def _add_members(self, node: t.Declaration) -> None:
        if isinstance(node, t.Question | t.PhasePart):
            return
        for listed in t.walk(replace(node, items=()) if isinstance(node, t.Phase) else node):
            for name in listed.names if isinstance(listed, t.NamesType) else ():
                within = node if isinstance(node, t.TypeDef) and node.type is listed else None
                self._define(("value", name.text), Definition("member", name, listed, within=within))

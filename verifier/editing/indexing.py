"""Builds the index of a game: what it declares under any reading, and what the type checker took each name to mean."""

from __future__ import annotations

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from verifier.editing.symbols import Definition, Key, Mention, Space, SymbolIndex
from verifier.editing.whole_text import WholeTextCheck, ignoring_mistakes
from verifier.errors import Span
from verifier.model import builtins, ir
from verifier.model import types as ty
from verifier.model.game import FindingKind
from verifier.model.outline import VALUE_DECLARATIONS, Entry
from verifier.model.resolution import ANY_PART, BUILT_INS, FINDINGS, VALUES, Namespace, Use
from verifier.syntax import row_names
from verifier.syntax import tree as t
from verifier.syntax.spelling import NUMBER, WORD, as_word, needs_quotes

_KINDS: dict[type, str] = {
    t.TypeDef: "type",
    t.Teams: "type",
    t.Function: "def",
    t.NamedDrawing: "drawing",
    t.Turns: "state",
    t.Place: "state",
    t.History: "state",
    t.Board: "type",
    t.Procedure: "action",
}


def index_of(checked: WholeTextCheck) -> SymbolIndex:
    return _Indexer(checked).index()


class _Indexer:
    def __init__(self, checked: WholeTextCheck) -> None:
        self._checked = checked
        self._index = SymbolIndex()
        self._declared_at: defaultdict[Span, list[Key]] = defaultdict(list)
        self._spaces: defaultdict[Namespace, dict[str, tuple[Key, ...]]] = defaultdict(dict)
        self._spaces[BUILT_INS] = {name: ((*BUILT_INS, name),) for name in builtins.ALL}
        self._spaces[FINDINGS] = {kind.value: ((*FINDINGS, kind.value),) for kind in FindingKind}
        self._spaces[VALUES] = dict(self._spaces[BUILT_INS])
        self._spaces["setting",] = {"players": self._spaces[BUILT_INS]["players"]}

    def index(self) -> SymbolIndex:
        resolution, entries = self._checked.resolution, self._checked.finish()
        self._define_names_of_boards()
        for entry in entries:
            self._define_entry(entry)
        self._define_listed_names(entries)
        self._add_one_word_spellings()
        self._define_locals(entries)
        # A placeholder or a cell is parsed anew each time that it is checked.
        by_place: defaultdict[tuple[Span, str], list[Use]] = defaultdict(list)
        for name, uses in resolution.uses.items():
            by_place[name.span, name.text] += uses
        mentions = [*self._index.mentions, *map(self._used, by_place.values())]
        self._index.mentions = sorted(mentions, key=lambda mention: (mention.name.span.file, mention.name.span.start))
        return self._index

    # ---- What is declared

    def _define(self, key: Key, definition: Definition) -> None:
        self._spaces[key[:-1]][key[-1]] = (key,)
        self._declared_at[definition.name.span].append(key)
        self._index.define(key, definition)

    def _define_names_of_boards(self) -> None:
        """Spaces, directions and the columns that boards bring. They are written nowhere, and so are like built-ins."""
        for (owner, name), (node, text) in self._checked.names_of_boards.items():
            key, said = (*BUILT_INS, f"{owner}.{name}" if owner else name), t.Words(node.span, text)
            for space in (("part", owner), ANY_PART) if owner else (VALUES,):
                self._spaces[space][name] = (key,)
            word = t.Name(node.span, name)
            self._index.definitions[key].append(Definition("member", word, t.Prose(node.span, t.Notes((said,)))))

    def _define_entry(self, entry: Entry) -> None:
        node = entry.node
        if name := entry.name_node:
            kind = _KINDS.get(type(node), type(node).__name__.lower())
            self._define(_key(entry), Definition(kind, name, node, partial(self._type_of, node, name)))
        match node:
            case t.Question():
                for reading in node.readings:
                    key = ("reading", node.name.text, reading.name.text)
                    self._define(key, Definition("reading", reading.name, reading))
            case t.Setting():
                self._spaces["setting",][node.name.text] = (_key(entry),)
            case t.TypeDef(type=t.RecordType(fields=fields)):
                for field, written in fields:
                    type_ = partial(self._type_of, node, field)
                    self._define_part(node, Definition("field", field, written, type_, node))
            case t.Table():
                self._define_table(node)

    def _define_listed_names(self, entries: Sequence[Entry]) -> None:
        types = {entry.node.type: entry.node for entry in entries if isinstance(entry.node, t.TypeDef)}
        for listed in self._checked.lists_of_names:
            for name in listed.names:
                self._define((*VALUES, name.text), Definition("member", name, listed, within=types.get(listed)))

    def _define_locals(self, entries: Sequence[Entry]) -> None:
        # A step and its replacement have their parameters in common, since a narrowing or a property may use either's.
        owners = {name: _key(entry.replaces or entry) for entry in entries for name in _parameters(entry.node)}
        written = {each.name: each for entry in entries for each in getattr(entry.node, "parameters", ())}
        for name, local in self._checked.resolution.locals.items():
            key = ("local", *owners.get(name, (name.span.file, str(name.span.start))), name.text)
            self._define(key, Definition("local", name, written.get(name, name), partial(_type_of_local, local)))

    def _define_table(self, node: t.Table) -> None:
        for at, column in enumerate(node.columns):
            if row_names.is_readable(node, at, node.name_columns):
                type_ = partial(self._checked.column_type, node, column.name)
                self._define_part(node, Definition("column", column.name, column, type_, node))
        # With a `where`, rows of one name are mostly one thing at different sizes, and need no numbers.
        for row, name in (row_names.as_written if node.where else row_names.spellings)(node, node.name_columns):
            if not NUMBER.fullmatch(name.text):
                self._define((*VALUES, name.text), Definition("member", name, row, within=node))

    def _define_part(self, owner: t.Table | t.TypeDef, definition: Definition) -> None:
        name = definition.name.text
        self._define(key := ("part", owner.name.text, name), definition)
        self._spaces[ANY_PART][name] = _unique((*self._spaces[ANY_PART].get(name, ()), key))

    def _add_one_word_spellings(self) -> None:
        """`old_mill` stands for `"Old Mill"`, unless something else is called that."""
        values = self._spaces[VALUES]
        words: dict[str, tuple[Key, ...]] = {}
        for name in filter(needs_quotes, values):
            words[as_word(name)] = words.get(as_word(name), ()) + values[name]
        values |= {word: keys for word, keys in words.items() if WORD.fullmatch(word) and word not in values}

    def _type_of(self, node: t.Node, name: t.Name) -> ty.Type | None:
        """Of a setting or a `def`, or of the field with this name in a record."""
        with ignoring_mistakes():
            lazy = self._checked.scope_of(node).names.values.get(getattr(node, "name", name).text)
            match meaning := lazy and lazy.get():
                case ir.Const():
                    return meaning.type
                case ir.Function():
                    return meaning.body.type
                case ty.RecordType():
                    return dict(meaning.fields).get(name.text)
        return None

    # ---- What is used

    def _used(self, uses: list[Use]) -> Mention:
        """One name, however often it has been checked. It means all that it has ever been taken to mean."""
        built_in = [use for use in uses if use.namespace == BUILT_INS]
        uses = built_in or [use for use in uses if use.namespace != ANY_PART] or uses
        keys = _unique(key for use in uses for key in self._keys(use))
        return Mention(uses[0].name, keys, partial(self._space, uses[0]))

    def _keys(self, use: Use) -> Iterable[Key]:
        if local := use.nearer.get(use.spelling):
            return self._keys_at(local.declared_at)
        space = self._spaces[use.namespace]
        # In a table with a `where`, `Archer (2)` is defined as `Archer`.
        return space.get(use.spelling) or space.get(re.sub(r" \(\d+\)$", "", use.spelling), ())

    def _space(self, use: Use) -> Space:
        locals_ = {name: self._keys_at(local.declared_at) for name, local in use.nearer.items()}
        return ChainMap(locals_, self._spaces[use.namespace])

    def _keys_at(self, spans: Iterable[Span]) -> tuple[Key, ...]:
        return _unique(key for span in spans for key in self._declared_at[span])


def _key(entry: Entry) -> Key:
    if isinstance(entry.node, VALUE_DECLARATIONS):
        return (*VALUES, str(entry.name))
    if isinstance(entry.node, t.NamedDrawing):
        return ("drawing", str(entry.name))
    if isinstance(entry.node, t.Step):
        return ("step", entry.home or "", str(entry.name))
    return ("action" if isinstance(entry.node, t.Action) else type(entry.node).__name__.lower(), str(entry.name))


def _parameters(node: t.Node) -> list[t.Name]:
    """Those that other declarations can use."""
    names = [parameter.name for parameter in node.parameters] if isinstance(node, t.Phase | t.Step | t.Action) else []
    return [node.each, *names] if isinstance(node, t.Step) and node.each else names


def _type_of_local(local: ir.Local) -> ty.Type | None:
    return None if local.broken else local.type


def _unique(keys: Iterable[Key]) -> tuple[Key, ...]:
    return tuple(dict.fromkeys(keys))

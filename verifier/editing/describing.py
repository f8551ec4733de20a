"""What to say of a name: how it is declared, its type, and its sentence. Also the outline of a file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verifier.editing import explaining
from verifier.editing.symbols import Definition, Key, SymbolIndex
from verifier.errors import Span, counted
from verifier.model import builtins
from verifier.model.outline import Entry, inner_entries
from verifier.model.resolution import BUILT_INS, FINDINGS
from verifier.syntax import tree as t
from verifier.syntax.spelling import in_rules


@dataclass(frozen=True)
class Description:
    code: str
    paragraphs: tuple[str, ...]
    """Plain text, most of it the author's."""


def describe(index: SymbolIndex, keys: tuple[Key, ...]) -> list[Description]:
    """One for each different thing that the name may mean."""
    namespace, name = (keys[0][:-1], keys[0][-1]) if keys else ((), "")
    if namespace == BUILT_INS and not index.defining(keys):
        return [Description(builtins.ALL[name].form, (builtins.ALL[name].help,))]
    if namespace == FINDINGS:
        return [Description(name, (explaining.pages()[name].summary,))]
    return list(dict.fromkeys(Description(_code(each), tuple(_paragraphs(each))) for each in index.defining(keys)))


def _code(definition: Definition) -> str:
    node, name, type_ = definition.node, definition.name.text, definition.type()
    typed = f": {type_}" if type_ else ""
    match node:
        case t.Setting():
            return f"setting {name}{f': {node.type.span.text}' if node.type else typed} = {node.value.span.text}"
        case t.Teams():
            return f"teams {name} = {node.type.span.text} {f'by {node.by.text}' if node.by else 'alternating'}"
        case t.TypeDef():
            return f"type {name} = {node.type.span.text}"
        case t.Table():
            return f"table {name}"
        case t.State():
            indexes = f"[{_listed(node.indexes)}]" if node.indexes else ""
            return f"{'secret' if node.secret else 'state'} {name}{indexes}: {node.type.span.text}"
        case t.Function():
            return f"def {name}{_parameters(node.parameters)}{typed}"
        case t.Property():
            return f"{node.kind} {name}{_parameters(node.parameters)}"
        case t.Phase() | t.Action() | t.Step() | t.Turns() | t.Board() | t.History():
            return node.span.text
        case t.Parameter(how=":", source=t.Choose()):
            return f"{name}: {node.source.span.text}"
        case t.Size():
            return f"size {name}: {', '.join(f'{setting.text} = {value.span.text}' for setting, value in node.values)}"
        case t.Question() | t.Reading():
            return f"{definition.kind} {name}"
    owner = definition.within.name.text if isinstance(definition.within, t.Table | t.TypeDef) else None
    if definition.kind == "member":
        return f"{in_rules(name)}: {owner or node.span.text}"
    parameters = _parameters(node.parameters) if isinstance(node, t.Column) else ""
    return f"{f'{owner}.' if owner else ''}{name}{parameters}{typed}"


def _listed(parameters: Iterable[t.Parameter]) -> str:
    return ", ".join(parameter.span.text for parameter in parameters)


def _parameters(parameters: tuple[t.Parameter, ...]) -> str:
    return f"({_listed(parameters)})" if parameters else ""


def _paragraphs(definition: Definition) -> Iterator[str]:
    node = definition.node
    if isinstance(node, t.Question):
        yield node.text.text
    notes: t.Notes = getattr(node, "notes", t.Notes())
    yield from (words.text for words in notes.sentences)
    yield from (f"Assumed: {words.text}" for words in notes.assumptions)
    match node, definition.within:
        case t.Question(), _:
            yield f"Ruling: {node.ruling.reading.text}." if node.ruling else "It has no ruling."
        case t.Table(columns=[_, *_] as columns), _:
            yield f"{counted(len(node.rows), 'row')}. Columns: {', '.join(column.name.text for column in columns)}."
        case t.Row(), t.Table(columns=columns, name_columns=name_columns):
            for at, (column, cell) in enumerate(zip(columns, node.cells, strict=False)):
                if name_columns != (at,) and not isinstance(cell, t.Blank):
                    yield f"{column.name.text}: {cell.span.text}"


@dataclass(frozen=True)
class OutlineItem:
    """A line of a file's outline."""

    kind: str
    name: t.Name | t.Words
    extent: Span
    children: tuple[OutlineItem, ...]


def outline(nodes: Iterable[t.Node]) -> Iterator[OutlineItem]:
    for node in sorted(nodes, key=lambda node: node.span.start):
        name = getattr(node, "name", None)
        inner: tuple[t.Node, ...] = ()
        match node:
            case t.Title() | t.Example() | t.Section():
                name = node.title
            case t.Phase() | t.PhasePart():
                inner = node.items
            case t.Procedure():
                inner = tuple(entry.node for entry in inner_entries(Entry(node)))
            case t.Question():
                inner = node.readings
            case t.Reading():
                inner = (*node.additions, *(change.new for change in node.changes if isinstance(change, t.Replace)))
        if isinstance(name, t.Name | t.Words):
            extent = Span(node.span.source, node.span.start, max(part.span.end for part in _parts(node)))
            yield OutlineItem(_word(node), name, extent, tuple(outline(inner)))


def _word(node: t.Node) -> str:
    return node.kind if isinstance(node, t.Step | t.Property) else re.split(r"\W", node.span.text)[0]


def _parts(node: t.Node) -> Iterator[t.Node]:
    for part in t.walk(node):
        if part.span.source is node.span.source:
            yield part
            if isinstance(notes := getattr(part, "notes", None), t.Notes):
                yield from (*notes.sentences, *notes.quotes, *notes.assumptions, *notes.labels)

"""The lines of a file that some logic is made of, without comments and sentences. They are only for people to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from verifier.book.drift.ties import Logic
from verifier.errors import Span
from verifier.model.outline import Entry, Outline
from verifier.syntax import tree as t

_USED = t.Function | t.Action | t.Setting | t.TypeDef | t.Table | t.Turns


class Excerpts:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._named: dict[str, list[Entry]] = {}
        for entry in outline.entries:
            if isinstance(entry.node, _USED | t.Step | t.State):
                self._named.setdefault(entry.label, []).append(entry)
            elif isinstance(entry.node, t.Start | t.Players):
                self._named[type(entry.node).__name__.lower()] = [entry]
        self._turns = [entry for entry in outline.entries if isinstance(entry.node, t.Turns)]
        self._known: dict[Logic, dict[str, list[str]]] = {}

    def of(self, logic: Iterable[Logic]) -> dict[str, list[str]]:
        """By the name of each declaration: those of the logic itself, and all that they use."""
        found: dict[str, list[str]] = {}
        for each in logic:
            if each not in self._known:
                self._known[each] = self._with_uses(each)
            for name, lines in self._known[each].items():
                found[name] = list(dict.fromkeys([*found[name], *lines])) if each.row and name in found else lines
        return found

    def _with_uses(self, logic: Logic) -> dict[str, list[str]]:
        found, waiting = {}, list(self._named.get(logic.name, ()))
        for entry in waiting:
            node, name = entry.node, entry.label if entry.name else logic.name
            if isinstance(node, t.Table):
                rows = [row for row in node.rows if not logic.row or name != logic.name or _is_in(logic.row, row)]
                parts: object = tuple(_formula(cell) for row in rows for cell in row.cells)
                found[name] = [f"| {' | '.join(_text(cell) for cell in row.cells)} |" for row in rows]
            else:
                parts, found[name] = node, [*_declaration(node), *self._overrides(entry)]
            names = dict.fromkeys(part.text for part in t.walk(parts) if isinstance(part, t.Name))
            if any(isinstance(part, t.Member) for part in t.walk(parts)):
                names |= {
                    each.name.text: None
                    for each in self._outline.all(t.Table)
                    if any(c.name.text in names for c in each.columns)
                }
            used = (other for name in names for other in self._named.get(name, ()) if isinstance(other.node, _USED))
            hooks = (each for each in self._outline.hooks() if each.applies_in(name))
            turns = (each for each in self._turns if any(isinstance(part, t.PassTurn) for part in t.walk(parts)))
            waiting += [other for other in (*used, *hooks, *turns) if other not in waiting]
        return found

    def _overrides(self, step: Entry) -> Iterator[str]:
        for entry in self._outline.entries if isinstance(step.node, t.Step) else ():
            if isinstance(node := entry.node, t.Overrides):
                sides = (self._outline.step(side, entry.home) for side in (node.winner, *node.losers))
                yield from [node.span.text] if step in sides else []


def _is_in(place: Span, row: t.Row) -> bool:
    return any(
        cell.span.source is place.source and cell.span.start <= place.start <= cell.span.end for cell in row.cells
    )


def _formula(cell: t.Cell) -> t.Node | None:
    return cell.formula if isinstance(cell, t.FileCell) else cell


def _text(cell: t.Cell) -> str:
    return '"..."' if isinstance(cell, t.Words) else "" if isinstance(cell, t.Blank) else _written(cell.span)


def _written(span: Span, *last: t.Node | None) -> str:
    """On one line, up to the end of the last of these parts."""
    end = max((part.span.end for part in last if part), default=span.end)
    lines = span.source.text[span.start : end].split("\n")
    text = " ".join(" ".join(line if '"' in line else line.partition("#")[0] for line in lines).split())
    return text + ")" * (text.count("(") - text.count(")"))


def _end_of_line(span: Span) -> int:
    return (span.source.text + "\n").index("\n", span.start)


def _declaration(node: t.Declaration) -> Iterator[str]:
    match node:
        case t.Step() | t.Action():
            yield f"{_written(node.span)}:"
            for condition in node.narrowings if isinstance(node, t.Step) else ():
                yield f"  (only when {_written(condition.span)})"
            yield from _statements(
                [*(each for extension in node.extensions for each in extension.body), *node.body], "  "
            )
        case t.Function():
            yield _written(node.span, node.body)
        case t.Setting():
            yield _written(node.span, node.value)
        case t.TypeDef():
            yield _written(node.span, node.type)
        case t.State():
            yield _written(node.span, node.type, node.first, node.audience)
        case t.Start() if node.body:
            yield "start:"
            yield from _statements(node.body, "  ")
        case t.Turns():
            yield _written(Span(node.span.source, node.span.start, _end_of_line(node.span)), node.order, node.condition)
        case t.Players():
            yield f"players {node.least}..{node.most}"
        case _:
            yield _written(node.span)


def _statements(statements: Sequence[t.Statement], indent: str) -> Iterator[str]:
    for statement in statements:
        match statement:
            case t.If():
                yield f"{indent}{_written(statement.span)}:"
                yield from _statements(statement.then, indent + "  ")
                yield from [f"{indent}else:"] if statement.otherwise else []
                yield from _statements(statement.otherwise, indent + "  ")
            case t.For():
                yield f"{indent}{_written(statement.span, statement.source, statement.condition)}:"
                yield from _statements(statement.body, indent + "  ")
            case t.While() | t.Repeat():
                yield f"{indent}{_written(statement.span)}:"
                yield from _statements(statement.body, indent + "  ")
            case t.Choice():
                yield f"{indent}{_written(statement.span)}:"
                yield from (f"{indent}  {line}" for item in statement.items for line in _declaration(item))
                yield from [f"{indent}else:"] if statement.otherwise else []
                yield from _statements(statement.otherwise or (), indent + "  ")
            case _:
                yield indent + _written(statement.span)

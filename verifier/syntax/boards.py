"""Builds the nodes of boards and histories."""

from __future__ import annotations

from typing import Any

from verifier.errors import Span
from verifier.syntax import tree as t
from verifier.syntax.parts import head_span, notes_of


def node(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "board", [name, shape, *parts, notes]:
            head = head_span(span, shape, *parts)
            clauses = tuple(t.BoardClause(each.span, each.kind.replace("_", " "), tuple(each.items)) for each in parts)
            if shape.kind == "map":
                return t.Board(head, name, "map", (), clauses, notes_of(notes), *shape.items)
            return t.Board(head, name, shape.kind.replace("_", " "), tuple(shape.items), clauses, notes_of(notes))
        case "history", [name, *states, limit, is_open, notes]:
            head = head_span(span, limit, is_open)
            return t.History(head, name, tuple(states), limit, is_open is not None, notes_of(notes))
        case "remember", [name]:
            return t.Remember(span, name)
    return None

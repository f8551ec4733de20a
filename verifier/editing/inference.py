"""Asking the type checker about one name or expression at a time, in a game that may be half written."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import TypeVar

from verifier.errors import RulesError, Span
from verifier.interpreter.closures import constant
from verifier.model import declarations, expressions, ir, readings
from verifier.model import types as ty
from verifier.model.names import Names
from verifier.model.scope import Scope
from verifier.syntax import tree as t
from verifier.syntax.parse import Parsed

T = TypeVar("T")

Under = tuple[str, str] | None
"""The question and the reading in which something is written, or None for the body of the game."""

Typed = Callable[[], ty.Type | None]


class Inference:
    """Text inside a reading is judged with that reading applied, whatever the ruling says."""

    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._scopes: dict[Under, Scope] = {}

    def later(
        self, under: Under, locals_: Mapping[str, Typed], at: Span, ask: Callable[[Scope], ty.Type | None]
    ) -> Typed:
        def local(name: str) -> ir.Expr:
            if (type_ := locals_[name]()) is None:
                raise RulesError()
            return ir.Get(at, type_, ir.Local(name, type_))

        @cache
        def answer() -> ty.Type | None:
            with contextlib.suppress(RulesError, RecursionError):
                getters = {name: _bound(local, name) for name in locals_}
                return ask(replace(self._scope(under), locals=getters, observing=True))
            return None

        return answer

    def ask(self, under: Under, question: Callable[[Scope], T]) -> T | None:
        """Of the game's own names, with no locals in sight."""
        with contextlib.suppress(RulesError, RecursionError):
            return question(self._scope(under))
        return None

    def _scope(self, under: Under) -> Scope:
        if under not in self._scopes:
            outline = readings.Resolver(self._parsed).outline(readings.Choices(self._needed(under)))
            players = next((max(node.least, 1) for node in outline.all(t.Players)), 2)
            scope = Scope(Names(outline, constant, [], ty.IntType((1, players), "Player")), expressions.infer)
            declarations.declare_all(scope, {})
            self._scopes[under] = scope
        return self._scopes[under]

    def _needed(self, under: Under) -> dict[str, str]:
        questions = (node for node in self._parsed.declarations if isinstance(node, t.Question))
        every = {(q.name.text, reading.name.text): reading for q in questions for reading in q.readings}
        chosen: dict[str, str] = {}
        waiting = [under] if under else []
        while waiting:
            question, reading = pair = waiting.pop()
            if pair in every and question not in chosen:
                chosen[question] = reading
                waiting += [(need.question.text, need.reading.text) for need in every[pair].needs]
        return chosen


def _bound(local: Callable[[str], ir.Expr], name: str) -> Callable[[], ir.Expr]:
    return lambda: local(name)


def of_value(scope: Scope, name: str) -> ty.Type | None:
    """The type of a setting, a state or a `def`, or the type that has this name."""
    match meaning := scope.names.values[name].get() if name in scope.names.values else None:
        case ir.Const() | ir.Variable():
            return meaning.type
        case ir.Function():
            return meaning.body.type
    return meaning


def of_part(scope: Scope, owner: str, name: str) -> ty.Type | None:
    """The type of a table's column or a record's field."""
    if column := scope.names.columns.get(owner, {}).get(name):
        function = column.get()
        with contextlib.suppress(RulesError):
            if reread := scope.names.rereadings.get(function):
                use = reread(ir.Call(function.span, function.body.type, function, ()), True)
                return function.body.type if _only_repeats_the_names(use, owner) else use.type
        return function.body.type
    record = of_value(scope, owner)
    return dict(record.fields).get(name) if isinstance(record, ty.RecordType) else None


def _only_repeats_the_names(use: ir.Expr, table: str) -> bool:
    """Such as a column of titles, with `Old Mill` in the row `old_mill`. It is meant as text."""
    if not (isinstance(use, ir.Call) and isinstance(body := use.function.body, ir.Pick) and str(body.type) == table):
        return False
    return all(isinstance(cell, ir.Const) and cell.value == row for row, cell in enumerate(body.cells))

"""Expanding shorthand into the few primitives that the engines know.

The type checker does it as it goes, so there is no second pass. Every node of an expansion has the span of the
shorthand, and the outermost has an `ir.Origin`, by which books and findings speak of what the author wrote.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from verifier.errors import Source, Span
from verifier.model import ir
from verifier.model.names import Lazy, Meaning, Names
from verifier.model.outline import Outline
from verifier.model.scope import Scope
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_expression


def expand(
    scope: Scope,
    span: Span,
    formula: str,
    arguments: Mapping[str, ir.Expr],
    declared: Mapping[str, Lazy[Meaning]] | None = None,
) -> ir.Expr:
    """A formula of the rules language, in place of the shorthand at `span`.

    It sees its arguments and the built-ins, and no name of the game, so that a game's own `def size` cannot change
    what it means. Each argument is worked out once, before the formula and in the order given. It also sees the
    types, constants and functions that are `declared` for it.
    """
    names = Names(Outline(), scope.names.evaluate, scope.names.problems, scope.names.player, dict(declared or {}))
    locals_ = {name: ir.Local(name, argument.type) for name, argument in arguments.items()}
    expr = replace(scope, names=names, locals=locals_).infer(t.with_spans(_parsed(formula), lambda _: span))
    for name in reversed(locals_):
        expr = ir.Let(span, expr.type, locals_[name], arguments[name], expr)
    return expr


@cache
def _parsed(formula: str) -> t.Expr:
    return parse_expression(Span(Source("(built in)", formula), 0, len(formula)), formula)

"""The kinds of built-in name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verifier.errors import Span
from verifier.model import ir, shorthand
from verifier.model import types as ty
from verifier.model.scope import Scope
from verifier.syntax import tree as t


@dataclass(frozen=True)
class BuiltIn:
    form: str
    """How it is written. It begins with its name."""
    help: str
    """What it means, as an editor shows it."""

    @property
    def name(self) -> str:
        return self.form.partition("(")[0]


@dataclass(frozen=True)
class BuiltInValue(BuiltIn):
    """It is written without brackets."""

    means: Callable[[Scope, Span], ir.Expr]
    in_table_files: bool = True
    """Not for a new one: a cell with that word in it has been text so far."""


@dataclass(frozen=True)
class BuiltInLoop(BuiltIn):
    """It binds a name of the author's. The book has words for each of the primitive loops that it can become."""

    expand: Callable[[Scope, t.Apply, ty.Type | None], ir.Expr | None]


@dataclass(frozen=True)
class BuiltInFunction(BuiltIn):
    """It takes the values that its `form` names."""

    takes: Callable[..., Sequence[ir.Expr]]
    """Checks the types of the arguments. It is given the scope, and then each as it is written."""
    means: str | Callable[..., ir.Expr]
    """A formula of the rules language, or else a function from the scope, span and arguments to a primitive."""
    english: str
    """For the book. `{things}` says that argument, and `{things:items}` what it holds: `cards`.

    `:item` says `card` and `:one` says `a card`. `{player:whose}` says `yours` in place of `you`.
    """
    error: str | None = None
    """What to say, after its name, where its formula has no value."""

    def expand(self, scope: Scope, call: t.Apply, _: ty.Type | None) -> ir.Expr | None:
        """None if the call has too few or too many arguments."""
        _, *parameters = re.findall(r"\w+", self.form)
        if len(call.arguments) != len(parameters):
            return None
        arguments = dict(zip(parameters, self.takes(scope, *call.arguments), strict=True))
        if isinstance(self.means, str):
            expr = shorthand.expand(scope, call.span, self.means, arguments)
        else:
            expr = self.means(scope, call.span, *arguments.values())
        error = self.error and f"`{self.name}` {self.error}"
        return replace(expr, origin=ir.Origin(arguments, self.english, error))


@dataclass(frozen=True)
class BuiltInForms(BuiltIn):
    """It can be written in several ways, and so reads its call itself. That gives None if none of them fits."""

    expand: Callable[[Scope, t.Apply, ty.Type | None], ir.Expr | None]

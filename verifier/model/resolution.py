"""What each name in the files means, noted by the type checker at the moment that it looks the name up.

The type checker is the only resolver. The compiler reads its result as typed code, and an editor as these notes.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from verifier.errors import Span
from verifier.model import ir
from verifier.syntax import tree as t

if TYPE_CHECKING:
    from verifier.model.scope import CellOfRow, Scope

    Nearer = Mapping[str, "ir.Local | CellOfRow | Cited"]

Namespace = tuple[str, ...]
"""A kind of name, and what such names belong to: `("phase",)`, or `("part", "Card")` for the columns of `Card`."""

VALUES: Namespace = ("value",)
"""Settings, types, tables, states, `def`s, rows and listed names."""
BUILT_INS: Namespace = ("built-in",)
FINDINGS: Namespace = ("finding",)
ANY_PART: Namespace = ("part",)
"""A field or a column of something whose type is not known."""


class Cited(NamedTuple):
    """The declarations that a name picks out, as `roll` does in `turn.roll` or in a play."""

    declared_at: tuple[Span, ...]


class Use(NamedTuple):
    """A name that is looked up as `spelling`: first among what is `nearer`, and then in a namespace."""

    name: t.Name
    namespace: Namespace
    spelling: str
    nearer: Nearer


@dataclass
class Resolution:
    """Nothing is noted unless it is `wanted`. Text that is checked several times has notes from each."""

    wanted: bool = False
    uses: dict[t.Name, list[Use]] = field(default_factory=dict)
    locals: dict[t.Name, ir.Local] = field(default_factory=dict)
    """By the name that declares each."""
    scopes: dict[t.Node, Scope] = field(default_factory=dict)
    """Each expression, statement and sentence that the type checker has come to, with its scope."""
    finished: set[t.Node] = field(default_factory=set)
    """The expressions among those that have no mistake, so that every name in them is resolved."""

    def use(self, name: t.Name, space: Namespace, spelling: str | None = None, nearer: Nearer | None = None) -> None:
        if self.wanted:
            use = Use(name, space, spelling or name.text, nearer or {})
            self.uses.setdefault(name, []).append(use)

    def declare(self, name: t.Name, local: ir.Local) -> None:
        if self.wanted:
            self.locals.setdefault(name, local)

    def reach(self, node: t.Node, scope: Scope) -> None:
        if self.wanted:
            self.scopes[node] = scope

    def finish(self, node: t.Node) -> None:
        if self.wanted:
            self.finished.add(node)

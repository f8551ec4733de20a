"""Whether two pieces of logic are the same but for their wording.

Two pieces get one number only if they are the same tree. Places in the file, sentences, and the names of types,
`def`s, actions and arguments are left out. The names of steps, phases and states are kept, since plays and
comparisons go by them.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import fields

from verifier.errors import Span
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Audience, Parameter, Phase, Step

_WORDING = frozenset({"span", "notes", "label", "what", "origin", "written"})


def shape(type_: ty.Type) -> Hashable:
    """Equal for two types if a value is held in the same way, and means the same, in both."""
    match type_:
        case ty.IntType():
            return ("number", type_.bounds, type_.open)
        case ty.NamesType():
            return ("names", type_.members, type_.dropped, type_.loose)
        case ty.RecordType():
            return ("record", tuple((name, shape(field)) for name, field in type_.fields))
        case ty.MaybeType():
            return ("maybe", shape(type_.inner))
        case ty.CollectionType():
            return (type_.kind, shape(type_.item), type_.limit, type_.exact, type_.open)
    return type_


def layout(item: ir.Variable | ir.PhaseHead) -> Hashable:
    """Equal for two states, or two phases, if the slots of one can be copied into the other."""
    if isinstance(item, ir.PhaseHead):
        return (item.name, item.within and item.within.place, tuple(shape(local.type) for local in item.parameters))
    return (item.name, tuple(shape(index.type) for index in item.indexes), item.keys, shape(item.type))


class Fingerprints:
    """Numbers can be compared only if one of these gave them."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[object, int] = {}
        self._known_narrowings: dict[tuple[ir.Local, ...], dict[ir.Expr, Hashable]] = {}

    def phase(self, phase: Phase) -> int:
        if phase not in self._known:
            overrides = frozenset((winner.name, loser.name) for winner, loser in phase.overrides)
            logic = self.of((phase.steps, phase.then), phase.head.parameters)
            self._known[phase] = self._number((layout(phase.head), logic, overrides))
        return self._known[phase]

    def audience(self, audience: Audience) -> int:
        return self.of(audience.condition, (audience.viewer, *audience.variable.indexes))

    def of(self, item: object, given: Iterable[ir.Local] = ()) -> int:
        """`given` are the locals that have their values from outside."""
        locals_ = {local: at for at, local in enumerate(given)}
        return self._number((tuple(shape(local.type) for local in locals_), self._form(item, locals_)))

    def _number(self, form: Hashable) -> int:
        return self._numbers.setdefault(form, len(self._numbers))

    def _form(self, item: object, locals_: dict[ir.Local, int]) -> Hashable:
        match item:
            case tuple():
                return tuple(self._form(part, locals_) for part in item)
            case ir.Const():
                return ("constant", shape(item.type), item.value)
            case ir.Logic(op="every"):
                return self._number(("every", *self._narrowings(item.operands, locals_)))
            case ir.Node() | Step() | Parameter():
                parts = (getattr(item, field.name) for field in fields(item) if field.name not in _WORDING)
                return self._number((type(item).__name__, *(self._form(part, locals_) for part in parts)))
            case ir.Local():
                return ("local", locals_.setdefault(item, len(locals_)), shape(item.type))
            case ir.Function() | ir.Action() | ir.Variable() | ir.PhaseHead():
                if item not in self._known:
                    self._known[item] = self._declared(item)
                return (type(item).__name__, self._known[item])
        assert not isinstance(item, Span)
        return shape(item) if isinstance(item, ty.Type) else item

    def _narrowings(self, conditions: Sequence[ir.Expr], locals_: dict[ir.Local, int]) -> list[Hashable]:
        """Games of one file share these. Each numbers the locals that it binds by itself, as no other can see them."""
        known = self._known_narrowings.setdefault(tuple(locals_), {})
        for condition in conditions:
            if condition not in known:
                known[condition] = self._form(condition, dict(locals_))
        return [known[condition] for condition in conditions]

    def _declared(self, item: ir.Function | ir.Action | ir.Variable | ir.PhaseHead) -> int:
        if isinstance(item, ir.Function | ir.Action):
            return self.of(item.body, item.parameters)
        return self._number((layout(item), item.first if isinstance(item, ir.Variable) else None))

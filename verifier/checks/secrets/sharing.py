"""Whether two values of one step have a piece in common, although they have two names.

They may if both come out of one secret, or if one is chosen from the other. They count as apart only where the rules
say so: the indexes differ, or the one has been taken out before the other is read.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verifier.checks.secrets.conditions import Conditions, Key, secrets_among
from verifier.checks.secrets.flows import Flow, StepFlows
from verifier.checks.secrets.origins import Context, Origin, Place, bare, origins, places_in
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.scope import convert


class Shared(NamedTuple):
    """Where all the `conditions` hold, the two have a piece in common. If it is not sure, they only may."""

    is_sure: bool
    conditions: tuple[ir.Expr, ...] = ()


class Value(NamedTuple):
    """An argument or a secret, and the flow that has it, if any."""

    origin: Origin
    flow: Flow | None = None


class Sharing:
    def __init__(self, flows: StepFlows) -> None:
        self._flows, self._code = flows, Conditions(flows.step)

    def between(self, first: Value, second: Value) -> Iterator[Shared]:
        a, b = first.origin, second.origin
        if a is b:
            yield Shared(True)
        elif isinstance(a, Place) and isinstance(b, Place):
            yield from self._of_places(a, b)
        elif isinstance(a, ir.Local) and isinstance(b, ir.Local):
            yield from self._of_arguments(a, b)
        elif isinstance(a, ir.Local) and isinstance(b, Place):
            yield from self._of_argument_and_place(a, b, second.flow)
        else:
            yield from self.between(second, first)

    def _of_places(self, a: Place, b: Place) -> Iterator[Shared]:
        """A secret that is read anew after a wait counts as another value."""
        if a.variable is b.variable and not (a.context.has_stopped or b.context.has_stopped):
            is_alike = a.context.form(a.read) == b.context.form(b.read)
            loops = any(isinstance(clause, ir.Over) for clause in (*a.context.clauses, *b.context.clauses))
            is_sure = _is_one_old_piece(a) and _is_one_old_piece(b) and (is_alike or not loops)
            yield Shared(is_sure, (self._are_one_place(a, b),))

    def _of_argument_and_place(self, argument: ir.Local, place: Place, flow: Flow | None) -> Iterator[Shared]:
        if self._is_taken_before(argument, place):
            return
        if flow and flow.value and _leaves_out(flow.value, flow.context, place, argument):
            return
        for source in secrets_among(self._flows.sources_of(argument)):
            lies_there = [self._code.gets_to(source.context, (), each) for each in lies_in(argument, source)]
            for shared in self._of_places(source, place):
                is_sure = shared.is_sure and bool(lies_there) and source in self._flows.chosen_from[argument]
                yield Shared(is_sure, (*lies_there, *shared.conditions))

    def _of_arguments(self, a: ir.Local, b: ir.Local) -> Iterator[Shared]:
        ours, theirs = self._flows.sources_of(a), self._flows.sources_of(b)
        secrets = {each.variable for each in places_in(ours)} & {each.variable for each in places_in(theirs)}
        is_related = secrets or not ours.union([a]).isdisjoint(theirs.union([b]))
        if not is_related or self._is_chosen_apart(a, b) or self._is_chosen_apart(b, a):
            return
        if self._is_always_taken(a) and self._is_always_taken(b):
            return
        span, are_pieces = self._flows.step.span, ty.certain(a.type) == ty.certain(b.type) and _is_a_piece(a.type)
        are_equal = self._code.equal(ir.Get(span, a.type, a), ir.Get(span, b.type, b))
        yield Shared(False, (are_equal,) if are_pieces else ())

    def _is_chosen_apart(self, first: ir.Local, later: ir.Local) -> bool:
        """As by `later in hand - first`."""
        source = next((each.source for each in self._flows.step.parameters if each.local is later), None)
        if source is None:
            return False
        places = places_in(origins(source, self._flows.context))
        is_direct = first not in self._flows.chosen_from[later] and bool(places)
        return is_direct and all(_leaves_out(source, self._flows.context, each, first) for each in places)

    def _is_always_taken(self, argument: ir.Local) -> bool:
        sure = (flow for flow in self._flows.taken if argument in flow.origins and flow.is_sure and not flow.is_a_part)
        return any(all(isinstance(clause, ir.Bind) for clause in flow.context.clauses) for flow in sure)

    def _is_taken_before(self, argument: ir.Local, place: Place) -> bool:
        """On every way to where the place is read."""
        known = set(place.context.clauses)
        for flow in self._flows.taken:
            taken, context = flow.target, flow.context
            assert taken
            if argument in flow.origins and taken.is_sure and not flow.is_a_part and known.issuperset(context.clauses):
                is_there = context.form(taken.read) == place.context.form(place.read)
                if is_there and context.statement < place.context.statement and place.is_sure:
                    return True
        return False

    def _are_one_place(self, a: Place, b: Place) -> ir.Expr:
        code = self._code

        def is_also_b(key: Key) -> ir.Expr:
            # The way to `b` may give other values to the names in the key.
            names = [ir.Local("index", each.type) for each in key]
            kept = [ir.Get(each.span, each.type, name) for each, name in zip(key, names, strict=True)]
            same = code.at(b, lambda other: code.all_of(*map(code.equal, kept, other)))
            for name, index in zip(names, key, strict=True):
                same = ir.Let(index.span, ty.BOOL, name, index, same)
            return same

        return code.at(a, is_also_b)


def lies_in(argument: ir.Local, source: Place) -> Iterator[ir.Expr]:
    """A choice may be from several places at once. It yields nothing for an argument that is not one whole piece."""
    place = source.read
    piece = ir.Get(place.span, argument.type, argument)
    if not source.is_sure:
        return
    if isinstance(place.type, ty.CollectionType) and ty.certain(place.type.item) == ty.certain(argument.type):
        pieces = convert(place, "bag") if place.type.kind == "pile" else place
        yield ir.Apply(place.span, ty.BOOL, ir.Op.MEMBER, (piece, pieces))
    elif ty.certain(place.type) == ty.certain(argument.type) and not isinstance(argument.type, ty.CollectionType):
        yield ir.Apply(place.span, ty.BOOL, ir.Op.EQUAL, (piece, place))


def _leaves_out(value: ir.Expr, context: Context, place: Place, argument: ir.Local) -> bool:
    """Whether all that the value has of that secret is without the argument, as in `cards - kept`."""
    if not any(each.variable is place.variable for each in places_in(origins(value, context))):
        return True
    match bare(value):
        case ir.Get(local=local) if local in context.values:
            return _leaves_out(*context.values[local], place, argument)
        case ir.Apply(op=ir.Op.MINUS, operands=(whole, out)):
            is_out = argument in origins(out, context) and not context.is_a_part(out)
            return is_out or _leaves_out(whole, context, place, argument)
        case ir.Apply(operands=operands):
            return all(_leaves_out(each, context, place, argument) for each in operands)
    return False


def _is_a_piece(type_: ty.Type) -> bool:
    return not isinstance(ty.certain(type_), ty.CollectionType | ty.RecordType)


def _is_one_old_piece(place: Place) -> bool:
    """Whether it has no parts, and is still as it was before the step."""
    return _is_a_piece(place.read.type) and place.is_sure and place.context.knows(place.read)

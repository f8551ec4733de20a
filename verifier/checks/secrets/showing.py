"""The ways in which a step can show a player what a claim says that they never see."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from verifier.checks.secrets.conditions import Conditions, Key, secrets_among
from verifier.checks.secrets.flows import Flow, StepFlows
from verifier.checks.secrets.origins import Origin, Place, negated, unsure
from verifier.checks.secrets.parts import surely_holds
from verifier.checks.secrets.sharing import Shared, Sharing, Value, lies_in
from verifier.model import effects, ir
from verifier.model.game import Audience, Sight
from verifier.model.secrecy import sees


class Way(NamedTuple):
    condition: ir.Expr
    is_sure: bool
    """If not, the condition is only known to hold wherever the secret is shown in this way."""
    copy: ir.Variable | None = None
    """Another secret that it goes into."""


class _Part(NamedTuple):
    """A value that is part of the secret if `place` is the claim's, and none of the `exits` takes it out."""

    place: Place
    exits: tuple[Place, ...] = ()
    provided: tuple[ir.Expr, ...] = ()
    """What must hold too, with the names that are known at `place`."""
    given: tuple[ir.Expr, ...] = ()
    """The same, with only those of the step."""


class Showing:
    def __init__(self, flows: StepFlows, audiences: Mapping[ir.Variable, Audience], sight: Sight) -> None:
        self._flows, self._audiences, self._code = flows, audiences, Conditions(flows.step)
        self._viewer, self._secret = sight
        self._sharing = Sharing(flows)

    def ways(self) -> Iterator[Way]:
        flows, code = self._flows, self._code
        moves, is_shown = code.moves(self._viewer), code.is_shown_to(self._viewer)
        for argument, sources in flows.chosen_from.items():
            for part in (*self._put_in(argument), *self._chosen(argument)):
                yield from self._ways(part, code.any_of(moves, is_shown))
            # Whoever chooses from a secret sees all that is on offer.
            for place in self._own(sources) if code.mover else ():
                yield from self._ways(_Part(place), moves)
            for source in _in_order(flows.sources_of(argument)) if code.mover else ():
                is_sure = isinstance(source, Place) and source in sources
                for part in self._put_in(source):
                    yield from self._ways(part if is_sure else part._replace(place=unsure(part.place)), moves)
        for place in self._own(place for _, place in flows.may_be_from) if code.mover else ():
            yield from self._ways(_Part(unsure(place)), moves)
        for argument in () if flows.step.phase.within else flows.step.phase.parameters:
            for part in self._put_in(argument):
                # Where a condition decides what goes in, to know the argument is not to know the secret.
                is_plain = all(isinstance(clause, ir.Bind) for clause in part.place.context.clauses)
                yield from (
                    way._replace(is_sure=way.is_sure and is_plain) for way in self._ways(part, code.truth(True))
                )
        for flow in (flow for flow in flows.stored if not flow.context.has_waited):
            for part in self._parts_in(flow):
                yield from self._ways(part, code.truth(True), flow)

    # ---- What is part of the secret

    def _own(self, found: Iterable[Origin | None]) -> list[Place]:
        return [place for place in secrets_among(found) if place.variable is self._secret.variable]

    def _put_in(self, origin: Origin, but: Flow | None = None) -> Iterator[_Part]:
        """Where the step puts some of it into the secret: under any name, and also by way of other secrets."""
        flows = [flow for flow in self._flows.stored if flow.target and flow is not but and not flow.as_index]
        carriers = list[tuple[Place, tuple[ir.Expr, ...]]]()
        for flow in (flow for flow in flows if not flow.is_public):
            assert flow.target
            values = [Value(each, flow) for each in _in_order(flow.origins)]
            found = [shared for each in values for shared in self._sharing.between(Value(origin, but), each)]
            for carrier, carried in carriers:
                later = (each for each in values if _is_read_after(each.origin, carrier))
                onward = (shared for each in later for shared in self._sharing.between(Value(carrier), each))
                found += [Shared(False, (*carried, *shared.conditions)) for shared in onward]
            if self._own([flow.target]):
                yield from (
                    _Part(flow.target if each.is_sure else unsure(flow.target), given=each.conditions) for each in found
                )
            if found:
                carriers.append((flow.target, () if found[1:] else found[0].conditions))

    def _chosen(self, argument: ir.Local) -> list[_Part]:
        sources = self._flows.chosen_from[argument]
        parts = (self._unless_gone(place, {argument, *sources}) for place in self._own(sources))
        found = [part._replace(provided=tuple(lies_in(argument, part.place))) for part in parts]
        for place in self._own(place for local, place in self._flows.may_be_from if local is argument):
            part = self._unless_gone(place, {argument})
            found.append(part._replace(place=unsure(place), provided=tuple(lies_in(argument, place))))
        return found

    def _unless_gone(self, place: Place, value: set[Origin], shown: Flow | None = None) -> _Part:
        taken = [flow for flow in self._flows.taken if not value.isdisjoint(flow.origins)]
        # To take out a part of the value may leave the rest of it there.
        taken = [flow if _takes_all(flow, shown) else _unsure_flow(flow) for flow in taken]
        replaced = [flow for flow in self._flows.replaced if flow.context.statement >= place.context.statement]
        exits = self._own(flow.target for flow in (*taken, *replaced) if not flow.context.has_stopped)
        return _Part(place, tuple(map(_unsure_after_rules, exits)))

    def _parts_in(self, flow: Flow) -> Iterator[_Part]:
        yield from (self._unless_gone(place, {place}, flow) for place in self._own(flow.origins))
        arguments = [argument for argument in self._flows.chosen_from if argument in flow.origins]
        for argument in arguments:
            yield from self._chosen(argument)
        # What goes into the secret is part of it, wherever else the step puts it too.
        unseen = (local for local in self._flows.unseen if local in flow.origins)
        values: list[Origin] = [*arguments, *unseen, *secrets_among(flow.origins)]
        for origin in values:
            # The steps after a wait see to what is kept. But they take two names for two values.
            is_left = flow.only_keeps and not self._is_kept_twice(origin)
            parts = self._put_in(origin, but=flow)
            yield from (part for part in parts if not (is_left and part.place.context.has_waited))

    def _is_kept_twice(self, origin: Origin) -> bool:
        kept = (flow for flow in self._flows.stored if flow.only_keeps and not flow.context.has_waited)
        return len({flow.target.variable for flow in kept if flow.target and origin in flow.origins}) > 1

    # ---- Who sees it

    def _ways(self, part: _Part, is_seen: ir.Expr, flow: Flow | None = None) -> Iterator[Way]:
        sure_exits = part._replace(exits=tuple(each for each in part.exits if each.is_sure))
        is_seen = self._code.all_of(is_seen, *part.given)
        is_sure = part.place.is_sure and (flow is None or self._is_sure(flow))
        copy = flow.target.variable if flow and flow.target and not flow.is_public else None
        if is_sure:
            yield Way(self._code.all_of(is_seen, self._shows(part, flow)), True)
        if copy or not is_sure or sure_exits != part:
            yield Way(self._code.all_of(is_seen, self._shows(sure_exits, flow, anywhere=True)), False, copy)

    def _is_sure(self, flow: Flow) -> bool:
        if flow.target is None or flow.is_public:
            return flow.is_sure
        return flow.is_sure and self._flows.written.isdisjoint(
            effects.reads(self._audiences[flow.target.variable].condition)
        )

    def _shows(self, part: _Part, flow: Flow | None, anywhere: bool = False) -> ir.Expr:
        """That it is part of the secret, and that the flow takes it to where the player sees it, or else `anywhere`."""
        code, within = self._code, [part.place.context]

        def stays() -> ir.Expr:
            shared = [*within, *([flow.context] if flow else [])]
            return code.all_of(*(negated(code.at(place, self._is_claimed, shared)) for place in part.exits))

        def arrives(key: Key) -> ir.Expr:
            assert flow and flow.target
            variable = flow.target.variable
            if not variable.secret or (anywhere and variable is not self._secret.variable):
                return stays()
            counts = negated(self._is_claimed(key)) if anywhere else sees(self._audiences[variable], self._viewer, key)
            return code.all_of(counts, stays())

        def onward() -> ir.Expr:
            if flow is None:
                return stays()
            return code.at(flow.target, arrives, within) if flow.target else code.gets_to(flow.context, within, stays())

        return code.at(part.place, lambda key: code.all_of(self._is_claimed(key), *part.provided, onward()))

    def _is_claimed(self, key: Key) -> ir.Expr:
        return self._code.all_of(*map(self._code.equal, key, self._secret.indexes))


def _in_order(found: Collection[Origin]) -> list[Origin]:
    arguments = sorted((each for each in found if isinstance(each, ir.Local)), key=lambda each: each.name)
    return [*arguments, *secrets_among(found)]


def _takes_all(taken: Flow, shown: Flow | None) -> bool:
    """Of the value, or of the part of it that is `shown`."""
    if not (taken.is_a_part and shown and shown.value):
        return not taken.is_a_part
    assert taken.value
    return surely_holds((taken.value, taken.context), (shown.value, shown.context))


def _is_read_after(origin: Origin, written: Place) -> bool:
    return isinstance(origin, Place) and origin.context.statement > written.context.statement


def _unsure_after_rules(place: Place) -> Place:
    """The rules on the way there may lead elsewhere."""
    return unsure(place) if place.context.has_waited else place


def _unsure_flow(flow: Flow) -> Flow:
    return flow._replace(target=flow.target and unsure(flow.target))

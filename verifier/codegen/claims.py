"""C that judges properties and counts quantities: the `watch` functions and `holds` of c/model.h."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from verifier.codegen import forms
from verifier.codegen.expressions import Expressions
from verifier.codegen.forms import Group
from verifier.codegen.places import Address
from verifier.codegen.steps import NumberedStep, StepWriter
from verifier.codegen.unit import Unit
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import union_of
from verifier.model.game import Property, PropertyKind, PropertyScope, Step


class ClaimWriter:
    """A claim's number is its place among the `claims`."""

    def __init__(self, unit: Unit, claims: Sequence[Property]) -> None:
        self._unit, self._claims = unit, claims
        self.scopes: defaultdict[int | Step, list[tuple[int, PropertyScope]]] = defaultdict(list)
        """By the number of a phase or by a step, the claims that are judged there."""
        self.in_sight: list[Group] = []
        """For each claim, how the arguments that it sees are written as words."""
        for number, claim in enumerate(claims):
            scopes = [scope for scope in claim.scopes if scope.phase.number in unit.control.stacks]
            for scope in scopes:
                self.scopes[scope.step or scope.phase.number].append((number, scope))
            types = [
                unit.bounds.bind(local, union_of(self._type_in_sight(scope, at) for scope in scopes))
                for at, local in enumerate(claim.seen)
            ]
            kept = types if claim.kind is PropertyKind.ALWAYS_POSSIBLE else []
            self.in_sight.append(forms.record(kept, [unit.layout.form(type_) for type_ in kept]))

    def _type_in_sight(self, scope: PropertyScope, at: int) -> ty.Type:
        return self._unit.bounds.of_local(_in_sight(scope)[scope.positions[at]])

    def write(self, steps: Sequence[NumberedStep]) -> dict[str, str]:
        """Gives the members of the `Model` that it has written."""
        members = {"holds": self._write_holds()}
        everywhere = [
            number
            for number, claim in enumerate(self._claims)
            if not claim.scopes and claim.kind is not PropertyKind.ALWAYS_POSSIBLE
        ]
        if everywhere or any(isinstance(key, int) for key in self.scopes):
            members["watch_position"] = self._write_watch_position(everywhere)
        cases = []
        for each in steps:
            if each.step in self.scopes and each.step:
                if each.seat <= 1:
                    self._write_watch_step(each.step, each.number)
                first_seat = each.number - max(each.seat - 1, 0)
                cases.append(f"case {each.number}: watch{first_seat}(h, s, code, m, {each.seat}); break;")
        if cases:
            head = "static void watch_instance(Heap *h, const Word *s, uint32_t step, Word code, Monitor *m) {"
            self._unit.source.parts.append("\n".join([head, "begin(h); switch (step) {", *cases, "}\n}"]))
            members["watch_instance"] = "watch_instance"
        return members

    def _write_watch_position(self, everywhere: Sequence[int]) -> str:
        writer = Expressions(self._unit)
        writer.code.line("begin(h);")
        for number in everywhere:
            self._judge(writer, number)
        for phase, scopes in self.scopes.items():
            if isinstance(phase, int):
                with writer.code.when(f"{writer.phase()} == {phase}"):
                    writer.locals.update(zip(scopes[0][1].phase.parameters, writer.arguments(phase), strict=True))
                    for number, scope in scopes:
                        self._in_scope(writer, number, scope)
        writer.code.finish("static void watch_position(Heap *h, const Word *s, Monitor *m)")
        return "watch_position"

    def _write_watch_step(self, step: Step, step_number: int) -> None:
        writer = StepWriter(self._unit, step, ())
        writer.locals.update(zip(step.phase.parameters, writer.arguments(step.phase.number), strict=True))
        writer.decode()
        for number, scope in self.scopes[step]:
            self._in_scope(writer, number, scope)
        writer.code.finish(
            f"static void watch{step_number}(Heap *h, const Word *s, Word code, Monitor *m, int64_t seat)"
        )

    def _in_scope(self, writer: Expressions, number: int, scope: PropertyScope) -> None:
        claim, form = self._claims[number], self.in_sight[number]
        seen = [writer.locals[_in_sight(scope)[at]] for at in scope.positions]
        if claim.kind is not PropertyKind.ALWAYS_POSSIBLE:
            writer.locals.update(zip(claim.seen, seen, strict=True))
            self._judge(writer, number)
            return
        words = writer.code.words(["0"] * (forms.words_for(form.width) + 1))
        for (offset, part), value in zip(form.parts, seen, strict=True):
            writer.values.fill(Address(words, offset), part, value)
        writer.code.line(f"m->moment = s; m->seen = {words}; m->tell(m, SOURCE, {number}, 0, 0);")

    def _judge(self, writer: Expressions, number: int) -> None:
        claim, code = self._claims[number], writer.code
        with code.count_to(len(claim.cases)) as case, code.temporary():
            writer.bind_case(claim.parameters, claim.cases, case)
            with code.catching(f"m->tell(m, CLAIM_FAILS, {number}, {case}, fault);"):
                value = writer.number(claim.condition)
                hit = code.let(f"!{value}" if claim.kind is PropertyKind.ALWAYS else value)
                code.line(f"if ({hit}) m->tell(m, HIT, {number}, {case}, {hit});")

    def _write_holds(self) -> str:
        writer = Expressions(self._unit)
        writer.code.line("begin(h);")
        for number, claim in enumerate(self._claims):
            if claim.kind is PropertyKind.ALWAYS_POSSIBLE:
                with writer.code.when(f"claim == {number}"), writer.code.catching("return -(int32_t)fault;"):
                    seen = [writer.load(part, Address("seen")) for part in self.in_sight[number].parts]
                    writer.locals.update(zip(claim.seen, seen, strict=True))
                    writer.bind_case(claim.parameters, claim.cases, "number")
                    writer.code.line(f"return {writer.number(claim.condition)};")
        writer.code.line("return 0;")
        writer.code.finish(
            "static int32_t holds(Heap *h, const Word *s, uint32_t claim, uint32_t number, const Word *seen)"
        )
        return "holds"


def _in_sight(scope: PropertyScope) -> list[ir.Local]:
    own = [parameter.local for parameter in scope.step.parameters] if scope.step else []
    return [*scope.phase.parameters, *own, *([scope.step.each] if scope.step and scope.step.each else [])]

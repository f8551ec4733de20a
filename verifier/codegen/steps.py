"""C for the steps of a phase: which instances they offer, which of them apply, and what one does."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from verifier import limits
from verifier.codegen import places
from verifier.codegen.expressions import STATE
from verifier.codegen.forms import Array
from verifier.codegen.masks import Masks
from verifier.codegen.places import Address
from verifier.codegen.source import bit_pattern
from verifier.codegen.statements import Statements
from verifier.codegen.unit import Unit
from verifier.codegen.values import Bits, Held, Known, Range, Scalar, Single, Stored, kind_of
from verifier.kernel import Unsupported
from verifier.kernel.selection import SeatedStep, exclusions, is_duty, seated_steps
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.bounds import item_of, most_items, range_of
from verifier.model.game import Phase, Step, StepKind
from verifier.model.values import Value

PHASE_STEPS = 64
"""As in c/model.h."""
ROOM = 4_096
"""Instances for which a menu has room at first. A phase that can have more asks for it."""


class NumberedStep(NamedTuple):
    """A step as C numbers it. With no `step`, it is how a phase of simultaneous picks goes on."""

    number: int
    bit: int
    """Its place among the steps of its phase."""
    phase: Phase
    step: Step | None
    seat: int = 0

    @property
    def label(self) -> str:
        return self.step.label if self.step else f"{self.phase.head.name}.then"

    @property
    def is_hidden(self) -> bool:
        return bool(self.step and self.step.seen_by)

    @property
    def kind(self) -> StepKind:
        return self.step.kind if self.step else StepKind.RULE


def mask(steps: Iterable[NumberedStep]) -> str:
    return bit_pattern(sum(1 << each.bit for each in steps))


class StepWriter(Statements):
    """One function that has to do with one step."""

    def __init__(self, unit: Unit, step: Step, uses: object) -> None:
        """`uses` is the code that will be written. It sees the phase's arguments, and `seat` for a `by each`."""
        super().__init__(unit)
        self.step, self.code.span = step, step.span
        self.may_be_too_many = False
        self._give_up = ""
        self._form = unit.layout.codes[step]
        used = effects.locals_read(uses)
        for local, argument in zip(step.phase.parameters, self.arguments(step.phase.number), strict=True):
            if local in used:
                self.locals[local] = self.values.kept(argument)
        if step.each:
            self.locals[step.each] = Scalar(step.each.type, "seat")

    def decode(self) -> None:
        """Binds the parameters to the arguments in `code`."""
        code = Address(self.code.words(["code"]))
        for parameter, part in zip(self.step.parameters, self._form.parts, strict=True):
            self.locals[parameter.local] = self.values.kept(self.load(part, code))

    def _encode(self) -> str:
        code = self.code.words(["0"])
        was_costly = self.code.costly
        for parameter, (offset, form) in zip(self.step.parameters, self._form.parts, strict=True):
            self.values.fill(Address(code, offset), form, self.locals[parameter.local])
        self.code.costly = was_costly
        return f"{code}[0]"

    def flag(self, code: str) -> Address:
        """Where `once` remembers an instance."""
        offset, flags = self.unit.layout.flags[self.step]
        assert isinstance(flags, Array)
        return (STATE + offset).item(flags, code)

    def instances(self, on_fault: str, on_holding: str, offer: Callable[[str, str, str, str], None]) -> None:
        """Goes through the instances whose `when` holds, and writes `offer(condition, code, player, weight)` for each.

        `on_fault` is a statement in which `{}` stands for how early the interpreter would meet that fault.
        """
        step, code = self.step, self.code
        short = self.unit.is_short([parameter.source for parameter in step.parameters], step.when, step.weight, step.by)
        counters = [code.let("0") for _ in step.parameters]

        def level(at: int, ways: str, clauses: Sequence[ir.Over | ir.Expr], most: int) -> None:
            if at == len(step.parameters):
                with code.catching(on_fault.format("IN_HEAD")), code.temporary():
                    self._instance(ways, clauses, on_holding, offer)
                return
            parameter = step.parameters[at]
            with code.catching(on_fault.format(at)), code.temporary():
                source = self.source_of(ir.Over(step.span, parameter.local, parameter.source))
                most *= most_items(source.type)
                if at and most > limits.VALUES:
                    self._count_up_to_limit(counters[at], source)
                elif not short and at == len(step.parameters) - 1:
                    source, clauses = Masks(self).narrowed(source, parameter.local, clauses)

                def round_(item: Held, copies: str) -> None:
                    self.locals[parameter.local] = item
                    level(at + 1, ways if copies == "1" else f"{ways} * {copies}", clauses, most)

                self._each_different(source, round_, short)

        with code.exit_label() as self._give_up:
            level(0, "1", [step.when] if step.when else [], 1)

    def _count_up_to_limit(self, counter: str, source: Held) -> None:
        self._each_different(source, lambda *_: self.code.line(f"{counter}++;"), False)
        fault = self.unit.source.fault(self.step.span, beyond=True)
        self.code.line(f"if (SELDOM({counter} > {limits.VALUES})) {{ too_many = {fault}; {self._give_up} }}")
        self.may_be_too_many = True

    def _each_different(self, source: Held, body: Callable[[Held, str], None], short: bool) -> None:
        code, values, item = self.code, self.values, item_of(source.type)
        if isinstance(source, Known) and short:
            for value, copies in Counter[Value](source.value).items():
                with code.block():
                    body(Known(item, value), str(copies))
        elif (
            kind_of(source.type) == "set"
            or isinstance(source, Bits | Range | Single)
            or (isinstance(source, Stored) and source.form.role == "counts")
        ):
            values.each(source, body)
        elif most_items(source.type):
            pairs = Scalar(source.type, code.let(f"tally(h, {values.scalar(source)})"))
            code.allocate()
            with code.count_to(code.let(f"{values.size(pairs)} / 2")) as at:
                body(values.part(pairs, f"2 * {at}", item), values.part(pairs, f"2 * {at} + 1", ty.INT).c)

    def _instance(
        self, ways: str, when: Sequence[ir.Over | ir.Expr], on_holding: str, offer: Callable[[str, str, str, str], None]
    ) -> None:
        step, code = self.step, self.code
        unspent = f"!{self.flag(self._encode()).read(1)}" if step in self.unit.layout.flags else "1"
        with code.when(unspent):
            holds = next((self.number(each) for each in when if not isinstance(each, ir.Over)), "1")
            if holds == "0":
                return
            code.line(on_holding.format(holds))

            def rest() -> tuple[str, str, str, str]:
                weight = self.number(step.weight) if step.weight else "1"
                least = range_of(self.unit.bounds.of(step.weight))[0] if step.weight else 1
                code.fail_if(f"{weight} < 0" if least < 0 else "0", (step.weight or step).span)
                player = self.number(step.by) if step.by else "seat"
                by_chance = step.kind is StepKind.CHANCE
                return (
                    "1" if least > 0 else f"{weight} > 0",
                    self._encode(),
                    player,
                    f"{weight} * {ways}" if by_chance else "1",
                )

            draft = code.draft(rest)
            with code.when("1" if draft.cheap else holds):
                possible, *instance = code.add(draft)
                offer(f"({holds} & {possible})" if draft.cheap else f"({possible})", *instance)


class PhaseWriter:
    """The functions of one phase: `select`, `offers`, `follow_rule` and a `do` for each step, each with its number."""

    def __init__(self, unit: Unit, phase: Phase, first: int) -> None:
        self._unit, self._phase, self._number = unit, phase, phase.head.number
        seated = seated_steps(phase, unit.game.players) if self._number in unit.control.stacks else []
        self._numbered = {each: NumberedStep(first + at, at, phase, *each) for at, each in enumerate(seated)}
        self._exclusions = exclusions(phase, unit.game.players) if seated else []
        self.then = NumberedStep(first + len(seated), len(seated), phase, None) if phase.then else None
        self.steps = [*self._numbered.values(), *([self.then] if self.then else [])]
        if len(self.steps) > PHASE_STEPS:
            message = f"`{phase.head.name}` has more than {PHASE_STEPS} steps, counting each seat"
            raise Unsupported(message, phase.head.span)
        most = {each: self._most_instances(each.step) for each in seated}
        if sum(count * self._heaviest(each.step) for each, count in most.items()) >= 2**63:
            raise Unsupported(f"the weights in `{phase.head.name}` can grow too large", phase.head.span)
        self.most_instances = sum(most.values())
        self._overriding = {exclusion.cause.step for exclusion in self._exclusions if exclusion.overrides}
        self.probes_moves = False
        self._failing: set[Step] = set()
        self._body_fails: set[Step | None] = set()

    def _most_instances(self, step: Step) -> int:
        return math.prod(most_items(self._unit.bounds.of(parameter.source)) for parameter in step.parameters)

    def _heaviest(self, step: Step) -> int:
        return max(range_of(self._unit.bounds.of(step.weight))[1], 1) if step.weight else 1

    def is_even(self, step: Step) -> bool:
        """Whether all its instances at one moment have one player and one weight."""
        own = {parameter.local for parameter in step.parameters}
        kinds = {kind_of(parameter.source.type) for parameter in step.parameters}
        return own.isdisjoint(effects.locals_read((step.by, step.weight))) and (
            step.kind is not StepKind.CHANCE or kinds <= {"set"}
        )

    def _first_of(self, step: Step) -> NumberedStep:
        return self._numbered[SeatedStep(step, int(bool(step.each)))]

    def write(self, watched: Collection[Step]) -> None:
        """`watched` are the steps that have a function `watch` with their number."""
        for step in dict.fromkeys(each.step for each in self._numbered):
            self._write_body(step)
            self._write_offer(step)
        if self.then and self._phase.then:
            writer = Statements(self._unit)
            arguments = map(writer.values.kept, writer.arguments(self._number))
            writer.locals.update(zip(self._phase.head.parameters, arguments, strict=True))
            if self._number in self._unit.control.stacks:
                writer.run((self._phase.then,))
            self._finish_body(writer, self.then)
        self._write_select()
        self._write_offers()
        self._write_follow_rule(watched)

    def call(self, name: str, step: NumberedStep, *arguments: str) -> str:
        """All seats of a move `by each` share one function."""
        number = self._first_of(step.step).number if step.step else step.number
        return f"{name}{number}({', '.join(['h', *arguments, str(step.seat)])})"

    def _write_body(self, step: Step) -> None:
        writer = StepWriter(self._unit, step, step.body)
        writer.decode()
        if step in self._unit.layout.flags:
            places.write(writer.code, writer.flag("code"), 1, "1")
        writer.run(step.body)
        self._finish_body(writer, self._first_of(step))

    def _finish_body(self, writer: Statements, step: NumberedStep) -> None:
        self._body_fails |= {step.step} if writer.code.can_fail else set()
        writer.code.line("return 0;")
        writer.code.finish(f"static inline Fault do{step.number}(Heap *h, Word *s, Word code, int64_t seat)")

    def _head_writer(self, step: Step) -> StepWriter:
        sources = tuple(parameter.source for parameter in step.parameters)
        writer = StepWriter(self._unit, step, (sources, step.when, step.weight, step.by))
        writer.code.line("Fault too_many = 0;")
        return writer

    def _write_offer(self, step: Step) -> None:
        writer, first = self._head_writer(step), self._first_of(step)
        code, shift = writer.code, " + seat - 1" if step.each else ""
        code.line(f"int bit = {first.bit}{shift}; size_t before = o->count, count = before; Word holds = 0;")
        code.line("Instance *instances = o->instances;")

        def offer(condition: str, arguments: str, player: str, weight: str) -> None:
            if self.most_instances > ROOM:
                code.line("if (SELDOM(count >= o->room)) instances = h->grow_menu(h, o);")
            code.line(f"instances[count] = (Instance){{{arguments}, {weight}, {first.number}{shift}, {player}}};")
            code.line(f"count += {condition};")

        writer.instances("note_fault(o, bit, fault, {});", "holds |= {};", offer)
        if writer.may_be_too_many:
            code.line("if (SELDOM(too_many)) { note_fault(o, bit, too_many, TOO_MANY); return; }")
        if code.catches or writer.may_be_too_many:
            self._failing.add(step)
        code.line("o->count = count; o->offering |= (Steps)(count != before) << bit;")
        if step in self._overriding:
            code.line("o->holding |= holds << bit;")
        code.finish(f"static void offer{first.number}(Heap *h, const Word *s, Offers *o, int64_t seat)")

    def _write_probe(self, step: Step) -> None:
        """It gives FAILS, or HOLDS plus OFFERS times the number of instances. For a move, one is enough."""
        writer = self._head_writer(step)
        code, enough = writer.code, step.kind is not StepKind.RULE and step not in self._failing
        code.line("Word holds = 0, count = 0, found = 0;")

        def offer(condition: str, arguments: str, *_: str) -> None:
            if enough:
                code.line(f"if ({condition}) return HOLDS + OFFERS;")
            else:
                code.line(f"count += {condition}; found |= -(Word){condition} & {arguments};")

        writer.instances("return FAILS;", "holds |= {};", offer)
        code.line("*code = found; return too_many ? FAILS : holds * HOLDS + count * OFFERS;")
        code.finish(
            f"static inline Word probe{self._first_of(step).number}(Heap *h, const Word *s, Word *code, int64_t seat)"
        )

    def _write_select(self) -> None:
        lines = [f"INLINE Steps select{self._number}(Steps holding, Steps left) {{"]
        for cause, overrides, dropped in self._exclusions:
            test = f"{'holding' if overrides else 'left'} >> {self._numbered[cause].bit} & 1"
            lines.append(f"left &= ~(-({test}) & {mask(self._numbered[each] for each in dropped)});")
        self._unit.source.parts.append("\n".join([*lines, "return left;", "}"]))

    def _write_offers(self) -> None:
        beside = any(step.kind is StepKind.MUST_MOVE for step in self.steps)
        lines = [f"static void offers{self._number}(Heap *h, const Word *s, Offers *o, int is_position) {{"]
        for step in self._numbered.values():
            # In a position, a rule is left only beside a `must move`. One that is dropped can still override.
            idle = step.kind is StepKind.RULE and not beside and step.step not in self._overriding
            lines.append(f"{'if (!is_position) ' if idle else ''}{self.call('offer', step, 's', 'o')};")
        lines += [f"o->selected = select{self._number}(o->holding, o->offering);", "}"]
        self._unit.source.parts.append("\n".join(lines))

    def _write_follow_rule(self, watched: Collection[Step]) -> None:
        """Lets the one rule happen that applies here. Moves are looked at only as far as they bear on that."""
        own = list(self._numbered.values())
        rules = [step for step in self.steps if step.kind is StepKind.RULE]
        first = [step for step in own if step in rules or step.step in self._failing]
        bearing = {
            exclusion.cause.step
            for exclusion in self._exclusions
            if any(is_duty(each.step) for each in exclusion.dropped)
        }
        later = [
            s
            for s in own
            if rules and s not in first and s.step and (self.then or is_duty(s.step) or s.step in bearing)
        ]
        self.probes_moves = any(step.kind is not StepKind.RULE for step in first + later)
        for step in dict.fromkeys(each.step for each in first + later if each.step):
            self._write_probe(step)

        def probes(steps: Iterable[NumberedStep]) -> Iterable[str]:
            for step in steps:
                at = step.bit
                yield f"Word code{at}, found{at} = {self.call('probe', step, 's', f'&code{at}')};"
                yield f"if (SELDOM(found{at} == FAILS)) return IN_DOUBT;" if step.step in self._failing else ""
                yield f"holding |= (found{at} & HOLDS) << {at}; left |= (Steps)(found{at} >= OFFERS) << {at};"

        lines = [
            f"static int follow_rule{self._number}(Heap *h, Word *s, Monitor *m) {{",
            "Steps holding = 0, left = 0;",
        ]
        lines += [*probes(first), "" if self.then else f"if (!(left & {mask(rules)})) return AT_REST;", *probes(later)]
        lines.append(f"left = select{self._number}(holding, left);")
        for rule in rules:
            code = f"code{rule.bit}" if rule.step else "0"
            lines.append(
                f"if (left == {mask([rule])} && found{rule.bit} < 2 * OFFERS) {{" if rule.step else "if (!left) {"
            )
            lines.append(f"if (SELDOM(!m->met[{rule.number}])) m->tell(m, MET_STEP, {rule.number}, 0, 0);")
            lines.append(f"{self.call('watch', rule, 's', code, 'm')};" if rule.step in watched else "")
            if rule.step in self._body_fails:
                lines.append("Word after[WORDS]; copy_moment(after, s);")
                lines.append(f"if ({self.call('do', rule, 'after', code)}) return IN_DOUBT;")
                lines.append("copy_moment(s, after);")
            else:
                lines.append(f"{self.call('do', rule, 's', code)};")
            lines.append("return WENT_ON;\n}")
        lines.append(f"return left & {mask(rules)} ? IN_DOUBT : AT_REST;\n}}")
        self._unit.source.parts.append("\n".join(lines))

"""C for properties and quantities, and for what each player sees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.core.layout import Form, Slot
from verifier.core.program import Reading, Step
from verifier.core.shapes import Shape, choose, lift
from verifier.core.terms import Op, T, Term, Terms, high, inside
from verifier.explore.compiled.function import Function
from verifier.explore.compiled.packing import tightly, words_in
from verifier.explore.compiled.plan import Plan
from verifier.explore.compiled.spelling import bits
from verifier.model import types as ty
from verifier.model.game import Property, PropertyKind, Scope, StepKind
from verifier.model.values import Value


class Listed:
    """Like a `Form`, for one of a few values: a slot holds which."""

    width = 1

    def __init__(self, type_: ty.Type, values: Sequence[Value]) -> None:
        self._type = type_
        self._values = values
        self._numbers = {value: at for at, value in enumerate(values)}

    def slots(self, name: str) -> list[Slot]:
        return [Slot(name, 0, len(self._values) - 1, ty.INT, "value")]

    def encode(self, value: Value) -> list[int]:
        return [self._numbers[value]]

    def decode(self, numbers: Sequence[int]) -> Value:
        return self._values[numbers[0]]

    def read(self, terms: Terms, slots: Sequence[T]) -> Shape:
        shape = choose(terms, slots[0], [lift(value, self._type) for value in self._values])
        assert shape is not None
        return shape


class Watches:
    def __init__(self, plan: Plan, claims: Sequence[Property]) -> None:
        self._plan = plan
        self._program = plan.program
        self.forms: dict[int, list[Form | Listed]] = {}
        """For each `always possible`, how the arguments in sight are written as numbers."""
        self._everywhere = plan.function("static void watch_everywhere(const Word *s, Watcher *w)")
        self._in_phase: dict[int, Function] = {}
        self.at_step: dict[int, Function] = {}
        self._holds = plan.function(
            "static int32_t holds(const Word *s, uint32_t watch, uint32_t number, const int64_t *seen)"
        )
        self._in_positions = False
        for number, claim in enumerate(claims):
            if claim.kind is PropertyKind.ALWAYS_POSSIBLE:
                self._target(number, claim)
            elif not claim.scopes:
                self._in_positions = True
                for at, case in enumerate(claim.cases):
                    reading = self._program.read(claim.condition, dict(zip(claim.parameters, case, strict=True)))
                    self._judge(self._everywhere, claim, number, at, reading)
            for scope in claim.scopes:
                for function, step in self._functions(scope):
                    self._in_scope(function, claim, number, scope, step)
        self._holds.line("return 0;")

    def _functions(self, scope: Scope) -> Iterator[tuple[Function, Step | None]]:
        plan, phase = self._plan, scope.phase.number
        if not scope.step:
            self._in_positions = True
            head = f"static void watch_phase{phase}(const Word *s, Watcher *w)"
            yield self._in_phase.setdefault(phase, plan.function(head)), None
        for item in plan.by_phase[phase]:
            if item.step and item.step.source is scope.step and item.step.offered != 0:
                if item.number not in self.at_step:
                    head = f"static void watch_step{item.number}(const Word *s, uint32_t code, Watcher *w)"
                    self.at_step[item.number] = plan.function(head)
                    plan.decode(self.at_step[item.number], item.step)
                yield self.at_step[item.number], item.step

    def _in_scope(self, function: Function, claim: Property, number: int, scope: Scope, step: Step | None) -> None:
        if claim.kind is not PropertyKind.ALWAYS_POSSIBLE:
            for at, case in enumerate(claim.cases):
                self._judge(function, claim, number, at, self._program.read_in_scope(claim, case, scope, step))
            return
        seen = [
            term
            for at, form in zip(scope.positions, self.forms[number], strict=True)
            for term in self._in_sight(scope, step, at, form)
        ]
        with function.block(""):
            function.line(f"int64_t seen[{len(seen) + 1}];")
            for at, term in enumerate(seen):
                function.line(f"seen[{at}] = {{0}};", term)
            function.line(f"w->moment = s; w->seen = seen; w->tell(w, SOURCE, {number}, 0, 0);")

    def _in_sight(self, scope: Scope, step: Step | None, at: int, form: Form | Listed) -> Sequence[T]:
        arguments = scope.phase.parameters
        if at < len(arguments):
            return self._program.board.now.place(arguments[at]).of(self._program.state)
        assert step
        if at - len(arguments) == len(step.parameters):
            return form.encode(step.seat)
        parameter = step.parameters[at - len(arguments)]
        columns = zip(*map(form.encode, parameter.values), strict=True)
        return [self._plan.terms.select(parameter.index, column) for column in columns]

    def _judge(self, function: Function, claim: Property, number: int, case: int, reading: Reading) -> None:
        terms, (fails, fault) = self._plan.terms, self._plan.fault(reading.faults)
        value = terms.not_(reading.value) if claim.kind is PropertyKind.ALWAYS else reading.value
        with function.alternatives():
            with function.block("if (SELDOM({0}))", fails):
                function.line(f"w->tell(w, FAILS, {number}, {case}, {{0}});", fault)
            with function.block("else"):
                function.line(f"if ({{0}}) w->tell(w, HIT, {number}, {case}, {{0}});", value)

    def _form(self, claim: Property, at: int) -> Form | Listed:
        """An argument of a step may have a type without bounds, but its values are known."""
        values: dict[Value, None] = {}
        for scope in claim.scopes:
            own = scope.positions[at] - len(scope.phase.parameters)
            if own < 0:
                return self._program.board.now.place(scope.phase.parameters[own]).form
            for step in self._program.phases[scope.phase.number].steps:
                if step.source is scope.step and step.offered != 0:
                    values |= dict.fromkeys(step.parameters[own].values if own < len(step.parameters) else [step.seat])
        return Listed(claim.seen[at].type, list(values))

    def _target(self, number: int, claim: Property) -> None:
        terms, function = self._plan.terms, self._holds
        forms = self.forms[number] = [self._form(claim, at) for at in range(len(claim.seen))]
        if not all(slot.low <= slot.high for form in forms for slot in form.slots("")):
            return  # Nothing can be in sight, so no play reaches its scope.
        unknowns = [[terms.parameter(slot.low, slot.high) for slot in form.slots("")] for form in forms]
        seen = [form.read(terms, own) for form, own in zip(forms, unknowns, strict=True)]
        with function.block(f"if (watch == {number})"):
            for at, unknown in enumerate(unknown for own in unknowns for unknown in own):
                if isinstance(unknown, Term):
                    function.line(f"int64_t {{0}} = seen[{at}];", unknown)
            for at, case in enumerate(claim.cases):
                reading = self._program.read_with(claim, case, seen)
                with function.block(f"if (number == {at})"):
                    function.line("return {0} ? -{1} : {2};", *self._plan.fault(reading.faults), reading.value)

    def functions(self) -> list[str]:
        functions = [self._everywhere, *self._in_phase.values(), *self.at_step.values(), self._holds]
        return [
            *(function.text() for function in functions),
            "static void watch_position(const Word *s, Watcher *w) {\nwatch_everywhere(s, w);\nswitch (phase_of(s)) {",
            *(f"case {phase}: watch_phase{phase}(s, w); break;" for phase in self._in_phase),
            "}\n}",
            "static void watch_instance(const Word *s, uint32_t step, uint32_t code, Watcher *w) {\nswitch (step) {",
            *(f"case {step}: watch_step{step}(s, code, w); break;" for step in self.at_step),
            "}\n}",
        ]

    def members(self) -> dict[str, str]:
        wanted = {"watch_position": self._in_positions, "watch_instance": bool(self.at_step), "holds": True}
        return {name: name for name, needed in wanted.items() if needed}


class Views:
    """A view is the moment with all that is hidden made blank, and then for each secret place whether it is seen and
    the sizes in it."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        program, board = plan.program, plan.program.board
        self._public = {
            *board.now.slots,
            *(
                slot
                for variable, places in board.places.items()
                if not variable.secret
                for p in places.values()
                for slot in p.slots
            ),
            *(slot for step, flags in board.spent.items() if step.kind is not StepKind.RULE for slot in flags.values()),
        }
        self._leaky = [bool(program.game.audiences) and self._is_leaky(phase.steps) for phase in program.phases]
        self._sights = {
            player: [
                (place, program.sees(audience, player, key))
                for audience in program.game.audiences
                for key, place in board.places[audience.variable].items()
            ]
            for player in range(1, program.game.players + 1)
        }
        self.needed = any(self._leaky) or any(sees.faults for own in self._sights.values() for _, sees in own)
        self._words = plan.packing.words

    def _is_leaky(self, steps: Sequence[Step]) -> bool:
        """Where the menu follows from what all can see, two positions that look alike have the same."""
        roots = [
            term
            for step in steps
            for term in (step.holds, step.offered, step.player, *(f.when for f in step.head_faults))
        ]
        hidden = any(term.op is Op.SLOT and term.data not in self._public for term in inside(roots))
        return hidden and any(step.source.kind in (StepKind.MOVE, StepKind.MUST_MOVE) for step in steps)

    def _sizes(self, form: Form, slots: Sequence[T]) -> list[T]:
        if isinstance(form.type, ty.CollectionType) and form.type.kind != "pile":
            return [slots[0] if form.headed else self._plan.terms.sum(slots)]
        sizes, start = [], int(form.headed)
        for part in form.parts:
            sizes += self._sizes(part, slots[start : (start := start + part.width)])
        return [self._plan.terms.sum(sizes)] if isinstance(form.type, ty.CollectionType) else sizes

    def functions(self) -> list[str]:
        if not self.needed:
            return []
        packing, state = self._plan.packing, self._plan.program.state
        sizes = [size for place, _ in self._sights[1] for size in self._sizes(place.form, place.of(state))]
        fields = tightly([1] * len(self._sights[1]) + [high(size).bit_length() for size in sizes])
        self._words += words_in(fields)
        function = self._plan.function("static Fault view(const Word *s, int64_t player, Word *view)")
        for word, mask in enumerate(packing.mask(self._public)):
            function.line(f"view[{word}] = s[{word}] & {bits(mask)};")
        function.line(" ".join(f"view[{word}] = 0;" for word in range(packing.words, self._words)))
        for field, size in zip(fields[len(self._sights[1]) :], sizes, strict=True):
            function.line(f"view[{packing.words + field.word}] |= (Word){{0}} << {field.shift};", size)
        for player, sights in self._sights.items():
            with function.block(f"if (player == {player})"):
                for field, (place, sees) in zip(fields, sights, strict=False):
                    if sees.faults:
                        function.line("if (SELDOM({0})) return {1};", *self._plan.fault(sees.faults))
                    shown = {packing.words + field.word: bits(1 << field.shift)}
                    shown |= {
                        word: f"s[{word}] & {bits(mask)}" for word, mask in enumerate(packing.mask(place.slots)) if mask
                    }
                    for word, text in shown.items():
                        function.line(f"view[{word}] |= -(Word){{0}} & {text};", sees.value)
        function.line("return 0;")
        return [
            function.text(),
            f"static const uint8_t leaky[] = {{{', '.join(str(int(each)) for each in self._leaky)}}};",
        ]

    def members(self) -> dict[str, str]:
        return {"view": "view", "leaky": "leaky", "view_words": str(self._words)} if self.needed else {}

"""A whole game as C: the `Model` of c/model.h."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verifier import limits
from verifier.core.board import PHASE
from verifier.explore.compiled import menus
from verifier.explore.compiled.effects import apply_functions
from verifier.explore.compiled.plan import Item, Plan
from verifier.explore.compiled.spelling import bits
from verifier.explore.compiled.watches import Views, Watches
from verifier.model.game import StepKind

_KINDS = {StepKind.MOVE: "MOVE", StepKind.MUST_MOVE: "MUST_MOVE", StepKind.CHANCE: "CHANCE", StepKind.RULE: "RULE"}


def source(plan: Plan, watches: Watches, views: Views | None) -> str:
    phases = range(len(plan.by_phase))
    functions = [
        *_basics(plan),
        *(text for item in plan.items for text in apply_functions(plan, item)),
        *watches.functions(),
        *(views.functions() if views else ()),
        *(menus.offers_function(plan, number) for number in phases),
        *(menus.hasten_function(plan, number, watches.at_step) for number in phases),
        *_switches(plan),
        *_tables(plan),
    ]
    most = max(sum(item.step.instances if item.step else 1 for item in items) for items in plan.by_phase)
    members = {
        "words": plan.packing.words,
        "most_instances": most,
        "step_count": len(plan.items),
        "phase_count": len(phases),
        "rules_in_a_row": limits.RULES_IN_A_ROW,
        "phase": "phase_of",
        **{name: name for name in ("steps", "phases", "ending", "winners", "start", "offers", "apply", "hasten")},
        **watches.members(),
        **(views.members() if views else {}),
    }
    model = f"EXPORT const Model model = {{{', '.join(f'.{name} = {value}' for name, value in members.items())}}};"
    return "\n".join(['#include "game.h"', *plan.speller.tables(), *functions, model, ""])


def _basics(plan: Plan) -> Iterator[str]:
    program, terms = plan.program, plan.terms
    function = plan.function("static inline int32_t phase_of(const Word *s)")
    function.line("return {0};", program.state[PHASE])
    yield function.text()

    function = plan.function("static uint64_t winners(const Word *s)")
    function.line("uint64_t who = 0;")
    for at, slot in enumerate(program.board.winners.slots):
        function.line(f"who |= (uint64_t){{0}} << {at};", program.state[slot])
    function.line("return who;")
    yield function.text()

    function = plan.function("static Fault start(Word *to)")
    first = [program.start.updates.get(slot, value) for slot, value in enumerate(program.first)]
    for word, value in enumerate(plan.packing.packed([value for value in first if isinstance(value, int)])):
        function.line(f"to[{word}] = {bits(value)};")
    function.line("return {0};", terms.multiply(*plan.fault(program.start.faults)))
    yield function.text()


def _switches(plan: Plan) -> Iterator[str]:
    phases = range(len(plan.by_phase))
    yield "static Fault apply(const Word *s, Word *to, uint32_t step, uint32_t code) {\nswitch (step) {"
    yield from (f"case {item.number}: return apply{item.number}(s, to, code);" for item in plan.items)
    yield "}\nreturn 0;\n}"

    yield "static void offers(const Word *s, Offers *o, int is_position) {"
    yield "o->faulty = 0;\nswitch (o->phase = phase_of(s)) {"
    yield from (f"case {number}: offers{number}(s, o, is_position); break;" for number in phases)
    yield "}\n}"

    yield "static uint32_t hasten(Word *s, Watcher *w) {\nfor (uint32_t rules = 0; rules < SHORT_RUN; rules++) {"
    yield "int outcome = AT_REST;\nswitch (phase_of(s)) {"
    yield from (f"case {number}: outcome = hasten{number}(s, w); break;" for number in phases)
    yield "}\nif (outcome != WENT_ON) return 2 * rules + outcome;\n}\nreturn 2 * SHORT_RUN + IN_DOUBT;\n}"


def _mask(items: Iterable[Item]) -> str:
    return bits(sum(item.bit for item in items))


def _tables(plan: Plan) -> Iterator[str]:
    labels = {label: number for number, label in enumerate(dict.fromkeys(item.label for item in plan.items))}
    yield "static const Step steps[] = {"
    for items in plan.by_phase:
        for item in items:
            masks = f"{bits(menus.overrides(item, items))}, {bits(menus.silences(item, items))}"
            seat = item.step.seat if item.step else 0
            yield f"{{{_KINDS[item.kind]}, {seat}, {labels[item.label]}, {masks}}},"
    yield "{0}};\nstatic const Phase phases[] = {"
    for items in plan.by_phase:
        overriding = _mask(item for item in items if menus.overrides(item, items))
        silencing = _mask(item for item in items if menus.silences(item, items))
        duties, rules = (_mask(i for i in items if i.kind in kinds) for kinds in (menus.DUTIES, [StepKind.RULE]))
        even = _mask(item for item in items if item.step and menus.is_even(item.step))
        then = next((item.number for item in items if not item.step), -1)
        yield f"{{{items[0].number if items else 0}, {then}, {overriding}, {silencing}, {duties}, {rules}, {even}}},"
    yield "};"
    ending = plan.packing.mask([PHASE, *plan.program.board.winners.slots])
    yield f"static const Word ending[] = {{{', '.join(map(bits, ending))}}};"

"""A whole game as C: the `Model` of c/model.h."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier import limits
from verifier.codegen.claims import ClaimWriter
from verifier.codegen.expressions import Expressions
from verifier.codegen.forms import Group
from verifier.codegen.guidance import write_guidance
from verifier.codegen.layout import Layout
from verifier.codegen.source import bit_pattern, literal
from verifier.codegen.statements import FIRST, Statements
from verifier.codegen.steps import ROOM, NumberedStep, PhaseWriter, mask
from verifier.codegen.unit import Unit
from verifier.codegen.views import write_view
from verifier.errors import Span
from verifier.interpreter.frame import OVER
from verifier.kernel import Unsupported
from verifier.model.game import Game, Property, Step, StepKind

_KINDS = {StepKind.MOVE: "MOVE", StepKind.MUST_MOVE: "MUST_MOVE", StepKind.CHANCE: "CHANCE", StepKind.RULE: "RULE"}
_MOST_PLAYERS = 64
_MOST_STEPS = 2**15


class Generated(NamedTuple):
    source: str
    layout: Layout
    steps: list[NumberedStep]
    in_sight: list[Group]
    """For each claim, how the arguments that it sees are written as words."""
    may_leak: bool
    places: list[Span]
    """Those in the file that the code numbers from 1."""


def generate(game: Game, claims: Sequence[Property], checking: bool) -> Generated:
    """`claims` are the properties or quantities that the model is to tell of. Raises `Unsupported`.

    A model for `checking` also looks for leaks, counts its work, and has what guided play needs.
    """
    if game.players > _MOST_PLAYERS:
        raise Unsupported(f"it has more than {_MOST_PLAYERS} players")
    unit = Unit(game, metered=checking)
    layout, parts = unit.layout, unit.source.parts
    phases: list[PhaseWriter] = []
    steps: list[NumberedStep] = []
    for phase in game.phases:
        phases.append(PhaseWriter(unit, phase, len(steps)))
        steps += phases[-1].steps
    if max(len(steps), len(phases)) >= _MOST_STEPS:
        raise Unsupported("it has too many steps")

    claim_writer = ClaimWriter(unit, claims)
    members = claim_writer.write(steps) | (write_view(unit) if checking else {})
    for writer in phases:
        writer.write([step for step in claim_writer.scopes if isinstance(step, Step)])
    _write_basics(unit)
    members |= write_guidance(unit, steps) if checking else {}
    parts += [*_switches(phases), *_tables(unit, phases, steps)]

    cells = unit.source.cells
    members |= {name: name for name in ["steps", "phases", "ending", "winners", "start", "offers", "advance"]}
    members |= {
        "words": str(layout.words),
        "menu_room": str(min(max(writer.most_instances for writer in phases), ROOM) + 1),
        "step_count": str(len(steps)),
        "phase_count": str(len(phases)),
        "rules_in_a_row": str(limits.RULES_IN_A_ROW),
        "place_count": str(len(unit.source.places)),
        "phase": "phase_of",
        "select": "select_steps",
        "constant_count": str(len(cells)),
        "constants": f"(const int64_t[]){{{','.join(map(literal, cells or [0]))}}}",
    }
    emptied = f"h->cells.count = {len(cells)}; h->pending.count = 0;" if unit.source.uses_heap else ""
    lines = [
        f"#define WORDS {layout.words}",
        '#include "values.h"',
        f"static const Word {FIRST.base}[] = {{{','.join(map(bit_pattern, layout.split(layout.first)))}}};",
        f"INLINE void begin(Heap *h) {{ {emptied} }}",
        *parts,
        f"EXPORT const Model model = {{{', '.join(f'.{name} = {value}' for name, value in members.items())}}};",
    ]
    return Generated(
        "\n".join([*lines, ""]), layout, steps, claim_writer.in_sight, "view" in members, list(unit.source.places)
    )


def _write_basics(unit: Unit) -> None:
    writer = Expressions(unit)
    writer.code.line(f"return {writer.phase()};")
    writer.code.finish("static inline int32_t phase_of(const Word *s)", metered=False)

    writer = Expressions(unit)
    winners = writer.arguments(OVER)[0]
    writer.code.line(f"return phase_of(s) == {OVER} ? {writer.values.bits(winners, winners.type).words[0]} : 0;")
    writer.code.finish("static uint64_t winners(const Word *s)", metered=False)

    writer = Statements(unit)
    writer.code.line(f"begin(h); copy_moment(s, {FIRST.base});")
    writer.run((unit.game.start,))
    writer.code.line("return 0;")
    writer.code.finish("static Fault start(Heap *h, Word *s)")


def _switches(phases: Sequence[PhaseWriter]) -> Iterator[str]:
    numbers = range(len(phases))
    yield "INLINE Fault apply(Heap *h, Word *s, uint32_t step, Word code) {\nbegin(h); switch (step) {"
    for writer in phases:
        yield from (f"case {step.number}: return {writer.call('do', step, 's', 'code')};" for step in writer.steps)
    yield "}\nreturn 0;\n}"

    yield "static void offers(Heap *h, const Word *s, Offers *o, int is_position) {"
    yield "begin(h); o->count = o->holding = o->offering = o->selected = o->faulty = 0;"
    yield "switch (o->phase = phase_of(s)) {"
    yield from (f"case {number}: offers{number}(h, s, o, is_position); break;" for number in numbers)
    yield "}\n}"

    yield "static Steps select_steps(int32_t phase, Steps holding, Steps offering) {\nswitch (phase) {"
    yield from (f"case {number}: return select{number}(holding, offering);" for number in numbers)
    yield "}\nreturn 0;\n}"

    yield "INLINE int follow_rule(Heap *h, Word *s, Monitor *m) {\nbegin(h); switch (phase_of(s)) {"
    yield from (f"case {number}: return follow_rule{number}(h, s, m);" for number in numbers)
    yield "}\nreturn AT_REST;\n}"
    yield '#include "advance.h"'


def _tables(unit: Unit, phases: Sequence[PhaseWriter], steps: Sequence[NumberedStep]) -> Iterator[str]:
    labels = {label: number for number, label in enumerate(dict.fromkeys(step.label for step in steps))}
    yield "static const Step steps[] = {"
    yield from (f"{{{_KINDS[step.kind]}, {step.seat}, {labels[step.label]}, {int(step.is_hidden)}}}," for step in steps)
    yield "{0}};\nstatic const Phase phases[] = {"
    for number, writer in enumerate(phases):
        own = writer.steps
        menu_first = any(phases[later].probes_moves for later in {number, *unit.control.onward.get(number, ())})
        duties = mask(step for step in own if step.kind in (StepKind.RULE, StepKind.MUST_MOVE))
        rules = mask(step for step in own if step.kind is StepKind.RULE)
        even = mask(step for step in own if step.step and writer.is_even(step.step))
        first, then = own[0].number if own else 0, writer.then.number if writer.then else -1
        yield f"{{{first}, {then}, {duties}, {rules}, {even}, {int(menu_first)}}},"
    yield "};"
    yield f"static const Word ending[] = {{{', '.join(map(bit_pattern, unit.layout.mask(unit.layout.frames[0])))}}};"

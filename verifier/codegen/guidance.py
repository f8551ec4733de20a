"""C for what guided play steers by: the `measure` and `traits` of c/model.h."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from verifier import limits
from verifier.codegen.expressions import Expressions
from verifier.codegen.source import Function, bit_pattern, literal
from verifier.codegen.steps import NumberedStep, StepWriter
from verifier.codegen.unit import Unit
from verifier.guide import formulas
from verifier.guide.measures import Measure, measures_of
from verifier.guide.traits import Traits, is_amount
from verifier.model import effects, ir
from verifier.model.bounds import range_of
from verifier.model.game import Step
from verifier.model.values import count_values

_MOST_TRAITS = 32


def write_guidance(unit: Unit, steps: Sequence[NumberedStep]) -> dict[str, str]:
    """Gives the members of the `Model` that it has written."""
    traits = Traits(unit.game, unit.constants)
    measures = [
        measure
        for measure in measures_of(unit.game, unit.constants, traits)
        if not measure.phase or measure.phase.number in unit.control.stacks
    ]
    rows: list[str] = []
    writer = Expressions(unit)
    writer.code.line("begin(h);")
    for measure in measures:
        _write_measure(writer, measure, len(rows))
        rows += [_description(unit, measure)] * len(measure.cases)
    with _loop_over_wanted(writer.code, len(rows), len(unit.source.margins)) as at:
        writer.code.line(f"values[{len(rows)} + {at}] = h->margins[{at}] ? h->margins[{at}] - 1 : NO_MEASURE;")
        writer.code.line(f"h->margins[{at}] = 0;")
    rows += ["{ORDERED | AIMS_LOW | IS_MARGIN, -1, 0, 1}"] * len(unit.source.margins)
    writer.code.finish(
        "static void measure(Heap *h, const Word *s, const Word *before, int64_t only, int64_t *values)", metered=False
    )
    _write_traits(unit, traits, steps)
    return {
        "measure": "measure",
        "traits": "traits",
        "measure_count": str(len(rows)),
        "measures": f"(const Measure[]){{{','.join(rows or ['{0}'])}}}",
    }


def _description(unit: Unit, measure: Measure) -> str:
    if not measure.is_ordered:
        return "{0}"
    flags = ["ORDERED", *(f"AIMS_{aim.name}" for aim in measure.aim), *["IS_DISTANCE"] * measure.is_distance]
    lowest, highest = (literal(max(-(2**62), min(end, 2**62))) for end in range_of(unit.bounds.of(measure.expr)))
    return f"{{{' | '.join(flags)}, {lowest}, {highest}, {len(measure.cases)}}}"


@contextlib.contextmanager
def _loop_over_wanted(code: Function, first: int, count: int, is_stale: str = "1") -> Iterator[str]:
    """Over some measures that are numbered from `first`: all of them, or `only` one."""
    with (
        code.when(f"(only < 0 || (uint64_t)(only - {first}) < {count}) && ({is_stale})"),
        code.count_to(f"(only < 0 ? {count} : only - {first} + 1)", f"only < 0 ? 0 : only - {first}") as at,
    ):
        yield at


def _write_measure(writer: Expressions, measure: Measure, first: int) -> None:
    """It is worked out anew only if something that it reads has changed."""
    code, layout, reads = writer.code, writer.unit.layout, effects.reads(measure.expr)
    parts = [layout.variables[each] for each in reads if isinstance(each, ir.Variable)]
    parts += layout.frames[0] if measure.phase or ir.ControlState.CONTROL in reads else []
    masks = [(at, mask) for at, mask in enumerate(layout.mask(parts)) if mask]
    changes = " | ".join(f"(s[{at}] ^ before[{at}]) & {bit_pattern(mask)}" for at, mask in masks)
    is_stale = f"!before || {changes or 0}" if len(masks) <= 32 else "1"
    with _loop_over_wanted(code, first, len(measure.cases), is_stale) as case:
        code.line(f"values[{first} + {case}] = NO_MEASURE;")
        with code.when(f"{writer.phase()} == {measure.phase.number}" if measure.phase else "1"):
            if measure.phase:
                writer.locals.update(zip(measure.phase.parameters, writer.arguments(measure.phase.number), strict=True))
            writer.bind_case(measure.locals, measure.cases, case)
            with code.catching(""), code.temporary():
                code.line(f"values[{first} + {case}] = {writer.number(measure.expr)};")


def _write_traits(unit: Unit, traits: Traits, steps: Sequence[NumberedStep]) -> None:
    cases = []
    for each in steps:
        if each.step and each.step.parameters:
            if each.seat <= 1:
                _write_traits_of(unit, traits, each.step, each.number)
            cases.append(
                f"case {each.number}: return traits{each.number - max(each.seat - 1, 0)}(h, s, code, actor, out);"
            )
    head = "static uint32_t traits(Heap *h, const Word *s, uint32_t step, Word code, int64_t *actor, Trait *out) {"
    unit.source.parts.append("\n".join([head, "begin(h); switch (step) {", *cases, "}\nreturn 0;\n}"]))


def _write_traits_of(unit: Unit, traits: Traits, step: Step, number: int) -> None:
    players = [local for local in step.phase.parameters if getattr(local.type, "name", None) == "Player"]
    writer = StepWriter(unit, step, tuple(formulas.get(step.span, local) for local in players[:1]))
    code = writer.code
    writer.decode()
    code.line("uint32_t count = 0;")
    if players:
        code.line(f"if (!*actor) *actor = {writer.values.scalar(writer.locals[players[0]])};")
    found = []
    for local in (parameter.local for parameter in step.parameters):
        type_ = local.type if count_values(local.type) <= limits.VALUES else unit.bounds.of_local(local)
        found += [(trait, trait.of(ir.Get(step.span, type_, local))) for trait in traits.of(type_)]
    for trait, expr in found[:_MOST_TRAITS]:
        with code.catching(""):
            value = writer.number(expr)
            low, high = (trait.values[0], trait.values[-1]) if is_amount(trait.type) else (0, 0)
            height = f"({value} - {literal(low)}) * 128 / {literal(high - low)}" if high > low else "0"
            code.line(f"out[count++] = (Trait){{{trait.number}, {value}, {height}}};")
    code.line("return count;")
    code.finish(f"static uint32_t traits{number}(Heap *h, const Word *s, Word code, int64_t *actor, Trait *out)")

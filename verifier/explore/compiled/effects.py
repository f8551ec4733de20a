"""C for what a step does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from verifier.core.terms import Op, T, Term
from verifier.explore.compiled.function import Function
from verifier.explore.compiled.plan import Item, Plan, size
from verifier.explore.compiled.spelling import bits, literal

_WRITTEN_OUT = 2_500


def apply_function(plan: Plan, item: Item) -> str:
    """It reads all before it writes, and writes nothing if there is a fault."""
    function = plan.function(f"static Fault apply{item.number}(const Word *s, Word *to, uint32_t code)")
    slots = list(item.effect.updates)
    roots = [*plan.fault(item.effect.faults), *item.effect.updates.values()]
    rows = plan.instances(item.step, roots, _WRITTEN_OUT) if item.step else [roots]
    if not rows or (len(rows) > 1 and size(roots) < 2.5 * max(map(size, rows)) + 20):
        plan.decode(function, item.step)
        rows = [roots]

    def body(row: list[T]) -> None:
        if row[0] != 0:
            with function.block("if (SELDOM({0}))", row[0]):
                function.line("return {0};", row[1])
        _write(plan, function, item, dict(zip(slots, row[2:], strict=True)), 0)

    words = range(plan.packing.words)
    function.line(f"Word {', '.join(f'n{word} = s[{word}]' for word in words)};")
    if len(rows) == 1:
        body(rows[0])
    else:
        with function.alternatives("switch (code)"):
            for code, row in enumerate(rows):
                with function.block(f"case {code}:" if code else "default:"):
                    body(row)
                    function.line("break;")
    function.line(" ".join(f"to[{word}] = n{word};" for word in words) + " return 0;")
    return function.text()


def _write(plan: Plan, function: Function, item: Item, updates: Mapping[int, T], depth: int) -> None:
    """Slots that change under one condition are written under one `if`."""
    state, fixed = plan.program.state, item.phase.fixed
    updates = {slot: new for slot, new in updates.items() if new != fixed.get(slot, state[slot])}
    branches: defaultdict[T, dict[int, Term]] = defaultdict(dict)
    for slot, new in updates.items():
        if isinstance(new, Term) and new.op is Op.IF and depth < 8:
            branches[new.args[0]][slot] = new
    for condition, together in branches.items():
        if len(together) > 3:
            with function.alternatives():
                with function.block("if ({0})", condition):
                    _write(plan, function, item, {slot: new.args[1] for slot, new in together.items()}, depth + 1)
                with function.block("else"):
                    _write(plan, function, item, {slot: new.args[2] for slot, new in together.items()}, depth + 1)
            updates = {slot: new for slot, new in updates.items() if slot not in together}

    by_word: defaultdict[int, dict[int, T]] = defaultdict(dict)
    for slot, new in updates.items():
        by_word[plan.packing.fields[slot].word][slot] = new
    for word, changes in by_word.items():
        kept, constant, parts, terms = -1, 0, [], []
        for slot, new in changes.items():
            field = plan.packing.fields[slot]
            kept &= ~field.in_place
            if isinstance(new, int):
                constant |= new - field.low << field.shift
            else:
                parts.append(f" | (Word)({{{len(terms)}}} - {literal(field.low)}) << {field.shift}")
                terms.append(new)
        function.line(f"n{word} = (n{word} & {bits(kept)}) | {bits(constant)}{''.join(parts)};", *terms)

"""C for what a step does."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from verifier.core.terms import Op, T, Term, table_of
from verifier.explore.compiled.function import Function
from verifier.explore.compiled.plan import Item, Plan, size
from verifier.explore.compiled.spelling import bits, literal
from verifier.explore.compiled.tidy import comparison

_WRITTEN_OUT = 6_000
_LARGEST_TABLE = 4_096


def apply_functions(plan: Plan, item: Item) -> Iterator[str]:
    """They read all before they write, and write nothing if there is a fault."""
    name, roots = f"apply{item.number}", plan.tidy([*plan.fault(item.effect.faults), *item.effect.updates.values()])
    rows = plan.instances(item.step, roots, _WRITTEN_OUT) if item.step and size(roots) > 150 else None
    # A jump that the processor cannot foresee is worth it only if it saves much.
    if not rows or size(roots) < 2.5 * max(map(size, rows)) + 20:
        function = plan.function(f"static Fault {name}(const Word *s, Word *to, uint32_t code)")
        plan.decode(function, item.step)
        yield _Writer(plan, item, function).text(roots)
        return
    for code, row in enumerate(rows):
        yield _Writer(plan, item, plan.function(f"static Fault {name}_{code}(const Word *s, Word *to)")).text(row)
    yield f"static Fault {name}(const Word *s, Word *to, uint32_t code) {{\nswitch (code) {{"
    yield from (f"case {code}: return {name}_{code}(s, to);" for code in range(1, len(rows)))
    yield f"}}\nreturn {name}_0(s, to);\n}}"


class _Change(NamedTuple):
    """What happens to whichever slot some terms point at: it is set to `amount`, or gains that."""

    indexes: tuple[Term, ...]
    adds: bool
    amount: T


class _Writer:
    """The words of the new moment are `n0`, `n1` and so on."""

    def __init__(self, plan: Plan, item: Item, function: Function) -> None:
        self._plan, self._item, self._function = plan, item, function
        self._fields = plan.packing.fields

    def text(self, row: Sequence[T]) -> str:
        function, words = self._function, range(self._plan.packing.words)
        fails, fault, *contents = row
        if fails != 0:
            with function.block("if (SELDOM({0}))", fails):
                function.line("return {0};", fault)
        function.line(f"Word {', '.join(f'n{word} = s[{word}]' for word in words)};")
        self._write(dict(zip(self._item.effect.updates, contents, strict=True)), 0)
        function.line(" ".join(f"to[{word}] = n{word};" for word in words) + " return 0;")
        return function.text()

    def _old(self, slot: int) -> T:
        return self._item.phase.fixed.get(slot, self._plan.program.state[slot])

    def _write(self, updates: Mapping[int, T], depth: int) -> None:
        left = {slot: new for slot, new in updates.items() if new != self._old(slot)}
        self._write_indexed(left)
        if depth < 8:
            self._write_branches(left, depth)
        self._write_plainly(left)

    def _write_branches(self, left: dict[int, T], depth: int) -> None:
        """Slots that change under one condition are written under one `if`."""
        function = self._function
        branches: defaultdict[T, dict[int, Term]] = defaultdict(dict)
        for slot, new in left.items():
            if isinstance(new, Term) and new.op is Op.IF:
                branches[new.args[0]][slot] = new
        for condition, together in branches.items():
            if len(together) > 3:
                with function.alternatives():
                    with function.block("if ({0})", condition):
                        self._write({slot: new.args[1] for slot, new in together.items()}, depth + 1)
                    with function.block("else"):
                        self._write({slot: new.args[2] for slot, new in together.items()}, depth + 1)
                for slot in together:
                    del left[slot]

    def _write_indexed(self, left: dict[int, T]) -> None:
        """A store at a computed index is one store again. A table gives the lowest bit of the slot that is meant."""
        terms, speller = self._plan.terms, self._plan.speller
        families: defaultdict[tuple[_Change, int, int, int], dict[int, dict[Term, int]]] = defaultdict(dict)
        for slot, new in left.items():
            if found := self._change(slot, new):
                field, (condition, adds, amount) = self._fields[slot], found
                key = _key(condition)
                change = _Change(tuple(sorted(key, key=lambda term: term.number)), adds, amount)
                families[change, field.word, field.mask, field.low][slot] = key
        for (change, word, mask, least), keys in families.items():
            ranges = [range(index.low, index.high + 1) for index in change.indexes]
            if len(keys) < 3 or math.prod(each.stop - each.start for each in ranges) > _LARGEST_TABLE:
                continue
            units = dict.fromkeys(itertools.product(*ranges), 0)
            for slot, key in keys.items():
                units[tuple(key[index] for index in change.indexes)] |= 1 << self._fields[slot].shift
                del left[slot]
            at: T = 0
            for index, values in zip(change.indexes, ranges, strict=True):
                at = terms.linear(((len(values), at), (1, index)), -index.low)
            unit = f"{speller.words(list(units.values()))}[{{0}}]"
            if change.adds:
                self._function.line(f"n{word} += {unit} * {{1}};", at, change.amount)
            else:
                text = f"n{word} = (n{word} & ~({unit} * {bits(mask)})) | {unit} * ({{1}} - {literal(least)});"
                self._function.line(text, at, change.amount)

    def _change(self, slot: int, new: T) -> tuple[Term, bool, T] | None:
        """The condition, whether it adds, and the amount, if the slot is otherwise left alone."""
        old = self._old(slot)
        if isinstance(new, Term) and new.op is Op.NARROW:
            # Where there is no fault, the sum is in range.
            new = new.args[0] if isinstance(new.args[0], Term) and new.args[0].op is Op.SUM else new
        if not isinstance(new, Term) or isinstance(old, int) or old not in new.args:
            return None
        other = new.args[0] if new.op is Op.IF else new.args[-1 - new.args.index(old)]
        if isinstance(other, int) or other is old or len(new.args) != (3 if new.op is Op.IF else 2):
            return None
        if new.op is Op.IF and new.args[2] is old:
            return other, False, new.args[1]
        if new.op is Op.OR:
            return other, False, 1
        if new.op is Op.AND and isinstance(unless := self._plan.terms.not_(other), Term):
            return unless, False, 0
        if new.op is Op.SUM and (other.low, other.high) == (0, 1):
            factors = dict(zip(new.args, new.data[1:], strict=True))
            return (other, True, factors[other]) if factors[old] == 1 and not new.data[0] else None
        return None

    def _write_plainly(self, left: Mapping[int, T]) -> None:
        by_word: defaultdict[int, dict[int, T]] = defaultdict(dict)
        for slot, new in left.items():
            by_word[self._fields[slot].word][slot] = new
        for word, changes in by_word.items():
            kept, constant, parts = -1, 0, []
            terms: list[T] = []
            tables: dict[Term, list[int]] = {}
            for slot, new in changes.items():
                field = self._fields[slot]
                kept &= ~field.in_place
                if isinstance(new, int):
                    constant |= new - field.low << field.shift
                elif table := table_of(new):
                    words = tables.setdefault(table[0], [0] * len(table[1]))
                    words[:] = [
                        own | entry - field.low << field.shift for own, entry in zip(words, table[1], strict=True)
                    ]
                else:
                    parts.append(f" | (Word)({{{len(terms)}}} - {literal(field.low)}) << {field.shift}")
                    terms.append(new)
            for index, words in tables.items():
                parts.append(f" | {self._plan.speller.words(words)}[{{{len(terms)}}}]")
                terms.append(index)
            self._function.line(f"n{word} = (n{word} & {bits(kept)}) | {bits(constant)}{''.join(parts)};", *terms)


def _key(condition: Term) -> dict[Term, int]:
    """Terms, and the values that they have exactly where the condition holds."""
    key: dict[Term, int] = {}
    for part in condition.args if condition.op is Op.AND else (condition,):
        assert isinstance(part, Term)
        inner = part.args[0] if part.op is Op.NOT else 0
        term, value = comparison(part) or ((inner, 0) if isinstance(inner, Term) else (part, 1))
        if key.setdefault(term, value) != value:
            return {condition: 1}
    return key

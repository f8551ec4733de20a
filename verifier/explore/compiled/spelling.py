"""One term as a C expression over its operands. Only numbers are ever written: no name or sentence of a game."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from verifier.core.terms import LARGEST, Op, T, Term, Terms, Unsupported, high, low, table_of
from verifier.explore.compiled.packing import WORD, Field, Packing

_SMALL_TABLE = 12
_LARGEST_TABLE = 1_000_000


class Spelling(NamedTuple):
    """`text` has a `{n}` for each operand. Without one, the term picks among its operands, or joins them."""

    operands: tuple[T, ...]
    text: str | None = None


def literal(number: int) -> str:
    if abs(number) > LARGEST:
        raise Unsupported("its numbers can grow too large")
    return f"({number})" if number < 0 else str(number)


def bits(word: int) -> str:
    return f"{word & 2**WORD - 1:#x}ull"


def _wrapped(number: int) -> str:
    """Parts of a sum may overflow, as long as the whole does not."""
    return literal(number) if abs(number) <= LARGEST else f"(int64_t){bits(number)}"


def _plus(text: str, number: int) -> str:
    return f"({text} + {_wrapped(number)})" if number else text


class Speller:
    """The moment is in `s`. It collects the tables that expressions need."""

    def __init__(self, terms: Terms, packing: Packing) -> None:
        self.terms = terms
        self.packing = packing
        self._tables: dict[tuple[int, ...], str] = {}
        self._words: dict[tuple[int, ...], str] = {}
        self._known: dict[Term, Spelling] = {}

    def table(self, entries: Sequence[int]) -> str:
        return self._tables.setdefault(tuple(entries), f"table{len(self._tables)}")

    def words(self, entries: Sequence[int]) -> str:
        return self._words.setdefault(tuple(entries), f"words{len(self._words)}")

    def tables(self) -> list[str]:
        lines = [f"static const Word {name}[] = {{{','.join(map(bits, own))}}};" for own, name in self._words.items()]
        for entries, name in self._tables.items():
            size = next(size for size in (8, 16, 32, 64) if size == 64 or max(map(abs, entries)) < 2 ** (size - 1))
            lines.append(f"static const int{size}_t {name}[] = {{{','.join(map(literal, entries))}}};")
        return lines

    def field_of(self, term: T) -> Field | None:
        return self.packing.fields[term.data] if isinstance(term, Term) and term.op is Op.SLOT else None

    def __call__(self, term: Term) -> Spelling:
        if term not in self._known:
            self._known[term] = self._spell(term)
        return self._known[term]

    def _spell(self, term: Term) -> Spelling:
        args = term.args
        match term.op:
            case Op.SLOT:
                field = self.packing.fields[term.data]
                return Spelling((), _plus(f"(int64_t)(s[{field.word}] >> {field.shift} & {field.mask:#x})", field.low))
            case Op.PARAMETER:
                return Spelling((), f"p{term.number}")
            case Op.SUM:
                parts = [f"{{{at}}}" if f == 1 else f"{_wrapped(f)} * {{{at}}}" for at, f in enumerate(term.data[1:])]
                return Spelling(
                    args, _plus(f"((int64_t){' + '.join(f'(int64_t){part}' for part in parts)})", term.data[0])
                )
            case Op.PRODUCT:
                return Spelling(args, "((int64_t){0} * {1})")
            case Op.QUOTIENT | Op.REMAINDER:
                return Spelling(args, self._division(term))
            case Op.EQUAL | Op.AT_MOST | Op.NOT:
                if (test := self._test(term)) is not None:
                    return Spelling((), _masked(*test))
                return Spelling(
                    args, {Op.EQUAL: "({0} == {1})", Op.AT_MOST: "({0} <= {1})", Op.NOT: "({0} ^ 1)"}[term.op]
                )
            case Op.NARROW:
                text = f"at_least({{0}}, {literal(term.low)})" if low(args[0]) < term.low else "{0}"
                return Spelling(args, f"at_most({text}, {literal(term.high)})" if high(args[0]) > term.high else text)
            case Op.SELECT:
                return self._selection(args[0], args[1:]) or Spelling(args)
            case Op.AND | Op.OR:
                return self._junction(term)
        return Spelling(args)

    def _division(self, term: Term) -> str:
        a, b = term.args
        sign, name = ("/", "quotient") if term.op is Op.QUOTIENT else ("%", "remainder_of")
        if isinstance(b, int) and high(a) - low(a) < _SMALL_TABLE:
            entries = [divmod(value, b)[term.op is Op.REMAINDER] for value in range(low(a), high(a) + 1)]
            return f"(int64_t){self.table(entries)}[{{0}} - {literal(low(a))}]"
        if low(a) < 0 or low(b) < 0:
            return f"{name}({{0}}, {{1}})"
        type_ = "uint32_t" if max(high(a), high(b)) < 2**32 else "uint64_t"
        return f"(int64_t)(({type_}){{0}} {sign} ({type_}){{1}})"

    # ---- Tests of bits

    def _test(self, term: T) -> tuple[int, int, int, bool] | None:
        """A word, a mask, bits and whether they are to be there, if that is all that the condition asks."""
        if isinstance(term, int):
            return None
        if term.op is Op.NOT and (test := self._test(term.args[0])):
            word, mask, wanted, there = test
            return (word, mask, wanted ^ mask, there) if mask.bit_count() == 1 else (word, mask, wanted, not there)
        if field := self.field_of(term):
            return field.word, field.in_place, field.in_place, True
        if term.op in (Op.EQUAL, Op.AT_MOST) and (field := self.field_of(term.args[0])):
            value = term.args[1]
            if isinstance(value, int) and (term.op is Op.EQUAL or value == field.low):
                return field.word, field.in_place, value - field.low << field.shift, True
        return None

    def _junction(self, term: Term) -> Spelling:
        """Tests of one word become one. They stand for an operand that is worked out first."""
        merged: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0])
        rest, is_and = [], term.op is Op.AND
        for arg in term.args:
            test = self._test(arg)
            if test and test[3] != is_and and test[1].bit_count() == 1:
                test = (test[0], test[1], test[2] ^ test[1], is_and)
            if test and test[3] == is_and and not merged[test[0]][0] & test[1]:
                merged[test[0]][0] |= test[1]
                merged[test[0]][1] |= test[2]
            else:
                rest.append(arg)
        tests = [self._leaf(_masked(word, mask, wanted, is_and)) for word, (mask, wanted) in merged.items()]
        return Spelling((*tests, *rest))

    def _leaf(self, text: str) -> Term:
        leaf = Term(Op.SLOT, (), None, 0, 1, -1)
        self._known[leaf] = Spelling((), text)
        return leaf

    # ---- Picking by an index

    def _selection(self, index: T, options: Sequence[T]) -> Spelling | None:
        if len(entries := [option for option in options if isinstance(option, int)]) == len(options):
            return Spelling((index,), f"(int64_t){self.table(entries)}[{{0}}]")
        fields = [field for option in options if (field := self.field_of(option))]
        if len(fields) == len(options) and len({(field.bits, field.low) for field in fields}) == 1:
            word, shift = self.place(fields)
            return Spelling((index,), _plus(f"(int64_t)(s[{word}] >> {shift} & {fields[0].mask:#x})", fields[0].low))
        inner = next((table[0] for option in options if (table := table_of(option)) and len(table[1]) > 2), None)
        if inner and len(options) * (inner.high + 1) <= _LARGEST_TABLE:
            rows = [_row(option, inner, self.terms.equal) for option in options]
            if all(rows):
                return Spelling(
                    (index, inner),
                    f"(int64_t){self.table([*itertools.chain(*rows)])}[{{0}} * {inner.high + 1} + {{1}}]",
                )
        return None

    def place(self, fields: Sequence[Field]) -> tuple[str, str]:
        """The word and the shift of the field at the index `{0}`."""
        first, stride = fields[0], fields[1].shift - fields[0].shift
        if any(field.word != first.word for field in fields):
            places = self.table([field.word * WORD + field.shift for field in fields])
            return f"{places}[{{0}}] >> 6", f"({places}[{{0}}] & 63)"
        if all(field.shift == first.shift + at * stride for at, field in enumerate(fields)):
            return str(first.word), f"({first.shift} + {literal(stride)} * {{0}})"
        return str(first.word), f"{self.table([field.shift for field in fields])}[{{0}}]"


def _masked(word: int, mask: int, wanted: int, there: bool) -> str:
    return f"((s[{word}] & {bits(mask)}) {'==' if there else '!='} {bits(wanted)})"


def _row(option: T, index: Term, equal: Callable[[T, T], T]) -> Sequence[int]:
    """What an option is worth at each value of an index from 0, if it depends on nothing else."""
    values = range(index.high + 1)
    if isinstance(option, int):
        return [option] * len(values)
    if (table := table_of(option)) and table[0] is index:
        return table[1]
    return [
        int(value == at) for at in values if option.op is Op.EQUAL and equal(index, at) is option for value in values
    ]

"""C that reads and writes runs of bits."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verifier.codegen.forms import WORD, Array
from verifier.codegen.source import Function, bit_pattern


def ones(width: int) -> int:
    return (1 << width) - 1


@dataclass(frozen=True)
class Address:
    """A bit in the array of words `base`: at `offset`, plus a C expression of at most `reach` if there is one."""

    base: str
    offset: int = 0
    computed: str = ""
    reach: int = 0

    def __add__(self, bits: int) -> Address:
        return replace(self, offset=self.offset + bits)

    def item(self, array: Array, index: str) -> Address:
        if index.isdigit() or not array.stride or array.count < 2:
            return self + array.stride * (int(index) if index.isdigit() and int(index) < array.count else 0)
        computed = " + ".join(filter(None, (self.computed, f"{index} * {array.stride}")))
        return replace(self, computed=computed, reach=self.reach + array.width - array.stride)

    def word_and_shift(self) -> tuple[str, str]:
        word, shift = divmod(self.offset, WORD)
        if not self.computed:
            return f"{self.base}[{word}]", str(shift)
        if shift + self.reach < WORD:
            return f"{self.base}[{word}]", f"({shift} + {self.computed})"
        bit = f"(Word)({self.offset} + {self.computed})"
        return f"{self.base}[{bit} / 64]", f"({bit} % 64)"

    def read(self, width: int) -> str:
        """Up to 64 bits that lie in one word."""
        word, shift = self.word_and_shift()
        return f"({word} >> {shift} & {bit_pattern(ones(width))})" if width else "0"

    def read_across(self, width: int) -> str:
        """Up to 64 bits that may lie in two words."""
        if self.offset % WORD + self.reach + width <= WORD:
            return self.read(width)
        return f"bits_at({self.base}, {self.offset} + {self.computed or 0}, {width})"


def write(code: Function, address: Address, width: int, bits: str) -> None:
    """Up to 64 bits that lie in one word."""
    if width:
        word, shift = address.word_and_shift()
        code.line(f"{word} = {word} & ~({bit_pattern(ones(width))} << {shift}) | (Word)({bits}) << {shift};")
        code.costly = True


def add(code: Function, address: Address, amount: str) -> None:
    """Adds to a number that is known to have room for it."""
    word, shift = address.word_and_shift()
    code.line(f"{word} += (Word)({amount}) << {shift};")
    code.costly = True


def copy(code: Function, target: Address, source: Address | None, width: int) -> None:
    """A whole form. With no `source`, it becomes zeros."""
    whole, rest = divmod(width, WORD) if width > WORD else (0, width)
    if whole:
        with code.count_to(whole) as at:
            ours = f"(&{target.word_and_shift()[0]})[{at}]"
            code.line(f"{ours} = (&{source.word_and_shift()[0]})[{at}];" if source else f"{ours} = 0;")
    write(code, target + whole * WORD, rest, (source + whole * WORD).read(rest) if source else "0")


def equal_items(code: Function, address: Address, stride: int, count: int, rank: str) -> list[str]:
    """Words with a bit for each of `count` numbers in an array, which is set if that number is `rank`."""
    words = [["0"] for _ in range(0, count, WORD)]
    at_once = WORD // stride
    for first in range(0, count, at_once):
        items = min(at_once, count - first)
        bits = _equal_in_word(code, (address + first * stride).read_across(items * stride), stride, items, rank)
        words[first // WORD].append(f"{bits} << {first % WORD}")
    return [" | ".join(parts) for parts in words]


def _equal_in_word(code: Function, word: str, stride: int, items: int, rank: str) -> str:
    """Compares all the numbers in a word at once, and then moves the answers together, doubling the groups."""
    lowest = sum(1 << at * stride for at in range(items))
    highest = lowest << stride - 1
    rest = bit_pattern(highest - lowest)
    differing = code.let(f"{word} ^ (Word){rank} * {bit_pattern(lowest)}", "Word")
    bits = code.let(
        f"(~(({differing} & {rest}) + {rest} | {differing}) & {bit_pattern(highest)}) >> {stride - 1}", "Word"
    )
    together = 1
    while together < items and stride > 1:
        kept = sum(ones(2 * together) << at * stride for at in range(0, items, 2 * together)) & ones(WORD)
        code.line(f"{bits} = ({bits} | {bits} >> {together * (stride - 1)}) & {bit_pattern(kept)};")
        together *= 2
    return bits

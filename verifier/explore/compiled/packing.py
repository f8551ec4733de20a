"""Where each slot lies in the machine words of a moment. It holds its value less its lowest one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier.core.board import Board

WORD = 64


class Field(NamedTuple):
    word: int
    shift: int
    bits: int
    low: int

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def in_place(self) -> int:
        return self.mask << self.shift


def _fit(groups: Iterable[Sequence[int]], bits: Sequence[int], lows: Sequence[int]) -> list[Field]:
    """Each group goes whole into the first word with room, or slot by slot if no word could hold it."""
    used, fields = [0], {}
    for group in groups:
        for run in [group] if sum(bits[slot] for slot in group) <= WORD else [[slot] for slot in group]:
            needed = sum(bits[slot] for slot in run)
            word = next((at for at, taken in enumerate(used) if taken + needed <= WORD), len(used))
            used += [0] * (word == len(used))
            for slot in run:
                fields[slot] = Field(word, used[word] if bits[slot] else 0, bits[slot], lows[slot])
                used[word] += bits[slot]
    return [fields[slot] for slot in range(len(bits))]


def words_in(fields: Iterable[Field]) -> int:
    return max((field.word for field in fields), default=0) + 1


def tightly(bits: Sequence[int]) -> list[Field]:
    return _fit(([slot] for slot in range(len(bits))), bits, [0] * len(bits))


class Packing:
    """A variable stays in one word unless that costs a word, so that a computed index is only a shift."""

    def __init__(self, board: Board) -> None:
        bits, lows = [(slot.high - slot.low).bit_length() for slot in board.slots], [slot.low for slot in board.slots]
        variables = [[slot for place in places.values() for slot in place.slots] for places in board.places.values()]
        variables.sort(key=lambda slots: -sum(bits[slot] for slot in slots))
        first, *control = ([slot] for slot in board.control)
        together = _fit([first, *variables, *control], bits, lows)
        apart = _fit(([slot] for slot in range(len(bits))), bits, lows)
        self.fields = min(together, apart, key=words_in)
        self.words = words_in(self.fields)

    def packed(self, numbers: Sequence[int]) -> list[int]:
        words = [0] * self.words
        for field, number in zip(self.fields, numbers, strict=True):
            words[field.word] |= number - field.low << field.shift
        return words

    def unpacked(self, words: Sequence[int]) -> list[int]:
        return [(words[field.word] >> field.shift & field.mask) + field.low for field in self.fields]

    def mask(self, slots: Iterable[int]) -> list[int]:
        words = [0] * self.words
        for slot in slots:
            words[self.fields[slot].word] |= self.fields[slot].in_place
        return words

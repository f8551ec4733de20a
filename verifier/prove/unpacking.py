"""From many moments of compiled code to rows of slots, all at once. They are only samples, so nothing rests on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from verifier.codegen import forms
from verifier.codegen.layout import join
from verifier.native.model import Model
from verifier.prove.slots import Slots
from verifier.prove.system import System
from verifier.smt.evaluate import Numbers
from verifier.smt.layout import Form

_WORK_FOR_ONE_VALUE = 4
_WORK_FOR_ONE_MOMENT = 25
_NUMBERS_FOR_A_UNIT = 1_500


class Unpacker:
    def __init__(self, system: System, model: Model, slots: Slots) -> None:
        self._system, self._model, self._slots = system, model, slots
        self._control = system.program.layout.control
        self._known: dict[tuple[object, bytes], Sequence[int]] = {}

    def rows(self, words: Numbers) -> Numbers:
        """`words` has a row for each moment."""
        system, layout = self._system, self._model.layout
        columns = np.empty((len(system.start), len(words)), system.number_type)
        system.budget.spend(columns.size // _NUMBERS_FOR_A_UNIT)
        words = np.asfortranarray(words)
        for variable, (offset, array) in layout.variables.items():
            assert isinstance(array, forms.Array)
            for at, place in enumerate(system.program.layout.places[variable].values()):
                own = columns[place.first : place.slots.stop]
                self._fill(own, words, forms.Part(offset + at * array.stride, array.item), place.form)
        columns[self._control] = self._one_by_one(words, layout.control, self._standing, "control")
        return columns.T

    def _standing(self, packed: bytes) -> Sequence[int]:
        self._system.budget.spend(_WORK_FOR_ONE_MOMENT + len(self._system.start) // 5)
        row = self._slots.of(self._model.unpack(packed))
        return [row[slot] for slot in self._control]

    def _fill(self, columns: Numbers, words: Numbers, part: forms.Part, ours: Form) -> None:
        offset, theirs = part
        inner = [forms.Part(offset + at, form) for at, form in theirs.parts] if isinstance(theirs, forms.Group) else []
        match theirs:
            case forms.Number() if ours.bounds:
                columns[0] = _bits(words, part).astype(np.int64) + ours.bounds[0]
            case forms.Group(role="counts") if theirs.array.count == len(ours.values):
                columns[1:] = [_bits(words, item) for item in _items(inner[1])]
                columns[0] = columns[1:].sum(axis=0)
            case forms.Group(role="row") if len(ours.parts) == theirs.array.count and not ours.values:
                columns[0] = _bits(words, inner[0])
                for item, (own, run) in zip(_items(inner[1]), ours.runs(), strict=True):
                    self._fill(columns[run], words, item, own)
            case forms.Group(role="pile"):
                for half, (own, run) in zip(inner, ours.runs(), strict=True):
                    self._fill(columns[run], words, half, own)
            case _:

                def decoded(packed: bytes) -> Sequence[int]:
                    self._system.budget.spend(_WORK_FOR_ONE_VALUE + ours.width // 4)
                    return ours.encode(forms.decode(join(packed) >> offset, theirs))

                columns[:] = self._one_by_one(words, [part], decoded, offset)

    def _one_by_one(
        self, words: Numbers, parts: Sequence[forms.Part], read: Callable[[bytes], Sequence[int]], name: object
    ) -> Numbers:
        """Reads each different content of some parts once."""
        own = words & np.array(self._model.layout.mask(parts), np.uint64)
        _, firsts, which = np.unique(digests(own), return_index=True, return_inverse=True)
        self._system.budget.spend(len(words) // 40 + len(firsts) // 2)
        keys = [(name, own[first].tobytes()) for first in firsts]
        for key in keys:
            if key not in self._known:
                self._known[key] = read(key[1])
        return np.array([self._known[key] for key in keys], self._system.number_type).T[:, which]


def digests(rows: Numbers) -> Numbers:
    """A number for each row, which is all but surely another for a different row."""
    factors = np.random.RandomState(0).randint(0, 2**63, rows.shape[1], np.uint64) * np.uint64(2) + np.uint64(1)
    found = np.zeros(len(rows), np.uint64)
    for column, factor in zip(rows.T, np.asarray(factors), strict=True):
        found = (found ^ found >> np.uint64(29) ^ column.astype(np.uint64)) * factor
    return found


def _items(part: forms.Part) -> list[forms.Part]:
    array = part.form
    assert isinstance(array, forms.Array)
    return [forms.Part(part.offset + at * array.stride, array.item) for at in range(array.count)]


def _bits(words: Numbers, part: forms.Part) -> Numbers:
    word, shift = divmod(part.offset, forms.WORD)
    column = words[:, min(word, words.shape[1] - 1)]
    return column >> np.uint64(shift) & np.uint64((1 << part.form.width) - 1)

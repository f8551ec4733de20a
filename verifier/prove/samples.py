"""Moments of play, as rows of slots: what invariants are guessed from, and tried on before Z3 is asked.

Compiled plays go in rounds. Each begins at the moments that have shown the rarest values so far.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from verifier.native.moments import Stroller
from verifier.prove.slots import Slots
from verifier.prove.system import System
from verifier.prove.unpacking import Unpacker, digests
from verifier.smt.evaluate import Numbers
from verifier.smt.state import PHASE

COMPILED_MOMENTS = 200_000
_MOST_NUMBERS = 40_000_000
_KEPT, _KEPT_IN_ALL, _FEWEST_KEPT = 20_000, 60_000, 3_000
"""For each location; and of many locations, for them all and for each."""
_LENGTHS = (4_000, 60, 1_000, 15, 60, 15, 400, 15, 40, 15)
"""Of the plays in each round."""
_KEPT_OF_A_PLAY = 60
"""So many moments are enough of a long play, if there is time for more plays."""
_FROM_THE_START = 6
"""One play in so many begins there, since a set-up is passed only once."""
_THINNEST = 30
_ORIGINS = 400
_BUCKETS = 128
_MOST_WATCHED = 200


class Samples:
    def __init__(self, system: System) -> None:
        self._system = system
        self._batches: list[Numbers] = []

    def add(self, rows: Sequence[Sequence[int]] | Numbers) -> None:
        """The first rows are the ones that are kept if there are too many."""
        self._batches.append(np.asarray(rows, self._system.number_type).reshape(-1, len(self._system.start)))

    def rows(self, location: int) -> Numbers:
        kept = min(max(_KEPT_IN_ALL // len(self._system.phases), _FEWEST_KEPT), _KEPT)
        own = [batch[batch[:, PHASE] == location][:kept] for batch in self._batches]
        return np.asfortranarray(
            np.concatenate([np.empty((0, len(self._system.start)), self._system.number_type), *own])
        )

    def play(
        self, stroller: Stroller, slots: Slots, first: bytes, frontiers: Sequence[bytes], step_work: float, seed: int
    ) -> None:
        """`first` is the start. The second round begins at the `frontiers` too.

        `step_work` is what a compiled step is thought to cost.
        """
        system, dice = self._system, np.random.RandomState(seed % 2**32)
        model, rarity = stroller.model, _Rarity(system)
        unpacker = Unpacker(system, model, slots)
        affordable = system.budget.left / (2 * step_work + 1)
        count = int(min(COMPILED_MOMENTS, _MOST_NUMBERS / len(system.start), affordable)) // len(_LENGTHS) + 1
        thinnest, origins = max(int(affordable / count / 6), 1), [first]
        words = np.empty((0, model.words), np.uint64)
        batches, keys = list[Numbers](), list[Numbers]()
        try:
            for length in (_LENGTHS[0], *[max(count // (len(frontiers) + 1), 3)] * bool(frontiers), *_LENGTHS[1:]):
                origins = list(frontiers) if frontiers and len(batches) == 1 else origins
                one_in = min(max(length // _KEPT_OF_A_PLAY, 1), thinnest, _THINNEST)
                system.budget.spend(int(count * one_in * step_work) + count // 20)
                packed = stroller.moments(b"".join(origins), length, one_in, count * one_in, int(dice.randint(2**31)))
                both = np.concatenate([words, np.frombuffer(packed, np.uint64).reshape(-1, model.words)])
                firsts = np.sort(np.unique(digests(both), return_index=True)[1])
                if len(firsts) <= len(words):
                    break
                batches.append(unpacker.rows(both[firsts[len(words) :]]))
                keys.append(rarity.count(batches[-1]))
                words = both[firsts]
                origins = [words[at].tobytes() for at in rarity.rarest(keys, dice)[:_ORIGINS]]
                origins[1::_FROM_THE_START] = [first] * len(origins[1::_FROM_THE_START])
        finally:
            if keys:
                self.add(np.concatenate(batches[: len(keys)])[rarity.rarest(keys, dice)])


class _Rarity:
    """Counts how often each location has shown each value of a slot or a total, and each way to stand."""

    def __init__(self, system: System) -> None:
        self._budget, program = system.budget, system.program
        layout, plain = program.layout, [at for at, slot in enumerate(program.slots) if slot.role != "copies"]
        self._watched = sorted(plain, key=lambda at: program.slots[at].low - program.slots[at].high)[:_MOST_WATCHED]
        runs = ([place.slots for place in places.values()] for places in layout.places.values())
        self._variables = [slice(own[0].start, own[-1].stop) for own in runs if len(own) > 1]
        lone = [
            slot for places in layout.places.values() if len(places) == 1 for slot in next(iter(places.values())).slots
        ]
        few = [
            at for at in (*layout.control, *lone) if at in plain and program.slots[at].high - program.slots[at].low < 12
        ]
        self._standing = [PHASE, *few]
        self._width = len(self._watched) + len(self._variables)
        self._counts = np.zeros(2**16 + (len(system.game.phases) + 1) * self._width * _BUCKETS, np.int32)

    def count(self, rows: Numbers) -> Numbers:
        """Gives for each row the few things that are rarest in it so far."""
        totals = [rows[:, run].sum(axis=1) for run in self._variables]
        values = np.array([*(rows[:, at] for at in self._watched), *totals], np.int32) % _BUCKETS
        places = (rows[:, PHASE].astype(np.int32) + 1) * self._width + np.arange(self._width, dtype=np.int32)[:, None]
        standing = (digests(rows[:, self._standing]) >> np.uint64(48)).astype(np.int32)
        keys = 2**16 + places * _BUCKETS + values
        self._budget.spend(keys.size // 150 + len(self._counts) // 1_000)
        self._counts += np.bincount(np.append(keys, standing), minlength=len(self._counts)).astype(np.int32)
        rarest = keys[self._counts[keys].argmin(axis=0), np.arange(len(rows))]
        return np.array([rarest, standing])

    def rarest(self, keys: Sequence[Numbers], dice: np.random.RandomState) -> Numbers:
        """All rows in a random order in which each thing that was counted has about the same chance to come first."""
        counts = self._counts[np.concatenate(keys, axis=1)]
        weights = counts[0].astype(np.float64) ** -1.5 + 0.2 * counts[1].astype(np.float64) ** -1.5
        self._budget.spent += len(weights) // 25
        return np.argsort(dice.exponential(size=len(weights)) / weights, kind="stable")

"""The state graph with its chances, and random games, from compiled code. The C files in c/ do the work."""

from __future__ import annotations

import ctypes
import enum
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verifier.engines.engine import Engine
from verifier.explore.search import Limit, Progress
from verifier.interpreter.frame import Moment
from verifier.native.compiler import Unavailable
from verifier.native.library import Array, Constants, Library, Mirror, numbers, pointers
from verifier.native.search import CompiledSearch, stretches
from verifier.odds.graph import BEYOND, Graph, Label
from verifier.odds.obstacles import retrace
from verifier.odds.steps import Stepper
from verifier.odds.tallies import Sheet

C_FILE = Path(__file__).parent / "c" / "odds.c"

OUTCOME, STEPS, WON_BY, COUNTED = range(4)
ENDED, STUCK, CUT_OFF = range(3)
GROWS, SHRINKS = 1, 2

_NEAREST = 100_000
"""Positions that are searched before asking whether the rest is within reach."""
_STEPS_AT_A_TIME = 1_000_000
_TRIAL_GAMES, _TRIAL_STEPS, _TRIAL_POSITIONS = 1_000, 400_000, 1_024
_LABEL_WORDS = 5


class _Status(Constants):
    c_file = enum.nonmember(C_FILE)

    OBSTACLE = 2
    TOO_LARGE = 3
    NO_MEMORY = 4


class _Columns(Mirror):
    c_type = C_FILE, "Columns"
    _fields_ = (*pointers("model offsets adds"), *numbers("count"))


class _Set(Mirror):
    c_type = C_FILE, "Set"
    _fields_ = (("key_words", ctypes.c_size_t), ("row_words", ctypes.c_size_t), ("rows", Array), ("places", Array))


class _Labeller(Mirror):
    c_type = C_FILE, "Labeller"
    _fields_ = (*((name, Array) for name in ("first", "to", "label", "mover")), ("labels", _Set), *numbers("done"))


class _Games(Mirror):
    c_type = C_FILE, "Games"
    _fields_ = (*numbers("seed game count max_steps work"), *pointers("results endless kept"), *numbers("keep"))


class Played(NamedTuple):
    """For each game a row of OUTCOME, STEPS, WON_BY and the tallies, and some of its unfinished positions."""

    results: NDArray[np.int64]
    endless: NDArray[np.int64]
    kept: NDArray[np.uint64]

    def positions(self) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        """The kept positions, and for each the row of its game."""
        games, places = np.nonzero(np.arange(self.kept.shape[1]) < self.results[:, [STEPS]])
        return games, self.kept[games, places]


class CompiledOdds:
    """It counts the quantities of the `sheet`, if there is one."""

    def __init__(self, engine: Engine, sheet: Sheet | None = None) -> None:
        assert engine.model
        self.model, self._engine, self._sheet, self._library = engine.model, engine, sheet, Library(C_FILE)
        self._offsets = np.array([at - sheet.built_in for at in sheet.offsets] if sheet else [], np.int64)
        self._adds = np.array(sheet.adds[sheet.built_in :] if sheet else [], np.int64)
        self._columns = _Columns(self.model.address, self._offsets.ctypes.data, self._adds.ctypes.data, len(self._adds))

    def moment(self, words: NDArray[np.uint64]) -> Moment:
        return self.model.unpack(words.tobytes())

    # ---- The graph

    def graph(self, max_positions: int, regardless: bool, progress: Progress | None = None) -> Graph | None:
        """None if it is too large. Unless `regardless`, random play may show that early. Raises `Obstacle`."""
        search = self._engine.search
        assert isinstance(search, CompiledSearch)
        labeller = _Labeller.from_address(self._library.opened("labeller_open"))
        try:
            search.run(min(max_positions, _NEAREST), progress)
            self._add_labels(labeller, search)
            if search.limit is not Limit.MEMORY and not search.exhausted and max_positions > _NEAREST:
                known = np.frombuffer(search.position(0, search.found), np.uint64).reshape(-1, self.model.words)
                if regardless or self._estimate(known) <= 2 * max_positions:
                    search.run(max_positions, progress)
            if not search.exhausted:
                return None
            self._add_labels(labeller, search)
            first, to, label = (_view(a, np.uint32).copy() for a in (labeller.first, labeller.to, labeller.label))
            labels = [self._label(row) for row in _rows(labeller.labels.rows, labeller.labels.row_words)]
            return Graph(first, to, label, _view(labeller.mover, np.int8).copy(), labels, bool((to == BEYOND).any()))
        finally:
            self._library.call("labeller_close", ctypes.addressof(labeller))

    def _add_labels(self, labeller: _Labeller, search: CompiledSearch) -> None:
        addresses = (ctypes.addressof(labeller), ctypes.addressof(self._columns), search.address)
        for _, end in [(0, 0), *stretches(labeller.done, search.expanded)]:
            if status := self._library.call("label_up_to", *addresses, end, gives=ctypes.c_int):
                path = [labeller.done] if labeller.first.count else []
                while path and search.parent(path[-1]) >= 0:
                    path.append(search.parent(path[-1]))
                self._refuse(status, (self.model.unpack(search.position(number)) for number in path[::-1]))

    def _label(self, row: NDArray[np.uint64]) -> Label:
        assert self._sheet
        numerator, denominator, over, winners, steps = row[:_LABEL_WORDS].tolist()
        seats = [seat for seat in range(1, self._sheet.players + 1) if winners >> seat - 1 & 1] if over else None
        own = row[_LABEL_WORDS:].view(np.int64).tolist()
        return Label(Fraction(numerator, denominator), self._sheet.row(steps, seats, own))

    def _estimate(self, known: NDArray[np.uint64]) -> float:
        """Roughly how many other positions there are at least, from how often games meet the same (Chao, 1984)."""
        games, positions = self.sample(_TRIAL_GAMES, _TRIAL_STEPS, _TRIAL_POSITIONS).positions()
        hashes = _hashes(positions)
        once_a_game = np.unique(hashes + games.astype(np.uint64), return_index=True)[1]
        met, times = np.unique(hashes[once_a_game], return_counts=True)
        nearest = np.sort(_hashes(known))
        times = times[nearest[np.searchsorted(nearest, met) % len(nearest)] != met]
        # The 10 keeps a few lucky or unlucky games from deciding.
        return float((times == 1).sum()) ** 2 / (2 * float((times == 2).sum()) + 10)

    def _refuse(self, status: int, path: Iterator[Moment]) -> None:
        if status == _Status.NO_MEMORY:
            raise MemoryError
        if status == _Status.TOO_LARGE:
            raise Unavailable("its weights or amounts do not fit in 64 bits")
        assert self._sheet
        retrace(Stepper(self.model.machine, self._sheet), path)

    # ---- Random games

    def play(self, seed: int, games: range, max_steps: int) -> Played:
        """The games with these numbers. Raises `Obstacle` for the first that meets one."""
        played = self._blank(len(games), 0)
        call = self._call(played, seed, games, max_steps)
        while call.count:
            call.work = _STEPS_AT_A_TIME
            if status := self._play(call):
                steps = int(played.results[call.game - games.start, STEPS])
                again = self._blank(1, steps)
                self._play(self._call(again, seed, range(call.game, call.game + 1), max_steps))
                self._refuse(status, map(self.moment, again.kept[0]))
        return played

    def sample(self, games: int, steps: int, keep: int) -> Played:
        """That many games or steps, always the same. A game that meets an obstacle counts as cut off."""
        played = self._blank(games, keep)
        done = 0
        while done < games and steps > 0:
            rest = Played(played.results[done:], played.endless, played.kept[done:])
            call = self._call(rest, 0, range(done, games), steps // 8)
            call.work = allowed = min(steps, _STEPS_AT_A_TIME)
            stopped = bool(self._play(call))
            steps -= allowed - ctypes.c_int64(call.work).value + (played.results[call.game, STEPS] if stopped else 0)
            done = call.game + stopped
        return Played(played.results[:done], played.endless, played.kept[:done])

    def _blank(self, games: int, keep: int) -> Played:
        columns = len(self._adds)
        kept = np.zeros((games, keep, self.model.words), np.uint64)
        return Played(np.zeros((games, COUNTED + columns), np.int64), np.zeros(columns, np.int64), kept)

    @staticmethod
    def _call(played: Played, seed: int, games: range, max_steps: int) -> _Games:
        addresses = (array.ctypes.data for array in played)
        return _Games(seed, games.start, len(games), min(max_steps, 2**62), 1, *addresses, played.kept.shape[1])

    def _play(self, call: _Games) -> int:
        return self._library.call(
            "play_games", ctypes.addressof(self._columns), ctypes.addressof(call), gives=ctypes.c_int
        )


def _view(array: Array, kind: Any, width: int = 1) -> NDArray[Any]:
    """It is good only until C goes on."""
    size = array.count * width * np.dtype(kind).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(array.items) if size else b"", kind)


def _rows(array: Array, width: int) -> NDArray[np.uint64]:
    return _view(array, np.uint64, width).reshape(-1, width)


def _hashes(positions: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes = np.zeros(len(positions), np.uint64)
    for words in positions.T:
        hashes = (hashes ^ words) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes

"""Compiled random play. It follows the same policy as the interpreter's `Sampler`; the loop is in c/playout.c."""

from __future__ import annotations

import contextlib
import weakref
from collections import defaultdict
from collections.abc import Iterator

from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import LONGEST_GAME, estimate
from verifier.explore.search import Progress
from verifier.interpreter.menu import Choice
from verifier.native.library import Event, Library, Mirror, earliest, numbers
from verifier.native.model import Model
from verifier.native.replay import MERE_USE, confirm, disagreement, follow, note_use
from verifier.system.memory import allowance

_STRETCH = 200_000
"""Steps between two chances for Ctrl-C."""


class _Sampler(Mirror):
    c_type = "playout.c", "Sampler"
    _fields_ = tuple(numbers("seed longest counting games finished steps work positions once twice"))


class CompiledSampler:
    def __init__(self, model: Model, seed: int, max_memory: int | None = None) -> None:
        self._model = model
        self._seed = seed
        self._memory = max(allowance(max_memory) // 4, 2**26)
        self._library = Library("playout.c")
        self._address = self._open()
        weakref.finalize(self, self._library.call, "sampler_close", self._address).atexit = False
        self._c = _Sampler.from_address(self._address)
        self.out_of_memory = False

    def _open(self) -> int:
        address = self._library.begun("sampler_open", self._model.address, self._memory)
        fields = _Sampler.from_address(address)
        fields.seed, fields.longest = self._seed % 2**64, LONGEST_GAME
        return address

    @contextlib.contextmanager
    def _fresh(self) -> Iterator[int]:
        address = self._open()
        try:
            yield address
        finally:
            self._library.call("sampler_close", address)

    @property
    def games(self) -> int:
        return int(self._c.games)

    @property
    def finished(self) -> int:
        return int(self._c.finished)

    @property
    def steps(self) -> int:
        """Moves and outcomes."""
        return int(self._c.steps)

    def run(self, budget: int, progress: Progress | None = None) -> None:
        """Plays until that many steps are taken in all, rules too. A later call goes on with the same game."""
        self._c.counting = not self._c.work
        while not self.out_of_memory and self._c.work < budget:
            stop = min(self._c.work + _STRETCH, budget)
            self.out_of_memory = not self._library.managed("sampler_run", self._address, stop)
            if progress:
                progress(f"random game {self.games:,}, {self.steps:,} steps in all")

    def estimate(self) -> int:
        """From the first `run` alone, as counting takes memory."""
        return estimate(self._c.positions, self._c.once, self._c.twice)

    def fill(self, monitor: Monitor, known: Monitor | None = None) -> None:
        """Shows a fresh monitor each thing that was noted, in the shortest play that had it.

        Cases of properties that `known` has witnessed are passed over, as these plays can be long.
        """
        notes = earliest(self._library.notes("sampler_notes", self._address))
        note_use(self._model, notes, monitor)
        if known:
            notes = [
                note for note in notes if note.what is not Event.HIT or note.b not in known.watches[note.a].witnesses
            ]
        times = [
            divmod(time, 2**32)
            for note in notes
            if note.what not in MERE_USE
            for time in ((note.other, note.time) if note.what is Event.LEAK else (note.time,))
        ]
        lengths: defaultdict[int, int] = defaultdict(int)
        for moment, game in times:
            lengths[game] = max(lengths[game], moment // 2)
        games = {game: self.game(game, length) for game, length in lengths.items()}
        machine = self._model.machine
        for moment, game in times:
            trace = games[game][moment // 2]
            if moment % 2:
                assert trace.moment
                monitor.position(trace, machine.menu(trace.moment))
            else:
                follow(machine, trace.parent, trace.choice, monitor)
        confirm(notes, monitor)

    def game(self, number: int, length: int) -> list[Trace]:
        """The way to each position of a game, as the interpreter plays it. The last may lead to none."""
        with self._fresh() as address:
            route = memoryview(self._library.array("sampler_retrace", address, number, length).read(8)).cast("Q")
        model, at = self._model, 0
        traces: list[Trace] = []
        while at < len(route):
            parent, picks = traces[-1] if traces else None, route[at + 1 : at + 1 + 2 * route[at]]
            choice = self._choice(parent, list(zip(picks[::2], picks[1::2], strict=True)))
            at += len(picks) + 2 + model.words
            positions = [moment for moment, _ in follow(model.machine, parent, choice)]
            if len(positions) != route[at - model.words - 1]:
                raise disagreement("a step of a random game leads elsewhere")
            forked = len(positions) > 1
            moment = model.unpack(route[at - model.words : at].tobytes()) if forked else next(iter(positions), None)
            traces.append(Trace(parent, choice, moment))
        return traces

    def _choice(self, parent: Trace | None, picks: list[tuple[int, int]]) -> Choice:
        moves = self._model.machine.menu(parent.moment).moves if parent and parent.moment else ()
        choice = []
        for pick in picks:
            wanted = self._model.instance(*pick)
            seat = wanted.player if wanted.step.each else None
            choice += [move for move in moves if move[:2] == wanted[:2] and seat in (None, move.player)]
        if len(choice) != len(picks):
            raise disagreement("a step of a random game is not allowed")
        return tuple(choice)

"""Random and guided play in compiled code. The loops are in c/playout.c.

Guided play runs on several islands, each with an archive of its own. How many there are does not depend on the number
of threads, so neither does the result.
"""

from __future__ import annotations

import ctypes
import enum
import struct
import weakref
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import chain
from typing import NamedTuple

from verifier.codegen import forms
from verifier.codegen.layout import join
from verifier.errors import Span
from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import LONGEST_GAME, PlayCounts, Target, estimate, follow
from verifier.explore.search import Progress
from verifier.interpreter.menu import Choice, Instance
from verifier.model.game import PropertyKind
from verifier.native.library import Array, Constants, Event, Library, Mirror, Note, numbers, pointers
from verifier.native.model import Model
from verifier.native.replay import MERE_USE, confirm, disagreement, note_use
from verifier.system.memory import allowance

MOST_TARGETS = 16
_PICK = struct.Struct("=QIHBB")
"""A code, a fork, a step, and whether it settles and was forced, as in c/plays.h."""
_PLAY_HEAD = 24
_SHORTENING_WORK = 5_000_000
_LONG_PLAY = 500
_MOST_SLOTS_CUT_OFF = 4_000_000
"""In all positions of a play that was cut off. It shows no fault yet, so it is not worth a costlier replay."""


class _Round(Constants):
    c_file = enum.nonmember("playout.c")

    AT_RANDOM = 0
    GUIDED = 1
    SHORTENING = 2


class _Explorer(Mirror):
    c_type = "playout.c", "Explorer"
    _fields_ = (
        *numbers("seed longest counting wants_loops games finished cut_off steps positions once twice"),
        *numbers("rounds work last_news halted longest_finished doubts"),
        *pointers("target_parts"),
        *numbers("target_part_count target_count"),
        ("evidence", Array),
    )


class _Evidence(Mirror):
    c_type = "playout.c", "Evidence"
    _fields_ = (*pointers("play other"), *numbers("time tries"))


class _Cell(Mirror):
    c_type = "playout.c", "Cell"
    _fields_ = (*numbers("owner value"), *pointers("play"), *numbers("length"))


class _Found(NamedTuple):
    """A note, with the picks of the plays to which its two times belong."""

    note: Note
    picks: bytes
    other_picks: bytes


def _picks(play: int, count: int) -> bytes:
    return ctypes.string_at(play + _PLAY_HEAD, count * _PICK.size)


class CompiledPlay:
    def __init__(
        self, model: Model, seed: int, islands: int = 2, threads: int = 1, max_memory: int | None = None
    ) -> None:
        self._model, self.threads, self._library = model, threads, Library("playout.c")
        self._islands = [
            self._open(seed, number, max(allowance(max_memory) // (2 * islands), 2**25)) for number in range(islands)
        ]
        self._found: list[_Found] = []
        """Each thing that has been noted, with the shortest play that had it by the end of that stretch of play."""
        self._shown: weakref.WeakKeyDictionary[Monitor, int] = weakref.WeakKeyDictionary()
        self._traces: dict[tuple[int, bytes], Trace] = {}
        """By the trace before it and its picks, each step that the interpreter has gone through."""
        self._target_parts = array("q")
        self.out_of_memory = False

    def _open(self, seed: int, number: int, memory: int) -> _Explorer:
        address = self._library.begun("explorer_open", self._model.address, memory, (seed + (number << 48)) % 2**64)
        weakref.finalize(self, self._library.call, "explorer_close", address).atexit = False
        island = _Explorer.from_address(address)
        island.longest, island.wants_loops = LONGEST_GAME, self._model.machine.game.always_ends is not None
        return island

    @property
    def counts(self) -> PlayCounts:
        first = self._islands[0]
        rounds, steps = (sum(getattr(each, name) for each in self._islands) for name in ("rounds", "steps"))
        return PlayCounts(first.games, first.finished, first.cut_off, rounds, steps)

    def estimate(self) -> int:
        """From the first `run` alone, as counting takes memory."""
        first = self._islands[0]
        return estimate(first.positions, first.once, first.twice)

    # ---- Playing

    def run(self, work: int, progress: Progress | None = None) -> None:
        """Plays at random until that much work is done in all."""
        first = self._islands[0]
        first.counting = not first.work
        self._play(_Round.AT_RANDOM, [(first, work)], progress)
        first.counting = False

    def guide(self, work: int, progress: Progress | None = None) -> None:
        """Each island does that much more work."""
        first = self._islands[0]
        for island in self._islands:
            island.finished, island.longest_finished = first.finished, first.longest_finished
        self._play(_Round.GUIDED, [(each, each.work + work) for each in self._islands], progress)

    @property
    def work_since_news(self) -> int:
        return int(min(island.work - island.last_news for island in self._islands))

    def halt(self) -> None:
        """From another thread: ends the play that is going on, and any later one."""
        for island in self._islands:
            island.halted = True

    def _play(self, kind: _Round, jobs: Sequence[tuple[_Explorer, int]], progress: Progress | None) -> None:
        def play(island: _Explorer, work: int) -> bool:
            run = partial(self._library.managed, "explorer_run", ctypes.addressof(island))
            has_memory = run(kind, min(work, 2**55))
            return run(_Round.SHORTENING, island.work + _SHORTENING_WORK) and has_memory

        if self.out_of_memory:
            return
        try:
            with ThreadPoolExecutor(self.threads) as pool:
                try:
                    running = [pool.submit(play, *job) for job in jobs]
                    while wait(running, timeout=0.2).not_done:
                        if progress:
                            progress(self.counts.progress())
                except BaseException:
                    self.halt()
                    raise
            if not all(each.result() for each in running):
                self.out_of_memory = True
        finally:
            known = {found.note[:4] for found in self._found}
            for found in sorted(chain(*map(self._notes_of, self._islands)), key=lambda each: each.note.time):
                if found.note[:4] not in known and not (kind is _Round.AT_RANDOM and self._can_wait(found)):
                    known.add(found.note[:4])
                    self._found.append(found)

    def _can_wait(self, found: _Found) -> bool:
        """A long play that shows only that something is possible. Guided play most often finds a far shorter one."""
        if found.note.what is not Event.HIT or len(found.picks) <= _LONG_PLAY * _PICK.size:
            return False
        return self._model.machine.game.properties[found.note.a].kind is PropertyKind.POSSIBLE

    def aim_at(self, targets: Sequence[Target]) -> None:
        """Guided play also heads for these from now on."""
        layout, first = self._model.layout, self._islands[0].target_count
        places = self._model.places_by_slot()
        targets = targets[: MOST_TARGETS - first]
        for number, target in enumerate(targets, first):
            bits = join(self._model.pack(target.moment))
            for offset, form in [layout.frames[0][0], *(places[slot] for slot in target.slots)]:
                for own, number_form in forms.numbers_in(form, offset):
                    mask = (1 << min(number_form.width, 62)) - 1
                    self._target_parts.extend((number, own, mask, bits >> own & mask) if mask else ())
        for island in self._islands:
            island.target_parts, island.target_part_count = (
                self._target_parts.buffer_info()[0],
                len(self._target_parts) // 4,
            )
            island.target_count = first + len(targets)

    def nearest(self) -> list[Trace]:
        """For each target, the play that came nearest to it."""
        traces = []
        for target in range(self._islands[0].target_count):
            found = (
                self._library.call("explorer_nearest", ctypes.addressof(each), target, gives=ctypes.c_void_p)
                for each in self._islands
            )
            cells = [cell for address in found if address and (cell := _Cell.from_address(address)).play]
            if best := min(cells, key=lambda cell: (cell.value, cell.length), default=None):
                traces.append(self._trace(_picks(best.play, best.length)))
        return traces

    def frontiers(self) -> list[bytes]:
        """The packed positions at which something has been lowest or highest. No play may be going on."""
        size = 8 * self._model.words
        each = (self._library.array("explorer_frontiers", ctypes.addressof(own)).read(size) for own in self._islands)
        return list(dict.fromkeys(own[at : at + size] for own in each for at in range(0, len(own), size)))

    def profile(self) -> Counter[Span | None]:
        """How the work was shared out among the loops and steps of the rules."""
        spent: Counter[Span | None] = Counter()
        for island in self._islands:
            counts = memoryview(self._library.array("explorer_profile", ctypes.addressof(island)).read(8)).cast("Q")
            spent.update(dict(zip([None, *self._model.places], counts, strict=True)))
        return spent

    # ---- What was found

    def fill(self, monitor: Monitor, known: Monitor | None = None) -> None:
        """Shows the monitor all that has been noted and it has not seen. Another thread may be playing meanwhile.

        Cases of properties that `known` has witnessed are passed over, as these plays can be long.
        """
        unseen = self._found[self._shown.get(monitor, 0) :]
        note_use(self._model, [found.note for found in unseen], monitor)
        monitor.has_long_cut_off |= any(map(self._is_too_long, unseen))
        new = [
            found
            for found in unseen
            if found.note.what not in MERE_USE
            if not self._is_too_long(found)
            if not (known and found.note.what is Event.HIT and found.note.b in known.watches[found.note.a].witnesses)
        ]
        try:
            for found in new:
                self._show(found, monitor)
        except MemoryError:
            self.out_of_memory = True
            self._traces.clear()
            return
        confirm([found.note for found in new], monitor)
        self._shown[monitor] = self._shown.get(monitor, 0) + len(unseen)

    def _is_too_long(self, found: _Found) -> bool:
        slots = len(found.picks) // _PICK.size * self._model.machine.frame.width
        return found.note.what is Event.NO_END and slots > _MOST_SLOTS_CUT_OFF

    def _notes_of(self, island: _Explorer) -> Iterator[_Found]:
        """A note that was made as memory ran out may lack its play."""
        evidence = (_Evidence * island.evidence.count).from_address(island.evidence.items or 0)
        for note, own in zip(self._library.notes("explorer_notes", ctypes.addressof(island)), evidence, strict=False):
            if own.time == note.time:
                other = _picks(own.other, note.other // 2) if note.what is Event.LEAK else b""
                yield _Found(note, _picks(own.play, note.time // 2), other)

    def _show(self, found: _Found, monitor: Monitor) -> None:
        machine, trace = self._model.machine, self._trace(found.picks)
        if found.note.what is Event.NO_END:
            monitor.cut_off.append(trace)
        elif found.note.what is Event.LOOP:
            monitor.came_back(trace)
        elif found.note.time % 2 == 0:
            follow(machine, trace.parent, trace.choice, monitor)
        else:
            for each in [self._trace(found.other_picks), trace] if found.other_picks else [trace]:
                assert each.moment
                monitor.position(each, machine.menu(each.moment))

    def _trace(self, picks: bytes) -> Trace:
        """As the interpreter plays them. The last may lead to no position."""
        trace, begun = None, 0
        for end, (_, _, _, settles, _) in enumerate(_PICK.iter_unpack(picks), 1):
            if settles:
                key = (id(trace), picks[begun * _PICK.size : end * _PICK.size])
                if key not in self._traces:
                    self._traces[key] = self._step(trace, key[1])
                trace, begun = self._traces[key], end
        assert trace
        return trace

    def _step(self, parent: Trace | None, picks: bytes) -> Trace:
        rows, machine = list(_PICK.iter_unpack(picks)), self._model.machine
        choice: Choice = ()
        if parent:
            moves = machine.menu(parent.moment).moves if parent.moment else ()
            choice = tuple(self._move(moves, step, code) for code, _, step, _, _ in rows[:-1] or rows)
        positions, fork = follow(machine, parent, choice), rows[-1][1]
        if fork >= max(len(positions), 1):
            raise disagreement("a step of a random game leads elsewhere")
        return Trace(parent, choice, positions[fork][0] if positions else None)

    def _move(self, moves: Sequence[Instance], step: int, code: int) -> Instance:
        wanted = self._model.instance(step, code)
        for move in moves:
            if move[:2] == wanted[:2] and wanted.player in (0, move.player):
                return move
        raise disagreement("a step of a random game is not allowed")

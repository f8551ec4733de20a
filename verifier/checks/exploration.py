"""The stages of search and play at one size, and the engine that does them."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from verifier.checks import budgets
from verifier.checks.effort import Effort
from verifier.checks.leads import Leads, follow_examples
from verifier.checks.long_play import LongPlay
from verifier.checks.secrets.review import LeakReview
from verifier.engines.choice import with_best_engine
from verifier.engines.engine import BreadthFirstSearch, Engine, Interpreter, Reachability, Task
from verifier.explore import dead_ends
from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import PlayCounts, Target
from verifier.explore.search import Limit, Progress
from verifier.interpreter.machine import Machine
from verifier.model.game import FindingKind, Game, PropertyKind
from verifier.native.compiler import CompilerFailed, OutOfMemory
from verifier.results import verdicts
from verifier.results.extents import Explored
from verifier.results.facts import Shortage, SlowLine
from verifier.system import memory

if TYPE_CHECKING:
    from verifier.engines.compiled import Compiled
    from verifier.native.model import Model

POSITIONS = budgets.COMPILED.positions
_ENOUGH_GAMES = 100
_HOPELESS_GROWTH, _STEEP_GROWTH = 2, 10

OnStage = Callable[[Monitor, verdicts.Engine], None]
"""Is told what search or random play has seen so far, before a further stage of work begins."""


class PlayingOn(NamedTuple):
    show_news: Callable[[], None]
    finish: Callable[[], None]


class Exploration:
    """Search and random play each keep their own monitor, since only search finds shortest plays.

    The interpreter begins. If the game proves not to be small, compiled code takes over where it can.
    """

    def __init__(self, game: Game, effort: Effort, on_stage: OnStage | None = None) -> None:
        self.machine = Machine(game)
        self.leak_review = LeakReview(self.machine, effort.seconds)
        self.interrupted = False
        self.model: Model | None = None
        """The game as compiled code, once that has been needed."""
        self.shortages: set[Shortage] = set()
        self.counts = PlayCounts()
        self.slow_line: SlowLine | None = None
        self.frontiers: list[bytes] = []
        """Packed positions at which guided play has seen something at its lowest or highest."""
        self.searched_in_vain = False
        """Whether a long search has used up part of the time, and not come to an end."""
        self._effort, self._on_stage = effort, on_stage
        islands = max(effort.threads, 1) if effort.seconds else 2
        task = Task(True, None, effort.threads, effort.max_memory, effort.seed, islands)
        # Its own machine, since what a machine remembers decides how far its budget goes.
        self._interpreter = Interpreter(Machine(game), task)
        self._searcher: Engine = self._interpreter
        self._player: Engine | None = None
        self._budget = budgets.INTERPRETED
        self._doubts_looked_at = 0
        self.searched = self._interpreter.seen_by_search()
        self.sampled, self.leads = Monitor(self.machine), Leads(Monitor(self.machine))

    @property
    def advice(self) -> str:
        return self._interpreter.advice

    @property
    def left_after_compiling(self) -> float:
        return budgets.left_after_compiling(len(self.model.source)) if self.model else 1

    @property
    def monitors(self) -> list[tuple[Monitor, verdicts.Engine]]:
        """The one with the best plays first."""
        return [
            (self.searched, verdicts.Engine.SEARCH),
            (self.leads.monitor, verdicts.Engine.INTERPRETER),
            (self.sampled, verdicts.Engine.RANDOM_PLAY),
        ]

    @property
    def _search(self) -> BreadthFirstSearch:
        return self._searcher.search

    # ---- Before Z3

    def run(self, progress: Progress | None) -> None:
        try:
            self._run(progress)
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
        finally:
            if self._player is self._interpreter:
                self._interpreter.random_play.forget()
            reason = self._interpreter.stands_in
            if self._search.limit is Limit.MEMORY or isinstance(reason, OutOfMemory):
                self.shortages.add(Shortage.MEMORY)
            if isinstance(reason, CompilerFailed):
                self.shortages.add(Shortage.COMPILER)

    def _run(self, progress: Progress | None) -> None:
        effort, interpreter = self._effort, self._interpreter
        if effort.engine == "z3":
            return
        if interpreter.search_if_small(effort.max_positions, progress) and (
            interpreter.search.exhausted or effort.engine == "search"
        ):
            return
        self._show(self.searched, verdicts.Engine.SEARCH)
        if effort.engine == "auto":
            self.leads = follow_examples(self.machine)
            self._show(self.leads.monitor, verdicts.Engine.INTERPRETER)
        with_best_engine(interpreter, ["search.c", "playout.c", "graph.c"], partial(self._run_on, progress=progress))

    def _run_on(self, engine: Engine, progress: Progress | None) -> None:
        whole = budgets.COMPILED if engine.model else budgets.INTERPRETED
        effort = self._effort
        self._budget = whole.scaled(effort.playing_scale * effort.share_of_time_left, by_the_clock=bool(effort.seconds))
        self._player, self.model = None, engine.model
        try:
            self._spend(engine, progress)
        except KeyboardInterrupt:
            self.interrupted = True
        if progress:
            progress("retracing what was found")
        with memory.monitored(self._effort.max_memory):  # What was found is not to be lost to a full table.
            if engine.search.found >= self._search.found:
                self.searched, self._searcher = engine.seen_by_search(with_leaks=not self.interrupted), engine
            if engine.search.exhausted:
                self._player, self.sampled, self.counts = None, Monitor(self.machine), PlayCounts()
            self._take_in_play()
        if self.interrupted:
            raise KeyboardInterrupt

    def _spend(self, engine: Engine, progress: Progress | None) -> None:
        effort, budget, search = self._effort, self._budget, engine.search
        if effort.only_nearest:
            search.run(budget.nearest, progress, budget.for_nearest)
        elif effort.engine == "search" or effort.max_positions:
            self._search_as_asked(search, progress)
        elif not (effort.only_possible or effort.only_play):
            search.run(budget.nearest, progress, budget.for_nearest)
            if not search.exhausted and search.limit is not Limit.MEMORY:
                if self._on_stage:
                    self._on_stage(engine.seen_by_search(), verdicts.Engine.SEARCH)
                self._play_at_random(engine, progress)
                # A few games meet only near the start, so they cannot tell a large game from a huge one.
                most = budget.doubt * budget.positions if self.counts.games >= _ENOUGH_GAMES else self.counts.steps
                if engine.random_play.estimate() <= most and not self.slow_line:
                    self._search_on(search, progress)
        if effort.engine == "auto" and not search.exhausted:
            if not self._player:
                self._play_at_random(engine, progress)
            engine.random_play.aim_at(self.leads.targets)
            engine.random_play.guide(budget.for_first_guiding, progress)
            if not (engine.model or effort.only_possible):
                self._guide_the_interpreter(progress)

    def _search_on(self, search: BreadthFirstSearch, progress: Progress | None) -> None:
        """It gives up early if each step still multiplies the positions, though games go on for many more."""
        budget, usual_length = self._budget, self.counts.steps / max(self.counts.games, 1)
        search.run(budget.positions // 10, progress, budget.for_search // 10)
        if search.exhausted or search.limit is Limit.MEMORY:
            return
        growth = search.found / max(search.expanded, 1)
        steps_to_come = usual_length - search.depth
        if growth < _HOPELESS_GROWTH or steps_to_come < (2 if growth > _STEEP_GROWTH else 3 * search.depth):
            search.run(budget.positions, progress, budget.for_search * 9 // 10)
            self.searched_in_vain = not search.exhausted

    def _search_as_asked(self, search: BreadthFirstSearch, progress: Progress | None) -> None:
        """Of a time limit it gets most if it is the only engine, and else a third."""
        effort, work = self._effort, self._budget.for_nearest // 2
        positions = effort.max_positions or self._budget.positions
        if not effort.seconds:
            search.run(positions, progress)
            return
        until = effort.deadline - effort.seconds * (0.2 if effort.engine == "search" else 2 / 3)
        while True:
            before = search.looked_at
            search.run(positions, progress, work)
            if search.limit is not Limit.STEPS or time.monotonic() > until:
                return
            work *= 2 if search.looked_at == before else 1

    def _play_at_random(self, engine: Engine, progress: Progress | None) -> None:
        self._player, play, work = engine, engine.random_play, self._budget.for_random_games
        play.run(work, progress)
        if work > self._budget.slow_step * play.counts.steps and not play.out_of_memory:
            from verifier.checks.slow_lines import slow_line

            self.slow_line = slow_line(self.machine.game, play.profile())
        self._take_in_play()
        self._show(self.sampled, verdicts.Engine.RANDOM_PLAY)

    def _guide_the_interpreter(self, progress: Progress | None) -> None:
        """It cannot play beside Z3, so its long stage comes first. Of a time limit, it gets half."""
        effort, play = self._effort, self._interpreter.random_play
        self._show(play.monitor, verdicts.Engine.RANDOM_PLAY)
        if not effort.seconds:
            play.guide(self._budget.for_long_guiding, progress)
            return
        while (
            time.monotonic() < effort.deadline - (0 if effort.only_play else effort.seconds / 2)
            and not play.out_of_memory
        ):
            play.guide(budgets.INTERPRETED.for_targets // 5, progress)
            self._show(play.monitor, verdicts.Engine.RANDOM_PLAY)

    def _show(self, monitor: Monitor, by: verdicts.Engine) -> None:
        if self._on_stage:
            self._on_stage(monitor, by)

    def _take_in_play(self) -> None:
        """What has been played so far counts from now on."""
        if not self._player:
            return
        play, monitor = self._player.random_play, self._player.seen_by_random_play(self.searched)
        self.sampled, self.counts = monitor, play.counts
        if play.out_of_memory:
            self.shortages.add(Shortage.MEMORY)
        if not self.interrupted and len(monitor.cut_off) + len(monitor.loops) > self._doubts_looked_at:
            self._doubts_looked_at = len(monitor.cut_off) + len(monitor.loops)
            try:
                if not self.has_found(FindingKind.TRAP):
                    dead_ends.look_for_traps(monitor)
                if not self.has_found(FindingKind.STALL):
                    dead_ends.look_for_stall(monitor)
            except MemoryError:
                self.shortages.add(Shortage.MEMORY)

    def has_found(self, kind: FindingKind) -> bool:
        return any(each.violation.kind is kind for monitor, _ in self.monitors for each in monitor.findings.values())

    @property
    def has_found_a_fault(self) -> bool:
        accepted = {accept.kind for accept in self.machine.game.accepts}
        watches = (watch for monitor, _ in self.monitors for watch in monitor.watches)
        return any(self.has_found(kind) for kind in FindingKind if kind not in accepted) or any(
            watch.errors or (watch.witnesses and watch.property.kind is not PropertyKind.POSSIBLE) for watch in watches
        )

    # ---- Beside Z3, and after it

    @contextlib.contextmanager
    def playing_on(self, progress: Progress) -> Iterator[PlayingOn]:
        """Guided play goes on during the block. What it finds counts only if the block calls `finish`."""
        if not (self._player and self._player.model) or self._effort.only_possible:
            yield PlayingOn(lambda: None, lambda: None)
            return
        compiled = cast("Compiled", self._player)
        with contextlib.suppress(MemoryError):
            self.frontiers = [] if compiled.random_play.out_of_memory else compiled.random_play.frontiers()
        work = self._budget.for_long_guiding // (4 if self.has_found_a_fault else 3 if self.searched_in_vain else 1)
        work = int(work * self.left_after_compiling)
        last_stage = (self._effort.seconds or 0) / 20
        long_play, glimpsed = (
            LongPlay(compiled.random_play, work, self._effort.deadline - last_stage),
            Monitor(self.machine),
        )

        def show_news() -> None:
            if self._on_stage:
                compiled.random_play.fill(glimpsed, self.searched)
                self._on_stage(glimpsed, verdicts.Engine.RANDOM_PLAY)

        def while_waiting(message: str) -> None:
            show_news()
            progress(message)

        def finish() -> None:
            long_play.finish(while_waiting)
            self._take_in_play()

        try:
            long_play.start()
            yield PlayingOn(show_news, finish)
        except KeyboardInterrupt:
            self.interrupted = True
            long_play.stop()
            self._take_in_play()
            raise
        finally:
            long_play.stop()

    def head_for(self, targets: Sequence[Target], progress: Progress) -> list[Trace]:
        """Gives the plays that came nearest to these."""
        if not (self._player and targets) or self._effort.only_possible:
            return []
        play = self._player.random_play
        play.aim_at(targets)
        play.guide(
            self._budget.for_targets if self._effort.deadline == math.inf else self._budget.for_first_guiding // 4,
            progress,
        )
        self._take_in_play()
        return play.nearest()[len(self.leads.targets) :]

    # ---- What was covered

    @property
    def complete(self) -> bool:
        """Whether search has followed every play as far as it goes."""
        return self._search.complete

    @property
    def exhausted(self) -> bool:
        """Whether it has done so up to where plays pass an `open` bound."""
        return self._search.exhausted

    @property
    def positions(self) -> int:
        """How many search has found."""
        return self._search.found

    @property
    def stopped(self) -> bool:
        """Whether search met a play that stops before the game is over."""
        return self._search.stopped

    @property
    def at_random(self) -> bool:
        """Whether random play had to stand in for the rest of the search."""
        return bool(self.counts.games) and not self._search.exhausted

    def reach(self) -> Reachability:
        return self._searcher.reachability

    @property
    def extent(self) -> Explored:
        search = self._search
        return Explored(
            positions=search.looked_at,
            depth=search.depth,
            complete=search.complete,
            exhausted=search.exhausted,
            search_out_of_memory=search.limit is Limit.MEMORY,
            games=self.counts.games,
            steps=self.counts.steps,
            play_out_of_memory=bool(self._player and self._player.random_play.out_of_memory),
            interrupted=self.interrupted,
            guided=self.counts.guided,
        )

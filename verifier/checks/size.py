"""Checking one game at one size."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.checks.effort import Effort
from verifier.checks.examples import run_examples
from verifier.checks.exploration import Exploration
from verifier.checks.judge import Judge
from verifier.checks.secrets.lookouts import Lookout, with_lookouts
from verifier.checks.unused import Usage, usage
from verifier.checks.z3_results import Z3Results, parts_of_game
from verifier.explore.monitor import Monitor
from verifier.explore.sample import Target
from verifier.explore.search import Progress
from verifier.loading.rules import Variant
from verifier.model.game import PropertyKind
from verifier.results.extents import Z3Alone
from verifier.results.facts import Shortage
from verifier.results.verdicts import Coverage, Engine, Result, Verdict
from verifier.syntax import overwriting
from verifier.system import memory

if TYPE_CHECKING:
    from verifier.checks.proving import Proving

OnResults = Callable[[Sequence[Result]], None]


@dataclass(frozen=True)
class Checked:
    """The outcome of one size."""

    coverage: Coverage
    results: tuple[Result, ...]
    usage: Usage
    interrupted: bool


def check_size(
    variant: Variant, effort: Effort, progress: Progress | None = None, on_results: OnResults | None = None
) -> Checked:
    """`on_results` is told of the faults that are known so far, whenever a further stage of work is about to begin."""

    def report(message: str) -> None:
        if progress:
            progress(f"{variant.game.title}, {variant.label}: {message}")

    @cache
    def examples() -> tuple[Result, ...]:
        return tuple(run_examples(variant, exploration.machine))

    def on_stage(monitor: Monitor, by: Engine) -> None:
        assert on_results
        on_results([*Judge(variant, exploration, z3_results).shown_by(monitor, by, known), *examples()])

    def show_all() -> None:
        if on_results:
            for monitor, by in z3_results.all_monitors(exploration):
                on_stage(monitor, by)
            on_results(list(Judge(variant, exploration, z3_results).shown_by_the_graph(known)))

    def judged() -> Checked:
        judge = Judge(variant, exploration, z3_results)
        with memory.monitored(effort.max_memory):  # The engines may have used up their budget.
            results = tuple(judge.results())
        results += examples()
        shortages = frozenset(exploration.shortages | z3_results.shortages | judge.shortages)
        extent = Z3Alone(Shortage.MEMORY in shortages) if effort.engine == "z3" else exploration.extent
        coverage = Coverage(
            variant.label,
            extent,
            judge.complete,
            variant.game.players,
            exploration.advice,
            shortages,
            exploration.slow_line,
        )
        return Checked(coverage, results, usage(exploration, z3_results, judge), exploration.interrupted)

    variant = replace(variant, game=with_lookouts(variant.game))
    if effort.seconds:
        effort = replace(effort, deadline=time.monotonic() + effort.seconds)
    known: set[Hashable] = set()
    exploration, z3_results = Exploration(variant.game, effort, on_stage if on_results else None), Z3Results()
    with memory.collector_paused():
        try:
            with memory.monitored(effort.max_memory):
                exploration.run(report)
                if effort.engine != "search" and _is_open(exploration):
                    show_all()
                    _LaterStages(variant, effort, exploration, z3_results, report, show_all).run()
            report("weighing what was found")
            return judged()
        except KeyboardInterrupt:
            exploration.interrupted = True
            return judged()


def _is_open(exploration: Exploration) -> bool:
    """After a whole search, Z3 only has to say why a `possible` is not. Past an `open` bound, it can prove nothing."""
    if not exploration.complete:
        return not exploration.exhausted
    possible = (watch for watch in exploration.searched.watches if watch.property.kind is PropertyKind.POSSIBLE)
    own = (watch for watch in possible if not isinstance(watch.property, Lookout))
    return any(len(watch.witnesses.keys() | watch.errors.keys()) < len(watch.property.cases) for watch in own)


@dataclass
class _LaterStages:
    """Z3, with guided play beside it. Then, for what is still open, each gives the other a place to start from."""

    variant: Variant
    effort: Effort
    exploration: Exploration
    z3_results: Z3Results
    progress: Progress
    show_all: Callable[[], None]

    def run(self) -> None:
        exploration, proving = self.exploration, None
        with exploration.playing_on(self.progress) as play:

            def on_progress(message: str) -> None:
                play.show_news()
                self.progress(message)

            with self._memory_for_z3():
                if not self.effort.only_play:
                    proving = self._prove(on_progress)
            is_open = not (exploration.complete or self._is_settled())
            if is_open:
                self.show_all()
                play.finish()
        if proving and is_open:
            self.show_all()
            with self._memory_for_z3():
                self._close_in(proving)
        if proving and proving.proofs and self.effort.smt:
            self._export(proving, self.effort.smt)

    @contextlib.contextmanager
    def _memory_for_z3(self) -> Iterator[None]:
        try:
            with memory.shortage_as_memory_error():
                yield
        except MemoryError:
            self.z3_results.shortages.add(Shortage.MEMORY)

    def _prove(self, progress: Progress) -> Proving | None:
        from verifier.checks.proving import prepare  # Z3 and numpy are slow to import.

        effort = self.effort
        if self.exploration.searched_in_vain and not effort.seconds:
            effort = replace(effort, proving_scale=effort.proving_scale / 2)
        if proving := prepare(self.exploration, self.z3_results, effort, progress):
            if self.exploration.sampled.cut_off:
                proving.look_for_trap()
                self.show_all()
            proving.run()
        return proving

    def _is_settled(self) -> bool:
        """Whether no further play could change a verdict."""
        judge = Judge(self.variant, self.exploration, self.z3_results, with_plays=False)
        if any(result.verdict in (Verdict.FAILED, Verdict.UNDECIDED) for result in judge.results()):
            return False
        used = usage(self.exploration, self.z3_results, judge)
        return all(key in used.reached or key in used.unreachable for key in parts_of_game(self.variant.game))

    def _close_in(self, proving: Proving) -> None:
        obstacles = proving.obstacles()
        nearest = self.exploration.head_for([Target(each.moment, each.places) for each in obstacles], self.progress)
        took_long = proving.look_for_trap()
        if nearest and not took_long:
            self.show_all()
            proving.seek(nearest)

    def _export(self, proving: Proving, folder: Path) -> None:
        from verifier.checks.proving import file_name

        variant = self.variant
        words = [Path(variant.game.span.file).stem, *(flag.removeprefix("--") for flag in variant.request.flags)]
        name = file_name(" ".join(word for word in words if word not in ("size", "set", "reading")))
        with overwriting.guarded(self.effort.files):
            proving.export(folder / name, f"{variant.game.title}, {variant.label}")

"""Checking one game at one size."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from verifier.checks.effort import Effort
from verifier.checks.examples import run_examples
from verifier.checks.exploration import Exploration
from verifier.checks.judge import Judge
from verifier.checks.unused import Usage, usage
from verifier.checks.z3_results import Z3Results
from verifier.explore.monitor import Monitor
from verifier.explore.search import Progress
from verifier.loading.rules import Variant
from verifier.model.game import PropertyKind
from verifier.results.extents import Z3Alone
from verifier.results.facts import Shortage
from verifier.results.verdicts import Coverage, Engine, Result
from verifier.syntax import overwriting
from verifier.system import memory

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

    def judged() -> Checked:
        judge = Judge(variant, exploration, z3_results)
        with memory.monitored(effort.max_memory):  # The engines may have used up their budget.
            results = tuple(judge.results())
        results += examples()
        shortages = frozenset(exploration.shortages | z3_results.shortages | judge.shortages)
        extent = Z3Alone(Shortage.MEMORY in shortages) if effort.engine == "z3" else exploration.extent
        coverage = Coverage(variant.label, extent, judge.complete, variant.game.players, exploration.advice, shortages)
        return Checked(coverage, results, usage(exploration, z3_results, judge), exploration.interrupted)

    known: set[Hashable] = set()
    exploration, z3_results = Exploration(variant.game, effort, on_stage if on_results else None), Z3Results()
    with memory.collector_paused():
        try:
            with memory.monitored(effort.max_memory):
                exploration.run(report)
                if effort.engine != "search" and _needs_z3(exploration):
                    if on_results:
                        on_stage(exploration.searched, Engine.SEARCH)
                        on_stage(exploration.sampled, Engine.RANDOM_PLAY)
                        on_results(list(Judge(variant, exploration, z3_results).traps()))
                    _prove(variant, effort, exploration, z3_results, report)
            report("weighing what was found")
            return judged()
        except KeyboardInterrupt:
            exploration.interrupted = True
            return judged()


def _needs_z3(exploration: Exploration) -> bool:
    """After a whole search, it only has to say why a `possible` is not. Past an `open` bound, it can prove nothing."""
    if not exploration.complete:
        return not exploration.searched.beyond
    possible = (watch for watch in exploration.searched.watches if watch.property.kind is PropertyKind.POSSIBLE)
    return any(len(watch.witnesses.keys() | watch.errors.keys()) < len(watch.property.cases) for watch in possible)


def _prove(
    variant: Variant, effort: Effort, exploration: Exploration, z3_results: Z3Results, progress: Progress
) -> None:
    try:
        with memory.shortage_as_memory_error():
            from verifier.checks.proving import file_name, prove  # Z3 and numpy are slow to import.

            proving = prove(exploration, z3_results, effort, progress)
    except MemoryError:
        z3_results.shortages.add(Shortage.MEMORY)
        return
    if proving and proving.proofs and effort.smt:
        words = [Path(variant.game.span.file).stem, *(flag.removeprefix("--") for flag in variant.request.flags)]
        folder = effort.smt / file_name(" ".join(word for word in words if word not in ("size", "set", "reading")))
        with overwriting.guarded(effort.files):
            proving.export(folder, f"{variant.game.title}, {variant.label}")

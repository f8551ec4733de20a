"""Checking games: every size of each, and then what holds across its sizes."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verifier.checks.effort import Effort
from verifier.checks.examples import run_examples
from verifier.checks.merging import merged
from verifier.checks.proposals import Proposer
from verifier.checks.size import Checked, check_size
from verifier.checks.smaller import with_smaller_settings
from verifier.checks.unclear import with_unclear
from verifier.checks.unused import judge_unused
from verifier.compare.versions import common_size
from verifier.explore.search import Progress
from verifier.interpreter.machine import Machine
from verifier.jobs.pool import WorkerPool
from verifier.loading.rules import Loaded, player_counts
from verifier.model.sizes import ALL, select
from verifier.results.places import Location
from verifier.results.verdicts import Coverage, GameReport, Report, Result, Tracing, Verdict
from verifier.system.memory import allowance, monitored

OnFaults = Callable[[Sequence[Result]], None]
"""Is told of faults as soon as they are known, and may be told of one more than once."""


def check_games(
    games: Sequence[Loaded], effort: Effort, pool: WorkerPool, progress: Progress | None, on_faults: OnFaults | None
) -> Report:
    """Each size of each game is a job. After Ctrl-C, the report has what was covered."""

    def on_news(news: str | Sequence[Result]) -> None:
        if isinstance(news, str):
            if progress:
                progress(news)
        elif on_faults:
            on_faults(news)

    sizes = [(number, at) for number, loaded in enumerate(games) for at in range(len(loaded.variants))]
    # With a time limit, the threads that a cluster has to spare play too, each with another seed.
    each = max(pool.capacity() // len(sizes), 1) if pool.cluster and effort.seconds and effort.engine == "auto" else 1
    jobs = [(number, at, copy) for number, at in sizes for copy in range(each)]
    work = _SizeJobs(games, shared_out(effort, pool, len(jobs)), tells_faults=on_faults is not None)
    listener = on_news if progress or on_faults else None
    reports, interrupted = [], False
    with contextlib.closing(pool.run(work, jobs, listener, lambda checked: checked.interrupted)) as outcomes:
        for number, loaded in enumerate(games):
            done: list[Checked] = []
            extra: list[Result] = []
            try:
                for count, checked in enumerate(itertools.islice(outcomes, len(loaded.variants) * each)):
                    done.append(merged(done.pop(), checked) if count % each else checked)
                    interrupted |= checked.interrupted
                    if on_faults and pool.cluster:  # Its jobs cannot tell anything before they are done.
                        work.tell_faults(number, checked.results, on_faults)
                for variant in () if interrupted else loaded.for_examples:
                    extra += run_examples(variant, Machine(variant.game))
            except KeyboardInterrupt:
                interrupted = True
                outcomes.close()
            if done:
                results = [result for checked in done for result in checked.results] + extra
                results += judge_unused(loaded.variants, [checked.usage for checked in done])
                if not interrupted:
                    results = list(work.proposer(number).with_questions(results))
                reports.append(game_report(loaded, (checked.coverage for checked in done), results))
                if on_faults:
                    on_faults([result for result in results if result.verdict is Verdict.FAILED])
    return Report(tuple(reports), interrupted)


def shared_out(effort: Effort, pool: WorkerPool, jobs: int) -> Effort:
    """The effort for each of that many jobs. Left alone, more than two at once could take more memory than is free."""
    at_once = 1 if pool.cluster else min(pool.size, jobs)
    if at_once > 2 and effort.max_memory is None:
        effort = replace(effort, max_memory=allowance(None) * 2 // at_once)
    if effort.seconds:
        turns, threads = math.ceil(jobs / pool.capacity()), 1 if pool.cluster else max(pool.size // jobs, 1)
        return replace(effort, seconds=effort.seconds / turns, threads=threads)
    return replace(effort, threads=pool.threads_each(jobs))


class _SizeJobs:
    """Checks a size of a game, both given by number, as one of its copies.

    Built games do not pickle, so each process builds its own.
    """

    def __init__(self, games: Sequence[Loaded], effort: Effort, tells_faults: bool) -> None:
        self._asked = [(loaded.rules, loaded.request) for loaded in games]
        self._proposers = {number: Proposer(loaded) for number, loaded in enumerate(games)}
        self._effort, self._tells_faults = effort, tells_faults
        self._told: set[Hashable] = set()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_proposers": {}}

    def proposer(self, number: int) -> Proposer:
        if number not in self._proposers:
            rules, request = self._asked[number]
            self._proposers[number] = Proposer(rules.load(request))
        return self._proposers[number]

    def tell_faults(self, number: int, results: Sequence[Result], listener: OnFaults) -> None:
        faults = [each for each in results if each.verdict is Verdict.FAILED and each.identity not in self._told]
        self._told.update(fault.identity for fault in faults)
        if faults:
            listener(list(self.proposer(number).with_questions(faults)))

    def __call__(self, job: tuple[int, int, int], progress: Callable[[Any], None] | None) -> Checked:
        number, at, copy = job
        loaded = self.proposer(number).loaded
        tell = partial(self.tell_faults, number, listener=progress) if progress and self._tells_faults else None
        effort = self._effort.for_one_of(len(loaded.variants))
        with monitored(effort.max_memory):
            if copy:
                return check_size(loaded.variants[at], replace(effort, seed=effort.seed + (copy << 32), only_play=True))
            checked = check_size(loaded.variants[at], effort, progress, tell)
            checked = with_smaller_settings(_after_telling(checked, tell), loaded, effort, progress)
            checked = with_unclear(checked, loaded, at, self._effort, progress)
            return _after_telling(checked, tell)


def _after_telling(checked: Checked, tell: OnFaults | None) -> Checked:
    """Questions take time to propose. Neither Ctrl-C nor a lack of memory during that may lose the outcome."""
    try:
        if tell and not checked.interrupted:
            with contextlib.suppress(MemoryError):
                tell(checked.results)
    except KeyboardInterrupt:
        return replace(checked, interrupted=True)
    return checked


def game_report(loaded: Loaded, sizes: Iterable[Coverage], results: Iterable[Result]) -> GameReport:
    request, outline = loaded.request, loaded.rules.outline(loaded.request.choices)
    unchecked, declared = set[int](), set[str]()
    # A call that picks no size would otherwise seem to speak for every number of players.
    if not request.settings and request.size in (None, ALL):
        unchecked = set(player_counts(outline)) - {variant.game.players for variant in loaded.variants}
    if unchecked:
        declared = {common_size(outline, size).values["players"] for size in select(outline, ALL, {})}
    return GameReport(
        loaded.source.path,
        loaded.variants[0].game.title,
        tuple(sizes),
        tuple(results),
        loaded.remarks,
        tracing=_tracing(loaded) if loaded.rules.drafts else None,
        unchecked_players=tuple(sorted(unchecked)),
        sizes_on_request_cover_them=declared >= set(map(str, unchecked)),
        examples_skipped=loaded.examples_skipped,
        digest=loaded.rules.digest,
    )


def _tracing(loaded: Loaded) -> Tracing:
    tracer = loaded.rules.tracer
    steps = tracer.unfounded(loaded.rules.outline(loaded.request.choices))
    return Tracing(
        len(tracer.sentences),
        tuple((each.text, Location(each.file, each.line, 1)) for each in tracer.unformalised()),
        tuple((step.label, Location.of(step.node.span)) for step in steps),
    )

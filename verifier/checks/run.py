"""Checking games: every size of each, and then what holds across its sizes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from verifier.checks.effort import Effort
from verifier.checks.examples import run_examples
from verifier.checks.proposals import with_questions
from verifier.checks.size import Checked, check_size
from verifier.checks.unclear import with_unclear
from verifier.checks.unused import judge_unused
from verifier.compare.versions import common_size
from verifier.explore.search import Progress
from verifier.interpreter.machine import Machine
from verifier.jobs.pool import WorkerPool
from verifier.loading.rules import Loaded, player_counts
from verifier.model.sizes import ALL, select
from verifier.results.places import Location
from verifier.results.verdicts import Coverage, GameReport, Report, Result, Tracing
from verifier.system.memory import allowance, monitored


def check_games(games: Sequence[Loaded], effort: Effort, pool: WorkerPool, progress: Progress | None = None) -> Report:
    """Each size of each game is a job. After Ctrl-C, the report has what was covered."""
    jobs = [(number, at) for number, loaded in enumerate(games) for at in range(len(loaded.variants))]
    work = _Sizes(games, shared_out(effort, pool, len(jobs)))
    with contextlib.closing(pool.run(work, jobs, progress, lambda checked: checked.interrupted)) as outcomes:
        return _assemble(games, outcomes)


def shared_out(effort: Effort, pool: WorkerPool, jobs: int) -> Effort:
    """The effort for each of that many jobs. Left alone, more than two at once could take more memory than is free."""
    at_once = 1 if pool.cluster else min(pool.size, jobs)
    if at_once > 2 and effort.max_memory is None:
        effort = replace(effort, max_memory=allowance(None) * 2 // at_once)
    return replace(effort, threads=pool.threads_each(jobs))


class _Sizes:
    """Checks a size of a game, both given by number. Built games do not pickle, so each process builds its own."""

    def __init__(self, games: Sequence[Loaded], effort: Effort) -> None:
        self._asked = [(loaded.rules, loaded.request) for loaded in games]
        self._built = dict(enumerate(games))
        self._effort = effort

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_built": {}}

    def __call__(self, job: tuple[int, int], progress: Progress | None) -> Checked:
        number, at = job
        if number not in self._built:
            rules, request = self._asked[number]
            self._built[number] = rules.load(request)
        loaded = self._built[number]
        with monitored(self._effort.max_memory):
            checked = check_size(loaded.variants[at], self._effort, progress)
            return with_unclear(checked, loaded, at, self._effort, progress)


def _assemble(games: Sequence[Loaded], outcomes: Iterator[Checked]) -> Report:
    """Takes one outcome for each size of each game, in order."""
    reports = []
    interrupted = False
    for loaded in games:
        done: list[Checked] = []
        extra: list[Result] = []
        try:
            while len(done) < len(loaded.variants) and (checked := next(outcomes, None)):
                done.append(checked)
                interrupted |= checked.interrupted
            for variant in () if interrupted else loaded.for_examples:
                extra += run_examples(variant, Machine(variant.game))
        except KeyboardInterrupt:
            interrupted, outcomes = True, iter(())
        if done:
            results = [result for checked in done for result in checked.results] + extra
            results += judge_unused(loaded.variants, [checked.usage for checked in done])
            results = results if interrupted else list(with_questions(loaded, results))
            reports.append(game_report(loaded, (checked.coverage for checked in done), results))
    return Report(tuple(reports), interrupted)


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
    )


def _tracing(loaded: Loaded) -> Tracing:
    tracer = loaded.rules.tracer
    steps = tracer.unfounded(loaded.rules.outline(loaded.request.choices))
    return Tracing(
        len(tracer.sentences),
        tuple((each.text, Location(each.file, each.line, 1)) for each in tracer.unformalised()),
        tuple((step.label, Location.of(step.node.span)) for step in steps),
    )

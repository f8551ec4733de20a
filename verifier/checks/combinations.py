"""`--all-readings`: checking a game under each other reading and each pair of them, and finding whom to blame."""

from __future__ import annotations

import contextlib
import itertools
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from verifier.checks.effort import Effort
from verifier.checks.run import OnFaults, game_report, shared_out
from verifier.checks.size import check_size
from verifier.compare.versions import position_bits
from verifier.errors import Code, RulesError
from verifier.explore.search import Progress
from verifier.jobs.pool import WorkerPool
from verifier.loading import readings
from verifier.loading.rules import FOR_READERS, Loaded, Request, Variant
from verifier.model import sizes
from verifier.model.game import PropertyKind
from verifier.results.extents import Several, Whole
from verifier.results.facts import Cleared, NotBuilt, OutOfReach
from verifier.results.places import Location
from verifier.results.verdicts import (
    READINGS,
    Coverage,
    Engine,
    Report,
    Result,
    Verdict,
    blank_result,
    named,
)
from verifier.syntax import tree as t

Combination = tuple[tuple[str, str], ...]
"""Questions with the readings that they get in place of their rulings, by name."""

_MANY_SIZES = 100
"""Each combination gets the effort for one of so many."""


@dataclass(frozen=True)
class _Job:
    game: int
    combination: Combination
    request: Request
    only_possible: bool


@dataclass(frozen=True)
class _Tried:
    """Of a combination it keeps only what is needed: there may be thousands."""

    coverage: Coverage | None
    results: tuple[Result, ...]
    possible: frozenset[str | None] = frozenset()
    interrupted: bool = False


def check_all_readings(
    games: Sequence[Loaded], effort: Effort, pool: WorkerPool, progress: Progress | None, on_faults: OnFaults | None
) -> Report:
    """After Ctrl-C, the report has the combinations that were done."""
    groups = [group for number, loaded in enumerate(games) for group in _jobs(number, loaded)]
    jobs = [job for group in groups for job in group]
    work = _CombinationJobs(games, shared_out(effort, pool, len(jobs)))
    blames, interrupted = [_Blame(loaded) for loaded in games], False
    waiting, tried = deque(groups), list[_Tried]()
    try:
        with contextlib.closing(pool.run(work, jobs, None, lambda outcome: outcome.interrupted)) as outcomes:
            for done, (outcome, job) in enumerate(zip(outcomes, jobs, strict=False), 1):
                tried.append(outcome)
                if len(tried) == len(waiting[0]):
                    results, tried = blames[job.game].add(waiting.popleft(), tried), []
                    if on_faults:
                        on_faults([result for result in results if result.verdict is Verdict.FAILED])
                if progress:
                    progress(f"{done:,} of {len(jobs):,} checks: {named(dict(job.combination))}")
    except KeyboardInterrupt:
        interrupted = True
        # Of the rulings, a part is worth showing. Any other combination is judged only as a whole.
        if tried and waiting and not waiting[0][0].combination:
            blames[waiting[0][0].game].add(waiting[0], tried)
    reports = (game_report(each.loaded, each.covered, each.results) for each in blames if each.results)
    return Report(tuple(reports), interrupted)


def combinations(loaded: Loaded) -> tuple[list[Combination], list[Combination]]:
    """Each reading that is not in force, with those that it needs; and each two of them that can go together."""
    questions, choices = loaded.rules.questions, loaded.request.choices
    in_force = loaded.rules.outline(choices).readings
    alone = [
        readings.needs(questions, name, node.name.text)
        for name, question in sorted(questions.items())
        for node in question.readings
        if node.name.text != in_force[name]
    ]
    alone = [each for each in alone if _agree(each, choices.readings)]
    pairs = [a | b for a, b in itertools.combinations(alone, 2) if _agree(a, b)]

    def departures(wanted: list[dict[str, str]]) -> dict[Combination, None]:
        return {tuple(sorted(item for item in each.items() if in_force[item[0]] != item[1])): None for each in wanted}

    singles = departures(alone)
    return list(singles), [pair for pair in departures(pairs) if pair not in singles]


def _agree(ours: Mapping[str, str], theirs: Mapping[str, str]) -> bool:
    return all(theirs.get(question, reading) == reading for question, reading in ours.items())


def _smallest(loaded: Loaded) -> Variant:
    return min(loaded.variants, key=lambda variant: (position_bits(variant.game), variant.game.size == sizes.DEFAULT))


def _jobs(number: int, loaded: Loaded) -> Iterator[list[_Job]]:
    """Those of each combination. The short ones that tell most come first, for the sake of an interrupted run."""
    small, request = _smallest(loaded), loaded.request
    at_full = Request(sizes.DEFAULT, request.settings if request.size is None else {})
    singles, pairs = combinations(loaded)

    def job(combination: Combination, size: Request) -> _Job:
        choices = readings.applying(request.choices, dict(combination))
        return _Job(number, combination, replace(size, choices=choices), size is at_full)

    for combination in ((), *singles):
        at_sizes = [small.request] if small.game.size == sizes.DEFAULT else [small.request, at_full]
        yield [job(combination, size) for size in at_sizes]
    yield from ([job(pair, small.request)] for pair in pairs)


class _CombinationJobs:
    def __init__(self, games: Sequence[Loaded], effort: Effort) -> None:
        self._rules = [loaded.rules for loaded in games]
        self._blanks = [blank_result(_smallest(loaded), READINGS, Whole.DECLARATIONS) for loaded in games]
        self._effort = effort

    def __call__(self, job: _Job, progress: Progress | None) -> _Tried:
        left_out = (*FOR_READERS, t.Example) if job.only_possible else FOR_READERS
        try:
            variant = self._rules[job.game].load(job.request, left_out).variants[0]
        except RulesError as error:
            return _Tried(None, (self._not_built(job, error),))
        if job.only_possible and all(claim.kind is not PropertyKind.POSSIBLE for claim in variant.game.properties):
            return _Tried(None, ())
        effort = replace(self._effort, only_possible=job.only_possible).for_one_of(_MANY_SIZES)
        checked = check_size(variant, effort, progress)
        results = [each for each in checked.results if not job.only_possible or each.check == PropertyKind.POSSIBLE]
        proved = [each for each in results if each.verdict is Verdict.PROVED]
        kept = [each for each in results if not job.combination or each.verdict in (Verdict.FAILED, Verdict.UNDECIDED)]
        possible = frozenset(each.name for each in proved if each.check == PropertyKind.POSSIBLE)
        return _Tried(checked.coverage, tuple(kept), possible, checked.interrupted)

    def _not_built(self, job: _Job, error: RulesError) -> Result:
        """A reading may rule a size out. Any other mistake is its fault."""
        problem = next((each for each in error.problems if each.code is not Code.SETTING), error.problems[0])
        blank = self._blanks[job.game]
        return replace(
            replace(blank, size=sizes.DEFAULT, settings={}, request=Request()) if job.only_possible else blank,
            verdict=Verdict.UNDECIDED if problem.code is Code.SETTING else Verdict.FAILED,
            by=Engine.ANALYSIS,
            fact=NotBuilt(problem.message, problem.hint),
            where=(Location.of(problem.span),) if problem.span else (),
        )


def _fault(result: Result) -> Hashable:
    """What stays the same of a fault when another reading is added."""
    places = frozenset((place.file, place.line) for place in result.where[:1] if not (result.name or result.steps))
    return result.size, result.check, result.name, frozenset(result.steps), places


class _Blame:
    """Puts each fault of a game under the smallest combination that has it. A combination must come after its parts."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.covered: list[Coverage] = []
        """Under the rulings."""
        self.results: list[Result] = []
        self._faults: dict[Combination, set[Hashable]] = {}

    def add(self, jobs: Sequence[_Job], tried: Sequence[_Tried]) -> list[Result]:
        """The faults for which a combination is to blame, or else the verdict that clears it."""
        combination, results = jobs[0].combination, [result for outcome in tried for result in outcome.results]
        parts = (part for count in range(len(combination)) for part in itertools.combinations(combination, count))
        inherited = set().union(*(self._faults.get(part, ()) for part in parts))
        failed = [result for result in results if result.verdict is Verdict.FAILED]
        self._faults[combination] = set(map(_fault, failed))
        if combination:
            own = [result for result in failed if _fault(result) not in inherited]
            # What can happen at full size is not made impossible by a reading; the small size lacks the room for it.
            at_full_size = tried[-1].possible if jobs[-1].only_possible else frozenset()
            cramped = [result for result in own if isinstance(result.fact, OutOfReach) and result.name in at_full_size]
            results = [replace(result, readings=dict(combination)) for result in own if result not in cramped]
            results = results or [_verdict(self.loaded, combination, tried, cramped)]
        else:
            self.covered = [outcome.coverage for outcome in tried if outcome.coverage]
        self.results += results
        return results


def _verdict(loaded: Loaded, combination: Combination, tried: Sequence[_Tried], cramped: Sequence[Result]) -> Result:
    results = [result for outcome in tried for result in outcome.results]
    undecided = [result for result in results if result.verdict is Verdict.UNDECIDED]
    fact = Cleared(
        inherits_faults=any(result.verdict is Verdict.FAILED and result not in cramped for result in results),
        undecided=tuple(r.fact if isinstance(r.fact, NotBuilt) else r.name or r.check for r in undecided),
        cramped=tuple(str(result.name) for result in cramped),
        small_size=(small := _smallest(loaded)).game.size,
    )
    extent = Several(tuple((each.coverage.label, each.coverage.extent) for each in tried if each.coverage))
    return replace(
        blank_result(small, READINGS, extent),
        name=named(dict(combination)),
        verdict=Verdict.UNDECIDED if undecided else Verdict.PROVED,
        fact=fact,
        request=replace(small.request, choices=readings.applying(small.request.choices, dict(combination))),
        readings=dict(combination),
    )

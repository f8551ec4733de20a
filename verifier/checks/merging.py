"""Adding to the outcome of one size what another job has found there by playing."""

from __future__ import annotations

from dataclasses import replace

from verifier.checks.size import Checked
from verifier.errors import InternalError
from verifier.results.extents import Explored
from verifier.results.facts import Simple
from verifier.results.verdicts import Result, Verdict


def merged(ours: Checked, theirs: Checked) -> Checked:
    results = list(ours.results)
    for result in (each for each in theirs.results if each.play is not None and not ours.coverage.complete):
        same = [each for each in results if (each.check, each.name) == (result.check, result.name)]
        if result.fact is Simple.SHOWN_BY_A_PLAY:
            results = [result if each in same and each.verdict is Verdict.UNDECIDED else each for each in results]
        elif result.verdict is not Verdict.PROVED and not any(
            each.identity == result.identity and each.verdict is result.verdict for each in same
        ):
            results = _with_fault(results, same, result)
    extent, more = ours.coverage.extent, theirs.coverage.extent
    if isinstance(extent, Explored) and isinstance(more, Explored):
        totals = {name: getattr(extent, name) + getattr(more, name) for name in ("games", "guided", "steps")}
        extent = extent._replace(**totals)
        results = [replace(each, extent=extent) if isinstance(each.extent, Explored) else each for each in results]
    usage = replace(ours.usage, reached={**theirs.usage.reached, **ours.usage.reached})
    return Checked(replace(ours.coverage, extent=extent), tuple(results), usage, ours.interrupted or theirs.interrupted)


def _with_fault(results: list[Result], same: list[Result], fault: Result) -> list[Result]:
    if any(each.verdict is Verdict.PROVED and each.fact is not Simple.SHOWN_BY_A_PLAY for each in same):
        raise InternalError(f"a play shows what has been ruled out: {fault.title}")
    # An accepted finding leaves open whether there are others.
    outdated = [
        each for each in same if fault.verdict is Verdict.FAILED and each.verdict in (Verdict.UNDECIDED, Verdict.PROVED)
    ]
    place = results.index(same[0]) if same else len(results)
    return [each for each in (*results[:place], fault, *results[place:]) if each not in outdated]

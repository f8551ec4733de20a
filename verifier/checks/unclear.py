"""The finding `unclear`: a question has no ruling, and its readings differ in some play."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from dataclasses import replace

from verifier.checks.effort import Effort
from verifier.checks.size import Checked
from verifier.compare.differences import Compared, Difference, Likeness
from verifier.compare.likeness import Budget, compare
from verifier.compare.versions import GameCache, common_size, is_open, versions_of
from verifier.errors import listed
from verifier.explore.search import Progress
from verifier.loading.rules import Loaded
from verifier.model import sizes
from verifier.model.game import FindingKind
from verifier.results.verdicts import Engine, Location, Result, Shortage, Story, Verdict, blank_result
from verifier.syntax import tree as t
from verifier.system.memory import collector_paused


def with_unclear(checked: Checked, loaded: Loaded, at: int, effort: Effort, progress: Progress | None) -> Checked:
    """The outcome of the size with that number, and its verdicts on `unclear`."""
    variant = loaded.variants[at]
    blank = blank_result(variant, FindingKind.UNCLEAR.value, "every question")
    accepts = [accept for accept in variant.game.accepts if accept.kind is FindingKind.UNCLEAR]
    results, usage = list[Result](), checked.usage
    wanted = [question for _, question in sorted(loaded.rules.questions.items()) if is_open(question, loaded.request)]
    outcomes = _compared(loaded, at, wanted, Budget(effort.max_positions, effort.seed), progress)
    interrupted, coverage, covered = checked.interrupted, checked.coverage, []
    for question in wanted:
        name = question.name.text
        own = replace(blank, name=name, where=(Location.of(question.span),))
        try:
            compared = Compared(Likeness.UNDECIDED, "") if interrupted else next(outcomes)
        except KeyboardInterrupt:
            interrupted, compared = True, Compared(Likeness.UNDECIDED, "")
        if compared.out_of_memory:
            coverage = replace(coverage, shortages=coverage.shortages | {Shortage.MEMORY})
        covered.append(listed(each.covered for each in (*compared.sizes, *compared.looked_at)) or "nothing")
        own = replace(own, covered=covered[-1])
        if compared.difference:
            own = _failed(own, compared.difference, name)
            if matching := [accept for accept in accepts if accept.sites <= {name}]:
                own = replace(own, verdict=Verdict.ACCEPTED, message=f"{own.message}. Accepted: {matching[0].reason}")
                used = {("accept", str(each.span)): Engine.SEARCH for each in matching}
                usage = replace(usage, reached={**usage.reached, **used})
            results.append(own)
        elif compared.verdict is Likeness.UNDECIDED:
            message = f"`{name}` has no ruling; no play that was tried tells its readings apart"
            results.append(replace(own, message=f"{message}. `ruleproof questions` says how far that holds"))
    if all(result.verdict is not Verdict.UNDECIDED for result in results):
        usage = replace(usage, decided=usage.decided | {FindingKind.UNCLEAR})
    if not wanted:
        results.append(replace(blank, verdict=Verdict.PROVED, by=Engine.ANALYSIS, message="no question is left open"))
    elif not results:
        message = "the readings of each question that has no ruling are the same"
        results.append(replace(blank, verdict=Verdict.PROVED, covered="; ".join(covered), message=message))
    findings = sum(result.name is None for result in checked.results)
    every = (*checked.results[:findings], *results, *checked.results[findings:])
    return replace(checked, coverage=coverage, results=every, usage=usage, interrupted=interrupted)


def _compared(
    loaded: Loaded, at: int, questions: list[t.Question], budget: Budget, progress: Progress | None
) -> Iterator[Compared]:
    gc.collect()  # The positions of the search are to make room first.
    request, cache = loaded.request, GameCache()
    outline = loaded.rules.outline(request.choices)
    size = common_size(outline, sizes.select(outline, request.size, request.settings)[at])
    for question in questions:
        with collector_paused():
            compared = compare(cache, versions_of(loaded.rules, question.name.text, request), [size], budget, progress)
        yield compared


def _failed(blank: Result, difference: Difference, name: str) -> Result:
    first, second = difference.branches
    details = [
        f"With `{branch.name}`: {'. '.join((*(beat.text for beat in branch.beats[:4]), *branch.facts))}."
        for branch in difference.branches
    ]
    hint = f'Add a line such as `ruling {first.name} because "..."`. `ruleproof questions` shows how often it matters.'
    played = first if first.play is not None else second
    request = replace(blank.request, choices=played.request.choices)
    return replace(
        blank,
        verdict=Verdict.FAILED,
        by=Engine.SEARCH if difference.shortest else Engine.RANDOM_PLAY,
        message=f"`{name}` has no ruling, and its readings `{first.name}` and `{second.name}` differ",
        play=played.play,
        shortest=difference.shortest,
        flags=request.flags,
        request=request,
        story=Story(beats=difference.beats, details=tuple(details), hint=hint),
    )

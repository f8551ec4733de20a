"""The finding `unclear`: a question has no ruling, and its readings differ in some play."""

from __future__ import annotations

import gc
import math
from collections.abc import Iterator
from dataclasses import replace

from verifier.checks.effort import Effort
from verifier.checks.size import Checked
from verifier.compare.versions import GameCache, Version, common_size, is_open
from verifier.explore.search import Progress
from verifier.loading import readings
from verifier.loading.rules import Loaded
from verifier.model import sizes
from verifier.model.game import FindingKind
from verifier.model.readings import Choices
from verifier.results.comparisons import Compared, Difference, Likeness
from verifier.results.extents import NOTHING, Extent, Several, Whole
from verifier.results.facts import Shortage, Simple
from verifier.results.places import Location, Quote
from verifier.results.verdicts import Engine, Result, Story, Verdict, blank_result
from verifier.syntax import tree as t
from verifier.system.memory import collector_paused

_MOST_ANSWERS = 16


def with_unclear(checked: Checked, loaded: Loaded, at: int, effort: Effort, progress: Progress | None) -> Checked:
    """The outcome of the size with that number, and its verdicts on `unclear`."""
    variant = loaded.variants[at]
    blank = blank_result(variant, FindingKind.UNCLEAR.value, Whole.QUESTIONS)
    accepts = [accept for accept in variant.game.accepts if accept.kind is FindingKind.UNCLEAR]
    results, usage = list[Result](), checked.usage
    wanted = [question for _, question in sorted(loaded.rules.questions.items()) if is_open(question, loaded.request)]
    outcomes = _compared(loaded, at, wanted, effort, progress)
    interrupted, coverage, extents = checked.interrupted, checked.coverage, list[Extent]()
    for question in wanted:
        name = question.name.text
        own = replace(blank, name=name, where=(Location.of(question.span),), quotes=(Quote(name, question.text.text),))
        try:
            compared = Compared(Likeness.UNDECIDED) if interrupted else next(outcomes)
        except KeyboardInterrupt:
            interrupted, compared = True, Compared(Likeness.UNDECIDED)
        if compared.out_of_memory:
            coverage = replace(coverage, shortages=coverage.shortages | {Shortage.MEMORY})
        extents.append(next((each.extent for each in (*compared.sizes, *compared.looked_at)), NOTHING))
        own = replace(own, extent=extents[-1])
        if compared.difference:
            own = _failed(own, compared.difference)
            if matching := [accept for accept in accepts if accept.sites <= {name}]:
                own = replace(own, verdict=Verdict.ACCEPTED, accepted_because=matching[0].reason)
                used = {("accept", str(each.span)): Engine.SEARCH for each in matching}
                usage = replace(usage, reached={**usage.reached, **used})
            results.append(own)
        elif compared.verdict is Likeness.UNDECIDED:
            results.append(replace(own, fact=Simple.READINGS_NOT_TOLD_APART))
    if all(result.verdict is not Verdict.UNDECIDED for result in results):
        usage = replace(usage, decided=usage.decided | {FindingKind.UNCLEAR})
    if not wanted:
        results.append(replace(blank, verdict=Verdict.PROVED, by=Engine.ANALYSIS, fact=Simple.NO_OPEN_QUESTION))
    elif not results:
        results.append(replace(blank, verdict=Verdict.PROVED, extent=Several(tuple((None, each) for each in extents))))
    findings = sum(result.name is None for result in checked.results)
    every = (*checked.results[:findings], *results, *checked.results[findings:])
    return replace(checked, coverage=coverage, results=every, usage=usage, interrupted=interrupted)


def _compared(
    loaded: Loaded, at: int, questions: list[t.Question], effort: Effort, progress: Progress | None
) -> Iterator[Compared]:
    from verifier.compare.likeness import Budget, compare  # Most games have no open question.

    budget = Budget(effort.max_positions, effort.seed)
    gc.collect()  # The positions of the search are to make room first.
    request, cache = loaded.request, GameCache()
    outline = loaded.rules.outline(request.choices)
    size = common_size(outline, sizes.select(outline, request.size, request.settings)[at])
    names = [question.name.text for question in questions]
    for name in names:
        compared = Compared(Likeness.SAME)
        for count, versions in enumerate(_to_compare(loaded, name, [other for other in names if other != name])):
            with collector_paused():
                latest = (
                    compare(cache, versions, [size], budget, progress) if versions else Compared(Likeness.UNDECIDED)
                )
            compared = compared if count and latest.verdict is Likeness.SAME else latest
            if latest.verdict is not Likeness.SAME:
                break
        yield compared


def _to_compare(loaded: Loaded, question: str, other_open: list[str]) -> Iterator[list[Version]]:
    """Its readings, also with each way to answer the other open questions. An empty list says there are too many."""
    rules, choices, done = loaded.rules, loaded.request.choices, list[dict[str, Choices]]()
    is_too_many = math.prod(len(rules.questions[other].readings) for other in other_open) > _MOST_ANSWERS
    for given in (choices, *(() if is_too_many else readings.answers(rules.questions, other_open, choices))):
        for own in (each(rules.questions, question, given) for each in (readings.versions, readings.ready_versions)):
            if len(own) > 1 and own not in done:
                done.append(own)
                yield [Version(reading, rules, each, question) for reading, each in own.items()]
    if is_too_many:
        yield []


def _failed(blank: Result, difference: Difference) -> Result:
    played = next(branch for branch in difference.branches if branch.play is not None)
    return replace(
        blank,
        verdict=Verdict.FAILED,
        by=Engine.SEARCH if difference.shortest else Engine.RANDOM_PLAY,
        fact=difference,
        play=played.play,
        shortest=difference.shortest,
        request=replace(blank.request, choices=played.request.choices),
        story=Story(difference.steps),
    )

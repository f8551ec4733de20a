"""The reports of `questions` and `diff`, for a terminal and as JSON."""

from __future__ import annotations

import itertools
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from verifier.errors import at_most, counted, listed
from verifier.report import extents, traits
from verifier.report.data import document, place
from verifier.report.faults import replay_command
from verifier.report.layout import WIDTH, columns, told, wrapped
from verifier.results.comparisons import (
    Answer,
    Answers,
    Branch,
    Compared,
    ComparedSize,
    Difference,
    Frequency,
    Likeness,
)
from verifier.results.places import ToldStep

_SHARED_STEPS, _OWN_STEPS = 12, 6
_COLUMN = (WIDTH - 7) // 2


def worded(compared: Compared) -> Compared:
    """With its `message`, and the words of its sizes and its difference."""
    if difference := compared.difference:
        difference = worded_difference(difference)
        message = difference.message
    elif compared.verdict is Likeness.UNDECIDED:
        message = "no difference was found, and none ruled out"
    elif compared.sizes:
        message = f"no play tells them apart at {listed(size.label for size in compared.sizes)}"
        if compared.both_stop:
            message += "; some plays stop at a fault in both"
    else:
        message = "it has only one reading"
    sizes, looked_at = (tuple(map(_worded_size, each)) for each in (compared.sizes, compared.looked_at))
    return replace(compared, message=message, sizes=sizes, looked_at=looked_at, difference=difference)


def worded_difference(difference: Difference) -> Difference:
    branches = (replace(each, flags=each.request.flags, facts=traits.of_branch(each)) for each in difference.branches)
    return replace(difference, message=traits.ASPECTS[difference.aspect], branches=tuple(branches))


def worded_answer(answer: Answer) -> Answer:
    frequency = answer.frequency and replace(answer.frequency, size=_worded_size(answer.frequency.size))
    return replace(answer, compared=worded(answer.compared), frequency=frequency)


def worded_answers(answers: Answers) -> Answers:
    return replace(answers, questions=tuple(map(worded_answer, answers.questions)))


def _worded_size(size: ComparedSize) -> ComparedSize:
    return replace(size, covered=extents.covered(size.extent))


def latest(answers: Answers) -> list[str]:
    """The answer that has just come, or a heading before the first."""
    return (
        list(_answer(answers.questions[-1]))
        if answers.questions
        else [f"Comparing the readings of {answers.title} ..."]
    )


def diff(compared: Compared, replayable: Sequence[bool] = (True, True)) -> str:
    if compared.difference:
        head = f"The game has changed: {compared.message}."
        return "\n".join((head, *_difference(compared, compared.difference, {}, replayable)))
    head = "No change at the sizes that could be searched." if compared.looked_at else "The game is the same."
    return "\n".join((head if compared.verdict is Likeness.SAME else "No change was found.", *_no_difference(compared)))


def _answer(answer: Answer) -> Iterator[str]:
    yield from wrapped(f"{answer.name}: {answer.text}", 0)
    ruled = f"The ruling is `{answer.ruling}`." if answer.ruling else "It has no ruling."
    yield f"  {answer.where}. {ruled}"
    compared = answer.compared
    if not compared.difference:
        if compared.verdict is Likeness.UNDECIDED:
            yield "  Undecided: no difference was found, and none ruled out."
        else:
            yield "  The readings are the same." if compared.sizes else "  It has only one reading."
        yield from _no_difference(compared)
        return
    if frequency := answer.frequency:
        first = next(iter(answer.readings))
        games = f"{frequency.size.covered} under `{first}`, at the size {frequency.size.label}"
        yield from wrapped(f"The readings part in {share_of_games(frequency)} of {games}.", 2, 0)
    yield from _difference(compared, compared.difference, answer.readings, (True, True))


def _no_difference(compared: Compared) -> Iterator[str]:
    for head, sizes in (("Proved the same", compared.sizes), ("Looked at, with nothing proved", compared.looked_at)):
        if sizes:
            yield f"  {head}:"
        for covered, alike in itertools.groupby(sizes, key=lambda each: each.covered):
            yield from wrapped(f"{listed(each.label for each in alike)}: {covered}", 4)
    if compared.both_stop:
        yield "  Some plays stop at a fault in both. `check` shows where."


def _difference(
    compared: Compared, difference: Difference, said: Mapping[str, str], replayable: Sequence[bool]
) -> Iterator[str]:
    size, steps = f"at the size {compared.sizes[0].label}", difference.steps[-_SHARED_STEPS:]
    yield ""
    if difference.play or steps:
        first = next((step.number for step in steps if step.number), 1)
        kind = "Shortest play" if difference.shortest else "A play found at random"
        yield f"  {kind} {size}, from step {first} on:" if first > 1 else f"  {kind} {size}:"
        yield from told(steps, 4)
    else:
        yield f"  Right at the start, {size}:"
    yield ""
    yield from side_by_side(difference, said, 4)
    yield ""
    for branch, wanted in zip(difference.branches, replayable, strict=True):
        if branch.play is not None and wanted:
            yield f"  Replay {branch.name}: {replay_command(branch.game, branch.flags, branch.play)}"


def side_by_side(difference: Difference, said: Mapping[str, str], indent: int) -> Iterator[str]:
    a, b = difference.branches

    def rows(left: Sequence[str], right: Sequence[str]) -> Iterator[str]:
        cells = ([row for text in texts for row in _cell(text)] for texts in (left, right))
        for ours, theirs in itertools.zip_longest(*cells, fillvalue=""):
            yield f"{'':{indent}}{ours:<{_COLUMN}} | {theirs}".rstrip()

    yield from rows(*([f"{each.name}: {said[each.name]}" if said.get(each.name) else each.name] for each in (a, b)))
    yield f"{'':{indent}}{'':-<{_COLUMN}}-+-{'':-<{_COLUMN}}"
    yield from rows(_steps(a.steps), _steps(b.steps))
    for ours, theirs in zip(a.facts, b.facts, strict=True):
        yield from rows([ours], [theirs])


def _cell(text: str) -> list[str]:
    indent = " " * (len(text) - len(text.lstrip()) + 2)
    return textwrap.wrap(text[:600], _COLUMN, subsequent_indent=indent, break_on_hyphens=False)


def _steps(steps: Sequence[ToldStep]) -> list[str]:
    lines = (f"{step.number}. {step.text}" if step.number else step.text for step in steps)
    return at_most(lines, _OWN_STEPS, "... and {} more steps")


def _percent(share: float) -> str:
    """Only none and all are shown as 0% and 100%."""
    return f"{share:.0%}" if share in (0, 1) or 0.01 <= share <= 0.99 else f"{min(max(share, 0.001), 0.999):.1%}"


def share_of_games(frequency: Frequency) -> str:
    return f"{_percent(frequency.share)} ({_percent(frequency.interval[0])} to {_percent(frequency.interval[1])})"


def overview(answers: Answers, interrupted: bool) -> Iterator[str]:
    if not answers.questions:
        yield "Interrupted." if interrupted else f"{answers.title} ({answers.game}) has no questions."
        return
    yield f"{answers.title} ({answers.game})"
    table = [("question", "readings", "share of games", "games", "players", "ruling")]
    for answer in answers.questions:
        frequency, ruling = answer.frequency, answer.ruling or ("none: unclear" if answer.unclear else "none")
        share = (
            (share_of_games(frequency), f"{frequency.games:,}", str(frequency.size.settings["players"]))
            if frequency
            else ("",) * 3
        )
        table.append((answer.name, answer.compared.verdict, *share, ruling))
    yield from columns(table)
    for answer in answers.questions:
        if answer.compared.verdict is Likeness.SAME and answer.compared.sizes:
            yield from wrapped(f"{answer.name}: {answer.compared.message}.", 2)
    counts = Counter(answer.compared.verdict for answer in answers.questions)
    totals = ", ".join(
        "1 differs" if verdict is Likeness.DIFFER and count == 1 else f"{count} {verdict}"
        for verdict in Likeness
        if (count := counts[verdict])
    )
    line = f"{counted(counts.total(), 'question')}: {totals}."
    if unclear := sum(answer.unclear for answer in answers.questions):
        line += f" {unclear} {'needs' if unclear == 1 else 'need'} a ruling."
    yield from ("", f"Interrupted. {line}" if interrupted else line)


# ---- JSON


def questions_data(answers: Answers, interrupted: bool) -> str:
    content = {"game": answers.game, "questions": list(map(_answer_data, answers.questions))}
    return document(content | {"interrupted": interrupted})


def diff_data(compared: Compared) -> str:
    return document(_compared_data(compared))


def _answer_data(answer: Answer) -> dict[str, Any]:
    frequency = answer.frequency
    return {
        "name": answer.name,
        "text": answer.text,
        "where": [place(answer.where)],
        "readings": list(answer.readings),
        "ruling": answer.ruling,
        "unclear": answer.unclear,
        **_compared_data(answer.compared),
        "share_of_games": frequency and frequency.share,
        "interval": frequency and frequency.interval,
        "games": frequency.games if frequency else 0,
        "played_at": frequency and _size_data(frequency.size),
    }


def _compared_data(compared: Compared) -> dict[str, Any]:
    difference = compared.difference
    return {
        "verdict": compared.verdict,
        "message": compared.message,
        "sizes": list(map(_size_data, compared.sizes)),
        "looked_at": list(map(_size_data, compared.looked_at)),
        "play": difference and difference.play,
        "shortest": bool(difference and difference.shortest),
        "branches": list(map(_branch_data, difference.branches)) if difference else [],
    }


def _size_data(size: ComparedSize) -> dict[str, Any]:
    return {"size": size.size, "settings": dict(size.settings), "covered": size.covered}


def _branch_data(branch: Branch) -> dict[str, Any]:
    return {"name": branch.name, "game": branch.game, "flags": branch.flags, "play": branch.play, "facts": branch.facts}

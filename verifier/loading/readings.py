"""The choices of readings under which the readings of a question are set side by side."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

from verifier.model.readings import Choices
from verifier.syntax import tree as t


def needs(questions: Mapping[str, t.Question], question: str, reading: str) -> dict[str, str]:
    """The reading itself and all that it builds on, however indirectly."""
    found = {question: reading}
    waiting = [question]
    while waiting:
        name = waiting.pop()
        for node in questions[name].readings if name in questions else ():
            for need in node.needs if node.name.text == found[name] else ():
                if need.question.text not in found:
                    found[need.question.text] = need.reading.text
                    waiting.append(need.question.text)
    return found


def applying(choices: Choices, readings: Mapping[str, str]) -> Choices:
    without = tuple(question for question in choices.without if question not in readings)
    return Choices({**choices.readings, **readings}, without, choices.as_written)


def ruling(question: t.Question) -> str | None:
    return question.ruling.reading.text if question.ruling else None


def versions(questions: Mapping[str, t.Question], question: str, choices: Choices) -> dict[str, Choices]:
    """The choices for each reading, first the one in force. What any of them needs is applied to all, if it can be."""
    first = choices.readings.get(question) or ruling(questions[question])
    names = sorted((node.name.text for node in questions[question].readings), key=lambda name: name != first)
    own = {name: needs(questions, question, name) for name in names}
    common = {other: reading for name in reversed(names) for other, reading in own[name].items()}

    return {name: applying(choices, _not_in_force(questions, common | own[name], choices)) for name in names}


def ready_versions(questions: Mapping[str, t.Question], question: str, choices: Choices) -> dict[str, Choices]:
    """The choices for those of its readings that need no other question to be answered otherwise."""
    own = {name: needs(questions, question, name) for name in versions(questions, question, choices)}
    missing = {name: _not_in_force(questions, own[name], choices) for name in own}
    return {name: applying(choices, missing[name]) for name in own if missing[name].keys() <= {question}}


def answers(questions: Mapping[str, t.Question], open_: Sequence[str], choices: Choices) -> Iterator[Choices]:
    """Each way to pick a reading of all these questions. One that is picked brings what it needs."""
    own = ([needs(questions, name, node.name.text) for node in questions[name].readings] for name in open_)
    for picks in itertools.product(*own):
        every = {question: reading for pick in picks for question, reading in pick.items()}
        if all(pick.items() <= every.items() for pick in picks):
            yield applying(choices, _not_in_force(questions, every, choices))


def _not_in_force(questions: Mapping[str, t.Question], wanted: Mapping[str, str], choices: Choices) -> dict[str, str]:
    def in_force(question: str) -> str | None:
        lifted = choices.as_written or question in choices.without or question not in questions
        return choices.readings.get(question, None if lifted else ruling(questions[question]))

    return {question: reading for question, reading in wanted.items() if reading != in_force(question)}

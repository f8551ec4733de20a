"""The choices of readings under which the readings of a question are set side by side."""

from __future__ import annotations

from collections.abc import Mapping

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

    def in_force(other: str, reading: str) -> bool:
        lifted = choices.as_written or other in choices.without or other not in questions
        return reading == choices.readings.get(other, None if lifted else ruling(questions[other]))

    return {
        name: applying(choices, {q: r for q, r in (common | own[name]).items() if not in_force(q, r)}) for name in names
    }

"""A game's questions, as its players meet them: answered, changed by a house rule, or still open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from verifier.book import document as d
from verifier.book.english import English
from verifier.book.nouns import sentence, spaced
from verifier.model.game import Game
from verifier.model.manual import Topic
from verifier.model.readings import Choices
from verifier.syntax import tree as t

_A_PAGEFUL = 20


def open_questions(game: Game, choices: Choices) -> list[t.Question]:
    """A ruling that is off because it needs another reading leaves nothing open: its question does not arise."""
    return [
        question
        for question in game.manual.outline.all(t.Question)
        if question.name.text not in choices.readings
        and (question.ruling is None or choices.as_written or question.name.text in choices.without)
    ]


class Questions:
    def __init__(self, game: Game, english: English, choices: Choices, frequency: Mapping[str, float]) -> None:
        self._game, self._english = game, english
        self.every = sorted(game.manual.outline.all(t.Question), key=lambda q: -frequency.get(q.name.text, 0))
        self._open = open_questions(game, choices)
        self.departures = [
            question
            for question in self.every
            if (reading := self.applied(question))
            and not (question.ruling and question.ruling.reading.text == reading.name.text)
        ]

    def text(self, words: Iterable[t.Words]) -> str:
        return " ".join(self._english.text(self._game.manual.read_text(each)) for each in words)

    def says(self, reading: t.Reading) -> str:
        return self.text(reading.notes.sentences) or sentence(spaced(reading.name.text))

    def applied(self, question: t.Question) -> t.Reading | None:
        name = self._game.manual.outline.readings[question.name.text]
        return next((reading for reading in question.readings if reading.name.text == name), None)

    def _answered(self, questions: Iterable[t.Question]) -> tuple[d.Paragraph, ...]:
        return tuple(d.Paragraph(self.says(r), self.text([q.text])) for q in questions if (r := self.applied(q)))

    def answer(self, name: str) -> list[d.Block]:
        """One answer, to stand beside the rule that raises it."""
        return list(self._answered(question for question in self.every if question.name.text == name))

    def house_rules(self) -> list[d.Block]:
        items = self._answered(self.departures)
        return [d.Box("house", "House rules", "What is different in this edition", items)] if items else []

    def chapter(self, is_placed: Callable[[Topic], bool]) -> list[d.Block]:
        items = self._answered(q for q in self.every if not is_placed(Topic("question", q.name.text)))
        blocks: list[d.Block] = [d.Answers(items)] if items else []
        for question in (question for question in self.every if question in self._open):
            ways = d.Items(tuple(d.Paragraph(self.says(reading)) for reading in question.readings))
            blocks.append(d.Box("hole", "Not settled", self.text([question.text]), (ways,)))
        return [d.Heading(1, "Questions and answers", own_page=len(items) >= _A_PAGEFUL), *blocks] if blocks else []

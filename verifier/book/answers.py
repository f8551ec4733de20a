"""A game's questions, as its players meet them: answered, changed by a house rule, or still open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from verifier.book import document as d
from verifier.book.contents import Contents, Part
from verifier.book.english import English
from verifier.book.nouns import sentence, spaced
from verifier.book.origins import Ruled
from verifier.book.styled import Sign
from verifier.model.game import Game
from verifier.model.manual import Topic
from verifier.model.outline import matches
from verifier.model.readings import Choices
from verifier.syntax import tree as t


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
        self._game, self._english, self._say = game, english, english.say
        self.every = sorted(game.manual.outline.all(t.Question), key=lambda q: -frequency.get(q.name.text, 0))
        self._open = open_questions(game, choices)
        by_question = {ruled.question: ruled for ruled in english.origins.rulings}
        self._ruled = {question: by_question[question] for question in self.every if question in by_question}
        self.house = [
            ruled
            for question, ruled in self._ruled.items()
            if not (question.ruling and question.ruling.reading.text == ruled.reading.name.text)
        ]

    def text(self, words: Iterable[t.Words]) -> str:
        return " ".join(self._english.paragraphs(self._english.notes_of(words)))

    def says(self, reading: t.Reading) -> str:
        return self.text(reading.notes.sentences) or sentence(spaced(reading.name.text))

    def applied(self, question: t.Question) -> t.Reading | None:
        return self._ruled[question].reading if question in self._ruled else None

    def _answered(self, rulings: Iterable[Ruled]) -> tuple[d.Paragraph, ...]:
        """Every answer is a ruling, so only one that departs from the original has a sign."""
        paragraphs = []
        for ruled in rulings:
            departs = self._english.origins.has_draft and ruled.sign is Sign.DEPARTURE
            answer = self.says(ruled.reading) + (ruled.sign if departs else "")
            paragraphs.append(d.Paragraph(answer, self.text([ruled.question.text])))
        return tuple(paragraphs)

    def answer(self, name: str) -> list[d.Block]:
        """One answer, to stand beside the rule that raises it."""
        return list(self._answered(ruled for ruled in self._ruled.values() if ruled.question.name.text == name))

    def house_rules(self) -> list[d.Block]:
        items = self._answered(self.house)
        return (
            [d.Box("house", self._say("House rules"), self._say("What is different in this edition"), items)]
            if items
            else []
        )

    def chapter(self, contents: Contents) -> list[d.Block]:
        """Under the headings of the rules that raise them. What those rules have answered is left out."""
        topics: dict[Part | None, list[Ruled]] = {part: [] for part in (*contents.topics(), None)}
        for question, ruled in self._ruled.items():
            if not self._is_in_the_rules(ruled) and not contents.is_placed(Topic("question", question.name.text)):
                topics[next(self._topics_of(question, contents), None)].append(ruled)
        blocks: list[d.Block] = []
        for part, rulings in topics.items():
            if rulings and (part or blocks):
                blocks.append(d.Heading(2, part.title if part else self._say("Other questions")))
            blocks += [d.Entries(self._answered(rulings))] if rulings else []
        for question in (question for question in self.every if question in self._open):
            ways = d.Items(tuple(d.Paragraph(self.says(reading)) for reading in question.readings))
            blocks.append(d.Box("hole", self._say("Not settled"), self.text([question.text]), (ways,)))
        return [d.Heading(1, self._say("Questions and answers")), *blocks] if blocks else []

    def _is_in_the_rules(self, ruled: Ruled) -> bool:
        """It has a sentence of its own there, or one stands there that another reading would drop or reword."""
        others = (reading for reading in ruled.question.readings if reading is not ruled.reading)
        for change in (change for reading in others for change in reading.changes):
            rewords = isinstance(change, t.Replace) and change.new.notes.sentences
            if rewords or isinstance(change, t.Remove):
                nodes = (entry.node for entry in matches(self._game.manual.outline.entries, change.target))
                if any(isinstance(node, t.Step) and node.notes.sentences for node in nodes):
                    return True
        return bool(ruled.sentences)

    def _topics_of(self, question: t.Question, contents: Contents) -> Iterator[Part]:
        """Where the steps and phases are printed that any of its readings changes."""
        phases = {phase.head.name: phase for phase in self._game.phases}
        for node in t.walk(question.readings):
            home = None
            if isinstance(node, t.Reference):
                steps = (step for phase in phases.values() for step in phase.steps if step.label == node.text)
                home = next(map(contents.home, steps), None)
            name = node.phase if isinstance(node, t.Reference) else node.name if isinstance(node, t.PhasePart) else None
            if not home and name and name.text in phases:
                home = contents.phase_home(phases[name.text].head)
            if home:
                yield contents.topic_of(home)

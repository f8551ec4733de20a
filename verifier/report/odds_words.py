"""What the page of odds calls figures and settings: the words of the game, and none of the names of its file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from verifier.book import styled
from verifier.book.english import English
from verifier.book.nouns import capital, spaced
from verifier.errors import listed
from verifier.interpreter import words
from verifier.interpreter.machine import Machine
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Game, Property
from verifier.model.values import NONE, Value, show
from verifier.odds.results import Figure, Odds
from verifier.report.odds import Run
from verifier.syntax import tree as t

_BUILT_IN = {"no_winner": "Nobody wins", "never_ends": "The game never ends", "length": "Length of a game"}


class _WordedRun(Run):
    @property
    def label(self) -> str:
        return ", ".join(map(_together, self.point.items()))


def _together(pair: tuple[str, str]) -> str:
    """A question with its answer, or a setting with its value."""
    return (" " if pair[0].endswith("?") else ": ").join(pair)


class Wording:
    """`games` has the game of each run."""

    def __init__(self, games: Sequence[Game]) -> None:
        self._game, self._english = games[0], English(Machine(games[0]))
        self._titles: dict[str, str] = {}
        self._cases: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        for game in games:
            english = English(machine := Machine(game))
            for quantity in game.quantities:
                label = quantity.notes.label
                self._titles[quantity.name] = capital(self._text(english, label) if label else spaced(quantity.name))
                for case in quantity.cases:
                    name = words.named(quantity.name, case, quantity.parameters)
                    self._cases[name] = _case(game, english, quantity, case)
                    if label and any(not isinstance(part, str | ir.Const) for part in label):
                        bound = dict(zip(quantity.parameters, case, strict=True))
                        self._labels[name] = capital(words.fill(machine, label, machine.frame.blank, bound))

    def title(self, figure: Figure) -> str:
        """Of all the figures of its family."""
        return self._titles.get(figure.family) or _BUILT_IN.get(figure.family, "Wins")

    def case(self, figure: Figure) -> str:
        """What tells it from the others of its family."""
        if figure.name in self._cases:
            return self._cases[figure.name] or self.title(figure)
        return f"Player {figure.arguments}" if figure.arguments else self.title(figure)

    def label(self, figure: Figure) -> str:
        if figure.name in self._labels or not figure.arguments:
            return self._labels.get(figure.name) or self.title(figure)
        return (
            f"{self.title(figure)}: {self.case(figure)}" if figure.name in self._cases else f"{self.case(figure)} wins"
        )

    def settings(self, odds: Odds, swept: Mapping[str, str]) -> Iterator[str]:
        return (_together(self._pair(name, str(value))) for name, value in odds.settings.items() if name not in swept)

    def worded(self, run: Run) -> Run:
        """With the settings and questions of its sweep, and the secrets in its notes, in words."""
        point = dict(self._pair(name, value) for name, value in run.point.items())
        if not isinstance(run.outcome, Odds):
            return _WordedRun(point, run.outcome)
        return _WordedRun(point, replace(run.outcome, notes=tuple(map(self.without_names, run.outcome.notes))))

    def without_names(self, message: str) -> str:
        states = {each.name: self._english.nouns.place(each, []) for each in self._game.variables}
        return re.sub(
            r"`([^`]*)`", lambda name: states.get(name[1]) or f"\u201c{name[1].replace('_', ' ')}\u201d", message
        )

    def _pair(self, name: str, value: str) -> tuple[str, str]:
        english = self._english
        for question in self._game.manual.outline.all(t.Question):
            if question.name.text == name:
                readings = (each.notes.sentences for each in question.readings if each.name.text == value)
                asked, answer = (
                    " ".join(english.paragraphs(english.notes_of(each)))
                    for each in ([question.text], next(readings, ()))
                )
                return styled.unstyled(asked), styled.unstyled(answer) or spaced(value)
        label = self._game.notes.get(name, ir.Notes()).label
        known = next(
            (each for each in self._game.settings if each.name == name and show(each.value, each.type) == value), None
        )
        said = {"true": "yes", "false": "no"}.get(value.lower(), value.strip('"').replace("_", " "))
        return self._text(english, label) if label else spaced(name), english.nouns.value(
            known.value, known.type
        ) if known else said

    def _text(self, english: English, text: ir.Text) -> str:
        return styled.unstyled(english.text(text))


def _case(game: Game, english: English, quantity: Property, case: Sequence[Value]) -> str:
    return listed(_value(game, english, value, local) for value, local in zip(case, quantity.parameters, strict=True))


def _value(game: Game, english: English, value: Value, local: ir.Local) -> str:
    """A row whose name is only a word of the file is called by its text, if that is short and its own."""
    table = game.manual.tables.get(str(ty.certain(local.type)))
    for column in table.columns.values() if table and value is not NONE else ():
        if isinstance(column.body, ir.Pick) and isinstance(column.body.type, ty.TextType):
            texts = [
                styled.unstyled(styled.of_cell(cell.value)) for cell in column.body.cells if isinstance(cell, ir.Const)
            ]
            if len(set(texts)) == len(column.body.cells) and all(
                len(text) <= 36 and not text.endswith(".") for text in texts
            ):
                return texts[int(value)]
    return english.nouns.index(local, english.nouns.value(value, local.type))

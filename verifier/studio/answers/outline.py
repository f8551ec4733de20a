"""What the page needs to know of a game at all times: its files, its mistakes, its settings and its questions."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.book.nouns import capital, spaced
from verifier.errors import RulesError
from verifier.loading.rules import Request, Rules, player_counts
from verifier.model import game as model
from verifier.model import types as ty
from verifier.model.values import all_values, count_values, show
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.games import Outline, OutlineGame, Question, Reading, Setting

_MOST_VALUES = 8


def outline(call: OutlineGame, desk: Desk) -> Outline:
    edition = desk.edition(call.game)
    paths = [*edition.files, desk.record_of(call.game)]
    files = [name for path in paths if path and (name := desk.folder.name(path))]
    questions: list[Question] = []
    try:
        questions = list(_questions(edition.rules, desk))
        game = edition.load_one(Request()).variants[0].game
    except RulesError as error:
        return Outline("", files, desk.folder.failure(error).mistakes, [], questions)
    return Outline(game.title, files, [], [_setting(setting, game) for setting in game.settings], questions)


def _questions(rules: Rules, desk: Desk) -> Iterator[Question]:
    for name, node in rules.questions.items():
        if place := desk.folder.place_of(node.span):
            readings = [
                Reading(each.name.text, " ".join(words.text for words in each.notes.sentences))
                for each in node.readings
            ]
            ruling = node.ruling.reading.text if node.ruling else None
            because = node.ruling.reason.text if node.ruling and node.ruling.reason else ""
            yield Question(name, node.text.text, place, readings, ruling, because)


def _setting(setting: model.Setting, game: model.Game) -> Setting:
    if setting.name == "players":
        values = list(player_counts(game.manual.outline))
    elif count_values(setting.type) <= _MOST_VALUES:
        values = list(all_values(setting.type))
    elif isinstance(setting.type, ty.IntType):
        values = _around(setting.value, setting.type.bounds)
    else:
        values = [setting.value]
    shown = [show(value, setting.type) for value in values]
    return Setting(setting.name, capital(spaced(setting.name)), show(setting.value, setting.type), shown)


def _around(value: int, bounds: tuple[int, int] | None) -> list[int]:
    """Five numbers, evenly spaced, of which the default is one."""
    low, high = bounds or (min(value, 1), 2 * abs(value) + 4)
    stride = max(abs(value) // 5, 1)
    near = sorted(range(-4, 5), key=abs)
    return sorted([number for away in near if low <= (number := value + away * stride) <= high][:5])

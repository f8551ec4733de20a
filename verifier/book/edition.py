"""From a loaded game to its book: the faults that stop a book, and the other sizes that it needs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.book import memory
from verifier.book.answers import open_questions
from verifier.book.compose import compose
from verifier.book.contents import topics
from verifier.book.document import Document
from verifier.book.illustrations import Illustrations
from verifier.book.options import Options
from verifier.book.vetting import Verdict
from verifier.compare.questions import rates
from verifier.errors import RulesError, Span, counted
from verifier.loading.rules import Loaded, Request, Rules, player_counts
from verifier.model.game import Game
from verifier.model.sizes import DEFAULT
from verifier.syntax import tree as t


def unsettled(loaded: Loaded) -> list[str]:
    return [question.name.text for question in open_questions(loaded.variants[0].game, loaded.request.choices)]


def faults(loaded: Loaded, verdicts: Sequence[Verdict]) -> tuple[list[str], list[str]]:
    """The checks that failed, and apart from them the examples that no longer hold under a house rule."""
    failed = [verdict for verdict in verdicts if verdict.verdict == "failed"]
    outdated = [v for v in failed if v.check == "example" and loaded.request.choices.readings]
    names = (
        f'example "{v.name}"' if v.check == "example" else f"{v.check} {v.name.partition('(')[0]}".strip()
        for v in failed
        if v not in outdated
    )
    return list(dict.fromkeys(names)), [verdict.name for verdict in outdated]


def document(
    loaded: Loaded,
    verdicts: Sequence[Verdict] = (),
    literal: bool = False,
    notes: bool = False,
    draft: bool = False,
    unchecked: bool = False,
    warn: Callable[[str], None] = lambda message: None,
    stale: Collection[Span] = (),
) -> Document:
    """It needs no check. The random games and the searches that it does need are kept in the user's cache."""

    def remember(key: str, search: Callable[[], bool]) -> bool:
        return bool(_remembered(f"picture {key}", loaded.rules, loaded.request, search))

    options = Options(
        *(loaded.request.choices, literal, notes, draft, verdicts, _frequency(loaded)),
        other_sizes=list(_other_sizes(loaded)),
        other_counts=list(other_counts(loaded, warn)),
        one_count=_picks_players(loaded),
        unchecked=unchecked,
        stale=stale,
        remember=remember,
        warn=warn,
    )
    return compose(loaded.variants[0].game, options)


def preview(
    loaded: Loaded, stale: Collection[Span] = (), literal: bool = False, known: Illustrations | None = None
) -> Document:
    """The book at once, for an editor to show beside the text.

    It is for one number of players, has its questions in the order of the file, and takes each pictured position on
    trust.
    """
    options = Options(loaded.request.choices, literal, stale=stale, remember=None)
    return compose(loaded.variants[0].game, options, known)


def as_ruled(loaded: Loaded, every_count: bool) -> list[Game]:
    """The game whose sentences are confirmed: at its default size, under its rulings. Empty if it has mistakes."""
    try:
        ruled = loaded if not loaded.request.flags else loaded.rules.load_one(Request())
    except RulesError:
        if every_count:
            raise
        return []
    return [ruled.variants[0].game, *(other_counts(ruled) if every_count else ())]


def for_most_players(loaded: Loaded) -> Game:
    """Unless the call picks their number."""
    others = () if _picks_players(loaded) else other_counts(loaded)
    return max((loaded.variants[0].game, *others), key=lambda game: game.players)


def _picks_players(loaded: Loaded) -> bool:
    game = loaded.variants[0].game
    sizes = (size for size in game.manual.outline.all(t.Size) if size.name.text == game.size)
    return "players" in (*loaded.request.settings, *(name.text for size in sizes for name, _ in size.values))


def other_counts(loaded: Loaded, warn: Callable[[str], None] = lambda message: None) -> Iterator[Game]:
    game, request = loaded.variants[0].game, loaded.request
    for count in player_counts(game.manual.outline):
        if count != game.players:
            try:
                asked = replace(request, settings={**request.settings, "players": str(count)})
                yield loaded.rules.load(asked).variants[0].game
            except RulesError as error:
                warn(f"The book is not for {counted(count, 'player')}, since then {error.problems[0].message}.")


def _frequency(loaded: Loaded) -> dict[str, float]:
    """How often each question matters in random play. Three play if they can, since for two, left is right."""
    if len(loaded.rules.questions) < 2:
        return {}
    request = loaded.request
    (players,) = loaded.variants[0].game.manual.outline.all(t.Players)
    if players.least < 3 <= players.most:
        request = replace(request, settings={"players": "3", **request.settings})
    found: dict[str, float] = _remembered("rates", loaded.rules, request, lambda: rates(loaded.rules, request))
    return found


def _remembered(what: str, rules: Rules, request: Request, work: Callable[[], Any]) -> Any:
    if (found := memory.recall(what, rules.digest, request)) is None:
        memory.keep(what, rules.digest, request, found := work())
    return found


def _other_sizes(loaded: Loaded) -> Iterator[Game]:
    """Those whose examples the book may print: the plan names them, or only the number of players differs."""
    game = loaded.variants[0].game
    if loaded.request.settings:
        return
    outline, plan = game.manual.outline, game.manual.plan
    named = {topic.name for chapter in plan.chapters for topic in topics(chapter)} if plan.chapters else None
    examples = [example for example in outline.all(t.Example) if named is None or example.title.text in named]
    for size in dict.fromkeys(example.size.text if example.size else DEFAULT for example in examples):
        if size != game.size:
            other = loaded.rules.load(replace(loaded.request, size=size)).variants[0].game
            same = [s.value for s in other.settings[1:]] == [s.value for s in game.settings[1:]]
            if same or (plan.chapters and game.size == DEFAULT):
                yield other

"""Two readings of a question side by side, and a game beside its last saved or committed version."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from verifier.book.nouns import quoted, sentence
from verifier.compare.diff import diff, mistakes_of
from verifier.compare.likeness import Budget
from verifier.compare.questions import answer_questions
from verifier.errors import RulesError
from verifier.interpreter import words
from verifier.interpreter.secrets import UMPIRE
from verifier.loading.rules import Request
from verifier.report import comparisons
from verifier.results.comparisons import Answers, Branch, Choosing, Compared, Difference, Likeness, Option, Trait, Value
from verifier.studio.answers.bookmarks import replayed
from verifier.studio.answers.desk import Desk, at_size, pool_for_long_work, setup_of
from verifier.studio.answers.table import table_of
from verifier.studio.messages.analyses import (
    Answer,
    CompareReadings,
    CompareVersions,
    Comparison,
    Line,
    Often,
    Passage,
    Side,
)
from verifier.studio.messages.base import Place
from verifier.studio.messages.games import Setup, Version
from verifier.syntax import text

_MOST_PASSAGES, _MOST_LINES = 50, 60
_VERDICTS: dict[Likeness, Literal["differ", "same", "undecided"]] = {
    Likeness.DIFFER: "differ",
    Likeness.SAME: "same",
    Likeness.UNDECIDED: "undecided",
}


def readings(call: CompareReadings, desk: Desk) -> None:
    def tell_the_last(so_far: Answers) -> None:
        for answer in map(comparisons.worded_answer, so_far.questions[-1:]):
            often = None
            if (frequency := answer.frequency) and answer.compared.difference:
                games = f"{frequency.size.covered}, {at_size(frequency.size.label)}"
                often = Often(
                    frequency.share, f"The readings part in {comparisons.share_of_games(frequency)} of {games}."
                )
            desk.tell(Answer(answer.name, _comparison(answer.compared, call.game, ("now", "now"), desk), often))

    rules = desk.edition(call.game).rules
    answer_questions(rules, Request(), call.questions, Budget(), pool_for_long_work(), None, tell_the_last)


def versions(call: CompareVersions, desk: Desk) -> Comparison | None:
    old, new = desk.edition(call.game, call.since), desk.edition(call.game)
    root, passages = desk.folder.find(call.game), list[Passage]()
    for path in {**new.files, **old.files}:
        before, after = (_lines(path, desk.overlay(root, version)) for version in (call.since, "now"))
        passages += _passages(desk.folder.name(path) or path.name, before, after)
    desk.tell(passages[:_MOST_PASSAGES])
    if not passages and old.files.keys() == new.files.keys() and call.since == "saved":
        return None
    name = "the last save" if call.since == "saved" else "the last commit"
    with mistakes_of(name):
        old_rules = old.rules
    compared = comparisons.worded(diff(old_rules, new.rules, (name, "now"), Request(), Budget(), None))
    return _comparison(compared, call.game, (call.since, "now"), desk) if passages or compared.difference else None


def _comparison(compared: Compared, game: str, of: Sequence[Version], desk: Desk) -> Comparison:
    verdict, difference = _VERDICTS[compared.verdict], compared.difference
    if difference is None:
        details = [f"Proved the same {at_size(size.label)}: {size.covered}." for size in compared.sizes]
        details += [f"Only tried {at_size(size.label)}: {size.covered}." for size in compared.looked_at]
        details += ["Some plays stop at a fault in both."] * compared.both_stop
        if compared.verdict is Likeness.SAME and compared.looked_at:
            verdict = "undecided"
        return Comparison(verdict, sentence(compared.message), details, [])
    how = "The shortest play that shows it" if difference.shortest else "A play that was found at random"
    return Comparison(
        verdict,
        sentence(compared.message),
        [f"{how}, {at_size(compared.sizes[0].label)}."],
        sides_of(difference, game, of, desk),
    )


def sides_of(difference: Difference, game: str, of: Sequence[Version], desk: Desk) -> list[Side]:
    return [_side(each, setup_of(game, each.request, v), desk) for each, v in zip(difference.branches, of, strict=True)]


def _side(branch: Branch, setup: Setup, desk: Desk) -> Side:
    """The facts name moves and places as a rules file does. Here they get the words of the table."""
    if branch.play is None:
        return Side(branch.name, setup, None, list(branch.facts), [])
    table = table_of(desk.load(setup).variants[0].game)
    game, nouns = replayed(table, branch.play)[0], table.english.nouns
    named = {call for trait in branch.traits for call in _calls_in(trait)}
    moves = {call: move for move in game.menu.moves if (call := words.call(move)) in named}
    spoken = {call: quoted(table.deed(game.moment, move, UMPIRE)) for call, move in moves.items()}
    differing = {trait.place for trait in branch.traits if isinstance(trait, Value)}
    for place in (place for place in words.places(table.machine) if place.name in differing):
        indexes = zip(place.key, place.variable.indexes, strict=True)
        spoken[place.name] = nouns.place(place.variable, [nouns.value(value, index.type) for value, index in indexes])
    pattern = "|".join(map(re.escape, sorted(spoken, key=len, reverse=True)))
    facts = [
        re.sub(rf"(?<!\S)(?:{pattern})(?![^\s,])", lambda found: spoken.get(found[0], ""), fact)
        for fact in branch.facts
    ]
    return Side(branch.name, setup, list(branch.play), facts, list(moves))


def _calls_in(trait: Trait) -> list[str]:
    options = trait.options if isinstance(trait, Choosing) else [trait] if isinstance(trait, Option) else []
    return [call for option in options for call in option.calls]


def _lines(path: Path, overlay: text.Overlay) -> list[str]:
    """A file that is missing, or that is no text, has no lines."""
    try:
        return text.read(path, None, overlay).text.split("\n")
    except RulesError:
        return []


def _passages(name: str, before: Sequence[str], after: Sequence[str]) -> Iterator[Passage]:
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(2):
        lines = []
        for how, start, end, new_start, new_end in group:
            lines += [Line("same" if how == "equal" else "gone", each) for each in before[start:end]]
            lines += [Line("new", each) for each in after[new_start:new_end] if how != "equal"]
        first = next(new_start for how, _, _, new_start, _ in group if how != "equal")
        yield Passage(Place(name, first + 1, 1), lines[:_MOST_LINES])

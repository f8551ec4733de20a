"""Keeping a moment of play as an `example` in the rules."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from verifier.book.nouns import sentence
from verifier.checks.examples import run_examples
from verifier.editing.starting import quoted
from verifier.errors import Code, mistake
from verifier.interpreter import words
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, WINNERS
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import Loaded, Request
from verifier.model import types as ty
from verifier.model.sizes import DEFAULT
from verifier.model.values import show
from verifier.results.verdicts import Verdict
from verifier.studio.answers.bookmarks import Bookmark, replayed
from verifier.studio.answers.desk import Desk, appended
from verifier.studio.answers.table import Table, table_of
from verifier.studio.messages.games import Rewrite
from verifier.studio.messages.play import KeepExample
from verifier.syntax import tree as t

_WIDTH = 110
_MOST_PLACES = 4


def keep(call: KeepExample, desk: Desk) -> Rewrite:
    """It goes to the end of the file that has the most examples, and is tried before it is offered."""
    loaded = desk.load(call.setup)
    table = table_of(loaded.variants[0].game)
    game = replayed(table, Bookmark.unpacked(call.bookmark).play)[0]
    if game.picks:
        raise mistake(Code.PLAY, "some players have picked, and others have not", None, "Let them all pick first.")
    examples = [node for node in loaded.rules.parsed.declarations if isinstance(node, t.Example)]
    title = _title(
        table,
        game,
        {node.title.text for node in t.walk(loaded.rules.parsed.declarations) if isinstance(node, t.Example)},
    )
    size, declaration = _size(loaded, desk.edition(call.setup.game).load_one(Request()))
    lines = [f"example {quoted(title)}{'' if size == DEFAULT else f' at {size}'}:"]
    lines += [f"  play {', '.join(calls)}" for calls in _lines(game.written())]
    lines += [f"  expect {condition}" for condition in _expected(game)]
    files = [loaded.source.path, *(node.span.file for node in examples)]
    text = "\n".join([*declaration, *lines])
    rewrite = desk.rewrite(Path(max(reversed(files), key=files.count)), lambda before: appended(before, text))

    variant = desk.trial(call.setup.game, rewrite).load_one(Request(size)).variants[0]
    if not any(r.name == title and r.verdict is Verdict.PROVED for r in run_examples(variant, Machine(variant.game))):
        hint = "An example is played under the rulings of the file. Take a move back, or start a new game."
        raise mistake(Code.PLAY, "this moment cannot be kept as an example", None, hint)
    return rewrite


def _title(table: Table, game: Playthrough, taken: set[str]) -> str:
    """The last move, in words that give no secret away."""
    moves = [event for event in game.events if event.choice[0].player] or [e for e in game.events if e.named]
    told = table.said(moves[-1].before, moves[-1].choice[0], 0) if moves else sentence("the start")
    first = told.rstrip(".").replace("{", "(").replace("}", ")")
    titles = itertools.chain([first], (f"{first} ({number})" for number in itertools.count(2)))
    return next(title for title in titles if title not in taken)


def _size(loaded: Loaded, usual: Loaded) -> tuple[str, list[str]]:
    """The size that has the settings of this game, and its declaration if the file has none yet."""
    own, defaults = loaded.variants[0].settings, usual.variants[0].settings
    changed = {
        s.name: show(s.value, s.type) for s in loaded.variants[0].game.settings if own[s.name] != defaults.get(s.name)
    }
    if not changed:
        return DEFAULT, []
    declared = {node.name.text: node for node in loaded.rules.parsed.declarations if isinstance(node, t.Size)}
    for name, node in declared.items():
        if {setting.text: value.span.text for setting, value in node.values} == changed:
            return name, []
    name = next(name for number in itertools.count(1) if (name := f"for_example_{number}") not in declared)
    return name, [f"size {name} on request: {', '.join(map(' = '.join, changed.items()))}", ""]


def _lines(calls: Sequence[str]) -> Iterator[list[str]]:
    line: list[str] = []
    for call in calls:
        if line and len(", ".join([*line, call])) > _WIDTH:
            yield line
            line = []
        line.append(call)
    if line:
        yield line


def _expected(game: Playthrough) -> Iterator[str]:
    """What the last move has changed, and where play stands."""
    machine, moment = game.machine, game.moment
    moves = [event for event in game.events if event.choice[0].player] or game.events[:1]
    places = words.changed(machine, moves[-1].before, moment) if moves else []
    plain = [place for place in places if not (place.variable.internal or ty.has_pile(place.variable.type))]
    for place in plain[:_MOST_PLACES]:
        yield f"{place.name} == {show(moment[place.slot], place.variable.type)}"
    if moment[PHASE] == OVER:
        yield "game_over and winners == {" + ", ".join(map(str, moment[WINNERS])) + "}"
    elif (head := machine.game.phases[moment[PHASE]].head).within:
        yield "not game_over"
    else:
        yield f"in {words.named(head.name, moment[ARGUMENTS:], head.parameters)}"

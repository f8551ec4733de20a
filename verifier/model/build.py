"""Builds the `Game` of an outline at one size, gathering every mistake on the way."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Source, Span, counted, mistake
from verifier.model import (
    claims,
    components,
    declarations,
    effects,
    expressions,
    game,
    ir,
    place_drawing,
    sentences,
    sizes,
    turns,
)
from verifier.model import types as ty
from verifier.model.boards import growing, history
from verifier.model.boards.board import Board
from verifier.model.course import read_course
from verifier.model.names import Evaluate, Lazy, Names, distinct
from verifier.model.outline import Outline
from verifier.model.plans import read_manual
from verifier.model.scope import Scope
from verifier.model.values import show
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_play

R = TypeVar("R")

_REQUIRED: dict[type[t.Node], tuple[str, str]] = {
    t.Title: ("game", 'Begin the file with `game "Its title"`, or check the file that includes this one.'),
    t.Players: ("players", "Add a line such as `players 2` or `players 2..4`."),
    t.Start: ("start", "Name the phase in which play begins: `start turn(first_player)`."),
}


@dataclass(frozen=True)
class Declared:
    """The part of a game that its steps build on. Any mistakes in it are among the `problems` of the scope's names."""

    scope: Scope
    settings: tuple[game.Setting, ...]
    variables: tuple[ir.Variable, ...]
    audiences: tuple[game.Audience, ...]


def build(root: Source, outline: Outline, size: sizes.Size, evaluate: Evaluate) -> game.Game:
    return finish(declare(root, outline, size, evaluate), size)


def declare(
    root: Source, outline: Outline, size: sizes.Size, evaluate: Evaluate, earlier: Names | None = None
) -> Declared:
    """With `earlier` names, the outline holds only the declarations that are added to them."""
    problems: list[Problem] = []
    count = _player_count(next(iter(outline.all(t.Players)), None), size, problems)
    player = ty.IntType((1, count), "Player")
    names = earlier.extended(outline) if earlier else Names(outline, evaluate, problems, player)
    scope = Scope(names, expressions.infer)
    for kind, (word, hint) in _REQUIRED.items():
        if not names.at_most_one(outline.all(kind), f"a `{word}` line") and not outline.damaged:
            names.problems.append(Problem(Code.MISSING, f"this file has no `{word}` line", Span(root, 0, 0), hint))

    sizes.check_declared(names)
    declarations.declare_all(scope, size.values)
    settings = names.each(outline.all(t.Setting), partial(_setting, scope))
    known = len(problems)
    names.each(outline.all(t.Require), partial(_require, scope))
    if any(problem.code is Code.SETTING for problem in problems[known:]):
        raise RulesError(*problems)  # What else is wrong at such a size would only distract.
    spaces: list[Mapping[str, Lazy[object]]] = [names.values, *names.columns.values(), names.phases, names.actions]
    names.each((lazy for space in spaces for lazy in space.values()), Lazy.get)
    states = dict(names.each(outline.all(t.State), lambda node: (node, _meaning(scope, node, ir.Variable))))
    secrets = (node for node in states if node.secret)
    audiences = names.each(secrets, lambda node: declarations.audience(scope, node, states[node]))
    orders = components.complete(scope, list(states.values()), audiences)
    audiences += (components.seen_by_nobody(scope, variable) for variable in orders)
    order = turns.of(scope)
    names.tried(order, turns.TurnOrder.check)
    names.tried(names.teams and names.teams[1], Lazy.get)
    names.each(names.boards.by_name.values() if names.boards else (), Board.check)
    histories = names.each(outline.all(t.History), lambda node: _meaning(scope, node, ir.Variable))
    audiences += [history.audience(scope, each) for each in histories if each.secret]
    players = game.Setting("players", ty.INT, count)
    variables = (*order.variables, *states.values(), *orders, *histories)
    return Declared(scope, (players, *settings), variables, tuple(audiences))


def finish(declared: Declared, size: sizes.Size) -> game.Game:
    scope, names = declared.scope, declared.scope.names
    outline, problems = names.outline, names.problems
    lowered, procedures, precedences, steps, written_steps = read_course(scope, declared.audiences)
    for named in (outline.all(t.Property), outline.all(t.Question)):
        names.tried([node.name for node in named], distinct)
    read_property = partial(claims.read_property, scope, steps=written_steps, audiences=declared.audiences)
    properties = names.each(outline.all(t.Property), read_property)
    measures = (game.PropertyKind.ODDS, game.PropertyKind.AVERAGE)
    written_progress = names.at_most_one(outline.all(t.Progress), "a `progress` line")
    progress = names.tried(written_progress, partial(claims.read_progress, scope))
    own_examples = [e for e in outline.all(t.Example) if (e.size.text if e.size else sizes.DEFAULT) == size.name]
    examples = names.each([] if size.changed else own_examples, lambda node: claims.read_example(scope, node, steps))
    accepts = names.each(outline.all(t.Accept), partial(claims.read_accept, scope))
    sections = names.each(outline.all(t.Section), lambda n: game.Section(n.title.text, sentences.notes(scope, n.notes)))
    boxes = components.of_game(scope, declared.variables)
    notes, manual = _notes(scope), read_manual(scope, procedures, declared.variables)
    if all(node.row for node in outline.all(t.View)) and (view := place_drawing.view_of(boxes, declared.variables)):
        manual = replace(manual, views=(*manual.views, view))
    if problems or outline.damaged or lowered is None:
        raise RulesError(*problems)
    (title,) = outline.all(t.Title)
    return game.Game(
        title=title.title.text,
        span=title.span,
        size=size.name,
        players=declared.settings[0].value,
        settings=declared.settings,
        variables=declared.variables + lowered.variables,
        audiences=declared.audiences + lowered.audiences,
        components=boxes,
        start=lowered.start,
        phases=lowered.phases,
        procedures=procedures,
        precedences=precedences,
        properties=tuple(claim for claim in properties if claim.kind not in measures),
        quantities=tuple(claim for claim in properties if claim.kind in measures),
        progress=progress,
        always_ends=next((node.span for node in outline.all(t.AlwaysEnds)), None),
        examples=tuple(examples),
        accepts=tuple(accepts),
        sections=tuple(sections),
        notes=notes,
        manual=manual,
        read_play=partial(_read_play, scope, steps),
    )


def _player_count(node: t.Players | None, size: sizes.Size, problems: list[Problem]) -> int:
    if node is None:
        return 2
    if not 1 <= node.least <= node.most <= limits.PLAYERS:
        hint = f"Write a number from 1 to {limits.PLAYERS}, or a range such as `2..4`."
        problems.append(Problem(Code.SETTING, "this cannot be the number of players", node.span, hint))
        return 2
    asked = size.values.get("players")
    if isinstance(asked, t.Number) and node.least <= asked.value <= node.most:
        return asked.value
    if asked:
        allowed = f"{node.least} to {node.most} players" if node.most > node.least else counted(node.least, "player")
        message = f"this game is for {allowed}"
        problems.append(Problem(Code.SETTING, message, asked.span, "Choose a number that it allows.", (node.span,)))
    return node.least


def _meaning(scope: Scope, node: t.Setting | t.State | t.History, kind: type[R]) -> R:
    lazy = scope.names.values[node.name.text]
    if lazy.name is not node.name or not isinstance(meaning := lazy.get(), kind):
        raise RulesError()  # Its name is used twice, which has been reported.
    return meaning


def _setting(scope: Scope, node: t.Setting) -> game.Setting:
    constant = _meaning(scope, node, ir.Const)
    return game.Setting(node.name.text, constant.type, constant.value)


def _require(scope: Scope, node: t.Require) -> None:
    condition = scope.condition(node.condition)
    if not scope.value_of(condition):
        values = {
            part.span.text: show(part.value, part.type)
            for part in ir.walk(condition)
            if isinstance(part, ir.Const) and part.span.text.isidentifier()
        }
        here = ", ".join(f"{name} = {value}" for name, value in values.items() if name != value)
        hint = " ".join(words.text for words in node.notes.sentences) or "Choose settings for which it holds."
        message = f"the settings do not meet this requirement{f' ({here})' if here else ''}"
        raise mistake(Code.SETTING, message, node.condition.span, hint)


def _notes(scope: Scope) -> dict[str, ir.Notes]:
    found = {}
    said: dict[str, t.Notes] = {}  # A board and a table can have one name.
    for entry in scope.names.outline.entries:
        with scope.names.attempt():
            match entry.node:
                case t.Title() | t.Players() | t.Start() as node:
                    found[f"({_REQUIRED[type(node)][0]})"] = sentences.notes(scope, node.notes)
                case t.Setting() | t.TypeDef() | t.Turns() | t.History() as node:
                    found[node.name.text] = sentences.notes(scope, node.notes)
                case t.Table() | t.Board() as node:
                    said[node.name.text] = said.get(node.name.text, t.Notes()) + node.notes
                    found[node.name.text] = sentences.notes(scope, said[node.name.text])
                case t.State() as node:
                    inner = scope.having(*growing.indexes_of(scope, _meaning(scope, node, ir.Variable)))
                    found[node.name.text] = sentences.notes(inner, node.notes)
    return found


def _read_play(scope: Scope, steps: list[game.Step], source: Source) -> tuple[game.Named, ...]:
    known: dict[str, game.Named] = {}
    play = []
    for node in parse_play(source):
        if node.span.text not in known:
            known[node.span.text] = named = claims.read_named(scope, node, steps)
            if effects.reads(tuple(named.arguments.values())):
                raise mistake(Code.PLAY, "a play cannot look at the table", node.span, "Write out the value itself.")
        play.append(game.Named(node.span, node.name.text, known[node.span.text].arguments))
    return tuple(play)

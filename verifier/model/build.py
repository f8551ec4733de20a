"""Builds the `Game` of an outline at one size, gathering every mistake on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Source, Span, mistake
from verifier.model import claims, declarations, effects, expressions, game, ir, sentences, sizes, statements
from verifier.model import types as ty
from verifier.model.names import Evaluate, Lazy, Names, distinct
from verifier.model.outline import N, Outline
from verifier.model.phases import read_phases
from verifier.model.plans import read_manual
from verifier.model.scope import Scope
from verifier.model.values import show
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_play

R = TypeVar("R")

_REQUIRED: dict[type, tuple[str, str]] = {
    t.Title: ("game", 'Begin the file with `game "Its title"`, or check the file that includes this one.'),
    t.Players: ("players", "Add a line such as `players 2` or `players 2..4`."),
    t.Start: ("start", "Name the phase in which play begins: `start turn(first_player)`."),
}


@dataclass(frozen=True)
class Declared:
    """The part of a game that its steps build on. Any mistakes in it are among the `problems` of the scope's names."""

    scope: Scope
    title: t.Node | None
    start: t.Node | None
    settings: tuple[game.Setting, ...]
    variables: tuple[ir.Variable, ...]
    audiences: tuple[game.Audience, ...]


def build(root: Source, outline: Outline, size: sizes.Size, evaluate: Evaluate) -> game.Game:
    return finish(declare(root, outline, size, evaluate), size)


def _each(names: Names, nodes: Iterable[N], read: Callable[[N], R]) -> tuple[R, ...]:
    found = []
    for node in nodes:
        with names.attempt():
            found.append(read(node))
    return tuple(found)


def declare(root: Source, outline: Outline, size: sizes.Size, evaluate: Evaluate) -> Declared:
    problems: list[Problem] = []
    title, players, start = (_single(root, outline, kind, problems) for kind in (t.Title, t.Players, t.Start))
    count = _player_count(players if isinstance(players, t.Players) else None, size, problems)
    names = Names(outline, evaluate, problems, ty.IntType((1, count), "Player"))
    scope = Scope(names, expressions.infer)

    with names.attempt():
        sizes.check_declared(outline)
    declarations.declare_all(scope, size.values)
    settings = _each(names, outline.all(t.Setting), partial(_setting, scope))
    known = len(problems)
    _each(names, outline.all(t.Require), partial(_require, scope))
    if any(problem.code is Code.SETTING for problem in problems[known:]):
        raise RulesError(*problems)  # What else is wrong at such a size would only distract.
    spaces: list[Mapping[str, Lazy[object]]] = [names.values, *names.columns.values(), names.phases, names.actions]
    for space in spaces:
        for lazy in space.values():
            with names.attempt():
                lazy.get()
    states = _each(names, outline.all(t.State), lambda node: (node, _variable(scope, node)))
    variables = tuple(variable for _, variable in states)
    audiences = _each(
        names,
        (node for node, _ in states if node.secret),
        lambda n: declarations.audience(scope, n, _variable(scope, n)),
    )
    return Declared(scope, title, start, (game.Setting("players", ty.INT, count), *settings), variables, audiences)


def finish(declared: Declared, size: sizes.Size) -> game.Game:
    scope, title, names = declared.scope, declared.title, declared.scope.names
    outline, problems = names.outline, names.problems
    phases, written_steps = read_phases(scope)
    steps = [step for instances in written_steps.values() for step in instances]
    begin = _each(
        names, outline.all(t.Start), lambda node: ir.Go(node.span, statements.target(scope, node.target), None)
    )
    for named in (outline.all(t.Property), outline.all(t.Question)):
        with names.attempt():
            distinct([node.name for node in named])
    properties = _each(names, outline.all(t.Property), lambda node: claims.read_property(scope, node, written_steps))
    measures = (game.PropertyKind.ODDS, game.PropertyKind.AVERAGE)
    progress = None
    with names.attempt():
        progress = claims.read_progress(scope, outline.all(t.Progress))
    own_examples = [e for e in outline.all(t.Example) if (e.size.text if e.size else sizes.DEFAULT) == size.name]
    examples = _each(names, [] if size.changed else own_examples, lambda node: claims.read_example(scope, node, steps))
    accepts = _each(names, outline.all(t.Accept), partial(claims.read_accept, scope))
    sections = _each(
        names, outline.all(t.Section), lambda n: game.Section(n.title.text, sentences.notes(scope, n.notes))
    )
    notes, manual = _notes(scope), read_manual(scope)
    if problems or outline.damaged:
        raise RulesError(*problems)
    assert isinstance(title, t.Title) and declared.start
    return game.Game(
        title=title.title.text,
        span=title.span,
        size=size.name,
        players=declared.settings[0].value,
        settings=declared.settings,
        variables=declared.variables,
        audiences=declared.audiences,
        start=begin[0],
        phases=phases,
        properties=tuple(claim for claim in properties if claim.kind not in measures),
        quantities=tuple(claim for claim in properties if claim.kind in measures),
        progress=progress,
        examples=examples,
        accepts=accepts,
        sections=sections,
        notes=notes,
        manual=manual,
        read_play=partial(_read_play, scope, steps),
    )


def _single(root: Source, outline: Outline, kind: type[t.Node], problems: list[Problem]) -> t.Node | None:
    word, hint = _REQUIRED[kind]
    found = outline.all(kind)
    if not found and not outline.damaged:
        problems.append(Problem(Code.MISSING, f"this file has no `{word}` line", Span(root, 0, 0), hint))
    for extra in found[1:]:
        problems.append(
            Problem(Code.DUPLICATE, f"there is already a `{word}` line", extra.span, "Keep one.", (found[0].span,))
        )
    return found[0] if found else None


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
        allowed = f"{node.least} to {node.most}" if node.most > node.least else str(node.least)
        message = f"this game is for {allowed} player{'s' * (node.most > 1)}"
        problems.append(Problem(Code.SETTING, message, asked.span, "Choose a number that it allows.", (node.span,)))
    return node.least


def _setting(scope: Scope, node: t.Setting) -> game.Setting:
    constant = scope.names.values[node.name.text].get()
    if not isinstance(constant, ir.Const):
        raise RulesError()  # Its name is used twice, which has been reported.
    return game.Setting(node.name.text, constant.type, constant.value)


def _variable(scope: Scope, node: t.State) -> ir.Variable:
    variable = scope.names.values[node.name.text].get()
    if not isinstance(variable, ir.Variable) or variable.span != node.span:
        raise RulesError()  # Its name is used twice, which has been reported.
    return variable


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
    for entry in scope.names.outline.entries:
        if isinstance(entry.node, t.Question):
            continue
        with scope.names.attempt():
            match entry.node:
                case t.Title() | t.Players() | t.Start() as node:
                    found[f"({_REQUIRED[type(node)][0]})"] = sentences.notes(scope, node.notes)
                case t.Setting() | t.TypeDef() | t.Table() as node:
                    found[node.name.text] = sentences.notes(scope, node.notes)
                case t.State() as node:
                    found[node.name.text] = sentences.notes(scope.having(*_variable(scope, node).indexes), node.notes)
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

"""Enters every named declaration into `Names`, with the way to work it out."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import get_args

from verifier import limits
from verifier.errors import Code, Problem, mistake
from verifier.model import components, effects, ir, procedures, sentences, statements, teams, waiting
from verifier.model import types as ty
from verifier.model.boards import growing, history
from verifier.model.boards.declaring import Boards
from verifier.model.game import Audience
from verifier.model.names import Lazy, Meaning, T, distinct, twice
from verifier.model.scope import Scope
from verifier.model.secrecy import players_in
from verifier.model.tables import TableRows
from verifier.model.turns import TurnOrder
from verifier.model.typeexprs import read_type, typed_parameter, typed_parameters, values_of
from verifier.model.values import NONE, Value, collect, misfit
from verifier.syntax import tree as t
from verifier.syntax.spelling import in_rules

_WITHOUT_TYPES = frozenset({*get_args(t.Expr), *get_args(t.Statement), t.Row, t.Example, t.View, t.Book})
"""Nodes in which no type can be written. They are most of a file."""


def declare_all(scope: Scope, settings: Mapping[str, t.Expr]) -> None:
    names, outline = scope.names, scope.names.outline
    tables: list[TableRows] = []
    phases = {name: at for at, name in enumerate(sorted(phase.name.text for phase in outline.all(t.Phase)))}

    boards = Boards(scope)

    def declare(space: dict[str, Lazy[T]], name: t.Name, work: Callable[[], T]) -> None:
        names.declare(space, Lazy(name, work, may_be_called=isinstance(node, t.Function | t.TypeDef)))

    for node in (entry.node for entry in outline.entries):
        match node:
            case t.Setting():
                declare(names.values, node.name, partial(_setting, scope, node, settings.get(node.name.text)))
            case t.TypeDef():
                declare(names.values, node.name, partial(read_type, scope, node.type, node.name.text))
            case t.State():
                declare(names.values, node.name, partial(_state, scope, node))
            case t.Function():
                declare(names.values, node.name, partial(_function, scope, node))
            case t.Turns():
                declare(names.values, node.name, partial(_whose_turn, scope, node))
            case t.Procedure():
                declare(names.actions, node.name, partial(procedures.head, scope, node))
            case t.Action():
                declare(names.actions, node.name, partial(_action, scope, node))
            case t.Phase():
                declare(names.phases, node.name, partial(_phase, scope, node, phases[node.name.text]))
            case t.History():
                declare(names.values, node.name, partial(history.variable, scope, node))
            case t.Board():
                tables += boards.declare(node)
            case t.Table() if not boards.takes(node):
                table = TableRows(scope, node)
                names.declare(names.values, table.type)
                names.columns.setdefault(node.name.text, table.columns)
                tables.append(table)
    _declare_turns_and_teams(scope)
    components.declare_boxes(scope, partial(_variable, scope))
    names.with_results |= {node.name.text for node in outline.all(t.Procedure) if node.result}
    for table in tables:
        names.procedure_columns |= table.procedure_columns()
    for name, owner in _declare_lists_of_names(scope):
        _declare_member(scope, name, owner)
    for table in sorted(tables, key=lambda table: table.names_depend_on_where):  # A `where` may name other rows.
        for name in table.settle_names():
            _declare_member(scope, name, table.type)
    boards.declare_members()
    if own := names.values.get("Player"):
        hint = "Players are built in, and their number is given by `players`. Choose another name."
        names.problems.append(Problem(Code.DUPLICATE, "`Player` cannot be declared", own.name.span, hint))


def _declare_turns_and_teams(scope: Scope) -> None:
    names = scope.names
    turns = names.at_most_one(names.outline.all(t.Turns), "a `turns` line")
    if turns or not names.turns:
        names.turns = TurnOrder(scope, turns)
    if node := names.at_most_one(names.outline.all(t.Teams), "a `teams` line"):
        names.teams = (names.values[node.name.text], Lazy(node.name, partial(teams.team_function, scope, node)))


def _whose_turn(scope: Scope, node: t.Turns) -> ir.Variable:
    order = scope.names.turns
    return (order if order and order.node is node else TurnOrder(scope, node)).whose


def _declare_member(scope: Scope, name: t.Name, owner: Lazy[Meaning]) -> None:
    names = scope.names
    if other := names.values.get(name.text):
        names.problems.append(twice(name, other.name))
    elif owner not in names.members.setdefault(name.text, []):
        names.members[name.text].append(owner)
        names.spellings.add(name.text)


def _declare_lists_of_names(scope: Scope) -> list[tuple[t.Name, Lazy[Meaning]]]:
    """`red | blue`, wherever it stands. Without a name of its own, it is the type that has the same list."""
    outline = scope.names.outline
    given = {node.type: node.name.text for node in outline.all(t.TypeDef)}
    roots = tuple(
        replace(node, items=()) if isinstance(node, t.Phase) else node
        for node in (entry.node for entry in outline.entries if not entry.block)
        if not isinstance(node, t.Question | t.PhasePart)
    )
    lists = [node for node in t.walk(roots, _WITHOUT_TYPES) if isinstance(node, t.NamesType)]
    by_words: dict[tuple[str, ...], Lazy[Meaning]] = {}
    for node in sorted(lists, key=lambda node: (node not in given, given.get(node, ""))):
        words = tuple(name.text for name in node.names)
        name = t.Name(node.span, given.get(node, " | ".join(map(in_rules, words))))
        lazy: Lazy[Meaning] = Lazy(name, partial(ty.NamesType, name.text, words))
        first = by_words.setdefault(words, lazy)
        scope.names.listed_types[node] = lazy if node in given else first
        scope.names.tried(node.names, distinct)
    return [(name, scope.names.listed_types[node]) for node in lists for name in node.names]


def _setting(scope: Scope, node: t.Setting, changed: t.Expr | None) -> ir.Const:
    name = node.name.text
    if name == "players":
        raise mistake(Code.DUPLICATE, "`players` is a setting already", node.name.span, "Write `players 2..4` instead.")
    type_ = read_type(scope, node.type) if node.type else scope.infer(node.value).type
    expr = scope.of_same_kind(changed or node.value, type_)
    value = scope.value_of(expr)
    if problem := misfit(value, type_):
        hint = "Choose a value that the setting allows, or widen its type."
        raise mistake(Code.SETTING, f"`{name}` cannot be {problem.reason}", expr.span, hint, node.name.span)
    return ir.Const(node.name.span, type_, value)


def _state(scope: Scope, node: t.State) -> ir.Variable:
    if isinstance(node, t.Place):
        return components.place(scope, node)
    variable = _variable(scope, node, read_type(scope, node.type))
    scope.names.holders[variable] = components.Holder(node)
    return variable


def _variable(scope: Scope, node: t.State, type_: ty.Type) -> ir.Variable:
    name, indexes = node.name.text, typed_parameters(scope, node.indexes)
    if growing.board_of(scope, [index.type for index in indexes]):
        return growing.variable(scope, node, indexes, type_)
    ranges = [
        values_of(scope, index.type, written.source.span, limits.STATE_PLACES)
        for index, written in zip(indexes, node.indexes, strict=True)
    ]
    places = math.prod(map(len, ranges))
    if scope.names.places + places > limits.STATE_PLACES:
        hint = f"A game has at most {limits.STATE_PLACES:,}. Use fewer or smaller indexes."
        raise mistake(Code.LIMIT, f"with `{name}`, the state has too many places", node.name.span, hint)
    scope.names.places += places
    scope.names.count_items(places * len(indexes), node.name.span)
    if node.audience and not node.secret:
        hint = f"Write `secret {name}` to hide it."
        raise mistake(Code.MISPLACED, "everyone sees a `state`", node.audience.span, hint)
    keys = tuple(itertools.product(*ranges))
    if node.first is None:
        return ir.Variable(name, node.span, indexes, type_, keys, (_empty(node, type_),) * len(keys), node.secret)
    first = scope.having(*indexes).expect(node.first, type_, f"the first value of `{name}`")
    every = tuple(
        ir.Over(node.span, index, ir.Const(node.span, ty.CollectionType("list", index.type), values))
        for index, values in zip(indexes, ranges, strict=True)
    )
    values = scope.value_of(ir.Fold(first.span, ty.CollectionType("list", type_), "collect", every, first))
    return ir.Variable(name, node.span, indexes, type_, keys, values, node.secret)


def _empty(node: t.State, type_: ty.Type) -> Value:
    if isinstance(type_, ty.MaybeType):
        return NONE
    if isinstance(type_, ty.CollectionType) and not type_.exact:
        return collect((), type_.kind)
    hint = "Add `= ...` after its type. Only a collection, or a type with `?`, can start with nothing."
    raise mistake(Code.MISSING, f"`{node.name.text}` has no first value", node.name.span, hint)


def audience(scope: Scope, node: t.State, variable: ir.Variable) -> Audience:
    scope = scope.having(*variable.indexes)
    written = node.audience
    player = scope.names.player
    viewer = scope.declare(written.viewer, player) if written and written.viewer else ir.Local("viewer", player)
    condition: ir.Expr
    if written is None or written.who is None:
        condition = ir.Const(node.span, ty.BOOL, written is not None)
    elif written.viewer:
        distinct([*(index.name for index in node.indexes), written.viewer])
        condition = scope.having(viewer).condition(written.who)
    else:
        operands = (ir.Get(written.span, viewer.type, viewer), players_in(scope, written.who))
        condition = ir.Apply(written.span, ty.BOOL, ir.Op.MEMBER, operands)
    scope.names.code_sizes.check(condition, node.name.text, node.span)
    return Audience(variable, viewer, condition)


def _function(scope: Scope, node: t.Function) -> ir.Function:
    parameters = typed_parameters(scope, node.parameters)
    inner = scope.having(*parameters)
    if node.type:
        type_ = read_type(scope, node.type)
        body = inner.expect(node.body, type_, f"`{node.name.text}`")
        if body.type != type_:
            body = ir.Check(body.span, type_, body, f"`{node.name.text}`")
    else:
        body = inner.infer(node.body)
    notes = sentences.notes(inner, node.notes)
    function = ir.Function(node.name.text, node.name.span, parameters, body, effects.reads(body), notes)
    scope.names.code_sizes.add(function)
    return function


def _action(scope: Scope, node: t.Action) -> ir.Action:
    parameters = _parameters_even_if_broken(scope, node.parameters)
    inner = scope.having(*parameters)
    body = statements.extended(inner, node.extensions, node.body)
    leaves = statements.first_exit(body) is not None
    statements.check_no_wait(
        body, "an `action`", f"Write `procedure {node.name.text}` in place of `action {node.name.text}`."
    )
    notes = sentences.notes(inner, node.notes)
    action = ir.Action(node.name.text, node.span, parameters, body, leaves, notes, waiting.is_pending(body))
    scope.names.code_sizes.add(action)
    return action


def _phase(scope: Scope, node: t.Phase, number: int) -> ir.PhaseHead:
    return ir.PhaseHead(node.name.text, node.span, number, _parameters_even_if_broken(scope, node.parameters))


def _parameters_even_if_broken(scope: Scope, nodes: tuple[t.Parameter, ...]) -> tuple[ir.Local, ...]:
    """A mistake in one is noted, and does not keep the steps or statements that see them from being checked."""
    scope.names.tried([node.name for node in nodes], distinct)
    read = partial(typed_parameter, scope)
    return tuple(scope.names.tried(node, read) or scope.declare(node.name, None) for node in nodes)

"""Histories: a list of snapshots of some states, for rules about a position that comes again."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Code, Span, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.code_size import within_limits
from verifier.model.game import Audience
from verifier.model.names import Lazy, distinct
from verifier.model.scope import Scope
from verifier.model.snippets import Snippets
from verifier.model.values import all_values
from verifier.syntax import tree as t


def variable(scope: Scope, node: t.History) -> ir.Variable:
    distinct(node.states)
    states = [_state(scope, name) for name in node.states]
    limit = scope.value_of(scope.number(node.limit))
    if limit < 1:
        raise mistake(Code.TYPE, f"a history cannot hold {limit} positions", node.limit.span, "Make it 1 or more.")
    scope.names.count_items(limit * sum(len(state.keys) for state in states), node.limit.span)
    fields = tuple((state.name, _snapshot_of(node.span, state).type) for state in states)
    type_ = ty.CollectionType("list", ty.RecordType(f"{node.name.text} position", fields), limit, open=node.open)
    is_secret = any(state.secret for state in states)
    return ir.Variable(
        node.name.text, node.span, (), within_limits(type_, node.span), ((),), ((),), is_secret, is_history=True
    )


def audience(scope: Scope, history: ir.Variable) -> Audience:
    """Nobody sees the history of a secret."""
    return Audience(history, ir.Local("viewer", scope.names.player), Snippets(history.span).truth(False))


def remember(scope: Scope, node: t.Remember) -> ir.Store:
    code, (history, now) = Snippets(node.span), _history_and_present(scope, node.history, node.span)
    place = code.read(history)
    more = code.with_item(ir.Op.PLUS, place, now)
    assert isinstance(more, ir.Check)
    origin = ir.Origin({}, "the position is remembered", None)
    return ir.Store(node.span, place, replace(more, what=f"`{history.name}`"), None, origin=origin)


def repeats(scope: Scope, call: t.Apply, _: ty.Type | None) -> ir.Expr | None:
    if len(call.arguments) != 1 or not isinstance(name := call.arguments[0], t.Name):
        return None
    code, (history, now) = Snippets(call.span), _history_and_present(scope, name, call.span)
    origin = ir.Origin({}, "the number of times that this position has been remembered", None)
    return replace(code.number(ir.Op.COPIES, now, code.read(history)), origin=origin)


def _variable(scope: Scope, name: t.Name) -> ir.Variable | None:
    found = scope.find(name)
    if found is None:
        scope.infer(name)  # It says that there is no such name, unless that is a row or a built-in.
    meaning = found.get(name.span) if isinstance(found, Lazy) else None
    return meaning if isinstance(meaning, ir.Variable) else None


def _state(scope: Scope, name: t.Name) -> ir.Variable:
    state = _variable(scope, name)
    if state is None or state.is_history:
        hint = "A history is of states. To remember whose turn it is, keep that with `turns of player`."
        raise mistake(Code.TYPE, f"`{name.text}` is not a state", name.span, hint)
    if ty.has_pile(state.type):
        hint = "Nobody knows the order of a pile, so two positions could not be told to be the same. Leave it out."
        raise mistake(Code.TYPE, f"a history cannot hold the pile `{name.text}`", name.span, hint)
    return state


def _history_and_present(scope: Scope, name: t.Name, span: Span) -> tuple[ir.Variable, ir.Expr]:
    history = _variable(scope, name)
    if history is None or not history.is_history:
        hint = f"Declare one, as in `history {name.text} of board, player up to 100`."
        raise mistake(Code.TYPE, f"`{name.text}` is not a history", name.span, hint)
    assert isinstance(history.type, ty.CollectionType) and isinstance(history.type.item, ty.RecordType)
    record = history.type.item
    states = [scope.names.values[field].get() for field, _ in record.fields]
    parts = tuple(_snapshot_of(span, state) for state in states if isinstance(state, ir.Variable))
    return history, ir.Apply(span, record, ir.Op.RECORD, parts)


def _snapshot_of(span: Span, state: ir.Variable) -> ir.Expr:
    """Its value or, if it has indexes, the list of them all."""
    code, indexes = Snippets(span), [ir.Local(index.name, index.type) for index in state.indexes]
    value = code.read(state, *map(code.get, indexes))
    if not indexes:
        return value
    every = (ir.Over(span, x, code.const(all_values(x.type), ty.CollectionType("list", x.type))) for x in indexes)
    return ir.Fold(span, ty.CollectionType("list", state.type, len(state.keys)), "collect", tuple(every), value)

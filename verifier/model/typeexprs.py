"""Types as they are written, and parameters that are declared with one."""

from __future__ import annotations

from dataclasses import replace

from verifier import limits
from verifier.errors import Code, RulesError, Span, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.code_size import within_limits
from verifier.model.names import Lazy, distinct
from verifier.model.scope import Scope
from verifier.model.values import Value, all_values, count_values
from verifier.syntax import tree as t

BUILT_IN_TYPES = {"bool": "The type of true and false.", "Player": "The players, numbered from 1, clockwise."}
"""Each with its help for an editor."""

_FORMS = "Write a range such as `1..6`, names such as `red | blue`, `bool`, `Player`, or the name of a `type`."
_KINDS: dict[str, ty.Kind] = {"set": "set", "bag": "bag", "list": "list", "pile": "pile"}


def named_type(scope: Scope, node: t.TypeExpr) -> ty.Type | None:
    """The type that a bare name stands for, if it stands for one."""
    if not isinstance(node, t.Name):
        return None
    if isinstance(found := scope.find(node), Lazy):
        meaning = found.get(node.span)
        return meaning if isinstance(meaning, ty.Type) else None
    if found or node.text in scope.names.members or node.text not in BUILT_IN_TYPES:
        return None
    return scope.names.player if node.text == "Player" else ty.BOOL


def read_type(scope: Scope, node: t.TypeExpr, name: str | None = None) -> ty.Type:
    """`name` is the one that a `type` declaration gives it."""
    match node:
        case t.Name():
            found = named_type(replace(scope, locals={}), node)
            if found:
                return replace(found, name=name) if name and isinstance(found, ty.IntType) else found
            if node.text in _KINDS and node.text not in scope.names.values:
                return read_type(scope, t.BareCollection(node.span, node.text, None, False))
            if node.text not in scope.names.values and node.text not in scope.locals:
                raise scope.names.unknown(node, "type", [*scope.names.values, *BUILT_IN_TYPES], _FORMS)
        case t.Range():
            low, high = (scope.value_of(scope.number(end)) for end in (node.low, node.high))
            if low > high:
                hint = "The lower end comes first. If it depends on a setting, `require` a large enough one."
                raise mistake(Code.TYPE, f"the range {low}..{high} is empty", node.span, hint)
            return ty.IntType((low, high), name)
        case t.OpenType():
            inner = read_type(scope, node.inner, name)
            if not isinstance(inner, ty.IntType):
                raise mistake(Code.TYPE, "only a range or an `up to` can be `open`", node.span, "Remove `open`.")
            return replace(inner, open=True)
        case t.Choose():
            item = read_type(scope, node.source)
            return within_limits(ty.CollectionType("set", item, capacity(scope, node.count), exact=True), node.span)
        case t.MaybeType():
            # `type Owner = Player?` is a player or none, and no new kind of number.
            return ty.maybe(read_type(scope, node.inner, None if isinstance(node.inner, t.Name) else name))
        case t.CollectionType():
            limit = capacity(scope, node.limit) if node.limit else None
            item = read_type(scope, node.item)
            return within_limits(ty.CollectionType(_KINDS[node.kind], item, limit, open=node.open), node.span)
        case t.BareCollection():
            hint = (
                f"Write `{node.kind} of Card{' up to 10' * (node.kind != 'set')}`, or put it under `components Card:`."
            )
            raise mistake(Code.MISSING, f"this does not say what the {node.kind} holds", node.span, hint)
        case t.NamesType():
            if node not in scope.names.listed_types:
                raise RulesError()  # It is in a reading that is written twice, which only an editor looks into.
            listed = scope.names.listed_types[node].get()
            assert isinstance(listed, ty.NamesType)
            return listed
        case t.RecordType():
            if name is None:
                hint = f"Declare it with `type Thing = {node.span.text}`, and write `Thing` here."
                raise mistake(Code.TYPE, "a record needs a name", node.span, hint)
            distinct([field for field, _ in node.fields])
            fields = tuple((field.text, read_type(scope, type_)) for field, type_ in node.fields)
            return within_limits(ty.RecordType(name, fields), node.span)
    raise mistake(Code.TYPE, f"`{node.span.text}` is not a type", node.span, _FORMS)


def capacity(scope: Scope, node: t.Expr) -> int:
    value: int = scope.value_of(scope.number(node))
    if value < 0:
        raise mistake(Code.TYPE, f"a collection cannot hold {value} items", node.span, "Make it 0 or more.")
    return value


def check_not_open(type_: ty.Type, span: Span) -> None:
    if ty.is_open(type_):
        hint = "Its limit is not the game's, so its values are not all there are. Use a range without `open`."
        raise mistake(Code.TYPE, f"nothing may range over the open type `{span.text}`", span, hint)


def values_of(scope: Scope, type_: ty.Type, span: Span, most: int = limits.VALUES) -> tuple[Value, ...]:
    """The values of a type that something ranges over."""
    check_not_open(type_, span)
    if scope.names.boards:
        scope.names.boards.check_has_an_end(type_, span)
    if (count := count_values(type_)) > most:
        hint = f"At most {most:,} are allowed here. Use a smaller type."
        raise mistake(Code.LIMIT, f"`{span.text}` has too many values to run through", span, hint)
    listed = scope.names.listed_values
    if type_ not in listed:
        scope.names.count_items(count * _width(type_), span)
        listed[type_] = all_values(type_)
    return listed[type_]


def _width(type_: ty.Type) -> int:
    """The most items or fields that one value has."""
    match ty.certain(type_):
        case ty.RecordType(fields=fields):
            return len(fields)
        case ty.CollectionType(item=item, limit=limit):
            return count_values(item) if limit is None else limit
    return 1


def typed_parameters(scope: Scope, parameters: tuple[t.Parameter, ...]) -> tuple[ir.Local, ...]:
    """The parameters of a phase, a `def`, an action or a column, or the indexes of a state."""
    distinct([parameter.name for parameter in parameters])
    return tuple(typed_parameter(scope, parameter) for parameter in parameters)


def typed_parameter(scope: Scope, node: t.Parameter) -> ir.Local:
    if node.how != ":":
        hint = f"Give it a type: `{node.name.text}: Type`."
        raise mistake(Code.MISPLACED, f"only a step's parameter can say `{node.how}`", node.span, hint)
    return scope.declare(node.name, read_type(scope, node.source))

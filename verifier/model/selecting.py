"""Typing the built-ins that pick some items out of many: `holding`, `common` and `apart`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

from verifier.errors import Code, Span, mistake, suggest, ticked
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.boards import growing
from verifier.model.names import Lazy
from verifier.model.scope import Scope, fit, mixing_with, type_error
from verifier.model.snippets import Snippets
from verifier.model.typeexprs import values_of
from verifier.model.values import NONE, all_values, count_values
from verifier.syntax import tree as t

_FEW_RECORDS = 8
"""Up to so many records are each compared whole, which compiled code does for all the indexes at once."""


def two_collections(scope: Scope, first: t.Expr, second: t.Expr) -> tuple[ir.Expr, ir.Expr]:
    """Of one kind of item. Each helps to tell what the other's names and numbers mean."""
    if isinstance(first, t.Collection) and not isinstance(second, t.Collection):
        others, type_ = scope.collection(second)
        things, own = scope.collection(first, ty.CollectionType("set" if first.braces else "list", type_.item))
    else:
        things, own = scope.collection(first)
        others, type_ = scope.collection(second, ty.CollectionType("set", own.item))
    if ty.join(own.item, type_.item) is None:
        raise type_error(others, f"a collection of `{own.item}`", "Both must hold the same kind of thing.")
    return things, others


def among(_: Scope, span: Span, things: ir.Expr, others: ir.Expr, wanted: bool) -> ir.Expr:
    """The things that are among the others, or those that are not. Order and copies are kept."""
    assert isinstance(things.type, ty.CollectionType)
    code, item = Snippets(span), ir.Local("item", things.type.item)
    first, second = ir.Local("things", things.type), ir.Local("others", others.type)
    test = code.test(ir.Op.MEMBER, code.get(item), code.get(second))
    those = code.those(things.type.kind, item, code.get(first), test if wanted else code.negation(test))
    return _with([(first, things), (second, others)], those)


def holding(scope: Scope, call: t.Apply, _: ty.Type | None) -> ir.Expr | None:
    subject, *tests = call.arguments or (None,)
    parts = [test for test in tests if isinstance(test, t.Binding)]
    if subject is None or not (len(tests) == 1 or 0 < len(parts) == len(tests)):
        return None
    code, found = Snippets(call.span), _Candidates(scope, call.span, subject)
    if not parts:
        value = _comparable(scope, tests[0], found.value.type)
        local = ir.Local("value", value.type)
        result = found.where([(local, value)], code.test(ir.Op.EQUAL, found.value, code.get(local)))
        is_none = isinstance(value, ir.Const) and value.value is NONE
        if found.name and is_none:
            english = f"the {{things:items}} with no {found.name}"
        else:
            english = f"the {{things:items}} whose {found.name} is {{value:whose}}" if found.name else _EQUAL_ITEMS
        return replace(result, origin=ir.Origin({"things": found.source, "value": value}, english, None))
    whole = fit(found.value, ty.certain(found.value.type))
    own = [_part(scope, whole, part.name) for part in parts]
    values = [_comparable(scope, part.value, each.type) for part, each in zip(parts, own, strict=True)]
    locals_ = [ir.Local("value", value.type) for value in values]
    test = _as_whole_records(code, found.value, {p.name.text: x for p, x in zip(parts, locals_, strict=True)})
    if test is None or len({part.name.text for part in parts}) < len(parts):
        is_there = code.test(ir.Op.UNEQUAL, found.value, code.const(NONE, ty.MaybeType(ty.NOTHING)))
        equal = [code.test(ir.Op.EQUAL, each, code.get(local)) for each, local in zip(own, locals_, strict=True)]
        test = code.all_of([is_there if isinstance(found.value.type, ty.MaybeType) else None, *equal])
    said = " and ".join(f"whose {part.name.text.replace('_', ' ')} is {{v{at}}}" for at, part in enumerate(parts))
    english = f"the {{things:items}} with {{held:one}} {said}" if found.name else f"those of {{things}} {said}"
    arguments = {"things": found.source, **{f"v{at}": value for at, value in enumerate(values)}}
    arguments["held"] = code.const((), ty.CollectionType("set", whole.type))
    result = found.where(list(zip(locals_, values, strict=True)), test)
    return replace(result, origin=ir.Origin(arguments, english, None))


_EQUAL_ITEMS = "those of {things} that are {value}"


class _Candidates:
    """What `holding` runs through: the last index of a state, or the items of a collection."""

    def __init__(self, scope: Scope, span: Span, node: t.Expr) -> None:
        self._code = code = Snippets(span)
        self._bound: list[tuple[ir.Local, ir.Expr]] = []
        self.value: ir.Expr
        self.source: ir.Expr
        self.name: str | None = None
        """Of the state, in words."""
        variable, written = _state_and_indexes(scope, node)
        if variable and not written and growing.lies_on(scope, variable):
            self.source, self._item, self.value = growing.each_tile(scope, span, variable)
        elif variable and len(written) < len(variable.indexes):
            *first, last = variable.indexes
            if len(written) < len(first):
                form = f"{variable.name}[{', '.join(index.name for index in first)}]"
                message = f"`holding` runs through one index, and `{variable.name}` has {len(variable.indexes)}"
                raise mistake(Code.TYPE, message, node.span, f"Give all but the last: `holding({form}, ...)`.")
            self._bound = [
                (ir.Local(x.name, x.type), scope.expect(n, x.type)) for n, x in zip(written, first, strict=True)
            ]
            self._item = ir.Local(last.name, last.type)
            self.source = code.const(values_of(scope, last.type, node.span), ty.CollectionType("set", last.type))
            self.value = code.read(variable, *(code.get(local) for local, _ in self._bound), code.get(self._item))
        else:
            if not isinstance(ty.certain((whole := scope.infer(node, as_collection=True)).type), ty.CollectionType):
                hint = "Name a state without its last index, as in `holding(stone, p)`."
                raise type_error(whole, "a state with an index, or a collection", hint)
            self.source, type_ = scope.collection(node)
            self._item = ir.Local("item", type_.item)
            self.value = code.get(self._item)
            return
        self.name = variable.name.replace("_", " ")

    def where(self, bound: Sequence[tuple[ir.Local, ir.Expr]], test: ir.Expr) -> ir.Expr:
        assert isinstance(self.source.type, ty.CollectionType)
        return _with([*self._bound, *bound], self._code.those(self.source.type.kind, self._item, self.source, test))


def _state_and_indexes(scope: Scope, node: t.Expr) -> tuple[ir.Variable | None, tuple[t.Expr, ...]]:
    indexes: tuple[t.Expr, ...] = ()
    while isinstance(node, t.Index):
        indexes, node = node.indexes + indexes, node.subject
    found = scope.find(node) if isinstance(node, t.Name) else None
    meaning = found.get(node.span) if isinstance(found, Lazy) else None
    return meaning if isinstance(meaning, ir.Variable) else None, indexes


def _comparable(scope: Scope, node: t.Expr, type_: ty.Type) -> ir.Expr:
    return (
        scope.of_same_kind(node, type_)
        if isinstance(node, t.Collection)
        else mixing_with(scope.infer(node, type_), type_)
    )


def _part(scope: Scope, whole: ir.Expr, name: t.Name) -> ir.Expr:
    """A field of a record, or a column of a row."""
    code, known = Snippets(whole.span), list[str]()
    scope.resolution.use(name, ("part", str(whole.type)))
    if isinstance(whole.type, ty.RecordType):
        known = [field for field, _ in whole.type.fields]
        if name.text in known:
            at = known.index(name.text)
            return ir.Apply(whole.span, whole.type.fields[at][1], ir.Op.FIELD, (whole, code.const(at)))
    elif isinstance(whole.type, ty.NamesType):
        known = list(columns := scope.names.columns.get(whole.type.name, {}))
        if name.text in known and len((column := columns[name.text].get(name.span)).parameters) == 1:
            use = ir.Call(name.span, column.body.type, column, (fit(whole, column.parameters[0].type),))
            by_use = scope.names.read_by_use.get(column)
            return by_use(use, False) if by_use else use
    fallback = f"It has {ticked(known)}." if known else "Compare the whole value: `holding(state, value)`."
    message = f"`{whole.type}` has no `{name.text}`"
    raise mistake(Code.UNKNOWN_NAME, message, name.span, suggest(name.text, set(known) - {name.text}, fallback))


def _as_whole_records(code: Snippets, value: ir.Expr, wanted: dict[str, ir.Local]) -> ir.Expr | None:
    """`piece.owner == p` as `piece == Piece(p, man) or piece == Piece(p, king)`, if a state has few such records."""
    record = ty.certain(value.type)
    if not (isinstance(record, ty.RecordType) and isinstance(value, ir.Read)):
        return None
    choices: list[list[ir.Expr]] = []
    records = 1
    for name, type_ in record.fields:
        records *= 1 if name in wanted else count_values(type_)
        if records > _FEW_RECORDS or (name in wanted and not ty.within(wanted[name].type, type_)):
            return None
        choices.append(
            [code.get(wanted[name])] if name in wanted else [code.const(v, type_) for v in all_values(type_)]
        )
    made = (ir.Apply(code.span, record, ir.Op.RECORD, fields) for fields in itertools.product(*choices))
    return code.any_of(code.test(ir.Op.EQUAL, value, each) for each in made)


def _with(bound: Sequence[tuple[ir.Local, ir.Expr]], body: ir.Expr) -> ir.Expr:
    for local, value in reversed(bound):
        body = ir.Let(body.span, body.type, local, value, body)
    return body

"""Typing `of`: parts of a collection (`1..3 of hand`), copies of an item (`[3 of copper]`), and `queen of spades`."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Code, Span, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.code_size import within_limits
from verifier.model.scope import Scope, common_type, fit
from verifier.model.snippets import Snippets
from verifier.syntax import tree as t

Counted = tuple[ir.Expr | None, ir.Expr]
"""How many copies of an item there are, if that is said, and the item."""


def is_the_word(scope: Scope, node: t.Expr, word: str) -> bool:
    """Such as `any` or `all`, unless the game has given that name a meaning."""
    return type(node) is t.Name and node.text == word and not (word in scope.locals or word in scope.names.values)


def card(scope: Scope, node: t.Choose, hint: ty.Type | None) -> ir.Expr | None:
    """`queen of spades`, where a record of a `suit` and a `rank` is wanted. Copies of a suit would not fit there."""
    wanted = ty.certain(hint) if hint else None
    if not (isinstance(wanted, ty.RecordType) and isinstance(node.source, t.Name)):
        return None
    types, written = dict(wanted.fields), {"suit": node.source, "rank": node.count}
    if types.keys() != written.keys() or ty.certain(scope.infer(node.source, types["suit"]).type) != types["suit"]:
        return None
    values = tuple(scope.expect(written[name], type_, f"the {name}") for name, type_ in wanted.fields)
    return ir.Apply(node.span, wanted, ir.Op.RECORD, values)


def _count(scope: Scope, node: t.Choose) -> ir.Expr:
    count = node.count
    if type(count) is t.Name and count.text in scope.names.members and not scope.find(count):
        hint = (
            "Put a number in its place. This is a card only where a record of a `suit` and a `rank` is expected. "
            f"Elsewhere, write the record out, as in `Card({node.source.span.text}, {count.text})`."
        )
        raise mistake(Code.TYPE, f"`{count.text}` is not a number of things", node.span, hint)
    return scope.number(count)


def every_part(scope: Scope, node: t.Choose, source: ir.Expr | None = None) -> ir.Expr:
    """`source` is what follows `of`, if that has been typed already."""
    code = Snippets(node.span)
    is_any = is_the_word(scope, node.count, "any")
    count = None if is_any else scope.infer(node.count) if isinstance(node.count, t.Range) else _count(scope, node)
    whole, type_ = scope.as_collection(source) if source else scope.collection(node.source)
    part = ty.CollectionType("set" if type_.kind == "set" else "bag", type_.item)
    every_way = within_limits(ty.CollectionType("bag", part), node.span)
    if count and not isinstance(node.count, t.Range):
        return ir.Apply(node.span, every_way, ir.Op.SUBSETS, (count, whole))
    size, one = ir.Local("size", ty.INT), ir.Local("part", part)
    clauses = (
        ir.Over(node.span, size, count or code.range(code.const(0), code.number(ir.Op.SIZE, whole))),
        ir.Over(node.span, one, ir.Apply(node.span, every_way, ir.Op.SUBSETS, (code.get(size), whole))),
    )
    origin = ir.Origin({"whole": whole}, "the ways to pick any number from {whole}", None)
    if isinstance(count, ir.Apply):
        low, high = count.operands
        english = "the ways to pick {low} to {high} from {whole}"
        origin = ir.Origin({"low": low, "high": high, "whole": whole}, english, None)
    return ir.Fold(node.span, every_way, "collect", clauses, code.get(one), origin=origin)


def item(scope: Scope, node: t.Expr, hint: ty.Type | None) -> Counted:
    """What stands in `[...]` or `{...}`."""
    if not isinstance(node, t.Choose) or isinstance(node.source, t.Collection | t.Range | t.Choose):
        return None, scope.infer(node, hint)
    if one := card(scope, node, hint):
        return None, one
    wants_parts = hint is not None and isinstance(ty.certain(hint), ty.CollectionType)
    source = scope.infer(node.source, None if wants_parts else hint, as_collection=hint is None or wants_parts)
    if isinstance(ty.certain(source.type), ty.CollectionType):
        return None, every_part(scope, node, fit(source, ty.certain(source.type), f"`{node.source.span.text}`"))
    return _not_negative(_count(scope, node)), source


def _not_negative(count: ir.Expr) -> ir.Expr:
    message = f"`{count.span.text}` is below 0, and there cannot be fewer copies than none"
    if isinstance(count, ir.Const):
        if count.value < 0:
            raise mistake(Code.TYPE, message, count.span, "Make it 0 or more.")
        return count
    code = Snippets(count.span)
    origin = ir.Origin({"count": count}, "{count}", None)
    is_negative = code.test(ir.Op.LESS, count, code.const(0))
    return ir.If(count.span, ty.INT, is_negative, code.failure(message), count, origin=origin)


def each_copy(count: ir.Expr) -> ir.Over:
    code = Snippets(count.span)
    return ir.Over(count.span, ir.Local("copy", ty.INT), code.range(code.const(1), count))


def kind_with_copies(node: t.Collection, wanted: ty.CollectionType | None) -> ty.Kind:
    if wanted and wanted.kind == "set":
        hint = "Keep them in a `bag`, a `list` or a `pile`."
        raise mistake(Code.TYPE, "a set holds each item only once, so it cannot hold copies", node.span, hint)
    return wanted.kind if wanted else "bag" if node.braces else "list"


def with_copies(span: Span, kind: ty.Kind, counted: Sequence[Counted]) -> ir.Expr:
    code, position = Snippets(span), ir.Local("position", ty.INT)
    counts, items = [count or code.const(1) for count, _ in counted], [own for _, own in counted]

    def at_position(values: list[ir.Expr]) -> ir.Expr:
        type_ = common_type(values)
        listed = ir.Apply(span, ty.CollectionType("list", type_), ir.Op.COLLECT, tuple(values))
        return code.item(listed, code.get(position))

    positions = ir.Over(span, position, code.range(code.const(1), code.const(len(items))))
    one = at_position(items)
    arguments = {f"item{at}": own for at, own in enumerate(items)} | {f"n{at}": n for at, n in enumerate(counts)}
    english = ", ".join(f"{{n{at}}} of {{item{at}}}" for at in range(len(items)))
    type_ = within_limits(ty.CollectionType(kind, one.type), span)
    clauses = (positions, each_copy(at_position(counts)))
    return ir.Fold(span, type_, "collect", clauses, one, origin=ir.Origin(arguments, english, None))

"""Typing `put` and `shuffle`, the verbs that happen at once."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Code, RulesError, mistake
from verifier.model import components, ir, waiting
from verifier.model import types as ty
from verifier.model.operators import items_for
from verifier.model.places import Pieces, Place
from verifier.model.scope import Scope, type_error
from verifier.model.snippets import Snippets
from verifier.syntax import tree as t

_ENGLISH = {
    "into": "move {things}{origin} to {target}",
    "onto": "put {things}{origin} on top of {target}",
    "under": "put {things}{origin} under {target}",
    "shuffled into": "shuffle {things}{origin} into {target}",
}


def only_adds(scope: Scope, node: t.Put) -> bool:
    """`put card under deck` takes the card from nowhere, unless it says `from` or the pile is a place."""
    if node.where != "under" or node.source:
        return False
    target = scope.infer(node.target)
    return not (isinstance(target, ir.Read) and components.box_of(scope, target.variable))


def put(scope: Scope, node: t.Put) -> ir.Statement:
    code, target = Snippets(node.span), Place.written(scope, node.span, node.target)
    _check_where(node, target)
    in_order = node.where in ("onto", "under") or target.kind == "list"
    listed, _ = items_for(scope, ty.CollectionType("bag", target.piece), node.things, in_order)
    things = _bare(listed)
    is_whole = node.source is None and isinstance(things, ir.Read)
    source = Place(scope, node.span, scope.infer(node.source) if node.source else _where_it_lies(scope, node, things))
    components.check_same_box(scope, source.read(), target.read())
    if target.kind is None and not Pieces(listed).only:
        raise type_error(things, "one piece", f"`{target.text}` has room for just one.")
    arguments = {"things": things, "target": target.read()} | ({} if is_whole else {"source": source.read()})
    english = _ENGLISH[node.where].replace("{origin}", "" if is_whole else " from {source}")

    body: list[ir.Statement] = []
    source, target = (each.pinned((source, target), body) for each in (source, target))
    pieces = Pieces.kept(listed, body)
    body += source.clear() if is_whole else source.take(pieces)
    body += {"onto": target.add_onto, "under": target.add_under}.get(node.where, target.add)(pieces)
    if is_whole and source.kind is None:
        body = [code.branch(code.negation(Place(scope, node.span, things).is_empty()), body)]
    return waiting.as_written(node.span, tuple(body), ir.Origin(arguments, english, None))


def shuffle(scope: Scope, node: t.Shuffle) -> ir.Statement:
    pile = Place.written(scope, node.span, node.pile)
    if pile.kind != "pile":
        raise _no_pile(node.pile, pile)
    nothing = Pieces(Snippets(node.span).const((), ty.CollectionType("list", pile.piece)))
    return waiting.as_written(node.span, pile.add(nothing), ir.Origin({"pile": pile.read()}, "shuffle {pile}", None))


def _no_pile(node: t.Expr, place: Place) -> RulesError:
    hint = "Make it a `pile`." + (f" A {place.kind} has no order to lose." if place.kind in ("bag", "set") else "")
    return mistake(Code.TYPE, f"only a pile can be shuffled, and `{place.text}` is none", node.span, hint)


def _check_where(node: t.Put, target: Place) -> None:
    things = node.things.span.text
    if node.where == "shuffled into" and target.kind != "pile":
        raise _no_pile(node.target, target)
    if node.where == "into" and target.kind == "pile":
        hint = f"Write `onto` for its top or `under` for its bottom, or `shuffle {things} into {target.text}`."
        raise mistake(Code.MISSING, f"this does not say where in the pile `{things}` goes", node.span, hint)
    if node.where in ("onto", "under") and target.kind not in ("pile", "list"):
        message = f"`{target.text}` has no order, so nothing goes `{node.where}` it"
        raise mistake(Code.TYPE, message, node.target.span, "Write `into`, or make it a `list` or a `pile`.")
    if node.where == "onto":
        target.check_keeps_a_top()


def _bare(expr: ir.Expr) -> ir.Expr:
    """What the author wrote, before it was made a list of pieces."""
    match expr:
        case ir.Apply(op=ir.Op.COLLECT | ir.Op.CONVERT, operands=(inner,), origin=None) | ir.Check(value=inner):
            return _bare(inner)
    return expr


def _where_it_lies(scope: Scope, node: t.Put, things: ir.Expr) -> ir.Expr:
    if isinstance(things, ir.Read):
        return things
    if source := _source_of(scope, things):
        return replace(source)
    text, verb = node.things.span.text, "shuffle" if node.where == "shuffled into" else "put"
    hint = f"Say where it lies now: `{verb} {text} from ... {node.where.split()[-1]} {node.target.span.text}`."
    raise mistake(Code.MISSING, f"it is not clear where `{text}` comes from", node.things.span, hint)


def _source_of(scope: Scope, expr: ir.Expr) -> ir.Read | None:
    """The place of which this is an item or a part, by the way it is written."""
    match _bare(expr):
        case ir.Read() as place:
            return place
        case ir.Get(local=local) if local in scope.names.bound_to:
            return _source_of(scope, scope.names.bound_to[local].value)
        case ir.Node(origin=ir.Origin(arguments={"whole": whole} | {"things": whole})):
            return _source_of(scope, whole)
        case ir.Apply(op=ir.Op.SUBSETS, operands=(_, whole)) | ir.Apply(op=ir.Op.ITEM, operands=(whole, _)):
            return _source_of(scope, whole)
        case ir.Fold(kind="collect" | "the" | "min" | "max", clauses=(ir.Over() as over, *_), body=ir.Get() as one):
            return _source_of(scope, over.source) if one.local is over.local else None
    return None

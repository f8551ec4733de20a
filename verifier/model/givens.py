"""A `given` that assigns to a place. Its pieces come from where they start, and what lay there goes back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from verifier.model import components, ir, waiting
from verifier.model import types as ty
from verifier.model.bounds import most_items
from verifier.model.places import Family, Pieces, Place
from verifier.model.scope import Scope, convert, fit
from verifier.model.snippets import Snippets
from verifier.model.values import NONE


def with_pieces(scope: Scope, store: ir.Store) -> ir.Statement:
    """A place that is given anew and is itself where pieces start keeps only the new ones. The others are left out."""
    box = components.box_of(scope, store.place.variable)
    if box is None:
        return store
    code, body = Snippets(store.span), list[ir.Statement]()
    for name in box.variables:
        scope.names.values[name.text].get()
    homes = [
        Family(scope, store.span, name.span, variable)
        for name, variable in sorted(box.variables.items(), key=lambda pair: pair[0].text)
        if any(components.pieces_in(first, variable.type) for first in variable.first)
    ]
    place = Place(scope, store.span, store.place)
    place = place.pinned([place, *(home.sample for home in homes)], body)
    new = ir.Local("given", store.place.type)
    body.append(ir.Bind(store.span, new, store.value))
    old = Pieces.kept(place.pieces(), body)

    def at_first_home(test: Callable[[Place], ir.Expr], deed: Callable[[Place], ir.Block], last: ir.Block) -> ir.Block:
        """The place itself comes first, so that giving one hand anew leaves alone the others that start alike."""
        for home in reversed(homes):
            last = (code.branch(home.has(test), home.first(test, deed), last),)
        is_a_home = any(home.sample.variable is place.variable for home in homes)
        return (code.branch(test(place), deed(place), last),) if is_a_home else last

    def go_back(piece: ir.Expr) -> ir.Block:
        return at_first_home(lambda home: _lacks(code, home, piece), lambda home: home.add(Pieces.one(piece)), ())

    def fetch(piece: ir.Expr) -> ir.Block:
        message = f"`{store.span.text}` asks for a piece that is not left where such pieces start"
        missing = (waiting.fail(store.span, message),)
        return at_first_home(lambda home: home.holds(piece), lambda home: home.take(Pieces.one(piece)), missing)

    body += (*place.clear(), *old.each(go_back))
    if place.kind:
        body += Pieces(convert(code.get(new), "list")).each(fetch)
    else:
        is_piece = code.test(ir.Op.UNEQUAL, code.get(new), code.const(NONE, new.type))
        body.append(code.branch(is_piece, fetch(fit(code.get(new), place.piece))))
    body += (replace(store, place=place.read(), value=code.get(new), change=None), *place.forget_order())
    origin = ir.Origin({"place": store.place, "pieces": store.value}, "{place} becomes {pieces}", None)
    return waiting.as_written(store.span, tuple(body), origin)


def _lacks(code: Snippets, home: Place, piece: ir.Expr) -> ir.Expr:
    """Whether it has fewer copies of the piece than it starts with, and room for one more."""
    variable = home.variable
    key = ty.RecordType(
        "Key", tuple((index.name, index.type) for index in (*variable.indexes, ir.Local("", home.piece)))
    )
    starts = zip(variable.keys, variable.first, strict=True)
    every = tuple((*own, one) for own, first in starts for one in components.pieces_in(first, variable.type))
    here = ir.Apply(code.span, key, ir.Op.RECORD, (*home.read().indexes, piece))
    at_first = code.number(ir.Op.COPIES, here, code.const(every, ty.CollectionType("list", key)))
    has_fewer = code.test(ir.Op.LESS, code.number(ir.Op.COPIES, piece, home.pieces()), at_first)
    room = most_items(variable.type) if home.kind else 1
    return code.all_of((has_fewer, code.test(ir.Op.LESS, home.size(), code.const(room))))

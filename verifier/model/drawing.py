"""Typing `draw`, `deal`, `fill` and `look`: the verbs that wait for chance, one card at a time."""

from __future__ import annotations

from collections.abc import Callable

from verifier.errors import Code, Span, mistake, ticked
from verifier.model import components, ir, secrecy, waiting
from verifier.model import types as ty
from verifier.model.bounds import BoundsByType, is_bounded, item_of, most_items, range_of
from verifier.model.expressions import index_values, place_parts
from verifier.model.game import Parameter
from verifier.model.parts import is_the_word
from verifier.model.places import Family, Pieces, Place
from verifier.model.scope import Scope, convert, fit, type_error
from verifier.model.snippets import Snippets, free_locals
from verifier.model.values import NONE
from verifier.syntax import tree as t

Op = ir.Op


class _Drawing:
    """One verb that takes cards from a source. If it `may_stop`, running out ends it, and is otherwise `impossible`."""

    def __init__(
        self, scope: Scope, span: Span, step: str, source: Place, may_stop: bool, refills: bool = True
    ) -> None:
        self._scope, self._code, self._step, self._may_stop = scope, Snippets(span), step, may_stop
        self.source, self._refills = source, refills

    def needing_a_card(self, has_none: Callable[[], ir.Expr]) -> ir.Block:
        code, source, lines = self._code, self.source, list[ir.Statement]()
        if self._refills and (refill := source.refill()):
            moving: list[ir.Statement] = []
            refill = refill.pinned((source, refill), moving)
            cards = Pieces.kept(refill.pieces(), moving)
            lines.append(code.branch(has_none(), (*moving, *source.add_shuffled(cards), *refill.clear())))
        message = f"`{source.text}` has run out, so there is nothing to {self._step}{' at' * (self._step == 'look')}"
        way_out = waiting.Skip(code.span, self) if self._may_stop else waiting.fail(code.span, message)
        return (*lines, code.branch(has_none(), [way_out]))

    def one_card(self, target: Place, card: ir.Local | None = None, then: ir.Block = ()) -> ir.Block:
        code, source = self._code, self.source
        card = card or ir.Local("card", source.piece)
        moving = (*source.take(Pieces.one(code.get(card))), *target.add(Pieces.one(code.get(card))), *then)
        ready = self.needing_a_card(source.is_empty)
        if source.kind == "list":
            return (*ready, ir.Bind(code.span, card, source.first_piece()), *moving)
        drawn = [Parameter(card, source.next_cards())]
        return (*ready, waiting.chance(code.span, self._step, drawn, moving, seen_by=self._viewers(target)))

    def _viewers(self, target: Place) -> ir.Expr | None:
        """Those who see where the card goes, or miss it where it was."""
        code, player = self._code, self._scope.names.player
        viewer = ir.Local("viewer", player)
        if (sees_target := target.sees(viewer)) is None:
            return None
        if (sees_source := self.source.sees(viewer)) is None:
            name = self.source.variable.name
            message = f"everyone knows what `{name}` holds, but this takes a card from it in secret"
            hint = f"What goes out would give the secret away. Write `secret {name}`: its size stays public."
            raise mistake(Code.MISPLACED, message, code.span, hint, self.source.variable.span)
        return code.those("set", viewer, code.everyone(player), code.any_of((sees_target, sees_source)))

    def rounds(self, number: ir.Expr | None, body: ir.Block) -> ir.Block:
        """None is for as long as there are cards."""
        code = self._code
        if number is None:
            return (waiting.While(code.span, code.truth(True), body),)
        if isinstance(number, ir.Const) and number.value == 1:
            return body
        rounds = ir.Loop(code.span, ir.Local("round", ty.INT), code.range(code.const(1), number), body)
        return (*not_negative(number), rounds)

    def section(self, body: ir.Block) -> ir.Block:
        return (waiting.Section(self._code.span, self, body),) if self._may_stop else body


def not_negative(number: ir.Expr) -> ir.Block:
    code, message = Snippets(number.span), f"`{number.span.text}` is below 0, which is no amount"
    if isinstance(number, ir.Const):
        if number.value < 0:
            raise mistake(Code.TYPE, message, number.span, "Make it 0 or more.")
        return ()
    return (code.branch(code.test(Op.LESS, number, code.const(0)), [waiting.fail(number.span, message)]),)


def bounded(scope: Scope, expr: ir.Expr) -> ty.Type:
    """A type that holds every value that the expression can have."""
    bounds = BoundsByType()
    for local in free_locals(expr):
        if not is_bounded(local.type):
            if not (bound := scope.names.bound_to.get(local)):
                hint = f"Give it a type, as in `let n: 0..5 = {local.name}`."
                raise mistake(Code.TYPE, f"it is not known how large `{local.name}` can be", expr.span, hint)
            whole = bounded(scope, bound.value)
            bounds.bind(local, item_of(whole) if bound.is_item else whole)
    return bounds.of(expr)


# ---- The verbs


def draw(scope: Scope, node: t.Draw) -> ir.Statement:
    code, target = Snippets(node.span), Place.written(scope, node.span, node.target)
    source = _source(scope, node, target)
    number, or_fewer = _amount(scope, node.span, node.amount)
    arguments = {"source": source.read(), "target": target.read()} | ({"amount": number} if number else {})
    english = f"draw {_amount_in_english(number, or_fewer, source)} from {{source}} to {{target}}"

    body: list[ir.Statement] = []
    changing = _changing(source, target)
    source, target = (each.pinned(changing, body) for each in (source, target))
    drawing = _Drawing(scope, node.span, "draw", source, or_fewer, refills=number is not None)
    is_one = node.amount is None or (isinstance(node.amount.number, t.Number) and node.amount.number.value == 1)
    card, named, noting = ir.Local("card", source.piece), None, list[ir.Statement]()
    if node.name and is_one and not or_fewer:
        card = named = scope.bind(node.name, source.piece, target.read(), is_item=True)
    elif node.name and is_one:
        named = scope.bind(node.name, ty.maybe(source.piece), target.read(), is_item=True)
        body.append(ir.Bind(node.span, named, code.const(NONE, named.type)))
        noting.append(waiting.Change(node.span, named, code.get(card)))
    elif node.name:
        room = sum(most_items(each.variable.type) for each in (source, source.refill()) if each)
        most = min(room, max(number.value, 0)) if isinstance(number, ir.Const) else room
        if number and any(each.variable is target.variable for each in _changing(source)):
            most = max(range_of(bounded(scope, number))[1], 0)  # One card can come round several times.
        named = scope.bind(node.name, ty.CollectionType("list", source.piece, most), target.read())
        body.append(ir.Bind(node.span, named, code.const((), named.type)))
        noting.append(waiting.Change(node.span, named, code.with_item(Op.PLUS, code.get(named), code.get(card))))
    body += drawing.section(drawing.rounds(number, drawing.one_card(target, card, tuple(noting))))
    return waiting.as_written(node.span, tuple(body), ir.Origin(arguments, english, None), filter(None, [named]))


def deal(scope: Scope, node: t.Deal) -> ir.Statement:
    body: list[ir.Statement] = []
    places, each, arguments = _each_place(scope, node.span, node.target, body)
    source = _source(scope, node, places.sample)
    number, or_fewer = _amount(scope, node.span, node.amount)
    arguments |= {"source": source.read()} | ({"amount": number} if number else {})
    english = f"deal {_amount_in_english(number, or_fewer, source)} from {{source}} to {each}"
    source = source.pinned(_changing(source, places.sample), body)
    drawing = _Drawing(scope, node.span, "deal", source, or_fewer, refills=number is not None)
    body += drawing.section(drawing.rounds(number, places.each(drawing.one_card)))
    return waiting.as_written(node.span, tuple(body), ir.Origin(arguments, english, None))


def fill(scope: Scope, node: t.Fill) -> ir.Statement:
    code, body = Snippets(node.span), list[ir.Statement]()
    places = None
    if isinstance(node.target, t.EachPlace):
        places, which, arguments = _each_place(scope, node.span, node.target, body)
        target = places.sample
    else:
        target = Place.written(scope, node.span, node.target)
        which, arguments = "{target}", {"target": target.read()}
    source, size = _source(scope, node, target), _full_size(scope, node, target)
    arguments |= {"source": source.read(), "size": size}
    english = (
        f"fill {which}{' up to {size}' * bool(target.kind)} from {{source}}{', as far as possible' * node.if_possible}"
    )
    size = _kept(size, body)
    changing = _changing(source, target)
    drawing = _Drawing(scope, node.span, "draw", source.pinned(changing, body), node.if_possible)

    def has_room(place: Place) -> ir.Expr:
        return code.test(Op.LESS, place.size(), size) if place.kind else place.is_empty()

    if places:
        filling = waiting.While(node.span, places.has(has_room), places.first(has_room, drawing.one_card))
    else:
        target = target.pinned(changing, body)
        filling = waiting.While(node.span, has_room(target), drawing.one_card(target))
    body += drawing.section((filling,))
    return waiting.as_written(node.span, tuple(body), ir.Origin(arguments, english, None))


def look(scope: Scope, node: t.Look) -> ir.Statement:
    code, pile, body = Snippets(node.span), _source(scope, node, None), list[ir.Statement]()
    if pile.kind != "pile":
        raise type_error(pile.read(), "a pile", "To let a player see any other place, say so in its `seen by`.")
    pile.check_keeps_a_top()
    (number, or_fewer), viewers = _amount(scope, node.span, node.amount), secrecy.players_in(scope, node.seen_by)
    arguments = {"source": pile.read(), "viewers": viewers} | ({"amount": number} if number else {})
    english = f"show {{viewers}} {_amount_in_english(number, or_fewer, pile)} from the top of {{source}}"
    pile = pile.pinned(_changing(pile), body)
    body += not_negative(number) if number else ()
    drawing, wanted = _Drawing(scope, node.span, "look", pile, or_fewer), _kept(number or pile.size(), body)
    top, card, at = pile.on_top, ir.Local("card", pile.piece), ir.Local("position", ty.INT)
    assert top
    unseen = [Parameter(card, pile.next_unseen_cards())]
    turning = waiting.chance(node.span, "look", unseen, pile.fix_on_top(code.get(card)), seen_by=viewers)
    ready = drawing.needing_a_card(lambda: code.test(Op.EQUAL, pile.size(), top.size()))
    body += drawing.section((waiting.While(node.span, code.test(Op.LESS, top.size(), wanted), (*ready, turning)),))

    cards = scope.bind(node.name, ty.CollectionType("list", pile.piece), pile.read())
    is_there = code.test(Op.AT_MOST, code.get(at), top.size())
    clauses = (ir.Over(node.span, at, code.range(code.const(1), wanted)), is_there)
    seen = ir.Fold(node.span, cards.type, "collect", clauses, code.item(top.read(), code.get(at)))
    body += (ir.Bind(node.span, cards, seen), waiting.Conceal(node.span, cards, viewers))
    return waiting.as_written(node.span, tuple(body), ir.Origin(arguments, english, None), [cards])


# ---- Their parts


def _changing(source: Place, *targets: Place) -> list[Place]:
    """The places that drawing may change."""
    return [source, *targets, *filter(None, [source.refill()])]


def _kept(value: ir.Expr, binds: list[ir.Statement]) -> ir.Expr:
    """The value that it has before the first card."""
    if isinstance(value, ir.Const | ir.Get):
        return value
    binds.append(ir.Bind(value.span, local := ir.Local("amount", value.type), value))
    return Snippets(value.span).get(local)


def _amount(scope: Scope, span: Span, node: t.Amount | None) -> tuple[ir.Expr | None, bool]:
    """The number, or None for `all`; and whether fewer will do."""
    if node is None:
        return Snippets(span).const(1), False
    return (None, True) if is_the_word(scope, node.number, "all") else (scope.number(node.number), node.or_fewer)


def _amount_in_english(number: ir.Expr | None, or_fewer: bool, source: Place) -> str:
    if number is None:
        return "all the {source:items}"
    amount = "{source:one}" if isinstance(number, ir.Const) and number.value == 1 else "{amount} {source:items}"
    return amount + " (or as many as there are)" * or_fewer


def _source(scope: Scope, node: t.Draw | t.Deal | t.Fill | t.Look, target: Place | None) -> Place:
    source = Place.written(scope, node.span, node.source) if node.source else _only_pile(scope, node.span, target)
    if source.kind is None:
        raise type_error(source.read(), "a pile, a bag, a set or a list", f"Write `put {source.text} into ...`.")
    if target:
        components.check_same_box(scope, source.read(), target.read())
        if target.variable is source.variable and not source.variable.indexes:
            raise mistake(
                Code.MISPLACED, f"this draws from `{source.text}` to itself", node.span, "Name another place."
            )
    return source


def _only_pile(scope: Scope, span: Span, target: Place | None) -> Place:
    boxes = [target.holder.box] if target else [lazy.get() for lazy in scope.names.boxes.values()]
    every = {name: variable for box in filter(None, boxes) for name, variable in box.variables.items()}
    piles = [name for name, own in every.items() if ty.has_pile(own.type) and not (target and own is target.variable)]
    if len(piles) != 1 or every[piles[0]].indexes:
        known = f" The piles are {ticked(name.text for name in piles)}." if piles else ""
        hint = f"Add `from` and a place. It can be left out only where the components have one single pile.{known}"
        raise mistake(Code.MISSING, "this does not say where the cards come from", span, hint)
    scope.names.values[piles[0].text].get()
    return Place(scope, span, Snippets(piles[0].span).read(every[piles[0]]))


def _each_place(
    scope: Scope, span: Span, node: t.EachPlace, binds: list[ir.Statement]
) -> tuple[Family, str, dict[str, ir.Expr]]:
    """The places, and how the book says them."""
    variable, name, indexes = place_parts(scope, node.place)
    if variable is None or len(indexes) >= len(variable.indexes):
        hint = "After `each` stands a state with an index left out, as in `each hand`. For one place, leave `each` out."
        raise mistake(Code.TYPE, f"`{node.place.span.text}` is not several places", node.place.span, hint)
    given = [_kept(index, binds) for index in index_values(scope, variable, indexes)]
    english, among, arguments = f"each {variable.name.replace('_', ' ')}", None, dict[str, ir.Expr]()
    if node.among:
        listed = ty.CollectionType("list", variable.indexes[len(indexes)].type)
        arguments["among"] = scope.collection(node.among, listed)[0]
        among = _kept(fit(convert(arguments["among"], "list"), listed), binds)
        english += " of {among}"
    return Family(scope, span, name.span, variable, given, among), english, arguments


def _full_size(scope: Scope, node: t.Fill, target: Place) -> ir.Expr:
    code, declared = Snippets(node.span), target.holder.node.type
    if node.size and target.kind is None:
        raise mistake(Code.MISPLACED, f"`{target.text}` has room for just one", node.size.span, "Leave `up to` out.")
    if node.size:
        return scope.number(node.size)
    if target.kind and not (isinstance(declared, t.BareCollection | t.CollectionType) and declared.limit):
        hint = f"Write `fill {node.target.span.text} up to 5`, or give its type an `up to`."
        raise mistake(Code.MISSING, f"nothing says when `{target.text}` is full", node.span, hint)
    type_ = target.variable.type
    return code.const(type_.limit if isinstance(type_, ty.CollectionType) else 1)

"""The code that takes pieces out of a place and puts them in. Every verb is made of these."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from verifier.errors import Code, Span, mistake
from verifier.model import components, effects, ir, waiting
from verifier.model import types as ty
from verifier.model.boards import growing
from verifier.model.scope import Scope, convert, fit, type_error
from verifier.model.snippets import Snippets, rewritten, with_values
from verifier.model.values import NONE, collect
from verifier.syntax import tree as t

Op = ir.Op


class Place:
    """A state with all its indexes, which holds a collection or at most one piece. `span` is that of the verb."""

    def __init__(self, scope: Scope, span: Span, read: ir.Expr) -> None:
        can_hold = isinstance(read.type, ty.MaybeType) or (
            isinstance(read.type, ty.CollectionType) and not read.type.exact
        )
        if isinstance(read.origin, growing.TileAt):
            hint = f"Write `{read.span.text} = ...`, and take the piece from where it was."
            raise mistake(Code.TYPE, "a verb cannot reach a board that grows", read.span, hint)
        if not (isinstance(read, ir.Read) and can_hold and read.variable in scope.names.holders):
            raise type_error(read, "a place", "Name a state that is a pile, a bag, a set, a list, or has a `?`.")
        self._scope, self._read, self._code = scope, read, Snippets(span)
        self.variable, self.text, self.piece = read.variable, read.span.text, components.piece_type(read)
        self.holder = scope.names.holders[read.variable]
        self.kind = read.type.kind if isinstance(read.type, ty.CollectionType) else None
        """None if it has room for just one."""

    @staticmethod
    def written(scope: Scope, span: Span, node: t.Expr) -> Place:
        return Place(scope, span, scope.infer(node))

    # ---- Reading it

    def read(self) -> ir.Read:
        """A node of its own each time: `effects` tells the reading of a place from its writing by that."""
        return replace(self._read)

    def size(self) -> ir.Expr:
        code = self._code
        if self.kind:
            return code.number(Op.SIZE, convert(self.read(), "bag") if self.kind == "pile" else self.read())
        return ir.If(code.span, ty.INT, self.is_empty(), code.const(0), code.const(1))

    def is_empty(self) -> ir.Expr:
        code = self._code
        if self.kind:
            return code.test(Op.EQUAL, self.size(), code.const(0))
        return code.test(Op.EQUAL, self.read(), code.const(NONE, self._read.type))

    def pieces(self) -> ir.Expr:
        """As a list."""
        if self.kind:
            return convert(self.read(), "list")
        type_ = ty.CollectionType("list", self.piece)
        one = self._code.listed(fit(self.read(), self.piece))
        return ir.If(self._code.span, type_, self.is_empty(), self._code.const((), type_), one)

    def holds(self, piece: ir.Expr) -> ir.Expr:
        if self.kind:
            return self._code.test(
                Op.MEMBER, piece, convert(self.read(), "bag") if self.kind == "pile" else self.read()
            )
        return self._code.test(Op.EQUAL, self.read(), piece)

    def sees(self, viewer: ir.Local) -> ir.Expr | None:
        """Whether that player sees what lies here. None if everyone does."""
        if (audience := self.holder.audience) is None:
            return None
        locals_, values = (*self.variable.indexes, audience.viewer), (*self._read.indexes, self._code.get(viewer))
        return with_values(locals_, values, audience.condition)

    def refill(self) -> Place | None:
        if (source := self.holder.refill) is None:
            return None
        given = dict(zip(self.variable.indexes, self._read.indexes, strict=True))
        own = rewritten(source, lambda use: given.get(use.local, use), lambda local: local)
        return Place(self._scope, self._code.span, own)

    def pinned(self, changing: Iterable[Place], binds: list[ir.Statement]) -> Place:
        """The same place, whatever the verb does to the `changing` ones. An index that reads them is put in `binds`."""
        variables = {each.variable for each in changing}
        indexes = []
        for index in self._read.indexes:
            if not variables.isdisjoint(effects.reads(index)):
                binds.append(ir.Bind(index.span, local := ir.Local("index", index.type), index))
                index = Snippets(index.span).get(local)
            indexes.append(index)
        return Place(self._scope, self._code.span, replace(self._read, indexes=tuple(indexes)))

    # ---- The order of a pile

    def _order(self, variable: ir.Variable | None) -> Place | None:
        if variable is None:
            return None
        self._scope.names.holders.setdefault(variable, components.Holder(self.holder.node))
        return Place(self._scope, self._code.span, replace(self._read, type=variable.type, variable=variable))

    @property
    def on_top(self) -> Place | None:
        return self._order(self.holder.on_top)

    @property
    def at_bottom(self) -> Place | None:
        return self._order(self.holder.at_bottom)

    def first_piece(self) -> ir.Expr:
        """Of a list."""
        return self._code.item(self.read(), self._code.const(1))

    def next_cards(self) -> ir.Expr:
        """The bag of the cards that a draw could bring."""
        if self.kind != "pile":
            return convert(self.read(), "bag")
        if (top := self.on_top) is None:
            return ir.Apply(self._read.span, ty.CollectionType("bag", self.piece), Op.TOP, (self.read(),))
        return self._either(top.is_empty(), self._below(None), self._code.listed(top.first_piece(), "bag"))

    def next_unseen_cards(self) -> ir.Expr:
        """The bag of those that could lie right below the cards that are fixed on top."""
        return self._below(self.on_top)

    def _below(self, top: Place | None) -> ir.Expr:
        code, rest, bottom = self._code, convert(self.read(), "bag"), self.at_bottom
        for fixed in filter(None, (top, bottom)):
            rest = ir.Apply(code.span, rest.type, Op.MINUS, (rest, fixed.read()))
        if bottom is None:
            return rest
        has_choice = code.any_of((bottom.is_empty(), code.size_is(Op.MORE, rest, 0)))
        return self._either(has_choice, rest, code.listed(bottom.first_piece(), "bag"))

    def _either(self, condition: ir.Expr, then: ir.Expr, otherwise: ir.Expr) -> ir.Expr:
        return ir.If(self._read.span, ty.CollectionType("bag", self.piece), condition, then, otherwise)

    def fix_on_top(self, card: ir.Expr) -> ir.Block:
        """One of the `next_unseen_cards` turns out to be the next."""
        top = self.on_top
        assert top
        return (*self._leave_the_bottom(card), *top.add(Pieces.one(card)))

    def _leave_the_bottom(self, card: ir.Expr) -> ir.Block:
        """For a card that is not one of those on top. It is a shuffled copy if there is any."""
        code, top, bottom = self._code, self.on_top, self.at_bottom
        if not (top and bottom):
            return ()
        fixed = code.number(Op.ADD, *(code.number(Op.COPIES, card, each.read()) for each in (top, bottom)))
        none_shuffled = code.test(Op.EQUAL, code.number(Op.COPIES, card, convert(self.read(), "bag")), fixed)
        return (code.branch(code.all_of((bottom.holds(card), none_shuffled)), bottom.take(Pieces.one(card))),)

    def forget_order(self) -> ir.Block:
        return tuple(line for order in (self.on_top, self.at_bottom) if order for line in order.clear())

    # ---- Changing it

    def _store(self, value: ir.Expr) -> ir.Store:
        return ir.Store(self._code.span, self.read(), fit(value, self._read.type, f"`{self.text}`"), None)

    def _change(self, op: ir.Op, pieces: Pieces) -> ir.Store:
        """Engines change a collection in place if its new value begins with the very node that is written."""
        whole, span = self.read(), self._code.span
        assert self.kind
        if op is Op.MINUS:
            return ir.Store(span, whole, ir.Apply(span, whole.type, op, (whole, pieces.listed)), "-=")
        more = ir.Apply(span, ty.CollectionType(self.kind, pieces.type), op, (whole, pieces.listed))
        in_any_order = op is Op.PLUS and self.kind != "list"
        return ir.Store(span, whole, fit(more, whole.type, f"`{self.text}`"), "+=" if in_any_order else None)

    def _unless(self, condition: ir.Expr, message: str) -> ir.Statement:
        return self._code.branch(self._code.negation(condition), [waiting.fail(self._code.span, message)])

    def clear(self) -> ir.Block:
        nothing = collect((), self.kind) if self.kind else NONE
        return (self._store(self._code.const(nothing, self._read.type)), *self.forget_order())

    def take(self, pieces: Pieces) -> ir.Block:
        """Of several copies in a pile or a list, the uppermost."""
        top = self.on_top

        def take_only_one(piece: ir.Expr) -> ir.Block:
            return (self._unless(self.holds(piece), f"`{self.text}` does not hold what is to be taken"), *self.clear())

        def take_in_order(card: ir.Expr) -> ir.Block:
            assert top
            fixed = self._code.branch(top.holds(card), top.take(Pieces.one(card)), self._leave_the_bottom(card))
            return (fixed, self._change(Op.MINUS, Pieces.one(card)))

        if self.kind is None:
            return pieces.each(take_only_one)
        return pieces.each(take_in_order) if top else (self._change(Op.MINUS, pieces),)

    def add(self, pieces: Pieces) -> ir.Block:
        """A list grows at its end, and a pile is shuffled."""

        def add_only_one(piece: ir.Expr) -> ir.Block:
            return (self._unless(self.is_empty(), f"`{self.text}` has room for one, and is taken"), self._store(piece))

        def add_new(piece: ir.Expr) -> ir.Block:
            message = f"`{self.text}` is a set, and holds the same piece already"
            return (
                self._unless(self._code.negation(self.holds(piece)), message),
                self._change(Op.PLUS, Pieces.one(piece)),
            )

        if self.kind is None:
            return pieces.each(add_only_one)
        if self.kind == "set" and (self.holder.box is None or self.holder.box.has_copies):
            return pieces.each(add_new)
        return (*self.add_shuffled(pieces), *self.forget_order())

    def add_shuffled(self, pieces: Pieces) -> ir.Block:
        """The cards that are fixed on top of a pile stay there."""
        return (self._change(Op.PLUS, pieces),)

    def add_under(self, pieces: Pieces) -> ir.Block:
        if bottom := self.at_bottom:
            return (self._change(Op.PLUS, pieces), *bottom.add(pieces))
        return (self._change(Op.UNDER if self.kind == "pile" else Op.PLUS, pieces),)

    def add_onto(self, pieces: Pieces) -> ir.Block:
        """The first of them ends up on top."""
        if top := self.on_top:
            return (self._change(Op.PLUS, pieces), *top.add_onto(pieces))
        longer = ty.CollectionType("list", pieces.type)
        return (self._store(ir.Apply(self._code.span, longer, Op.PLUS, (pieces.listed, self.read()))),)

    def check_keeps_a_top(self) -> None:
        if self.kind == "pile" and self.on_top is None:
            message = f"`{self.variable.name}` is a plain pile, which cannot keep known cards on top"
            hint = f"Declare it under `components {self.piece}:`."
            raise mistake(Code.TYPE, message, self._read.span, hint, self.variable.span)


class Pieces(NamedTuple):
    """What a verb moves. Its code must have the same value before and after the move."""

    listed: ir.Expr

    @staticmethod
    def one(piece: ir.Expr) -> Pieces:
        return Pieces(Snippets(piece.span).listed(piece))

    @staticmethod
    def kept(listed: ir.Expr, binds: list[ir.Statement]) -> Pieces:
        """Those of any list, as it is now."""
        only = Pieces(listed).only
        value = only or listed
        if not isinstance(value, ir.Get | ir.Const):
            binds.append(ir.Bind(value.span, local := ir.Local("moved", value.type), value))
            value = Snippets(value.span).get(local)
        return Pieces.one(value) if only else Pieces(value)

    @property
    def type(self) -> ty.Type:
        assert isinstance(self.listed.type, ty.CollectionType)
        return self.listed.type.item

    @property
    def only(self) -> ir.Expr | None:
        match self.listed:
            case ir.Apply(op=Op.COLLECT, operands=(piece,)):
                return piece
        return None

    def each(self, deed: Callable[[ir.Expr], ir.Block]) -> ir.Block:
        if self.only:
            return deed(self.only)
        span, piece = self.listed.span, ir.Local("piece", self.type)
        return (ir.Loop(span, piece, self.listed, deed(Snippets(span).get(piece))),)


class Family:
    """The places of one state whose indexes begin alike, such as all the hands."""

    def __init__(
        self,
        scope: Scope,
        span: Span,
        name: Span,
        variable: ir.Variable,
        given: Sequence[ir.Expr] = (),
        among: ir.Expr | None = None,
    ) -> None:
        """Messages call each place by `name`. `among` is what the next index runs through, if not all its values."""
        self._name = name
        self._scope, self._code, self._variable, self._given = scope, Snippets(span), variable, tuple(given)
        self._sources = [
            self._code.const(
                tuple(dict.fromkeys(key[at] for key in variable.keys)), ty.CollectionType("list", index.type)
            )
            for at, index in enumerate(variable.indexes)
        ][len(given) :]
        self._among = among

    def _overs(self) -> list[ir.Over]:
        """With new locals each time."""
        indexes = self._variable.indexes[len(self._given) :]
        sources = [self._among, *self._sources[1:]] if self._among else self._sources
        return [ir.Over(self._code.span, ir.Local(i.name, i.type), s) for i, s in zip(indexes, sources, strict=True)]

    def _place(self, overs: Sequence[ir.Over]) -> Place:
        code = self._code
        read = code.read(self._variable, *self._given, *(code.get(over.local) for over in overs))
        return Place(self._scope, code.span, replace(read, span=self._name))

    @property
    def sample(self) -> Place:
        """Any one, to ask what kind of place they are."""
        return self._place(self._overs())

    def each(self, deed: Callable[[Place], ir.Block]) -> ir.Block:
        overs = self._overs()
        body = deed(self._place(overs))
        for over in reversed(overs):
            body = (ir.Loop(over.span, over.local, over.source, body),)
        return body

    def has(self, test: Callable[[Place], ir.Expr], chosen: Sequence[ir.Over] = ()) -> ir.Expr:
        """Whether the test holds for some place, of those whose further indexes begin with the `chosen` locals."""
        rest = self._overs()[len(chosen) :]
        condition = test(self._place([*chosen, *rest]))
        return ir.Fold(self._code.span, ty.BOOL, "any", tuple(rest), condition) if rest else condition

    def first(self, test: Callable[[Place], ir.Expr], deed: Callable[[Place], ir.Block]) -> ir.Block:
        """Does something with the first place for which the test holds. There must be one."""
        code, overs, binds = self._code, self._overs(), list[ir.Statement]()
        for at, over in enumerate(overs):
            tried = self._overs()[at]
            fitting = code.those("list", tried.local, tried.source, self.has(test, [*overs[:at], tried]))
            binds.append(ir.Bind(code.span, over.local, code.item(fitting, code.const(1))))
        return (*binds, *deed(self._place(overs)))

"""Which piles can have cards under them. Any other is only a bag, and needs no room for an order."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.bounds import item_of
from verifier.model.game import Game


class Piles:
    def __init__(self, game: Game) -> None:
        bodies = (step.body for phase in game.phases for step in phase.steps)
        nodes = list(effects.with_actions(tuple(statement for body in bodies for statement in body)))
        self._cards = [item_of(node.type) for node in nodes if isinstance(node, ir.Apply) and node.op is ir.Op.UNDER]
        stores = (node for node in nodes if isinstance(node, ir.Store))
        self._ordered = {s.place.variable for s in stores if not _stays_shuffled(s.value, s.place.variable)}

    def put_under(self, variable: ir.Variable | None = None) -> Sequence[ty.Type]:
        """The types of the cards that may lie under a pile in this variable, or in any."""
        return self._cards if variable is None or variable in self._ordered else ()


def room_under(pile: ty.CollectionType, put_under: Sequence[ty.Type]) -> int | None:
    return pile.limit if any(_may_become(card, pile.item) for card in put_under) else 0


def _stays_shuffled(value: ir.Expr, variable: ir.Variable) -> bool:
    """Whether a pile has no cards under it, given that those of this variable have none."""
    match value:
        case ir.Check(value=inner) | ir.Apply(op=ir.Op.MINUS, operands=(inner, _)):
            return _stays_shuffled(inner, variable)
        case ir.Read():
            return value.variable is variable
        case ir.Const() | ir.Apply(op=ir.Op.PLUS | ir.Op.CONVERT | ir.Op.COLLECT):
            return isinstance(value.type, ty.CollectionType) and not ty.has_pile(value.type.item)
    return False


def _may_become(a: ty.Type, b: ty.Type) -> bool:
    """Whether a value of one type can end up as one of the other. Named ranges meet by way of an unnamed one."""
    match ty.certain(a), ty.certain(b):
        case ty.IntType(), ty.IntType():
            return True
        case ty.CollectionType(item=ours), ty.CollectionType(item=theirs):
            return _may_become(ours, theirs)
    return ty.join(a, b) is not None

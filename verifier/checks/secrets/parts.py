"""Whether one value holds all that another has of an argument or a secret, where either may be only a part of it."""

from __future__ import annotations

from collections.abc import Hashable

from verifier.checks.secrets.origins import KEEPING_ALL, Context, bare, origins
from verifier.model import effects, ir

_Part = tuple[Hashable, ...]
"""A value, and then each step down into it: a field, a round of a loop, or some other way to pick."""
Written = tuple[ir.Expr, Context]


def surely_holds(whole: Written, other: Written) -> bool:
    """Two parts count as the same only if they go by one name."""
    held = _parts(*whole, tested=whole[1].tested)
    return all(_is_among(part, held) for part in _parts(*other, tested=None))


def lays_open(shown: Written, other: Written, argument: ir.Local) -> bool:
    """Whether the one has all that the other has of the argument, or a field of that, as `trumps = card.suit` does."""
    held = _parts(*shown, tested=shown[1].tested)
    records = {part[:-2] for part in held if part[-2:-1] == (ir.Op.FIELD,)}
    wanted = (part for part in _parts(*other, tested=None) if part[0] is argument)
    return all(part in records or _is_among(part, held) for part in wanted)


def _is_among(part: _Part, wholes: set[_Part]) -> bool:
    return any(part[:length] in wholes for length in range(1, len(part) + 1))


def _parts(expr: ir.Expr, context: Context, tested: set[ir.Local] | None, name: Hashable = None) -> set[_Part]:
    """Those that it surely holds, given the locals that conditions have `tested`. Without, those that it may hold."""
    match bare(expr):
        case ir.Get(local=local) if local in context.values:
            (value, before), name = context.values[local], id(context.values[local])
            if local not in context.rounds:
                return _parts(value, before, tested, name)
            every = _parts(value, before, tested, (name, None))
            this_round = {(*part, name) for part in every} or {(name,)}
            return this_round | every if tested is not None and local not in tested else this_round
        case ir.Apply(op=ir.Op.FIELD, operands=(record, ir.Const(value=number))):
            return {(*part, ir.Op.FIELD, number) for part in _parts(record, context, tested)}
        case ir.Apply(op=ir.Op.ITEM, operands=(ir.Get() as items, at)) if context.knows(at):
            return {(*part, (context.form(items), context.form(at))) for part in _parts(items, context, None)}
        case ir.Apply(op=op, operands=operands) if op in KEEPING_ALL:
            return set[_Part]().union(*(_parts(each, context, tested, name and (name, each)) for each in operands))
    own = name or object()
    if context.is_a_part(expr) and not effects.reads(expr):
        names = (ir.Get(expr.span, each.type, each) for each in effects.locals_read(expr) if context.holds.get(each))
        return {(*part, own) for each in names for part in _parts(each, context, None)}
    roots = {(each,) if isinstance(each, ir.Local) else (own,) for each in origins(expr, context)}
    return {(*root, own) for root in roots} if context.is_a_part(expr) else set(roots)

"""A term in the game's own names."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model import types as ty
from verifier.prove.features import Feature
from verifier.smt.layout import Slot
from verifier.smt.terms import Op, T, Term, bits_in, inside, low, values_of

_LONGEST = 120
_SIGNS = {Op.AND: "and", Op.OR: "or", Op.PRODUCT: "*", Op.QUOTIENT: "/", Op.REMAINDER: "%"}


def spelt(slots: Sequence[Slot], term: T) -> str:
    if len(inside([term])) > _LONGEST:
        return "a condition that is too long to show"

    def inner(part: T) -> str:
        plain = isinstance(part, int) or (part.op is Op.SLOT and " in " not in whole(part) and "!=" not in whole(part))
        return whole(part) if plain else f"({whole(part)})"

    def compared(part: Term, holds: bool) -> str:
        a, b = part.args
        sign = {Op.EQUAL: ("!=", "=="), Op.AT_MOST: (">", "<=")}[part.op][holds]
        if isinstance(a, Term) and a.op is Op.SLOT and isinstance(b, int):
            return f"{inner(a)} {sign} {Feature(a, '', slots[a.data].type if a.high > 1 else ty.INT).shown(b)}"
        return f" {sign} ".join(
            whole(side) if isinstance(side, Term) and side.op is Op.SUM else inner(side) for side in (a, b)
        )

    def tested(subject: Term, mask: int) -> str:
        shown = Feature(subject, "", slots[subject.data].type if subject.op is Op.SLOT else ty.INT).shown
        values, name = [subject.low + at for at in bits_in(mask)], whole(subject)
        others = sorted(set(values_of(subject)) - set(values))
        if len(values) == 1 or len(others) == 1:
            return f"{name} == {shown(values[0])}" if len(values) == 1 else f"{name} != {shown(others[0])}"
        if values[-1] < others[0] or others[-1] < values[0]:
            return f"{name} <= {shown(values[-1])}" if values[-1] < others[0] else f"{name} >= {shown(values[0])}"
        return f"{name} in {{{', '.join(map(shown, values))}}}"

    def whole(part: T) -> str:
        match part:
            case int():
                return str(part)
            case Term(op=Op.SLOT):
                return slots[int(part.data)].name
            case Term(test=(subject, mask)):
                return tested(subject, mask)
            case Term(op=Op.TABLE):
                return f"{list(part.data)}[{whole(part.args[0])} - {low(part.args[0]) - 1}]"
            case Term(op=Op.UNKNOWN):
                return "(a value that is too costly to write out)"
            case Term(op=Op.EQUAL | Op.AT_MOST):
                return compared(part, True)
            case Term(op=Op.NOT, args=(Term(op=Op.EQUAL | Op.AT_MOST) as test,)):
                return compared(test, False)
            case Term(op=Op.NOT, args=(Term(op=Op.SLOT) as flag,)) if slots[flag.data].type != ty.BOOL:
                return f"{inner(flag)} == {Feature(flag, '', slots[flag.data].type).shown(0)}"
            case Term(op=Op.NOT):
                return f"not {inner(part.args[0])}"
            case Term(op=Op.SUM):
                pairs = zip(part.data[1:], part.args, strict=True)
                parts = [f"{'+' if k > 0 else '-'} {f'{abs(k)} * ' * (abs(k) > 1)}{inner(arg)}" for k, arg in pairs]
                parts += [f"{'+' if part.data[0] > 0 else '-'} {abs(part.data[0])}"] * bool(part.data[0])
                return " ".join(parts).removeprefix("+ ")
            case Term(op=Op.IF):
                return "if {} then {} else {}".format(*map(whole, part.args))
            case Term(op=Op.SELECT):
                return f"[{', '.join(map(whole, part.args[1:]))}][{whole(part.args[0])} - {low(part.args[0]) - 1}]"
            case Term(op=Op.NARROW):
                return f"min(max({whole(part.args[0])}, {part.low}), {part.high})"
        return f" {_SIGNS[part.op]} ".join(map(inner, part.args))

    return "no play gets here" if term == 0 else whole(term)

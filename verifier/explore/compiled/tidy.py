"""Terms rewritten into equal ones that run faster. `core` spells out for each slot what is one look-up here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from verifier.core.terms import Op, T, Term, Terms, inside, low


def comparison(condition: T) -> tuple[Term, int] | None:
    """The term and the constant, if the condition asks whether they are equal."""
    if isinstance(condition, Term) and condition.op is Op.EQUAL:
        term, value = condition.args
        if isinstance(term, Term) and isinstance(value, int):
            return term, value
    return None


def _negated(term: T, op: Op) -> tuple[T, ...]:
    """The arguments, if this is the `not` of such a term."""
    inner = term.args[0] if isinstance(term, Term) and term.op is Op.NOT else 0
    return inner.args if isinstance(inner, Term) and inner.op is op else ()


class Tidier:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._tidied: dict[Term, T] = {}

    def __call__(self, roots: Sequence[T]) -> list[T]:
        known = self._tidied
        for term in inside(roots):
            if term not in known:
                changed = {arg: known[arg] for arg in term.args if isinstance(arg, Term) and known[arg] is not arg}
                new = self._terms.rewrite([term], [term], changed)[0] if changed else term
                known[term] = self._tidy(new) if isinstance(new, Term) else new
        return [known[root] if isinstance(root, Term) else root for root in roots]

    def _tidy(self, term: Term) -> T:
        match term.op:
            case Op.AND:
                return self._with_none(term.args)
            case Op.OR:
                return self._one_is_missing(term.args)
            case Op.SUM if len(term.args) > 2:
                return self._sum(term)
        return term

    def _with_none(self, parts: Sequence[T]) -> T:
        """`x is not none, and equals y` is `x equals y`, as `none` is a number that y cannot be."""
        terms, left = self._terms, set(parts)
        for part in parts:
            for ours, other in (part.args, part.args[::-1]) if isinstance(part, Term) and part.op is Op.EQUAL else ():
                if isinstance(ours, Term) and ours.op is Op.NARROW and isinstance(x := ours.args[0], Term):
                    is_some = terms.at_most(ours.low, x)
                    if x.high == ours.high and low(other) >= ours.low and is_some in parts:
                        left = left - {is_some, part} | {terms.equal(x, other)}
                        break
        return terms.all(left)

    def _one_is_missing(self, parts: Sequence[T]) -> T:
        """`for some k, x is k and there are no copies of k` is `there are no copies of x`."""
        terms, left = self._terms, set(parts)
        families: defaultdict[Term, dict[int, tuple[T, T]]] = defaultdict(dict)
        for part in parts:
            if (args := _negated(part, Op.AT_MOST)) and (asked := comparison(args[0])) and low(args[1]) >= 0:
                families[asked[0]][asked[1]] = (part, args[1])
        for x, family in families.items():
            if len(family) == x.high - x.low + 1:
                copies = terms.select(terms.subtract(x, x.low), [family[k][1] for k in sorted(family)])
                left = left - {part for part, _ in family.values()} | {terms.at_most(copies, 0)}
        return terms.any(left)

    def _sum(self, term: Term) -> T:
        """Parts that compare one term with constants become a table."""
        terms, parts = self._terms, dict(zip(term.args, term.data[1:], strict=True))
        families: defaultdict[Term, dict[int, T]] = defaultdict(dict)
        for part in parts:
            if asked := comparison(part):
                families[asked[0]][asked[1]] = part
        tables = []
        for x, family in families.items():
            if len(family) > 2 and x.high - x.low < 4 * len(family):
                factors = [parts.pop(family[k]) if k in family else 0 for k in range(x.low, x.high + 1)]
                tables.append((1, terms.select(terms.subtract(x, x.low), factors)))
        return (
            terms.linear([*((factor, part) for part, factor in parts.items()), *tables], term.data[0])
            if tables
            else term
        )

"""A parameter that takes a part of a large collection, as `cards in 3..4 of hand` and `notes: set of Note` do.

There are too many parts to list. So each item gets a free number of its own, which says how often it is taken.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from verifier import limits
from verifier.model import ir
from verifier.model import types as ty
from verifier.smt import shapes, unknowns
from verifier.smt.containers import collection
from verifier.smt.expressions import Expressions
from verifier.smt.faults import Fault
from verifier.smt.operations import are_too_many_picks
from verifier.smt.program import Parameter, Part
from verifier.smt.shapes import Bag
from verifier.smt.terms import T, high

MOST_LISTED = 3_000
"""Up to so many instances, parts are listed like any other values. Z3 can then tell exactly whether some will do."""
_FEW_KINDS = 12
"""Of items. With more, each instance is longer to write out, and fewer are listed."""
_SETS_ARE_LONGER = 4
"""Than most parts, so fewer of them are listed."""


class _Source(NamedTuple):
    sizes: Mapping[int, T]
    """For each size that a part may have, how often the parts of that size are listed."""
    whole: Bag


def as_a_part(run: Expressions, source: ir.Expr, earlier: int) -> Parameter | None:
    """None unless the source is many parts of one collection. The faults that `run` has then noted mean nothing.

    `earlier` is the number of instances that the parameters before it make.
    """
    if every_set := _as_any_set(run, source, earlier):
        return every_set
    terms, found = run.terms, _source(run, source)
    if not found or min(found.sizes) < 0 or found.whole.most > shapes.MOST_CASES:
        return None
    if not _has_more_parts(found, MOST_LISTED / earlier / max(len(found.whole.copies) / _FEW_KINDS, 1)):
        return None
    sizes, whole = found
    held = terms.narrow(shapes.size_of(terms, whole), 0, whole.most)

    def by_size_held(count: int) -> T:
        """The parts of this size as play lists them, where equal items count as different."""
        return terms.multiply(sizes[count], terms.mapped(held, partial(_ways, count)))

    ways = terms.sum(map(by_size_held, sizes))
    run.note(Fault(terms.less(limits.VALUES, ways), source.span, True))
    most = min(max(sizes), whole.most)
    size = terms.parameter(min(sizes), most)
    counts = {value: terms.parameter(0, min(high(copies), most)) for value, copies in whole.copies.items()}
    is_there = terms.and_(
        terms.any(terms.and_(terms.less(0, times), terms.equal(size, count)) for count, times in sizes.items()),
        terms.at_most(size, held),
        terms.equal(size, terms.sum(counts.values())),
        terms.all(terms.at_most(count, whole.copies[value]) for value, count in counts.items()),
    )
    has_any = terms.any(terms.and_(terms.less(0, times), terms.at_most(count, held)) for count, times in sizes.items())
    return Parameter(0, ((),), Bag(counts, most, size), is_there, has_any, Part(size, counts, whole.copies, ways))


def _as_any_set(run: Expressions, source: ir.Expr, earlier: int) -> Parameter | None:
    """For a parameter such as `notes: set of Note`, whose source is all the sets that there are."""
    terms, type_ = run.terms, source.type.item if isinstance(source.type, ty.CollectionType) else None
    if not (isinstance(source, ir.Const) and isinstance(type_, ty.CollectionType) and type_.kind == "set"):
        return None
    items = sorted({item for each in source.value for item in each})
    if len(set(source.value)) != 2 ** len(items) or earlier * len(source.value) <= MOST_LISTED / _SETS_ARE_LONGER:
        return None
    size, taken = terms.parameter(0, len(items)), {item: terms.parameter(0, 1) for item in items}
    part = Part(size, taken, dict.fromkeys(items, 1), len(source.value))
    return Parameter(0, ((),), Bag(taken, len(items), size), terms.equal(size, terms.sum(taken.values())), 1, part)


def _ways(count: int, held: int) -> int:
    return limits.VALUES + 1 if are_too_many_picks(count, held) else math.comb(held, count)


def _source(run: Expressions, source: ir.Expr) -> _Source | None:
    terms = run.terms
    match source:
        case ir.If(condition=condition, then=then, otherwise=ir.Const(value=())):
            is_needed = run.number(condition)
            found = run.provided(is_needed, partial(_source, run, then))
            return found and found._replace(sizes={k: terms.if_(is_needed, n, 0) for k, n in found.sizes.items()})
        case ir.Apply(op=ir.Op.SUBSETS, operands=(count, whole)):
            sizes = shapes.cases(terms, run.of(count))
        case ir.Fold(
            kind="collect",
            clauses=(
                ir.Over(local=size, source=counts),
                ir.Over(local=part, source=ir.Apply(op=ir.Op.SUBSETS, operands=(ir.Get(local=count), whole))),
            ),
            body=ir.Get(local=listed),
        ) if count is size and listed is part and size not in unknowns.free_locals(whole):
            sizes = _as_bag(run, counts).copies
        case _:
            return None
    is_asked = terms.any(terms.less(0, times) for times in sizes.values())
    items = run.provided(is_asked, partial(_as_bag, run, whole))
    return _Source(sizes, items) if items else None


def _as_bag(run: Expressions, items: ir.Expr) -> Bag:
    assert isinstance(items.type, ty.CollectionType)
    counted = run.collections.convert(collection(run.of(items)), "bag", items.type.item)
    assert isinstance(counted, Bag)
    return counted


def _has_more_parts(source: _Source, than: float) -> bool:
    of_size = [1] + [0] * min(max(source.sizes), source.whole.most)
    for copies in source.whole.copies.values():
        of_size = [sum(of_size[max(size - high(copies), 0) : size + 1]) for size in range(len(of_size))]
        if sum(of_size[size] for size in source.sizes if size < len(of_size)) > than:
            return True
    return False

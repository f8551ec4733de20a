"""Learning an invariant from one moment that stands in the way of a proof: a few things that are all true of it, and
never all true of a sample. "The hand is empty, and it is that player's turn" is such a reason."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from verifier.prove.features import Feature, number
from verifier.prove.measures import Measures
from verifier.prove.pool import Pool
from verifier.prove.spelling import Speller, nameable_slots
from verifier.prove.system import System
from verifier.smt.evaluate import Evaluator
from verifier.smt.terms import FIRST_SLOT_BIT, Op, T, Term, bits_in, inside, leaves_of, low, mask_of, values_of

_MOST_FEATURES = 60
_MOST_RELATED = 12
_MOST_FROM_THE_RULES = 40
_LONGEST_FROM_THE_RULES = 60
_FEW_VALUES = 8
_MOST_VALUES = 64
_MOST_PAIRED = 110
_SEEDS = 8
_LONGEST = 8
_EXPECTED = 4
"""A value is added to a test only if so many samples would be expected to have it, were there no law against that."""


class Literal(NamedTuple):
    """A condition that is true of the moment. `feature` is there if it only says that that has some `values`."""

    term: T
    words: Callable[[], str]
    cost: float
    feature: Feature | None = None
    values: Sequence[int] = ()
    """For a number with too many to go through, a range."""


class Reason(NamedTuple):
    """A condition that no sample meets."""

    term: T
    words: Sequence[str]
    support: float
    """How many samples would be expected to meet it, if its parts had nothing to do with each other."""


class Learner:
    def __init__(self, system: System, measures: Measures, pool: Pool) -> None:
        self._system, self._terms, self._pool = system, system.terms, pool
        self._features = [f for f in measures.every(pool.location) if isinstance(f.term, Term)]
        self._counts = [f for f in measures.totals if isinstance(f.term, Term) and f.words.startswith("count")]
        self.speller = Speller(system.program.slots, self._features)

    @property
    def _everything(self) -> int:
        return (1 << len(self._pool) + len(self._pool.imagined)) - 1

    def reasons(self, moment: Evaluator, causes: Sequence[Term], for_the_author: bool = False) -> Iterator[Reason]:
        """The best first. `causes` are the terms that make the moment one that is to be excluded.

        Those that are `for_the_author` have words that can stand in a rules file.
        """
        pool, everything = self._pool, self._everything
        cheapest: dict[int, Literal] = {}
        for literal in sorted(self._literals(moment, causes, for_the_author), key=lambda literal: literal.cost):
            cheapest.setdefault(pool.bits_with_imagined(literal.term) or -1 - len(cheapest), literal)
        cheapest.pop(everything, None)
        literals, bits = list(cheapest.values()), [max(each, 0) for each in cheapest]
        shares = [max(each.bit_count(), 0.5) / len(pool) for each in bits]

        def merit(chosen: Collection[int]) -> float:
            expected = len(pool) * math.prod(shares[at] for at in chosen)
            return math.log(min(expected, 300) if len(chosen) > 1 else 30) - sum(literals[at].cost for at in chosen)

        for chosen in sorted(self._disjoint(bits), key=merit, reverse=True):
            if not _is_a_gap(own := [literals[at] for at in chosen]):
                yield self._widened(own)

    def _disjoint(self, bits: Sequence[int]) -> list[tuple[int, ...]]:
        """Sets of the literals that no sample meets all at once, and from which none can be left out."""
        work = 1 + len(self._pool) // 10_000
        found: list[tuple[int, ...]] = [(at,) for at, own in enumerate(bits) if not own]
        others = [at for at, own in enumerate(bits) if own]
        pairs = itertools.combinations(others[:_MOST_PAIRED], 2)
        found += [(a, b) for a, b in pairs if not bits[a] & bits[b]]
        self._terms.budget.spend(min(len(others), _MOST_PAIRED) ** 2 * work // 25)
        seeds = [*others[: _SEEDS // 2], *sorted(others, key=lambda at: bits[at].bit_count())[: _SEEDS // 2]]
        for seed in seeds if len(found) < 3 else ():
            chosen, left = [seed], bits[seed]
            while left and len(chosen) < _LONGEST:
                self._terms.budget.spend(len(others) * work // 2)
                chosen.append(min(others, key=lambda at: (left & bits[at]).bit_count()))
                left &= bits[chosen[-1]]
            for spare in list(chosen) if not left else ():
                rest = [at for at in chosen if at != spare]
                chosen = chosen if not rest or _common([bits[at] for at in rest]) else rest
            found += [] if left else [tuple(sorted(chosen))]
        return list(dict.fromkeys(found))

    def _widened(self, literals: list[Literal]) -> Reason:
        """With as many more values in each test as the samples safely allow."""
        pool, terms = self._pool, self._terms
        for at, (term, _, cost, feature, values) in enumerate(literals):
            if not (feature and isinstance(subject := feature.term, Term) and len(values_of(subject)) > 2):
                continue
            others = (pool.bits_with_imagined(each.term) for each in literals if each.term != term)
            rest = _common([self._everything, *others])
            if len(values_of(subject)) <= _MOST_VALUES:
                if len(literals) > 1 or not feature.is_number:
                    values = self._more_values(feature, list(values), rest)
                literals[at] = self._test(feature, values, cost)
            elif isinstance(values, range):
                literals[at] = self._further(feature, values, rest, cost)
        literals = [literal for literal in literals if literal.term != 1] or literals
        shares = [pool.bits_with_imagined(literal.term).bit_count() / len(pool) for literal in literals]
        support = len(pool) * math.prod(shares) if len(literals) > 1 else self._support_of(literals[0])
        return Reason(terms.all(literal.term for literal in literals), [each.words() for each in literals], support)

    def _more_values(self, feature: Feature, values: list[int], rest: int) -> list[int]:
        def is_safe(value: int) -> bool:
            own = self._pool.bits_with_imagined(self._terms.equal(feature.term, value))
            return not own & rest and not 0 < own.bit_count() * rest.bit_count() < _EXPECTED * len(self._pool)

        every = values_of(feature.term)
        if not feature.is_number:
            return [value for value in every if value in values or is_safe(value)]
        below = itertools.takewhile(is_safe, range(values[0] - 1, every.start - 1, -1))
        return [*sorted(below), *values, *itertools.takewhile(is_safe, range(values[-1] + 1, every.stop))]

    def _further(self, feature: Feature, values: range, rest: int, cost: float) -> Literal:
        """A bound on a wide number, moved up to the `rest` of the samples. Or halfway, if few lie at their edge."""
        pool, is_upper = self._pool, values.start == low(feature.term)
        column = [*pool.samples(feature.term).tolist(), *(m(feature.term) for m in (*pool.later, *pool.imagined))]
        self._terms.budget.spend(5 + len(column) // 30)
        met = [column[at] for at in bits_in(rest)]
        old = values[-1] if is_upper else values[0]
        if not met:
            return self._bound(feature, old, is_upper, cost)
        edge = min(met) if is_upper else max(met)
        step = 1 if is_upper else -1
        room = max(abs(edge - old) - 1, 0)
        return self._bound(feature, old + step * (room if met.count(edge) >= _EXPECTED else room // 2), is_upper, cost)

    def _support_of(self, literal: Literal) -> float:
        """For a bound on a number, the samples that come next to it. So a thin tail counts for little."""
        feature, pool = literal.feature, self._pool
        if not (feature and feature.is_number and len(pool.samples)):
            return len(pool) / 20
        column = pool.samples(feature.term)
        return min(int((column == edge).sum()) for edge in (column.min(), column.max())) / 2

    # ---- What is true of the moment

    def _literals(self, moment: Evaluator, causes: Sequence[Term], for_the_author: bool) -> list[Literal]:
        program = self._system.program
        if for_the_author:
            nameable = nameable_slots(program.layout)
            causes = [term for term in causes if term.op is Op.SLOT and term.data in nameable]
        slots = leaves_of(term for term in causes if term.op is Op.SLOT)
        features = [f for f in self._features if self._follows(f, slots, moment)][:_MOST_FEATURES]
        self._terms.budget.spend(len(self._features) // 8 + 12 * len(features))
        known = {feature.term for feature in features}
        bare = [term for term in causes if term.op is Op.SLOT and term not in known]
        bare = [term for term in bare if not for_the_author or program.slots[term.data].role == "copies"]
        found = [literal for feature in features for literal in self._about(feature, moment(feature.term), 1)]
        # What is so of one place is often so of all alike, and then a count over them says it once.
        counts = [f for f in self._counts if leaves_of([f.term]) & slots and f.term not in known] * (not for_the_author)
        found += [each for count in counts for each in self._about(count, moment(count.term), 1.2)]
        found += [each for term in bare for each in self._about(self.speller.feature(term), moment(term), 1.5)]
        related = [feature for feature in features if not feature.is_truth][:_MOST_RELATED]
        found += [each for pair in itertools.combinations(related, 2) for each in self._between(*pair, moment)]
        return [literal for literal in (*found, *self._from_the_rules(causes, moment)) if literal.term != 1]

    def _follows(self, feature: Feature, slots: int, moment: Evaluator) -> bool:
        """Whether these slots settle its value at the moment."""
        term = feature.term
        assert isinstance(term, Term)
        if not term.leaves & slots or (term.leaves & ~slots and term.op is Op.SUM and len(term.args) > 1):
            return False
        return not term.leaves & ~slots or not leaves_of(t for t in moment.reasons(term) if not t.args) & ~slots

    def _test(self, feature: Feature, values: Sequence[int], cost: float) -> Literal:
        assert isinstance(feature.term, Term)
        term = self._terms.among(feature.term, mask_of(value in values for value in values_of(feature.term)))
        return Literal(term, lambda: feature.says(values), cost, feature, values)

    def _bound(self, feature: Feature, value: int, is_upper: bool, cost: float) -> Literal:
        term, every = feature.term, values_of(feature.term)
        if not is_upper:
            words = feature.guarded(f"{feature.words} >= {value}")
            return Literal(self._terms.at_most(value, term), lambda: words, cost, feature, range(value, every.stop))
        is_absent = value == feature.absent
        words = feature.says([value]) if is_absent else feature.guarded(f"{feature.words} <= {value}", True)
        return Literal(self._terms.at_most(term, value), lambda: words, cost, feature, range(every.start, value + 1))

    def _about(self, feature: Feature, value: int, cost: float) -> Iterator[Literal]:
        every = values_of(feature.term)
        if feature.is_number and len(every) > _MOST_VALUES:
            yield from (self._bound(feature, value, is_upper, cost) for is_upper in (False, True))
        elif feature.is_number:
            yield self._test(feature, range(value, every.stop), cost)
            yield self._test(feature, range(every.start, value + 1), cost)
            if feature.absent is not None and value != feature.absent:
                yield self._test(feature, range(every.start + 1, value + 1), cost)
        elif len(every) > 2 * _MOST_VALUES:
            yield Literal(self._terms.equal(feature.term, value), lambda: feature.says([value]), cost)
        else:
            # To name one seat or one card is seldom the point.
            yield self._test(feature, [value], cost + 0.7 * (not feature.is_truth and value != feature.absent))
            for other in every if 2 < len(every) <= _FEW_VALUES else ():
                yield from [self._test(feature, [v for v in every if v != other], cost + 0.8)] * (other != value)

    def _between(self, a: Feature, b: Feature, moment: Evaluator) -> Iterator[Literal]:
        terms, x, y = self._terms, moment(a.term), moment(b.term)
        if x == a.absent or y == b.absent:
            return
        there = terms.all(terms.less(f.absent, f.term) for f in (a, b) if f.absent is not None)

        def literal(term: T, words: str, cost: float) -> Literal:
            return Literal(terms.and_(there, term), lambda: a.guarded(b.guarded(words)), cost)

        if a.type == b.type and a.listed == b.listed and (x == y or not a.is_number):
            same = terms.equal(a.term, b.term)
            yield literal(same if x == y else terms.not_(same), f"{a.words} {'==' if x == y else '!='} {b.words}", 1.2)
        if a.is_number and b.is_number:
            for first, second in [(a, b)] * (x <= y) + [(b, a)] * (y <= x):
                yield literal(terms.at_most(first.term, second.term), f"{first.words} <= {second.words}", 2)
                if x != y:
                    yield literal(terms.less(first.term, second.term), f"{first.words} < {second.words}", 2)
            if there == 1:
                total = number(terms.add(a.term, b.term), f"{a.words} + {b.words}")
                yield from self._about(total, x + y, 2.5) if isinstance(total.term, Term) else ()

    def _from_the_rules(self, causes: Sequence[Term], moment: Evaluator) -> Iterator[Literal]:
        """The short conditions that the rules themselves ask about."""
        conditions = [t for t in causes if (t.low, t.high) == (0, 1) and t.args and t.op is not Op.NOT]
        plain = [t for t in conditions if not t.leaves & (1 << FIRST_SLOT_BIT) - 1]
        for term in sorted(plain, key=lambda term: term.number)[:_MOST_FROM_THE_RULES]:
            if (size := len(inside([term]))) <= _LONGEST_FROM_THE_RULES:
                own = term if moment(term) else self._terms.not_(term)
                self._terms.budget.spend(size // 3)
                yield Literal(own, self.speller.later(own), 1.3 + 0.5 * math.log(size))


def _is_a_gap(literals: Sequence[Literal]) -> bool:
    """Whether they bound a wide number from both sides. Samples leave such gaps by chance."""
    wide = [each.feature.term for each in literals if each.feature and len(values_of(each.feature.term)) > _MOST_VALUES]
    return len(set(wide)) < len(wide)


def _common(bits: Sequence[int]) -> int:
    found = bits[0]
    for own in bits[1:]:
        found &= own
    return found

"""Guesses that tie two things together in the same way for every column, seat or card. So many samples speak for each.

"A column with a runner has no owner" is one. A bound that holds for a single column may be mere chance.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from verifier.model import types as ty
from verifier.model.values import Value
from verifier.prove.features import Feature, number
from verifier.prove.last_round import below_the_target
from verifier.prove.laws import in_words, weighted_sum
from verifier.prove.measures import Measures
from verifier.prove.series import Series
from verifier.prove.statements import Guess, Tier
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.maker import Terms
from verifier.smt.terms import T, Term, high, leaves_of, low, values_of

_MOST_MEMBERS = 64
_MOST_PAIRS = 300
_EXPECTED = 30
"""So many samples would be expected to break a guess, if its two sides had nothing to do with each other."""
_MOST_SEATS = 6
_MOST_POINTERS = 4
_SEEN = 3
"""Each of the patterns that a guess allows has been seen so often. Else there are likely to be more."""


class _Pairs(NamedTuple):
    """The members of two series that have the same indexes."""

    a: Feature
    b: Feature
    members: Sequence[tuple[Feature, Feature]]


class Relations:
    def __init__(
        self, terms: Terms, measures: Measures, location: int, moments: BatchEvaluator, every: BatchEvaluator
    ) -> None:
        """`moments` are some of the samples, and enough to find a relation. Its ranges are taken from `every` one."""
        self._terms, self._measures, self._location = terms, measures, location
        self._moments, self._every = moments, every

    def guesses(self) -> Iterator[Guess]:
        series = self._measures.series.given(self._measures.pointers(self._location))
        varying = [each for each in series if len(each.members) <= _MOST_MEMBERS and self._varies(each)]
        numbers = [each for each in varying if each.pattern.is_number]
        for own, limit in itertools.islice(itertools.product(numbers, self._measures.series.limits), _MOST_PAIRS):
            if (joined := _joined(own, limit)) and self._is_limited(joined):
                a, b, members = joined
                parts = [self._terms.at_most(f.term, g.term) for f, g in members]
                yield Guess(parts, a.guarded(f"{a.words} <= {b.words}", True), Tier.RELATION)
                words, denial = f"{a.words} == {b.words}", f"{a.words} != {b.words}"
                full = [Feature(self._terms.equal(f.term, g.term), words, ty.BOOL, denial=denial) for f, g in members]
                varying.append(replace(own, pattern=full[0], members=dict(zip(own.members, full, strict=True))))
        pairs = filter(None, itertools.starmap(_joined, itertools.combinations(varying, 2)))
        for joined in itertools.islice(pairs, _MOST_PAIRS):
            yield from self._related(joined)
        singles = self._measures.singles(self._location)
        seats = [f for f in self._measures.pointers(self._location) if f.is_seat]
        for each in (each for each in varying if each.is_by_seat and 1 < len(each.members) <= _MOST_SEATS):
            yield from self._close_to_each_other(each, seats)
            yield from self._patterns(each, seats)
            yield from below_the_target(self._terms, each, self._measures.pointers(self._location), self._every)
        for each in (each for each in series if len(each.members) <= _MOST_MEMBERS and each.pattern.can_be_blank):
            yield from self._up_to_a_pointer(each)
        yield from self._beside_a_counter([f for f in (*singles, *self._measures.totals) if _is_an_amount(f)])
        yield from self._same_or_different([f for f in singles if not (f.is_number or f.is_truth)])
        yield from self._while_a_supply_lasts(
            [f for f in (*singles, *self._measures.totals) if f.is_number or f.is_truth]
        )

    def _varies(self, series: Series) -> bool:
        return any(isinstance(f.term, Term) and np.ptp(self._moments(f.term)) for f in series.members.values())

    def _table(self, features: Sequence[Feature]) -> Numbers:
        self._terms.budget.spend(len(features) * (2 + len(self._moments) // 1_000))
        return np.array([self._moments(each.term) for each in features], np.int64)

    # ---- Two series

    def _related(self, pairs: _Pairs) -> Iterator[Guess]:
        terms, (a, b, members) = self._terms, pairs
        ours, theirs = (self._table(side) for side in zip(*members, strict=True))
        blanks = [
            table == [[low(f.term)] for f in side]
            for table, side in zip((ours, theirs), zip(*members, strict=True), strict=True)
        ]
        for x, y in itertools.product((False, True), repeat=2) if a.can_be_blank and b.can_be_blank else ():
            first, second = blanks[0] == x, blanks[1] == y
            expected = (first.mean(axis=1) * second.sum(axis=1)).sum()
            if expected >= _EXPECTED and not (first & second).any():
                parts = [terms.not_(terms.and_(self._is(f, x), self._is(g, y))) for f, g in members]
                yield Guess(parts, f"never {a.says_blank(x)} and {b.says_blank(y)}", Tier.RELATION)
        if a.is_number and b.is_number:
            yield from self._ordered(pairs, ours, theirs)
            yield from self._ordered(_Pairs(b, a, [pair[::-1] for pair in members]), theirs, ours)

    def _is(self, feature: Feature, blank: bool) -> T:
        is_blank = self._terms.equal(feature.term, low(feature.term))
        return is_blank if blank else self._terms.not_(is_blank)

    def _ordered(self, pairs: _Pairs, ours: Numbers, theirs: Numbers) -> Iterator[Guess]:
        """That the first is at most the second, or else less than it wherever the second is not blank."""
        terms, (a, b, members) = self._terms, pairs
        counts = theirs != [[low(g.term)] for _, g in members]
        # With the samples of one side in another order, it would have to fail often.
        if ((np.roll(ours, len(self._moments) // 3, axis=1) > theirs) & counts).sum() < _EXPECTED:
            return
        if (ours < theirs)[counts].all():
            parts = [terms.or_(self._is(g, True), terms.less(f.term, g.term)) for f, g in members]
            yield Guess(parts, f"{b.says_blank(True)} or {a.guarded(f'{a.words} < {b.words}', True)}", Tier.RELATION)
        if (ours <= theirs).all():
            parts = [terms.at_most(f.term, g.term) for f, g in members]
            yield Guess(parts, a.guarded(b.guarded(f"{a.words} <= {b.words}"), True), Tier.RELATION)
        elif (ours <= theirs)[theirs != [[high(g.term)] for _, g in members]].all():
            # The last box of a row often earns a bonus.
            parts = [terms.or_(terms.at_most(f.term, g.term), terms.equal(g.term, high(g.term))) for f, g in members]
            words = f"{b.says([high(b.term)])} or {a.guarded(b.guarded(f'{a.words} <= {b.words}'), True)}"
            yield Guess(parts, words, Tier.RELATION)

    def _is_limited(self, pairs: _Pairs) -> bool:
        """Whether the samples keep to a limit for each index, and come up to several of them."""
        members = pairs.members
        most, limits = self._table([f for f, _ in members]).max(axis=1), np.array([low(g.term) for _, g in members])
        return bool((most <= limits).all()) and len(np.unique(limits[most == limits])) > 1

    # ---- What goes round the table

    def _close_to_each_other(self, series: Series, seats: Sequence[Feature]) -> Iterator[Guess]:
        """As the hands are in a deal: whose turn it is tells how neighbours differ, but for 1 at most."""
        terms, members = self._terms, list(series.members.values())
        if not series.pattern.is_number or series.pattern.absent is not None:
            return
        table = self._table(members)
        if np.ptp(np.diff(table, axis=0), axis=1).max() > 2 or np.ptp(table, axis=1).min() < 2:
            return
        table = np.array([self._every(each.term) for each in members], np.int64)
        differences = table[:-1] - table[1:]
        for seat in seats if np.ptp(differences, axis=1).max() <= 2 else ():
            terms.budget.spend(table.size // 200)
            turns, parts = self._every(seat.term).astype(np.int64), list[T]()
            for at, (f, g) in enumerate(itertools.pairwise(members)):
                # Once one of them has run out, they may go on differently.
                cases, difference = 2 * turns + (table[at] == low(f.term)), terms.subtract(f.term, g.term)
                for case in np.unique(cases).tolist():
                    own = differences[at][cases == case]
                    within = (terms.at_most(int(own.min()), difference), terms.at_most(difference, int(own.max())))
                    is_meant = terms.and_(terms.equal(seat.term, case // 2), self._is(f, bool(case % 2)))
                    parts.append(terms.implies(is_meant, terms.all(within)))
            words = f"{seat.words} tells how far {series.pattern.words} differs from seat to seat"
            yield Guess([terms.all(parts)], words, Tier.RELATION)

    def _patterns(self, series: Series, seats: Sequence[Feature]) -> Iterator[Guess]:
        """As in a trick: whose turn it is tells which seats can have played."""
        terms, members = self._terms, list(series.members.values())
        if not series.pattern.is_truth:
            return
        blanks = self._table(members) == [[low(f.term)] for f in members]
        for seat in seats:
            rows, times = np.unique(np.vstack([self._table([seat]), blanks]), axis=1, return_counts=True)
            every = len(np.unique(rows[0])) * 2 ** len(members)
            if (
                2 * len(times) <= every
                and np.median(times) >= _SEEN
                and (blanks.any(axis=1) > blanks.all(axis=1)).all()
            ):
                options = (
                    terms.and_(terms.equal(seat.term, value), *map(self._is, members, map(bool, row)))
                    for value, *row in rows.T.tolist()
                )
                words = f"{seat.words} tells at which seats {series.pattern.says_blank(True)}"
                yield Guess([terms.any(options)], words, Tier.RELATION)

    # ---- What a loop has done so far

    def _up_to_a_pointer(self, series: Series) -> Iterator[Guess]:
        """As when slots are filled in order: all places before the one whose turn it is are alike."""
        terms, members = self._terms, list(series.members.values())
        for where, sides in self._sides(series):
            blanks = self._table(members) == [[low(f.term)] for f in members]
            meant = np.array([self._moments.holds(side) for side in sides])
            for blank in (False, True):
                against = blanks != blank
                expected = (against.mean(axis=1) * meant.sum(axis=1)).sum()
                if expected >= _EXPECTED and not (against & meant).any():
                    parts = [terms.implies(x, self._is(f, blank)) for x, f in zip(sides, members, strict=True)]
                    words = f"{series.pattern.says_blank(blank)} in every place {where}"
                    yield Guess([terms.all(parts)], words, Tier.RELATION)

    def _sides(self, series: Series) -> Iterator[tuple[str, list[T]]]:
        """Ways to pick out the places that a loop has done, or has yet to do: words, and a condition for each place."""
        terms = self._terms
        plain = [each for each in self._measures.pointers(self._location) if not each.listed]
        options = [[each for each in plain if each.type == index] for index in series.indexes]
        for pointers in itertools.islice(itertools.product(*options), _MOST_POINTERS):
            named = ", ".join(each.words for each in pointers)
            for word, sign in (("before", 1), ("after", -1)):
                yield f"{word} [{named}]", [self._comes_first(key, pointers, sign) for key in series.members]
        for name, listed in self._measures.listed(self._location, series.indexes[0]):
            to_come = [listed.get(key[0], 0) for key in series.members]
            yield f"that `{name}` holds", to_come
            for now in options[0][:_MOST_POINTERS]:
                pairs = zip(to_come, series.members, strict=True)
                done = [terms.not_(terms.or_(later, terms.equal(now.term, key[0]))) for later, key in pairs]
                yield f"but [{now.words}] and those that `{name}` holds", done

    def _beside_a_counter(self, amounts: Sequence[Feature]) -> Iterator[Guess]:
        """As in a `repeat`: enough is left for the rounds to come, or no more has come in than so much a round."""
        terms, moments = self._terms, self._every
        arguments = [f for f in self._measures.arguments(self._location) if _is_an_amount(f)][:_MOST_POINTERS]
        counters = [f for f in arguments if np.ptp(moments(f.term)) > 1]
        spans = [
            number(terms.subtract(b.term, a.term), f"({b.words} - {a.words})")
            for a, b in itertools.permutations(counters, 2)
            if (moments(a.term) <= moments(b.term)).all()
        ]
        for counter, amount in itertools.islice(itertools.product((*spans, *counters), amounts), _MOST_PAIRS):
            if not leaves_of([counter.term]) & leaves_of([amount.term]):
                terms.budget.spend(4 + len(moments) // 500)
                rounds, values = (moments(each.term).astype(np.int64) for each in (counter, amount))
                for sign in (1, -1):
                    if line := _edge(rounds, sign * values):
                        parts = [(sign, amount), (-line[0], counter)]
                        bound = terms.at_most(weighted_sum(terms, parts), line[1])
                        yield Guess([bound], in_words(parts, "<=", line[1]), Tier.PATTERN)

    def _comes_first(self, key: Sequence[Value], pointers: Sequence[Feature], sign: int) -> T:
        """Whether some indexes come before those that the pointers name or, with a `sign` of -1, after them."""
        terms = self._terms
        found: T = 0
        for index, pointer in reversed(list(zip(key, pointers, strict=True))):
            pair = (index, pointer.term)
            found = terms.or_(terms.less(*pair[::sign]), terms.and_(terms.equal(*pair), found))
        return found

    # ---- Two single things

    def _while_a_supply_lasts(self, features: Sequence[Feature]) -> Iterator[Guess]:
        """As the hands stay full until the stock runs out: what is always the same before that, or after it."""
        terms, moments = self._terms, self._every
        varying = [f for f in features if isinstance(f.term, Term) and np.ptp(moments(f.term))]
        supplies = (f for f in self._measures.lone if f in varying and f.words.startswith("size("))
        for supply, is_empty in itertools.product(itertools.islice(supplies, _MOST_POINTERS), (False, True)):
            terms.budget.spend(len(varying) * (1 + len(moments) // 2_000))
            meant, unless = moments.holds(self._is(supply, is_empty)), self._is(supply, not is_empty)
            for feature in varying if _EXPECTED <= meant.sum() <= len(moments) - _EXPECTED else ():
                values = moments(feature.term)[meant].astype(np.int64)
                step, first = int(np.gcd.reduce(values - values[0])), int(values[0])
                if step == 0 and feature is not supply and (moments(feature.term) != first).sum() >= _EXPECTED:
                    holds, words = terms.equal(feature.term, first), feature.says([first])
                elif step > 1 and feature is supply:
                    holds = terms.equal(terms.remainder(feature.term, step), first % step)
                    words = f"{feature.words} % {step} == {first % step}"
                else:
                    continue
                yield Guess([terms.or_(unless, holds)], f"{supply.says_blank(not is_empty)} or {words}", Tier.COUNT)

    def _same_or_different(self, features: Sequence[Feature]) -> Iterator[Guess]:
        terms, moments = self._terms, self._moments
        varying = [each for each in features if isinstance(each.term, Term) and np.ptp(moments(each.term))]
        alike = (pair for pair in itertools.combinations(varying, 2) if _are_comparable(*pair))
        for a, b in itertools.islice(alike, _MOST_PAIRS):
            terms.budget.spend(2 + len(moments) // 2_000)
            shift = _first_value(a) - _first_value(b)
            same, is_same = moments(a.term) == moments(b.term) + shift, terms.equal(a.term, terms.add(b.term, shift))
            if same.all():
                yield Guess([is_same], a.guarded(b.guarded(f"{a.words} == {b.words}", True), True), Tier.RELATION)
            elif not same.any() and a.is_seat and len(moments) >= _EXPECTED * len(values_of(a.term)):
                yield Guess([terms.not_(is_same)], f"{a.words} != {b.words}", Tier.RELATION)


def _is_an_amount(feature: Feature) -> bool:
    return feature.is_number and feature.absent is None and isinstance(feature.term, Term)


def _edge(xs: Numbers, ys: Numbers) -> tuple[int, int] | None:
    """The slope and the height of a sloping line that no point lies above, and that the first two columns reach."""
    first = int(xs.min())
    columns = [ys[xs == x] for x in (first, first + 1)]
    if not all(len(own) and np.count_nonzero(own == own.max()) >= _SEEN for own in columns):
        return None
    slope = int(columns[1].max() - columns[0].max())
    height = int(columns[0].max()) - slope * first
    return (slope, height) if slope and (ys - slope * xs <= height).all() else None


def _are_comparable(a: Feature, b: Feature) -> bool:
    return a.type == b.type and leaves_of([a.term]) != leaves_of([b.term])


def _first_value(feature: Feature) -> int:
    """Records are numbered from 0, and one further on where `none` comes first."""
    return int(bool(feature.listed) and feature.absent is not None)


def _joined(a: Series, b: Series) -> _Pairs | None:
    """If the one with fewer indexes has the same as the other in its first or its last ones."""
    a, b = (a, b) if len(a.indexes) >= len(b.indexes) else (b, a)
    if a.variable is b.variable:
        return None
    count = len(b.indexes)
    for part in (slice(count), slice(len(a.indexes) - count, None)):
        if list(a.indexes[part]) == list(b.indexes):
            return _Pairs(a.pattern, b.pattern, [(f, b.members[key[part]]) for key, f in a.members.items()])
    return None

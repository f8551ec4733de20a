"""Guesses at invariants: whatever, of a few common forms, holds in all the sampled moments of a location."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import cast

import numpy as np

from verifier.errors import listed
from verifier.model import ir
from verifier.model import types as ty
from verifier.prove.features import Family, Feature
from verifier.prove.laws import linear_laws
from verifier.prove.measures import Measures
from verifier.prove.relations import Relations
from verifier.prove.statements import Guess, Tier
from verifier.prove.tallies import Tally
from verifier.prove.unpacking import digests
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.maker import Terms
from verifier.smt.terms import Op, T, Term, high, leaves_of, low, mask_of, slots_in, values_of

_SOME = 1_500
_SMALL_FAMILY = 12
_MOST_DISTINCT = 16
_MOST_MEMBERS = 400
_MOST_CASES = 40
_THIN_CASES = 1
"""A set-up begins with a single moment."""
_FEW_TALLIES = 30
_FEW_VALUES = 6
_LARGEST_MODULUS = 32
_OFTEN = 8
"""A bound that the samples have met so often is likely to be the game's, and not just theirs."""


class Guesser:
    def __init__(self, terms: Terms, measures: Measures, location: int, moments: BatchEvaluator) -> None:
        self._terms, self._measures, self._location, self._moments = terms, measures, location, moments
        rows = moments.rows
        self._some = BatchEvaluator(np.asfortranarray(np.concatenate([rows[:_SOME], rows[_SOME:][-50:]])), terms.budget)
        """The rarest moments, which come first, and the imagined ones, which come last."""

    def guesses(self) -> Iterator[Guess]:
        measures, location = self._measures, self._location
        small = [m for family in measures.families if len(family.members) <= _SMALL_FAMILY for m in family.members]
        large = [m for family in measures.families if len(family.members) > _SMALL_FAMILY for m in family.members]
        yield from self._laws(self._amounts([]), Tier.LAW)
        yield from self._ways_to_stand()
        yield from Relations(self._terms, measures, location, self._some, self._moments).guesses()
        for feature in (*measures.totals, *measures.singles(location), *measures.subtotals, *measures.defined, *small):
            yield from self._alone(feature, Tier.BOUND)
        yield from self._sorted_into_places()
        yield from self._in_whole_sorts()
        yield from self._laws_of_worth()
        # Among many numbers, a few plays can show a law by chance.
        yield from self._laws(self._amounts(small), Tier.COUNT)
        yield from self._determined([*measures.totals, *measures.lone, *small])
        for feature in large[:_MOST_MEMBERS]:
            yield from self._alone(feature, Tier.COUNT)
        for tally in measures.tallies.each:
            if tally.type in measures.tallies.boxes and len(measures.tallies.each) > _FEW_TALLIES:
                continue
            for guess in self._of_one_value(tally):
                yield guess._replace(pattern=guess.words.replace(tally.words, "_"), subject=tally.words)
        families = [each for each in measures.families if not isinstance(each.variable.type, ty.CollectionType)]
        for family in families:
            yield from self._distinct(family)
            yield from self._distinct_for_each_owner(family)
        for pair in itertools.combinations(families, 2):
            for family in self._combined(*pair):
                yield from self._distinct(family)

    def _laws_of_worth(self) -> Iterator[Guess]:
        """Such as that the scores and the points still in play add up to 120."""
        measures = self._measures
        plain = [
            f
            for f in (*measures.totals, *measures.lone)
            if (f.is_number or f.is_truth) and not measures.counts_copies(f)
        ]
        for worth, parts in measures.worths(self._location):
            for law in linear_laws(self._terms, [*plain, *parts], self._moments):
                own = [feature in parts for _, feature in law.parts]
                # What all components are worth together follows from the box.
                if any(own) and not (all(own) and worth.type in measures.tallies.boxes):
                    yield Guess([law.term], law.words, Tier.PATTERN if law.spells_a_number else Tier.BOUND)

    def _ways_to_stand(self) -> Iterator[Guess]:
        """The arguments of a phase go together in few ways, as do the player in a loop and those still to come."""
        terms, arguments = self._terms, self._measures.arguments(self._location)
        few = [
            f for f in arguments if isinstance(f.term, Term) and not f.term.args and len(values_of(f.term)) <= _OFTEN
        ]
        columns = {f: self._moments(f.term) for f in few if np.ptp(self._moments(f.term))}

        def seen(features: Collection[Feature]) -> Numbers:
            terms.budget.spend(5 + len(self._moments) * len(features) // 200)
            return np.unique(digests(np.array([columns[f] for f in features]).T), return_index=True)[1]

        every = len(seen(columns)) if len(columns) > 2 else 0
        tied = [f for f in columns if every and every < len(seen([f])) * len(seen(columns.keys() - {f}))]
        if len(tied) > 2 and len(firsts := seen(tied)) <= _MOST_CASES:
            ways = (terms.all(terms.equal(f.term, int(columns[f][at])) for f in tied) for at in firsts)
            words = f"{listed(f.words for f in tied)} go together in {len(firsts)} ways"
            yield Guess([terms.any(ways)], words, Tier.RELATION)

    def _sorted_into_places(self) -> Iterator[Guess]:
        """Each card has its own place among several, as with a row for each level or a pile for each colour."""
        terms, moments = self._terms, self._moments
        for variable, places in self._measures.copies_by_place.items():
            terms.budget.spend(len(moments) * sum(map(len, places)) // 3_000)
            seen = np.array([[moments(copies).any() for copies in own] for own in places])
            for words, barred in _sorted_by_an_index(variable, seen):
                pairs = zip(places, barred, strict=True)
                parts = [terms.all(terms.equal(n, 0) for n in itertools.compress(own, out)) for own, out in pairs]
                yield Guess(parts, words, Tier.RELATION)
        for variable, lists in self._measures.items_by_place.items():
            values = values_of(lists[0][1][0])
            terms.budget.spend(len(moments) * len(lists) * len(lists[0][1]) // 1_000)
            held = ([moments(item)[moments(length) > at] for at, item in enumerate(own)] for length, own in lists)
            seen = np.array([np.isin(values, np.concatenate(own)) for own in held])
            for words, barred in _sorted_by_an_index(variable, seen):
                parts = [
                    terms.all(
                        terms.or_(terms.at_most(length, at), terms.table(item, (~out).astype(int).tolist()))
                        for at, item in enumerate(own)
                    )
                    for (length, own), out in zip(lists, barred, strict=True)
                ]
                yield Guess(parts, words, Tier.RELATION)

    def _in_whole_sorts(self) -> Iterator[Guess]:
        """A place has all the cards of a rank or none, as when only whole sets are laid down."""
        terms, moments = self._terms, self._some
        for variable, field, places in self._measures.copies_by_sort:
            every = [own for sorts in places for own in sorts]
            is_whole = all((moments(own[0]) == moments(other)).all() for own in every for other in own[1:])
            if is_whole and any(moments(own[0]).any() for own in every):
                parts = [terms.all(terms.equal(own[0], n) for own in sorts for n in own[1:]) for sorts in places]
                yield Guess(parts, f"{variable.name} has all that are alike in {field}, or none", Tier.RELATION)

    def _of_one_value(self, tally: Tally) -> Iterator[Guess]:
        # That a value is held at most once in one variable follows best from a bound on the total.
        # The total of a component is known.
        lone = {leaves_of([each.term]) for each in tally.counts}
        lone |= {leaves_of([tally.total.term])} if tally.type in self._measures.tallies.boxes else set()
        passed = (
            [] if tally.type in self._measures.tallies.boxes else self._measures.as_an_argument(self._location, tally)
        )
        laws = self._laws([*tally.others, *tally.counts, *passed], Tier.COUNT)
        yield from (law for law in laws if leaves_of(law.parts) not in lone)
        for count in (*tally.counts[:3], *tally.others) if len(self._measures.tallies.each) <= _FEW_TALLIES else ():
            yield from self._alone(count, Tier.COUNT)
        yield from self._alone(tally.total, Tier.COUNT if np.ptp(self._moments(tally.total.term)) else Tier.PATTERN)

    def _amounts(self, members: Sequence[Feature]) -> list[Feature]:
        """Those that come first are the ones by which the others are explained."""
        measures, location = self._measures, self._location
        arguments, counted = measures.arguments(location), [*measures.lone, *measures.totals, *members]
        cases = [
            Feature(self._terms.equal(feature.term, value), feature.says([value]), ty.BOOL)
            for feature in arguments
            if not (feature.is_number or feature.is_truth) and len(values_of(feature.term)) <= _FEW_VALUES
            for value in values_of(feature.term)[1:]
        ]
        features = [*arguments, *cases, *counted, *measures.pointed(location)]
        amounts = [f for f in features if (f.is_number or f.is_truth) and not measures.counts_copies(f)]
        for box in measures.tallies.boxes.values():
            # What one place holds follows from the others. With it, a short law may come out as a long one.
            places = [f for f in (*measures.lone, *measures.totals) if f.is_number and slots_in([f.term]) <= box]
            widest = max(places, key=lambda f: int(np.ptp(self._moments(f.term))), default=None)
            amounts = [f for f in amounts if not (widest and slots_in([f.term]) == slots_in([widest.term]))]
        return amounts

    def _laws(self, features: Sequence[Feature], tier: Tier) -> Iterator[Guess]:
        laws = linear_laws(self._terms, features, self._moments)
        for law in (law for law in laws if not self._only_counts_a_box(law.term)):
            yield Guess([law.term], law.words, Tier.PATTERN if law.spells_a_number else tier)

    def _only_counts_a_box(self, law: T) -> bool:
        own, rows = slots_in([law]), self._moments.rows
        boxes = (box for box in self._measures.tallies.boxes.values() if own <= box)
        return any(not np.ptp(rows[:, sorted(box - own)], axis=0).any() for box in boxes)

    def _alone(self, feature: Feature, tier: Tier) -> Iterator[Guess]:
        terms, term = self._terms, feature.term
        if not isinstance(term, Term):
            return
        column = self._moments(term)
        terms.budget.spend(8 + len(column) // 700)
        if not feature.is_number:
            if term.high - term.low <= 64:
                seen = np.bincount(column.astype(np.intp) - term.low, minlength=term.high - term.low + 1)
                if not seen.all() and np.count_nonzero(seen == 1) == 0:
                    values = (np.flatnonzero(seen) + term.low).tolist()
                    yield Guess([terms.among(term, mask_of(seen))], feature.says(values), tier)
            return
        least, most, often = int(column.min()), int(column.max()), min(_OFTEN, len(column) // 2 + 1)
        if least == most:
            words = f"{feature.words} == {least}" if feature.absent is None else feature.says([least])
            yield Guess([terms.equal(term, least)], words, tier)
            return
        # Far from the ends of a range, the edge of the samples is seldom the edge of the game.
        if most < term.high and np.count_nonzero(column == most) >= often:
            words = feature.guarded(f"{feature.words} <= {most}", True)
            yield Guess([terms.at_most(term, most)], words, tier if most in (1, term.high - 1) else Tier.PATTERN)
        if least > term.low and np.count_nonzero(column == least) >= often:
            words = feature.guarded(f"{feature.words} >= {least}")
            yield Guess([terms.at_most(least, term)], words, tier if least == term.low + 1 else Tier.PATTERN)
        if feature.absent is None and (step := int(np.gcd.reduce(column[:200].astype(np.int64) - least))) > 1:
            rest = terms.equal(terms.remainder(term, step), least % step)
            if self._moments(rest).all():
                yield Guess([rest], f"{feature.words} % {step} == {least % step}", Tier.PATTERN)

    def _determined(self, features: Sequence[Feature]) -> Iterator[Guess]:
        """What the phase's arguments tell, as in a set-up that fills one place after another."""
        terms, moments = self._terms, self._moments
        arguments = [f for f in self._measures.arguments(self._location) if 1 < len(values_of(f.term)) <= _MOST_CASES]
        left = [f for f in features if (f.is_truth or f.is_number) and np.ptp(moments(f.term))]
        for group in [[each] for each in arguments] + [arguments] * (1 < len(arguments) <= 3):
            table = np.array([moments(each.term) for each in group]).T
            _, firsts, which, times = np.unique(digests(table), True, True, True)
            if (
                not 1 < len(firsts) <= _MOST_CASES
                or np.count_nonzero(times < min(_OFTEN, len(moments) // len(firsts))) > _THIN_CASES
            ):
                continue
            terms.budget.spend(len(left) * (2 + len(moments) // 2_000) + len(moments) // 40)
            for feature in [f for f in left if (moments(f.term) == moments(f.term)[firsts][which]).all()]:
                left.remove(feature)
                columns = (*group, feature)
                rows = np.array([moments(each.term)[firsts] for each in columns]).T.tolist()
                options = (terms.all(map(terms.equal, (each.term for each in columns), row)) for row in rows)
                words = f"{feature.words} follows from {listed(each.words for each in group)}"
                yield Guess([terms.any(options)], words, Tier.BOUND)

    def _combined(self, a: Family, b: Family) -> Iterator[Family]:
        """Sums and differences of two families with the same indexes, counted round as on a die or a circular track."""
        terms, patterns = self._terms, (a.pattern, b.pattern)
        if [index.type for index in a.variable.indexes] != [index.type for index in b.variable.indexes]:
            return
        modulus = min(len(values_of(each.term)) - (each.absent is not None) for each in patterns)
        if not (all(each.is_number for each in patterns) and 2 < modulus <= _LARGEST_MODULUS):
            return
        for factor, sign in ((-1, "-"), (1, "+")) if 2 < len(a.members) <= _MOST_DISTINCT else ():
            members = []
            for x, y in zip(a.members, b.members, strict=True):
                rest = terms.remainder(terms.linear(((1, x.term), (factor, y.term))), modulus)
                members.append(
                    Feature(terms.if_(terms.and_(*map(self._measures.is_there, (x, y))), rest, -1), "", ty.INT, -1)
                )
            words = f"({a.pattern.words} {sign} {b.pattern.words}) % {modulus}"
            yield Family(a.variable, Feature(members[0].term, words, ty.INT, -1), members)

    def _equal(self, a: Feature, b: Feature) -> T:
        """Z3 reasons far better about one remainder of a difference than about two remainders."""
        terms, both = self._terms, self._terms.and_(*map(self._measures.is_there, (a, b)))
        match [_present_value(each.term) for each in (a, b)]:
            case Term(op=Op.REMAINDER, args=(x, modulus)), Term(op=Op.REMAINDER, args=(y, other)) if modulus == other:
                return terms.and_(both, terms.equal(terms.remainder(terms.subtract(x, y), modulus), 0))
        return terms.and_(both, terms.equal(a.term, b.term))

    def _distinct(self, family: Family) -> Iterator[Guess]:
        """No two places hold the same, but for a few values, and perhaps but for the place that an argument names."""
        terms, members, pattern = self._terms, family.members, family.pattern
        if pattern.is_truth or not 1 < len(members) <= _MOST_DISTINCT or high(pattern.term) - low(pattern.term) < 2:
            return
        indexes, arguments = [index.type for index in family.variable.indexes], self._measures.arguments(self._location)
        for pointer in (None, *[each for each in arguments if [each.type] == indexes and not each.listed][:1]):
            named = [terms.equal(pointer.term, cast("int", key[0])) if pointer else 0 for key in family.variable.keys]
            shared = self._shared(members, named, pattern)
            if shared is not None:
                parts = [
                    terms.implies(self._equal(a, b), terms.or_(x, y, *(terms.equal(a.term, value) for value in shared)))
                    for (a, x), (b, y) in itertools.combinations(zip(members, named, strict=True), 2)
                ]
                words = f"no two {pattern.words} are the same"
                words += f", but for {listed(map(pattern.shown, shared))}" * bool(shared)
                words += f", leaving aside that of {pointer.words}" if pointer else ""
                yield Guess(parts, words, Tier.COUNT if pointer else Tier.PATTERN)
                return

    def _distinct_for_each_owner(self, family: Family) -> Iterator[Guess]:
        """The same among the places with the same first index, such as one player's pawns."""
        terms, pattern, variable = self._terms, family.pattern, family.variable
        if pattern.is_truth or len(variable.indexes) < 2 or high(pattern.term) - low(pattern.term) < 2:
            return
        by_owner = itertools.groupby(zip(variable.keys, family.members, strict=True), lambda pair: pair[0][0])
        groups = [[member for _, member in own] for _, own in by_owner]
        if not (len(groups) <= _FEW_VALUES and 1 < len(groups[0]) <= _FEW_VALUES):
            return
        each = [self._shared(members, [0] * len(members), pattern) for members in groups]
        if (shared := each[0]) is None or any(own != shared for own in each):
            return
        parts = [
            terms.all(
                terms.implies(self._equal(a, b), terms.any(terms.equal(a.term, value) for value in shared))
                for a, b in itertools.combinations(members, 2)
            )
            for members in groups
        ]
        words = f"no two {pattern.words} with the same {variable.indexes[0].name} are the same"
        words += f", but for {listed(map(pattern.shown, shared))}" if shared else ""
        yield Guess(parts, words, Tier.RELATION)

    def _shared(self, members: Sequence[Feature], left_out: Sequence[T], pattern: Feature) -> list[int] | None:
        """The values that two members have had at once, if those are few."""
        self._terms.budget.spend(len(members) * (10 + len(self._some) // 100))
        apart, some = low(pattern.term) - 1, self._some
        columns = zip(members, left_out, strict=True)
        table = np.sort([np.where(some(out), apart, some(m.term).astype(int)) for m, out in columns], 0)
        shared = sorted(set(np.unique(table[1:][table[1:] == table[:-1]]).tolist()) - {pattern.absent, apart})
        return shared if len(shared) <= 2 and len(np.unique(table[:, :500])) > len(shared) + 2 else None


def _sorted_by_an_index(variable: ir.Variable, seen: Numbers) -> Iterator[tuple[str, list[Numbers]]]:
    """`seen` tells which things each place has held. Gives words, and for each place what belongs elsewhere."""
    for at, index in enumerate(variable.indexes):
        keys = [key[at] for key in variable.keys]
        held = {key: seen[[other == key for other in keys]].any(axis=0) for key in keys}
        homes = np.sum(list(held.values()), axis=0)
        if len(held) > 1 and homes.max() == 1 and all(own.sum() > 1 for own in held.values()):
            yield f"each thing lies in `{variable.name}` with one `{index.name}` only", [homes > held[k] for k in keys]


def _present_value(term: T) -> T:
    """Of a feature that is a choice between being absent and one other term: that term."""
    options = (
        [option for option in term.args[1:] if option != -1] if isinstance(term, Term) and term.op is Op.IF else []
    )
    return options[0] if len(options) == 1 else term

"""Guesses at invariants: whatever, of a few common forms, holds in all the sampled moments of a phase."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from verifier.errors import listed
from verifier.model import types as ty
from verifier.prove.features import Family, Feature, Features, Measure
from verifier.prove.laws import linear_laws
from verifier.prove.system import System
from verifier.smt.evaluate import BatchEvaluator
from verifier.smt.terms import Op, T, Term, high, low

_MOST_PAIRED = 40
_MOST_TUPLES = 100
_MOST_DISTINCT = 16
_NEAR = 12


class Tier(enum.IntEnum):
    """The order in which guesses are tried as hypotheses: those that are simple and likely to be true first."""

    FOUND = -1
    CLAIM = 0
    WHOLE = 1
    SIMPLE = 2
    LAW = 3
    RELATION = 4
    LONG_SHOT = 5


class Guess(NamedTuple):
    """The conjunction of `parts`, which are proved one at a time."""

    parts: Sequence[T]
    words: str
    tier: Tier


class Guesser:
    def __init__(self, system: System, features: Features, moments: BatchEvaluator) -> None:
        self._system, self._terms, self._features, self._moments = system, system.terms, features, moments

    def guesses(self) -> Iterator[Guess]:
        """Some are untested. The caller drops those that a sample breaks."""
        features = self._features
        yield from self._untouched()
        yield from self._alone(features.every)
        yield from self._alone([count for own in features.counts for count in own if count.type == ty.BOOL])
        varying = [feature for feature in features.every if self._varies(feature.term)]
        few = [feature for feature in (*features.totals, *features.single) if self._varies(feature.term)]
        amounts = [f for f in few if f.present == 1 and (f.is_number or f.type == ty.BOOL)]
        for own in (amounts, [f for f in varying if f.is_number and f not in features.totals], *features.counts):
            yield from (Guess([term], words, Tier.LAW) for term, words in linear_laws(self._terms, own, self._moments))
        yield from self._determined(varying)
        yield from self._pairs(few[:_MOST_PAIRED])
        yield from self._implications(varying)
        yield from self._by_case(few)
        for family in (*features.families, *features.combined):
            yield from self._distinct(family)
        for family in features.combined:
            yield from self._few_values(family)

    def _varies(self, term: T) -> bool:
        column = self._moments(term)
        return bool(column.min() != column.max())

    def _holds(self, term: T) -> bool:
        return bool(self._moments(term).all())

    def _untouched(self) -> Iterator[Guess]:
        program, rows = self._system.program, self._moments.rows
        for variable, places in program.layout.places.items():
            slots = [slot for place in places.values() for slot in place.slots]
            if slots and (rows[:, slots] == [program.first[slot] for slot in slots]).all():
                same = self._terms.all(self._terms.equal(program.state[slot], program.first[slot]) for slot in slots)
                yield Guess([same], f"{variable.name} is as at the start", Tier.WHOLE)

    def _alone(self, features: Sequence[Feature], given: T = 1, prefix: str = "") -> Iterator[Guess]:
        terms, rows = self._terms, self._moments(given) != 0
        for feature in features:
            term, words = feature.term, feature.words
            seen = np.unique(self._moments(term)[rows]).tolist()
            if not isinstance(term, Term) or not seen:
                continue
            whole = feature in self._features.totals or feature.measure is Measure.SIZE
            tier = Tier.RELATION if given != 1 else Tier.WHOLE if whole else Tier.SIMPLE
            forms: list[tuple[T, str, Tier]] = []
            if len(seen) == 1:
                says = f"{words} == {feature.shown(seen[0])}"
                forms.append(
                    (terms.equal(term, seen[0]), feature.says(seen[0]) if feature.type == ty.BOOL else says, tier)
                )
            if feature.most is not None and given == 1:
                forms.append((terms.at_most(term, feature.most), f"{words} <= {feature.most}", Tier.WHOLE))
            if feature.is_number:
                # Far from the ends of a range, the edge of the samples is seldom the edge of the game.
                for least in {min(seen[0], term.low + 1), seen[0] if seen[0] - term.low <= _NEAR else term.low}:
                    forms.append(
                        (
                            terms.at_most(least, term),
                            f"{words} >= {least}",
                            tier if least == term.low + 1 else Tier.RELATION,
                        )
                    )
                near = min(seen[-1] - term.low, term.high - seen[-1]) <= _NEAR
                for most in {max(seen[-1], term.high - 1), seen[-1] if near else term.high}:
                    sure = most == term.high - 1 and term.high - term.low <= 8
                    forms.append((terms.at_most(term, most), f"{words} <= {most}", tier if sure else Tier.LONG_SHOT))
                if (step := int(np.gcd.reduce([value - seen[0] for value in seen]))) > 1:
                    rest = seen[0] % step
                    forms.append(
                        (terms.equal(terms.remainder(term, step), rest), f"{words} % {step} == {rest}", Tier.RELATION)
                    )
            if term.high - term.low <= 64 and feature.type != ty.BOOL:
                missing = sorted(set(range(term.low, term.high + 1)) - set(seen))
                if feature.is_number:
                    missing = [value for value in missing if seen[0] < value < seen[-1]] * (term.high - term.low <= 12)
                elif missing and 1 < len(seen) <= 8:
                    among = terms.any(terms.equal(term, value) for value in seen)
                    forms.append(
                        (
                            among,
                            f"{words} is {listed(map(feature.shown, seen), 'or')}",
                            tier if feature.measure is Measure.REMEMBERED_PHASE else Tier.LONG_SHOT,
                        )
                    )
                for value in missing if len(missing) <= 8 else missing[:2]:
                    forms.append(
                        (
                            terms.not_(terms.equal(term, value)),
                            f"{words} != {feature.shown(value)}",
                            Tier.RELATION if len(missing) == 1 else Tier.LONG_SHOT,
                        )
                    )
            yield from (Guess([terms.implies(given, form)], prefix + says, rank) for form, says, rank in forms)

    def _determined(self, features: Sequence[Feature]) -> Iterator[Guess]:
        """What the phase's arguments tell, as in a set-up that fills one place after another."""
        terms, state, arguments = self._terms, self._system.program.state, self._features.arguments
        groups = [[argument] for argument in arguments] + [arguments] * (len(arguments) > 1)
        left = [f for f in features if not any(f in own for _, own in arguments)]
        for group in groups:
            slots = [slot for place, _ in group for slot in place.slots]
            tuples, first, which = np.unique(
                self._moments.rows[:, slots], axis=0, return_index=True, return_inverse=True
            )
            if not 1 < len(tuples) <= _MOST_TUPLES:
                continue
            cases = [
                terms.all(terms.equal(state[s], v) for s, v in zip(slots, row, strict=True)) for row in tuples.tolist()
            ]
            names = listed(place.name for place, _ in group)
            for feature in list(left):
                column = self._moments(feature.term)
                if (column == column[first][which.reshape(-1)]).all():
                    left.remove(feature)
                    values = column[first].tolist()
                    options = (
                        terms.and_(case, terms.equal(feature.term, v)) for case, v in zip(cases, values, strict=True)
                    )
                    table = (
                        f" ({', '.join(map(feature.shown, values))})" if len(values) <= 12 and len(group) == 1 else ""
                    )
                    yield Guess([terms.any(options)], f"{feature.words} follows from {names}{table}", Tier.RELATION)

    def _pairs(self, features: Sequence[Feature], given: T = 1, prefix: str = "") -> Iterator[Guess]:
        terms, moments = self._terms, self._moments
        for a, b in itertools.combinations(features, 2):
            numbers = a.is_number and b.is_number
            if a.type == ty.BOOL or not (numbers or str(ty.certain(a.type)) == str(ty.certain(b.type))):
                continue
            both = terms.and_(given, a.present, b.present)
            apart = (moments(a.term) - moments(b.term))[moments(both) != 0]
            forms: list[tuple[T, str]] = []
            if not apart.any():
                forms.append((terms.equal(a.term, b.term), f"{a.words} == {b.words}"))
            elif not numbers and apart.all():
                forms.append((terms.not_(terms.equal(a.term, b.term)), f"{a.words} != {b.words}"))
            elif numbers and given == 1:
                forms += self._compared(a, b, int(apart.min()), int(apart.max()))
                if (step := int(np.gcd.reduce(apart - apart[0]))) > 1:
                    term, rest = terms.remainder(terms.subtract(a.term, b.term), step), int(apart[0]) % step
                    forms.append((terms.equal(term, rest), f"({a.words} - {b.words}) % {step} == {rest}"))
            tier = Tier.LONG_SHOT if numbers and apart.any() else Tier.RELATION
            yield from (Guess([terms.implies(both, form)], prefix + words, tier) for form, words in forms)

    def _compared(self, a: Feature, b: Feature, least: int, most: int) -> Iterator[tuple[T, str]]:
        for x, y, gap in ((a, b, most), (b, a, -least)):
            if gap <= 1:
                gap = max(gap, -1)
                words = f"{x.words} {'<' if gap < 0 else '<='} {y.words}{' + 1' * (gap > 0)}"
                yield self._terms.at_most(x.term, self._terms.add(y.term, gap)), words

    def _implications(self, features: Sequence[Feature]) -> Iterator[Guess]:
        terms = self._terms
        flags: list[tuple[T, str, str]] = []
        for feature in features:
            if feature.type == ty.BOOL:
                flags.append((feature.term, feature.says(1), feature.says(0)))
            elif feature.is_number and feature.present == 1:
                least = low(feature.term)
                flags.append(
                    (terms.equal(feature.term, least), f"{feature.words} == {least}", f"{feature.words} > {least}")
                )
        flags = [flag for flag in flags if self._varies(flag[0])][:_MOST_PAIRED]
        literals = [literal for term, yes, no in flags for literal in ((term, yes, no), (terms.not_(term), no, yes))]
        if not literals:
            return
        table = np.array([self._moments(term) for term, _, _ in literals], dtype=np.float32)
        for a, b in np.argwhere(np.triu(table @ table.T == 0)).tolist():
            (first, words, _), (second, _, denial) = literals[a], literals[b]
            yield Guess([terms.not_(terms.and_(first, second))], f"if {words} then {denial}", Tier.LONG_SHOT)

    def _by_case(self, features: Sequence[Feature]) -> Iterator[Guess]:
        """What holds for one of the phases that `then` may remember."""
        subject = next((feature for feature in features if feature.measure is Measure.REMEMBERED_PHASE), None)
        for value in np.unique(self._moments(subject.term)).tolist() if subject else ():
            assert subject
            given, prefix = self._terms.equal(subject.term, value), f"if play resumes in {subject.shown(value)}: "
            yield from self._alone(features, given, prefix)
            yield from self._pairs(features[:_MOST_PAIRED], given, prefix)

    def _equal(self, a: T, b: T) -> T:
        """Z3 reasons far better about one remainder of a difference than about two remainders."""
        terms = self._terms
        match a, b:
            case Term(op=Op.REMAINDER, args=(x, modulus)), Term(op=Op.REMAINDER, args=(y, other)) if modulus == other:
                return terms.equal(terms.remainder(terms.subtract(x, y), modulus), 0)
        return terms.equal(a, b)

    def _few_values(self, family: Family) -> Iterator[Guess]:
        """A place takes at most half of the values that it could."""
        terms = self._terms
        for member in family.members if len(family.members) <= _MOST_DISTINCT else ():
            seen = np.unique(self._moments(member.term)[self._moments(member.present) != 0]).tolist()
            if 0 < 2 * len(seen) <= high(member.term) - low(member.term) + 1:
                among = terms.any(terms.equal(member.term, value) for value in seen)
                words = f"{member.words} is {listed(map(member.shown, seen), 'or')}"
                yield Guess([terms.implies(member.present, among)], words, Tier.LONG_SHOT)

    def _distinct(self, family: Family) -> Iterator[Guess]:
        """No two places hold the same, but for a few values, and perhaps but for the place that an argument names."""
        terms, members, variable = self._terms, family.members, family.variable
        first = members[0]
        if (
            first.type == ty.BOOL
            or not 1 < len(members) <= _MOST_DISTINCT
            or not any(self._varies(m.term) for m in members)
        ):
            return
        pointers = [
            own[0] for _, own in self._features.arguments if [own[0].type] == [i.type for i in variable.indexes]
        ]
        for pointer in (None, *pointers):
            counted = [
                terms.and_(member.present, terms.not_(terms.equal(pointer.term, key[0])) if pointer else 1)
                for member, key in zip(members, variable.keys, strict=True)
            ]
            pairs = list(itertools.combinations(range(len(members)), 2))
            same = [terms.and_(counted[i], counted[j], self._equal(members[i].term, members[j].term)) for i, j in pairs]
            shared = {
                value
                for (i, _), term in zip(pairs, same, strict=True)
                for value in np.unique(self._moments(members[i].term)[self._moments(term) != 0]).tolist()
            }
            if len(shared) <= 2 and len(shared) < high(first.term) - low(first.term):
                excused = [terms.any(terms.equal(member.term, value) for value in sorted(shared)) for member in members]
                parts = [terms.implies(term, excused[i]) for (i, _), term in zip(pairs, same, strict=True)]
                words = f"no two {family.words} are the same"
                words += f", but for {listed(map(first.shown, sorted(shared)))}" * bool(shared)
                yield Guess(
                    parts, words + (f", leaving aside that of {pointer.words}" if pointer else ""), Tier.RELATION
                )
                return

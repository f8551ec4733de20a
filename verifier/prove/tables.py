"""All the ways in which a few small things go together: whose turn it is, who has played, and how large the hands are.

Where the samples show each way several times, they have probably shown them all. The list is then an invariant, however
intricate the reason for it is.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from verifier.errors import listed
from verifier.prove.features import Feature
from verifier.prove.measures import Measures
from verifier.prove.pool import Pool
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import System
from verifier.smt.evaluate import Evaluator, Numbers
from verifier.smt.terms import T, Term, leaves_of

_MOST_WAYS = 700
_SAMPLES_FOR_A_WAY = 6
_SEEN_ONCE = 0.01
"""The share of the ways that only one sample may show, beside the way in which play begins."""
_MOST_FEATURES = 40
_MOST_VALUES = 64
_MOST_MEMBERS = 7
_MOST_TABLES = 2
_NAMED = 4


class Tables:
    """For one location."""

    def __init__(self, system: System, measures: Measures, pool: Pool) -> None:
        self._terms, self._pool, self._made = system.terms, pool, 0
        members = (m for family in measures.families if len(family.members) <= _MOST_MEMBERS for m in family.members)
        every = {f.term: f for f in (*measures.arguments(pool.location), *measures.lone, *members, *measures.totals)}
        small = (f for f in every.values() if isinstance(f.term, Term) and _is_small(f, measures))
        columns = ((f, pool.samples(f.term).astype(np.int64)) for f in small if len(pool.samples))
        self._columns = dict(
            itertools.islice(((f, c) for f, c in columns if 0 < np.ptp(c) < _MOST_VALUES), _MOST_FEATURES)
        )
        weights = np.random.RandomState(0).randint(2**50, size=len(self._columns), dtype=np.int64)
        self._digests = {f: column * weight for (f, column), weight in zip(self._columns.items(), weights, strict=True)}

    def against(self, moment: Evaluator, causes: Iterable[Term]) -> Guess | None:
        """A list that speaks of the `causes`, and that does not have this moment."""
        slots = leaves_of(term for term in causes if not term.args)
        needed = [f for f in self._columns if not leaves_of([f.term]) & ~slots]
        if self._made == _MOST_TABLES or not needed or not self._is_complete(self._counts(needed)):
            return None
        self._made += 1
        features = self._as_many_as_may_be(needed)
        rows = {tuple(each(f.term) for f in features) for each in self._pool.later}
        rows |= set(map(tuple, np.unique([self._columns[f] for f in features], axis=1).T.tolist()))
        if tuple(moment(f.term) for f in features) in rows:
            return None
        names = [f.words for f in features[:_NAMED]] + [f"{len(features) - _NAMED} more"] * (len(features) > _NAMED)
        words = f"{listed(names)} go together in {len(rows)} ways"
        return Guess([self._one_of(features, sorted(rows))], words, Tier.RELATION)

    def _counts(self, features: Sequence[Feature]) -> Numbers:
        """For each way, the samples that show it."""
        self._terms.budget.spend(5 + len(self._pool.samples) * (len(features) + 40) // 3_000)
        return np.unique(np.sum([self._digests[f] for f in features], axis=0), return_counts=True)[1]

    def _is_complete(self, counts: Numbers) -> bool:
        most = min(_MOST_WAYS, len(self._pool.samples) // _SAMPLES_FOR_A_WAY)
        return len(counts) <= most and int(np.count_nonzero(counts == 1)) <= 1 + _SEEN_ONCE * len(counts)

    def _as_many_as_may_be(self, needed: Sequence[Feature]) -> list[Feature]:
        """It takes in features one by one, those that add the fewest ways first, and none that vary on their own."""
        features, ways = list(needed), len(self._counts(needed))
        left = [f for f in self._columns if f not in needed]
        while counts := {f: own for f in left if self._is_complete(own := self._counts([*features, f]))}:
            tied = [f for f, own in counts.items() if len(own) < ways * len(self._counts([f]))]
            if not tied:
                break
            features.append(best := min(tied, key=lambda f: len(counts[f])))
            left, ways = [f for f in counts if f is not best], len(counts[best])
        return features

    def _one_of(self, features: Sequence[Feature], rows: Sequence[tuple[int, ...]], at: int = 0) -> T:
        """`rows` are in order, and alike before `at`. Equal endings become one term."""
        if at == len(features):
            return 1
        groups = itertools.groupby(rows, lambda row: row[at])
        terms, subject = self._terms, features[at].term
        return terms.any_merged(
            terms.and_(terms.equal(subject, value), self._one_of(features, list(own), at + 1)) for value, own in groups
        )


def _is_small(feature: Feature, measures: Measures) -> bool:
    """Whether it says where play stands or how many there are, and not which card."""
    return feature.is_truth or feature.is_seat or (feature.is_number and not measures.counts_copies(feature))

"""Guesses about a last round, which begins when someone reaches a target: who can have reached it by now."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from verifier.prove.features import Feature
from verifier.prove.series import Series
from verifier.prove.statements import Guess, Tier
from verifier.smt.evaluate import BatchEvaluator
from verifier.smt.maker import Terms
from verifier.smt.terms import high, low, values_of

_WIDE = 16
"""Of a score with no more values, what is learned one value at a time is enough."""
_FEW_VALUES = 8
_MOST_PAIRS = 4
_OFTEN = 8


def below_the_target(
    terms: Terms, scores: Series, pointers: Sequence[Feature], moments: BatchEvaluator
) -> Iterator[Guess]:
    """`scores` has a member for each seat. Among the `pointers` may be the turn, and a mark of the last round."""
    members = list(scores.members.values())
    if not scores.pattern.is_number or len(values_of(members[0].term)) <= _WIDE:
        return
    seats = [each for each in pointers if each.is_seat and each.absent is None]
    marks = [each for each in pointers if each.is_truth or each.absent is not None]
    pairs = (pair for pair in itertools.product(seats, marks) if len(values_of(pair[1].term)) <= _FEW_VALUES)
    for seat, mark in itertools.islice(pairs, _MOST_PAIRS):
        terms.budget.spend(5 + len(members) * len(moments) // 500)
        table, turns, marked = np.array([moments(f.term) for f in members]), moments(seat.term), moments(mark.term)
        is_waiting = turns != np.arange(1, len(members) + 1)[:, np.newaxis]
        early = table[is_waiting & (marked == low(mark.term))]
        most = int(early.max(initial=low(members[0].term)))
        if min((early == most).sum(), (table > most).sum()) < _OFTEN or most + 1 >= high(members[0].term):
            continue
        parts = []
        for member, is_past in zip(members, table > most, strict=True):
            cases = np.unique([turns[is_past], marked[is_past]], axis=1).T.tolist()
            allowed = (terms.and_(terms.equal(seat.term, turn), terms.equal(mark.term, value)) for turn, value in cases)
            parts.append(terms.or_(terms.at_most(member.term, most), *allowed))
        words = f"{seat.words} and {mark.whole or mark.words} tell where {scores.pattern.words} can be above {most}"
        yield Guess(parts, words, Tier.RELATION)

"""Amounts for a race in which a player has several pieces, and others can send those back.

It is hard to show that the others can always spare all of them. It is enough that they spare one that is on its way.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NoReturn

import numpy as np

from verifier.errors import InternalError
from verifier.prove.amounts import Amount
from verifier.prove.rankings import Aim, Stage
from verifier.prove.step_table import StepTable
from verifier.prove.system import System, Transition
from verifier.smt.evaluate import BatchEvaluator
from verifier.smt.state import OVER
from verifier.smt.terms import Op, T, Term, slots_in, values_of

_LONGEST_TRACK = 130
_DEEPEST = 30


class Racing(Aim):
    """For writing out a region. That a step may end the game is left out: it is seldom needed, and long to say."""

    def targets(self, step: Transition) -> Mapping[int, T]:
        onward = [at for at in step.targets if at != OVER]
        return {onward[0]: 1} if len(onward) == 1 else step.targets

    def hazards(self, stages: Sequence[Stage]) -> NoReturn:
        raise InternalError("a ranking must be judged with all that a step can lead to")


class PieceByPiece(Racing):
    """The same, with short conditions under which an amount surely falls or stays."""

    def compared(self, then: Callable[[T], T], amount: T, before: T) -> tuple[T, T]:
        terms = self.system.terms
        if not (amount is before and isinstance(amount, Term) and amount.op is Op.SUM and max(amount.data[1:]) < 0):
            return super().compared(then, amount, before)
        step = _Step(self.system, then)
        rises = [step.raises(part) for part in amount.args]
        holds = terms.all(terms.or_(own, step.keeps(part)) for own, part in zip(rises, amount.args, strict=True))
        return terms.and_(terms.any(rises), holds), holds


class _Step:
    """Conditions that are enough for a step to keep a term as it is, or to raise it."""

    def __init__(self, system: System, then: Callable[[T], T]) -> None:
        self._system, self._terms, self._then = system, system.terms, then

    def keeps(self, term: T) -> T:
        terms = self._terms
        if isinstance(term, Term) and term.op is Op.IF and len(slots_in([term])) > 1:
            return terms.and_(self.keeps(term.args[0]), terms.if_(term.args[0], *map(self.keeps, term.args[1:])))
        return self._related(terms.equal, term)

    def raises(self, term: T) -> T:
        terms = self._terms
        if isinstance(term, Term) and term.op is Op.IF and len(slots_in([term])) > 1:
            inner = terms.and_(self.keeps(term.args[0]), terms.if_(term.args[0], *map(self.raises, term.args[1:])))
            return terms.or_(inner, terms.and_(terms.equal(term, term.low), terms.less(term.low, self._then(term))))
        return self._related(terms.less, term)

    def _related(self, relation: Callable[[T, T], T], term: T) -> T:
        """A term and its worth after the step. If it goes by one slot, that is said for each branch of the step."""
        if len(slots := slots_in([term])) != 1:
            return relation(term, self._then(term))
        slot = self._system.program.state[min(slots)]

        @cache
        def with_content(new: T) -> T:
            if isinstance(new, Term) and 0 < new.choices <= _DEEPEST and slots <= slots_in([new]):
                return self._terms.remake(new, [new.args[0], *map(with_content, new.args[1:])])
            return relation(term, self._system.given({min(slots): new})(term))

        return with_content(self._then(slot))


def with_the_leading_piece(system: System, table: StepTable, distance: Amount) -> list[Amount]:
    """How far the safe pieces have got, and then the first other that is on its way. Empty if none can be sent back."""
    terms, total = system.terms, distance.term
    parts = total.args if distance.is_of_one_player and isinstance(total, Term) and total.op is Op.SUM else ()
    pieces = [part for part in parts if isinstance(part, Term) and part.op is Op.SLOT]
    if len(pieces) < max(len(parts), 2) or not 2 < len(values_of(pieces[0])) <= _LONGEST_TRACK:
        return []
    seen = np.unique([table.results(piece) for piece in pieces]).tolist()
    last = next((space for space in reversed(seen) if _can_be_sent_back(system, table, pieces[0], space)), None)
    if last is None:
        return []

    safe = terms.sum(terms.mapped(piece, lambda at: at - last if last < at <= seen[-1] else 0) for piece in pieces)
    leading: T = pieces[0].low
    for piece in reversed(pieces):
        leading = terms.if_(terms.and_(terms.less(piece.low, piece), terms.at_most(piece, last)), piece, leading)
    return [
        distance._replace(term=terms.multiply(-1, safe), words=f"{distance.words}, of the pieces that are safe"),
        distance._replace(term=terms.multiply(-1, leading), words="the same of the first other piece on its way"),
    ]


def _can_be_sent_back(system: System, table: StepTable, piece: Term, space: int) -> bool:
    """By one of the sampled steps, if the piece stood on that space."""
    for kind, transition in enumerate(table.transitions):
        if piece.data in transition.effect.updates:
            steps = np.flatnonzero(table.kinds == kind)
            rows = table.moments.rows[table.origins[steps]]
            rows[:, piece.data] = space
            values = np.array([table.parameters[step] for step in steps.tolist()]).T
            moments = BatchEvaluator(rows, system.budget, dict(zip(transition.parameters, values, strict=True)))
            if (moments.holds(transition.guard) & (moments(transition.effect.updates[piece.data]) < space)).any():
                return True
    return False

"""What is left of a guess that a step has broken. That is often true, and all that was needed."""

from __future__ import annotations

from verifier.prove.pool import Fact, Lemma
from verifier.prove.statements import Tier
from verifier.prove.system import System
from verifier.smt.evaluate import Evaluator
from verifier.smt.terms import Op, T, Term, high, slots_in, values_of

_LONG_ROW = 4
"""The values of a number whose last one may be an exception."""


def weaker_forms(system: System, lemma: Lemma, moment: Evaluator | None) -> list[T]:
    """Of the fact that the lemma is for. `moment` is the one from which the step breaks it, if that is known."""
    if not lemma.owner:
        return []
    return _halves(system, lemma.owner) or (_but_for_the_last_value(system, lemma, moment) if moment else [])


def _halves(system: System, fact: Fact) -> list[T]:
    """Of a law: that a sum is at most so much, and that it is at least that."""
    test = fact.term.test if isinstance(fact.term, Term) and fact.guess.tier is Tier.LAW else None
    if not test or test[1].bit_count() != 1:
        return []
    subject, value = test[0], test[0].low + test[1].bit_length() - 1
    is_a_number = subject.op is Op.SUM or (subject.op is Op.SLOT and system.program.slots[subject.data].role == "size")
    if not (is_a_number and subject.low < value < subject.high):
        return []
    return [system.terms.at_most(subject, value), system.terms.at_most(value, subject)]


def _but_for_the_last_value(system: System, lemma: Lemma, moment: Evaluator) -> list[T]:
    """Of one number being at most another, if the step takes that to its highest. The last box may earn a bonus."""
    fact, check = lemma.owner, lemma.check
    term = fact.term if fact and fact.guess.tier is Tier.RELATION else None
    if not (check and isinstance(term, Term) and term.op is Op.AT_MOST and len(slots_in([term])) == 2):
        return []
    larger = term.args[1]
    if not (isinstance(larger, Term) and larger.op is Op.SLOT and len(values_of(larger)) > _LONG_ROW):
        return []
    if not moment(larger) < moment(check.transition.after.get(larger.data, larger)) == high(larger):
        return []
    return [system.terms.or_(term, system.terms.equal(larger, high(larger)))]

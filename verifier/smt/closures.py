"""A `repeat` that grows a set until nothing more can be added, as a group of stones does, and is too long to write out.

Its result is unknown, but for two things. One more round adds nothing to it. And it lies within every set that holds
what it began with, and to which a round adds nothing. The second is said of the results of other such `repeat`s.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.smt.assuming import Assuming
from verifier.smt.evaluate import Evaluator
from verifier.smt.maker import Terms
from verifier.smt.substitution import Substitution, substitute
from verifier.smt.terms import UNKNOWN_BIT, Op, T, Term, inside, is_exact, leaves_of

_MOST_COMPARED = 10
"""Sets in one question."""


@dataclass(frozen=True, eq=False)
class Growth:
    """Each sequence has a condition for every value that the set could hold.

    `onward` is the set after one round, if it was `before` until then. `inputs` are all else that it and `first` use.
    """

    before: Sequence[Term]
    first: Sequence[T]
    onward: Sequence[T]
    inputs: Sequence[Term]


def grown(terms: Terms, before: Sequence[Term], first: Sequence[T], onward: Sequence[T]) -> Sequence[T] | None:
    """The set after at least as many rounds as it has values. None unless it is plain that no round takes any away.

    `before` are parameters that stand nowhere else.
    """
    inputs = _inputs_if_monotone(terms, before, onward)
    if inputs is None:
        return None
    second = substitute(terms, onward, dict(zip(before, first, strict=True)))
    if any(old != 0 and Assuming(terms, old)(new) != 1 for old, new in zip(first, second, strict=True)):
        return None
    growth = Growth(before, first, onward, [*inputs, *(each for each in first if isinstance(each, Term))])
    whole = terms.unknown(growth.inputs, 0, 1, growth)
    assert isinstance(whole, Term)
    return _one_round(terms, whole, _members(terms, whole))


def _inputs_if_monotone(terms: Terms, before: Sequence[Term], onward: Sequence[T]) -> list[Term] | None:
    """The largest parts that do not depend on the set. None unless more in the set surely gives no less."""
    dependent = set(before)
    for part in inside(onward, leaves_of(before)):
        if not dependent.isdisjoint(part.args):
            dependent.add(part)
    terms.budget.spend(2 * len(dependent))
    inputs: dict[Term, None] = {}
    waiting = [(term, True) for term in onward]
    seen = set(waiting)
    for term, is_positive in waiting:
        if isinstance(term, int):
            continue
        if term not in dependent:
            if term.args and (term.low, term.high) != (0, 1):
                return None
            inputs[term] = None
        elif term.op is Op.PARAMETER:
            if not is_positive:
                return None
        elif term.op in (Op.AND, Op.OR, Op.NOT) or (term.op in (Op.IF, Op.SELECT) and term.args[0] not in dependent):
            inner = dict.fromkeys((arg, is_positive != (term.op is Op.NOT)) for arg in term.args)
            waiting += [each for each in inner if each not in seen]
            seen.update(inner)
        else:
            return None
    return list(inputs)


def _members(terms: Terms, whole: Term) -> list[T]:
    return [terms.unknown([whole], 0, 1, ("member", at)) for at in range(len(whole.data.before))]


def _given(terms: Terms, whole: Term, members: Sequence[T] = ()) -> Substitution:
    growth: Growth = whole.data
    return Substitution(terms, dict(zip((*growth.inputs, *growth.before), (*whole.args, *members), strict=False)))


def _one_round(terms: Terms, whole: Term, members: Sequence[T]) -> list[T]:
    return list(map(_given(terms, whole, members), whole.data.onward))


def _wholes(root: T) -> list[Term]:
    return [] if is_exact(root) else [each for each in inside([root], UNKNOWN_BIT) if isinstance(each.data, Growth)]


def has_no_closure(term: T) -> bool:
    return not _wholes(term)


def worked_out(terms: Terms, root: T, slots: Sequence[int]) -> int:
    """What a term is worth at a moment, with each of its sets grown round by round."""
    given: dict[Term, int] = {}
    for whole in _wholes(root):
        members, onward = _members(terms, whole), list(map(_given(terms, whole), whole.data.first))
        each_round = _one_round(terms, whole, members)
        while True:
            moment = Evaluator(slots, given, terms.budget)
            grown_to = {
                member: moment(new) for member, new in zip(members, onward, strict=True) if isinstance(member, Term)
            }
            if grown_to.items() <= given.items():
                break
            given, onward = given | grown_to, each_round
    return Evaluator(slots, given, terms.budget)(root)


class Closures:
    """What holds of the grown sets in one question, whatever the moment is."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._met: list[Term] = []

    def about(self, root: T) -> Iterator[T]:
        """For those in a term that have not been met before."""
        terms = self._terms
        for whole in _wholes(root):
            if whole not in self._met and len(self._met) < _MOST_COMPARED:
                members = _members(terms, whole)
                yield terms.and_(
                    self._is_closed(whole, members), _within(terms, members, _one_round(terms, whole, members))
                )
                for other in (each for each in self._met if len(each.data.before) == len(members)):
                    yield self._is_least(whole, _members(terms, other))
                    yield self._is_least(other, members)
                self._met.append(whole)

    def _is_closed(self, whole: Term, members: Sequence[T]) -> T:
        terms, first = self._terms, list(map(_given(self._terms, whole), whole.data.first))
        return terms.and_(_within(terms, first, members), _within(terms, _one_round(terms, whole, members), members))

    def _is_least(self, whole: Term, other: Sequence[T]) -> T:
        terms = self._terms
        return terms.implies(self._is_closed(whole, other), _within(terms, _members(terms, whole), other))


def _within(terms: Terms, part: Sequence[T], whole: Sequence[T]) -> T:
    return terms.all(map(terms.implies, part, whole))

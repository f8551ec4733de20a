"""Induction over single steps, from the fewest hypotheses.

A goal is first tried from nothing. Each time Z3 finds a moment against it, the guesses that exclude
that moment are added. Those that the proof then needs become goals themselves, once for every step
that leads to their phase. A guess that fails is dropped, and what rested on it is tried again.

A fact counts as proved only when it holds at the start, and every fact that its proofs use, however
indirectly, is kept by every step. So guesses may prove each other in a circle, and be wrong at no risk.
"""

from __future__ import annotations

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.prove.guesses import Guess, Tier
from verifier.prove.hazards import Hazard
from verifier.prove.pool import Doubt, Fact, Lemma, Pool, Standing
from verifier.prove.solver import Solver
from verifier.prove.system import System, Transition
from verifier.smt.budget import SECOND
from verifier.smt.evaluate import Column, Evaluator
from verifier.smt.state import PHASE
from verifier.smt.substitution import substitute
from verifier.smt.terms import Op, T, Term, inside, is_exact, parameters_in, slots_in

QUESTION_LIMIT = SECOND // 2
PATIENCE = 3
_ROUNDS = 40
_MOST_INSTANCES = 300
_MOST_CASES = 32
_SPLITS = 2
_MOST_INHERITED = 6
_WIDENINGS = 40


@dataclass(frozen=True)
class Failure:
    """`doubt` is missing if Z3 gave up. It is `firm` if it meets every guess that still stands."""

    doubt: Doubt | None
    firm: bool = False
    parameters: dict[Term, int] | None = None


class Induction:
    def __init__(self, system: System, solver: Solver, rows: Callable[[int], Column]) -> None:
        self.system, self.solver, self._terms = system, solver, system.terms
        self.dropped: list[Fact] = []
        self.obstacle: Failure | None = None
        """What stood against the latest goal before it was tried as an invariant of its own."""
        self._distrust: Counter[int] = Counter()
        self.pools = {location: Pool(system, location, rows(location), self._distrust) for location in system.locations}
        self._widenings = 0
        self._daring = False
        self._shelved: list[Fact] = []
        """Facts that were dropped while no long shot was taken up."""
        for pool in (pool for pool in self.pools.values() if not len(pool.samples)):
            for source in dict.fromkeys(self.pools[transition.phase] for transition in system.into[pool.location]):
                if len(source.samples):
                    pool.inherit(source)

    def is_sampled(self, hazard: Hazard) -> bool:
        """Whether a sample is known to meet it, so that no proof need be tried."""
        samples = self.pools[hazard.location].samples
        if not is_exact(hazard.when):
            return False
        if samples(hazard.when).any():
            return True
        some = self.system.for_some(hazard.when, _MOST_CASES)
        return some is not None and bool(samples(some).any())

    def prove(
        self, hazard: Hazard, patience: int = PATIENCE, hint: Fact | None = None, bold: bool = True
    ) -> Lemma | Failure:
        """With `patience`, the goal itself is tried as an invariant if nothing else shows it.

        Unless `bold`, no long shot is taken up: the caller has other ways, and loses little by a failure.
        """
        wider = hazard.wider is not None and not self.pools[hazard.location].samples(hazard.wider).any()
        conditions = [hazard.when] if hazard.wider is None or not wider else [hazard.wider, hazard.when]
        for daring, when in itertools.product((False, True) if bold else (False,), conditions):
            self._dare(daring)
            outcome = self._reach(Lemma(hazard.location, when, hazard.words), patience, hint)
            if isinstance(outcome, Lemma):
                break
        return outcome

    def _dare(self, daring: bool) -> None:
        """Long shots are mostly false, and prop each other up for long. So all is first tried without them."""
        self._daring = daring
        while daring and self._shelved:
            fact = self._shelved.pop()
            if fact.standing is Standing.DROPPED:
                fact.standing, fact.lemmas, fact.hard = Standing.OPEN, None, False
                self.dropped.remove(fact)

    def _reach(self, goal: Lemma, patience: int, hint: Fact | None) -> Lemma | Failure:
        while True:
            if failure := self._support(goal, patience, hint):
                return failure
            if self._establish(goal):
                return goal

    def _establish(self, goal: Lemma) -> bool:
        """Proves all the facts that a lemma rests on. False as soon as one of its own is dropped."""
        assert goal.support is not None
        while not _stale(goal):
            waiting = deque(fact for fact in goal.support if fact.standing is Standing.OPEN)
            reached = set(waiting)
            while waiting and self._kept(fact := waiting[0]):
                waiting.popleft()
                for other in _used_by(fact):
                    if other.standing is Standing.OPEN and other not in reached:
                        reached.add(other)
                        waiting.append(other)
            if not waiting:
                for fact in reached:
                    fact.standing = Standing.PROVED
                return True
        return False

    def _kept(self, fact: Fact) -> bool:
        """Whether it holds at the start and every step keeps it, given facts that still stand. If not, drops it."""
        start = self.system.start
        if fact.lemmas is None:
            if start[PHASE] == fact.location and not Evaluator(start)(fact.term):
                fact.standing = Standing.DROPPED
                return False
            fact.lemmas = list(self._lemmas(fact))
        for lemma in fact.lemmas:
            if _stale(lemma) and (failure := self._support(lemma, fact.patience)):
                if lemma.transition is None:
                    fact.lemmas = None
                elif failure.doubt is None and not fact.is_guess and not fact.hard:
                    # Too hard by induction, but it may follow from guesses about the same moment.
                    fact.hard = True
                    fact.lemmas = [Lemma(fact.location, self._terms.not_(fact.term), fact.words, fact)]
                else:
                    self._drop(fact, lemma.transition, failure)
                    return False
                return self._kept(fact)
        return True

    def _lemmas(self, fact: Fact) -> Iterator[Lemma]:
        system, terms = self.system, self._terms
        for transition in system.into[fact.location]:
            if (arrives := transition.targets.get(fact.location)) is None:
                continue
            parts = list(map(transition.then, fact.parts))
            carried = self._carried(fact, transition, arrives, parts)
            for before, after in [(fact.term, terms.all(parts))] if carried else zip(fact.parts, parts, strict=True):
                if (denial := terms.and_(transition.guard, arrives, terms.not_(after))) != 0:
                    yield Lemma(
                        transition.phase, denial, fact.words, fact, transition, before, [carried] if carried else None
                    )

    def _carried(self, fact: Fact, transition: Transition, arrives: T, parts: Sequence[T]) -> Fact | None:
        """If a step only moves the fact's slots about, the same fact before it. Z3 is not needed to see that."""
        terms, pool = self._terms, self.pools[transition.phase]
        changes = [transition.after[slot] for slot in fact.slots if slot in transition.after]
        if any(isinstance(new, Term) and new.op is not Op.SLOT for new in changes):
            return None
        same = terms.all(parts) == fact.term
        words = fact.words if same else f"after `{transition.name}`, {fact.words}"
        carried = pool.add(Guess(parts, words, fact.tier), fact.derived or not same, fact.patience)
        if carried or same or parameters_in([arrives]):
            return carried
        return pool.add(Guess([terms.implies(arrives, part) for part in parts], words, fact.tier), True, fact.patience)

    def _drop(self, fact: Fact, transition: Transition, failure: Failure) -> None:
        fact.standing = Standing.DROPPED
        self.dropped.append(fact)
        self._shelved += [fact] * (not self._daring and failure.firm)
        self._distrust.update(fact.slots if fact.is_guess and failure.doubt else ())
        if failure.doubt:
            fact.doubt = replace(failure.doubt, step=transition)
        if failure.doubt and failure.firm and not fact.derived and self._widenings < _WIDENINGS:
            self._widenings += 1
            before = Evaluator(failure.doubt.slots, failure.parameters)
            after = [before(transition.after.get(slot, old)) for slot, old in enumerate(failure.doubt.slots)]
            self.pools[fact.location].widen(after)

    def _support(self, lemma: Lemma, patience: int, hint: Fact | None = None) -> Failure | None:
        """Finds facts that show a lemma. Failing that, its own statement becomes one, to be proved a step earlier."""
        pool, owner = self.pools[lemma.location], lemma.owner
        if is_exact(lemma.denial) and (met := pool.samples(lemma.denial)).any():
            return Failure(Doubt(pool.samples.rows[met.argmax()].tolist(), slots_in([lemma.denial])))
        same = pool.facts.get(owner.term) if owner and lemma.transition else hint
        same = same if same and same.standing is not Standing.DROPPED else None
        # One part of a fact is mostly kept by that same part, and by what its other parts have needed.
        siblings = [other for other in owner.lemmas or () if other.transition is lemma.transition] if owner else []
        first = [f for other in siblings if not _stale(other) for f in other.support or () if f is not same]
        first = list(dict.fromkeys(first))[:_MOST_INHERITED]
        lemma.borrowed = (same, lemma.part) if same and len(same.parts) > 1 and lemma.part in same.parts else None
        split = () if not owner or owner.is_guess or owner.hard else None
        if lemma.borrowed:
            outcome = self._refute(lemma, self._terms.and_(lemma.denial, lemma.part), first, split)
        else:
            outcome = self._refute(lemma, lemma.denial, [same, *first] if same else first, split)
        if isinstance(outcome, Failure) and outcome.firm and not owner:
            self.obstacle = outcome
        may_step_back = self._daring and patience and not lemma.fallback and (lemma.transition or not owner)
        if isinstance(outcome, Failure) and outcome.doubt and may_step_back:
            some = self.system.for_some(lemma.denial, _MOST_INSTANCES)
            words = (
                f"after `{lemma.transition.name}`, {lemma.words}" if lemma.transition else f"never that {lemma.words}"
            )
            if some is not None:
                guess = Guess(self._terms.parts(self._terms.not_(some)), words, Tier.LONG_SHOT)
                lemma.fallback = pool.add(guess, True, patience - 1)
                outcome = [lemma.fallback] if lemma.fallback else outcome
        if isinstance(outcome, Failure):
            return outcome
        if lemma.borrowed and lemma.borrowed[0] in outcome:
            lemma.borrowed = None
        lemma.support = [*outcome, lemma.borrowed[0]] if lemma.borrowed else outcome
        return None

    def _refute(
        self, lemma: Lemma, denial: T, known: Sequence[Fact], split: Sequence[T] | None
    ) -> list[Fact] | Failure:
        solver, pool = self.solver, self.pools[lemma.location]
        # Without a step between them, facts must not prove each other in a circle. Guesses are never proved so.
        only_guesses = bool(lemma.owner and not lemma.transition)

        def usable(fact: Fact) -> bool:
            if not self._daring and fact.is_long_shot:
                return False
            return fact not in lemma.avoided and (fact.is_guess or not only_guesses)

        solver.begin()
        solver.require(denial)
        used, own = list(known), slots_in([denial])
        focus = slots_in(list(map(lemma.transition.then, [lemma.part]))) if lemma.transition else own
        for fact in used:
            solver.offer(fact.term)
        for round_ in range(_ROUNDS):
            answer = solver.check(QUESTION_LIMIT // (1 if split else 4))
            if answer == "unsat":
                return [used[at] for at in solver.core()] if used else []
            if answer == "unknown":
                largest = max(used[len(known) :], key=lambda fact: fact.size, default=None)
                if largest and not lemma.avoided and largest.size > len(inside([denial])) / 2:
                    lemma.avoided.add(largest)
                    outcome = self._refute(lemma, denial, known, split)
                    if isinstance(outcome, list) or not outcome.doubt:
                        return outcome
                    lemma.avoided.clear()
                return self._by_cases(lemma, denial, known, split)
            model, slots = solver.model(), list(pool.usual)
            mentioned = {term.data: value for term, value in model.items() if term.op is Op.SLOT}
            for slot, value in mentioned.items():
                slots[slot] = value
            broken = pool.broken(Evaluator(slots, model, solver.budget), mentioned, usable, focus)
            if not broken:
                return Failure(Doubt(slots, own), True, {t: v for t, v in model.items() if t.op is Op.PARAMETER})
            broken.sort(key=lambda fact: (fact.slots.isdisjoint(own), len(fact.slots - own)))
            for fact in broken[: 2 + 2 * round_]:
                used.append(fact)
                solver.offer(fact.term)
        return Failure(Doubt(slots, own))

    def _by_cases(
        self, lemma: Lemma, denial: T, known: Sequence[Fact], split: Sequence[T] | None
    ) -> list[Fact] | Failure:
        """Where Z3 gives up, it often manages each value of an argument or a parameter on its own.

        `split` has what has been split so far, and is None if nothing may be. A case gets a larger limit.
        """
        terms, arguments = self._terms, self.system.program.layout.now.slots
        unknowns = [t for t in inside([denial]) if t.op is Op.PARAMETER or (t.op is Op.SLOT and t.data in arguments)]
        small = [unknown for unknown in unknowns if unknown.high - unknown.low < _MOST_CASES]
        small = [unknown for unknown in small if unknown not in (split or ())]
        if split is None or len(split) == _SPLITS or (split and not small):
            return Failure(None)
        if not small:
            return self._refute(lemma, denial, known, (denial,))
        subject = max(small, key=lambda unknown: (unknown.high - unknown.low, unknown.op is Op.SLOT))
        needed: dict[Fact, None] = {}
        for value in range(subject.low, subject.high + 1):
            (case,) = substitute(terms, [denial], {subject: value})
            if subject.op is Op.SLOT:
                case = terms.and_(case, terms.equal(subject, value))
            outcome = self._refute(lemma, case, known, (*split, subject))
            if isinstance(outcome, Failure):
                return Failure(outcome.doubt)
            needed |= dict.fromkeys(outcome)
        return list(needed)

    def trim(self, lemma: Lemma) -> None:
        """Leaves only the facts without which the lemma is not shown. An unsat core may hold more."""
        facts, solver = lemma.support or [], self.solver
        solver.begin()
        solver.require(lemma.denial)
        names = {fact: solver.offer(fact.term) for fact in facts}
        for fact in sorted(facts, key=lambda fact: -fact.tier):
            if solver.check(QUESTION_LIMIT, [name for other, name in names.items() if other is not fact]) == "unsat":
                del names[fact]
        lemma.support, lemma.borrowed = list(names), None


def _stale(lemma: Lemma) -> bool:
    return lemma.support is None or any(fact.standing is Standing.DROPPED for fact in lemma.support)


def _used_by(fact: Fact) -> Iterator[Fact]:
    return (other for lemma in fact.lemmas or () for other in lemma.support or ())


def facts_under(lemmas: Iterable[Lemma]) -> list[Fact]:
    """Every fact on which some lemmas rest, the nearest first."""
    found = {fact: None for lemma in lemmas for fact in lemma.support or ()}
    waiting = deque(found)
    while waiting:
        for other in _used_by(waiting.popleft()):
            if other not in found:
                found[other] = None
                waiting.append(other)
    return list(found)

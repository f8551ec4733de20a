"""Looking for a proof by induction over single steps, from the fewest hypotheses. The ledger checks what is found.

A goal is first tried from nothing. Each time Z3 finds a moment against it, statements that exclude that moment are
added: guesses if there are any, and else one that is learned from it. Those that the proof then needs become goals
themselves, once for every step that leads to their location. One that fails is dropped, and what rested on it is
tried again.
"""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from verifier.model.types import is_seat
from verifier.prove.features import Measures
from verifier.prove.hazards import Hazard
from verifier.prove.inequalities import Inequalities
from verifier.prove.learning import Learner, Reason
from verifier.prove.ledger import Ledger, Question, Shown, StepCheck
from verifier.prove.pool import Fact, Lemma, Pool, Standing
from verifier.prove.solver import Solver
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import System, Transition
from verifier.smt.budget import SECOND
from verifier.smt.evaluate import Evaluator, Numbers
from verifier.smt.substitution import substitute
from verifier.smt.terms import Op, T, Term, inside, is_exact, parameters_in, slots_in, values_of

_FOR_A_QUESTION = SECOND // 2
_ROUNDS = 60
_ROUNDS_BEFORE_LEARNING = 12
_LONG_PART = 300
"""A part of a hazard with more terms is left out until a moment is found that breaks it."""
_ONE_BY_ONE = 4
"""After so many long parts have been needed, all the others are put in too."""
_LEARNED_FOR_A_GUESS = 8
"""A guess that needs more learned facts for one step is most likely false."""
_MOST_LEARNED = 16
_FURTHEST_BACK = 8
"""Steps through which a guess is traced back. One about a counter could go on for each of its values."""
_DEEPEST = 14
"""Facts that are learned one for the sake of the other."""
_DEEPEST_EXACT = 4
_SHORT_CONDITION = 20
_SETBACKS = 4
_WELL_SUPPORTED = 6
_WIDE = 16
"""A number with more values is too long a way for learned facts, which go back one step at a time."""
_MOST_INEQUALITIES = 4
_MOST_CASES = 64
_SPLITS = 2
_WIDENINGS = 30


@dataclass(frozen=True)
class Doubt:
    """A moment that meets a hazard, and that nothing known excludes. Play may never get there."""

    hazard: Hazard
    row: Sequence[int]
    given: dict[Term, int]
    """The values of the hazard's parameters and unknowns."""
    slots: frozenset[int]
    """Those that matter."""
    is_reached: bool = False
    """Whether play does get there."""


@dataclass(frozen=True)
class Failure:
    """`doubt` is missing if Z3 gave up."""

    doubt: Doubt | None


@dataclass
class _Attempt:
    """One question to Z3 about a lemma, with the hypotheses so far."""

    lemma: Lemma
    condition: T
    question: Question
    offered: dict[T, Fact] = field(default_factory=dict)
    inequalities: int = 0
    included: int = 0
    learned: int = 0
    is_by_piece: bool = False


class Induction:
    def __init__(self, system: System, solver: Solver, start: Sequence[int], rows: Callable[[int], Numbers]) -> None:
        """`rows` gives the samples of a location."""
        self.system, self._solver, self._terms = system, solver, system.terms
        self.ledger, self.measures = Ledger(system, solver, start), Measures(system, rows)
        self.pools = {at: Pool(system, self.measures, at, rows(at)) for at in system.locations}
        self.is_exhaustive = False
        """Whether the samples are thought to be all the moments that there are."""
        self._unexplained: Doubt | None = None
        self._guessed_away: Doubt | None = None
        self._learners: dict[int, Learner] = {}
        self._sizes: dict[T, int] = {}
        self._goals_as_facts: set[Fact] = set()
        self._what_helped: dict[tuple[Transition, str] | None, tuple[Collection[str], Collection[T]]] = {}
        """For a step and a kind of fact: the kinds of facts, and the step's conditions, by which it last kept one."""
        self._splits_needed: dict[tuple[Transition, str] | None, int] = {}
        self._widenings = 0
        self._learning = True
        self._takes_pains = False
        self._set_aside: list[Fact] = []
        if not any(len(pool) for pool in self.pools.values()):
            self.pools[start[0]].reach(start)
        for location, pool in self.pools.items():
            fixed = system.fixed[location]
            pool.know([each for each in self.ledger.sizes if slots_in([each.term]).isdisjoint(fixed)], Tier.KNOWN)
            pool.know(self.ledger.piece_totals, Tier.KNOWN)
            pool.know(self.ledger.piece_counts, Tier.GIVEN)

    @property
    def obstacle(self) -> Doubt | None:
        """What stood against the latest goal: best, a moment that no guess excludes."""
        return self._unexplained or self._guessed_away

    def learner(self, location: int) -> Learner:
        if location not in self._learners:
            self._learners[location] = Learner(self.system, self.measures, self.pools[location])
        return self._learners[location]

    @cached_property
    def _inequalities(self) -> Inequalities:
        with self.system.budget.aside("guessing invariants"):
            return Inequalities(self.system, self.measures, self.ledger.start, lambda at: self.pools[at].samples.rows)

    def prove(self, hazard: Hazard, learning: bool = True) -> Shown | Failure:
        """Without `learning`, the goal itself may rest only on the likeliest guesses and on what is known."""
        self._unexplained, self._guessed_away, self._learning = None, None, learning
        goal = Lemma(hazard)
        self._take_pains(False)
        outcome = self._attempt(goal)
        if isinstance(outcome, Failure) and learning and not (outcome.doubt and outcome.doubt.is_reached):
            self._take_pains(True)
            outcome = self._attempt(Lemma(hazard))
        return outcome

    def _take_pains(self, takes_pains: bool) -> None:
        """Without, a guess that other guesses do not keep is set aside at once. Most of those are false."""
        if takes_pains != self._takes_pains:
            old, new = (Standing.DROPPED, Standing.OPEN) if takes_pains else (Standing.OPEN, Standing.DROPPED)
            self._set_aside = [fact for fact in self._set_aside if fact.standing is old]
            for fact in self._set_aside:
                fact.standing = new
        self._takes_pains = takes_pains

    def _attempt(self, goal: Lemma) -> Shown | Failure:
        while True:
            if not goal.is_supported and (failure := self._support(goal)):
                return Failure(failure.doubt or self._unexplained)
            if (facts := self._closure(goal)) is not None:
                return self._accept(goal, facts)

    def prove_by_itself(self, hazard: Hazard) -> Shown | None:
        """Tries the denial of the hazard as an invariant, which the steps must keep by plain facts alone."""
        self._learning, goal = True, Lemma(hazard)
        self._take_pains(False)
        if not (itself := self._as_a_fact(goal)):
            return None
        try:
            outcome = self._refute(goal, hazard.when, itself, ())
            goal.facts = None if isinstance(outcome, Failure) else list(outcome.values())
            facts = self._closure(goal) if goal.facts is not None else None
            return None if facts is None else self._accept(goal, facts)
        finally:
            for fact in (fact for fact in itself if fact.standing is not Standing.PROVED):
                # Plain facts were not enough. If it is short, it may yet be proved with all means.
                pool = self.pools[hazard.location]
                stays = self._size(fact.term) <= _SHORT_CONDITION and pool.bits(fact.term).bit_count() == len(pool)
                fact.standing, fact.lemmas = Standing.OPEN if stays else Standing.DROPPED, None
                self._goals_as_facts.discard(fact)

    def _accept(self, goal: Lemma, facts: Sequence[Fact]) -> Shown:
        self.ledger.accept({fact.invariant: None for fact in facts}, [f.invariant for f in facts if f.is_implied])
        for fact in facts:
            fact.standing = Standing.PROVED
        return self.ledger.shown(goal.hazard, [fact.invariant for fact in goal.in_twin])

    def _closure(self, goal: Lemma) -> list[Fact] | None:
        """The open facts that a goal rests on, once every step keeps each. None as soon as one is dropped."""
        waiting = deque(fact for fact in goal.facts or () if fact.standing is Standing.OPEN)
        found = dict.fromkeys(waiting)
        while waiting:
            fact = waiting.popleft()
            self.system.budget.spend(3)
            if fact.lemmas is None:
                if not self.ledger.holds_at_the_start(fact.invariant):
                    self._drop(fact)
                    return None
                fact.lemmas = [Lemma(check.hazard, fact, check) for check in self.ledger.step_checks(fact.invariant)]
            for lemma in fact.lemmas:
                if not lemma.is_supported and (failure := self._support(lemma)):
                    if fact.is_implied:
                        fact.lemmas = None
                        if not self._takes_pains:
                            fact.may_be_implied = True
                            self._drop(fact)
                    elif not (failure.doubt is None and self._try_as_implied(fact)):
                        self._give_up(lemma, failure.doubt)
                    return None
                new = [other for other in lemma.facts or () if other.standing is Standing.OPEN and other not in found]
                found |= dict.fromkeys(new)
                waiting += new
        return list(found) if all(fact.standing is Standing.OPEN for fact in found) else None

    def _try_as_implied(self, fact: Fact) -> bool:
        """A claim that is too hard by induction, such as a count, may follow from guesses that are easy."""
        if not _may_be_implied(fact):
            return False
        fact.may_be_implied, fact.lemmas = False, [Lemma(self.ledger.denial(fact.invariant), fact)]
        return True

    def _drop(self, fact: Fact) -> None:
        fact.standing = Standing.DROPPED
        self._set_aside += [] if self._takes_pains or fact.cause else [fact]
        if fact.cause:
            fact.cause.setbacks += 1

    def _give_up(self, lemma: Lemma, doubt: Doubt | None) -> None:
        fact, ancestors = lemma.owner, lemma.ancestors()
        assert fact and lemma.check
        if len(ancestors) >= _DEEPEST and not (doubt and doubt.is_reached):
            self._drop(min(reversed(ancestors), key=lambda each: each.support))
            return
        self._drop(fact)
        if doubt:
            before, pool = Evaluator(doubt.row, doubt.given, self.system.budget), self.pools[fact.invariant.location]
            after = [before(lemma.check.transition.after.get(slot, old)) for slot, old in enumerate(doubt.row)]
            if doubt.is_reached:
                pool.reach(after)
            elif self._size(fact.term) <= _SHORT_CONDITION // 4:
                pool.imagine(after)
            if self._takes_pains and _is_guessed(fact) and self._widenings < _WIDENINGS:
                self._widenings += 1
                pool.widen(after)
                if "_inequalities" in vars(self):
                    self._inequalities.allow(*(np.array([row], self.system.number_type) for row in (doubt.row, after)))

    # ---- One lemma

    def _support(self, lemma: Lemma) -> Failure | None:
        """Finds facts that show a lemma, though they may not be proved yet."""
        pool, owner, check = self.pools[lemma.hazard.location], lemma.owner, lemma.check
        first: list[Fact] = []
        if owner and check and owner not in self._goals_as_facts:
            # What a step leaves alone mostly holds before it too, and so does what it only moves about.
            same = self._same_before(owner, pool)
            if check.after != owner.term and is_exact(check.after) and not parameters_in([check.after]):
                same = self._moved(owner, check.after, pool) + same
            if same and same[0].term == check.after:
                known = None if same[0].standing is Standing.PROVED else self._from_the_step_alone(owner, check)
                lemma.facts = same[:1] if known is None else known
                return None
            first = same
        outcome = self._refute(lemma, lemma.hazard.when, first, ())
        if isinstance(outcome, Failure):
            return outcome
        lemma.facts = list(outcome.values())
        lemma.in_twin = [fact for term, fact in outcome.items() if term != fact.term]
        return None

    def _as_a_fact(self, goal: Lemma) -> list[Fact]:
        when, pool = goal.hazard.when, self.pools[goal.hazard.location]
        if goal.hazard.twin or not is_exact(when) or parameters_in([when]):
            return []
        facts = pool.add(Guess([self._terms.not_(when)], f"it is never so {self._words(goal)}", Tier.LEARNED), goal)
        self._goals_as_facts.update(facts)
        return facts

    def _from_the_step_alone(self, fact: Fact, check: StepCheck) -> list[Fact] | None:
        """What it takes beside the step's conditions, if those are enough. It may be false at other moments."""
        question, own = self.ledger.ask(check.hazard.when), slots_in([fact.term])
        denial = self._terms.parts(self._terms.not_(check.after))
        short = (part for part in question.left_out if part not in denial and self._size(part) <= _LONG_PART)
        related = [part for part in short if (own & slots_in([part]) if fact.cause else own <= slots_in([part]))]
        if not related:
            return None
        for part in [*related, *(part for part in question.left_out if part in denial)]:
            question.include(part)
        location = check.hazard.location
        sizes = [t for t, _ in self.ledger.sizes if t in self.pools[location].facts and own & slots_in([t])]
        answer, needed = question.check(sizes, _FOR_A_QUESTION // 25)
        return self.pools[location].standing(needed) if answer == "unsat" else None

    def _same_before(self, fact: Fact, pool: Pool) -> list[Fact]:
        fixed = self.system.fixed[pool.location]
        if not slots_in([fact.term]).isdisjoint(fixed) or not (len(pool) or fact.guess.tier < Tier.LEARNED):
            return []
        same = pool.add(fact.guess._replace(parts=[fact.term]), fact.cause, fact.support)
        if not same and fact.guess.tier is Tier.CLAIM and is_exact(fact.term):
            return pool.add_with_exception(fact.guess._replace(parts=[fact.term]))
        return same

    def _moved(self, fact: Fact, after: T, pool: Pool) -> list[Fact]:
        if after in pool.facts or self._size(after) > self._size(fact.term) or after == 0:
            return pool.standing([after])
        if fact.cause or fact.guess.steps_back >= _FURTHEST_BACK:
            return []
        words = self.learner(pool.location).speller.condition(after)
        return pool.add(Guess([after], words, fact.guess.tier, steps_back=fact.guess.steps_back + 1))

    def _size(self, term: T) -> int:
        if term not in self._sizes:
            self._sizes[term] = len(inside([term]))
            self.system.budget.spend(self._sizes[term] // 3)
        return self._sizes[term]

    def _refute(
        self, lemma: Lemma, condition: T, first: Sequence[Fact], split: Sequence[Term]
    ) -> dict[T, Fact] | Failure:
        """The hypotheses under which a condition is false, each with the fact that it comes from."""
        pool = self.pools[lemma.hazard.location]
        for needed in self.ledger.refutations(condition):
            facts = pool.standing(needed)
            if len(facts) == len(needed) and (_takes_claims(lemma) or all(f.tier is not Tier.CLAIM for f in facts)):
                return {fact.term: fact for fact in facts}
        attempt = _Attempt(lemma, condition, self.ledger.ask(condition), {fact.term: fact for fact in first})
        question, core = attempt.question, self._terms.parts(self._terms.not_(lemma.check.after)) if lemma.check else ()
        known = (lemma.check.transition, lemma.owner.kind) if lemma.check and lemma.owner else None
        if len(split) < self._splits_needed.get(known, 0) and self._to_split_on(attempt, split):
            return self._by_cases(attempt, split)
        kinds, long_parts = self._what_helped.get(known, ((), ()))
        if lemma.owner:
            attempt.offered |= {fact.term: fact for kind in kinds for fact in pool.counterparts(kind, lemma.owner)}
        for part in list(question.left_out):
            if part in core or part in long_parts or self._size(part) <= _LONG_PART:
                question.include(part)
        doubt = None
        for round_ in range(_ROUNDS):
            answer, needed = question.check(attempt.offered, _FOR_A_QUESTION * (1 + len(split)))
            if answer == "unsat":
                facts = {term: attempt.offered[term] for term in needed}
                facts = facts if kinds and not round_ else self._fewest(attempt, needed)
                if known:
                    self._splits_needed[known] = max(len(split), self._splits_needed.get(known, 0))
                    included = {part for part in self._terms.parts(condition) if part not in question.left_out}
                    self._what_helped[known] = ({fact.kind: None for fact in facts.values()}, included)
                return facts
            if answer == "unknown" and not _takes_claims(lemma) and not attempt.is_by_piece:
                # A count is hard to get from totals, and easy from what holds of each piece.
                attempt.offered = {term: fact for term, fact in attempt.offered.items() if fact.tier is Tier.KNOWN}
                attempt.is_by_piece, attempt.question = True, self._whole(condition)
                question = attempt.question
                continue
            if answer == "unknown":
                if lemma.owner and (not lemma.check or _may_be_implied(lemma.owner) or self._is_hasty(lemma)):
                    return Failure(None)
                return self._by_cases(attempt, split)
            if doubt := self._exclude(attempt, self._solver.model(), round_):
                break
        return Failure(doubt)

    def _whole(self, condition: T) -> Question:
        question = self.ledger.ask(condition)
        for part in list(question.left_out):
            question.include(part)
        return question

    def _fewest(self, attempt: _Attempt, needed: list[T]) -> dict[T, Fact]:
        """An unsat core may hold more than is needed, and each open fact is more to prove."""
        offered = attempt.offered
        doubtful = [term for term in needed if offered[term].standing is Standing.OPEN and offered[term].lemmas is None]
        for term in sorted(doubtful, key=lambda term: -offered[term].tier)[:6]:
            if term in needed and (len(needed) > 1 or offered[term].cause):
                answer, fewer = attempt.question.check([t for t in needed if t != term], _FOR_A_QUESTION // 25)
                needed = fewer if answer == "unsat" else needed
        return {term: offered[term] for term in needed}

    def _by_cases(self, attempt: _Attempt, split: Sequence[Term]) -> dict[T, Fact] | Failure:
        """Where Z3 gives up, it often manages each value of an argument or a parameter on its own."""
        leaf = None if len(split) == _SPLITS or attempt.lemma.hazard.twin else self._to_split_on(attempt, split)
        if leaf is None:
            return Failure(None)
        needed: dict[T, Fact] = {}
        first = [
            fact for fact in attempt.offered.values() if attempt.lemma.owner and fact.term == attempt.lemma.owner.term
        ]
        for case in self.ledger.cases(attempt.condition, leaf):
            outcome = self._refute(attempt.lemma, case, first, (*split, leaf))
            if isinstance(outcome, Failure):
                if outcome.doubt and leaf.op is Op.PARAMETER:
                    outcome.doubt.given[leaf] = leaf.low + self.ledger.cases(attempt.condition, leaf).index(case)
                return outcome
            needed |= outcome
        self.ledger.join_cases(attempt.condition, leaf, needed)
        return needed

    def _to_split_on(self, attempt: _Attempt, split: Sequence[Term]) -> Term | None:
        """An argument of the phase or whose turn it is, and else a parameter."""
        program = self.system.program
        pointers = [
            t for t in program.pointers if t.data in program.layout.now.slots or is_seat(program.slots[t.data].type)
        ]
        leaves = (t for t in inside([attempt.condition]) if t.op is Op.PARAMETER or t in pointers)
        few = (leaf for leaf in leaves if len(values_of(leaf)) <= _MOST_CASES and leaf not in split)
        return max(few, key=lambda leaf: (leaf.op is Op.SLOT, len(values_of(leaf))), default=None)

    # ---- One moment against it

    def _exclude(self, attempt: _Attempt, model: dict[Term, int], round_: int) -> Doubt | None:
        """Adds what rules out a moment that Z3 has found, if anything does."""
        hazard, budget = attempt.lemma.hazard, self.system.budget
        pool = self.pools[hazard.location]
        given = {leaf: value for leaf, value in model.items() if leaf.op is not Op.SLOT}
        row, differing = pool.completed({leaf.data: value for leaf, value in model.items() if leaf.op is Op.SLOT})
        moment = Evaluator(row, given, budget)
        if not len(pool.samples):
            self._inherit(pool)
        # What speaks of the slots that make the moment a bad one comes first. All else makes Z3's work harder.
        asked = [part for part in self._terms.parts(attempt.condition) if part not in attempt.question.left_out]
        reasons = [term for part in asked for term in moment.reasons(part) if term.op is Op.SLOT]
        causes = slots_in(reasons)
        broken_at = partial(pool.broken, moment, offered=attempt.offered.values(), barred=self._barred(attempt))
        broken = broken_at([slot for slot in differing if slot in causes])
        # A part of the question is sure, and costs nothing more to prove. Only the likeliest guesses come before it.
        if not (broken and broken[0].tier <= Tier.RELATION) and (
            missing := [part for part in attempt.question.left_out if not moment(part)]
        ):
            attempt.included += 1
            enough = attempt.question.left_out if attempt.included > _ONE_BY_ONE else [min(missing, key=self._size)]
            for part in list(enough):
                attempt.question.include(part)
            return None
        if round_ >= _ROUNDS_BEFORE_LEARNING and not (broken and broken[0].tier < Tier.GIVEN) and round_ % 2:
            # Much that such a moment breaks is true, and yet not the point.
            if self._may_learn(attempt.lemma) and not hazard.twin and self._learn(attempt, moment, given) is None:
                return None
        if broken:
            if broken[0].tier >= Tier.PATTERN and self._offer_better(attempt, moment, reasons):
                return None
            if not attempt.lemma.owner and broken[0].tier > Tier.KNOWN and not attempt.question.left_out:
                self._guessed_away = Doubt(hazard, row, given, causes)
            self._offer(attempt, broken, round_)
            return None
        if broken := broken_at([slot for slot in differing if slot not in causes]):
            self._offer(attempt, broken, round_)
            return None
        if hazard.twin:
            twin = Evaluator([moment(hazard.twin(term)) for term in self.system.program.state], None, budget)
            broken = pool.broken(twin, [slot for slot, value in enumerate(row) if twin.slots[slot] != value])
            if new := {term: fact for fact in broken if (term := hazard.twin(fact.term)) not in attempt.offered}:
                attempt.offered |= new
                return None
        return self._learn(attempt, moment, given)

    def _offer_better(self, attempt: _Attempt, moment: Evaluator, causes: Sequence[Term]) -> bool:
        """Than a pattern in the samples, which is often chance: a sum that no step raises, or a short goal itself."""
        lemma, when = attempt.lemma, attempt.lemma.hazard.when
        if not self._may_learn(lemma):
            return False
        if self._offer_inequality(attempt, moment, causes):
            return True
        if lemma.owner or self._size(when) > _SHORT_CONDITION or not is_exact(when) or parameters_in([when]):
            return False
        guess = Guess([self._terms.not_(when)], f"never {self._words(lemma)}", Tier.LEARNED)
        facts = self.pools[lemma.hazard.location].add(guess, lemma)
        new = {fact.term: fact for fact in facts if fact.term not in attempt.offered}
        attempt.offered |= new
        return bool(new)

    def _barred(self, attempt: _Attempt) -> Collection[Tier]:
        if not _takes_claims(lemma := attempt.lemma):
            return (Tier.CLAIM, Tier.LAW, Tier.RELATION, Tier.BOUND) if attempt.is_by_piece else (Tier.CLAIM,)
        if lemma.owner in self._goals_as_facts:
            return (Tier.PATTERN, Tier.LEARNED)
        return () if lemma.owner or self._learning else (Tier.COUNT, Tier.PATTERN, Tier.LEARNED)

    def _offer(self, attempt: _Attempt, broken: list[Fact], round_: int) -> None:
        pool, own = self.pools[attempt.lemma.hazard.location], slots_in([attempt.condition])
        broken.sort(key=lambda fact: len(slots_in([fact.term]) - own))
        for fact in broken[: 4 + 4 * round_]:
            # If one part of a guess is not enough, it is quickest to offer all.
            alike = pool.like(fact)
            is_second = any(other.term in attempt.offered for other in alike)
            attempt.offered |= {each.term: each for each in (*(alike if is_second else ()), fact)}

    def _inherit(self, pool: Pool) -> None:
        """Where no sample has got, the laws of the phases that lead there are the best guesses to be had."""
        control = frozenset(self.system.program.layout.control)
        for source in dict.fromkeys(self.pools[transition.phase] for transition in self.system.into[pool.location]):
            source.guess()
            for fact in [fact for fact in source.facts.values() if fact.guess.tier in (Tier.LAW, Tier.COUNT)]:
                if fact.term not in pool.facts and control.isdisjoint(slots_in([fact.term])):
                    pool.add(fact.guess)

    def _is_hasty(self, lemma: Lemma) -> bool:
        """Whether it is about a guess that is not worth any pains yet."""
        return not self._takes_pains and bool(lemma.owner and Tier.BOUND <= lemma.owner.guess.tier <= Tier.PATTERN)

    def _may_learn(self, lemma: Lemma) -> bool:
        if self._is_hasty(lemma):
            return False
        return _takes_claims(lemma) and bool(lemma.owner or self._learning) and lemma.owner not in self._goals_as_facts

    def _learn(self, attempt: _Attempt, moment: Evaluator, given: dict[Term, int]) -> Doubt | None:
        lemma, terms, pool = attempt.lemma, self._terms, self.pools[attempt.lemma.hazard.location]
        parameters = {leaf: given.get(leaf, leaf.low) for leaf in parameters_in([attempt.condition])}
        (instance,) = substitute(terms, [attempt.condition], parameters)
        causes = moment.reasons(instance)
        slots = frozenset(term.data for term in causes if term.op is Op.SLOT)
        if is_exact(instance) and (met := pool.bits(instance)):
            is_reached = not lemma.hazard.twin and (
                not lemma.check or all(map(is_exact, lemma.check.transition.after.values()))
            )
            return Doubt(lemma.hazard, pool.row((met & -met).bit_length() - 1), given, slots, is_reached)
        doubt = Doubt(lemma.hazard, moment.slots, given, slots)
        attempt.learned += 1
        is_guess = lemma.owner and Tier.BOUND <= lemma.owner.guess.tier <= Tier.PATTERN
        if not self._may_learn(lemma) or attempt.learned > (
            _LEARNED_FOR_A_GUESS if is_guess else _MOST_LEARNED if lemma.owner else _ROUNDS
        ):
            return doubt
        self._unexplained = self._unexplained or (None if lemma.owner else doubt)
        if self._offer_inequality(attempt, moment, causes):
            return None
        reasons = (
            list(itertools.islice(self.learner(pool.location).reasons(moment, causes), _SETBACKS + 1))
            if len(pool)
            else []
        )
        ancestors = lemma.ancestors()
        if len(ancestors) >= _DEEPEST or lemma.setbacks > _SETBACKS + 1:
            return doubt
        likely = [each for each in reasons if each.support >= _WELL_SUPPORTED or self.is_exhaustive]
        # The condition itself is false if the goal is true, but it gives the steps before it the least to go on.
        is_short = sum(fact.is_step_back for fact in ancestors) < _DEEPEST_EXACT and is_exact(instance)
        is_short = is_short and (self._takes_pains or self._size(instance) <= _LONG_PART // 2)
        exact = [Reason(instance, [self._words(lemma)], math.inf)] * is_short
        first = exact if self._size(instance) <= _SHORT_CONDITION else []
        for reason in [*first, *(likely if lemma.setbacks < _SETBACKS else ()), *exact, *reasons]:
            guess = Guess([terms.not_(reason.term)], f"never {' and '.join(reason.words)}", Tier.LEARNED)
            if guess.parts[0] not in attempt.offered and (facts := pool.add(guess, lemma, reason.support)):
                attempt.offered[facts[0].term] = facts[0]
                return None
        return doubt

    def _words(self, lemma: Lemma) -> str:
        if lemma.owner and lemma.check:
            return f"that `{lemma.check.transition.name}` breaks this: {lemma.owner.guess.words}"
        return f"that {lemma.hazard.words}"

    def _offer_inequality(self, attempt: _Attempt, moment: Evaluator, causes: Sequence[Term]) -> bool:
        slots = self.system.program.slots
        numbers = (t for t in causes if t.op is Op.SLOT and not slots[t.data].listed and slots[t.data].role != "copies")
        if attempt.inequalities >= _MOST_INEQUALITIES or not any(len(values_of(term)) > _WIDE for term in numbers):
            return False
        guesses = self._inequalities.against(moment.slots)
        facts = {location: self.pools[location].add(guess) for location, guess in guesses.items()}
        new = {f.term: f for f in facts.get(attempt.lemma.hazard.location, ()) if f.term not in attempt.offered}
        attempt.offered |= new
        attempt.inequalities += 1 if new else _MOST_INEQUALITIES
        return bool(new)

    def trim(self, shown: Shown) -> Shown:
        """With only the invariants without which it is not shown."""
        question, needed = self._whole(shown.hazard.when), list(shown.hypotheses)
        for term in shown.hypotheses[::-1] if len(needed) > 1 else ():
            answer, fewer = question.check([other for other in needed if other != term], _FOR_A_QUESTION)
            needed = fewer if answer == "unsat" else needed
        return self.ledger.shown(shown.hazard)


def _is_guessed(fact: Fact) -> bool:
    """Whether it comes from the samples alone."""
    return Tier.LAW <= fact.guess.tier <= Tier.PATTERN


def _may_be_implied(fact: Fact) -> bool:
    return fact.may_be_implied and fact.guess.tier is Tier.CLAIM


def _takes_claims(lemma: Lemma) -> bool:
    """With no step between them, claims must not prove each other in a circle."""
    return bool(lemma.check or not lemma.owner)

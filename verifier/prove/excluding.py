"""Finding the statements that exclude one moment which stands in the way of a proof.

Guesses are taken if the moment breaks any, the likeliest first. Else a statement is learned from the moment itself.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from verifier.prove.ceilings import Ceilings
from verifier.prove.earnings import Earnings
from verifier.prove.hazards import Hazard
from verifier.prove.inequalities import Inequalities
from verifier.prove.learning import Learner, Reason
from verifier.prove.ledger import Question
from verifier.prove.measures import Measures
from verifier.prove.pool import Fact, Lemma, Pool, Standing
from verifier.prove.statements import Guess, Tier
from verifier.prove.symmetry import for_other_seats
from verifier.prove.system import System
from verifier.prove.tables import Tables
from verifier.prove.unfinished import not_yet_won
from verifier.prove.weakening import weaker_forms
from verifier.smt import construction
from verifier.smt.closures import has_no_closure, worked_out
from verifier.smt.evaluate import Evaluator
from verifier.smt.state import OVER, PHASE
from verifier.smt.substitution import substitute
from verifier.smt.terms import (
    PARAMETER_BITS,
    Op,
    T,
    Term,
    inside,
    is_exact,
    leaves_of,
    parameters_in,
    slots_in,
    values_of,
)

LONG_PART = 300
"""A part of a hazard with more terms is left out until a moment is found that breaks it."""
SHORT_CONDITION = 20
DEEPEST = 14
"""Facts that are learned one for the sake of the other."""
_DEEPEST_EXACT = 4
_ROUNDS_BEFORE_LEARNING = 12
_ONE_BY_ONE = 4
"""After so many long parts have been needed, all the others are put in too."""
_LEARNED_FOR_A_GUESS = 8
"""A guess that needs more learned facts for one step is most likely false."""
_LEARNED_FOR_A_STEP = 16
_SETBACKS = 4
_WELL_SUPPORTED = 6
_WIDE = 16
"""A number with more values is too long a way for learned facts, which go back one step at a time."""
_MOST_INEQUALITIES = 4
_IDLE_INEQUALITIES = 8
"""Each is costly to find. For the sake of a guess, so many may be tried for each that a proof has taken up."""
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


@dataclass
class Attempt:
    """One question to Z3 about a lemma, with the hypotheses so far."""

    lemma: Lemma
    condition: T
    question: Question
    offered: dict[T, Fact] = field(default_factory=dict)
    inequalities: int = 0
    included: int = 0
    learned: int = 0
    is_by_piece: bool = False


class Excluder:
    def __init__(self, system: System, measures: Measures, pools: Mapping[int, Pool], start: Sequence[int]) -> None:
        self.system, self.measures, self.pools = system, measures, pools
        self._terms, self._start = system.terms, start
        self.is_exhaustive = False
        """Whether the samples are thought to be all the moments that there are."""
        self.learns_for_the_goal = True
        self.takes_pains = False
        """Without, nothing is learned for the sake of a doubtful guess. Most of those that need it are false."""
        self.may_make_tables = False
        self.goals_as_facts: set[Fact] = set()
        self.unexplained: Doubt | None = None
        """The first moment against the goal that no guess has excluded."""
        self.guessed_away: Doubt | None = None
        """The last that one has."""
        self._learners: dict[int, Learner] = {}
        self._tables: dict[int, Tables] = {}
        self._from_tables: set[Fact] = set()
        self._sizes: dict[T, int] = {}
        self._sums = [each.term for each in construction.sizes(system.program)]
        """That sizes count the items. Once one of them is offered, the items matter as the size does."""
        self._from_inequalities: set[Fact] = set()
        self._widenings = self._mendings = 0
        self._has_guessed_not_yet_won = False
        self._sought: list[Collection[Fact]] = []
        """What has come of each look for an inequality."""

    def learner(self, location: int) -> Learner:
        if location not in self._learners:
            self._learners[location] = Learner(self.system, self.measures, self.pools[location])
        return self._learners[location]

    @cached_property
    def _inequalities(self) -> Inequalities:
        with self.system.budget.aside("guessing invariants"):
            return Inequalities(self.system, self.measures, self._start, lambda at: self.pools[at].samples.rows)

    @cached_property
    def _earnings(self) -> Earnings:
        return Earnings(self.system, self.measures, self._inequalities.effects, self._start)

    @cached_property
    def _ceilings(self) -> Ceilings:
        return Ceilings(self.system, self.measures)

    def size(self, term: T) -> int:
        if term not in self._sizes:
            self._sizes[term] = len(inside([term]))
            self.system.budget.spend(self._sizes[term] // 3)
        return self._sizes[term]

    def allow_for(self, before: Sequence[int], after: Sequence[int]) -> None:
        """Guesses anew, with a step that has broken a guess."""
        if self._widenings < _WIDENINGS:
            self._widenings += 1
            self.pools[after[PHASE]].widen(after)
            self._add_effect(before, after)

    def mend_inequality(self, fact: Fact, before: Sequence[int], after: Sequence[int]) -> None:
        """If this step has broken a sum that no sampled step raises, the next such sum allows for it."""
        if fact in self._from_inequalities and self._mendings < _WIDENINGS:
            self._mendings += 1
            self._add_effect(before, after)

    def _add_effect(self, before: Sequence[int], after: Sequence[int]) -> None:
        if "_inequalities" in vars(self):
            rows = np.array([before, after], self.system.number_type)
            self._inequalities.effects.add(rows[:1], rows[1:])

    def exclude(self, attempt: Attempt, model: dict[Term, int], round_: int) -> Doubt | None:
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
        linked = (term for term in self._sums if term in attempt.offered and causes & slots_in([term]))
        near = causes | slots_in(linked)
        if self._offer_about_groups(attempt, row, near):
            return None
        broken_at = partial(pool.broken, moment, offered=attempt.offered.values(), barred=self._barred(attempt))
        broken = broken_at([slot for slot in differing if slot in near])
        # A part of the question is sure, and costs nothing more to prove. Only the likeliest guesses come before it.
        if not (broken and broken[0].tier <= Tier.RELATION) and (
            missing := [part for part in attempt.question.left_out if not (has_no_closure(part) and moment(part))]
        ):
            attempt.included += 1
            enough = attempt.question.left_out if attempt.included > _ONE_BY_ONE else [min(missing, key=self.size)]
            for part in list(enough):
                attempt.question.include(part)
            return None
        if not (broken and broken[0].tier <= Tier.RELATION) and self._offer_ceilings(attempt, row, reasons):
            return None
        if not (broken and broken[0].tier <= Tier.RELATION) and self._guess_not_yet_won(attempt):
            return self.exclude(attempt, model, round_)
        # After many rounds, much that a moment breaks is true and yet not the point.
        is_due = round_ >= _ROUNDS_BEFORE_LEARNING and round_ % 2 and not (broken and broken[0].tier < Tier.GIVEN)
        if is_due and self._may_learn(attempt.lemma) and not (hazard.twin or self._learn(attempt, moment, given)):
            return None
        if broken:
            if broken[0].tier >= Tier.PATTERN and self._offer_better(attempt, moment, reasons):
                return None
            if not attempt.lemma.owner and broken[0].tier > Tier.KNOWN and not attempt.question.left_out:
                self.guessed_away = Doubt(hazard, row, given, causes)
            self._offer(attempt, broken, round_)
            return None
        if broken := broken_at([slot for slot in differing if slot not in near]):
            self._offer(attempt, broken, round_)
            return None
        if hazard.twin:
            twin = Evaluator([moment(hazard.twin(term)) for term in self.system.program.state], None, budget)
            broken = pool.broken(twin, [slot for slot, value in enumerate(row) if twin.slots[slot] != value])
            if new := {term: fact for fact in broken if (term := hazard.twin(fact.term)) not in attempt.offered}:
                attempt.offered |= new
                return None
        return self._learn(attempt, moment, given)

    def _offer_ceilings(self, attempt: Attempt, row: Sequence[int], causes: Sequence[Term]) -> bool:
        offered = len(attempt.offered)
        for guess in self._ceilings.against(row, causes):
            for pool in self.pools.values():
                pool.revive(guess)
            attempt.offered |= {f.term: f for f in self.pools[attempt.lemma.hazard.location].standing(guess.parts)}
        return len(attempt.offered) > offered

    def _guess_not_yet_won(self, attempt: Attempt) -> bool:
        """Once, for the sake of a goal or of one of the author's claims. Says whether there are new guesses."""
        owner = attempt.lemma.owner
        is_for_a_guess = owner is not None and owner.guess.tier is not Tier.CLAIM
        if is_for_a_guess or attempt.lemma.hazard.location == OVER or self._has_guessed_not_yet_won:
            return False
        self._has_guessed_not_yet_won = True
        with self.system.budget.aside("guessing invariants"):
            guesses = list(not_yet_won(self.system))
            added = [self.pools[at].add(guess) for at in self.system.phases for guess in guesses]
        return any(added)

    def _offer_about_groups(self, attempt: Attempt, row: Sequence[int], near: frozenset[int]) -> bool:
        """For a goal: a likely fact about grown sets, such as chains of stones."""
        pool = self.pools[attempt.lemma.hazard.location]
        for fact in pool.about_groups if not attempt.lemma.owner else ():
            is_new = fact.standing is not Standing.DROPPED and fact.term not in attempt.offered
            if is_new and near & slots_in([fact.term]) and not worked_out(self._terms, fact.term, row):
                attempt.offered[fact.term] = fact
                return True
        return False

    def _offer_better(self, attempt: Attempt, moment: Evaluator, causes: Sequence[Term]) -> bool:
        """Than a pattern in the samples, which is often chance: a sum that no step raises, or a short goal itself."""
        lemma, when = attempt.lemma, attempt.lemma.hazard.when
        if not self._may_learn(lemma):
            return False
        if self._offer_inequality(attempt, moment, causes):
            return True
        if lemma.owner or self.size(when) > SHORT_CONDITION or not is_exact(when) or parameters_in([when]):
            return False
        guess = Guess([self._terms.not_(when)], f"never {lemma.words}", Tier.LEARNED)
        facts = self.pools[lemma.hazard.location].add(guess, lemma)
        new = {fact.term: fact for fact in facts if fact.term not in attempt.offered}
        attempt.offered |= new
        return bool(new)

    def _barred(self, attempt: Attempt) -> Collection[Tier]:
        if not (lemma := attempt.lemma).takes_claims:
            return (Tier.CLAIM, Tier.LAW, Tier.RELATION, Tier.BOUND) if attempt.is_by_piece else (Tier.CLAIM,)
        if lemma.owner in self.goals_as_facts:
            return (Tier.PATTERN, Tier.LEARNED)
        return () if lemma.owner or self.learns_for_the_goal else (Tier.COUNT, Tier.PATTERN, Tier.LEARNED)

    def _offer(self, attempt: Attempt, broken: list[Fact], round_: int) -> None:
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

    def is_hasty(self, lemma: Lemma) -> bool:
        """Whether it is about a guess that is not worth any pains yet."""
        return not self.takes_pains and lemma.is_for_a_doubtful_guess

    def _may_learn(self, lemma: Lemma) -> bool:
        if self.is_hasty(lemma):
            return False
        return (
            lemma.takes_claims
            and bool(lemma.owner or self.learns_for_the_goal)
            and lemma.owner not in self.goals_as_facts
        )

    def _learn(self, attempt: Attempt, moment: Evaluator, given: dict[Term, int]) -> Doubt | None:
        lemma, terms, pool = attempt.lemma, self._terms, self.pools[attempt.lemma.hazard.location]
        parameters = {leaf: given.get(leaf, leaf.low) for leaf in parameters_in([attempt.condition])}
        (instance,) = substitute(terms, [attempt.condition], parameters)
        instance = self._whatever_is_chosen(attempt.condition, pool) or instance
        causes = moment.reasons(instance)
        slots = frozenset(term.data for term in causes if term.op is Op.SLOT)
        if is_exact(instance) and (met := pool.bits(instance)):
            is_reached = not lemma.hazard.twin and (
                not lemma.check or all(map(is_exact, lemma.check.transition.after.values()))
            )
            return Doubt(lemma.hazard, pool.row((met & -met).bit_length() - 1), given, slots, is_reached)
        doubt = Doubt(lemma.hazard, moment.slots, given, slots)
        if weaker_forms(self.system, lemma, moment):
            return doubt
        if lemma.owner in self._from_tables:
            # A table that neither guesses nor other tables bear out is most likely missing a column.
            return None if self._offer_table(attempt, moment, causes) else doubt
        attempt.learned += 1
        most = _LEARNED_FOR_A_GUESS if lemma.is_for_a_doubtful_guess else _LEARNED_FOR_A_STEP
        if not self._may_learn(lemma) or (lemma.owner and attempt.learned > most):
            return doubt
        self.unexplained = self.unexplained or (None if lemma.owner else doubt)
        if self._offer_inequality(attempt, moment, causes) or self._offer_table(attempt, moment, causes):
            return None
        reasons = (
            list(itertools.islice(self.learner(pool.location).reasons(moment, causes), _SETBACKS + 1))
            if len(pool)
            else []
        )
        ancestors = lemma.ancestors()
        if len(ancestors) >= DEEPEST or lemma.setbacks > _SETBACKS + 1:
            return doubt
        likely = [each for each in reasons if each.support >= _WELL_SUPPORTED or self.is_exhaustive]
        # The condition itself is false if the goal is true, but it gives the steps before it the least to go on.
        is_short = sum(fact.is_step_back for fact in ancestors) < _DEEPEST_EXACT and is_exact(instance)
        is_short = is_short and (self.takes_pains or self.size(instance) <= LONG_PART // 2)
        exact = [Reason(instance, [lemma.words], math.inf)] * is_short
        first = exact if self.size(instance) <= SHORT_CONDITION else []
        for reason in [*first, *(likely if lemma.setbacks < _SETBACKS else ()), *exact, *reasons]:
            guess = Guess([terms.not_(reason.term)], f"never {' and '.join(reason.words)}", Tier.LEARNED)
            if guess.parts[0] not in attempt.offered and (facts := pool.add(guess, lemma, reason.support)):
                attempt.offered[facts[0].term] = facts[0]
                return None
        return doubt

    def _whatever_is_chosen(self, condition: T, pool: Pool) -> Term | None:
        """The parts of a condition that hold no parameter, if no sample meets those.

        It seldom matters which card is drawn, and one statement then does for them all.
        """
        parts = self._terms.parts(condition)
        plain = [part for part in parts if not leaves_of([part]) & PARAMETER_BITS]
        general = self._terms.all(plain)
        if len(plain) == len(parts) or not (isinstance(general, Term) and is_exact(general) and len(pool)):
            return None
        return None if pool.bits(general) else general

    def _offer_table(self, attempt: Attempt, moment: Evaluator, causes: Sequence[Term]) -> bool:
        """A short reason is easier to prove. So this is for where one has failed already, or has needed another."""
        lemma, pool = attempt.lemma, self.pools[attempt.lemma.hazard.location]
        if not (self.may_make_tables and (lemma.setbacks or lemma.owner)):
            return False
        if pool.location not in self._tables:
            self._tables[pool.location] = Tables(self.system, self.measures, pool)
        guess = self._tables[pool.location].against(moment, causes)
        new = {fact.term: fact for fact in (pool.add(guess) if guess else ()) if fact.term not in attempt.offered}
        attempt.offered |= new
        self._from_tables.update(new.values())
        return bool(new)

    def _offer_inequality(self, attempt: Attempt, moment: Evaluator, causes: Sequence[Term]) -> bool:
        slots = self.system.program.slots
        numbers = (t for t in causes if t.op is Op.SLOT and not slots[t.data].listed and slots[t.data].role != "copies")
        is_due = attempt.lemma.setbacks and not attempt.lemma.owner
        if attempt.inequalities >= _MOST_INEQUALITIES or not any(
            len(values_of(term)) > (2 if is_due else _WIDE) for term in numbers
        ):
            return False
        taken_up = sum(any(f.lemmas and f.standing is not Standing.DROPPED for f in facts) for facts in self._sought)
        if attempt.lemma.owner and len(self._sought) >= _IDLE_INEQUALITIES * (1 + taken_up):
            return False
        inequalities, row, own = self._inequalities, moment.slots, slots_in(t for t in causes if t.op is Op.SLOT)
        to_the_point = (self._earnings.against, inequalities.for_a_score, inequalities.for_a_rare_number)
        for finder in (*to_the_point, lambda row, _: inequalities.against(row)):
            guesses = finder(row, own)
            facts = {location: self.pools[location].add(guess) for location, guess in guesses.items()}
            if new := {f.term: f for f in facts.get(row[PHASE], ()) if f.term not in attempt.offered}:
                break
        self._sought.append(new.values())
        self._from_inequalities.update(*facts.values())
        for location, guess in guesses.items() if new else ():
            for image in for_other_seats(self.system, guess.parts[0]):
                self.pools[location].add(Guess([image], self.learner(location).speller.condition(image), guess.tier))
        attempt.offered |= new
        attempt.inequalities += (finder not in to_the_point) if new else _MOST_INEQUALITIES
        return bool(new)

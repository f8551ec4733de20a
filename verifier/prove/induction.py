"""Looking for a proof by induction over single steps, from the fewest hypotheses. The ledger checks what is found.

The facts that a goal needs become goals themselves, once for every step that leads to their location. One that fails is
dropped, and what rested on it is tried again. At first a doubtful guess is set aside as soon as it fails. Only if the
goal fails that way are pains taken over each.
"""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from verifier.prove.excluding import DEEPEST, SHORT_CONDITION, Doubt, Excluder
from verifier.prove.hazards import Hazard
from verifier.prove.ledger import Ledger, Shown
from verifier.prove.measures import Measures
from verifier.prove.pool import Fact, Lemma, Pool, Standing
from verifier.prove.solver import Solver
from verifier.prove.statements import Guess, Tier
from verifier.prove.supporting import Failure, Supporter
from verifier.prove.system import System
from verifier.prove.weakening import weaker_forms
from verifier.smt.evaluate import Evaluator, Numbers
from verifier.smt.terms import is_exact, parameters_in, slots_in

_PATIENCE = 10


class Induction:
    def __init__(
        self, system: System, solver: Solver, start: Sequence[int], rows: Callable[[int], Numbers], is_all: bool = False
    ) -> None:
        """`rows` gives the samples of a location. `is_all` if they are thought to be all the moments that there are."""
        self.system, self._terms, rows = system, system.terms, cache(rows)
        self.ledger, self.measures = Ledger(system, solver, start), Measures(system, rows)
        self.pools = {at: Pool(system, self.measures, at, rows(at)) for at in system.locations}
        self._excluder = Excluder(system, self.measures, self.pools, start)
        self._excluder.is_exhaustive = is_all
        self._supporter = Supporter(self.ledger, solver, self._excluder)
        self.learner, self.trim = self._excluder.learner, self._supporter.trim
        self._set_aside: list[Fact] = []
        if not any(len(pool) for pool in self.pools.values()):
            self.pools[start[0]].reach(start)
        for location, pool in self.pools.items():
            fixed = system.fixed[location]
            pool.know([each for each in self.ledger.sizes if slots_in([each.term]).isdisjoint(fixed)], Tier.KNOWN)
            pool.know(self.ledger.piece_totals, Tier.KNOWN)
            pool.know(self.ledger.sort_counts, Tier.SORTS)
            pool.know(self.ledger.piece_counts, Tier.GIVEN)

    @property
    def obstacle(self) -> Doubt | None:
        """What stood against the latest goal: best, a moment that no guess excludes."""
        return self._excluder.unexplained or self._excluder.guessed_away

    def prove(self, hazard: Hazard, learning: bool = True, is_hard: bool = False) -> Shown | Failure:
        """Without `learning`, the goal itself may rest only on the likeliest guesses and on what is known.

        If it `is_hard`, pains are taken from the start.
        """
        self._excluder.unexplained = self._excluder.guessed_away = None
        self._excluder.learns_for_the_goal = learning
        self._take_pains(is_hard)
        outcome = self._attempt(Lemma(hazard))
        if (
            isinstance(outcome, Failure)
            and learning
            and not is_hard
            and not (outcome.doubt and outcome.doubt.is_reached)
        ):
            self._take_pains(True)
            outcome = self._attempt(Lemma(hazard))
        return outcome

    @property
    def record(self) -> tuple[int, int]:
        """How many lemmas a solver has shown, and how many have failed."""
        return self._supporter.shown, self._supporter.failed

    @property
    def times_given_up(self) -> int:
        """On goals and likely facts that Z3 has not managed in another way since."""
        return sum(not lemma.is_supported for lemma in self._supporter.too_hard)

    @contextlib.contextmanager
    def patiently(self) -> Iterator[None]:
        """Inside this block Z3 gives up much later. The claims that were too hard for it count again."""
        for lemma in self._supporter.too_hard:
            if (
                (fact := lemma.owner)
                and fact.standing is Standing.DROPPED
                and not (lemma.is_supported or fact.guess.is_bundled)
            ):
                fact.standing, fact.lemmas, fact.may_be_implied = Standing.OPEN, None, False
        self._supporter.patience = _PATIENCE
        try:
            yield
        finally:
            self._supporter.patience = 1

    @contextlib.contextmanager
    def with_tables(self) -> Iterator[None]:
        """For a claim that has run out of work. Until then short facts are better, as they help other claims too."""
        self._excluder.may_make_tables = True
        try:
            yield
        finally:
            self._excluder.may_make_tables = False

    def _take_pains(self, takes_pains: bool) -> None:
        """What has been set aside counts only while pains are taken."""
        if takes_pains != self._excluder.takes_pains:
            old, new = (Standing.DROPPED, Standing.OPEN) if takes_pains else (Standing.OPEN, Standing.DROPPED)
            self._set_aside = [fact for fact in self._set_aside if fact.standing is old]
            for fact in self._set_aside:
                fact.standing = new
        self._excluder.takes_pains = takes_pains

    def _attempt(self, goal: Lemma) -> Shown | Failure:
        while True:
            if not goal.is_supported and (failure := self._supporter.support(goal)):
                return Failure(failure.doubt or self._excluder.unexplained)
            if (facts := self._closure(goal)) is not None:
                return self._accept(goal, facts)

    def prove_by_itself(self, hazard: Hazard, leaves_no_trace: bool = False) -> Shown | None:
        """Tries the denial of the hazard as an invariant, which the steps must keep by plain facts alone."""
        self._excluder.learns_for_the_goal, goal = True, Lemma(hazard)
        self._take_pains(False)
        if not (itself := self._as_a_fact(goal)):
            return None
        # If plain facts are not enough, a short one may yet be proved with all means.
        pool = self.pools[hazard.location]
        staying = [
            f
            for f in itself
            if self._excluder.size(f.term) <= SHORT_CONDITION and pool.bits(f.term).bit_count() == len(pool)
        ]
        try:
            self._excluder.goals_as_facts.update(itself)
            outcome = self._supporter.refute(goal, hazard.when, itself, ())
            goal.facts = None if isinstance(outcome, Failure) else list(outcome.values())
            facts = self._closure(goal) if goal.facts is not None else None
            return None if facts is None else self._accept(goal, facts)
        finally:
            for fact in (fact for fact in itself if fact.standing is not Standing.PROVED):
                fact.standing, fact.lemmas = Standing.OPEN if fact in staying else Standing.DROPPED, None
                if leaves_no_trace and fact.cause is goal:
                    pool.forget(fact)
                self._excluder.goals_as_facts.discard(fact)

    def _as_a_fact(self, goal: Lemma) -> list[Fact]:
        when, pool = goal.hazard.when, self.pools[goal.hazard.location]
        if goal.hazard.twin or not is_exact(when) or parameters_in([when]):
            return []
        return pool.add(Guess([self._terms.not_(when)], f"it is never so {goal.words}", Tier.LEARNED), goal)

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
                if not lemma.is_supported and (failure := self._supporter.support(lemma)):
                    if fact.guess.is_bundled and failure.doubt is None:
                        for pool in self.pools.values():
                            pool.unbundle(fact.kind)
                    elif fact.is_implied:
                        fact.lemmas = None
                        if not self._excluder.takes_pains:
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
        if not fact.is_worth_implying:
            return False
        fact.may_be_implied, fact.lemmas = False, [Lemma(self.ledger.denial(fact.invariant), fact)]
        return True

    def _drop(self, fact: Fact) -> None:
        fact.standing = Standing.DROPPED
        self._set_aside += [] if self._excluder.takes_pains or fact.cause else [fact]
        if fact.cause:
            fact.cause.setbacks += 1

    def _give_up(self, lemma: Lemma, doubt: Doubt | None) -> None:
        fact, ancestors = lemma.owner, lemma.ancestors()
        assert fact and lemma.check
        if len(ancestors) >= DEEPEST and not (doubt and doubt.is_reached):
            standing = (each for each in reversed(ancestors) if each.standing is Standing.OPEN)
            self._drop(min(standing, key=lambda each: each.support, default=fact))
            return
        self._drop(fact)
        before = Evaluator(doubt.row, doubt.given, self.system.budget) if doubt else None
        if weaker := weaker_forms(self.system, lemma, before):
            for at, own in self.pools.items():
                for whole in own.standing([fact.term]) if at != fact.invariant.location else [fact]:
                    if whole.standing is not Standing.PROVED:
                        whole.standing = Standing.DROPPED
                        for form in weaker:
                            own.add(Guess([form], self.learner(at).speller.condition(form), Tier.LAW))
        if doubt and before:
            pool = self.pools[fact.invariant.location]
            after = [before(lemma.check.transition.after.get(slot, old)) for slot, old in enumerate(doubt.row)]
            if doubt.is_reached:
                pool.reach(after)
            elif self._excluder.size(fact.term) <= SHORT_CONDITION // 4:
                pool.imagine(after)
            if self._excluder.takes_pains and Tier.LAW <= fact.guess.tier <= Tier.PATTERN:
                self._excluder.allow_for(doubt.row, after)
            else:
                self._excluder.mend_inequality(fact, doubt.row, after)

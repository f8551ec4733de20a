"""Finding the hypotheses under which one hazard is false. They may not be proved yet.

It is first tried from nothing. Each time Z3 finds a moment against it, statements that exclude that moment are added.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from verifier.errors import Span
from verifier.model.types import is_seat
from verifier.prove.excluding import LONG_PART, Attempt, Doubt, Excluder
from verifier.prove.ledger import Ledger, Question, Shown, StepCheck
from verifier.prove.pool import Fact, Lemma, Pool, Standing
from verifier.prove.solver import Solver
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import Transition
from verifier.smt.budget import SECOND
from verifier.smt.evaluate import Evaluator
from verifier.smt.terms import Op, T, Term, inside, is_exact, parameters_in, slots_in, values_of

_FOR_A_QUESTION = SECOND // 2
_ROUNDS = 60
_FEW_FACTS = 8
_FURTHEST_BACK = 8
"""Steps through which a guess is traced back. One about a counter could go on for each of its values."""
_MOST_CASES = 64
_SPLITS = 2
_LONG_DEF = 30
"""Terms."""
_DEFS_DEEP = 3


@dataclass(frozen=True)
class Failure:
    """`doubt` is missing if Z3 gave up."""

    doubt: Doubt | None


class Supporter:
    def __init__(self, ledger: Ledger, solver: Solver, excluder: Excluder) -> None:
        self.system, self.ledger, self.pools = ledger.system, ledger, excluder.pools
        self._terms, self._solver, self._excluder = ledger.system.terms, solver, excluder
        self.patience = 1
        """Multiplies the work after which Z3 gives up on a goal, or on one of the author's claims."""
        self.shown = self.failed = 0
        """Counts of lemmas."""
        self.too_hard: dict[Lemma, None] = {}
        """Those of them on which it has."""
        self._what_helped: dict[tuple[Span | Transition, str] | None, tuple[Mapping[str, int], Collection[T]]] = {}
        """For a step and a kind of fact: the kinds of facts, and the step's conditions, by which it last kept one."""
        self._not_made_true: set[tuple[Transition, str]] = set()
        self._last_helped: dict[int, list[Fact]] = {}
        """For each location, the facts for the latest goal that needed many."""
        self._splits_needed: dict[tuple[Span | Transition, str] | None, int] = {}

    def support(self, lemma: Lemma) -> Failure | None:
        """Finds facts that show a lemma, though they may not be proved yet."""
        asked = self._solver.session
        failure = self._support(lemma)
        self.failed += failure is not None
        self.shown += failure is None and self._solver.session != asked
        return failure

    def _support(self, lemma: Lemma) -> Failure | None:
        pool, owner, check = self.pools[lemma.hazard.location], lemma.owner, lemma.check
        first: list[Fact] = []
        if owner and check and owner not in self._excluder.goals_as_facts:
            # What a step leaves alone mostly holds before it too, and so does what it only moves about.
            same = self._same_before(owner, pool)
            if check.after != owner.term and is_exact(check.after) and not parameters_in([check.after]):
                same = self._moved(owner, check.after, pool) + same
            if same and same[0].term == check.after:
                known = None if same[0].standing is Standing.PROVED else self._from_the_step_alone(owner, check)
                lemma.facts = same[:1] if known is None else known
                return None
            if check.after == owner.term and owner.term in pool.facts and not same and self._excluder.is_hasty(lemma):
                # It has been dropped before the step, which leaves it alone.
                lemma.facts = self._from_the_step_alone(owner, check)
                return Failure(None) if lemma.facts is None else None
            first = same
            if same and pool.location != owner.invariant.location and self._is_made_true(owner, check):
                lemma.facts = []
                return None
        # When one fact has been dropped, the others are mostly needed again.
        kept = [f for f in lemma.facts or () if f.standing is not Standing.DROPPED and f not in lemma.in_twin]
        outcome = self.refute(lemma, lemma.hazard.when, [*first, *kept], ())
        if isinstance(outcome, Failure):
            return outcome
        lemma.facts = list(outcome.values())
        lemma.in_twin = [fact for term, fact in outcome.items() if term != fact.term]
        return None

    def _from_the_step_alone(self, fact: Fact, check: StepCheck) -> list[Fact] | None:
        """What it takes beside the step's conditions, if those are enough. It may be false at other moments."""
        question, own = self.ledger.ask(check.hazard.when), slots_in([fact.term])
        denial = self._terms.parts(self._terms.not_(check.after))
        short = (part for part in question.left_out if part not in denial and self._excluder.size(part) <= LONG_PART)
        related = [part for part in short if (own & slots_in([part]) if fact.cause else own <= slots_in([part]))]
        if not related:
            return None
        for part in [*related, *(part for part in question.left_out if part in denial)]:
            question.include(part)
        location = check.hazard.location
        sizes = [t for t, _ in self.ledger.sizes if t in self.pools[location].facts and own & slots_in([t])]
        answer, needed = question.check(sizes, _FOR_A_QUESTION // 25)
        return self.pools[location].standing(needed) if answer == "unsat" else None

    def _is_made_true(self, fact: Fact, check: StepCheck) -> bool:
        """Whether a step that changes what a claim is about makes it true by itself. It may be false until then."""
        if (
            fact.guess.tier is not Tier.CLAIM
            or check.after == fact.term
            or (key := (check.transition, fact.kind)) in self._not_made_true
        ):
            return False
        question = self.ledger.ask(check.hazard.when)
        for part in self._terms.parts(self._terms.not_(check.after)):
            if part in question.left_out:
                question.include(part)
        if question.check([], _FOR_A_QUESTION // 4)[0] != "unsat":
            self._not_made_true.add(key)
        return key not in self._not_made_true

    def _same_before(self, fact: Fact, pool: Pool) -> list[Fact]:
        fixed = self.system.fixed[pool.location]
        if not slots_in([fact.term]).isdisjoint(fixed) or not (len(pool) or fact.guess.tier < Tier.LEARNED):
            return []
        same = pool.add(fact.guess._replace(parts=[fact.term]), fact.cause, fact.support)
        if not same and fact.guess.tier in (Tier.CLAIM, Tier.BOUND) and is_exact(fact.term):
            return pool.add_with_exception(fact.guess._replace(parts=[fact.term]))
        return same

    def _moved(self, fact: Fact, after: T, pool: Pool) -> list[Fact]:
        if after in pool.facts or self._excluder.size(after) > self._excluder.size(fact.term) or after == 0:
            return pool.standing([after])
        if fact.cause or fact.guess.steps_back >= _FURTHEST_BACK:
            return []
        words = self._excluder.learner(pool.location).speller.condition(after)
        return pool.add(Guess([after], words, fact.guess.tier, steps_back=fact.guess.steps_back + 1))

    def refute(
        self, lemma: Lemma, condition: T, first: Sequence[Fact], split: Sequence[Term]
    ) -> dict[T, Fact] | Failure:
        """The hypotheses under which a condition is false, each with the fact that it comes from."""
        pool = self.pools[lemma.hazard.location]
        for needed in self.ledger.refutations(condition):
            facts = pool.standing(needed)
            if len(facts) == len(needed) and (lemma.takes_claims or all(f.tier is not Tier.CLAIM for f in facts)):
                return {fact.term: fact for fact in facts}
        known = (_as_written(lemma.check.transition), lemma.owner.kind) if lemma.check and lemma.owner else None
        family = known and (known[0], known[1].partition("(")[0])  # The cases of one property are much alike.
        attempt = Attempt(
            lemma, condition, self.ledger.ask(condition, kind=family), {fact.term: fact for fact in first}
        )
        question, core = attempt.question, self._terms.parts(self._terms.not_(lemma.check.after)) if lemma.check else ()
        if len(split) < self._splits_needed.get(known, 0) and self._to_split_on(attempt, split):
            return self._by_cases(attempt, split)
        kinds, long_parts = self._what_helped.get(known, ({}, ()))
        if lemma.owner:
            alike = (pool.counterparts(kind, lemma.owner, needed) for kind, needed in kinds.items())
            attempt.offered |= {fact.term: fact for own in alike for fact in own}
        for part in list(question.left_out):
            if part in core or part in long_parts or self._excluder.size(part) <= LONG_PART:
                question.include(part)
        doubt, patience = None, self.patience if lemma.is_worth_patience else 1
        for round_ in range(_ROUNDS):
            answer, needed = question.check(attempt.offered, _FOR_A_QUESTION * (1 + len(split)) * patience)
            if answer == "unknown" and not lemma.owner and self._offer_what_last_helped(attempt):
                continue
            if answer == "unknown" and not split and (fewer := self._whatever_defs_give(attempt)) is not None:
                return {term: attempt.offered[term] for term in fewer}
            if answer == "unknown" and lemma.is_worth_patience:
                self.too_hard[lemma] = None
            if answer == "unsat":
                found = {term: attempt.offered[term] for term in needed}
                found = found if kinds and not round_ else self._fewest(attempt, needed)
                if not lemma.owner and len(found) > _FEW_FACTS:
                    self._last_helped[pool.location] = [fact for term, fact in found.items() if term == fact.term]
                if known:
                    self._splits_needed[known] = max(len(split), self._splits_needed.get(known, 0))
                    included = {part for part in self._terms.parts(condition) if part not in question.left_out}
                    self._what_helped[known] = (Counter(fact.kind for fact in found.values()), included)
                return found
            if answer == "unknown" and not lemma.takes_claims and not attempt.is_by_piece:
                # A count is hard to get from totals, and easy from what holds of each piece.
                attempt.offered = {term: fact for term, fact in attempt.offered.items() if fact.tier is Tier.KNOWN}
                attempt.is_by_piece, attempt.question = True, self._whole(condition)
                question = attempt.question
                continue
            if answer == "unknown":
                if lemma.owner and (not lemma.check or lemma.owner.is_worth_implying or self._excluder.is_hasty(lemma)):
                    return Failure(None)
                return self._by_cases(attempt, split)
            if doubt := self._excluder.exclude(attempt, self._solver.model(), round_):
                break
        return Failure(doubt)

    def _offer_what_last_helped(self, attempt: Attempt) -> bool:
        """It can be far harder to find a moment that meets some of the facts, than to see that none meets them all."""
        facts = self._last_helped.get(attempt.lemma.hazard.location, ())
        new = {f.term: f for f in facts if f.standing is not Standing.DROPPED and f.term not in attempt.offered}
        attempt.offered |= new
        return bool(new)

    def _whatever_defs_give(self, attempt: Attempt) -> list[T] | None:
        """The hypotheses that are needed, if it does not matter what the long `def`s come to, or not all of them.

        Some player has the highest score, however scores are counted.
        """
        included = [part for part in self._terms.parts(attempt.condition) if part not in attempt.question.left_out]
        results, budget = self.system.program.results_of_defs, self.system.budget
        free = [t for t in inside(included) if t in results and self._excluder.size(t) > _LONG_DEF]
        for _ in range(_DEFS_DEEP if free else 0):
            question = self.ledger.ask(attempt.condition, free)
            for part in included:
                question.include(part)
            answer, needed = question.check(attempt.offered, _FOR_A_QUESTION // 2)
            if answer != "sat":
                return needed if answer == "unsat" else None
            model = self._solver.model()
            slots = {leaf.data: value for leaf, value in model.items() if leaf.op is Op.SLOT}
            moment = Evaluator(self.pools[attempt.lemma.hazard.location].completed(slots)[0], model, budget)
            wrong = {t for t in free if moment(question.loosened(t)) != moment(t)}
            if not wrong or not (free := [t for t in free if t not in wrong]):
                break
        return None

    def _whole(self, condition: T) -> Question:
        question = self.ledger.ask(condition)
        for part in list(question.left_out):
            question.include(part)
        return question

    def _fewest(self, attempt: Attempt, needed: list[T]) -> dict[T, Fact]:
        """An unsat core may hold more than is needed, and each open fact is more to prove."""
        offered = attempt.offered
        doubtful = [term for term in needed if offered[term].standing is Standing.OPEN and offered[term].lemmas is None]
        for term in sorted(doubtful, key=lambda term: -offered[term].tier)[:6]:
            if term in needed and (len(needed) > 1 or offered[term].cause):
                answer, fewer = attempt.question.check([t for t in needed if t != term], _FOR_A_QUESTION // 25)
                needed = fewer if answer == "unsat" else needed
        return {term: offered[term] for term in needed}

    def _by_cases(self, attempt: Attempt, split: Sequence[Term]) -> dict[T, Fact] | Failure:
        """Where Z3 gives up, it often manages each value of an argument or a parameter on its own."""
        leaf = None if len(split) == _SPLITS or attempt.lemma.hazard.twin else self._to_split_on(attempt, split)
        if leaf is None:
            return Failure(None)
        needed: dict[T, Fact] = {}
        first = [
            fact for fact in attempt.offered.values() if attempt.lemma.owner and fact.term == attempt.lemma.owner.term
        ]
        for case in self.ledger.cases(attempt.condition, leaf):
            outcome = self.refute(attempt.lemma, case, first, (*split, leaf))
            if isinstance(outcome, Failure):
                if outcome.doubt and leaf.op is Op.PARAMETER:
                    outcome.doubt.given[leaf] = leaf.low + self.ledger.cases(attempt.condition, leaf).index(case)
                return outcome
            needed |= outcome
        self.ledger.join_cases(attempt.condition, leaf, needed)
        return needed

    def _to_split_on(self, attempt: Attempt, split: Sequence[Term]) -> Term | None:
        """An argument of the phase or whose turn it is, and else a parameter."""
        program = self.system.program
        pointers = [
            t for t in program.pointers if t.data in program.layout.now.slots or is_seat(program.slots[t.data].type)
        ]
        leaves = (t for t in inside([attempt.condition]) if t.op is Op.PARAMETER or t in pointers)
        few = (leaf for leaf in leaves if len(values_of(leaf)) <= _MOST_CASES and leaf not in split)
        return max(few, key=lambda leaf: (leaf.op is Op.SLOT, len(values_of(leaf))), default=None)

    def trim(self, shown: Shown) -> Shown:
        """With only the invariants without which it is not shown."""
        question, needed = self._whole(shown.hazard.when), list(shown.hypotheses)
        for term in shown.hypotheses[::-1] if len(needed) > 1 else ():
            answer, fewer = question.check([other for other in needed if other != term], _FOR_A_QUESTION)
            needed = fewer if answer == "unsat" else needed
        return self.ledger.shown(shown.hazard)


def _as_written(transition: Transition) -> Span | Transition:
    """The same for the copies of a step in a procedure, which is written out wherever it is done."""
    return transition.step.source.span if transition.step else transition

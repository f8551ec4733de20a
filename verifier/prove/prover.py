"""One game before Z3: each kind of claim, and the means that are tried for it, cheapest first."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.errors import listed, ticked
from verifier.explore.monitor import Finding, Monitor, Trace
from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.kernel import Unsupported
from verifier.model.game import Property, PropertyKind
from verifier.model.values import Value
from verifier.prove import dead_ends, hazards, spacer
from verifier.prove.bounded import Unrolling
from verifier.prove.endless import Circles
from verifier.prove.guesses import Guess, Tier
from verifier.prove.hazards import Hazard
from verifier.prove.induction import PATIENCE, Failure, Induction
from verifier.prove.metering import metered_machine
from verifier.prove.pool import Fact, Lemma
from verifier.prove.proofs import Proof
from verifier.prove.samples import Samples
from verifier.prove.solver import Solver
from verifier.prove.spelling import spelt
from verifier.prove.system import System
from verifier.prove.traps import Regions
from verifier.smt.budget import SECOND, OutOfBudget
from verifier.smt.lower import Program
from verifier.smt.terms import T, is_exact, parameters_in

_FOR_SAMPLING = 4 * SECOND
_FOR_SPACER = 5 * SECOND
_FOR_TRIMMING = 2 * SECOND
_SPACER_TRIES = 4


@dataclass(frozen=True)
class Unproved:
    """`why` is a clause. If it has a `moment`, it goes on with "in this state", of which the `slots` matter."""

    why: str
    moment: Moment | None = None
    slots: frozenset[int] = frozenset()
    ran_out: bool = False
    """Whether the work that it was given ran out."""


Outcome = Proof | Unproved


class Prover:
    """`sampled` and `solved` are the monitors of the plays that it samples, and of those that Z3 finds."""

    def __init__(self, program: Program, seed: int) -> None:
        self.system, self._seed = System(program), seed
        self._budget = self.system.budget
        self._machine = metered_machine(program.game, self._budget)
        self.sampled, self.solved = Monitor(self._machine), Monitor(self._machine)
        self._samples = Samples(self.system, self._machine, self.sampled, seed)
        self.solver = self._solver = Solver(self._budget)
        self._spacer_tries = _SPACER_TRIES

    @property
    def stopped_by_clock(self) -> bool:
        return self._solver.stopped_by_clock

    @property
    def farthest(self) -> list[Trace]:
        """The last of the sampled positions that showed something new, if that is not the first."""
        return self._samples.novel[1:][-1:]

    def sample(self) -> None:
        with contextlib.suppress(OutOfBudget), self._budget.share(_FOR_SAMPLING):
            self._samples.gather()

    @cached_property
    def _induction(self) -> Induction:
        self._induction = Induction(self.system, self._solver, self._samples.rows)
        for claim in self.system.game.properties:
            if claim.kind in (PropertyKind.ALWAYS, PropertyKind.NEVER):
                for case in claim.cases:
                    with contextlib.suppress(Unsupported), self._budget.aside(f"writing out `{claim.name}`"):
                        self._state(claim, case)
        return self._induction

    def _state(self, claim: Property, case: Sequence[Value]) -> dict[int, Fact]:
        """Offers a property as a fact: for every moment if the samples allow, and else only where it is judged."""
        system, terms = self.system, self.system.terms
        found: dict[int, Fact] = {}
        name = f"`{words.named(claim.name, case, claim.parameters)}`"
        says = f"{name} holds" if claim.kind is PropertyKind.ALWAYS else f"{name} is false"
        for location, judged, reading in hazards.readings(system, claim, case):
            parts, pool = hazards.parts_of(system, claim, reading), self._induction.pools[location]
            if not parameters_in([judged, *parts]):
                at_rest = Guess(
                    [terms.implies(judged, part) for part in parts], f"{says}, where it is judged", Tier.CLAIM
                )
                strong = None if any(scope.step for scope in claim.scopes) else Guess(parts, says, Tier.CLAIM)
                fact = (strong and pool.add(strong, patience=PATIENCE - 1)) or pool.add(at_rest, patience=PATIENCE - 1)
                found |= {location: fact} if fact else {}
        return found

    def within(self, share: float, work: Callable[[], Outcome]) -> Outcome:
        """Does some work with a share of the budget. Whatever stops it is the reason why nothing is proved."""
        try:
            with self._budget.share(share):
                return work()
        except OutOfBudget as reason:
            return Unproved(str(reason), ran_out=True)
        except Unsupported as reason:
            return Unproved(f"Z3 cannot be asked, since {reason}")

    def rule_out(self, group: Sequence[Hazard], own: dict[int, Fact] | None = None) -> Outcome:
        """`own` are facts that say just that, for induction to begin with."""
        if not group:
            return Proof(self.system, ())
        induction, facts, lemmas = self._induction, own or {}, []
        for hazard in group:
            induction.obstacle = None
            try:
                outcome = induction.prove(hazard, PATIENCE, facts.get(hazard.location))
            except OutOfBudget:
                if induction.obstacle is None:
                    raise
                return replace(self._unproved(induction.obstacle, hazard.words, hazard.when), ran_out=True)
            if isinstance(outcome, Failure):
                # Where the claim itself was the first to fail says more than a state in which it is false.
                mine = {fact.words for fact in facts.values()}
                fallen = [fact for fact in induction.dropped if fact.words in mine and fact.doubt]
                return self._unproved(Failure(fallen[0].doubt) if fallen else outcome, hazard.words, hazard.when)
            lemmas.append(outcome)
        return Proof(self.system, lemmas)

    def _unproved(self, failure: Failure, what: str, when: T = 0) -> Unproved:
        doubt = failure.doubt
        if not is_exact(when):
            return Unproved(
                f"Z3 cannot tell whether {what}, since {listed(self.system.skipped)} is too costly to write out"
            )
        if doubt is None:
            return Unproved(f"Z3 gave up on whether {what}")
        why = f"after `{doubt.step.name}`, {what}" if doubt.step else what
        return Unproved(why, self._samples.slots.moment(doubt.slots), doubt.about)

    def holds(self, claim: Property, case: Sequence[Value], group: Sequence[Hazard]) -> Outcome:
        """That an `always` or a `never` does."""
        return self.rule_out(group, self._state(claim, case))

    def out_of_reach(self, group: Sequence[Hazard]) -> Outcome:
        """The same as `rule_out`, with as few reasons as will do."""
        outcome = self.rule_out(group)
        return self._trimmed(outcome) if isinstance(outcome, Proof) else outcome

    def _trimmed(self, proof: Proof) -> Proof:
        with (
            contextlib.suppress(OutOfBudget),
            self._budget.aside("shortening a proof"),
            self._budget.share(_FOR_TRIMMING),
        ):
            for lemma in _explaining(proof.goals):
                self._induction.trim(lemma)
        return proof

    def with_spacer(self, group: Sequence[Hazard]) -> Proof | None:
        if not self._spacer_tries:
            return None
        self._spacer_tries -= 1

        def work() -> Outcome:
            found = spacer.invariants(self.system, self._solver, group)
            if found is None:
                return Unproved("Spacer found no invariant")
            for location, parts in found.items():
                for part in parts:
                    guess = Guess([part], spelt(self.system.program.slots, part), Tier.FOUND)
                    self._induction.pools[location].revive(guess)
            return self.rule_out(group)

        outcome = self.within(_FOR_SPACER, work)
        return self._trimmed(outcome) if isinstance(outcome, Proof) else None

    def no_circle(self) -> Outcome:
        circles = Circles(self.system)
        if not circles.remaining() or circles.break_all(self._induction):
            return Proof(self.system, circles.lemmas, circles.reasons)
        return Unproved(f"Z3 found nothing that must run out as {ticked(circles.names())} happen again and again")

    def no_trap(self, no_fault: Proof) -> Outcome:
        """`no_fault` shows that no step demands what cannot be done."""
        progress = self.system.game.progress
        aim = (
            f"ends the game or lowers `{progress.span.text.partition(':')[2].strip()}`" if progress else "ends the game"
        )

        def work() -> Outcome:
            regions = Regions(self._induction)
            if failure := regions.cover():
                if not progress:
                    return Unproved("Z3 needs a `progress` line to prove it")
                return self._unproved(failure, f"no play is known that {aim}")
            return Proof(self.system, [*regions.lemmas, *no_fault.goals], [f"from every position, some play {aim}"])

        return self.within(20 * SECOND if progress else SECOND, work)

    def trap_at(self, trace: Trace, work: int) -> Finding | None:
        """If it can be shown that the game never ends after this play."""
        with contextlib.suppress(OutOfBudget, Unsupported), self._budget.share(work):
            return dead_ends.trap_at(self.system, self._solver, self._machine, trace)
        return None

    def seek(self, groups: Sequence[Sequence[Hazard]], origins: Sequence[Trace | None], work: int) -> None:
        """Looks for a play to one hazard of each group, from each of these positions. None stands for the start."""
        wanted = [list(group) for group in groups if group]
        walker = Samples(self.system, self._machine, self.solved, self._seed)
        for origin in origins:
            with contextlib.suppress(OutOfBudget, Unsupported), self._budget.share(work / len(origins)):
                Unrolling(self.system, self._solver, walker, origin).seek(wanted)


def _explaining(goals: Sequence[Lemma]) -> Iterator[Lemma]:
    waiting, seen = list(goals), set()
    while waiting:
        if len((lemma := waiting.pop(0)).support or ()) > 1:
            yield lemma
        for fact in lemma.support or ():
            if fact.derived and fact not in seen:
                seen.add(fact)
                waiting += fact.lemmas or ()

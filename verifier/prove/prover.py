"""One game before Z3: each kind of claim, and the means that are tried for it, cheapest first."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.errors import listed, ticked
from verifier.explore.monitor import Finding, Monitor, Trace
from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.kernel import Unsupported, by_form
from verifier.model.game import FindingKind, Property, PropertyKind
from verifier.model.values import Value
from verifier.native.compiler import Unavailable
from verifier.native.model import Model
from verifier.native.moments import Stroller
from verifier.prove import dead_ends, hazards, rankings, spacer
from verifier.prove.amounts import Amount
from verifier.prove.bounded import Unrolling
from verifier.prove.descent import Descent, Ranked
from verifier.prove.excluding import Doubt
from verifier.prove.hazards import Hazard
from verifier.prove.induction import Induction
from verifier.prove.ledger import Shown
from verifier.prove.metering import metered_machine
from verifier.prove.portfolio import Portfolio
from verifier.prove.proofs import Proof
from verifier.prove.rankings import Aim, Plays
from verifier.prove.samples import Samples
from verifier.prove.scopes import Scope
from verifier.prove.statements import Guess, Tier
from verifier.prove.supporting import Failure
from verifier.prove.system import System
from verifier.prove.walks import Walks
from verifier.smt.budget import SECOND, OutOfBudget
from verifier.smt.closures import has_no_closure
from verifier.smt.evaluate import Evaluator
from verifier.smt.lower import Program
from verifier.smt.state import OVER
from verifier.smt.terms import is_exact, parameters_in, slots_in

FIRST_STEPS = 300
STEPS = 14_000
"""Of the interpreter: before compiled code takes over, and in all if it does not, or if nothing else has played."""
_FOR_THE_INTERPRETER = 3 * SECOND
_FOR_COMPILED_PLAYS = 3 * SECOND
_COMPILED_SPEED = 150
"""Compiled code takes a step about so many times as fast as the interpreter."""
_FOR_SPACER = 5 * SECOND
_FOR_TRIMMING = 2 * SECOND
_FOR_THE_WAYS_IN = SECOND
_MOST_CHOICES = 64
_MOST_PARTS = 32
"""Of a property. With more, several are proved at once, since each question has a cost of its own."""
_MOST_WAYS = 4
_SPACER_TRIES = 4
_LONGEST_QUESTION = 5


@dataclass(frozen=True)
class Unproved:
    """`why` is a clause. If it has a `moment`, it goes on with "in this state"."""

    why: str
    moment: Moment | None = None
    doubt: Doubt | None = None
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
        self._walks = Walks(self.system, self._machine, self.sampled, seed)
        self.samples, self.solver = Samples(self.system), Portfolio(self._budget)
        self._has_every_moment = False
        self._spacer_tries = _SPACER_TRIES
        self._tried: set[Hazard] = set()
        """Those that have been given to `out_of_reach`."""
        self._unfinished: set[Hazard] = set()
        """Those on which the work has run out."""
        self._too_hard: set[Hazard] = set()
        """Those that have failed after Z3 gave up on a question. At the next try, it gets longer."""
        self._descents: dict[object, Descent] = {}

    @property
    def farthest(self) -> list[Trace]:
        """The last of the sampled positions that showed something new, if that is not the first."""
        return self._walks.novel[1:][-1:]

    @property
    def record(self) -> tuple[int, int]:
        return self.induction.record if "induction" in vars(self) else (0, 0)

    def sample(
        self, compiled: Callable[[], Model | None], others_have_played: bool, frontiers: Sequence[bytes] = ()
    ) -> None:
        """`compiled` gives the game as compiled code, if there can be that. A small game does not ask for it.

        Compiled plays also begin at the `frontiers`, which are packed positions that are hard to get to.
        """
        budget, walks, model = self._budget, self._walks, None
        began = budget.spent
        for steps in (FIRST_STEPS, STEPS):
            with (
                contextlib.suppress(OutOfBudget),
                budget.share(_FOR_THE_INTERPRETER / (10 if steps == FIRST_STEPS else 1)),
            ):
                self._has_every_moment = walks.gather(steps)
            if self._has_every_moment or (others_have_played and (model := compiled())):
                break
        if not self._has_every_moment and not self.system.program.start.faults and (model := model or compiled()):
            step_work = (budget.spent - began) / max(walks.steps, 1) / _COMPILED_SPEED
            with contextlib.suppress(OutOfBudget, Unavailable), budget.share(_FOR_COMPILED_PLAYS):
                first, moves = model.pack(self._machine.start()), walks.moves_offered // max(walks.steps, 1)
                self.samples.play(Stroller(model, moves), walks.slots, first, frontiers, step_work, self._seed)
        self.samples.add(walks.rows)

    @cached_property
    def induction(self) -> Induction:
        with self._budget.aside("guessing invariants"):
            induction = Induction(
                self.system, self.solver, self.system.start, self.samples.rows, self._has_every_moment
            )
            for claim in self.system.game.properties:
                for case in (
                    claim.cases[: hazards.MOST_CASES] if claim.kind in (PropertyKind.ALWAYS, PropertyKind.NEVER) else ()
                ):
                    with contextlib.suppress(Unsupported):
                        self._offer(induction, claim, case)
        return induction

    def _offer(self, induction: Induction, claim: Property, case: Sequence[Value]) -> None:
        """Offers a property as a guess: for every moment if the samples allow, and else only where it is judged."""
        system, terms = self.system, self.system.terms
        name = f"`{words.named(claim.name, case, claim.parameters)}`"
        says = f"{name} holds" if claim.kind is PropertyKind.ALWAYS else f"{name} is false"
        for location, judged, reading in hazards.readings(system, claim, case):
            parts, pool = hazards.parts_of(system, claim, reading), induction.pools[location]
            size = math.ceil(2 * len(parts) / _MOST_PARTS) if len(parts) > _MOST_PARTS else 1
            size = size if has_no_closure(reading.value) else len(parts)  # Each part would need all the others.
            parts = [terms.all(parts[at : at + size]) for at in range(0, len(parts), size)]
            if not parameters_in(parts):
                strong = {fact.term for fact in pool.add(Guess(parts, says, Tier.CLAIM, is_bundled=size > 1))}
                weak = [] if parameters_in([judged]) else [terms.implies(judged, part) for part in parts]
                tier = Tier.PATTERN if strong >= set(parts) - {1} else Tier.CLAIM
                pool.add(Guess(weak, f"{says}, where it is judged", tier))
                # Samples cannot show which of two chains is never there while play goes on. So both are tried.
                ways = [] if has_no_closure(reading.value) or len(parts) > 1 else terms.parts(terms.not_(parts[0]))
                for way in ways if 1 < len(ways) <= _MOST_WAYS else ():
                    pool.add(Guess([terms.not_(way)], f"a part of {says}", Tier.LAW))

    def within(self, share: float, work: Callable[[], Outcome]) -> Outcome:
        """Does some work with a share of the budget. Whatever stops it is the reason why nothing is proved."""
        try:
            with self._budget.share(share):
                return work()
        except OutOfBudget as reason:
            return Unproved(str(reason), ran_out=True)
        except Unsupported as reason:
            return Unproved(f"Z3 cannot be asked, since {reason}")

    def rule_out(self, group: Sequence[Hazard], is_hard: bool = False) -> Outcome:
        goals: list[Shown] = []
        has_run_out = not self._unfinished.isdisjoint(group)
        for hazard in group:
            induction, was_too_hard = self.induction, hazard in self._too_hard
            given_up_before = induction.times_given_up
            try:
                with (
                    induction.patiently() if was_too_hard else contextlib.nullcontext(),
                    induction.with_tables() if has_run_out else contextlib.nullcontext(),
                ):
                    outcome = self._ruled_out(hazard, is_hard)
            except OutOfBudget:
                self._unfinished.add(hazard)
                if induction.obstacle is None:
                    raise
                return replace(self._unproved(induction.obstacle, hazard), ran_out=True)
            if isinstance(outcome, Failure):
                if is_too_hard := not was_too_hard and induction.times_given_up > given_up_before:
                    self._too_hard.add(hazard)
                return replace(self._unproved(outcome.doubt, hazard), ran_out=is_too_hard)
            self._unfinished.discard(hazard)
            goals.append(outcome)
        return Proof(goals, self.induction if goals else None)

    def _ruled_out(self, hazard: Hazard, is_hard: bool) -> Shown | Failure:
        # The steps before a wait have often tested for just this. What `prove_by_itself` proves is then known.
        waits = hazard.location != OVER and self.system.game.phases[hazard.location].head.within
        if waits and hazard in self._unfinished:
            with contextlib.suppress(OutOfBudget), self._budget.share(self._budget.left / self._budget.scale / 2):
                if (when := self.system.for_some(hazard.when, _MOST_CHOICES)) is not None:
                    self.induction.prove_by_itself(replace(hazard, when=when), leaves_no_trace=True)
        elif hazard.may_be_tested_for:
            with contextlib.suppress(OutOfBudget), self._budget.share(_FOR_THE_WAYS_IN):
                self.induction.prove_by_itself(hazard, leaves_no_trace=True)
        if hazard.wider is not None:
            with contextlib.suppress(OutOfBudget), self._budget.share(self._budget.left / self._budget.scale / 2):
                outcome = self.induction.prove(replace(hazard, when=hazard.wider, wider=None))
                if isinstance(outcome, Shown):
                    return outcome
        return self.induction.prove(hazard, is_hard=is_hard)

    def _unproved(self, doubt: Doubt | None, hazard: Hazard) -> Unproved:
        if not is_exact(hazard.when):
            lines = listed(self.system.skipped)
            return Unproved(f"Z3 cannot tell whether {hazard.words}, since {lines} is too costly to write out")
        if doubt is None:
            return Unproved(f"Z3 gave up on whether {hazard.words}")
        return Unproved(hazard.words, self._walks.slots.moment(doubt.row), doubt)

    def what_is_odd(self, doubt: Doubt, scope: Scope) -> str | None:
        """A short condition that is true of a doubtful moment and of no sample in its scope, as in a rules file."""
        location = doubt.hazard.location
        with contextlib.suppress(OutOfBudget):
            if not doubt.is_reached and len(self.induction.pools[location]):
                self.induction.pools[location].forget_imagined()  # They may look just like this one.
                moment = Evaluator(doubt.row, doubt.given, self._budget)
                for reason in self.induction.learner(location).reasons(moment, moment.reasons(doubt.hazard.when), True):
                    is_sayable = len(reason.words) <= _LONGEST_QUESTION and slots_in([reason.term]) <= scope.slots
                    if is_sayable and not any(self.induction.pools[at].bits(reason.term) for at in scope.others):
                        return " and ".join(dict.fromkeys(reason.words))
        return None

    def out_of_reach(self, group: Sequence[Hazard]) -> Outcome:
        """The same as `rule_out`, with as few reasons as will do."""
        is_hard = not self._tried.isdisjoint(group)
        self._tried.update(group)
        for hazard in () if is_hard else group:  # What this proves, `rule_out` then finds among what is known.
            with contextlib.suppress(OutOfBudget), self._budget.share(SECOND / 2 / len(group)):
                self.induction.prove_by_itself(hazard)
        outcome = self.rule_out(group, is_hard)
        if isinstance(outcome, Proof):
            with (
                contextlib.suppress(OutOfBudget),
                self._budget.aside("shortening a proof"),
                self._budget.share(_FOR_TRIMMING),
            ):
                return replace(outcome, goals=[self.induction.trim(goal) for goal in outcome.goals])
        return outcome

    def with_spacer(self, group: Sequence[Hazard]) -> Proof | None:
        if not self._spacer_tries or any(hazard.twin for hazard in group):
            return None
        self._spacer_tries -= 1

        def work() -> Outcome:
            found = spacer.invariants(self.system, self.solver, group)
            for location, parts in (found or {}).items():
                speller = self.induction.learner(location).speller
                for part in parts:
                    self.induction.pools[location].revive(Guess([part], speller.condition(part), Tier.FOUND))
            return Unproved("Spacer found no invariant") if found is None else self.out_of_reach(group)

        outcome = self.within(_FOR_SPACER, work)
        return outcome if isinstance(outcome, Proof) else None

    # ---- That play gets somewhere

    def _descent(self, key: object, aim: Callable[[], Aim], hints: Sequence[Amount] = ()) -> Descent:
        if key not in self._descents:
            self._descents[key] = Descent(self.induction, aim(), hints)
        return self._descents[key]

    def _ranked(self, ranked: Ranked, claim: str) -> Proof:
        amounts = f", since it can lower these in turn: {'; '.join(ranked.amounts)}" * bool(ranked.amounts)
        return Proof(ranked.goals, self.induction, [claim + amounts] * bool(ranked.goals or amounts))

    def no_circle(self) -> Outcome:
        if by_form.rules_out(self.system.game, FindingKind.ENDLESS) or not rankings.rules_might_go_round(self.system):
            return Proof()
        descent = self._descent(Plays.OF_RULES, lambda: rankings.rest_from_rules(self.system))
        if isinstance(outcome := descent.find(), Ranked):
            return self._ranked(outcome, "every run of rules comes to rest")
        rules = ticked(descent.circle) if descent.circle else "rules"
        return self._stuck(outcome, f"nothing is known to run out as {rules} happen again and again")

    def no_trap(self) -> Outcome:
        """Given that no play stops."""
        progress, program = self.system.game.progress, self.system.program
        hints = [
            Amount(program.read(each, {}).value, f"`{each.span.text}`")
            for each in (progress.amounts if progress else ())
        ]
        outcome = self._descent(Plays.SOME, lambda: rankings.end_of_the_game(self.system, Plays.SOME), hints).find()
        if isinstance(outcome, Ranked):
            return self._ranked(outcome, "from every position some play ends the game")
        return self._stuck(outcome, "no play is known that brings the end nearer")

    def always_ends(self) -> Outcome:
        """Given that no play stops."""
        outcome = self._descent(
            Plays.ALMOST_ALL, lambda: rankings.end_of_the_game(self.system, Plays.ALMOST_ALL)
        ).find()
        if isinstance(outcome, Ranked):
            return self._ranked(outcome, "whatever the players do, play ends")
        return self._stuck(outcome, "the players might keep the game going")

    def always_possible(self, claim: Property, bound: hazards.Bound, name: str) -> Outcome:
        """From every moment. Given that no play stops."""
        system, terms = self.system, self.system.terms
        readings = {at: system.program.read(claim.condition, bound, at) for at in system.locations}
        holds = {at: terms.and_(system.at_rest(at), reading.value) for at, reading in readings.items()}
        if all(holds[at] == 0 for at in system.phases):
            return Unproved("Z3 must first rule out `trap`")
        outcome = self._descent((name, *bound.values()), lambda: Aim(system, Plays.SOME, holds)).find()
        if isinstance(outcome, Ranked):
            return self._ranked(outcome, f"from every position some play leads to `{name}`")
        return self._stuck(outcome, f"no play is known that leads to `{name}`")

    def _stuck(self, failure: Failure, what: str) -> Unproved:
        doubt = failure.doubt
        return (
            Unproved(what, self._walks.slots.moment(doubt.row), doubt) if doubt else Unproved(f"Z3 gave up, and {what}")
        )

    def trap_at(self, trace: Trace, work: int) -> Finding | None:
        """If it can be shown that the game never ends after this play."""
        with contextlib.suppress(OutOfBudget, Unsupported), self._budget.share(work):
            return dead_ends.trap_at(self.system, self.solver, self._machine, trace)
        return None

    def seek(self, groups: Sequence[Sequence[Hazard]], origins: Sequence[Trace | None], work: int) -> None:
        """Looks for a play to one hazard of each group, from each of these positions. None stands for the start."""
        wanted = [own for group in groups if (own := [hazard for hazard in group if not hazard.twin])]
        walks = Walks(self.system, self._machine, self.solved, self._seed)
        for origin in origins:
            with contextlib.suppress(OutOfBudget, Unsupported), self._budget.share(work / len(origins)):
                Unrolling(self.system, self.solver, walks, origin).seek(wanted)

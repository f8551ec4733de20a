"""A finished proof: in words, and as SMT-LIB for another solver to confirm."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.errors import listed
from verifier.prove.induction import Induction
from verifier.prove.ledger import Invariant, Shown
from verifier.prove.pool import Fact
from verifier.prove.statements import Tier
from verifier.smt.budget import SECOND
from verifier.smt.closures import Closures
from verifier.smt.smtlib import SmtLib, name_of
from verifier.smt.state import OVER, PHASE
from verifier.smt.terms import Op, T, Term, slots_in

_LOGIC = "(set-logic QF_NIA)"
"""Whole numbers, with no quantifiers. Under `ALL`, cvc5 gets stuck on some problems that take it seconds under this."""
_WORK_TO_EXPORT = 1_000 * SECOND
"""Writing a proof down takes less than finding it did, so it is never cut short."""
_HEAD = """\
Each problem below is to be `unsat`. The goals say that the check holds wherever some invariants do.
The other problems say that those invariants hold at the start, and that every step keeps them.
Slots (s) are the moment before a step, parameters (p) its arguments, and n is a condition as 0 or 1.
An unknown (u or b) stands for an expression that was too costly to write out, and may be anything.
Of a set that a `repeat` grows, it is given that it is the least to which one more round adds nothing."""


@dataclass(frozen=True)
class Proof:
    """`remarks` are the parts of the argument that are no invariants. Without goals, it needs no `induction`."""

    goals: Sequence[Shown] = ()
    induction: Induction | None = None
    remarks: Sequence[str] = ()

    def with_goals_of(self, *others: Proof) -> Proof:
        every = (self, *others)
        goals = {goal.hazard: goal for proof in every for goal in proof.goals}
        return Proof(list(goals.values()), next((p.induction for p in every if p.induction), None), self.remarks)

    def _fact(self, invariant: Invariant) -> Fact:
        assert self.induction
        return self.induction.pools[invariant.location].facts[invariant.term]

    def invariants(self) -> list[str]:
        return [*self.remarks, *self._told(self.induction.ledger.under(self.goals) if self.induction else ())]

    def reasons(self) -> list[str]:
        """The few invariants from which the goals follow, looking through those that only repeat a goal."""
        found = list(dict.fromkeys(invariant for goal in self.goals for invariant in goal.invariants))
        for invariant in found:
            if self.induction and self._fact(invariant).is_step_back:
                steps = self.induction.ledger.proved[invariant]
                found += dict.fromkeys(other for _, shown in steps for other in shown.invariants if other not in found)
        return self._told([invariant for invariant in found if not self._fact(invariant).is_step_back])

    def _told(self, invariants: Sequence[Invariant]) -> list[str]:
        where: defaultdict[str, set[int]] = defaultdict(set)
        for fact in map(self._fact, invariants):
            if fact.guess.tier in (Tier.SORTS, Tier.GIVEN):
                where[fact.guess.words].update(self.induction.system.locations if self.induction else ())
            elif fact.guess.tier is not Tier.KNOWN:
                where[fact.guess.words].add(fact.invariant.location)
        return [f"{self._scope(locations)}: {words}" for words, locations in where.items()]

    def _scope(self, locations: set[int]) -> str:
        assert self.induction
        system = self.induction.system
        names = [system.name(location) for location in sorted(locations - {OVER})]
        others = [system.name(location) for location in system.phases if location not in locations]
        if not names:
            return "at the end"
        if not others:
            return "always" if OVER in locations else "until the end"
        text = f"in every phase but {listed(others)}" if len(others) < len(names) / 2 else f"in {listed(names)}"
        return text + ", and at the end" * (OVER in locations)

    def smt(self, title: str) -> str:
        parts = [_comment(line) for line in (title, *self.remarks, *_HEAD.split("\n"))]
        if self.induction:
            system = self.induction.system
            system.budget.extend(_WORK_TO_EXPORT)
            smtlib, slots = SmtLib(system.budget), system.program.slots
            for words, claims in self._problems(self.induction):
                closures = Closures(system.terms)
                formula = smtlib.formula(*claims, *(truth for claim in claims for truth in closures.about(claim)))
                names = [f"{name_of(t)} is {slots[t.data].name}" for t in formula.leaves if t.op is Op.SLOT]
                parts += ["", *map(_comment, (*words, *names)), _LOGIC, "(set-info :status unsat)"]
                parts.append(f"{formula.declarations}\n(assert {formula.text})\n(check-sat)\n(reset)")
        return "\n".join([*parts, ""])

    def _problems(self, induction: Induction) -> Iterator[tuple[list[str], list[T]]]:
        system, ledger, terms = induction.system, induction.ledger, induction.system.terms

        def problem(title: str, shown: Shown) -> tuple[list[str], list[T]]:
            given = dict.fromkeys(f"given: {self._fact(each).guess.words}" for each in shown.invariants)
            return [title, *given], [shown.hazard.when, *shown.hypotheses]

        for goal in self.goals:
            yield problem(f"Goal: in {system.name(goal.hazard.location)} it is never so that {goal.hazard.words}", goal)
        for invariant in (each for each in ledger.under(self.goals) if each in ledger.proved):
            title = f"In {system.name(invariant.location)}: {self._fact(invariant).guess.words}"
            if invariant.location == ledger.start[PHASE]:
                state = [
                    (system.program.state[slot], ledger.start[slot]) for slot in sorted(slots_in([invariant.term]))
                ]
                first = [terms.equal(slot, value) for slot, value in state if isinstance(slot, Term)]
                yield [f"{title}. It holds at the start"], [*first, terms.not_(invariant.term)]
            for check, shown in ledger.proved[invariant]:
                how = f"`{check.transition.name}` keeps it" if check else "It follows from others"
                yield problem(f"{title}. {how}", shown)


def _comment(text: str) -> str:
    return "; " + re.sub(r"[^ -~]", "?", text)

"""A finished proof: in words, and as SMT-LIB for another solver to confirm."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.errors import listed
from verifier.prove.induction import facts_under
from verifier.prove.pool import Fact, Lemma
from verifier.prove.system import System
from verifier.smt.budget import SECOND
from verifier.smt.smtlib import SmtLib, name_of
from verifier.smt.state import OVER, PHASE
from verifier.smt.terms import Op, T, Term

_WORK_TO_EXPORT = 1_000 * SECOND
"""Writing a proof down takes less than finding it did, so it is never cut short."""
_HEAD = """\
Each problem below is to be `unsat`. The goals say that the check holds wherever some invariants do.
The other problems say that those invariants hold at the start, and that every step keeps them.
Slots (s) are the moment before a step, parameters (p) its arguments, and n is a condition as 0 or 1."""


@dataclass(frozen=True)
class Proof:
    """`remarks` are the parts of the argument that are no invariants."""

    system: System
    goals: Sequence[Lemma]
    remarks: Sequence[str] = ()

    def invariants(self) -> list[str]:
        return [*self.remarks, *self._told(facts_under(self.goals))]

    def reasons(self) -> list[str]:
        """The few invariants from which the goals follow, looking through those that only repeat a goal."""
        found: dict[Fact, None] = {}
        waiting, seen = list(self.goals), set()
        while waiting:
            for fact in waiting.pop(0).support or ():
                if not fact.derived:
                    found[fact] = None
                elif fact not in seen:
                    seen.add(fact)
                    waiting += fact.lemmas or ()
        return self._told(list(found))

    def _told(self, facts: Sequence[Fact]) -> list[str]:
        where: defaultdict[str, set[int]] = defaultdict(set)
        for fact in facts:
            where[fact.words].add(fact.location)
        return [f"{self._scope(locations)}: {words}" for words, locations in where.items()]

    def _scope(self, locations: set[int]) -> str:
        names = [self.system.name(location) for location in sorted(locations - {OVER})]
        others = [self.system.name(location) for location in self.system.phases if location not in locations]
        if not names:
            return "at the end"
        if not others:
            return "always" if OVER in locations else "until the end"
        text = f"in every phase but {listed(others)}" if len(others) < len(names) / 2 else f"in {listed(names)}"
        return text + ", and at the end" * (OVER in locations)

    def smt(self, title: str) -> str:
        self.system.budget.extend(_WORK_TO_EXPORT)
        smtlib = SmtLib(self.system.budget)
        parts = [_comment(title), *map(_comment, _HEAD.split("\n"))]
        for words, formulas in self._problems():
            formula, slots = smtlib.formula(self.system.terms.all(formulas)), self.system.program.slots
            names = [f"{name_of(t)} is {slots[t.data].name}" for t in formula.leaves if t.op is Op.SLOT]
            parts += ["", *map(_comment, (*words, *names)), "(set-logic ALL)", "(set-info :status unsat)"]
            parts.append(f"{formula.declarations}\n(assert {formula.text})\n(check-sat)\n(reset)")
        return "\n".join([*parts, ""])

    def _problems(self) -> Iterator[tuple[list[str], list[T]]]:
        system, terms = self.system, self.system.terms

        def problem(title: str, lemma: Lemma) -> tuple[list[str], list[T]]:
            given = lemma.support or []
            partly = dict([lemma.borrowed]) if lemma.borrowed else {}
            words = [f"given{' in part' * (fact in partly)}: {fact.words}" for fact in given]
            return [title, *words], [lemma.denial, *(partly.get(fact, fact.term) for fact in given)]

        for goal in self.goals:
            yield problem(f"Goal: in {system.name(goal.location)} it is never so that {goal.words}", goal)
        for fact in facts_under(self.goals):
            title = f"In {system.name(fact.location)}: {fact.words}"
            if fact.location == system.start[PHASE]:
                state = zip(system.program.state, system.start, strict=True)
                first = [terms.equal(t, value) for t, value in state if isinstance(t, Term) and t.data in fact.slots]
                yield [f"{title}. It holds at the start"], [*first, terms.not_(fact.term)]
            for lemma in fact.lemmas or ():
                how = f"`{lemma.transition.name}` keeps it" if lemma.transition else "It follows from others"
                yield problem(f"{title}. {how}", lemma)


def _comment(text: str) -> str:
    return "; " + re.sub(r"[^ -~]", "?", text)

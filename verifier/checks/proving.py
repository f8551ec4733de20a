"""Putting to Z3 what search and random play have left open."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from verifier.checks import telling
from verifier.checks.answers import Answer, Answers, Key, parts_of_game, reached_by
from verifier.checks.findings import NONE_FOUND, step_sites
from verifier.checks.results import Engine
from verifier.checks.survey import Survey
from verifier.core.lower import Program
from verifier.core.terms import Unsupported
from verifier.errors import InternalError
from verifier.explore.lookout import Lookout
from verifier.explore.search import Progress
from verifier.interpreter import words
from verifier.model.game import FindingKind, Property, PropertyKind
from verifier.model.values import Value
from verifier.prove import hazards
from verifier.prove.hazards import Hazard
from verifier.prove.proofs import Proof
from verifier.prove.prover import Outcome, Prover, Unproved

_SAFETY = (FindingKind.GAP, FindingKind.CONFLICT, FindingKind.OPEN_CHOICE, FindingKind.CONTESTED, FindingKind.IMPOSSIBLE)
_MOST_CASES = 400
"""Cases of properties that are put to Z3 for one size."""


class Proving:
    """It fills in `answers` as it goes, so that an interruption keeps what has been proved."""

    def __init__(self, survey: Survey, program: Program, answers: Answers, seed: int, progress: Progress) -> None:
        self._survey, self._answers, self._progress = survey, answers, progress
        self._game = survey.machine.game
        self._prover = Prover(program, survey.machine, seed)
        self._system = self._prover.system
        self._limits = Proof(self._system, ())
        self._open: dict[Key, Sequence[Hazard]] = {}
        self.proofs: dict[Key, Proof] = {}

    def run(self, only_possible: bool) -> None:
        self._progress("sampling plays to guess invariants from")
        prover = self._prover
        if not self._survey.complete:
            self._answers.lookouts += [(prover.sampled, Engine.RANDOM_PLAY), (prover.solved, Engine.Z3)]
        prover.sample()
        only_possible |= self._survey.complete
        asked = list(self._properties(only_possible))
        asked += [] if only_possible else [*self._findings(), *self._unused()]
        if self._within_limits():
            for key, group, prove in asked:
                self._progress(f"Z3: {key[1]}")
                self._note(key, prove(), group)
            if not only_possible:
                self._endings()
        else:
            self._open |= {key: group for key, group, _ in asked}
        if self._open and not self._survey.complete:
            self._progress("Z3: looking for plays")
            prover.seek(list(self._open.values()))
        for key, group in self._open.items():
            if key in self._answers.given and not self._is_shown(key) and (proof := prover.with_spacer(group)):
                self._note(key, proof, group)
        self._cross_check()

    def _lookouts(self) -> list[Lookout]:
        return [lookout for lookout, _ in self._answers.all_lookouts(self._survey)]

    def _within_limits(self) -> bool:
        if self._system.program.start.faults or any(lookout.beyond for lookout in self._lookouts()):
            return False
        group = hazards.beyond_limits(self._system)
        outcome = self._prover.rule_out(group)
        proof = outcome if isinstance(outcome, Proof) else self._prover.with_spacer(group)
        if proof is None:
            self._open["limits", ""] = group
            self._answers.excuse = "Z3 cannot rule out that play goes beyond an `open` bound"
        else:
            self._limits = proof
        return proof is not None

    def _note(self, key: Key, outcome: Outcome, group: Sequence[Hazard] = ()) -> None:
        if isinstance(outcome, Proof):
            whole = self.proofs[key] = replace(outcome, goals=[*outcome.goals, *self._limits.goals])
            self._answers.given[key] = Answer(True, invariants=tuple(whole.invariants()), reasons=tuple(outcome.reasons()))
            return
        self._answers.given[key] = Answer(False, outcome.why, self._table(outcome))
        if group:
            self._open[key] = group

    def _table(self, outcome: Unproved) -> tuple[str, ...]:
        """The state that Z3 could not exclude, without the parts that play no role."""
        if outcome.moment is None:
            return ()
        places = self._system.program.board.places
        idle = {v.name for v, own in places.items() if all(outcome.slots.isdisjoint(p.slots) for p in own.values())}
        lines, keep = [], True
        for line in telling.situation(self._survey.machine, outcome.moment):
            keep = keep if line.startswith(" ") else not lines or line.partition(":")[0] not in idle
            lines += [line] * keep
        return tuple(lines)

    # ---- What is asked

    def _cases(self) -> Iterator[tuple[int, Property, int, tuple[Value, ...], str]]:
        for at, claim in enumerate(self._game.properties):
            for number, case in enumerate(claim.cases):
                yield at, claim, number, case, words.named(claim.name, case, claim.parameters)

    def _properties(self, only_possible: bool) -> Iterator[tuple[Key, Sequence[Hazard], Callable[[], Outcome]]]:
        system, prover, left = self._system, self._prover, _MOST_CASES
        lookouts = self._lookouts()
        for at, claim, number, case, name in sorted(self._cases(), key=lambda c: (c[1].kind, c[1].name)):
            watches = [lookout.watches[at] for lookout in lookouts]
            if any(number in watch.errors or number in watch.beyond for watch in watches):
                continue
            if claim.kind is PropertyKind.POSSIBLE and not self._survey.complete:
                if group := hazards.errors_in(system, claim, case, name):
                    self._answers.given["errors", name] = Answer(False, "Z3 was not asked")
                    yield ("errors", name), group, partial(prover.rule_out, group)
            wanted = claim.kind is PropertyKind.POSSIBLE or not (only_possible or claim.kind is PropertyKind.ALWAYS_POSSIBLE)
            if wanted and left and not any(number in watch.sightings for watch in watches):
                left -= 1
                group = hazards.of_property(system, claim, case, name)
                yield ("property", name), group, partial(prover.holds, claim, case, group)

    def _findings(self) -> Iterator[tuple[Key, Sequence[Hazard], Callable[[], Outcome]]]:
        for kind in _SAFETY:
            accepts = [accept.sites for accept in self._game.accepts if accept.kind is kind]
            if self._found(kind) and not accepts:
                continue
            group = hazards.of_finding(self._system, kind)
            if self._found(kind):
                sites = (step_sites(hazard.steps) | {self._system.name(hazard.location)} for hazard in group)
                group = [h for h, own in zip(group, sites, strict=True) if not any(each <= own for each in accepts)]
            key = ("others" if self._found(kind) else "finding", kind.value)
            yield key, group, partial(self._prover.rule_out, group)
        if not self._found(FindingKind.ENDLESS):
            yield ("finding", FindingKind.ENDLESS.value), (), self._prover.no_circle

    def _unused(self) -> Iterator[tuple[Key, Sequence[Hazard], Callable[[], Outcome]]]:
        reached = frozenset[Key]().union(*map(reached_by, self._lookouts()))
        for key in parts_of_game(self._game):
            if key not in reached:
                group = hazards.reaching(self._system, *key)
                yield key, group, partial(self._prover.rule_out, group)

    def _endings(self) -> None:
        """That there is no trap; and so, that what holds at every end is always possible."""
        if any(finding.trouble.stops for lookout in self._lookouts() for finding in lookout.findings.values()):
            return
        self._progress("Z3: trap")
        self._note(("finding", FindingKind.TRAP.value), ending := self._prover.no_trap())
        if not isinstance(ending, Proof):
            return
        for _, claim, _, case, name in self._cases():
            if claim.kind is PropertyKind.ALWAYS_POSSIBLE and not claim.seen:
                outcome = self._prover.rule_out(hazards.at_the_end(self._system, claim, case, name))
                if isinstance(outcome, Proof):
                    remarks = [*ending.remarks, f"`{name}` is true whenever the game is over"]
                    self._note(("property", name), Proof(self._system, [*ending.goals, *outcome.goals], remarks))

    # ---- What plays have shown

    def _found(self, kind: FindingKind) -> bool:
        return any(f.trouble.kind is kind for lookout in self._lookouts() for f in lookout.findings.values())

    def _is_shown(self, key: Key) -> bool:
        what, name = key
        if what == "finding":
            return self._found(FindingKind(name))
        if what in ("property", "errors"):
            at, number = next((at, number) for at, _, number, _, own in self._cases() if own == name)
            watches = [lookout.watches[at] for lookout in self._lookouts()]
            return any(number in w.errors or (what == "property" and number in w.sightings) for w in watches)
        return any(key in reached_by(lookout) for lookout in self._lookouts())

    def _cross_check(self) -> None:
        for key in self.proofs:
            if self._is_shown(key):
                raise InternalError(f"Z3 has ruled out what a play shows: {' '.join(key)}")

    def titles(self) -> dict[Key, str]:
        """What each proof is of."""
        return {key: NONE_FOUND[FindingKind(key[1])] if key[0] == "finding" else " ".join(key) for key in self.proofs}


def prove(survey: Survey, answers: Answers, seed: int, only_possible: bool, progress: Progress) -> Proving | None:
    try:
        if survey.program is None:
            raise Unsupported("the game is too large to write out")
        proving = Proving(survey, survey.program, answers, seed, progress)
        proving.run(only_possible)
    except Unsupported as reason:
        answers.excuse = f"Z3 cannot be asked, since {reason}"
        return None
    return proving

"""Putting to Z3 what search and random play have left open."""

from __future__ import annotations

import itertools
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from verifier.checks.exploration import Exploration
from verifier.checks.z3_results import Key, Z3Result, Z3Results, parts_of_game, reached_by
from verifier.errors import InternalError
from verifier.explore.monitor import Monitor
from verifier.explore.search import Progress
from verifier.interpreter import words
from verifier.kernel import Unsupported
from verifier.model.game import FindingKind, Property, PropertyKind, StepKind
from verifier.model.values import Value
from verifier.prove import hazards
from verifier.prove.hazards import Hazard
from verifier.prove.proofs import Proof
from verifier.prove.prover import Outcome, Prover, Unproved
from verifier.results import narration
from verifier.results.facts import Shortage
from verifier.results.places import Situation
from verifier.results.verdicts import Engine
from verifier.smt.lower import Program
from verifier.syntax.writing import write_atomically

_SAFETY = (
    FindingKind.GAP,
    FindingKind.CONFLICT,
    FindingKind.OPEN_CHOICE,
    FindingKind.CONTESTED,
    FindingKind.IMPOSSIBLE,
)
_MOST_CASES = 400
"""Cases of properties that are put to Z3 for one size."""

Task = tuple[Key, Sequence[Hazard], Callable[[], Outcome]]


class Proving:
    """It fills in `z3_results` as it goes, so that an interruption keeps what has been proved."""

    def __init__(
        self, exploration: Exploration, program: Program, z3_results: Z3Results, seed: int, progress: Progress
    ) -> None:
        self._exploration, self._z3_results, self._progress = exploration, z3_results, progress
        self._game = exploration.machine.game
        self._prover = Prover(program, exploration.machine, seed)
        self._system = self._prover.system
        self._limits = Proof(self._system, ())
        self._open: dict[Key, Sequence[Hazard]] = {}
        self.proofs: dict[Key, Proof] = {}

    def run(self, only_possible: bool) -> None:
        try:
            self._run(only_possible)
        except MemoryError:
            self._z3_results.shortages.add(Shortage.MEMORY)
        finally:
            if self._prover.stopped_by_clock:
                self._z3_results.shortages.add(Shortage.TIME)
        self._cross_check()

    def _run(self, only_possible: bool) -> None:
        self._progress("sampling plays to guess invariants from")
        prover, complete = self._prover, self._exploration.complete
        if not complete:
            self._z3_results.monitors += [(prover.sampled, Engine.RANDOM_PLAY), (prover.solved, Engine.Z3)]
        prover.sample()
        only_possible |= complete
        # What should never happen is first put to induction. What should is first looked for.
        expected = [*self._errors(), *([] if only_possible else [*self._properties(), *self._findings()])]
        hoped_for = dict(self._possibilities()) | dict([] if only_possible else self._unused())
        provable = self._within_limits()
        for key, group, attempt in expected:
            self._try(key, group, attempt if provable else None)
        if provable and not only_possible:
            self._endings()
        for key, group in hoped_for.items():
            self._try(key, group, partial(prover.out_of_reach, group, not complete) if provable else None)
        if self._open and not complete:
            self._progress("Z3: looking for plays")
            prover.seek(list(self._open.values()))
        for key, group in list(self._open.items()) if provable else ():
            if key in hoped_for and not complete and not self._is_shown(key):
                self._try(key, group, partial(prover.out_of_reach, group))
        for key, group in self._open.items() if provable else ():
            if not self._is_shown(key) and (outcome := prover.with_spacer(group)):
                self._note(key, outcome)

    def _try(self, key: Key, group: Sequence[Hazard], attempt: Callable[[], Outcome] | None) -> None:
        self._open.pop(key, None)
        if attempt:
            self._progress(f"Z3: {key[1]}")
            self._note(key, attempt())
        if group and key not in self.proofs:
            self._open[key] = group

    def _monitors(self) -> list[Monitor]:
        return [monitor for monitor, _ in self._z3_results.all_monitors(self._exploration)]

    def _within_limits(self) -> bool:
        if self._system.program.start.faults or any(monitor.beyond for monitor in self._monitors()):
            return False
        group = hazards.beyond_limits(self._system)
        outcome = self._prover.rule_out(group)
        proof = outcome if isinstance(outcome, Proof) else self._prover.with_spacer(group)
        if not isinstance(proof, Proof):
            self._open["limits", ""] = group
            self._z3_results.excuse = "Z3 cannot rule out that play goes beyond an `open` bound"
        else:
            self._limits = proof
        return isinstance(proof, Proof)

    def _note(self, key: Key, outcome: Outcome) -> None:
        if isinstance(outcome, Proof):
            whole = self.proofs[key] = replace(outcome, goals=[*outcome.goals, *self._limits.goals])
            self._z3_results.given[key] = Z3Result(
                True, invariants=tuple(whole.invariants()), reasons=tuple(outcome.reasons())
            )
            return
        self._z3_results.given[key] = Z3Result(False, outcome.why, self._table(outcome))

    def _table(self, outcome: Unproved) -> Situation | None:
        """The state that Z3 could not exclude, without the parts that play no role."""
        if outcome.moment is None:
            return None
        places = self._system.program.layout.places
        idle = {v.name for v, own in places.items() if all(outcome.slots.isdisjoint(p.slots) for p in own.values())}
        return narration.situation(self._exploration.machine, outcome.moment, without=idle)

    # ---- What is asked

    def _cases(self) -> Iterator[tuple[int, Property, int, tuple[Value, ...], str]]:
        for at, claim in enumerate(self._game.properties):
            for number, case in enumerate(claim.cases):
                yield at, claim, number, case, words.named(claim.name, case, claim.parameters)

    def _unsettled(self, *kinds: PropertyKind) -> Iterator[tuple[Property, tuple[Value, ...], str, bool]]:
        """The cases in which no play has shown an error, each with whether one has shown the case itself."""
        monitors = self._monitors()
        for at, claim, number, case, name in sorted(self._cases(), key=lambda each: each[1].name):
            watches = [monitor.watches[at] for monitor in monitors]
            if claim.kind in kinds and not any(number in w.errors or number in w.beyond for w in watches):
                yield claim, case, name, any(number in watch.witnesses for watch in watches)

    def _properties(self) -> Iterator[Task]:
        cases = (each for each in self._unsettled(PropertyKind.ALWAYS, PropertyKind.NEVER) if not each[3])
        for claim, case, name, _ in itertools.islice(cases, _MOST_CASES):
            group = hazards.of_property(self._system, claim, case, name)
            yield ("property", name), group, partial(self._prover.holds, claim, case, group)

    def _possibilities(self) -> Iterator[tuple[Key, Sequence[Hazard]]]:
        cases = (each for each in self._unsettled(PropertyKind.POSSIBLE) if not each[3])
        for claim, case, name, _ in itertools.islice(cases, _MOST_CASES):
            yield ("property", name), hazards.of_property(self._system, claim, case, name)

    def _errors(self) -> Iterator[Task]:
        """A play that shows a `possible` is not enough if another could meet an error in it."""
        for claim, case, name, _ in () if self._exploration.complete else self._unsettled(PropertyKind.POSSIBLE):
            if group := hazards.errors_in(self._system, claim, case, name):
                self._z3_results.given["errors", name] = Z3Result(False, "Z3 cannot rule one out")
                yield ("errors", name), group, partial(self._prover.rule_out, group)

    def _findings(self) -> Iterator[Task]:
        for kind in _SAFETY:
            accepts = [accept.sites for accept in self._game.accepts if accept.kind is kind]
            if self._found(kind) and not accepts:
                continue
            group = hazards.of_finding(self._system, kind)
            if self._found(kind):
                sites = map(self._sites, group)
                group = [h for h, own in zip(group, sites, strict=True) if not any(each <= own for each in accepts)]
            key = ("others" if self._found(kind) else "finding", kind.value)
            yield key, group, partial(self._prover.rule_out, group)
        if not self._found(FindingKind.ENDLESS):
            yield ("finding", FindingKind.ENDLESS.value), (), self._prover.no_circle

    def _sites(self, hazard: Hazard) -> set[str]:
        """What an `accept` could name to mean every finding of a hazard."""
        phase = self._system.name(hazard.location)
        return {phase, *(name for step in hazard.steps for name in (step.label, f"{phase}.{step.name}"))}

    def _unused(self) -> Iterator[tuple[Key, Sequence[Hazard]]]:
        reached = frozenset[Key]().union(*map(reached_by, self._monitors()))
        for key in parts_of_game(self._game):
            if key not in reached:
                yield key, hazards.reaching(self._system, *key)

    def _endings(self) -> None:
        """That there is no trap; and so, that what holds at every end is always possible."""
        no_fault = self.proofs.get(("finding", FindingKind.IMPOSSIBLE.value))
        if not no_fault or any(
            finding.trouble.stops for monitor in self._monitors() for finding in monitor.findings.values()
        ):
            return
        self._progress("Z3: trap")
        self._note(("finding", FindingKind.TRAP.value), ending := self._prover.no_trap(no_fault))
        if not isinstance(ending, Proof):
            return
        no_circle = self.proofs.get(("finding", FindingKind.ENDLESS.value))
        for _, claim, _, case, name in self._cases():
            # Just before a rule, play has yet to come to a position.
            at_a_rule = any(scope.step and scope.step.kind is StepKind.RULE for scope in claim.scopes)
            if claim.kind is PropertyKind.ALWAYS_POSSIBLE and not claim.seen and (no_circle or not at_a_rule):
                outcome = self._prover.rule_out(hazards.at_the_end(self._system, claim, case, name))
                if isinstance(outcome, Proof):
                    remarks = [*ending.remarks, f"`{name}` is true whenever the game is over"]
                    goals = [*ending.goals, *outcome.goals, *(no_circle.goals if no_circle and at_a_rule else ())]
                    self._note(("property", name), Proof(self._system, goals, remarks))

    # ---- What plays have shown

    def _found(self, kind: FindingKind) -> bool:
        return any(f.trouble.kind is kind for monitor in self._monitors() for f in monitor.findings.values())

    def _is_shown(self, key: Key) -> bool:
        what, name = key
        if what == "finding":
            return self._found(FindingKind(name))
        if what in ("property", "errors"):
            at, number = next((at, number) for at, _, number, _, own in self._cases() if own == name)
            watches = [monitor.watches[at] for monitor in self._monitors()]
            return any(number in w.errors or (what == "property" and number in w.witnesses) for w in watches)
        return any(key in reached_by(monitor) for monitor in self._monitors())

    def _cross_check(self) -> None:
        for key in self.proofs:
            if self._is_shown(key):
                raise InternalError(f"Z3 has ruled out what a play shows: {' '.join(key)}")

    def export(self, folder: Path, title: str) -> None:
        """One file for each proof."""
        for (what, name), proof in self.proofs.items():
            stem = file_name(name if what in ("finding", "property") else f"{what} {name}")
            stem = f"property-{stem}" if what == "property" else stem
            write_atomically(folder / f"{stem}.smt2", proof.smt(f"{title}: {what} {name}"))


def file_name(words: str) -> str:
    """`every_card(two_sixes)` as `every_card-two_sixes`, which every file system takes."""
    stem = re.sub(r"[^\w.=]+", "-", words.replace("-", "minus") if "(" in words else words).strip("-.")
    plain = len(stem) <= 80 and stem == stem.lower() and not re.search(r"[\[{]", words)
    return stem if plain else f"{stem[:80]}-{zlib.crc32(words.encode()):08x}"


def prove(
    exploration: Exploration,
    program: Program,
    z3_results: Z3Results,
    seed: int,
    only_possible: bool,
    progress: Progress,
) -> Proving | None:
    try:
        proving = Proving(exploration, program, z3_results, seed, progress)
        proving.run(only_possible)
    except Unsupported as reason:
        z3_results.excuse = f"Z3 cannot be asked, since {reason}"
        return None
    return proving

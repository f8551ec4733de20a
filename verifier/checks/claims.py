"""What Z3 is asked to prove: each check that no play has settled, and the proofs that it builds on."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.checks.exploration import Exploration
from verifier.checks.secrets.asking import MoveInDoubt
from verifier.checks.secrets.lookouts import Lookout
from verifier.checks.z3_results import Key, Z3Result, Z3Results, parts_of_game, reached_by
from verifier.errors import ticked
from verifier.explore.monitor import Monitor
from verifier.interpreter import words
from verifier.interpreter.operations import TooManyRules
from verifier.kernel import Unsupported
from verifier.model.game import FindingKind, Property, PropertyKind, StepKind
from verifier.model.values import Value
from verifier.prove import hazards
from verifier.prove.hazards import Hazard
from verifier.prove.leaks import of_leaks
from verifier.prove.proofs import Proof
from verifier.prove.prover import Outcome, Prover, Unproved
from verifier.smt import unknowns

_SAFETY = (
    FindingKind.GAP,
    FindingKind.CONFLICT,
    FindingKind.OPEN_CHOICE,
    FindingKind.CONTESTED,
    FindingKind.IMPOSSIBLE,
    FindingKind.LEAK,
)
TRAP = ("finding", FindingKind.TRAP.value)
STALL = ("finding", FindingKind.STALL.value)
PREMISES = (("finding", FindingKind.GAP.value), ("finding", FindingKind.IMPOSSIBLE.value))
"""What must be proved before any claim that play gets somewhere."""
LIMITS = ("limits", "")


@dataclass
class Claim:
    """That nothing in a group of hazards ever happens. They are written out when they are first asked for."""

    key: Key
    write_out: Callable[[], Sequence[Hazard]]
    prove: Callable[[Sequence[Hazard]], Outcome]
    hazards: Sequence[Hazard] | None = None
    ran_out: bool = True
    """Whether more work might decide it."""
    tries: int = 0
    is_going_well: bool = False
    """Whether the last of its tries that got anywhere has shown many things for each that failed."""

    @property
    def family(self) -> str:
        """Its name, without the arguments of a case."""
        return self.key[1].partition("(")[0]


class Claims:
    """It lists what is still to be proved. Whoever tries a claim enters it in `tried`, and its proof in `proved`."""

    def __init__(self, exploration: Exploration, z3_results: Z3Results, prover: Prover) -> None:
        self._exploration, self._z3_results, self._game = exploration, z3_results, exploration.machine.game
        self._prover, self._system = prover, prover.system
        self.tried: dict[Key, Claim] = {}
        self.proved: dict[Key, Proof] = {}

    def _cases(self) -> Iterator[tuple[int, Property, int, tuple[Value, ...], str]]:
        for at, claim in enumerate(self._game.properties):
            for number, case in enumerate(claim.cases):
                yield at, claim, number, case, words.named(claim.name, case, claim.parameters)

    def _unsettled(
        self, *kinds: PropertyKind, past_a_bound_too: bool = False
    ) -> Iterator[tuple[Property, tuple[Value, ...], str, bool]]:
        """The cases in which no play has shown an error, each with whether one has shown the case itself."""
        monitors = self._monitors()
        for at, claim, number, case, name in sorted(self._cases(), key=lambda each: each[1].name):
            watches = [monitor.watches[at] for monitor in monitors]
            is_beyond = not past_a_bound_too and any(number in watch.beyond for watch in watches)
            if claim.kind in kinds and not (is_beyond or any(number in watch.errors for watch in watches)):
                yield claim, case, name, any(number in watch.witnesses for watch in watches)

    def limits(self) -> Iterator[Claim]:
        if not self._system.program.start.faults and not self.is_shown(LIMITS):
            yield Claim(LIMITS, partial(hazards.beyond_limits, self._system), self._prover.rule_out)

    def properties(self) -> Iterator[Claim]:
        cases = (each for each in self._unsettled(PropertyKind.ALWAYS, PropertyKind.NEVER) if not each[3])
        for claim, case, name, _ in itertools.islice(cases, hazards.MOST_CASES):
            write_out = partial(hazards.of_property, self._system, claim, case, name)
            yield Claim(("property", name), write_out, self._prover.rule_out)

    def possibilities(self) -> Iterator[Claim]:
        cases = (each for each in self._unsettled(PropertyKind.POSSIBLE) if not each[3])
        for claim, case, name, _ in itertools.islice(cases, hazards.MOST_CASES):
            write_out = partial(hazards.of_property, self._system, claim, case, name)
            yield Claim(("property", name), write_out, self._prover.out_of_reach)

    def errors(self) -> Iterator[Claim]:
        """A play that shows a `possible` is not enough if another could meet an error in it."""
        cases = self._unsettled(PropertyKind.POSSIBLE, past_a_bound_too=True)
        for claim, case, name, _ in () if self._exploration.complete else cases:
            if unknowns.ways_to_fail(claim.condition):
                self._z3_results.given["errors", name] = Z3Result(False, "Z3 cannot rule one out")
                write_out = partial(hazards.errors_in, self._system, claim, case, name)
                yield Claim(("errors", name), write_out, self._prover.rule_out)

    def findings(self) -> Iterator[Claim]:
        for kind in (kind for kind in _SAFETY if kind is not FindingKind.LEAK or self._game.audiences):
            accepts = [accept.sites for accept in self._game.accepts if accept.kind is kind]
            if not self.found(kind):
                yield Claim(("finding", kind.value), partial(self._unaccepted, kind, []), self._prover.rule_out)
            elif accepts:
                yield Claim(("others", kind.value), partial(self._unaccepted, kind, accepts), self._prover.rule_out)
        if not self.found(FindingKind.ENDLESS):
            yield Claim(("finding", FindingKind.ENDLESS.value), list, lambda _: self._prover.no_circle())

    def _unaccepted(self, kind: FindingKind, accepts: Sequence[frozenset[str]]) -> list[Hazard]:
        group = of_leaks(self._system) if kind is FindingKind.LEAK else hazards.of_finding(self._system, kind)
        return [hazard for hazard in group if not any(sites <= self._sites(hazard) for sites in accepts)]

    def _sites(self, hazard: Hazard) -> set[str]:
        """What an `accept` could name to mean every finding of a hazard."""
        phase = self._system.name(hazard.location)
        return {phase, *(name for step in hazard.steps for name in (step.label, f"{phase}.{step.name}"))}

    def never_asked(self) -> Iterator[Claim]:
        """A move cannot betray that its player was asked, if it is never next after a secret has decided something."""
        for lookout in (each for each in self._game.properties if isinstance(each, Lookout)):
            if (doubt := lookout.asked) and ("property", lookout.name) not in self.proved:
                yield Claim(("asked", lookout.name), partial(self._ways_to_ask, doubt), self._prover.rule_out)

    def _ways_to_ask(self, doubt: MoveInDoubt) -> list[Hazard]:
        found = []
        for _, step, statement in doubt.forks:
            if step is None or statement is None:
                raise Unsupported("no one statement decides that the player is asked")
            found += hazards.by_way_of(self._system, step, statement, doubt.nearby)
        return found

    def unused(self) -> Iterator[Claim]:
        reached = frozenset[Key]().union(*map(reached_by, self._monitors()))
        for key in parts_of_game(self._game):
            if key not in reached:
                yield Claim(key, partial(hazards.reaching, self._system, *key), self._prover.out_of_reach)

    def endings(self) -> Iterator[Claim]:
        """The claims that play gets somewhere. They can be proved only once no play stops on its way."""
        premises = [self.proved.get(key) for key in PREMISES]
        found = [finding.violation for monitor in self._monitors() for finding in monitor.findings.values()]
        provers = {TRAP: self._prover.no_trap} | ({STALL: self._prover.always_ends} if self._game.always_ends else {})
        missing = [name for (_, name), proof in zip(PREMISES, premises, strict=True) if not proof]
        stops = [(violation.kind or FindingKind.IMPOSSIBLE).value for violation in found if violation.stops]
        if missing := missing or stops[:1]:
            names = (name for _, _, name, _ in self._unsettled(PropertyKind.ALWAYS_POSSIBLE))
            for key in (*provers, *(("property", name) for name in itertools.islice(names, hazards.MOST_CASES))):
                self._z3_results.given[key] = Z3Result(False, f"Z3 must first rule out {ticked(missing)}")
            return

        def given_no_stop(prove: Callable[[], Outcome], _: object) -> Outcome:
            outcome = prove()
            return outcome.with_goals_of(*filter(None, premises)) if isinstance(outcome, Proof) else outcome

        for key, prove in provers.items():
            if not (self.is_shown(key) or self.is_shown(TRAP)):
                yield Claim(key, list, partial(given_no_stop, prove))
        cases = self._unsettled(PropertyKind.ALWAYS_POSSIBLE)
        for claim, case, name, _ in itertools.islice(cases, hazards.MOST_CASES):
            within_reach = partial(self._always_possible, claim, case, name)
            yield Claim(("property", name), list, partial(given_no_stop, within_reach))

    def _always_possible(self, claim: Property, case: Sequence[Value], name: str) -> Outcome:
        prover, no_trap = self._prover, self.proved.get(TRAP)
        if (bindings := hazards.bindings(claim, case)) is None:
            return Unproved("Z3 cannot be asked of a condition that keeps arguments with so many values")
        # Just before a rule, play has yet to come to a position.
        at_a_rule = any(scope.step and scope.step.kind is StepKind.RULE for scope in claim.scopes)
        no_circle = self.proved.get(("finding", FindingKind.ENDLESS.value)) if at_a_rule else Proof()
        if not no_circle:
            return Unproved("Z3 must first rule out `endless`")
        endings = [each for bound in bindings for each in hazards.at_the_end(self._system, claim, bound, name)]
        if isinstance(at_the_end := prover.rule_out(endings), Unproved):
            may_hold_at_once = claim.scopes and not at_a_rule
            return (may_hold_at_once and self._holds_at_once(claim, case, bindings, name)) or at_the_end
        if no_trap:
            no_trap = replace(no_trap, remarks=[*no_trap.remarks, f"`{name}` is true whenever the game is over"])
            return no_trap.with_goals_of(at_the_end, no_circle)
        if TRAP in self.tried and self.tried[TRAP].ran_out:
            return Unproved("Z3 must first rule out `trap`", ran_out=True)
        proofs = []
        for bound in bindings:
            if isinstance(outcome := prover.always_possible(claim, bound, name), Unproved):
                return outcome
            proofs.append(outcome)
        return proofs[0].with_goals_of(*proofs, at_the_end, no_circle)

    def _holds_at_once(
        self, claim: Property, case: Sequence[Value], bindings: Sequence[hazards.Bound], name: str
    ) -> Proof | None:
        """A condition that is true in every position of its scope is within reach from there, however the game ends."""
        system = self._system
        errors = (each for bound in bindings for each in hazards.at_the_end(system, claim, bound, name, True))
        outcome = self._prover.rule_out([*hazards.of_property(system, claim, case, name), *errors])
        if isinstance(outcome, Unproved):
            return None
        return replace(outcome, remarks=[*outcome.remarks, f"`{name}` is already true wherever it is judged"])

    # ---- What plays have shown

    def found(self, kind: FindingKind) -> bool:
        return any(f.violation.kind is kind for monitor in self._monitors() for f in monitor.findings.values())

    def is_shown(self, key: Key) -> bool:
        what, name = key
        if key == LIMITS:
            faults = (monitor.beyond.violation.fault for monitor in self._monitors() if monitor.beyond)
            return any(not isinstance(fault, TooManyRules) for fault in faults)
        if what == "finding":
            return self.found(FindingKind(name))
        if what in ("property", "errors"):
            at, number = next((at, number) for at, _, number, _, own in self._cases() if own == name)
            watches = [monitor.watches[at] for monitor in self._monitors()]
            return any(number in w.errors or (what == "property" and number in w.witnesses) for w in watches)
        return any(key in reached_by(monitor) for monitor in self._monitors())

    def _monitors(self) -> list[Monitor]:
        return [monitor for monitor, _ in self._z3_results.all_monitors(self._exploration)]

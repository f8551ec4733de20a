"""Putting to Z3 what search and random play have left open."""

from __future__ import annotations

import itertools
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.checks.z3_results import ABOUT_THE_FUTURE, Key, Obstacle, Z3Result, Z3Results, parts_of_game, reached_by
from verifier.engines.choice import with_best_engine
from verifier.engines.engine import Interpreter, Task
from verifier.errors import InternalError, ticked
from verifier.explore.dead_ends import suspects
from verifier.explore.monitor import Monitor, Trace
from verifier.explore.search import Progress
from verifier.interpreter import words
from verifier.interpreter.operations import TooManyRules
from verifier.kernel import Unsupported, by_form
from verifier.kernel.overflow import might_pass_a_limit
from verifier.model.game import FindingKind, Property, PropertyKind, StepKind
from verifier.model.values import Value
from verifier.native import moments
from verifier.native.model import Model
from verifier.prove import hazards
from verifier.prove.excluding import Doubt
from verifier.prove.hazards import Hazard
from verifier.prove.leaks import of_leaks
from verifier.prove.proofs import Proof
from verifier.prove.prover import Outcome, Prover, Unproved
from verifier.results import narration
from verifier.results.facts import QuestionForAuthor, Shortage
from verifier.results.verdicts import Engine
from verifier.smt import unknowns
from verifier.smt.budget import SECOND, Budget, OutOfBudget
from verifier.smt.lower import Program
from verifier.smt.state import OVER
from verifier.syntax.writing import write_atomically

_SAFETY = (
    FindingKind.GAP,
    FindingKind.CONFLICT,
    FindingKind.OPEN_CHOICE,
    FindingKind.CONTESTED,
    FindingKind.IMPOSSIBLE,
    FindingKind.LEAK,
)
_TRAP = ("finding", FindingKind.TRAP.value)
_STALL = ("finding", FindingKind.STALL.value)
_PREMISES = (("finding", FindingKind.GAP.value), ("finding", FindingKind.IMPOSSIBLE.value))
"""What must be proved before any claim that play gets somewhere."""
_LIMITS = ("limits", "")
_FIRST_SHARE = 4 * SECOND
_LEAST_WORK_OF_A_TRY = SECOND / 100
_LEAST_SHARE, _FEW_CLAIMS = 2 * SECOND, 8
"""For another try at one of few claims. With less, it is cut off in the same question each time."""
_GLANCE = SECOND
"""For a first try at ruling out what is more likely to be true, and only rare."""
_FOR_ENDINGS = 12 * SECOND
"""Rankings take long to find. Other claims that have run out once seldom gain from so much more."""
_TO_SEE_THROUGH = 12 * SECOND
_SHOWN_FOR_A_FAILURE = 8
_FOR_PLAYS = 2 * SECOND
_FOR_TRAPS = 6 * SECOND
"""For all the positions together from which plays have not come to an end."""
_FOR_A_QUESTION = SECOND // 4
_MOST_OBSTACLES = 4
_MOST_QUESTIONS = 8


@dataclass
class _Claim:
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


class Proving:
    """It fills in `z3_results` as it goes, so that an interruption keeps what has been proved."""

    def __init__(self, exploration: Exploration, z3_results: Z3Results, effort: Effort, progress: Progress) -> None:
        self._exploration, self._z3_results, self._progress = exploration, z3_results, progress
        self._game, self._effort = exploration.machine.game, effort
        self._budget = Budget(effort.proving_scale, effort.proving_deadline)
        self._budget.spent += int(self._budget.total * (1 - exploration.left_after_compiling))
        self.prover = Prover(Program(self._game, self._budget), effort.seed)
        self._system = self.prover.system
        self._claims: dict[Key, _Claim] = {}
        self._doubts: dict[Key, Doubt] = {}
        self._doubts_looked_at, self._left_for_traps = 0, _FOR_TRAPS
        self._proved: dict[Key, Proof] = {}

    def run(self) -> None:
        self._guarded(self._run)

    def seek(self, origins: Sequence[Trace], keys: Collection[Key] | None = None, work: int = _FOR_PLAYS) -> None:
        """After `run`, has Z3 look for short plays from these positions to what is still open, or to some of it.

        That takes at most so much more work, before scaling. What it finds is in the monitors of `z3_results`.
        """
        self._budget.extend(work)
        self._budget.deadline = self._effort.deadline
        self._guarded(partial(self._seek, origins, keys, work))

    def obstacles(self) -> list[Obstacle]:
        """A few of those that stand in the way of what is still open."""
        given = self._z3_results.given
        found = (own.obstacle for key, own in given.items() if own.obstacle and not self._is_shown(key))
        return list(dict.fromkeys(found))[:_MOST_OBSTACLES]

    def look_for_trap(self) -> bool:
        """At positions from which plays have not come to an end. It may take work beyond the budget.

        Says whether it took more than `seek` would.
        """
        left_before = self._left_for_traps
        doubtful = self._exploration.sampled.cut_off[self._doubts_looked_at :]
        self._doubts_looked_at += len(doubtful)

        def work() -> None:
            for trace in () if self._found(FindingKind.TRAP) else suspects(self._exploration.machine, doubtful):
                if self._left_for_traps > 0 and not self._found(FindingKind.TRAP):
                    self._progress("Z3: can the game still end?")
                    budget, began = self._budget, self._budget.spent
                    if budget.left < self._left_for_traps * budget.scale:
                        budget.extend(self._left_for_traps)
                    if trap := self.prover.trap_at(trace, self._left_for_traps):
                        self._exploration.sampled.findings[FindingKind.TRAP, trap.phases] = trap
                    self._left_for_traps -= int((budget.spent - began) / budget.scale)

        self._guarded(work)
        return left_before - self._left_for_traps > _FOR_PLAYS

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except MemoryError:
            self._z3_results.shortages.add(Shortage.MEMORY)
        finally:
            if self.prover.solver.stopped_by_clock:
                self._z3_results.shortages.add(Shortage.TIME)
        self._cross_check()

    def _run(self) -> None:
        self._progress("sampling plays to guess invariants from")
        prover, complete = self.prover, self._exploration.complete
        if not complete:
            self._z3_results.monitors += [(prover.sampled, Engine.RANDOM_PLAY), (prover.solved, Engine.Z3)]
        prover.sample(self._compiled, self._effort.engine != "z3", self._exploration.frontiers)
        only_possible = self._effort.only_possible or complete
        # What should never happen is first put to induction. What should is first looked for.
        expected = [*self._limits(), *self._errors()]
        expected += [] if only_possible else [*self._properties(), *self._findings()]
        hoped_for = [*self._possibilities(), *([] if only_possible else self._unused())]
        hard: set[str] = set()
        for claim in expected:
            # The cases of one property are much alike.
            self._try(claim, _GLANCE / 2 if claim.family in hard else _FIRST_SHARE)
            hard |= {claim.family} if claim.ran_out else set()
        for claim in hoped_for:
            self._try(claim, _FIRST_SHARE if complete else min(_GLANCE, _FIRST_SHARE / len(hoped_for)))
        with self._leaving(_FOR_ENDINGS):
            self._try_again([claim for claim in expected if claim.ran_out], spare=0.25)
        endings = [] if only_possible else self._try_endings()
        if not (endings or only_possible):
            self._try_again([claim for claim in expected if claim.ran_out and claim.key in _PREMISES], spare=0.3)
            endings = self._try_endings()
        # An `always possible` mostly waits for `trap`, and then needs little. So it takes no share of that work.
        self._try_again([claim for claim in endings if claim.ran_out and claim.key in (_TRAP, _STALL)], spare=0.25)
        self._try_again([claim for claim in endings if claim.ran_out and claim.key not in (_TRAP, _STALL)], spare=0.25)
        self._try_again([claim for claim in expected if claim.ran_out and claim.tries <= 2], spare=0.25)
        if not complete:
            self._seek([None, *prover.farthest], None, _FOR_PLAYS)
        # No work need be kept for endings that have been tried.
        # The first `possible` gets most of it, since the others often fail for the same reason.
        for claim in self._open() if endings else ():
            if claim.ran_out and claim.key[0] == "property" and claim in hoped_for:
                self._try_again([claim], spare=0.25)
        with self._leaving(_FOR_ENDINGS):
            self._try_again([claim for claim in self._open() if claim.ran_out], spare=0)
            for claim in self._open():
                if claim.hazards and self._budget.left and (outcome := prover.with_spacer(claim.hazards)):
                    self._note(claim.key, outcome)
        if not (endings or only_possible):
            self._try_again([claim for claim in self._try_endings() if claim.ran_out], spare=0)
        if not only_possible:
            self._see_through(has_endings=bool(endings or self._premises_hold()))
        self._ask_the_author()

    def _see_through(self, has_endings: bool) -> None:
        """Gives work beyond the budget to the proofs that are only long. Most that run out would never end."""
        going_well = [claim for claim in self._open() if claim.ran_out and claim.is_going_well]
        if 0 < len(going_well) <= _FEW_CLAIMS:
            self._budget.extend(_TO_SEE_THROUGH)
        while going_well and len(going_well) <= _FEW_CLAIMS and not self._budget.is_used_up:
            claim, before = going_well.pop(0), self._budget.spent
            self._try(claim, _FIRST_SHARE)
            # One that only waits for another proof also counts as run out, but it would never use up the budget.
            has_worked = self._budget.spent - before >= _LEAST_WORK_OF_A_TRY * self._budget.scale
            if has_worked and claim.ran_out and claim.is_going_well:
                going_well.insert(0, claim)
            if not has_endings and (has_endings := self._premises_hold()):
                going_well += self._endings()

    def _premises_hold(self) -> bool:
        return all(key in self._proved for key in _PREMISES)

    def _leaving(self, work: int) -> AbstractContextManager[None]:
        """Inside this block, so much of the budget is left alone."""
        return self._budget.share(max(self._budget.left / self._budget.scale - work, 0))

    def _ask_the_author(self) -> None:
        """Adds a question to each state that stands in the way of a proof."""
        given, self._budget.deadline = self._z3_results.given, self._effort.deadline
        doubts = {own.key: self._doubts[own.key] for own in self._open() if own.key in self._doubts}
        for key, doubt in itertools.islice(doubts.items(), _MOST_QUESTIONS):
            self._budget.extend(_FOR_A_QUESTION)
            if condition := self.prover.what_is_odd(doubt):
                phase = None if doubt.hazard.location == OVER else self._system.name(doubt.hazard.location)
                given[key] = replace(given[key], question=QuestionForAuthor(phase, condition))

    def _compiled(self) -> Model | None:
        if self._effort.engine != "z3":
            return self._exploration.model if self._exploration.model and moments.can_be_compiled() else None
        interpreter = Interpreter(self._exploration.machine, Task(checking=True))
        return with_best_engine(interpreter, [moments.C_FILE], lambda engine: engine.model)

    def _try_endings(self) -> list[_Claim]:
        endings = list(self._endings())
        for claim in endings:
            self._try(claim, 2 * _FIRST_SHARE)
        return endings

    def _open(self) -> list[_Claim]:
        return [claim for key, claim in self._claims.items() if key not in self._proved and not self._is_shown(key)]

    def _try(self, claim: _Claim, share: float) -> None:
        def work() -> Outcome:
            if claim.hazards is None:
                claim.hazards = claim.write_out()
            return claim.prove(claim.hazards)

        self._progress(f"Z3: {claim.key[1] or 'open bounds'}")
        self._claims[claim.key] = claim
        claim.tries += 1
        before = self.prover.record
        outcome = self.prover.within(share, work)
        shown, failed = (new - old for old, new in zip(before, self.prover.record, strict=True))
        if shown or failed:
            claim.is_going_well = shown >= _SHOWN_FOR_A_FAILURE * failed
        claim.ran_out = isinstance(outcome, Unproved) and outcome.ran_out
        self._note(claim.key, outcome)

    def _try_again(self, claims: Sequence[_Claim], spare: float) -> None:
        """They share what is left of the budget, with `spare` more such shares kept back."""
        for done, claim in enumerate(sorted(claims, key=lambda claim: claim.tries)):
            if self._budget.left and not self._budget.is_used_up:
                share = self._budget.left / self._budget.scale / (len(claims) - done + spare)
                self._try(claim, max(share, _LEAST_SHARE if len(claims) <= _FEW_CLAIMS else 0))

    def _seek(self, origins: Sequence[Trace | None], keys: Collection[Key] | None, work: int) -> None:
        wanted = [claim.hazards for claim in self._open() if claim.hazards and (keys is None or claim.key in keys)]
        if wanted:
            self._progress("Z3: looking for plays")
            self.prover.seek(wanted, origins, work)

    def _monitors(self) -> list[Monitor]:
        return [monitor for monitor, _ in self._z3_results.all_monitors(self._exploration)]

    @property
    def proofs(self) -> dict[Key, Proof]:
        """Those that hold for every play. Each includes the proof that no play passes an `open` bound."""
        limits = self._proved.get(_LIMITS)
        own = {key: proof for key, proof in self._proved.items() if key != _LIMITS}
        return {key: proof.with_goals_of(limits) for key, proof in own.items()} if limits else {}

    def _note(self, key: Key, outcome: Outcome) -> None:
        given = self._z3_results.given
        if isinstance(outcome, Unproved):
            if key == _LIMITS and outcome.doubt:
                self._z3_results.bounds_doubted_in = self._system.name(outcome.doubt.hazard.location)
            if outcome.moment or not (key in given and given[key].obstacle):
                given[key] = self._unproved(outcome)
                self._doubts |= {key: outcome.doubt} if outcome.doubt else {}
            given[key] = replace(given[key], ran_out=outcome.ran_out)
            return
        self._proved[key] = outcome
        limits = self._proved.get(_LIMITS)
        if key[0] == "errors" and not outcome.goals:
            given.pop(key, None)  # It has no error in any state, within the bounds or beyond.
            del self._proved[key], self._claims[key]
            return
        bounds = "the `open` bounds" if self._game.manual.outline.has_open_bounds else "ruleproof's limits"
        for own, proof in self._proved.items() if key == _LIMITS else [(key, outcome)]:
            whole = proof.with_goals_of(limits or Proof())
            why = "" if limits else f"it holds in every play that stays within {bounds}"
            given[own] = Z3Result(
                bool(limits), why, None, tuple(whole.invariants()), tuple(proof.reasons()), within_bounds=not limits
            )

    def _unproved(self, outcome: Unproved) -> Z3Result:
        """With the state that Z3 could not exclude, but for the parts that play no role."""
        if outcome.moment is None or outcome.doubt is None:
            return Z3Result(False, outcome.why)
        machine, layout = self._exploration.machine, self._system.program.layout
        places = [
            p
            for p in words.places(machine)
            if not outcome.doubt.slots.isdisjoint(layout.places[p.variable][p.key].slots)
        ]
        idle = {variable.name for variable in self._game.variables} - {place.variable.name for place in places}
        table = narration.situation(machine, outcome.moment, without=idle)
        obstacle = Obstacle(outcome.moment, tuple(p.slot for p in places))
        return Z3Result(False, outcome.why, table, obstacle=obstacle, is_reached=outcome.doubt.is_reached)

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

    def _limits(self) -> Iterator[_Claim]:
        if not self._system.program.start.faults and not self._is_shown(_LIMITS):
            yield _Claim(_LIMITS, partial(hazards.beyond_limits, self._system), self.prover.rule_out)

    def _properties(self) -> Iterator[_Claim]:
        cases = (each for each in self._unsettled(PropertyKind.ALWAYS, PropertyKind.NEVER) if not each[3])
        for claim, case, name, _ in itertools.islice(cases, hazards.MOST_CASES):
            write_out = partial(hazards.of_property, self._system, claim, case, name)
            yield _Claim(("property", name), write_out, self.prover.rule_out)

    def _possibilities(self) -> Iterator[_Claim]:
        cases = (each for each in self._unsettled(PropertyKind.POSSIBLE) if not each[3])
        for claim, case, name, _ in itertools.islice(cases, hazards.MOST_CASES):
            write_out = partial(hazards.of_property, self._system, claim, case, name)
            yield _Claim(("property", name), write_out, self.prover.out_of_reach)

    def _errors(self) -> Iterator[_Claim]:
        """A play that shows a `possible` is not enough if another could meet an error in it."""
        for claim, case, name, _ in () if self._exploration.complete else self._unsettled(PropertyKind.POSSIBLE):
            if unknowns.ways_to_fail(claim.condition):
                self._z3_results.given["errors", name] = Z3Result(False, "Z3 cannot rule one out")
                write_out = partial(hazards.errors_in, self._system, claim, case, name)
                yield _Claim(("errors", name), write_out, self.prover.rule_out)

    def _findings(self) -> Iterator[_Claim]:
        for kind in (kind for kind in _SAFETY if kind is not FindingKind.LEAK or self._game.audiences):
            accepts = [accept.sites for accept in self._game.accepts if accept.kind is kind]
            if not self._found(kind):
                yield _Claim(("finding", kind.value), partial(self._unaccepted, kind, []), self.prover.rule_out)
            elif accepts:
                yield _Claim(("others", kind.value), partial(self._unaccepted, kind, accepts), self.prover.rule_out)
        if not self._found(FindingKind.ENDLESS):
            yield _Claim(("finding", FindingKind.ENDLESS.value), list, lambda _: self.prover.no_circle())

    def _unaccepted(self, kind: FindingKind, accepts: Sequence[frozenset[str]]) -> list[Hazard]:
        group = of_leaks(self._system) if kind is FindingKind.LEAK else hazards.of_finding(self._system, kind)
        return [hazard for hazard in group if not any(sites <= self._sites(hazard) for sites in accepts)]

    def _sites(self, hazard: Hazard) -> set[str]:
        """What an `accept` could name to mean every finding of a hazard."""
        phase = self._system.name(hazard.location)
        return {phase, *(name for step in hazard.steps for name in (step.label, f"{phase}.{step.name}"))}

    def _unused(self) -> Iterator[_Claim]:
        reached = frozenset[Key]().union(*map(reached_by, self._monitors()))
        for key in parts_of_game(self._game):
            if key not in reached:
                yield _Claim(key, partial(hazards.reaching, self._system, *key), self.prover.out_of_reach)

    def _endings(self) -> Iterator[_Claim]:
        """The claims that play gets somewhere. They can be proved only once no play stops on its way."""
        premises = [self._proved.get(key) for key in _PREMISES]
        found = [finding.violation for monitor in self._monitors() for finding in monitor.findings.values()]
        provers = {_TRAP: self.prover.no_trap} | ({_STALL: self.prover.always_ends} if self._game.always_ends else {})
        missing = [name for (_, name), proof in zip(_PREMISES, premises, strict=True) if not proof]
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
            if not (self._is_shown(key) or self._is_shown(_TRAP)):
                yield _Claim(key, list, partial(given_no_stop, prove))
        cases = self._unsettled(PropertyKind.ALWAYS_POSSIBLE)
        for claim, case, name, _ in itertools.islice(cases, hazards.MOST_CASES):
            within_reach = partial(self._always_possible, claim, case, name)
            yield _Claim(("property", name), list, partial(given_no_stop, within_reach))

    def _always_possible(self, claim: Property, case: Sequence[Value], name: str) -> Outcome:
        prover, no_trap = self.prover, self._proved.get(_TRAP)
        if (bindings := hazards.bindings(claim, case)) is None:
            return Unproved("Z3 cannot be asked of a condition that keeps arguments with so many values")
        # Just before a rule, play has yet to come to a position.
        at_a_rule = any(scope.step and scope.step.kind is StepKind.RULE for scope in claim.scopes)
        no_circle = self._proved.get(("finding", FindingKind.ENDLESS.value)) if at_a_rule else Proof()
        if not no_circle:
            return Unproved("Z3 must first rule out `endless`")
        endings = [each for bound in bindings for each in hazards.at_the_end(self._system, claim, bound, name)]
        if isinstance(at_the_end := prover.rule_out(endings), Unproved):
            return at_the_end
        if no_trap:
            no_trap = replace(no_trap, remarks=[*no_trap.remarks, f"`{name}` is true whenever the game is over"])
            return no_trap.with_goals_of(at_the_end, no_circle)
        if _TRAP in self._claims and self._claims[_TRAP].ran_out:
            return Unproved("Z3 must first rule out `trap`", ran_out=True)
        proofs = []
        for bound in bindings:
            if isinstance(outcome := prover.always_possible(claim, bound, name), Unproved):
                return outcome
            proofs.append(outcome)
        return proofs[0].with_goals_of(*proofs, at_the_end, no_circle)

    # ---- What plays have shown

    def _found(self, kind: FindingKind) -> bool:
        return any(f.violation.kind is kind for monitor in self._monitors() for f in monitor.findings.values())

    def _is_shown(self, key: Key) -> bool:
        what, name = key
        if key == _LIMITS:
            faults = (monitor.beyond.violation.fault for monitor in self._monitors() if monitor.beyond)
            return any(not isinstance(fault, TooManyRules) for fault in faults)
        if what == "finding":
            return self._found(FindingKind(name))
        if what in ("property", "errors"):
            at, number = next((at, number) for at, _, number, _, own in self._cases() if own == name)
            watches = [monitor.watches[at] for monitor in self._monitors()]
            return any(number in w.errors or (what == "property" and number in w.witnesses) for w in watches)
        return any(key in reached_by(monitor) for monitor in self._monitors())

    def _cross_check(self) -> None:
        for key in self._proved:
            # Rules may feed an `open` counter for ever, and yet not go round within its bound.
            if self._is_shown(key) and (_LIMITS in self._proved or key[1] not in ABOUT_THE_FUTURE):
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


def prepare(exploration: Exploration, z3_results: Z3Results, effort: Effort, progress: Progress) -> Proving | None:
    """None if Z3 cannot be asked at all."""
    if not might_pass_a_limit(game := exploration.machine.game):
        z3_results.by_form = {kind for kind in FindingKind if by_form.rules_out(game, kind)}
    try:
        return Proving(exploration, z3_results, effort, progress)
    except Unsupported as reason:
        z3_results.excuse = Z3Result(False, f"Z3 cannot be asked, since {reason}")
    except OutOfBudget as reason:
        z3_results.excuse = Z3Result(False, str(reason), ran_out=True)
    return None


def prove(exploration: Exploration, z3_results: Z3Results, effort: Effort, progress: Progress) -> Proving | None:
    if proving := prepare(exploration, z3_results, effort, progress):
        proving.run()
    return proving

"""Putting to Z3 what search and random play have left open: which claim is tried when, and with how much work."""

from __future__ import annotations

import itertools
import re
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from verifier.checks.claims import LIMITS, PREMISES, STALL, TRAP, Claim, Claims
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.checks.z3_results import ABOUT_THE_FUTURE, Key, Obstacle, Z3Result, Z3Results
from verifier.engines.choice import with_best_engine
from verifier.engines.engine import Interpreter, Task
from verifier.errors import InternalError
from verifier.explore.dead_ends import suspects
from verifier.explore.monitor import Trace
from verifier.explore.search import Progress
from verifier.interpreter import words
from verifier.kernel import Unsupported, by_form
from verifier.kernel.overflow import might_pass_a_limit
from verifier.model.game import FindingKind
from verifier.native import moments
from verifier.native.model import Model
from verifier.prove.excluding import Doubt
from verifier.prove.proofs import Proof
from verifier.prove.prover import Outcome, Prover, Unproved
from verifier.prove.scopes import scope_around
from verifier.results import narration
from verifier.results.facts import QuestionForAuthor, Shortage
from verifier.results.verdicts import Engine
from verifier.smt.budget import SECOND, Budget, OutOfBudget
from verifier.smt.lower import Program
from verifier.syntax.writing import write_atomically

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


class Proving:
    """It fills in `z3_results` as it goes, so that an interruption keeps what has been proved."""

    def __init__(self, exploration: Exploration, z3_results: Z3Results, effort: Effort, progress: Progress) -> None:
        self._exploration, self._z3_results, self._progress = exploration, z3_results, progress
        self._game, self._effort = exploration.machine.game, effort
        self._budget = Budget(effort.proving_scale, effort.proving_deadline)
        self._budget.spent += int(self._budget.total * (1 - exploration.left_after_compiling))
        self.prover = Prover(Program(self._game, self._budget), effort.seed)
        self._system = self.prover.system
        self.claims = Claims(exploration, z3_results, self.prover)
        self._doubts: dict[Key, Doubt] = {}
        self._doubts_looked_at, self._left_for_traps = 0, _FOR_TRAPS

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
        found = (own.obstacle for key, own in given.items() if own.obstacle and not self.claims.is_shown(key))
        return list(dict.fromkeys(found))[:_MOST_OBSTACLES]

    def look_for_trap(self) -> bool:
        """At positions from which plays have not come to an end. It may take work beyond the budget.

        Says whether it took more than `seek` would.
        """
        left_before = self._left_for_traps
        doubtful = self._exploration.sampled.cut_off[self._doubts_looked_at :]
        self._doubts_looked_at += len(doubtful)

        def work() -> None:
            for trace in () if self.claims.found(FindingKind.TRAP) else suspects(self._exploration.machine, doubtful):
                if self._left_for_traps > 0 and not self.claims.found(FindingKind.TRAP):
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
        expected = [*self.claims.limits(), *self.claims.errors()]
        expected += [] if only_possible else [*self.claims.properties(), *self.claims.findings()]
        hoped_for = [*self.claims.possibilities(), *([] if only_possible else self.claims.unused())]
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
            self._try_again([claim for claim in expected if claim.ran_out and claim.key in PREMISES], spare=0.3)
            endings = self._try_endings()
        # An `always possible` mostly waits for `trap`, and then needs little. So it takes no share of that work.
        self._try_again([claim for claim in endings if claim.ran_out and claim.key in (TRAP, STALL)], spare=0.25)
        self._try_again([claim for claim in endings if claim.ran_out and claim.key not in (TRAP, STALL)], spare=0.25)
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
            self._clear_moves_in_doubt()
        self._ask_the_author()

    def _clear_moves_in_doubt(self) -> None:
        """The first that stays in doubt leaves `leak` open. To get there is no fault, so no play is sought."""
        for claim in () if self.claims.found(FindingKind.LEAK) else self.claims.never_asked():
            self._budget.extend(_GLANCE)
            self._try(claim, _GLANCE)
            if claim.key not in self.claims.proved:
                del self.claims.tried[claim.key], self._z3_results.given[claim.key]
                return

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
                going_well += self.claims.endings()

    def _premises_hold(self) -> bool:
        return all(key in self.claims.proved for key in PREMISES)

    def _leaving(self, work: int) -> AbstractContextManager[None]:
        """Inside this block, so much of the budget is left alone."""
        return self._budget.share(max(self._budget.left / self._budget.scale - work, 0))

    def _ask_the_author(self) -> None:
        """Adds a question to each state that stands in the way of a proof."""
        given, self._budget.deadline = self._z3_results.given, self._effort.deadline
        doubts = {own.key: self._doubts[own.key] for own in self._open() if own.key in self._doubts}
        for key, doubt in itertools.islice(doubts.items(), _MOST_QUESTIONS):
            self._budget.extend(_FOR_A_QUESTION)
            scope = scope_around(self._system, doubt.hazard.location)
            if scope and (condition := self.prover.what_is_odd(doubt, scope)):
                given[key] = replace(given[key], question=QuestionForAuthor(scope.phase, condition, scope.step))

    def _compiled(self) -> Model | None:
        if self._effort.engine != "z3":
            return self._exploration.model if self._exploration.model and moments.can_be_compiled() else None
        interpreter = Interpreter(self._exploration.machine, Task(checking=True))
        return with_best_engine(interpreter, [moments.C_FILE], lambda engine: engine.model)

    def _try_endings(self) -> list[Claim]:
        endings = list(self.claims.endings())
        for claim in endings:
            self._try(claim, 2 * _FIRST_SHARE)
        return endings

    def _open(self) -> list[Claim]:
        return [
            claim
            for key, claim in self.claims.tried.items()
            if key not in self.claims.proved and not self.claims.is_shown(key)
        ]

    def _try(self, claim: Claim, share: float) -> None:
        def work() -> Outcome:
            if claim.hazards is None:
                claim.hazards = claim.write_out()
            return claim.prove(claim.hazards)

        self._progress(f"Z3: {claim.key[1] or 'open bounds'}")
        self.claims.tried[claim.key] = claim
        claim.tries += 1
        before = self.prover.record
        outcome = self.prover.within(share, work)
        shown, failed = (new - old for old, new in zip(before, self.prover.record, strict=True))
        if shown or failed:
            claim.is_going_well = shown >= _SHOWN_FOR_A_FAILURE * failed
        claim.ran_out = isinstance(outcome, Unproved) and outcome.ran_out
        self._note(claim.key, outcome)

    def _try_again(self, claims: Sequence[Claim], spare: float) -> None:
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

    @property
    def proofs(self) -> dict[Key, Proof]:
        """Those that hold for every play. Each includes the proof that no play passes an `open` bound."""
        limits = self.claims.proved.get(LIMITS)
        own = {key: proof for key, proof in self.claims.proved.items() if key != LIMITS}
        return {key: proof.with_goals_of(limits) for key, proof in own.items()} if limits else {}

    def _note(self, key: Key, outcome: Outcome) -> None:
        given = self._z3_results.given
        if isinstance(outcome, Unproved):
            if key == LIMITS and outcome.doubt:
                self._z3_results.bounds_doubted_in = self._system.name(outcome.doubt.hazard.location)
            if outcome.moment or not (key in given and given[key].obstacle):
                given[key] = self._unproved(outcome)
                self._doubts |= {key: outcome.doubt} if outcome.doubt else {}
            given[key] = replace(given[key], ran_out=outcome.ran_out)
            return
        self.claims.proved[key] = outcome
        limits = self.claims.proved.get(LIMITS)
        if key[0] == "errors" and not outcome.goals:
            given[key] = Z3Result(True, "")  # It has no error in any state, within the bounds or beyond.
            del self.claims.proved[key], self.claims.tried[key]
            return
        bounds = "the `open` bounds" if self._game.manual.outline.has_open_bounds else "ruleproof's limits"
        for own, proof in self.claims.proved.items() if key == LIMITS else [(key, outcome)]:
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

    def _cross_check(self) -> None:
        for key in self.claims.proved:
            # Rules may feed an `open` counter for ever, and yet not go round within its bound.
            if self.claims.is_shown(key) and (LIMITS in self.claims.proved or key[1] not in ABOUT_THE_FUTURE):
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

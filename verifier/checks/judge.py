"""From what was seen of one size to its verdicts. Every `proved` on findings and properties is given here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from verifier.checks import findings
from verifier.checks.exploration import Exploration
from verifier.checks.z3_results import Key, Z3Result, Z3Results, shortage_note
from verifier.engines.engine import Reachability
from verifier.errors import Span
from verifier.explore.monitor import ClaimMonitor, Finding, Trace, Witness
from verifier.explore.sample import shortened
from verifier.interpreter import reasons, words
from verifier.loading.rules import Variant
from verifier.model import effects, ir
from verifier.model.game import Accept, FindingKind, Game, Property, PropertyKind, StepKind
from verifier.results import narration
from verifier.results.verdicts import Engine, Location, Result, Shortage, Story, Verdict, blank_result

R = TypeVar("R")

AFTER_STOPS = " Some plays stop at a fault; mend those first."
_REASONS = 8


class Judge:
    def __init__(self, variant: Variant, exploration: Exploration, z3_results: Z3Results) -> None:
        self._variant = variant
        self._z3_results = z3_results
        self._monitors = z3_results.all_monitors(exploration)
        self._exploration = exploration
        self._game = variant.game
        self._machine = exploration.machine
        self._replayer = narration.Replayer(exploration.machine)
        self.complete = exploration.complete
        self.used_accepts: set[Accept] = set()
        self.decided: set[FindingKind] = set()
        """The kinds of finding of which every one has been seen."""
        self.shortages: set[Shortage] = set()

    def results(self) -> Iterator[Result]:
        for kind in findings.NONE_FOUND:
            yield from self._findings(kind)
        for at in range(len(self._game.properties)):
            yield from self._property([(monitor.watches[at], by) for monitor, by in self._monitors])

    @cached_property
    def _reach(self) -> Reachability | None:
        return None if self._exploration.interrupted or not self._exploration.positions else self._exploration.reach()

    @cached_property
    def _has_faulty_seen_by(self) -> bool:
        """An error in no step is in a `seen by`, unless it is in `start`, and then there is no position to see."""
        troubles = (finding.trouble for finding in self._exploration.searched.findings.values())
        return any(trouble.kind is FindingKind.IMPOSSIBLE and not trouble.steps for trouble in troubles)

    def _from_graph(self, ask: Callable[[Reachability], R], unknown: R) -> R:
        """What the graph of the search says, if there is one and memory is left for asking it."""
        try:
            return ask(self._reach) if self._reach else unknown
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
            return unknown

    def _blank(self, check: str) -> Result:
        exploration = self._exploration
        blank = blank_result(self._variant, check, exploration.covered)
        return replace(blank, by=Engine.RANDOM_PLAY) if exploration.at_random else blank

    def _undecided(self, blank: Result, seen: str, key: Key) -> Result:
        if beyond := next((monitor.beyond for monitor, _ in self._monitors if monitor.beyond), None):
            assert beyond.trouble.fault
            fault = beyond.trouble.fault
            return replace(blank, message=f"{seen}; not checked beyond {fault.span}, where {fault.message}")
        if self.complete and self._exploration.stopped:
            return replace(blank, message=f"{seen}, but some plays stop at a fault")
        if self.complete and self._exploration.searched.blind and self._has_faulty_seen_by:
            return replace(blank, message=f"{seen}, but a `seen by` cannot be worked out")
        if self.complete:
            why = "it was interrupted" if self._exploration.interrupted else "memory ran short"
            return replace(blank, message=f"{seen}, but {why} before all positions were looked at for this")
        message, z3_result = f"{seen} in what was covered", self._z3_results.given.get(key)
        shortage = shortage_note(self._z3_results.shortages)
        if not (z3_result and z3_result.table):
            why = z3_result.why if z3_result else self._z3_results.excuse
            return replace(blank, message=(f"{message}; {why}" if why else message) + shortage)
        doubt = f"Z3 cannot rule out a state in which {z3_result.why}"
        hint = "If play cannot get there, add an `always` that says why not: Z3 will prove it, and then use it."
        if key[1] == FindingKind.TRAP:
            hint += " If it can, give `progress` one more amount."
        message = f"{message}; {doubt}: {'; '.join(z3_result.table)}{shortage}"
        return replace(blank, message=message, story=Story(table=z3_result.table, details=(f"{doubt}.",), hint=hint))

    def _proved(self, blank: Result, z3_result: Z3Result, message: str) -> Result:
        covered = "every position, by induction" if z3_result.invariants else "every position"
        return replace(
            blank,
            verdict=Verdict.PROVED,
            by=Engine.Z3,
            covered=covered,
            message=message,
            invariants=z3_result.invariants,
        )

    def _shown(self, result: Result, trace: Trace, by: Engine, tell: bool = True) -> Result:
        """The result with the play to a moment, which has been replayed."""
        try:
            return self._with_play(result, trace, by, tell)
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
            return replace(result, by=by, message=f"{result.message} (there is too little memory to show the play)")

    def _with_play(self, result: Result, trace: Trace, by: Engine, tell: bool) -> Result:
        if by is not Engine.SEARCH and tell:
            trace = shortened(self._machine, trace)
        replayed = self._replayer.confirm(trace)
        result = replace(result, by=by, play=replayed.play, shortest=by is Engine.SEARCH)
        at = trace.moment or (trace.parent and trace.parent.moment)
        if not tell:
            return result
        table = narration.situation(self._machine, at) if at else ()
        return replace(
            result, story=replace(result.story, beats=narration.beats(self._machine, replayed.events), table=table)
        )

    # ---- Findings

    def _findings(self, kind: FindingKind) -> Iterator[Result]:
        exploration, blank = self._exploration, self._blank(kind.value)
        found = {key: (each, by) for monitor, by in self._monitors[::-1] for key, each in monitor.findings.items()}
        own = [pair for pair in found.values() if pair[0].trouble.kind is kind]
        decided = self.complete

        if kind is FindingKind.IMPOSSIBLE and exploration.searched.blind:
            # Some `seen by` was not worked out: it has an error, it passes an `open` bound, or it was never tried.
            decided = decided and self._has_faulty_seen_by and not exploration.searched.beyond
        if kind is FindingKind.LEAK:
            decided = decided and not exploration.searched.blind
            if not self._game.audiences or (not decided and moves_ignore_secrets(self._game)):
                self.decided.add(kind)
                yield replace(
                    blank,
                    verdict=Verdict.PROVED,
                    by=Engine.ANALYSIS,
                    covered="every position",
                    message="no move depends on a secret" if self._game.audiences else "the game has no secrets",
                )
                return
        if kind is FindingKind.TRAP:
            traps, all_can_end = self._from_graph(lambda graph: graph.traps(), (list[Finding](), False))
            own = [(trap, Engine.SEARCH) for trap in traps]
            stops = any(finding.trouble.stops for finding, _ in found.values())
            decided = decided and bool(exploration.positions) and (all_can_end or (bool(own) and not stops))
            if not stops and not has_an_end(self._game):
                self.decided.add(kind)
                yield self._no_end(blank)
                return

        key = ("others" if own else "finding", kind.value)
        proof = self._z3_results.proof(key)
        if decided or (proof and not own):
            self.decided.add(kind)
        results = [self._finding(blank, finding, by) for finding, by in own]
        yield from results
        if not results and decided:
            yield replace(blank, verdict=Verdict.PROVED, message=findings.NONE_FOUND[kind])
        elif not results and proof:
            yield self._proved(blank, proof, findings.NONE_FOUND[kind])
        elif not (decided or proof) and all(result.verdict is Verdict.ACCEPTED for result in results):
            yield self._undecided(blank, "no other was found" if results else "none was found", key)

    def _finding(self, blank: Result, finding: Finding, by: Engine) -> Result:
        account = findings.account(self._machine, finding)
        result = replace(
            blank,
            verdict=Verdict.FAILED,
            message=account.message,
            where=tuple(map(Location.of, account.where)),
            steps=tuple(dict.fromkeys(step.label for step in finding.trouble.steps)),
            other_play=self._replayer.confirm(finding.other).play if finding.other else None,
            story=Story(details=account.details, hint=account.hint, question=account.question),
        )
        return self._accepted(self._shown(result, finding.trace, by), findings.sites(self._machine, finding))

    def _no_end(self, blank: Result) -> Result:
        result = replace(
            blank,
            verdict=Verdict.FAILED,
            by=Engine.ANALYSIS,
            message="the game can never end: no step has an `end`",
            where=(Location.of(self._game.start.span),),
            play=(),
            shortest=True,
            story=Story(
                hint="Add a rule with `end with winner ...`, `end with shared winners ...` or `end with no winner`."
            ),
        )
        steps = {step.label for phase in self._game.phases for step in phase.steps}
        return self._accepted(result, steps | {phase.head.name for phase in self._game.phases})

    def _accepted(self, result: Result, sites: set[str]) -> Result:
        accepts = [accept for accept in self._game.accepts if accept.kind == result.check and accept.sites <= sites]
        self.used_accepts.update(accepts)
        if not accepts:
            return result
        return replace(result, verdict=Verdict.ACCEPTED, message=f"{result.message}. Accepted: {accepts[0].reason}")

    # ---- Properties

    def _property(self, watches: Sequence[tuple[ClaimMonitor, Engine]]) -> Iterator[Result]:
        searched = watches[0][0]
        claim = searched.property
        everywhere = set(range(len(claim.cases)))
        if claim.kind is PropertyKind.ALWAYS_POSSIBLE:
            everywhere = self._from_graph(lambda graph: graph.always_possible(searched), set[int]())
        for number, case in enumerate(claim.cases):
            name = words.named(claim.name, case, claim.parameters)
            blank = replace(self._blank(claim.kind.value), name=name, where=(Location.of(claim.span),))
            errors = [(watch.errors[number], by) for watch, by in watches if number in watch.errors]
            witnesses = [(watch.witnesses[number], by) for watch, by in watches if number in watch.witnesses]
            beyond = next((watch.beyond[number] for watch, _ in watches if number in watch.beyond), None)
            proof, doubt = self._z3_results.proof(("property", name)), self._z3_results.given.get(("errors", name))
            searched_out = self.complete and number in everywhere
            if errors or (witnesses and claim.kind is not PropertyKind.POSSIBLE):
                witness, by = (errors or witnesses)[0]
                yield self._shown(self._broken(blank, claim, number, witness), witness.trace, by)
            elif witnesses and doubt and not doubt.ruled_out:
                yield self._undecided(blank, "a play shows it, and it has no error", ("errors", name))
            elif witnesses:
                witnessed = replace(blank, verdict=Verdict.PROVED, message="this play shows it")
                yield self._shown(witnessed, witnesses[0][0].trace, witnesses[0][1], tell=False)
            elif beyond:
                yield replace(blank, message=f"not checked beyond {beyond.span}, where {beyond.message}")
            elif not (searched_out or proof):
                seen = "no play shows it" if claim.kind is PropertyKind.POSSIBLE else "no play breaks it"
                yield self._undecided(blank, seen, ("property", name))
            elif claim.kind is PropertyKind.POSSIBLE:
                yield self._out_of_reach(self._proved(blank, proof, "") if proof and not searched_out else blank, proof)
            elif proof and not searched_out:
                yield self._proved(blank, proof, "it holds")
            else:
                message = "it holds" if searched.reached else "it holds only because no play reaches its scope"
                yield replace(blank, verdict=Verdict.PROVED, message=message)

    def _out_of_reach(self, blank: Result, proof: Z3Result | None) -> Result:
        hint = "Change the rules so that it can happen, or the property if it asks too much."
        stops = any(finding.trouble.stops for monitor, _ in self._monitors for finding in monitor.findings.values())
        hint += AFTER_STOPS * (self._exploration.stopped or stops)
        message, details = f"no play leads to `{blank.name}`", []
        if proof and proof.reasons:
            more = [f"and {len(proof.reasons) - _REASONS} more, which `--explain` prints"] * (
                len(proof.reasons) > _REASONS
            )
            details = ["It cannot be done, because these hold in every game:"]
            details += [f"  {reason}" for reason in (*proof.reasons[:_REASONS], *more)]
        elif proof:
            details = ["It cannot be done: the rules and the property contradict each other, whatever is on the table."]
        story = Story(details=tuple(details), hint=hint)
        invariants, reasons_ = (proof.invariants, proof.reasons) if proof else ((), ())
        return replace(
            blank, verdict=Verdict.FAILED, message=message, story=story, invariants=invariants, reasons=reasons_
        )

    def _broken(self, blank: Result, claim: Property, number: int, witness: Witness) -> Result:
        moment, machine = witness.trace.moment, self._machine
        assert moment
        bound = dict(zip((*claim.parameters, *claim.seen), (*claim.cases[number], *witness.seen), strict=True))
        when = f"Just before {words.call(witness.instance)}" if witness.instance else "Here"
        hint = "Mend the rules that lead here, or the property if it asks too much."
        where: tuple[Span, ...] = ()
        if witness.fault:
            message, detail = f"`{blank.name}` cannot be worked out", witness.fault.message
            hint = "Guard that part with `and` or `if`, or say where the property applies with `in` or `at`."
            where = (witness.fault.span,) if witness.fault.span.line != claim.span.line else ()
        elif claim.kind is PropertyKind.ALWAYS:
            message, detail = (
                f"`{blank.name}` does not hold",
                reasons.why_false(machine, claim.condition, moment, bound),
            )
        elif claim.kind is PropertyKind.NEVER:
            message, detail = f"`{blank.name}` happens", reasons.values_in(machine, claim.condition, moment, bound)
        else:
            message, detail = f"`{blank.name}` is no longer possible", "no play leads to it any more"
        story = Story(details=(f"{when} {detail}.",) if detail else (), hint=hint)
        return replace(
            blank, verdict=Verdict.FAILED, message=message, where=(*blank.where, *map(Location.of, where)), story=story
        )


def has_an_end(game: Game) -> bool:
    exits = (way for phase in game.phases for step in phase.steps for way in effects.exits(step.body))
    return any(isinstance(way, ir.End) for way in exits)


def moves_ignore_secrets(game: Game) -> bool:
    """Whether all that decides a player's options is in plain sight. That a `once` rule has happened may not be."""
    for phase in game.phases:
        for step in phase.steps if any(step.by or step.each for step in phase.steps) else ():
            head = (*(parameter.source for parameter in step.parameters), step.when, step.by, step.weight)
            if effects.reads_secret(head) or (step.once and step.kind is StepKind.RULE):
                return False
    return True

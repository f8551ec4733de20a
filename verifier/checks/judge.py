"""From what was seen of one size to its verdicts. Every `proved` on findings and properties is given here."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from verifier.checks import findings
from verifier.checks.exploration import Exploration
from verifier.checks.secrets import declining
from verifier.checks.secrets.lookouts import Lookout, Risk
from verifier.checks.secrets.review import Sighting, sightings
from verifier.checks.z3_results import ABOUT_THE_FUTURE, Key, Z3Result, Z3Results
from verifier.engines.engine import Reachability
from verifier.explore import dead_ends
from verifier.explore.monitor import ClaimMonitor, Finding, Monitor, Trace, Witness
from verifier.interpreter import reasons, words
from verifier.loading.rules import Variant
from verifier.model import effects, ir
from verifier.model.game import Accept, FindingKind, Game, Property, PropertyKind, StepKind
from verifier.results import facts, narration
from verifier.results.extents import Whole
from verifier.results.facts import CutShort, Shortage, Simple
from verifier.results.places import Location, Quote
from verifier.results.verdicts import Engine, Result, Story, Verdict, blank_result

R = TypeVar("R")

_OF_ONE_SIZE = [kind for kind in FindingKind if kind not in (FindingKind.UNUSED, FindingKind.UNCLEAR)]
"""The other two are judged across sizes, and by comparing readings."""
_FORKS = (FindingKind.CONFLICT, FindingKind.OPEN_CHOICE, FindingKind.CONTESTED)


class Judge:
    def __init__(
        self, variant: Variant, exploration: Exploration, z3_results: Z3Results, with_plays: bool = True
    ) -> None:
        self._variant, self._with_plays = variant, with_plays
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
        for kind in _OF_ONE_SIZE:
            if kind is FindingKind.LEAK:
                yield from self._leaks()
            elif kind is not FindingKind.STALL or self._game.always_ends:
                yield from self._findings(kind)
        for at, claim in enumerate(self._game.properties):
            if not isinstance(claim, Lookout):
                results = self._property([(monitor.watches[at], by) for monitor, by in self._monitors])
                yield from (self._with_steps(claim, *each) for each in enumerate(results)) if claim.sight else results

    def shown_by(self, monitor: Monitor, by: Engine, known: set[Hashable]) -> Iterator[Result]:
        """The findings and broken properties that a monitor has seen. Each is noted in `known`, and given only once."""
        for key, finding in monitor.findings.items():
            if key not in known:
                known.add(key)
                yield self._finding(self._blank(str(finding.violation.kind)), finding, by)
        for watch in monitor.watches:
            claim = watch.property
            if isinstance(claim, Lookout):
                continue
            witnesses = watch.errors if claim.kind is PropertyKind.POSSIBLE else watch.witnesses | watch.errors
            if witnesses and claim not in known:
                known.add(claim)
                number, witness = next(iter(witnesses.items()))
                yield self._shown(
                    self._broken(self._blank_case(claim, number), claim, number, witness), witness.trace, by
                )
        for seen in sightings([(monitor, by)]):
            if seen.lookout not in known and (leak := self._exploration.leak_review.leak(seen)):
                known.add(seen.lookout)
                yield self._finding(self._blank(FindingKind.LEAK), leak.finding, leak.by, leak.fact)

    def shown_by_the_graph(self, known: set[Hashable]) -> Iterator[Result]:
        """The same for traps and stalls."""
        for kind in (FindingKind.TRAP, *([FindingKind.STALL] if self._game.always_ends else [])):
            if kind not in known:
                known.add(kind)
                yield from self._findings(kind)

    @property
    def some_plays_stop(self) -> bool:
        found = (finding for monitor, _ in self._monitors for finding in monitor.findings.values())
        return self._exploration.stopped or any(finding.violation.stops for finding in found)

    @cached_property
    def _reach(self) -> Reachability | None:
        return None if self._exploration.interrupted or not self._exploration.positions else self._exploration.reach()

    @cached_property
    def _has_faulty_seen_by(self) -> bool:
        """An error in no step is in a `seen by`, unless it is in `start`, and then there is no position to see."""
        violations = (finding.violation for finding in self._exploration.searched.findings.values())
        return any(violation.kind is FindingKind.IMPOSSIBLE and not violation.steps for violation in violations)

    def _from_graph(self, ask: Callable[[Reachability], R], unknown: R) -> R:
        """What the graph of the search says, if there is one and memory is left for asking it."""
        try:
            return ask(self._reach) if self._reach else unknown
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
            return unknown

    def _blank(self, check: str) -> Result:
        exploration = self._exploration
        blank = blank_result(self._variant, check, exploration.extent)
        return replace(blank, by=Engine.RANDOM_PLAY) if exploration.at_random else blank

    def _blank_case(self, claim: Property, number: int) -> Result:
        name = words.named(claim.name, claim.cases[number], claim.parameters)
        bound = dict(zip(claim.parameters, claim.cases[number], strict=True))
        quote = Quote(name, words.sentence(self._machine, claim.notes, self._machine.frame.blank, bound))
        return replace(self._blank(claim.kind.value), name=name, where=(Location.of(claim.span),), quotes=(quote,))

    def _undecided(self, blank: Result, key: Key, in_part: bool = False) -> Result:
        holds, has_open_bounds = self._holds_within_bounds(blank, key), self._game.manual.outline.has_open_bounds
        fact = facts.NotSeen(self._obstacle(key), in_part, holds, self._suspicion(blank), has_open_bounds)
        return replace(blank, fact=fact._replace(bounds_doubted_in=self._z3_results.bounds_doubted_in))

    def _holds_within_bounds(self, blank: Result, key: Key) -> bool:
        exploration, by_z3 = self._exploration, self._z3_results.given.get(key)
        if blank.check in (*ABOUT_THE_FUTURE, PropertyKind.POSSIBLE, PropertyKind.ALWAYS_POSSIBLE):
            return False
        is_blind = exploration.searched.blind and blank.check in (FindingKind.LEAK, FindingKind.IMPOSSIBLE)
        by_search = exploration.exhausted and not (self.complete or exploration.interrupted or is_blind)
        by_search = by_search and bool(exploration.searched.beyond) and not exploration.searched.has_met_a_limit
        return by_search or bool(by_z3 and by_z3.within_bounds)

    def _suspicion(self, blank: Result) -> facts.CutOff | facts.InExample | None:
        exploration = self._exploration
        if blank.check == FindingKind.TRAP and (exploration.sampled.cut_off or exploration.sampled.has_long_cut_off):
            counts, doubtful = exploration.counts, exploration.sampled.cut_off
            count = counts.cut_off if counts.finished else max(counts.games - 1, 1)
            phases = dead_ends.phases_after(self._game, doubtful[0]) if doubtful else ()
            return facts.CutOff(count, counts.games, phases)
        title = exploration.leads.suspected.get(blank.subject)
        return facts.InExample(title) if title else None

    @property
    def _beyond(self) -> Finding | None:
        """A play that passes an `open` bound or a limit."""
        return next((monitor.beyond for monitor, _ in self._monitors if monitor.beyond), None)

    def _obstacle(self, key: Key) -> facts.Beyond | facts.Unproved | CutShort:
        if beyond := self._beyond:
            assert beyond.violation.fault
            return facts.Beyond(Location.of(beyond.violation.fault.span), beyond.violation.fault.message)
        if not self.complete:
            own = self._z3_results.given.get(key) or self._z3_results.excuse
            shortages = frozenset(self._z3_results.shortages)
            return facts.Unproved(own.why, own.table, shortages, own.question, own.is_reached, own.ran_out)
        if self._exploration.stopped:
            return CutShort.PLAYS_STOP
        if key[1] == FindingKind.STALL and not (self._exploration.interrupted or self.shortages):
            return CutShort.ACCEPTED_STALL if key[0] == "others" else CutShort.PLAY_FORKS
        if self._exploration.searched.blind and self._has_faulty_seen_by:
            return CutShort.FAULTY_SEEN_BY
        return CutShort.INTERRUPTED if self._exploration.interrupted else CutShort.MEMORY

    def _proved(self, blank: Result, proof: Z3Result, fact: Simple) -> Result:
        extent = Whole.POSITIONS_BY_INDUCTION if proof.invariants else Whole.POSITIONS
        return replace(
            blank, verdict=Verdict.PROVED, by=Engine.Z3, extent=extent, fact=fact, invariants=proof.invariants
        )

    def _shown(self, result: Result, trace: Trace, by: Engine) -> Result:
        try:
            return result if not self._with_plays else findings.with_play(result, self._replayer, trace, by)
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
            return replace(result, by=by, story=Story(too_large=True))

    # ---- Findings

    def _findings(self, kind: FindingKind) -> Iterator[Result]:
        exploration, blank = self._exploration, self._blank(kind.value)
        found = {key: (each, by) for monitor, by in self._monitors[::-1] for key, each in monitor.findings.items()}
        own = [pair for pair in found.values() if pair[0].violation.kind is kind]
        decided = self.complete

        if kind is FindingKind.IMPOSSIBLE and exploration.searched.blind:
            # Some `seen by` was not worked out: it has an error, it passes an `open` bound, or it was never tried.
            decided = decided and self._has_faulty_seen_by and not exploration.searched.beyond
        if kind is FindingKind.LEAK:
            decided = decided and not exploration.searched.blind
            if not self._game.audiences or (not decided and moves_ignore_secrets(self._game)):
                self.decided.add(kind)
                fact = Simple.NO_MOVE_READS_A_SECRET if self._game.audiences else Simple.NO_SECRETS
                yield replace(blank, verdict=Verdict.PROVED, by=Engine.ANALYSIS, extent=Whole.POSITIONS, fact=fact)
                return
        if kind is FindingKind.TRAP:
            traps, all_can_end = self._from_graph(lambda graph: graph.traps(), (list[Finding](), False))
            own = [(trap, Engine.SEARCH) for trap in traps] or own
            stops = any(finding.violation.stops for finding, _ in found.values())
            decided = decided and bool(exploration.positions) and (all_can_end or (bool(traps) and not stops))
            accepts_some = any(accept.kind is kind and accept.sites for accept in self._game.accepts)
            if not (stops or accepts_some or has_an_end(self._game)):
                self.decided.add(kind)
                yield self._no_end(blank)
                return
        if kind is FindingKind.STALL:
            unknown: tuple[Finding | None, bool] = (None, False)
            stall, is_known = self._from_graph(lambda graph: (graph.stall(), True), unknown)
            own = [(stall, Engine.SEARCH)] if stall else own
            # The graph does not tell a choice that is open from an outcome of chance.
            is_clear = not any(each.violation.kind in _FORKS for each, _ in found.values())
            decided = decided and is_known and not stall and is_clear and not exploration.stopped

        key = ("others" if own else "finding", kind.value)
        proof = self._z3_results.proof(key)
        is_ruled_out_by_form = kind in self._z3_results.by_form and not (own or decided or proof or self._beyond)
        if decided or (proof and not own) or is_ruled_out_by_form:
            self.decided.add(kind)
        results = [self._finding(blank, finding, by) for finding, by in own]
        yield from results
        if not results and decided:
            yield replace(blank, verdict=Verdict.PROVED, fact=Simple.NO_FINDING)
        elif not results and proof:
            yield self._proved(blank, proof, Simple.NO_FINDING)
        elif is_ruled_out_by_form:
            fact = Simple.NO_FINDING
            yield replace(blank, verdict=Verdict.PROVED, by=Engine.ANALYSIS, extent=Whole.POSITIONS, fact=fact)
        elif not (decided or proof) and all(result.verdict is Verdict.ACCEPTED for result in results):
            yield self._undecided(blank, key, in_part=bool(results))

    def _finding(self, blank: Result, finding: Finding, by: Engine, fact: facts.Finding | None = None) -> Result:
        result = findings.failed(blank, self._replayer, finding, fact)
        return self._accepted(self._shown(result, finding.trace, by), findings.sites(self._machine, finding))

    def _no_end(self, blank: Result) -> Result:
        result = replace(
            blank,
            verdict=Verdict.FAILED,
            by=Engine.ANALYSIS,
            fact=Simple.NO_END,
            where=(Location.of(self._game.start.span),),
            play=(),
            shortest=True,
        )
        return self._accepted(result, set())

    def _accepted(self, result: Result, sites: set[str]) -> Result:
        accepts = [accept for accept in self._game.accepts if accept.kind == result.check and accept.sites <= sites]
        self.used_accepts.update(accepts)
        return replace(result, verdict=Verdict.ACCEPTED, accepted_because=accepts[0].reason) if accepts else result

    # ---- Secrets

    def _leaks(self) -> Iterator[Result]:
        """Those by the moves on offer, and those that the lookouts are for."""
        review, blank = self._exploration.leak_review, self._blank(FindingKind.LEAK)
        by_moves, every = list(self._findings(FindingKind.LEAK)), list(sightings(self._monitors))
        if self.complete and self._exploration.positions <= declining.MOST_POSITIONS:
            review.look_at_all(every)
        leaks = {seen.name: leak for seen in every if (leak := review.leak(seen))}
        # A step that is written outside phases has a lookout in each.
        once = {
            (leak.finding.violation.identity(self._game), type(leak.fact)): leak for leak in reversed(leaks.values())
        }
        results = [self._finding(blank, leak.finding, leak.by, leak.fact) for leak in reversed(once.values())]
        results += [result for result in by_moves if result.verdict in (Verdict.FAILED, Verdict.ACCEPTED)]
        yield from results
        accepts = [accept for accept in self._game.accepts if accept.kind is FindingKind.LEAK]
        open_ = [seen for seen in every if seen.name not in leaks and not self._is_ruled_out(seen)]
        if open_:
            self.decided.discard(FindingKind.LEAK)
        doubts = [seen for seen in open_ if not any(a.sites <= seen.lookout.step.sites for a in accepts)]
        if any(result.verdict is Verdict.FAILED for result in results):
            return
        verdict = next((each for each in by_moves if each.verdict in (Verdict.PROVED, Verdict.UNDECIDED)), None)
        if verdict and verdict.verdict is Verdict.UNDECIDED:
            yield self._given_lookouts(verdict, open_)
        elif doubts:
            yield self._in_doubt(blank, doubts[0], in_part=bool(results))
        elif verdict and not results and open_:
            yield self._in_doubt(blank, open_[0])
        elif verdict and not results:
            yield self._resting_on(verdict, every)

    def _with_steps(self, claim: Property, number: int, result: Result) -> Result:
        """The verdict on `never ... sees ...`, given the one that its secret's `seen by` alone would have."""
        assert claim.sight
        if result.verdict is Verdict.FAILED:
            return result
        blank, every = self._blank_case(claim, number), list(sightings(self._monitors, claim, number))
        for seen in (seen for seen in every if seen.lookout.risk is Risk.SHOWING and seen.witnesses):
            witness, by = seen.witnesses[0]
            assert witness.trace.moment and witness.instance
            way = narration.way(self._machine, witness.trace.moment, witness.instance)
            fact, step = facts.Shown(way, claim.sight.secret.variable.name), seen.lookout.step
            where = (*blank.where, Location.of(step.span))
            failed = replace(blank, verdict=Verdict.FAILED, fact=fact, where=where, steps=(step.label,))
            return self._shown(failed, witness.trace, by)
        if result.verdict is not Verdict.PROVED:
            return self._given_lookouts(result, [seen for seen in every if not self._is_ruled_out(seen)])
        doubt = next((seen for seen in every if not self._is_ruled_out(seen)), None)
        return self._in_doubt(blank, doubt) if doubt else self._resting_on(result, every)

    def _is_ruled_out(self, seen: Sighting) -> bool:
        if not seen.has_error and self._z3_results.proof(("asked", seen.name)):
            return True
        if seen.witnesses or seen.has_error:
            return not seen.has_error and self._exploration.leak_review.is_cleared(seen.lookout)
        return self.complete or bool(self._z3_results.proof(("property", seen.name)))

    def _given_lookouts(self, undecided: Result, open_: Sequence[Sighting]) -> Result:
        """It holds within the `open` bounds only if no step gives a secret away within them."""
        is_safe = all(
            not (seen.witnesses or seen.has_error) and self._holds_within_bounds(undecided, ("property", seen.name))
            for seen in open_
        )
        if is_safe or not isinstance(undecided.fact, facts.NotSeen):
            return undecided
        return replace(undecided, fact=undecided.fact._replace(within_bounds=False))

    def _resting_on(self, proved: Result, ruled_out: Sequence[Sighting]) -> Result:
        """A proof that reading the rules has begun names the engine that has finished it."""
        if not ruled_out or proved.by is not Engine.ANALYSIS:
            return proved
        return replace(proved, by=Engine.SEARCH if self.complete else Engine.Z3, fact=Simple.NO_FINDING)

    def _in_doubt(self, blank: Result, seen: Sighting, in_part: bool = False) -> Result:
        return replace(blank, fact=facts.NotSeen(facts.Unproved(seen.doubt, None, frozenset()), in_part))

    # ---- Properties

    def _property(self, watches: Sequence[tuple[ClaimMonitor, Engine]]) -> Iterator[Result]:
        searched = watches[0][0]
        claim = searched.property
        everywhere = set(range(len(claim.cases)))
        if claim.kind is PropertyKind.ALWAYS_POSSIBLE:
            everywhere = self._from_graph(lambda graph: graph.always_possible(searched), set[int]())
        for number in range(len(claim.cases)):
            blank = self._blank_case(claim, number)
            name = str(blank.name)
            errors = [(watch.errors[number], by) for watch, by in watches if number in watch.errors]
            witnesses = [(watch.witnesses[number], by) for watch, by in watches if number in watch.witnesses]
            beyond = next((watch.beyond[number] for watch, _ in watches if number in watch.beyond), None)
            proof = self._z3_results.proof(("property", name))
            searched_out = self.complete and number in everywhere
            if errors or (witnesses and claim.kind is not PropertyKind.POSSIBLE):
                witness, by = (errors or witnesses)[0]
                yield self._shown(self._broken(blank, claim, number, witness), witness.trace, by)
            elif witnesses and self._may_have_an_error(claim, name):
                yield self._undecided(blank, ("errors", name), in_part=True)
            elif witnesses:
                witnessed = replace(blank, verdict=Verdict.PROVED, fact=Simple.SHOWN_BY_A_PLAY)
                yield self._shown(witnessed, witnesses[0][0].trace, witnesses[0][1])
            elif beyond:
                yield replace(blank, fact=facts.Beyond(Location.of(beyond.span), beyond.message))
            elif not (searched_out or proof):
                yield self._undecided(blank, ("property", name))
            elif claim.kind is PropertyKind.POSSIBLE:
                yield self._out_of_reach(
                    self._proved(blank, proof, Simple.HOLDS) if proof and not searched_out else blank, proof
                )
            elif proof and not searched_out:
                yield self._proved(blank, proof, Simple.HOLDS)
            else:
                fact = Simple.HOLDS if searched.reached else Simple.HOLDS_EMPTILY
                yield replace(blank, verdict=Verdict.PROVED, fact=fact)

    def _may_have_an_error(self, claim: Property, name: str) -> bool:
        """In some position that no play has met. That would fail a `possible`, though another play shows it."""
        if by_z3 := self._z3_results.given.get(("errors", name)):
            return not by_z3.ruled_out
        return not self._exploration.exhausted and any(
            map(effects.may_be_an_error, effects.with_callees(claim.condition))
        )

    def _out_of_reach(self, blank: Result, proof: Z3Result | None) -> Result:
        fact = facts.OutOfReach(bool(proof), self.some_plays_stop)
        invariants, why = (proof.invariants, proof.reasons) if proof else ((), ())
        return replace(blank, verdict=Verdict.FAILED, fact=fact, invariants=invariants, reasons=why)

    def _broken(self, blank: Result, claim: Property, number: int, witness: Witness) -> Result:
        moment, machine = witness.trace.moment, self._machine
        assert moment
        bound = dict(zip((*claim.parameters, *claim.seen), (*claim.cases[number], *witness.seen), strict=True))
        where, reason = blank.where, None
        if witness.fault:
            reason = witness.fault.message
            if witness.fault.span.line != claim.span.line:
                where += (Location.of(witness.fault.span),)
        elif claim.kind is PropertyKind.ALWAYS:
            reason = reasons.why_false(machine, claim.condition, moment, bound)
        elif claim.sight:
            reason = f"the `seen by` of `{claim.sight.secret.variable.name}` lets that player see it"
        elif claim.kind is PropertyKind.NEVER:
            reason = reasons.values_in(machine, claim.condition, moment, bound)
        fact = facts.Broken(words.call(witness.instance) if witness.instance else None, reason, bool(witness.fault))
        return replace(blank, verdict=Verdict.FAILED, fact=fact, where=where)


def has_an_end(game: Game) -> bool:
    exits = (way for phase in game.phases for step in phase.steps for way in effects.exits(step.body))
    return any(isinstance(way, ir.End) for way in exits)


def moves_ignore_secrets(game: Game) -> bool:
    """Whether all that decides a player's options is in plain sight. That a `once` rule has happened may not be."""
    for phase in game.phases:
        for step in phase.steps if any(step.by or step.each for step in phase.steps) else ():
            if effects.reads_secret(step.head) or (step.once and step.kind is StepKind.RULE):
                return False
    return True

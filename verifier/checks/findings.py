"""From what an engine has met to the facts of a finding, and the replayed play that shows it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from verifier.checks import near_misses
from verifier.errors import Span
from verifier.explore.monitor import Finding, Trace
from verifier.explore.sample import shortened
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import RuleGraph, Violation, settle
from verifier.model.game import FindingKind, Phase, StepKind
from verifier.results import facts, narration
from verifier.results.places import Location, Quote
from verifier.results.verdicts import Engine, Result, Story, Verdict
from verifier.syntax import libraries

_LINES_OF_THE_GAME = 3


def sites(machine: Machine, finding: Finding) -> set[str]:
    """All that an `accept` could name to mean this finding."""
    violation = finding.violation
    found = {name for phase in machine.game.phases if phase.head.name in finding.phases for name in phase.head.sites}
    if violation.kind is FindingKind.TRAP:
        return found  # One finding stands for all that are caught there, whatever their steps.
    return found | violation.sites(machine.game)


def failed(blank: Result, replayer: narration.Replayer, finding: Finding, fact: facts.Finding | None = None) -> Result:
    """The result for a finding, still without its play."""
    return replace(
        blank,
        verdict=Verdict.FAILED,
        fact=fact or _fact(replayer.machine, finding),
        where=tuple(map(Location.of, _with_the_games_lines(replayer.machine, _places(replayer.machine, finding)))),
        steps=tuple(dict.fromkeys(step.label for step in finding.violation.steps)),
        quotes=tuple(_quotes(replayer.machine, finding.violation)),
        other_play=replayer.confirm(finding.other).play if finding.other else None,
        loop=_loop(replayer, finding) if finding.loop else None,
    )


def _loop(replayer: narration.Replayer, finding: Finding) -> tuple[str, ...]:
    return replayer.confirm(finding.loop[-1]).play[len(replayer.confirm(finding.trace).play) :]


def with_play(result: Result, replayer: narration.Replayer, trace: Trace, by: Engine) -> Result:
    """The result with the play to a moment, which has been replayed. That of a fault is shortened, and has a story."""
    machine, story = replayer.machine, Story()
    is_fault = result.verdict is not Verdict.PROVED
    if is_fault and by is not Engine.SEARCH:
        trace = shortened(machine.game, trace)
    replayed = replayer.confirm(trace)
    if is_fault:
        at = trace.moment or (trace.parent and trace.parent.moment)
        story = Story(narration.told_steps(machine, replayed.events), narration.situation(machine, at) if at else None)
    return replace(result, by=by, play=replayed.play, shortest=by is Engine.SEARCH, story=story)


def _quotes(machine: Machine, violation: Violation) -> Iterator[Quote]:
    bound = {instance.step: bindings_of(instance) for instance in reversed(violation.instances)}
    for step in violation.steps:
        yield Quote(step.name, words.sentence(machine, step.notes, violation.at, bound.get(step, {})))


def _phase(machine: Machine, moment: Moment) -> Phase:
    phase: Phase = machine.game.phases[moment[PHASE]]
    return phase


def _with_the_games_lines(machine: Machine, places: Iterable[Span]) -> Iterable[Span]:
    """The author cannot change a library, so a place in one is followed by the lines of the game that use it."""
    own = list(places)
    for span in (span for span in own[:1] if libraries.holds(span.file)):
        declarations = [entry.node for entry in machine.game.manual.outline.entries if not entry.home]
        own += libraries.lines_that_lead_to(span, declarations)[:_LINES_OF_THE_GAME]
    return own


def _places(machine: Machine, finding: Finding) -> Iterable[Span]:
    violation = finding.violation
    heads = dict.fromkeys(step.span for step in violation.steps)
    if violation.kind is FindingKind.GAP:
        return [_phase(machine, violation.at).head.span]
    if violation.kind is FindingKind.TRAP:
        return dict.fromkeys(phase.head.span for phase in machine.game.phases if phase.head.name in finding.phases)
    if fault := violation.fault:
        return [fault.span, *(head for head in heads if (head.file, head.line) != (fault.span.file, fault.span.line))]
    return heads


def _fact(machine: Machine, finding: Finding) -> facts.Finding:
    violation = finding.violation
    names = tuple(dict.fromkeys(step.name for step in violation.steps))
    match violation.kind:
        case FindingKind.GAP:
            return near_misses.gap(machine, violation.at)
        case FindingKind.CONFLICT | FindingKind.OPEN_CHOICE | FindingKind.CONTESTED:
            return _fork(machine, violation)
        case FindingKind.ENDLESS:
            grows = narration.contrast(machine, violation.grown, violation.at) if violation.grown else None
            return facts.Endless(names, tuple(map(words.call, violation.instances)), grows)
        case FindingKind.STALL:
            return _stall(machine, finding)
        case FindingKind.TRAP:
            return facts.Trap(names)
        case FindingKind.LEAK:
            assert finding.other and finding.other.moment
            here, there, move = violation.at, finding.other.moment, violation.instances[0]
            contrasts = narration.contrast(machine, here, there), narration.contrast(machine, there, here)
            return facts.Leak(narration.way(machine, here, move), move in machine.menu(here).moves, *contrasts)
    assert violation.fault
    ways = tuple(narration.way(machine, violation.at, instance) for instance in violation.instances)
    return facts.Impossible(violation.fault.message, violation.fault.past_a_bound, names[0] if names else None, ways)


def _stall(machine: Machine, finding: Finding) -> facts.Stall:
    moves = [
        (link.parent.moment, move)
        for link in finding.loop
        if link.parent and link.parent.moment
        for move in link.choice
    ]
    keepers = {move.player for at, move in moves if move.player and machine.menu(at).by_player[move.player][1:]}
    return facts.Stall(tuple(narration.way(machine, at, move) for at, move in moves), tuple(sorted(keepers)))


def _fork(machine: Machine, violation: Violation) -> facts.Fork:
    """Of two rules, each way shows an end of the rules that the other order cannot have, if there is one."""
    a, b = violation.instances
    ways = [narration.way(machine, violation.at, instance) for instance in (a, b)]
    if not (a.step.kind is b.step.kind is StepKind.RULE):
        return facts.Fork(tuple(ways))
    graph = RuleGraph(machine, violation.at)
    ends = [_ends(machine, graph.in_turn(violation.at, *order)) for order in ((a, b), (b, a))]
    picked = [
        next((end for end in ours if _identity(end) not in map(_identity, theirs)), ours[0])
        for ours, theirs in (ends, ends[::-1])
    ]
    for at, (ours, theirs) in enumerate((picked, picked[::-1])):
        if isinstance(ours, facts.Stop):
            ways[at] = ways[at]._replace(leads_to=ours)
        elif not isinstance(theirs, facts.Stop):
            ways[at] = ways[at]._replace(leads_to=narration.contrast(machine, ours, theirs))
    return facts.Fork(tuple(ways))


def _ends(machine: Machine, result: Moment | Fault) -> list[Moment | facts.Stop]:
    if isinstance(result, Fault):
        return [facts.Stop(result.message)]
    settled = settle(machine, result)
    stops = [facts.Stop(each.fault.message if each.fault else None) for each in settled.violations if each.stops]
    return [*(moment for moment, _ in settled.positions), *stops]


def _identity(end: Moment | facts.Stop) -> object:
    """Finished games are the same if their winners are."""
    return end[WINNERS] if not isinstance(end, facts.Stop) and end[PHASE] == OVER else end

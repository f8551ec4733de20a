"""A finding in words: what is wrong, how things could go on, and how to mend it."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.errors import Span, listed, ticked
from verifier.explore.monitor import Finding
from verifier.interpreter import reasons, words
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import RuleGraph, Trouble, settle
from verifier.model.game import FindingKind, Phase, StepKind
from verifier.results import narration

Kind = FindingKind

NONE_FOUND = {
    Kind.GAP: "something applies in every unfinished position",
    Kind.CONFLICT: "no two duties collide",
    Kind.OPEN_CHOICE: "no rule leaves a choice open",
    Kind.CONTESTED: "it is always clear who acts",
    Kind.ENDLESS: "rules never go round in a circle",
    Kind.IMPOSSIBLE: "no step demands what cannot be done",
    Kind.TRAP: "the game can end from every position",
    Kind.LEAK: "whoever is to move can tell which moves are allowed",
}


@dataclass(frozen=True)
class Account:
    message: str
    where: tuple[Span, ...]
    details: tuple[str, ...]
    hint: str
    question: str = ""


def sites(machine: Machine, finding: Finding) -> set[str]:
    """All that an `accept` could name to mean this finding."""
    trouble = finding.trouble
    if trouble.kind is Kind.TRAP:
        return set(finding.phases)  # One finding stands for all that are caught there, whatever their steps.
    found = {*finding.phases, *(step.label for step in trouble.steps)}
    found |= {name for step in trouble.steps for name in (step.phase.name, f"{step.phase.name}.{step.name}")}
    return found if trouble.at[PHASE] == OVER else found | {_phase(machine, trouble.at).head.name}


def _phase(machine: Machine, moment: Moment) -> Phase:
    phase: Phase = machine.game.phases[moment[PHASE]]
    return phase


def account(machine: Machine, finding: Finding) -> Account:
    trouble = finding.trouble
    where = tuple(dict.fromkeys(step.span for step in trouble.steps))
    names = ticked(dict.fromkeys(step.name for step in trouble.steps))
    match trouble.kind:
        case Kind.GAP:
            head = _phase(machine, trouble.at).head
            hint = "Say what happens then: add a step for this case, such as a `rule ... otherwise`."
            message = f"the game is not over, and nothing applies in `{head.name}`"
            return Account(message, (head.span,), why_nothing_applies(machine, trouble.at), hint)
        case Kind.CONFLICT:
            a, b = (instance.step.name for instance in trouble.instances)
            hint = f"Say which one gives way (`{a} overrides {b}`, or the reverse), or narrow one of them."
            return Account(
                f"{names} both apply, and nothing says which comes first", where, _ways(machine, trouble), hint
            )
        case Kind.OPEN_CHOICE:
            name = trouble.steps[0].name
            hint = f"Name who chooses (`must move {name} ... by`), leave it to `chance`, or narrow the rule."
            return Account(f"nobody is named to choose how {names} happens", where, _ways(machine, trouble), hint)
        case Kind.CONTESTED:
            who = listed(words.actor(instance).replace("Chance", "chance") for instance in trouble.instances)
            hint = (
                "Narrow them so that only one can act, say which `overrides`, or let all pick at once with `by each`."
            )
            return Account(f"{who} could both act, and nothing says who does", where, _ways(machine, trouble), hint)
        case Kind.ENDLESS:
            circle = listed(words.call(instance) for instance in trouble.instances[:8])
            message = f"{names} can happen again and again without end"
            hint = "Let one of them make its own condition false, mark it `once`, or say which `overrides`."
            if len({step.label for step in trouble.steps}) == 1:
                hint = "Let it make its own condition false or `go` elsewhere, or mark it `once` if it has no `go`."
            return Account(message, where, (f"From here, {circle} can lead back to this very moment.",), hint)
        case Kind.TRAP:
            heads = [phase.head for phase in machine.game.phases if phase.head.name in finding.phases]
            detail = f"Whatever is played from here, the game goes on for ever: it comes down to {names}."
            hint = "Add a rule that ends the game in this case, or keep play from getting here."
            return Account("from here the game can never end", tuple(head.span for head in heads), (detail,), hint)
        case Kind.LEAK:
            return _leak(machine, finding, where)
    return _impossible(machine, trouble)


def _impossible(machine: Machine, trouble: Trouble) -> Account:
    fault, details = trouble.fault, []
    assert fault
    if trouble.instances:
        details.append(f"{listed(map(words.call, trouble.instances))} is allowed here, and cannot be carried out.")
    elif trouble.steps:
        details.append(f"So nobody can tell whether `{trouble.steps[0].name}` applies.")
    heads = [
        step.span for step in trouble.steps if (step.span.file, step.span.line) != (fault.span.file, fault.span.line)
    ]
    hint = "Say what happens in this case, or rule it out with a `when`."
    if "outside" in fault.message or "at most" in fault.message:
        hint += " If the limit is too tight, widen it; if the real game has none, mark it `open`."
    return Account(fault.message, (fault.span, *heads), tuple(details), hint)


def _leak(machine: Machine, finding: Finding, where: tuple[Span, ...]) -> Account:
    assert finding.other and finding.other.moment
    here, there, move = finding.trouble.at, finding.other.moment, finding.trouble.instances[0]
    allowed = move in machine.menu(here).moves
    details = (
        f"Here {narration.contrast(machine, here, there)}, "
        f"and {words.call(move)} is {'' if allowed else 'not '}allowed.",
        f"After another play {narration.contrast(machine, there, here)}, and it is{' not' if allowed else ''}.",
        f"To Player {move.player} the two look alike.",
    )
    hint = "Let the move be tried in both, and settle in its body what comes of it; or let the player see the secret."
    return Account(f"whether `{move.step.name}` is allowed gives away a secret", where, details, hint)


def _ways(machine: Machine, trouble: Trouble) -> tuple[str, ...]:
    a, b = trouble.instances
    if a.step.kind is StepKind.RULE and b.step.kind is StepKind.RULE:
        graph = RuleGraph(machine, trouble.at)
        ends = [_ends(machine, graph.in_turn(trouble.at, *order)) for order in ((a, b), (b, a))]
        picked = [
            next((end for end in ours if _key(end) not in map(_key, theirs)), ours[0])
            for ours, theirs in (ends, ends[::-1])
        ]
        ways = [
            (f"{words.call(first)} first", ours if isinstance(ours, str) else _against(machine, ours, theirs))
            for first, (ours, theirs) in ((a, picked), (b, picked[::-1]))
        ]
    else:
        ways = [(words.call(i), f"{words.actor(i)}: {words.label(machine, trouble.at, i)}") for i in (a, b)]
    width = max(len(name) for name, _ in ways)
    return ("Now it can go two ways:", *(f"  {name:<{width}}   {text}" for name, text in ways))


def _against(machine: Machine, ours: Moment, theirs: Moment | str) -> str:
    return "play goes on" if isinstance(theirs, str) else narration.contrast(machine, ours, theirs)


def _ends(machine: Machine, result: Moment | Fault) -> list[Moment | str]:
    if isinstance(result, Fault):
        return [f"play stops: {result.message}"]
    settled = settle(machine, result)
    stops = [
        f"play stops: {t.fault.message if t.fault else 'rules go round for ever'}" for t in settled.troubles if t.stops
    ]
    return [*(moment for moment, _ in settled.positions), *stops]


def _key(end: Moment | str) -> object:
    return end[WINNERS] if not isinstance(end, str) and end[PHASE] == OVER else end


def why_nothing_applies(machine: Machine, moment: Moment) -> tuple[str, ...]:
    steps = sorted(_phase(machine, moment).steps, key=lambda step: (step.span.file, step.span.start))
    if not steps:
        return ("This phase has no steps.",)
    return ("No step applies:", *(f"  {step.name}: {reasons.why_never(machine, moment, step)}" for step in steps))

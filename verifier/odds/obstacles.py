"""What stands in the way of any odds, told as `check` would tell it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

from verifier.checks import findings
from verifier.errors import InternalError, listed
from verifier.explore.monitor import Trace
from verifier.explore.sample import shortened
from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.loading.rules import Variant
from verifier.odds.results import NoOdds
from verifier.odds.steps import Obstacle, Stepper
from verifier.results import narration
from verifier.results.verdicts import Engine, Location, Story, Verdict, blank_result


def retrace(stepper: Stepper, positions: Iterable[Moment]) -> NoReturn:
    """Compiled code has met an obstacle at or after the last of these positions. Raises it from the interpreter."""
    trace = stepper.take(None).trace
    for moment in list(positions)[1:]:
        trace = next((after for after in _successors(stepper, trace) if after and after.moment == moment), None)
    for _ in _successors(stepper, trace):
        pass
    raise InternalError("compiled code met a fault in the rules that the interpreter does not meet")


def _successors(stepper: Stepper, trace: Trace | None) -> Iterable[Trace | None]:
    return (stepper.take(trace, choice).trace for choice in stepper.menu(trace).choices()) if trace else ()


def refusal(variant: Variant, machine: Machine, obstacle: Obstacle, by: Engine) -> NoOdds:
    finding, trouble = obstacle.finding, obstacle.finding.trouble
    assert trouble.kind
    account = findings.account(machine, finding)
    if obstacle.figure and trouble.fault:
        message = f"`{obstacle.figure}` cannot be worked out: {trouble.fault.message}"
        account = replace(account, message=message, hint="Narrow it with `in` or `at`, or test for this case first.")
    elif obstacle.figure:
        rules = listed(f"`{words.call(rule)}`" for rule in trouble.instances)
        message = f"`{obstacle.figure}` depends on which of {rules} comes first, and nothing says which does"
        hint = "The order makes no difference to the game. Count something that is the same in every order."
        account = findings.Account(message, account.where, (), hint)

    trace = shortened(machine, finding.trace) if by is Engine.RANDOM_PLAY else finding.trace
    replayed = narration.Replayer(machine).confirm(trace)
    at = trace.moment or (trace.parent and trace.parent.moment)
    story = Story(
        narration.beats(machine, replayed.events),
        narration.situation(machine, at) if at else (),
        account.details,
        account.hint,
        account.question,
    )
    return NoOdds(
        replace(
            blank_result(variant, trouble.kind.value, "up to the first fault"),
            verdict=Verdict.FAILED,
            by=by,
            message=account.message,
            where=tuple(map(Location.of, account.where)),
            steps=tuple(dict.fromkeys(step.label for step in trouble.steps)),
            play=replayed.play,
            shortest=by is Engine.SEARCH,
            story=story,
        )
    )

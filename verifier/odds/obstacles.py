"""What stands in the way of any odds, told as `check` would tell it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

from verifier.checks import findings
from verifier.errors import InternalError
from verifier.explore.monitor import Trace
from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.loading.rules import Variant
from verifier.odds.results import NoOdds
from verifier.odds.steps import Obstacle, Stepper
from verifier.results import narration
from verifier.results.extents import Whole
from verifier.results.facts import NoFigure
from verifier.results.verdicts import Engine, blank_result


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
    finding, violation, replayer = obstacle.finding, obstacle.finding.violation, narration.Replayer(machine)
    assert violation.kind
    result = findings.failed(blank_result(variant, violation.kind.value, Whole.UP_TO_A_FAULT), replayer, finding)
    if obstacle.figure:
        reason = violation.fault.message if violation.fault else None
        result = replace(result, fact=NoFigure(obstacle.figure, reason, tuple(map(words.call, violation.instances))))
    return NoOdds(findings.with_play(result, replayer, finding.trace, by))

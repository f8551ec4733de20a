"""Checking one game at one size."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator
from dataclasses import dataclass

from verifier.checks.effort import Effort
from verifier.checks.examples import run_examples
from verifier.checks.judge import Judge
from verifier.checks.loading import Variant
from verifier.checks.results import Coverage, Result
from verifier.checks.survey import Survey
from verifier.checks.unused import Usage, usage
from verifier.explore.search import Progress


@dataclass(frozen=True)
class Checked:
    """The outcome of one size."""

    coverage: Coverage
    results: tuple[Result, ...]
    usage: Usage
    interrupted: bool


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """A search makes millions of tuples and no cycles. Looking for cycles among them would take a third of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def check_size(variant: Variant, effort: Effort, progress: Progress | None = None) -> Checked:
    def report(message: str) -> None:
        if progress:
            progress(f"{variant.game.title}, {variant.label}: {message}")

    def judged() -> Checked:
        judge = Judge(variant, survey)
        results = (*judge.results(), *run_examples(variant, survey.machine))
        coverage = Coverage(variant.game.span.file, variant.game.size, variant.label, survey.covered, judge.complete)
        return Checked(coverage, results, usage(survey, judge), survey.interrupted)

    survey = Survey(variant.game, effort)
    with collector_paused():
        try:
            survey.run(report)
            report("weighing what was found")
            return judged()
        except KeyboardInterrupt:
            survey.interrupted = True
            return judged()

"""The line that makes a game slow, if there is one."""

from __future__ import annotations

from collections import Counter

from verifier.errors import Span
from verifier.guide.traits import code_of, functions_in
from verifier.model import effects, ir
from verifier.model.game import Game
from verifier.results.facts import SlowCause, SlowLine
from verifier.results.places import Location

_LEAST_SHARE = 0.4


def slow_line(game: Game, profile: Counter[Span | None]) -> SlowLine | None:
    """`profile` says how the work of random play was shared out among places in the file."""
    by_line: Counter[tuple[str, int]] = Counter()
    for span, work in profile.items():
        if span:
            by_line[span.file, span.line] += work
    for line, work in by_line.most_common(1):
        if work > _LEAST_SHARE * profile.total():
            own = {span: work for span, work in profile.items() if span and (span.file, span.line) == line}
            span = max(own, key=own.__getitem__)
            return SlowLine(Location.of(span), round(100 * work / profile.total()), _cause(game, span))
    return None


def _cause(game: Game, span: Span) -> SlowCause:
    steps = [step for phase in game.phases for step in phase.steps]
    sources = (node for step in steps for parameter in step.parameters for node in ir.walk(parameter.source))
    parts = (node.span for node in sources if isinstance(node, ir.Apply) and node.op is ir.Op.SUBSETS)
    if span in parts or any(step.span == span and step.parameters for step in steps):
        return "arguments"
    code = (*code_of(game), *(function.body for function in functions_in(game)))
    nodes = (*ir.walk(code), *(node for step in steps for node in effects.with_actions(step.body)))
    return "repeat" if any(isinstance(node, ir.Repeat) and node.span == span for node in nodes) else "loop"

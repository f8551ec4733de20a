"""Mistakes in the input, each with its place, its line and a way to mend it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.errors import Problem, Span, counted
from verifier.report.pieces import wrapped

MOST = 30
_WINDOW = 50


def problems(found: Sequence[Problem]) -> str:
    blocks = ["\n".join(_problem(problem)) for problem in found[:MOST]]
    if len(found) > 1:
        blocks.append(
            f"{counted(len(found), 'error')}{f', of which the first {MOST} are shown' * (len(found) > MOST)}."
        )
    return "\n\n".join(blocks)


def shortened(message: str) -> str:
    return message if len(message) < 600 else f"{message[:300]} ... {message[-200:]}"


def _problem(problem: Problem) -> Iterator[str]:
    yield f"{problem.span or 'ruleproof'}: error: {shortened(problem.message)} [{problem.code}]"
    if problem.span:
        yield from _marked(problem.span)
    yield from wrapped(problem.hint[:2_000], 2, 0)
    for span in problem.related[:4]:
        yield f"  See also {span}: {span.source.line(span.line).strip()[:80]}"


def _marked(span: Span) -> Iterator[str]:
    line, start = span.source.line(span.line), span.column - 1
    if not line.strip():
        return
    before, marked, after = (
        line[:start],
        line[start : start + span.end - span.start],
        line[start + span.end - span.start :],
    )
    before = (f"... {before[-_WINDOW:]}" if len(before) > 3 * _WINDOW else before).replace("\t", "    ")
    if len(marked + after) > 3 * _WINDOW:
        marked, after = marked[:_WINDOW], f"{(marked + after)[len(marked[:_WINDOW]) : 2 * _WINDOW]} ..."
    yield f"  {span.line} | {before}{marked}{after}"
    yield f"  {' ' * len(str(span.line))} | {' ' * len(before)}{'^' * max(len(marked), 1)}"

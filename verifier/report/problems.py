"""Mistakes in the input, each with its place, its line and a way to mend it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.errors import Problem, Span, counted
from verifier.report.layout import marked, paragraphs, wrapped

MOST = 30
_WINDOW = 50


def problems(found: Sequence[Problem]) -> list[str]:
    shown = f", of which the first {MOST} are shown" if len(found) > MOST else ""
    total = [f"{counted(len(found), 'error')}{shown}."] if len(found) > 1 else []
    return paragraphs((*map(_problem, found[:MOST]), total))


def shortened(message: str) -> str:
    return message if len(message) < 600 else f"{message[:300]} ... {message[-200:]}"


def _problem(problem: Problem) -> Iterator[str]:
    place = str(problem.span or "ruleproof")
    yield marked(f"{place}: error: {shortened(problem.message)} [{problem.code}]", strong=place, bad=" error")
    if problem.span:
        yield from _underlined(problem.span)
    yield from wrapped(problem.hint[:2_000], 2, 0)
    for span in problem.related[:4]:
        yield f"  See also {span}: {span.source.line(span.line).strip()[:80]}"


def _underlined(span: Span) -> Iterator[str]:
    line, start = span.source.line(span.line), span.column - 1
    if not line.strip():
        return
    end = start + span.end - span.start
    before, wrong, after = line[:start], line[start:end], line[end:]
    before = (f"... {before[-_WINDOW:]}" if len(before) > 3 * _WINDOW else before).replace("\t", "    ")
    if len(wrong + after) > 3 * _WINDOW:
        wrong, after = wrong[:_WINDOW], f"{(wrong + after)[len(wrong[:_WINDOW]) : 2 * _WINDOW]} ..."
    margin, carets = f"  {span.line} |", "^" * max(len(wrong), 1)
    yield marked(f"{margin} {before}{wrong}{after}", code=margin)
    yield marked(f"{'|':>{len(margin)}} {'':{len(before)}}{carets}", bad=carets)

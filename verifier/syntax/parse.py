"""Parsing one file, or a fragment such as a play or a spreadsheet cell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from verifier.errors import Code, Problem, RulesError, Source, Span
from verifier.syntax import layout
from verifier.syntax import tree as t
from verifier.syntax.build import build
from verifier.syntax.grammar import grammar
from verifier.syntax.parse_cache import cached_file, cached_tree

LANGUAGE_VERSION = 1


@dataclass(frozen=True)
class Parsed:
    """What could be read, and what was wrong with the rest.

    `damaged` holds every word of the declarations and steps that were left out, so that later stages can go
    on to find other mistakes without complaining about names that those might have declared.
    """

    declarations: tuple[t.Declaration, ...]
    problems: tuple[Problem, ...] = ()
    damaged: frozenset[str] = frozenset()


def parse_file(source: Source) -> Parsed:
    return cached_file(source, _parse_file)


def _parse_file(source: Source) -> Parsed:
    declarations: list[t.Declaration] = []
    problems: list[Problem] = []
    damaged: set[str] = set()
    for number, lines in enumerate(layout.declarations(source)):
        span = Span(source, lines[0].start, lines[-1].start + len(lines[-1].text))
        try:
            declaration = cached_tree(
                "declaration", span, source.text[span.start : span.end], partial(_parse_declaration, source, lines)
            )
        except RulesError as error:
            problems.extend(error.problems)
            rest, dropped = _without_broken_steps(source, lines, error.problems)
            declarations += rest
            damaged.update(word for line in dropped for word in re.findall(r"\w+", line.text))
            if len(problems) >= layout.MOST_PROBLEMS:
                damaged.update(re.findall(r"\w+", source.text[span.end :]))
                break
            continue
        if isinstance(declaration, t.Language):
            if declaration.version != LANGUAGE_VERSION:
                message = f"this file is written in language {declaration.version}"
                hint = f"This ruleproof reads language {LANGUAGE_VERSION}. Install a newer one, or mend this line."
                raise RulesError(Problem(Code.SYNTAX, message, declaration.span, hint))
            if number > 0:
                hint = "Move it to the top of the file."
                problems.append(Problem(Code.MISPLACED, "`language` must come first", declaration.span, hint))
        declarations.append(declaration)
    return Parsed(tuple(declarations), tuple(problems), frozenset(damaged))


def _parse_declaration(source: Source, lines: list[layout.Line]) -> t.Declaration:
    tokens = layout.Reader(source, "declaration").read_declaration(lines)
    declaration: t.Declaration = build(source, grammar().tree("declaration", tokens))
    return declaration


def _without_broken_steps(
    source: Source, lines: list[layout.Line], problems: Sequence[Problem]
) -> tuple[list[t.Declaration], list[layout.Line]]:
    """What is left of a phase, so that its other steps are checked in the same run, and the lines that are left out.

    Most of a game can stand in one phase. Of any other declaration nothing is left.
    """
    head, *block = lines
    if not block or head.tokens[:1] != ["phase"] or head.tokens[-1] != ":":
        return [], lines
    places = [problem.span.start for problem in problems if problem.span]
    kept, dropped = [head], []
    for step in layout.with_their_blocks(block):
        if any(step[0].start <= at <= step[-1].start + len(step[-1].text) for at in places):
            dropped += step
        else:
            kept += step
    try:
        return [_parse_declaration(source, kept)], dropped
    except RulesError:
        return [], lines


def _parse_fragment(symbol: str, span: Span, text: str, reader: type[layout.Reader] = layout.Reader) -> t.Node:
    """`symbol` is the rule of the grammar that the whole of `text` must fit."""

    def read() -> t.Node:
        line = layout.Line(span.source, span.start, text)
        tokens = reader(span.source, symbol).read_fragment(line, span.start + len(text))
        node: t.Node = build(span.source, grammar().tree(symbol, tokens))
        return node

    return cached_tree(symbol, span, text, read)


def parse_play(source: Source) -> tuple[t.Apply, ...]:
    """`roll, die(4)`."""
    node = _parse_fragment("play", Span(source, 0, len(source.text)), source.text)
    assert isinstance(node, t.Plays)
    return node.steps


def parse_expression(span: Span, text: str) -> t.Expr:
    """An expression that stands at `span`, perhaps inside quotes."""
    node = _parse_fragment("lone_cell", span, text)
    assert isinstance(node, t.Expr)
    return node


def expression_or_none(span: Span, text: str) -> t.Expr | None:
    """For a cell of a table file, which may just as well be text."""
    try:
        node = _parse_fragment("lone_cell", span, text, layout.SilentReader)
    except RulesError:
        return None
    assert isinstance(node, t.Expr)
    return node


def parse_statements(span: Span, text: str) -> t.Statements:
    """A cell of a table file, in a column of procedures."""
    node = _parse_fragment("lone_statements", span, text)
    assert isinstance(node, t.Statements)
    return node


def parse_column(span: Span, text: str) -> t.Column:
    """The heading of a column in a table file."""
    node = _parse_fragment("lone_column", span, text)
    assert isinstance(node, t.Column)
    return node

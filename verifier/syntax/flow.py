"""Builds the nodes of procedures and events, of the statements that wait, and of turns, teams and scoring."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from verifier.errors import Span
from verifier.syntax import tree as t
from verifier.syntax.parts import (
    Part,
    body_without_notes,
    head_span,
    items_of,
    keywords_of,
    notes_of,
    separate_notes,
    step_of,
)


def statement(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "short_choice", [head, *notes]:
            return t.ShortChoice(head.span, _step_of_choice(head, notes_of(*notes)))
        case "choice", [choosers, *lines, otherwise]:
            head = head_span(span, choosers) if choosers else _first_word(span, "choose")
            by, several = (choosers.items[0], None) if isinstance(choosers, Part) else (None, choosers)
            items, words = separate_notes(lines)
            return t.Choice(head, by, several, items, otherwise and body_without_notes(otherwise), words)
        case "each_of", [name, source, condition]:
            return t.Choosers(span, "each", name, source, condition)
        case "any_of", [name, source, race, condition]:
            return t.Choosers(span, keywords_of(race) if race else "any", name, source, condition)
        case "while_statement", [condition, body]:
            return t.While(head_span(span, condition), condition, body_without_notes(body))
        case "repeat_statement", [times, body]:
            end = span.source.text.index("times", times.span.end) + len("times")
            return t.Repeat(Span(span.source, span.start, end), times, body_without_notes(body))
        case "let_changing", [name, type_, value]:
            return t.Let(span, name, value, type_)
        case "return", [value]:
            return t.Return(span, value)
        case "pass_turn", _:
            return t.PassTurn(span)
        case "reverse_turns", _:
            return t.ReverseTurns(span)
        case "criterion", [word, amount]:
            return t.Criterion(span, word == "highest", amount)
        case "end_ranked", [*criteria, candidates, tie]:
            name, source, condition = items_of(candidates) or (None, None, None)
            each = t.ForClause(candidates.span, name, source) if candidates else None
            return t.EndRanked(span, each, condition, tuple(criteria), tie and keywords_of(tie))
        case "cell_statements", _:
            return t.Statements(span, tuple(children))
        case "lone_statements", [t.Statements() as statements]:
            return statements
    return None


def declaration(rule: str, span: Span, children: list[Any]) -> t.Node | Part | None:
    match rule, children:
        case "procedure", [kind, name, parameters, result, depth, ordered_by, body]:
            deep, is_open = items_of(depth) or (None, None)
            return t.Procedure(
                head_span(span, name, parameters, result, depth, ordered_by),
                name,
                items_of(parameters),
                *separate_notes(body.items),
                is_event=keywords_of(kind) == "event",
                result=result,
                depth=deep,
                depth_is_open=is_open is not None,
                ordered_by=ordered_by,
            )
        case "start_block", [body]:
            statements, notes = separate_notes(body.items)
            return t.Start(_first_word(span, "start"), None, notes, statements)
        case "trigger", [time, event]:
            return Part(rule, span, [t.Trigger(span, keywords_of(time), event)])
        case "precedes", [first, *later, notes]:
            return t.Overrides(head_span(span, *later), first, tuple(later), notes_of(notes), only_precedes=True)
        case "turns", [name, way, skipped, condition, notes]:
            word, order = (*items_of(way), None, None)[:2]
            backwards = word in ("anticlockwise", "counterclockwise")
            head = head_span(span, name, way, condition)
            return t.Turns(head, name, backwards, order, skipped, condition, notes_of(notes))
        case "teams", [name, type_, team_rule, notes]:
            return t.Teams(span, name, type_, notes_of(notes), next(iter(team_rule.items), None))
    return None


def _first_word(span: Span, word: str) -> Span:
    return Span(span.source, span.start, span.start + len(word))


def _step_of_choice(head: Part, notes: t.Notes) -> t.Step:
    """`choose victim in others(p)` is a move that has the name of its one parameter."""
    word, first, *rest = head.items
    if isinstance(first, t.Parameter):
        name, parameters = replace(first.name), Part("parameters", first.span, [first])
    else:
        name, parameters = first, rest.pop(0)
    kind = "move" if keywords_of(word) == "choose" else "chance"
    step = step_of(head.span, kind, name, parameters, Part("clauses", head.span, rest), Part("body", head.span, []))
    return replace(step, notes=notes)

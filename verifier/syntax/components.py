"""Builds the nodes of components and their verbs, of dice, and of the lines that use a library."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from verifier.errors import Span
from verifier.syntax import tree as t
from verifier.syntax.parts import Part, head_span, items_of, keywords_of, notes_of, separate_notes


def statement(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "put", [things, source, where, target]:
            return t.Put(span, things, source, keywords_of(where), target)
        case "shuffle_into", [things, source, target]:
            return t.Put(span, things, source, "shuffled into", target)
        case "shuffle", [pile]:
            return t.Shuffle(span, pile)
        case "amount", [number, or_fewer]:
            return t.Amount(span, number, or_fewer is not None)
        case "each_place", [place, among]:
            return t.EachPlace(span, place, among)
        case "draw", [amount, source, target, name]:
            return t.Draw(span, amount, source, target, name)
        case "deal", [amount, source, target]:
            return t.Deal(span, amount, source, target)
        case "fill", [target, size, source, if_possible]:
            return t.Fill(span, target, size, source, if_possible is not None)
        case "look", [amount, source, name, seen_by]:
            return t.Look(span, amount, source, seen_by, name)
        case "roll", [dice, name, seen_by]:
            return t.Roll(span, dice, seen_by, name)
        case "choose_some", [low, high, source]:
            return t.Choose(span, t.Range(Span(span.source, span.start, high.span.end), low, high), source)
    return None


def declaration(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "components", [name, *lines]:
            states, notes = separate_notes(lines)
            return t.Components(head_span(span, name), name, tuple(_place(state, name) for state in states), notes)
        case "bare_collection", [*kind, limit, is_open]:
            word = keywords_of(kind[0]) if kind else "set"
            return t.BareCollection(span, word, limit, is_open is not None)
        case "use", [*parts]:
            path = tuple(part.text for part in parts if isinstance(part, t.Name))
            return t.Use(span, path, tuple(items_of(part) for part in parts if isinstance(part, Part)))
        case "library_needs", [name, parameters, default, notes]:
            head = head_span(span, name, parameters, default)
            return t.LibraryNeeds(head, name, items_of(parameters), default, notes_of(notes))
    return None


def _place(state: t.State, component: t.Name) -> t.Place:
    if isinstance(word := state.type, t.Name) and word.text in ("pile", "bag", "set", "list"):
        state = replace(state, type=t.BareCollection(word.span, word.text, None, False))
    return t.Place(**vars(state), component=component.text)

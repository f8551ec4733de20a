"""What the modules that build the tree share: taking apart the pieces of Lark's parse tree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from verifier.errors import Code, Span, mistake
from verifier.syntax import hints
from verifier.syntax import tree as t


@dataclass(frozen=True)
class Part:
    """A rule of the grammar that has no node of its own, such as a step's `when`. The rule around it takes it apart."""

    kind: str
    span: Span
    items: list[Any]


def items_of(part: Part | None) -> tuple[Any, ...]:
    return tuple(part.items) if part else ()


def keywords_of(part: Part) -> Any:
    """Such as `must move` or `not in`."""
    return " ".join(part.items)


def span_from_to(first: t.Node | Part, last: t.Node | Part) -> Span:
    return Span(first.span.source, first.span.start, last.span.end)


def joined(pieces: list[t.Words]) -> t.Words:
    return t.Words(span_from_to(pieces[0], pieces[-1]), " ".join(piece.text for piece in pieces))


def _starts_a_line(span: Span) -> bool:
    return not span.source.text[span.start - span.column + 1 : span.start].strip()


def separate_notes(items: list[Any]) -> tuple[tuple[Any, ...], t.Notes]:
    """Separates the notes among some lines from the rest. Each line of sentences is one paragraph."""
    notes: dict[str, list[t.Words]] = {"sentence": [], "quote": [], "assumption": [], "label": []}
    rest = []
    for item in items:
        if not (isinstance(item, Part) and item.kind in ("remark", "notes")):
            rest.append(item)
            continue
        kind = None
        for note in item.items:
            # Quotes that follow a note continue it, except on the line after a `shown as`.
            is_new_note = kind == "label" and item.kind == "notes" and _starts_a_line(note.span)
            if kind and note.kind == "sentence" and not is_new_note:
                notes[kind][-1] = joined([notes[kind][-1], note.items[0]])
            else:
                kind = note.kind
                notes[note.kind].append(note.items[0])
    return tuple(rest), t.Notes(*map(tuple, notes.values()))


def notes_of(*items: Any) -> t.Notes:
    return separate_notes(list(items))[1]


def body_without_notes(body: Part) -> tuple[Any, ...]:
    statements, notes = separate_notes(body.items)
    for words in (*notes.sentences, *notes.quotes, *notes.assumptions, *notes.labels):
        raise hints.text_in_a_branch(words.span)
    return statements


def head_span(span: Span, *parts: t.Node | Part | None) -> Span:
    """A declaration without its block and its notes: from its start to the end of the last of `parts`."""
    return Span(span.source, span.start, max(part.span.end for part in parts if part))


def step_of(span: Span, kind: Any, name: t.Name, parameters: Part | None, clauses: Part, body: Part) -> t.Step:
    given: dict[str, Part] = {}
    for clause in clauses.items:
        word = "by" if clause.kind == "by_each" else clause.kind
        if earlier := given.get(word):
            hint = "Join the two conditions with `and`." if word == "when" else "Keep one of the two."
            raise mistake(Code.DUPLICATE, "this step already says that", clause.span, hint, earlier.span)
        given[word] = clause
    value = {clause.kind: clause.items[0] for clause in clauses.items if clause.items}
    statements, notes = separate_notes(body.items if body.kind == "body" else [body])
    return t.Step(
        span,
        kind,
        name,
        items_of(parameters),
        phases=items_of(given.get("in_phases")),
        by=value.get("by"),
        each=value.get("by_each"),
        when=value.get("when"),
        weight=value.get("weight"),
        seen_by=value.get("seen_by"),
        once="once" in given,
        otherwise="otherwise" in given,
        trigger=value.get("trigger"),
        body=statements,
        notes=notes,
    )

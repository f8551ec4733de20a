"""From Lark's parse tree to the nodes of `tree.py`, with one case for each rule of the grammar."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import lark

from verifier import limits
from verifier.errors import Code, Source, Span, mistake
from verifier.syntax import tree as t
from verifier.syntax.layout import span_of, too_deep


@dataclass(frozen=True)
class _Part:
    """A rule of the grammar that has no node of its own, such as a step's `when`. The rule around it takes it apart."""

    kind: str
    span: Span
    items: list[Any]


def build(source: Source, tree: lark.Tree[lark.Token], depth: int = 0) -> Any:
    span = Span(source, 0, 0) if tree.meta.empty else Span(source, tree.meta.start_pos, tree.meta.end_pos)
    if depth > limits.NESTING:
        raise too_deep(span)
    children = [
        build(source, child, depth + 1) if isinstance(child, lark.Tree) else _leaf(source, child)
        for child in tree.children
    ]
    for family in (_expression, _type, _statement, _declaration, _view, _book):
        if (node := family(str(tree.data), span, children)) is not None:
            return node
    return _Part(str(tree.data), span, children)


def _leaf(source: Source, token: lark.Token | None) -> t.Node | str | None:
    if token is None:
        return None
    span = span_of(source, token)
    match token.type:
        case "NAME":
            return t.Name(span, token.value)
        case "INT":
            return t.Number(span, int(token.value))
        case "STRING":
            return t.Words(span, _unquoted(token))
        case "QUOTED_NAME":
            return t.QuotedName(span, " ".join(_unquoted(token).split()))
    return str(token.value)


def _unquoted(token: lark.Token) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1])


def _items(part: _Part | None) -> tuple[Any, ...]:
    return tuple(part.items) if part else ()


def _keywords(part: _Part) -> Any:
    """Such as `must move` or `not in`."""
    return " ".join(part.items)


def _span_from_to(first: t.Node | _Part, last: t.Node | _Part) -> Span:
    return Span(first.span.source, first.span.start, last.span.end)


def _joined(pieces: list[t.Words]) -> t.Words:
    return t.Words(_span_from_to(pieces[0], pieces[-1]), " ".join(piece.text for piece in pieces))


def _starts_a_line(span: Span) -> bool:
    return not span.source.text[span.start - span.column + 1 : span.start].strip()


def _separate_notes(items: list[Any]) -> tuple[tuple[Any, ...], t.Notes]:
    """Separates the notes among some lines from the rest. Each line of sentences is one paragraph."""
    notes: dict[str, list[t.Words]] = {"sentence": [], "quote": [], "assumption": [], "label": []}
    rest = []
    for item in items:
        if not (isinstance(item, _Part) and item.kind in ("remark", "notes")):
            rest.append(item)
            continue
        kind = None
        for note in item.items:
            # Quotes that follow a note continue it, except on the line after a `shown as`.
            is_new_note = kind == "label" and item.kind == "notes" and _starts_a_line(note.span)
            if kind and note.kind == "sentence" and not is_new_note:
                notes[kind][-1] = _joined([notes[kind][-1], note.items[0]])
            else:
                kind = note.kind
                notes[note.kind].append(note.items[0])
    return tuple(rest), t.Notes(*map(tuple, notes.values()))


def _notes(*items: Any) -> t.Notes:
    return _separate_notes(list(items))[1]


def _body_without_notes(body: _Part) -> tuple[Any, ...]:
    statements, notes = _separate_notes(body.items)
    for words in (*notes.sentences, *notes.quotes, *notes.assumptions, *notes.labels):
        hint = "Put it directly under the head of the step or view, or make it a comment with `#`."
        raise mistake(Code.MISPLACED, "text cannot stand inside an `if` or `for`", words.span, hint)
    return statements


def _expression(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case ("name" | "number" | "group" | "if_clause" | "lone_cell" | "lone_column", [t.Node() as node]):
            return node
        case ("apply" | "call", [name, arguments]):
            return t.Apply(span, name, _items(arguments))
        case "index", [subject, *indexes]:
            return t.Index(span, subject, tuple(indexes))
        case "member", [subject, name, arguments]:
            return t.Member(span, subject, name, _items(arguments))
        case "minus", [t.Number(value=value)]:
            return t.Number(span, -value)
        case ("minus" | "negation", [operand]):
            return t.Unary(span, "-" if rule == "minus" else "not", operand)
        case "binary", [left, op, right]:
            return t.Binary(span, _keywords(op), left, right)
        case "comparison", _:
            triples = zip(children[::2], children[1::2], children[2::2], strict=False)
            links = [
                t.Binary(span if len(children) == 3 else _span_from_to(a, b), _keywords(op), a, b)
                for a, op, b in triples
            ]
            return links[0] if len(links) == 1 else t.Logic(span, "and", tuple(links))
        case ("and_expr" | "or_expr", _):
            return t.Logic(span, "and" if rule == "and_expr" else "or", tuple(children))
        case "generator", [body, *clauses]:
            return t.Generator(span, body, tuple(clauses))
        case ("braces" | "brackets", [t.Generator() as generator]):
            return t.Collection(span, rule == "braces", generator)
        case ("braces" | "brackets", _):
            return t.Collection(span, rule == "braces", tuple(children))
        case ("words" | "because", _):
            return _joined(children)
    return _NODE_OF_RULE[rule](span, *children) if rule in _NODE_OF_RULE else None


_NODE_OF_RULE: dict[str, type[t.Node]] = {
    "conditional": t.Conditional,
    "let_in": t.LetIn,
    "range": t.Range,
    "choose": t.Choose,
    "for_clause": t.ForClause,
    "binding": t.Binding,
    "after": t.After,
    "in_phase": t.InPhase,
    "maybe_type": t.MaybeType,
    "open_type": t.OpenType,
    "reset": t.Reset,
    "let": t.Let,
    "do": t.Do,
    "go": t.Go,
    "resume": t.Resume,
    "include": t.Include,
    "source": t.Draft,
    "expect": t.Expect,
    "illegal": t.Illegal,
    "allowed": t.Allowed,
    "needs": t.Needs,
    "ruling": t.Ruling,
    "remove": t.Remove,
    "replace": t.Replace,
    "audience_each": t.Audience,
}
"""Rules whose children are the fields of a node, in order."""


def _type(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "names_type", _:
            return t.NamesType(span, tuple(children))
        case "record_type", _:
            return t.RecordType(span, tuple(zip(children[::2], children[1::2], strict=True)))
        case "set_type", [item]:
            return t.CollectionType(span, "set", item, None, False)
        case "collection_type", [kind, item, limit, is_open]:
            return t.CollectionType(span, _keywords(kind), item, limit, is_open is not None)
        case "parameter", [name, source]:
            return t.Parameter(span, name, ":", source)
        case ("parameter_in" | "parameter_from", [name, source]):
            return t.Parameter(span, name, "in" if rule == "parameter_in" else "from", source)
    return None


def _statement(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "assign", [place, op, value]:
            return t.Assign(span, place, _keywords(op), value)
        case "put", [value, place]:
            return t.Assign(span, place, "under", value)
        case "if_statement", [condition, then, otherwise]:
            rest = _body_without_notes(otherwise) if isinstance(otherwise, _Part) else (otherwise,) if otherwise else ()
            return t.If(_head_span(span, condition), condition, _body_without_notes(then), rest)
        case "for_statement", [name, source, in_order, condition, body]:
            return t.For(
                _head_span(span, source), name, source, condition, in_order is not None, _body_without_notes(body)
            )
        case "end_shared", [t.Generator() as generator]:
            return t.End(span, t.Collection(generator.span, True, generator), True)
        case ("end_winner" | "end_shared", [winners]):
            return t.End(span, winners, rule == "end_shared")
        case "end_nobody", []:
            return t.End(span, None, False)
        case "given_phase", [target]:
            return t.Go(span, target, None)
        case "givens", _:
            return t.Given(span, _body_without_notes(_Part(rule, span, children)))
        case ("plays" | "play", _):
            return t.Plays(span, tuple(children))
    return None


def _head_span(span: Span, *parts: t.Node | _Part | None) -> Span:
    """A declaration without its block and its notes: from its start to the end of the last of `parts`."""
    return Span(span.source, span.start, max(part.span.end for part in parts if part))


def _declaration(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "language", [version]:
            return t.Language(span, version.value)
        case "game", [title, notes]:
            return t.Title(span, title, _notes(notes))
        case "players", [least, most, notes]:
            return t.Players(span, least.value, (most or least).value, _notes(notes))
        case "size", [name, on_request, *values, notes]:
            pairs = tuple((value.items[0], value.items[1]) for value in values)
            return t.Size(span, name, on_request is not None, pairs, _notes(notes))
        case "setting", [name, type_, value, notes]:
            return t.Setting(span, name, type_, value, _notes(notes))
        case "require", [condition, notes]:
            return t.Require(_head_span(span, condition), condition, _notes(notes))
        case "type_def", [name, type_, notes]:
            return t.TypeDef(span, name, type_, _notes(notes))
        case "function", [name, parameters, type_, body, notes]:
            return t.Function(span, name, _items(parameters), type_, body, _notes(notes))
        case "action", [name, parameters, body]:
            return t.Action(_head_span(span, name, parameters), name, _items(parameters), *_separate_notes(body.items))
        case "start", [target, notes]:
            return t.Start(_head_span(span, target), target, _notes(notes))
        case "section", [title, *lines]:
            return t.Section(_head_span(span, title), title, _notes(*lines))
        case "state", [kind, name, indexes, type_, first, audience, notes]:
            return t.State(
                span, name, _keywords(kind) == "secret", _items(indexes), type_, first, audience, _notes(notes)
            )
        case "audience", [who]:
            return t.Audience(span, None, who)
        case "table", [name, where, *lines]:
            (header, *rows), notes = _separate_notes(lines)
            return t.Table(_head_span(span, name), name, where, None, _items(header), tuple(rows), notes)
        case "table_file", [name, file, named_by, types, where, notes]:
            return t.Table(
                _head_span(span, name), name, where, file, (), (), _notes(notes), _items(named_by), _items(types)
            )
        case "column_type", [name, type_]:
            return t.Column(span, name, (), type_)
        case "column", [name, parameters, type_]:
            return t.Column(span, name, _items(parameters), type_)
        case "row", _:
            return t.Row(span, tuple(cell.items[0] if cell.items else t.Blank(cell.span) for cell in children))
        case "phase", [name, parameters, then, *lines]:
            return t.Phase(
                _head_span(span, name, parameters, then), name, _items(parameters), then, *_separate_notes(lines)
            )
        case "phase_part", [name, *lines]:
            return t.PhasePart(_head_span(span, name), name, *_separate_notes(lines))
        case "step", [kind, name, parameters, clauses, body]:
            return _step(_head_span(span, name, parameters, clauses), _keywords(kind), name, parameters, clauses, body)
        case "overrides", [winner, *losers, notes]:
            return t.Overrides(_head_span(span, *losers), winner, tuple(losers), _notes(notes))
        case "reference", [first, second]:
            return t.Reference(span, first, second) if second else t.Reference(span, None, first)
        case "property", [kind, name, parameters, scope, before, condition, after]:
            phases = _items(scope) if scope and scope.kind == "in_phases" else ()
            at = scope.items[0] if scope and scope.kind == "at_step" else None
            notes = _notes(before, after)
            return t.Property(
                _head_span(span, condition), _keywords(kind), name, _items(parameters), phases, at, condition, notes
            )
        case "progress", [*amounts, notes]:
            return t.Progress(_head_span(span, *amounts), tuple(amounts), _notes(notes))
        case "example", [title, size, *lines]:
            return _example(_head_span(span, title), title, size, lines)
        case "accept", [first, second, sites, reason]:
            finding = t.Name(_span_from_to(first, second), f"{first.text}-{second.text}") if second else first
            return t.Accept(_head_span(span, finding, sites), finding, _items(sites), reason)
        case "question", [name, text, *lines]:
            return _question(_head_span(span, text), name, text, lines)
        case "reading", [name, words, *lines]:
            return _reading(_head_span(span, name), name, words, lines)
        case "narrow", [target, condition, notes]:
            return t.Narrow(_head_span(span, condition), target, condition, _notes(notes))
        case "extend", [target, body]:
            return t.Extend(_head_span(span, target), target, *_separate_notes(body.items))
    return None


def _step(span: Span, kind: Any, name: t.Name, parameters: _Part | None, clauses: _Part, body: _Part) -> t.Step:
    given: dict[str, _Part] = {}
    for clause in clauses.items:
        word = "by" if clause.kind == "by_each" else clause.kind
        if earlier := given.get(word):
            hint = "Join the two conditions with `and`." if word == "when" else "Keep one of the two."
            raise mistake(Code.DUPLICATE, "this step already says that", clause.span, hint, earlier.span)
        given[word] = clause
    value = {clause.kind: clause.items[0] for clause in clauses.items if clause.items}
    statements, notes = _separate_notes(body.items if body.kind == "body" else [body])
    return t.Step(
        span,
        kind,
        name,
        _items(parameters),
        phases=_items(given.get("in_phases")),
        by=value.get("by"),
        each=value.get("by_each"),
        when=value.get("when"),
        weight=value.get("weight"),
        seen_by=value.get("seen_by"),
        once="once" in given,
        otherwise="otherwise" in given,
        body=statements,
        notes=notes,
    )


def _example(span: Span, title: t.Words, size: t.Name | None, lines: list[Any]) -> t.Example:
    items, notes = _separate_notes(lines)
    sizes = ([size] if size else []) + [item.items[0] for item in items if isinstance(item, _Part)]
    if len(sizes) > 1:
        raise mistake(Code.DUPLICATE, "this example already has a size", sizes[1].span, "Keep one.", sizes[0].span)
    rest = tuple(item for item in items if not isinstance(item, _Part))
    return t.Example(span, title, sizes[0] if sizes else None, rest, notes)


def _question(span: Span, name: t.Name, text: t.Words, lines: list[Any]) -> t.Question:
    items, notes = _separate_notes(lines)
    rulings = [item for item in items if isinstance(item, t.Ruling)]
    if len(rulings) > 1:
        raise mistake(
            Code.DUPLICATE, "this question already has a ruling", rulings[1].span, "Keep one.", rulings[0].span
        )
    readings = tuple(item for item in items if isinstance(item, t.Reading))
    return t.Question(span, name, text, readings, rulings[0] if rulings else None, notes)


def _reading(span: Span, name: t.Name, words: t.Words | None, lines: list[Any]) -> t.Reading:
    summary = [_Part("remark", span, [_Part("sentence", span, [words])])] if words else []
    items, notes = _separate_notes(summary + lines)
    return t.Reading(
        span,
        name,
        needs=tuple(item for item in items if isinstance(item, t.Needs)),
        additions=tuple(item for item in items if isinstance(item, t.Addition)),
        changes=tuple(item for item in items if isinstance(item, t.Change)),
        notes=notes,
    )


def _view(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "view", [row, table, *lines]:
            head = _head_span(span, table) if table else Span(span.source, span.start, span.start + len(rule))
            return t.View(head, row, table, *_separate_notes(lines))
        case "draw_if", [condition, then, otherwise]:
            rest = _body_without_notes(otherwise) if isinstance(otherwise, _Part) else (otherwise,) if otherwise else ()
            return t.DrawIf(_head_span(span, condition), condition, _body_without_notes(then), rest)
        case "draw_for", [name, source, condition, body]:
            return t.DrawFor(_head_span(span, source), name, source, condition, _body_without_notes(body))
        case "draw_in", [phases, body]:
            return t.DrawIn(phases.span, _items(phases), _body_without_notes(body))
        case "shape", [kind, x, y, *parts]:
            given: dict[str, _Part] = {}
            for part in parts:
                if (earlier := given.setdefault(part.kind, part)) is not part:
                    raise mistake(Code.DUPLICATE, "this shape already says that", part.span, "Keep one.", earlier.span)
            to, size, colour, showing = (
                tuple(filter(None, _items(given.get(f"shape_{word}")))) for word in ("to", "size", "colour", "showing")
            )
            return t.Shape(
                _head_span(span, y, *parts), kind, (x, y), to, size, *(colour or [None]), *(showing or [None])
            )
    return None


def _book(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "book", _:
            chapters = tuple(item for item in children if isinstance(item, t.Chapter))
            lists = [item for item in children if isinstance(item, _Part)]
            omitted, summary = (
                tuple(topic for line in lists if line.kind == word for topic in line.items)
                for word in ("omit", "summary")
            )
            return t.Book(Span(span.source, span.start, span.start + len(rule)), chapters, omitted, summary)
        case "chapter", [kind, title, *lines]:
            items = tuple(t.Prose(line.span, _notes(line)) if isinstance(line, _Part) else line for line in lines)
            return t.Chapter(_head_span(span, title), _keywords(kind) == "step", title, items)
        case "print", _:
            return t.Print(span, tuple(children))
        case "picture", [phase, notes]:
            return t.Picture(_head_span(span, phase), phase, _notes(notes))
        case ("topic" | "question_topic" | "ruling_topic" | "example_topic" | "section_topic", [target]):
            word: Any = "declaration" if rule == "topic" else rule.removesuffix("_topic")
            return t.Topic(span, word, target)
    return None

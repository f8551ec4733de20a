"""From Lark's parse tree to the nodes of `tree.py`, with one case for each rule of the grammar."""

from __future__ import annotations

import re
from typing import Any

import lark

from verifier import limits
from verifier.errors import Code, Source, Span, mistake
from verifier.syntax import boards, components, flow, listing
from verifier.syntax import tree as t
from verifier.syntax.layout import span_of, too_deep
from verifier.syntax.parts import (
    Part,
    body_without_notes,
    head_span,
    items_of,
    joined,
    keywords_of,
    notes_of,
    separate_notes,
    span_from_to,
    step_of,
)


def build(source: Source, tree: lark.Tree[lark.Token], depth: int = 0) -> Any:
    span = Span(source, 0, 0) if tree.meta.empty else Span(source, tree.meta.start_pos, tree.meta.end_pos)
    if depth > limits.NESTING:
        raise too_deep(span)
    children = [
        build(source, child, depth + 1) if isinstance(child, lark.Tree) else _leaf(source, child)
        for child in tree.children
    ]
    own = (_expression, _type, _statement, _declaration, _view, _book)
    for family in (*own, flow.statement, flow.declaration, components.statement, components.declaration, boards.node):
        if (node := family(str(tree.data), span, children)) is not None:
            return node
    return Part(str(tree.data), span, children)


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


def _expression(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case ("name" | "number" | "group" | "if_clause" | "lone_cell" | "lone_column", [t.Node() as node]):
            return node
        case ("apply" | "call", [name, arguments]):
            return t.Apply(span, name, items_of(arguments))
        case "index", [subject, *indexes]:
            return t.Index(span, subject, tuple(indexes))
        case "member", [subject, name, arguments]:
            return t.Member(span, subject, name, items_of(arguments))
        case "minus", [t.Number(value=value)]:
            return t.Number(span, -value)
        case ("minus" | "negation", [operand]):
            return t.Unary(span, "-" if rule == "minus" else "not", operand)
        case "binary", [left, op, right]:
            return t.Binary(span, keywords_of(op), left, right)
        case "comparison", _:
            triples = zip(children[::2], children[1::2], children[2::2], strict=False)
            links = [
                t.Binary(span if len(children) == 3 else span_from_to(a, b), keywords_of(op), a, b)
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
            return joined(children)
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
            return t.CollectionType(span, keywords_of(kind), item, limit, is_open is not None)
        case "parameter", [name, source]:
            return t.Parameter(span, name, ":", source)
        case ("parameter_in" | "parameter_from", [name, source]):
            return t.Parameter(span, name, "in" if rule == "parameter_in" else "from", source)
    return None


def _statement(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "assign", [place, op, value]:
            return t.Assign(span, place, keywords_of(op), value)
        case "if_statement", [condition, then, otherwise]:
            rest = body_without_notes(otherwise) if isinstance(otherwise, Part) else (otherwise,) if otherwise else ()
            return t.If(head_span(span, condition), condition, body_without_notes(then), rest)
        case "for_statement", [name, source, in_order, condition, body]:
            return t.For(
                head_span(span, source), name, source, condition, in_order is not None, body_without_notes(body)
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
            return t.Given(span, body_without_notes(Part(rule, span, children)))
        case ("plays" | "play", _):
            return t.Plays(span, tuple(children))
    return None


def _declaration(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "language", [version]:
            return t.Language(span, version.value)
        case "game", [title, notes]:
            return t.Title(span, title, notes_of(notes))
        case "players", [least, most, notes]:
            return t.Players(span, least.value, (most or least).value, notes_of(notes))
        case "size", [name, on_request, *values, notes]:
            pairs = tuple((value.items[0], value.items[1]) for value in values)
            return t.Size(span, name, on_request is not None, pairs, notes_of(notes))
        case "setting", [name, type_, value, notes]:
            return t.Setting(span, name, type_, value, notes_of(notes))
        case "require", [condition, notes]:
            return t.Require(head_span(span, condition), condition, notes_of(notes))
        case "type_def", [name, type_, notes]:
            return t.TypeDef(span, name, type_, notes_of(notes))
        case "function", [name, parameters, type_, body, notes]:
            return t.Function(span, name, items_of(parameters), type_, body, notes_of(notes))
        case "action", [name, parameters, body]:
            return t.Action(head_span(span, name, parameters), name, items_of(parameters), *separate_notes(body.items))
        case "start", [target, notes]:
            return t.Start(head_span(span, target), target, notes_of(notes))
        case "section", [title, *lines]:
            return t.Section(head_span(span, title), title, notes_of(*lines))
        case "state", [kind, name, indexes, type_, first, audience, refilled, notes]:
            is_secret, refill = keywords_of(kind) == "secret", refilled and refilled.items[0]
            return t.State(span, name, is_secret, items_of(indexes), type_, first, audience, refill, notes_of(notes))
        case "audience", [who]:
            return t.Audience(span, None, who)
        case "table", [name, where, *lines]:
            (header, *rows), notes = separate_notes(lines)
            return t.Table(head_span(span, name), name, where, None, items_of(header), listing.rows_of(rows), notes)
        case "table_file", [name, file, named_by, types, where, notes]:
            return t.Table(
                head_span(span, name), name, where, file, (), (), notes_of(notes), items_of(named_by), items_of(types)
            )
        case "column_type", [name, type_]:
            return t.Column(span, name, (), type_)
        case "column", [name, parameters, type_]:
            return t.Column(span, name, items_of(parameters), type_)
        case "phase", [name, parameters, then, *lines]:
            return t.Phase(
                head_span(span, name, parameters, then), name, items_of(parameters), then, *separate_notes(lines)
            )
        case "phase_part", [name, *lines]:
            return t.PhasePart(head_span(span, name), name, *separate_notes(lines))
        case "step", [kind, name, parameters, clauses, body]:
            return step_of(
                head_span(span, name, parameters, clauses), keywords_of(kind), name, parameters, clauses, body
            )
        case "overrides", [winner, *losers, notes]:
            return t.Overrides(head_span(span, *losers), winner, tuple(losers), notes_of(notes))
        case "reference", [first, second]:
            return t.Reference(span, first, second) if second else t.Reference(span, None, first)
        case "property", [kind, name, parameters, scope, before, condition, sees, after]:
            phases = items_of(scope) if scope and scope.kind == "in_phases" else ()
            at = scope.items[0] if scope and scope.kind == "at_step" else None
            head, notes = head_span(span, condition, sees), notes_of(before, after)
            return t.Property(head, keywords_of(kind), name, items_of(parameters), phases, at, condition, notes, sees)
        case "always_ends", [notes]:
            return t.AlwaysEnds(span, notes_of(notes))
        case "progress", [*amounts, notes]:
            return t.Progress(head_span(span, *amounts), tuple(amounts), notes_of(notes))
        case "example", [title, size, *lines]:
            return _example(head_span(span, title), title, size, lines)
        case "accept", [first, second, sites, reason]:
            finding = t.Name(span_from_to(first, second), f"{first.text}-{second.text}") if second else first
            return t.Accept(head_span(span, finding, sites), finding, items_of(sites), reason)
        case "question", [name, text, *lines]:
            return _question(head_span(span, text), name, text, lines)
        case "reading", [name, words, *lines]:
            return _reading(head_span(span, name), name, words, lines)
        case "narrow", [target, condition, notes]:
            return t.Narrow(head_span(span, condition), target, condition, notes_of(notes))
        case "extend", [target, body]:
            return t.Extend(head_span(span, target), target, *separate_notes(body.items))
    return None


def _example(span: Span, title: t.Words, size: t.Name | None, lines: list[Any]) -> t.Example:
    items, notes = separate_notes(lines)
    parts = [item for item in items if isinstance(item, Part)]
    sizes = ([size] if size else []) + [part.items[0] for part in parts if part.kind == "example_size"]
    route = tuple(call for part in parts if part.kind == "route" for call in part.items)
    if len(sizes) > 1:
        raise mistake(Code.DUPLICATE, "this example already has a size", sizes[1].span, "Keep one.", sizes[0].span)
    rest = tuple(item for item in items if not isinstance(item, Part))
    return t.Example(span, title, sizes[0] if sizes else None, rest, notes, route)


def _question(span: Span, name: t.Name, text: t.Words, lines: list[Any]) -> t.Question:
    items, notes = separate_notes(lines)
    rulings = [item for item in items if isinstance(item, t.Ruling)]
    if len(rulings) > 1:
        raise mistake(
            Code.DUPLICATE, "this question already has a ruling", rulings[1].span, "Keep one.", rulings[0].span
        )
    readings = tuple(item for item in items if isinstance(item, t.Reading))
    return t.Question(span, name, text, readings, rulings[0] if rulings else None, notes)


def _reading(span: Span, name: t.Name, words: t.Words | None, lines: list[Any]) -> t.Reading:
    summary = [Part("remark", span, [Part("sentence", span, [words])])] if words else []
    items, notes = separate_notes(summary + lines)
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
            head = head_span(span, table) if table else Span(span.source, span.start, span.start + len(rule))
            return t.View(head, row, table, *separate_notes(lines))
        case "draw_if", [condition, then, otherwise]:
            rest = body_without_notes(otherwise) if isinstance(otherwise, Part) else (otherwise,) if otherwise else ()
            return t.DrawIf(head_span(span, condition), condition, body_without_notes(then), rest)
        case "draw_for", [name, source, condition, body]:
            return t.DrawFor(head_span(span, source), name, source, condition, body_without_notes(body))
        case "draw_in", [phases, body]:
            return t.DrawIn(phases.span, items_of(phases), body_without_notes(body))
        case "named_drawing", [name, parameters, *lines]:
            return t.NamedDrawing(head_span(span, name, parameters), name, items_of(parameters), *separate_notes(lines))
        case "drawing_file", [name, file]:
            return t.NamedDrawing(head_span(span, file), name, (), (), t.Notes(), file)
        case "piece", [name, parameters, kind, copies, *lines]:
            items, notes = separate_notes(lines)
            backs = [item for item in items if isinstance(item, Part)]
            for extra in backs[1:]:
                raise mistake(Code.DUPLICATE, "this piece already has a back", extra.span, "Keep one.", backs[0].span)
            front = tuple(item for item in items if not isinstance(item, Part))
            back = body_without_notes(backs[0].items[0]) if backs else ()
            head = head_span(span, name, parameters, kind, copies)
            return t.NamedDrawing(head, name, items_of(parameters), front, notes, None, True, kind, copies, back)
        case "shape", [kind, arguments, x, y, *parts]:
            return _shape(head_span(span, y, *parts), kind, items_of(arguments), (x, y), parts)
    return None


def _shape(span: Span, kind: t.Name, arguments: tuple[Any, ...], at: tuple[Any, Any], parts: list[Part]) -> t.Shape:
    given: dict[str, Part] = {}
    for part in parts:
        if (earlier := given.setdefault(part.kind.removeprefix("shape_"), part)) is not part:
            raise mistake(Code.DUPLICATE, "this shape already says that", part.span, "Keep one.", earlier.span)
    to, size = (tuple(filter(None, items_of(given.get(word)))) for word in ("to", "size"))
    colour, showing, letters, outline = (
        given[word].items[0] if word in given else None for word in ("colour", "showing", "letters", "outline")
    )
    return t.Shape(span, kind, at, to, size, colour, showing, arguments, letters, outline, "dashed" in given)


def _book(rule: str, span: Span, children: list[Any]) -> t.Node | None:
    match rule, children:
        case "book", _:
            chapters = tuple(item for item in children if isinstance(item, t.Chapter))
            options = tuple(item for item in children if isinstance(item, t.Option))
            lists = [item for item in children if isinstance(item, Part)]
            omitted, summary, glossary, theme = (
                tuple(item for line in lists if line.kind == word for item in line.items)
                for word in ("omit", "summary", "glossary", "theme")
            )
            head = Span(span.source, span.start, span.start + len(rule))
            return t.Book(head, chapters, omitted, summary, glossary, options, theme)
        case "option", [name, low, t.Number() as high]:
            return t.Option(head_span(span, high), name, t.Range(span_from_to(low, high), low, high))
        case "option", [name, value, *_]:
            return t.Option(head_span(span, value), name, value)
        case "chapter", [kind, title, *lines]:
            items = tuple(t.Prose(line.span, notes_of(line)) if isinstance(line, Part) else line for line in lines)
            return t.Chapter(head_span(span, title), keywords_of(kind) == "step", title, items)
        case "print", [*topics, x, y]:
            return t.Print(span, tuple(topics), (x, y) if x else ())
        case "picture", [drawing, phase, notes]:
            return t.Picture(head_span(span, phase), drawing, phase, notes_of(notes))
        case ("topic" | "question_topic" | "ruling_topic" | "example_topic" | "section_topic", [target]):
            word: Any = "declaration" if rule == "topic" else rule.removesuffix("_topic")
            return t.Topic(span, word, target)
    return None

"""The words that go with a declaration, with their `{placeholders}` resolved."""

from __future__ import annotations

import re
from collections.abc import Callable

from verifier.errors import Code, RulesError, Span, mistake
from verifier.model import effects, ir
from verifier.model.scope import Scope
from verifier.syntax import tree as t

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d]\w*(?:\.[^\W\d]\w*)*)\}")
"""`{target}` or `{task.text}`. Other braces are plain text, and doubled ones stand for one."""


def notes(scope: Scope, written: t.Notes) -> ir.Notes:
    for extra in written.labels[1:]:
        raise mistake(Code.DUPLICATE, "there is already a `shown as`", extra.span, "Keep one.", written.labels[0].span)
    return ir.Notes(
        sentences=tuple(text(scope, words) for words in written.sentences),
        label=text(scope, written.labels[0]) if written.labels else None,
        quotes=tuple(words.text for words in written.quotes),
        assumptions=tuple(words.text for words in written.assumptions),
    )


def text(scope: Scope, words: t.Words, secrets: bool = False) -> ir.Text:
    """Only a picture may show `secrets`, since it is drawn for one player."""

    def resolve(path: str) -> str | ir.Expr:
        with scope.names.attempt():
            return _placeholder(scope, words.span, path, secrets)
        return ""

    return _pieces(words, resolve)


def lenient(scope: Scope, words: t.Words) -> ir.Text:
    def resolve(path: str) -> str | ir.Expr:
        try:
            return _placeholder(scope, words.span, path, secrets=False)
        except RulesError:
            return path.replace("_", " ")

    return _pieces(words, resolve)


def _pieces(words: t.Words, resolve: Callable[[str], str | ir.Expr]) -> ir.Text:
    pieces: list[str | ir.Expr] = []
    at = 0
    for found in _PLACEHOLDER.finditer(words.text):
        pieces.append(words.text[at : found.start()])
        at = found.end()
        pieces.append(resolve(found[1]) if found[1] else found[0][0])
    return (*pieces, words.text[at:])


def _placeholder(scope: Scope, sentence: Span, path: str, secrets: bool) -> ir.Expr:
    start = sentence.source.text.find(f"{{{path}}}", sentence.start, sentence.end) + 1
    span = Span(sentence.source, start, start + len(path))
    first, *rest = path.split(".")
    node: t.Expr = t.Name(Span(span.source, start, start + len(first)), first)
    for part in rest:
        node = t.Member(span, node, t.Name(span, part), ())
    expr = scope.rules(scope, node, None)
    if not secrets and effects.reads_secret(expr):
        raise mistake(Code.MISPLACED, "a sentence cannot show a secret", span, "Everyone reads it. Remove this part.")
    return expr

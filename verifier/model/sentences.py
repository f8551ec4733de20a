"""The words that go with a declaration, with their `{placeholders}` resolved."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from verifier.errors import Code, RulesError, Source, Span, mistake
from verifier.model import effects, ir
from verifier.model.scope import Scope
from verifier.syntax import tree as t

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d]\w*(?:\.[^\W\d]\w*)*)\}")
"""`{target}` or `{task.text}`. Other braces are plain text, and doubled ones stand for one."""


def notes(scope: Scope, written: t.Notes) -> ir.Notes:
    label = scope.names.at_most_one(written.labels, "a `shown as`")
    return ir.Notes(
        sentences=tuple(text(scope, words) for words in written.sentences),
        label=text(scope, label) if label else None,
        quotes=tuple(words.text for words in written.quotes),
        assumptions=tuple(words.text for words in written.assumptions),
    )


def text(scope: Scope, words: t.Words, secrets: bool = False) -> ir.Text:
    """Only a picture may show `secrets`, since it is drawn for the eyes of one player."""

    read = partial(_placeholder, scope, secrets=secrets)
    return _pieces(scope, words, lambda node: scope.names.tried(node, read) or "")


def lenient(scope: Scope, words: t.Words) -> ir.Text:
    """A placeholder that means nothing stays as plain words."""

    def resolve(node: t.Expr) -> str | ir.Expr:
        try:
            return _placeholder(scope, node, secrets=False)
        except RulesError:
            return node.span.text.replace("_", " ")

    return _pieces(scope, words, resolve)


def _pieces(scope: Scope, words: t.Words, resolve: Callable[[t.Expr], str | ir.Expr]) -> ir.Text:
    scope.resolution.reach(words, scope)
    source = words.span.source
    pieces: list[str | ir.Expr] = []
    at, in_file = 0, words.span.start
    for found in _PLACEHOLDER.finditer(words.text):
        in_file = source.text.find(found[0], in_file, words.span.end) + len(found[0])
        pieces.append(words.text[at : found.start()])
        pieces.append(resolve(_path(source, in_file - len(found[0]) + 1, found[1])) if found[1] else found[0][0])
        at = found.end()
    return (*pieces, words.text[at:])


def _path(source: Source, start: int, text: str) -> t.Expr:
    """The tree of `task.text`, which stands at `start`."""
    subject, _, last = text.rpartition(".")
    end = start + len(text)
    name = t.Name(Span(source, end - len(last), end), last)
    return t.Member(Span(source, start, end), _path(source, start, subject), name, ()) if subject else name


def _placeholder(scope: Scope, node: t.Expr, secrets: bool) -> ir.Expr:
    expr = scope.shown(node)
    if not secrets and effects.reads_secret(expr):
        hint = "Everyone reads it. Remove this part."
        raise mistake(Code.MISPLACED, "a sentence cannot show a secret", node.span, hint)
    return expr

"""The words that go with a declaration, with their `{placeholders}` resolved."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from verifier.errors import Code, RulesError, Source, Span, mistake, suggest
from verifier.model import effects, ir, markup
from verifier.model.scope import Scope
from verifier.syntax import tree as t


def notes(scope: Scope, written: t.Notes) -> ir.Notes:
    label = scope.names.at_most_one(written.labels, "a `shown as`")
    return ir.Notes(
        sentences=tuple(text(scope, words) for words in written.sentences),
        label=text(scope, label) if label else None,
        quotes=tuple(words.text for words in written.quotes),
        assumptions=tuple(words.text for words in written.assumptions),
        written=written.sentences,
    )


def text(scope: Scope, words: t.Words, secrets: bool = False) -> ir.Text:
    """Only a picture may show `secrets`, since it is drawn for the eyes of one player."""

    read = partial(_placeholder, scope, secrets=secrets)
    pieces = _pieces(scope, words, lambda node: scope.names.tried(node, read) or "")
    with scope.names.attempt():
        _check_markup(scope, words, pieces)
    return pieces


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
    source, in_file = words.span.source, words.span.start
    pieces: list[str | ir.Expr] = []
    for piece in markup.pieces(words.text, is_sentence=True):
        if isinstance(piece, markup.Placeholder):
            in_file = source.text.find(f"{{{piece}}}", in_file, words.span.end) + len(piece) + 2
            pieces.append(resolve(_path(source, in_file - len(piece) - 1, str(piece))))
            continue
        if isinstance(piece, markup.Tag) and piece.icon:
            start = source.text.find(piece.icon, source.text.find("{icon:", in_file) + len("{icon:"))
            in_file = start + len(piece.icon)
            scope.resolution.use(t.Name(Span(source, start, in_file), piece.icon), ("drawing",))
        pieces.append(piece)
    return tuple(pieces)


def _check_markup(scope: Scope, words: t.Words, pieces: ir.Text) -> None:
    tags = [piece for piece in pieces if isinstance(piece, markup.Tag)]
    if sum(tag.kind in ("bold", "italic") for tag in tags) > sum(tag.kind == "end" for tag in tags):
        raise mistake(Code.SYNTAX, "bold or italic words here have no end", words.span, "Close them with `}`.")
    for name in (tag.icon for tag in tags if tag.kind == "icon"):
        nodes = (entry.node for entry in scope.names.outline.every)
        icons = [node.name.text for node in nodes if isinstance(node, t.NamedDrawing) and not node.parameters]
        if name not in icons and name not in scope.names.outline.damaged:
            hint = suggest(name, icons, f'Declare it with a line such as `drawing {name} from "{name}.svg"`.')
            raise mistake(Code.UNKNOWN_NAME, f"there is no drawing `{name}` to use as an icon", words.span, hint)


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

"""What each word of a file is, as the parser and the index see it: `size` may be a keyword, a built-in or a state."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.editing.symbols import SymbolIndex
from verifier.errors import Source, Span
from verifier.syntax import layout
from verifier.syntax.grammar import grammar

_LITERALS = {"STRING": "text", "INT": "number"}


def colours(source: Source, index: SymbolIndex) -> list[tuple[Span, str]]:
    """In order, and without overlap. The kinds are those of a `Completion`, with `text`, `number` and `comment`."""
    return sorted(_pieces(source, index), key=lambda piece: piece[0].start)


def _pieces(source: Source, index: SymbolIndex) -> Iterator[tuple[Span, str]]:
    names = {
        mention.name.span.start: next((each.kind for each in index.defining(mention.keys)), mention.keys[0][0])
        for mention in index.mentions
        if mention.keys and mention.name.span.file == source.path
    }
    code_ends: dict[int, int | None] = {}
    for lines in layout.declarations(source):
        read = layout.PartialReader(source, lines).before
        for line in lines:
            code_ends[line.start] = None if line.problem else line.tokens[-1].end_pos
            for token in line.tokens:
                span = layout.span_of(source, token)
                keyword = "keyword" if token.type in grammar().keywords and span.start in read else None
                if kind := keyword or _LITERALS.get(token.type) or names.get(span.start):
                    yield span, kind
    for start, line_text in zip(source.line_starts, source.text.split("\n"), strict=True):
        end = start + len(line_text)
        if (code_end := code_ends.get(start, start)) is not None and (at := source.text.find("#", code_end, end)) >= 0:
            yield Span(source, at, end), "comment"

"""A draft as a list of sentences, and finding a quote in it. A draft is Markdown or plain text."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.errors import Source

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no space between words are matched sign by sign."""
_WORD = re.compile(rf"[{_UNSPACED}+<>=%]|(?:(?<![\w-])-)?\d+(?:[.,]\d+)*|[^\W\d_{_UNSPACED}]+")
_SIGNS = str.maketrans({"\u00ad": None, "\u2212": "-", "\u2013": "-"})
_END = re.compile(r"""[.!?\u2026]+["'\u201c\u201d\u2019\u00bb\u00ab)\]]*\s+|[\u3002\uff01\uff1f]\s*""")
_SHORTENED = re.compile(
    r"(?:\b(?:e\.g|i\.e|cf|vs|approx|ca|min|max|fig|mr|mrs|dr|st|z\.\s?b|bzw)|\bp|\bpp)\.\s+$", re.I
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|\A---\n\w[\w-]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")
_GAP = re.compile(r"\[?(?:\.\.\.|\u2026)\]?")


@dataclass(frozen=True, eq=False)
class Sentence:
    file: str
    line: int
    text: str
    heading: bool
    """A heading can be quoted, and need not be."""


def words_of(text: str) -> list[str]:
    """What counts in a quote: its words, numbers and signs of arithmetic, whatever their case and punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKC", text.translate(_SIGNS)).casefold())


class Draft:
    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.sentences = [sentence for sentence in _sentences(source) if words_of(sentence.text)]
        self._starts = [0]
        keys = [_key(sentence.text) for sentence in self.sentences]
        for key in keys:
            self._starts.append(self._starts[-1] + len(key) - 1)
        self._text = " " + "".join(key[1:] for key in keys)

    def quoted(self, quote: str) -> list[Sentence]:
        """The sentences in which a quote stands, or none. `...` stands for words left out of one sentence."""
        if not words_of(quote):
            return []
        if places := [self._between(start, start + len(_key(quote)) - 1) for start in self._starts_of(_key(quote))]:
            # Words that stand in several places count for one, so that no sentence passes for formalised by accident.
            best = next((place for place in places if _said(place) == words_of(quote)), None) or min(
                places, key=lambda place: place[0].heading
            )
            return [sentence for place in places if _said(place) == _said(best) for sentence in place]
        parts = [_key(part) for part in _GAP.split(quote) if words_of(part)]
        return next(([sentence] for sentence in self.sentences if _in_order(parts, _key(sentence.text))), [])

    def _starts_of(self, key: str) -> Iterator[int]:
        at = -1
        while (at := self._text.find(key, at + 1)) >= 0:
            yield at

    def _between(self, start: int, end: int) -> list[Sentence]:
        return self.sentences[bisect_right(self._starts, start) - 1 : bisect_left(self._starts, end)]


def _key(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _said(sentences: Sequence[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in words_of(sentence.text)]


def _in_order(parts: Sequence[str], key: str) -> bool:
    at = 0
    for part in parts:
        if (at := key.find(part, at)) < 0:
            return False
        at += len(part) - 1
    return True


def _sentences(source: Source) -> Iterator[Sentence]:
    for line, block, heading in _blocks(source.text):
        start = 0
        ends = [found.end() for found in _END.finditer(block) if _ends_a_sentence(block, found.end())]
        for end in (*ends, len(block)):
            piece = block[start:end]
            own_line = line + block.count("\n", 0, start + len(piece) - len(piece.lstrip()))
            yield Sentence(source.path, own_line, " ".join(piece.split()), heading)
            start = end


def _ends_a_sentence(block: str, end: int) -> bool:
    return not block[end : end + 1].islower() and not _SHORTENED.search(block, max(0, end - 20), end)


def _blocks(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each paragraph, item, heading and row of a table: its first line, its text, and whether it is a heading."""
    from markdown_it import MarkdownIt  # Only games with a draft need it.

    text = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), text)
    # In a draft, indented text is prose, and so is what stands between tags.
    reader = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
    heading, row = False, None
    for token in reader.parse(_TAG.sub(" ", text)):
        if token.type in ("heading_open", "thead_open", "heading_close", "thead_close"):
            heading = token.nesting > 0
        elif token.type == "tr_open" and token.map:
            row = (token.map[0] + 1, list[str]())
        elif token.type == "tr_close" and row:
            yield row[0], " | ".join(row[1]), heading
            row = None
        elif token.type == "inline" and token.map:
            pieces = (child for child in token.children or () if child.type != "image")
            words = "".join("\n" if piece.type.endswith("break") else piece.content for piece in pieces)
            if row:
                row[1].append(words)
            else:
                yield token.map[0] + 1, words, heading

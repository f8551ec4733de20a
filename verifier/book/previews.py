"""The book for an editor to show beside the text, again after each edit.

Most of a book's time goes into its worked examples and its list of pieces. Neither shows the sentences of the rules,
so they are kept while only those are reworded.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from pathlib import Path

from verifier.book import edition
from verifier.book.document import Document
from verifier.book.illustrations import Illustrations
from verifier.errors import Source, Span
from verifier.loading.rules import Loaded
from verifier.model.manual import Topic
from verifier.syntax import overwriting
from verifier.syntax import tree as t

_WITH_RULES = (
    t.Title, t.Players, t.Start, t.Setting, t.State, t.Action, t.Phase, t.PhasePart, t.Step, t.Overrides,
    t.Narrow, t.Extend, t.Reading, t.Section, t.Prose,
)  # fmt: skip
_WITHOUT_RULES = (t.Example, t.Table, t.Function, t.Property, t.View, t.NamedDrawing)


class Previews:
    def __init__(self) -> None:
        self._illustrations = Illustrations()
        self._made_from: Hashable = None
        self._art: dict[str, Hashable] = {}

    def book(
        self, loaded: Loaded, files: Mapping[Path, Hashable], stale: Collection[Span] = (), literal: bool = False
    ) -> Document:
        """`files` are those of the game, each with something that changes when it does."""
        texts = {**files, **dict(_without_sentences(loaded))}
        made_from = (tuple(texts.items()), loaded.request.flags, literal, frozenset(span.text for span in stale))
        if made_from != self._made_from or any(_stamp(path) != then for path, then in self._art.items()):
            self._illustrations, self._made_from, self._art = Illustrations(), made_from, {}
        self._illustrations.keep_only(Topic)
        with overwriting.guarded() as read:
            try:
                return edition.preview(loaded, stale, literal, self._illustrations)
            finally:
                self._art = {path: _stamp(path) for path in read.inputs if isinstance(path, str)} | self._art


def _without_sentences(loaded: Loaded) -> Iterator[tuple[Path, Hashable]]:
    """For each file that has sentences of rules, the stretches of text between them."""
    cuts: dict[Source, set[tuple[int, int]]] = {}
    for node in t.walk(loaded.rules.parsed.declarations, not_into=_WITHOUT_RULES):
        for words in node.notes.sentences if isinstance(node, _WITH_RULES) else ():
            cuts.setdefault(words.span.source, set()).add((words.span.start, words.span.end))
    for source, spans in cuts.items():
        edges = [0, *(edge for span in sorted(spans) for edge in span), len(source.text)]
        yield Path(source.path), tuple(source.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def _stamp(path: str) -> Hashable:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size

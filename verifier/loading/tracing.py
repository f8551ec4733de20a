"""Holding a game against its draft: quotes that are not in it, and what nothing accounts for on either side."""

from __future__ import annotations

import difflib
import textwrap
from collections.abc import Iterator, Sequence

from verifier.errors import Code, Problem, Source, ticked
from verifier.loading.drafts import Draft, Sentence, words_of
from verifier.model.outline import Entry, Outline
from verifier.syntax import tree as t


class Tracer:
    """Quotes count wherever they stand, also in readings that are not applied."""

    def __init__(self, declarations: Sequence[t.Declaration], sources: Sequence[Source]) -> None:
        self._declarations = tuple(declarations)
        self._drafts = [Draft(source) for source in sources]
        self._found = {
            quote: [sentence for draft in self._drafts for sentence in draft.quoted(quote.text)]
            for quote in (self._quotes() if sources else ())
        }

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for draft in self._drafts for sentence in draft.sentences if not sentence.heading]

    def misquotes(self) -> list[Problem]:
        drafts = ticked((draft.path for draft in self._drafts), "or")
        return [
            Problem(Code.UNKNOWN_NAME, f"these words do not stand in {drafts}", quote.span, self._nearest(quote.text))
            for quote, sentences in self._found.items()
            if not sentences
        ]

    def unformalised(self) -> list[Sentence]:
        quoted = {sentence for sentences in self._found.values() for sentence in sentences}
        return [sentence for sentence in self.sentences if sentence not in quoted]

    def unfounded(self, outline: Outline) -> list[Entry]:
        """The steps with no `from` and no `assumed` that no reading has added or replaced."""
        questions = tuple(node for node in self._declarations if isinstance(node, t.Question))
        ruled = {node.span for node in t.walk(questions) if isinstance(node, t.Step)}
        return [
            entry
            for entry in outline.steps()
            if isinstance(step := entry.node, t.Step)
            and not (step.notes.quotes or step.notes.assumptions or step.span in ruled)
        ]

    def _quotes(self) -> Iterator[t.Words]:
        for node in t.walk(self._declarations):
            if isinstance(notes := getattr(node, "notes", None), t.Notes):
                yield from notes.quotes
            if isinstance(node, t.Ruling) and node.despite:
                yield node.despite

    def _nearest(self, quote: str) -> str:
        wanted = words_of(quote)

        def shared(sentence: Sentence) -> int:
            matcher = difflib.SequenceMatcher(None, wanted, words_of(sentence.text), autojunk=False)
            return sum(block.size for block in matcher.get_matching_blocks())

        best = max(self.sentences, key=shared, default=None)
        if best is None or shared(best) * 2 <= len(wanted):
            return "Copy the words from the draft. If it says nothing of this, write `assumed` and the reason."
        return f'The nearest is at {best.file}:{best.line}: "{textwrap.shorten(best.text, 200, placeholder=" ...")}"'

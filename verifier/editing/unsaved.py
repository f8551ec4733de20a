"""Leaving out what an edit is unlikely to have broken, so that the errors in the edit itself show sooner."""

from __future__ import annotations

import bisect
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from verifier.errors import RulesError, Source
from verifier.model.outline import Outline
from verifier.syntax import layout, text
from verifier.syntax import tree as t

_USE_DRAWINGS = (t.View, t.NamedDrawing, t.Book)
_NOT_BUILT_ON = (t.Example, t.Property, t.Progress, t.Accept, t.Require, t.Section, *_USE_DRAWINGS)


def for_edits(outline: Outline, buffers: Mapping[Path, str]) -> Outline:
    """The rules of play, and of all else only the declarations that are not as they were saved."""
    sources = {entry.node.span.source for entry in outline.entries}
    edits = {source: _Edits(source) for source in sources if Path(source.path) in buffers}
    kept = {
        entry
        for entry in outline.entries
        if not isinstance(entry.node, _NOT_BUILT_ON)
        or ((own := edits.get(entry.node.span.source)) and own.are_in(entry.node))
    }
    if any(isinstance(entry.node, _USE_DRAWINGS) for entry in kept):
        kept.update(entry for entry in outline.entries if isinstance(entry.node, t.NamedDrawing))
    return replace(outline, entries=[entry for entry in outline.entries if entry in kept])


class _Edits:
    def __init__(self, source: Source) -> None:
        self._text = source.text
        self._starts = [0, *(lines[0].start for lines in layout.declarations(source)), len(source.text)]
        try:
            self._saved = text.read(Path(source.path)).text
        except RulesError:
            self._saved = ""

    def are_in(self, node: t.Node) -> bool:
        """Or in the declaration around it."""
        at = bisect.bisect(self._starts, node.span.start)
        return self._text[self._starts[at - 1] : self._starts[at]] not in self._saved

"""How wide text is, and breaking it into lines that fit a box."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from verifier.book.styled import Run, runs

LINE_HEIGHT = 1.12
ICON_WIDTH = 1.15

Line = list[Run]


@dataclass(frozen=True)
class Lettering:
    """`measured` has true widths by letter and boldness. Any other is a generous guess, as the font is the reader's."""

    family: str | None = None
    measured: Mapping[tuple[str, bool], float] = field(default_factory=dict)

    def width(self, line: Iterable[Run]) -> float:
        """At size 1."""
        return sum(ICON_WIDTH if run.icon else sum(self._width(each, run.bold) for each in run.text) for run in line)

    def _width(self, letter: str, bold: bool) -> float:
        if (letter, bold) in self.measured:
            return self.measured[letter, bold]
        if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%":
            guess = 0.8 if letter.islower() else 1.0
        else:
            guess = 0.3 if letter in " iljtfr.,:;'!|()I" else 0.72 if letter.isupper() else 0.53
        return guess * (1.2 if self.family else 1.0) * (1.06 if bold else 1.0)

    def fitted(
        self, text: str, width: float, height: float, size: float, bold: bool = False
    ) -> tuple[list[Line], float]:
        """The lines of a text, and the largest size up to `size` at which they fit."""
        words = [(word, self.width(word)) for word in _words(text, bold)]
        space = Run(" ", bold)
        gap = self.width([space])
        while True:
            lines: list[Line] = []
            widths: list[float] = []
            for word, own in words:
                if lines and (widths[-1] + gap + own) * size <= width:
                    lines[-1] += [replace(space, bold=word[0].bold, italic=word[0].italic), *word]
                    widths[-1] += gap + own
                else:
                    lines.append(list(word))
                    widths.append(own)
            if size < 0.05 or (max(widths, default=0) * size <= width and len(lines) * size * LINE_HEIGHT <= height):
                return [_joined(line) for line in lines], size
            size *= 0.95


def _words(text: str, bold: bool) -> list[Line]:
    """Scripts that put no space between words may break after any sign."""
    words: list[Line] = [[]]
    for run in runs(text):
        for piece in [run.text] if run.icon else re.split(r"([^\S\xa0]+|[\u3040-\u30ff\u3400-\u9fff]{1,4})", run.text):
            if piece.strip(" ") and (piece.strip() or "\xa0" in piece):
                words[-1].append(replace(run, text=piece, bold=bold or run.bold))
            if piece and ((piece.isspace() and "\xa0" not in piece) or "\u3040" <= piece[-1] <= "\u9fff"):
                words.append([])
    return [word for word in words if word]


def _joined(line: Line) -> Line:
    joined: Line = []
    for style, group in itertools.groupby(line, lambda run: replace(run, text="")):
        same = list(group)
        joined += same if style.icon else [replace(style, text="".join(run.text for run in same))]
    return joined

"""Marks as SVG. A picture is cut to what is in it, and text is made to fit the shape that bears it."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from verifier.book.document import Image
from verifier.book.pictures.scenes import Mark
from verifier.model.manual import ShapeKind
from verifier.templating import Element, element, plain

INK = "#22252b"
ACCENT = "#1d5a78"
TINT = "#e6f0f4"
SIGNATURE = "<!-- Drawn by ruleproof. -->"
PIXELS = 2.6
"""To a unit, on a screen."""

_RING = "#c2410c"
_FONTS = "Libertinus Serif, Times New Roman, Liberation Serif, serif"
MARGIN = 3
_FILLS = {
    "black": "#2b2d33",
    "white": "#ffffff",
    "grey": "#d5d7db",
    "red": "#c1352f",
    "orange": "#f3a64c",
    "yellow": "#f7dc72",
    "green": "#2c7a4b",
    "blue": "#2764b0",
    "purple": "#734a9e",
    "pink": "#f5b8cd",
    "brown": "#8a5a33",
}
_DARK = ("black", "red", "green", "blue", "purple", "brown")
_PIPS = {"1": "4", "2": "26", "3": "246", "4": "0268", "5": "02468", "6": "023568", "7": "0234568", "8": "01235678"}
"""Places in a square of nine, row by row."""


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def width_of(text: str, size: float) -> float:
    """A generous guess, since the font is the reader's."""

    def one(char: str) -> float:
        if unicodedata.east_asian_width(char) in "WF" or char in "MWmw@%":
            return 1.0 if not char.islower() else 0.8
        return 0.3 if char in " iljtfr.,:;'!|()I" else 0.72 if char.isupper() else 0.53

    return size * sum(map(one, text))


def fitted(text: str, width: float, height: float, size: float) -> tuple[list[str], float]:
    """The lines of a text, and the largest size up to `size` at which they fit."""
    while True:
        lines: list[str] = []
        for word in text.split():
            if lines and width_of(f"{lines[-1]} {word}", size) <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        widest = max((width_of(line, size) for line in lines), default=0)
        if size < 0.05 or (widest <= width and len(lines) * size * 1.1 <= height):
            return lines, size
        size *= 0.95


def lettering(
    lines: Sequence[str], x: float, y: float, size: float, fill: str = INK, bold: bool = False
) -> list[Element]:
    """Lines that are centred on a point."""
    first = y + size * (0.33 - 0.55 * (len(lines) - 1))
    weight, colour = "bold" if bold else None, None if fill == INK else fill
    return [
        element("text", line, x=x, y=first + at * size * 1.1, font_size=size, fill=colour, font_weight=weight)
        for at, line in enumerate(lines)
    ]


def points(*corners: tuple[float, float]) -> str:
    return " ".join(f"{round(x, 2):g} {round(y, 2):g}" for x, y in corners)


def image(parts: Iterable[Element], frame: Frame, description: str) -> Image:
    left, top = frame.left - MARGIN, frame.top - MARGIN
    width, height = frame.right + MARGIN - left, frame.bottom + MARGIN - top
    svg = element(
        "svg",
        element("title", description),
        Markup(SIGNATURE),
        element("rect", x=left, y=top, width=width, height=height, rx=2, fill="#ffffff"),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=points((left, top), (width, height)),
        width=round(width * PIXELS),
        height=round(height * PIXELS),
        role="img",
        font_family=_FONTS,
        text_anchor="middle",
        fill=INK,
    )
    return Image(Markup(svg), round(width, 2), round(height, 2), plain(description))


def frame_of(marks: Iterable[Mark]) -> Frame:
    frames = [extent(mark) for mark in marks] or [Frame(0, 0, 0, 0)]
    lefts, tops, rights, bottoms = zip(*frames, strict=True)
    return Frame(min(lefts), min(tops), max(rights), max(bottoms))


def news(before: Collection[Mark], after: Sequence[Mark]) -> set[Mark]:
    """The pieces to point out in the second of two pictures. If nearly all has changed, that would not help."""
    old = set(before)
    new = {mark for mark in after if mark not in old and mark.kind not in (ShapeKind.LABEL, ShapeKind.LINE)}
    new = {mark for mark in new if mark.text or mark.kind is ShapeKind.TOKEN}
    return new if len(new) <= 6 else set()


def picture(marks: Sequence[Mark], description: str, frame: Frame | None = None, new: Collection[Mark] = ()) -> Image:
    rings = [_ring(mark) for mark in dict.fromkeys(marks) if mark in new]
    return image([*(part for mark in marks for part in _drawn(mark)), *rings], frame or frame_of(marks), description)


def extent(mark: Mark) -> Frame:
    x, y = mark.to or (mark.x, mark.y)
    across = (width_of(mark.text, mark.width) if mark.kind is ShapeKind.LABEL else mark.width) / 2
    down = mark.height / 2
    return Frame(min(x, mark.x) - across, min(y, mark.y) - down, max(x, mark.x) + across, max(y, mark.y) + down)


def _box(mark: Mark, grow: float, corner: float, **paint: str | float) -> Element:
    width, height = mark.width + 2 * grow, mark.height + 2 * grow
    return element("rect", x=mark.x - width / 2, y=mark.y - height / 2, width=width, height=height, rx=corner, **paint)


def _ring(mark: Mark) -> Element:
    corner = mark.width / 2 + 1.3 if mark.kind is ShapeKind.TOKEN else 2.5
    return _box(mark, 1.3, corner, fill="none", stroke=_RING, stroke_width=0.9, stroke_dasharray="1.8 1.1")


def _drawn(mark: Mark) -> list[Element]:
    x, y, width, height = mark.x, mark.y, mark.width, mark.height
    if mark.kind is ShapeKind.LINE:
        stroke = "#a9adb5" if mark.colour == "grey" else _FILLS.get(mark.colour or "", INK)
        ends = {"x1": x, "y1": y, "x2": mark.to[0], "y2": mark.to[1]}
        return [element("line", **ends, stroke=stroke, stroke_width=width, stroke_linecap="round")]
    if mark.kind is ShapeKind.LABEL:
        return lettering([mark.text], x, y, width, _FILLS.get(mark.colour or "", INK)) if mark.text else []

    colour = mark.colour or ("grey" if mark.face_down else "white")
    ink, least = "#ffffff" if colour in _DARK else INK, min(width, height)
    corner = {ShapeKind.CELL: 0.6, ShapeKind.TOKEN: least / 2, ShapeKind.DIE: least / 6}.get(mark.kind, least / 12)
    body = _box(mark, 0, corner, fill=_FILLS[colour], stroke=INK, stroke_width=0.4)
    if mark.kind is ShapeKind.DIE and mark.text in _PIPS:
        spots = [divmod(int(place), 3) for place in _PIPS[mark.text]]
        gap = least * 0.27
        pips = (
            element("circle", cx=x + (c - 1) * gap, cy=y + (r - 1) * gap, r=least * 0.095, fill=ink) for r, c in spots
        )
        return [body, *pips]
    token = mark.kind is ShapeKind.TOKEN
    largest = min(least * 0.68, 8) if token else min(least * 0.6, 5.6)
    lines, size = fitted(mark.text, width * (0.78 if token else 0.88), height * 0.86, largest)
    return [body, *lettering(lines, x, y, size, ink, bold=token)]

"""Marks as SVG. A picture is cut to what is in it, and text is made to fit the shape that bears it."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from markupsafe import Markup

from verifier.book.document import Image, Theme
from verifier.book.pictures.lettering import ICON_WIDTH, LINE_HEIGHT, Lettering, Line
from verifier.book.pictures.marks import Frame, Mark, every_mark, extent, frame_of
from verifier.book.styled import runs, unstyled
from verifier.model.manual import ShapeKind
from verifier.templating import Element, element, plain

SIGNATURE = "<!-- Drawn by ruleproof. -->"
WHITE = "#ffffff"
MARGIN = 3

_SCREEN_PIXELS = 2.6
"""To a unit."""
_FONTS = "Libertinus Serif, Times New Roman, Liberation Serif, serif"
_FILLS = {
    "black": "#2b2d33",
    "white": WHITE,
    "grey": "#d5d7db",
    "red": "#d8433b",
    "orange": "#f3a64c",
    "yellow": "#f7dc72",
    "green": "#2f8a52",
    "blue": "#2f74cc",
    "purple": "#8358b3",
    "pink": "#f5b8cd",
    "brown": "#8a5a33",
}
_HATCHING = {
    "red": (45,),
    "blue": (0,),
    "green": (90,),
    "purple": (45, 135),
    "brown": (0, 90),
    "yellow": (135,),
    "orange": (0, 90),
    "pink": (90,),
}
"""The angles of the stripes that tell colours apart in grey print. Where two are alike, one colour is dark."""
_PIPS = {"1": "4", "2": "26", "3": "246", "4": "0268", "5": "02468", "6": "023568", "7": "0234568", "8": "01235678"}
"""Places in a square of nine, row by row."""

Point = tuple[float, float]


def points(*corners: Point) -> str:
    return " ".join(f"{round(x, 2) + 0:g} {round(y, 2) + 0:g}" for x, y in corners)


def arrowhead(tip: Point, behind: Point, length: float) -> tuple[str, Point]:
    """The corners of a head that points from `behind` to the `tip`, and the middle of its base."""
    distance = math.dist(tip, behind) or 1
    dx, dy = (length * (tip[0] - behind[0]) / distance, length * (tip[1] - behind[1]) / distance)
    x, y = tip[0] - dx, tip[1] - dy
    return points(tip, (x - dy / 2, y + dx / 2), (x + dy / 2, y - dx / 2)), (x, y)


class Painter:
    """`icon` gives the drawing of a name. The author's pictures get `pixels` to a unit."""

    def __init__(
        self, theme: Theme, icon: Callable[[str], Mark | None], lettering: Lettering | None = None, pixels: float = 6
    ) -> None:
        self.theme, self._icon, self._pixels = theme, icon, pixels
        self.lettering = lettering or Lettering(theme.font.family if theme.font else None)
        self._fitted = functools.cache(self.lettering.fitted)
        self._fills = {**_FILLS, "accent": theme.accent, "ink": theme.ink, "tint": theme.tint}

    def frame(self, marks: Iterable[Mark]) -> Frame:
        return frame_of(marks, self.lettering).grown(MARGIN, MARGIN)

    def picture(
        self, marks: Sequence[Mark], description: str, frame: Frame | None = None, above: Iterable[Element] = ()
    ) -> Image:
        """On white paper, with these elements `above` the marks."""
        frame = frame or self.frame(marks)
        paper = element("rect", x=frame.left, y=frame.top, width=frame.width, height=frame.height, fill=WHITE)
        return self.image([paper, *self.drawn(marks, frame), *above], frame, description)

    def cut_out(self, marks: Sequence[Mark], description: str, margin: float = 0.3) -> Image:
        """With no paper. The margin is room for the outlines."""
        return self.image(self.drawn(marks), frame_of(marks, self.lettering).grown(margin, margin), description)

    def image(self, parts: Iterable[Element], frame: Frame, description: str) -> Image:
        description, family = plain(unstyled(description)), self.lettering.family
        svg = element(
            "svg",
            element("title", description),
            Markup(SIGNATURE),
            *parts,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=points((frame.left, frame.top), (frame.width, frame.height)),
            width=frame.width * _SCREEN_PIXELS,
            height=frame.height * _SCREEN_PIXELS,
            role="img",
            font_family=f"'{family}', {_FONTS}" if family else _FONTS,
            text_anchor="middle",
            fill=self.theme.ink,
        )
        return Image(Markup(svg), round(frame.width, 2), round(frame.height, 2), description)

    def colour_key(self, marks: Iterable[Mark]) -> Image | None:
        """A sample of each colour that matters to play, with its name."""
        colours = {mark.colour_name: mark.colour for mark in every_mark(marks) if mark.colour_name}
        row, x = [], 0.0
        for name in sorted(colours):
            room = 5 * self.lettering.width(runs(name))
            row.append(Mark(ShapeKind.DIE, x, 0, 5, 5, colour=colours[name], colour_name=name))
            row.append(Mark(ShapeKind.LABEL, x + 3.5 + room / 2, 0, 5, 5, text=name))
            x += room + 10
        return self.cut_out(row, ", ".join(sorted(colours))) if row else None

    # ---- Marks

    def drawn(self, marks: Iterable[Mark], frame: Frame | None = None, scale: float = 1) -> list[Element]:
        """Those that reach into the frame. `scale` is that of the groups around them."""
        visible = (mark for mark in marks if not frame or frame.overlaps(extent(mark, self.lettering)))
        return [part for mark in visible for part in self._mark(mark, frame, scale)]

    def _mark(self, mark: Mark, frame: Frame | None, scale: float) -> Iterator[Element]:
        colour = self._fill(mark.colour)
        match mark.kind:
            case None:
                frame = frame and mark.within(frame)
                transform = f"translate({points((mark.x, mark.y))}) scale({mark.scale:.4g})"
                yield element("g", *self.drawn(mark.inside, frame, scale * mark.scale), transform=transform)
            case ShapeKind.LINE | ShapeKind.ARROW:
                yield from self._line(mark, "#a9adb5" if mark.colour == "grey" else colour or self.theme.ink)
            case ShapeKind.LABEL:
                yield from self.lines([runs(mark.text)] if mark.text else [], (mark.x, mark.y), mark.width, colour)
            case ShapeKind.TEXT:
                lines, size = self.fitted(mark)
                yield from self.lines(lines, (mark.x, mark.y), size, colour)
            case ShapeKind.IMAGE if mark.art:
                uri = mark.art.uri(max(mark.width, mark.height) * scale * self._pixels)
                left, top, _, _ = extent(mark)
                yield element("image", x=left, y=top, width=mark.width, height=mark.height, href=Markup(uri))
            case _:
                yield from self._solid(mark, colour or _FILLS["grey" if mark.face_down else "white"])

    def _fill(self, colour: str | None) -> str | None:
        return colour and self._fills.get(colour, colour)

    def _line(self, mark: Mark, colour: str) -> Iterator[Element]:
        end: Point = (mark.to[0], mark.to[1])
        if mark.kind is ShapeKind.ARROW:
            head, end = arrowhead(end, (mark.x, mark.y), 3.5 * mark.width)
            yield element("polygon", points=head, fill=colour)
        ends = {"x1": mark.x, "y1": mark.y, "x2": end[0], "y2": end[1]}
        if mark.outline:
            edge = self._fill(mark.outline)
            yield element("line", **ends, stroke=edge, stroke_width=mark.width + 0.8, stroke_linecap="round")
        if mark.dashed:
            yield element("line", **ends, stroke=colour, stroke_width=mark.width * 0.4, stroke_dasharray="2 1.5")
        else:
            yield element("line", **ends, stroke=colour, stroke_width=mark.width, stroke_linecap="round")

    def _solid(self, mark: Mark, fill: str) -> Iterator[Element]:
        least, ink = min(mark.width, mark.height), WHITE if is_dark(fill) else None
        edge = None if mark.outline == "none" else self._fill(mark.outline) or self.theme.ink
        dashes = "1.6 1.2" if mark.dashed else None
        yield box(mark, 0, fill=fill, stroke=edge, stroke_width=0.4 if edge else None, stroke_dasharray=dashes)
        if mark.colour_name and (angles := _HATCHING.get(mark.colour or "")):
            stripes = "".join(f"M{points(a)}L{points(b)}" for angle in angles for a, b in _stripes(mark, angle))
            yield element("path", d=stripes, stroke="#000", stroke_opacity=0.42, stroke_width=min(least / 16, 0.7))
        if mark.kind is ShapeKind.DIE and mark.text in _PIPS:
            for row, column in (divmod(int(place), 3) for place in _PIPS[mark.text]):
                x, y = mark.x + (column - 1) * least * 0.27, mark.y + (row - 1) * least * 0.27
                yield element("circle", cx=x, cy=y, r=least * 0.1, fill=ink or edge)
        else:
            lines, size = self.fitted(mark)
            yield from self.lines(lines, (mark.x, mark.y), size, ink)

    # ---- Text

    def fitted(self, mark: Mark) -> tuple[list[Line], float]:
        """The text of a shape as it is drawn, and the height of its letters."""
        across, down = {ShapeKind.TEXT: (1, 1), ShapeKind.TOKEN: (0.78, 0.86)}.get(
            mark.kind or ShapeKind.CELL, (0.88, 0.86)
        )
        is_bold = mark.kind is ShapeKind.TOKEN
        return self._fitted(mark.text, mark.width * across, mark.height * down, self.largest_letters(mark), is_bold)

    def largest_letters(self, mark: Mark) -> float:
        least = min(mark.width, mark.height)
        usual = {ShapeKind.LABEL: least, ShapeKind.TEXT: 5, ShapeKind.TOKEN: min(least * 0.68, 8)}
        return mark.letters or usual.get(mark.kind or ShapeKind.CELL, min(least * 0.6, 5.6))

    def lines(self, lines: Sequence[Line], middle: Point, size: float, fill: str | None = None) -> Iterator[Element]:
        """Lines that are centred on a point. Around an icon, each stretch of words is centred on its own room."""
        for at, line in enumerate(lines):
            x, y = (
                middle[0] - size * self.lettering.width(line) / 2,
                middle[1] + (at - (len(lines) - 1) / 2) * size * LINE_HEIGHT,
            )
            for is_icon, stretch in itertools.groupby(line, lambda run: bool(run.icon and self._icon(run.icon))):
                for part in [[run] for run in stretch] if is_icon else [list(stretch)]:
                    room = size * self.lettering.width(part)
                    if is_icon:
                        yield self._inline_icon(part[0].icon, (x + room / 2, y), size * (ICON_WIDTH - 0.1))
                    else:
                        yield self._stretch(part, (x + room / 2, y + size * 0.33), size, fill)
                    x += room

    def _stretch(self, line: Line, at: Point, size: float, fill: str | None) -> Element:
        spaces = len(line[0].text) - len(line[0].text.lstrip()) - len(line[-1].text) + len(line[-1].text.rstrip())
        styles = [
            {"font_weight": "bold" if run.bold else None, "font_style": "italic" if run.italic else None}
            for run in line
        ]
        place = {"x": at[0] + spaces * size * 0.12, "y": at[1], "font_size": size}
        if len(line) == 1:
            return element("text", line[0].text, **place, fill=fill, **styles[0])
        spans = (element("tspan", run.text, **style) for run, style in zip(line, styles, strict=True))
        return element("text", *spans, **place, fill=fill)

    def _inline_icon(self, name: str, middle: Point, size: float) -> Element:
        icon = self._icon(name)
        assert icon
        scale = size / (max(icon.width, icon.height) or 1)
        # Inside an icon, any other is only named. So one that shows itself comes to an end.
        inner = Painter(self.theme, lambda _: None, self.lettering, self._pixels)
        transform = f"translate({points(middle)}) scale({scale:.4g})"
        return element("g", *inner.drawn([icon.at(0, 0)], None, scale), transform=transform)


def is_dark(colour: str) -> bool:
    red, green, blue = (int(colour[at : at + 2], 16) for at in (1, 3, 5))
    return 0.299 * red + 0.587 * green + 0.114 * blue < 140


def box(mark: Mark, grow: float, **paint: str | float | None) -> Element:
    """The outline of a mark, so much further out."""
    least, frame = min(mark.width, mark.height), extent(mark).grown(grow, grow)
    if mark.hexagonal:
        radius, angles = frame.width / math.sqrt(3), [math.pi / 3 * at for at in range(6)]
        six = ((mark.x + radius * math.sin(angle), mark.y + radius * math.cos(angle)) for angle in angles)
        return element("polygon", points=points(*six), **paint)
    corners = {ShapeKind.CELL: 0.6, ShapeKind.TOKEN: least / 2, ShapeKind.DIE: least / 6}
    corner = corners.get(mark.kind or ShapeKind.CARD, min(least / 12, 3.5)) + grow
    return element("rect", x=frame.left, y=frame.top, width=frame.width, height=frame.height, rx=corner, **paint)


def _stripes(mark: Mark, degrees: int) -> Iterator[tuple[Point, Point]]:
    """Parallel lines across a shape, each cut off just inside its edge."""
    along = (math.cos(math.radians(degrees)), -math.sin(math.radians(degrees)))
    gap = max(min(mark.width, mark.height, 14) / 5, max(mark.width, mark.height) / 100)
    half = (mark.width / 2 - gap / 4, mark.height / 2 - gap / 4)
    count = int(math.hypot(*half) / gap)
    for offset in (gap * (at + 0.5) for at in range(-count - 1, count + 1)):
        through = (-along[1] * offset, along[0] * offset)
        if mark.kind is ShapeKind.TOKEN:
            last = math.sqrt(max(half[0] ** 2 - offset**2, 0))
            first = -last
        else:
            # Where it crosses each pair of opposite sides. One that runs beside them is never stopped by them.
            crossings = [
                sorted((side * limit - start) / (step or 1e-9) for side in (-1, 1))
                for limit, start, step in zip(half, through, along, strict=True)
            ]
            first, last = max(low for low, _ in crossings), min(high for _, high in crossings)
        if first < last:
            a, b = ((mark.x + through[0] + t * along[0], mark.y + through[1] + t * along[1]) for t in (first, last))
            yield a, b

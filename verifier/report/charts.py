"""Bar and line charts as SVG. Their colours and fonts come from the page's style sheet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import ceil, floor, log10
from typing import NamedTuple

from verifier.templating import Element, element

COLOURS = 8
_WIDTH = 760
_LETTER = 7.2
"""The width of an average letter."""

Ticks = Callable[[float], str]


class Mark(NamedTuple):
    """A value with its interval. With no `value`, only the words show."""

    value: float | None
    low: float
    high: float
    words: str


class _Scale:
    """From round numbers that take in 0 and all the values, to a stretch of the picture."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min([0, *values]), max([0, *values])
        rough = max(high / 5 - low / 5, 1e-300) if high > low else 0.2
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough * 0.999)
        last = ceil(high / step - 1e-9) if high > low else 5
        self.ticks = [number * step for number in range(floor(low / step), max(last, floor(low / step) + 1) + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self._start + share * (self._end - self._start), 1)


def _picture(title: str, height: float, parts: Sequence[Element]) -> Element:
    return element("svg", *parts, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=title)


def _text(x: float, y: float, words: str, anchor: str, style: str | None = None) -> Element:
    return element("text", words, x=x, y=y, text_anchor=anchor, class_=style)


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> Element:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=style)


def _box(x: float, y: float, width: float, height: float, series: int, words: str) -> Element:
    return element("rect", element("title", words), x=x, y=y, width=width, height=height, class_=f"s{series % COLOURS}")


def _ends(rows: Sequence[Sequence[Mark | None]]) -> list[float]:
    return [end for row in rows for mark in row if mark and mark.value is not None for end in (mark.low, mark.high)]


def bars(title: str, labels: Sequence[str], rows: Sequence[Sequence[Mark | None]], tick: Ticks) -> Element:
    """A group of bars from left to right for each label: one for each series."""
    labels = [label if len(label) <= 36 else f"{label[:35]}\u2026" for label in labels]
    left = max(map(len, labels)) * _LETTER + 16
    thickness, gap = (20, 6) if len(rows[0]) == 1 else (14, 12)
    groups = [[(series, mark) for series, mark in enumerate(row) if mark] for row in rows]
    tops = list(accumulate((thickness * max(len(group), 1) + gap for group in groups), initial=4))
    x, bottom = _Scale(_ends(rows), left, _WIDTH - 120), tops[-1]
    parts = [_line(x(value), 0, x(value), bottom, "grid") for value in x.ticks]
    parts += [_text(x(value), bottom + 16, tick(value), "middle", "faint") for value in x.ticks]
    for top, label, group in zip(tops, labels, groups, strict=False):
        parts.append(_text(left - 8, top + thickness * max(len(group), 1) / 2 + 4, label, "end"))
        for at, (series, mark) in enumerate(group):
            y, end = top + at * thickness, x(0)
            if mark.value is not None:
                start, stop = sorted((x(0), x(mark.value)))
                parts.append(_box(start, y + 1, stop - start, thickness - 2, series, mark.words))
                if x(mark.high) - x(mark.low) > 1:
                    parts.append(_line(x(mark.low), y + thickness / 2, x(mark.high), y + thickness / 2, "whisker"))
                end = max(end, x(mark.high))
            parts.append(_text(end + 6, y + thickness / 2 + 4, mark.words, "start", "value"))
    return _picture(title, bottom + 24, parts)


_LEFT, _TOP, _BOTTOM, _RIGHT = 64, 10, 250, _WIDTH - 24


def _frame(y: _Scale, tick: Ticks, across: str) -> list[Element]:
    parts = [_line(_LEFT, y(value), _RIGHT, y(value), "grid") for value in y.ticks]
    parts += [_text(_LEFT - 8, y(value) + 4, tick(value), "end", "faint") for value in y.ticks]
    return [*parts, _text((_LEFT + _RIGHT) / 2, _BOTTOM + 38, across, "middle")]


def lines(
    title: str, across: str, labels: Sequence[str], series: Sequence[Sequence[Mark | None]], tick: Ticks
) -> Element:
    """A line for each series, over evenly spaced labels."""
    y, step = _Scale(_ends(series), _BOTTOM, _TOP), (_RIGHT - _LEFT) / len(labels)
    parts, every = _frame(y, tick, across), ceil((max(map(len, labels)) * _LETTER + 10) / step)
    places = [_LEFT + step * (at + 0.5) for at in range(len(labels))]
    parts += [
        _text(x, _BOTTOM + 18, label, "middle", "faint") for x, label in list(zip(places, labels, strict=True))[::every]
    ]
    for number, marks in enumerate(series):
        style, last = f"s{number % COLOURS}", None
        for x, mark in zip(places, marks, strict=True):
            here = (x, y(mark.value)) if mark and mark.value is not None else None
            if mark and here:
                parts += [_line(*last, *here, f"{style} course")] if last else []
                parts.append(_line(x, y(mark.low), x, y(mark.high), f"{style} course"))
                parts.append(element("circle", element("title", mark.words), cx=x, cy=here[1], r=3, class_=style))
            last = here
    return _picture(title, _BOTTOM + 46, parts)


def columns(title: str, across: str, labels: Sequence[str], marks: Sequence[Mark], tick: Ticks) -> Element:
    """A histogram."""
    y, step = _Scale(_ends([marks]), _BOTTOM, _TOP), (_RIGHT - _LEFT) / len(labels)
    parts, every = _frame(y, tick, across), ceil((max(map(len, labels)) * _LETTER + 16) / step)
    for at, (label, mark) in enumerate(zip(labels, marks, strict=True)):
        top = y(mark.value or 0)
        parts.append(_box(_LEFT + step * at + 1, top, step - 2, _BOTTOM - top, 0, mark.words))
        if at % every == 0:
            parts.append(_text(_LEFT + step * (at + 0.5), _BOTTOM + 18, label, "middle", "faint"))
    return _picture(title, _BOTTOM + 46, parts)

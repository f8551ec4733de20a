"""The chart of a turn: its numbered steps in a column, with an arrow wherever some step's `go` leads."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from verifier.book import flow
from verifier.book.contents import Contents, Part
from verifier.book.document import Image
from verifier.book.pictures import svg
from verifier.errors import listed
from verifier.model.game import Phase
from verifier.templating import Element, element

_WIDTH, _HEIGHT, _GAP, _LANE = 74, 14, 8, 5
_SIDE, _SIDE_HEIGHT, _REACH = 62, 9, 12


def turn(contents: Contents) -> Image | None:
    groups = [
        [item for item in part.items if isinstance(item, Part) and item.number]
        for chapter in contents.chapters
        for part in chapter.parts()
    ]
    steps = max(groups, key=len, default=[])
    return _drawn(steps, {step: _follows(contents, step, steps) for step in steps}) if len(steps) > 1 else None


def _follows(contents: Contents, step: Part, steps: Sequence[Part]) -> list[Part]:
    """The parts in which play can go on. A phase that is not printed is passed through."""
    inside, found = set(step.parts()), []
    for phase in contents.flow.order:
        at_home = contents.phase_home(phase.head) in inside
        ahead: list[Phase] = []
        for each in contents.flow.steps[phase]:
            home = contents.home(each)
            if home in inside or (at_home and home is None):
                ahead += [other for other in contents.flow.next[phase] if other.head in flow.onward(each)]
            elif at_home and home:
                found.append(home)
        if at_home and phase.then:
            ahead += [other for other in contents.flow.next[phase] if other.head is phase.then.target.phase]
        reached = contents.flow.reach(ahead, lambda other: contents.phase_home(other.head) is None)
        found += [home for other in reached if (home := contents.phase_home(other.head))]
    whole = {part: each for each in steps for part in each.parts()}
    return [part for part in dict.fromkeys(whole.get(part, part) for part in found) if part is not step]


def _drawn(steps: Sequence[Part], follows: dict[Part, list[Part]]) -> Image:
    sides = {step: [part for part in follows[step] if part not in steps] for step in steps}
    heights = {step: max(_HEIGHT, len(sides[step]) * (_SIDE_HEIGHT + 2) - 2) for step in steps}
    middles, bottom = {}, float(-_GAP)
    for step in steps:
        middles[step] = bottom + _GAP + heights[step] / 2
        bottom += _GAP + heights[step]
    parts: list[Element] = []
    jumps: dict[tuple[Part, bool], list[Part]] = {}
    for at, step in enumerate(steps):
        y, height = middles[step], heights[step]
        parts += _step(step, y, height)
        for other in follows[step]:
            if other in steps[at + 1 : at + 2]:
                parts += _arrow([(_WIDTH / 2, y + height / 2), (_WIDTH / 2, y + height / 2 + _GAP)])
            elif other in steps:
                jumps.setdefault((other, middles[other] < y), []).append(step)
        for number, other in enumerate(sides[step]):
            parts += _side(other, y + (number - (len(sides[step]) - 1) / 2) * (_SIDE_HEIGHT + 2))
    # All the jumps to one step share a lane, and the shortest lanes lie nearest.
    lanes = sorted(jumps, key=lambda key: max(abs(middles[step] - middles[key[0]]) for step in jumps[key]))
    for lane, (target, back) in enumerate(lanes):
        x, end = -_LANE * (lane + 1.4), middles[target] + (-1.5 if back else -4.5)
        for step in jumps[target, back]:
            start = middles[step] + (2 if back else 5)
            parts += _arrow([(0, start), (x, start), (x, end), (0, end)])
    right = _WIDTH + (_REACH + _SIDE if any(sides.values()) else 0)
    words = (f"After {step.title}: {listed((p.title for p in follows[step]), 'or') or 'nothing'}." for step in steps)
    left = -_LANE * (len(lanes) + 0.4) if lanes else 0
    return svg.image(parts, svg.Frame(left, 0, right, bottom), f"The steps of a turn. {' '.join(words)}")


def _step(step: Part, y: float, height: float) -> Iterator[Element]:
    box = {"x": 0, "y": y - height / 2, "width": _WIDTH, "height": height, "rx": 2}
    yield element("rect", **box, fill=svg.TINT, stroke=svg.ACCENT, stroke_width=0.5)
    yield element("circle", cx=7.5, cy=y, r=4.2, fill=svg.ACCENT)
    yield from svg.lettering([str(step.number)], 7.5, y, 5.4, "#ffffff", bold=True)
    lines, size = svg.fitted(step.title, _WIDTH - 19, height - 2, 5.6)
    yield from svg.lettering(lines, (_WIDTH + 11) / 2, y, size, bold=True)


def _side(part: Part, y: float) -> Iterator[Element]:
    box = {"x": _WIDTH + _REACH, "y": y - _SIDE_HEIGHT / 2, "width": _SIDE, "height": _SIDE_HEIGHT, "rx": 4.5}
    yield from _arrow([(_WIDTH, y), (_WIDTH + _REACH, y)], dashed=True)
    yield element("rect", **box, fill="#ffffff", stroke=svg.INK, stroke_width=0.35)
    lines, size = svg.fitted(part.title, _SIDE - 5, _SIDE_HEIGHT - 1, 4.8)
    yield from svg.lettering(lines, _WIDTH + _REACH + _SIDE / 2, y, size)


def _arrow(points: Sequence[tuple[float, float]], dashed: bool = False) -> Iterator[Element]:
    (from_x, from_y), (x, y) = points[-2:]
    length = math.hypot(x - from_x, y - from_y)
    dx, dy = (x - from_x) / length, (y - from_y) / length
    base_x, base_y = x - 2.8 * dx, y - 2.8 * dy
    head = [(x, y), (base_x - 1.4 * dy, base_y + 1.4 * dx), (base_x + 1.4 * dy, base_y - 1.4 * dx)]
    shaft, dashes = svg.points(*points[:-1], (base_x, base_y)), "1.4 1" if dashed else None
    yield element("polyline", points=shaft, fill="none", stroke=svg.INK, stroke_width=0.55, stroke_dasharray=dashes)
    yield element("polygon", points=svg.points(*head))

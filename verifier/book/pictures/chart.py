"""The chart of a turn: its numbered steps in a column, with an arrow wherever some step's `go` leads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.book import flow
from verifier.book.catalogue import Catalogue
from verifier.book.contents import Contents, Part
from verifier.book.document import Image
from verifier.book.pictures.marks import Frame, Mark
from verifier.book.pictures.svg import MARGIN, Painter, Point, arrowhead, points
from verifier.book.styled import bold
from verifier.model.game import Phase
from verifier.model.manual import ShapeKind
from verifier.templating import Element, element

_WIDTH, _HEIGHT, _GAP, _LANE = 80, 11, 7, 5
_GREY = "#4b515c"
_SIDE, _SIDE_HEIGHT, _REACH = 66, 9, 12


def turn(contents: Contents, painter: Painter, catalogue: Catalogue) -> Image | None:
    groups = [
        [item for item in part.items if isinstance(item, Part) and item.number]
        for chapter in contents.chapters
        for part in chapter.parts()
    ]
    steps = max(groups, key=len, default=[])
    if len(steps) < 2:
        return None
    follows = {step: _follows(contents, step, steps) for step in steps}
    words = [catalogue.say("The steps of a turn.")]
    for step in steps:
        titles = catalogue.one_of(part.title for part in follows[step]) or catalogue.say("nothing")
        words.append(catalogue.say("After {step}: {others}.", step=step.title, others=titles))
    return _drawn(painter, steps, follows, " ".join(words))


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


def _drawn(painter: Painter, steps: Sequence[Part], follows: dict[Part, list[Part]], description: str) -> Image:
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
        parts += _step(painter, step, y, height)
        for other in follows[step]:
            if other in steps[at + 1 : at + 2]:
                parts += _arrow([(_WIDTH / 2, y + height / 2), (_WIDTH / 2, y + height / 2 + _GAP)])
            elif other in steps:
                jumps.setdefault((other, middles[other] < y), []).append(step)
        for number, other in enumerate(sides[step]):
            parts += _side(painter, other, y + (number - (len(sides[step]) - 1) / 2) * (_SIDE_HEIGHT + 2))
    # All the jumps to one step share a lane, and the shortest lanes lie nearest.
    lanes = sorted(jumps, key=lambda key: max(abs(middles[step] - middles[key[0]]) for step in jumps[key]))
    for lane, (target, back) in enumerate(lanes):
        x, end = -_LANE * (lane + 1.4), middles[target] + (-1.5 if back else -3.5)
        for step in jumps[target, back]:
            start = middles[step] + (1.5 if back else 3.5)
            parts += _arrow([(0, start), (x, start), (x, end), (0, end)])
    right = _WIDTH + (_REACH + _SIDE if any(sides.values()) else 0)
    frame = Frame(-_LANE * (len(lanes) + 0.4) if lanes else 0, 0, right, bottom)
    return painter.picture([], description, frame.grown(MARGIN, MARGIN), parts)


def _step(painter: Painter, step: Part, y: float, height: float) -> list[Element]:
    return painter.drawn(
        [
            Mark(ShapeKind.CARD, _WIDTH / 2, y, _WIDTH, height, colour="tint", outline="accent"),
            Mark(ShapeKind.TOKEN, 6.5, y, 7.6, 7.6, colour="accent", outline="none", text=str(step.number)),
            Mark(ShapeKind.TEXT, (_WIDTH + 10) / 2, y, _WIDTH - 16, height - 1, text=bold(step.title), letters=5.2),
        ]
    )


def _side(painter: Painter, part: Part, y: float) -> list[Element]:
    box = Mark(
        ShapeKind.CARD, _WIDTH + _REACH + _SIDE / 2, y, _SIDE, _SIDE_HEIGHT, outline=_GREY, text=part.title, letters=4.8
    )
    return [*_arrow([(_WIDTH, y), (_WIDTH + _REACH, y)], dashed=True), *painter.drawn([box])]


def _arrow(corners: Sequence[Point], dashed: bool = False) -> Iterator[Element]:
    head, base = arrowhead(corners[-1], corners[-2], 2.8)
    shaft, dashes = points(*corners[:-1], base), "1.4 1" if dashed else None
    yield element("polyline", points=shaft, fill="none", stroke=_GREY, stroke_width=0.55, stroke_dasharray=dashes)
    yield element("polygon", points=head, fill=_GREY)

"""Shapes with their numbers worked out, and the room that they take."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.book.pictures.art import Art
from verifier.book.pictures.lettering import Lettering
from verifier.book.styled import runs
from verifier.model.manual import ShapeKind
from verifier.model.types import Type
from verifier.model.values import Value


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, across: float, down: float) -> Frame:
        return Frame(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def including(self, other: Frame) -> Frame:
        return Frame(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def overlaps(self, other: Frame) -> bool:
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )


class Subject(NamedTuple):
    """A value that a mark stands for. An index, such as the variable of a `for`, tells the mark from its neighbours."""

    name: str
    type: Type
    value: Value
    is_index: bool


@dataclass(frozen=True)
class Mark:
    """`x` and `y` are its middle, or where a line begins. With no `kind`, it is a group of the marks `inside` it."""

    kind: ShapeKind | None
    x: float
    y: float
    width: float
    height: float
    to: tuple[float, ...] = ()
    colour: str | None = None
    text: str = ""
    face_down: bool = False
    letters: float | None = None
    outline: str | None = None
    dashed: bool = False
    hexagonal: bool = False
    art: Art | None = None
    colour_name: str = ""
    """If its colour matters to play."""
    inside: tuple[Mark, ...] = field(default=(), hash=False)
    """Their 0, 0 is the middle of the group, and they are drawn `scale` times as large."""
    scale: float = 1
    drawing: str = ""
    """The `drawing` that a group shows. A piece has none."""
    subjects: tuple[Subject, ...] = field(default=(), compare=False, repr=False)
    """By these, a click on the mark finds the moves that name it."""

    def shifted(self, across: float, down: float) -> Mark:
        to = (self.to[0] + across, self.to[1] + down) if self.to else ()
        return self.but(x=self.x + across, y=self.y + down, to=to)

    def but(self, **changes: object) -> Mark:
        """As `dataclasses.replace`, in a fifth of the time."""
        other = object.__new__(Mark)
        vars(other).update(vars(self), **changes)
        return other

    def within(self, frame: Frame) -> Frame:
        """A frame around a group, as the marks inside the group count."""
        return Frame(*((edge - at) / self.scale for edge, at in zip(frame, (self.x, self.y) * 2, strict=True)))

    def at(self, x: float, y: float) -> Mark:
        return self.shifted(x - self.x, y - self.y)


def group(marks: Sequence[Mark], width: float | None = None) -> Mark:
    """The marks as one, scaled about their 0, 0 to this width."""
    frame = frame_of(marks)
    (x, y), scale = frame.middle, width / frame.width if width and frame.width else 1
    inside = tuple(mark.shifted(-x, -y) for mark in marks)
    return Mark(None, x * scale, y * scale, frame.width * scale, frame.height * scale, inside=inside, scale=scale)


def fitted(mark: Mark, width: float, height: float) -> Mark:
    """As large as fits into a box of this size."""
    return group([mark], mark.width * min(width / (mark.width or 1), height / (mark.height or 1)))


def every_mark(marks: Iterable[Mark]) -> Iterator[Mark]:
    for mark in marks:
        yield mark
        yield from every_mark(mark.inside)


def unpacked(marks: Iterable[Mark], is_wanted: Callable[[Mark], bool]) -> Iterator[Mark]:
    """The marks, and after each group those inside it that are wanted, at their places in the whole picture."""
    for mark in marks:
        yield mark
        for inner in filter(is_wanted, unpacked(mark.inside, is_wanted)):
            scaled = inner.but(width=inner.width * mark.scale, height=inner.height * mark.scale)
            yield scaled.at(mark.x + inner.x * mark.scale, mark.y + inner.y * mark.scale)


def extent(mark: Mark, lettering: Lettering = Lettering()) -> Frame:  # noqa: B008
    x, y = mark.to or (mark.x, mark.y)
    across, down = mark.width / 2, mark.height / 2
    if mark.kind is ShapeKind.LABEL:
        across *= lettering.width(runs(mark.text))
    return Frame(min(x, mark.x) - across, min(y, mark.y) - down, max(x, mark.x) + across, max(y, mark.y) + down)


def frame_of(marks: Iterable[Mark], lettering: Lettering = Lettering()) -> Frame:  # noqa: B008
    lefts, tops, rights, bottoms = zip(*[extent(mark, lettering) for mark in marks] or [Frame(0, 0, 0, 0)], strict=True)
    return Frame(min(lefts), min(tops), max(rights), max(bottoms))

"""A book as every format sees it. All text in here is plain: each format escapes it in its own way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Image:
    """`width` and `height` count the view's units, of which a cell is ten."""

    svg: str
    width: float
    height: float
    description: str


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    number: int | None = None
    own_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    """`lead` is a bold opening, and `aside` a remark for editors that stands beside the text."""

    text: str
    lead: str = ""
    aside: str = ""


@dataclass(frozen=True)
class Items:
    items: tuple[Paragraph, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Panel:
    image: Image
    label: str = ""


@dataclass(frozen=True)
class Figure:
    """Pictures side by side. `name` is what their files are called after."""

    name: str
    panels: tuple[Panel, ...]
    caption: str = ""


@dataclass(frozen=True)
class Gallery:
    """Many small pictures of one size, such as cards."""

    name: str
    images: tuple[Image, ...]
    caption: str = ""


@dataclass(frozen=True)
class Answers:
    """Each has its question as its `lead`."""

    items: tuple[Paragraph, ...]


@dataclass(frozen=True)
class Box:
    style: Literal["example", "hole", "house"]
    label: str
    title: str
    blocks: tuple[Block, ...]


Block = Heading | Paragraph | Items | Table | Figure | Gallery | Answers | Box


@dataclass(frozen=True)
class Document:
    title: str
    facts: str
    """The line under the title."""
    opening: tuple[str, ...]
    blocks: tuple[Block, ...]


def every_block(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Box):
            yield from every_block(block.blocks)

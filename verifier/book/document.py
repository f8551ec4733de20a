"""A book as every format sees it. Its text has no markup but the codes of `styled.py`, and each format escapes it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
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
    number: int | None = None


@dataclass(frozen=True)
class Items:
    """A list. Either all of its paragraphs have a number, or none."""

    items: tuple[Paragraph, ...]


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
    """Pictures side by side. `name` is what their files are called after, and `key` names their colours."""

    name: str
    panels: tuple[Panel, ...]
    caption: str = ""
    key: Image | None = None


@dataclass(frozen=True)
class Gallery:
    """Many small pictures of one size, such as cards."""

    name: str
    images: tuple[Image, ...]
    caption: str = ""


@dataclass(frozen=True)
class Component:
    """`name` begins with their number."""

    name: str
    remark: str
    image: Image | None


@dataclass(frozen=True)
class Components:
    items: tuple[Component, ...]


@dataclass(frozen=True)
class Entries:
    """Questions with their answers, or terms with their meanings. The question or term is the `lead`."""

    items: tuple[Paragraph, ...]


@dataclass(frozen=True)
class Box:
    """The player `aid` is a box that fills one page, and has no label or title."""

    style: Literal["example", "hole", "house", "aid"]
    label: str
    title: str
    blocks: tuple[Block, ...]


Block = Heading | Paragraph | Items | Table | Figure | Gallery | Components | Entries | Box


@dataclass(frozen=True)
class FontFile:
    content: bytes = field(repr=False)
    bold: bool
    italic: bool


@dataclass(frozen=True)
class Font:
    """With no `files`, it is a font of the reader's machine."""

    family: str
    files: tuple[FontFile, ...] = ()


@dataclass(frozen=True)
class Theme:
    language: str
    paper: str
    accent: str
    ink: str
    tint: str
    font: Font | None
    headings: Font | None


@dataclass(frozen=True)
class Badge:
    """Players, age or time, for the cover."""

    value: str
    unit: str


@dataclass(frozen=True)
class Document:
    title: str
    facts: str
    """The badges and the edition, as one line."""
    opening: tuple[str, ...]
    blocks: tuple[Block, ...]
    theme: Theme
    edition: str = ""
    """Such as `Draft`."""
    badges: tuple[Badge, ...] = ()
    credit: str = ""
    cover: Image | None = None
    legend: str = ""
    """What the signs mean, for the foot of each page."""
    icons: Mapping[str, Image] = field(default_factory=dict, hash=False)


def every_text(part: object) -> Iterator[str]:
    """In a document or a part of one, outside its pictures."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple | list):
        for item in part:
            yield from every_text(item)
    elif is_dataclass(part) and not isinstance(part, Image):
        for each in fields(part):
            yield from every_text(getattr(part, each.name))

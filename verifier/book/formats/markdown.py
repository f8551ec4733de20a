"""A `Document` as Markdown, with its pictures as files in a folder beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import assert_never
from urllib.parse import quote

from verifier.book import document as d
from verifier.book.catalogue import catalogue
from verifier.book.styled import Run, runs
from verifier.templating import plain

NOTICE = "<!-- Made by `ruleproof book`. Edit the rules file, not this one. -->"

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|:(?=//|\w+:)|(?<=www)\.|^[-+=]|(?<=\w)@", re.IGNORECASE)


def escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", re.sub(r"[^\S\xa0]+", " ", plain(text)))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


def write(document: d.Document, folder: str) -> tuple[str, dict[str, str]]:
    """The text, and each picture by the name of its file in `folder`."""
    writer = _Writer(document, folder)
    return "\n\n".join(filter(None, [NOTICE, *writer.head(), *writer.blocks(document.blocks)])) + "\n", writer.files


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], rule: str = "---") -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, [rule] * len(header), *rows))


def _emphasised(text: str, run: Run) -> str:
    """Asterisks work only next to letters, so anything else gets tags."""
    words = text.strip()
    if not words or not (run.bold or run.italic):
        return text
    if words[0].isalnum() and words[-1].isalnum():
        stars = "*" * (2 * run.bold + run.italic)
        return text.replace(words, f"{stars}{words}{stars}")
    text = f"<i>{text}</i>" if run.italic else text
    return f"<b>{text}</b>" if run.bold else text


class _Writer:
    def __init__(self, document: d.Document, folder: str) -> None:
        self._document, self._folder, self._say = document, quote(folder), catalogue(document.theme.language).say
        self.files: dict[str, str] = {}

    def head(self) -> list[str]:
        book = self._document
        cover = self._image(book.cover, "cover") if book.cover else ""
        return [
            f"# {self._text(book.title)}",
            cover,
            f"*{self._text(book.facts)}*",
            self._text(book.credit),
            *map(self._text, book.opening),
        ]

    def blocks(self, blocks: Iterable[d.Block]) -> list[str]:
        return [text for block in blocks for text in self._block(block) if text]

    def _text(self, text: str) -> str:
        icons = self._document.icons
        return "".join(
            self._image(icons[run.icon], f"icon {run.icon}")
            if run.icon in icons
            else _emphasised(escaped(run.text), run)
            for run in runs(text.strip())
        )

    def _paragraph(self, paragraph: d.Paragraph, between: str = " ") -> str:
        lead = f"**{self._text(paragraph.lead)}**{between}" if paragraph.lead.strip() else ""
        aside = f"<br>*{self._say('By its logic:')} {self._text(paragraph.aside)}*" if paragraph.aside else ""
        return lead + self._text(paragraph.text) + aside

    def _block(self, block: d.Block) -> list[str]:
        match block:
            case d.Heading():
                return [f"#{'#' * block.level} {f'{block.number}. ' if block.number else ''}{self._text(block.text)}"]
            case d.Paragraph():
                return [self._paragraph(block)]
            case d.Items():
                return [
                    "\n".join(f"{f'{it.number}.' if it.number else '-'} {self._paragraph(it)}" for it in block.items)
                ]
            case d.Table(header=()):
                return ["\n".join(f"- {self._paragraph(d.Paragraph(text, f'{head}:'))}" for head, text in block.rows)]
            case d.Table():
                return [_table([*map(self._text, block.header)], ([*map(self._text, row)] for row in block.rows))]
            case d.Figure():
                images = [
                    self._image(each.image, f"{block.name} {each.label.partition(':')[0]}") for each in block.panels
                ]
                labels = [self._text(panel.label) for panel in block.panels]
                key = self._image(block.key, "colours") if block.key else ""
                return [_table(labels, [images], ":-:") if any(labels) else " ".join(images), key, self._caption(block)]
            case d.Gallery():
                names = (f"{block.name} {at:02}" for at in range(1, len(block.images) + 1))
                return ["\n".join(map(self._image, block.images, names)), self._caption(block)]
            case d.Components():
                images = [
                    self._image(each.image, f"box {each.image.description}") if each.image else ""
                    for each in block.items
                ]
                remarks = [self._text(each.remark) for each in block.items]
                return [_table([self._text(each.name) for each in block.items], filter(any, (images, remarks)), ":-:")]
            case d.Entries():
                return [self._paragraph(item, "\\\n") for item in block.items]
            case d.Box(style="aid"):
                return self.blocks(block.blocks)
            case d.Box():
                text = "\n\n".join([f"**{self._text(f'{block.label}: {block.title}')}**", *self.blocks(block.blocks)])
                return ["\n".join(f"> {line}".rstrip() for line in text.split("\n"))]
        assert_never(block)

    def _caption(self, figure: d.Figure | d.Gallery) -> str:
        return f"*{self._text(figure.caption)}*" if figure.caption.strip() else ""

    def _image(self, image: d.Image, name: str) -> str:
        # The prefix keeps a name such as `con` from meaning a device on Windows.
        words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-60:].strip("-")
        stem = words if len(words) > 4 else f"picture-{words}".strip("-")
        names = (f"{stem}{f'-{at}' if at > 1 else ''}.svg" for at in range(1, len(self.files) + 2))
        file = next(each for each in names if self.files.get(each, image.svg) == image.svg)
        self.files[file] = image.svg
        return f"![{escaped(image.description)}]({self._folder}/{file})"

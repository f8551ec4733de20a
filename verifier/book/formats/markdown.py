"""A `Document` as Markdown, with its pictures as files in a folder beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import assert_never
from urllib.parse import quote

from verifier.book import document as d
from verifier.templating import plain

NOTICE = "<!-- Made by `ruleproof book`. Edit the rules file, not this one. -->"

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|:(?=//|\w+:)|(?<=www)\.|^[-+=]|(?<=\w)@", re.IGNORECASE)


def escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", " ".join(plain(text).split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


def write(document: d.Document, folder: str) -> tuple[str, dict[str, str]]:
    """The text, and each picture by the name of its file in `folder`."""
    writer = _Writer(folder)
    head = [NOTICE, f"# {escaped(document.title)}", f"*{escaped(document.facts)}*", *map(escaped, document.opening)]
    return "\n\n".join([*head, *writer.blocks(document.blocks)]) + "\n", writer.files


def _paragraph(paragraph: d.Paragraph, between: str = " ") -> str:
    lead = f"**{escaped(paragraph.lead)}**{between}" if paragraph.lead.strip() else ""
    aside = f"<br>*By its logic: {escaped(paragraph.aside)}*" if paragraph.aside else ""
    return lead + escaped(paragraph.text) + aside


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], rule: str = "---") -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, [rule] * len(header), *rows))


class _Writer:
    def __init__(self, folder: str) -> None:
        self._folder = quote(folder)
        self.files: dict[str, str] = {}

    def blocks(self, blocks: Iterable[d.Block]) -> list[str]:
        return [text for block in blocks for text in self._block(block) if text]

    def _block(self, block: d.Block) -> list[str]:
        match block:
            case d.Heading():
                return [f"#{'#' * block.level} {f'{block.number}. ' if block.number else ''}{escaped(block.text)}"]
            case d.Paragraph():
                return [_paragraph(block)]
            case d.Items():
                marks = (f"{at}." if block.numbered else "-" for at in range(1, len(block.items) + 1))
                return ["\n".join(f"{mark} {_paragraph(item)}" for mark, item in zip(marks, block.items, strict=True))]
            case d.Table(header=()):
                return ["\n".join(f"- {_paragraph(d.Paragraph(text, f'{head}:'))}" for head, text in block.rows)]
            case d.Table():
                return [_table([*map(escaped, block.header)], ([*map(escaped, row)] for row in block.rows))]
            case d.Figure():
                images = [
                    self._image(panel.image, f"{block.name} {panel.label.partition(',')[0]}") for panel in block.panels
                ]
                labels = [escaped(panel.label) for panel in block.panels]
                return [_table(labels, [images], ":-:") if any(labels) else " ".join(images), self._caption(block)]
            case d.Gallery():
                names = (f"{block.name} {at:02}" for at in range(1, len(block.images) + 1))
                return ["\n".join(map(self._image, block.images, names)), self._caption(block)]
            case d.Answers():
                return [_paragraph(item, "\\\n") for item in block.items]
            case d.Box():
                text = "\n\n".join([f"**{escaped(f'{block.label}: {block.title}')}**", *self.blocks(block.blocks)])
                return ["\n".join(f"> {line}".rstrip() for line in text.split("\n"))]
        assert_never(block)

    def _caption(self, figure: d.Figure | d.Gallery) -> str:
        return f"*{escaped(figure.caption)}*" if figure.caption.strip() else ""

    def _image(self, image: d.Image, name: str) -> str:
        # The prefix keeps a name such as `con` from meaning a device on Windows.
        words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-60:].strip("-")
        stem = words if len(words) > 4 else f"picture-{words}".strip("-")
        names = (f"{stem}{f'-{at}' if at > 1 else ''}.svg" for at in range(1, len(self.files) + 2))
        file = next(each for each in names if each not in self.files)
        self.files[file] = image.svg
        return f"![{escaped(image.description)}]({self._folder}/{file})"

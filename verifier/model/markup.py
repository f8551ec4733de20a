"""`{bold: words}`, `{italic: words}` and `{icon: name}`, in a sentence or in a cell of text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, Self

_MARKUP = r"\{(?P<style>bold|italic): *|\{icon: *(?P<icon>[^\W\d]\w*) *\}"
_IN_A_CELL = re.compile(rf"{_MARKUP}|\}}")
_IN_A_SENTENCE = re.compile(rf"\{{\{{|{_MARKUP}|\{{(?P<path>[^\W\d]\w*(?:\.[^\W\d]\w*)*)\}}|\}}\}}?")


class Tag(str):
    """A piece of markup. As a string it is what plain text has in its place: an icon's name, or nothing."""

    kind: Literal["bold", "italic", "end", "icon"]
    icon: str

    @classmethod
    def of(cls, kind: Literal["bold", "italic", "end", "icon"], icon: str = "") -> Self:
        tag = cls(icon.replace("_", " "))
        tag.kind, tag.icon = kind, icon
        return tag


class Placeholder(str):
    """What stands in the braces of `{target}` or `{task.text}`."""


def pieces(text: str, is_sentence: bool = False) -> Iterator[str]:
    """Plain text and `Tag`s. A sentence also has `Placeholder`s, and there doubled braces stand for one."""
    pattern, at, depth = _IN_A_SENTENCE if is_sentence else _IN_A_CELL, 0, 0
    while found := pattern.search(text, at):
        yield text[at : found.start()]
        at = found.end()
        if found["style"]:
            depth += 1
            yield Tag.of("bold" if found["style"] == "bold" else "italic")
        elif found["icon"]:
            yield Tag.of("icon", found["icon"])
        elif found.lastgroup == "path":
            yield Placeholder(found["path"])
        elif depth and found[0][0] == "}":
            depth, at = depth - 1, found.start() + 1
            yield Tag.of("end")
        else:
            yield found[0][0]
    yield text[at:]

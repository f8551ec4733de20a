"""Reading the options of a `book`: what its cover says, its language and its theme."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from verifier.errors import Code, mistake, suggest, ticked
from verifier.model import manual
from verifier.model.names import Names
from verifier.model.views import image_file
from verifier.syntax import tree as t

LANGUAGES = {"English": "en", "German": "de", "Deutsch": "de"}
_OF_THE_BOOK = {
    "language": "German",
    "age": "8",
    "minutes": "20..30",
    "credit": '"A game by Ada"',
    "cover": '"art/cover.png"',
}
_OF_THE_THEME = {
    "paper": "Letter",
    "font": '"Liberation Sans"',
    "headings": '"fonts/title.ttf"',
    "accent": '"#1d5a78"',
    "ink": '"#22252b"',
    "tint": '"#eef4f7"',
}
"""Each option, with an example of its value."""


def read_options(names: Names, book: t.Book) -> manual.Options:
    options = manual.Options()
    for nodes, known in ((book.options, _OF_THE_BOOK), (book.theme, _OF_THE_THEME)):
        for at, node in enumerate(nodes):
            with names.attempt():
                _check_name(node, known, nodes[:at])
                name, value = node.name.text, _value(names, node)
                if value is None:
                    hint = f"Write it like `{name} {known[name]}`."
                    raise mistake(Code.TYPE, f"this is no value for `{name}`", node.value.span, hint)
                if name in ("font", "headings"):
                    value = (*getattr(options, name), value)
                options = replace(options, **{name: value})
    return options


def _check_name(node: t.Option, known: dict[str, str], earlier: Sequence[t.Option]) -> None:
    name = node.name.text
    if name not in known:
        hint = suggest(name, known, f"The options here are {ticked(known)}.")
        if name in _OF_THE_THEME:
            hint = "Indent it under a line `theme:`."
        raise mistake(Code.UNKNOWN_NAME, f"there is no option `{name}` here", node.name.span, hint)
    # A font has one file for each of its styles.
    for other in () if name in ("font", "headings") else earlier:
        if other.name.text == name:
            raise mistake(Code.DUPLICATE, f"the book already has `{name}`", node.span, "Keep one.", other.span)


def _value(names: Names, node: t.Option) -> Any:
    match node.name.text, node.value:
        case "language", t.Name() as name:
            return LANGUAGES[_one_of(name, "language", list(LANGUAGES))]
        case "paper", t.Name() as name:
            return _one_of(name, "paper", list(manual.PAPERS)).lower()
        case "age", t.Number(value=age):
            return age
        case "minutes", t.Number(value=minutes):
            return (minutes, minutes)
        case "minutes", t.Range(low=t.Number(value=low), high=t.Number(value=high)) if low <= high:
            return (low, high)
        case "credit", t.Words(text=text):
            return text
        case "cover", t.Words() as file:
            return image_file("cover", file)
        case "cover", t.Name() as name:
            drawing = names.drawing(name)
            return None if drawing.parameters else drawing
        case "font" | "headings", t.Words() as font:
            return font
        case "accent" | "ink" | "tint", t.Words(text=text) if re.fullmatch(manual.HEX_COLOUR, text):
            return text.lower()
    return None


def _one_of(name: t.Name, what: str, known: list[str]) -> str:
    for word in known:
        if word.lower() == name.text.lower():
            return word
    hint = suggest(name.text, known, f"Write {ticked(known, 'or')}.")
    raise mistake(Code.UNKNOWN_NAME, f"there is no {what} `{name.text}`", name.span, hint)

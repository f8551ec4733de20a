"""HTML from the files in `templates/`, and SVG from elements. Every value is escaped, so users' text stays text."""

from __future__ import annotations

import base64
import functools
import hashlib
import re
from dataclasses import dataclass
from importlib import resources

import jinja2
from markupsafe import Markup, escape

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """Text on one line, without the characters that no format can hold or that would reorder a line."""
    return _UNPRINTABLE.sub(" ", text)


def asset(name: str) -> Markup:
    """A file of `templates/` as it is, such as a style sheet."""
    return Markup(resources.files("verifier").joinpath("templates", name).read_text(encoding="utf-8"))


def _written(value: object) -> object:
    if isinstance(value, float):
        return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_JINJA = jinja2.Environment(
    loader=jinja2.PackageLoader("verifier"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_written,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_JINJA.globals["asset"] = asset
_JINJA.filters["sha256"] = lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
_JINJA.filters["kind"] = lambda value: type(value).__name__


def render(template: str, **values: object) -> Markup:
    return Markup(_JINJA.get_template(template).render(values))


@dataclass(frozen=True)
class Element:
    """An element of SVG. What is `inside` it is text or more elements."""

    name: str
    attributes: dict[str, str | float]
    inside: tuple[Element | str, ...]

    def __html__(self) -> Markup:
        return Markup(self._as_text())

    def _as_text(self) -> str:
        """Without a template, since a book has thousands of elements."""
        attributes = "".join([f' {name}="{_escaped(value)}"' for name, value in self.attributes.items()])
        inside = "".join([_escaped(each) if isinstance(each, str) else each._as_text() for each in self.inside])
        whole = f"<{self.name}{attributes}>{inside}</{self.name}>" if self.inside else f"<{self.name}{attributes}/>"
        return whole if self.name == "tspan" else f"{whole}\n"


def _escaped(value: str | float) -> str:
    return value if isinstance(value, Markup) else _escaped_plain(value)


@functools.lru_cache(maxsize=4096, typed=True)
def _escaped_plain(value: str | float) -> str:
    return str(escape(_written(value)))


def element(name: str, *inside: Element | str, **attributes: str | float | None) -> Element:
    """`stroke_width` is written as `stroke-width` and `class_` as `class`. An attribute that is None is left out."""
    given = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value is not None}
    return Element(name, given, inside)

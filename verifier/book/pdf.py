"""A `Document` as a PDF. Typst gets it as data for the fixed template `book.typ`, so no text can become markup."""

from __future__ import annotations

import importlib.util
import json
import re
import tempfile
from dataclasses import fields, is_dataclass
from pathlib import Path

from verifier.book import document as d
from verifier.book.html import asset
from verifier.book.svg import plain
from verifier.errors import Code, mistake

_OTHER_SCRIPTS = re.compile(r"[^\x00-\u05ff\u1d00-\u22ff]")
"""What the fonts that come with Typst may lack. Only for that are the machine's own fonts looked at."""


def require_typst() -> None:
    if importlib.util.find_spec("typst") is None:
        raise mistake(Code.USAGE, "a PDF needs the package `typst`", None, "Run `pip install 'ruleproof[pdf]'`.")


def write(document: d.Document) -> bytes:
    require_typst()
    import typst

    data = json.dumps(_data(document), ensure_ascii=False)
    with tempfile.TemporaryDirectory() as folder:
        template = Path(folder) / "book.typ"
        template.write_text(asset("book.typ"), encoding="utf-8")
        return typst.compile(template, sys_inputs={"book": data}, ignore_system_fonts=not _OTHER_SCRIPTS.search(data))


def _data(value: object) -> object:
    if isinstance(value, d.Image):
        return {"svg": value.svg, "width": value.width, "height": value.height, "description": value.description}
    if is_dataclass(value):
        return {"kind": type(value).__name__, **{f.name: _data(getattr(value, f.name)) for f in fields(value)}}
    if isinstance(value, tuple):
        return [_data(item) for item in value]
    return plain(value) if isinstance(value, str) else value

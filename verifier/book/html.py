"""A `Document` as one HTML page that needs no other file."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from importlib import resources
from typing import assert_never

from verifier.book import document as d
from verifier.book.svg import escaped


def asset(name: str) -> str:
    return resources.files("verifier.book").joinpath(name).read_text(encoding="utf-8")


def page(title: str, body: Iterable[str], style: str = "", script: str = "") -> str:
    """Its policy forbids every request, and every script but its own."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    policy += f"; script-src 'sha256-{digest}'" if script else ""
    lines = [
        "<!doctype html>",
        '<html lang="en">',
        "<head>",
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<link rel="icon" href="data:,">',
        f"<title>{escaped(title)}</title>",
        f"<style>\n{asset('page.css')}{style}</style>",
        "</head>",
        "<body>",
        *body,
        *([f"<script>{script}</script>"] if script else []),
        "</body>",
        "</html>",
    ]
    return "\n".join(lines) + "\n"


def write(document: d.Document) -> str:
    chapters = {at: b for at, b in enumerate(document.blocks) if isinstance(b, d.Heading) and b.level == 1}
    anchors = {at: f"chapter-{number}" for number, at in enumerate(chapters, 1)}
    links = "".join(f'<li><a href="#{anchors[at]}">{escaped(each.text)}</a></li>' for at, each in chapters.items())
    body = [
        f'<header><h1>{escaped(document.title)}</h1><p class="facts">{escaped(document.facts)}</p></header>',
        "<main>",
        *(f'<p class="opening">{escaped(text)}</p>' for text in document.opening),
        *([f'<nav aria-label="Contents"><ul>{links}</ul></nav>'] if len(chapters) > 3 else []),
        *(block(each, anchors.get(at)) for at, each in enumerate(document.blocks)),
        "</main>",
    ]
    return page(document.title, body)


def _paragraph(paragraph: d.Paragraph) -> str:
    lead = f"<strong>{escaped(paragraph.lead)}</strong> " if paragraph.lead else ""
    aside = f'<span class="aside"><b>By its logic:</b> {escaped(paragraph.aside)}</span>' if paragraph.aside else ""
    return lead + escaped(paragraph.text) + aside


def _figure(kind: str, inside: Iterable[str], caption: str) -> str:
    under = f"<figcaption>{escaped(caption)}</figcaption>" if caption else ""
    return f'<figure><div class="{kind}">{"".join(inside)}</div>{under}</figure>'


def _table(table: d.Table) -> str:
    head = "".join(f'<th scope="col">{escaped(text)}</th>' for text in table.header)
    rows = "\n".join(
        f'<tr><th scope="row">{escaped(first)}</th>{"".join(f"<td>{escaped(text)}</td>" for text in rest)}</tr>'
        for first, *rest in table.rows
    )
    inside = f"<table>{f'<thead><tr>{head}</tr></thead>' if head else ''}<tbody>\n{rows}\n</tbody></table>"
    # A table too wide for a phone scrolls by itself, and so must be within reach of the keyboard.
    return (
        f'<div class="wide" tabindex="0" role="group" aria-label="Table">{inside}</div>'
        if len(table.header) > 3
        else inside
    )


def block(item: d.Block, anchor: str | None = None) -> str:
    match item:
        case d.Heading():
            number = f'<span class="number">{item.number}</span> ' if item.number else ""
            marks = (f' id="{anchor}" tabindex="-1"' if anchor else "") + ' class="own-page"' * item.own_page
            return f"<h{item.level + 1}{marks}>{number}{escaped(item.text)}</h{item.level + 1}>"
        case d.Paragraph():
            return f"<p>{_paragraph(item)}</p>"
        case d.Items():
            name = "ol" if item.numbered else "ul"
            return "\n".join([f"<{name}>", *(f"<li>{_paragraph(each)}</li>" for each in item.items), f"</{name}>"])
        case d.Table():
            return _table(item)
        case d.Figure():
            labels = [f'<p class="label">{escaped(panel.label)}</p>' if panel.label else "" for panel in item.panels]
            panels = (f"<div>{label}{panel.image.svg}</div>" for label, panel in zip(labels, item.panels, strict=True))
            return _figure("panels", panels, item.caption)
        case d.Gallery():
            return _figure("gallery", (image.svg for image in item.images), item.caption)
        case d.Answers():
            pairs = (f"<div><dt>{escaped(each.lead)}</dt><dd>{escaped(each.text)}</dd></div>" for each in item.items)
            return "\n".join(['<dl class="answers">', *pairs, "</dl>"])
        case d.Box():
            title = f'<p class="title"><span>{escaped(item.label)}</span> {escaped(item.title)}</p>'
            return "\n".join([f'<div class="box {item.style}">', title, *map(block, item.blocks), "</div>"])
    assert_never(item)

"""The pages of `ruleproof explain`: one for each kind of error, each finding, and each kind of claim that can fail.

They are written in the Markdown files beside this one. A page begins with `## code: summary`, and has a
whole game that gives the code, the command to run on it, and a `diff` that mends it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources

GROUPS = ("errors", "findings", "claims")


@dataclass(frozen=True)
class Page:
    group: str
    code: str
    summary: str
    body: str


@cache
def pages() -> dict[str, Page]:
    found = {}
    for group in GROUPS:
        text = (resources.files(__package__) / f"{group}.md").read_text(encoding="utf-8")
        for section in re.split(r"(?m)^## ", text)[1:]:
            heading, _, body = section.partition("\n")
            code, _, summary = heading.partition(": ")
            found[code] = Page(group, code, summary, body.strip())
    return found


def plain(page: Page) -> str:
    """For a terminal: examples are indented, and their fences dropped."""
    lines, in_block = [f"{page.code}: {page.summary}", ""], False
    for line in page.body.split("\n"):
        if line.startswith("```"):
            in_block = not in_block
        else:
            lines.append(f"    {line}" if in_block and line else line)
    return "\n".join(lines)

"""Checks on a rules file before it is parsed: its size, and white space that an editor may show in another way."""

from __future__ import annotations

import re

from verifier import limits
from verifier.errors import Code, Source, Span, mistake
from verifier.syntax.layout import TAB_WIDTH, too_deep
from verifier.syntax.parse import parse_file

_SOFT_BREAK = re.compile(r"[\x0b\x85\u2028\u2029](?=[^\S\n\x0b\x85\u2028\u2029]*+\S)")
_MARGIN = re.compile(r"^[^\S\n]*+(?=[^#\n])", re.MULTILINE)
_TEXT_OR_COMMENT = re.compile(r'["\u201c\u201e#]')
_OTHER_TAB_WIDTHS = (8, 2)


def precheck(source: Source) -> None:
    """Raises if the file is past a limit, or might not mean what its author sees."""
    _check_sizes(source)
    if soft := _SOFT_BREAK.search(source.text):
        hint = "It comes from a word processor, and does not end a line here. Delete it, and press Enter in its place."
        raise mistake(Code.SYNTAX, "this line holds a soft line break", Span(source, *soft.span()), hint)
    if "\t" in source.text:
        _check_tabs(source)


def _check_sizes(source: Source) -> None:
    if source.text.count("\n") > limits.LINES:
        hint = f"A rules file has at most {limits.LINES:,} lines."
        raise mistake(Code.LIMIT, "this file has too many lines", Span(Source(source.path, ""), 0, 0), hint)
    rows = brackets = 0
    for start, line in zip(source.line_starts, source.text.split("\n"), strict=True):
        if len(line) > limits.LINE_LENGTH:
            hint = f"A line has at most {limits.LINE_LENGTH:,} characters. Go on in the next, indented."
            raise mistake(Code.LIMIT, "this line is too long", Span(source, start, start), hint)
        rows = 0 if line.startswith("table") else rows + line.lstrip().startswith("|")
        if rows > limits.TABLE_ROWS + 1:
            hint = f"A table has at most {limits.TABLE_ROWS:,} rows."
            raise mistake(Code.LIMIT, "this table has too many rows", Span(source, start, start), hint)
        code = _TEXT_OR_COMMENT.split(line, maxsplit=1)[0]
        opened = sum(map(code.count, "([{")) - sum(map(line.count, ")]}"))
        brackets = opened + (brackets if line[:1].isspace() else 0)
        if brackets > limits.NESTING:  # A rough count, which spares parsing a huge file only to refuse it.
            raise too_deep(Span(source, start, start))


def _check_tabs(source: Source) -> None:
    """Tabs and spaces may be mixed, unless the file would also parse, with other blocks, at another width of a tab."""
    margins = list(_MARGIN.finditer(source.text))
    as_read = _depths(margins, TAB_WIDTH)
    for width in _OTHER_TAB_WIDTHS:
        moved = [margin for margin, a, b in zip(margins, as_read, _depths(margins, width), strict=True) if a != b]
        if moved and not parse_file(Source(source.path, source.text.expandtabs(width))).problems:
            message = "tabs and spaces are mixed here, so the block of this line depends on how wide a tab is"
            raise mistake(Code.SYNTAX, message, Span(source, *moved[0].span()), "Indent with one of them only.")


def _depths(margins: list[re.Match[str]], tab_width: int) -> list[int]:
    """For each line, how many blocks it stands in."""
    depths: list[int] = []
    above: list[int] = []
    for margin in margins:
        indent = len(margin[0].expandtabs(tab_width))
        while above and above[-1] >= indent:
            above.pop()
        depths.append(len(above))
        above.append(indent)
    return depths

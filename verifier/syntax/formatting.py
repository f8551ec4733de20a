"""One layout for rules files: indentation, spaces, blank lines and the columns of tables.

Only white space changes. Lines break where the author broke them, and every token and comment stays
as it was written. The result is read again before it is returned, to make sure of that.
"""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lark import Token

from verifier.errors import InternalError, RulesError, Source
from verifier.syntax import layout, text
from verifier.syntax.parse import parse_file
from verifier.syntax.prechecks import precheck

_INDENT = 2
_OPENING, _CLOSING = {"(", "[", "{"}, {")", "]", "}"}
_NO_SPACE_BEFORE = {",", ";", ":", "?", ".", "..", *_CLOSING}
_NO_SPACE_AFTER = {".", "..", *_OPENING}


@dataclass
class _Line:
    """One line of the file. `margin` is its indentation as written, and `indent` as it will be."""

    written: str
    margin: int
    tokens: list[Token] = field(default_factory=list)
    indent: int = 0
    code: str = ""
    comment: str = ""


@dataclass
class _LogicalLine:
    """A line with those that continue it."""

    depth: int
    lines: list[_Line] = field(default_factory=list)
    opens_block: bool = False

    @property
    def is_row(self) -> bool:
        return str(self.lines[0].tokens[0]) == "|"


def formatted(name: str, written: str) -> str:
    """The text of a file, laid out. Both have `\\n` for line ends. Raises `RulesError` if it does not parse."""
    source = text.normal(name, written)
    precheck(source)
    if problems := parse_file(source).problems:
        raise RulesError(*problems)
    lines, tokens = _read(source)
    logical_lines = list(_logical_lines(source, lines, tokens))
    for logical in logical_lines:
        _lay_out_line(logical)
    _align_tables(lines, logical_lines)
    _indent_comments(lines, logical_lines)
    result = "".join(f"{line}\n" for line in _output_lines(lines))
    try:
        same = _tokens_and_comments(*_read(text.normal(name, result))) == _tokens_and_comments(lines, tokens)
    except RulesError:
        same = False
    if not same:
        raise InternalError(f"laying out {name} would change what it says, so it is left as it is")
    return _with_accents_as_in(written, result)


def _read(source: Source) -> tuple[list[_Line], list[Token]]:
    """Every line with its tokens and its comment, and all tokens with the marks for line ends and blocks."""
    lines = [_Line(written, layout.indentation(written)) for written in source.text.split("\n")]
    tokens = [
        token
        for group in layout.declarations(source)
        for token in layout.Reader(source, "declaration").read_declaration(group)
    ]
    for token in tokens:
        if token.value:
            lines[layout.span_of(source, token).line - 1].tokens.append(token)
    for start, line in zip(source.line_starts, lines, strict=True):
        rest = line.written[(line.tokens[-1].end_pos or 0) - start :] if line.tokens else line.written
        line.comment = "".join(rest.partition("#")[1:]).rstrip()
    return lines, tokens


def _tokens_and_comments(lines: list[_Line], tokens: list[Token]) -> object:
    return [(token.type, token.value) for token in tokens], [line.comment for line in lines if line.comment]


def _logical_lines(source: Source, lines: list[_Line], tokens: list[Token]) -> Iterator[_LogicalLine]:
    logical = ended = _LogicalLine(0)
    for token in tokens:
        if token.type == "_NL":
            yield logical
            ended, logical = logical, _LogicalLine(logical.depth)
        elif token.type == "_INDENT":
            ended.opens_block = True
            logical.depth += 1
        elif token.type == "_DEDENT":
            logical.depth -= 1
        elif (line := lines[layout.span_of(source, token).line - 1]).tokens[0] is token:
            logical.lines.append(line)


def _lay_out_line(logical: _LogicalLine) -> None:
    """Continuation lines keep their relative levels, and are indented further than a block that follows them."""
    head, *rest = logical.lines
    head.indent = _INDENT * logical.depth
    levels = sorted({line.margin for line in rest if line.margin > head.margin})
    for line in rest:
        level = (2 if logical.opens_block else 1) + levels.index(line.margin) if line.margin in levels else 0
        line.indent = head.indent + _INDENT * level
    spaced = _spaced([token for line in logical.lines for token in line.tokens])
    for line in logical.lines:
        line.code = "".join(itertools.islice(spaced, len(line.tokens))).lstrip(" ")


def _spaced(tokens: Sequence[Token]) -> Iterator[str]:
    """Each token, with the space that goes before it."""
    in_accept = bool(tokens) and tokens[0].type == "ACCEPT"  # There, `-` is the hyphen of `open-choice`.
    before, tight = None, True
    for token in tokens:
        after_value = before is not None and (before.type in ("NAME", "QUOTED_NAME", "INT") or before.value in _CLOSING)
        tight |= token.value in _NO_SPACE_BEFORE or (after_value and token.value in ("(", "["))
        tight |= in_accept and token.value == "-"
        yield token.value if tight else f" {token.value}"
        tight = token.value in _NO_SPACE_AFTER or (token.value == "-" and (in_accept or not after_value))
        before = token


def _align_tables(lines: list[_Line], logical_lines: list[_LogicalLine]) -> None:
    tables: list[list[_Line]] = []
    for logical in logical_lines:
        if logical.lines[0].tokens[0].type == "TABLE":
            tables.append([])
        elif logical.is_row and len(logical.lines) == 1 and tables:
            tables[-1] += logical.lines
    columns: dict[int, list[int]] = {}
    for rows in tables:
        cells = [_cells(row.tokens) for row in rows]
        widths = [max(1, *map(_width, column)) for column in itertools.zip_longest(*cells, fillvalue="")]
        for row, own in zip(rows, cells, strict=True):
            padded = (cell + " " * (width - _width(cell)) for cell, width in zip(own, widths, strict=False))
            row.code = f"| {' | '.join(padded)} |"
            columns[id(row)] = widths
    above = _Line("", 0)
    for line in lines:
        if line.tokens:
            above = line
        elif layout.is_ruler(line.written):
            ruled = f"|{'|'.join('-' * (width + 2) for width in columns[id(above)])}|" if id(above) in columns else ""
            line.code, line.indent = ruled or line.written.strip(), above.indent if ruled else above.indent + _INDENT


def _cells(tokens: list[Token]) -> list[str]:
    cells, depth, start = [], 0, 1
    for at, token in enumerate(tokens[1:], 1):
        depth += (token.value in _OPENING) - (token.value in _CLOSING)
        if token.value == "|" and not depth:
            cells.append("".join(_spaced(tokens[start:at])))
            start = at + 1
    return cells


def _width(cell: str) -> int:
    """In columns of an editor, where some letters take two and accents take none."""
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in cell)


def _indent_comments(lines: list[_Line], logical_lines: list[_LogicalLine]) -> None:
    """A comment on a line of its own is indented like the next line, unless it was written in a block that ends."""
    heads = {id(logical.lines[0]) for logical in logical_lines}
    blocks: list[_Line] = []
    waiting: list[_Line] = []
    for line in (*lines, None):
        if line and not line.tokens:
            if line.comment:
                waiting.append(line)
            continue
        below = line or _Line("", 0)
        for comment in waiting:
            ended = [head.indent for head in blocks if below.margin < head.margin <= comment.margin]
            comment.indent = 0 if comment.margin == 0 else max(ended, default=below.indent)
        waiting = []
        if id(below) in heads:
            blocks = [*(head for head in blocks if head.indent < below.indent), below]


def _output_lines(lines: list[_Line]) -> Iterator[str]:
    """At most one blank line in a row, or two at the left margin. Comments beside adjacent lines line up."""
    blanks, begun = 0, False
    for (has_code, has_comment), run in itertools.groupby(lines, lambda line: (bool(line.code), bool(line.comment))):
        group = list(run)
        if not (has_code or has_comment):
            blanks = len(group)
            continue
        if begun:
            yield from [""] * min(blanks, 1 if group[0].indent else 2)
        blanks, begun = 0, True
        column = max(line.indent + _width(line.code) for line in group) + 2
        for line in group:
            gap = column - line.indent - _width(line.code) if has_code and has_comment else 0
            yield f"{' ' * line.indent}{line.code}{' ' * gap}{line.comment}"


def _with_accents_as_in(written: str, result: str) -> str:
    """Accents stay as they were saved: as part of their letters, or as characters of their own."""
    if unicodedata.is_normalized("NFC", written):
        return result
    if unicodedata.is_normalized("NFD", written):
        return unicodedata.normalize("NFD", result)
    as_written = {unicodedata.normalize("NFC", line): line for line in written.split("\n")}
    return "\n".join(as_written.get(line, line) for line in result.split("\n"))

"""What one cell of a table file may say: a number, a truth value, a formula, a list, or nothing.

A cell that could mean two values, such as `1,200` or `1-6`, gets no formula and so counts as text. That is an error
only once the game uses its column as a value, so a column of prices or dates that the game ignores does no harm.
"""

from __future__ import annotations

import contextlib
import re
import unicodedata
from dataclasses import replace
from decimal import Decimal

from verifier import limits
from verifier.errors import RulesError, Span
from verifier.syntax import tree as t
from verifier.syntax.parse import expression_or_none, parse_statements
from verifier.syntax.spelling import WORD

_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_TRANSLATED = dict.fromkeys(("WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR", "SANT", "PRAWDA"), "true")
_TRANSLATED |= dict.fromkeys(("FALSCH", "FAUX", "FALSO", "ONWAAR", "FALSKT", "FA\u0141SZ"), "false")
_NO_VALUE = re.compile(r"[-\u2010-\u2015\u2212]{1,3}|n/a|none", re.IGNORECASE)

_WHOLE = re.compile(r"(\d+|\d{1,3}([ '\u2019]\d{3})+|\d{1,3}(,\d{3}){2,}|\d{1,3}(\.\d{3}){2,})", re.ASCII)
_ZERO_DECIMALS = re.compile(r"(\d+)[.,](?:00?|0{4,})|(\d{1,3}(?:,\d{3})+)\.00?|(\d{1,3}(?:[. ]\d{3})+),00?", re.ASCII)
"""`3.0` or `1,200.00`, but not `3.000`, which could be three thousand."""
_EXPONENT = re.compile(r"\d+([.,]\d+)?[eE]\+?\d\d?", re.ASCII)
_NOT_ARITHMETIC = re.compile(r"\d+( ?[-/] ?\d+)+|\( ?\d+ ?\)")
"""A date, a range, a fraction, or a negative number as accountants write it."""
_NUMBER_WITH_A_COMMA = re.compile(r"[-+\u2212]?\d+,\d+")


def read(span: Span, text: str, may_be_truth: bool = True) -> t.FileCell:
    word = (_TRUTHS.get(text.lower()) or _TRANSLATED.get(text, text)) if may_be_truth else text
    formula: t.Expr | None = None
    if WORD.fullmatch(word):
        formula = t.Name(span, word)
    elif (number := whole_number(text)) is not None:
        formula = t.Number(span, number)
    elif "#" not in text and len(text) <= limits.LINE_LENGTH and not _NOT_ARITHMETIC.fullmatch(text):
        formula = expression_or_none(span, text)
    return t.FileCell(span, text, formula)


def holds_procedures(column: t.Column) -> bool:
    """Unless the game has a type of that name."""
    return isinstance(column.type, t.Name) and column.type.text == "procedure"


def with_statements(cell: t.FileCell) -> t.FileCell:
    """A mistake in it is left for the type checker, which knows whether the game uses the row."""
    with contextlib.suppress(RulesError):
        return replace(cell, statements=parse_statements(cell.span, cell.text))
    return cell


def formula_of(cell: t.Cell) -> t.Expr | None:
    if isinstance(cell, t.FileCell):
        return cell.formula
    return None if isinstance(cell, t.Words | t.Blank | t.Statements) else cell


def has_no_value(cell: t.Cell) -> bool:
    """Whether it is empty, or holds a dash or the like."""
    return isinstance(cell, t.Blank) or (isinstance(cell, t.FileCell) and bool(_NO_VALUE.fullmatch(cell.text)))


def could_be_number_or_list(cell: t.Cell) -> bool:
    """`2,0` is the number 2 with a decimal comma, or a list of two numbers."""
    return isinstance(cell, t.FileCell) and bool(_NUMBER_WITH_A_COMMA.fullmatch(cell.text))


def items(cell: t.FileCell, may_be_truth: bool = True) -> list[t.FileCell]:
    """Its parts between semicolons or, if it has none, between commas."""
    source, at, end = cell.span.source, cell.span.start, cell.span.end
    found = []
    for text in filter(None, map(str.strip, cell.text.split(";" if ";" in cell.text else ","))):
        span = cell.span  # It stands for an item that the file spells differently, such as with two spaces.
        if (start := source.text.find(text, at, end)) >= 0:
            at = start + len(text)
            span = Span(source, start, at)
        found.append(read(span, text, may_be_truth))
    return found


def whole_number(text: str) -> int | None:
    """The whole number that the text stands for in every country's spelling, if there is one."""
    if len(text) > limits.DIGITS:
        return None
    text = "".join(str(unicodedata.decimal(char, char)) for char in text)
    sign = -1 if text[0] in "-\u2212\u2013" else 1
    digits = text[1:] if sign < 0 or text[0] == "+" else text
    if zeros := _ZERO_DECIMALS.fullmatch(digits):
        return sign * int(re.sub(r"\D", "", zeros[1] or zeros[2] or zeros[3]))
    if _WHOLE.fullmatch(digits):
        return sign * int(re.sub(r"\D", "", digits))
    if _EXPONENT.fullmatch(digits):
        value = Decimal(digits.replace(",", "."))
        # From twelve digits on, a spreadsheet rounds a number to write it with an exponent.
        return sign * int(value) if value < 10**11 and value == int(value) else None
    return None

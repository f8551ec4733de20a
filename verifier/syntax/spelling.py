"""The ways to write the name of a row or of a listed value, which need not be one word.

The row `Miller's Daughter` is written `"Miller's Daughter"`, or as the word `millers_daughter`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from verifier import limits
from verifier.syntax import tree as t

WORD = re.compile(r"[^\W\d]\w*")
NUMBER = re.compile(rf"0|[1-9][0-9]{{0,{limits.DIGITS - 1}}}")
QUOTED = re.compile(r'"(?:\\.|[^"\\\n])*"|[\u201c\u201e][^\u201c\u201d"\n]*[\u201c\u201d"]')
"""Text in quotes, as the grammar has it."""

_TYPESET_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u2013\u2014_", '\'\'"""-- ')


def needs_quotes(name: str) -> bool:
    return not (WORD.fullmatch(name) or NUMBER.fullmatch(name))


def in_rules(name: str) -> str:
    """The name as a rules file or a play writes it."""
    if not needs_quotes(name):
        return name
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def in_a_sentence(name: str) -> str:
    """`town_hall` reads as `town hall`. Any other name stays as it is written."""
    return name if needs_quotes(name) else name.replace("_", " ")


def as_word(name: str) -> str:
    """In lower case, without apostrophes, and with `_` between its words."""
    return re.sub(r"\W+", "_", re.sub("['\u2019]", "", name.lower())).strip("_")


def _simplified(name: str) -> str:
    return name.casefold().translate(_TYPESET_PUNCTUATION)


class Spellings:
    """Finds the names that a word, or text in quotes, may stand for."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_word: dict[str, set[str]] = {}
        self._by_simplified: dict[str, set[str]] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        self._by_simplified.setdefault(_simplified(name), set()).add(name)
        if needs_quotes(name):
            self._by_word.setdefault(as_word(name), set()).add(name)

    def words(self) -> Iterable[str]:
        return self._by_word

    def find(self, written: t.Name) -> list[str]:
        """In quotes, capitals and the shapes of apostrophes and dashes matter only if they tell two names apart."""
        alike = self._by_simplified.get(_simplified(written.text), ())
        if written.text in alike:
            return [written.text]
        return sorted(alike if isinstance(written, t.QuotedName) else self._by_word.get(written.text, ()))

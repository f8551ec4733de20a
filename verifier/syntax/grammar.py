"""The Lark parser for `grammar/rules.lark`, and trying tokens on its parse table without building a tree."""

from __future__ import annotations

import contextlib
import functools
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lark
from lark.lexer import LexerThread
from lark.parsers.lalr_analysis import Shift

from verifier.syntax.lalr import make_parser, saved_name
from verifier.system import cache

END = "$END"
_PACKAGE = Path(__file__).parent

Stack = tuple[int, ...]
"""The states of a parse in progress. It is immutable, so a token can be tried and the old stack used again."""


def grammar_text() -> str:
    packaged = Path(__file__).with_name("rules.lark")
    in_checkout = Path(__file__).parents[2] / "grammar" / "rules.lark"
    return (packaged if packaged.exists() else in_checkout).read_text(encoding="utf-8")


def _parser() -> lark.Lark:
    """The package's own if it fits, else the one in the user's cache. Making one takes a third of a second."""
    text = grammar_text()
    name = saved_name(text)
    # A missing or damaged file can fail in any way, and only costs time.
    with contextlib.suppress(Exception), (_PACKAGE / name).open("rb") as file:
        return lark.Lark.load(file)
    if saved := cache.read(name, ".parser"):
        return lark.Lark.load(io.BytesIO(saved))
    parser, buffer = make_parser(text), io.BytesIO()
    parser.save(buffer)
    cache.keep(name, ".parser", buffer.getvalue())
    return parser


class Grammar:
    def __init__(self) -> None:
        self.parser = _parser()
        table: Any = self.parser.parser.parser.parser.parse_table
        self._states = table.states
        self._starts: dict[str, int] = table.start_states
        self._ends = frozenset(table.end_states.values())
        self.spelling = {t.name: t.pattern.value for t in self.parser.terminals if t.pattern.type == "str"}
        self.keywords = frozenset(name for name, word in self.spelling.items() if word.isalpha())

    def lex(self, text: str) -> Iterator[lark.Token]:
        # `Lark.lex` would build a new lexer at each call, as the parser comes from a cache.
        thread: Any = LexerThread.from_text(self.parser.parser.lexer, text)
        tokens: Iterator[lark.Token] = thread.lex(None)
        return tokens

    def start(self, symbol: str) -> Stack:
        return (self._starts[symbol],)

    def shift(self, stack: Stack, terminal: str) -> Stack | None:
        """The stack after reading one token, or None if it cannot come next."""
        while entry := self._states[stack[-1]].get(terminal):
            action, argument = entry
            if action is Shift:
                return (*stack, argument)
            stack = stack[: len(stack) - len(argument.expansion)]
            stack = (*stack, self._states[stack[-1]][argument.origin.name][1])
            if terminal == END and stack[-1] in self._ends:
                return stack
        return None

    def accepts(self, stack: Stack) -> set[str]:
        """The kinds of token that can come next."""
        return {name for name in self._states[stack[-1]] if name.isupper() and self.shift(stack, name)}

    def tree(self, symbol: str, tokens: list[lark.Token]) -> lark.Tree[lark.Token]:
        """The parse tree of tokens that are known to fit."""
        parse: Any = self.parser.parse_interactive(start=symbol)
        for token in tokens:
            parse.feed_token(token)
        tree: lark.Tree[lark.Token] = parse.feed_eof(tokens[-1] if tokens else None)
        return tree


@functools.cache
def grammar() -> Grammar:
    return Grammar()

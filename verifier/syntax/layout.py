"""From lines to the tokens that the parser gets: indentation, continued lines, and which words are keywords.

Each token is tried on the parse table before any tree is built, so syntax errors are found here. After an
error the reader skips that line and reads on, so that one run reports several. It skips the line's block too, unless
the first word shows what the block holds.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from lark import Token, UnexpectedCharacters

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Source, Span, mistake
from verifier.syntax import hints
from verifier.syntax.grammar import END, Stack, grammar

TAB_WIDTH = 4
MOST_PROBLEMS = 200
"""After so many errors the rest of a file is not read, since it is probably no rules file at all."""

_AFTER_QUOTES = 8
"""Tokens looked at to tell a sentence from the name of a row."""
_STATES_PER_LEVEL = 5
"""Room on the parser's stack for one level of nesting."""
_FIRST_CHARACTER = re.compile(r"[^\s\u200b\ufeff]")
_TABLE_RULER = re.compile(r"\s*\|(\s*:?-+:?\s*\|)+\s*")
_PLAINEST_HEADS = {
    **dict.fromkeys(("move", "must", "chance", "rule"), ("RULE", "NAME")),
    **dict.fromkeys(("action", "procedure", "event"), ("ACTION", "NAME")),
    **dict.fromkeys(("if", "else", "for", "while"), ("IF", "NAME")),
    "phase": ("PHASE", "NAME"),
    "example": ("EXAMPLE", "STRING"),
}
"""By its first word, the tokens that stand in for a line with an error while its block is read."""
_BRANCHES = ("IF", "ELSE", "FOR", "WHILE", "REPEAT")


class Line:
    """`text` stands at offset `start` of the file. It is lexed only when its tokens are asked for."""

    def __init__(self, source: Source, start: int, text: str) -> None:
        self._source = source
        self.start = start
        self.text = text
        self.indent = indentation(text)
        first = _FIRST_CHARACTER.search(text)
        self.is_blank = not first or first[0] == "#"
        self.closes_bracket = bool(first and first[0] in hints.BRACKETS.values())

    @property
    def tokens(self) -> list[Token]:
        return self._lexed[0]

    @property
    def problem(self) -> Problem | None:
        return self._lexed[1]

    @cached_property
    def _lexed(self) -> tuple[list[Token], Problem | None]:
        tokens: list[Token] = []
        problem = None
        try:
            for token in grammar().lex(self.text):
                token.start_pos = self.start + (token.start_pos or 0)
                token.end_pos = self.start + (token.end_pos or 0)
                tokens.append(token)
                if token.type == "INT" and len(token) > limits.DIGITS:
                    hint = f"A number has at most {limits.DIGITS} digits."
                    problem = Problem(Code.LIMIT, "this number is too long", span_of(self._source, token), hint)
        except UnexpectedCharacters as error:
            at = self.start + (error.pos_in_stream or 0)
            problem = hints.stray_character(error.char, Span(self._source, at, at + 1), self.text)
        return tokens, problem


def span_of(source: Source, token: Token) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def indentation(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip())].expandtabs(TAB_WIDTH))


def is_ruler(text: str) -> bool:
    """`|---|---|`, which may stand between the rows of a table and means nothing."""
    return bool(_TABLE_RULER.fullmatch(text))


def declarations(source: Source) -> Iterator[list[Line]]:
    """The lines of each declaration: one at the left margin, and all that belong to it."""
    lines = (Line(source, *each) for each in zip(source.line_starts, source.text.split("\n"), strict=True))
    return with_their_blocks(line for line in lines if not (line.is_blank or is_ruler(line.text)))


def with_their_blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Each outermost line, with those that are indented under it."""
    group: list[Line] = []
    for line in lines:
        if group and line.indent <= group[0].indent and not line.closes_bracket:
            yield group
            group = []
        group.append(line)
    if group:
        yield group


class Reader:
    """Fits the lines of one declaration, or a fragment such as a play, to the grammar."""

    def __init__(self, source: Source, symbol: str) -> None:
        self.source = source
        self.grammar = grammar()
        self.stack = self.grammar.start(symbol)
        self.tokens: list[Token] = []
        self.problems: list[Problem] = []
        self._line_start = 0

    def read_fragment(self, line: Line, end: int) -> list[Token]:
        if line.problem:
            raise RulesError(line.problem)
        self._feed(line.tokens, END)
        if not self.grammar.shift(self.stack, END):
            raise self._unexpected(Token(END, "", end, end_pos=end))
        return self.tokens

    def read_declaration(self, lines: list[Line]) -> list[Token]:
        self._block(lines, 0)
        if self.problems:
            raise RulesError(*self.problems)
        return self.tokens

    def _block(self, lines: list[Line], depth: int) -> None:
        """Reads lines that stand at one margin, each with what is indented under it."""
        at = 0
        broken: Line | None = None
        while at < len(lines) and len(self.problems) < MOST_PROBLEMS:
            head, end = lines[at], at + 1
            while end < len(lines) and (lines[end].indent > head.indent or lines[end].closes_bracket):
                end += 1
            before, known = self.stack, len(self.problems)
            if broken and head.tokens[:1] == ["else"]:  # Without its `if`, it would only repeat that error.
                self._block_under_an_error(lines[at:end], depth)
            else:
                try:
                    self._line_with_block(lines[at:end], lines[0].indent, depth)
                    broken = None
                except RulesError as error:
                    block_was_read = len(self.problems) > known
                    self.problems.extend(error.problems)
                    self.stack, broken = before, head
                    if not block_was_read:
                        self._block_under_an_error(lines[at:end], depth)
                    if at == 0 and head.tokens[:1] == ["|"]:
                        return  # Without its header, a table's rows would each be taken for one.
            at = end

    def _block_under_an_error(self, lines: list[Line], depth: int) -> None:
        """Looks for more errors in the block of a line that could not be read."""
        head, before = lines[0].tokens, self.stack
        if not (lines[1:] and head[1:] and head[-1] == ":" and head[0].value in _PLAINEST_HEADS):
            return
        with contextlib.suppress(RulesError):
            for terminal in (*_PLAINEST_HEADS[head[0].value], "COLON", "_NL"):
                if (after := self.grammar.shift(self.stack, terminal)) is None:
                    raise RulesError()
                self.stack = after
            self.tokens += head[-2:]
            self._indented(lines[1:], depth + 1, head[0].value.upper() in _BRANCHES)
        self.stack = before

    def _line_with_block(self, lines: list[Line], margin: int, depth: int) -> None:
        """Reads one line, the lines that continue it, and the block that it opens."""
        self._line_start = len(self.tokens)
        if lines[0].tokens and lines[0].indent != margin:
            hint = "Indent it exactly as far as the other lines of its block."
            raise mistake(Code.SYNTAX, "this line is out of line", span_of(self.source, lines[0].tokens[0]), hint)
        waiting: list[Token] = []
        for number, line in enumerate(lines, 1):
            if line.problem:
                raise RulesError(line.problem)
            waiting += line.tokens
            if waiting[-1].value == ":" or number == len(lines):
                self._feed(waiting, "_NL" if number == len(lines) else None)
                waiting = []
                if number == len(lines) or self.grammar.shift(self.stack, "_NL"):
                    self._take_layout_token("_NL")
                    self._indented(lines[number:], depth + 1, lines[0].tokens[0].type in _BRANCHES)
                    return

    def _indented(self, lines: list[Line], depth: int, is_branch: bool) -> None:
        last = span_of(self.source, self.tokens[-2])
        if not lines:
            if self.grammar.accepts(self.stack) == {"_INDENT"}:
                raise mistake(Code.SYNTAX, "this table has no rows", last, "Indent its `| rows |` under it.")
            return
        if depth > limits.NESTING:
            raise mistake(Code.LIMIT, "blocks are nested too deeply", last, "Move some of them into an `action`.")
        self._take_layout_token("_INDENT")
        known = len(self.problems)
        self._block(lines, depth)
        for line in lines if is_branch else ():
            if line.indent == lines[0].indent and [token.type for token in line.tokens] == ["STRING"]:
                self.problems += hints.text_in_a_branch(span_of(self.source, line.tokens[0])).problems
        if len(self.problems) > known and not self.grammar.shift(self.stack, "_DEDENT"):
            raise RulesError()
        self._take_layout_token("_DEDENT")

    def _take_layout_token(self, terminal: str) -> None:
        """`_NL`, `_INDENT` or `_DEDENT`, which have no text."""
        end = self.tokens[-1].end_pos
        self._take(Token(terminal, "", end, end_pos=end))

    def _feed(self, tokens: list[Token], after: str | None) -> None:
        """Takes the tokens of a line, which `after` will follow.

        A keyword is read as a name, and text in quotes as a quoted name, only if more of the line then fits.
        So `draw[1] = 2` stays what it is when the language gains a statement that begins with `draw`.
        """
        kinds = [token.type for token in tokens] + ([after] if after else [])
        for at, token in enumerate(tokens):
            if token.type in self.grammar.keywords:
                if self._fits_better("NAME", kinds, at, len(kinds)):
                    token.type = "NAME"
            elif token.type == "STRING" and self._fits_better("QUOTED_NAME", kinds, at, at + _AFTER_QUOTES):
                token.type = "QUOTED_NAME"
            self._take(token)

    def _fits_better(self, terminal: str, kinds: list[str], at: int, end: int) -> bool:
        """Whether more of the tokens up to `end` fit if the one `at` is read as `terminal` than as what it is."""
        other = self._after_token({self.stack}, [terminal])
        own = self._after_token({self.stack}, [kinds[at]]) if other else other
        for ahead in range(at + 1, min(end, len(kinds))):
            if not (other and own) or other <= own:
                break
            readings = self._readings(kinds[ahead])
            other, own = self._after_token(other, readings), self._after_token(own, readings)
        return bool(other) and not own

    def _readings(self, kind: str) -> list[str]:
        if kind in self.grammar.keywords:
            return [kind, "NAME"]
        return [kind, "QUOTED_NAME"] if kind == "STRING" else [kind]

    def _after_token(self, stacks: set[Stack], readings: list[str]) -> set[Stack]:
        return {after for stack in stacks for kind in readings if (after := self.grammar.shift(stack, kind))}

    def _take(self, token: Token) -> None:
        after = self.grammar.shift(self.stack, token.type)
        if after is None:
            raise self._unexpected(token)
        if len(after) > _STATES_PER_LEVEL * limits.NESTING:
            raise too_deep(span_of(self.source, token))
        self.stack = after
        self.tokens.append(token)

    def _unexpected(self, token: Token) -> RulesError:
        so_far = self.tokens[self._line_start :]
        self._line_start = len(self.tokens)
        return RulesError(hints.unexpected(self.source, so_far, token, self.stack))


class SilentReader(Reader):
    """Raises errors with no message. Finding the right one takes most of the time that a cell of text costs."""

    def _unexpected(self, token: Token) -> RulesError:
        return RulesError()


class PartialReader(Reader):
    """For editors: reads as much of a declaration as fits. `before` has the parser's stack at each token."""

    def __init__(self, source: Source, lines: list[Line]) -> None:
        super().__init__(source, "declaration")
        self.before: dict[int, Stack] = {}
        self._block(lines, 0)

    def _take(self, token: Token) -> None:
        if token.value:
            self.before[token.start_pos or 0] = self.stack
        super()._take(token)


def too_deep(span: Span) -> RulesError:
    return mistake(Code.LIMIT, "this is nested too deeply", span, "Give some of its parts a name with `def`.")

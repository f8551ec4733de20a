"""What can be typed at a place: the keywords that the grammar allows there, and the names that are in sight.

A line that is being typed seldom parses. So a marker is put where the cursor is, the line is finished
in the shortest way that the parse table knows, and the marker is looked up in the index of that text.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from verifier.editing.describing import Description, describe
from verifier.editing.symbols import Space, SymbolIndex
from verifier.editing.workspace import Workspace
from verifier.errors import Source
from verifier.syntax import layout
from verifier.syntax.grammar import Stack, grammar
from verifier.syntax.spelling import in_rules

_MARKER = "_cursor_"
_FINISHERS = (
    ")",
    "]",
    "}",
    ":",
    "=",
    "|",
    "then",
    "else",
    "in",
    "is",
    "up",
    "to",
    "when",
    "because",
    "overrides",
    "times",
    "deep",
    "into",
    "as",
    "seen",
    "by",
    "each",
)
_MOST_TRIES = 3_000
_CODE = re.compile(r"""(?:[^"\u201c\u201e#]|"(?:\\.|[^"\\])*"|[\u201c\u201e][^\u201c\u201d"]*[\u201c\u201d"])*""")
"""As much of a line as is neither a comment nor an open quote."""


@dataclass(frozen=True)
class Completion:
    word: str
    kind: str
    """`keyword`, `built-in`, `finding`, or the kind of its definition."""
    description: Description | None = None


def complete(workspace: Workspace, path: Path, offset: int) -> list[Completion]:
    text = workspace.source(path).text
    line_start = text.rfind("\n", 0, offset) + 1
    typed = text[line_start:offset]
    in_text = _CODE.sub("", typed, count=1)
    if in_text.startswith("#") or (in_text and not re.search(r"\{[\w.]*$", in_text)):
        return []
    start = line_start + len(re.sub(r"(?<=accept )[\w-]*$|\w*$", "", typed, count=1))
    if text[start:offset][:1].isdigit():
        return []
    head, tail = text[:start] + _MARKER, re.sub(r"^\w*", "", text[offset:])
    if in_text:
        return list(_names(workspace, path, start, [f"{head}}}{tail}", f'{head}}}"{_next_lines(tail)}']))
    known = grammar()
    stack = reader.before.get(start) if (reader := _reader_at(head, start)) else None
    if stack is None:
        return list(_names(workspace, path, start, []))
    keywords = sorted(known.accepts(stack) & known.keywords)
    completions = [Completion(known.spelling[name], "keyword") for name in keywords]
    if start > line_start and (after := known.shift(stack, "NAME")):
        finished = head + _ending(after)
        later_declarations = re.sub(r"(?s)^.*?(?=\n\w|\Z)", "", tail, count=1)
        texts = [head + tail, finished + _next_lines(tail), finished + later_declarations]
        completions += _names(workspace, path, start, texts)
    return completions


def _next_lines(tail: str) -> str:
    return "".join(tail.partition("\n")[1:])


def _reader_at(text: str, at: int) -> layout.PartialReader | None:
    """Reads the declaration that `at` is in."""
    source = Source("", text)
    lines = next((group for group in layout.declarations(source) if group[-1].start + len(group[-1].text) >= at), None)
    return layout.PartialReader(source, lines) if lines else None


def _ending(stack: Stack) -> str:
    """The fewest tokens after which the line may end."""
    known = grammar()
    tokens = {name: word for name, word in known.spelling.items() if word in _FINISHERS} | {"NAME": "_", "STRING": '""'}
    waiting, seen = deque([(stack, "")]), {stack}
    while waiting and len(seen) < _MOST_TRIES:
        stack, written = waiting.popleft()
        if known.shift(stack, "_NL"):
            return written
        for name, word in tokens.items():
            if (after := known.shift(stack, name)) and after not in seen:
                seen.add(after)
                waiting.append((after, f"{written} {word}"))
    return ""


def _names(workspace: Workspace, path: Path, at: int, texts: list[str]) -> Iterator[Completion]:
    """By the first of the texts in which the marker can be read. If none, all values are offered."""
    game = workspace.game(path)
    for text in texts:
        if (reader := _reader_at(text, at)) and not reader.problems:
            index = workspace.trial(game.root, {path: text}).index
            mention = index.at(str(path), at)
            return _completions(index, mention.space() if mention else {})
    return _completions(game.index, {key[-1]: (key,) for key in game.index.definitions if key[0] == "value"})


def _completions(index: SymbolIndex, space: Space) -> Iterator[Completion]:
    for word, keys in sorted(space.items()):
        if keys and word != _MARKER:
            kind = next((definition.kind for definition in index.defining(keys)), keys[0][0])
            description = next(iter(describe(index, keys)), None)
            yield Completion(in_rules(word) if kind == "member" else word, kind, description)

"""Remembering what has been parsed, so that after an edit only the edited declaration is parsed again."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from verifier.errors import Source, Span
from verifier.syntax import tree as t

N = TypeVar("N", bound=t.Node)
P = TypeVar("P")

_MOST = 5_000


class Memory:
    """Trees by their text, each with the place where it was last seen, and the last reading of each file."""

    def __init__(self) -> None:
        self._trees: OrderedDict[tuple[str, str], tuple[int, Any]] = OrderedDict()
        self._files: dict[str, tuple[str, Any]] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """All parsing inside this block draws on the memory, and adds to it."""
        token = _IN_USE.set(self)
        try:
            yield
        finally:
            _IN_USE.reset(token)

    def recall(self, symbol: str, span: Span, text: str, parse: Callable[[], N]) -> N:
        known = self._trees.pop((symbol, text), None)
        tree: N = _moved(known[1], span.source, span.start - known[0]) if known else parse()
        self._trees[symbol, text] = (span.start, tree)
        if len(self._trees) > _MOST:
            self._trees.popitem(last=False)
        return tree

    def recall_file(self, source: Source, parse: Callable[[Source], P]) -> P:
        if source.path not in self._files or self._files[source.path][0] != source.text:
            self._files[source.path] = (source.text, parse(source))
        parsed: P = self._files[source.path][1]
        return parsed


_IN_USE: ContextVar[Memory | None] = ContextVar("memory", default=None)


def recall(symbol: str, span: Span, text: str, parse: Callable[[], N]) -> N:
    memory = _IN_USE.get()
    return memory.recall(symbol, span, text, parse) if memory else parse()


def recall_file(source: Source, parse: Callable[[Source], P]) -> P:
    memory = _IN_USE.get()
    return memory.recall_file(source, parse) if memory else parse(source)


def _moved(item: Any, source: Source, by: int) -> Any:
    if isinstance(item, Span):
        return Span(source, item.start + by, item.end + by)
    if isinstance(item, tuple):
        return tuple([_moved(part, source, by) for part in item])
    if isinstance(item, t.Frozen):
        copy = object.__new__(type(item))
        vars(copy).update({name: _moved(part, source, by) for name, part in vars(item).items()})
        return copy
    return item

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

_MOST = 5_000


class Memory:
    """Trees by their text, each with the place where it was last seen."""

    def __init__(self) -> None:
        self._trees: OrderedDict[tuple[str, str], tuple[int, Any]] = OrderedDict()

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


_IN_USE: ContextVar[Memory | None] = ContextVar("memory", default=None)


def recall(symbol: str, span: Span, text: str, parse: Callable[[], N]) -> N:
    memory = _IN_USE.get()
    return memory.recall(symbol, span, text, parse) if memory else parse()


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

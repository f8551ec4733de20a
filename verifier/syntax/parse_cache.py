"""A cache of parsed text, so that after an edit only the edited declaration is parsed again."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from verifier.errors import Source, Span
from verifier.syntax import tree as t

N = TypeVar("N", bound=t.Node)
P = TypeVar("P")

_MOST_TREES = 5_000


class ParseCache:
    """The tree of each piece of text, with the offset at which it last stood, and what was last made of each file."""

    def __init__(self) -> None:
        self._trees: OrderedDict[tuple[str, str], tuple[int, Any]] = OrderedDict()
        self._results: dict[Hashable, tuple[object, Any]] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """All parsing inside this block uses this cache."""
        token = _IN_USE.set(self)
        try:
            yield
        finally:
            _IN_USE.reset(token)

    def cached_tree(self, symbol: str, span: Span, text: str, parse: Callable[[], N]) -> N:
        known = self._trees.pop((symbol, text), None)
        tree: N = _moved(known[1], span.source, span.start - known[0]) if known else parse()
        self._trees[symbol, text] = (span.start, tree)
        if len(self._trees) > _MOST_TREES:
            self._trees.popitem(last=False)
        return tree

    def cached(self, key: Hashable, inputs: object, work: Callable[[], P]) -> P:
        if key not in self._results or self._results[key][0] != inputs:
            self._results[key] = (inputs, work())
        result: P = self._results[key][1]
        return result


_IN_USE: ContextVar[ParseCache | None] = ContextVar("parse_cache", default=None)


def cached_tree(symbol: str, span: Span, text: str, parse: Callable[[], N]) -> N:
    cache = _IN_USE.get()
    return cache.cached_tree(symbol, span, text, parse) if cache else parse()


def cached(key: Hashable, inputs: object, work: Callable[[], P]) -> P:
    """The last result under this key, if the `inputs` of the work are as they were then."""
    cache = _IN_USE.get()
    return cache.cached(key, inputs, work) if cache else work()


def cached_file(source: Source, read: Callable[[Source], P]) -> P:
    return cached((read, source.path), source.text, lambda: read(source))


def _moved(tree: Any, source: Source, by: int) -> Any:
    """A copy of a tree whose spans are in `source`, and `by` characters further on."""
    return t.with_spans(tree, lambda span: Span(source, span.start + by, span.end + by))

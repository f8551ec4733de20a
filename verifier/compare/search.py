"""Going through the plays of two versions together, nearest first: a shortest way to a difference, or a proof.

A search that runs out of pairs has found a set of them that all agree and that lead only to each other. That is a
proof however the options were paired, as far as an umpire can tell; `knowledge` takes the players' side.
A difference behind a guessed pairing counts only once every other way to pair them has been refuted too.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.compare.pairing import Comparison, Link, Pair, identity
from verifier.compare.side import Kind
from verifier.explore.search import Progress

Path = list[Link]

STEPS_PER_PAIR = 100
"""The budget for steps, which a game with few positions and much between them would use up first."""
_FRESH_STARTS = 50
_DOUBTS_WITHIN_DOUBTS = 4
_LEAST_FOR_A_DOUBT = 2_000


class PairSearch:
    def __init__(self, comparison: Comparison, root: Pair | None = None, level: int = 0) -> None:
        self.comparison = comparison
        self.found: Path | None = None
        self.unknown = False
        """Whether some play could not be followed."""
        self.stops = False
        """Whether some play stops at a fault in both."""
        self.out_of_memory = False
        self._root = root or comparison.start()
        self._level = level
        self._starts = 0
        self._work = 0
        self._begin()

    def _begin(self) -> None:
        self._starts += 1
        self._pairs = [self._root]
        self._came_by: dict[Pair, tuple[Pair, Link] | None] = {self._root: None}
        self._expanded = 0
        self._level_end, self.depth = 1, 0
        """No play of fewer choices than `depth` shows a difference."""

    @property
    def positions(self) -> int:
        return len(self._pairs)

    @property
    def pairs(self) -> Sequence[Pair]:
        return self._pairs

    @property
    def exhausted(self) -> bool:
        return self._expanded == len(self._pairs)

    @property
    def proved(self) -> bool:
        return self.exhausted and not self.unknown

    def run(self, max_pairs: int, max_depth: int | None = None, progress: Progress | None = None) -> None:
        """Goes on until it is decided or the budget is used up. It can be called again with a larger one."""
        try:
            self._expand(max_pairs, max_depth, progress)
        except MemoryError:
            self.out_of_memory = True

    def _expand(self, max_pairs: int, max_depth: int | None, progress: Progress | None) -> None:
        comparison = self.comparison
        match_of, follow = comparison.match, comparison.follow
        before = comparison.work - self._work
        last_work = before + STEPS_PER_PAIR * max(max_pairs, 10_000)
        while self.found is None and not self.exhausted and self._starts <= _FRESH_STARTS and not self.out_of_memory:
            pairs, came_by = self._pairs, self._came_by
            if self._expanded == self._level_end:
                self._level_end, self.depth = len(pairs), self.depth + 1
            if comparison.work > last_work or (max_depth is not None and self.depth > max_depth):
                break
            pair = pairs[self._expanded]
            match = match_of(pair)
            if not match.agree:
                path = self._path_to(pair)
                if confirmed(comparison, path, self._root, max(len(pairs), _LEAST_FOR_A_DOUBT), self._level):
                    self.found = path
                else:
                    self._begin()
                continue
            if not match.links:
                self.stops |= not match.unknown and pair[0].kind is not Kind.OVER
            elif len(pairs) > max_pairs:
                break
            self.unknown |= match.unknown
            for link in match.links:
                if (later := follow(pair, link)) not in came_by:
                    came_by[later] = (pair, link)
                    pairs.append(later)
            self._expanded += 1
            if progress and not self._expanded % 20_000:
                progress(f"{len(pairs):,} positions, {self.depth} choices deep")
        self._work = comparison.work - before

    def _path_to(self, pair: Pair) -> Path:
        path = []
        while way := self._came_by[pair]:
            pair, link = way
            path.append(link)
        return path[::-1]


def along(comparison: Comparison, path: Sequence[Link], root: Pair | None = None) -> list[Pair]:
    pairs = [root or comparison.start()]
    for link in path:
        pairs.append(comparison.follow(pairs[-1], link))
    return pairs


def confirmed(
    comparison: Comparison, path: Path, root: Pair | None = None, budget: int = _LEAST_FOR_A_DOUBT, level: int = 0
) -> bool:
    """Whether the difference at the end of a path tells the pair at its beginning apart."""
    pairs = along(comparison, path, root)
    matches = [comparison.match(pair) for pair in pairs[:-1]]
    if not level and not any(match.guessed for match in matches):
        return True
    comparison.refuted.add(identity(pairs[-1]))
    for pair, match in zip(pairs[-2::-1], matches[::-1], strict=True):
        if match.guessed and not _every_guess_fails(comparison, pair, set(match.links), budget, level):
            return False
        comparison.refuted.add(identity(pair))
    return True


def _every_guess_fails(comparison: Comparison, pair: Pair, tried: set[Link], budget: int, level: int) -> bool:
    def refutes(link: Link) -> bool:
        tried.add(link)
        search = PairSearch(comparison, comparison.follow(pair, link), level + 1)
        search.run(budget)
        return search.found is not None

    while (match := comparison.match(pair)).agree:
        if any(identity(comparison.follow(pair, link)) in comparison.refuted for link in match.links):
            return True  # That link is no guess, or it would have been dropped.
        if level >= _DOUBTS_WITHIN_DOUBTS or not any(refutes(link) for link in match.links if link not in tried):
            return False
    return True


def shortened(comparison: Comparison, path: Path) -> Path:
    """A way to the same pair that skips ahead wherever one option leads to a later pair of the path."""
    pairs = along(comparison, path)
    latest = {identity(pair): at for at, pair in enumerate(pairs)}
    short, at = [], latest[identity(pairs[0])]
    while at < len(path):
        links = (path[at], *comparison.match(pairs[at]).links)
        reached = [latest.get(identity(comparison.follow(pairs[at], link)), -1) for link in links]
        at = max(reached)
        short.append(links[reached.index(at)])
    return short

"""Whether versions of a game differ. Every `same` is given here.

The smallest size is searched in full if it can be. Each other gets a short search and some random play, and only then
are they searched in full too, smallest first, for as long as they can be finished. Budgets count work, never time.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.compare import knowledge, sampling
from verifier.compare.differences import describe
from verifier.compare.pairing import Comparison
from verifier.compare.search import PairSearch, Path, shortened
from verifier.compare.side import Node, Side
from verifier.compare.versions import CommonSize, GameCache, Version
from verifier.errors import Code, RulesError
from verifier.explore.search import Progress, headed
from verifier.loading.rules import Variant
from verifier.results.comparisons import Branch, Compared, ComparedSize, Difference, Halt, Likeness
from verifier.results.extents import Extent, Paired, SecrecyDoubt, Whole
from verifier.system import memory

POSITIONS = 300_000
"""How far one size is searched if `--max-positions` does not say."""
FIRST_LOOK, LATER_LOOK = 3_000, 500
"""Positions searched at the smallest size, and at each other, before random play."""
FOR_THE_SHORTEST = 20_000
"""Positions searched at a larger size for a shorter play than random play has found."""
RANDOM_STEPS = 15_000
_RANDOM_GAMES, _LONGEST_GAME = 100, 2_000
_GROWTH = 4
"""The least by which a size is taken to be larger than all before it."""


@dataclass(frozen=True)
class Budget:
    max_positions: int | None = None
    seed: int = 0
    games: int | None = None


class _Matchup:
    """Two versions at one size."""

    def __init__(
        self, names: Sequence[str], variants: Sequence[Variant], comparison: Comparison, size: CommonSize
    ) -> None:
        self.names, self.variants, self.size = names, variants, size
        self.comparison = comparison
        self.identical = self.comparison.overlap.identical
        self.search = PairSearch(self.comparison)
        self.observer = sampling.Observer([self.comparison])
        self.at_random: Path | None = None
        self.estimate = 0

    @property
    def proved(self) -> bool:
        return self.identical or (self.search.proved and not self._doubt)

    @property
    def doubted(self) -> bool:
        """Whether the two go alike for an umpire, but perhaps not for the players."""
        return self.search.proved and not self.proved

    @cached_property
    def _doubt(self) -> SecrecyDoubt | None:
        try:
            return knowledge.doubt(self.comparison, self.search.pairs)
        except MemoryError:
            self.search.out_of_memory = True
            return SecrecyDoubt("memory")

    @property
    def is_open(self) -> bool:
        """Whether more search could still decide it."""
        return not (self.identical or self.search.exhausted or self.search.found is not None)

    def sample(self, seed: int) -> None:
        visited: list[Node] = []
        seeds = (f"{seed}/{game}" for game in range(_RANDOM_GAMES))
        try:
            sampling.play(self.comparison.ours, [self.observer], seeds, RANDOM_STEPS, _LONGEST_GAME, visited)
        except MemoryError:
            self.search.out_of_memory = True
        if self.observer.tally.shortest:
            self.at_random = self.observer.tally.shortest[1]
            with contextlib.suppress(MemoryError):
                self.at_random = shortened(self.comparison, self.at_random)
        times = Counter(Counter(visited).values())
        self.estimate = times.total() + times[1] * (times[1] - 1) // (2 * (times[2] + 1))  # Chao's lower bound.

    @property
    def extent(self) -> Extent:
        if self.identical:
            return Whole.SAME_LOGIC
        search, doubt = self.search, self._doubt if self.doubted else None
        choices = self.observer.tally.choices
        return Paired(search.positions, search.proved, search.exhausted, choices, 0, search.out_of_memory, doubt)


def compared_size(variant: Variant, size: CommonSize, extent: Extent) -> ComparedSize:
    return ComparedSize(size.name, variant.settings, size.label, extent)


def compare(
    cache: GameCache,
    versions: Sequence[Version],
    sizes: Sequence[CommonSize],
    budget: Budget,
    progress: Progress | None,
) -> Compared:
    """The first is held against each other. Only if none differs from it are the others held against each other."""
    outcomes = []
    for at in range(len(versions) - 1):
        outcomes.append(_VersionAgainstRivals(cache, versions[at], versions[at + 1 :], budget, progress).run(sizes))
        cache.free_memory(everything=outcomes[-1].out_of_memory)
        if outcomes[-1].difference:
            return outcomes[-1]
    by_label = {each.label: each for outcome in outcomes[::-1] for each in (*outcome.sizes, *outcome.looked_at)}
    proved = [each for each in outcomes[0].sizes if all(each.label in (s.label for s in o.sizes) for o in outcomes)]
    by_label |= {each.label: each for outcome in outcomes[::-1] for each in outcome.looked_at}
    rest = tuple(
        by_label[size.label] for size in sizes if size.label in by_label.keys() - {each.label for each in proved}
    )
    same = bool(proved) and all(outcome.verdict is Likeness.SAME for outcome in outcomes)
    return Compared(
        Likeness.SAME if same else Likeness.UNDECIDED,
        sizes=tuple(proved),
        looked_at=rest,
        out_of_memory=any(outcome.out_of_memory for outcome in outcomes),
        both_stop=same and outcomes[0].both_stop,
    )


class _VersionAgainstRivals:
    """One version against its rivals, at one size after another."""

    def __init__(
        self, cache: GameCache, first: Version, rivals: Sequence[Version], budget: Budget, progress: Progress | None
    ) -> None:
        self._cache, self._first, self._rivals = cache, first, rivals
        self._budget, self._most = budget, budget.max_positions or POSITIONS
        self._progress = progress
        self._refusal: Compared | None = None
        self._not_begun: list[ComparedSize] = []
        """The sizes at which memory ran out before the first choice."""

    def run(self, sizes: Sequence[CommonSize]) -> Compared:
        by_size: list[list[_Matchup]] = []
        for size in sizes:
            if matchups := self._matchups(size):
                self._quick_look(matchups, LATER_LOOK if by_size else FIRST_LOOK)
                if not by_size and self._within_reach(matchups, 0):
                    self._search(matchups, self._most)
                if _differences(matchups):
                    return self._nearest(matchups, by_size[0][0].size if by_size else size)
                by_size.append(matchups)
        if self._refusal:
            return self._refusal
        searched = 0
        for at, matchups in enumerate(by_size):
            if at and any(matchup.is_open for matchup in matchups) and self._within_reach(matchups, searched):
                self._search(matchups, self._most)
            if _found_by_search(matchups):
                return self._nearest(matchups, matchups[0].size)
            if any(matchup.is_open for matchup in matchups):
                break
            searched += max(matchup.search.positions for matchup in matchups)
        return _no_difference(by_size, self._not_begun)

    def _quick_look(self, matchups: Sequence[_Matchup], positions: int) -> None:
        """A short search, and random play if that finds no difference."""
        self._search(matchups, min(positions, self._most))
        for matchup in matchups if not _found_by_search(matchups) else ():
            if matchup.is_open:
                matchup.sample(self._budget.seed)

    def _nearest(self, matchups: Sequence[_Matchup], smallest: CommonSize) -> Compared:
        """A difference that only a large size has shown often needs just one of its settings, and is nearer then."""
        self._shorten(matchups, min(FIRST_LOOK, self._most))
        found = _shortest(matchups)
        if found.difference and found.difference.shortest:
            return found
        settings = {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in found.sizes[0].settings.items()
        }
        between = [
            smallest.with_setting(name, settings[name])
            for name, value in smallest.values.items()
            if settings.get(name, value) != value
        ]
        for size in between if matchups[0].size.name != smallest.name else ():
            with contextlib.suppress(RulesError):  # The file never asked for this size.
                if own := self._matchups(size):
                    self._quick_look(own, LATER_LOOK)
                if _differences(own):
                    matchups = own
                    break
        self._shorten(matchups, min(FIRST_LOOK, self._most))
        self._shorten(matchups, self._budget.max_positions or FOR_THE_SHORTEST)
        return _shortest(matchups)

    def _shorten(self, matchups: Sequence[_Matchup], most: int) -> None:
        """Searches on for a shorter play, unless the one in hand is far beyond what search could reach."""
        length = min(len(path) for _, path in _differences(matchups))
        if self._budget.max_positions or length <= 3 * max(matchup.search.depth for matchup in matchups) + 3:
            self._search(matchups, most)

    def _within_reach(self, matchups: Sequence[_Matchup], searched: int) -> bool:
        hopeless = searched * _GROWTH > self._most or any(
            matchup.estimate > _GROWTH * self._most for matchup in matchups
        )
        return bool(self._budget.max_positions) or not hopeless

    def _search(self, matchups: Sequence[_Matchup], most: int) -> None:
        """In turns, so that a rival that is the same does not use up the budget before another is found to differ."""
        report = headed(self._progress, matchups[0].size.label)
        budget = 0
        while budget < most:
            budget = min(most, max(LATER_LOOK, 4 * budget))
            for matchup in matchups:
                if matchup.is_open:
                    nearest = min((len(path) - 1 for _, path in _differences(matchups)), default=None)
                    matchup.search.run(budget, nearest, report)

    def _matchups(self, size: CommonSize) -> list[_Matchup]:
        """Empty, unless all the versions can be played at this size."""
        built: list[Variant | RulesError] = []
        for version in (self._first, *self._rivals):
            try:
                built.append(self._cache.variant(version, size))
            except RulesError as error:
                built.append(error)
        first, *others = built
        for rival, other in zip(self._rivals, others, strict=True):
            if isinstance(first, Variant) != isinstance(other, Variant):
                self._refusal = self._refusal or _refused((self._first, rival), (first, other), size)
        variants = [each for each in built if isinstance(each, Variant)]
        if len(variants) < len(built):
            return []
        ours, prints = self._cache.side(self._first, size), self._cache.fingerprints
        matchups = []
        try:
            for rival, variant in zip(self._rivals, variants[1:], strict=True):
                comparison = Comparison(ours, Side(variant.game), prints)
                matchups.append(_Matchup((self._first.name, rival.name), (variants[0], variant), comparison, size))
        except MemoryError:
            self._not_begun.append(compared_size(variants[0], size, Whole.NOTHING_FOR_LACK_OF_MEMORY))
            return []
        return matchups


def differing(
    comparison: Comparison,
    path: Path,
    names: Sequence[str],
    variants: Sequence[Variant],
    size: CommonSize,
    shortest: bool,
    extent: Extent,
) -> Compared:
    with memory.monitored(None):  # The search may have used up its budget.
        difference = describe(comparison, path, names, variants, shortest)
    return Compared(Likeness.DIFFER, sizes=(compared_size(variants[0], size, extent),), difference=difference)


def _differences(matchups: Sequence[_Matchup]) -> list[tuple[_Matchup, Path]]:
    return _found_by_search(matchups) + [
        (matchup, matchup.at_random) for matchup in matchups if matchup.at_random is not None
    ]


def _shortest(matchups: Sequence[_Matchup]) -> Compared:
    matchup, path = min(_differences(matchups), key=lambda found: len(found[1]))
    shortest = all(t.identical or t.search.exhausted or t.search.depth >= len(path) for t in matchups)
    return differing(matchup.comparison, path, matchup.names, matchup.variants, matchup.size, shortest, matchup.extent)


def _found_by_search(matchups: Sequence[_Matchup]) -> list[tuple[_Matchup, Path]]:
    return [(matchup, matchup.search.found) for matchup in matchups if matchup.search.found is not None]


def _refused(versions: Sequence[Version], built: Sequence[Variant | RulesError], size: CommonSize) -> Compared:
    """The difference that one version rules out a size. Any other mistake in it is raised."""

    def branch(version: Version, outcome: Variant | RulesError) -> Branch:
        path = version.rules.source.path
        if isinstance(outcome, Variant):
            return Branch(version.name, path, (), (Halt("size allowed"),), request=outcome.request)
        if any(problem.code is not Code.SETTING for problem in outcome.problems):
            said = f"with {version.description}, "
            raise RulesError(*(replace(problem, message=said + problem.message) for problem in outcome.problems))
        return Branch(version.name, path, None, (Halt("size ruled out", outcome.problems[0].message),))

    difference = Difference("size", (), True, (), tuple(map(branch, versions, built)))
    variant = next(each for each in built if isinstance(each, Variant))
    return Compared(Likeness.DIFFER, sizes=(compared_size(variant, size, Whole.SETTINGS),), difference=difference)


def _no_difference(by_size: Sequence[Sequence[_Matchup]], not_begun: Sequence[ComparedSize]) -> Compared:
    proved, rest = list[ComparedSize](), list[ComparedSize]()
    for matchups in by_size:
        weakest = max(matchups, key=lambda matchup: (matchup.doubted, not matchup.proved, matchup.search.positions))
        (proved if weakest.proved else rest).append(compared_size(weakest.variants[0], weakest.size, weakest.extent))
    # That two versions are one and the same game at some size says nothing of the sizes at which they are not.
    same = (
        bool(proved)
        and not not_begun
        and all(
            all(matchup.identical for matchup in own)
            or (any(matchup.search.proved for matchup in own) and not any(matchup.doubted for matchup in own))
            for own in zip(*by_size, strict=True)
        )
    )
    searches = [matchup.search for matchups in by_size for matchup in matchups]
    return Compared(
        Likeness.SAME if same else Likeness.UNDECIDED,
        sizes=tuple(proved),
        looked_at=(*rest, *not_begun),
        out_of_memory=bool(not_begun) or any(search.out_of_memory for search in searches),
        both_stop=any(search.stops for search in searches),
    )

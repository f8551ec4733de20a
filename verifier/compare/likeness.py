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
from verifier.explore.search import Progress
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


class _Trial:
    """Two versions at one size."""

    def __init__(
        self, names: Sequence[str], variants: Sequence[Variant], comparison: Comparison, size: CommonSize
    ) -> None:
        self.names, self.variants, self.size = names, variants, size
        self.comparison = comparison
        self.identical = self.comparison.overlap.identical
        self.search = PairSearch(self.comparison)
        self.watch = sampling.Watch([self.comparison])
        self.at_random: Path | None = None
        self.estimate = 0

    @property
    def proved(self) -> bool:
        return self.identical or (self.search.proved and not self._doubt)

    @property
    def doubted(self) -> bool:
        return self.search.proved and not self.proved

    @cached_property
    def _doubt(self) -> SecrecyDoubt | None:
        try:
            return knowledge.doubt(self.comparison, self.search.pairs)
        except MemoryError:
            self.search.out_of_memory = True
            return SecrecyDoubt("memory")

    @property
    def open(self) -> bool:
        return not (self.identical or self.search.exhausted or self.search.found is not None)

    def sample(self, seed: int) -> None:
        visited: list[Node] = []
        seeds = (f"{seed}/{game}" for game in range(_RANDOM_GAMES))
        try:
            sampling.play(self.comparison.ours, [self.watch], seeds, RANDOM_STEPS, _LONGEST_GAME, visited)
        except MemoryError:
            self.search.out_of_memory = True
        if self.watch.tally.shortest:
            self.at_random = self.watch.tally.shortest[1]
            with contextlib.suppress(MemoryError):
                self.at_random = shortened(self.comparison, self.at_random)
        times = Counter(Counter(visited).values())
        self.estimate = times.total() + times[1] * (times[1] - 1) // (2 * (times[2] + 1))  # Chao's lower bound.

    @property
    def extent(self) -> Extent:
        if self.identical:
            return Whole.SAME_LOGIC
        search, doubt = self.search, self._doubt if self.doubted else None
        choices = self.watch.tally.choices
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
        outcomes.append(_AcrossSizes(cache, versions[at], versions[at + 1 :], budget, progress).run(sizes))
        cache.tidy(everything=outcomes[-1].out_of_memory)
        if outcomes[-1].difference:
            return outcomes[-1]
    looks = {each.label: each for outcome in outcomes[::-1] for each in (*outcome.sizes, *outcome.looked_at)}
    proved = [each for each in outcomes[0].sizes if all(each.label in (s.label for s in o.sizes) for o in outcomes)]
    looks |= {each.label: each for outcome in outcomes[::-1] for each in outcome.looked_at}
    rest = tuple(looks[size.label] for size in sizes if size.label in looks.keys() - {each.label for each in proved})
    same = bool(proved) and all(outcome.verdict is Likeness.SAME for outcome in outcomes)
    return Compared(
        Likeness.SAME if same else Likeness.UNDECIDED,
        sizes=tuple(proved),
        looked_at=rest,
        out_of_memory=any(outcome.out_of_memory for outcome in outcomes),
        both_stop=same and outcomes[0].both_stop,
    )


class _AcrossSizes:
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
        by_size: list[list[_Trial]] = []
        for size in sizes:
            if trials := self._trials(size):
                self._glance(trials, LATER_LOOK if by_size else FIRST_LOOK)
                if not by_size and self._within_reach(trials, 0):
                    self._search(trials, self._most)
                if _differ(trials):
                    return self._nearest(trials, by_size[0][0].size if by_size else size)
                by_size.append(trials)
        if self._refusal:
            return self._refusal
        searched = 0
        for at, trials in enumerate(by_size):
            if at and any(trial.open for trial in trials) and self._within_reach(trials, searched):
                self._search(trials, self._most)
            if _found(trials):
                return self._nearest(trials, trials[0].size)
            if any(trial.open for trial in trials):
                break
            searched += max(trial.search.positions for trial in trials)
        return _no_difference(by_size, self._not_begun)

    def _glance(self, trials: Sequence[_Trial], positions: int) -> None:
        self._search(trials, min(positions, self._most))
        for trial in trials if not _found(trials) else ():
            if trial.open:
                trial.sample(self._budget.seed)

    def _nearest(self, trials: Sequence[_Trial], smallest: CommonSize) -> Compared:
        """A difference that only a large size has shown often needs just one of its settings, and is nearer then."""
        self._shorten(trials, min(FIRST_LOOK, self._most))
        found = _shown(trials)
        if found.difference and found.difference.shortest:
            return found
        settings = {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in found.sizes[0].settings.items()
        }
        between = [
            smallest.but(name, settings[name])
            for name, value in smallest.values.items()
            if settings.get(name, value) != value
        ]
        for size in between if trials[0].size.name != smallest.name else ():
            with contextlib.suppress(RulesError):  # The file never asked for this size.
                own = self._trials(size)
                self._glance(own, LATER_LOOK)
                if _differ(own):
                    trials = own
                    break
        self._shorten(trials, min(FIRST_LOOK, self._most))
        self._shorten(trials, self._budget.max_positions or FOR_THE_SHORTEST)
        return _shown(trials)

    def _shorten(self, trials: Sequence[_Trial], most: int) -> None:
        """Searches on for a shorter play, unless the one in hand is far beyond what search could reach."""
        length = min(len(path) for _, path in _differ(trials))
        if self._budget.max_positions or length <= 3 * max(trial.search.depth for trial in trials) + 3:
            self._search(trials, most)

    def _within_reach(self, trials: Sequence[_Trial], searched: int) -> bool:
        hopeless = searched * _GROWTH > self._most or any(trial.estimate > _GROWTH * self._most for trial in trials)
        return bool(self._budget.max_positions) or not hopeless

    def _search(self, trials: Sequence[_Trial], most: int) -> None:
        """In turns, so that a rival that is the same does not use up the budget before another is found to differ."""

        def report(message: str) -> None:
            if self._progress:
                self._progress(f"{trials[0].size.label}: {message}")

        budget = 0
        while budget < most:
            budget = min(most, max(LATER_LOOK, 4 * budget))
            for trial in trials:
                if trial.open:
                    nearest = min((len(path) - 1 for _, path in _differ(trials)), default=None)
                    trial.search.run(budget, nearest, report)

    def _trials(self, size: CommonSize) -> list[_Trial]:
        """None, unless all the versions can be played at this size."""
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
        ours, prints = self._cache.side(self._first, size), self._cache.prints
        trials = []
        try:
            for rival, variant in zip(self._rivals, variants[1:], strict=True):
                comparison = Comparison(ours, Side(variant.game), prints)
                trials.append(_Trial((self._first.name, rival.name), (variants[0], variant), comparison, size))
        except MemoryError:
            self._not_begun.append(compared_size(variants[0], size, Whole.NOTHING_FOR_LACK_OF_MEMORY))
            return []
        return trials


def shown(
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


def _differ(trials: Sequence[_Trial]) -> list[tuple[_Trial, Path]]:
    return _found(trials) + [(trial, trial.at_random) for trial in trials if trial.at_random is not None]


def _shown(trials: Sequence[_Trial]) -> Compared:
    trial, path = min(_differ(trials), key=lambda found: len(found[1]))
    shortest = all(t.identical or t.search.exhausted or t.search.depth >= len(path) for t in trials)
    return shown(trial.comparison, path, trial.names, trial.variants, trial.size, shortest, trial.extent)


def _found(trials: Sequence[_Trial]) -> list[tuple[_Trial, Path]]:
    return [(trial, trial.search.found) for trial in trials if trial.search.found is not None]


def _refused(versions: Sequence[Version], built: Sequence[Variant | RulesError], size: CommonSize) -> Compared:
    """The difference that one version rules out a size. Any other mistake in it is raised."""

    def branch(version: Version, outcome: Variant | RulesError) -> Branch:
        path = version.rules.source.path
        if isinstance(outcome, Variant):
            return Branch(version.name, path, (), (Halt("size allowed"),), request=outcome.request)
        if any(problem.code is not Code.SETTING for problem in outcome.problems):
            said = f"with {version.told_apart}, "
            raise RulesError(*(replace(problem, message=said + problem.message) for problem in outcome.problems))
        return Branch(version.name, path, None, (Halt("size ruled out", outcome.problems[0].message),))

    difference = Difference("size", (), True, (), tuple(map(branch, versions, built)))
    variant = next(each for each in built if isinstance(each, Variant))
    return Compared(Likeness.DIFFER, sizes=(compared_size(variant, size, Whole.SETTINGS),), difference=difference)


def _no_difference(by_size: Sequence[Sequence[_Trial]], not_begun: Sequence[ComparedSize]) -> Compared:
    proved, rest = list[ComparedSize](), list[ComparedSize]()
    for trials in by_size:
        telling = max(trials, key=lambda trial: (trial.doubted, not trial.proved, trial.search.positions))
        (proved if telling.proved else rest).append(compared_size(telling.variants[0], telling.size, telling.extent))
    # That two versions are one and the same game at some size says nothing of the sizes at which they are not.
    same = (
        bool(proved)
        and not not_begun
        and all(
            all(trial.identical for trial in own)
            or (any(trial.search.proved for trial in own) and not any(trial.doubted for trial in own))
            for own in zip(*by_size, strict=True)
        )
    )
    searches = [trial.search for trials in by_size for trial in trials]
    return Compared(
        Likeness.SAME if same else Likeness.UNDECIDED,
        sizes=tuple(proved),
        looked_at=(*rest, *not_begun),
        out_of_memory=bool(not_begun) or any(search.out_of_memory for search in searches),
        both_stop=any(search.stops for search in searches),
    )

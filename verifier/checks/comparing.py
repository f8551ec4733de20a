"""Whether versions of a game differ. Every `same` is given here.

A difference is usually near, so every size gets a short search and some random play first. Only then are sizes
searched in full, smallest first, for as long as they can be finished. Budgets count work, never time.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.checks.differences import Branch, Compared, Difference, Likeness, Look, describe
from verifier.checks.judge import blank_result
from verifier.checks.ladder import Rung, Version, Workshop
from verifier.checks.loading import Variant
from verifier.compare import sampling
from verifier.compare.pairing import Comparison
from verifier.compare.search import PairSearch, Path, shortened
from verifier.compare.side import Side, Stand
from verifier.errors import Code, RulesError, counted, listed
from verifier.explore.search import Progress

POSITIONS = 300_000
"""How far one size is searched if `--max-positions` does not say."""
FIRST_LOOK, LATER_LOOK = 10_000, 500
"""Positions searched at the smallest size, and at each other, before any is searched in full."""
RANDOM_STEPS = 12_000
_RANDOM_GAMES = 200
_GROWTH = 4
"""The least by which a size is taken to be larger than the one before it."""


@dataclass(frozen=True)
class Budget:
    max_positions: int | None = None
    seed: int = 0


class _Trial:
    """Two versions at one size."""

    def __init__(self, names: Sequence[str], variants: Sequence[Variant], ours: Side, rung: Rung) -> None:
        self.names, self.variants, self.rung = names, variants, rung
        self.comparison = Comparison(ours, Side(variants[1].game))
        self.identical = self.comparison.overlap.identical
        self.search = PairSearch(self.comparison)
        self.watch = sampling.Watch([self.comparison])
        self.estimate = 0

    @property
    def proved(self) -> bool:
        return self.identical or self.search.proved

    @property
    def open(self) -> bool:
        return not (self.identical or self.search.exhausted or self.search.found is not None)

    @property
    def at_random(self) -> Path | None:
        return self.watch.tally.shortest[1] if self.watch.tally.shortest else None

    def sample(self, seed: int) -> None:
        visited: list[Stand] = []
        seeds = (f"{seed}/{game}" for game in range(_RANDOM_GAMES))
        sampling.play(self.comparison.ours, [self.watch], seeds, RANDOM_STEPS, visited=visited)
        times = Counter(Counter(visited).values())
        self.estimate = times.total() + times[1] * (times[1] - 1) // (2 * (times[2] + 1))  # Chao's lower bound.

    @property
    def covered(self) -> str:
        search, games = self.search, self.watch.tally.games
        positions = counted(search.positions, "position")
        if self.identical:
            return "the logic is the same, step for step"
        if search.proved:
            return f"all {positions}" * (search.positions > 1) or positions
        text = f"{positions}, up to a limit" if search.exhausted else f"the nearest {positions}"
        return f"{text} and {counted(games, 'random game')}" if games else text


def look(variant: Variant, rung: Rung, covered: str) -> Look:
    return Look(rung.size, blank_result(variant, "", "").settings, rung.label, covered)


def compare(
    workshop: Workshop, versions: Sequence[Version], ladder: Sequence[Rung], budget: Budget, progress: Progress | None
) -> Compared:
    """The first is held against each other. Only if none differs from it are the others held against each other."""
    outcomes = []
    for at in range(len(versions) - 1):
        outcomes.append(_Climb(workshop, versions[at], versions[at + 1 :], budget, progress).run(ladder))
        workshop.tidy()
        if outcomes[-1].difference:
            return outcomes[-1]
    looks = {each.label: each for outcome in outcomes[::-1] for each in (*outcome.sizes, *outcome.looked_at)}
    proved = [each for each in outcomes[0].sizes if all(each.label in (s.label for s in o.sizes) for o in outcomes)]
    looks |= {each.label: each for outcome in outcomes[::-1] for each in outcome.looked_at}
    rest = tuple(looks[rung.label] for rung in ladder if rung.label in looks.keys() - {each.label for each in proved})
    if proved and all(outcome.verdict is Likeness.SAME for outcome in outcomes):
        return Compared(Likeness.SAME, outcomes[0].message, tuple(proved), rest)
    return Compared(Likeness.UNDECIDED, "no difference was found, and none ruled out", tuple(proved), rest)


class _Climb:
    """One version against its rivals, up the ladder of sizes."""

    def __init__(
        self, workshop: Workshop, first: Version, rivals: Sequence[Version], budget: Budget, progress: Progress | None
    ) -> None:
        self._workshop, self._first, self._rivals = workshop, first, rivals
        self._budget, self._most = budget, budget.max_positions or POSITIONS
        self._progress = progress
        self._refusal: Compared | None = None

    def run(self, ladder: Sequence[Rung]) -> Compared:
        climbed: list[list[_Trial]] = []
        by_chance = None
        for rung in ladder:
            if trials := self._trials(rung):
                self._search(trials, min(LATER_LOOK if climbed else FIRST_LOOK, self._most))
                for trial in trials if not _found(trials) else ():
                    if trial.open:
                        trial.sample(self._budget.seed)
                if any(trial.at_random is not None for trial in trials) or _found(trials):
                    if (by_chance := self._difference(trials)).difference and by_chance.difference.shortest:
                        return by_chance
                    break
                climbed.append(trials)
        if self._refusal and not by_chance:
            return self._refusal
        last = 0
        for trials in climbed:
            if any(trial.open for trial in trials):
                if not self._within_reach(trials, last):
                    break
                self._search(trials, self._most)
                if _found(trials):
                    return self._difference(trials)
                if any(trial.open for trial in trials):
                    break
            last = max(trial.search.positions for trial in trials)
        return by_chance or _no_difference(climbed)

    def _within_reach(self, trials: Sequence[_Trial], last: int) -> bool:
        hopeless = last * _GROWTH > self._most or any(trial.estimate > _GROWTH * self._most for trial in trials)
        return bool(self._budget.max_positions) or not hopeless

    def _search(self, trials: Sequence[_Trial], most: int, depth: int | None = None) -> None:
        """In turns, so that a rival that is the same does not use up the budget before another is found to differ."""

        def report(message: str) -> None:
            if self._progress:
                self._progress(f"{trials[0].rung.label}: {message}")

        budget = 0
        while budget < most:
            budget = min(most, max(LATER_LOOK, 4 * budget))
            for trial in trials:
                if trial.open:
                    nearest = min((len(path) - 1 for _, path in _found(trials)), default=depth)
                    trial.search.run(budget, nearest, report)

    def _difference(self, trials: Sequence[_Trial]) -> Compared:
        paths = [(t, shortened(t.comparison, t.at_random)) for t in trials if t.at_random is not None]
        bound = min((len(path) for _, path in paths), default=None)
        self._search(trials, self._most if self._within_reach(trials, 0) else FIRST_LOOK, bound)
        trial, path = min(_found(trials) + paths, key=lambda found: len(found[1]))
        shortest = all(t.identical or t.search.exhausted or t.search.depth >= len(path) for t in trials)
        return shown(trial.comparison, path, trial.names, trial.variants, trial.rung, shortest, trial.covered)

    def _trials(self, rung: Rung) -> list[_Trial]:
        """None, unless all the versions can be played at this size."""
        built: list[Variant | RulesError] = []
        for version in (self._first, *self._rivals):
            try:
                built.append(self._workshop.variant(version, rung) if built else self._workshop.kept(version, rung)[0])
            except RulesError as error:
                built.append(error)
        first, *others = built
        for rival, other in zip(self._rivals, others, strict=True):
            if isinstance(first, Variant) != isinstance(other, Variant):
                self._refusal = self._refusal or _refused((self._first, rival), (first, other), rung)
        variants = [each for each in built if isinstance(each, Variant)]
        if len(variants) < len(built):
            return []
        ours = self._workshop.kept(self._first, rung)[1]
        return [
            _Trial((self._first.name, rival.name), (variants[0], variant), ours, rung)
            for rival, variant in zip(self._rivals, variants[1:], strict=True)
        ]


def shown(
    comparison: Comparison,
    path: Path,
    names: Sequence[str],
    variants: Sequence[Variant],
    rung: Rung,
    shortest: bool,
    covered: str,
) -> Compared:
    difference = describe(comparison, path, names, variants, shortest)
    return Compared(Likeness.DIFFER, difference.message, (look(variants[0], rung, covered),), (), difference)


def _found(trials: Sequence[_Trial]) -> list[tuple[_Trial, Path]]:
    return [(trial, trial.search.found) for trial in trials if trial.search.found is not None]


def _refused(versions: Sequence[Version], built: Sequence[Variant | RulesError], rung: Rung) -> Compared:
    """The difference that one version rules out a size. Any other mistake in it is raised."""

    def branch(version: Version, outcome: Variant | RulesError) -> Branch:
        path = version.rules.source.path
        if isinstance(outcome, Variant):
            return Branch(version.name, path, outcome.flags, (), (), ("It can be played at this size",))
        if any(problem.code is not Code.SETTING for problem in outcome.problems):
            said = f"in `{version.name}`, "
            raise RulesError(*(replace(problem, message=said + problem.message) for problem in outcome.problems))
        return Branch(version.name, path, (), None, (), (f"It cannot: {outcome.problems[0].message}",))

    first, second = itertools.starmap(branch, zip(versions, built, strict=True))
    difference = Difference("only one can be played at this size", (), True, (), (first, second))
    variant = next(each for each in built if isinstance(each, Variant))
    return Compared(Likeness.DIFFER, difference.message, (look(variant, rung, "its settings"),), (), difference)


def _no_difference(climbed: Sequence[Sequence[_Trial]]) -> Compared:
    proved, rest = list[Look](), list[Look]()
    for trials in climbed:
        telling = max(trials, key=lambda trial: (not trial.proved, trial.search.positions))
        (proved if telling.proved else rest).append(look(telling.variants[0], telling.rung, telling.covered))
    # That two versions are one and the same game at some size says nothing of the sizes at which they are not.
    same = bool(proved) and all(
        all(trial.identical for trial in own) or any(trial.search.proved for trial in own)
        for own in zip(*climbed, strict=True)
    )
    stops = any(trial.search.stops for trials in climbed for trial in trials)
    message = f"no play tells them apart at {listed(each.label for each in proved)}"
    message += "; some plays stop at a fault in both" * stops
    return Compared(Likeness.SAME if same else Likeness.UNDECIDED, message, tuple(proved), tuple(rest))

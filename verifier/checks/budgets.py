"""How much work each stage of checking one size may do. Budgets count work, never time, so every run is alike.

A million units take compiled code about 0.04 s, and the interpreter about 0.25 s.
"""

from __future__ import annotations

from typing import NamedTuple

_MILLION = 1_000_000
_USUAL_SOURCE, _SOURCE_FOR_ALL = 100_000, 2_500_000
"""Characters of C. Compiling the latter would take as long as the long stages."""


def left_after_compiling(characters: int) -> float:
    """The share of their work that Z3 and the long guided play keep. It is the same if the cache has the game."""
    return max(1 - max(characters - _USUAL_SOURCE, 0) / _SOURCE_FOR_ALL, 0.4)


class Budget(NamedTuple):
    nearest: int
    """Positions searched before asking whether the rest is within reach."""
    positions: int
    """How far search goes if `--max-positions` does not say."""
    doubt: float
    """Random play gives a rough lower bound of their number. Search goes on if it is at most this times `positions`."""
    for_nearest: int
    for_search: int
    for_random_games: int
    for_first_guiding: int
    """This and the next two are for each island."""
    for_long_guiding: int
    for_targets: int
    slow_step: int
    """A game whose steps take more than this on average is slow."""

    def scaled(self, scale: float, by_the_clock: bool) -> Budget:
        """The short stages are cut only for a very small scale, and never grow.

        Nor is a search that looks within reach cut much, unless time is short: if it finishes, it decides everything.
        """
        short = min(4 * scale, 1)
        return self._replace(
            positions=int(self.positions * max(scale, 1)),
            for_nearest=int(self.for_nearest * short),
            for_search=int(self.for_search * (scale if by_the_clock else max(scale, 0.5))),
            for_random_games=int(self.for_random_games * short),
            for_first_guiding=int(self.for_first_guiding * min(2 * scale, 1)),
            for_long_guiding=int(self.for_long_guiding * scale),
            for_targets=int(self.for_targets * scale),
        )


INTERPRETED = Budget(
    nearest=20_000,
    positions=300_000,
    doubt=4,
    for_nearest=10 * _MILLION,
    for_search=200 * _MILLION,
    for_random_games=10 * _MILLION,
    for_first_guiding=15 * _MILLION,
    for_long_guiding=15 * _MILLION,
    for_targets=5 * _MILLION,
    slow_step=50_000,
)
COMPILED = Budget(
    nearest=500_000,
    positions=30_000_000,
    doubt=0.2,
    for_nearest=25 * _MILLION,
    for_search=1_200 * _MILLION,
    for_random_games=25 * _MILLION,
    for_first_guiding=40 * _MILLION,
    for_long_guiding=200 * _MILLION,
    for_targets=15 * _MILLION,
    slow_step=2_000,
)

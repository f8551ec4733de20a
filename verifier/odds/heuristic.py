"""How good a position looks for each player, learnt from random games. It stands in for playing a long game out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verifier.codegen.forms import WORD, Part
from verifier.odds.compiled import ENDED, OUTCOME, WON_BY, Played

_MOST_FEATURES = 24
_MOST_CANDIDATES = 1_500
_FEW_BITS = 3
_CLEAR = 4.0
"""Standard errors by which a feature must bear on winning. Among hundreds, less would often be chance."""

Floats = NDArray[np.float64]


class Heuristic(NamedTuple):
    """A row of `features` is a `Feature` of player.c. Each player has a weight for each, and then a constant."""

    features: NDArray[np.int64]
    weights: Floats


def learn(played: Played, fields: Iterable[Part], players: int) -> Heuristic:
    """`fields` are the numbers in a packed position that it may go by."""
    games, positions = played.positions()
    won = (played.results[:, [WON_BY]] >> np.arange(players) & 1).astype(float)
    decided = (played.results[:, [OUTCOME]] == ENDED) & won.any(axis=1, keepdims=True)
    gains = np.where(decided, won / np.maximum(won.sum(axis=1, keepdims=True), 1), (players > 1) / players)[games]

    features = [(*divmod(offset, WORD), 2 ** min(form.width, 62) - 1, -1) for offset, form in fields if form.width]
    features += [(*f[:3], value) for f in features if 1 < f[2] < 2**_FEW_BITS for value in range(f[2] + 1)]
    del features[_MOST_CANDIDATES:]
    values = np.zeros((len(games), len(features)))
    for at, (word, shift, mask, equals) in enumerate(features):
        bits = positions[:, word] >> np.uint64(shift) & np.uint64(mask)
        values[:, at] = bits if equals < 0 else bits == equals

    chosen = _select(values, gains, games) if len(games) else []
    weights = np.array([_fit(values[:, chosen], own) for own in gains.T])
    return Heuristic(np.array([features[at] for at in chosen], np.int64).reshape(-1, 4), weights)


def _select(values: Floats, gains: Floats, games: NDArray[np.int64]) -> list[int]:
    """One at a time, the feature that explains most of what is left. The positions of one game count as one sample."""
    values, rest = values - values.mean(axis=0), gains - gains.mean(axis=0)
    starts = np.flatnonzero(np.diff(games, prepend=-1))
    chosen: list[int] = []
    while len(chosen) < _MOST_FEATURES and values.size:
        sizes, explained = np.einsum("ij,ij->j", values, values), np.zeros(values.shape[1])
        for own in rest.T:
            by_game = np.add.reduceat(values * own[:, None], starts)
            total = by_game.sum(axis=0)
            clear = (total**2 > _CLEAR**2 * (by_game**2).sum(axis=0)) & (sizes > 1e-6)
            explained += np.where(clear, total**2 / np.maximum(sizes, 1e-6), 0)
        if not explained.any():
            break
        chosen.append(int(explained.round(6).argmax()))
        direction = values[:, [chosen[-1]]] / np.sqrt(sizes[chosen[-1]])
        values, rest = values - direction * (direction.T @ values), rest - direction * (direction.T @ rest)
    return chosen


def _fit(values: Floats, gains: Floats) -> Floats:
    """Logistic regression by Newton's method. A slight pull toward 0 keeps a sure sign from growing without end."""
    if not len(gains):
        return np.zeros(1)
    mean, spread = values.mean(axis=0), values.std(axis=0)
    scaled = np.column_stack([(values - mean) / spread, np.ones(len(gains))])
    weights, pull = np.zeros(scaled.shape[1]), len(gains) / 200
    for _ in range(8):
        expected = 1 / (1 + np.exp(-scaled @ weights))
        curvature = (scaled.T * (expected * (1 - expected))) @ scaled + pull * np.eye(len(weights))
        weights += np.linalg.solve(curvature, scaled.T @ (gains - expected) - pull * weights)
    own = weights[:-1] / spread
    # Rounded, so that the last digits of another machine's arithmetic change no choice.
    return np.append(own, weights[-1] - own @ mean).round(6)

"""The one question to which every figure comes down: what a play is worth on average, if each node does its best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verifier.odds.graph import Graph

WEIGHTED, EVEN, MOST, LEAST = range(4)
"""How a node picks an edge: by the chances of random play, each as likely, or to make the worth large or small."""


@dataclass(frozen=True)
class Problem:
    """A play is worth the sum of the `amounts` of its labels, up to one that `stops` it or a node with no edges.

    At the node BEYOND it gains `beyond`, and if it goes on for ever, `forever`. Amounts that do not stop a play need
    a `forever` of 0, and only one of MOST and LEAST. They may be negative only if no play can collect them for ever.
    """

    graph: Graph
    picks: NDArray[np.uint8]
    amounts: Sequence[int]
    stops: Sequence[bool]
    forever: int = 0
    beyond: int = 0
    minimising: bool = False
    """Whether the players avoid amounts, where these do not stop a play."""

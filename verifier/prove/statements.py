"""A statement that may be an invariant, and how much it is trusted before it is put to the test."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import NamedTuple

from verifier.smt.terms import T


class Tier(enum.IntEnum):
    """The order in which statements are tried as hypotheses: those that are simple and likely to be true first."""

    KNOWN = enum.auto()
    FOUND = enum.auto()
    """By Z3 itself."""
    CLAIM = enum.auto()
    LAW = enum.auto()
    RELATION = enum.auto()
    """Between two things, and the same for every column or seat."""
    BOUND = enum.auto()
    SORTS = enum.auto()
    """Known by construction, and about all the pieces of one colour or the like."""
    GIVEN = enum.auto()
    """Known by construction, but about one kind of piece among many."""
    COUNT = enum.auto()
    """About one kind of card or piece, or one place among many."""
    PATTERN = enum.auto()
    LEARNED = enum.auto()


class Guess(NamedTuple):
    """Each of the `parts` is an invariant of its own."""

    parts: Sequence[T]
    words: str
    tier: Tier
    pattern: str = ""
    """Is the same for guesses that say the same of different cards or pieces."""
    subject: str = ""
    """The card or piece, where it has a `pattern`."""
    steps_back: int = 0
    """If it is what another guess demands of an earlier moment: how many steps earlier."""
    is_bundled: bool = False
    """Whether each of its parts is several in one, which are taken apart again if that is too hard."""

"""What a book is composed from, apart from its game."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from verifier.book.vetting import Verdict
from verifier.book.worked import Remember
from verifier.errors import Span
from verifier.model.game import Game
from verifier.model.readings import Choices


@dataclass(frozen=True)
class Options:
    """The flags of the call, and what has been found out for the book."""

    choices: Choices = field(default_factory=Choices)
    literal: bool = False
    notes: bool = False
    draft: bool = False
    verdicts: Sequence[Verdict] = ()
    frequency: Mapping[str, float] = field(default_factory=dict)
    other_sizes: Sequence[Game] = ()
    """The games for which some of its examples are written."""
    other_counts: Sequence[Game] = ()
    """The same game for each other number of players with which it can be set up."""
    one_count: bool = False
    """Whether the call picks the number of players."""
    unchecked: bool = False
    stale: Collection[Span] = ()
    """The sentences to be marked as not confirmed."""
    remember: Remember = lambda key, search: search()
    warn: Callable[[str], None] = lambda message: None

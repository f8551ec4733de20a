"""A game as guarded steps over integer slots. Every term in it reads the moment before the step."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from verifier.model import game
from verifier.model.values import Value
from verifier.smt.faults import Faults
from verifier.smt.shapes import Shape
from verifier.smt.terms import T, Term


@dataclass(frozen=True)
class Parameter:
    """`index` picks one of `values`, which are all that it could ever be, in order. With only one, it is 0."""

    index: T
    values: tuple[Value, ...]
    argument: Shape | None = None
    is_there: T = 1
    """Whether the source holds the value that `index` picks."""
    source_has_any: T | None = None
    """Whether it holds any, if its size tells."""


@dataclass(frozen=True)
class Effect:
    """The slots that change, with their new contents. They mean nothing if a fault happens."""

    updates: Mapping[int, T]
    faults: Faults
    checks: Faults = ()
    """If there are any, one holds just where some fault does. They are shorter, and do not say which comes first."""


@dataclass(frozen=True)
class Head:
    """All of a step but its body."""

    parameters: tuple[Parameter, ...]
    faults: Faults
    """In the sources of its parameters, its `when`, its weight or its `by`."""
    holds: T
    """Whether these arguments are on offer, not spent, and meet the `when`. Then it overrides, even at weight 0."""
    offered: T
    """Whether this instance would be in the menu, were the step alone."""
    weight: T
    """For chance, with the copies of what it draws counted in. Like `player`, it counts only where `offered`."""
    player: T


class Writer(Protocol):
    def head(self, step: Step) -> Head: ...
    def effect(self, step: Step) -> Effect: ...
    def then(self, phase: game.Phase) -> Effect: ...


@dataclass(frozen=True, eq=False)
class Step:
    """A step of one phase. A move `by each` is one for each `seat`; all others have seat 0.

    Its head and its effect are written out when they are first asked for. Their terms hold its parameters.
    """

    source: game.Step
    seat: int
    writer: Writer

    @cached_property
    def head(self) -> Head:
        return self.writer.head(self)

    @cached_property
    def effect(self) -> Effect:
        """It counts only where the instance is offered."""
        return self.writer.effect(self)

    @property
    def parameters(self) -> list[T]:
        return [parameter.index for parameter in self.head.parameters]

    @property
    def instances(self) -> int:
        return math.prod(len(parameter.values) for parameter in self.head.parameters)

    def indexes(self) -> Iterator[tuple[int, ...]]:
        return itertools.product(*(range(len(parameter.values)) for parameter in self.head.parameters))

    def binding(self, indexes: Sequence[T]) -> dict[Term, T]:
        """What to substitute for one instance."""
        return {index: at for index, at in zip(self.parameters, indexes, strict=True) if isinstance(index, Term)}

    def arguments(self, indexes: Sequence[int]) -> tuple[Value, ...]:
        return tuple(parameter.values[at] for parameter, at in zip(self.head.parameters, indexes, strict=True))


@dataclass(frozen=True, eq=False)
class Phase:
    source: game.Phase
    steps: tuple[Step, ...]
    """By name, and then by seat."""
    fixed: Mapping[int, int]
    """Slots that always hold this in the phase. Its terms do not read them."""
    writer: Writer

    @cached_property
    def then(self) -> Effect:
        """Where all pick at once: it follows the effects of their picks, which follow each other by seat."""
        return self.writer.then(self.source)


@dataclass(frozen=True)
class Evaluation:
    """What an expression is worth, unless one of the faults happens."""

    value: T
    faults: Faults

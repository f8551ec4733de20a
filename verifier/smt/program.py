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
from verifier.smt.terms import T, Term, values_of


@dataclass(frozen=True)
class Part:
    """Some items of a collection: free numbers for their `size`, and for how often each value is `taken`."""

    size: T
    taken: Mapping[Value, T]
    held: Mapping[Value, T]
    """How often the collection holds each value."""
    ways: T
    """At most so many parts are on offer."""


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
    part: Part | None = None
    """If there is one, it stands in the place of `index` and `values`."""

    @property
    def free_numbers(self) -> list[T]:
        return [self.part.size, *self.part.taken.values()] if self.part else [self.index]

    def value(self, numbers: Sequence[int]) -> Value:
        """For these values of its free numbers."""
        if not self.part:
            return self.values[numbers[0]]
        return tuple(value for value, count in zip(self.part.taken, numbers[1:], strict=True) for _ in range(count))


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
        return [number for parameter in self.head.parameters for number in parameter.free_numbers]

    @property
    def parts(self) -> list[Part]:
        return [parameter.part for parameter in self.head.parameters if parameter.part]

    @property
    def instances(self) -> int:
        """How many there could be at most."""
        return math.prod(len(values_of(number)) for number in self.parameters)

    def indexes(self) -> Iterator[tuple[int, ...]]:
        return itertools.product(*map(values_of, self.parameters))

    def binding(self, indexes: Sequence[T]) -> dict[Term, T]:
        """What to substitute for one instance."""
        return {index: at for index, at in zip(self.parameters, indexes, strict=True) if isinstance(index, Term)}

    def arguments(self, indexes: Sequence[int]) -> tuple[Value, ...]:
        left = iter(indexes)
        return tuple(own.value([next(left) for _ in own.free_numbers]) for own in self.head.parameters)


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

"""What happens next: from the steps whose conditions hold, to those that really apply."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verifier.interpreter.operations import Fault
from verifier.model.game import FindingKind, Phase, Step, StepKind
from verifier.model.values import Value


class Instance(NamedTuple):
    """A step with its arguments. `player` is 0 for a rule or chance."""

    step: Step
    arguments: tuple[Value, ...]
    player: int = 0
    weight: int = 1


Choice = tuple[Instance, ...]
"""What is done in one go: one instance, or the picks of all who move at the same time, by seat."""

Seated = tuple[Step, int]
"""A step for one player if it is `by each`, and otherwise with 0."""


class Offer(NamedTuple):
    """One step on its own: its instances, whether any `when` holds even at weight 0, and the first error."""

    instances: tuple[Instance, ...]
    holds: bool
    fault: Fault | None


class Clash(NamedTuple):
    """A finding that shows in the menu itself."""

    kind: FindingKind
    instances: tuple[Instance, ...]


@dataclass(frozen=True, eq=False)
class Menu:
    """The steps that apply at one moment. `phase` is None once the game is over.

    There are both `rules` and `moves` only where a `must move` stands beside a rule. If there are
    `faults`, nothing can be said to apply, and play stops.
    """

    phase: Phase | None
    rules: tuple[Instance, ...] = ()
    moves: tuple[Instance, ...] = ()
    """Moves and outcomes of chance."""
    faults: tuple[tuple[Step, Fault], ...] = ()

    @cached_property
    def forced(self) -> Choice | None:
        """The rule that happens now, if there is just one and no doubt about it."""
        return self.rules if len(self.rules) == 1 and not self.moves else None

    @cached_property
    def is_position(self) -> bool:
        return not self.faults and (bool(self.moves) or not self.rules)

    @cached_property
    def by_player(self) -> dict[int, tuple[Instance, ...]]:
        """The moves of each player who has one, by seat. The outcomes of chance are under 0."""
        players = sorted({move.player for move in self.moves})
        return {player: tuple(move for move in self.moves if move.player == player) for player in players}

    @property
    def simultaneous(self) -> bool:
        return bool(self.moves and self.moves[0].step.each)

    def choices(self) -> Iterable[Choice]:
        return itertools.product(*self.by_player.values()) if self.simultaneous else zip(self.moves)

    @cached_property
    def clashes(self) -> tuple[Clash, ...]:
        if self.phase is None or not self.is_position or self.simultaneous:
            return ()
        if not self.moves:
            return (Clash(FindingKind.GAP, ()),)
        firsts = {(i.step, i.player): i for i in reversed(self.moves + self.rules)}
        found = []
        for a, b in itertools.combinations(reversed(firsts.values()), 2):
            if a.step is not b.step and StepKind.MUST_MOVE in (a.step.kind, b.step.kind):
                found.append(Clash(FindingKind.CONFLICT, (a, b)))
            elif a.player != b.player:
                found.append(Clash(FindingKind.CONTESTED, (a, b)))
        return tuple(found)


def _meet(a: Seated, b: Seated) -> bool:
    """Whether one can set the other aside. The moves `by each` of two different players cannot."""
    return a[1] == b[1] or not a[1] or not b[1]


def overriding(phase: Phase, item: Seated, holding: Iterable[Seated]) -> Seated | None:
    return next((other for other in holding if (other[0], item[0]) in phase.overrides and _meet(other, item)), None)


def select(phase: Phase, holding: Collection[Seated], available: Sequence[Seated]) -> list[Seated]:
    """Drops what is overridden, then what is `otherwise`, then what a duty sets aside."""
    left = [item for item in available if not overriding(phase, item, holding)] if phase.overrides else available
    plain = [item for item in left if not item[0].otherwise]
    left = [item for item in left if not (item[0].otherwise and any(_meet(item, other) for other in plain))]
    return [item for item in left if item[0].kind in (StepKind.RULE, StepKind.MUST_MOVE)] or left


def menu_of(phase: Phase, offers: Mapping[Seated, Offer], nobody_moves: Instance | None) -> Menu:
    """`nobody_moves` is what happens where all would pick at once, and none can."""
    holding = [item for item, offer in offers.items() if offer.holds]
    available = [item for item, offer in offers.items() if offer.instances]
    selected = select(phase, holding, available)

    faults = []
    for item, offer in offers.items():
        if offer.fault:
            # The error matters if, had the `when` held, this step would apply or another would not.
            # Trying one error at a time is enough: one more `when` that holds can only drop steps.
            otherwise = select(
                phase, [*holding, item], [other for other in offers if other is item or other in available]
            )
            if item in otherwise or otherwise != selected:
                faults.append((item[0], offer.fault))
    if faults:
        # What lies beyond a limit might have overridden the steps with true errors.
        return Menu(phase, faults=tuple([fault for fault in faults if fault[1].beyond] or faults))

    if not selected and nobody_moves:
        return Menu(phase, rules=(nobody_moves,))
    rules = [rule for item in selected if item[0].kind is StepKind.RULE for rule in offers[item].instances]
    moves = [move for item in selected if item[0].kind is not StepKind.RULE for move in offers[item].instances]
    return Menu(phase, tuple(rules), tuple(moves))

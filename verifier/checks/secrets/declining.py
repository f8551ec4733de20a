"""A move that does nothing but betray that its player was asked.

Two plays look alike to an onlooker. After one more step, which looks alike too, a player is asked in the first and not
in the second. The player declines, and the two look alike again: all that the move has done is to tell them apart.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import random
import time
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from verifier.checks.secrets.twins import Twins, as_played
from verifier.explore.monitor import Trace
from verifier.interpreter.frame import OVER, PHASE, Moment, OutOfWork
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle
from verifier.interpreter.secrets import Visibility
from verifier.model.game import Step

MOST_POSITIONS = 20_000
"""Of a game that has no more, every pair of positions is looked at."""
_STEPS_TO_VARY, _WORK_TO_VARY = 6_000, 3_000_000
_CHOICES_TO_TRY = 200


_Others = dict[Hashable, dict[Hashable, Trace]]
"""Plays by how they look to the onlooker, and then by who is to move."""


class Tell(NamedTuple):
    asked: Trace
    not_asked: Trace
    move: Instance
    onlooker: int


class TellFinder:
    """An error in a `seen by` raises `Fault`."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._visibility = machine, Visibility(machine)
        self._players = range(1, machine.game.players + 1)
        self._twins = Twins(machine, self._positions_after)

    def among_all(self, steps: Sequence[Step]) -> dict[Step, Tell]:
        """Looks at every position of the game."""
        found: dict[Step, Tell] = {}
        waiting = deque(self._after(None, ()))
        known = {trace.moment for trace in waiting}
        alike: dict[Hashable, _Others] = {}
        asked: list[tuple[Hashable, int, Trace]] = []
        while waiting:
            parent = waiting.popleft()
            assert parent.moment
            for choice in self._machine.menu(parent.moment).choices():
                for trace in self._after(parent, choice):
                    assert trace.moment
                    if trace.moment not in known:
                        known.add(trace.moment)
                        waiting.append(trace)
                    is_asked = any(move.step in steps for move in self._machine.menu(trace.moment).moves)
                    for player in self._players:
                        before: Hashable = (player, self._looks(trace, player))
                        by_movers = alike.setdefault(before, {}).setdefault(self._view(trace, player), {})
                        by_movers.setdefault(self._movers(trace.moment), trace)
                        asked += [(before, player, trace)] if is_asked else []
        for before, player, trace in asked:
            for step in (step for step in steps if step not in found):
                if tell := self._tell(step, player, trace, alike[before]):
                    found[step] = tell
        return found

    def near(self, step: Step, asked: Trace, deadline: float = math.inf) -> Tell | None:
        """Plays the way to `asked` again, with other outcomes for some of the steps that an onlooker does not see."""
        with contextlib.suppress(OutOfWork), self._machine.meter.at_most(_WORK_TO_VARY):
            return self._near(step, asked, deadline)
        return None

    def _near(self, step: Step, asked: Trace, deadline: float) -> Tell | None:
        assert asked.moment
        route, chance = _chain(asked)[1:], random.Random(0)
        movers = {move.player for move in self._machine.menu(asked.moment).moves if move.step is step}
        hidden = {p: [t for t in route if self._hides(t, p)] for p in self._players if p not in movers}
        onlookers = [player for player in hidden if hidden[player]]
        for attempt in range(_STEPS_TO_VARY // max(len(route), 20) if onlookers else 0):
            if attempt and time.monotonic() > deadline:
                break
            player = onlookers[attempt % len(onlookers)]
            # What was drawn last decides most often, so the later steps are changed first.
            recent = hidden[player][-(1 + attempt // len(onlookers) // 4) :]
            changed = chance.sample(recent, min(len(recent), chance.choice((1, 1, 2, 3))))
            other = self._varied(route, changed, player, chance)
            if not other or self._looks(other, player) != self._looks(asked, player):
                continue
            if tell := self._tell(step, player, asked, {self._view(other, player): {None: other}}, _CHOICES_TO_TRY):
                return tell
        return None

    def _varied(
        self, route: Sequence[Trace], changed: Sequence[Trace], player: int, chance: random.Random
    ) -> Trace | None:
        first = next(at for at, link in enumerate(route) if any(link is each for each in changed))
        trace = route[first].parent
        for link in route[first:]:
            assert trace and trace.moment
            moves, picks = self._machine.menu(trace.moment).moves, []
            for old in link.choice:
                same = [move for move in moves if move.step is old.step and move.player == old.player]
                kept = [move for move in same if move.arguments == old.arguments]
                if not self._visibility.sees_arguments(trace.moment, player, old):
                    others = [move for move in same if move not in kept]
                    kept = others if others and (not kept or any(link is each for each in changed)) else kept
                if not kept:
                    return None
                picks.append(chance.choice(kept))
            if not (trace := next(iter(self._after(trace, tuple(picks))), None)):
                return None
        return trace

    def _tell(self, step: Step, onlooker: int, asked: Trace, others: _Others, most: int | None = None) -> Tell | None:
        assert asked.moment
        for choice in itertools.islice(self._machine.menu(asked.moment).choices(), most):
            move = next((move for move in choice if move.step is step and move.player != onlooker), None)
            for declined in self._positions_after(asked.moment, choice) if move else ():
                assert move
                if other := next(self._not_asked(move, onlooker, asked, declined, others), None):
                    return Tell(asked, other, move, onlooker)
        return None

    def _not_asked(
        self, move: Instance, onlooker: int, asked: Trace, declined: Moment, others: _Others
    ) -> Iterator[Trace]:
        """Those of the others that look as `declined` does, and do not offer the move."""
        assert asked.moment
        before, after = self._view(asked, onlooker), self._visibility.view(declined, onlooker)
        if declined[PHASE] == OVER or (after == before and self._movers(declined) == self._movers(asked.moment)):
            return
        views = others if self._twins.waits(declined) and after != before else others.keys() & {after}
        for view, other in ((each, play) for each in views for play in others[each].values()):
            position = other.moment
            assert position
            if as_played(move) in map(as_played, self._machine.menu(position).moves):
                continue
            if view == before:  # All that shows is whose move it is.
                if after == before and self._movers(position) == self._movers(declined):
                    yield other
            elif view == after or self._is_a_twin(declined, position, onlooker):
                yield other

    def _movers(self, position: Moment) -> Hashable:
        return frozenset(move.player for move in self._machine.menu(position).moves)

    def _is_a_twin(self, declined: Moment, other: Moment, onlooker: int) -> bool:
        twin, view = self._twins.moved(declined, other), self._visibility.view
        if twin is None or view(twin, onlooker) != view(other, onlooker):
            return False
        return self._twins.go_on_alike(declined, twin)

    def _positions_after(self, position: Moment, choice: Choice) -> list[Moment]:
        return [trace.moment for trace in self._after(Trace(None, (), position), choice) if trace.moment]

    def _after(self, parent: Trace | None, choice: Choice) -> list[Trace]:
        with contextlib.suppress(Fault):
            moment = self._machine.apply(parent.moment, choice) if parent and parent.moment else self._machine.start()
            return [Trace(parent, choice, position) for position, _ in settle(self._machine, moment).positions]
        return []

    def _view(self, trace: Trace, player: int) -> Hashable:
        assert trace.moment
        return self._visibility.view(trace.moment, player)

    def _hides(self, trace: Trace, player: int) -> bool:
        before = _before(trace)
        return any(i.arguments and not self._visibility.sees_arguments(before, player, i) for i in trace.choice)

    def _looks(self, trace: Trace, player: int) -> Hashable:
        """What the player sees of the position before, and of the step from there."""
        before, sees = _before(trace), self._visibility.sees_arguments
        steps = tuple((i.step, i.player, i.arguments if sees(before, player, i) else None) for i in trace.choice)
        return self._visibility.view(before, player), steps


def _before(trace: Trace) -> Moment:
    assert trace.parent and trace.parent.moment
    return trace.parent.moment


def _chain(last: Trace) -> list[Trace]:
    chain = [last]
    while chain[-1].parent:
        chain.append(chain[-1].parent)
    return chain[::-1]

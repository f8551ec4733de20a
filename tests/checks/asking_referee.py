"""Who is asked because of a secret, found by following all that each onlooker has seen since the start."""

from collections import defaultdict
from contextlib import suppress

from verifier.interpreter.frame import OVER, PHASE
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle
from verifier.interpreter.secrets import Visibility


class Referee:
    def __init__(self, game):
        self._machine = Machine(game)
        self._visibility, self._onward = Visibility(self._machine), {}

    def telling_steps(self):
        """The moves that are offered after one play and not after another, and make the two look alike again."""
        players = range(1, self._machine.game.players + 1)
        return {step for onlooker in players for step in self._telling(onlooker)}

    def _telling(self, onlooker):
        waiting = [frozenset(each) for each in self._by_view(self._settled(self._machine.start), onlooker).values()]
        known = set(waiting)
        while waiting:
            by_step = defaultdict(set)
            for position in waiting.pop():
                for choice, following in self._next(position):
                    for way, each in enumerate(following):  # To settle a `conflict` one way is no secret.
                        by_step[self._seen(position, choice, onlooker), way].add(each)
            for following in by_step.values():
                groups = self._by_view(following, onlooker)
                yield from self._undoing(groups, onlooker)
                waiting += (fresh := set(map(frozenset, groups.values())) - known)
                known |= fresh

    def _undoing(self, groups, onlooker):
        """`groups` are the positions that may follow what the onlooker has seen, by how they look."""
        for view, asked in ((view, each) for view, positions in groups.items() for each in positions):
            for choice, following in self._next(asked):
                views = {self._visibility.view(each, onlooker) for each in following if each[PHASE] != OVER} - {view}
                others = [other for each in views for other in groups.get(each, ())]
                for move in (move for move in choice if move.player not in (None, 0, onlooker)):
                    if any(_name(move) not in map(_name, self._machine.menu(other).moves) for other in others):
                        yield move.step

    def _next(self, position):
        if position not in self._onward:
            choices, apply = self._machine.menu(position).choices(), self._machine.apply
            self._onward[position] = [(choice, self._settled(apply, position, choice)) for choice in choices]
        return self._onward[position]

    def _settled(self, step, *arguments):
        with suppress(Fault):
            return [position for position, _ in settle(self._machine, step(*arguments)).positions]
        return []

    def _seen(self, position, choice, onlooker):
        sees = self._visibility.sees_arguments
        return tuple((i.step, i.player, i.arguments if sees(position, onlooker, i) else None) for i in choice)

    def _by_view(self, positions, onlooker):
        groups = defaultdict(set)
        for position in positions:
            groups[self._visibility.view(position, onlooker)].add(position)
        return groups


def _name(move):
    return move.step.span, move.step.name, move.arguments, move.player

"""What each player can see."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

from verifier.interpreter.frame import ARGUMENTS, PHASE, SPENT, Moment, slot_getter
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Audience, Game, StepKind
from verifier.model.values import NONE, Value, items_of

UMPIRE = -1
"""In place of a player: someone who sees every secret."""


class Visibility:
    """A `seen by` that has an error raises `Fault`."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        frame, game = machine.frame, machine.game
        self._audiences = {audience.variable: audience for audience in game.audiences}
        public = frame.slots_of(variable for variable in game.variables if not variable.secret)
        self._public = slot_getter([PHASE, *range(ARGUMENTS, ARGUMENTS + frame.argument_slots), *sorted(public)])
        self._moves = [{s.name for s in phase.steps if s.kind is not StepKind.RULE} for phase in game.phases]
        self._secrets: dict[int, list[Callable[[], Hashable]]] = {
            player: [self._remembered_view(audience, player) for audience in game.audiences]
            for player in range(1, game.players + 1)
        }

    def view(self, moment: Moment, player: int) -> Hashable:
        """Equal for two positions exactly if they look alike to the player. Moves used `once` were seen to happen."""
        self._machine.frame.load(moment)
        spent = moment[SPENT] and tuple(used for used in moment[SPENT] if used[0] in self._moves[moment[PHASE]])
        return (self._public(moment), spent, *[secret() for secret in self._secrets[player]])

    def sees(self, moment: Moment, player: int, variable: ir.Variable, key: tuple[Value, ...]) -> bool:
        """Player 0 is an onlooker, who sees what all the players see."""
        if not variable.secret or player == UMPIRE:
            return True
        if not player:
            return all(self.sees(moment, each, variable, key) for each in self._secrets)
        self._machine.frame.load(moment)
        return self._sees(self._audiences[variable], player, key)

    def sees_arguments(self, moment: Moment, player: int, instance: Instance) -> bool:
        if instance.step.seen_by is None or player == UMPIRE or (player and instance.player == player):
            return True
        seen_by = self._machine.evaluate(instance.step.seen_by, moment, bindings_of(instance))
        return player in seen_by if player else all(each in seen_by for each in self._secrets)

    def _sees(self, audience: Audience, player: int, key: tuple[Value, ...]) -> bool:
        self._machine.frame.bind((audience.viewer, *audience.variable.indexes), (player, *key))
        return bool(self._machine.closures.of(audience.condition)())

    def _remembered_view(self, audience: Audience, player: int) -> Callable[[], Hashable]:
        frame, depends_on = self._machine.frame, {audience.variable, *effects.reads(audience.condition)}
        return frame.remembering(frame.slots_of(depends_on), partial(self._view, audience, player))

    def _view(self, audience: Audience, player: int) -> Hashable:
        variable, frame = audience.variable, self._machine.frame
        return tuple(
            (True, frame.slots[slot])
            if self._sees(audience, player, key)
            else (False, sizes(frame.slots[slot], variable.type) if audience.size_shows else None)
            for key, slot in zip(variable.keys, frame.places[variable], strict=True)
        )


def sizes(value: Value, type_: ty.Type) -> Hashable:
    """What shows of a hidden value: the size of a collection, also as the field of a record."""
    match ty.certain(type_):
        case ty.CollectionType(kind=kind):
            return 0 if value is NONE else len(items_of(value, kind))
        case ty.RecordType(fields=fields):
            return tuple(sizes(NONE if value is NONE else value[at], field) for at, (_, field) in enumerate(fields))
    return None


def has_secrets(game: Game) -> bool:
    """Whether any player ever knows something that another does not."""
    return bool(game.audiences) or any(step.seen_by or step.each for phase in game.phases for step in phase.steps)


def hidden_by_default(question: Callable[[], bool]) -> bool:
    """For showing things to people: where a `seen by` has an error, nobody sees."""
    try:
        return question()
    except Fault:
        return False

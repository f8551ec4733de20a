"""The table and what happens on it, as one player sees it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from verifier.checks import telling
from verifier.checks.results import Beat
from verifier.interpreter import words
from verifier.interpreter.frame import Config
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Event
from verifier.interpreter.secrets import Eyes, hidden_by_default, sizes
from verifier.interpreter.words import Place
from verifier.model import types as ty
from verifier.model.values import show
from verifier.report.pieces import told, wrapped


class Seat:
    """Player 0 is an onlooker, and None sees everything."""

    def __init__(self, machine: Machine, eyes: Eyes, player: int | None) -> None:
        self._machine, self._eyes, self._player = machine, eyes, player

    def _sees(self, config: Config, place: Place) -> bool:
        return self._player is None or hidden_by_default(
            partial(self._eyes.sees, config, self._player, place.variable, place.key)
        )

    def _value(self, config: Config, place: Place) -> str:
        value, type_ = config[place.slot], place.variable.type
        if not self._sees(config, place):
            size = sizes(value, type_)
            return f"({size} hidden)" if isinstance(size, int) else "?"
        if isinstance(type_, ty.CollectionType) and type_.kind == "pile":
            return f"({sizes(value, type_)} face down)"
        return show(value, type_)

    def table(self, config: Config) -> Iterator[str]:
        for line in telling.table(self._machine, config, partial(self._value, config)):
            yield from wrapped(line, 2, 4)

    def changes(self, before: Config, after: Config) -> tuple[str, ...]:
        """What has changed, or come into sight. A hidden change that does not show is not mentioned."""
        found = []
        for place in words.places(self._machine):
            if place.variable.secret or before[place.slot] != after[place.slot]:
                old, new = self._value(before, place), self._value(after, place)
                if old != new:
                    in_sight = self._sees(before, place) and self._sees(after, place) and not old.startswith("(")
                    found.append(words.change(place, before, after) if in_sight else f"{place.name}: {old} -> {new}")
        return tuple(found)

    def events(self, events: Sequence[Event]) -> Iterator[str]:
        beats = []
        for choice, before, after, named in events:
            for instance in choice:
                changes = self.changes(before, after) if after and instance is choice[-1] else ()
                if self._player is None or hidden_by_default(
                    partial(self._eyes.sees_arguments, before, self._player, instance)
                ):
                    text = words.label(self._machine, before, instance)
                else:
                    text = instance.step.name + ("(?)" if instance.arguments else "")
                if named or changes or instance.step.notes.label:
                    beats.append(Beat(None, f"{words.actor(instance)}: {text}", changes))
        return told(beats, 0)

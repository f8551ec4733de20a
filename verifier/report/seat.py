"""The table and what happens on it, as one player sees it."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.plays import PlayEvent
from verifier.interpreter.secrets import Visibility, hidden_by_default, sizes
from verifier.interpreter.words import Place
from verifier.model import types as ty
from verifier.model.game import Step, StepKind
from verifier.model.values import NONE, show
from verifier.report import table
from verifier.report.layout import WIDTH, columns, paragraphs, told, wrapped
from verifier.results import narration
from verifier.results.places import ToldStep


class Seat:
    """Player 0 is an onlooker, and None sees everything."""

    def __init__(self, machine: Machine, visibility: Visibility, player: int | None) -> None:
        self._machine, self._visibility, self._player = machine, visibility, player

    def _sees(self, moment: Moment, place: Place) -> bool:
        return self._player is None or hidden_by_default(
            partial(self._visibility.sees, moment, self._player, place.variable, place.key)
        )

    def _is_empty(self, moment: Moment, place: Place) -> bool:
        return moment[place.slot] is NONE and self._sees(moment, place)

    def _value(self, moment: Moment, place: Place) -> str:
        value, type_ = moment[place.slot], place.variable.type
        if not self._sees(moment, place):
            size = sizes(value, type_)
            return f"({size} hidden)" if isinstance(size, int) else "?"
        if _is_pile(place):
            return f"({sizes(value, type_)} face down)"
        return words.held(place, moment)

    def table(self, moment: Moment) -> list[str]:
        """States that have the same one index stand side by side in columns, where those fit."""
        values = {
            p: None if self._is_empty(moment, p) else self._value(moment, p)
            for p in words.on_the_table(self._machine, moment)
        }
        by_index: defaultdict[ty.Type, list[Place]] = defaultdict(list)
        for place in values:
            if len(place.key) == 1 and place.variable not in self._machine.game.manual.lattices:
                by_index[place.variable.indexes[0].type].append(place)
        blocks = []
        for type_, places in by_index.items():
            block = _columns(type_, {place: values[place] for place in places})
            if max(map(len, block)) <= WIDTH:
                blocks.append(block)
                for place in places:
                    del values[place]
        states = narration.states(self._machine, moment, values, {p for p in values if not self._sees(moment, p)})
        rest = [row for state in states for line in table.state(state) for row in wrapped(line, 2, 4)]
        return paragraphs((rest, *blocks))

    def changes(self, before: Moment, after: Moment) -> tuple[str, ...]:
        """What has changed, or come into sight. A hidden change that does not show is not mentioned."""
        found = []
        for place in words.on_the_table(self._machine, before, after):
            if place.variable.secret or before[place.slot] != after[place.slot]:
                old, new = self._value(before, place), self._value(after, place)
                if old != new:
                    in_sight = self._sees(before, place) and self._sees(after, place) and not _is_pile(place)
                    found.append(words.change(place, before, after) if in_sight else f"{place.name}: {old} -> {new}")
        return tuple(found)

    def events(self, events: Sequence[PlayEvent]) -> Iterator[str]:
        """A run of one hidden step, such as a deal, is told in one line."""
        steps = []
        for hidden, group in itertools.groupby(events, key=self._hidden_outcome):
            run = list(group)
            if hidden and len(run) > 2 and run[-1].after:
                label = f"{hidden.name.replace('_', ' ')}, {len(run)} times, out of your sight"
                steps.append(ToldStep(None, "Chance", label, self.changes(run[0].before, run[-1].after)))
            else:
                steps += [step for event in run for step in self._told(event)]
        return told(steps, 0)

    def sees_arguments(self, moment: Moment, instance: Instance) -> bool:
        return self._player is None or hidden_by_default(
            partial(self._visibility.sees_arguments, moment, self._player, instance)
        )

    def _hidden_outcome(self, event: PlayEvent) -> Step | None:
        instance = event.choice[0]
        hidden = instance.step.kind is StepKind.CHANCE and not self.sees_arguments(event.before, instance)
        return instance.step if hidden else None

    def _told(self, event: PlayEvent) -> Iterator[ToldStep]:
        choice, before, after, named = event
        for instance in choice:
            changes = self.changes(before, after) if after and instance is choice[-1] else ()
            label = words.label if self.sees_arguments(before, instance) else words.label_without_arguments
            if named or changes or instance.step.notes.label:
                yield ToldStep(None, words.actor(instance), label(self._machine, before, instance), changes)


def _is_pile(place: Place) -> bool:
    return isinstance(place.variable.type, ty.CollectionType) and place.variable.type.kind == "pile"


def _columns(index: ty.Type, values: Mapping[Place, str | None]) -> list[str]:
    first = next(iter(values)).variable
    rows = [[getattr(index, "name", None) or first.indexes[0].name, *(show(key, index) for (key,) in first.keys)]]
    for variable, places in itertools.groupby(values, key=lambda place: place.variable):
        rows.append([variable.name, *(values[place] or "." for place in places)])
    return columns(rows, gap=2)

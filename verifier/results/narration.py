"""Telling a play step by step, and how the table stands at its end."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.errors import InternalError, RulesError
from verifier.explore.monitor import Trace
from verifier.interpreter import plays, words
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.plays import PlayEvent, Playthrough
from verifier.interpreter.words import Place
from verifier.model import ir
from verifier.model.game import Named
from verifier.model.values import NONE, show
from verifier.results import grids
from verifier.results.facts import Contrast, Way
from verifier.results.places import Quote, Situation, State, ToldStep
from verifier.syntax.text import normal

TOLD = 60
"""Events at the end of a play that are put into words."""


@dataclass(frozen=True)
class Replayed:
    """A play, and what happens in it up to the moment that it is to show."""

    play: tuple[str, ...]
    events: list[PlayEvent]


class Replayer:
    """Writes down the play to a moment, and makes sure that the written play really leads there."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._read: dict[str, Named] = {}

    def confirm(self, trace: Trace) -> Replayed:
        machine = self.machine
        game = Playthrough(machine)
        first = game.moment
        if trace.parent is None and trace.moment is None and game.stop:
            return Replayed((), [])
        play = plays.write(machine, trace.route())
        try:
            game.follow([self._named(call) for call in play])
        except RulesError as error:
            raise InternalError(f"a play that was found does not replay: {error}") from error
        # Rules may go on past the moment, so it is looked for from the last named step onward.
        last_named = max((at for at, event in enumerate(game.events) if event.named), default=-1)
        for at in range(last_named, len(game.events)):
            if (game.events[at].after if at >= 0 else first) == trace.moment:
                return Replayed(tuple(play), game.events[: at + 1])
        raise InternalError(f"a play that was found leads elsewhere when replayed: {', '.join(play)}")

    def _named(self, call: str) -> Named:
        if call not in self._read:
            (self._read[call],) = self.machine.game.read_play(normal("play", call))
        return self._read[call]


def told_steps(machine: Machine, events: Sequence[PlayEvent], last: int = TOLD) -> tuple[ToldStep, ...]:
    """The end of a play, with every secret shown. A rule that changes nothing and has no `shown as` is left out."""
    number = sum(len(event.choice) for event in events[: max(len(events) - last, 0)] if event.named)
    told = []
    for choice, before, after, named in events[-last:]:
        changes = (
            [words.change(place, before, after) for place in words.changed(machine, before, after)] if after else []
        )
        if after and after[PHASE] == OVER:
            changes.append(words.outcome(after))
        for instance in choice:
            number += named
            own = tuple(changes) if instance is choice[-1] else ()
            if named or own or instance.step.notes.label:
                label = words.label(machine, before, instance)
                told.append(ToldStep(number if named else None, words.actor(instance), label, own))
    return tuple(told)


def way(machine: Machine, moment: Moment, instance: Instance) -> Way:
    label = words.label(machine, moment, instance)
    return Way(instance.step.name, words.call(instance), words.actor(instance), label, instance.player)


def quote_as_written(name: str, notes: ir.Notes) -> Quote:
    """For where there is no moment at which its `{placeholders}` could be filled in."""
    texts = (
        "".join(each if isinstance(each, str) else f"{{{each.span.text}}}" for each in text) for text in notes.sentences
    )
    return Quote(name, " ".join(texts))


def states(
    machine: Machine, moment: Moment, values: Mapping[Place, str | None], hidden: Container[Place] = ()
) -> Iterator[State]:
    for variable, group in itertools.groupby(values, key=lambda place: place.variable):
        places, types = list(group), [index.type for index in variable.indexes]
        board = machine.game.manual.lattices.get(variable)
        held = [grids.HIDDEN if place in hidden else moment[place.slot] for place in places]
        own = {tuple(map(show, place.key, types)): values[place] for place in places}
        grid = grids.grid_of(variable, board, held) if board else None
        yield State(variable.name, tuple(index.name for index in variable.indexes), own, grid)


def situation(machine: Machine, moment: Moment, without: Collection[str] = ()) -> Situation:
    """Where play stands, and the table `without` the states that have these names."""
    places = (place for place in words.on_the_table(machine, moment) if place.variable.name not in without)
    table = tuple(
        states(machine, moment, {p: None if moment[p.slot] is NONE else words.held(p, moment) for p in places})
    )
    if moment[PHASE] == OVER:
        return Situation(None, words.outcome(moment), table)
    return Situation(words.where_play_stands(machine, moment), None, table)


def contrast(machine: Machine, ours: Moment, theirs: Moment) -> Contrast:
    if ours[PHASE] == OVER:
        return Contrast(outcome=words.outcome(ours))
    values = tuple((p.name, words.held(p, ours)) for p in words.changed(machine, ours, theirs))
    phase = words.where_play_stands(machine, ours)
    return Contrast(
        values, phase if theirs[PHASE] == OVER or phase != words.where_play_stands(machine, theirs) else None
    )

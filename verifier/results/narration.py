"""Telling a play step by step, and how the table stands at its end."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.errors import InternalError, RulesError, listed
from verifier.explore.monitor import Trace
from verifier.interpreter import plays, words
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Event, Playthrough
from verifier.interpreter.words import Place
from verifier.model import ir
from verifier.model.game import Named
from verifier.model.values import show
from verifier.results.verdicts import ToldStep
from verifier.syntax.text import normal

TOLD = 60
"""Events at the end of a play that are put into words."""


@dataclass(frozen=True)
class Replayed:
    """A play, and what happens in it up to the moment that it is to show."""

    play: tuple[str, ...]
    events: list[Event]


class Replayer:
    """Writes down the play to a moment, and makes sure that the written play really leads there."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._read: dict[str, Named] = {}

    def confirm(self, trace: Trace) -> Replayed:
        machine = self._machine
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
            (self._read[call],) = self._machine.game.read_play(normal("play", call))
        return self._read[call]


def beats(machine: Machine, events: Sequence[Event], last: int = TOLD) -> tuple[ToldStep, ...]:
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
                text = f"{words.actor(instance)}: {words.label(machine, before, instance)}"
                told.append(ToldStep(number if named else None, text, own))
    return tuple(told)


def table(machine: Machine, moment: Moment) -> Iterator[str]:
    return lines({place: show(moment[place.slot], place.variable.type) for place in words.places(machine)})


def lines(values: Mapping[Place, str]) -> Iterator[str]:
    """One line for each state: `top: [1] 4  [2] 5`, or a grid of lines if it has two indexes."""
    for variable, places in itertools.groupby(values, key=lambda place: place.variable):
        own = {place.key: values[place] for place in places}
        if not variable.indexes:
            yield f"{variable.name}: {own[()]}"
        elif len(variable.indexes) == 2 and len(own) <= 400 and all(len(text) <= 10 for text in own.values()):
            yield from _grid(variable.name, variable.indexes, own)
        elif len(set(own.values())) == 1 and len(own) > 2:
            yield f"{variable.name}: all {next(iter(own.values()))}"
        else:
            yield f"{variable.name}: " + "  ".join(
                f"[{words.shown(key, variable.indexes)}] {text}" for key, text in own.items()
            )


def _grid(name: str, indexes: Sequence[ir.Local], cells: dict[Moment, str]) -> Iterator[str]:
    """The first index runs across and the second down."""
    across, down = (list(dict.fromkeys(key[at] for key in cells)) for at in (0, 1))
    rows = [["", *(show(x, indexes[0].type) for x in across)]]
    rows += [[show(y, indexes[1].type), *("." if cells[x, y] == "none" else cells[x, y] for x in across)] for y in down]
    width = max(len(text) for row in rows for text in row)
    yield f"{name}: {indexes[0].name} across, {indexes[1].name} down"
    for number, (head, *rest) in enumerate(rows):
        yield f"  {head:>{width}} {'|' if number else ' '} " + " ".join(text.rjust(width) for text in rest)


def situation(machine: Machine, moment: Moment) -> tuple[str, ...]:
    """Where play stands, and the table."""
    where = words.outcome(moment) if moment[PHASE] == OVER else f"phase: {words.standing(machine, moment)}"
    return (where, *table(machine, moment))


def contrast(machine: Machine, ours: Moment, theirs: Moment) -> str:
    """What holds at one moment and not at another."""
    if ours[PHASE] == OVER:
        return words.outcome(ours)
    parts = [f"{p.name} is {show(ours[p.slot], p.variable.type)}" for p in words.changed(machine, ours, theirs)]
    if len(parts) > 4:
        parts[3:] = [f"{len(parts) - 3} more things differ"]
    if theirs[PHASE] == OVER or words.standing(machine, ours) != words.standing(machine, theirs):
        parts.append(f"play stands in {words.standing(machine, ours)}")
    return listed(parts) or "what `once` or `then` remembers differs"

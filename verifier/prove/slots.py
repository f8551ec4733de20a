"""Between the interpreter's moments and the slots of `core`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from verifier.interpreter.frame import ARGUMENTS, PHASE, RESUMES, SPENT, WINNERS, Moment
from verifier.interpreter.machine import Machine
from verifier.model.values import Value
from verifier.smt.state import OVER, Frame, StateLayout


class Slots:
    def __init__(self, machine: Machine, layout: StateLayout) -> None:
        self._game, self._layout, self._frame = machine.game, layout, machine.frame
        self._blank = [slot.low for slot in layout.slots]
        self._places = [(layout.winners, WINNERS)] + [
            (place, at)
            for variable, places in layout.places.items()
            for place, at in zip(places.values(), machine.frame.places[variable], strict=True)
        ]
        encoders = {place.form: lru_cache(10_000)(place.form.encode) for place, _ in self._places}
        self._runs = [(slice(place.first, place.slots.stop), encoders[place.form], at) for place, at in self._places]
        self._spent = {
            (step.phase.number, step.name, arguments): slot
            for step, flags in layout.spent.items()
            for arguments, slot in flags.items()
        }

    def of(self, moment: Moment) -> list[int]:
        numbers, phase = list(self._blank), moment[PHASE]
        for run, encode, at in self._runs:
            numbers[run] = encode(moment[at])
        standing = [(phase, moment[ARGUMENTS:]), *moment[RESUMES][::-1]] if phase != OVER else []
        for frame, (number, arguments) in zip((self._layout.now, *self._layout.later), standing, strict=False):
            numbers[frame.phase] = number
            for local, value in zip(self._game.phases[number].head.parameters, arguments, strict=False):
                place = frame.place(local)
                numbers[place.first : place.slots.stop] = place.form.encode(value)
        for name, arguments in moment[SPENT]:
            numbers[self._spent[phase, name, arguments]] = 1
        return numbers

    def moment(self, numbers: Sequence[int]) -> Moment:
        moment = list(self._frame.blank)
        for place, at in self._places:
            moment[at] = place.value(numbers)
        moment[PHASE], moment[ARGUMENTS : ARGUMENTS + self._frame.argument_slots] = self._standing(
            self._layout.now, numbers
        )
        # A state that comes from Z3 can hold any number in range here, also that of a phase that no `then` names.
        later = [frame for frame in self._layout.later[::-1] if numbers[frame.phase] in self._layout.remembered]
        moment[RESUMES] = tuple(self._standing(frame, numbers) for frame in later)
        moment[SPENT] = tuple(sorted(key[1:] for key, slot in self._spent.items() if numbers[slot]))
        return tuple(moment)

    def _standing(self, frame: Frame, numbers: Sequence[int]) -> tuple[int, tuple[Value, ...]]:
        number = int(numbers[frame.phase])
        parameters = () if number == OVER else self._game.phases[number].head.parameters
        arguments = [frame.place(local).value(numbers) for local in parameters]
        return number, (*arguments, *[0] * (self._frame.argument_slots - len(arguments)))

"""All the slots of one game: where play stands, and what is on the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from verifier.kernel import Unsupported
from verifier.kernel.control import Control
from verifier.kernel.piles import Piles
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Game, Step
from verifier.model.values import Value, show
from verifier.smt.layout import MOST_SLOTS, Form, Place, Slot

PHASE = 0
"""The slot with the phase's number, or OVER."""
OVER = -1


@dataclass(frozen=True, eq=False)
class Frame:
    """A phase with its arguments: the present one, or one that `then` remembers. `phase` holds -1 if there is none.

    Arguments of one name and type share a place, whatever their phase.
    """

    phase: int
    places: dict[tuple[str, ty.Type], Place]

    def place(self, parameter: ir.Local) -> Place:
        return self.places[parameter.name, parameter.type]

    @property
    def slots(self) -> list[int]:
        return [self.phase, *(slot for place in self.places.values() for slot in place.slots)]


class StateLayout:
    def __init__(self, game: Game) -> None:
        self.game = game
        boxes = {place: Counter(box.pieces) for box in game.components for place in box.places}
        self.places_of_unique_pieces = {place for place, box in boxes.items() if box.total() == len(box)}
        self.slots: list[Slot] = []
        self._slots_of: dict[frozenset[ir.Variable | ir.ControlState], list[int]] = {}
        self._piles, control = Piles(game), Control(game)
        self.stacks, self.onward, self.remembered = control.stacks, control.onward, control.remembered
        self.now = self._frame("", [phase.head for phase in game.phases])
        heads = [game.phases[number].head for number in sorted(self.remembered)]
        self.later = [self._frame("then." * (level + 1), heads) for level in range(control.depth)]
        """The latest first. All have the same places."""
        self.winners = self._place("winners", self._form(ty.CollectionType("set", ty.IntType((1, game.players)))))
        self.places: dict[ir.Variable, dict[tuple[Value, ...], Place]] = {}
        for variable in sorted(game.variables, key=lambda variable: variable.name):
            form = Form(variable.type, self._piles.put_under(variable), boxes.get(variable))
            self.places[variable] = {key: self._place(_name(variable, key), form) for key in variable.keys}
        self.spent: dict[Step, dict[tuple[Value, ...], int]] = {}
        """For each step with `once`, a flag for each of its instances."""

    def _form(self, type_: ty.Type) -> Form:
        return Form(type_, self._piles.put_under())

    def _add(self, slots: Iterable[Slot]) -> int:
        first = len(self.slots)
        self.slots += slots
        if len(self.slots) > MOST_SLOTS:
            raise Unsupported("its state is too large")
        return first

    def _place(self, name: str, form: Form) -> Place:
        return Place(name, form, self._add(form.slots(name)))

    def _frame(self, prefix: str, heads: Sequence[ir.PhaseHead]) -> Frame:
        names = ty.MaybeType(ty.NamesType("phase", tuple(phase.head.title for phase in self.game.phases)))
        slot = self._add([Slot(f"{prefix}phase", -1, max(head.number for head in heads), names, "control")])
        keys = dict.fromkeys((local.name, local.type) for head in heads for local in head.parameters)
        return Frame(slot, {key: self._place(prefix + key[0], self._form(key[1])) for key in keys})

    def add_spent(self, step: Step, instances: Iterable[tuple[Value, ...]]) -> None:
        flags = self.spent[step] = {}
        for arguments in instances:
            shown = ", ".join(show(value, p.local.type) for value, p in zip(arguments, step.parameters, strict=True))
            name = f"has_happened({step.name}{f'({shown})' if shown else ''})"
            flags[arguments] = self._add([Slot(name, 0, 1, ty.BOOL, "control")])

    @property
    def control(self) -> list[int]:
        """The slots that say where play stands."""
        frames = [slot for frame in (self.now, *self.later) for slot in frame.slots]
        return [*frames, *self.winners.slots, *(slot for flags in self.spent.values() for slot in flags.values())]

    def slots_of(self, parts: frozenset[ir.Variable | ir.ControlState]) -> Sequence[int]:
        if parts not in self._slots_of:
            variables = (part for part in parts if isinstance(part, ir.Variable))
            slots = [slot for variable in variables for place in self.places[variable].values() for slot in place.slots]
            control = [*self.now.slots, *self.winners.slots] * (ir.ControlState.CONTROL in parts)
            self._slots_of[parts] = sorted(slots + control)
        return self._slots_of[parts]

    def sizes(self) -> Iterator[tuple[int, range]]:
        """Each slot that holds the size of a set or bag, with the slots whose sum that is at every moment."""
        for at, slot in enumerate(self.slots):
            if slot.role == "size":
                stop = next(
                    (n for n in range(at + 1, len(self.slots)) if self.slots[n].role != "copies"), len(self.slots)
                )
                yield at, range(at + 1, stop)

    def first(self) -> list[int]:
        """The slots before `start`."""
        numbers = [slot.low for slot in self.slots]
        for variable, places in self.places.items():
            for place, value in zip(places.values(), variable.first, strict=True):
                numbers[place.first : place.slots.stop] = place.form.encode(value)
        return numbers

    def fixed(self, number: int) -> dict[int, int]:
        """The slots whose content follows from the phase alone. `number` may be OVER."""
        known = {slot: self.slots[slot].low for slot in self.control}
        stacks = [(number, *stack) for stack in self.stacks.get(number, {()})] if number != OVER else []
        free: list[int] = list(self.winners.slots) if number == OVER else []
        for level, frame in enumerate((self.now, *self.later)):
            phases = {stack[level] if level < len(stack) else OVER for stack in stacks} or {OVER}
            known[frame.phase] = min(phases)
            free += [frame.phase] * (len(phases) > 1)
            for phase in phases - {OVER}:
                free += [s for local in self.game.phases[phase].head.parameters for s in frame.place(local).slots]
        free += [slot for step, flags in self.spent.items() if step.phase.number == number for slot in flags.values()]
        for slot in free:
            known.pop(slot, None)
        return known


def _name(variable: ir.Variable, key: tuple[Value, ...]) -> str:
    indexes = ", ".join(show(value, index.type) for value, index in zip(key, variable.indexes, strict=True))
    return f"{variable.name}[{indexes}]" if indexes else variable.name

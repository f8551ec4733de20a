"""All the slots of one game: where play stands, and what is on the table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from verifier.core.layout import MOST_SLOTS, Form, Place, Slot
from verifier.core.terms import Unsupported
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Step
from verifier.model.values import Value, show

PHASE = 0
"""The slot with the phase's number, or OVER."""
OVER = -1

Stack = tuple[int, ...]
"""The phases that `then` remembers, the latest first."""

_MOST_STACKS = 20_000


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


class Board:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.slots: list[Slot] = []
        stores = list(_stores(game))
        self._put_under = list(_put_under(stores))
        self.stacks, self.onward = _stacks(game)
        """For each phase, what `then` could remember in it; and the phases that could come next."""
        self.now = self._frame("", [phase.head for phase in game.phases])
        self.remembered = {number for own in self.stacks.values() for stack in own for number in stack}
        """The phases that `then` can remember."""
        depth = max(len(stack) for own in self.stacks.values() for stack in own)
        heads = [game.phases[number].head for number in sorted(self.remembered)]
        self.later = [self._frame("then." * (level + 1), heads) for level in range(depth)]
        """The latest first. All have the same places."""
        self.winners = self._place("winners", self._form(ty.CollectionType("set", ty.IntType((1, game.players)))))
        self.places: dict[ir.Variable, dict[tuple[Value, ...], Place]] = {}
        for variable in sorted(game.variables, key=lambda variable: variable.name):
            plain = all(_stays_shuffled(s.value, variable) for s in stores if s.place.variable is variable)
            form = Form(variable.type, ()) if plain else self._form(variable.type)
            self.places[variable] = {key: self._place(_name(variable, key), form) for key in variable.keys}
        self.spent: dict[Step, dict[tuple[Value, ...], int]] = {}
        """For each step with `once`, a flag for each of its instances."""

    def _form(self, type_: ty.Type) -> Form:
        return Form(type_, self._put_under)

    def _add(self, slots: Iterable[Slot]) -> int:
        first = len(self.slots)
        self.slots += slots
        if len(self.slots) > MOST_SLOTS:
            raise Unsupported("its state is too large")
        return first

    def _place(self, name: str, form: Form) -> Place:
        return Place(name, form, self._add(form.slots(name)))

    def _frame(self, prefix: str, heads: Sequence[ir.PhaseHead]) -> Frame:
        names = ty.MaybeType(ty.NamesType("phase", tuple(phase.head.name for phase in self.game.phases)))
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


def _stores(game: Game) -> Iterator[ir.Store]:
    waiting, seen = [step.body for phase in game.phases for step in phase.steps], set()
    while waiting:
        for node in ir.walk(waiting.pop()):
            if isinstance(node, ir.Store):
                yield node
            elif isinstance(node, ir.Do) and node.action not in seen:
                seen.add(node.action)
                waiting.append(node.action.body)


def _put_under(stores: Iterable[ir.Store]) -> Iterator[ty.Type]:
    for node in ir.walk(tuple(stores)):
        if isinstance(node, ir.Apply) and node.op is ir.Op.UNDER and isinstance(node.type, ty.CollectionType):
            yield node.type.item


def _stays_shuffled(value: ir.Expr, variable: ir.Variable) -> bool:
    """Whether a pile has no cards under it, given that those of this variable have none."""
    match value:
        case ir.Check(value=inner) | ir.Apply(op=ir.Op.MINUS, operands=(inner, _)):
            return _stays_shuffled(inner, variable)
        case ir.Read():
            return value.variable is variable
        case ir.Const() | ir.Apply(op=ir.Op.PLUS | ir.Op.CONVERT | ir.Op.COLLECT):
            return isinstance(value.type, ty.CollectionType) and not ty.has_pile(value.type.item)
    return False


def _stacks(game: Game) -> tuple[dict[int, set[Stack]], dict[int, set[int]]]:
    """Follows every `go` and `resume`, whatever its conditions. A phase that none leads to is missing."""
    exits = [
        [*(way for step in phase.steps for way in effects.exits(step.body)), *([phase.then] if phase.then else [])]
        for phase in game.phases
    ]
    found: defaultdict[int, set[Stack]] = defaultdict(set)
    onward: defaultdict[int, set[int]] = defaultdict(set)
    waiting: list[Stack] = [(game.start.target.phase.number,)]
    while waiting:
        number, *rest = waiting.pop()
        if (stack := tuple(rest)) in found[number]:
            continue
        found[number].add(stack)
        if len(found[number]) > _MOST_STACKS or len(stack) > 50:
            raise Unsupported("`then` can remember too much")
        before = len(waiting)
        for way in exits[number]:
            if isinstance(way, ir.Go):
                waiting.append((way.target.phase.number, *((way.then.phase.number, *stack) if way.then else ())))
            elif isinstance(way, ir.Resume) and stack:
                waiting.append(stack)
        onward[number] |= {later[0] for later in waiting[before:]}
    return dict(found), dict(onward)

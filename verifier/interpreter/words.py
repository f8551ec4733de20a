"""Steps, phases and changes on the table, in words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from verifier.errors import counted, listed
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir, markup
from verifier.model import types as ty
from verifier.model.game import StepKind
from verifier.model.values import NONE, Value, items_of, name_of, show
from verifier.syntax.spelling import in_a_sentence


class Place(NamedTuple):
    """One place on the table."""

    variable: ir.Variable
    key: tuple[Value, ...]
    slot: int

    @property
    def name(self) -> str:
        indexes = shown(self.key, self.variable.indexes)
        return f"{self.variable.name}[{indexes}]" if indexes else self.variable.name


def places(machine: Machine) -> Iterator[Place]:
    for variable, slots in machine.frame.places.items():
        yield from (Place(variable, key, slot) for key, slot in zip(variable.keys, slots, strict=True))


def on_the_table(machine: Machine, *moments: Moment) -> Iterator[Place]:
    """The author's states, and the hidden values that a body keeps while it waits at each of these moments."""
    heads = [None if moment[PHASE] == OVER else machine.game.phases[moment[PHASE]].head for moment in moments]
    for place in places(machine):
        if not place.variable.internal or all(h and h.within and place.variable in h.within.hidden for h in heads):
            yield place


def changed(machine: Machine, before: Moment, after: Moment) -> list[Place]:
    return [place for place in on_the_table(machine, before, after) if before[place.slot] != after[place.slot]]


def held(place: Place, moment: Moment) -> str:
    """What it holds. Of a history, only how much."""
    value = moment[place.slot]
    return counted(len(value), "position") if place.variable.is_history else show(value, place.variable.type)


def change(place: Place, before: Moment, after: Moment) -> str:
    """`top[3]: 3 -> 4`. For a long collection, only what came and went."""
    old, new, type_ = before[place.slot], after[place.slot], place.variable.type
    text = f"{held(place, before)} -> {held(place, after)}"
    if len(text) > 36 and isinstance(type_, ty.CollectionType):
        gone, come = list(items_of(old, type_.kind)), []
        for item in items_of(new, type_.kind):
            if item in gone:
                gone.remove(item)
            else:
                come.append(item)
        words = [_moved(verb, items, type_.item) for verb, items in (("loses", gone), ("gains", come)) if items]
        return f"{place.name} {' and '.join(words) or 'is reordered'}"
    return f"{place.name}: {text}"


def _moved(verb: str, items: list[Value], type_: ty.Type) -> str:
    return f"{verb} {listed(show(item, type_) for item in items)}" if len(items) < 4 else f"{verb} {len(items)} items"


def shown(values: Iterable[Value], locals_: Iterable[ir.Local]) -> str:
    return ", ".join(show(value, local.type) for value, local in zip(values, locals_, strict=False))


def named(name: str, values: Iterable[Value], locals_: Iterable[ir.Local]) -> str:
    arguments = shown(values, locals_)
    return f"{name}({arguments})" if arguments else name


def call(instance: Instance) -> str:
    """`stack(3)`, as a play writes it."""
    return named(instance.step.name, instance.arguments, (parameter.local for parameter in instance.step.parameters))


def spoken(value: Value, type_: ty.Type) -> str:
    """A value for the middle of a sentence: `1 and 5`, `town hall`."""
    match ty.certain(type_):
        case ty.CollectionType(kind=kind, item=item) if isinstance(value, tuple):
            return listed(spoken(each, item) for each in items_of(value, kind)) or "nothing"
        case ty.NamesType() as names if value is not NONE:
            return in_a_sentence(name_of(value, names))
        case ty.TextType() if value is not NONE:
            return "".join(markup.pieces(value))
    return show(value, type_)


def fill(machine: Machine, text: ir.Text, moment: Moment, bound: Mapping[ir.Local, Value], blank: str = "") -> str:
    """A sentence with its placeholders filled in. One that has no value here becomes `blank`, or stays as written."""
    known = {*bound, *(() if moment[PHASE] == OVER else machine.game.phases[moment[PHASE]].head.parameters)}

    def piece(part: str | ir.Expr) -> str:
        if isinstance(part, str):
            return part
        try:
            if effects.locals_read(part) <= known:
                return spoken(machine.evaluate(part, moment, bound), part.type)
        except Fault:
            pass
        return blank or f"{{{part.span.text}}}"

    return "".join(map(piece, text))


def sentence(machine: Machine, notes: ir.Notes, moment: Moment, bound: Mapping[ir.Local, Value]) -> str:
    return " ".join(fill(machine, text, moment, bound) for text in notes.sentences)


def label(machine: Machine, moment: Moment, instance: Instance) -> str:
    """Its `shown as`, or else its name and arguments."""
    text = instance.step.notes.label
    return fill(machine, text, moment, bindings_of(instance)) if text else call(instance)


def label_without_arguments(machine: Machine, moment: Moment, instance: Instance) -> str:
    """The same for those who do not see its arguments."""
    step = instance.step
    if step.notes.label:
        return fill(machine, step.notes.label, moment, {step.each: instance.player} if step.each else {}, "???")
    return f"{step.name}(?)" if instance.arguments else step.name


def actor(instance: Instance) -> str:
    if instance.player:
        return f"Player {instance.player}"
    return "Rule" if instance.step.kind is StepKind.RULE else "Chance"


def where_play_stands(machine: Machine, moment: Moment) -> str:
    """`decide(turn = 1, total = 4)`."""
    head = machine.game.phases[moment[PHASE]].head
    pairs = zip(head.parameters, moment[ARGUMENTS:], strict=False)
    named = [(local, value) for local, value in pairs if local.declared_at or not head.within]
    arguments = ", ".join(f"{local.name} = {show(value, local.type)}" for local, value in named)
    return f"{head.name}({arguments})" if arguments else head.name


def outcome(moment: Moment) -> str:
    """`Player 1 wins`, for a finished game."""
    winners = moment[WINNERS]
    if len(winners) > 1:
        return f"Players {listed(map(str, winners))} share the win"
    return f"Player {winners[0]} wins" if winners else "Nobody wins"

"""Positions that a player cannot tell from the real one, made up from what that player sees and from nothing else.

What is hidden is first taken from the most alike positions of some random games. Where those games show that the
same cards are always somewhere among certain places, the ones that the player does not see are then dealt anew.
"""

from __future__ import annotations

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from verifier.interpreter.frame import ARGUMENTS, PHASE, RESUMES, SPENT, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.secrets import Visibility, sizes
from verifier.model import effects
from verifier.model import types as ty
from verifier.model.game import PropertyKind, StepKind
from verifier.model.values import NONE, Value, collect, items_of, misfit

_ALIKE = 32
_ENOUGH = 20
"""Positions of a phase, from which to tell what is always so in it."""
_MOST_HOLDERS = 10
_TRIES = 4


class Holder(NamedTuple):
    """A state or an argument of a phase, as the slots in which items can lie."""

    slots: Sequence[int]
    type: ty.Type
    secret: bool

    @property
    def item(self) -> ty.Type:
        whole = ty.certain(self.type)
        return whole.item if isinstance(whole, ty.CollectionType) else whole

    def items(self, value: Value) -> Sequence[Value]:
        whole = ty.certain(self.type)
        return (
            () if value is NONE else items_of(value, whole.kind) if isinstance(whole, ty.CollectionType) else (value,)
        )


class Conserved(NamedTuple):
    """These items, no more and no fewer, always lie among these holders, as the cards of a deck do."""

    holders: Sequence[Holder]
    items: Counter[Value]


class Seen(NamedTuple):
    """A position with None for all that is hidden, and what shows of each hidden place."""

    slots: Moment
    sizes: dict[int, Hashable]
    used: tuple[Value, ...]
    """The moves that were seen to happen `once`."""


class Beliefs:
    def __init__(self, machine: Machine, sample: Sequence[Moment]) -> None:
        self._machine, self._visibility, game = machine, Visibility(machine), machine.game
        self._states = [Holder(machine.frame.places[v], v.type, v.secret) for v in game.variables]
        self._types = {slot: holder.type for holder in self._states if holder.secret for slot in holder.slots}
        secrets = {audience.variable for audience in game.audiences}
        claims = [p for p in game.properties if p.kind in (PropertyKind.ALWAYS, PropertyKind.NEVER) and not p.scopes]
        self._laws = [claim for claim in claims if not secrets.isdisjoint(effects.reads(claim.condition))]
        self._sample = list(sample) or [machine.frame.blank]
        self._numbers: defaultdict[Hashable, int] = defaultdict(itertools.count().__next__)
        self._values = np.array([[self._numbers[value] for value in moment] for moment in self._sample])
        self._sizes = np.array(
            [
                [self._numbers[sizes(moment[slot], type_)] for slot, type_ in self._types.items()]
                for moment in self._sample
            ]
        )
        self._conserved_in = cache(self._find_conserved)

    def imagine(self, moment: Moment, seat: int, count: int, dice: random.Random) -> list[Moment]:
        """Up to that many. The real position is read only for what the player sees, and for the moves on offer."""
        view, moves = self._visibility.view(moment, seat), self._machine.menu(moment).by_player[seat]
        seen = self._seen(moment, seat)
        alike = self._alike(seen)
        sound: list[Moment] = []
        doubtful: list[Moment] = []
        for _ in range(_TRIES * count):
            distance, model = dice.choice(alike)
            guess = self._filled(seen, model, distance > 0, dice)
            try:
                if (
                    self._visibility.view(guess, seat) == view
                    and self._machine.menu(guess).by_player.get(seat) == moves
                ):
                    (sound if self._is_lawful(guess) else doubtful).append(guess)
            except Fault:
                continue
            if len(sound) == count:
                break
        return sound or doubtful[:count]

    def _seen(self, moment: Moment, seat: int) -> Seen:
        machine = self._machine
        hidden = {
            slot: sizes(moment[slot], variable.type)
            for variable in machine.game.variables
            for key, slot in zip(variable.keys, machine.frame.places[variable], strict=True)
            if not self._visibility.sees(moment, seat, variable, key)
        }
        slots = tuple(None if slot in hidden or slot in (RESUMES, SPENT) else v for slot, v in enumerate(moment))
        return Seen(slots, hidden, tuple(used for used in moment[SPENT] if not self._is_rule(moment, used[0])))

    def _is_rule(self, moment: Moment, name: str) -> bool:
        return any(s.name == name and s.kind is StepKind.RULE for s in self._machine.game.phases[moment[PHASE]].steps)

    def _alike(self, seen: Seen) -> list[tuple[int, Moment]]:
        """The positions of the sample that differ least in what shows, each with how much it does."""
        shown = [slot for slot, value in enumerate(seen.slots) if value is not None]
        weights = np.where(np.array(shown) == PHASE, 10_000, 1)
        distances = (self._values[:, shown] != [self._numbers.get(seen.slots[slot], -1) for slot in shown]) @ weights
        for at, slot in enumerate(self._types):
            if slot in seen.sizes:
                distances += 4 * (self._sizes[:, at] != self._numbers.get(seen.sizes[slot], -1))
        closest = np.flatnonzero(distances == distances.min())
        if len(closest) < _ALIKE // 4:
            closest = np.argsort(distances, kind="stable")[:_ALIKE]
        return [(int(distances[at]), self._sample[at]) for at in closest]

    def _filled(self, seen: Seen, model: Moment, deal: bool, dice: random.Random) -> Moment:
        slots = [model[slot] if value is None else value for slot, value in enumerate(seen.slots)]
        same_phase = model[PHASE] == slots[PHASE]
        rules = [used for used in model[SPENT] if same_phase and self._is_rule(model, used[0])]
        slots[SPENT], slots[RESUMES] = tuple(sorted((*seen.used, *rules))), model[RESUMES] if same_phase else ()
        for slot, size in seen.sizes.items():
            if sizes(slots[slot], self._types[slot]) != size:
                slots[slot] = self._resized(slot, size, dice)
        for conserved in self._conserved_in(slots[PHASE]) if deal else ():
            _deal(conserved, seen, slots, dice)
        return tuple(slots)

    def _resized(self, slot: int, size: Hashable, dice: random.Random) -> Value:
        """Something for a hidden place that shows this size, out of what has lain there in random games."""
        type_, whole = self._types[slot], ty.certain(self._types[slot])
        values = [moment[slot] for moment in dice.choices(self._sample, k=4 * _ALIKE)]
        if fitting := [value for value in values if sizes(value, type_) == size]:
            return fitting[0]
        items = [item for value in values for item in Holder((), type_, True).items(value)]
        if not isinstance(whole, ty.CollectionType) or not isinstance(size, int) or (size and not items):
            return values[0]
        items = list(dict.fromkeys(items)) if whole.kind == "set" else items
        return collect(dice.sample(items, size) if size <= len(items) else dice.choices(items, k=size), whole.kind)

    def _is_lawful(self, moment: Moment) -> bool:
        """Whether it keeps the file's `always` and `never`, which any player could know."""
        return all(
            self._machine.evaluate(law.condition, moment, dict(zip(law.parameters, case, strict=True)))
            == (law.kind is PropertyKind.ALWAYS)
            for law in self._laws
            for case in law.cases
        )

    def _find_conserved(self, phase: int) -> list[Conserved]:
        sample, holders = [moment for moment in self._sample if moment[PHASE] == phase], list(self._states)
        if len(sample) >= _ENOUGH:
            parameters = self._machine.game.phases[phase].head.parameters
            holders += [Holder([ARGUMENTS + at], local.type, False) for at, local in enumerate(parameters)]
        else:
            sample = self._sample
        sample = sample[:: len(sample) // 400 + 1]
        found: list[Conserved] = []
        for item in dict.fromkeys(holder.item for holder in holders if holder.secret):
            own = sorted((h for h in holders if ty.join(h.item, item)), key=lambda h: not h.secret)[:_MOST_HOLDERS]
            held = [[Counter(x for slot in h.slots for x in h.items(moment[slot])) for moment in sample] for h in own]
            kinds = list({kind: None for counts in held for count in counts for kind in count})
            counts = np.array([[[count[kind] for kind in kinds] for count in each] for each in held])
            taken: set[int] = {at for at, h in enumerate(own) if any(h in conserved.holders for conserved in found)}
            for group in (g for n in range(len(own)) for g in itertools.combinations(range(len(own)), n + 1)):
                if own[group[0]].secret and taken.isdisjoint(group):
                    totals = counts[list(group)].sum(axis=0)
                    if (totals == totals[0]).all():
                        taken.update(group)
                        items = Counter(dict(zip(kinds, totals[0].tolist(), strict=True)))
                        found.append(Conserved([own[at] for at in group], items))
        return found


def _deal(conserved: Conserved, seen: Seen, slots: list[Value], dice: random.Random) -> None:
    """Deals the items that the player does not see to the hidden places, if they come out even."""
    rest, places = Counter(conserved.items), {}
    if not any(slot in seen.sizes for holder in conserved.holders for slot in holder.slots):
        return
    for holder in conserved.holders:
        for slot in holder.slots:
            if slot in seen.sizes:
                places[slot] = holder
            else:
                rest.subtract(holder.items(slots[slot]))
    items = list(rest.elements())
    dice.shuffle(items)
    # Whether a hidden `T?` holds anything does not show. Those come first that did in the model.
    needs = {slot: len(holder.items(slots[slot])) for slot, holder in places.items()}
    optional = [slot for slot, holder in places.items() if holder.type == ty.MaybeType(holder.item)]
    optional = sorted(dice.sample(optional, len(optional)), key=lambda slot: not needs[slot])
    spare = len(items) - sum(need for slot, need in needs.items() if slot not in optional)
    if min(rest.values(), default=0) < 0 or not 0 <= spare <= len(optional):
        return
    needs |= {slot: int(at < spare) for at, slot in enumerate(optional)}
    dealt = {}
    for slot, holder in places.items():
        own, whole = [items.pop() for _ in range(needs[slot])], ty.certain(holder.type)
        if isinstance(whole, ty.CollectionType):
            dealt[slot] = collect(own, whole.kind) if own else slots[slot]
        else:
            dealt[slot] = own[0] if own else NONE
    if not any(misfit(value, places[slot].type) for slot, value in dealt.items()):
        for slot, value in dealt.items():
            slots[slot] = value

"""Seeded random play, and looking for a play from the start that comes to a given position."""

from __future__ import annotations

import contextlib
import functools
import heapq
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import partial

from verifier.interpreter.frame import ARGUMENTS, PHASE, RESUMES, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.words import Place
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, items_of

_LONGEST_WAY = 20_000
"""Steps of random play in which a phase that is to be pictured must come up."""
MOST_STEPS = 30_000
"""That one search tries."""
_MOST_TRIALS = 200


def random_moments(machine: Machine) -> Iterator[Moment]:
    """Those of one seeded game after another, without end."""
    dice, game = random.Random(1), Playthrough(machine)
    while True:
        yield game.moment
        if options := () if game.menu.faults else game.options():
            # Of Python's random numbers, only `random()` is the same in every version, as a book must be.
            ticket = int(dice.random() * sum(option.weight for option in options))
            game.take(next(option for option in options if (ticket := ticket - option.weight) < 0))
        else:
            game = Playthrough(machine)


def first_time_in(machine: Machine, phase: ir.PhaseHead) -> Moment | None:
    moments = itertools.islice(random_moments(machine), _LONGEST_WAY)
    return next((moment for moment in moments if moment[PHASE] == phase.number), None)


def can_reach(machine: Machine, target: Moment, places: Collection[Place], will_do: Callable[[Moment], bool]) -> bool:
    """Whether a play is found to a moment that stands in the phase of `target`, with its arguments, and `will_do`.

    This is best-first width search. It goes on from the moment whose `places` are nearest to those of the target. But
    it prefers one that is novel: that has a value, or else a pair of values, which no earlier moment at that
    distance had. That keeps it from trying every order of steps that lead nowhere.
    """
    search = _Search(machine, target, places)
    nearest, trials = None, 0
    for moment, distance in itertools.islice(search.moments(), MOST_STEPS):
        if search.control(moment) == search.control(target) and (nearest is None or distance <= nearest):
            trials, nearest = trials + 1 if distance == nearest else 0, distance
            if trials < _MOST_TRIALS and will_do(moment):
                return True
    return False


class _Search:
    def __init__(self, machine: Machine, target: Moment, places: Collection[Place]) -> None:
        self._machine = machine
        self._distances = {
            slot: functools.cache(partial(_distance, state.type, target[slot])) for state, _, slot in places
        }
        self._numbers: dict[Hashable, int] = {}
        """Of facts: that a place has a value, or that play stands somewhere."""
        self._met_with: defaultdict[tuple[int, int], int] = defaultdict(int)
        """For a distance and a fact, the facts that have held together with it there, as bits."""
        self._combinations: set[int] = set()

    def control(self, moment: Moment) -> Hashable:
        return moment[PHASE], moment[RESUMES], moment[ARGUMENTS : ARGUMENTS + self._machine.frame.argument_slots]

    def moments(self) -> Iterator[tuple[Moment, int]]:
        """Each with its distance from the target."""
        seen, order = set[Moment](), itertools.count()
        waiting: list[tuple[int, int, int, Moment]] = []
        found: Iterable[Moment] = [self._machine.start()]
        while True:
            for moment in found:
                distance = sum(measure(moment[slot]) for slot, measure in self._distances.items())
                yield moment, distance
                if moment not in seen:
                    seen.add(moment)
                    heapq.heappush(waiting, (self._novelty(moment, distance), distance, next(order), moment))
            if not waiting:
                return
            found = self._after(heapq.heappop(waiting)[-1])

    def _after(self, moment: Moment) -> Iterator[Moment]:
        menu = self._machine.menu(moment)
        for choice in () if menu.faults else itertools.chain(menu.choices(), zip(menu.rules)):
            with contextlib.suppress(Fault):
                yield self._machine.apply(moment, choice)

    def _novelty(self, moment: Moment, distance: int) -> int:
        """1 if it has a new fact, 2 for a new pair of facts, 3 for a new combination, and otherwise 4."""
        facts = (self.control(moment), *((slot, moment[slot]) for slot in self._distances))
        numbers = [self._numbers.setdefault(fact, len(self._numbers)) for fact in facts]
        bits = sum(1 << number for number in numbers)
        novelty = 4 if bits in self._combinations else 3
        self._combinations.add(bits)
        for number in numbers:
            if bits & ~(known := self._met_with[distance, number]):
                novelty = min(novelty, 2 if known else 1)
                self._met_with[distance, number] = known | bits
        return novelty


def _distance(type_: ty.Type, wanted: Value, value: Value) -> int:
    """Roughly how many changes lie between two values."""
    if value == wanted:
        return 0
    type_ = ty.certain(type_)
    if isinstance(type_, ty.RecordType):
        if NONE in (value, wanted):
            return len(type_.fields) + 1
        return sum(ours != theirs for ours, theirs in zip(value, wanted, strict=True))
    if NONE not in (value, wanted) and isinstance(type_, ty.IntType):
        return min(int(abs(value - wanted)), 6)
    if NONE not in (value, wanted) and isinstance(type_, ty.CollectionType):
        ours, theirs = Counter(items_of(value, type_.kind)), Counter(items_of(wanted, type_.kind))
        return max((ours - theirs).total() + (theirs - ours).total(), 1)
    return 1

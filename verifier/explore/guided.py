"""Guided play in the interpreter: it keeps a play for each value that each measure has had, and goes on from the rare
and the extreme ones. It is a plainer form of c/playout.c, for machines with no compiler.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import PlayCounts, Sampler, Target, choose, follow
from verifier.explore.search import Progress
from verifier.guide import formulas
from verifier.guide.measures import Aim, Measure, measures_of
from verifier.guide.traits import Traits
from verifier.interpreter.frame import PHASE, Moment, OutOfWork
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.kernel.constants import Constants
from verifier.model import effects, ir
from verifier.model.values import NONE, Value

_LONGEST_PLAY, _MOST_CELLS = 4_000, 50_000


class _Gauge(NamedTuple):
    """It reads some numbers off a position, with `NONE` for each that has no value there."""

    read: Callable[[Moment, Menu], Sequence[Value]]
    is_ordered: bool
    aim: Aim = Aim.NONE


@dataclass
class _Cell:
    trace: Trace
    length: int
    value: Value
    tastes: Callable[[Instance], float]
    visits: int = 0


@dataclass
class _Frontier:
    """The lowest or highest value that one number of a gauge has had: in one phase, or for an aim in any."""

    cell: _Cell
    gauge: _Gauge
    at: int
    direction: int
    tries: int = 1
    promise: int = 1
    """It grows each time the frontier moves."""


class GuidedSampler(Sampler):
    def __init__(self, machine: Machine, monitor: Monitor, seed: int) -> None:
        super().__init__(machine, monitor, seed)
        self._rounds = self._news = 0
        self._cells: dict[Hashable, _Cell] = {}
        self._frontiers: dict[Hashable, _Frontier] = {}
        self._all_cells: list[_Cell] = []
        self._all_frontiers: tuple[list[_Frontier], list[_Frontier]] = ([], [])
        """Those that only describe, and the aims."""
        self._targets: list[_Gauge] = []
        self._tastes = self._new_tastes()
        self._traits_of, self._formulas = cache(self._find_traits), cache(self._find_formulas)

    @property
    def counts(self) -> PlayCounts:
        return super().counts._replace(guided=self._rounds)

    def guide(self, work: int, progress: Progress | None = None) -> None:
        try:
            with self.machine.meter.at_most(work):
                while not self.out_of_memory:
                    self._round()
                    if progress and self._rounds % 200 == 0:
                        progress(self.counts.progress())
        except OutOfWork:
            pass
        except MemoryError:
            self.out_of_memory = True

    def aim_at(self, targets: Sequence[Target]) -> None:
        for target in targets:
            slots = [PHASE, *target.slots]
            self._targets.append(_Gauge(partial(_distance, target.moment, slots), True, Aim.LOW))

    def nearest(self) -> list[Trace]:
        own = ([each.cell for each in self._all_frontiers[True] if each.gauge is gauge] for gauge in self._targets)
        return [min(cells, key=lambda cell: (cell.value, cell.length)).trace for cells in own if cells]

    def forget(self) -> None:
        super().forget()
        self._cells, self._frontiers, self._all_cells, self._all_frontiers = {}, {}, [], ([], [])

    # ---- Measuring

    @cached_property
    def _traits(self) -> Traits:
        return Traits(self.machine.game, Constants())

    @cached_property
    def _gauges(self) -> list[_Gauge]:
        measures = measures_of(self.machine.game, Constants(), self._traits)
        moves = _Gauge(lambda _, menu: (len(menu.moves) if menu.phase else NONE,), True, Aim.LOW)
        return [moves, *map(self._gauge, measures)]

    def _gauge(self, measure: Measure) -> _Gauge:
        frame, thunk = self.machine.frame, self.machine.closures.of(measure.expr)

        def value(case: Sequence[Value]) -> Value:
            frame.bind(measure.locals, case)
            try:
                return thunk()
            except Fault:
                return NONE

        slots = frame.slots_of([*effects.reads(measure.expr), *([ir.ControlState.CONTROL] if measure.phase else [])])
        values = frame.remembering(slots, lambda: tuple(map(value, measure.cases)))

        def read(moment: Moment, _: Menu) -> Sequence[Value]:
            frame.load(moment)
            return () if measure.phase and moment[PHASE] != measure.phase.number else values()

        return _Gauge(read, measure.is_ordered, measure.aim)

    def _enter(self, trace: Trace, menu: Menu, length: int, gauges: Sequence[_Gauge], met: set[Hashable]) -> None:
        assert trace.moment
        phase = trace.moment[PHASE]
        for gauge in gauges:
            values = gauge.read(trace.moment, menu)
            self.machine.meter.spend(20 + len(trace.moment) // 8, None)
            if (id(gauge), phase, values) not in met:
                met.add((id(gauge), phase, values))
                self.machine.meter.spend(8 * len(values), None)
                for at, value in enumerate(values):
                    self._visit(gauge, phase, at, _Cell(trace, length, value, self._tastes))

    def _visit(self, gauge: _Gauge, phase: int, at: int, new: _Cell) -> None:
        if cell := self._cells.get(key := (id(gauge), phase, at, new.value)):
            cell.visits += 1
            if new.length <= cell.length:
                cell.trace, cell.length, cell.tastes = new.trace, new.length, new.tastes
        elif len(self._cells) < _MOST_CELLS:
            self._news += 1
            self._cells[key] = new
            self._all_cells.append(new)
            for direction, aim in ((-1, Aim.LOW), (1, Aim.HIGH)) if gauge.is_ordered and new.value is not NONE else ():
                side = (id(gauge), None if aim in gauge.aim and gauge is not self._gauges[0] else phase, at, direction)
                if not (frontier := self._frontiers.get(side)):
                    frontier = self._frontiers[side] = _Frontier(new, gauge, at, direction)
                    self._all_frontiers[aim in gauge.aim].append(frontier)
                if (new.value - frontier.cell.value) * direction > 0:
                    frontier.cell, frontier.tries, frontier.promise = new, 1, min(frontier.promise + 4, 20)

    # ---- Playing

    def _new_tastes(self) -> Callable[[Instance], float]:
        """How much each move is liked: for its step, and for the values of a few of its traits."""
        dice = self._dice
        matters, liking = cache(lambda _: dice.random() < 0.3), cache(lambda _: dice.uniform(-1, 1) ** 3)
        return cache(
            lambda move: (
                3 * liking(move.step.label)
                + sum(liking((trait, value)) for trait, value in self._traits_of(move) if matters(trait))
            )
        )

    def _round(self) -> None:
        dice, frontier, cell = self._dice, None, None
        self._rounds += 1
        self.machine.meter.spend(500, None)
        if (frontiers := self._all_frontiers[dice.random() < 0.75]) and dice.random() < 0.6:
            frontier = min(dice.choices(frontiers, k=64), key=lambda each: each.tries / each.promise)
            frontier.tries += 1
            cell = frontier.cell
        elif self._all_cells and dice.random() < 0.8:
            cell = min(dice.choices(self._all_cells, k=100), key=lambda each: each.visits)
            cell.visits += 1
        self._tastes = cell.tastes if cell and dice.random() < 0.5 else self._new_tastes()
        if not cell:
            self._play_from(None, 0, [], None)
            return
        # It goes back a little. Then it may make one choice anew, and the later ones as before.
        chain = cell.trace.chain()
        place = max(cell.length - dice.choice((0, dice.randrange(8), dice.randrange(cell.length + 1))), 0)
        script = [link.choice for link in chain[: place + 1 : -1]] if dice.random() < 0.5 else []
        self._play_from(chain[place], place + 1, [*script, ()], frontier if dice.random() < 0.8 else None)

    def _play_from(self, trace: Trace | None, length: int, script: list[Choice], frontier: _Frontier | None) -> None:
        """The script holds the choices to make if they are allowed, the next one last."""
        dice, met = self._dice, set[Hashable]()
        gauges = [frontier.gauge] if frontier else [*self._gauges, *self._targets]
        patience = left = 2 << dice.randrange(4)
        limit = length + len(script) + 60
        greedy = frontier if dice.random() < 0.5 else None
        menu = self.machine.menu(trace.moment) if trace and trace.moment else None
        while (menu is None or menu.moves) and left and length < _LONGEST_PLAY:
            choice = script.pop() if script else ()
            if trace and menu and not (choice and all(move in menu.moves for move in choice)):
                choice = self._pick(trace, menu, greedy)
            if not (positions := follow(self.machine, trace, choice, self.monitor)):
                return
            moment, menu = dice.choice(positions)
            trace, news = Trace(trace, choice, moment), self._news
            self.monitor.position(trace, menu)
            self._enter(trace, menu, length, gauges, met)
            self.steps, length = self.steps + 1, length + 1
            left = patience if script or (news < self._news and length < limit) else left - 1

    def _pick(self, trace: Trace, menu: Menu, greedy: _Frontier | None) -> Choice:
        def gain(choice: Choice) -> float:
            assert greedy
            for moment, later in follow(self.machine, trace, choice, self.monitor)[:1]:
                if (values := greedy.gauge.read(moment, later)) and values[greedy.at] is not NONE:
                    return float(values[greedy.at] * greedy.direction)
            return -math.inf

        if menu.simultaneous:
            return choose(menu, self._dice)
        moves = self._dice.sample(menu.moves, min(len(menu.moves), self._dice.choice((2, 8, 30, 30))))
        self.machine.meter.spend(10 * len(moves), None)
        options = [(move,) for move in sorted(moves, key=self._tastes, reverse=True)]
        return max(options[:8], key=gain) if greedy and options[0][0].player else options[0]

    def _find_traits(self, move: Instance) -> list[tuple[Hashable, Value]]:
        """Each counts both for all steps, and for this step of this player alone."""
        found: list[tuple[Hashable, Value]] = [("step", (move.step.label, move.player))]
        for parameter, value in zip(move.step.parameters, move.arguments, strict=True):
            for number, expr in self._formulas(parameter.local):
                with contextlib.suppress(Fault):
                    own = self.machine.evaluate(expr, self.machine.frame.blank, {parameter.local: value})
                    found += [(number, own), ((number, move.step.label, move.player), own)]
        return found

    def _find_formulas(self, local: ir.Local) -> list[tuple[int, ir.Expr]]:
        thing = formulas.get(self.machine.game.span, local)
        return [(trait.number, trait.of(thing)) for trait in self._traits.of(local.type)]


def _distance(target: Moment, slots: Sequence[int], moment: Moment, _: Menu) -> tuple[int]:
    pairs = [(moment[slot], target[slot]) for slot in slots]
    return (sum(abs(a - b) if type(a) is type(b) is int else a != b for a, b in pairs),)

"""A game that can be run: the menu at any moment, and the moment that a choice leads to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from verifier import limits
from verifier.interpreter.closures import Closures
from verifier.interpreter.frame import OVER, PHASE, SPENT, Frame, Moment
from verifier.interpreter.menu import Choice, Instance, Menu, Offer, Seated, menu_of
from verifier.interpreter.operations import Fault, too_many
from verifier.interpreter.statements import Run, StatementClosures
from verifier.model import effects, ir
from verifier.model.game import Game, Phase, Step, StepKind
from verifier.model.values import Value
from verifier.system import memory

_FINISHED = Menu(None)
_MOST_MENUS = 50_000
_WORK_FOR_A_STEP, _WORK_FOR_AN_INSTANCE = 200, 12


class _Body(NamedTuple):
    """Of a step: the slots of its locals, its statements, and for a move `by each` the phase's `then`."""

    slots: list[int]
    run: Run
    then: Run | None


class Machine:
    """It works in one frame of its own, so one machine serves one thread."""

    def __init__(self, game: Game, closures: Callable[[Frame], Closures] = Closures) -> None:
        self.game = game
        self.frame = Frame([phase.head for phase in game.phases], game.variables)
        self.closures = closures(self.frame)
        self.meter = self.frame.meter
        self._statements = StatementClosures(self.closures)
        self._bodies: dict[Step, _Body] = {}
        self._goings_on: dict[ir.PhaseHead, Instance] = {}
        """The `then` of each phase that has one, as a rule."""
        self._offers: dict[Seated, Callable[[], Offer]] = {}
        self._menus = [self._menu_of(phase) for phase in game.phases]

    def start(self) -> Moment:
        """The moment after `start`, before any rule."""
        return self.run(self.frame.blank, (self.game.start,))

    def run(self, moment: Moment, block: ir.Block) -> Moment:
        run = self._statements.of(block)
        self.frame.load(moment)
        run()
        return tuple(self.frame.slots[: self.frame.width])

    def evaluate(self, expr: ir.Expr, moment: Moment, bound: Mapping[ir.Local, Value] | None = None) -> Value:
        thunk = self.closures.of(expr)
        self.frame.load(moment)
        if bound:
            self.frame.bind(bound, bound.values())
        return thunk()

    def menu(self, moment: Moment) -> Menu:
        phase = moment[PHASE]
        if phase == OVER:
            return _FINISHED
        self.frame.slots[: self.frame.width] = moment
        return self._menus[phase]()

    def offers(self, moment: Moment) -> dict[Seated, Offer]:
        """What each step of the phase would offer, were it alone."""
        self.frame.load(moment)
        return {item: self._offers[item]() for item in self._seated(self.game.phases[moment[PHASE]])}

    def apply(self, moment: Moment, choice: Choice) -> Moment:
        """The moment right after a choice, before any rule. Raises `Fault` if its body cannot be done."""
        memory.check()
        slots, width = self.frame.slots, self.frame.width
        self.meter.spend(_WORK_FOR_A_STEP + width // 2, None)
        slots[:width] = moment
        for pick in choice:
            step, arguments, player, _ = pick
            targets, run, then = self._bodies[step]
            if targets:
                for target, value in zip(targets, (*arguments, player), strict=False):
                    slots[target] = value
            if step.once:
                slots[SPENT] = tuple(sorted((*slots[SPENT], (step.name, arguments))))
            try:
                run()
            except Fault as fault:
                fault.blamed = pick
                raise
        if then:
            try:
                then()
            except Fault as fault:
                fault.blamed = self._goings_on[step.phase]
                raise
        return tuple(slots[:width])

    def _seated(self, phase: Phase) -> list[Seated]:
        players = range(1, self.game.players + 1)
        return [(step, seat) for step in phase.steps for seat in (players if step.each else (0,))]

    def _menu_of(self, phase: Phase) -> Callable[[], Menu]:
        then = self._statements.of((phase.then,)) if phase.then else None
        for step in phase.steps:
            slots = [self.frame.slot(local) for local in step.locals]
            self._bodies[step] = _Body(slots, self._statements.of(step.body), then if step.each else None)
        nobody_moves = None
        if phase.then and then:
            nobody_moves = Instance(_nobody_moves(phase.head, phase.then), ())
            self._goings_on[phase.head] = Instance(replace(nobody_moves.step, notes=ir.Notes(label=("going on",))), ())
            self._bodies[nobody_moves.step] = _Body([], then, None)

        items = self._seated(phase)
        depends_on = {step: self._depends_on(step) for step in phase.steps}
        for item in items:
            self._offers[item] = self.frame.remembering(depends_on[item[0]], self._offer_of(*item))
        offers = [self._offers[item] for item in items]
        # Most moments offer just what some earlier moment did, and can share its menu.
        menus: dict[tuple[Offer, ...], Menu] = {}

        def menu() -> Menu:
            offered = tuple([offer() for offer in offers])
            found = menus.get(offered)
            if found is None:
                if len(menus) > _MOST_MENUS:
                    menus.clear()
                found = menus[offered] = menu_of(phase, dict(zip(items, offered, strict=True)), nobody_moves)
            return found

        return self.frame.remembering(set[int]().union(*depends_on.values()), menu)

    def _depends_on(self, step: Step) -> set[int]:
        arguments = effects.locals_read(step.head).intersection(step.phase.parameters)
        slots = self.frame.slots_of(effects.reads(step.head)) | set(map(self.frame.slot, arguments))
        return slots | {SPENT} if step.once else slots

    def _offer_of(self, step: Step, seat: int) -> Callable[[], Offer]:
        slots, closures = self.frame.slots, self.closures
        when, by, weight = (closures.of(part) if part else None for part in (step.when, step.by, step.weight))
        levels = [(self.frame.slot(p.local), closures.of(p.source)) for p in step.parameters]
        seat_slot = self.frame.slot(step.each) if step.each else None
        by_chance = step.kind is StepKind.CHANCE
        is_fixed = all(isinstance(parameter.source, ir.Const) for parameter in step.parameters)
        work = _WORK_FOR_AN_INSTANCE + closures.work_in((step.when, step.by, step.weight))
        fixed: list[tuple[tuple[Value, ...], int]] = []

        def offer() -> Offer:
            if seat_slot is not None:
                slots[seat_slot] = seat
            instances: list[Instance] = []
            faults: list[Fault] = []
            holds = False
            for arguments, copies in bindings(faults):
                if step.once and (step.name, arguments) in slots[SPENT]:
                    continue
                try:
                    if when and not when():
                        continue
                    holds = True
                    chances = weight() if weight else 1
                    if chances < 0:
                        raise Fault(f"the weight is {chances}, and cannot be below 0", (step.weight or step).span)
                    if chances:
                        instances.append(
                            Instance(step, arguments, by() if by else seat, chances * copies if by_chance else 1)
                        )
                except Fault as fault:
                    faults.append(fault)
            return Offer(tuple(instances), holds, max(faults, key=lambda f: not f.beyond) if faults else None)

        def bindings(faults: list[Fault]) -> Iterable[tuple[tuple[Value, ...], int]]:
            """Each choice of arguments, with the number of ways to draw it. It is bound when it is yielded."""
            if fixed:
                self.meter.spend(work * len(fixed), step.span)
                return bound(fixed, len(levels))
            found: list[tuple[tuple[Value, ...], int]] = [((), 1)]
            for slot_count, (_, source) in enumerate(levels):
                shorter, found = found, []
                for arguments, ways in bound(shorter, slot_count):
                    try:
                        items: Counter[Value] = Counter(source())
                        self.meter.spend(work * len(items), step.span)
                        found += [((*arguments, item), ways * copies) for item, copies in items.items()]
                    except Fault as fault:
                        faults.append(fault)
                    if len(found) > limits.VALUES:
                        faults.append(too_many(step.span))
                        return ()
            if is_fixed and levels:
                fixed.extend(found)
            return bound(found, len(levels)) if levels else found

        def bound(found: list[tuple[tuple[Value, ...], int]], count: int) -> Iterable[tuple[tuple[Value, ...], int]]:
            for binding in found:
                for at in range(count):
                    slots[levels[at][0]] = binding[0][at]
                yield binding

        return offer


def bindings_of(instance: Instance) -> dict[ir.Local, Value]:
    return dict(zip(instance.step.locals, (*instance.arguments, instance.player), strict=False))


@lru_cache(4096)  # So that two machines of one game have the same step.
def _nobody_moves(phase: ir.PhaseHead, then: ir.Go) -> Step:
    """Where all would pick at once and none can, play goes on as if by this rule."""
    notes = ir.Notes(label=("nobody has a move",))
    return Step("then", f"{phase.name}.then", then.span, StepKind.RULE, phase, body=(then,), notes=notes, implied=True)

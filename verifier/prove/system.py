"""A game as transitions between moments. Each rule is a transition of its own, so most moments are no positions.

A location is a phase, or the end. Nothing is written out until a claim asks for it.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from verifier.kernel import Unsupported
from verifier.model import effects, ir
from verifier.model.game import StepKind
from verifier.smt.assuming import Assuming
from verifier.smt.changes import StepChange
from verifier.smt.evaluate import narrowest
from verifier.smt.faults import Fault, Faults, fails, only_if
from verifier.smt.lower import Program
from verifier.smt.menu import Menu
from verifier.smt.program import Effect, Phase, Step
from verifier.smt.state import OVER, PHASE
from verifier.smt.substitution import Substitution, for_some, substitute
from verifier.smt.terms import T, Term, is_exact, low, parameters_in, values_of


class Transition:
    """Its terms may hold parameters. `step` is None for picks that are made at once, and for a phase's `then`."""

    def __init__(
        self,
        system: System,
        name: str,
        phase: int,
        step: Step | None,
        is_rule: bool,
        allowed: Callable[[], T],
        effect: Callable[[], Effect],
        known: Mapping[int, int] | None = None,
    ) -> None:
        """`known` are the contents of some slots before it, beside those that are fixed in its phase."""
        self.name, self.phase, self.step, self.is_rule = name, phase, step, is_rule
        self._system, self._terms, self._allowed, self._effect = system, system.terms, allowed, effect
        self._known = known or {}
        self._then_in: dict[int, Callable[[T], T]] = {}
        self._cases: dict[frozenset[tuple[int, int]], Transition] = {}

    @cached_property
    def allowed(self) -> T:
        return self._allowed()

    @cached_property
    def effect(self) -> Effect:
        return self._effect() if self.allowed != 0 else Effect({}, ())

    @property
    def faults(self) -> Faults:
        return self.effect.faults

    @cached_property
    def guard(self) -> T:
        """Whether it is allowed and can be carried out."""
        return self._terms.and_(self.allowed, self._terms.not_(fails(self._terms, self.effect.checks or self.faults)))

    @cached_property
    def after(self) -> Mapping[int, T]:
        """The slots that it changes, and those that are fixed in its phase."""
        return {**self._system.fixed[self.phase], **self._known, **self.effect.updates}

    @cached_property
    def then(self) -> Callable[[T], T]:
        """What a term is worth after it, in terms of the moment before."""
        return self._system.given(self.after, StepChange)

    def then_in(self, location: int) -> Callable[[T], T]:
        """The same, for use only where it leads to this one of its `targets`. Its other branches are left out."""
        if self.targets[location] == 1:
            return self.then
        if location not in self._then_in:
            there = Assuming(self._terms, self.targets[location])
            after = {slot: there(new) for slot, new in self.after.items()} | {PHASE: location}
            self._then_in[location] = self._system.given(after, StepChange)
        return self._then_in[location]

    @cached_property
    def destinations(self) -> Sequence[int]:
        """The locations to which it might lead, going by its `go`, `resume` and `end` alone."""
        system = self._system
        then = system.game.phases[self.phase].then
        if not self.step:
            assert then
            return [then.target.phase.number]
        found = {self.phase}
        for way in effects.exits(self.step.source.body):
            if isinstance(way, ir.Resume):
                found |= {stack[0] for stack in system.program.layout.stacks[self.phase] if stack}
            else:
                found.add(way.target.phase.number if isinstance(way, ir.Go) else OVER)
        return sorted(found)

    @cached_property
    def targets(self) -> Mapping[int, T]:
        """The locations to which it can lead, each with the condition under which it does."""
        conditions = {location: self._terms.equal(self.after[PHASE], location) for location in self.destinations}
        return {location: condition for location, condition in conditions.items() if condition != 0 and self.guard != 0}

    @cached_property
    def parameters(self) -> Sequence[Term]:
        if self.step:
            return [parameter for parameter in self.step.parameters if isinstance(parameter, Term)]
        return parameters_in([self.guard, *self.after.values(), *(fault.when for fault in self.faults)])

    def instances(self, most: int) -> list[tuple[int, ...]] | None:
        """All values of its parameters, unless they are more than `most`."""
        ranges = [values_of(parameter) for parameter in self.parameters]
        return list(itertools.product(*ranges)) if math.prod(map(len, ranges)) <= most else None

    def given(self, slots: Mapping[int, int]) -> Transition:
        """The same in shorter terms, for use only at moments with these contents of some slots.

        It tells whether the step fails, but not by which fault.
        """
        if not slots:
            return self
        if (key := frozenset(slots.items())) not in self._cases:
            put = self._system.given(slots)

            def effect() -> Effect:
                failing = self.effect.checks or self.faults
                updates = {slot: put(new) for slot, new in self.effect.updates.items()}
                return Effect(updates, [fault._replace(when=put(fault.when)) for fault in failing])

            head = (self._system, self.name, self.phase, self.step, self.is_rule)
            self._cases[key] = Transition(*head, lambda: put(self.allowed), effect, slots)
        return self._cases[key]

    def copy(self) -> tuple[Transition, T]:
        """The same with parameters of its own, and whether those differ from the original's."""
        terms = self._terms
        fresh = {old: terms.parameter(old.low, old.high) for old in self.parameters}
        renamed = Substitution(terms, fresh)

        def effect() -> Effect:
            updates = {slot: renamed(new) for slot, new in self.effect.updates.items()}
            return Effect(updates, [fault._replace(when=renamed(fault.when)) for fault in self.faults])

        head = (self._system, self.name, self.phase, self.step, self.is_rule)
        differ = terms.any(terms.not_(terms.equal(old, new)) for old, new in fresh.items())
        return Transition(*head, lambda: renamed(self.allowed), effect), differ


class System:
    def __init__(self, program: Program) -> None:
        self.program, self.terms, self.game = program, program.terms, program.game
        self.budget = program.terms.budget
        self.phases = sorted(program.layout.stacks)
        """Those to which some `go` leads."""
        self.locations = [*self.phases, OVER]
        self.fixed = {location: program.layout.fixed(location) for location in self.locations}
        if not all(is_exact(term) for term in program.start.updates.values()):
            raise Unsupported("its `start` is too costly to write out", self.game.start.span)
        self.start = [low(program.start.updates.get(slot, first)) for slot, first in enumerate(program.first)]
        self.number_type = narrowest(min(s.low for s in program.slots), max(s.high for s in program.slots))
        """One that every slot fits into."""
        self._menus: dict[int, Menu] = {}
        self.transitions = {location: list(self._transitions(location)) for location in self.phases}
        self.transitions[OVER] = []
        every = [transition for own in self.transitions.values() for transition in own]
        self.into = {location: [t for t in every if location in t.destinations] for location in self.locations}
        """For each location, the transitions that might lead there."""

    def name(self, location: int) -> str:
        return "the end" if location == OVER else self.game.phases[location].head.title

    def menu(self, phase: int) -> Menu:
        if phase not in self._menus:
            self._menus[phase] = Menu(self.terms, self.program.phases[phase], self.game.players)
        return self._menus[phase]

    @property
    def skipped(self) -> list[str]:
        """The lines that were too costly to write out."""
        spans = [*self.program.skipped, *(span for menu in self._menus.values() for span in menu.skipped)]
        return list(dict.fromkeys(f"{span.file}:{span.line}" for span in spans))

    def at_rest(self, location: int) -> T:
        return 1 if location == OVER else self.menu(location).at_rest

    def given(self, slots: Mapping[int, T], kind: type[Substitution] = Substitution) -> Substitution:
        """What terms are worth with these contents of some slots."""
        state = self.program.state
        values = {term: new for slot, new in slots.items() if isinstance(term := state[slot], Term)}
        return kind(self.terms, values)

    def for_some(self, condition: T, most: int) -> T | None:
        """Whether a condition holds for some values of its parameters. None if they have more than `most`."""
        parameters = parameters_in([condition])
        if math.prod(len(values_of(parameter)) for parameter in parameters) > most:
            return None
        return for_some(self.terms, condition, parameters)

    def renamed(self, roots: Sequence[T]) -> list[T]:
        """The terms with parameters of their own."""
        fresh = {old: self.terms.parameter(old.low, old.high) for old in parameters_in(roots)}
        return substitute(self.terms, roots, fresh)

    def _transitions(self, number: int) -> Iterator[Transition]:
        phase, name = self.program.phases[number], self.name(number)

        def of(step: Step) -> Transition:
            head = (f"{name}.{step.source.name}", number, step, step.source.kind is StepKind.RULE)
            return Transition(self, *head, lambda: self.menu(number).allows(step), lambda: step.effect)

        yield from (of(step) for step in phase.steps if not step.seat)
        if phase.source.then:
            picks = _Picks(self, phase)
            yield Transition(self, f"{name}.then", number, None, True, picks.nobody_moves, lambda: phase.then)
            yield Transition(self, f"the picks in {name}", number, None, False, picks.allowed, picks.effect)


class _Picks:
    """All who have a move pick one at the same time."""

    def __init__(self, system: System, phase: Phase) -> None:
        self._system, self._terms, self._phase = system, system.terms, phase
        self._seats = [[step for step in phase.steps if step.seat == seat + 1] for seat in range(system.game.players)]

    @property
    def _menu(self) -> Menu:
        return self._system.menu(self._phase.source.head.number)

    @cached_property
    def _taken(self) -> dict[Step, T]:
        terms, taken = self._terms, dict[Step, T]()
        for steps in self._seats:
            pick = terms.parameter(0, max(len(steps) - 1, 0))
            taken |= {step: terms.and_(terms.equal(pick, at), self._menu.allows(step)) for at, step in enumerate(steps)}
        return taken

    def nobody_moves(self) -> T:
        return self._menu.nobody_moves

    def allowed(self) -> T:
        terms = self._terms
        has_a_move = [terms.any(map(self._menu.applies, steps)) for steps in self._seats]
        picks = [terms.any(self._taken[step] for step in steps) for steps in self._seats]
        return terms.and_(terms.any(has_a_move), *map(terms.implies, has_a_move, picks))

    def effect(self) -> Effect:
        system, terms, phase = self._system, self._terms, self._phase
        now: dict[int, T] = {}
        faults: list[Fault] = []
        for effect, is_taken in (*((step.effect, taken) for step, taken in self._taken.items()), (phase.then, 1)):
            so_far = system.given(now)
            faults += only_if(terms, is_taken, [fault._replace(when=so_far(fault.when)) for fault in effect.faults])
            for slot, value in effect.updates.items():
                old = now.get(slot, phase.fixed.get(slot, system.program.state[slot]))
                now[slot] = terms.if_(is_taken, so_far(value), old)
        return Effect(now, faults)

"""A game as transitions between moments. Each rule is a transition of its own, so most moments are no positions."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.model.game import StepKind
from verifier.smt.faults import Fault, Faults, fails, only_if
from verifier.smt.lower import Program
from verifier.smt.menu import Menu
from verifier.smt.program import Effect, Phase, Step
from verifier.smt.state import OVER, PHASE
from verifier.smt.terms import T, Term, high, low, parameters_in


@dataclass(frozen=True, eq=False)
class Transition:
    """Its terms may hold parameters. `step` is None for picks that are made at once, and for a phase's `then`."""

    name: str
    phase: int
    step: Step | None
    is_rule: bool
    allowed: T
    faults: Faults
    guard: T
    """Whether it is allowed and can be carried out."""
    after: Mapping[int, T]
    """The slots that it changes, and those that are fixed in its phase."""


class System:
    def __init__(self, program: Program) -> None:
        self.program, self.terms, self.game = program, program.terms, program.game
        self.menus = {
            number: Menu(self.terms, program.phases[number], self.game.players)
            for number in sorted(program.layout.stacks)
        }
        self.locations = [*self.menus, OVER]
        """The phases to which some `go` leads, and the end."""
        self.fixed = {location: program.layout.fixed(location) for location in self.locations}
        self.start = [low(program.start.updates.get(slot, first)) for slot, first in enumerate(program.first)]
        self.transitions = {location: list(self._transitions(location)) for location in self.menus}
        self.transitions[OVER] = []
        self.into: defaultdict[int, list[tuple[Transition, T]]] = defaultdict(list)
        """For each location, the transitions that might lead there, each with the condition under which it does."""
        for own in self.transitions.values():
            for transition in own:
                for location, condition in self.targets(transition).items():
                    self.into[location].append((transition, condition))

    def name(self, location: int) -> str:
        return "the end" if location == OVER else self.game.phases[location].head.name

    def at_rest(self, location: int) -> T:
        return 1 if location == OVER else self.menus[location].at_rest

    def targets(self, transition: Transition) -> dict[int, T]:
        within_reach = sorted({transition.phase, OVER, *self.program.layout.onward[transition.phase]})
        conditions = {location: self.terms.equal(transition.after[PHASE], location) for location in within_reach}
        return {location: condition for location, condition in conditions.items() if condition != 0}

    def given(self, slots: Mapping[int, T], roots: Sequence[T]) -> list[T]:
        """The terms, with these contents of some slots."""
        state = self.program.state
        values = {term: new for slot, new in slots.items() if isinstance(term := state[slot], Term)}
        return self.terms.substitute(roots, values)

    def for_some(self, condition: T, most: int) -> T | None:
        """Whether a condition holds for some values of its parameters. None if they have more than `most`."""
        parameters = parameters_in([condition])
        if math.prod(high(parameter) - low(parameter) + 1 for parameter in parameters) > most:
            return None
        return self.terms.any_merged(row[0] for row in self.terms.instances([condition], parameters))

    def copy(self, transition: Transition) -> tuple[Transition, T]:
        """The same with parameters of its own, and whether those differ from the original's."""
        terms, after = self.terms, transition.after
        roots = [transition.allowed, transition.guard, *after.values(), *(fault.when for fault in transition.faults)]
        own = [p.index for p in transition.step.parameters if isinstance(p.index, Term)] if transition.step else []
        fresh = {old: terms.parameter(old.low, old.high) for old in (*own, *parameters_in(roots))}
        allowed, guard, *rest = terms.substitute(roots, fresh)
        faults = [f._replace(when=when) for f, when in zip(transition.faults, rest[len(after) :], strict=True)]
        head = (transition.name, transition.phase, transition.step, transition.is_rule)
        differ = terms.any(terms.not_(terms.equal(old, new)) for old, new in fresh.items())
        return Transition(*head, allowed, faults, guard, dict(zip(after, rest, strict=False))), differ

    def _transitions(self, number: int) -> Iterator[Transition]:
        terms, phase, menu = self.terms, self.program.phases[number], self.menus[number]

        def transition(name: str, step: Step | None, is_rule: bool, allowed: T, effect: Effect) -> Iterator[Transition]:
            if allowed != 0:
                guard = terms.and_(allowed, terms.not_(fails(terms, effect.faults)))
                after = {**phase.fixed, **effect.updates}
                yield Transition(name, number, step, is_rule, allowed, effect.faults, guard, after)

        for step in (step for step in phase.steps if not step.seat):
            allowed = terms.and_(menu.applies(step), step.offered)
            name = f"{self.name(number)}.{step.source.name}"
            yield from transition(name, step, step.source.kind is StepKind.RULE, allowed, step.effect)
        if phase.then:
            yield from transition(f"{self.name(number)}.then", None, True, menu.nobody_moves, phase.then)
            yield from transition(f"the picks in {self.name(number)}", None, False, *self._picks(phase, menu))

    def _picks(self, phase: Phase, menu: Menu) -> tuple[T, Effect]:
        terms, state = self.terms, self.program.state
        now: dict[int, T] = {}
        faults: list[Fault] = []

        def carry_out(effect: Effect, condition: T) -> None:
            new = self.given(now, [*effect.updates.values(), *(fault.when for fault in effect.faults)])
            own = [f._replace(when=when) for f, when in zip(effect.faults, new[len(effect.updates) :], strict=True)]
            faults.extend(only_if(terms, condition, own))
            for slot, value in zip(effect.updates, new, strict=False):
                now[slot] = terms.if_(condition, value, now.get(slot, phase.fixed.get(slot, state[slot])))

        allowed = [terms.any(menu.applies(step) for step in phase.steps if step.seat)]
        for seat in range(1, self.game.players + 1):
            own_steps = [step for step in phase.steps if step.seat == seat]
            pick = terms.parameter(0, max(len(own_steps) - 1, 0))
            taken = [terms.and_(terms.equal(pick, at), menu.applies(s), s.offered) for at, s in enumerate(own_steps)]
            allowed.append(terms.implies(terms.any(map(menu.applies, own_steps)), terms.any(taken)))
            for step, is_taken in zip(own_steps, taken, strict=True):
                carry_out(step.effect, is_taken)
        assert phase.then
        carry_out(phase.then, 1)
        return terms.all(allowed), Effect(now, faults)

"""That play gets somewhere, by a ranking: each moment has a rank, and steps lower it until play is there.

A ranking is a list of stages. A stage gives some moments of a location a rank, which is a row of numbers that are
compared in order. A game has finitely many moments, so ranks cannot fall for ever. This module says what must be ruled
out for a ranking to be right. It is trusted, and whatever suggests the stages is not.

All of it takes for granted that no play stops at a gap or an error. A play that passes an `open` bound counts as there.
"""

from __future__ import annotations

import enum
import graphlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from verifier.errors import InternalError
from verifier.model.game import StepKind
from verifier.model.types import is_seat
from verifier.prove.hazards import Hazard
from verifier.prove.system import System, Transition
from verifier.smt.state import OVER
from verifier.smt.substitution import substitute
from verifier.smt.terms import Op, T, Term, high, low, parameters_in, values_of


class Plays(enum.Enum):
    """Which plays must get there."""

    OF_RULES = enum.auto()
    """Every run of rules."""
    SOME = enum.auto()
    """From every moment, at least one."""
    ALMOST_ALL = enum.auto()
    """Whatever the players do, with probability 1: every move lowers the rank, and so does some outcome of chance."""


class Way(NamedTuple):
    """A step that lowers the rank: by one of some `instances`, which are values of its parameters, or else by all.

    With a `sign`, one of the instances meets that condition, and every one that does so lowers the rank. It is far
    shorter to say that of each instance than what it does to the rank.
    """

    transition: Transition
    instances: Sequence[Sequence[int]] | None
    sign: T | None = None


@dataclass(frozen=True, eq=False)
class Stage:
    """Where there is a choice of steps, one of the `ways` lowers the rank. Without any, every step does."""

    location: int
    where: T
    rank: Sequence[T]
    ways: Sequence[Way] | None = None


class Aim:
    """`is_there` says for each location whether a moment is where the plays must get."""

    def __init__(self, system: System, plays: Plays, is_there: Mapping[int, T]) -> None:
        self.system, self.plays, self.is_there, self._terms = system, plays, is_there, system.terms

    def counts(self, transition: Transition) -> bool:
        return transition.is_rule or self.plays is not Plays.OF_RULES

    def is_choice(self, transition: Transition) -> bool:
        """Whether it is enough that one such step lowers the rank."""
        is_chance = transition.step is not None and transition.step.source.kind is StepKind.CHANCE
        return self.plays is Plays.SOME or (self.plays is Plays.ALMOST_ALL and is_chance)

    def usable(self, transition: Transition) -> T:
        """Where it applies. Where a rule stands beside a `must move`, only the move is a way on from that position."""
        terms, menu = self._terms, self.system.menu(transition.phase)
        if transition.step:
            applies = menu.applies(transition.step)
        else:
            applies = menu.nobody_moves if transition.is_rule else menu.at_rest
        return (
            terms.and_(applies, terms.not_(menu.at_rest))
            if transition.is_rule and self.plays is Plays.SOME
            else applies
        )

    def hazards(self, stages: Sequence[Stage]) -> Iterator[tuple[Stage | None, Hazard]]:
        """If none of these can happen, the plays get there."""
        terms = self._terms
        if parameters_in(term for stage in stages for term in (stage.where, *stage.rank)):
            raise InternalError("a rank depends on more than the moment")
        ways = [way for stage in stages for way in stage.ways or ()]
        conditions = (*(stage.where for stage in stages), *(way.sign or 0 for way in ways))
        if any(low(each) < 0 or high(each) > 1 for each in conditions):
            raise InternalError("a ranking has a number in place of a condition")
        for step, instances, _ in ways:
            pairs = (pair for values in instances or () for pair in zip(step.parameters, values, strict=True))
            if any(value not in values_of(parameter) for parameter, value in pairs):
                raise InternalError("a ranking names a step that does not exist")
        for location in self.system.locations:
            ranked = terms.any(stage.where for stage in stages if stage.location == location and location != OVER)
            if (when := terms.and_(self.is_under_way(location), terms.not_(ranked))) != 0:
                yield None, Hazard(location, when, "no way on is known")
        for stage in stages:
            # A moment that is in several stages has the lowest of their ranks, and only that has to fall.
            lower = (each for each in stages if each.location == stage.location and _is_lower(each.rank, stage.rank))
            own = replace(stage, where=terms.and_(stage.where, *(terms.not_(each.where) for each in lower)))
            yield from ((stage, hazard) for hazard in self.against(own, stages))

    def is_under_way(self, location: int) -> T:
        """Whether play has yet to get there, and does not stop here."""
        terms, menu = self._terms, None if location == OVER else self.system.menu(location)
        goes_on = terms.and_(menu.sound, terms.not_(menu.gap)) if menu else 1
        return terms.and_(goes_on, terms.not_(self.is_there[location]))

    def against(self, stage: Stage, stages: Sequence[Stage]) -> Iterator[Hazard]:
        """The ways in which the rank might not fall from a stage."""
        terms, seats = self._terms, self._seats_in(stage.where)
        here = self.system.given({**seats, **self.system.fixed[stage.location]})
        named = (terms.equal(self.system.program.state[slot], seat) for slot, seat in seats.items())
        rank = list(map(here, stage.rank))
        within = terms.and_(*named, here(stage.where), here(self.is_under_way(stage.location)))
        steps = [each for each in self.system.transitions[stage.location] if self.counts(each)]
        choices = [each for each in steps if stage.ways is not None and self.is_choice(each)]
        for step in (each.given(seats) for each in steps if each not in choices):
            if (when := terms.and_(within, step.guard, terms.not_(self._falls(step, rank, stages)))) != 0:
                yield Hazard(stage.location, when, f"`{step.name}` brings play no nearer to that")
        failures = [1 if self.plays is Plays.SOME else here(terms.any(map(self.usable, choices)))]
        for whole, instances, sign in (way for way in stage.ways or () if way.transition in choices):
            step = whole.given(seats)
            stalls = terms.and_(step.guard, terms.not_(self._falls(step, rank, stages)))
            if sign is not None:
                if (when := terms.and_(within, here(sign), stalls)) != 0:
                    yield Hazard(stage.location, when, f"`{step.name}` brings play no nearer to that")
                stalls = terms.not_(here(sign))
            fails = stalls if instances is None else terms.implies(step.allowed, stalls)
            each = [dict(zip(whole.parameters, values, strict=True)) for values in instances or ()] or [{}]
            cases = [case for binding in each for case in substitute(terms, [fails], binding)]
            failures.append(terms.implies(here(self.usable(whole)), terms.all(cases)))
        if stage.ways is not None and (when := terms.and_(within, *failures)) != 0:
            yield Hazard(stage.location, when, "no step is known to bring play nearer to that")

    def _seats_in(self, condition: T) -> dict[int, int]:
        """The slots of which it says that they name a certain player."""
        tests = (part.test for part in self._terms.parts(condition) if isinstance(part, Term) and part.test)
        return {
            subject.data: subject.low + mask.bit_length() - 1
            for subject, mask in tests
            if subject.op is Op.SLOT and mask.bit_count() == 1 and is_seat(self.system.program.slots[subject.data].type)
        }

    def _falls(self, step: Transition, rank: Sequence[T], stages: Sequence[Stage]) -> T:
        """Whether the step gets there, or leads to a moment with a lower rank."""
        terms = self._terms

        def lower(group: Sequence[Stage], at: int, is_whole: bool) -> T:
            """Into one of some stages whose ranks are the same so far. `is_whole` if they are all of their location."""
            groups: dict[T, list[Stage]] = {}
            for stage in group:
                groups.setdefault(stage.rank[at] if at < len(stage.rank) else 0, []).append(stage)
            options, is_whole = [], is_whole and len(groups) == 1
            for amount, own in groups.items():
                then = step.then_in(own[0].location)
                falls, stays = self.compared(then, amount, rank[at] if at < len(rank) else 0)
                if falls != 0:
                    # Every moment that play reaches is in some stage, unless it is there.
                    arrives = 1 if is_whole else then(terms.any(stage.where for stage in own))
                    options.append(terms.and_(falls, arrives))
                if stays != 0 and falls != 1 and any(at + 1 < len(s) for s in (rank, *(s.rank for s in own))):
                    options.append(terms.and_(stays, lower(own, at + 1, is_whole)))
            return terms.any(options)

        def into(location: int) -> T:
            ranked = lower([stage for stage in stages if stage.location == location], 0, True)
            if ranked == 1:
                return 1
            return terms.or_(ranked, step.then_in(location)(terms.not_(self.is_under_way(location))))

        return terms.all(terms.implies(leads_there, into(at)) for at, leads_there in self.targets(step).items())

    def compared(self, then: Callable[[T], T], amount: T, before: T) -> tuple[T, T]:
        """Whether an amount is lower after a step than some amount was before it, and whether it is no higher."""
        terms, change = self._terms, self._terms.subtract(then(amount), before)
        is_of_two = isinstance(change, Term) and change.op is Op.SUM and change.data in ((0, 1, -1), (0, -1, 1))
        if isinstance(change, Term) and is_of_two and all(isinstance(arg, Term) and arg.choices for arg in change.args):
            after, before = change.args[:: change.data[1]]  # To compare them takes no subtraction.
            return terms.less(after, before), terms.at_most(after, before)
        return terms.less(change, 0), terms.at_most(change, 0)

    def targets(self, step: Transition) -> Mapping[int, T]:
        return step.targets


def _is_lower(ours: Sequence[T], theirs: Sequence[T]) -> bool:
    """Whether it is so at every moment."""
    for a, b in itertools.zip_longest(ours, theirs, fillvalue=0):
        if a != b:
            return isinstance(a, int) and isinstance(b, int) and a < b
    return False


def end_of_the_game(system: System, plays: Plays) -> Aim:
    return Aim(system, plays, {location: int(location == OVER) for location in system.locations})


def rest_from_rules(system: System) -> Aim:
    aim = Aim(system, Plays.OF_RULES, {})
    applying = {at: [aim.usable(each) for each in own if each.is_rule] for at, own in system.transitions.items()}
    return Aim(system, Plays.OF_RULES, {at: system.terms.not_(system.terms.any(own)) for at, own in applying.items()})


def rules_might_go_round(system: System) -> bool:
    """Going by their `go`s alone."""
    onward = {at: {to for each in own if each.is_rule for to in each.targets} for at, own in system.transitions.items()}
    try:
        graphlib.TopologicalSorter(onward).prepare()
    except graphlib.CycleError:
        return True
    return False

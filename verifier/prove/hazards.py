"""Each check as conditions that no moment of play may meet. They err on one side only: too many, never too few."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.kernel import by_form
from verifier.model import effects, ir
from verifier.model.game import FindingKind, Property, PropertyKind, Step, StepKind
from verifier.model.values import Value, all_values, count_values
from verifier.prove.system import System, Transition
from verifier.smt.faults import Faults, ends_with, exclusive, fails
from verifier.smt.menu import Menu
from verifier.smt.program import Evaluation
from verifier.smt.state import OVER, PHASE
from verifier.smt.terms import T
from verifier.smt.unknowns import is_bounded

Bound = Mapping[ir.Local, Value]

MOST_CASES = 400
"""Cases of properties that are put to Z3 for one size."""
_MOST_KEPT = 64
_SHOWN_WHERE_TRUE = (PropertyKind.NEVER, PropertyKind.POSSIBLE)
"""A play settles these by making their condition true, so Z3 has to rule that out."""


@dataclass(frozen=True, eq=False)
class Hazard:
    """`when` must be false at this location, for all values of its parameters. `words` say what it would mean.

    If there is a `wider` condition, ruling that out will do, and is likely to be easier.
    """

    location: int
    when: T
    words: str
    wider: T | None = None
    steps: tuple[Step, ...] = ()
    """Those that a finding there would name."""
    twin: Callable[[T], T] | None = None
    """If it speaks of a second moment of play in the same location: what a term is worth in that one."""
    may_be_tested_for: bool = False
    """Whether the steps that lead here are likely to test for just this, as a body does before it waits."""


def of_finding(system: System, kind: FindingKind) -> list[Hazard]:
    gather = {
        FindingKind.GAP: _gaps,
        FindingKind.CONFLICT: _conflicts,
        FindingKind.OPEN_CHOICE: _open_choices,
        FindingKind.CONTESTED: _contests,
        FindingKind.IMPOSSIBLE: _impossible,
    }[kind]
    locations = (at for at in system.phases if by_form.might_show(system.game.phases[at], kind))
    return [hazard for location in locations for hazard in gather(system, location) if hazard.when != 0]


def beyond_limits(system: System) -> list[Hazard]:
    """Passing an `open` bound. Nothing can be proved of a game that might."""
    if not system.program.might_pass_a_limit:
        return []
    terms, words = system.terms, "play goes beyond an `open` bound"
    found = [Hazard(location, menu.beyond, words) for location, menu in _menus(system)]
    for location, own in system.transitions.items():
        found += [Hazard(location, terms.and_(t.allowed, ends_with(terms, t.faults, True)), words) for t in own]
        found += [
            Hazard(location, terms.and_(acts, ends_with(terms, f, True)), words) for acts, f in _looks(system, location)
        ]
    return [hazard for hazard in found if hazard.when != 0]


def _menus(system: System) -> Iterator[tuple[int, Menu]]:
    return ((location, system.menu(location)) for location in system.phases)


def _gaps(system: System, location: int) -> Iterator[Hazard]:
    waits = bool(system.game.phases[location].head.within)
    yield Hazard(location, system.menu(location).gap, "nothing applies", may_be_tested_for=waits)


def _impossible(system: System, location: int) -> Iterator[Hazard]:
    terms = system.terms
    for step, failing in system.menu(location).failing.items():
        yield Hazard(location, failing, f"nobody can tell whether `{step.source.name}` applies", steps=(step.source,))
    for transition in system.transitions[location]:
        steps = (transition.step.source,) if transition.step else ()
        faults = transition.faults if transition.step else exclusive(terms, transition.faults)
        if transition.effect.checks and not any(fault.beyond for fault in faults):
            faults = transition.effect.checks
        for fault in (fault for fault in faults if not fault.beyond):
            when = terms.and_(transition.allowed, fault.when)
            yield Hazard(location, when, f"`{transition.name}` fails at `{fault.span.text}`", steps=steps)
    yield from blindness(system, location)


def _looks(system: System, location: int) -> Iterator[tuple[T, Faults]]:
    """The ways in which a `seen by` can fail, each with whether anybody looks."""
    if location == OVER:
        return
    menu, steps = system.menu(location), system.program.phases[location].steps
    acts = system.terms.any(menu.applies(step) for step in steps if step.source.by or step.source.each)
    for audience in system.game.audiences if acts != 0 else ():
        for player, key in itertools.product(range(1, system.game.players + 1), audience.variable.keys):
            if faults := system.program.sees(audience, player, key, location).faults:
                yield acts, faults


def blindness(system: System, location: int) -> Iterator[Hazard]:
    terms = system.terms
    when = terms.any(terms.and_(acts, fails(terms, faults)) for acts, faults in _looks(system, location))
    if when != 0:
        yield Hazard(location, when, "a `seen by` cannot be worked out")


def _contests(system: System, location: int) -> Iterator[Hazard]:
    terms, menu = system.terms, system.menu(location)
    steps = [s for s in system.program.phases[location].steps if s.source.kind is not StepKind.RULE and not s.seat]
    for a, b in itertools.combinations_with_replacement(steps, 2):
        if a is b or StepKind.MUST_MOVE not in (a.source.kind, b.source.kind):
            allowed, player = system.renamed([menu.allows(b), b.head.player])
            differ = terms.not_(terms.equal(a.head.player, player))
            when = terms.and_(differ, menu.allows(a), allowed)
            yield Hazard(
                location,
                when,
                f"`{a.source.name}` and `{b.source.name}` are open to different actors",
                steps=(a.source, b.source),
            )


def _conflicts(system: System, location: int) -> Iterator[Hazard]:
    terms, menu = system.terms, system.menu(location)
    for a, b in itertools.combinations([own for own in system.transitions[location] if own.step], 2):
        assert a.step and b.step
        both = terms.and_(menu.applies(a.step), menu.applies(b.step))
        names = f"`{a.step.source.name}` and `{b.step.source.name}`"
        if both != 0 and a.is_rule and b.is_rule:
            yield Hazard(
                location,
                _order_matters(system, a, b),
                f"the order of {names} matters",
                both,
                (a.step.source, b.step.source),
            )
        elif StepKind.MUST_MOVE in (a.step.source.kind, b.step.source.kind):
            yield Hazard(location, both, f"{names} both apply", steps=(a.step.source, b.step.source))


def _open_choices(system: System, location: int) -> Iterator[Hazard]:
    terms = system.terms
    for rule in system.transitions[location]:
        if rule.is_rule and rule.step and rule.step.instances > 1:
            other, differ = rule.copy()
            several = terms.and_(differ, rule.allowed, other.allowed)
            when = terms.and_(differ, _order_matters(system, rule, other))
            yield Hazard(
                location,
                when,
                f"`{rule.step.source.name}` can happen in ways that end differently",
                several,
                (rule.step.source,),
            )


def _order_matters(system: System, a: Transition, b: Transition) -> T:
    """Whether both apply, and "this one, then the other if it still applies" does not surely end alike both ways."""
    terms, state = system.terms, system.program.state
    slots = sorted({*a.after, *b.after})

    def in_turn(first: Transition, second: Transition) -> tuple[T, dict[int, T]]:
        assert second.step
        allowed, guard, *after = list(map(first.then, [second.allowed, second.guard, *second.after.values()]))
        stays = terms.equal(first.after[PHASE], first.phase)
        follows = terms.and_(stays, allowed)
        # A rule that is written outside phases could still apply in the next one. That is not followed.
        label = second.step.source.label
        homes = [p.head.number for p in system.game.phases if any(step.label == label for step in p.steps)]
        elsewhere = terms.any(terms.equal(first.after[PHASE], home) for home in homes if home != first.phase)
        clean = terms.and_(first.guard, terms.not_(elsewhere), terms.implies(follows, guard))
        later = dict(zip(second.after, after, strict=True))
        between = {slot: first.after.get(slot, state[slot]) for slot in slots}
        return clean, {slot: terms.if_(follows, later.get(slot, value), value) for slot, value in between.items()}

    (clean, one), (also_clean, other) = in_turn(a, b), in_turn(b, a)
    same = {slot: terms.equal(one[slot], other[slot]) for slot in slots}
    same_winners = [same[slot] for slot in system.program.layout.winners.slots if slot in same]
    over = terms.and_(terms.equal(one[PHASE], OVER), same[PHASE], *same_winners)
    alike = terms.and_(clean, also_clean, terms.or_(over, terms.all(same.values())))
    return terms.and_(a.allowed, b.allowed, terms.not_(alike))


# ---- Properties, and what play reaches


def readings(system: System, claim: Property, case: Sequence[Value]) -> Iterator[tuple[int, T, Evaluation]]:
    """Wherever a property is judged: the location, the condition under which it is, and what it is worth."""
    program = system.program
    if not claim.scopes:
        bound = dict(zip(claim.parameters, case, strict=True))
        for location in system.locations:
            yield location, system.at_rest(location), program.read(claim.condition, bound, location)
    for scope in (scope for scope in claim.scopes if scope.phase.number in system.phases):
        location = scope.phase.number
        if scope.step is None:
            yield location, system.at_rest(location), program.read_in_scope(claim, case, scope)
        for step in (step for step in program.phases[location].steps if step.source is scope.step):
            judged = system.menu(location).allows(step)
            yield location, judged, program.read_in_scope(claim, case, scope, step)


def parts_of(system: System, claim: Property, reading: Evaluation) -> list[T]:
    """Conditions that together say that a `never` or a `possible` is false, or another property true, with no error."""
    terms, value = system.terms, reading.value
    wanted = terms.not_(value) if claim.kind in _SHOWN_WHERE_TRUE else value
    return [terms.not_(fails(terms, reading.faults)), *system.terms.parts(wanted)]


def of_property(system: System, claim: Property, case: Sequence[Value], name: str) -> list[Hazard]:
    """That it is broken; for a `possible`, that it comes true. An error in it counts as well.

    For an `always possible`, that its condition is not yet true where it is judged.
    """
    terms = system.terms
    words = f"`{name}` {'is true' if claim.kind in _SHOWN_WHERE_TRUE else 'does not hold'}"
    found = (
        Hazard(location, terms.and_(judged, terms.not_(terms.all(parts_of(system, claim, reading)))), words)
        for location, judged, reading in readings(system, claim, case)
    )
    return [hazard for hazard in found if hazard.when != 0]


def errors_in(system: System, claim: Property, case: Sequence[Value], name: str) -> list[Hazard]:
    terms = system.terms
    found = (
        Hazard(location, terms.and_(judged, fails(terms, reading.faults)), f"`{name}` cannot be worked out")
        for location, judged, reading in readings(system, claim, case)
    )
    return [hazard for hazard in found if hazard.when != 0]


def bindings(claim: Property, case: Sequence[Value]) -> list[Bound] | None:
    """A case of an `always possible` with every choice of the arguments that it keeps. None if those are too many."""
    kept = [local for local in claim.seen if local in effects.locals_read(claim.condition)]
    if not all(is_bounded(local.type) for local in kept):
        return None
    if not 0 < math.prod(count_values(local.type) for local in kept) <= _MOST_KEPT:
        return None
    choices = itertools.product(*(all_values(local.type) for local in kept))
    return [dict(zip((*claim.parameters, *kept), (*case, *choice), strict=True)) for choice in choices]


def at_the_end(system: System, claim: Property, bound: Bound, name: str, only_errors: bool = False) -> list[Hazard]:
    """That its condition has an error in a position, or is false in a finished game."""
    terms, found = system.terms, []
    for location in system.locations:
        reading = system.program.read(claim.condition, bound, location)
        must_hold = location == OVER and not only_errors
        amiss = terms.or_(fails(terms, reading.faults), terms.not_(reading.value) if must_hold else 0)
        words = f"`{name}` {'is false at the end' if must_hold else 'cannot be worked out'}"
        found.append(Hazard(location, terms.and_(system.at_rest(location), amiss), words))
    return [hazard for hazard in found if hazard.when != 0]


def by_way_of(system: System, step: Step, statement: ir.Statement, locations: Collection[int]) -> list[Hazard]:
    """That a step carries out this statement, and then leaves play in one of these locations. It is no `by each`."""
    assert not step.each
    terms, found = system.terms, []
    for transition in system.transitions.get(step.phase.number, ()):
        if transition.step and transition.step.source is step:
            arrives = terms.any(when for location, when in transition.targets.items() if location in locations)
            passes = system.program.comes_to(transition.step, statement) if arrives != 0 else 0
            words = f"`{transition.name}` gets there by way of `{statement.span.text}`"
            found.append(Hazard(transition.phase, terms.and_(transition.guard, arrives, passes), words))
    return [hazard for hazard in found if hazard.when != 0]


def reaching(system: System, what: str, name: str) -> list[Hazard]:
    """That play reaches a `phase`, a `step` or the `scope` of a property."""
    terms, found = system.terms, []
    for location, menu in _menus(system):
        steps = system.program.phases[location].steps
        if what == "phase":
            when: T = int(system.name(location) == name)
        elif what == "step":
            when = terms.any(
                menu.applies(step) for step in steps if step.source.label == name and not step.source.implied
            )
        else:
            scopes = [s for claim in system.game.properties if claim.name == name for s in claim.scopes]
            when = terms.or_(
                *(menu.at_rest for scope in scopes if scope.phase.number == location and not scope.step),
                *(menu.applies(step) for scope in scopes for step in steps if step.source is scope.step),
            )
        found += [Hazard(location, when, f"play reaches `{name}`")] * (when != 0)
    return found

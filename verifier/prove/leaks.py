"""That no two positions look alike to the player to move and offer different moves: as hazards about two moments.

The second moment has the first one's slots wherever the player sees them, and any other contents elsewhere.
"""

from __future__ import annotations

from collections.abc import Iterator

from verifier.model import effects
from verifier.model import types as ty
from verifier.model.game import StepKind
from verifier.prove import hazards
from verifier.prove.hazards import Hazard
from verifier.prove.system import System
from verifier.smt.layout import Form
from verifier.smt.program import Step
from verifier.smt.substitution import Substitution
from verifier.smt.terms import Op, T, Term, high, low, values_of


def of_leaks(system: System) -> list[Hazard]:
    found: list[Hazard] = []
    for location in system.phases:
        steps = system.program.phases[location].steps
        moves = [step for step in steps if step.source.by or step.source.each]
        found += hazards.blindness(system, location)
        if moves and any(map(_may_differ, steps)):
            for player in range(1, system.game.players + 1):
                found += _for_player(system, location, player, moves)
    return [hazard for hazard in found if hazard.when != 0]


def _may_differ(step: Step) -> bool:
    source = step.source
    head = (*(parameter.source for parameter in source.parameters), source.when, source.by, source.weight)
    return effects.reads_secret(head) or (source.once and source.kind is StepKind.RULE)


def _for_player(system: System, location: int, player: int, moves: list[Step]) -> Iterator[Hazard]:
    terms, menu = system.terms, system.menu(location)
    twin, sees_the_same = _twin(system, location, player)
    own = {step: terms.and_(menu.allows(step), terms.equal(step.head.player, player)) for step in moves}
    # The moves are the same if each in the first moment is one in the second, since the two can change places.
    has_a_move = twin(terms.any(system.renamed(list(own.values()))))
    for step, allowed in own.items():
        # Where the player has a move, the menu is sound.
        offered = terms.and_(menu.allows_if_sound(step), terms.equal(step.head.player, player))
        is_lost = terms.and_(allowed, terms.not_(twin(offered)))
        if is_lost != 0 and not _is_plainly_kept(system, step, player, offered, twin):
            words = f"player {player} cannot tell whether `{step.source.name}` is allowed"
            yield Hazard(
                location, terms.and_(is_lost, has_a_move, sees_the_same), words, steps=(step.source,), twin=twin
            )


def _is_plainly_kept(system: System, step: Step, player: int, offered: T, twin: Substitution) -> bool:
    """Whether the same condition offers it in both moments, once the slot that says who moves names this player."""
    mover = step.head.player
    if twin(offered) == offered:
        return True
    if not (isinstance(mover, Term) and mover.op is Op.SLOT and player in values_of(mover)):
        return False
    in_their_turn = system.given({mover.data: player})
    return in_their_turn(offered) == in_their_turn(twin(offered))


def _twin(system: System, location: int, player: int) -> tuple[Substitution, T]:
    """What a term is worth in the second moment, and that the player sees the same places in both."""
    terms, program = system.terms, system.program
    layout, state = program.layout, program.state

    def free(slot: int) -> T:
        return terms.parameter(low(state[slot]), high(state[slot]))

    rules = [flags for step, flags in layout.spent.items() if step.kind is StepKind.RULE]
    unseen = [
        *(slot for frame in layout.later for slot in frame.slots),
        *(s for flags in rules for s in flags.values()),
    ]
    contents = {slot: free(slot) for slot in unseen if slot not in system.fixed[location]}
    audiences, seen, alike = {each.variable: each for each in system.game.audiences}, [], []
    for variable in (variable for variable in layout.places if variable.secret):
        for key, place in layout.places[variable].items():
            seen.append(program.sees(audiences[variable], player, key, location).value if variable in audiences else 0)
            sizes = (
                [
                    [slot for at in slots if isinstance(state[slot := place.first + at], Term)]
                    for slots in _sizes(place.form, 0)
                ]
                if variable in audiences and audiences[variable].size_shows
                else []
            )
            contents |= {s: terms.if_(seen[-1], state[s], free(s)) for s in place.slots if [s] not in sizes}
            for slots in sizes:
                alike.append(terms.equal(*(terms.sum(own.get(s, state[s]) for s in slots) for own in (contents, {}))))
    twin = system.given(contents)
    return twin, terms.all([*alike, *(terms.equal(sees, twin(sees)) for sees in seen)])


def _sizes(form: Form, first: int) -> Iterator[list[int]]:
    """For each collection whose size shows in a hidden value, the slots that add up to that."""
    if isinstance(form.type, ty.CollectionType):
        yield [first + run.start for _, run in form.runs()] if form.type.kind == "pile" else [first]
    elif isinstance(form.type, ty.MaybeType | ty.RecordType):
        for part, run in form.runs():
            yield from _sizes(part, first + run.start)

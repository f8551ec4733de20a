"""The formulas and the interpreter share no evaluation code. At every moment visited, they must say the same."""

import random

import pytest

import verifier
from tests.generated.games import make_game
from tests.support import DICEBRIDGE, DREAM_SCHOOL, SMALL_EXAMPLES, one_in, write
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model.game import StepKind
from verifier.prove.slots import Slots
from verifier.smt.evaluate import Evaluator
from verifier.smt.lower import Program
from verifier.smt.menu import Menu


def first_fault(values, faults):
    return next(((fault.span, fault.beyond) for fault in faults if values(fault.when)), None)


def carried_out(effects, numbers):
    for effect, binding in effects:
        values = Evaluator(numbers, binding)
        fault = first_fault(values, effect.faults)
        assert bool(first_fault(values, effect.checks or effect.faults)) == bool(fault)
        if fault:
            return fault
        numbers = [values(effect.updates.get(slot, old)) for slot, old in enumerate(numbers)]
    return numbers


def outcome(work):
    try:
        return work()
    except Fault as fault:
        return fault.span, fault.beyond


def agree(game, moments, rng):
    machine, program = Machine(game), Program(game)
    slots, menus = (
        Slots(machine, program.layout),
        [Menu(program.terms, phase, game.players) for phase in program.phases],
    )
    assert carried_out([(program.start, {})], program.first) == outcome(lambda: slots.of(machine.start()))
    if program.start.faults:
        return
    claims = [
        (c, dict(zip(c.parameters, case, strict=True))) for c in game.properties if not c.scopes for case in c.cases
    ]
    readings = [program.read(claim.condition, bound) for claim, bound in claims]
    waiting, seen = [machine.start()], set()
    while waiting and len(seen) < moments:
        moment = waiting.pop(-1 if rng.random() < 0.9 else rng.randrange(len(waiting)))
        if moment in seen:
            continue
        seen.add(moment)
        numbers, menu = slots.of(moment), machine.menu(moment)
        here = Evaluator(numbers)
        assert slots.moment(numbers) == moment
        assert all(numbers[slot] == value for slot, value in program.layout.fixed(moment[0]).items())
        for (claim, bound), reading in zip(claims, readings, strict=True):
            expected = outcome(lambda: machine.evaluate(claim.condition, moment, bound))  # noqa: B023
            assert (first_fault(here, reading.faults) or here(reading.value)) == expected
        if not menu.phase:
            continue
        phase, ours = program.phases[moment[0]], menus[moment[0]]
        assert (here(ours.sound), here(ours.at_rest)) == (not menu.faults, menu.is_position)
        found = {}
        for step in (step for step in phase.steps if here(ours.applies(step))):
            for indexes in step.indexes():
                values = Evaluator(numbers, step.binding(indexes))
                if values(ours.allows(step)):
                    key = (step.source, step.arguments(indexes), values(step.head.player), values(step.head.weight))
                    found[key] = (step.effect, step.binding(indexes))
        if here(ours.nobody_moves):
            found[tuple(menu.rules[0])] = (phase.then, {})
        assert set(found) == set(menu.rules + menu.moves)
        choices = [*menu.choices(), *zip(menu.rules)] if menu.moves else list(zip(menu.rules))
        for choice in rng.sample(choices, min(len(choices), 6)):
            effects = [found[instance] for instance in choice]
            effects += [(phase.then, {})] if phase.source.then and choice[0].step.kind is StepKind.MOVE else []
            expected = outcome(lambda: slots.of(machine.apply(moment, choice)))  # noqa: B023
            assert carried_out(effects, numbers) == expected
            if isinstance(expected, list):
                waiting.append(slots.moment(expected))


@pytest.mark.parametrize("seeds", [range(35), pytest.param(range(35, 1500), marks=pytest.mark.slow)], ids=str)
def test_generated_games(tmp_path, seeds):
    for seed in seeds:
        print(seed)
        agree(verifier.load(write(tmp_path, make_game(random.Random(seed)).text)), 40, random.Random(0))


@pytest.mark.parametrize("path", one_in(4, [DICEBRIDGE, DREAM_SCHOOL, *SMALL_EXAMPLES]), ids=lambda p: p.stem)
def test_shipped_games(path):
    agree(verifier.load(path), 150, random.Random(0))


def test_the_flags_of_once_match_the_instances_after_a_def_in_a_source_is_given_up(tmp_path):
    text = """game "G"
players 1
state wide: 0..50000 = 1
def few(n: 0..50000): set of 1..3 = {k % 3 + 1 for k in 1..n}
start turn
phase turn:
  move a by 1 when size(few(wide)) > 0: end with no winner
  move b(k in few(2)) by 1 once: wide = k
"""
    program = Program(verifier.load(write(tmp_path, text)))
    costly, once = program.phases[0].steps
    assert costly.head and program.skipped
    assert list(map(once.arguments, once.indexes())) == list(program.layout.spent[once.source]) == [(2,), (3,)]

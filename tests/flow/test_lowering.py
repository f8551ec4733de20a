"""Lowered bodies do what their statements say, and every engine agrees on them."""

import random

import pytest
from hypothesis import given, settings

import verifier
from tests.explore import agreement
from tests.flow.by_hand import ByHand, Circling, Option
from tests.generated.flow import flow_games, make_flow_game
from tests.prove.against_search import compare
from tests.prove.budgets import budgets
from tests.smt import test_agreement as formulas
from tests.support import write
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, RESUMES, WINNERS
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.operations import Fault
from verifier.native import model


def load(folder, seed):
    return verifier.load(write(folder, make_flow_game(random.Random(seed)).text, f"{seed}.rules"))


def option(instance):
    return Option(instance.step.name, instance.arguments, instance.player, instance.weight)


def table(machine, moment):
    places = (slots for variable, slots in machine.frame.places.items() if not variable.internal)
    return [moment[slots.start : slots.stop] for slots in places]


def is_inside(machine, moment):
    return moment[PHASE] != OVER and machine.game.phases[moment[PHASE]].head.within is not None


def until_it_waits(machine, moment, choice):
    moment = machine.apply(moment, choice)
    for _ in range(2000):
        menu = machine.menu(moment)
        if menu.faults:
            raise menu.faults[0][1]
        name = menu.forced[0].step.name if menu.forced else "some_step"
        if not is_inside(machine, moment) or (name.isidentifier() and name != "then"):
            return moment
        moment = machine.apply(moment, menu.forced)
    raise Circling


def outcome(work, *arguments):
    try:
        return work(*arguments)
    except StopIteration:
        return None
    except (Fault, Circling) as error:
        return type(error)


def any_choice(menu, rng):
    return rng.choice([*menu.choices(), *zip(menu.rules)] if menu.moves else list(zip(menu.rules)))


def follow_body(machine, moment, instance, rng):
    """Gives the moment after the whole body, or None if play stops in it, and how often it has waited."""
    by_hand, choice, sent = ByHand(machine, moment), (instance,), None
    arguments = dict(zip(instance.step.phase.parameters, moment[ARGUMENTS:], strict=False))
    body = by_hand.body(instance.step.written, arguments | bindings_of(instance))
    for waits in range(60):
        moment, expected = outcome(until_it_waits, machine, moment, choice), outcome(body.send, sent)
        if isinstance(expected, type) or isinstance(moment, type):
            # By hand, a `when` that has an error always stops play, even where its outcome could not matter.
            assert moment is expected or expected is Fault
            break
        assert table(machine, moment) == table(machine, by_hand.moment)
        if expected is None:
            standing = [PHASE, RESUMES, WINNERS, *range(ARGUMENTS, ARGUMENTS + machine.frame.argument_slots)]
            assert [moment[slot] for slot in standing] == [by_hand.moment[slot] for slot in standing]
            hidden = [
                slots
                for variable, slots in machine.frame.places.items()
                if variable.internal and not is_memory(machine, variable)
            ]
            assert all(moment[slot] == machine.frame.blank[slot] for slots in hidden for slot in slots)
            return moment, waits
        menu = machine.menu(moment)
        assert is_inside(machine, moment) and set(map(option, menu.moves + menu.rules)) == expected
        if not expected:
            break
        choice = any_choice(menu, rng)
        sent = list(map(option, choice)) if menu.simultaneous else option(choice[0])
    return None, waits


def is_memory(machine, variable):
    """Of what has happened `once`."""
    return any(
        step.span == variable.span and not phase.head.within for phase in machine.game.phases for step in phase.steps
    )


def agree_with_the_manual(game, rng, plays=6):
    """Gives the number of waits that were compared."""
    machine, compared = Machine(game), 0
    for _ in range(plays):
        moment = outcome(machine.start)
        for _ in range(25):
            if not isinstance(moment, tuple) or not ((menu := machine.menu(moment)).moves or menu.rules):
                break
            choice = any_choice(menu, rng)
            if choice[0].step.written is None or menu.simultaneous:
                moment = outcome(machine.apply, moment, choice)
            else:
                moment, waits = follow_body(machine, moment, choice[0], rng)
                compared += waits
    return compared


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 300), marks=pytest.mark.slow)], ids=str)
def test_lowered_bodies_do_what_the_manual_says(tmp_path, seeds):
    compared = 0
    for seed in seeds:
        print(seed)
        compared += agree_with_the_manual(load(tmp_path, seed), random.Random(seed))
    assert compared > 20 * len(seeds)


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 60), marks=pytest.mark.slow)], ids=str)
def test_the_formulas_agree_with_the_interpreter(tmp_path, seeds):
    for seed in seeds:
        print(seed)
        formulas.agree(load(tmp_path, seed), 60, random.Random(0))


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 30), marks=pytest.mark.slow)], ids=str)
def test_compiled_search_agrees_with_the_interpreter(tmp_path, monkeypatch, seeds):
    monkeypatch.setattr(model, "_LONGEST_OPTIMISED", 0)
    for seed in seeds:
        print(seed)
        agreement.agree(load(tmp_path, seed), 600)


@pytest.mark.slow
@settings(max_examples=20)
@given(game=flow_games())
def test_z3_never_contradicts_search(tmp_path_factory, game):
    with budgets(moments=600, scale=0.1):
        compare(write(tmp_path_factory.mktemp("game"), game.text))

"""The verbs move the cards that a referee moves by hand, with the same odds, and every engine agrees on them."""

import random
from collections import Counter

import pytest

import verifier
from tests.explore import agreement
from tests.generated.components import PLACES, Impossible, Table, card_game
from tests.smt import test_agreement as formulas
from tests.support import write
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model.components import pieces_in
from verifier.native import model


def load(folder, seed):
    return verifier.load(write(folder, card_game(seed).text, f"{seed}.rules"))


def at_rest(machine, moment):
    while (menu := machine.menu(moment)).forced:
        moment = machine.apply(moment, menu.forced)
    assert not menu.faults
    return moment, menu


def check_table(machine, moment, table):
    (box,) = machine.game.components
    found = {
        variable.name + "".join(f"[{seat}]" for seat in key): list(pieces_in(moment[slot], variable.type))
        for variable in box.places
        for key, slot in zip(variable.keys, machine.frame.places[variable], strict=True)
    }
    assert found["row"] == table.cards("row")
    assert {place: sorted(cards) for place, cards in found.items()} == {p: sorted(table.cards(p)) for p in PLACES}
    assert Counter(card for cards in found.values() for card in cards) == Counter(box.pieces)
    (score,) = (moment[slots[0]] for variable, slots in machine.frame.places.items() if variable.name == "score")
    assert score == table.score


def follow(machine, moment, instance, by_hand, rng):
    """Gives the moment after the move, or None if it is impossible, and the number of waits on the way."""
    sent = None
    for waits in range(1000):
        try:
            expected = by_hand.send(sent)
        except StopIteration:
            return at_rest(machine, machine.apply(moment, (instance,)))[0], waits
        except Impossible:
            with pytest.raises(Fault):
                at_rest(machine, machine.apply(moment, (instance,)))
            return None, waits
        moment, menu = at_rest(machine, machine.apply(moment, (instance,)))
        offered = [(each.arguments[0], None if each.player else each.weight) for each in menu.moves]
        assert sorted(offered) == sorted(expected.items())
        instance = rng.choice(menu.moves)
        sent = instance.arguments[0]
    raise AssertionError("the move does not end")


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 150), marks=pytest.mark.slow)], ids=str)
def test_the_verbs_do_what_the_manual_says(tmp_path, seeds):
    compared = 0
    for seed in seeds:
        game, machine, rng = card_game(seed), Machine(load(tmp_path, seed)), random.Random(seed)
        print(game.text)
        for _ in range(8):
            moment, table = machine.start(), Table(game)
            for _ in range(15):
                instance = rng.choice([each for each in machine.menu(moment).moves if each.step.name != "stop"])
                moment, waits = follow(machine, moment, instance, game.moves[instance.step.name](table), rng)
                compared += waits
                if moment is None:
                    break
                check_table(machine, moment, table)
    assert compared > 20 * len(seeds)


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 25), marks=pytest.mark.slow)], ids=str)
def test_the_formulas_agree_with_the_interpreter(tmp_path, seeds):
    for seed in seeds:
        print(seed)
        formulas.agree(load(tmp_path, seed), 60, random.Random(0))


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 20), marks=pytest.mark.slow)], ids=str)
def test_compiled_search_agrees_with_the_interpreter(tmp_path, monkeypatch, seeds):
    monkeypatch.setattr(model, "_LONGEST_OPTIMISED", 0)
    for seed in seeds:
        print(seed)
        agreement.agree(load(tmp_path, seed), 600)

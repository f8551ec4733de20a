"""The interpreter, C and Z3 agree on generated games that use each library."""

import random

import pytest

import verifier
from tests.explore import agreement
from tests.generated.libraries import PARTS, make_game
from tests.prove.against_search import compare
from tests.prove.budgets import budgets
from tests.smt import test_agreement as formulas
from tests.support import write
from verifier.native import model
from verifier.syntax import libraries


def test_every_library_is_generated():
    assert set(PARTS) == set(libraries.names())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("library", PARTS)
def test_the_engines_agree(tmp_path, monkeypatch, library, seed):
    monkeypatch.setattr(model, "_LONGEST_OPTIMISED", 0)
    generated = make_game(rng := random.Random(f"{library} {seed}"), library)
    game = verifier.load(write(tmp_path, generated.text))
    agreement.agree(game, 600)
    if generated.has_formulas:
        formulas.agree(game, 40, rng)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["cards.standard", "cards.tricks", "dice", "sowing"])
def test_z3_never_contradicts_search(tmp_path, library):
    with budgets(moments=600, scale=0.1):
        tally = compare(write(tmp_path, make_game(random.Random(library), library).text))
    assert any(by_z3 != "undecided" for _, _, by_z3 in tally)

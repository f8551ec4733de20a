"""The interpreter, C and Z3 agree on every built-in of boards."""

import random

import pytest

import verifier
from tests.explore import agreement
from tests.generated import boards
from tests.native.test_steps import play_side_by_side
from tests.smt import test_agreement as formulas
from tests.support import write


def test_a_generated_game(tmp_path):
    game = verifier.load(write(tmp_path, boards.make_game(random.Random(1), "grid 2 by 3 with diagonals")))
    play_side_by_side(game, 60)


@pytest.mark.slow
@pytest.mark.parametrize("board", boards.BOARDS)
def test_every_built_in_on_each_shape(tmp_path, board):
    rng = random.Random(board)
    sets = rng.sample(boards.sets_on(board), len(boards.sets_on(board)))
    game = verifier.load(write(tmp_path, boards.make_game(rng, board, sets)))
    agreement.agree(game, 300)
    if board not in boards.GROWING:  # There, a set has too many possible spaces to be written out.
        sets = [each for each in sets if "longest_road" not in each]
        formulas.agree(verifier.load(write(tmp_path, boards.make_game(rng, board, sets))), 15, rng)

import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL


@pytest.mark.parametrize(("path", "title"), [(DICEBRIDGE, "Dicebridge"), (DREAM_SCHOOL, "Dream School")])
def test_the_defaults_are_for_two_players(path, title):
    game = verifier.load(path)
    assert (game.title, game.players) == (title, 2)

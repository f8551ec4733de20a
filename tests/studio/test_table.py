"""The table without a browser: what each seat is shown, and what can be kept of a play."""

import itertools
import random

import pytest

from tests.studio.games import DUEL, PETS
from tests.support import ROOT, ruleproof, write
from verifier.interpreter import words
from verifier.interpreter.secrets import UMPIRE, Visibility, sizes
from verifier.studio.answers import keeping, playing
from verifier.studio.answers.bookmarks import Bookmark, replayed
from verifier.studio.answers.desk import Desk
from verifier.studio.answers.table import table_of
from verifier.studio.folder import Folder
from verifier.studio.messages.games import Setup
from verifier.studio.messages.play import KeepExample, Play, Seating


def turns_of(path, most):
    """A random game, as someone sees it who sees everything. Each turn comes with its table and its moment."""
    desk, dice = Desk(Folder(path.parent), print), random.Random(1)
    seating = Seating(Setup(path.name, "now", None, {}, {}, []), [], False)
    table = table_of(desk.load(seating.setup).variants[0].game)
    turn = playing.play(Play(seating, Bookmark(seed=1).packed(), UMPIRE, "look", ""), desk)
    for _ in range(most):
        yield turn, table, replayed(table, Bookmark.unpacked(turn.bookmark).play)[0].moment
        if turn.waits_for == "nothing":
            return
        action, move = ("take", dice.choice(turn.moves).call) if turn.moves else ("go on", "")
        turn = playing.play(Play(seating, turn.bookmark, UMPIRE, action, move), desk)


def with_secrets_swapped(machine, moment, seat):
    """Moments that the seat must not be able to tell from this one."""
    sees = Visibility(machine).sees
    hidden = [p for p in words.places(machine) if p.variable.secret and not sees(moment, seat, p.variable, p.key)]
    for one, other in itertools.pairwise(hidden):
        a, b, type_ = moment[one.slot], moment[other.slot], one.variable.type
        if one.variable is other.variable and a != b and sizes(a, type_) == sizes(b, type_):
            swapped = list(moment)
            swapped[one.slot], swapped[other.slot] = b, a
            yield type(moment)(swapped)


@pytest.mark.parametrize(
    "game",
    [
        PETS.replace("players 2", "players 3"),
        pytest.param("spec/dream-school/dream-school.rules", marks=pytest.mark.slow),
        pytest.param("examples/games/hearts.rules", marks=pytest.mark.slow),
    ],
    ids=["pets", "dream-school", "hearts"],
)
def test_the_table_looks_the_same_whatever_a_seat_cannot_see(game, tmp_path):
    compared = 0
    for _, table, moment in turns_of(write(tmp_path, game) if "\n" in game else ROOT / game, 24):
        for seat in range(table.game.players + 1):
            for other in itertools.islice(with_secrets_swapped(table.machine, moment, seat), 2):
                assert table.scene(other, seat)[0] == table.scene(moment, seat)[0]
                assert table.scene(other, UMPIRE)[0] != table.scene(moment, UMPIRE)[0]
                compared += 1
    assert compared > 3


def test_a_procedure_shows_only_what_its_author_has_named_and_its_moments_can_be_kept(tmp_path):
    path, titles = write(tmp_path, DUEL), set()
    for turn, _, _ in turns_of(path, 10):
        titles |= {area.title or area.rows[0].cells[0].heading for area in turn.scene.areas}
        kept = keeping.keep(
            KeepExample(Setup(path.name, "now", None, {}, {}, []), turn.bookmark), Desk(Folder(tmp_path), print)
        )
        assert ruleproof("check", write(tmp_path, kept.after, "kept.rules")).code == 0
    assert turn.waits_for == "nothing"
    assert titles == {"Points", "Bet in start"}


def test_cards_that_have_no_view_are_laid_out_by_the_page_with_like_ones_in_a_stack(tmp_path):
    rules = """game "Coins"
players 1
type Coin = copper | gold
components Coin:
  state supply: bag = [9 of copper, 2 of gold]
start turn(first_player)
phase turn(player: Player):
  move stop by player:
    end with winner player
"""
    turn, _, _ = next(turns_of(write(tmp_path, rules), 1))
    (supply,) = turn.scene.areas
    assert turn.scene.picture is None
    assert [(item.text, item.copies) for item in supply.rows[0].cells[0].items] == [("copper", 9), *[("gold", 1)] * 2]

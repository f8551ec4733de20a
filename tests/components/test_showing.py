"""Components in pictures, in the words of the book, in the editor and in a new game."""

import pytest

import verifier
from tests.book.printing import document, prose
from tests.book.test_rulebooks import code_in
from tests.editing import test_names as names
from tests.generated.components import card_game
from tests.support import ruleproof, write
from verifier.book.pictures.scenes import Scenes
from verifier.editing import completing
from verifier.interpreter.machine import Machine
from verifier.model.manual import ShapeKind
from verifier.syntax.formatting import formatted

TABLE = """game "Table"
players 2
type Card = cat | dog | owl

components Card:
  secret deck: pile = [5 of cat]
  secret hand[p: Player]: bag = if p == 1 then [cat, dog] else [owl] seen by p
  state heap: bag = [15 of dog]
  state top: Card?

start turn

phase turn:
  move take by 1:
    draw 2 or fewer to hand[1]
    draw to top
    choose give(cards in 1..2 of hand[1]) by 1
    put cards into heap
    shuffle heap into deck
    end with no winner
"""


@pytest.mark.parametrize(("viewer", "faces", "backs"), [(1, ["cat", "dog"], 1), (2, ["owl"], 2), (0, [], 3)])
def test_places_draw_themselves_for_the_eyes_of_one_player(tmp_path, viewer, faces, backs):
    machine = Machine(verifier.load(write(tmp_path, TABLE)))
    marks = Scenes(machine).position(machine.start(), viewer)
    cards = [mark for mark in marks if mark.kind is ShapeKind.CARD]
    assert sorted(card.text for card in cards if not card.face_down) == sorted(["5", *faces, *["dog"] * 13])
    assert sum(card.face_down for card in cards) == backs and "+2" in {mark.text for mark in marks}


def test_the_book_says_each_verb_as_one_deed(tmp_path):
    text = prose(document(tmp_path, TABLE))
    assert "23 cards" in text
    assert "Draw 2 cards (or as many as there are) from the deck to the hand of Player 1." in text
    assert "Draw a card from the deck to the top." in text and "Shuffle the heap into the deck." in text


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_a_generated_game_has_a_book_a_layout_and_names(tmp_path, seed):
    text = card_game(seed).text
    assert formatted("game.rules", text.replace(" into ", "  into ")) == formatted("game.rules", text)
    assert code_in(document(tmp_path, text)) == []
    before = verifier.explore(path := write(tmp_path, text), max_positions=40)
    assert names.rename_everything(path) > 10
    assert verifier.explore(path, max_positions=40).by_depth == before.by_depth


def test_completion_knows_what_was_drawn(tmp_path):
    workspace, path, at = names.marked(tmp_path, TABLE.replace("draw to top", "draw to top as shown\n    put $"))
    assert {"shown", "heap"} <= {each.word for each in completing.complete(workspace, path, at)}


def test_the_template_with_hands_is_fully_proved(tmp_path):
    assert ruleproof("new", tmp_path / "battle", "--template", "hands").code == 0
    assert {result.verdict for result in verifier.check(tmp_path / "battle", engine="search").results} == {"proved"}

"""Boards in pictures, in `play`, in the words of the book, and in the editor."""

import random

import pytest

import verifier
from tests.book.printing import document, prose
from tests.editing import test_names as names
from tests.generated import boards
from tests.support import ruleproof, write
from verifier.book.pictures.scenes import Scenes
from verifier.editing import completing, describing
from verifier.editing.renaming import Refused, rename
from verifier.editing.workspace import Workspace
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.syntax import tree as t
from verifier.syntax.formatting import formatted

RACE = """game "Race"
players 2
setting side: 3..5 = 3
turns of player

board Square: grid side by side with diagonals without {b2}
table Square:
  | name | bonus |
  | c3   | 2     |
board Field: track 6 looping with lanes of 1 starting at 1, 4
type Piece = (owner: Player, kind: king | knight)
state board[s: Square]: Piece? = if s == a1 then Piece(1, king) else if s == c3 then Piece(2, knight) else none
secret mine[s: Square]: bool = s == a3 seen by 2
state at[p: Player]: Field? = route(p)[1]
history past of board up to 9

start turn
phase turn:
  move step(s in holding(board, owner = player), to in neighbours(s, forwards(player))):
    board[to] = board[s]
    board[s] = none
    at[player] = ahead(at[player], to.row, player)
    remember past
    if to.bonus != none or to in edge(north) or repeats(past) > 1:
      end with winner player
    else:
      pass the turn
"""


def marks(path, play="", viewer=0):
    game = Playthrough(Machine(verifier.load(path)))
    game.follow_written([play] if play else [])
    return Scenes(game.machine).position(game.moment, viewer)


def lying_on(scene, piece):
    """The space under the middle of a piece."""
    cells = [m for m in scene if m.kind == "cell" and abs(m.x - piece.x) < 7 and abs(m.y - piece.y) < 7]
    return [each.type.members[each.value] for cell in cells for each in cell.subjects]


def test_each_piece_is_drawn_on_its_space_in_the_colour_of_its_seat(tmp_path):
    scene = marks(write(tmp_path, RACE), "step(a1, a2)")
    drawn = {(m.colour, m.text, *lying_on(scene, m)) for m in scene if m.kind == "token"}
    assert drawn == {("red", "king", "a2"), ("blue", "knight", "c3"), ("red", "1", "3"), ("blue", "2", "4")}
    assert sum(m.kind == "cell" for m in scene) == len({(m.x, m.y) for m in scene if m.kind == "cell"}) == 8 + 8


def test_a_secret_is_drawn_only_for_those_who_see_it(tmp_path):
    path = write(tmp_path, RACE)
    scene = marks(path, viewer=2)
    (only,) = set(scene) - set(marks(path, viewer=1))
    assert lying_on(scene, only) == ["a3"]


def test_a_view_of_the_authors_takes_the_place_of_the_board(tmp_path):
    assert len(marks(write(tmp_path, RACE + "view:\n  cell at 0, 0\n"))) == 1


def test_a_table_places_the_spaces(tmp_path):
    table = "table Field:\n  | field | x | y |\n  | 1 | 500 | 0 |\n  | 2 | 0 | 0 |\n  | 3 | 0 | 1000 |\n"
    text = f'game "G"\nplayers 1\nboard Field: track 3\n{table}start a\nphase a:\n  rule r: end with no winner'
    scene = Scenes(machine := Machine(verifier.load(write(tmp_path, text)))).position(machine.start(), 0)
    assert [(m.x, m.y) for m in scene if m.kind == "cell"] == [(14, 0), (0, 0), (0, 28)]


@pytest.mark.parametrize("board", ["hexagon 2", "map joined by roads", "growing hexagons up to 2"])
def test_a_move_adds_a_piece_to_the_picture(tmp_path, board):
    game = Playthrough(Machine(verifier.load(write(tmp_path, boards.make_game(random.Random(0), board, ["mine"])))))
    scenes, before = Scenes(game.machine), game.moment
    game.take(game.options()[0])
    new = set(scenes.position(game.moment, 0)) - set(scenes.position(before, 0))
    assert "red" in {mark.colour for mark in new}


def test_play_shows_a_grid_and_hides_a_secret(tmp_path):
    out = ruleproof("play", write(tmp_path, RACE), typed="quit\n").out
    assert "    3   .   . 2kn\n    2   .       .\n    1 1ki   .   .\n        a   b   c\n" in out
    assert "1ki is Piece(1, king), 2kn is Piece(2, knight)" in out
    assert "  mine:\n    3 ? ? ?\n" in out


def test_the_book_says_what_was_written(tmp_path):
    text = prose(document(tmp_path, RACE))
    assert "the squares with a piece whose owner is " in text
    assert "one step from square S towards " in text
    assert "the number of times that this position has been remembered is more than 1" in text


@pytest.mark.slow
def test_the_template_with_a_board_is_fully_proved_and_has_its_gap_as_written(tmp_path):
    assert ruleproof("new", tmp_path / "pond", "--template", "board").code == 0
    assert {result.verdict for result in verifier.check(tmp_path / "pond", engine="search").results} == {"proved"}
    assert [each.check for each in verifier.check(tmp_path / "pond", engine="search", as_written=True).failed] == [
        "gap"
    ]


def test_every_name_is_resolved_and_described(tmp_path):
    game = Workspace().analysis(write(tmp_path, RACE))
    written = {node.span for node in t.walk(game.parsed.declarations) if isinstance(node, t.Name)}
    resolved = {mention.name.span for mention in game.index.mentions if mention.keys}
    assert sorted(span.text for span in written - resolved) == ["name"]
    said = [each for m in game.index.mentions if m.keys for each in describing.describe(game.index, m.keys)]
    assert {"history past of board up to 9", "neighbours(spaces)"} <= {each.code for each in said}
    assert ("A space of the board Square.",) in {each.paragraphs for each in said}


def test_a_board_can_be_renamed_and_a_space_cannot(tmp_path):
    path = write(tmp_path, RACE)
    assert len(rename(Workspace(), path, RACE.index("Square"), "Tile")) == RACE.count("Square")
    assert len(rename(Workspace(), path, RACE.index("owner"), "side")) == 2
    with pytest.raises(Refused, match="built in"):
        rename(Workspace(), path, RACE.index("a1"), "corner")


def test_completion_offers_spaces_and_directions(tmp_path):
    workspace, path, at = names.marked(tmp_path, RACE.replace("edge(north)", "edge($)"))
    assert {"north", "a3", "diagonal", "ray"} <= {each.word for each in completing.complete(workspace, path, at)}


def test_the_formatter_lays_the_new_words_out():
    assert formatted("race.rules", RACE.replace("at 1, 4", "at 1 ,4").replace("Square: grid", "Square :grid")) == RACE

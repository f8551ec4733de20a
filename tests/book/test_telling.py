"""An example that has no sentence and no `shown as` is told as a player would tell it."""

import pytest

from tests.book.printing import loaded
from tests.support import write
from verifier.book import edition
from verifier.book.document import Box, Paragraph
from verifier.book.english import English
from verifier.book.narrator import Narrator
from verifier.errors import Source
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough

FAIR = """game "Fair"
players 2
turns of player
use cards.standard
board Square: grid 2 by 2
type Stall = 1..3
type Bean = mung | broad
type Piece = (owner: Player, rank: man | king)

components Bean:
  secret sack: pile = [8 of mung, broad]
  secret hand[p: Player]: bag seen by p
state stall[s: Stall]: 0..3 = 0
state piece[s: Square]: Piece?
state won[p: Player]: 0..3 = 0
state score[p: Player]: 0..3 = 0

start turn

phase turn:
  move slide(s: Square, to: Square)
  move step(s: Square, d: Direction)
  move give(bean: Bean, to: Player)
  move offer(bean: Bean, wanted: Bean)
  move plant(bean: Bean, s: Stall)
  move swap(a: Bean, b: Bean)
  move open(s: Stall)
  move fill_stall(s: Stall)
  move bid(amount: 1..3)
  move lead(card: Card)
  move wage
  move tithe(amount: 1..3)
  move take: draw to hand[player]
  move give_away: draw to hand[left_of(player)]
  move throw:
    roll 2 of 1..6 as dice
    roll 1..6 as pips
  move rest:
    pass the turn
    go dawn

phase dawn:
  chance weather(is_fine: bool): go turn

example "A rest":
  play rest
"""


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    return loaded(write(tmp_path_factory.mktemp("fair"), FAIR))


@pytest.fixture(scope="module")
def english(fair):
    return English(Machine(fair.variants[0].game))


@pytest.mark.parametrize(
    ("play", "words"),
    [
        ("slide(a1, b2)", "Player 1 slides from a1 to b2."),
        ("step(a1, north)", "Player 1 steps from a1 to the north."),
        ("give(mung, 2)", "Player 1 gives mung to Player 2."),
        ("offer(mung, broad)", "Player 1 offers mung (wanted: broad)."),
        ("plant(mung, 2)", "Player 1 plants mung (stall 2)."),
        ("swap(mung, broad)", "Player 1 swaps mung and broad."),
        ("open(2)", "Player 1 opens stall 2."),
        ("fill_stall(2)", "Player 1 fills stall 2."),
        ("bid(2)", "Player 1 bids 2."),
        ("lead(Card(clubs, 2))", "Player 1 leads the 2 of clubs."),
        ("wage", "Player 1 chooses \u201cwage\u201d."),
        ("tithe(2)", "Player 1 chooses \u201ctithe\u201d: 2."),
        ("take, draw(broad)", "A bean is drawn: broad."),
        ("give_away, draw(broad)", "A bean is drawn in secret."),
        ("throw, roll({3, 4})", "The dice are rolled: 3 and 4."),
        ("throw, roll({3, 4}), roll(5)", "A die is rolled: 5."),
    ],
)
def test_the_last_step_of_a_play_as_the_first_player_sees_it(fair, english, play, words):
    game = Playthrough(machine := Machine(fair.variants[0].game))
    game.follow(machine.game.read_play(Source("play", play)))
    last = next(event for event in reversed(game.events) if event.named)
    assert Narrator(machine, english).told(last.before, last.choice[0], 1) == words


def test_the_rows_of_a_table(fair, english):
    states, nouns = {each.name: each for each in fair.variants[0].game.variables}, english.nouns
    rows = [("stall", "2"), ("piece", "a1"), ("won", "Player 2"), ("score", "Player 2")]
    headings = [nouns.heading(states[name], [index]) for name, index in rows]
    assert headings == ["Stall 2", "Piece (a1)", "Won (Player 2)", "Score of Player 2"]
    assert nouns.value((2, 1), states["piece"].type) == "Player 2\u2019s king"
    assert nouns.value((0,) * 8 + (1,), states["hand"].type) == "8 \u00d7 mung and broad"


def test_a_turn_that_begins_with_chance_is_named_by_its_player(fair):
    (box,) = (block for block in edition.preview(fair).blocks if isinstance(block, Box) and block.title == "A rest")
    assert box.blocks[0] == Paragraph("Player 1 rests. It is Player 2\u2019s turn.")

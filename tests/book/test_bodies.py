"""Books and confirmed sentences for games with procedures, reactions and events."""

import pytest

from tests.book.printing import document, headings, prose, stale_after, under

DUEL = """
game "Duel"
players 3
turns of player anticlockwise
table Card:
  | name  | effect(p: Player): procedure                       |
  | mine  | do gain(p, 2)                                      |
  | thief | choose victim in others(p) by p; do rob(p, victim) |
state coins[p: Player]: 0..9 = 1

start:
  "Agree on who begins."
  choose first in Player
  player = first
  go turn

phase turn:
  move use(card: Card):
    "Use a card, unless it is doubted."
    if not doubted(player):
      do card.effect(player)
    pass the turn

procedure doubted(p: Player) returns bool:
  choose by any q in others(p) in order:
    move doubt when coins[q] > 0:
      "Anyone else may pay a coin to doubt it."
      coins[q] -= 1
      return true
  return false

procedure rob(p: Player, victim: Player):
  "The victim decides."
  choose by victim:
    move pay when coins[victim] > 0:
      coins[victim] -= 1
      do gain(p, 1)
    move refuse

event gain(p: Player, n: 1..2):
  coins[p] += n

rule rich after gain when coins[p] >= 5:
  "Whoever is rich wins at once."
  end with winner p
"""


def test_each_body_is_printed_as_it_is_written(tmp_path):
    book = document(tmp_path, DUEL)
    assert "Agree on who begins." in under(book, "Setting up")
    assert under(book, "Playing the game").split("\n\n")[:2] == [
        "\nTurns go anticlockwise.",
        "Use a card, unless it is doubted.",
    ]
    assert under(book, "Doubted").strip() == "Anyone else may pay a coin to doubt it."
    assert "The victim decides." in under(book, "Rob") and "the victim may pay" in under(book, "Rob")
    assert under(book, "Mine").strip() == "Carry out \u201cgain\u201d for you and 2."
    assert "Add that number to the coins" in under(book, "Glossary")
    assert "Whoever is rich wins at once." in under(book, "End of the game")


def test_a_plan_can_place_a_procedure_and_its_steps(tmp_path):
    book = document(tmp_path, DUEL + 'book:\n  chapter "All":\n    print turn.use, doubted.doubt\n    print rob\n')
    assert "unless it is doubted. Anyone else may pay" in under(book, "All") and "may pay" in under(book, "All")
    assert not {"Doubted", "Rob"} & set(headings(book))
    assert prose(book).partition("## Player aid")[0].count("Whoever is rich") == 1


def test_an_editor_sees_the_logic_of_a_body(tmp_path):
    text = prose(document(tmp_path, DUEL, literal=True))
    assert "If the result of \u201cdoubted\u201d for you is no, carry out \u201ceffect\u201d" in text
    assert "After \u201cgain\u201d: If your coins is at least 5" in text


@pytest.mark.parametrize(
    ("old", "new", "sentences"),
    [
        ("coins[q] > 0", "coins[q] > 1", {"Use", "Anyone"}),
        ("in order", "at random", {"Use"}),
        ("coins[victim] -= 1", "coins[victim] = 0", {"Use", "The"}),
        ("coins[p] >= 5", "coins[p] >= 6", {"Use", "The", "Whoever"}),
        ("after gain", "before gain", {"Use", "The"}),
        ("player = first", "player = left_of(first)", {"Agree"}),
        ("anticlockwise", "clockwise", {"Use"}),
        ("victim", "target", set()),
        ("doubted(", "questioned(", set()),
        ("coins[q] > 0", "1 <= coins[q]", set()),
    ],
)
def test_a_change_in_a_body_makes_its_sentences_stale(tmp_path, old, new, sentences):
    stale = stale_after(tmp_path, DUEL, DUEL.replace(old, new))
    assert {each.text.split()[0] for each in stale} == sentences
    assert all(each.changes for each in stale)


def test_components_are_listed_and_what_a_body_keeps_is_not(tmp_path):
    rules = """
    game "Keep"
    players 2
    turns of player
    type Suit = cups | coins
    type Card = (suit: Suit, rank: 1..3)
    type Gem = red | jade
    components Card:
      "There are two suits."
      secret deck: pile = Card
      secret hand[p: Player]: set seen by p
    components Gem:
      state bank: bag = [2 of red, jade]
    start turn
    phase turn:
      move take:
        "Draw a card, and you may win one back."
        draw 1 to hand[player] as card
        choose guess: bool
        if guess and card.rank == 3:
          end with winner player
        end with no winner
    example "A guess":
      play take, draw(Card(cups, 3)), guess(true)
    """
    text = prose(document(tmp_path, rules))
    assert "| 6 cards | 3 gems |" in text and "There are two suits." in text and "3 of cups" in text
    assert "in turn" not in text.lower() and "End of the game" not in text

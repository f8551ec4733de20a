"""What depends on the number of players is printed for each number."""

import pytest

from tests.support import ruleproof, write
from verifier.book.catalogue import catalogue
from verifier.book.player_counts import PlayerCounts

MARKET = """
game "Market"
  "Be the first to own {goal} crates."
players 2..5

def goal = if players == 2 then 8 else 6
def fee = if players < 4 then 1 else 2

table Good where from_players <= players:
  | name  | from_players | price       |
  | salt  | 2            | 3           |
  | silk  | 2            | players + 1 |
  | amber | 4            | 9           |

state coins[p: Player]: 0..9 = 9 - fee
state crates[p: Player]: 0..8 = 0

start turn(first_player)

phase turn(player: Player):
  move buy by player when coins[player] >= fee:
    coins[player] -= fee
  move sell(good: Good) by player when coins[player] + good.price <= 9:
    "Sell a good."
    coins[player] += good.price
  move leave by player:
    "Put {players} crates back. Then leave."
    end with no winner

example "Buying":
  play buy
  expect coins[1] == 7
"""


@pytest.fixture
def printed(tmp_path):
    def printed(rules, *flags):
        run = ruleproof("book", write(tmp_path, rules), "-o", tmp_path / "book.md", *flags)
        assert run.code == 0
        return (tmp_path / "book.md").read_text(encoding="utf-8").replace("\\", "") + run.err

    return printed


def test_sentences_logic_and_tables_give_each_value(printed):
    book = printed(MARKET)
    for words in (
        "For 2 to 5 players",
        "Be the first to own 8 (2 players) or 6 (3 to 5 players) crates.",
        "Take 1 (2 or 3 players) or 2 (4 or 5 players) from your coins.",
        "Put 2, 3, 4 or 5 (the number of players) crates back. Then leave.",
        "| Salt | 2 | 3 |",
        "| Silk | 2 | 3 (2 players), 4 (3 players), 5 (4 players) or 6 (5 players) |",
        "| Amber (4 or 5 players) | 4 | 9 |",
        "| Coins of each player | 8 (2 or 3 players) or 7 (4 or 5 players) |",
        "Buying (2 players)",
    ):
        assert words in book


def test_a_picture_says_for_how_many_it_is(printed):
    assert "Shown for 2 players." in printed(MARKET + "view:\n  token at 0, 0 showing coins[1]\n")


@pytest.mark.parametrize("flags", [("--set", "players=4"), ("--size", "four")])
def test_a_book_for_one_number_says_so(printed, flags):
    book = printed(MARKET + "size four on request: players = 4\n", *flags)
    assert "*For 4 players*" in book and "own 6 crates." in book and "players)" not in book


def test_a_number_for_which_the_game_cannot_be_set_up_is_left_out(printed):
    book = printed(MARKET + "require players != 3\n")
    assert "For 2, 4 or 5 players" in book and "8 (2 players) or 6 (4 or 5 players)" in book
    assert "The book is not for 3 players" in book


@pytest.mark.parametrize(
    ("for_two", "for_three", "both"),
    [
        ("Take the red cube.", "Take the dark blue cube.", "Take the red (2 players) or dark blue (3 players) cube."),
        (
            "Pay 2, then 1.",
            "Pay 3, then 4.",
            "Pay 2 or 3 (the number of players), then 1 (2 players) or 4 (3 players).",
        ),
        ("Use 1 and 2.", "Use 1, 2 and 3.", "With 2 players: Use 1 and 2. With 3 players: Use 1, 2 and 3."),
        ("Draw.", "Draw. Then pass.", "With 2 players: Draw. With 3 players: Draw. Then pass."),
        ("Draw a card.", "Draw a red card.", "With 2 players: Draw a card. With 3 players: Draw a red card."),
    ],
)
def test_texts_that_differ_in_more_than_a_word(for_two, for_three, both):
    assert PlayerCounts(catalogue("en"))._text({2: for_two, 3: for_three}) == both

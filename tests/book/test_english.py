import random
import re

import pytest

from tests.book.printing import document, prose, under
from tests.generated.games import make_game
from tests.support import one_in
from verifier.book import nouns

GAME = """
game "G"
players 3
type Tower = 1..4
type Colour = red | blue
type Die = (pips: 1..6, colour: Colour)
state height[t: Tower]: 0..9 = 0
state score[p: Player]: 0..9 = 0
state top[t: Tower]: Die?
state hand[p: Player]: set of Colour
secret deck: pile of Colour up to 2 = Colour
state dealer: Player = 1
state shielded[p: Player]: bool = false
def is_high(t: Tower) = height[t] > 2
  "tower {t} is high"
def beats(p: Player) = all(score[p] > score[q] + size(hand[q]) + height[1] for q in Player if q != p)
start turn(1)
phase turn(player: Player):
"""


def english(folder, step):
    return under(document(folder, f"{GAME}  {step}\n"), "(?:Playing the game|End of the game)").strip()


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("score[player] >= 3", "your score is at least 3"),
        ("not score[player] >= 3", "your score is less than 3"),
        ("score[left_of(player)] != 0", "the score of the player on your left is not 0"),
        ("top[1] == none or top[1].pips == 6", "the top of tower 1 is empty or the pips of the top of tower 1 is 6"),
        ("not (height[1] == 0 and dealer == player)", "the height of tower 1 is not 0 or the dealer is not you"),
        (
            "(red in hand[player] or shielded[player]) and size(deck) > 0",
            "(red is in your hand or you are shielded) and the number of colours in the deck is more than 0",
        ),
        ("any(is_high(t) for t in Tower)", "there is a tower such that that tower is high"),
        ("not any(height[t] == 0 for t in Tower)", "for every tower, the height of that tower is not 0"),
        ("min(8, height[1] + 1) > 2", "(the lower of 8 and (the height of tower 1 plus 1)) is more than 2"),
        ("max(1, 2, height[1]) > 2", "(the highest of 1, 2 and the height of tower 1) is more than 2"),
        ("max(hand[player]) == red", "the highest of the colours in your hand is red"),
        ("not is_high(2)", "it is not so that tower 2 is high"),
        (
            "(height[1] + 1) * 2 > height[2]",
            "(the height of tower 1 plus 1) times 2 is more than the height of tower 2",
        ),
        (
            "abs(height[1] - height[2]) == 1",
            "(the difference between the height of tower 1 and the height of tower 2) is 1",
        ),
    ],
)
def test_conditions(tmp_path, condition, words):
    assert english(tmp_path, f"move wait by player when {condition}") == f"If {words}, you may wait."


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (
            "must move build(t: Tower) by player when height[t] < 9: height[t] += 1",
            "You must build, choosing a tower, as long as the height of that tower is less than 9. "
            "Add 1 to the height of that tower.",
        ),
        (
            "chance draw(card from deck) seen by player: hand[player] += card",
            "Draw a card from the top of the deck. Add the card to your hand. This is seen by you.",
        ),
        ("chance roll(n: 1..6) weight n", "Chance decides a number from 1 to 6, with a weight of that number."),
        ("rule deal once: dealer = player", "You become the dealer. This happens only once here."),
        (
            "move fold by player: go turn(right_of(player))",
            "You may fold. The player on your right takes the next turn.",
        ),
        ("move rock by player", "You may make the move “rock”."),
        (
            "rule tie when score[1] == 9: end with no winner",
            "If the score of Player 1 is 9, the game ends with no winner.",
        ),
    ],
)
def test_steps(tmp_path, step, words):
    assert english(tmp_path, step) == words


@pytest.mark.parametrize(
    ("noun", "a", "many"),
    [
        ("knife", "a", "knives"),
        ("hour", "an", "hours"),
        ("unit", "a", "units"),
        ("die", "a", "dice"),
        ("pips", "a", "pips"),
    ],
)
def test_articles_and_plurals(noun, a, many):
    assert (nouns.one(noun), nouns.plural(noun)) == (f"{a} {noun}", many)


def test_a_def_never_takes_the_name_of_its_argument_for_a_variable_of_its_own(tmp_path):
    rules = GAME + "  move wait(p: Player) by player when ties(left_of(p))\n"
    rules += "def ties(p: Player) = any(score[q] == score[p] for q in Player)\n"
    assert "the score of player Q is the score of the player to the left of that player" in prose(
        document(tmp_path, rules)
    )


def test_a_long_def_is_named_and_explained_once(tmp_path):
    book = document(tmp_path, GAME + "  move wait by player when beats(player) and not beats(dealer)\n")
    assert "“beats” holds for you and “beats” does not hold for the dealer" in prose(book)
    assert under(book, "Glossary").count("is more than the score of player Q plus") == 1


_SWAPS = {" < ": " <= ", " == ": " != ", " and ": " or ", " >= ": " > ", "any(": "all(", "not ": ""}


@pytest.mark.parametrize(
    "seed", one_in(3, [*range(5), *(pytest.param(n, marks=pytest.mark.slow) for n in range(5, 60))])
)
def test_every_condition_is_in_the_english(tmp_path, seed):
    """A change to any one operator in the head of a generated step changes the words."""
    rules = make_game(random.Random(seed)).text
    before = prose(document(tmp_path, rules, literal=True))
    assert not re.search(r"[_\[\]{}=]|\bNone\b", re.sub(r"<!--.*?-->|!\[.*", "", before).replace("None if", ""))
    heads = re.finditer(r"^ *(move|must move|rule|chance) .* when (.*)", rules, re.MULTILINE)
    spots = [(head.start(2) + head[2].index(old), old) for head in heads for old in _SWAPS if old in head[2]]
    spots = [(at, old) for at, old in spots if "let " not in rules[rules.rfind("\n", 0, at) : at]]  # It may be unused.
    for at, old in random.Random(seed).sample(spots, min(len(spots), 4)):
        mutant = rules[:at] + _SWAPS[old] + rules[at + len(old) :]
        assert prose(document(tmp_path, mutant, literal=True)) != before, rules[at - 40 : at + 40]


def test_a_noun_before_a_placeholder_is_not_said_twice(tmp_path):
    words = english(tmp_path, "move wait(a: Tower, b: Tower) by player when is_high(a) and is_high(b)")
    assert words.endswith("as long as tower A is high and tower B is high.")

"""What the generated games leave out: secrets, indexes, `given`, and words that stay names."""

import pytest

import verifier
from tests.support import write

BOX = """game "It"
players 2
type Card = cat | dog | owl
components Card:
  secret deck[p: Player]: pile = (if p == 1 then [2 of cat, dog] else [owl]) refilled from heap[p]
  secret hand[p: Player]: bag seen by p
  state heap[p: Player]: bag
  state top: Card?
"""


def failures(folder, *lines, example=()):
    text = BOX + "start turn\nphase turn:\n  move act by 1:\n" + "".join(f"    {line}\n" for line in lines)
    text += "    end with no winner\n" + 'example "It":\n' * bool(example) + "".join(f"  {line}\n" for line in example)
    return list(verifier.check(write(folder, text), engine="search").failed)


@pytest.mark.parametrize(
    "drawing",
    ["draw from deck[1] to hand[1] as card", "look at 1 from deck[1] as cards seen by 1\n    let card = cards[1]",
     "roll [cat, dog] as card seen by 1"],
)  # fmt: skip
@pytest.mark.parametrize(("mover", "found"), [(1, []), (2, ["leak"])])
def test_a_card_is_known_only_to_those_who_see_it(tmp_path, drawing, mover, found):
    guess = f"choose guess: Card by {mover} when guess == card"
    assert [result.check for result in failures(tmp_path, drawing, guess)] == found


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("draw 2 from deck[2] to heap[1]", "`deck[2]` has run out, so there is nothing to draw"),
        ("draw 2 from deck[1] to top", "`top` has room for one, and is taken"),
        ("draw size(heap[1]) - 1 from deck[1] to top", "is below 0"),
        ("put owl from deck[1] into top", "owl cannot be taken out of `deck[1]`"),
    ],
)
def test_what_cannot_be_done_is_told_in_the_authors_words(tmp_path, statement, words):
    (result,) = failures(tmp_path, statement)
    assert result.check == "impossible" and words in result.message


def test_each_pile_is_refilled_from_its_own_place(tmp_path):
    example = ["given heap[2] = {dog, owl}", "play act", "allowed draw(dog) with chance 1 in 2", "illegal draw(cat)"]
    assert failures(tmp_path, "draw from deck[2] to top", example=example) == []


def test_a_refill_empties_the_place_that_it_took_from(tmp_path):
    text = """game "It"
players 2
type Card = cat | dog
components Card:
  state deck: pile refilled from heap[size(deck) > 0]
  state heap[full: bool]: bag = if full then [] else [cat]
  state hand: bag
start turn
phase turn:
  move take by 1:
    draw to hand
    end with no winner
always total: size(deck) + size(heap[false]) + size(heap[true]) + size(hand) == 1
"""
    report = verifier.check(write(tmp_path, text), engine="search")
    assert [each.verdict for each in report.results if each.name == "total"] == ["proved"]


def test_a_place_is_picked_before_the_piece_leaves(tmp_path):
    moving = "put top into heap[if top == cat then 1 else 2]"
    assert failures(tmp_path, moving, example=["given top = cat", "play act", "expect heap[1] == {cat}"]) == []


def test_a_given_takes_pieces_from_where_they_start_and_puts_them_back(tmp_path):
    given = "given hand[1] = {cat, owl}, top = cat, hand[1] = {dog}"
    assert failures(tmp_path, example=[given, "expect deck[1] == {cat} and deck[2] == {owl}"]) == []
    (result,) = failures(tmp_path, example=["given hand[1] = {dog}, top = dog", "expect true"])
    assert "`top = dog` asks for a piece that is not left" in result.message


@pytest.mark.parametrize(("kind", "start"), [("bag", "[cat, dog]"), ("pile", "[cat, dog]"), ("list", "[dog, cat]")])
@pytest.mark.parametrize(("given", "left"), [("[cat]", 1), ("[]", 0)])
def test_a_given_leaves_alone_the_places_that_start_alike(tmp_path, kind, start, given, left):
    text = f"""
        game "It"
        players 3
        type Card = cat | dog
        components Card:
          state held[p: Player]: {kind} = {start}
        start turn
        phase turn:
          move act by 1: end with no winner
        example "It":
          given held[1] = {given}, held[3] = {given}
          expect [copies(cat, held[p]) for p in Player] == [{left}, 1, {left}]
          expect [copies(dog, held[p]) for p in Player] == [0, 1, 0]
    """
    assert not verifier.check(write(tmp_path, text), engine="search").failed


def test_the_verbs_are_still_names(tmp_path):
    words = ["draw", "deal", "fill", "look", "roll", "shuffle", "use", "components", "into", "onto", "any"]
    text = 'game "It"\nplayers 1\nstart turn\n' + "".join(f"state {word}[n: 1..2]: 0..1 = 0\n" for word in words)
    text += "phase turn:\n  move act by 1:\n" + "".join(f"    {word}[1] = 1 - {word}[2]\n" for word in words)
    assert verifier.explore(write(tmp_path, text + "    end with no winner\n")).positions == 2

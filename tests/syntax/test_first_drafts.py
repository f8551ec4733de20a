"""What people write in a first draft either works, or is reported in the first run with the way to write it."""

import pytest

import verifier
from tests.support import ruleproof, write
from verifier.errors import RulesError, Source
from verifier.syntax.formatting import formatted
from verifier.syntax.parse import parse_file

MAP = """game "Map"
players 1
board Point: map joined by roads
table Point:
  | name | roads  |
  | a1   | c1, a2 |
  | c1   | c2     |
  | a2   |        |
  | c2   |        |
state man[s: Point]: Player?
start turn
phase turn:
  move place(s in holding(man, none)) by 1:
    shown as "put a man on {s}"
    man[s] = 1
"""
CARDS = """game "Cards"
players 1
use cards.standard
state hand: set of Card = {queen of spades, 2 of clubs}
start turn
phase turn:
  move drop(card in hand) by 1 when size(hand) < 9:
    hand -= card
"""


def problems(tmp_path, text):
    with pytest.raises(RulesError) as error:
        verifier.load(write(tmp_path, text))
    return error.value.problems


def examples_hold(tmp_path, text):
    results = verifier.check(write(tmp_path, text), engine="search").results
    return [result.verdict for result in results if result.check == "example"] == ["proved"]


@pytest.mark.parametrize("cell", ["c1, a2", "c1; a2", '"c1", "a2"'])
def test_a_cell_lists_values_without_brackets(tmp_path, cell):
    expected = "a1.roads == [c1, a2] and c1.roads == [c2] and a2.roads == [] and neighbours(c1) == {a1, c2}"
    assert examples_hold(tmp_path, f'{MAP.replace("c1, a2", cell)}example "E":\n  expect {expected}\n')


def test_a_list_in_a_cell_is_laid_out():
    assert formatted("map.rules", MAP.replace("c1, a2", "c1 ,a2")) == MAP


@pytest.mark.parametrize("cell", ["1,200", "2,5", "-1,000,000", "3, 1,200"])
def test_a_number_with_a_comma_is_not_taken_for_a_list(cell):
    (problem,) = parse_file(Source("game.rules", f"table T:\n  | name | cost |\n  | a | {cell} |")).problems
    assert problem.message == "this could be one number or a list"


@pytest.mark.parametrize("single", ["c2", '"c2"'])
def test_a_list_in_quotes_is_told_to_drop_them(tmp_path, single):
    (problem,) = problems(tmp_path, MAP.replace("c1, a2", '"c1; a2"').replace("| c2     |", f"| {single} |"))
    assert '`"c1; a2"`' in problem.hint and "no quotes round the list" in problem.hint


def test_a_map_does_not_miss_a_table_that_has_a_slip(tmp_path):
    assert [each.span.text for each in problems(tmp_path, MAP.replace("c1, a2", "c1 a2"))] == ["a2"]


def test_a_card_is_written_as_it_is_said(tmp_path):
    example = """example "E":
  expect hand == {Card(spades, queen), Card(clubs, 2)} and queen of spades in hand
  illegal drop(3 of clubs)
  play drop(2 of clubs)
  expect the(hand) == queen of spades and hand - (queen of spades) == {}
"""
    assert examples_hold(tmp_path, CARDS + example)


def test_copies_of_a_card_and_of_a_suit_stay_copies(tmp_path):
    more = """def best = Card(spades, ace)
state cards: bag of Card up to 4 = [2 of best, 2 of Card(clubs, 2)]
example "E":
  expect copies(best, cards) == 2 and size(cards) == 4 and size([2 of clubs]) == 2
"""
    assert examples_hold(tmp_path, CARDS + more)


def test_where_no_card_is_expected_the_record_is_suggested(tmp_path):
    (problem,) = problems(tmp_path, f"{CARDS}def worst = queen of spades\n")
    assert "`Card(spades, queen)`" in problem.hint


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("def d = hand is not empty", "`!= {}`"),
        ("def d = hand is empty", "`== {}`"),
        ("def d = x is not none", "`!=`"),
        ("def d = x is none", "`==`"),
        ("def d = x is at least 3", "`>=`"),
        ("def d = x fewer than 3", "`<`"),
        ("def d = x is not in hand", "`not in`"),
        ("def d = hand contains x", "`item in collection`"),
        ("state x: 1 to 6", "`1..6`"),
        ("action a:\n  end in a draw", "For a draw"),
        ('always "All is well": true', "`always some_name: ...`"),
    ],
)
def test_plain_english_is_given_its_signs(written, hint):
    (problem,) = parse_file(Source("game.rules", written)).problems
    assert hint in problem.hint


def test_one_run_reports_the_slips_under_a_broken_line_and_in_the_other_steps(tmp_path):
    steps = """  move ask by 1 when hand is not empty:
    if hand = {}:
      "Then you are out."
      end in a draw
    else:
      "Or else you are not."
      reset hand
  move wait by 1:
    hnad = {}
  ask overrides wait
"""
    found = [problem.span.text for problem in problems(tmp_path, CARDS + steps)]
    assert found == ["is", "=", '"Then you are out."', "in", '"Or else you are not."', "hnad"]


def test_a_hand_that_is_too_long_to_show_is_counted(tmp_path):
    path = write(tmp_path, CARDS.replace("{queen of spades, 2 of clubs}", "of_suit(spades)"))
    assert "but `hand` holds 13 items" in " ".join(ruleproof("play", path, typed="quit\n").out.split())


def test_play_takes_a_line_of_its_menu_or_a_space_and_shows_a_map_of_squares(tmp_path):
    out = ruleproof("play", write(tmp_path, MAP), typed="Put a man on c1\na2\n2 men\nquit\n").out
    assert '--replay "place(c1), place(a2)"' in out
    assert "    2 1   .\n    1 .   1\n      a b c\n" in out
    assert "Type a number, or a step such as `place(a1)`." in " ".join(out.split())

"""`use`, and what the libraries give, against counts from combinatorics."""

import math

import pytest

import verifier
from tests.support import small
from verifier.editing import renaming
from verifier.editing.workspace import Workspace
from verifier.syntax import libraries
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_file
from verifier.syntax.text import read


def holds(folder, text, *conditions):
    expects = "".join(f"  expect {condition}\n" for condition in conditions)
    report = verifier.check(small(folder, f'{text}\nexample "It":\n{expects}'), engine="search")
    return [result.message for result in report.failed] == []


@pytest.mark.parametrize("name", libraries.names())
def test_a_library_holds_no_step_and_explains_each_need(name):
    parsed = parse_file(read(libraries.FOLDER.joinpath(*name.split(".")).with_suffix(".rules")))
    kinds = t.TypeDef | t.Table | t.Function | t.State | t.Action | t.Use | t.LibraryNeeds
    assert not parsed.problems and all(isinstance(node, kinds) for node in parsed.declarations)
    assert all(node.notes.sentences for node in parsed.declarations if isinstance(node, t.LibraryNeeds))


@pytest.mark.parametrize(("aces", "runs"), [("", 11), (" with aces_low = true", 12), (" with aces_high = false", 10)])
def test_the_runs_of_three_in_a_suit(tmp_path, aces, runs):
    assert holds(tmp_path, f"use cards.standard{aces}", f"count(is_run(c) for c in 3 of of_suit(clubs)) == {runs}")


def test_the_pairs_in_the_deck(tmp_path):
    assert holds(tmp_path, "use cards.standard", f"count(is_book(c) for c in 2 of Card) == {13 * math.comb(4, 2)}")


def test_the_throws_of_five_dice(tmp_path):
    throws = "use dice with most_dice = 5\ndef throws = {d for d in Dice if size(d) == 5}"
    counts = {"is_full_house(d)": 6 * 5, "is_straight(d, 5)": 2, "of_a_kind(d) == 4": 6 * 5, "true": math.comb(10, 5)}
    assert holds(tmp_path, throws, *(f"count({test} for d in throws) == {n}" for test, n in counts.items()))


def test_a_games_names_come_first_and_the_library_keeps_its_own(tmp_path):
    own = "use cards.standard\ndef suits = 7\ndef size(n: 1..2) = 0\nstate ace: bool = true\ntype Man = king | pawn"
    run = "is_run({Card(clubs, king), Card(clubs, cards_standard_ace)})"
    assert holds(tmp_path, own, "suits == 7 and ace and king < pawn", run)


TRICK = """use cards.standard
use cards.tricks with hand = cards, trump = spades
turns of player
components Card:
  secret cards[p: Player]: set = {Card(if p == 3 then spades else clubs, if p == 1 then ace else 2)} seen by p
  state played[p: Player]: Card?
  state won[p: Player]: set
move act in main once:
  do trick
example "A low trump beats an ace":
  play act, lead(Card(clubs, ace)), follow(Card(clubs, 2)), follow(Card(spades, 2))
  expect player == 3 and size(won[3]) == 3
"""


def test_a_need_is_met_by_another_name_or_a_formula(tmp_path):
    results = verifier.check(small(tmp_path, TRICK), engine="search").results
    assert [result.verdict for result in results if result.check == "example"] == ["proved"]


def test_what_the_game_does_not_name_is_left_out(tmp_path):
    game = verifier.load(small(tmp_path, "use cards.tricks\nuse dice"))
    assert (game.variables, game.procedures) == ((), ())


def test_the_editor_never_renames_in_a_library(tmp_path):
    path = small(tmp_path, TRICK)
    text = path.read_text()
    assert len(renaming.rename(Workspace(), path, text.index("cards[p"), "held")) == 2
    with pytest.raises(renaming.Refused, match="library"):
        renaming.rename(Workspace(), path, text.index("played[p"), "laid")


def test_a_finding_in_a_library_names_the_games_line_too(tmp_path):
    path = small(tmp_path, TRICK.replace("  do trick\n", "  repeat 2 times:\n    do trick\n"))
    (gap,) = (result for result in verifier.check(path, engine="search").failed if result.check == "gap")
    assert [place.excerpt[0].strip() for place in gap.where] == ["choose lead(card in leads)", "do trick"]

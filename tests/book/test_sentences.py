"""Sentences that are stale, or that plainly differ from their logic."""

import json

import pytest

from tests.book.printing import RACE, loaded, stale_after
from tests.support import ruleproof, write
from verifier.book.drift.record import Comparison, Record, read
from verifier.book.drift.wording import Wording
from verifier.errors import RulesError

WIN, RUN, PICK = "Whoever reaches square {finish} wins.", "Go as far as the card says.", "Pick a card."


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        ("square[player] >= finish", "square[player] == finish", WIN),
        ('"Go on two" | 2', '"Go on two" | 1', "Go on two"),
        ('"Go on two" | 2', '"Go on two" | 1', RUN),
        ("3..9 = 4", "3..9 = 5", WIN),
        ("go choose(left_of(player))", "go choose(right_of(player))", WIN),
        ("finish + 1 = 0", "finish + 1 = 1", RUN),
        ("start choose(first_player)", "start choose(left_of(first_player))", PICK),
        ("ruling allowed", "ruling barred", PICK),
        ("  rule pass otherwise:", "  rule pass:", WIN),
    ],
)
def test_a_change_of_meaning(tmp_path, old, new, sentence):
    assert sentence in [each.text for each in stale_after(tmp_path, RACE, RACE.replace(old, new))]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("square[player] >= finish:", "not (finish > square[player]):  # Or beyond."),
        ("square[", "place["),
        ("arrive", "land"),
        ("trot", "walk"),
        ("square[player] += card.squares", "let far = card.squares\n    square[player] = far + square[player]"),
        ("Pick a card.", "Choose one of the cards."),
    ],
)
def test_the_same_meaning(tmp_path, old, new):
    assert stale_after(tmp_path, RACE, RACE.replace(old, new)) == []


def test_rewording_does_not_confirm_a_change_of_logic(tmp_path):
    edited = RACE.replace(">= finish", "== finish").replace("Whoever reaches", "The first on")
    assert [each.text for each in stale_after(tmp_path, RACE, edited)] == ["The first on square {finish} wins."]


def test_confirming_one_step_and_then_all(tmp_path):
    game = write(tmp_path, RACE)
    assert ruleproof("book", game, "--check").code == 2  # There is nothing to compare with.
    assert ruleproof("book", game, "--confirm").code == ruleproof("book", game, "--check").code == 0
    write(tmp_path, RACE.replace(">= finish", "== finish").replace("card.squares", "1"))
    run = ruleproof("book", game, "--check")
    assert run.code == 1 and "+ rule win when square[player] == finish" in run.out and WIN in run.out
    assert "Did you mean `arrive.win`" in ruleproof("book", game, "--confirm", "--only", "arrive.wins").err
    ruleproof("book", game, "--confirm", "--only", "arrive.win")
    run = ruleproof("book", game, "--check")
    assert run.code == 1 and WIN not in run.out and RUN in run.out
    ruleproof("book", game, "-o", tmp_path / "book.md", "--draft", "--no-check")
    assert f"{RUN}(?)" in (tmp_path / "book.md").read_text(encoding="utf-8")
    assert ruleproof("book", game, "--confirm").code == ruleproof("book", game, "--check").code == 0


def test_a_change_that_shows_only_with_more_players(tmp_path):
    game = write(tmp_path, RACE)
    ruleproof("book", game, "--confirm")
    write(tmp_path, RACE.replace(">= finish", ">= finish + 2 - players"))
    assert ruleproof("book", game, "--check").code == 1


@pytest.mark.parametrize("content", ["", "<<<<<<< ours\n{}", "[]", json.dumps({"format": 1}), '{"format": 99}'])
def test_a_damaged_record_is_an_error_and_is_left_alone(tmp_path, content):
    game, record = write(tmp_path, RACE), write(tmp_path, content, "game.confirmed.json")
    run = ruleproof("book", game, "--confirm")
    assert run.code == 2 and "game.confirmed.json" in run.err and record.read_text(encoding="utf-8") == content


@pytest.mark.parametrize("written", ['"1"', "null", "NaN"])
def test_a_format_that_is_no_number_is_damage_and_not_a_later_version(tmp_path, written):
    with pytest.raises(RulesError, match="is no record"):
        read(write(tmp_path, f'{{"format": {written}}}', "game.confirmed.json"))


def doubts(folder, step, sentence, more=""):
    rules = f"""
    game "Heap"
    players 2
    state heap: 0..30 = 0
    start turn
    phase turn:
      {step}:
        "{sentence}"
        heap = 0
      move rest by 1: end with no winner
    {more}
    """
    game = loaded(write(folder, rules)).variants[0].game
    return [each.message for each in Wording(game).doubts(Comparison([game], Record()).sentences.values())]


@pytest.mark.parametrize(
    ("step", "sentence", "words"),
    [
        ("rule clear when heap > 3", "With at least 3 stones, clear the heap.", "at least 3"),
        ("rule clear when heap >= 3", "With exactly three stones, clear the heap.", "exactly three"),
        ("rule clear when heap <= 2", "With 3 or more stones, clear the heap.", "3 or more"),
        ("rule clear when heap == 7", "Clear a heap of eight.", "eight"),
        ("rule clear when heap == 7", "You may clear a heap of 7.", "leaves no choice"),
        ("move clear by 1 when heap == 7", "You must clear a heap of 7.", "`rest` is allowed too"),
    ],
)
def test_words_that_the_logic_contradicts(tmp_path, step, sentence, words):
    (message,) = doubts(tmp_path, step, sentence)
    assert words in message


@pytest.mark.parametrize(
    ("step", "sentence"),
    [
        ("rule clear when heap > 2", "With at least 3 stones, clear the heap."),
        ("rule clear when heap >= 3", "A heap of fewer than 3 is never cleared."),
        ("rule clear when heap > players", "A big heap is cleared, by exactly two hands."),
        ("must move clear by 1 when heap == 7", "You must clear a heap of seven."),
        ("move clear by 1 when heap == 7", "You may clear a heap of exactly 7."),
    ],
)
def test_words_that_agree(tmp_path, step, sentence):
    assert doubts(tmp_path, step, sentence) == []


def test_german_words(tmp_path):
    (message,) = doubts(
        tmp_path, "rule clear when heap > 3", "Bei mindestens drei Steinen.", "book:\n      language German"
    )
    assert "mindestens drei" in message

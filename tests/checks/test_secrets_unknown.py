"""A `sees` claim is not proved just because a step is written in a way that is not understood."""

import pytest

from tests.checks.test_secrets_waiting import act, claimed


@pytest.mark.parametrize(("index", "expected"), [("spy", "failed"), ("2", "proved")])
def test_a_secret_shows_in_the_place_that_is_reset(tmp_path, index, expected):
    text = "secret spy: Player = 2\nstate trusted[p: Player]: bool = true\n"
    assert claimed(tmp_path, text + act("act by 1", f"reset trusted[{index}]"), "spy") == expected


@pytest.mark.parametrize(("cell", "expected"), [("hand[1]", "undecided"), ("table", "proved")])
def test_a_cell_may_name_a_secret(tmp_path, cell, expected):
    spots = f"table Spot:\n  | name | cards: bag of Card up to 3 |\n  | mine | {cell} |\n  | yours | hand[2] |\n"
    assert claimed(tmp_path, spots + act("show(s: Spot) by 1", "table += s.cards"), "hand[1]") == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("c in hand[1] or c in table", "failed"),
        ("not (c not in table and c not in hand[1])", "failed"),
        ("not hurt or c in hand[1]", "proved"),
        ("all(x in hand[1] for x in [c])", "undecided"),
        ("(if hurt then true else c in hand[1])", "undecided"),
        ("copies(c, hand[1]) == 1", "undecided"),
        ("0 < copies(c, hand[1])", "undecided"),
        ("count(x == c for x in hand[1]) > 0", "undecided"),
        ("c not in hand[1]", "proved"),
        ("all(x != c for x in hand[1])", "proved"),
        ("copies(c, hand[1]) == 0", "proved"),
    ],
)
def test_a_card_is_tied_to_its_secret_however_the_condition_is_spelled(tmp_path, condition, expected):
    assert claimed(tmp_path, act(f"name(c: Card) by 1 when {condition}"), "hand[1]") == expected


@pytest.mark.parametrize(
    ("head", "lines"),
    [
        ("name(c: Card) by 1 when copies(c, hand[1]) == 1 seen by 1", []),
        ("play(c: Card) by 1 when copies(c, hand[1]) == 1", ["hand[1] -= c", "table += c"]),
        ("play(c: Card) by 1 when c in table or c in hand[1]", ["if c in hand[1]: hand[1] -= c"]),
    ],
)
def test_such_a_card_may_be_hidden_or_played(tmp_path, head, lines):
    assert claimed(tmp_path, act(head, *lines), "hand[1]") == "proved"


def test_a_copy_may_be_made_by_a_condition_with_or(tmp_path):
    text = act("act by 1", "table += [c for c in Card if c in hand[2] or c in hand[1]]")
    assert claimed(tmp_path, text, "hand[1]") == "failed"


@pytest.mark.parametrize(("condition", "expected"), [("helps or p in spies", "proved"), ("p in spies", "failed")])
def test_a_secret_that_only_allows_one_more_answer_does_not_say_who_moves(tmp_path, condition, expected):
    text = "secret spies: set of Player = {2}\nphase act then last:\n"
    assert (
        claimed(tmp_path, f"{text}  move vote(helps: bool) by each p when {condition} seen by p\n", "spies") == expected
    )

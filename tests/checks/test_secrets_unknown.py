"""A `sees` claim is not proved just because a step is written in a way that is not understood."""

import pytest

from tests.checks.test_secrets_waiting import DRAW, LOOP, WAIT, act, claimed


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
        ("c in hand[1] or not hurt", "proved"),
        ("all(x in hand[1] for x in [c])", "undecided"),
        ("(if hurt then true else c in hand[1])", "undecided"),
        ("copies(c, hand[1]) == 1", "failed"),
        ("0 < copies(c, hand[1])", "failed"),
        ("copies(c, hand[1]) + 1 > 1", "undecided"),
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


# ---- One card under two names


@pytest.mark.parametrize("later", ["", WAIT])
@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        (["choose a in [c] by 3"], "failed"),
        (["choose a in [c, stone] by 3 seen by 3"], "failed"),
        (["choose a in [c] by 2"], "failed"),
        (["choose a: Card by 2 when a == c"], "failed"),
        (["choose by each p in {2, 3}:", "  move pick(a in [c]) seen by p"], "failed"),
        (["do show(c)"], "undecided"),
        (["choose a in [c] by 2 seen by 2"], "proved"),
        (["choose a: Card by 3"], "proved"),
    ],
)
def test_a_card_that_is_offered_has_been_seen(tmp_path, offer, later, expected):
    text = "procedure show(x: Card): choose a in [x] by 3\n" + act("act by 1", DRAW, *offer, later, "hand[2] += c")
    assert claimed(tmp_path, text, "hand[2]") == expected


def test_a_name_that_says_who_moves_has_been_seen(tmp_path):
    text = act("act by 1", "chance s: Player seen by nobody", "choose nod: 1..1 by s", "spy = s")
    assert claimed(tmp_path, f"secret spy: Player?\n{text}", "spy") == "failed"


GIVE = "give(c in hand[1]) by 1 seen by 1"


@pytest.mark.parametrize(
    ("head", "lines", "expected"),
    [
        ("act(n: 1..2) by 1", ["table += aside[1]", "hand[2] += aside[n]"], "failed"),
        ("act(n: 2..2) by 1", ["table += aside[1]", "hand[2] += aside[n]"], "proved"),
        ("peek(c in hand[1]) by 3 seen by 3", ["hand[2] += hand[1]"], "undecided"),
        (GIVE, ["table += hand[1]", "hand[1] -= c", "hand[2] += c"], "undecided"),
        (GIVE, ["hand[1] -= c", "table += hand[1]", "hand[2] += c"], "proved"),
        (GIVE, ["table += hand[1] - c", "hand[2] += c"], "proved"),
        ("give(c in hand[1], d in [c]) by 1 seen by 1", ["table += d", "hand[2] += c"], "undecided"),
        ("give(c in pair, d in pair) by 1 seen by 1", ["table += d", "hand[2] += c"], "undecided"),
        ("give(c in pair, d in pair - c) by 1 seen by 1", ["table += d", "hand[2] += c"], "proved"),
        ("give(c in pair, d in pair) by 1 when c != d seen by 1", ["table += d", "hand[2] += c"], "proved"),
        ("give(c: Card) by 1", ["box += c", "hand[2] += box"], "undecided"),
        ("give(c: Card) by 1", ["box += c", LOOP, "hand[2] += box"], "undecided"),
        ("give(c: Card) by 1", ["hand[2] += box", "box += c"], "proved"),
        ("give(c: Card) by 1 seen by 1", ["box += c", "hand[2] += box"], "proved"),
    ],
)
def test_two_values_from_one_secret_may_be_the_same_card(tmp_path, head, lines, expected):
    secrets = "secret aside[n: 1..2]: Card = stone\nsecret pair: bag of Card up to 2 = [straw, stone] seen by 1\n"
    assert claimed(tmp_path, secrets + act(head, *lines), "hand[2]") == expected


@pytest.mark.parametrize(
    ("head", "lines", "expected"),
    [
        ("show(cs in 2 of pair) by 1", ["pair -= min(cs)"], "undecided"),
        ("show(cs in 2 of pair) by 1", ["for c in cs:", "  if c == stone: pair -= c"], "undecided"),
        ("show(cs in 2 of pair) by 1", ["for c in cs: pair -= c"], "proved"),
        ("show(cs in 2 of pair) by 1", ["pair -= cs"], "proved"),
        ("show(c in pair) by 1", ["pair -= [1 of c]"], "proved"),
        ("show by 1", ["let cs = pair", "table += cs", "pair -= min(cs)"], "undecided"),
        ("show by 1", ["let c = min(pair)", "table += c", "pair -= c"], "proved"),
    ],
)
def test_to_take_out_some_of_the_cards_that_are_shown_leaves_the_others(tmp_path, head, lines, expected):
    text = "secret pair: bag of Card up to 2 = [straw, stone] seen by 1\n" + act(head, *lines)
    assert claimed(tmp_path, text, "pair") == expected

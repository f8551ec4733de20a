"""A secret that a step gives away is found whether or not its body waits, loops or does an event on the way."""

import pytest

import verifier
from tests.checks.test_secrets import game, verdict, verdicts
from tests.support import small
from verifier.checks.secrets.asking import moves_in_doubt

WAIT = "choose nod: 1..1 by 2"
LOOP = "while not tired: tired = true"


def act(head, *lines):
    """A phase with one move, after which the game goes to its last phase."""
    body = "".join(f"    {line}\n" for line in (*lines, "go last") if line)
    return f"phase act:\n  move {head}:\n{body}"


@pytest.mark.parametrize("between", ["", WAIT])
@pytest.mark.parametrize(("seen_by", "expected"), [("", "failed"), (" seen by 1", "proved")])
def test_a_card_that_is_kept_as_an_index_is_followed(tmp_path, between, seen_by, expected):
    text = (
        "type Card = sun | moon\nsecret has[p: Player, c: Card]: bool = p == 1 seen by p\nstart act\n"
        + act(f"give(c: Card) by 1 when has[1, c]{seen_by}", between, "has[1, c] = false", "has[2, c] = true")
        + "phase last:\n  move finish by 3: end with no winner\nnever shown(c: Card): 3 sees has[2, c]\n"
    )
    path = small(tmp_path, text)
    assert verdict(path) == expected
    assert all((each.verdict == "failed") == (expected == "failed") for each in verdicts(path, "never"))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["  move refuse: table += c", "  move take: hand[2] += c"], "undecided"),
        (["  move refuse: hand[1] += c", "  move take: hand[2] += c"], "failed"),
        (["  move refuse", "  move take:", "    table += c", "    hand[2] += c"], "proved"),
        (["  move refuse", "else:", "  hand[2] += c"], "undecided"),
        (["  move refuse", "  move take: hand[2] += c", "  refuse overrides take"], "undecided"),
        (["  rule refuse", "  move take: hand[2] += c"], "undecided"),
    ],
)
def test_one_answer_says_nothing_of_where_the_card_goes_after_another(tmp_path, answers, expected):
    text = act("offer(c in hand[1]) by 1", "hand[1] -= c", "choose by 2:", *answers)
    assert verdict(game(tmp_path, text)) == expected


# ---- What a player must never see

DRAW = "chance draw(c from deck) seen by 2"


def claimed(folder, text, place):
    return verdict(game(folder, f"{text}never shown: 3 sees {place}\n"), "never")


@pytest.mark.parametrize("first", [DRAW, "let c = the(x for x in deck if x == stone)"])
@pytest.mark.parametrize(("last", "expected"), [("table += c", "failed"), ("", "proved")])
def test_a_hidden_card_is_followed_through_a_loop_that_does_not_wait(tmp_path, first, last, expected):
    text = act("act by 1 when stone in deck", first, LOOP, "hand[2] += c", last)
    assert claimed(tmp_path, text, "hand[2]") == expected


@pytest.mark.parametrize(
    "text",
    [
        act("act by 1", "let n: 0..3 = 0", "for c in hand[1] in order:", "  n += 1", "choose m: 0..n by 1"),
        act("give(c in hand[1]) by 1 seen by 1", LOOP, "hand[2] += c"),
        act("act by 1", "hand[1] = {shield, straw}", "do ring")
        + "event ring: hurt = true\nrule note(c in hand[1]) after ring seen by 1: tired = true\n",
    ],
)
def test_nobody_sees_what_is_kept_where_play_only_passes(tmp_path, text):
    assert claimed(tmp_path, text, "hand[1]") == "undecided"


@pytest.mark.parametrize("first", [[DRAW], [DRAW, WAIT], [DRAW, LOOP], ["let c = min(deck)"]])
@pytest.mark.parametrize("between", ["", "choose thank: 1..1 by 1"])
@pytest.mark.parametrize(("shown", "expected"), [("table += c", "failed"), ("", "proved")])
def test_a_card_that_was_shown_is_followed_into_the_place(tmp_path, first, between, shown, expected):
    text = act("act by 1", *first, shown, between, "hand[2] += c")
    assert claimed(tmp_path, text, "hand[2]") == expected


@pytest.mark.parametrize(
    ("between", "expected"), [("", "proved"), (LOOP, "undecided"), ("do ring", "undecided"), (WAIT, "failed")]
)
def test_a_card_that_is_played_stays_in_the_hand_only_while_somebody_is_asked(tmp_path, between, expected):
    text = act("play(c in hand[1]) by 1", between, "hand[1] -= c", "table += c")
    ring = "event ring: hurt = true\nrule fee before ring: tired = true\n"
    assert claimed(tmp_path, text + ring, "hand[1]") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["table += aside[1]", "hand[2] += aside[1]"], "failed"),
        (["hand[2] += aside[1]", "table += aside[1]"], "failed"),
        (["table += aside[1]", "hand[2] += aside[2]"], "proved"),
        (["if hurt: table += aside[1]", "else: hand[2] += aside[1]"], "proved"),
        (["table += aside[1]", "aside[1] = aside[2]", "hand[2] += aside[1]"], "undecided"),
        (["table += hand[1]", "hand[2] += hand[1]"], "undecided"),
    ],
)
def test_a_secret_that_is_named_twice_is_the_same(tmp_path, lines, expected):
    text = "secret aside[n: 1..2]: Card = stone\n" + act("act by 1", *lines)
    assert claimed(tmp_path, text, "hand[2]") == expected


# ---- Being asked at all

GUARDED = "shield in hand[1]"
SUFFER = "  choose pay: bool by 1\n  hurt = pay\n"


@pytest.mark.parametrize("large", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_declining_is_a_leak_where_a_replacement_does_its_event_after_all(tmp_path, large):
    text = (
        act("act by 2", "do attack")
        + f"event attack:\n{SUFFER}rule guard instead of attack when {GUARDED}:\n"
        + "  choose by 1:\n    move block: tired = true\n    move decline: do attack\n"
    )
    assert verdict(game(tmp_path, text, large=large)) == "failed"


@pytest.mark.parametrize(("afterwards", "expected"), [("go last", "failed"), ("end with winner 1", "proved")])
def test_a_procedure_that_is_done_in_two_places_is_the_same_if_what_follows_is(tmp_path, afterwards, expected):
    asking = ["choose by 1:", "  move block: tired = true", "  move decline:", "    do suffer", f"    {afterwards}"]
    text = act("act by 2", f"if {GUARDED}:", *(f"  {line}" for line in asking), "else:", "  do suffer")
    assert verdict(game(tmp_path, f"{text}procedure suffer:\n{SUFFER}")) == expected


@pytest.mark.parametrize(("first", "seen_by"), [("false", ""), ("false", " seen by 1"), (GUARDED, "")])
def test_declining_is_a_leak_whoever_sees_the_name_that_keeps_the_answer(tmp_path, first, seen_by):
    asking = [f"let blocked: bool = {first}", f"if {GUARDED}:", f"  choose yes: bool by 1{seen_by}", "  blocked = yes"]
    assert verdict(game(tmp_path, act("act by 2", *asking, WAIT, "hurt = not blocked"))) == "failed"


@pytest.mark.parametrize("deed", [f"tired = {GUARDED}", f"if {GUARDED}: box += stone"])
@pytest.mark.parametrize(("is_first", "in_doubt"), [(True, ["ask"]), (False, [])])
def test_a_secret_has_no_say_in_a_question_on_another_way_through_the_step(tmp_path, deed, is_first, in_doubt):
    first, last = (deed, "") if is_first else ("", deed)
    text = act("act by 1", first, "while not tired:", "  choose ask(enough: bool) by 1", "  tired = enough", last)
    assert [each.step.name for each in moves_in_doubt(verifier.load(game(tmp_path, text)))][:1] == in_doubt

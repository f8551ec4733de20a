"""Secrets that a step gives away. The games are built from parts, so that the right answer is known beforehand."""

import itertools
import random

import pytest

import verifier
from tests.checks.test_endings import NOISE
from tests.support import ruleproof, small
from verifier.checks.secrets.declining import TellFinder
from verifier.interpreter.machine import Machine

TABLE = """
type Card = shield | straw | stone
secret deck: pile of Card up to 3 = DECK
secret hand[p: Player]: bag of Card up to 3 seen by HOLDER
secret tray: bag of Card up to 3 seen by {2, 3}
secret box: bag of Card up to 3
secret heap: pile of Card up to 3
state table: bag of Card up to 3
state hurt: bool = false
state tired: bool = false
phase main:
  chance deal(card from deck) seen by 1:
    hand[1] += card
    go act
phase last:
  move finish by 3: end with no winner
"""


def game(folder, text, deck="Card", holder="p", large=False):
    table = TABLE.replace("DECK", deck).replace("HOLDER", holder)
    return small(folder, table + text + (NOISE if large else "\nstart main"))


def verdicts(path, check="leak", **options):
    return [each for each in verifier.check(path, **options).results if each.check == check]


def verdict(path, check="leak", **options):
    (only,) = verdicts(path, check, **options)
    return only.verdict


def some(cases, count):
    """A few for the quick tests, and the rest for the slow ones."""
    cases = list(cases)
    quick = set(random.Random(1).sample(range(len(cases)), count))
    return [pytest.param(*case, marks=() if at in quick else pytest.mark.slow) for at, case in enumerate(cases)]


# ---- From one secret to another

SEES = {"deck": set(), "hand[1]": {1}, "hand[2]": {2}, "tray": {2, 3}, "box": set(), "heap": set(), "table": {1, 2, 3}}
SEEN_BY = {"": {1, 2, 3}, "nobody": set(), "1": {1}, "2": {2}, "3": {3}, "{1, 2}": {1, 2}}


@pytest.mark.parametrize(
    ("source", "target", "seen_by", "how"),
    some(
        itertools.product(["deck", "hand[1]"], ["hand[2]", "tray", "box", "heap", "table"], SEEN_BY, range(3)),
        24,
    ),
)
def test_a_card_that_changes_places_in_sight_of_a_third_player_is_a_leak(tmp_path, source, target, seen_by, how):
    head = "chance carry(card from deck)" if source == "deck" else "move carry(card in hand[1]) by 1"
    take = "" if source == "deck" else "hand[1] -= card"
    put = [f"{target} += card", "do stow(card)", f"for c in [card]: {target} += c"][how]
    text = f"""
action stow(c: Card): {target} += c
phase act:
  {head}{f" seen by {seen_by}" if seen_by else ""}:
    {take}
    {put}
    go last
"""
    onlookers = SEEN_BY[seen_by] - SEES[source] - SEES[target]
    is_leak = bool(onlookers) and target != "heap" and not (target == "box" and seen_by)
    path = game(tmp_path, text)
    (found,) = verdicts(path)
    assert found.verdict == ("failed" if is_leak else "proved")
    assert not is_leak or found.fact.onlooker in onlookers


PASS = """
phase act:
  move give(card in hand[1]) by 1:
    hand[1] -= card
    hand[2] += card
    go last
  move keep by 1: go last
"""


@pytest.mark.parametrize("large", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_only_a_step_that_can_happen_is_a_leak(tmp_path, large):
    text = "phase act:\n  chance bury(card from deck) when WHEN:\n    box += card\n    go last\n"
    text += "  rule on otherwise: go last"
    assert verdict(game(tmp_path, text.replace("WHEN", "not hurt"), large=large)) == "failed"
    assert verdict(game(tmp_path, text.replace("WHEN", "hurt"), large=large)) == "proved"


def test_an_intended_leak_is_accepted_and_hides_no_other(tmp_path):
    text = PASS + 'accept leak in act.give because "It is handed over face up."\n'
    assert ruleproof("check", game(tmp_path, text), "--strict").code == 0
    text = text.replace("  move keep by 1: go last", "  move hide(card in hand[1]) by 1:\n    box += card\n    go last")
    assert {(each.steps, each.verdict) for each in verdicts(game(tmp_path, text))} == {
        (("act.give",), "accepted"),
        (("act.hide",), "failed"),
    }


def test_playing_a_card_is_no_leak_wherever_it_is_put_away(tmp_path):
    text = """
phase act:
  move play(card in hand[1]) by 1:
    hand[1] -= card
    box += card
    hurt = card == stone
    go last
"""
    assert verdict(game(tmp_path, text)) == "proved"


# ---- Being asked at all

ANSWERS = """
  move block by 1 when shield in hand[1]:
    hand[1] -= shield
    table += shield
    go last
  move suffer by 1 WHEN:
    DECLINED
    go last
"""
ASKING = {
    "otherwise": "go react\nphase react:"
    + ANSWERS.replace("WHEN", "when shield in hand[1]")
    + "  rule unasked otherwise:\n    hurt = true\n    go last",
    "if": "if shield in hand[1]: go react\n    else:\n      hurt = true\n      go last\nphase react:"
    + ANSWERS.replace("WHEN", ""),
    "two rules": """go look
def guarded = shield in hand[1]
phase look:
  rule ask when guarded: go react
  rule unasked when not guarded:
    hurt = true
    go last
phase react:"""
    + ANSWERS.replace("WHEN", ""),
    "always": "go react\nphase react:" + ANSWERS.replace("WHEN", ""),
}


def asking(folder, shape, declined="hurt = true", **options):
    text = f"phase act:\n  move raid by 2:\n    {ASKING[shape]}".replace("DECLINED", declined)
    return game(folder, text, **options)


@pytest.mark.parametrize(
    ("shape", "declined", "deck", "holder"),
    some(
        itertools.product(
            ASKING, ["hurt = true", "tired = true", "hurt = false"], ["Card", "[shield, shield]"], ["p", "Player"]
        ),
        12,
    ),
)
def test_declining_is_a_leak_if_it_differs_from_not_being_asked_in_nothing_else(
    tmp_path, shape, declined, deck, holder
):
    path = asking(tmp_path, shape, declined, deck=deck, holder=holder)
    is_leak = shape != "always" and declined == "hurt = true" and deck == "Card" and holder == "p"
    assert verdict(path) == ("failed" if is_leak else "proved")
    loaded = verifier.load(path)
    every_move = [step for phase in loaded.phases for step in phase.steps if step.by and not step.parameters]
    assert bool(TellFinder(Machine(loaded)).among_all(every_move)) == is_leak


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["otherwise", "if"])
def test_both_plays_are_found_in_a_game_too_large_to_search(tmp_path, shape):
    path = asking(tmp_path, shape, large=True)
    (found,) = verdicts(path)
    assert found.verdict == "failed" and found.steps == ("react.suffer",)
    assert "deal(shield)" in found.play and "deal(shield)" not in found.other_play
    assert ruleproof("play", path, "--replay", ", ".join(found.other_play)).code == 0


@pytest.mark.slow
def test_a_move_that_is_neither_shown_to_betray_nor_cleared_leaves_leak_undecided(tmp_path):
    (found,) = verdicts(asking(tmp_path, "if", deck="[shield, shield]", large=True))
    assert found.verdict == "undecided"


# ---- What a player must never see

CLAIM = "never peeks(p: Player): left_of(p) sees hand[p]\n"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("move wait by 1:", "proved"),
        ("move play(card in hand[1]) by 1:\n    hand[1] -= card\n    table += card", "proved"),
        ("move point(card in hand[1]) by 1 seen by 3:", "proved"),
        ("move count by 1:\n    hurt = size(hand[1]) > 0", "proved"),
        ("move show by 1:\n    if tired: table += hand[1]", "proved"),
        ("move point(card in hand[1]) by 1:", "failed"),
        ("move point(card in hand[1]) by 1 seen by 3:\n    table += card", "failed"),
        ("move look(card in hand[1]) by 2 seen by nobody:", "failed"),
        ("move show by 1:\n    table += hand[1]", "failed"),
        ("move show by 1:\n    let cards = [c for c in hand[1] if c != stone]\n    tray += cards", "failed"),
        ("chance draw(card from deck) seen by {1, 2}:\n    hand[1] += card", "failed"),
        ("chance draw(card from deck) seen by 1:\n    hand[1] += card", "proved"),
        ("chance draw(card from deck) seen by 1:\n    hand[1] += card\n    table += card", "failed"),
        ("chance draw(card from deck) seen by 1:\n    hand[1] += card\n    box += card", "undecided"),
        ("move copy by 1:\n    box += hand[1]", "undecided"),
    ],
)
def test_a_step_that_shows_a_secret_breaks_the_claim(tmp_path, step, expected):
    found = verdicts(game(tmp_path, f"{CLAIM}phase act:\n  {step}\n    go last"), "never")
    assert {each.name: each.verdict for each in found} == {
        "peeks(1)": expected,
        "peeks(2)": "proved",
        "peeks(3)": "proved",
    }


def test_the_claim_is_broken_by_a_seen_by_too_and_can_be_narrowed_to_phases(tmp_path):
    step = "phase act:\n  move tire by 1:\n    tired = true\n    go last\n"
    holder = "each q when q == p or tired"
    assert verdict(game(tmp_path, f"{step}never peek: 2 sees hand[1]", holder=holder), "never") == "failed"
    assert verdict(game(tmp_path, f"{step}never peek in main, act: 2 sees hand[1]", holder=holder), "never") == "proved"


@pytest.mark.slow
def test_the_claim_is_decided_in_a_game_too_large_to_search(tmp_path):
    text = "never peek: 2 sees hand[1]\nphase act:\n  move show by 1:\n    if WHEN: table += hand[1]\n    go last"
    assert verdict(game(tmp_path, text.replace("WHEN", "tired"), large=True), "never") == "proved"
    assert verdict(game(tmp_path, text.replace("WHEN", "not tired"), large=True), "never") == "failed"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("never peek: 2 sees table", "`table` is not a secret"),
        ("always peek: 2 sees box", "`sees` belongs in a `never`"),
        ("never peek: shield sees box", "a `Player` is needed"),
    ],
)
def test_a_claim_that_makes_no_sense_is_refused(tmp_path, claim, message):
    run = ruleproof("check", game(tmp_path, f"phase act:\n  move wait by 1: go last\n{claim}"))
    assert run.code == 2 and message in run.err


@pytest.mark.parametrize(
    ("sees_roles", "expected"),
    [
        ("q == p or role[q] == spy", {"proved"}),
        # Who looks on while the place is empty no longer sees it once the card is there.
        ("q == p or role[p] == none", {"failed"}),
        ("q == p or role[1] != spy", {"failed", "undecided"}),
    ],
)
def test_a_deal_is_judged_by_who_sees_the_place_afterwards(tmp_path, sees_roles, expected):
    text = f"""
type Role = loyal | spy
components Role:
  secret roles: pile = [2 of spy, 1 of loyal]
  secret role[p: Player]: Role? seen by each q when {sees_roles}
start:
  deal 1 to each role
  end with no winner
"""
    assert verdict(small(tmp_path, text)) in expected


def test_a_value_that_is_never_dealt_does_not_hide_a_leak(tmp_path):
    text = """
secret deck: bag of 0..2 up to 3 = [1, 2]
secret level[p: Player]: 0..2 = 1 seen by each q when q == p or 4 / level[p] > 2
start dealing
phase dealing:
  chance deal(card from deck) when card == 2:
    level[1] = card
    end with no winner
"""
    assert verdict(small(tmp_path, text)) == "failed"

"""A step is not excused by what it does to only a part of the cards, or in only one of its ways."""

import pytest

import verifier
from tests.support import write

GAME = """game "Two Cards"
players 3
type Card = sun | moon | star
type Pair = (low: Card, high: Card)
type Gift = (card: Card, to: Player)
table Role:
  | name | reveals(cards: set of Card): set of Card | gives(c: Card): Card | says(c: Card): Card? |
  | spy  | cards                                    | c                    | c                    |
  | mute | {{}}                                     | c                    | none                 |
secret hand[p: Player]: set of Card seen by p
secret wish: set of Card = Card seen by 1
secret purse: set of Card seen by 1
state peek: bool = false
secret gem[p: Player]: Card = sun seen by each q when peek or q == p
state table: set of Card
state last: Card?
state taker: Player?
state pair: Pair = Pair(sun, sun)
state coins: 0..3 = 0
start dealing
phase dealing:
  chance deal(dealt: 2 of Card) seen by 1:
    hand[1] = dealt
    go play(1)
phase play(mover: Player):
  {head}:
{body}
    end with winner 1
{rest}
"""
ACT, SHOW, GIVE = "move act by 1", "move show(cards in 2 of hand[1]) by 1", "move give(card in hand[1]) by 1"
PAIRS = "move show(two in {Pair(a, b) for a in hand[1] for b in hand[1] if a < b}) by 1"
GIFTS = "move give(g: Gift) by 1 when g.card in hand[1] and g.to == 2"
DROP = "action drop(card: Card, wanted: Card):\n  if card == wanted: hand[1] -= card\n"
PASS = "hand[1] -= card; hand[2] += card"


def verdict(folder, check, head, body, rest=""):
    lines = "\n".join(f"    {line}" for line in body.split("; "))
    results = verifier.check(write(folder, GAME.format(head=head, body=lines, rest=rest))).results
    (said,) = {each.verdict.value for each in results if each.check == check}
    return said


@pytest.mark.parametrize(
    ("head", "body", "expected"),
    [
        (ACT, "table = spy.reveals(hand[1])", "failed"),
        (ACT, "table = mute.reveals(hand[1])", "proved"),
        (ACT, "table = spy.reveals(hand[2])", "proved"),
        ("move act(r: Role, c in r.reveals(hand[1])) by 1", "coins = 1", "undecided"),
        (ACT, "let cards = hand[1]; table += max(cards); hand[1] -= min(cards)", "undecided"),
        (ACT, "let card = max(hand[1]); table += card; hand[1] -= card", "proved"),
        (SHOW, "for c in cards in order:;   let lowest = c == min(cards);   if lowest: hand[1] -= c", "undecided"),
        (SHOW, "for c in cards in order: do drop(c, min(cards))", "undecided"),
        (SHOW, "for c in cards in order: hand[1] -= c", "proved"),
        (ACT, "for c in hand[1] in order if c != sun:;   hand[1] -= c;   table += c", "proved"),
        (ACT, "let low = {c for c in hand[1] if c != star}; last = max(low); hand[1] -= low", "proved"),
        (ACT, "let cs = sorted(hand[1]); last = cs[1]; hand[1] -= cs[1]", "proved"),
        (ACT, "let cs = sorted(hand[1]); last = cs[1]; hand[1] -= cs[2]", "undecided"),
        ("move pick(c in hand[1]) by 1 seen by 1", "last = mute.says(c)", "proved"),
        ("move pick(c in hand[1], r: Role) by 1 seen by 1", "last = r.says(c)", "undecided"),
        (PAIRS, "hand[1] -= two.low", "undecided"),
        (ACT, "table = common(wish, hand[1])", "undecided"),
        ("move show(card in common(wish, hand[1])) by 1", "coins = 1", "undecided"),
        (ACT, "for c in Card:;   let held = c in hand[1];   if held: table += c", "failed"),
        (ACT, "table = {c for c in Card if copies(c, hand[1]) != 0}", "failed"),
        (ACT, "table = {c for c in Card if copies(c, hand[1]) == 0}", "proved"),
    ],
)
def test_a_hand_is_not_proved_unseen_while_some_of_it_shows(tmp_path, head, body, expected):
    assert verdict(tmp_path, "never", head, body, f"{DROP}never unseen: 2 sees hand[1]") == expected


@pytest.mark.parametrize(
    ("place", "before", "expected"),
    [
        ("gem[1]", "peek = true", "failed"),
        ("gem[mover]", "peek = true", "undecided"),
        ("gem[mover]", "coins = 1", "proved"),
    ],
)
def test_who_sees_a_secret_counts_while_a_step_of_the_claims_phase_waits(tmp_path, place, before, expected):
    body = f"{before}; choose nod(really: bool) by 2" + "; peek = false" * ("peek" in before)
    assert verdict(tmp_path, "never", ACT, body, f"never unseen in play: 2 sees {place}") == expected


@pytest.mark.parametrize(
    ("head", "body", "expected"),
    [
        (GIVE, "hand[1] -= card; hand[2] += spy.gives(card)", "failed"),
        (GIVE, f"{PASS}; last = card", "proved"),
        (GIVE, f"{PASS}; pair.low = card", "proved"),
        (
            "move lay(cards in 2 of hand[1], up: bool) by 1",
            "hand[1] -= cards; if up: last = max(cards); else: purse += cards",
            "failed",
        ),
        ("move give(card in hand[1], up: bool) by 1", f"{PASS}; last = if up then card else none", "undecided"),
        (GIFTS, "hand[1] -= g.card; hand[2] += g.card; taker = g.to", "undecided"),
        (GIFTS, "hand[1] -= g.card; hand[2] += g.card; last = g.card", "proved"),
        (SHOW, "hand[1] -= cards; last = min(cards); hand[2] += max(cards)", "undecided"),
        (SHOW, "hand[1] -= cards; table = cards; hand[2] += max(cards)", "proved"),
        ("chance steal(card in hand[1] + hand[2]) seen by {1, 2}", "hand[3] += card", "failed"),
        ("chance steal(card in hand[1] + hand[2]) seen by 2", "hand[3] += card", "failed"),
        ("chance steal(card in hand[1] + hand[2]) seen by 1", "hand[3] += card", "proved"),
        (SHOW, "hand[1] -= cards; purse += cards; coins += size(cards)", "failed"),
        (SHOW, "hand[1] -= cards; purse += cards; coins += count(c == sun for c in cards)", "proved"),
    ],
)
def test_cards_that_go_from_secret_to_secret_are_a_leak_unless_all_of_them_lie_open(tmp_path, head, body, expected):
    assert verdict(tmp_path, "leak", head, body) == expected


ATTACK = """game "Attack"
players 2
type Card = moat | coin
secret held: Card? seen by 2
secret asked: bool = false seen by 2
def calm = 0
def answers = {{moat, none}}
state alarm: 0..1 = calm
action sound(level: 0..1): alarm = level
start dealing
phase dealing:
  chance deal(card: Card) seen by 2:
    held = card
    go play
phase play:
  move attack by 1:
    if held == {card}:
      {question}
    go after
phase after:
  move stop(mood: 1..2) by 1: end with winner 1
  {out_of_turn}
"""


@pytest.mark.parametrize(
    ("question", "out_of_turn"),
    [
        ("choose block(card in answers) by 2", ""),
        ("choose by 2:\n        move decline: alarm = calm", ""),
        ("choose by 2:\n        move decline: do sound(0)", ""),
        ("choose by 2:\n        move decline:\n          alarm = 1\n          reset alarm", ""),
        ("asked = false", "must move decline by 2 when held == moat and not asked: asked = true"),
    ],
)
def test_declining_is_a_leak_however_it_is_written_that_nothing_changes(tmp_path, question, out_of_turn):
    text = ATTACK.format(card="none" if out_of_turn else "moat", question=question, out_of_turn=out_of_turn)
    results = verifier.check(write(tmp_path, text)).results
    assert {each.verdict.value for each in results if each.check == "leak"} == {"failed"}


@pytest.mark.parametrize("most", ["size(wish)", "n"])
def test_a_loop_with_an_if_can_wait_inside_one_that_a_secret_counts(tmp_path, most):
    rounds = "repeat count(c != sun for c in hand[1]) times:"
    body = f"{rounds};   for i in 1..2 in order if i < {most}:;     choose nod(really: bool) by 1; coins = 1"
    assert verdict(tmp_path, "impossible", "move act(n: 1..2) by 1 seen by 1", body) == "proved"

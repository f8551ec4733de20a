"""Mistakes with components, verbs, dice and libraries: each is reported once, with a way to mend it."""

import pytest

import verifier
from tests.support import small

KNOWN = """
type Card = cat | dog
components Card:
  secret deck: pile = [2 of c for c in Card]
  secret hand[p: Player]: bag seen by p
  state heap: bag
  state row: list
  state top: Card?
state loose: pile of Card up to 4
state spare: bag of Card up to 4
secret pocket: bag of Card up to 4
state pot: 0..99 = 0
"""


def does(*statements):
    return "move act in main by 1:\n" + "".join(f"  {line}\n" for line in statements)


# The text, the code, what is marked, and a part of the message or hint.
MISTAKES = [
    (does("heap += cat"), "misplaced", "heap", "`put cat from ... into heap`"),
    (does("hand[1] -= cat"), "misplaced", "hand[1]", "`put cat from hand[1] into ...`"),
    (does("reset heap"), "misplaced", "heap", "only a verb"),
    ("chance take(c from deck) in main", "misplaced", "deck", "`draw from deck to ... as c`"),
    (does("put cat into heap"), "missing", "cat", "`put cat from ... into heap`"),
    (does("put cat from heap into spare"), "type", "spare", "under `components Card:`"),
    (does("put cat from heap into deck"), "missing", "put cat from heap into deck", "`shuffle cat into deck`"),
    (does("put cat from deck onto heap"), "type", "heap", "has no order"),
    (does("put heap onto deck"), "type", "heap", "`sorted(...)`"),
    (does("put heap into top"), "type", "heap", "room for just one"),
    (does("put cat from spare onto loose"), "type", "loose", "plain pile"),
    (does("put pot into heap"), "type", "pot", "`Card`"),
    (does("shuffle heap"), "type", "heap", "no order to lose"),
    (does("draw to spare"), "missing", "draw to spare", "Add `from`"),
    (does("draw from top to heap"), "type", "top", "`put top into ...`"),
    (does("draw from heap to heap"), "misplaced", "draw from heap to heap", "to itself"),
    (does("draw from heap to hand[1]"), "misplaced", "draw from heap to hand[1]", "`secret heap`"),
    (does("draw 2 cards"), "syntax", "cards", "`draw 2 from deck to hand[p]`"),
    (does("draw to hand"), "type", "hand", "`hand[p]`"),
    (does("deal 2 to each heap"), "type", "heap", "leave `each` out"),
    (does("fill heap"), "missing", "fill heap", "`fill heap up to 5`"),
    (does("fill top up to 2"), "misplaced", "2", "just one"),
    (does("look at 2 from heap as cards seen by 1"), "type", "heap", "`seen by`"),
    (does("roll pot of 1..6 as dice"), "limit", "pot of 1..6", "`let n: 0..5 = ...`"),
    (does("roll 2 of 1..pot as dice"), "constant", "1..pot", "not known before play"),
    ("action a:\n  draw to heap", "misplaced", "draw to heap", "Write `procedure a`"),
    ("components Card:\n  state coins: 0..9 = 0", "type", "0..9", "outside `components`"),
    ("components Card:\n  state shown: set", "type", "set", "the box has 2 of cat"),
    ("type Coin = 1..2\ncomponents Coin:\n  state bank: bag", "missing", "Coin", "no place starts with any"),
    ("state bank: bag", "missing", "bag", "`bag of Card up to 10`"),
    ("state few: set of Card = {2 of cat}", "type", "{2 of cat}", "cannot hold copies"),
    ("state more: bag of Card up to 4 refilled from spare", "misplaced", "spare", "only a pile"),
    ("use cards.standart", "unknown-name", "use cards.standart", "`cards.standard`"),
    ("use dice with most = 3", "unknown-name", "most", "`most_dice`"),
    ("use cards.tricks\ndef a = gathered", "missing", "use cards.tricks", "needs `won`"),
    ("needs hand", "misplaced", "needs hand", "only a library"),
]


@pytest.mark.parametrize(("text", "code", "marked", "advice"), MISTAKES, ids=[each[0] for each in MISTAKES])
def test_a_mistake_is_reported_once_at_its_place(tmp_path, text, code, marked, advice):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(small(tmp_path, text + "\n" + KNOWN))
    (problem,) = caught.value.problems
    assert (problem.code, problem.span.text) == (code, marked)
    assert advice in f"{problem.message} {problem.hint}"

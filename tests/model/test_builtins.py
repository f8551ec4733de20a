"""Built-ins that are expanded. All engines run the same expansion, so its right answers come from outside."""

import inspect
import itertools
import random
import statistics
import textwrap

import pytest

import verifier
from tests.book.printing import document, prose
from tests.native.test_steps import play_side_by_side
from tests.smt.test_agreement import agree
from tests.support import ROOT, ruleproof, small, write
from verifier.errors import RulesError
from verifier.interpreter.machine import Machine
from verifier.model import builtins

DICE = """
state dice: bag of 1..4 up to 4
state score: 0..4 = 0
start main
phase main:
  chance roll(pips: 1..4) when size(dice) < 4:
    dice += pips
    score = median(dice)
  rule clear when size(dice) == 4: reset dice
"""


def values(folder, declarations, texts):
    claims = "".join(f"always p{at}: let it = ({text}) in true\n" for at, text in enumerate(texts))
    machine = Machine(verifier.load(small(folder, f"{declarations}\n{claims}")))
    return [machine.evaluate(claim.condition.value, machine.start()) for claim in machine.game.properties]


def test_median_is_the_lower_one_of_statistics(tmp_path):
    lists = [list(items) for length in range(1, 5) for items in itertools.product((-1, 2, 7), repeat=length)]
    assert values(tmp_path, "", [f"median({items})" for items in lists]) == list(map(statistics.median_low, lists))


def test_median_takes_every_kind_of_collection_and_counts_copies(tmp_path):
    declarations = "type Size = small | middling | large\nstate deck: pile of 1..9 up to 4 = {9, 1, 9}"
    texts = ["median(deck)", "median(p / 2 for p in Player)", "median(Size) == middling", "median({median(1..5), 7})"]
    assert values(tmp_path, declarations, texts) == [9, 1, True, 3]


def test_median_is_the_same_in_c_and_for_z3(tmp_path):
    game = verifier.load(small(tmp_path, DICE))
    play_side_by_side(game, 100)
    agree(game, 40, random.Random(0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("median(1, 2)", "`median` is not written like this. Write `median\\(collection\\)`"),
        ("median(3)", "`3` is a number, but a collection or a type is needed"),
        ("median({true})", "something with an order is needed"),
        ("median({})", "`median` needs something to choose from, and finds none"),
        ("median({1 / 0})", "`1 / 0` divides by zero"),
        ("median([1, none])", r"`\[1, none\]` is holding none"),
    ],
)
def test_an_error_speaks_of_what_was_written(tmp_path, text, message):
    with pytest.raises(RulesError, match=message) as caught:
        verifier.load(small(tmp_path, f"setting s = {text}"))
    assert caught.value.problems[0].span.text in text


def test_a_finding_speaks_of_what_was_written(tmp_path):
    example = 'example "Low":\n  play roll(1), roll(3), roll(4)\n  expect median(dice) < 3\n'
    out = " ".join(ruleproof("check", small(tmp_path, f"{DICE}{example}"), "--engine", "search").out.split())
    assert "it needs `median(dice) < 3`, but `median(dice)` is 3 and `dice` is {1, 3, 4}" in out


def test_the_book_speaks_of_what_was_written(tmp_path):
    rules = f'game "G"\nplayers 2\n{DICE}state seen: set of 1..4\nrule note when size(seen) == 0: seen += dice\n'
    text = prose(document(tmp_path, rules))
    assert "score becomes the median of the dice" in text and "rising order" not in text


def test_diff_sees_through_the_wording_but_not_the_meaning(tmp_path):
    old = small(tmp_path / "old", DICE)
    assert ruleproof("diff", old, small(tmp_path / "same", DICE.replace("median(dice)", "median( dice )"))).code == 0
    changed = ruleproof("diff", old, small(tmp_path / "other", DICE.replace("median(dice)", "max(dice)")))
    assert changed.code == 1 and "sorted" not in changed.out


def test_the_names_of_a_game_do_not_reach_into_an_expansion(tmp_path):
    declarations = "def size(x: 1..9) = 0\ndef sorted = 0\nstate collection: 0..1 = 0"
    assert values(tmp_path, declarations, ["median([3, 1, 2])"]) == [2]


def test_a_new_function_leaves_a_games_own_words_alone(tmp_path):
    write(tmp_path, "name,price\nhut,1\nmill,median\n", "t.csv")
    assert values(tmp_path, 'table T from "t.csv"', ["size(T)"]) == [2]
    assert values(tmp_path, "def median(n: 1..9) = 9", ["median(1)"]) == [9]
    assert values(tmp_path, "state median: 0..1 = 0", ["median + median({4})"]) == [4]


def test_the_manual_has_every_built_in():
    manual = "".join((ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in ("language", "boards"))
    assert [name for name in builtins.ALL if f"`{name}`" not in manual and f"`{name}(" not in manual] == []


def test_the_manual_shows_the_declaration_as_it_is():
    manual = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    excerpt = manual.partition("skip=an-excerpt\n")[2].partition("```")[0]
    assert "median" in excerpt and textwrap.indent(excerpt.strip(), "    ") in inspect.getsource(builtins)

"""Claims about groups of stones, where the `repeat` that grows a group is not written out."""

import itertools
import random

import pytest

import verifier
from tests.prove.against_search import compare
from tests.prove.breaks import broken
from tests.prove.budgets import budgets
from tests.support import ROOT, slow, write

GAME = """game "Chains"
players 2
board Cell: grid 3 by 2
turns of player
state stone[c: Cell]: Player?
def stones(p: Player) = holding(stone, p)
def chain(p: Player): set of Cell = {chain}
def across(p: Player) = common(chain(p), edge(east)) != {{}}
start turn
phase turn:
  move place(c in holding(stone, none)):
    stone[c] = player
    if {ending}:
      end with winner player
    else:
      pass the turn
  rule full otherwise:
    end with no winner
"""
CLAIMS = """never both: across(1) and across(2)
never first: across(1)
never second: across(2)
always all_joined: chain(1) == stones(1)
always own_stones: apart(chain(1), stones(1)) == {}
always from_the_edge: apart(common(stones(1), edge(west)), chain(1)) == {}
always at_the_edge: apart(chain(1), edge(west)) == {}
always as_a_group: chain(1) == group(edge(west), stones(1))
always within_a_group: apart(chain(1), group(edge(west), stones(1))) == {}
"""
GROUP = "group(edge(west), stones(p))"
FIRSTS = ("common(edge(west), stones(p))", "edge(west)", "common({a1}, stones(p))")
ROUNDS = (
    "{c for c in stones(p) if c in found or any(n in found for n in neighbours(c))}",
    "{c for c in Cell if c in found or (stone[c] == p and any(n in found for n in neighbours(c)))}",
    "{c for c in stones(p) if any(n in found for n in neighbours(c))}",
    "{c for c in stones(p) if c in found or all(n not in found for n in neighbours(c))}",
    "{c for c in stones(p) if c in found or count(n in found for n in neighbours(c)) == 1}",
    "{c for c in stones(p) if c in found or all(n in found for n in neighbours(c))}",
    "{c for c in stones(p) if c not in found}",
)
CHAINS = [f"repeat({n}, found = {a}, {b})" for n, a, b in itertools.product((6, "size(stones(p))", 1), FIRSTS, ROUNDS)]
random.Random(0).shuffle(CHAINS)


@pytest.fixture(autouse=True)
def not_written_out(monkeypatch):
    monkeypatch.setattr("verifier.smt.expressions._WORK_FOR_A_REPEAT", -1_000)
    monkeypatch.setenv("RULEPROOF_CC", "none")
    with budgets(moments=2, scale=0.2, plays=False):
        yield


def game(tmp_path, chain, ending="false"):
    return write(tmp_path, GAME.format(chain=chain, ending=ending) + CLAIMS)


def proved(path):
    return {each.subject for each in verifier.check(path, engine="z3").results if each.verdict == "proved"}


def test_two_chains_never_cross_the_board_if_the_first_ends_the_game(tmp_path):
    assert "both" in proved(game(tmp_path, GROUP, "across(player)"))
    assert "both" not in proved(game(tmp_path, GROUP))


def test_a_full_board_of_hexagons_has_a_chain_and_one_of_squares_need_not(tmp_path):
    text = (ROOT / "examples/games/hex.rules").read_text().partition("size small")[0].replace("= 11", "= 4")
    assert "gap" in proved(write(tmp_path, text))
    assert "gap" not in proved(write(tmp_path, text.replace("rhombus", "grid")))


def test_a_group_is_the_same_however_it_is_written(tmp_path):
    assert "as_a_group" in proved(game(tmp_path, f"repeat(2 * 3, found = {FIRSTS[0]}, {ROUNDS[1]})"))
    assert "as_a_group" not in proved(game(tmp_path, f"repeat(1, found = {FIRSTS[0]}, {ROUNDS[1]})"))


@pytest.mark.parametrize("chain", [*CHAINS[:3], *map(slow, CHAINS[3:])])
def test_search_agrees_on_any_repeat(tmp_path, chain):
    assert compare(game(tmp_path, chain))


def test_the_comparison_with_search_notices_a_set_that_is_taken_to_be_too_small(tmp_path):
    with broken("a group that is too small"), pytest.raises((AssertionError, verifier.errors.InternalError)):
        compare(game(tmp_path, GROUP))

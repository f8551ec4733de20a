"""Races with several pieces, whole sets of cards and laws that hold one way: proved if true, and else not."""

import pytest

from tests.prove.against_search import compare
from tests.prove.breaks import broken
from tests.prove.budgets import budgets
from tests.prove.test_common_shapes import z3
from tests.support import slow, write
from verifier.prove import regions, signs

RACE = """
players 2
turns of player
type Pawn = 1..2
state at[p: Player, pawn: Pawn]: 0..{goal} = 0
def is_free(to: 1..99) = to <= {goal} and all(at[player, pawn] != to for pawn in Pawn)
start turn
phase turn:
  rule throw:
    roll {die} as pips
    choose:
      move advance(pawn: Pawn) when is_free(at[player, pawn] + pips):
        at[player, pawn] += pips
        for other in Pawn in order:
          if at[player, pawn] <= {goal} - 2 and at[left_of(player), other] == at[player, pawn]:
            at[left_of(player), other] = 0
      rule stay otherwise
    if all(at[player, pawn] > {goal} - 2 for pawn in Pawn):
      end with winner player
    pass the turn
"""


def test_in_a_race_the_others_need_only_spare_one_piece(tmp_path):
    trap = z3(tmp_path, RACE.format(goal=12, die="1..3"), scale=0.5)["trap"]
    assert trap.verdict == "proved" and "first other piece on its way" in trap.invariants[0]


@pytest.mark.parametrize("die", ["2..3", slow("1..2"), slow("3..4")])
def test_search_agrees_on_a_short_race(tmp_path, die):
    with budgets(moments=40, scale=0.1, plays=False):
        tally = compare(write(tmp_path, 'game "Race"\n' + RACE.format(goal=8, die=die)))
    assert sum(count for (check, *_), count in tally.items() if check == "trap") == 1


GATHER = """game "Gather"
players 2
turns of player
state heap[n: 1..3]: 0..{size} = {size}
start turn
phase turn:
  move take(n: 1..3):
    if heap[n] > {least}:
      heap[n] -= 1
    else:
      pass the turn
  rule over when all(heap[n] == 0 for n in 1..3):
    end with no winner
"""


@pytest.fixture
def with_signs(monkeypatch):
    """Signs are used however short a move is. It gives those that have been."""
    found = []
    monkeypatch.setattr(signs, "_LONG", 0)
    monkeypatch.setattr(signs, "_TIMES_SHORTER", 0)
    monkeypatch.setattr(regions, "sign_of", lambda *given: found.append(signs.sign_of(*given)) or found[-1])
    return found


@pytest.mark.parametrize(
    ("least", "verdicts"),
    [("0", ("proved", "proved")), ("(if heap[1] + heap[2] == 0 then 1 else 0)", ("failed", "undecided"))],
)
def test_a_sign_that_a_move_gets_on_proves_only_what_is_true(tmp_path, with_signs, least, verdicts):
    with budgets(moments=30, scale=0.1, plays=False):
        assert (
            compare(write(tmp_path, GATHER.format(least=least, size=3 if least == "0" else 11)))["trap", *verdicts] == 1
        )
    assert any(with_signs)


@pytest.mark.slow
def test_the_comparison_with_search_notices_a_stage_that_is_judged_for_one_seat_alone(tmp_path):
    text = GATHER.format(least="(if player == 2 then 3 else 0)", size=3).replace(
        "      pass the turn", "      player = 2"
    )
    with budgets(moments=3, scale=0.1, plays=False):
        assert compare(write(tmp_path, text))["trap", "failed", "undecided"] == 1
        with broken("a stage for one seat"), pytest.raises(AssertionError, match="wrongly proved"):
            compare(write(tmp_path, text))


@pytest.mark.parametrize(("needed", "verdict"), [(3, "proved"), (2, "failed")])
def test_only_whole_sets_are_laid_down(tmp_path, needed, verdict):
    result = z3(
        tmp_path,
        f"""
        players 1
        type Card = (suit: 1..3, rank: 1..9)
        components Card:
          state stock: pile = Card
          state hand: set
          state laid: set
        start turn
        phase turn:
          move take by 1 when size(stock) > 0:
            draw to hand
            let whole = {{c for c in hand if size(holding(hand, rank = c.rank)) == {needed}}}
            put whole from hand into laid
          rule over when size(stock) == 0 and size(hand) == 0:
            end with no winner
        never kept_back: any(size(holding(hand, rank = r)) == 3 for r in 1..9)
        """,
    )["gap"]
    assert result.verdict == verdict
    assert verdict == "failed" or any("alike in rank" in each for each in result.invariants)


def test_half_of_a_law_is_kept_if_only_the_other_half_is_false(tmp_path):
    """The supply lasts for longer than any sample."""
    result = z3(
        tmp_path,
        """
        players 1
        state supply: 0..1000000 = 1000000
        state shown: 0..5 = 0
        start showing(0)
        phase showing(done: 0..5):
          move show by 1 when done < 5:
            if supply > 0:
              supply -= 1
              shown += 1
            go showing(done + 1)
          move clear by 1 when done == 5:
            shown = 0
            go showing(0)
          move stop by 1:
            end with no winner
        """,
    )["impossible"]
    assert result.verdict == "proved" and "until the end: shown <= done" in result.invariants


@pytest.mark.parametrize(("most", "is_proved"), [(41, True), (40, False)])
def test_the_last_box_of_a_row_may_earn_a_bonus(tmp_path, most, is_proved):
    """No sample crosses every box."""
    result = z3(
        tmp_path,
        f"""
        players 2
        turns of player
        state reached[p: Player]: 0..40 = 0
        state crosses[p: Player]: 0..{most} = 0
        start turn
        phase turn:
          move cross(box: 1..40) when reached[player] < box <= reached[player] + 3:
            reached[player] = box
            crosses[player] += if box == 40 then 2 else 1
            pass the turn
          rule stop otherwise:
            end with no winner
        """,
    )["impossible"]
    assert (result.verdict == "proved") == is_proved


LAST_ROUND = """
players 3
turns of player
state score[p: Player]: 0..{most} = 0
state closer: Player?
start turn
phase turn:
  chance throw(points: 0..30):
    score[player] += points
    if closer == none and score[player] >= 100:
      closer = player
    pass the turn
    if closer == player:
      end with highest score, else shared
always target_is_reached: all(score[p] >= {target} for p in winners)
"""


def test_in_a_last_round_nobody_goes_on_from_beyond_the_target(tmp_path):
    results = z3(tmp_path, LAST_ROUND.format(most=129, target=100))
    assert results["impossible"].verdict == results["target_is_reached"].verdict == "proved"
    assert any("tell where score[p] can be above 99" in each for each in results["impossible"].invariants)


def test_a_last_round_proves_no_more_than_is_true(tmp_path):
    results = z3(tmp_path, LAST_ROUND.format(most=128, target=101))
    assert "proved" not in (results["impossible"].verdict, results["target_is_reached"].verdict)


@pytest.mark.parametrize(("ending", "is_proved"), [("has_four(player)", True), ("has_four(1)", False)])
def test_a_claim_may_rest_on_nobody_having_won_yet(tmp_path, ending, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 2
        turns of player
        board Point: grid 5 by 5
        state stone[s: Point]: Player?
        def has_four(p: Player) = any(all(stone[s] == p for s in line) for line in lines(4))
        start turn
        phase turn:
          move place(s in holding(stone, none)):
            stone[s] = player
            if {ending}:
              end with winner player
            else:
              pass the turn
          rule full otherwise:
            end with no winner
        never both_have_four: has_four(1) and has_four(2)
        """,
    )["both_have_four"]
    assert (result.verdict == "proved") == is_proved

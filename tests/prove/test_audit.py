"""Games at the edges of the prover's arguments, in which Z3 must not contradict search."""

import textwrap

import pytest

import verifier
from tests.prove.against_search import compare, verdicts
from tests.prove.budgets import budgets
from tests.support import write


def game(tmp_path, text):
    return write(tmp_path, 'game "G"\nplayers 2\n' + textwrap.dedent(text))


def both(path, moments=1_500):
    """The verdicts of search and of Z3. With few `moments`, no sample gets far, and induction has to decide."""
    with budgets(moments=moments, plays=False):
        return [verdicts(verifier.check(path, engine=engine)) for engine in ("search", "z3")]


@pytest.mark.parametrize(
    "between",
    [
        "rule back:\n    left = 3\n    go turn",
        "rule back when left < 2:\n    left = 3\n    go turn\n  rule on otherwise:\n    go turn",
        "rule on:\n    go again\nphase again:\n  rule back:\n    left += 1\n    go turn",
    ],
)
@pytest.mark.parametrize("moments", [1, 1_500])
def test_progress_that_a_rule_undoes_is_none(tmp_path, between, moments):
    text = """
        state left: 0..3 = 3
        progress: left
        always possible ends: game_over
        start turn
        phase turn:
          move take by first_player:
            left -= 1
            go refill
          rule over when left == 0:
            end with no winner
        phase refill:
        """
    searched, proved = both(game(tmp_path, textwrap.dedent(text) + f"  {between}\n"), moments)
    for key in (("trap", None), ("always possible", "ends")):
        assert (searched[key], proved[key]) == ({"failed"}, {"undecided"})


def test_a_rule_may_raise_the_amounts_where_play_need_not_go(tmp_path):
    text = """
        state left: 0..1000000 = 1000000
        progress: left
        start turn
        phase turn:
          move take by first_player:
            left -= 1
            go refill(false)
          move give_up by first_player:
            go refill(true)
          rule over when left == 0:
            end with no winner
        phase refill(all_of_it: bool):
          rule back:
            if all_of_it:
              left = 1000000
            go turn
        """
    with budgets():
        assert verdicts(verifier.check(game(tmp_path, text), engine="z3"))["trap", None] == {"proved"}


def test_nothing_is_sure_to_be_possible_from_a_rule_that_might_go_round(tmp_path):
    text = """
        state count: 0..50 = 0
        always possible ends at spin.again: game_over
        start turn
        phase turn:
          move on by first_player when count < 50:
            count += 1
          move stray by first_player when count == 50:
            go spin
          move stop by first_player:
            end with no winner
        phase spin:
          rule again:
            go spin
        """
    searched, proved = both(game(tmp_path, text), moments=1)
    assert searched["endless", None] == {"failed"}
    assert searched["always possible", "ends"] == proved["always possible", "ends"] == {"undecided"}


@pytest.mark.parametrize(("wrap", "card"), [("{}", "1"), ("{}?", "1"), ("set of {}", "{1}")])
def test_cards_stay_under_a_pile_that_is_handed_on_to_another_type(tmp_path, wrap, card):
    text = f"""
        type Ours = 1..2
        type Theirs = 1..2
        state ours: pile of {wrap.format("Ours")} up to 2 = {{}}
        state between: pile of {wrap.format("(1..2)")} up to 2 = {{}}
        state theirs: pile of {wrap.format("Theirs")} up to 2 = {{}}
        possible handed_on: size(theirs) == 1
        start turn
        phase turn:
          move hand_on by first_player:
            let card = {card}
            put card under ours
            between = ours
            theirs = between
            end with no winner
        """
    searched, proved = both(game(tmp_path, text), moments=1)
    assert searched["possible", "handed_on"] == {"proved"}
    assert "failed" not in proved["possible", "handed_on"]


def test_an_accept_is_not_called_idle_because_no_sample_got_to_its_phase(tmp_path):
    text = """
        state count: 0..50 = 0
        accept unused in late.spare because "It is kept for a variant."
        start turn
        phase turn:
          move on by first_player when count < 50:
            count += 1
          rule enough when count == 50:
            go late
        phase late:
          move stop by first_player:
            end with no winner
          move spare by first_player when count < 50:
            end with no winner
        """
    searched, proved = both(game(tmp_path, text), moments=1)
    assert (searched["unused", None], proved["unused", None]) == ({"accepted"}, {"undecided"})


@pytest.mark.parametrize("phase", ["early", "late"])
def test_a_step_of_several_phases_is_accepted_as_unused_in_any_of_them(tmp_path, phase):
    text = f"""
        state broken: bool = false
        accept unused in {phase}.mend because "It is kept for a variant."
        start early
        rule mend when broken:
          broken = false
        phase early:
          move on by first_player:
            go late
        phase late:
          move stop by first_player:
            end with no winner
        """
    with budgets():
        assert compare(game(tmp_path, text))["unused", "accepted", "accepted"] == 1


def test_a_claim_about_a_share_of_a_long_sum_is_not_proved_where_a_step_breaks_it(tmp_path):
    text = """
        state lit[l: 1..5]: 0..1 = if l <= 3 then 1 else 0
        state tax: 0..1 = 0
        state wait: 0..9 = 9
        def lamps = sum(lit[l] for l in 1..5)
        never dear: tax + (if lamps / 3 == 1 then 3 else 5) == 6
        start turn
        phase turn:
          move idle by first_player when wait > 0:
            wait -= 1
          move dim by first_player when wait == 0 and lamps == 3 and lit[1] == 1:
            lit[1] = 0
            tax = 1
          move stop by first_player:
            end with no winner
        """
    searched, proved = both(game(tmp_path, text), moments=1)
    assert (searched["never", "dear"], proved["never", "dear"]) == ({"failed"}, {"undecided"})


NAMESAKES = {
    "late.mend": "start early\nrule mend in early once: broken = false\nrule mend in late when broken: broken = false",
    "mend in late, later": "start early\nrule mend in early once: broken = false\n"
    "rule mend in late, later when broken: broken = false",
    "start": "start:\n  go early\nrule start when false: broken = false",
    "picking.then": "start picking\nphase picking then early:\n  move then by each p when broken",
}


@pytest.mark.parametrize("label", NAMESAKES)
def test_a_step_is_not_reached_because_another_of_its_name_is(tmp_path, label):
    text = """
        state broken: bool = false
        phase early:
          move on by first_player: go late
        phase late:
          move on by first_player: go later
        phase later:
          move stop by first_player: end with no winner
        """
    path = game(tmp_path, textwrap.dedent(text) + NAMESAKES[label] + "\n")
    for engine in ("search", "z3"):
        with budgets():
            (unused,) = (result for result in verifier.check(path, engine=engine).results if result.check == "unused")
        assert (unused.verdict, unused.steps) == ("failed", (label,))


@pytest.mark.parametrize(("hiding", "holds"), [("", False), (" seen by 1", True)])
def test_secrets_are_safe_within_the_bounds_only_if_no_step_there_gives_one_away(tmp_path, hiding, holds):
    text = f"""
        type Card = sun | moon
        secret deck: pile of Card up to 2 = Card
        secret hand[p: Player]: set of Card seen by p
        state laps: 0..9 open = 0
        never hidden: 2 sees hand[1]
        start turn
        phase turn:
          move lap by first_player:
            laps += 1
          move draw by first_player when laps == 9:
            go deal
          move win by first_player when sun in hand[1]:
            end with winner 1
        phase deal:
          chance deal(card from deck){hiding}:
            hand[1] += card
            end with no winner
        """
    with budgets(moments=1, plays=False):
        results = verifier.check(game(tmp_path, text), engine="z3").results
    said = {result.check: (result.verdict, result.within_bounds) for result in results}
    assert said["leak"] == said["never"] == ("undecided", holds)


@pytest.mark.parametrize(("lowest", "verdicts"), [(3, ({"proved"}, {"proved"})), (2, ({"failed"}, {"undecided"}))])
def test_what_is_always_possible_is_so_for_every_argument_that_it_keeps(tmp_path, lowest, verdicts):
    text = f"""
        state score: 0..5 = 0
        state wait: 0..40 = 0
        always possible reached in aiming: score >= goal
        start waiting
        phase waiting:
          move idle by 1 when wait < 40: wait += 1
          move aim(goal: 1..3) by 1 when wait == 40: go aiming(goal)
        phase aiming(goal: 1..3):
          move hit by 1 when score < {lowest}: score += 1
          rule done otherwise: end with no winner
        """
    searched, proved = both(game(tmp_path, text), 1_500 if lowest == 3 else 1)
    assert (searched["always possible", "reached"], proved["always possible", "reached"]) == verdicts


@pytest.mark.parametrize(("holder", "verdict"), [("player", "proved"), ("left_of(player)", "failed")])
def test_a_move_may_depend_on_the_hand_of_the_player_to_move_and_on_no_other(tmp_path, holder, verdict):
    text = f"""
        turns of player
        secret card[p: Player]: 0..2 = 0 seen by p
        state wait: 0..40 = 0
        start dealing
        phase dealing:
          chance deal(value: 1..2) seen by 2:
            card[2] = value
            go waiting
        phase waiting:
          move idle when wait < 40: wait += 1
          rule on otherwise: go turn
        phase turn:
          move boast when card[{holder}] != 1: end with no winner
          move stop: end with no winner
        """
    searched, proved = both(game(tmp_path, text), 1)
    assert searched["leak", None] == {verdict}
    assert (proved["leak", None] == {"proved"}) == (verdict == "proved")

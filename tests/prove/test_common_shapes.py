"""What many games have in common is proved with no hint, and is not proved once it is false."""

import textwrap

import pytest

import verifier
from tests.prove.budgets import budgets
from tests.support import write
from verifier.prove.excluding import DEEPEST
from verifier.prove.hazards import Hazard
from verifier.prove.ledger import Invariant, Ledger
from verifier.prove.pool import Fact, Lemma, Standing
from verifier.prove.prover import Prover
from verifier.prove.solver import Solver
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import System
from verifier.prove.tables import Tables
from verifier.smt.evaluate import Evaluator
from verifier.smt.lower import Program


def z3(tmp_path, text, scale=0.2):
    with budgets(moments=3_000, scale=scale, plays=False):
        report = verifier.check(write(tmp_path, 'game "G"\n' + textwrap.dedent(text)), engine="z3")
    return {result.subject: result for result in report.results}


@pytest.mark.parametrize(("most", "is_proved"), [(55, True), (54, False)])
def test_a_sum_that_jumps_back_when_a_round_begins(tmp_path, most, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 1
        state finds: set of 1..10 = 1..10
        state carried: 0..{most} = 0
        start digging
        phase digging:
          chance dig(gems in finds):
            finds -= gems
            go sharing(gems)
        phase sharing(gems: 1..10):
          move keep by 1:
            carried += gems
            go deciding
          move share by 1:
            carried += gems / 2
            go deciding
        phase deciding:
          move stay by 1 when sum(finds) > 0: go digging
          move again by 1:
            reset finds
            reset carried
            go digging
          move stop by 1: end with no winner
        """,
    )["impossible"]
    assert (result.verdict == "proved") == is_proved


@pytest.mark.parametrize(("most", "is_proved"), [(60, True), (59, False)])
def test_the_points_of_a_card_that_is_an_argument_of_the_phase(tmp_path, most, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 1
        type Card = 1..20
        def points(card: Card) = if card % 4 == 0 then card else 0
        state stock: set of Card = Card
        state score: 0..{most} = 0
        start drawing
        phase drawing:
          chance draw(card from stock): go showing(card)
          rule done otherwise: end with no winner
        phase showing(card: Card):
          move keep by 1:
            score += points(card)
            go drawing
        """,
    )["impossible"]
    assert (result.verdict == "proved") == is_proved
    assert not is_proved or any("the `points` of card" in line for line in result.invariants)


def test_the_counts_of_each_value_add_up_to_the_board(tmp_path):
    results = z3(
        tmp_path,
        """
        players 2
        state owner[cell: 1..30]: Player?
        state boxes[p: Player]: 0..30 = 0
        start turn(first_player)
        phase turn(p: Player):
          move claim(cell: 1..30) by p when owner[cell] == none:
            owner[cell] = p
            boxes[p] += 1
            go turn(left_of(p))
          rule full when boxes[1] + boxes[2] == 30: end with no winner
        always counted: all(boxes[p] == count(owner[cell] == p for cell in 1..30) for p in Player)
        """,
    )
    assert results["gap"].verdict == "proved"


RACE = """
    players 3
    state spot[p: Player]: 0..40 = 0
    start throw(first_player)
    phase throw(p: Player):
      chance die(pips: 1..{faces}):
        spot[p] = min(spot[p] + pips, 40)
        go arrive(p)
    phase arrive(p: Player):
      rule settle:
        for other in Player in order if other != p and {sent_back}:
          spot[other] = 0
        if spot[p] == 40:
          end with winner p
        else:
          go throw(left_of(p))
    """


@pytest.mark.parametrize(("sent_back", "is_proved"), [("spot[other] == spot[p]", True), ("true", False)])
def test_one_player_runs_a_race_while_the_others_keep_out_of_the_way(tmp_path, sent_back, is_proved):
    result = z3(tmp_path, RACE.format(faces=3, sent_back=sent_back), scale=0.5)["trap"]
    assert (result.verdict == "proved") == is_proved


def test_a_loop_round_the_table_has_done_all_but_those_still_to_come(tmp_path):
    results = z3(
        tmp_path,
        """
        players 4
        turns of player
        state stake[p: Player]: 0..2 = 0
        state pot: 0..8 = 0
        state hands: 0..1000 = 0
        start betting
        phase betting:
          rule one_hand when hands < 1000:
            for p in everyone_from(player):
              choose bet(amount: 1..2) by p
              stake[p] += amount
            pot = sum(stake[p] for p in Player)
            reset stake
            hands += 1
            pass the turn
          rule done otherwise: end with no winner
        """,
    )
    assert results["impossible"].verdict == "proved"
    assert any("in every place that `still_to_come` holds" in line for line in results["impossible"].invariants)


def test_cards_that_may_be_none_have_no_worth(tmp_path):
    results = z3(
        tmp_path,
        """
        players 1
        type Card = ace | king
        def points(card: Card) = if card == ace then 11 else 4
        state row: bag of Card? up to 3
        state score: 0..33 = 0
        start laying
        phase laying:
          move lay(card: Card?) by 1 when size(row) < 3:
            row += card
            score += if card == none then 0 else points(card)
          rule done otherwise: end with no winner
        """,
    )
    assert results["impossible"].verdict == "proved"


def test_a_number_with_a_vast_range_is_put_into_words(tmp_path):
    results = z3(
        tmp_path,
        """
        players 1
        state pot: 0..3000000000? = 0
        state left: 0..9 = 9
        state taken: 0..9 = 0
        start taking
        phase taking:
          move take by 1 when left > 0:
            left -= 1
            taken += 1
          rule done otherwise:
            pot = taken
            end with no winner
        """,
    )
    assert results["impossible"].verdict == "proved"


@pytest.mark.parametrize(("most", "is_proved"), [(21, True), (20, False)])
def test_a_purse_that_is_filled_by_the_cards_in_play_and_emptied_after_a_wait(tmp_path, most, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 1
        turns of player
        type Card = dud | mint | fair
        components Card:
          state deck: pile = [40 of dud, 10 of mint, 10 of fair] refilled from discards
          state hand: bag
          state in_play: bag
          state discards: bag
        state buys: 0..{most} = 1
        start acting
        phase acting:
          move take when size(deck) > 0 and size(hand) < 5: draw to hand
          move play(card in hand):
            put card into in_play
            if card == fair:
              draw 1 or fewer to hand
            if card != dud:
              buys += 1
          move finish:
            put in_play into discards
            draw 2 or fewer to hand
            reset buys
          move stop: end with no winner
        """,
        scale=0.4,
    )["impossible"]
    assert (result.verdict == "proved") == is_proved


@pytest.mark.parametrize(("most", "is_proved"), [(126, True), pytest.param(125, False, marks=pytest.mark.slow)])
def test_the_best_score_sheet_needs_throws_that_no_sample_has(tmp_path, most, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 1
        type Pips = 1..6
        state sheet[box: Pips]: 0..99?
        state dice: bag of Pips up to 6
        start turn
        phase turn:
          chance throw(pips: Pips) when size(dice) < 6 and any(sheet[box] == none for box in Pips): dice += pips
          move write(box: Pips) by 1 when size(dice) == 6 and sheet[box] == none:
            sheet[box] = sum(pips for pips in dice if pips == box)
            reset dice
          rule done otherwise: end with no winner
        always best: sum(sheet[box] for box in Pips if sheet[box] != none) <= {most}
        """,
    )["best"]
    assert (result.verdict == "proved") == is_proved


@pytest.mark.parametrize(("room", "is_proved"), [(10, True), (9, False)])
def test_a_pile_for_each_colour_has_room_for_that_colour(tmp_path, room, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 1
        turns of player
        type Colour = red | green | blue
        type Card = (colour: Colour, value: 1..10)
        components Card:
          state hand: set = Card
          state discards[k: Colour]: list up to {room}
        start turn
        phase turn:
          move discard(card in hand): put card onto discards[card.colour]
          move stop: end with no winner
        """,
    )["impossible"]
    assert (result.verdict == "proved") == is_proved


BIDDING = """
players 1
type Note = 1..11
state purse: set of Note = Note
state bid: set of Note
def value(notes: set of Note) = sum(note * note for note in notes)
start auction
phase auction:
  move raise(notes: set of Note) by 1 when all(note in purse for note in notes) and value(notes) > 0:
    purse -= notes
    bid += notes
  move withdraw by 1:
    purse += bid
    reset bid
  move stop by 1: end with no winner
"""


@pytest.mark.parametrize(("total", "is_proved"), [("== 506", True), ("== 506 and size(bid) < 11", False)])
def test_the_worth_of_any_set_of_notes_is_a_sum_and_no_table(tmp_path, total, is_proved):
    result = z3(tmp_path, BIDDING + f"always money: value(purse) + value(bid) {total}\n", scale=0.1)["money"]
    assert (result.verdict == "proved") == is_proved


@pytest.mark.slow
def test_a_long_menu_leaves_enough_samples(tmp_path, monkeypatch):
    counts, sample = [], Prover.sample

    def counting(prover, *arguments):
        sample(prover, *arguments)
        counts.append(len(prover.samples.rows(prover.system.phases[0])))

    monkeypatch.setattr(Prover, "sample", counting)
    monkeypatch.setattr("verifier.prove.prover.STEPS", 30)
    monkeypatch.setattr("verifier.prove.prover.FIRST_STEPS", 30)
    text = BIDDING.replace("all(note in purse for note in notes) and ", "").replace("purse -= notes", "purse = notes")
    verifier.check(write(tmp_path, 'game "G"\n' + text + "possible all_in: size(bid) == 11\n"), engine="z3", jobs=1)
    assert counts[0] > 5_000


@pytest.mark.parametrize(("onward", "is_proved"), [("left_of(p)", True), ("left_of(left_of(p))", False)])
def test_the_turn_comes_round_to_the_player_who_scores(tmp_path, onward, is_proved):
    result = z3(
        tmp_path,
        f"""
        players 4
        state king: Player = 2
        state fame: 0..30 = 0
        start begin(first_player)
        phase begin(p: Player):
          rule reign:
            if king == p:
              fame += 1
            if fame == 30:
              end with winner p
            else:
              go acting(p)
        phase acting(p: Player):
          move rest by p: go begin({onward})
          move usurp by p when fame < 29 and fame > 0:
            fame += 1
            king = p
            go begin({onward})
        always ends
        """,
    )["stall"]
    assert (result.verdict == "proved") == is_proved


def test_a_question_with_a_free_term_is_refuted_only_whatever_that_term_is(tmp_path):
    system = System(Program(verifier.load(write(tmp_path, 'game "G"\n' + BIDDING))))
    ledger, terms = Ledger(system, Solver(system.budget), system.start), system.terms
    a, b, c = (terms.parameter(0, 9) for _ in range(3))
    higher = terms.if_(terms.less(a, b), b, a)

    def answer(condition, free):
        question = ledger.ask(condition, free)
        for part in list(question.left_out):
            question.include(part)
        return question.check([], 10_000)[0]

    in_a_circle = terms.and_(terms.less(higher, c), terms.less(c, higher))
    assert answer(in_a_circle, [higher]) == "unsat" and ledger.refutations(in_a_circle)
    too_low = terms.less(higher, a)
    assert answer(too_low, [higher]) == "sat" and not ledger.refutations(too_low)
    assert answer(too_low, []) == "unsat"


def test_a_table_lists_just_the_ways_in_which_sampled_things_go_together(tmp_path):
    text = """game "G"
players 3
state coins[p: Player]: 0..3 = 0
state luck: 0..9 = 0
state wait: 0..99 = 0
start turn(first_player)
phase turn(p: Player):
  chance earn(n: 0..9) when coins[p] < 3:
    coins[p] += 1
    luck = n
    wait = (7 * wait + n) % 100
    go turn(left_of(p))
  rule done otherwise: end with no winner
"""
    prover = Prover(Program(verifier.load(write(tmp_path, text))), 0)
    with budgets(moments=3_000):
        prover.sample(lambda: None, others_have_played=False)
    system, induction = prover.system, prover.induction
    pool, slots = induction.pools[system.phases[0]], [slot.name for slot in system.program.slots]
    row = list(system.start)
    row[slots.index("coins[3]")] = 2
    causes = [system.program.state[slots.index(name)] for name in ("p", "coins[3]")]
    guess = Tables(system, induction.measures, pool).against(Evaluator(row), causes)
    assert guess.words.endswith("go together in 10 ways") and "luck" not in guess.words
    assert not Evaluator(row)(guess.parts[0]) and pool.samples(guess.parts[0]).all()


def test_giving_up_on_a_long_chain_of_learned_facts_drops_one_that_still_stands(tmp_path):
    prover = Prover(Program(verifier.load(write(tmp_path, 'game "G"\n' + BIDDING))), 0)
    lemma, facts = Lemma(Hazard(0, 1, "")), []
    for support in range(DEEPEST):
        facts.append(Fact(Invariant(0, 1), Guess([1], "", Tier.LEARNED), lemma, support))
        lemma = Lemma(lemma.hazard, facts[-1], check=True)
    facts[0].standing = Standing.DROPPED
    prover.induction._give_up(lemma, None)
    assert [fact.support for fact in facts if fact.standing is Standing.DROPPED] == [0, 1]

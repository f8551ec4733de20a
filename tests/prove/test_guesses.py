"""The relations and tallies that are guessed from samples. One that is missing costs proofs."""

import itertools
import random

import numpy as np
import pytest

import verifier
from tests.support import small
from verifier.interpreter.machine import Machine
from verifier.model.values import NONE
from verifier.prove.learning import Learner
from verifier.prove.measures import Measures
from verifier.prove.pool import Pool
from verifier.prove.relations import Relations
from verifier.prove.slots import Slots
from verifier.prove.spelling import TOO_LONG, Speller
from verifier.prove.system import System
from verifier.smt.evaluate import BatchEvaluator, Evaluator
from verifier.smt.lower import Program


class Table:
    """A game with one phase, and samples of it. Each sample gives states their values, place by place."""

    def __init__(self, folder, declarations, samples):
        game = verifier.load(small(folder, declarations))
        self.system, self._machine = System(Program(game)), Machine(game)
        rows = self.rows(samples)
        self.moments, self.measures = BatchEvaluator(rows), Measures(self.system, lambda _: rows)

    def rows(self, samples):
        machine, rows = self._machine, []
        slots, start = Slots(machine, self.system.program.layout), machine.start()
        for sample in samples:
            moment = list(start)
            for variable, places in machine.frame.places.items():
                for at, value in zip(places, sample[variable.name], strict=True):
                    moment[at] = value
            rows.append(slots.of(tuple(moment)))
        return np.asfortranarray(np.array(rows, self.system.number_type))

    def relations(self, first=None):
        """By their words, from the `first` so many samples. Each must hold in every sample."""
        some = BatchEvaluator(self.moments.rows[:first])
        guesses = list(Relations(self.system.terms, self.measures, 0, some, self.moments).guesses())
        assert all(self.moments(part).all() for guess in guesses for part in guess.parts)
        return {guess.words: guess for guess in guesses}

    def allows(self, guess, **sample):
        return all(map(np.all, map(BatchEvaluator(self.rows([sample])), guess.parts)))

    def values(self, feature):
        return self.moments(feature.term).tolist()


def drawn(sample, count=400):
    dice = random.Random(0)
    return [sample(dice) for _ in range(count)]


def by_column(column, *names):
    """Samples of three columns, for each of which `column` gives a value of every state."""
    return drawn(lambda dice: dict(zip(names, zip(*(column(dice) for _ in range(3)), strict=True), strict=True)))


# ---- Relations

RUNNERS = "state runner[c: 1..3]: bool = false\nstate owned[c: 1..3]: bool = false\n"


def test_two_states_that_never_meet_in_a_column(tmp_path):
    samples = by_column(lambda dice: dice.choice([(False, False), (True, False), (False, True)]), "runner", "owned")
    table = Table(tmp_path, RUNNERS, samples)
    (guess,) = table.relations().values()
    assert table.allows(guess, runner=[True, False, False], owned=[False, True, True])
    assert not table.allows(guess, runner=[False, False, True], owned=[False, False, True])


def test_a_few_samples_are_not_enough_for_that(tmp_path):
    samples = by_column(lambda dice: dice.choice([(False, False), (True, False), (False, True)]), "runner", "owned")
    assert Table(tmp_path, RUNNERS, samples[:20]).relations() == {}


def test_nothing_is_guessed_of_states_that_have_nothing_to_do_with_each_other(tmp_path):
    samples = by_column(lambda dice: (dice.random() < 0.5, dice.random() < 0.5), "runner", "owned")
    assert Table(tmp_path, RUNNERS, samples).relations() == {}


def test_one_number_stays_behind_another_in_every_column(tmp_path):
    samples = by_column(lambda dice: sorted(dice.choices(range(6), k=2)), "camp", "scout")
    table = Table(tmp_path, "state camp[c: 1..3]: 0..5 = 0\nstate scout[c: 1..3]: 0..5 = 0\n", samples)
    relations = table.relations()
    assert "scout[c] <= camp[c]" not in relations
    assert table.allows(relations["camp[c] <= scout[c]"], camp=[5, 0, 2], scout=[5, 0, 3])
    assert not table.allows(relations["camp[c] <= scout[c]"], camp=[0, 0, 4], scout=[5, 5, 3])


@pytest.mark.parametrize("over", [0, 1])
def test_a_def_of_the_index_bounds_each_place_unless_a_sample_passes_it(tmp_path, over):
    samples = drawn(lambda dice: {"marker": [dice.randint(0, 2 * c + over) for c in (1, 2, 3)]})
    declarations = "type Column = 1..3\ndef top(c: Column) = 2 * c\nstate marker[c: Column]: 0..7 = 0\n"
    declarations += "move climb(c: Column) by 1 when marker[c] < top(c): marker[c] += 1\n"
    assert ("marker[c] <= top(c)" in Table(tmp_path, declarations, samples).relations()) == (not over)


def test_how_far_two_seats_differ_is_taken_from_all_samples(tmp_path):
    samples = [{"stones": [n + seat - 1, n, n], "mover": [seat]} for n in range(1, 8) for seat in (1, 2)]
    samples.append({"stones": [3, 4, 4], "mover": [1]})
    table = Table(tmp_path, "state stones[p: Player]: 0..9 = 0\nstate mover: Player = 1\n", samples)
    guess = table.relations(first=14)["mover tells how far stones[p] differs from seat to seat"]
    assert not table.allows(guess, stones=[4, 3, 3], mover=[1])


@pytest.mark.parametrize(("shifts", "words"), [([0], ["=="]), ([1, 2], ["!="]), ([0, 1, 2], [])])
def test_two_seats_are_the_same_or_differ(tmp_path, shifts, words):
    pairs = drawn(lambda dice: (dice.randrange(3), dice.choice(shifts)))
    samples = [{"dealer": [seat + 1], "leader": [(seat + shift) % 3 + 1]} for seat, shift in pairs]
    table = Table(tmp_path, "state dealer: Player = 1\nstate leader: Player = 1\n", samples)
    assert list(table.relations()) == [f"dealer {sign} leader" for sign in words]


def test_the_turn_tells_how_far_a_deal_has_got(tmp_path):
    samples = [{"turn": [n % 3 + 1], "cards": [(n + 2 - seat) // 3 for seat in range(3)]} for n in range(13)]
    table = Table(tmp_path, "state turn: Player = 1\nstate cards[p: Player]: 0..5 = 0\n", samples)
    guess = table.relations()["turn tells how far cards[p] differs from seat to seat"]
    assert table.allows(guess, turn=[2], cards=[5, 4, 4])
    assert not table.allows(guess, turn=[2], cards=[3, 3, 2])


def test_slots_are_filled_up_to_the_one_whose_turn_it_is(tmp_path):
    samples = drawn(
        lambda dice: {"at": [at := dice.randint(1, 4)], "full": [s < at or dice.random() < 0.3 for s in (1, 2, 3, 4)]}
    )
    table = Table(tmp_path, "type Slot = 1..4\nstate at: Slot = 1\nstate full[s: Slot]: bool = false\n", samples)
    (guess,) = table.relations().values()
    assert table.allows(guess, at=[3], full=[True, True, False, False])
    assert not table.allows(guess, at=[3], full=[True, False, True, True])


def test_nothing_lies_in_two_places_of_one_row(tmp_path):
    def row(dice):
        colours = dice.sample(range(3), 3)
        return (colours[0],) * dice.randint(0, 2), tuple(sorted(colours[1 : dice.randint(1, 3)]))

    declarations = (
        "type Tile = red | blue | white\nstate line[r: 1..3]: bag of Tile up to 2\nstate wall[r: 1..3]: set of Tile\n"
    )
    table = Table(tmp_path, declarations, by_column(row, "line", "wall"))
    guess = table.relations()["never x in line[r] and x in wall[r]"]
    assert table.allows(guess, line=[(0, 0), (), ()], wall=[(1,), (0,), ()])
    assert not table.allows(guess, line=[(0, 0), (), ()], wall=[(0,), (), ()])


def test_the_turn_tells_who_has_played_to_a_trick(tmp_path):
    def trick(leader, count):
        return {"turn": [(leader + count) % 3 + 1], "played": [(seat - leader) % 3 < count for seat in range(3)]}

    samples = list(itertools.starmap(trick, itertools.product(range(3), repeat=2))) * 3
    table = Table(tmp_path, "state turn: Player = 1\nstate played[p: Player]: bool = false\n", samples)
    (guess,) = table.relations().values()
    assert table.allows(guess, turn=[1], played=[False, False, True])
    assert not table.allows(guess, turn=[1], played=[False, True, False])


# ---- Tallies

CARDS = """
type Card = ace | king
def points(card: Card) = if card == ace then 11 else 4
state hand[p: Player]: bag of Card up to 2
state row: list of Card up to 2
state shown: Card?
state coins: 0..3 = 0
move cash by 1 when sum(points(card) for card in row) > 20: coins = 3
"""
ACE, KING = range(2)
DEALS = [
    {"hand": [(ACE, ACE), (), (ACE, KING)], "row": [()], "shown": [NONE], "coins": [1]},
    {"hand": [(), (KING,), ()], "row": [(KING,)], "shown": [ACE], "coins": [0]},
    {"hand": [(), (), ()], "row": [(ACE, KING)], "shown": [KING], "coins": [3]},
]


def test_each_card_is_counted_wherever_it_lies_and_not_past_the_end_of_a_list(tmp_path):
    table = Table(tmp_path, CARDS, DEALS)
    tallies = {tally.words: tally for tally in table.measures.tallies.each}
    assert {name: table.values(tally.total) for name, tally in tallies.items()} == {"ace": [3, 1, 1], "king": [1, 2, 2]}
    assert {count.words: table.values(count) for count in tallies["ace"].counts} == {
        "copies(ace, hand)": [3, 0, 0],
        "copies(ace, row)": [0, 0, 1],
        "copies(ace, shown)": [0, 1, 0],
    }


def test_what_all_the_cards_are_worth(tmp_path):
    table = Table(tmp_path, CARDS, DEALS)
    (worth,) = table.measures.tallies.worths
    assert {each.words: table.values(each) for each in worth.of_variables} == {
        "the `points` of hand": [37, 4, 0],
        "the `points` of row": [0, 4, 15],
        "the `points` of shown": [0, 11, 4],
    }


def test_a_number_that_has_the_card_as_its_index_goes_with_its_tally(tmp_path):
    samples = [deal | {"burnt": [at, 2]} for at, deal in enumerate(DEALS)]
    table = Table(tmp_path, CARDS + "state burnt[card: Card]: 0..2 = 0\n", samples)
    others = {tally.words: list(map(table.values, tally.others)) for tally in table.measures.tallies.each}
    assert others == {"ace": [[0, 1, 2]], "king": [[2, 2, 2]]}


def test_a_box_names_the_slots_that_count_its_pieces(tmp_path):
    box = "type Card = ace | king\ncomponents Card:\n  state deck: bag = Card\n  state shown: Card?\n"
    table = Table(tmp_path, box + "state coins: 0..3 = 0\n", [{"deck": [(ACE,)], "shown": [KING], "coins": [0]}])
    (slots,) = table.measures.tallies.boxes.values()
    assert {table.system.program.slots[at].name for at in slots} == {"size(deck)", "shown"}


def test_what_is_learned_of_the_place_that_a_pointer_names_is_true_of_no_sample(tmp_path):
    declarations = """
        state mover: Player = first_player
        state cards[p: Player]: 0..5 = 1
        state must_play: bool = false
        """
    hands = itertools.product(range(1, 4), itertools.product(range(6), repeat=3), (0, 1))
    every = [{"mover": [mover], "cards": cards, "must_play": [must]} for mover, cards, must in hands]
    stuck = [each for each in every if each["must_play"][0] and not each["cards"][each["mover"][0] - 1]]
    table = Table(tmp_path, declarations, [each for each in every if each not in stuck])
    pool = Pool(table.system, table.measures, 0, table.moments.rows)
    moment = Evaluator(table.rows(stuck[:1])[0].tolist())
    causes = [term for term in table.system.program.state if not isinstance(term, int)]
    reasons = list(Learner(table.system, table.measures, pool).reasons(moment, causes, for_the_author=True))
    assert {"cards[mover] == 0", "must_play"} in [set(reason.words) for reason in reasons]
    assert not any(pool.bits(reason.term) for reason in reasons)


def test_a_condition_that_uses_its_parts_many_times_is_put_into_words_once(tmp_path, monkeypatch):
    program = Program(verifier.load(small(tmp_path, "state left[p: 1..2]: 0..999 = 999")))
    terms, (number, other) = program.terms, (slot for slot in program.state if getattr(slot, "high", 0) == 999)
    for _ in range(12):
        number = terms.if_(terms.less(other, number), terms.subtract(number, 1), number)
    spelled, spell = [], Speller._as_a_number
    monkeypatch.setattr(Speller, "_as_a_number", lambda self, term: spelled.append(term) or spell(self, term))
    assert Speller(program.slots, []).condition(terms.less(number, 50)) == TOO_LONG
    assert 12 < len(spelled) == len(set(spelled))

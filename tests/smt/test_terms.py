"""Random formulas are worth what Python says: as terms, after substitution, and to Z3."""

import itertools
import operator
import random

import numpy as np
import pytest

from verifier.prove.solver import Solver
from verifier.smt import changes, shapes
from verifier.smt.assuming import Assuming
from verifier.smt.changes import StepChange
from verifier.smt.evaluate import BatchEvaluator, Evaluator
from verifier.smt.maker import Terms
from verifier.smt.substitution import for_some, substitute
from verifier.smt.terms import Term, high, low

RANGES = [(-3, 2), (0, 1), (1, 4), (-14, 13)]
"""The last is too wide for a product or a quotient to be written by cases."""
ROWS = list(itertools.product(*(range(least, most + 1) for least, most in RANGES)))

NUMBERS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: a // (b or 1),
    "remainder": lambda a, b: a % (b or 1),
}
COMPARISONS = {"equal": operator.eq, "at_most": operator.le, "less": operator.lt}
JUNCTIONS = {"all": all, "any": any, "any_merged": any}


class Formulas:
    """Each is a term, with a plain function from a row to its value. Parts recur, so that simplifications meet them."""

    def __init__(self, seed):
        self.dice, self.terms = random.Random(seed), Terms()
        self.slots = [self.terms.slot(at, *bounds) for at, bounds in enumerate(RANGES)]
        self.numbers = [(slot, operator.itemgetter(at)) for at, slot in enumerate(self.slots)]
        self.truths = [self.numbers[1]]

    def constant(self):
        value = self.dice.randint(-3, 4)
        return value, lambda _: value

    def number(self):
        return self.constant() if self.dice.random() < 0.3 else self.dice.choice(self.numbers)

    def truth(self):
        return self.dice.choice(self.truths)

    def made(self, make, plain, parts):
        term = make(*(term for term, _ in parts))
        known = {}

        def value(row):
            if row not in known:
                known[row] = int(plain(*(part(row) for _, part in parts)))
            return known[row]

        if isinstance(term, Term) and term.high - term.low < 1_000:
            self.numbers.append((term, value))
            self.truths += [(term, value)] * ((term.low, term.high) == (0, 1))
        return term, value

    def new(self):
        dice, terms = self.dice, self.terms
        name = dice.choice([*NUMBERS, *COMPARISONS, *JUNCTIONS, "not_", "if_", "select", "table", "narrow", "window"])
        if name in NUMBERS | COMPARISONS:
            return self.made(getattr(terms, name), (NUMBERS | COMPARISONS)[name], [self.number(), self.number()])
        if name in JUNCTIONS:
            parts = [self.truth() for _ in range(dice.randint(2, 5))]
            return self.made(lambda *own: getattr(terms, name)(own), lambda *own: JUNCTIONS[name](own), parts)
        if name == "not_":
            return self.made(terms.not_, operator.not_, [self.truth()])
        if name == "if_":
            return self.made(terms.if_, lambda c, a, b: a if c else b, [self.truth(), self.number(), self.number()])
        least = dice.randint(-3, 2)
        most = least + dice.randint(0, 3)
        if name == "narrow":
            return self.made(
                lambda a: terms.narrow(a, least, most), lambda a: min(max(a, least), most), [self.number()]
            )
        if name == "window":
            return self.made(
                lambda a: terms.and_(terms.at_most(least, a), terms.at_most(a, most), terms.not_(terms.equal(a, 0))),
                lambda a: least <= a <= most and a != 0,
                [self.number()],
            )
        options = [self.constant() if name == "table" else self.number() for _ in range(dice.randint(1, 5))]
        return self.made(
            lambda at, *own: terms.select(at, own),
            lambda at, *own: own[min(max(at, 0), len(own) - 1)],
            [self.number(), *options],
        )


def sample(seed):
    formulas = Formulas(seed)
    return formulas, [formulas.new() for _ in range(60)], formulas.dice.sample(ROWS, 30)


@pytest.mark.parametrize("seed", range(20))
def test_terms_have_their_values_and_keep_to_their_intervals(seed):
    _, made, rows = sample(seed)
    many, each = BatchEvaluator(np.array(rows, dtype=np.int64)), [Evaluator(row) for row in rows]
    for term, value in made:
        expected = [value(row) for row in rows]
        assert [moment(term) for moment in each] == many(term).tolist() == expected
        assert low(term) <= min(expected) and max(expected) <= high(term)


@pytest.mark.parametrize("seed", range(20))
def test_substitution_keeps_values(seed):
    formulas, made, rows = sample(seed)
    terms, roots = formulas.terms, [term for term, _ in made]
    new = {slot: terms.narrow(formulas.number()[0], slot.low, slot.high) for slot in formulas.slots}
    substituted = substitute(terms, roots, new)
    for row in rows:
        moment = Evaluator(row)
        after = tuple(map(moment, new.values()))
        assert list(map(moment, substituted)) == [value(after) for _, value in made]
    for row in rows[:3]:
        assert substitute(terms, roots, dict(zip(new, row, strict=True))) == [value(row) for _, value in made]


@pytest.mark.parametrize("seed", range(20))
def test_terms_keep_their_values_wherever_what_is_assumed_holds(seed):
    formulas, made, rows = sample(seed)
    for condition, holds in formulas.truths:
        there = list(map(Assuming(formulas.terms, condition), (term for term, _ in made)))
        for row in filter(holds, rows):
            assert list(map(Evaluator(row), there)) == [value(row) for _, value in made]


def test_a_branch_that_is_not_taken_is_left_out_of_each_case():
    terms = Terms()
    seat, *flags, count = terms.slot(0, 1, 3), *(terms.slot(at, 0, 1) for at in (1, 2, 3)), terms.slot(4, 0, 9)
    counts = [terms.add(count, seat) for seat in (1, 2, 3)]
    after = terms.select(seat, [terms.if_(flag, own, 0) for flag, own in zip(flags, counts, strict=True)], 1)
    assert Assuming(terms, terms.select(seat, flags, 1))(after) is terms.select(seat, counts, 1)


@pytest.mark.parametrize("seed", range(20))
def test_the_values_that_a_term_might_have_are_numbered_rightly(seed):
    formulas, made, rows = sample(seed)
    for term, value in (each for each in made if high(each[0]) - low(each[0]) < 1_000):
        index, values = shapes.numbered(formulas.terms, term)
        assert [values[Evaluator(row)(index)] for row in rows] == [value(row) for row in rows]


@pytest.mark.parametrize("new", [0, 1])
@pytest.mark.parametrize("divisor", [3, 4, -5])
def test_a_quotient_that_serves_as_a_condition_is_still_one_after_a_step(new, divisor):
    terms = Terms()
    *lamps, tax = (terms.slot(at, 0, 1) for at in range(6))
    quotient = terms.divide(terms.sum(lamps), divisor)
    price = terms.add(tax, terms.if_(terms.equal(quotient, 0), 5, 3))
    after = StepChange(terms, {lamps[0]: new, tax: 1})(price)
    for row in itertools.product((0, 1), repeat=6):
        assert Evaluator(row)(after) == 1 + (3 if (new + sum(row[1:5])) // divisor else 5)


@pytest.mark.parametrize("seed", range(40))
def test_a_long_sum_keeps_its_value_when_a_step_changes_the_places_that_an_argument_picks(monkeypatch, seed):
    monkeypatch.setattr(changes, "_LONG_SUM", 8)
    dice, terms = random.Random(seed), Terms()
    places, other = [terms.slot(at, 0, 2) for at in range(12)], terms.slot(12, 0, 2)
    picked, second = terms.parameter(dice.randint(-2, 0), 12), terms.parameter(0, 11)
    here, there = (lambda at: terms.equal(picked, at)), (lambda at: terms.equal(second, at))
    kinds = [
        lambda at, old: terms.if_(here(at), other, old),
        lambda at, old: terms.if_(terms.not_(here(at)), old, terms.narrow(terms.add(old, 1), 0, 2)),
        lambda at, old: terms.if_(terms.and_(here(at), terms.equal(other, 1)), 0, old),
        lambda at, old: terms.if_(terms.or_(here(at), here(at - 1)), 2, old),
        lambda at, old: terms.if_(here(at), 1, terms.if_(there(at), 0, old)),
        lambda at, old: terms.select(picked, [other, 2, *[old] * 20], at - 1) if at < 2 else old,
        lambda at, old: other,
    ]
    usual = kinds[seed % 5]
    new = {old: (dice.choice(kinds) if seed % 2 and at % 4 == 0 else usual)(at, old) for at, old in enumerate(places)}
    totals = [
        terms.sum(places),
        terms.sum(terms.equal(place, 1) for place in places),
        terms.linear((dice.randint(-3, 3) or 1, place) for place in places),
    ]
    after = list(map(StepChange(terms, new), totals))
    for first in range(picked.low, picked.high + 1):
        for _ in range(8):
            row = [dice.randint(0, 2) for _ in range(13)]
            before = Evaluator(row, {picked: first, second: dice.randint(0, 11)})
            expected = list(map(Evaluator([*map(before, new.values()), row[12]]), totals))
            assert list(map(before, after)) == expected
            assert all(low(term) <= value <= high(term) for term, value in zip(after, expected, strict=True))


def test_a_stone_on_one_of_many_squares_changes_a_count_by_one_at_most():
    terms = Terms()
    squares, picked, colour = [terms.slot(at, 0, 2) for at in range(100)], terms.parameter(0, 99), terms.slot(100, 1, 2)
    new = {old: terms.if_(terms.equal(picked, at), colour, old) for at, old in enumerate(squares)}
    count = terms.sum(terms.equal(square, 1) for square in squares)
    change = terms.subtract(StepChange(terms, new)(count), count)
    assert (low(change), high(change)) == (-1, 1)


@pytest.mark.parametrize("seed", range(10))
def test_z3_reads_terms_as_they_are_meant(seed):
    formulas, made, rows = sample(seed)
    terms, solver = formulas.terms, Solver(formulas.terms.budget)
    results = [terms.parameter(low(term) - 1, high(term) + 1) for term, _ in made]
    for row in rows[:3]:
        solver.begin()
        solver.require(terms.all(map(terms.equal, formulas.slots, row)))
        solver.require(terms.all(terms.equal(result, term) for result, (term, _) in zip(results, made, strict=True)))
        assert solver.check(10**6) == "sat"
        solver.require(terms.not_(terms.all(map(terms.equal, results, [value(row) for _, value in made]))))
        assert solver.check(10**6) == "unsat"


@pytest.mark.parametrize("seed", range(10))
def test_a_condition_holds_for_some_value_of_a_parameter_just_if_one_does(seed):
    formulas, _, rows = sample(seed)
    terms, free = formulas.terms, [formulas.terms.parameter(*bounds) for bounds in RANGES[:2]]
    for term, value in formulas.truths:
        some = for_some(terms, *substitute(terms, [term], dict(zip(formulas.slots, free, strict=False))), free)
        for row in rows[:3]:
            assert Evaluator(row)(some) == any(value((a, b, *row[2:])) for a in range(-3, 3) for b in (0, 1))


@pytest.mark.parametrize("lows", [(0, 0), (0, 1), (1, 2), (-3, 0), (-3, -3)])
def test_a_product_is_compared_rightly_with_its_lowest_values(lows):
    terms = Terms()
    product = terms.multiply(*(terms.slot(at, least, least + 3) for at, least in enumerate(lows)))
    for a, b in itertools.product(*(range(least, least + 4) for least in lows)):
        for bound in (product.low, 0, 1):
            assert Evaluator([a, b])(terms.less(bound, product)) == (bound < a * b)


def test_a_bag_with_no_size_of_its_own_is_empty_just_if_it_has_no_copies():
    terms = Terms()
    is_empty = shapes.is_empty(terms, shapes.bag({at: terms.slot(at, 0, 2) for at in range(3)}))
    for row in itertools.product(range(3), repeat=3):
        assert Evaluator(row)(is_empty) == (not any(row))

"""What the prover takes as given, against the moments that the interpreter plays through."""

import itertools

import pytest

import verifier
from tests.prove.against_search import compare, generated, verdicts
from tests.prove.breaks import broken
from tests.prove.budgets import budgets
from tests.support import ROOT, slow, write
from verifier.prove.prover import Prover
from verifier.smt import construction
from verifier.smt.changes import StepChange
from verifier.smt.evaluate import BatchEvaluator, Evaluator
from verifier.smt.lower import Program
from verifier.smt.maker import Terms

LIBRARY = ("bluff", "deck-building", "fireworks", "go-fish", "hearts", "missions", "rummy", "shedding", "tile-drafting")


def assert_givens_hold(path):
    prover = Prover(program := Program(verifier.load(path)), 0)
    prover.sample(lambda: None, others_have_played=False)
    givens = list(construction.sizes(program))
    for box in program.game.components:
        givens += [construction.all_pieces(program, box), *construction.each_piece(program, box)]
        givens += construction.each_sort(program, box)
    samples = [rows for rows in map(prover.samples.rows, prover.system.locations) if len(rows)]
    assert samples and program.game.components
    for moments in map(BatchEvaluator, samples):
        assert [given.words for given in givens if not moments(given.term).all()] == []


@pytest.mark.parametrize("seed", [0, 1, *map(slow, range(2, 40))])
def test_generated_components_add_up_at_every_moment(tmp_path, seed):
    with budgets(moments=150, scale=0.2):
        assert_givens_hold(write(tmp_path, generated(seed, "cards")))


@pytest.mark.slow
@pytest.mark.parametrize("name", LIBRARY)
def test_the_components_of_published_games_add_up_at_every_moment(name):
    with budgets(moments=1_500):
        assert_givens_hold(ROOT / "examples" / "games" / f"{name}.rules")


TWO_ACES = """game "Two aces"
players 1
type Card = ace | king
components Card:
  state deck: pile = [2 of ace, 3 of king]
  state hand: bag
  state table: bag
start turn
phase turn:
  move take by first_player when size(deck) > 0:
    draw to hand
  move lay(card in hand) by first_player:
    put card into table
  move stop by first_player:
    end with no winner
never too_many: copies(ace, hand) + copies(ace, table) > {most}
"""


def test_a_claim_about_one_kind_of_piece_follows_from_the_box(tmp_path):
    with budgets(moments=3, plays=False):
        report = verifier.check(write(tmp_path, TWO_ACES.format(most=2)), engine="z3")
    (claim,) = [result for result in report.results if result.name == "too_many"]
    assert claim.verdict == "proved" and "always: the box has 2 of ace" in claim.invariants


@pytest.mark.parametrize("part", ["the box in the sums", "the box in the slots"])
def test_the_comparison_with_search_notices_a_wrong_count(tmp_path, part):
    with broken(part), budgets(moments=1, plays=False), pytest.raises(AssertionError, match="wrongly proved"):
        compare(write(tmp_path, TWO_ACES.format(most=1) + "never pair: copies(ace, hand) == 2\n"))


@pytest.mark.parametrize("kind", ["falls", "rises", "both"])
def test_a_count_after_a_step_is_right_and_its_change_shows_which_way_it_goes(kind):
    terms = Terms()
    lamps, switch = [terms.slot(at, 0, 1) for at in range(5)], terms.slot(5, 0, 2)
    new = {
        "falls": lambda lamp, other: terms.select(switch, [lamp, 0, terms.and_(lamp, other)]),
        "rises": lambda lamp, other: terms.select(switch, [lamp, 1, terms.not_(terms.and_(terms.not_(lamp), other))]),
        "both": lambda lamp, other: terms.select(switch, [terms.or_(lamp, other), 0, terms.not_(lamp)]),
    }[kind]
    updates = {lamp: new(lamp, lamps[at - 1]) for at, lamp in enumerate(lamps)}
    before = terms.sum(lamps)
    after = StepChange(terms, updates)(before)
    for slots in itertools.product(*[(0, 1)] * 5, (0, 1, 2)):
        moment = Evaluator(slots)
        assert moment(after) == sum(map(moment, updates.values()))
    change = terms.subtract(after, before)
    assert (change.low < 0, change.high > 0) == (kind != "rises", kind != "falls")


def test_a_rule_that_waits_for_what_nothing_sets_is_unused(tmp_path):
    text = """game "G"
players 1
state broken: bool = false
start:
  go early
phase early:
  move stop by first_player:
    end with no winner
rule mend in early when broken:
  broken = false
"""
    with budgets(plays=False):
        said = verdicts(verifier.check(write(tmp_path, text), engine="z3"))
    assert set().union(*(own for (check, _), own in said.items() if check == "unused")) == {"failed"}


@pytest.mark.parametrize(
    ("kept", "row"),
    [("ROW", "kept"), ("[ROW]", "kept[1]"), ("{ROW}", "the(each for each in kept)")],
)
def test_a_row_that_this_size_leaves_out_can_be_kept_while_a_step_waits(tmp_path, kept, row):
    text = f"""game "G"
players 2
table Row where k <= 1:
  | name | k |
  | x    | 1 |
  | y    | 2 |
state n: 0..40 = 0
state odd: bool = false
state usual: Row = x
start t
phase t:
  chance up(k: 0..9):
    let kept = {kept.replace("ROW", "if n == 40 then y else usual")}
    choose c: 0..1 by 2
    odd = {row} != usual
    if odd or k > 0:
      end with no winner
    else:
      n = min(n + 1, 40)
      go t
never is_odd: odd
"""
    with budgets(plays=False):
        assert compare(write(tmp_path, text))["never", "failed", "undecided"] == 1

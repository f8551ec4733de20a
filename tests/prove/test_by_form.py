"""What the form of the rules alone rules out: findings, and passing a limit."""

import pytest

import verifier
from tests.prove.against_search import GENERATORS, checked, generated
from tests.support import one_in, small, write
from verifier import limits
from verifier.kernel import by_form
from verifier.kernel.overflow import might_pass_a_limit
from verifier.loading.rules import Request, Rules
from verifier.model.game import FindingKind
from verifier.results.facts import Beyond
from verifier.syntax import text

KINDS = ("gap", "conflict", "open-choice", "contested", "endless")
DRAW = "end with no winner"
STATE = "state n: 0..3 = 0\nstate boss: Player = 1\nstart turn\n"


def loaded(folder, *steps, more=""):
    lines = "".join(f"  {step}\n" for step in steps)
    return small(folder, f"{STATE}phase turn:\n{lines}{more}")


@pytest.mark.parametrize(
    ("steps", "more", "left_open"),
    [
        ([f"move a by 1 when n > 0: {DRAW}", f"rule b otherwise: {DRAW}"], "", ""),
        ([f"move a(k: 1..2) by boss: {DRAW}", "move b by boss when n < 3: n += 1"], "", ""),
        ([f"rule a when n == 0: {DRAW}", f"rule b: {DRAW}"], "", ""),
        ([f"move a by 1 when n > 0: {DRAW}"], "", "gap"),
        (["move a by 1 once: n = 1"], "", "gap"),
        ([f"move a(k in 1..n) by 1: {DRAW}"], "", "gap"),
        ([f"chance a weight n: {DRAW}"], "", "gap"),
        ([f"chance a weight n: {DRAW}", f"chance b: {DRAW}"], "turn.a overrides turn.b", "gap"),
        (["rule a: end with winner 1", f"rule b: {DRAW}"], "", "conflict"),
        ([f"must move a by 1: {DRAW}", f"rule b: {DRAW}"], "", "conflict"),
        (["rule a(p: Player): end with winner p"], "", "open-choice"),
        ([f"move a by 1: {DRAW}", f"move b by 2: {DRAW}"], "", "contested"),
        ([f"move a by 1: {DRAW}", f"chance b: {DRAW}"], "", "contested"),
        ([f"move a(p: Player) by p: {DRAW}"], "", "contested"),
        (["rule a: n = 1 - n"], "", "endless"),
        (["rule a:", f"  if n == 1: {DRAW}"], "", "endless"),
        (["rule a: go other then turn"], "phase other:\n  rule b: resume", "endless"),
    ],
)
def test_it_leaves_open_just_what_search_then_finds(tmp_path, steps, more, left_open):
    path = loaded(tmp_path, *steps, more=more)
    game, found = verifier.load(path), {each.check for each in verifier.check(path, engine="search").failed}
    assert {kind for kind in KINDS if not by_form.rules_out(game, FindingKind(kind))} == set(left_open.split())
    assert found.intersection(KINDS) == set(left_open.split())


@pytest.mark.parametrize(
    ("body", "might"),
    [
        ("n = (n * n + size([k for k in 1..n])) % 4", False),
        ("n = size(n * 1000000..n * 2000000) % 4", True),
        ("n = count(a < b for a in 1..n * 1000 for b in 1..1000) % 4", True),
        ("n = repeat(n * 1000000, k = 0, 1 - k)", True),
        ("n = repeat(n * 9, k = 2, k * k) % 4", True),
        ("n = size(n * 9 of 1..n * 20) % 4", True),
        ("coins += 1", True),
    ],
)
def test_whether_a_limit_might_be_passed(tmp_path, body, might):
    more = "state coins: 0..9 open = 0" if "coins" in body else ""
    assert might_pass_a_limit(verifier.load(loaded(tmp_path, f"move a by 1: {body}", more=more))) == might


@pytest.mark.parametrize(("factor", "might"), [("root", True), ("(root - 1)", False)])
def test_the_first_number_that_is_too_large_for_play_is_past_the_limit(tmp_path, factor, might):
    more = f"state one: 0..1 = 1\ndef root = repeat({limits.NUMBER_BITS // 8}, k = one, k * 16)"
    path = loaded(tmp_path, "move a by 1:", f"  n = root * {factor} % 2", f"  {DRAW}", more=more)
    assert any(isinstance(each.obstacle, Beyond) for each in verifier.check(path, engine="search").results) == might
    assert might_pass_a_limit(verifier.load(path)) == might


def test_a_set_has_room_for_the_rows_that_this_size_leaves_out(tmp_path):
    more = "table Row where k <= 1:\n  | name | k |\n  | x | 1 |\n  | y | 2 |\n  | z | 3 |\nstate row: Row = x"
    path = loaded(tmp_path, "move a by 1:", "  n = size(1..size({row, y, z}) * 400000) % 2", f"  {DRAW}", more=more)
    assert any(isinstance(each.obstacle, Beyond) for each in verifier.check(path, engine="search").results)
    assert might_pass_a_limit(verifier.load(path))


def test_a_game_that_z3_cannot_hold_still_gets_these_proofs(tmp_path):
    steps = ["move a(k: 0..9999) by 1 when size(kept) < 99: kept += k", f"rule b otherwise: {DRAW}"]
    report = verifier.check(loaded(tmp_path, *steps, more="state kept: bag of 0..9999 up to 99"), engine="z3")
    assert {each.check for each in report.results if each.verdict == "proved" and each.by == "analysis"} >= set(KINDS)
    assert {"impossible", "trap"} <= {each.check for each in report.undecided}


@pytest.mark.parametrize(("seed", "sort"), one_in(10, [(seed, sort) for sort in GENERATORS for seed in range(51)]))
def test_search_finds_nothing_of_what_it_rules_out_in_generated_games(tmp_path, seed, sort):
    (variant,) = Rules(text.read(write(tmp_path, generated(seed, sort)))).load_one(Request()).variants
    results = checked(variant, "search", 2_000).results
    found = {each.check for each in results if each.verdict in ("failed", "accepted")}.intersection(KINDS)
    assert not any(by_form.rules_out(variant.game, FindingKind(kind)) for kind in found)
    assert might_pass_a_limit(variant.game) or not any(isinstance(each.obstacle, Beyond) for each in results)

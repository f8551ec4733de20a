"""Z3 on the shipped games at their real size, and a second solver on its obligations."""

import re
import shutil
from dataclasses import replace

import cvc5
import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, ruleproof, write
from verifier.prove import hazards
from verifier.prove.proofs import Proof
from verifier.prove.prover import Prover
from verifier.smt.lower import Program

LESSON = ROOT / "examples/proofs/hopeless-cards.rules"
CARDS = """
possible low_sixes at landed.complete: all(top[t].pips == 6 and height[t] == 2 for t in bridge)
possible full_hand in take_die: all(any(d.pips == n for d in load) for n in Pips)
"""


def confirmed(text):
    """What cvc5 says of each problem in a file."""
    said = []
    for problem in text.split("(reset)")[:-1]:
        solver = cvc5.Solver(cvc5.TermManager())
        parser = cvc5.InputParser(solver)
        parser.setStringInput(
            cvc5.InputLanguage.SMT_LIB_2_6, problem.replace("(set-info :status unsat)", ""), "problem"
        )
        while not (command := parser.nextCommand()).isNull():
            reply = command.invoke(solver, parser.getSymbolManager()).strip()
            said += [reply] if reply else []
    return said


def proofs_of(path, names, **options):
    game = verifier.load(path, **options)
    prover = Prover(Program(game), 0)
    prover.sample(lambda: None, others_have_played=False)
    for claim in (claim for claim in game.properties if claim.name in names):
        case = claim.cases[0]
        group = hazards.of_property(prover.system, claim, case, claim.name)
        proof = prover.out_of_reach(group) if claim.kind == "possible" else prover.rule_out(group)
        assert isinstance(proof, Proof), proof
        yield claim.name, proof


@pytest.mark.slow
def test_the_lesson_says_why_neither_card_can_be_completed_and_cvc5_agrees(tmp_path):
    report = verifier.check(LESSON, engine="z3", smt=tmp_path)
    failed = {result.name: result for result in report.failed}
    assert sorted(failed) == ["full_hand", "low_sixes"] and not report.undecided
    assert "in turn: no two (height[t] - top[t]) % 6 are the same" in failed["low_sixes"].reasons
    assert all(
        result.by == "z3" and result.play is None and 1 <= len(result.reasons) <= 4 for result in failed.values()
    )
    for name in failed:
        said = confirmed((tmp_path / "hopeless-cards" / f"property-{name}.smt2").read_text())
        assert len(said) > 3 and set(said) == {"unsat"}


@pytest.mark.parametrize(
    ("path", "names"),
    [
        (DICEBRIDGE, ["dice_are_conserved", "cards_are_conserved"]),
        pytest.param(DREAM_SCHOOL, ["cubes_are_conserved", "cards_are_conserved"], marks=pytest.mark.slow),
    ],
    ids=["dicebridge", "dream-school"],
)
def test_cvc5_confirms_conservation(path, names):
    said = {name: confirmed(proof.smt(name)) for name, proof in proofs_of(path, names)}
    assert sorted(said) == sorted(names)
    assert all(len(each) > 10 and set(each) == {"unsat"} for each in said.values())


@pytest.mark.slow
def test_cvc5_would_refuse_a_proof_without_its_invariants():
    ((_, proof),) = proofs_of(LESSON, ["full_hand"])
    bare = replace(proof, goals=[goal._replace(hypotheses=[]) for goal in proof.goals])
    assert "sat" in confirmed(bare.smt("no proof"))


@pytest.mark.slow
def test_the_lesson_passes_once_mended():
    assert ruleproof("check", LESSON, "--reading", "cards=reworded", "--strict").code == 0


@pytest.mark.slow
def test_both_cards_are_impossible_in_the_whole_game(tmp_path):
    folder = shutil.copytree(DICEBRIDGE.parent, tmp_path / "game")
    with (folder / "claims.rules").open("a") as file:
        file.write(CARDS)
    report = verifier.check(folder / DICEBRIDGE.name, size="default", smt=tmp_path)
    assert {(result.name, result.by) for result in report.failed} == {
        ("low_sixes", "z3"),
        ("full_hand", "z3"),
    }
    for name in ("low_sixes", "full_hand"):
        assert set(confirmed((tmp_path / "dicebridge" / f"property-{name}.smt2").read_text())) == {"unsat"}


@pytest.mark.slow
def test_a_level_bridge_makes_the_first_card_impossible():
    report = verifier.check(DICEBRIDGE, size="default", readings={"uneven_towers": "level_only"})
    (card,) = [result for result in report.results if result.name == "every_card(two_sixes)"]
    assert (card.verdict, card.by) == ("failed", "z3") and any("% 6" in reason for reason in card.reasons)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "claims"),
    [
        ("amber", ["gap", "impossible", "endless", "trap"]),
        ("draughts", ["gap", "impossible", "trap", "at_most_twelve_each"]),
        ("hex", ["gap", "trap"]),
        ("ludo", ["trap", "two_on_one_field"]),
        ("shedding", ["nobody_plays_on_without_cards"]),
    ],
)
def test_games_of_real_size_are_proved_with_no_hint(game, claims):
    """A long search would take half of Z3's budget, so there is none."""
    report = verifier.check(ROOT / "benchmarks" / "games" / "sound" / f"{game}.rules", jobs=2, max_positions=100_000)
    assert set(claims) <= {result.subject for result in report.results if result.verdict == "proved"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "game", ["climbing-dice", "fireworks", "go", "go-fish", "hearts", "hex", "ludo", "missions", "reversi", "rummy"]
)
def test_games_of_the_library_are_wholly_proved(game):
    report = verifier.check(ROOT / "examples" / "games" / f"{game}.rules", jobs=2)
    assert {result.verdict.value for result in report.results} == {"proved"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "claims"),
    [
        ("court-letter", ["gap", "trap"]),
        ("deep-cave", ["gap", "impossible", "trap"]),
        ("dye-rows", ["deck_runs_out", "impossible", "score_limit"]),
        ("exact-tricks", ["impossible"]),
        ("expeditions", ["impossible", "trap"]),
        ("five-dice", ["nobody_gets_ahead", "above_a_perfect_game", "impossible", "trap"]),
        ("four-alike", ["piece_twice"]),
        ("gem-traders", ["impossible"]),
        ("grand-living", ["impossible", "leak", "trap"]),
        ("monster-city", ["trap", "stall"]),
        ("rosette-race", ["trap"]),
        ("trump-and-draw", ["all_points_taken", "impossible"]),
    ],
)
def test_waits_scores_subsets_and_sorted_cards_need_no_hint(game, claims):
    report = verifier.check(ROOT / "benchmarks" / "games" / "further" / f"{game}.rules", jobs=2)
    assert set(claims) <= {result.subject for result in report.results if result.verdict == "proved"}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["dicebridge", "dream-school"])
def test_the_shipped_games_are_proved_without_their_progress(tmp_path, game):
    claims = shutil.copytree(ROOT / "spec" / game, tmp_path / game) / "claims.rules"
    text, count = re.subn(r"(?m)^progress:.*\n(  .*\n)*", "", claims.read_text(encoding="utf-8"))
    claims.write_text(text, encoding="utf-8")
    assert count == 1 and {result.verdict.value for result in verifier.check(claims.parent).results} == {"proved"}


@pytest.mark.slow
def test_a_colour_that_lies_wholly_in_unfinished_lines_is_a_trap_unless_that_ends_the_game(tmp_path):
    ruled = (ROOT / "examples" / "games" / "tile-drafting.rules").read_text(encoding="utf-8")
    silent = ruled.replace("any(t not in sack and t not in lid for t in Tile)", "size(sack) + size(lid) == 0")
    assert [result.check for result in verifier.check(write(tmp_path, silent), jobs=2).failed] == ["trap"]
    assert not verifier.check(write(tmp_path, ruled), jobs=2).failed

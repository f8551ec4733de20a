"""The question that comes with an ambiguity must load when it is pasted, and each reading must remove the finding."""

import json
import random
import re
import textwrap
from collections import Counter

import pytest

import verifier
from tests.generated.games import make_game
from tests.support import ROOT, ruleproof, write
from verifier.report.wording import words

AMBIGUITIES = ("conflict", "open-choice", "contested", "gap")
EDGES = sorted(
    file
    for start in ("conflict", "open-choice", "contested", "gap", "duty-beside", "two-otherwise")
    for file in (ROOT / "tests/rules").glob(f"{start}*.rules")
)

GAMES = {
    "open-choice": """
        game "Crates"
        players 2
        type Shelf = 1..3
        state full[s: Shelf, row: 1..2]: bool = false
        start stow(1)
        phase stow(loader: Player):
          rule put(s: Shelf, row: 1..2) when (not full[s, row]  # a comment
              and s != 2):
            "Put the crate on a free shelf."
            full[s, row] = true
            go look(loader)
        phase look(loader: Player):
          move stop by loader:
            end with winner loader
          move more by loader when not full[1, 1] or not full[3, 2]:
            go stow(left_of(loader))
        """,
    "conflict": """
        game "Toll"
        players 2
        state coins: 0..9 = 2
        start pay
        phase pay:
          rule double once:
            coins = coins * 2
          rule add once:
            coins += 1
          move stop by first_player:
            end with no winner
        """,
    "contested": """
        game "Snatch"
        players 3
        start grab
        phase grab:
          move snatch(p: Player) by p when p > 1:
            end with winner p
        """,
    "gap": """
        game "Nim"
        players 2
        state sticks: 0..3 = 3
        start turn(1)
        phase turn(player: Player):
          move take by player when sticks > 0:
            sticks -= 1
            go turn(left_of(player))
          move resign by player when sticks == 2:
            end with winner left_of(player)
        """,
}


def fault(result):
    return result.check, frozenset(result.steps) or result.where[0].excerpt[0]


def try_readings(path, result, **options):
    """Pastes the question, and returns the names of its readings."""
    question = result.story.question
    pasted = write(path.parent, f"{path.read_text(encoding='utf-8')}\n{question}\n", "pasted.rules")
    name, readings = question.split()[1], re.findall(r"^  reading (\w+)", question, re.MULTILINE)
    for reading in readings:
        report = verifier.check(pasted, readings={name: reading}, engine="search", **options)
        assert fault(result) not in [fault(r) for r in report.failed if r.check == result.check], (question, reading)
    return readings


@pytest.mark.parametrize(
    ("kind", "readings"),
    [
        ("open-choice", ["loader_chooses", "by_lot", "lowest", "highest"]),
        ("conflict", ["add_first", "double_first"]),
        ("contested", ["first_seat", "last_seat"]),
        ("gap", ["nobody_wins", "stuck_player_loses"]),
    ],
)
def test_each_reading_removes_the_finding(tmp_path, kind, readings):
    path = write(tmp_path, GAMES[kind])
    (result,) = [result for result in verifier.check(path).failed if result.check == kind]
    assert try_readings(path, result) == readings


def test_a_gap_beside_a_last_resort_that_has_no_chance(tmp_path):
    luck = "  chance luck(n: 1..2) otherwise weight sticks * n: end with no winner\n"
    path = write(tmp_path, textwrap.dedent(GAMES["gap"]) + luck)
    (result,) = [result for result in verifier.check(path).failed if result.check == "gap"]
    assert try_readings(path, result) == ["nobody_wins", "stuck_player_loses"]


DRAWS = """
    game "Draws"
    players 2
    state deck: pile of 1..2 up to 2 = {1, 2}
    state hand: bag of 1..2 up to 2
    start turn(1)
    phase turn(player: Player):
      move stop by player: end with winner player
      move ask by player: go event(player)
    phase event(player: Player):
      chance draw(card from deck):
        go turn(left_of(player))
    """
ENDINGS = ["nobody_wins", "stuck_player_loses"]


@pytest.mark.parametrize(
    ("rules", "readings"),
    [
        (DRAWS, ["reshuffle", *ENDINGS, "play_goes_on"]),
        (DRAWS.replace("deck):", "deck):\n        hand += card"), ["reshuffle_hand", *ENDINGS, "play_goes_on"]),
        (
            DRAWS.replace("deck):", "deck) seen by nobody:\n        hand += card")
            .replace("state", "secret")
            .replace("up to 2\n", "up to 9000 open\n"),
            [*ENDINGS, "play_goes_on"],
        ),
        (DRAWS.replace(" = {1, 2}", ""), [*ENDINGS, "play_goes_on"]),
        (GAMES["gap"].replace("when sticks == 2", "when player == 1"), [*ENDINGS, "turn_passes"]),
    ],
    ids=["an empty pile", "its cards lie open", "its cards are held", "it never had any", "the next player can move"],
)
def test_no_reading_fills_a_gap_with_a_new_finding(tmp_path, rules, readings):
    path = write(tmp_path, rules)
    (result,) = [result for result in verifier.check(path, engine="search").failed if result.check == "gap"]
    assert try_readings(path, result) == readings
    for reading in readings:
        chosen = {result.story.question.split()[1]: reading}
        failed = verifier.check(tmp_path / "pasted.rules", readings=chosen, engine="search").failed
        assert {each.check for each in failed} <= {"unused", "unclear"}


def test_the_hint_for_one_endless_rule_speaks_of_one(tmp_path):
    path = write(tmp_path, 'game "G"\nplayers 2\nstart a\nphase a:\n  rule again: go a')
    (result,) = [result for result in verifier.check(path, engine="search").failed if result.check == "endless"]
    assert words(result).hint.startswith("Let it make")


def test_a_pasted_question_is_unclear_until_it_has_a_ruling(tmp_path):
    path = write(tmp_path, GAMES["contested"])
    results = json.loads(ruleproof("check", path, "--format", "json").out)["results"]
    (question,) = [result["question"] for result in results if result["question"]]
    assert f"\n{question}\n" in ruleproof("check", path).out
    text = f"{path.read_text()}\n{question}\n"
    assert {result.check for result in verifier.check(write(tmp_path, text)).failed} == {"contested", "unclear"}
    assert not verifier.check(write(tmp_path, text + "  ruling first_seat\n")).failed


def test_a_step_that_a_reading_has_added_is_needed(tmp_path):
    path = write(
        tmp_path,
        """
        game "Prize"
        players 2
        start award
        phase award:
          "Someone gets it."
        question who "Who?":
          reading anyone "Anyone.":
            in award:
              rule win(p: Player):
                end with winner p
          ruling anyone
        """,
    )
    (result,) = verifier.check(path).failed
    assert len(try_readings(path, result)) == result.story.question.count("needs who is anyone") == 4


def test_a_question_that_is_there_already_is_named(tmp_path):
    path = write(tmp_path, (ROOT / "examples/findings/wild-mark.rules").read_text(encoding="utf-8"))
    (result,) = verifier.check(path).failed
    assert "`two_lines`" in words(result).hint
    assert try_readings(path, result) == ["player_chooses", "by_lot", "lowest", "highest"]


def test_a_rule_that_another_reading_replaces_is_recast_as_the_same_game(tmp_path):
    other = """
        question heavy "Are crates heavy?":
          reading no "No."
          reading yes "Yes.":
            replace stow.put with rule put(s: Shelf, row: 1..1) when not full[s, row]:
          ruling no
        """
    pasted = []
    for name, source in (("a", GAMES["open-choice"]), ("b", GAMES["open-choice"] + other)):
        (result,) = verifier.check(write(tmp_path, source), engine="search").failed
        pasted.append(write(tmp_path, f"{textwrap.dedent(source)}\n{result.story.question}\n", f"{name}.rules"))
    assert "choose_put" in result.story.question
    for reading in ("loader_chooses", "by_lot"):
        assert ruleproof("diff", *pasted, "--reading", f"who_chooses_put={reading}") == (0, "", "")
        assert ruleproof("check", pasted[1], "--reading", f"who_chooses_put={reading}", "--engine", "search").code == 0


def run_seeds(folder, seeds):
    seen = Counter()
    for seed in seeds:
        path = write(folder, make_game(random.Random(seed)).text)
        for result in verifier.check(path, engine="search", max_positions=500).failed:
            if result.check in AMBIGUITIES:
                assert try_readings(path, result, max_positions=500), (seed, result.message)
                seen[result.check] += 1
    return seen


@pytest.mark.parametrize("file", EDGES, ids=lambda file: file.stem)
def test_on_the_edge_cases_of_the_language(tmp_path, file):
    path = write(tmp_path, file.read_text(encoding="utf-8"))
    found = [result for result in verifier.check(path, engine="search").failed if result.check in AMBIGUITIES]
    assert found
    assert all(try_readings(path, result) for result in found)


@pytest.mark.slow
def test_on_random_games(tmp_path):
    assert run_seeds(tmp_path, range(150)).keys() == set(AMBIGUITIES)

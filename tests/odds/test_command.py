"""`ruleproof odds` as people call it."""

import csv
import io
import json
import re
import xml.etree.ElementTree as ElementTree
from fractions import Fraction

import pytest

from tests.jobs.work import hold_the_caller_back
from tests.support import DICEBRIDGE, ROOT, ruleproof, write

CRAPS, PIG, GOOSE = (ROOT / f"examples/{name}.rules" for name in ("craps", "pig", "goose"))
SMALL_PIG = (PIG, "--set", "target=4")


def document(*arguments, code=0):
    run = ruleproof("odds", *arguments, "--format", "json")
    assert run.code == code, run.err
    return json.loads(run.out, parse_constant=pytest.fail)


def test_json_gives_fractions_and_calls_an_infinite_average_that():
    first = document(CRAPS)["results"][0]
    assert (first["name"], first["value"], first["exact"], first["interval"]) == ("wins(1)", 244 / 495, "244/495", None)
    (length,) = document(*SMALL_PIG, "--play", "best", "--only", "length")["results"]
    assert not length["infinite"]
    (length,) = document(GOOSE, "--as-written", "--only", "length")["results"]
    assert (length["value"], length["infinite"]) == (None, True)


@pytest.mark.parametrize("flags", [("--simulate", 3000), ("--simulate", 6, "--play", "search", "--think", 200)])
def test_a_seed_gives_the_same_games_for_any_number_of_jobs(monkeypatch, flags):
    alone = document(*SMALL_PIG, *flags, "--jobs", 1)
    assert alone["results"] != document(*SMALL_PIG, *flags, "--jobs", 1, "--seed", -5)["results"]
    hold_the_caller_back(monkeypatch, until=1)
    assert document(*SMALL_PIG, *flags, "--jobs", 2) == alone


@pytest.mark.slow
def test_a_seed_gives_the_same_games_on_a_cluster():
    from distributed import LocalCluster

    flags = (DICEBRIDGE, "--simulate", 500)
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        assert document(*flags, "--cluster", cluster.scheduler_address) == document(*flags, "--jobs", 1)


def test_a_game_that_is_too_large_is_simulated_and_says_so():
    (run,) = document(PIG, "--set", "target=10", "--max-positions", 1000)["runs"]
    assert run["games"] == 10_000 and "too large to solve within 1,000 positions" in run["notes"][0]


def test_without_a_compiler_small_games_are_solved_and_others_simulated(monkeypatch):
    monkeypatch.setenv("RULEPROOF_CC", "none")
    assert document(PIG, "--set", "target=10", "--play", "perfect", "--only", "wins(1)")["results"][0]["exact"]
    (run,) = document(GOOSE, "--only", "wins", "--max-positions", 300)["runs"]
    assert run["games"] == 100 and "RULEPROOF_CC" in run["notes"][0]
    refused = ruleproof("odds", PIG, "--play", "search")
    assert refused.code == 2 and "RULEPROOF_CC" in refused.err


@pytest.mark.slow
def test_sweeps_multiply_and_take_in_readings():
    swept = document(PIG, "--sweep", "target=2,3", "--sweep", "players", "--only", "wins")
    points = [(run["settings"]["target"], run["settings"]["players"]) for run in swept["runs"]]
    assert points == [(target, players) for target in (2, 3) for players in (2, 3, 4)]
    for run in swept["runs"]:
        assert sum(Fraction(result["exact"]) for result in swept["results"] if result["sweep"] == run["sweep"]) == 1
    readings = document(GOOSE, "--sweep", "all_held", "--only", "never_ends")["results"]
    assert [(r["sweep"]["all_held"], round(r["value"], 3)) for r in readings] == [("drawn", 0), ("nobody", 0.226)]


def test_csv_has_a_row_for_each_figure_of_each_run():
    out = ruleproof("odds", PIG, "--sweep", "target=2..3", "--play", "perfect", "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert len(rows) == 10
    assert [rows[0][key] for key in ("target", "name", "numerator", "denominator")] == ["2", "wins(1)", "6", "7"]


STAIRS = """
    game "<script>alert(1)</script> & \xe9"
    players 1
    setting top: 1..3 = 2
    state step: 0..3 = 0
    start climb
    phase climb:
      chance up(far: bool) when step < 2:
        step += 1
      rule done when step == top:
        end with winner first_player
    odds passes(n: 1..2): step == n
      "</p><img src=x>"
"""


def test_a_finding_at_one_point_of_a_sweep_leaves_the_others(tmp_path):
    path = write(tmp_path, STAIRS)
    run = ruleproof("odds", path, "--sweep", "top")
    assert run.code == 1 and re.search(r"wins\(1\) +100% +100% +no odds", run.out)
    assert "\ngap: " in run.out and "There are no odds at top=3" in run.out
    alone = document(path, "--set", "top=3", code=1)
    assert alone["results"] == [] and alone["runs"][0]["finding"]["play"] == ["up(false)", "up(false)"]


@pytest.mark.parametrize("flags", [(), ("--simulate", 50), ("--sweep", "top"), ("--play", "worst")])
def test_the_page_is_well_formed_and_keeps_text_as_text(tmp_path, flags):
    run = ruleproof("odds", write(tmp_path, STAIRS), *flags, "-o", tmp_path / "odds.html")
    page = re.sub(r"<!doctype html>|<meta [^>]*>", "", (tmp_path / "odds.html").read_text())
    root = ElementTree.fromstring(page)
    assert "wins(1)" in run.out and root.find(".//script") is None and root.find(".//img") is None
    assert root.findtext(".//h1") == "<script>alert(1)</script> & \xe9: the odds"
    assert [h.text for h in root.iter("h2")] == ["Wins by seat", "Game length", "Passes", "All figures"]
    assert all(section.find("svg/rect") is not None for section in root.findall(".//section")[:3])


def test_the_chart_of_lengths_is_the_true_distribution():
    page = ruleproof("odds", CRAPS, "--format", "html").out
    assert "1 step: 33.33%" in page and "2 steps: 18.83%" in page  # 1/3 and 61/324.


def test_results_are_shown_even_if_their_file_cannot_be_written(tmp_path):
    (tmp_path / "odds.csv").mkdir()
    run = ruleproof("odds", CRAPS, "-o", tmp_path / "odds.csv")
    assert run.code == 2 and "244/495" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PIG, "--play", "perfet"), "Did you mean `perfect`?"),
        ((PIG, "--play", "search,best"), "there is no `best` player"),
        ((PIG, "--play", "search,random,random"), "names 3 players, and the game has 2"),
        ((PIG, "--play", "best", "--simulate", 5), "cannot be simulated"),
        ((PIG, "--play", "perfect", "--set", "players=3"), "for two players, and this game has 3"),
        ((ROOT / "examples/love-letter.rules", "--play", "perfect"), "without secrets"),
        ((ROOT / "examples/goofspiel.rules", "--play", "perfect"), "neither sees the other's pick"),
        ((PIG, "--play", "best", "--max-positions", 50), "too large to solve within 50 positions"),
        ((PIG, "--only", "lenght"), "Did you mean `length`?"),
        ((PIG, "--think", 10**9), "Make it at most"),
        ((PIG, "--sweep", "targte=2..3"), "Did you mean `target`?"),
        ((PIG, "--sweep", "target=5..2"), "no value to sweep"),
        ((PIG, "--sweep", "target=2,,3"), "no value to sweep"),
        ((PIG, "--sweep", "target=1..99999999999"), "too many games"),
        ((PIG, "--sweep", "target=99..101"), "101"),
        ((PIG, "--sweep", "target=2", "--sweep", "target=3"), "swept twice"),
        ((GOOSE, "--sweep", "all_held=drwn"), "Did you mean `drawn`?"),
        ((PIG, "-o", "pig.rules"), "cannot tell what kind of file"),
        ((PIG, "-o", "pig.csv", "--format", "json"), "no name for json"),
        ((ROOT / "examples", "--sweep", "players"), "is a folder"),
    ],
)
def test_a_wrong_call_is_told_how_to_mend_it(arguments, message):
    run = ruleproof("odds", *arguments)
    assert run.code == 2 and message in " ".join(run.err.split())

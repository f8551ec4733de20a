"""Counts that are known from elsewhere, the limits of a search, and random play."""

import json
import re
import signal
import sys
import time
from fractions import Fraction

import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, ruleproof, small, spawn
from verifier.checks.effort import Effort
from verifier.checks.exploration import Exploration
from verifier.errors import InternalError
from verifier.explore.monitor import Monitor
from verifier.interpreter.machine import Machine
from verifier.native.graph import Graph
from verifier.native.library import Event, Note
from verifier.native.model import build
from verifier.native.playout import CompiledPlay
from verifier.native.search import CompiledSearch

BRIDGE = ROOT / "benchmarks/bridge-round.rules"


def bridge(supply):
    return verifier.load(BRIDGE, settings={"supply_size": supply})


@pytest.mark.parametrize(
    ("supply", "positions", "transitions"),
    [(3, 5_614, 18_663), (6, 150_662, 496_062), pytest.param(12, 9_109_009, 29_248_479, marks=pytest.mark.slow)],
)
def test_the_bridge_round_has_the_counts_of_spin_and_rumur(supply, positions, transitions):
    counts = verifier.explore(bridge(supply))
    assert (counts.positions, counts.transitions, counts.complete) == (positions, transitions, True)


@pytest.mark.slow
def test_connect_four_five_by_four():
    game = verifier.load(ROOT / "examples/connect-four.rules", settings={"width": 5, "height": 4})
    assert verifier.explore(game).positions == 3_945_711


@pytest.mark.slow
@pytest.mark.parametrize("path", [DICEBRIDGE, DREAM_SCHOOL], ids=lambda path: path.stem)
def test_search_alone_decides_the_medium_sizes(path):
    results = [r for r in verifier.check(path, size="medium", engine="search").results if r.check == "trap"]
    assert [result.verdict for result in results] == ["proved"]
    assert int(results[0].covered.split()[1].replace(",", "")) >= 5_000_000


def test_the_shortest_play_is_the_same_on_any_number_of_threads():
    reports = [verifier.check(BRIDGE, settings={"supply_size": 6}, engine="search", jobs=jobs) for jobs in (1, 4)]
    assert reports[0].results == reports[1].results
    assert [len(result.play) for result in reports[0].results if result.check == "possible"] == [8]


@pytest.mark.parametrize("limit", [{"max_positions": 77_777}, {"max_memory": 2**21}], ids=str)
def test_a_limit_strikes_at_the_same_place_on_any_number_of_threads(limit):
    one, four = (verifier.explore(bridge(6), jobs=jobs, **limit) for jobs in (1, 4))
    assert one == four
    assert not one.complete
    assert 20_000 < one.positions == limit.get("max_positions", one.positions) < 150_662


def test_at_the_memory_limit_it_says_what_it_covered_and_proves_nothing():
    run = ruleproof("explore", BRIDGE, "--set", "supply_size=6", "--max-memory", "2M")
    assert run.code == 0
    assert "as far as memory allows" in run.out
    assert re.search(r"Every play of \d+ steps is covered", run.out)
    report = verifier.check(BRIDGE, settings={"supply_size": 6}, engine="search", max_memory=2**21)
    undecided = {result.check: result.covered for result in report.results if result.verdict == "undecided"}
    assert undecided.keys() >= {"gap", "conflict", "open-choice", "contested", "endless", "impossible", "trap"}
    assert "as far as memory allows" in undecided["gap"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on addresses")
@pytest.mark.slow
def test_it_stops_cleanly_when_the_system_has_no_more_memory():
    import resource

    verifier.explore(bridge(12), max_positions=10_000)  # The compiler would not run under the limit.
    process = spawn(
        *("explore", BRIDGE, "--set", "supply_size=12", "--max-memory", "64G", "--jobs", "2"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28)),
    )
    out, err = process.communicate()
    assert (process.returncode, err) == (0, "")
    assert "as far as memory allows" in out


def test_ctrl_c_keeps_what_was_counted():
    search = CompiledSearch(build(Machine(bridge(20))), threads=2)

    def interrupt(message):
        assert re.fullmatch(r"[\d,]+ positions, [\d,]+k/s, depth \d+, [\d.,]+ [MG]B", message)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        search.run(10**9, interrupt)
    counts = search.counts()
    assert not counts.complete
    assert sum(counts.by_depth) == counts.finished + sum(counts.by_phase.values()) == counts.positions


@pytest.mark.slow
@pytest.mark.parametrize("command", [["explore"], ["check", "--engine", "search", "--max-positions", "999999999"]])
def test_ctrl_c_at_the_terminal(command):
    process = spawn(*command, BRIDGE, "--set", "supply_size=20", "--format", "json")
    time.sleep(8)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    document = json.loads(out)
    assert not document.get("complete")
    assert all(result["verdict"] == "undecided" for result in document.get("results", ()) if result["check"] == "gap")


def test_a_position_with_more_choices_than_the_budget_ends_the_search(tmp_path):
    text = """
        state bid[p: Player]: 0..999 = 0
        start bidding
        phase bidding then done:
          move offer(n: 0..999) by each p: bid[p] = n
        phase done:
          rule over: end with no winner
        """
    search = CompiledSearch(build(Machine(verifier.load(small(tmp_path, text)))))
    search.run(100)
    assert (search.found, search.exhausted, search.limit.name) == (1, False, "STEPS")


def test_a_note_that_the_interpreter_cannot_confirm_is_an_internal_error():
    machine = Machine(bridge(3))
    search = CompiledSearch(build(machine, machine.game.properties), keeps_graph=True, takes_notes=True)
    search.run(100)
    search.notes.append(Note(Event.GAP, 0, 0, 0, time=21, other=0))
    with pytest.raises(InternalError, match="disagree"):
        Graph(search).fill(Monitor(machine))


def test_no_word_of_a_game_reaches_the_c_source(tmp_path):
    text = """
        type Zebra = zebra_one | zebra_two
        secret zebra_state: Zebra = zebra_one
          "*/ zebra sentence"
        start zebra_phase
        phase zebra_phase:
          move zebra_move(zebra_argument: Zebra) by 1 when zebra_argument == zebra_state: end with no winner
        always zebra_claim: zebra_state == zebra_one
        """
    game = verifier.load(small(tmp_path, text))
    source = build(Machine(game), game.properties, checking=True).source.lower()
    assert "zebra" not in source
    assert "small" not in source


@pytest.mark.parametrize(
    ("first", "chance"),
    [
        (
            "chance side(n: 1..3) weight n:\n            if n == 3: go again\n            else: end with no winner",
            Fraction(1, 2),
        ),
        ("move many(k: 1..8) by 1: end with no winner\n          move one by 1: go again", Fraction(1, 2)),
    ],
    ids=["by the weights", "a step before its arguments"],
)
def test_how_random_play_picks(tmp_path, first, chance):
    text = f"""
        start toss
        phase toss:
          {first}
        phase again:
          move last by 1: end with no winner
        """
    play = CompiledPlay(build(Machine(verifier.load(small(tmp_path, text)))), seed=5)
    play.run(100_000)
    assert play.counts.games > 3000
    assert play.counts.steps / play.counts.games == pytest.approx(1 + chance, abs=0.03)


def test_random_play_finds_a_fault_far_beyond_the_search(tmp_path):
    text = """
        state seen[n: 1..20]: bool = false
        state clock: 0..30 = 0
        start play
        phase play:
          chance flip(n: 1..20):
            seen[n] = not seen[n]
            clock += 1
          rule never_mind when clock > 30: end with no winner
        """
    exploration = Exploration(verifier.load(small(tmp_path, text)), Effort(max_positions=7000, playing_scale=0.01))
    exploration.run(None)
    (fault,) = exploration.sampled.findings.values()
    assert (fault.violation.kind, len(fault.trace.route()) - 1, exploration.searched.findings) == ("impossible", 31, {})

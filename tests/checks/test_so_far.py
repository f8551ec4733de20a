"""A fault is handed out as soon as it is known, and that changes nothing in the report."""

import threading

import pytest

import verifier
from tests.support import write
from verifier.checks import run

# The gap is two steps away, and the rest of the game is too large for the first search.
EARLY_GAP = """
    game "Wide"
    players 1
    setting top = 30
    state dial[d: 1..3]: 0..top = 0
    start turning
    phase turning:
      move turn(d: 1..3) by 1 when dial[d] < top and not (dial[1] == 2 and dial[2] + dial[3] == 0): dial[d] += 1
      rule stop when all(dial[d] == top for d in 1..3): end with winner 1
"""


def test_a_fault_is_told_before_the_next_stage_with_its_play_and_its_question(tmp_path):
    path, events = write(tmp_path, EARLY_GAP), []
    report = verifier.check(path, max_positions=7_000, engine="search", so_far=events.append, progress=events.append)
    empty, first = [event for event in events if isinstance(event, verifier.Report)]
    (gap,) = first.failed
    assert empty.results == () and empty.games[0].title == "Wide"
    assert events.index(first) < next(at for at, event in enumerate(events) if "retracing" in str(event))
    assert (gap.check, gap.play, gap.message) == ("gap", ("turn(1)", "turn(1)"), report.failed[0].message)
    assert gap.story.question == report.failed[0].story.question != ""
    assert report == verifier.check(path, max_positions=7_000, engine="search")


def test_an_accepted_finding_is_not_told(tmp_path):
    told = []
    path = write(tmp_path, EARLY_GAP + '    accept gap in turning because "It is meant."')
    verifier.check(path, max_positions=7_000, engine="search", so_far=told.append)
    assert [report.results for report in told] == [()]


@pytest.mark.slow
def test_a_worker_tells_of_a_fault_while_an_earlier_size_is_still_being_checked(tmp_path, monkeypatch):
    rules = EARLY_GAP.replace("and not (", "and not (top == 31 and ") + "    size other: top = 31"
    told, known, check_size = [], threading.Event(), run.check_size

    def so_far(report):
        told.append(report)
        if report.failed:
            known.set()

    def held_up(*arguments):
        assert known.wait(120)
        return check_size(*arguments)

    monkeypatch.setattr(run, "check_size", held_up)  # In this process only, which takes the first size.
    verifier.check(write(tmp_path, rules), jobs=2, engine="search", so_far=so_far)
    assert [(result.check, result.size) for result in told[1].failed] == [("gap", "other")]

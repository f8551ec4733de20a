"""The functions of `verifier`, as another program calls them."""

import dataclasses
import importlib
import inspect

import pytest

import verifier
from tests.support import ROOT, small

PIG = ROOT / "examples/pig.rules"
LESSONS = ROOT / "examples/findings"


def test_a_game_can_be_loaded_at_a_size_and_with_settings():
    game = verifier.load(str(PIG), size="quick", settings={"players": 3})
    assert (game.title, game.size, game.players) == ("Pig", "quick", 3)
    assert verifier.replay(game, "roll, die(6), roll, die(4)").winners == (1,)


def test_settings_are_numbers_truth_values_or_text(tmp_path):
    path = small(tmp_path, "setting a = 1\nsetting b = true\nsetting c: red | blue = red")
    report = verifier.check(path, settings={"a": -2, "b": False, "c": "blue"})
    assert report.results[0].settings == {"players": 3, "a": -2, "b": False, "c": "blue"}


@pytest.mark.parametrize(
    ("lesson", "play", "finding", "options"),
    [
        ("boxed-in", ["enter(1)"], None, ("enter(2)", "enter(3)")),
        ("boxed-in", ["enter(1)", "enter(2)"], "gap", ()),
        ("last-knock", ["knock"], "conflict", ("end_round", "end_turn")),
        ("magic-mirror", "take_mirror, give_life, give_life, give_life", "endless", ()),
    ],
)
def test_a_replay_says_where_it_has_led(lesson, play, finding, options):
    reached = verifier.replay(LESSONS / f"{lesson}.rules", play)
    assert (reached.finding, reached.options, reached.winners) == (finding, options, None)


def test_simultaneous_picks_are_replayed_by_seat():
    deal = "deal(king), deal(jack), deal(ace), deal(queen)"
    reached = verifier.replay(ROOT / "tests/cli/bids.rules", f"{deal}, offer(ace)")
    assert (reached.to_move, reached.options) == ((2,), ("offer(queen)", "offer(jack)"))
    assert reached.state["hand[1]"] == "{ace, king}"


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: verifier.load(ROOT / "nowhere.rules"), "file"),
        (lambda: verifier.load(PIG, size="huge"), "usage"),
        (lambda: verifier.load(PIG, settings={"targt": 5}), "setting"),
        (lambda: verifier.load(PIG, settings={"players": 9}), "setting"),
        (lambda: verifier.load(PIG, settings={"players": "2..3"}), "usage"),
        (lambda: verifier.load(PIG, without="nothing"), "usage"),
        (lambda: verifier.replay(PIG, "hold"), "play"),
        (lambda: verifier.replay(PIG, "roll, die(score[1])"), "play"),
        (lambda: verifier.replay(PIG, "roll,,"), "syntax"),
        (lambda: verifier.check(), "usage"),
        (lambda: verifier.check(PIG, engine="guess"), "usage"),
        (lambda: verifier.explore(PIG, max_positions=0), "usage"),
    ],
)
def test_a_wrong_call_raises_a_rules_error(call, code):
    with pytest.raises(verifier.RulesError) as caught:
        call()
    assert [problem.code for problem in caught.value.problems] == [code]
    assert caught.value.problems[0].hint


def test_ctrl_c_hands_over_what_was_covered():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(verifier.Interrupted) as caught:
        verifier.check(PIG, size="default", progress=interrupt)
    report = caught.value.report
    assert report.interrupted and not report.failed
    assert {"gap", "trap", "always"} <= {result.check for result in report.undecided}


def test_the_manual_names_all_that_is_public():
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    own = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in verifier.__all__ if f"`{name}" not in own] == []
    for function in (verifier.load, verifier.check, verifier.explore, verifier.replay):
        assert [name for name in inspect.signature(function).parameters if name not in own] == []
    for data in (verifier.Position, verifier.Counts):
        assert [field.name for field in dataclasses.fields(data) if f"`{field.name}`" not in manual] == []


def test_type_checkers_see_the_same_public_names():
    public = importlib.import_module("verifier.api.public")
    names = {name: thing for name, thing in vars(public).items() if not name.startswith("_")}
    assert names == {name: getattr(verifier, name) for name in verifier.__all__ if name != "__version__"}

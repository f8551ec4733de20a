"""Questions, readings and sizes: which game a file stands for under each choice."""

import pytest

import verifier
from tests.support import small

BODY = """
setting most: 1..9 = 4
state pot: 0..9 = 0
state log: 0..9 = 0
def is_allowed(n: 1..9) = true
action pay(n: 1..9): pot += n
start main
phase main:
  move bet(n: 1..most) by 1 when is_allowed(n):
    do pay(n)
    go last
  move fold by 1: go last
phase last:
  move finish by 1: end with no winner
"""


def question(name, *lines, ruled=True):
    body = "".join(f"    {line}\n" for line in lines)
    return f'question {name} "Well?":\n  reading no "No."\n  reading yes "Yes.":\n{body}' + "  ruling yes\n" * ruled


def options(tmp_path, text, **choices):
    return " ".join(verifier.replay(verifier.load(small(tmp_path, BODY + text), **choices)).options)


ALL = "bet(1) bet(2) bet(3) bet(4) fold"
NOT_ONE = question("a", "narrow main.bet when n != 1")
NOT_TWO = question("b", "narrow main.bet when n != 2")
FEWER = question("c", "replace main.bet with move bet(n: 1..3) by 1:")


@pytest.mark.parametrize(
    ("text", "choices", "offered"),
    [
        (NOT_ONE + NOT_TWO, {}, "bet(3) bet(4) fold"),
        (NOT_ONE + NOT_TWO, {"as_written": True}, ALL),
        (NOT_ONE + NOT_TWO, {"without": ["a"]}, "bet(1) bet(3) bet(4) fold"),
        (NOT_ONE + NOT_TWO, {"readings": {"b": "no"}}, "bet(2) bet(3) bet(4) fold"),
        (NOT_ONE + NOT_TWO, {"as_written": True, "readings": {"b": "yes"}}, "bet(1) bet(3) bet(4) fold"),
        (NOT_ONE + FEWER, {}, "bet(2) bet(3) fold"),
        (FEWER + NOT_ONE, {}, "bet(2) bet(3) fold"),
        (question("a", "remove main.bet", ruled=False), {}, ALL),
        (question("a", "remove main.bet"), {}, "fold"),
        (question("a", "replace is_allowed with def is_allowed(n: 1..9) = n == 4"), {}, "bet(4) fold"),
        (question("a", "in main:", "  move check by 1:", "  check overrides bet"), {}, "check fold"),
        ("main.bet overrides main.fold\n" + FEWER, {}, "bet(1) bet(2) bet(3)"),
        ("main.bet overrides main.fold\n" + question("a", "remove main.bet"), {}, "fold"),
        (NOT_ONE + question("b", "needs a is yes", "narrow main.bet when n != 2"), {"without": ["a"]}, ALL),
        (
            question("a", "narrow main.bet when 4 / (n - 1) > 1") + NOT_ONE.replace(" a ", " b "),
            {},
            "bet(2) bet(3) fold",
        ),
        ("size tiny: most = 2", {"size": "tiny"}, "bet(1) bet(2) fold"),
        ("size tiny: most = 2", {"size": "tiny", "settings": {"most": 1}}, "bet(1) fold"),
    ],
)
def test_the_choices_decide_what_is_offered(tmp_path, text, choices, offered):
    assert options(tmp_path, text, **choices) == offered


@pytest.mark.parametrize(
    ("text", "pot", "log"),
    [
        (FEWER, "2", "0"),
        (question("a", "replace main.bet with move bet(n: 1..3) by 1: pot = 9"), "9", "0"),
        (question("a", "extend main.bet: log = pot + 1"), "2", "1"),
        (question("a", "extend pay: log += n") + question("b", "extend pay: log += 1"), "2", "3"),
        (question("a", "extend main.bet: log = n") + FEWER, "2", "2"),
    ],
)
def test_a_body_is_kept_replaced_or_extended_at_its_head(tmp_path, text, pot, log):
    assert verifier.replay(small(tmp_path, BODY + text), "bet(2)").state == {"pot": pot, "log": log}


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (FEWER + FEWER.replace(" c ", " d "), "reading", "both change `main.bet`"),
        (NOT_ONE + question("b", "remove main.bet", ruled=False), "reading", "both change `main.bet`"),
        (question("a", "extend pay: log = 1") + question("b", "extend pay: log = 2"), "order", "order would matter"),
        (question("a", "extend main.bet: go last"), "misplaced", "`replace` the step"),
        (question("a", "remove main.bett", ruled=False), "unknown-name", "Did you mean `main.bet`?"),
        (NOT_ONE.replace("ruling yes", "ruling yess"), "unknown-name", "Did you mean `yes`?"),
        (question("a", "def extra = 1", ruled=False) + "def f = extra", "unknown-name", "only under other readings"),
        (question("a", "needs b is yes") + question("b", "needs a is yes"), "cycle", "needs itself"),
        ("move rest by 1:\n" + question("a", "remove main.rest"), "reading", "changes it in all of them"),
        ("size tiny: mots = 2", "setting", "Did you mean `most`?"),
        ("size huge: most = 10", "setting", "at the size huge"),
    ],
)
def test_readings_and_sizes_that_cannot_be_are_refused(tmp_path, text, code, words):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.check(small(tmp_path, BODY + text))
    assert {problem.code for problem in caught.value.problems} == {code}
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("choices", "checked"),
    [
        ({}, [("default", 4), ("few", 1), ("few", 2)]),
        ({"size": "all"}, [("default", 4), ("few", 1), ("few", 2), ("many", 9)]),
        ({"size": "many"}, [("many", 9)]),
        ({"settings": {"most": 5}}, [("default", 5)]),
    ],
)
def test_the_sizes_that_are_checked(tmp_path, choices, checked):
    path = small(tmp_path, BODY + "size few: most = 1..2\nsize many on request: most = 9")
    results = verifier.check(path, **choices).results
    assert [(result.size, result.settings["most"]) for result in results if result.check == "gap"] == checked


def test_a_step_that_only_one_size_reaches_is_not_unused(tmp_path):
    path = small(tmp_path, BODY + "move raise in main by 1 when most > 5: go last\nsize many: most = 9")
    assert not verifier.check(path).failed
    assert [result.check for result in verifier.check(path, size="default").failed] == ["unused"]


def test_a_removed_phase_takes_along_the_steps_that_are_added_to_it(tmp_path):
    side = "phase side:\n  move rest by 1\nin side:\n  move nap by 1\n"
    assert options(tmp_path, side + question("a", "remove side")) == ALL


def test_a_removed_phase_leaves_the_steps_in_a_body_of_the_same_name(tmp_path):
    text = "phase side:\n  move rest by 1\nmove ring in main by 1: do bell\nevent bell: log = 1\n"
    text += "table Card:\n  | name | text: procedure |\n  | side | choose n: 1..2 by 1 |\n"
    text += "rule echo after bell: do side.text\n" + question("a", "remove side")
    assert list(verifier.replay(small(tmp_path, BODY + text), ["ring"]).options) == ["n(1)", "n(2)"]


def test_play_goes_on_where_all_would_pick_and_every_move_is_removed(tmp_path):
    text = "move tip in main by 1:\n  choose by each p:\n    move give: pot += 1\n  go last\n"
    path = small(tmp_path, BODY + text + question("a", "remove give"))
    assert list(verifier.replay(path, ["tip"]).options) == ["finish"]

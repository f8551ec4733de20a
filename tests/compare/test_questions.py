import json
import shlex

import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ruleproof, write
from verifier import questions
from verifier.compare.questions import rates
from verifier.compare.sampling import Tally
from verifier.loading.rules import Request, Rules
from verifier.syntax import text

GAME = """
game "Dash"
players 2..3
setting goal: 2..40 = 6
state at[p: Player]: 0..goal + 3 = 0
start toss
def next_up(p: Player) = left_of(p)
phase toss:
  chance wind(strong: bool) weight if strong then 1 else 3:
    go turn(1, strong)
phase turn(p: Player, strong: bool):
  move walk by p:
    at[p] += 1
    go turn(next_up(p), strong)
  move run by p:
    at[p] += 2
    go turn(next_up(p), strong)
  rule win(q: Player) when at[q] >= goal:
    end with winner q
size quick: goal = 3

question round "Which way round?":
  reading left "Left."
  reading right "Right.":
    replace next_up with def next_up(p: Player) = right_of(p)
  ruling left
question storm "May you run in a storm?":
  reading yes "Yes."
  reading no "No.":
    narrow turn.run when not strong or at[1] > 0
  ruling yes
question overshoot "May you walk from past the goal?":
  reading yes "Yes."
  reading no "No.":
    narrow turn.walk when at[p] < goal
  ruling yes
question tired "May you run from field 4?":
  reading yes "Yes."
  reading no "No.":
    narrow turn.run when at[p] != 4
  ruling yes
"""


def answers(path, *flags):
    run = ruleproof("questions", path, "--format", "json", "--jobs", 1, *flags)
    return {each["name"]: each for each in json.loads(run.out)["questions"]}


@pytest.fixture(scope="module")
def dash(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("dash"), GAME)
    return path, answers(path)


def test_the_share_of_games_is_that_of_the_game(dash):
    storm = dash[1]["storm"]
    assert (storm["verdict"], storm["play"], storm["shortest"]) == ("differ", ["wind(true)"], True)
    assert storm["interval"][0] < 1 / 4 < storm["interval"][1] < storm["interval"][0] + 0.15
    assert storm["played_at"]["settings"] == {"players": 2, "goal": 6}


def test_more_games_narrow_the_interval(dash):
    storm = answers(dash[0], "--only=storm", "--games", 2001)["storm"]
    assert storm["games"] == 2001
    assert storm["share_of_games"] == pytest.approx(1 / 4, abs=0.03)


def test_every_player_count_is_looked_at(dash):
    path, found = dash
    assert (found["round"]["verdict"], found["round"]["share_of_games"]) == ("differ", 1)
    assert found["round"]["played_at"]["settings"] == {"players": 3, "goal": 6}
    assert found["round"]["sizes"][0]["settings"] == {"players": 3, "goal": 3}
    for_two = answers(path, "--only=round", "--set", "players=2")
    assert [(name, each["verdict"]) for name, each in for_two.items()] == [("round", "same")]


def test_a_difference_that_needs_a_larger_size_is_found(dash):
    assert dash[1]["tired"]["sizes"][0]["size"] == "default"
    assert dash[1]["tired"]["play"] == ["wind(false)", "run", "run", "run", "run"]


def test_same_names_its_sizes(dash):
    same = dash[1]["overshoot"]
    sizes = {(each["size"], each["settings"]["players"]) for each in same["sizes"]}
    assert (same["verdict"], same["play"], same["looked_at"]) == ("same", None, [])
    assert sizes == {(size, players) for size in ("quick", "default") for players in (2, 3)}


def test_a_search_that_is_cut_short_proves_nothing(dash):
    assert answers(dash[0], "--only=overshoot", "--max-positions", 3)["overshoot"]["verdict"] == "undecided"
    assert ruleproof("questions", dash[0], "--only=overshoot", "--max-positions", 3, "--strict").code == 3


def test_those_that_matter_most_come_first(dash):
    assert list(dash[1]) == ["round", "tired", "storm", "overshoot"]
    found = rates(Rules(text.read(dash[0])), Request())
    assert min(found["tired"], found["storm"]) > found["round"] == found["overshoot"] == 0


def test_the_commands_that_it_prints_replay(dash):
    run = ruleproof("questions", dash[0], "--only=storm", "--only=round")
    commands = [shlex.split(line.partition(": ruleproof ")[2]) for line in run.out.splitlines() if "Replay" in line]
    assert (run.code, len(commands)) == (0, 4)
    assert all(ruleproof(*command).code == 0 for command in commands)


def test_an_interrupt_keeps_the_questions_that_are_done(dash):
    def interrupt(message):
        if message.startswith("storm"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        questions(dash[0], progress=interrupt)
    assert [answer.name for answer in caught.value.answers.questions] == ["round", "overshoot"]


def test_wilsons_interval():
    assert Tally(games=10, parted=0).interval == pytest.approx((0, 0.2775), abs=1e-4)
    assert Tally(games=100, parted=50).interval == pytest.approx((0.4038, 0.5962), abs=1e-4)


@pytest.mark.parametrize("flags", [["--only=stom"], ["--size", "quik"], ["--reading", "storm=maybe"]])
def test_a_wrong_name_is_refused(dash, flags):
    run = ruleproof("questions", dash[0], *flags)
    assert (run.code, run.out) == (2, "")


def test_a_mistake_in_a_reading_that_is_not_ruled_is_shown(tmp_path):
    run = ruleproof("questions", write(tmp_path, GAME.replace("at[p] != 4", "att[p] != 4")), "--only=tired")
    assert run.code == 2
    assert "tired=no" in run.err and "att" in run.err


MORE = """
question rest "May you rest?":
  reading no "No."
  reading yes "Yes.":
    in turn:
      move rest by p:
        go turn(next_up(p), strong)
  ruling no
question rest_twice "At the start too?":
  reading yes "Yes."
  reading no "No.":
    needs rest is yes
    narrow turn.rest when at[p] > 0
  ruling yes
question crowd "Is three a crowd?":
  reading no "No."
  reading yes "Yes.":
    require players == 2
  ruling no
question three "Which?":
  reading a "As it is."
  reading b "The same."
  reading c "Not so.":
    narrow turn.walk when at[p] != 1
  ruling a
"""


def test_needs_requirements_and_third_readings(tmp_path):
    found = answers(
        write(tmp_path, GAME + MORE), "--only=rest_twice", "--only=crowd", "--only=three", "--size", "quick"
    )
    assert {each["verdict"] for each in found.values()} == {"differ"}
    assert all("rest=yes" in branch["flags"] for branch in found["rest_twice"]["branches"])
    assert [branch["play"] for branch in found["crowd"]["branches"]] == [[], None]
    assert [branch["name"] for branch in found["three"]["branches"]] == ["a", "c"]


# ---- The finding `unclear`

OPEN = GAME.replace("  ruling yes\n", "")


def unclear(path, **options):
    return [result for result in verifier.check(path, engine="search", **options).results if result.check == "unclear"]


def test_a_question_without_a_ruling_is_unclear_where_its_readings_differ(tmp_path):
    path = write(tmp_path, OPEN)
    found = unclear(path)
    assert {(r.size, r.name, r.verdict) for r in found} == {
        ("default", "storm", "failed"),
        ("default", "tired", "failed"),
        ("quick", "storm", "failed"),
    }
    assert all(ruleproof("play", path, *r.flags, "--replay", ", ".join(r.play)).code == 0 for r in found)
    assert ruleproof("questions", path, "--only=storm").code == 1
    assert ruleproof("questions", path, "--only=overshoot").code == 0


def test_what_is_not_unclear(tmp_path):
    def verdicts(source, **options):
        return [(r.verdict, r.by) for r in unclear(write(tmp_path, source), size="quick", **options)]

    assert verdicts(GAME) == verdicts(GAME, as_written=True) == [("proved", "analysis")]
    assert verdicts(OPEN, readings={"storm": "no"}) == [("proved", "search")]
    assert {verdict for verdict, _ in verdicts(OPEN, readings={"storm": "no"}, max_positions=2)} == {"undecided"}


def test_unclear_can_be_accepted(tmp_path):
    accept = 'accept unclear in {} because "House rule."\n'
    assert ruleproof("check", write(tmp_path, OPEN + accept.format("storm")), "--size", "quick").code == 0
    stale = verifier.check(write(tmp_path, GAME + accept.format("storm")), size="all").failed
    assert ["matches no finding" in result.message for result in stale] == [True]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "harmless"), [(DICEBRIDGE, "chain_tower"), (DREAM_SCHOOL, "die_order")])
def test_every_question_of_the_shipped_games_is_decided(path, harmless):
    found = questions(path, jobs=2).questions
    assert len(found) >= 15
    assert [(each.name, each.compared.verdict) for each in found if not each.compared.difference] == [
        (harmless, "same")
    ]
    assert found[-1].compared.sizes[0].label == "quick (players=2)"

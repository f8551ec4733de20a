"""`ruleproof play`, as people at one keyboard use it."""

import importlib
import json
import os
import re

import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, one_in, ruleproof, small, spawn

PIG = ROOT / "examples/pig.rules"
TIC_TAC_TOE = ROOT / "examples/tic-tac-toe.rules"
BIDS = ROOT / "tests/cli/bids.rules"
LESSONS = ROOT / "examples/findings"
DEAL = "deal(king), deal(jack), deal(ace), deal(queen)"


def session(path, *answers, flags=(), seed=1):
    code, out, err = ruleproof("play", path, "--seed", seed, *flags, typed="".join(f"{a}\n" for a in answers))
    assert (code, err) == (0, "")
    return out


def last_play(out):
    return re.findall(r'--replay "(.*)"', out)[-1]


def flowing(out):
    return " ".join(out.split())


def test_steps_are_taken_by_number_or_by_name():
    out = session(TIC_TAC_TOE, "1", "place(1, 2)", "place 2 2", "place 1, 3", "place(3,3)")
    assert "  1. mark column 1, row 1\n" in out
    assert "The game is over. Player 1 wins." in out
    assert last_play(out) == "place(1, 1), place(1, 2), place(2, 2), place(1, 3), place(3, 3)"


def test_dice_are_thrown_for_the_players_and_follow_the_seed():
    plays = [last_play(session(PIG, *["roll"] * 8, seed=seed)) for seed in (1, 1, 2)]
    assert plays[0] == plays[1] != plays[2]
    assert plays[0].count("die(") == 8


def test_people_can_throw_their_own_dice():
    out = session(PIG, "", "die 5", "hold", flags=["--own-dice"])
    assert "  6. the die shows 6\n" in out
    assert "score[1]: 0 -> 5" in out
    assert "  Player  1  2\n  score   5  0\n" in out


def test_undo_takes_back_a_choice_and_the_dice_after_it():
    out = session(PIG, "undo", "roll", "roll", "undo", "play", "undo", "undo")
    assert out.count("There is nothing to take back.") == 2
    assert re.fullmatch(r"roll, die\(\d\)", re.findall(r'--replay "(.*)"', out)[0])
    assert last_play(out) == ""


def test_the_end_of_a_game_can_be_taken_back():
    out = session(TIC_TAC_TOE, "place 1 1", "place 1 2", "place 2 2", "place 1 3", "place 3 3", "undo", "place 3 1")
    assert last_play(out).endswith("place(1, 3), place(3, 1)")


@pytest.mark.parametrize("asked", ["why hold", "why", "Why can't I hold?", "why not hold", "hold"])
def test_a_step_that_is_not_allowed_gets_a_reason(asked):
    assert "`hold` is not allowed: it needs `total > 0`, but `total` is 0." in session(PIG, asked)


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ("why go_on", "You can: it is allowed."),
        ("why take(7)", "`n` must be one of `1..3`"),
        ("why take(2)", "it is not so that 2 is odd: it needs `n % 2 == 1`, but `n` is 2"),
        ("why take", "Ask about one way to do it, as in `why take(1)`"),
        ("why never_now", "for `never_now(1)`, say, it needs `n > 5`"),
        ("why beaten", "`go_on` overrides it here"),
        ("why fallback", "it applies only `otherwise`"),
        ("why single", "it can happen only `once`, and already has"),
        ("why finish", "play stands in `main`, and `finish` belongs to `last`"),
        ("why taek(1)", "Did you mean `take`?"),
        ("take(1, 2)", "`take` takes 1 argument, not 2"),
        ("take(1), go_on", "Name one step at a time."),
        ("99", "Type a number from 1 to 3"),
        ("rules", "take: Take an odd number."),
        ("help", "why take(1) why a step is not allowed now"),
    ],
)
def test_every_answer_gets_a_reply(tmp_path, asked, reason):
    path = small(
        tmp_path,
        """
        start main
        def odd(n: 1..3) = n % 2 == 1
          "{n} is odd"
        phase main:
          move take(n: 1..3) by 1 when odd(n): "Take an odd number."
          move never_now(n: 1..3) by 1 when n > 5:
          move single by 1 once:
          move beaten by 1:
          move fallback by 1 otherwise:
          move go_on by 1: go last
          go_on overrides beaten
        phase last:
          move finish by 1: end with no winner
        """,
    )
    out = session(path, "single", asked)
    assert reason in flowing(out)
    assert last_play(out) == "single"


@pytest.mark.parametrize("typed", ["((", "\x1b[2J", "²", "9" * 5000, "why (", "roll roll", '"', "why why why", "0"])
def test_nonsense_changes_nothing(typed):
    out = session(PIG, typed)
    assert last_play(out) == ""
    assert "\x1b" not in out


def test_a_long_menu_is_asked_in_parts(tmp_path):
    path = small(tmp_path, "move put(x: 1..9, y: 1..9) in main by 1: end with winner 1")
    out = session(path, "1", "0", "1", "3", "7")
    assert "  1. put ...\n  2. finish\n" in out
    assert "  3. put with x 3 ...\n" in out
    assert last_play(out) == "put(3, 7)"


def test_choices_that_read_alike_are_told_apart(tmp_path):
    path = small(tmp_path, 'move put(x: 1..2) in main by 1:\n  shown as "put it down"')
    assert "  2. put it down (put(2))\n" in session(path)


def test_each_player_sees_only_their_own_hand_and_pick():
    out = session(BIDS, "offer king", "play", "table", "why offer(king)", "quit", "yes")
    assert last_play(out) == f"{DEAL}, offer(king)"
    _, first, second = out.partition("The play so far")[0].split("The keyboard goes to")
    assert "ace" in first and not re.search("jack|queen", first)
    assert "jack" in second and not re.search(r"\bace\b|(?<!offer\()king", second)
    assert "Player 1 is dealt the ???" in second
    assert "The play would give secrets away." in second


def test_a_replay_that_stops_between_picks_says_who_has_picked():
    out = ruleproof("play", BIDS, "--replay", f"{DEAL}, offer(king)").out
    assert "Player 1 has picked offer(king). Next, for Player 2: offer(queen) or offer(jack)" in " ".join(out.split())


def test_secrets_are_turned_up_at_the_end_or_on_request():
    assert "hidden" not in session(BIDS, flags=["--show-secrets"])
    end = session(BIDS, "1", "1", "1", "1").rpartition("> 1\n")[2]
    assert "Player 1: bid the king" in end and "Player 2: bid the jack" in end
    assert "dealt" not in end


def test_asking_why_tells_nothing_of_another_hand(tmp_path):
    path = small(
        tmp_path,
        """
        secret hand[p: Player]: set of 1..3 = {p} seen by p
        move lay(card in hand[2]) in main by 2 when false:
        """,
    )
    replies = re.findall(r"is not allowed: (.*)", session(path, "why lay(1)", "why lay(2)", "why lay"))
    assert replies == ["it is not for you to choose now."] * 3


def test_a_hidden_deal_is_told_in_one_line():
    out = session(DREAM_SCHOOL).partition("The play so far")[0]
    assert "12 times, out of your sight" in out
    assert " hides the " not in out.partition("The keyboard")[2]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_on_a_terminal_the_screen_is_cleared_between_players():
    import pty

    ours, theirs = pty.openpty()
    process = spawn("play", BIDS, "--seed", 1, stdin=theirs, cwd=ROOT)
    os.write(ours, b"\n1\n\n\nquit\nyes\n")
    out, _ = process.communicate(timeout=120)
    os.close(ours), os.close(theirs)
    first, second = out.partition("The play so far")[0].split("\x1b[2J")
    assert "Pass the keyboard to Player 1" in first and "jack" not in first
    assert "Pass the keyboard to Player 2" in second and "king" not in second


@pytest.fixture
def no_compiler(monkeypatch):
    def refuse(*_):
        raise verifier.RulesError()

    monkeypatch.setattr(importlib.import_module("verifier.odds.player"), "SearchPlayer", refuse)


@pytest.mark.parametrize(("seed", "compiled"), one_in(2, [(0, True), (0, False), (1, False), (2, False)]))
def test_the_computer_takes_a_win_and_blocks_one(seed, compiled, request):
    if not compiled:
        request.getfixturevalue("no_compiler")

    def reply(play):
        return last_play(session(TIC_TAC_TOE, flags=["--computer", 2, "--replay", play, "--go-on"], seed=seed))

    assert reply("place(1, 1), place(2, 2), place(1, 2)").endswith("place(1, 3)")
    assert reply("place(1, 1), place(2, 1), place(1, 2), place(2, 2), place(3, 3)").endswith("place(2, 3)")


def test_against_the_computer_its_hand_stays_hidden():
    out = session(BIDS, "1", flags=["--computer", 2]).partition("The play so far")[0]
    assert "keyboard" not in out and not re.search("jack|queen", out)
    assert "Player 2: bid the ???" in out


TRAP = """
    secret trap: 3..5? seen by 2
    state square: 0..3 = 0
    start hide
    phase hide:
      move hide_trap(s: 3..5) by 2 seen by 2:
        trap = s
        go run
    phase run:
      %s when square < 3: square += 1
      rule home otherwise: end with no winner
    """


@pytest.mark.parametrize(("answers", "flags"), [((), ["--computer", 2, "--computer", 3]), (["1"], [])])
def test_a_game_that_runs_to_its_end_is_told_with_its_secrets_kept(tmp_path, no_compiler, answers, flags):
    out = session(small(tmp_path, TRAP % "chance step"), *answers, flags=flags)
    story, table = out.rpartition("\n> 1\n")[2].split("Everything is turned face up:")
    assert "Player 2: hide_trap(?)" in story and "trap:" not in story
    assert re.search(r"trap: \d", table)


def test_no_secret_is_told_as_the_keyboard_passes(tmp_path):
    after = session(small(tmp_path, TRAP % "move step by 1"), "2").partition("> 2\n")[2]
    assert "The keyboard goes to Player 1" in after and "4" not in after


@pytest.mark.parametrize("answers", [(), ["quit"], ["quit", ""], ["quit", "no"]])
def test_a_play_with_secrets_is_shown_only_to_those_who_ask(tmp_path, answers):
    path = small(tmp_path, TRAP % "move step by 1")
    assert "--replay" not in session(path, "2", *answers)
    assert last_play(session(path, "2", "quit", "yes")) == "hide_trap(4)"
    assert last_play(session(path, "quit")) == ""


def test_why_alone_says_so_if_all_is_allowed():
    assert "Every kind of move is allowed now. Ask about one way" in session(TIC_TAC_TOE, "why")


def test_the_computer_needs_a_seat_that_exists():
    code, _, err = ruleproof("play", PIG, "--computer", 3)
    assert code == 2 and "there is no player 3" in err


@pytest.mark.parametrize("path", one_in(2, [DICEBRIDGE, DREAM_SCHOOL]), ids=lambda path: path.stem)
def test_a_whole_game_can_be_played_and_replayed(path, no_compiler):
    out = session(path, flags=["--size", "quick", "--computer", 1, "--computer", 2])
    assert "The game is over." in out
    assert verifier.replay(verifier.load(path, size="quick"), last_play(out)).winners


@pytest.mark.parametrize(
    ("lesson", "play", "said"),
    [
        ("boxed-in", "enter(1), enter(2)", "the rules do not say what happens now (gap)"),
        ("last-knock", "knock", "do not say which of these comes first (conflict)"),
        ("magic-mirror", "take_mirror, give_life, give_life, give_life", "go round for ever (endless)"),
    ],
)
def test_a_hole_in_the_rules_is_named_where_play_meets_it(lesson, play, said):
    assert said in session(LESSONS / f"{lesson}.rules", *play.split(", "))
    assert said in session(LESSONS / f"{lesson}.rules", flags=["--replay", play])


def test_people_settle_an_ambiguity_and_the_play_names_their_choice():
    assert last_play(session(LESSONS / "last-knock.rules", "knock", "end_round")) == "knock, end_round"


def test_a_step_that_is_not_allowed_in_a_replay_is_bad_input():
    code, out, err = ruleproof("play", PIG, "--replay", "roll, die(1), hold")
    assert (code, out) == (2, "")
    assert "step 3, `hold`, is not allowed: it needs `total > 0`" in err
    assert "What can happen there: `roll`." in err


@pytest.mark.parametrize(
    "saved", ["roll, die(4)", "roll,\ndie(4),\n", "# Mine\nroll  # first\n\ndie(4)\n", '[\n  "roll",\n  "die(4)"\n]\n']
)
def test_a_replay_can_come_from_a_file_and_end_in_json(tmp_path, saved):
    (tmp_path / "play.txt").write_text(saved)
    code, out, _ = ruleproof("play", PIG, "--replay-file", tmp_path / "play.txt", "--format", "json")
    assert code == 0
    assert json.loads(out) == {
        "format": 1,
        "phase": "decide",
        "arguments": {"turn": "1", "total": "4"},
        "state": {"score[1]": "0", "score[2]": "0"},
        "to_move": [1],
        "options": ["hold", "roll"],
        "winners": None,
        "finding": None,
    }

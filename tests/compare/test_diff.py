import json
import re
import shutil
import subprocess

import pytest

from tests.support import DICEBRIDGE, DREAM_SCHOOL, one_in, ruleproof, write
from verifier import diff

GAME = """
game "Pick"
players 2..3
setting rounds: 1..9 = 2
type Suit = red | blue
secret card: Suit? seen by first_player
state score[p: Player]: 0..2 * rounds = 0
def gain(s: Suit) = if s == card then 2 else 0
start deal(1, 1)
phase deal(p: Player, round: 1..rounds):
  chance draw(s: Suit):
    "Draw a card."
    card = s
    go guess(p, round)
phase guess(p: Player, round: 1..rounds):
  move name(s: Suit) by p:
    score[p] += gain(s)
    go after(p, round)
  move pass by p:
    score[p] += 1
    go after(p, round)
phase after(p: Player, round: 1..rounds):
  rule onward when round < rounds:
    go deal(left_of(p), round + 1)
  rule over otherwise:
    end with shared winners q for q in Player if all(score[q] >= score[r] for r in Player)
size quick: rounds = 1
"""

DRAW = '  chance draw(s: Suit):\n    "Draw a card."\n    card = s\n'
OUTCOME = "  chance {} weight {}:\n    card = {}\n    go guess(p, round)\n"


def outcomes(*parts):
    return DRAW + "    go guess(p, round)\n", "".join(OUTCOME.format(*part) for part in parts)


def files(folder, *edits, old=GAME):
    new = old
    for before, after in edits:
        assert before in new
        new = new.replace(before, after)
    return write(folder, old, "old.rules"), write(folder, new, "new.rules")


@pytest.mark.parametrize(
    "edits",
    one_in(
        2,
        [
            [("gain", "points"), ("(s: Suit) = if s", "(suit: Suit) = if suit")],
            [("Draw a card.", "Take one."), ('"Pick"', '"Choose"')],
            [("start deal(1, 1)\n", ""), ("size quick", "start deal(1, 1)\nsize quick")],
            [("rounds = 1", "rounds = 3")],
            [("red | blue", "blue | red")],
            [("0..2 * rounds", "0..99")],
            [("round < rounds", "round + 1 <= rounds")],
            [("rule onward when", "move onward by left_of(p) when")],
            [
                ("move pass", "move skip"),
                ("name(", "say("),
                ("draw(", "turn_up("),
                ("guess", "call"),
                ("score", "total"),
            ],
            [("chance draw(s: Suit)", "chance draw(s: Suit) weight 7")],
            [outcomes(("heart", 1, "red"), ("diamond", 2, "red"), ("spade", 3, "blue"))],
            [("start deal", "state passes: 0..9 = 0\nstart deal"), ("[p] += 1\n", "[p] += 1\n    passes += 1\n")],
        ],
    ),
)
def test_an_edit_that_changes_no_play_is_met_with_silence(tmp_path, edits):
    old, new = files(tmp_path, *edits)
    assert ruleproof("diff", old, new, "--strict") == (0, "", "")
    compared = diff(new, old)
    assert (compared.verdict, len(compared.sizes)) == ("same", 4)


@pytest.mark.parametrize(
    ("edit", "message", "play"),
    one_in(
        4,
        [
            (("[p] += 1", "[p] += 0"), "the winners differ", ["draw(red)", "pass"]),
            (("pass by p", "pass by p when card == red"), "the options differ", ["draw(blue)"]),
            (("by p", "by left_of(p)"), "someone else acts", ["draw(red)"]),
            (("draw(s: Suit)", "draw(s: Suit) weight if s == red then 2 else 1"), "the chances differ", []),
            (outcomes(("heart", 2, "red"), ("spade", 3, "blue")), "the options differ", []),
            ((">= score[r]", "<= score[r]"), "the winners differ", ["draw(red)", "name(red)"]),
            (("= 2\ntype", "= 3\ntype"), "the game is over in one", ["draw(red)", "name(red)"] * 2),
            (("0..2 * rounds", "0..1"), "play stops at a fault in one", ["draw(red)", "name(red)"]),
            (("over otherwise", "over when false"), "play stops at a fault in one", ["draw(red)", "name(red)"]),
            (("seen by first_player", ""), "different players see a secret", []),
            (("secret card: Suit? seen by first_player", "state card: Suit?"), "different players see a secret", []),
            (("draw(s: Suit)", "draw(s: Suit) seen by nobody"), "different players see a step", []),
            (("chance draw", "rule draw"), "someone else acts", []),
            (("left_of", "right_of"), "someone else acts", ["draw(red)", "name(red)", "draw(red)"]),
            (("2..3", "2..4"), "only one can be played", []),
            (("rounds = 0", "rounds = p - 1"), "the table differs", []),
        ],
    ),
)
def test_an_edit_that_changes_the_game_gets_a_shortest_play(tmp_path, edit, message, play):
    old, new = files(tmp_path, edit)
    for pair in ((old, new), (new, old)):
        run = ruleproof("diff", *pair, "--format", "json")
        found = json.loads(run.out)
        assert (run.code, found["verdict"], found["shortest"]) == (1, "differ", True)
        assert found["message"].startswith(message)
        assert len(found["play"]) == len(play) and (pair[0] is new or found["play"] == play)
        for branch in found["branches"]:
            if branch["play"] is not None:
                replay = ruleproof("play", branch["game"], *branch["flags"], "--replay", ", ".join(branch["play"]))
                assert replay.code != 2, replay.err
    assert message in ruleproof("diff", old, new).out


DOORS = """
game "Doors"
players 1
start hall
phase hall:
  {kind} a{by}: go room(1)
  {kind} b{by}: go room(2)
phase room(n: 1..2):
  move knock by 1: go inside(n)
  move leave by 1: end with no winner
phase inside(n: 1..2):
  move stay by 1: end with no winner
  move search by 1:
    if n == 1:
      end with winner 1
    else:
      end with no winner
"""


@pytest.mark.parametrize("kind", [{"kind": "move", "by": " by 1"}, {"kind": "chance", "by": ""}])
def test_a_wrong_guess_at_renamed_steps_is_no_difference(tmp_path, kind):
    renamed = [(f"{kind['kind']} a", f"{kind['kind']} x"), (f"{kind['kind']} b", f"{kind['kind']} y")]
    old = DOORS.format(**kind)
    assert diff(*files(tmp_path, *renamed, ("n == 1", "n == 2"), old=old)).verdict == "same"
    assert diff(*files(tmp_path, *renamed, ("n == 1", "n >= 1"), old=old)).verdict == "differ"
    assert diff(*files(tmp_path, ("n == 1", "n == 2"), old=old)).verdict == "differ"


COUNTER = """
game "Count"
players 1
setting last: 1..9000 = 9000
state n: 0..{bound} = 0
start count
phase count:
  move up by 1 when n < last: n += 1
  move stop by 1: end with no winner
size quick: last = 2
"""


def test_nothing_is_proved_beyond_an_open_bound(tmp_path):
    old, new = files(tmp_path, ("n += 1", "n = n + 1 + 0"), old=COUNTER.format(bound="1 open"))
    assert diff(old, new).verdict == "undecided"
    assert [ruleproof("diff", old, new, *strict).code for strict in ((), ("--strict",))] == [0, 3]


def test_a_size_that_the_edit_does_not_touch_proves_nothing(tmp_path):
    old, new = files(tmp_path, ("= 9000", "= 8999"), old=COUNTER.format(bound="9000"))
    assert diff(old, new, max_positions=50).verdict == "undecided"
    assert "quick: the logic is the same" in ruleproof("diff", old, new, "--max-positions", 50).out


def test_against_a_revision_reads_every_file_from_it(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    gain = "def gain(s: Suit) = if s == card then 2 else 0"
    game = write(tmp_path, GAME.replace(gain, 'include "../parts/gain.rules"'), "a game/pick.rules")
    write(tmp_path, gain, "parts/gain.rules")
    assert "not in a git repository" in ruleproof("diff", write(tmp_path, GAME), "--against", "HEAD").err
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    assert ruleproof("diff", game, "--against", "HEAD") == (0, "", "")
    write(tmp_path, gain.replace("2", "1"), "parts/gain.rules")
    run = ruleproof("diff", game, "--against", "HEAD")
    assert run.code == 1
    assert "score[1] is 2" in run.out and "Replay now" in run.out and "Replay HEAD" not in run.out
    assert "no revision" in ruleproof("diff", game, "--against", "elsewhere").err
    run = ruleproof("diff", write(tmp_path, GAME, "fresh.rules"), "--against", "HEAD")
    assert run.code == 2 and "`HEAD`" in run.err


def test_two_versions_are_needed(tmp_path):
    old, new = files(tmp_path)
    for arguments in ([old], [old, new, "--against", "HEAD"], [tmp_path, new], [old, new, "--size", "huge"]):
        assert ruleproof("diff", *arguments).code == 2


@pytest.mark.slow
@pytest.mark.parametrize("root", [DICEBRIDGE, DREAM_SCHOOL])
def test_a_shipped_game_is_the_same_after_reordering_renaming_and_rewording(tmp_path, root):
    folder = shutil.copytree(root.parent, tmp_path / "game")
    sources = {path: path.read_text(encoding="utf-8") for path in folder.glob("*.rules")}
    defs = re.findall(r"^def (\w+_\w+)", "\n".join(sources.values()), re.MULTILINE)
    for path, source in sources.items():
        source = re.sub(rf"\b({'|'.join(defs)})\b", r"renamed_\1", source)
        source = re.sub(r'^( +")(?=[A-Z])', r"\1Now: ", source, flags=re.MULTILINE)
        declarations = re.split(r"\n(?=[a-z])", "\n" + re.sub(r"^language 1\n", "", source, flags=re.MULTILINE))
        path.write_text("\n".join(reversed(declarations)) + "\n", encoding="utf-8")
    assert len(defs) > 1
    assert ruleproof("diff", root, folder / root.name) == (0, "", "")


@pytest.mark.parametrize(
    ("declared", "condition", "label"),
    [
        ("setting expert = false", "expert", "expert=true"),
        ("setting kind: bool = true", "not kind", "kind=false"),
        ("setting level: easy | hard = easy", "level == hard", "level=hard"),
        ("type Level = easy | hard\nsetting level: Level = easy", "level == hard", "level=hard"),
        ("size long on request: rounds = 3", "rounds == 3", "long"),
    ],
)
def test_a_change_under_a_switch_or_at_a_size_on_request_is_found(tmp_path, declared, condition, label):
    pair = files(tmp_path, ("[p] += 1", f"[p] += if {condition} then 0 else 1"), old=f"{GAME}{declared}\n")
    compared = diff(*pair)
    assert compared.verdict == "differ" and label in compared.sizes[0].label
    assert diff(*pair, size="quick").verdict == "same"


def test_a_new_switch_that_is_off_changes_nothing(tmp_path):
    edits = [("[p] += 1", "[p] += if expert then 0 else 1"), ("type Suit", "setting expert = false\ntype Suit")]
    assert diff(*files(tmp_path, *edits)).verdict == "same"


@pytest.mark.parametrize("size", ["", "size some: rounds = 1..3\n"])
def test_renaming_a_setting_that_a_size_changes_is_no_change(tmp_path, size):
    assert ruleproof("diff", *files(tmp_path, ("rounds", "deals"), old=GAME + size), "--strict") == (0, "", "")

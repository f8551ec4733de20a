"""The page of odds is for readers who have not seen the file."""

import html
import re

import pytest

from tests.support import DICEBRIDGE, DREAM_SCHOOL, ruleproof, write

LUCKY = """
game "Lucky"
players 2
setting top_face: 2..3 = 2
  shown as "sides of the die"
table Omen:
  | name     | text          |
  | bad_sign | "a black cat" |
  | ok_sign  | "a horseshoe" |
start toss
phase toss:
  chance lands(face: 1..top_face, omen: Omen):
    end with winner if face == 1 then 1 else 2
question who_first "Does the omen count?":
  reading not_at_all "No, never."
  reading if_good "Only a good one.":
    narrow toss.lands when omen == ok_sign
  ruling not_at_all because "It is a toy."
odds omen_seen(which: Omen) at toss.lands: omen == which
  shown as "Omens"
average face_sum at toss.lands: face
"""


def words_of(*arguments):
    page = ruleproof("odds", *arguments, "--format", "html").out
    return html.unescape(re.sub(r"<style.*?</style>|<[^>]+>", "\n", page, flags=re.DOTALL))


def names_in(words):
    return re.findall(r"\S*(?:[_`]|\w[(=])\S*", words)


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ((), "Sides of the die: 2."),
        (("--sweep", "top_face"), "sides of the die: 3"),
        (("--sweep", "who_first"), "Does the omen count? Only a good one."),
    ],
)
def test_figures_settings_rows_and_readings_go_by_their_words(tmp_path, flags, phrase):
    words = words_of(write(tmp_path, LUCKY), *flags)
    assert names_in(words) == []
    assert all(each in words for each in (phrase, "Omens: a black cat", "Player 1 wins", "Face sum"))


@pytest.mark.slow
@pytest.mark.parametrize(("path", "phrase"), [(DICEBRIDGE, "tops that total 7"), (DREAM_SCHOOL, "Wrong guesses")])
def test_the_shipped_games(path, phrase):
    words = words_of(path, "--simulate", 3, "--jobs", 1)
    assert phrase in words and names_in(words) == []

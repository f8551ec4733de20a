"""Playing by clicking."""

import random
import shutil

import pytest
from playwright.sync_api import expect

import verifier
from tests.studio.driving import screenshot
from tests.studio.games import MATCHES, PET_NAMES, PETS
from tests.support import ROOT, ruleproof
from verifier.interpreter import words
from verifier.odds.opponent import Opponent
from verifier.studio.answers.bookmarks import Bookmark, replayed
from verifier.studio.answers.table import Table

pytestmark = pytest.mark.browser

TIC_TAC_TOE = (ROOT / "examples/tic-tac-toe.rules").read_text(encoding="utf-8")


def square(tab, column, row):
    return tab(f'.piece[aria-label="column {column}, row {row}"]')


def test_a_click_on_a_square_moves_and_one_on_a_taken_square_says_why_not(studio):
    tab = studio.with_game(TIC_TAC_TOE, "play")
    square(tab, 1, 3).click()
    expect(tab(".status h2")).to_have_text("Player 2 to move")
    expect(tab(".piece.allowed")).to_have_count(8)
    tab(".piece.round").click()
    expect(tab(".why-not")).to_contain_text("mark[column, row] is 1")

    tab.page.reload()
    expect(tab(".piece.allowed")).to_have_count(8)
    tab.click("Keep as example")
    expect(tab.editor).to_contain_text("expect in turn(2)")
    tab.save()
    assert "expect mark[1, 3] == 1" in studio.file.read_text()
    assert ruleproof("check", studio.file).code == 0
    tab.click("Take back")
    expect(tab(".piece.allowed")).to_have_count(9)


def test_a_game_is_played_by_keyboard_against_the_computer(studio):
    tab = studio.with_game(TIC_TAC_TOE, "play")
    tab.sees("No errors")
    tab.click("New game")
    tab.page.get_by_label("Player 2").select_option("computer")
    tab.click("Begin")
    expect(tab(".piece.allowed")).to_have_count(9)
    tab(".status").focus()
    for free in (7, 5):
        tab.page.keyboard.press("Tab")
        tab.page.keyboard.press("Enter")
        expect(tab(".piece.allowed")).to_have_count(free)
    tab.click("Take back")
    expect(tab(".piece.allowed")).to_have_count(7)


def test_the_game_goes_on_after_an_edit_as_far_as_it_can(studio):
    tab = studio.with_game(MATCHES, "play")
    for move, heap in (("Take 1", 6), ("Take 2", 4)):
        tab.click(move)
        expect(tab.page.get_by_label(f"Heap: {heap}")).to_be_visible()
    tab.replace("n <= heap", "n == 1")
    tab.sees("step 2 is no longer allowed")
    expect(tab.page.get_by_label("Heap: 6")).to_be_visible()
    tab.page.keyboard.press("Control+z")
    expect(tab.page.get_by_label("Heap: 4")).to_be_visible()


def test_no_secret_reaches_the_wrong_seat(studio):
    tab = studio.with_game(PETS, "play")

    def pets_in_sight():
        return {pet for pet in PET_NAMES if pet in tab("#panel-play").inner_html()}

    hands = []
    expect(tab.button("Pass to Player 1")).to_be_visible()
    assert pets_in_sight() == set()
    for seat in (1, 2):
        tab.click(f"Pass to Player {seat}")
        tab.sees(f"Pass the screen to Player {seat}")
        assert pets_in_sight() == set()
        tab.click(f"I am Player {seat}")
        expect(tab(".piece.allowed")).to_have_count(2)
        hands.append(pets_in_sight())
        if seat == 1:
            tab(".piece.allowed").first.click()
            expect(tab.button("Pass to Player 2")).to_be_visible()
            assert pets_in_sight() == hands[0]
    assert len(hands[0]) == len(hands[1]) == 2 and not hands[0] & hands[1]
    for turn in tab.turns():
        sent = {pet for pet in PET_NAMES if pet in str({**turn, "bookmark": ""})}
        assert sent <= [set(), *hands][turn["scene"]["viewer"]]

    tab.click("Take back")
    expect(tab.button("Pass to Player 1")).to_be_visible()
    assert pets_in_sight() == hands[1]
    tab.page.reload()
    expect(tab.button("Pass to Player 1")).to_be_visible()
    assert pets_in_sight() == set()
    tab.page.get_by_label("Seen by").select_option("-1")
    expect(tab(".piece.allowed")).to_have_count(2)
    assert pets_in_sight() == hands[0] | hands[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        "spec/dicebridge/dicebridge.rules",
        "spec/dream-school/dream-school.rules",
        "examples/games/reversi.rules",
        "examples/games/hearts.rules",
    ],
)
def test_a_whole_game_is_played_by_clicking(studio, game):
    """The search player says which move to make, since random play would take thousands."""
    shutil.copytree((ROOT / game).parent, studio.folder, dirs_exist_ok=True)
    table = Table(verifier.load(ROOT / game))
    adviser = Opponent(table.machine, random.Random(0))
    tab = studio.open((ROOT / game).name)
    tab.click("Stop")
    tab.panel("Play")
    expect(tab(".status")).to_be_visible()
    clicks = 0
    while (turn := tab.turns()[-1])["waits_for"] != "nothing":
        if turn["waits_for"] == "handover":
            assert turn["moves"] == []
            tab.click("Pass to Player")
            tab.click("I am Player")
            expect(tab(".moves")).to_be_visible()
            continue
        assert turn["scene"]["viewer"] == turn["due"] or not turn["has_secrets"]
        before = replayed(table, (play := Bookmark.unpacked(turn["bookmark"]).play))[0]
        wanted = words.call(adviser.choose(before.moment, before.options()))
        clicks += tab.make_move(next(move for move in turn["moves"] if move["call"] == wanted))
        assert wanted in Bookmark.unpacked(tab.turns()[-1]["bookmark"]).play[len(play) :][:2]
    expect(tab(".status h2")).to_contain_text("win")
    screenshot(tab, (ROOT / game).stem)
    assert clicks > 10
    assert list(verifier.replay(table.game, Bookmark.unpacked(turn["bookmark"]).play).winners) == turn["winners"]

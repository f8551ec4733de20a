"""The check, its findings, and what the other panels work out."""

import io
import signal

import psutil
import pypdf
import pytest
from playwright.sync_api import expect

from tests.studio.driving import screenshots
from tests.studio.games import MATCHES, WITH_A_GAP, WITH_A_QUESTION
from tests.support import ROOT, ruleproof

pytestmark = pytest.mark.browser

TOO_LARGE_TO_SEARCH = (ROOT / "benchmarks/games/sound/hearts.rules").read_text(encoding="utf-8")
TOKENS = 'piece stick printed as token copies 7:\n  token at 0, 0 size 20 showing "match"\n'


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(pdf)).pages).split())


def test_a_new_user_mends_a_finding_and_prints_the_book(studio):
    tab = studio.open()
    tab.click("New here?")
    expect(tab(".fold h3")).to_contain_text("Player 1 has no move")
    expect(tab(".replay .picture img.pieces")).to_be_visible()
    tab.sees("Start at Findings.")
    tab.page.get_by_text("Why is no move allowed?").click()
    refusal = tab(".refusals li").first
    expect(refusal.locator("q")).to_be_visible()
    expect(refusal.locator("code").first).to_be_hidden()
    refusal.get_by_text("Show the logic").click()
    expect(refusal.locator("code").first).to_be_visible()
    tab.page.get_by_label("You pass.").check()
    tab.click("Make this the rule")
    tab.sees("Save to keep it.")
    expect(tab(".summary h2")).to_be_in_viewport()
    tab.sees("All is proved")
    tab.click("Read and print the book")
    name, pdf = tab.download("Download PDF")
    assert name == "boxed-in.pdf"
    assert "If you cannot step, you miss your turn." in text_of(pdf) and "Draft" not in text_of(pdf)


def test_a_finding_is_stepped_through_and_played_on(studio):
    tab = studio.with_game(WITH_A_GAP)
    tab.sees("Step 2 of 2")
    expect(tab(".cm-lintRange-warning").first).to_be_visible()
    tab.click("One step back")
    expect(tab(".replay").get_by_label("Heap: 4")).to_be_visible()
    tab.click("Play on from here")
    expect(tab(".status h2")).to_have_text("Player 2 to move")
    tab.click("Take 3")
    expect(tab(".status h2")).to_contain_text("the rules do not say what happens now")


def test_a_finding_is_settled_by_a_reading_and_that_can_be_undone(studio):
    tab = studio.with_game(WITH_A_GAP)
    tab.page.get_by_role("radio").first.check()
    tab.page.get_by_label("Your reason").fill('We said "so".')
    tab.click("Make this the rule")
    expect(tab.editor).to_contain_text(r'because "We said \"so\"."')
    tab.sees("All is proved")
    tab(".editor-bar").get_by_role("button", name="Undo").click()
    tab.sees("1 finding to settle")
    expect(tab(".saved")).to_be_visible()

    tab.page.get_by_label("I accept this").check()
    tab.page.get_by_label("Your reason").fill("We agree on a draw.")
    tab.click("Accept it")
    tab.sees("Accepted (1)")
    tab.save()
    assert studio.file.read_text().endswith('accept gap in turn because "We agree on a draw."\n')
    assert ruleproof("check", studio.file).code == 0


def test_a_stall_shows_its_loop_and_can_be_accepted(studio):
    tab = studio.with_game(MATCHES.replace("n: 1..2", "n: 0..2") + "always ends\n")
    expect(tab(".fold h3")).to_contain_text("can keep the game going for ever")
    expect(tab(".steps .in-loop button")).to_contain_text(["Player 1 takes 0.", "Player 2 takes 0."])
    expect(tab(".steps li:not(.in-loop)")).to_have_text(["The start."])
    screenshots(tab, "stall")
    tab.page.get_by_label("I accept this").check()
    tab.page.get_by_label("Your reason").fill("Nobody would.")
    tab.click("Accept it")
    tab.sees("Accepted (1)")


def test_what_was_only_tried_is_not_called_proved(studio):
    tab = studio.with_game(MATCHES.replace("heap -= n", "heap -= n\n    taken += n") + "state taken: 0..3 open = 0\n")
    tab.sees("Nothing found, but not all is proved")
    expect(tab(".verdicts.tried")).to_contain_text("Nobody gets stuck")
    expect(tab(".verdicts.proved")).not_to_contain_text("Nobody gets stuck")


def test_a_check_that_hangs_or_dies_does_not_take_the_page_with_it(studio):
    tab = studio.with_game(TOO_LARGE_TO_SEARCH)
    studio.wait_until(studio.server.checks)
    (hung,) = studio.server.checks()
    hung.send_signal(signal.SIGSTOP)
    tab.type_at("start", "# still typing\n")
    tab.save()
    studio.wait_until(lambda: not hung.is_running() and studio.server.checks())
    studio.server.checks()[0].kill()
    tab.sees("The work broke off")
    tab.click("Try again")
    tab.sees("Checking the rules")

    studio.server.children("lsp")[0].kill()
    tab.type_at("start", "oops\n")
    expect(tab(".problems")).to_contain_text("oops")


def test_no_worker_outlives_a_killed_server(studio):
    studio.with_game(TOO_LARGE_TO_SEARCH).wait_for_colours()
    workers = studio.server.children("-m")
    assert len(workers) >= 3
    studio.server.kill()
    still_there = psutil.wait_procs(workers, timeout=120)[1]
    assert [each for each in still_there if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_question_shows_where_its_readings_part_and_takes_a_ruling(studio):
    tab = studio.with_game(WITH_A_QUESTION, "questions")
    expect(tab(".sides h4")).to_have_text(["Yes, both.", "No, only one."])
    expect(tab(".sides > section").first).to_contain_text("take 2")
    tab.sees("of 200 random games")
    tab.page.get_by_role("radio", name="No, only one.").check()
    tab.click("Make this the ruling")
    expect(tab(".choice").filter(has_text="the ruling")).to_contain_text("No, only one.")
    tab.save()
    assert studio.file.read_text() == WITH_A_QUESTION.replace('both\n    because "It is quicker."', "one_only")


def test_what_has_changed_since_the_last_save_and_the_last_commit(studio, commit):
    tab = studio.with_game(MATCHES, "changes")
    commit(studio.folder)
    tab.sees("Nothing was edited since the last save")
    tab.replace("n <= heap", "heap >= n")
    tab.sees("They are the same game")
    tab.replace("right_of(player)", "player")
    tab.sees("The game has changed")
    expect(tab(".sides .facts")).to_contain_text(["Player 2 wins", "Player 1 wins"])
    tab.save()
    tab.sees("Nothing was edited since the last save")
    tab.page.get_by_label("What has changed since").select_option("commit")
    tab.sees("The game has changed")
    expect(tab(".passage .new").last).to_contain_text("end with winner player")


def test_the_odds_move_with_a_setting(studio):
    tab = studio.with_game(MATCHES.replace("= 7", "= 3"), "odds")
    charts = tab.page.frame_locator("iframe[title='The odds']")
    expect(charts.locator("svg").first).to_contain_text("75")
    tab.page.get_by_label("Vary").select_option("matches")
    expect(charts.locator("thead th")).to_have_count(8)
    expect(tab.button("Download the figures")).to_be_enabled()
    assert tab.download("Download the figures")[1].startswith(b"matches,")


def test_the_book_follows_the_typing_and_stays_while_there_is_an_error(studio):
    tab = studio.with_game(MATCHES, "book")
    book = tab.page.frame_locator("iframe[title='The rulebook']").locator("body")
    expect(book).to_contain_text("Take one or two matches.")
    tab.replace("Take one or two", "Grab one or two")
    expect(book).to_contain_text("Grab one or two matches.")
    tab.replace("heap -= n", "heap -= ")
    tab.sees("1 error to mend first")
    expect(book).to_contain_text("Grab one or two matches.")


def test_a_sentence_is_marked_when_its_logic_changes_until_it_is_confirmed(studio):
    tab = studio.with_game(MATCHES, "book")
    marked = tab.page.frame_locator("iframe[title='The rulebook']").locator("li:has(.stale), p:has(.stale)")
    tab.click("Confirm all")
    expect(tab.button("Confirm all")).to_have_count(0)
    tab.save()
    tab.replace("right_of(player)", "player")
    expect(tab(".stale-sentences q")).to_have_text(["Whoever takes the last match wins."])
    expect(tab(".stale-sentences .new")).to_contain_text("end with winner player")
    expect(marked.first).to_contain_text("Whoever takes the last match wins.")
    tab.save()
    assert ruleproof("book", studio.file, "--check").code == 1

    tab.click("Still right")
    expect(marked).to_have_count(0)
    tab.page.reload()
    tab.click("Save")
    expect(tab(".saved")).to_be_visible()
    assert ruleproof("book", studio.file, "--check").code == 0


def test_the_kit_of_a_game_with_a_hole_is_printed_as_a_draft(studio):
    tab = studio.with_game(WITH_A_GAP + TOKENS, "book")
    tab.sees("the PDF is marked as a draft")
    tab.page.get_by_label("Paper").select_option("letter")
    name, kit = tab.download("Cut-out kit")
    assert name == "game-kit.pdf" and "Cut from mark to mark" in text_of(kit) and "Draft" in text_of(kit)
    assert pypdf.PdfReader(io.BytesIO(kit)).pages[0].mediabox.width == pytest.approx(8.5 * 72, abs=0.1)

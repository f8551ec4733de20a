"""Every screen: in light and dark, on a small laptop, and with a hostile game in it."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.studio.driving import screenshot
from tests.studio.games import MATCHES, PETS, WITH_A_GAP, WITH_A_QUESTION
from tests.support import ROOT, write

pytestmark = pytest.mark.browser

TOO_WIDE = """[...document.querySelectorAll("html, [role=tablist], [role=tabpanel], .scroll, .toolbar, .bar")]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.className || box.tagName)"""


def test_every_screen_fits_and_has_nothing_serious_for_axe(studio, axe):
    faults = {}

    def look(name, selector):
        expect(tab(selector).filter(visible=True).first).to_be_visible()
        for colours, rules in (("dark", ["color-contrast", "link-in-text-block"]), ("light", None)):
            tab.page.emulate_media(color_scheme=colours)
            expect(tab("html")).to_have_attribute("data-theme", colours)
            screenshot(tab, f"{name}-{colours}")
            if found := axe(tab, rules) + tab.page.evaluate(TOO_WIDE):
                faults[name, colours] = found

    def open_game(title):
        tab.click("All games")
        tab.page.get_by_role("link", name=title).click()
        tab.wait_for_colours()

    tab = studio.open()
    tab.sees("Dicebridge")
    look("start", ".cover img")
    shutil.copy(ROOT / "examples/findings/wild-mark.rules", studio.folder)
    write(studio.folder, PETS, "pets.rules")
    write(studio.folder, WITH_A_QUESTION)
    tab.click("New here?")
    expect(tab(".meter")).to_be_visible()
    tab.page.get_by_role("radio").first.check()
    look("finding", ".replay .picture")
    tab.click("Make this the rule")
    look("proved", ".summary.good")
    tab.panel("Changes")
    look("changes", ".sides .picture")
    tab.panel("Book")
    look("book", "#panel-book iframe")
    tab.click("Confirm all")
    expect(tab.button("Confirm all")).to_have_count(0)
    tab.replace("if s == 2", "if s == 3")
    look("stale", ".stale-sentences .passage")
    tab.panel("Manual")
    look("manual", ".manual h1")
    tab.replace("pawn[player] = s", "pown[player] = s")
    tab.panel("Findings")
    expect(tab.button("Change to pawn")).to_be_visible()
    look("error", "#panel-findings .notice")
    tab.click(re.compile("^Files"))
    look("menu", "[role=menu]")
    tab.page.keyboard.press("Escape")

    open_game("Wild Mark")
    look("fork", ".ways .picture")
    open_game("Matches")
    tab.panel("Questions")
    look("questions", ".sides .felt")
    tab.panel("Odds")
    look("odds", "#panel-odds iframe")
    open_game("Pets")
    tab.panel("Questions")
    look("no-questions", ".empty")
    tab.panel("Play")
    tab.click("Pass to Player 1")
    look("cover", ".cover-screen")
    tab.click("I am Player 1")
    look("play", ".piece.allowed")
    tab.click("New game")
    look("new-game", "dialog")
    tab.click("Cancel")
    studio.server.kill()
    look("stopped", ".banner")
    assert faults == {}


def test_a_strangers_text_never_runs(studio):
    attack = "<img src=x onerror=alert(1)><script>alert(2)</script></svg></style>[a](javascript:alert(3))"
    game = WITH_A_GAP + WITH_A_QUESTION.removeprefix(MATCHES) + f'view:\n  card at 0, 0 showing "{attack}"\n'
    for words in ('"Matches', '"Take two', '"take ', '"May you', '"Yes, both', '"Take turns'):
        game = game.replace(words, f'"{attack}{words[1:]}')
    write(studio.folder, game, "<img src=x onerror=alert(4)>.rules")
    tab = studio.open()
    tab.page.get_by_role("link", name="<script>").click()
    expect(tab(".steps")).to_contain_text(attack)
    tab(".cm-line").filter(has_text="move take").locator(".token-method").hover()
    expect(tab(".cm-tooltip-hover")).to_contain_text(attack)
    for panel in ("Play", "Questions"):
        expect(tab.panel(panel)).to_contain_text(attack)
    tab.panel("Book")
    expect(tab.page.frame_locator("iframe[title='The rulebook']").locator("body")).to_contain_text(attack)
    for frame in tab.page.frames:
        assert frame.locator("body script, img[src=x], a[href^=javascript]").count() == 0

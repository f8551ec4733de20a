"""Both HTML pages in Chromium: on a phone, by keyboard, with no error and no request."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.book.printing import RACE, loaded
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, ruleproof, write
from verifier.book import edition
from verifier.book.formats import html

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    context, trouble = browser.new_context(viewport=PHONE, offline=True), []

    def opened(path):
        page = context.new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert trouble == []


def fits_a_phone(page):
    """The picture of an example may show a part of the table, and so a part of what is written on it."""
    cut_off = """[...document.querySelectorAll("svg text")].filter(text => !text.closest(".example")).filter(text => {
        const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
        return inner.left < outer.left || inner.right > outer.right
            || inner.top < outer.top || inner.bottom > outer.bottom;
    }).map(text => text.textContent)"""
    assert page.evaluate(cut_off) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize("path", [DICEBRIDGE, DREAM_SCHOOL], ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_rulebook(tmp_path, visit, path, monkeypatch):
    monkeypatch.setattr(edition, "rates", lambda *_: {})  # The order of the answers is not at issue.
    page = visit(write(tmp_path, html.write(edition.document(loaded(path))), "book.html"))
    fits_a_phone(page)
    assert page.locator("svg").count() > 20
    for _ in range(page.locator("nav a").count()):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.textContent") == "Player aid"
    assert page.locator("h2").last.bounding_box()["y"] < PHONE["height"]


def test_an_editors_draft(tmp_path, visit):
    game, out = ROOT / "examples/findings/split-pot.rules", tmp_path / "book.html"
    assert ruleproof("book", game, "-o", out, "--draft", "--literal", "--notes").code == 0
    fits_a_phone(visit(out))


def test_a_finding_is_stepped_through_by_keyboard(tmp_path, visit):
    rules = RACE.replace('"Race"', '"<img src=x> Race"') + "never on_three: square[1] == 3\n"
    out = tmp_path / "check.html"
    assert (
        ruleproof("check", write(tmp_path, rules), ROOT / "examples/findings/blind-marks.rules", "--html", out).code
        == 1
    )
    page = visit(out)
    play = page.locator(".play").first

    def now():
        (moment,) = play.locator(".moment:visible").all()
        tokens = moment.locator("svg text[font-weight]").all()
        return moment.locator(".told").inner_text(), [token.get_attribute("x") for token in tokens]

    last = now()
    assert last[1][0] == "30"
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    assert now() == (f"1 of {play.locator('.moment').count()}. The start.", ["0", "0"])
    page.keyboard.press("Enter")  # Back, at the start.
    page.keyboard.press("ArrowRight")
    assert "Player 1 picks the" in now()[0]
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")  # The slider.
    assert now()[0].startswith("3 of") and now()[1] != ["0", "0"]
    page.keyboard.press("Tab")
    for _ in range(10):
        page.keyboard.press("Space")  # Next.
    assert now() == last
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Replay: ruleproof play" in page.locator("details[open]").inner_text()

    assert page.locator("h2").first.inner_text() == "<img src=x> Race"
    for moment in page.locator(".play").nth(1).locator(".moment").all()[1:]:
        player = re.search(r"As (Player \d) sees it", moment.text_content())[1]
        assert re.search(rf"Marks of {player}\d", moment.text_content())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    fits_a_phone(page)


def test_mistakes_replace_an_older_page(tmp_path, visit):
    out = write(tmp_path, "No fault found.", "check.html")
    assert ruleproof("check", write(tmp_path, RACE + "def x = <b>\n"), "--html", out).code == 2
    assert "def x = <b>" in visit(out).locator("pre").inner_text()


def test_a_fork_shows_each_way(tmp_path, visit):
    rules = RACE.replace("move pick(card: Card) by player", "rule pick(card: Card)")
    assert ruleproof("check", write(tmp_path, rules), "--html", out := tmp_path / "check.html").code == 1
    assert visit(out).locator(".ways").first.locator("p").all_inner_texts() == ["Pick the trot.", "Pick the leap."]

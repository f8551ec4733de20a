"""Starting a game, and writing it: as text, as a grid, and with the manual."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.studio.driving import screenshots
from tests.studio.games import MATCHES
from tests.support import ROOT, ruleproof, write

pytestmark = pytest.mark.browser


def test_a_game_starts_from_the_template_and_from_the_library(studio):
    tab = studio.open()
    tab.click("New game")
    tab.page.get_by_label("What is it called?").fill('The "Cave"')
    tab.page.keyboard.press("Enter")
    expect(tab("h1")).to_have_text('The "Cave"')
    assert ruleproof("check", studio.folder / "the-cave").code == 0
    for folder in ("pig", "pig-2"):
        tab.click("All games")
        tab.page.get_by_label("Search the library").fill("pig")
        tab("button.card").filter(has_text="Pig").first.click()
        expect(tab("h1")).to_have_text("Pig")
        assert (studio.folder / folder / "pig.rules").read_bytes() == (ROOT / "examples/pig.rules").read_bytes()


def test_errors_fixes_completion_hover_and_formatting(studio):
    tab = studio.with_game(MATCHES)
    tab.wait_for_colours()
    tab.replace("heap -= n", "heep   -= n")
    expect(tab(".cm-lintRange-error")).to_have_text("heep")
    tab.click("Change to heap")
    tab.sees("No errors")
    tab.menu("Editing tools", "Tidy the layout")
    expect(tab(".saved")).to_be_visible()

    tab.select("<= heap")
    tab.page.keyboard.type("<= he")
    tab(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)").get_by_role("option", name="heap").click()
    expect(tab(".saved")).to_be_visible()

    tab(".cm-line").filter(has_text="heap -= n").locator(".token-variable").hover()
    expect(tab(".cm-tooltip-hover")).to_contain_text("state heap: 0..matches")

    tab.replace("go turn", "go trun")
    tab.click("explain")
    expect(tab(".manual h1")).to_contain_text("unknown-name")


def test_a_name_is_renamed_in_every_file_and_that_can_be_undone(studio):
    claims = write(studio.folder, "always few: heap <= 9\n", "claims.rules")
    tab = studio.with_game(f'{MATCHES}include "claims.rules"\n')
    tab.wait_for_colours()
    for keeps_it in (False, True):
        tab.select("heap: ")
        tab.page.keyboard.press("ArrowLeft")
        tab.page.keyboard.press("F2")
        tab.page.get_by_label("New name").fill("box")
        tab.page.keyboard.press("Enter")
        expect(tab.button("Save 2 files")).to_be_visible()
        tab.save() if keeps_it else tab(".toast").get_by_role("button", name="Undo").click()
        expect(tab(".saved")).to_be_visible()
    assert claims.read_text() == "always few: box <= 9\n"
    assert "state box:" in studio.file.read_text() and "box -= n" in studio.file.read_text()


def test_a_sheet_is_edited_as_a_grid_and_keeps_its_form(studio, axe):
    sheet = studio.folder / "cards.csv"
    sheet.write_bytes('# Prices\r\nName;Cost;Text\r\nmill; 3;"Pay; draw"\r\ncafé;2;Rest\r\n'.encode("cp1252"))
    tab = studio.with_game(f'{MATCHES}table Card from "cards.csv"\nalways cheap: all(c.cost < 9 for c in Card)\n')
    tab.menu("Files", "cards.csv")
    expect(tab.page.get_by_label("Text, row 1")).to_have_value("Pay; draw")
    tab.page.get_by_label("Text, row 2").fill("")
    tab.page.keyboard.type('Say "rest"; go')
    tab.page.keyboard.press("Enter")
    tab.page.keyboard.type("inn")
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.type("4")
    assert axe(tab) == []
    screenshots(tab, "grid")
    tab.save()
    expected = '# Prices\r\nName;Cost;Text\r\nmill; 3;"Pay; draw"\r\ncafé;2;"Say ""rest""; go"\r\ninn;4;\r\n'
    assert sheet.read_bytes() == expected.encode("cp1252")

    tab.page.get_by_label("Name, row 3").fill("")
    expect(tab(".grid tr.bad")).to_contain_text("3")
    tab.page.keyboard.press("Control+z")
    expect(tab(".saved")).to_be_visible()


def test_a_table_in_the_rules_is_edited_as_a_grid(studio):
    tab = studio.with_game(f'table Prize:\n  | name | text |\n  | bear | "a | b" |\n\n{MATCHES}')
    tab.click("Open as a grid")
    expect(tab.page.get_by_label("text, row 1")).to_have_value('"a | b"')
    tab.page.get_by_label("name, row 1").fill("teddy_bear")
    screenshots(tab, "grid-in-rules")
    tab.click("Back to the text")
    tab.save()
    assert (
        studio.file.read_text() == f'table Prize:\n  | name       | text    |\n  | teddy_bear | "a | b" |\n\n{MATCHES}'
    )


def test_a_workbook_is_brought_in_and_followed(studio, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "Cost"], ["mill", 3]):
        book.active.append(row)
    book.save(tmp_path / "goods.xlsx")
    tab = studio.with_game(MATCHES)
    with tab.page.expect_file_chooser() as chooser:
        tab.menu("Files", "Bring in")
    chooser.value.set_files(tmp_path / "goods.xlsx")
    expect(tab(".grid")).to_contain_text("mill")
    book.active.append(["tower", 8])
    book.save(studio.folder / "goods.xlsx")
    expect(tab(".grid")).to_contain_text("tower")
    screenshots(tab, "workbook")
    tab.save()
    assert studio.file.read_text().endswith('table Goods from "goods.xlsx"\n')


def test_the_manual_is_searched_and_its_links_lead_on(studio):
    tab = studio.with_game(MATCHES, "manual")
    tab.page.get_by_label("Search the manual").fill("moves at the same time")
    tab(".hits button").first.click()
    expect(tab.page.get_by_role("heading", name="Moves at the same time")).to_be_in_viewport()
    tab(".manual").get_by_role("link", name="tutorial").first.click()
    expect(tab(".manual h1")).to_contain_text("Tutorial")


def test_in_a_large_game_errors_do_not_wait_for_colours(studio):
    write(studio.folder, f"# {'words ' * 3000}\n", "notes.rules")
    tab = studio.with_game(f'{MATCHES}include "notes.rules"\n')
    tab.wait_for_colours()
    busy, _ = sorted(studio.server.children("lsp"), key=lambda server: (-server.nice(), server.pid))
    busy.suspend()
    tab.replace("heap -= n", "heep -= n")
    expect(tab(".cm-lintRange-error")).to_have_text("heep")
    busy.resume()
    tab.click("Change to heap")
    tab.sees("No errors")

"""Each way in which an edit could be lost."""

import pytest
from playwright.sync_api import expect

from tests.studio.driving import screenshots
from tests.studio.games import MATCHES

pytestmark = pytest.mark.browser


def set_aside(studio):
    return "\n".join(file.read_text() for file in (studio.folder / ".ruleproof-studio/set-aside").iterdir())


def test_a_reload_right_after_a_keystroke_keeps_it(studio):
    tab = studio.with_game(MATCHES)
    tab.type_at("start", "# mine\n")
    tab.page.reload()
    expect(tab.editor).to_contain_text("# mine")
    assert studio.file.read_text() == MATCHES
    tab.save()
    assert studio.file.read_text() == f"# mine\n{MATCHES}"


def test_an_unsaved_edit_outlives_the_server_and_the_browser(studio):
    studio.with_game(MATCHES).type_at("start", "# mine\n")
    studio.wait_for_draft("# mine")
    studio.server.kill()
    studio.new_profile()
    studio.start()
    tab = studio.open()
    tab.sees("Unsaved edits")
    tab.page.get_by_role("link", name="Matches").click()
    expect(tab.editor).to_contain_text("# mine")


def test_what_is_typed_while_the_server_is_dead_reaches_the_next(studio):
    old = studio.with_game(MATCHES)
    studio.server.kill()
    old.sees("The studio has stopped")
    old.type_at("start", "# offline\n")
    assert old.download("Download my edits") == ("game.rules", f"# offline\n{MATCHES}".encode())
    old.page.close()
    studio.start(studio.server.port)
    new = studio.open("game.rules")
    expect(new.editor).to_contain_text("# offline")
    new.save()
    assert studio.file.read_text() == f"# offline\n{MATCHES}"


def test_an_old_tab_comes_back_to_life_with_the_server(studio):
    old = studio.with_game(MATCHES)
    studio.server.kill()
    old.sees("The studio has stopped")
    old.type_at("start", "# offline\n")
    studio.start(studio.server.port)
    studio.open().sees("Unsaved edits")
    expect(old(".banner")).to_have_count(0)
    old.replace("heap -= n", "hep -= n")
    expect(old(".problems")).to_contain_text("hep")
    old.save()
    assert studio.file.read_text() == f"# offline\n{MATCHES}".replace("heap -= n", "hep -= n")


def test_two_tabs_show_one_text(studio):
    first, second = studio.with_game(MATCHES), studio.open("game.rules")
    first.type_at("start", "# first\n")
    expect(second.editor).to_contain_text("# first")
    second.type_at("end", "# second\n")
    expect(first.editor).to_contain_text("# second")
    first.save()
    expect(second(".saved")).to_be_visible()
    assert studio.file.read_text() == f"# first\n{MATCHES}# second\n"


def test_two_tabs_that_edit_at_once_clash_and_keep_both(studio):
    first, second = studio.with_game(MATCHES), studio.open("game.rules")
    expect(second.editor).to_be_visible()
    studio.server.kill()
    first.type_at("start", "# first\n")
    second.type_at("end", "# second\n")
    first.page.close()
    second.page.close()
    studio.start(studio.server.port)
    tab = studio.open("game.rules")
    tab.click("Compare")
    tab.click("Keep both edits")
    expect(tab("dialog")).to_have_count(0)
    tab.save()
    assert studio.file.read_text() == f"# first\n{MATCHES}# second\n"


def test_a_change_by_another_editor_is_taken_over(studio):
    tab = studio.with_game(MATCHES)
    studio.file.write_text(MATCHES.replace('"Matches"', '"Sticks"'))
    expect(tab.editor).to_contain_text("Sticks")
    expect(tab("h1")).to_have_text("Sticks")
    expect(tab(".saved")).to_be_visible()


@pytest.mark.parametrize(
    ("choice", "kept", "lost"), [("Keep mine", "Mine", "Theirs"), ("Take the other", "Theirs", "Mine")]
)
def test_a_clash_with_another_editor_is_shown_and_nothing_is_overwritten(studio, axe, choice, kept, lost):
    tab = studio.with_game(MATCHES)
    tab.replace("Matches", "Mine")
    studio.wait_for_draft("Mine")
    studio.file.write_text(MATCHES.replace("Matches", "Theirs"))
    tab.page.keyboard.press("Control+s")
    expect(tab("dialog")).to_contain_text("Both changed the same lines")
    assert "Theirs" in studio.file.read_text()
    assert axe(tab) == []
    screenshots(tab, "clash")
    tab.click(choice)
    expect(tab("dialog")).to_have_count(0)
    tab.save()
    assert studio.file.read_text() == MATCHES.replace("Matches", kept)
    assert lost in set_aside(studio)


def test_a_file_that_was_deleted_can_be_put_back(studio):
    tab = studio.with_game(MATCHES)
    studio.file.unlink()
    tab.click("Put it back")
    studio.wait_until(studio.file.exists)
    assert studio.file.read_text() == MATCHES


def test_a_save_that_fails_says_so_and_keeps_the_edit(studio):
    tab = studio.with_game(MATCHES)
    tab.type_at("start", "# mine\n")
    studio.wait_for_draft("# mine")
    studio.file.unlink()
    studio.file.mkdir()
    tab.page.keyboard.press("Control+s")
    expect(tab(".toast")).to_contain_text("is a folder")
    studio.file.rmdir()
    tab.save()
    assert studio.file.read_text() == f"# mine\n{MATCHES}"

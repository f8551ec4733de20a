"""A rules file reads the same however it was saved, and is written back as it was."""

import codecs
import os
import stat
import unicodedata

import pytest

from tests.support import ruleproof, write
from verifier.errors import RulesError
from verifier.syntax import files, text
from verifier.syntax.writing import write_atomically

CLEAN = """\
game "Café"
players 1
state größe: 0..2 = 0
start wait
phase wait:
  move grow by first_player:
    "Größe is what counts."
    if größe < 2:
      if größe == 0:
        größe += 1
      größe += 1
never full: größe == 2
"""

FORMS = {
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big end first": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "tabs": CLEAN.replace("  ", "\t").encode(),
    "a tab for four spaces": CLEAN.replace("  ", "    ").replace("    move", "\tmove").encode(),
    "no-break spaces": CLEAN.replace("  ", "\xa0 ").replace(" = ", "\xa0=\u202f").encode(),
    "curly quotes": CLEAN.replace('"Café"', "\u201cCafé\u201d").encode("cp1252"),
    "German quotes": CLEAN.replace('"Café"', "\u201eCafé\u201c").encode(),
    "separate accents": unicodedata.normalize("NFD", CLEAN).encode(),
    "both kinds of accent": CLEAN.replace("ö", "o\u0308", 1).encode(),
    "no last line end": CLEAN.rstrip().encode(),
}


def outcome(path):
    run = ruleproof("check", path, "--engine", "search")
    return run.code, run.err, [line for line in run.out.splitlines() if " | " not in line and "game.rules:" not in line]


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_like_the_clean_file_and_is_kept(tmp_path, form):
    path = write(tmp_path / "my games (2)", CLEAN)
    clean = outcome(path)
    assert clean[0] == 1
    assert "größe: 0 -> 2" in "".join(clean[2])
    path.write_bytes(FORMS[form])
    assert outcome(path.parent) == clean
    saved = text.read_saved(path)
    saved.write(saved.text)
    assert path.read_bytes() == FORMS[form]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b"{\\rtf1\\ansi game}", 1, "rich text"),
        (b"PK\x03\x04\x14\x00", 1, "an office document"),
        (CLEAN.replace("é", "è").encode("mac-roman"), 1, "neither Unicode nor Windows-1252"),
        (CLEAN.encode("utf-16")[:-1], 1, "cut short"),
        (CLEAN.replace("start", "st\0art").encode(), 4, "zero byte"),
        (CLEAN.replace("wait\n", "wait\0\n\0").encode(), 4, "zero byte"),
        (CLEAN.replace("never", "# the claim\u2028never").encode(), 12, "soft line break"),
        (CLEAN.replace("        ", "\t").encode(), 10, "how wide a tab is"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_line(tmp_path, content, line, cause):
    (tmp_path / "game.rules").write_bytes(content)
    run = ruleproof("check", tmp_path)
    assert run.code == 2
    assert f"game.rules:{line}:" in run.err
    assert cause in run.err


def test_a_name_that_works_on_one_system_works_on_all(tmp_path):
    write(tmp_path, "state extra: bool = false", unicodedata.normalize("NFD", "Teile/Würfel 2.RULES"))
    path = write(tmp_path, CLEAN + 'include "teile\\würfel 2.rules"\nnever more: extra')
    assert ruleproof("explore", path).code == 0


def test_games_are_found_in_any_case_but_not_among_hidden_files_or_packages(tmp_path):
    for name in ("a.rules", "b/B.RULES", "._a.rules", ".old/a.rules", "env/lib/site-packages/a.rules"):
        write(tmp_path, CLEAN, name)
    assert files.find_games(tmp_path) == [tmp_path / "a.rules", tmp_path / "b/B.RULES"]


def test_a_folder_with_no_game_is_an_error(tmp_path):
    write(tmp_path, "state x: bool = false", "part.rules")
    write(tmp_path, CLEAN, "game.rules.txt")
    run = ruleproof("check", tmp_path)
    assert run.code == 2
    assert "there is no game under" in run.err
    assert "Take `.txt` off" in " ".join(run.err.split())


def test_an_overlay_stands_in_for_every_file(tmp_path):
    write(tmp_path, "broken", "part.rules")
    unsaved = {tmp_path / "part.rules": 'table T from "t.csv"', tmp_path / "t.csv": b"name\na\nb\n"}
    parsed = files.parse_game(text.normal(str(tmp_path / "game.rules"), 'include "part.rules"'), unsaved.get)
    assert [row.cells[0].text for row in parsed.declarations[0].rows] == ["a", "b"]


def test_text_that_the_encoding_lacks_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "game.rules").write_bytes(FORMS["Windows-1252"])
    with pytest.raises(RulesError, match="Save it as UTF-8"):
        text.read_saved(path).write("\u2660")
    assert path.read_bytes() == FORMS["Windows-1252"]


def test_writing_keeps_rights_and_links(tmp_path):
    path = write(tmp_path, "old")
    path.chmod(0o640)
    (link := tmp_path / "link.rules").symlink_to(path)
    write_atomically(link, "new", is_source=True)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == ("new", 0o640, True)


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = write(tmp_path, "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RulesError, match="No space left"):
        write_atomically(path, "new", is_source=True)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]

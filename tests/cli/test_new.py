import pytest

import verifier
from tests.support import ruleproof


def test_a_new_game_is_proved_tidy_and_has_its_ci_file(tmp_path):
    run = ruleproof("new", tmp_path / "dragon's cave")
    root = tmp_path / "dragon's cave" / "dragon-s-cave.rules"
    assert run.code == 0 and f'ruleproof play "{root}"' in run.out
    assert ruleproof("check", tmp_path, "--strict").code == 0
    assert ruleproof("fmt", tmp_path, "--check").code == 0
    assert "ruleproof check ." in (root.parent / ".github/workflows/rules.yml").read_text()
    assert {result.check for result in verifier.check(root, size="default", as_written=True).failed} == {"open-choice"}
    assert not verifier.check(root, size="default", readings={"tie": "earliest"}).failed


@pytest.mark.parametrize(
    ("folder", "flags", "title"),
    [
        ("k\u00f6nigs_weg", [], "K\u00f6nigs Weg"),
        ("a", ["--title", 'The "Best" \\ {x}\ninclude "a"'], 'The "Best" \\ {x} include "a"'),
    ],
)
def test_the_title_stays_text(tmp_path, folder, flags, title):
    assert ruleproof("new", tmp_path / folder, *flags).code == 0
    (root,) = (tmp_path / folder).glob("*.rules")
    assert verifier.load(root).title == title


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "cards.csv").write_text("mine")
    run = ruleproof("new", tmp_path)
    assert run.code == 2 and "is there already" in run.err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("cards.csv", "mine")]


def test_a_file_is_no_folder(tmp_path):
    assert ruleproof("new", tmp_path / "game.rules").code == 2
    assert not list(tmp_path.iterdir())

"""No name in a game leaves the project's folder."""

import pytest

from tests.support import ruleproof, write

GAME = 'game "G"\nplayers 1\nstart a\nphase a:\n  rule stop:\n    end with no winner\n'
PRIVATE = "hunter2 ???"
LINES = ['include "{}"', 'table T from "{}"', 'source "{}"']


@pytest.fixture(params=["a repository", "a plain folder"])
def project(request, tmp_path):
    folder = tmp_path / "project"
    for name in ("private.txt", "project-two/private.txt", "project/.env"):
        write(tmp_path, PRIVATE, name)
    if request.param == "a repository":
        (folder / ".git").mkdir()
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    (folder / "env.txt").symlink_to(".env")
    (folder / "up").symlink_to(tmp_path)
    return folder


def assert_refused(run, cause):
    assert run.code == 2
    assert cause in run.err
    assert "hunter2" not in run.err + run.out


@pytest.mark.parametrize("line", LINES)
def test_no_name_leaves_the_project(project, line):
    for name, cause in {
        "../private.txt": "out of the project",
        "..\\private.txt": "out of the project",
        "../PRIVATE.txt": "out of the project",
        "../missing.txt": "out of the project",
        "a/../../private.txt": "out of the project",
        "../project-two/private.txt": "out of the project",
        "link.txt": "is a link that leads out",
        "LINK.TXT": "is a link that leads out",
        "up/private.txt": "out of the project",
        str(project.parent / "private.txt"): "absolute path",
        "C:/private.txt": "absolute path",
        ".env": "hidden file",
        "env.txt": "hidden file",
    }.items():
        assert_refused(ruleproof("check", write(project, GAME + line.format(name))), cause)


def test_nor_one_in_an_included_file_or_a_reading(project):
    write(project, 'table T from "../../private.txt"', "parts/part.rules")
    assert_refused(ruleproof("check", write(project, GAME + 'include "parts/part.rules"')), "out of the project")
    reading = 'question q "Q?":\n  reading r "R.":\n    table T from "../private.xlsx#A"\n'
    assert_refused(ruleproof("check", write(project, GAME + reading)), "out of the project")


def test_nor_a_rules_file_that_is_a_link(project):
    write(project, GAME)
    (link := project / "other.rules").symlink_to(project.parent / "private.txt")
    assert_refused(ruleproof("check", project), "is a link that leads out")
    assert_refused(ruleproof("check", link), "is a link that leads out")


def test_nor_a_report_that_is_a_link(project):
    assert_refused(ruleproof("check", write(project, GAME), "--report", f"junit={project / 'link.txt'}"), "leads out")
    assert (project.parent / "private.txt").read_text() == PRIVATE


def test_a_link_to_another_repository_is_not_the_project(tmp_path):
    write(tmp_path, PRIVATE, "other/game.rules")
    for name in ("other", "project"):
        (tmp_path / name / ".git").mkdir(parents=True)
    (tmp_path / "project/games").symlink_to(tmp_path / "other")
    assert_refused(ruleproof("check", tmp_path / "project/games"), "out of the project")


@pytest.mark.parametrize("marker", [".git", "ruleproof.toml"])
def test_games_of_one_project_share_files(tmp_path, marker):
    write(tmp_path, "name\nmill\n", "project/common/cards.csv")
    game = write(tmp_path, GAME + 'table Card from "../common/cards.csv"', "project/base/game.rules")
    assert_refused(ruleproof("explore", game), "ruleproof.toml")
    write(tmp_path / "project", "", marker)
    assert ruleproof("explore", game).code == 0
    (tmp_path / "shortcut").symlink_to(tmp_path / "project")
    assert ruleproof("explore", tmp_path / "shortcut/base/game.rules").code == 0


@pytest.mark.parametrize("name", ["loop", "", "x" * 5000, "**"])
def test_a_name_that_is_no_file_is_a_mistake_in_the_input(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    assert_refused(ruleproof("check", write(tmp_path, GAME + f'include "{name}"')), "[file]")

"""No command writes over a file that it reads or over a rules file, and files that belong together change together."""

import os
import shlex
from pathlib import Path

import pytest

import verifier
from tests.support import ruleproof, write

GAME = """
    game "Lots"
    players 2
    source "notes.md"
    include "ending.txt"
    table Lot from "lots.csv"
    start draw
    phase draw:
      chance pull(lot: Lot):
        from "Draw a lot."
        do finish
    view:
      label at 0, 0 showing "Lots"
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, GAME, "lots.rules")
    write(tmp_path, GAME, "other.RULES")
    write(tmp_path, "Draw a lot.", "notes.md")
    write(tmp_path, "action finish:\n  end with no winner\n", "ending.txt")
    write(tmp_path, "name,length\nshort,1\nlong,2\n", "lots.csv")
    (tmp_path / "sub").mkdir()


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refused(call, why):
    before = contents()
    run = ruleproof(*shlex.split(call))
    assert (run.code, run.out, run.err.count(why)) == (2, "", 1)
    assert contents() == before


@pytest.mark.parametrize(
    "call",
    [
        "check lots.rules --report json=lots.csv",
        "check . --report sarif=sub/../ending.txt",
        "check lots.rules --html notes.md",
        "book lots.rules -o fresh.html -o notes.md",
        "odds lots.rules -o lots.csv",
        "odds lots.rules -o ending.txt",
    ],
)
def test_an_input_is_not_written_over(call):
    refused(call, "is a file that this command reads")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("call", "output"),
    [("check lots.rules --html", "a.html"), ("explore lots.rules --graph", "a.dot"), ("book lots.rules -o", "a.md")],
)
def test_nor_by_a_link(link, call, output):
    link("lots.csv", output)
    refused(f"{call} {output}", "is a file that this command reads")


def test_nor_by_a_link_to_its_folder():
    os.symlink("..", "sub/up")
    before = Path("lots.csv").read_bytes()
    assert ruleproof("odds", "lots.rules", "-o", "sub/up/lots.csv").code == 2
    assert Path("lots.csv").read_bytes() == before


@pytest.mark.parametrize(
    "call",
    ["check --html lots.rules other.RULES", "check lots.rules --report json=other.RULES", "book lots.rules -o link.md"],
)
def test_no_rules_file_is_written_over(call):
    os.symlink("other.RULES", "link.md")
    refused(call, "is a rules file")


def test_a_mistake_that_hides_an_input_does_not_cost_it():
    Path("lots.rules").write_text(Path("lots.rules").read_text().replace("table Lot from", "table Lot frm"))
    refused("check lots.rules --report json=lots.csv", "[syntax]")


def test_the_obligations_of_a_proof_do_not_replace_an_input():
    Path("proofs/lots").mkdir(parents=True)
    os.symlink("../../notes.md", "proofs/lots/gap.smt2")
    Path("ruleproof.toml").touch()
    with pytest.raises(verifier.RulesError, match="is a file that this command reads"):
        verifier.check("lots.rules", engine="z3", smt="proofs")
    assert Path("notes.md").read_text() == "Draw a lot."


def test_one_report_that_cannot_be_written_does_not_hold_up_another():
    run = ruleproof("check", "lots.rules", "--report", "json=lots.csv/a.json", "--report", "junit=b.xml")
    assert run.code == 2 and "<testsuite" in Path("b.xml").read_text()


@pytest.mark.parametrize("failure", [PermissionError(13, "it is open in a viewer"), KeyboardInterrupt()], ids=repr)
@pytest.mark.parametrize("is_first_book", [False, True])
def test_the_books_of_one_run_change_together_or_not_at_all(monkeypatch, failure, is_first_book):
    call = ("book", "lots.rules", "-o", "out/book.md", "-o", "out/book.html")
    if not is_first_book:
        assert ruleproof(*call).code == 0
    Path("lots.rules").write_text(Path("lots.rules").read_text().replace('"Lots"', '"Straws"'))
    before, replace = contents(), Path.replace

    def failing(path, target):
        if target.name == "book.html":
            raise failure
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        run = ruleproof(*call)
    assert run.code in (2, 130) and "Wrote" not in run.out
    assert contents() == before
    assert ruleproof(*call).code == 0 and "Straws" in Path("out/book.md").read_text()

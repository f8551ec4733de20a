"""What is kept from one edit to the next must never show: each answer is as if worked out from nothing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from tests.studio.games import MATCHES
from tests.support import write
from verifier.book.worked import WorkedExamples
from verifier.editing.workspace import Workspace
from verifier.studio.answers import book
from verifier.studio.answers.desk import Desk
from verifier.studio.folder import Folder
from verifier.studio.language import EarlyErrors
from verifier.studio.messages.book import ShowBook
from verifier.system import priority

PICTURED = f"""{MATCHES}
table Prize from "prizes.csv"

view:
  image at 0, 20 showing "box.png"
  for i in 1..heap:
    token at 10 * i, 0 showing bear.worth

example "Two go":
  play take(2)
  expect heap == 5
"""


@pytest.fixture
def root(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "box.png")
    write(tmp_path, "name,worth\nbear,3\n", "prizes.csv")
    return write(tmp_path, PICTURED)


def shown(root, desk=None):
    return book.show(ShowBook(root.name, False, []), desk or Desk(Folder(root.parent), print))


@pytest.mark.parametrize(
    ("file", "old", "new", "is_played_again"),
    [
        ("game.rules", "one or two matches", "a match or two", False),
        ("game.rules", '"take {n}"', '"remove {n}"', True),
        ("game.rules", "10 * i", "120 * i", True),
        ("game.rules", '"Two go":', '"Two go":\n  "Look."', True),
        ("prizes.csv", "3", "12", True),
        ("box.png", "", "", True),
    ],
)
def test_the_book_after_an_edit_is_the_book_of_the_new_text(root, monkeypatch, file, old, new, is_played_again):
    desk, edited = Desk(Folder(root.parent), print), root.parent / file
    before = shown(root, desk)
    if old:
        edited.write_text(edited.read_text().replace(old, new))
    else:
        Image.new("RGB", (40, 20), "blue").save(edited)
    played, box = [], WorkedExamples.box
    monkeypatch.setattr(WorkedExamples, "box", lambda *arguments: played.append(True) or box(*arguments))
    after = shown(root, desk)
    assert bool(played) == is_played_again
    assert before != after == shown(root)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("heap -= n", "heep -= n"),
        ("expect heap", "expect heep"),
        ("1..heap", "1..heep"),
        ("table Prize", "always calm: heep > 0\ntable Prize"),
    ],
)
def test_an_error_in_an_edit_is_among_the_early_ones(root, old, new):
    workspace = Workspace()
    workspace.buffers[root] = PICTURED
    assert workspace.analysis(root).problems_of_edits == ()
    workspace.buffers[root] = PICTURED.replace(old, new)
    assert [problem.span.text for problem in workspace.analysis(root).problems_of_edits] == ["heep"]


def test_what_an_edit_breaks_in_a_saved_example_is_left_for_later(root):
    workspace = Workspace()
    workspace.buffers[root] = PICTURED.replace("move take", "move grab")
    game = workspace.analysis(root)
    assert game.problems_of_edits == ()
    assert [problem.span.text for problem in game.first_problems] == ["take"]


def test_early_errors_are_held_back_while_they_lack_some():
    def errors(version, *found):
        params = {"uri": "game.rules", "version": version, "diagnostics": found}
        return json.dumps({"method": "textDocument/publishDiagnostics", "params": params})

    early = EarlyErrors()
    assert early.is_worth_showing(errors(1, "a"))
    early.note_complete(errors(1, "a", "b"))
    assert not early.is_worth_showing(errors(2, "a"))
    early.note_complete(errors(2, "a"))
    assert early.is_worth_showing(errors(3))
    early.note_complete(errors(4))
    assert not early.is_worth_showing(errors(4, "a"))


@pytest.mark.skipif(not os.path.exists("/proc/self/autogroup"), reason="only Linux gives each session a priority")
def test_a_process_gives_way_also_to_those_of_other_sessions():
    command = [sys.executable, "-S", "-c", "import os; os.read(0, 1)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as child:
        priority.lower(child.pid, 5)
        lowered = min(psutil.Process().nice() + 5, 19)
        assert psutil.Process(child.pid).nice() == lowered
        assert Path(f"/proc/{child.pid}/autogroup").read_text().split()[-2:] == ["nice", str(lowered)]

"""The server without a browser: who may speak to it, which files it touches, and how it saves."""

import asyncio
import http.client
import json
import runpy
import subprocess
import sys

import pytest

from tests.studio.games import MATCHES
from tests.support import ROOT, ruleproof, write
from verifier.errors import RulesError
from verifier.studio import shipped
from verifier.studio.connection import Connection, Files
from verifier.studio.documents import Documents
from verifier.studio.folder import Folder
from verifier.studio.messages.files import AddFile, EditFile, SaveFile, SettleClash

SERVE = """
import sys; from pathlib import Path
from verifier.studio.folder import Folder; from verifier.studio.server import Server
server = Server(Folder(Path(sys.argv[1])), 0); print(server.address, flush=True); server.run()
"""
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Version": "13",
}


@pytest.fixture
def documents(tmp_path):
    write(tmp_path / "games", "old\n")
    return Documents(Folder(tmp_path / "games"))


def edit(documents, text, author="a", number=1, version=None):
    return documents.edit(EditFile("game.rules", text, version or documents.read("game.rules").version, author, number))


def save(documents):
    return documents.save(SaveFile("game.rules", documents.read("game.rules").version))


def test_only_its_own_page_with_the_token_gets_in(tmp_path):
    with subprocess.Popen([sys.executable, "-c", SERVE, tmp_path], stdout=subprocess.PIPE, text=True, cwd=ROOT) as run:
        try:
            host, _, token = run.stdout.readline().strip().removeprefix("http://").partition("/")
            assert host.startswith("127.0.0.1:")

            def status(path, **headers):
                connection = http.client.HTTPConnection(host, timeout=30)
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status

            own = HANDSHAKE | {"Origin": f"http://{host}"}
            assert status(f"/channel{token}", **own) == 101
            assert status(f"/game.rules{token}") == 404
            assert {
                status("/"),
                status("/studio.js"),
                status("/?token=%C3%A9"),
                status(f"/{token}", Host="games.example"),
                status(f"/{token}", Origin="http://games.example"),
                status("/channel?token=wrong", **own),
                status(f"/channel{token}", **HANDSHAKE),
                status(f"/channel{token}", **HANDSHAKE, Origin="http://127.0.0.1:1"),
                status(f"/channel{token}", **HANDSHAKE, Host="games.example", Origin="http://games.example"),
            } == {403}
        finally:
            run.kill()


@pytest.mark.parametrize(
    "name",
    ["../out.rules", "..\\out.rules", "{}/out.rules", "C:out.rules", "link.rules", "up/out.rules", ".git/x.txt", ""],
)
def test_no_path_leads_out_of_the_folder(documents, tmp_path, name):
    outside, name = write(tmp_path, "private\n", "out.rules"), name.format(tmp_path)
    (tmp_path / "games/link.rules").symlink_to(outside)
    (tmp_path / "games/up").symlink_to(tmp_path)
    for attempt in (
        lambda: documents.read(name),
        lambda: documents.edit(EditFile(name, "new", "", "a", 1)),
        lambda: documents.settle(SettleClash(name, "new", "", None)),
        lambda: documents.add(AddFile(name, "")),
    ):
        with pytest.raises(RulesError, match=r"outside|hidden"):
            attempt()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games", "out.rules"]


def test_unsaved_edits_do_not_follow_a_link_out_of_the_folder(documents, tmp_path):
    (tmp_path / "games/.ruleproof-studio").symlink_to(tmp_path)
    with pytest.raises(RulesError, match="link"):
        edit(documents, "new\n")
    assert [path.name for path in tmp_path.iterdir()] == ["games"]


def outline_in(folder):
    async def ask():
        said = asyncio.Queue()
        connection = Connection(Files(Folder(folder)), said.put)
        connection.receive(json.dumps({"id": 1, "call": "OutlineGame", "with": {"game": "game.rules"}}))
        answer = await said.get()
        await connection.close()
        return answer

    return asyncio.run(ask())


def test_a_game_reads_nothing_above_the_folder_even_in_its_repository(tmp_path):
    (tmp_path / ".git").mkdir()
    write(tmp_path, "private words\n", "out.rules")
    write(tmp_path / "games", f'{MATCHES}include "../out.rules"\n')
    answer = outline_in(tmp_path / "games")
    assert "outside the studio's folder" in answer and "private" not in answer


def test_a_game_can_use_the_libraries_that_come_with_ruleproof(tmp_path):
    write(tmp_path, f"{MATCHES}use cards.standard\nstate top: Card?\n")
    outline = json.loads(outline_in(tmp_path))["result"]
    assert (outline["mistakes"], outline["files"]) == ([], ["game.rules"])


def test_a_save_keeps_the_form_of_the_file_until_a_letter_does_not_fit(documents, tmp_path):
    file = tmp_path / "games/game.rules"
    file.write_bytes("café\r\n".encode("cp1252"))
    edit(documents, "thé\n")
    assert file.read_bytes() == "café\r\n".encode("cp1252")
    save(documents)
    assert file.read_bytes() == "thé\r\n".encode("cp1252")
    edit(documents, "thé ★\n", number=2)
    save(documents)
    assert file.read_bytes() == "thé ★\r\n".encode("utf-8-sig")
    assert not list(tmp_path.rglob("*.json"))


def test_a_save_never_overwrites_another_programs_change(documents, tmp_path):
    edit(documents, "mine\n")
    file = write(tmp_path / "games", "theirs\n")
    edit(documents, "mine, again\n", number=2)
    clash = save(documents)
    assert (clash.text, clash.saved, clash.edited_from, file.read_text()) == (
        "mine, again\n",
        "theirs\n",
        "old\n",
        "theirs\n",
    )
    file.write_text("theirs, again\n")
    assert documents.settle(SettleClash("game.rules", clash.text, clash.text, clash.saved)).edited_from == "old\n"


def test_an_edit_of_an_outdated_text_is_refused_and_one_that_is_sent_twice_is_not(documents):
    first = documents.read("game.rules").version
    assert edit(documents, "one\n", number=1, version=first).taken
    assert edit(documents, "two\n", number=2, version=first).taken
    assert edit(documents, "one\n", number=1, version=first).file.text == "two\n"
    refused = edit(documents, "other\n", author="b", version=first)
    assert (refused.taken, refused.file.text) == (False, "two\n")


def test_without_its_page_the_command_says_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "PAGE", tmp_path)
    run = ruleproof("studio", tmp_path, "--no-browser")
    assert (run.code, run.out) == (2, "") and "Node.js" in run.err


def test_the_pages_types_are_those_of_the_messages():
    writer = runpy.run_path(str(ROOT / "studio/write_messages.py"))
    assert writer["TARGET"].read_text(encoding="utf-8") == writer["typescript"](), "run studio/write_messages.py"

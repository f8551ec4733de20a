"""How a session starts and ends, seen on the wire."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT

WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
START = [{"id": "start", "method": "initialize", "params": {"capabilities": WATCHING}}]
START += [{"method": "initialized", "params": {}}]
OUTLINE = {"id": "outline", "method": "textDocument/documentSymbol", "params": {"textDocument": {"uri": "file:///a"}}}
SHUTDOWN, EXIT = {"id": "stop", "method": "shutdown"}, {"method": "exit"}


def talk(*messages):
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages)
    run = subprocess.run(
        [sys.executable, "-m", "verifier", "lsp"],
        input=b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        timeout=60,
    )
    answers = re.split(rb"(?:Content-\w+: .*\r\n)+\r\n", run.stdout)[1:]
    return run.returncode, {each.get("method") or each["id"]: each for each in map(json.loads, answers)}


@pytest.fixture(scope="module")
def orderly():
    return talk(OUTLINE | {"id": "early"}, *START, SHUTDOWN, OUTLINE, EXIT)


def test_the_exit_code_says_whether_shutdown_came_first(orderly):
    assert (orderly[0], talk(*START, EXIT)[0]) == (0, 1)


def test_a_request_before_initialize_or_after_shutdown_gets_its_error(orderly):
    answers = orderly[1]
    assert (answers["early"]["error"]["code"], answers["outline"]["error"]["code"]) == (-32002, -32600)
    assert "error" not in answers["stop"]


def test_every_kind_of_table_is_watched(orderly):
    (registration,) = orderly[1]["client/registerCapability"]["params"]["registrations"]
    (watcher,) = registration["registerOptions"]["watchers"]
    assert {"rules", "csv", "tsv", "xlsx", "xlsm", "CSV"} <= set(re.findall(r"\w+", watcher["globPattern"]))

"""How soon the language server answers an edit of Dream School, beside a new process that loads the same game.

    python benchmarks/editing.py

A misspelt name is typed into the real server a letter at a time, and then taken out again. The clock runs from
each edit until the errors for it arrive, and each answer is checked. Exits with 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

ROOT = Path(__file__).parents[1]
GAME = ROOT / "spec/dream-school/dream-school.rules"
TARGET = 0.2
PLACE = "won[player] += 1"
EDITS = [
    ("won[player] += ", ["syntax"]),
    *((f"won[player] += {'extra'[:length]}", ["unknown-name"]) for length in range(1, 6)),
    ("won[player] += true", ["type"]),
    ("won[player] += (1", ["syntax"]),
    ("won[player] += (1)", []),
    (PLACE, []),
]


def processor_seconds(process: int) -> float | None:
    """Of a running process, where the system tells. On a busy machine it says more than the clock."""
    status = Path(f"/proc/{process}/schedstat")
    return int(status.read_text().split()[0]) / 1e9 if status.exists() else None


async def edit(rounds: int) -> tuple[list[float], list[float]]:
    client, text, uri = LanguageClient("benchmark", "1"), GAME.read_text(encoding="utf-8"), GAME.as_uri()
    assert PLACE in text
    answers: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: answers.put_nowait(params))

    async def codes(version: int) -> list[object]:
        while (answer := await answers.get()).uri != uri or answer.version != version:
            pass
        return [diagnostic.code for diagnostic in answer.diagnostics]

    await client.start_io(sys.executable, "-m", "verifier", "lsp", cwd=ROOT)
    assert client._server
    options = {"findings": "off"}
    start = lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=ROOT.as_uri(), initialization_options=options)
    await client.initialize_async(start)
    client.initialized(lsp.InitializedParams())
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "ruleproof", 0, text)))
    assert await codes(0) == []
    waits, work = [], []
    for version, (typed, expected) in enumerate(EDITS * rounds, 1):
        # The comment makes each text a new one, so that no answer can come from an earlier round.
        change = lsp.TextDocumentContentChangeWholeDocument(text.replace(PLACE, f"{typed}  # {version}", 1))
        params = lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(version, uri), [change])
        began, worked = time.perf_counter(), processor_seconds(client._server.pid)
        client.text_document_did_change(params)
        found = await codes(version)
        waits.append(time.perf_counter() - began)
        if worked is not None:
            work.append((processor_seconds(client._server.pid) or 0) - worked)
        assert found == expected, (typed, found)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return waits, work


def load_anew() -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", "import sys, verifier; verifier.load(sys.argv[1])", GAME], cwd=ROOT, check=True
    )
    return time.perf_counter() - began


def summary(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds) * 1000:4.0f} ms, slowest {max(seconds) * 1000:4.0f} ms"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5, help=f"of {len(EDITS)} edits each")
    waits, work = asyncio.run(edit(parser.parse_args().rounds))
    anew = [load_anew() for _ in range(3)]
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {len(waits)} edits")
    print(f"from an edit to its errors   {summary(waits)}")
    if work:
        print(f"the server's processor time  {summary(work)}")
    print(f"a new process that loads it  {summary(anew)}")
    print(f"the server is {statistics.median(anew) / statistics.median(waits):.1f} times as fast")
    print(f"{sum(wait <= TARGET for wait in waits)} of {len(waits)} came within {TARGET * 1000:.0f} ms")
    return 0 if statistics.quantiles(waits, n=20)[-1] <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())

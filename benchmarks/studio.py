"""How soon the studio answers on Dream School, beside the commands that do the same jobs in a terminal.

    python -m benchmarks.studio

A real studio is driven in Chromium, with its check running in the background as usual. The page's own clock runs from
a key or a click until the frame that shows the right answer. Exits with 1 if over a tenth of the tries miss a target.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.studio.driving import SMALL_LAPTOP, Server, Tab, launch

ROOT = Path(__file__).parents[1]
GAME = "dream-school.rules"
PLACE = "won[player] += 1"
PATIENCE = 120_000
SECONDS_BETWEEN_TRIES = 1

STOPWATCH = """([event, condition]) => {
    const holds = (0, eval)(`() => ${condition}`);
    window.stopwatch = new Promise(stop => addEventListener(event, ({ timeStamp }) => {
        const shown = () => stop(performance.now() - timeStamp);
        const look = () => holds() ? requestAnimationFrame(shown) : setTimeout(look, 10);
        look();
    }, { once: true, capture: true }));
}"""


class Try(NamedTuple):
    """In milliseconds. `work` is the processor time of the busiest of the studio's processes that could answer.

    On a busy machine it says more than the clock.
    """

    wait: float
    work: float


def processor_seconds() -> dict[int, float]:
    """Of the language servers and workers, but for those that run in the background."""
    found = {}
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if {"lsp", "verifier.studio.worker"} & set(process.cmdline()) and process.nice() == psutil.Process().nice():
                found[process.pid] = sum(process.cpu_times()[:2])
    return found


def timed(tab: Tab, event: str, act: Callable[[], None], condition: str) -> Try:
    time.sleep(SECONDS_BETWEEN_TRIES)
    assert not tab.page.evaluate(f"Boolean({condition})"), condition
    tab.page.evaluate(STOPWATCH, [event, condition])
    before = processor_seconds()
    act()
    wait = tab.page.evaluate("Promise.race([stopwatch, new Promise((_, fail) => setTimeout(fail, 120000))])")
    return Try(wait, 1000 * max(now - before.get(process, now) for process, now in processor_seconds().items()))


def typed(tab: Tab, letter: str, condition: str) -> Try:
    return timed(tab, "keydown", lambda: tab.page.keyboard.press(letter), condition)


def errors(tab: Tab, tries: int) -> Iterator[Try]:
    """Each key makes a misspelt name longer, and the error must quote the name as it then stands."""
    name = "extra"
    tab.replace(PLACE, PLACE.replace("1", name))
    expect(tab(".problems")).to_contain_text(name)
    for letter in random.Random(0).choices("abcdefgh", k=tries):
        name += letter
        yield typed(tab, letter, f"document.querySelector('.problems')?.textContent.includes('{name}')")
    tab.replace(name, "1")
    tab.sees("No errors")


def books(tab: Tab, tries: int) -> Iterator[Try]:
    tab.panel("Book")
    word = "Remember"
    tab.type_at("end", f'\nsection "Advice":\n  "{word}"')
    tab.page.keyboard.press("ArrowLeft")
    expect(tab.page.frame_locator("#panel-book iframe").locator("body")).to_contain_text(word)
    for letter in random.Random(0).choices("abcdefgh", k=tries):
        word += letter
        book = "document.querySelector('#panel-book iframe').contentDocument.body"
        yield typed(tab, letter, f"{book}.textContent.includes('{word}')")


def moves(tab: Tab, tries: int) -> Iterator[Try]:
    """A move has been shown once the table is drawn again with another play behind it."""
    tab.panel("Play")
    tab.page.get_by_label("Seen by").select_option("-1")
    dice, kept = random.Random(0), "Object.values(sessionStorage).join()"
    for _ in range(tries):
        expect(tab(".moves")).to_be_visible()
        tab.page.evaluate(f"document.querySelectorAll('.many').forEach(each => each.open = true); window.old = {kept}")
        entry = tab(".move").nth(dice.randrange(tab(".move").count()))
        entry.hover()
        shown = f"{kept} !== old && document.querySelector('#panel-play .table[aria-busy=false]')"
        yield timed(tab, "click", lambda: (tab.page.mouse.down(), tab.page.mouse.up())[0], shown)


def in_a_terminal(folder: Path, code: int, *arguments: str) -> Try:
    began, before = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "verifier", *arguments]
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == code, done.stderr
    return Try(1000 * (time.perf_counter() - began), 1000 * (sum(os.times()[2:4]) - before))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tries", type=int, default=20, help="of each kind")
    tries = parser.parse_args().tries
    expect.set_options(timeout=PATIENCE)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright, contextlib.ExitStack() as cleanup:
        folder = shutil.copytree(ROOT / "spec/dream-school", Path(scratch, "game"))
        server, browser = Server(folder), launch(playwright)
        cleanup.callback(server.stop)
        cleanup.callback(browser.close)
        # The stopwatch makes its condition from text, which the page's own policy forbids.
        context = browser.new_context(viewport=SMALL_LAPTOP, reduced_motion="reduce", bypass_csp=True)
        context.set_default_timeout(PATIENCE)
        tab = Tab(context, server, GAME)
        tab.wait_for_colours()
        measured = [list(each(tab, tries)) for each in (errors, moves, books)]
        assert not tab.trouble, tab.trouble
        cleanup.close()
        (folder / "wrong.rules").write_text((folder / GAME).read_text("utf-8").replace(PLACE, f"{PLACE}0 * a"), "utf-8")
        peers = [
            in_a_terminal(folder, 2, "check", "wrong.rules"),
            in_a_terminal(folder, 0, "play", GAME),
            [in_a_terminal(folder, 0, "book", GAME, "--no-check", "-o", "book.html") for _ in ("cold", "warm")][1],
        ]
    print(f"{platform.machine()}, {os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}, times in ms")
    print(f"{'':16}target  median  slowest  in time  processor  terminal  its processor")
    is_met = True
    targets = {"key to error": 200, "click to move": 100, "key to book": 1000}
    for (name, target), own, peer in zip(targets.items(), measured, peers, strict=True):
        waits, work = zip(*own, strict=True)
        in_time = sum(wait <= target for wait in waits)
        is_met &= in_time >= 0.9 * tries
        print(
            f"{name:16}{target:6}{statistics.median(waits):8.0f}{max(waits):9.0f}{f'{in_time}/{tries}':>9}"
            f"{statistics.median(work):11.0f}{peer.wait:10.0f}{peer.work:15.0f}"
        )
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())

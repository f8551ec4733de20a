"""A real studio and a real browser, driven as a user would. The benchmark uses this too."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import quote

import psutil
from playwright.sync_api import expect

from tests.support import ROOT
from verifier.system import priority

SMALL_LAPTOP = {"width": 1280, "height": 680}
_UNCOVERED_POINT = """piece => {
    piece.scrollIntoView({ block: "nearest" });
    const { left, top, width, height } = piece.getBoundingClientRect(), shares = [0.5, 0.25, 0.75, 0.1, 0.9];
    const points = shares.flatMap(down => shares.map(across => ({ x: across * width, y: down * height })));
    return points.find(({ x, y }) => piece.contains(document.elementFromPoint(left + x, top + y)));
}"""
"""A smaller piece may lie on its middle."""


def launch(playwright):
    """The system's own Chromium. It can look up no name, so it reaches nothing but the studio."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "this needs Chromium"
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    return playwright.chromium.launch(executable_path=program, args=flags)


def screenshot(tab, name):
    """Into the folder that RULEPROOF_SCREENSHOTS names, if it is set."""
    if folder := os.environ.get("RULEPROOF_SCREENSHOTS"):
        tab.page.screenshot(path=os.path.join(folder, f"{name}.png"))


def screenshots(tab, name):
    """The same, in dark and in light."""
    for colours in ("dark", "light") if os.environ.get("RULEPROOF_SCREENSHOTS") else ():
        tab.page.emulate_media(color_scheme=colours)
        expect(tab("html")).to_have_attribute("data-theme", colours)
        screenshot(tab, f"{name}-{colours}")


class Server:
    def __init__(self, folder, port=0, command=(sys.executable, "-m", "verifier"), **options):
        arguments = [*map(str, command), "studio", str(folder), "--port", str(port), "--no-browser"]
        # A studio starts several Pythons, and without saved bytecode each takes twice as long.
        options.setdefault("env", os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""})
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options)
        self.address = self.process.stdout.readline().strip()
        self.port = int(re.match(r"http://127\.0\.0\.1:(\d+)/\?token=", self.address)[1])

    def children(self, word):
        """Its processes whose command has this word."""
        found = []
        for each in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.Error):  # It may end while it is looked at.
                found += [each] if each.status() != psutil.STATUS_ZOMBIE and word in each.cmdline() else []
        return found

    def checks(self):
        """Its workers that run in the background."""
        found, lowest = [], min(psutil.Process().nice() + priority.IN_THE_BACKGROUND, 19)
        for each in self.children("verifier.studio.worker"):
            with contextlib.suppress(psutil.Error):
                found += [each] if each.nice() == lowest else []
        return found

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.communicate(timeout=120)


class Tab:
    """`heard` has every message that the page got, and `trouble` what it should never do."""

    def __init__(self, context, server, game=None, panel=None):
        self.page, self.heard, self.trouble = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.trouble.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.trouble.append(f"a dialog: {dialog.message}"), dialog.accept()))
        self.page.on("request", self._note_request)
        self.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: self.heard.append(frame)))
        self.page.goto(server.address + (f"#game={quote(game)}" if game else "") + (f"&panel={panel}" if panel else ""))
        self.editor = self.page.locator(".text .cm-content")

    def _note_request(self, request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "about:")):
            self.trouble.append(f"a request for {request.url}")

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def click(self, name):
        self.button(name).click()

    def menu(self, menu, item):
        self.click(menu)
        self.page.get_by_role("menuitem", name=item).click()

    def panel(self, name):
        self.page.get_by_role("tab", name=name).click()
        return self.page.get_by_role("tabpanel", name=name)

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def wait_for_colours(self):
        expect(self(".token-keyword").first).to_be_visible()

    def select(self, words):
        """Selects the first place with these words, by the editor's own search."""
        self.editor.focus()
        self.page.keyboard.press("Control+Home")
        self.page.keyboard.press("Control+f")
        self.page.get_by_role("textbox", name="Find").fill("")
        self.page.keyboard.type(words)
        self.page.keyboard.press("Enter")
        self.page.keyboard.press("Escape")

    def replace(self, old, new):
        self.select(old)
        self.page.keyboard.insert_text(new)

    def type_at(self, end, text):
        self.editor.focus()
        self.page.keyboard.press("Control+End" if end == "end" else "Control+Home")
        self.page.keyboard.insert_text(text)

    def save(self):
        self.page.keyboard.press("Control+s")
        expect(self(".saved")).to_be_visible()

    def download(self, button):
        with self.page.expect_download() as download:
            self.click(button)
        return download.value.suggested_filename, download.value.path().read_bytes()

    def turns(self):
        return [json.loads(frame)["result"] for frame in self.heard if '"waits_for"' in frame]

    def make_move(self, move):
        """By its pieces as far as it has any, and else from the list. Gives the number of pieces clicked."""
        before, clicks = len(self.heard), 0

        def is_made():
            expect(self("#panel-play .table")).to_have_attribute("aria-busy", "false")
            return any('"waits_for"' in frame for frame in self.heard[before:])

        for part in move["parts"]:
            pieces = ", ".join(f'[data-piece="{piece}"]' for piece in part["pieces"])
            if not is_made() and not self(f"#panel-play .picked:is({pieces})").count():
                piece = self(f"#panel-play .allowed:is({pieces})").last
                piece.click(position=piece.evaluate(_UNCOVERED_POINT))
                clicks += 1
        if not is_made():
            entry = self(f".move[data-call={json.dumps(move['call'], ensure_ascii=False)}]")
            if not entry.is_visible():
                self(".many").filter(has=entry).locator("summary").click()
            entry.click()
        assert is_made()
        return clicks

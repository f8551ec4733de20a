import json
import subprocess
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.studio.driving import SMALL_LAPTOP, Server, Tab, launch
from tests.support import ROOT, write

_MILLISECONDS_OF_PATIENCE = 120_000
"""Only a test that fails waits so long."""
expect.set_options(timeout=_MILLISECONDS_OF_PATIENCE)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        program = launch(playwright)
        yield program
        program.close()


class Studio:
    """A folder, with the servers and the tabs that a test opens on it. The tabs share one browser profile."""

    def __init__(self, browser, folder):
        self.folder, self._browser = folder, browser
        self.servers, self.tabs, self.context = [], [], None
        self.new_profile()

    def new_profile(self, **options):
        if self.context:
            self.context.close()
        self.context = self._browser.new_context(viewport=SMALL_LAPTOP, reduced_motion="reduce", **options)
        self.context.set_default_timeout(_MILLISECONDS_OF_PATIENCE)

    @property
    def server(self):
        return self.servers[-1]

    def start(self, port=0):
        self.servers.append(Server(self.folder, port))

    def open(self, game=None, panel=None):
        if not self.servers:
            self.start()
        self.tabs.append(Tab(self.context, self.server, game, panel))
        return self.tabs[-1]

    def with_game(self, text, panel=None):
        """Opens `game.rules` with this text."""
        self.file = write(self.folder, text)
        tab = self.open("game.rules", panel)
        expect(tab.editor).to_be_visible()
        return tab

    def wait_until(self, holds):
        deadline = time.monotonic() + _MILLISECONDS_OF_PATIENCE / 1000
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def wait_for_draft(self, words):
        drafts = self.folder / ".ruleproof-studio" / "unsaved"
        self.wait_until(lambda: any(words in json.loads(file.read_bytes())["text"] for file in drafts.glob("*.json")))


@pytest.fixture
def studio(browser, tmp_path):
    (tmp_path / "games").mkdir()
    own = Studio(browser, tmp_path / "games")
    yield own
    own.context.close()
    for server in own.servers:
        server.stop()
    assert [each for tab in own.tabs for each in tab.trouble] == []


@pytest.fixture(scope="session")
def axe():
    """Gives what axe-core finds serious or critical on a tab."""
    script = (ROOT / "studio/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")

    def serious(tab, only_rules=None):
        tab.page.evaluate(f"() => {{ if (!window.axe) {{ {script} }} }}")
        options = {"iframes": False, "resultTypes": ["violations"], **({"runOnly": only_rules} if only_rules else {})}
        found = tab.page.evaluate("options => axe.run(options).then(found => found.violations)", options)
        return [
            (each["id"], node["html"][:160], node["failureSummary"][-200:])
            for each in found
            if each["impact"] in ("serious", "critical")
            for node in each["nodes"][:3]
        ]

    return serious


@pytest.fixture
def commit():
    def commit_all(folder):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "First"]):
            subprocess.run(["git", *words], cwd=folder, check=True)

    return commit_all

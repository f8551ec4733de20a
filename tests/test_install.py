"""Installed away from the checkout, ruleproof finds all its own files, checks both games and opens the studio."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.studio.driving import Server, Tab, launch
from tests.support import ROOT

pytestmark = pytest.mark.slow


ELSEWHERE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd=None, environment=ELSEWHERE):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT)
    return next((folder / "dist").glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_ruleproof_checks_both_games_and_opens_the_studio(source, programs, tmp_path):
    run(programs / "pip", "uninstall", "--yes", "ruleproof")
    run(programs / "pip", "install", "--no-compile", source(tmp_path))
    shutil.copytree(ROOT / "spec", tmp_path / "games")
    found_at = run(programs / "python", "-c", "import verifier; print(verifier.__file__)", cwd=tmp_path)
    assert "site-packages" in found_at
    assert len(list(Path(found_at.strip()).parent.glob("syntax/parser-*"))) == 1
    out = run(programs / "ruleproof", "check", "games", "--size", "quick", cwd=tmp_path)
    assert "Dicebridge" in out and "Dream School" in out and "to mend." not in out and "checks proved" in out
    use_the_studio(programs, tmp_path)


def use_the_studio(programs, folder):
    server = Server(folder / "new", command=[programs / "ruleproof"], env=ELSEWHERE, cwd=folder)
    try:
        with sync_playwright() as playwright, launch(playwright) as browser:
            expect.set_options(timeout=180_000)
            context = browser.new_context(reduced_motion="reduce")
            context.set_default_timeout(180_000)
            tab = Tab(context, server)
            tab.sees("Dream School")
            tab.click("New here?")
            tab.sees("1 finding to settle")
            tab.wait_for_colours()
            expect(tab.panel("Manual")).to_contain_text("Your first five minutes")
            tab.panel("Book")
            assert tab.download("Download PDF")[1].startswith(b"%PDF")
            assert tab.trouble == []
    finally:
        server.stop()


def test_without_node_all_but_the_studio_works(programs, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    run(programs / "pip", "uninstall", "--yes", "ruleproof")
    run(programs / "pip", "install", "--no-compile", git_url(None), environment=ELSEWHERE | {"PATH": str(tmp_path)})
    assert "Fully proved" in run(programs / "ruleproof", "check", ROOT / "examples/tic-tac-toe.rules", cwd=tmp_path)
    done = subprocess.run(
        [programs / "ruleproof", "studio"], cwd=tmp_path, env=ELSEWHERE, capture_output=True, text=True
    )
    assert done.returncode == 2 and "Node.js" in done.stderr

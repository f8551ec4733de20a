"""Installed away from the checkout, ruleproof finds all its own files and checks both games."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def run(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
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
def test_an_installed_ruleproof_checks_both_games(source, programs, tmp_path):
    run(programs / "pip", "uninstall", "--yes", "ruleproof")
    run(programs / "pip", "install", "--no-compile", source(tmp_path))
    shutil.copytree(ROOT / "spec", tmp_path / "games")
    found_at = run(programs / "python", "-c", "import verifier; print(verifier.__file__)", cwd=tmp_path)
    assert "site-packages" in found_at
    assert len(list(Path(found_at.strip()).parent.glob("syntax/parser-*"))) == 1
    out = run(programs / "ruleproof", "check", "games", "--size", "quick", cwd=tmp_path)
    assert "Dicebridge" in out and "Dream School" in out and "to mend." not in out and "checks proved" in out

import json
import shutil
import subprocess
import zipfile

import pytest

from tests.support import ROOT
from verifier import __version__

FOLDER = ROOT / "editors/vscode"
MANIFEST = json.loads((FOLDER / "package.json").read_text(encoding="utf-8"))
CONTRIBUTES = MANIFEST["contributes"]
NAMED = [MANIFEST["main"], CONTRIBUTES["grammars"][0]["path"], CONTRIBUTES["languages"][0]["configuration"]]


def test_the_manifest_names_its_files_and_this_version():
    assert all((FOLDER / name).is_file() for name in NAMED)
    assert MANIFEST["version"] == __version__
    assert (FOLDER / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


@pytest.mark.slow
def test_it_packs_with_its_client_library(tmp_path):
    """Needs Node 20 and npm."""
    copy = shutil.copytree(FOLDER, tmp_path / "copy", ignore=shutil.ignore_patterns("node_modules", "*.vsix"))
    for command in (["install", "--ignore-scripts", "--no-audit", "--no-fund"], ["run", "package"]):
        subprocess.run([shutil.which("npm"), *command], cwd=copy, check=True, capture_output=True)
    packed = set(zipfile.ZipFile(copy / "ruleproof.vsix").namelist())
    wanted = [*(name.removeprefix("./") for name in NAMED), "node_modules/vscode-languageclient/node.js"]
    assert {f"extension/{name}" for name in wanted} <= packed
    assert not (copy / "package-lock.json").exists()

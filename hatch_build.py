"""Adds to the package what is made from other files: a ready parser, the studio's page, and the studio's copies."""

import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PAGE = "verifier/studio/page"
_COPIED = ("docs", "examples", "spec")


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        build_data["artifacts"].append(f"/{_save_parser(root)}")
        try:
            _build_page(root)
            build_data["artifacts"].append(f"/{_PAGE}")
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"The studio's page is left out, as Node.js could not build it: {error}")
        if version != "editable":
            build_data["force_include"] |= _copies(root)


def _save_parser(root: Path) -> str:
    """So that a run with an empty cache, as in CI, need not make one."""
    lalr = runpy.run_path(str(root / "verifier/syntax/lalr.py"))
    grammar = (root / "grammar/rules.lark").read_text(encoding="utf-8")
    saved = f"verifier/syntax/{lalr['saved_name'](grammar)}"
    with (root / saved).open("wb") as file:
        lalr["make_parser"](grammar).save(file)
    return saved


def _build_page(root: Path) -> None:
    """In a copy of its folder, so that a developer's own `node_modules` keeps its linter."""
    npm, node = (shutil.which(name) or name for name in ("npm", "node"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(
            root / "studio", Path(scratch, "studio"), ignore=shutil.ignore_patterns("node_modules")
        )
        subprocess.run(
            [npm, "install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True
        )
        subprocess.run([node, "build.mjs", str(root / _PAGE)], cwd=folder, check=True)


def _copies(root: Path) -> dict[str, str]:
    """The manual, and the games that the studio offers, without their printed rulebooks."""
    files = (file.relative_to(root) for name in _COPIED for file in (root / name).rglob("*") if file.is_file())
    wanted = (file for file in files if not any(part.startswith((".", "RULEBOOK")) for part in file.parts))
    return {str(root / file): f"verifier/studio/copies/{file.as_posix()}" for file in wanted}

"""Puts a ready parser in the package, so that a run with an empty cache, as in CI, need not make one."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ParserHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        lalr = runpy.run_path(str(root / "verifier/syntax/lalr.py"))
        grammar = (root / "grammar/rules.lark").read_text(encoding="utf-8")
        saved = f"verifier/syntax/{lalr['saved_name'](grammar)}"
        with (root / saved).open("wb") as file:
            lalr["make_parser"](grammar).save(file)
        build_data["artifacts"].append(f"/{saved}")

"""The files of a new game. Each folder in `templates/` is a small game that works, to be changed into the author's."""

from __future__ import annotations

import os
import re
from pathlib import Path

from verifier.syntax.text import normal

TEMPLATES = Path(__file__).with_name("templates")
ROOT_FILE = "game.rules"

_GAME_LINE = re.compile(r'^game "(?:[^"\\\n]|\\.)*"', re.MULTILINE)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", normal("", name).text) or ["game"]


def templates() -> list[str]:
    return sorted(root.parent.name for root in TEMPLATES.glob(f"*/{ROOT_FILE}"))


def template_files(template: str, folder: Path, title: str) -> dict[Path, str]:
    """The root file comes first, and is named after the folder. The last has GitHub check the game."""
    stem = "-".join(words_of(Path(os.path.abspath(folder)).name)).lower()
    texts = {file.name: file.read_text(encoding="utf-8") for file in sorted((TEMPLATES / template).iterdir())}
    return {
        folder / f"{stem}.rules": _GAME_LINE.sub(lambda _: f"game {quoted(title)}", texts.pop(ROOT_FILE), 1),
        **{folder / name: content for name, content in texts.items()},
        folder / ".github" / "workflows" / "rules.yml": (TEMPLATES / "rules.yml").read_text(encoding="utf-8"),
    }


def quoted(words: str) -> str:
    """As text in a rules file, on one line."""
    shown = " ".join("".join(char if char.isprintable() else " " for char in words).split())
    return '"' + shown.replace("\\", "\\\\").replace('"', '\\"') + '"'

"""Start a game: a small one that works, to be changed into yours, with a file that has GitHub check it."""

from __future__ import annotations

import argparse
import os
import re
from importlib import resources
from pathlib import Path

from verifier.cli.exits import Exit
from verifier.cli.terminal import say
from verifier.errors import Code, mistake
from verifier.syntax.text import normal
from verifier.syntax.writing import write_together

PLACE = 5

_TITLE = '"My Game"'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="it is made if need be; no file is overwritten")
    parser.add_argument("--title", metavar="TEXT", help="the game's title (default: the folder's name)")


def run(options: argparse.Namespace) -> Exit:
    folder: Path = options.folder
    if folder.suffix.lower() == ".rules" or (os.path.lexists(folder) and not os.path.isdir(folder)):
        raise mistake(Code.USAGE, f"`{folder}` is no folder", None, "Name a folder, as in `ruleproof new my-game`.")
    words = re.findall(r"[^\W_]+", normal("", Path(os.path.abspath(folder)).name).text) or ["game"]
    title = options.title or " ".join(word[:1].upper() + word[1:] for word in words)
    root = folder / f"{'-'.join(words).lower()}.rules"
    template = resources.files("verifier.cli") / "template"
    contents = {
        root: (template / "game.rules").read_text(encoding="utf-8").replace(_TITLE, _quoted(title), 1),
        folder / "cards.csv": (template / "cards.csv").read_text(encoding="utf-8"),
        folder / ".github" / "workflows" / "rules.yml": (template / "rules.yml").read_text(encoding="utf-8"),
    }
    for path in filter(os.path.lexists, contents):
        raise mistake(Code.FILE, f"`{path}` is there already", None, "Nothing was written. Name another folder.")
    write_together(contents, is_source=True)
    for path in contents:
        say(f"made {path}")
    name = str(root) if re.fullmatch(r"[\w./\\:-]+", str(root)) else f'"{root}"'
    say(f"\nPlay it:   ruleproof play {name}\nCheck it:  ruleproof check {name} --watch")
    return Exit.FINE


def _quoted(title: str) -> str:
    shown = " ".join("".join(char if char.isprintable() else " " for char in title).split())
    return '"' + shown.replace("\\", "\\\\").replace('"', '\\"') + '"'

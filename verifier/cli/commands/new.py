"""Start a game: a small one that works, to be changed into yours, with a file that has GitHub check it."""

from __future__ import annotations

import argparse
import os
import re
from pathlib import Path

from verifier.cli.exits import Exit
from verifier.cli.terminal import say
from verifier.editing.starting import template_files, templates, words_of
from verifier.errors import Code, mistake
from verifier.syntax.writing import write_together


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="it is made if need be; no file is overwritten")
    parser.add_argument("--title", metavar="TEXT", help="the game's title (default: the folder's name)")
    parser.add_argument("--template", choices=templates(), default="cards", help="the kind of game (default: cards)")


def run(options: argparse.Namespace) -> Exit:
    folder: Path = options.folder
    if folder.suffix.lower() == ".rules" or (os.path.lexists(folder) and not os.path.isdir(folder)):
        raise mistake(Code.USAGE, f"`{folder}` is no folder", None, "Name a folder, as in `ruleproof new my-game`.")
    words = words_of(Path(os.path.abspath(folder)).name)
    title = options.title or " ".join(word[:1].upper() + word[1:] for word in words)
    contents = template_files(options.template, folder, title)
    root = next(iter(contents))
    for path in filter(os.path.lexists, contents):
        raise mistake(Code.FILE, f"`{path}` is there already", None, "Nothing was written. Name another folder.")
    write_together(contents, is_source=True)
    for path in contents:
        say(f"made {path}")
    name = str(root) if re.fullmatch(r"[\w./\\:-]+", str(root)) else f'"{root}"'
    say(f"\nPlay it:   ruleproof play {name}\nCheck it:  ruleproof check {name} --watch")
    return Exit.FINE

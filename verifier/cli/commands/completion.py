"""Print the script with which a shell completes commands and flags."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.cli.exits import Exit
from verifier.cli.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "powershell"])


def run(options: argparse.Namespace) -> Exit:
    import shtab

    from verifier.cli.dispatch import parser
    from verifier.editing.explaining import pages

    top = parser()
    (commands,) = (action.choices for action in top._actions if isinstance(action, argparse._SubParsersAction))
    for name, command in commands.items():
        for action in command._actions:
            if action.type is Path:
                vars(action)["complete"] = shtab.DIRECTORY if action.metavar in ("DIR", "FOLDER") else shtab.FILE
            elif (name, action.dest) == ("explain", "code"):
                action.choices = list(pages())
    say(shtab.complete(top, options.shell))
    return Exit.FINE

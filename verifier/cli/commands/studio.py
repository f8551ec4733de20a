"""Write, check, play and print a game in the browser."""

from __future__ import annotations

import argparse
import sys
import threading
from pathlib import Path

from verifier.cli.exits import Exit
from verifier.cli.terminal import say
from verifier.errors import Code, mistake


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="FOLDER",
        type=Path,
        nargs="?",
        default=Path(),
        help="where the games are; it is made if need be (default: the current folder)",
    )
    parser.add_argument("--port", metavar="N", type=_port, help="listen there; 0 takes any free port")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(options: argparse.Namespace) -> Exit:
    import webbrowser

    from verifier.studio.folder import Folder
    from verifier.studio.server import Server
    from verifier.studio.shipped import require_page

    require_page()
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        hint = "Name the folder that holds your game."
        raise mistake(Code.FILE, f"`{options.folder}` cannot be opened as a folder: {reason}", None, hint) from None
    folder = Folder(options.folder)
    server = Server(folder, options.port)
    say(f"{server.address}\nThe studio is open in {folder.path}. Leave this window open. Ctrl-C stops it.")
    sys.stdout.flush()
    if not options.no_browser:
        threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    server.run()
    return Exit.FINE


def _port(written: str) -> int:
    if not (written.isascii() and written.isdigit() and len(written) < 6 and int(written) < 2**16):
        raise argparse.ArgumentTypeError(f"`{written}` is no number from 0 to 65535")
    return int(written)

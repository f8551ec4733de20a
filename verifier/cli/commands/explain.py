"""Say what an error or a finding means, with an example and its mend."""

from __future__ import annotations

import argparse

from verifier.cli.exits import Exit
from verifier.cli.terminal import say
from verifier.errors import Code, mistake, suggest

PLACE = 75


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", nargs="?", help="such as `gap` or `unknown-name`; without it, list all")


def run(options: argparse.Namespace) -> Exit:
    from verifier.editing.explaining import GROUPS, pages, plain

    if options.code is None:
        for group in GROUPS:
            say(f"{group.capitalize()}:")
            say("".join(f"  {page.code:<17}{page.summary}\n" for page in pages().values() if page.group == group))
        say("For an example of one, run `ruleproof explain gap` or the like.")
        return Exit.FINE
    # As it may be pasted from a message: `[unknown-name]`, `gap:` or `always possible`.
    code = "-".join(options.code.lower().strip("[]:` ").replace("_", " ").split())
    if code not in pages():
        hint = suggest(code, pages(), "`ruleproof explain` lists them all.")
        raise mistake(Code.USAGE, f"there is no error or finding `{options.code}`", None, hint)
    say(plain(pages()[code]))
    return Exit.FINE

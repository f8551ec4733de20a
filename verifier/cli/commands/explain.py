"""Say what an error or a finding means, with an example and its mend."""

from __future__ import annotations

import argparse
import re

from verifier.cli.exits import Exit
from verifier.cli.terminal import say
from verifier.errors import Code, mistake, suggest

_OF_THE_LANGUAGE = {
    r"dice|die|roll|throw|chance|random|luck|weight": ("chance roll(die: 1..6):", "Phases and steps"),
    r"cards?|decks?|piles?|draw|shuffle": ("chance draw(card from deck):", "Phases and steps"),
    r"secrets?|hidden|hands?|seen-by": ("secret hand[p: Player]: set of Card seen by p", "State"),
    r"states?": ("state score[p: Player]: 0..10 = 0", "State"),
    r"types|names|lists?": ("type Colour = red | blue", "Types"),
    r"moves?|rules?|phases?|steps?|turns?|when": ("move pass by player when score[player] > 0:", "Phases and steps"),
}
"""Words that are asked for here and are no codes, each with an example and its section of the reference."""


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
        hint = suggest(code, pages(), "`ruleproof explain` lists them all. For the language, see docs/language.md.")
        for pattern, (example, section) in _OF_THE_LANGUAGE.items():
            if re.fullmatch(pattern, code):
                hint = f'That is written like `{example}`. See "{section}" in the reference, docs/language.md.'
        raise mistake(Code.USAGE, f"there is no error or finding `{options.code}`", None, hint)
    say(plain(pages()[code]))
    return Exit.FINE

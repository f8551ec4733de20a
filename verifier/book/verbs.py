"""Telling whether the name of a move can stand after `you may` or `Player 1`."""

from __future__ import annotations

import re

from verifier.book.nouns import plural

_VERBS = frozenset(
    """accept add advance agree allow announce answer approve ask assign attack bank bet bid block borrow break build
    burn buy call capture carry cast castle challenge change check choose claim climb close collect complete concede
    continue convert copy count cover cross cut deal declare decline defend deliver demand destroy dig discard dive do
    donate double draw drink drive drop eat end enter escape exchange explore feed fetch fight fill finish fire flee
    flip fly fold follow forfeit gain gather give go grab guess harvest heal help hide hint hire hit hold hunt improve
    insert invest join jump keep kick knock launch lay lead leave lend levy lift link load lock look lose make mark
    match meld melt mint move name obey object offer open order oust park pass pay peek pick place plant play plough
    press promote propose protect prove pull push put quit raise recruit refuse reject remove repair replace request
    reroll rescue reserve resign rest retreat return reveal ride rob roll rotate run sail save say score scrap search
    seize select sell send set shift shoot show shuffle shut skip slide sow spend spin split stab stack stand start
    stay steal step stop store strike suffer support surrender swap swim switch take tap throw toss trade travel try
    turn unload unlock upgrade use vote wait walk withdraw work""".split()  # noqa: SIM905
)


def conjugated(deed: str) -> str | None:
    """`take a die` as `takes a die`. None if it does not begin with a verb that is known."""
    if re.split(r"[ ,]", deed, maxsplit=1)[0] not in _VERBS:
        return None
    verbs = re.compile(rf"(^|\band |\bthen )({'|'.join(sorted(_VERBS))})\b")
    # The third person of a verb is spelt like the plural of a noun.
    return verbs.sub(lambda found: found[1] + plural(found[2]), deed)

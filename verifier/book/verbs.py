"""Telling whether the name of a move can stand after `you may` or `Player 1`."""

from __future__ import annotations

import re

from verifier.book.nouns import plural

_VERBS = frozenset(
    """accept add advance answer ask attack bank bet bid block break build buy call capture carry cast castle challenge
    change check choose claim climb close collect continue count cover cross deal decline defend dig discard do
    double draw drop end enter exchange finish fire flip fly fold follow give go grab guess harvest help hide hit
    hold hunt insert invest join jump keep kick knock lay lead leave lift link load look make mark match meld move
    name offer open order park pass pay peek pick place plant play press promote pull push put quit raise remove
    reroll resign rest retreat return reveal roll run sail save say score search select sell send set shift shoot
    show shuffle shut skip slide sow spend split stack stand start stay steal step stop store strike surrender swap
    switch take tap throw toss trade travel try turn unload unlock use vote wait walk withdraw work""".split()  # noqa: SIM905
)


def conjugated(deed: str) -> str | None:
    """`take a die` as `takes a die`. None if it does not begin with a verb that is known."""
    if re.split(r"[ ,]", deed, maxsplit=1)[0] not in _VERBS:
        return None
    verbs = re.compile(rf"(^|\band |\bthen )({'|'.join(sorted(_VERBS))})\b")
    # The third person of a verb is spelt like the plural of a noun.
    return verbs.sub(lambda found: found[1] + plural(found[2]), deed)

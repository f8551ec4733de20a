"""Telling whether the name of a move can stand after `you may` or `Player 1`."""

from __future__ import annotations

import re

_VERBS = frozenset(
    """accept add ask attack bank bet bid build buy call capture carry change choose claim close collect cover cross
    deal decline discard do draw drop end enter exchange fire flip fly fold give go guess hide hit hold jump keep knock
    lay lead leave lift load look make mark move name offer open pass pay peek pick place play pull push put raise
    remove return reveal roll say score sell send set shoot show shut skip slide sow spend stack stand stay steal step
    stop swap take throw trade try turn unload use wait walk work""".split()  # noqa: SIM905
)


def _third_person(verb: str) -> str:
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "o", "x")) else "s")


def conjugated(deed: str) -> str | None:
    """`take a die` as `takes a die`. None if it does not begin with a verb that is known."""
    if re.split(r"[ ,]", deed, maxsplit=1)[0] not in _VERBS:
        return None
    verbs = re.compile(rf"(^|\band |\bthen )({'|'.join(sorted(_VERBS))})\b")
    return verbs.sub(lambda found: found[1] + _third_person(found[2]), deed)

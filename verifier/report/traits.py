"""In what two versions of a game differ, in words."""

from __future__ import annotations

from typing import assert_never

from verifier.errors import at_most, listed
from verifier.results.comparisons import CHANCE, NOBODY, Aspect, Branch, Choosing, Halt, Option, SeenBy, Trait, Value

ASPECTS: dict[Aspect, str] = {
    "fault": "play stops at a fault in one, and not in the other",
    "kind of fault": "play stops at a fault in one, and not in the other in that way",
    "end": "the game is over in one, and goes on in the other",
    "winners": "the winners differ",
    "table": "the table differs",
    "actor": "someone else acts",
    "secret": "different players see a secret",
    "options": "the options differ",
    "chances": "the chances differ",
    "step": "different players see a step",
    "size": "only one can be played at this size",
}
_MOST = 6


def of_branch(branch: Branch) -> tuple[str, ...]:
    values = [_said(trait) for trait in branch.traits if isinstance(trait, Value)]
    others = [_said(trait) for trait in branch.traits if not isinstance(trait, Value)]
    return (*at_most(values, _MOST, "and {} more"), *others)


def _said(trait: Trait) -> str:
    match trait:
        case Value(place, value):
            return f"{place} is {value}"
        case Option(_, chance):
            return f"{_call(trait)} has a chance of {chance}"
        case SeenBy(what, players):
            name = _call(what) if isinstance(what, Option) else what
            return f"{name} is seen by {listed(map(_actor, players)) or 'nobody'}"
        case Choosing(which, actors, options):
            verbs = {"all": "pick from" if actors[1:] else "picks from", "only": "may pick", "lacks": "may not pick"}
            calls = (f"{_call(each)} ({each.chance})" if each.chance else _call(each) for each in options)
            return f"{listed(map(_actor, actors))} {verbs[which]} {listed(at_most(calls, _MOST))}"
        case Halt(why, detail):
            return {
                "over": f"The game is over: {detail}",
                "gap": "The game is not over, and nothing applies",
                "endless": "Steps follow each other for ever, with no choice",
                "fault": f"Play stops: {detail or 'it cannot be followed further'}",
                "size allowed": "It can be played at this size",
                "size ruled out": f"It cannot: {detail}",
            }[why]
    assert_never(trait)


def _call(option: Option) -> str:
    return " with ".join(option.calls)


def _actor(number: int) -> str:
    return {NOBODY: "Someone who is not named", CHANCE: "Chance"}.get(number, f"Player {number}")

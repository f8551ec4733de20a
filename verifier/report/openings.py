"""How a fault opens: one sentence in the game's words, which says what has happened and to whom."""

from __future__ import annotations

from verifier.errors import listed
from verifier.model.game import FindingKind
from verifier.report.wording import who_stalls
from verifier.results import facts
from verifier.results.comparisons import Difference
from verifier.results.verdicts import Result, named


def opening(result: Result) -> str:
    """For a fault that has no words of the game's, it is the result's `message`."""
    what = _what_happens(result)
    if what is None:
        return result.message
    readings = f"with {named(result.readings)}, " if result.readings else ""
    return f"{readings}{_when(result)}{what}"


def _when(result: Result) -> str:
    """The last choice or outcome of chance, unless that is the very step that goes wrong."""
    is_the_last_step = isinstance(result.fact, facts.Impossible) and result.fact.ways
    if result.play is None or is_the_last_step or result.fact is facts.Simple.NO_END:
        return ""
    last = next((step for step in reversed(result.story.steps) if step.number), None)
    if last is None:
        return "" if result.play else "right at the start, "
    return f'after "{last.text}", '


def _what_happens(result: Result) -> str | None:
    match result.fact:
        case facts.Gap(stuck=()):
            return "nothing can happen, and yet the game is not over"
        case facts.Gap(stuck=players):
            who = listed(f"Player {player}" for player in players)
            return f"{who} {'have' if players[1:] else 'has'} no move, and yet the game is not over"
        case facts.Fork((a, b)):
            return _fork(result.check, a, b)
        case facts.Endless(steps):
            return "some rules set each other off for ever" if steps[1:] else "a rule happens again and again for ever"
        case facts.Trap():
            return "the game can never end, whatever anyone does"
        case facts.Stall():
            return who_stalls(result.fact)
        case facts.Impossible(reason=reason, ways=(way, *_)):
            doer = f'{way.actor} may choose "{way.label}"' if way.player else f'the rules call for "{way.label}"'
            return f"{doer}, and that cannot be done: {reason}"
        case facts.Impossible(reason=reason):
            return f"a rule cannot be worked out: {reason}"
        case facts.Leak(way):
            return f'{way.actor} can learn a secret just from whether "{way.label}" is allowed'
        case facts.PlainView(way, secret, onlooker):
            return f'Player {onlooker} sees what "{way.label}" puts into the secret `{secret}`'
        case facts.Declined(way, onlooker):
            return f'Player {onlooker} learns a secret from {way.actor} being asked at all, even on "{way.label}"'
        case facts.Shown(way):
            return f'your claim `{result.name}` is broken: "{way.label}" shows the secret'
        case facts.Broken(has_error=has_error):
            return f"your claim `{result.name}` {'cannot be worked out' if has_error else 'is broken'}"
        case facts.OutOfReach():
            return f"you claim that `{result.name}` can happen, and no play leads to it"
        case Difference(branches=(first, second)):
            return f"it matters whether `{first.name}` or `{second.name}` is meant, and `{result.name}` has no ruling"
    return None


def _fork(check: str, a: facts.Way, b: facts.Way) -> str:
    if check == FindingKind.OPEN_CHOICE:
        return "a rule can be carried out in two ways, and nobody is named to choose"
    if check == FindingKind.CONTESTED:
        first, second = (way.actor if way.player else "chance" for way in (a, b))
        return f"{first} and {second} could both act, and nothing says who does"
    if a.player and a.player == b.player:
        return f"{a.actor} must do two things at once, and nothing says which comes first"
    return "two rules apply at once, and nothing says which comes first"

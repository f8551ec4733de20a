"""How much of a game was covered, in words."""

from __future__ import annotations

from typing import assert_never

from verifier.errors import counted
from verifier.results.extents import Explored, Extent, Paired, SecrecyDoubt, Several, Sizes, Whole, Z3Alone

_WHOLE = {
    Whole.POSITIONS: "every position",
    Whole.POSITIONS_BY_INDUCTION: "every position, by induction",
    Whole.QUESTIONS: "every question",
    Whole.DECLARATIONS: "its declarations",
    Whole.SETTINGS: "its settings",
    Whole.OWN_PLAY: "its own play",
    Whole.SAME_LOGIC: "the logic is the same, step for step",
    Whole.UP_TO_A_FAULT: "up to the first fault",
    Whole.NOTHING_FOR_LACK_OF_MEMORY: "nothing, as there is too little memory",
}


def covered(extent: Extent) -> str:
    match extent:
        case Whole():
            return _WHOLE[extent]
        case Explored():
            return _explored(extent)
        case Z3Alone(out_of_memory):
            return f"Z3 alone, with the plays that it samples{_memory(out_of_memory)}"
        case Paired():
            return _paired(extent)
        case Sizes(number, complete):
            return f"{counted(number, 'size')}, {'each in full' if complete else 'not all in full'}"
        case Several(parts):
            return "; ".join(f"{size}: {covered(own)}" if size else covered(own) for size, own in parts) or "nothing"
    assert_never(extent)


def _memory(ran_out: bool) -> str:
    return ", as far as memory allows" if ran_out else ""


def _all(positions: int) -> str:
    return f"all {positions:,} positions" if positions > 1 else counted(positions, "position")


def _explored(extent: Explored) -> str:
    if extent.complete:
        return _all(extent.positions)
    positions = counted(extent.positions, "position")
    if extent.exhausted:
        text = f"{positions}, up to a limit"
    else:
        depth = counted(extent.depth, "step") + _memory(extent.search_out_of_memory)
        text = f"the nearest {positions} (every play of {depth})"
        if extent.games:
            steps = counted(extent.steps, "step") + _memory(extent.play_out_of_memory)
            games = counted(extent.games, "random game")
            text += f", {games} and {counted(extent.guided, 'guided play')}" if extent.guided else f" and {games}"
            text += f" ({steps})"
    return f"{text}, then interrupted" if extent.interrupted else text


def _paired(extent: Paired) -> str:
    positions = counted(extent.positions, "position")
    if extent.doubt:
        return f"{positions} that go alike for an umpire, but {_doubt(extent.doubt)}"
    if extent.proved:
        return _all(extent.positions)
    parts = []
    if extent.positions:
        parts.append(f"{positions}, up to a limit" if extent.exhausted else f"the nearest {positions}")
    if extent.choices:
        parts.append(f"{counted(extent.choices, 'choice')} of random play")
    if extent.games:
        parts.append(counted(extent.games, "random game"))
    return " and ".join(parts) + _memory(extent.out_of_memory)


def _doubt(doubt: SecrecyDoubt) -> str:
    option = " with ".join(f"`{call}`" for call in doubt.calls)
    return {
        "choice": f"with {option}, Player {doubt.player} may not have the same choice in both",
        "knowledge": f"after {option}, Player {doubt.player} may not know the same in both",
        "pairing": "their options could not be paired in one way",
        "seen by": "a `seen by` has an error",
        "memory": "there is too little memory to compare what the players know",
    }[doubt.about]

"""Where play can stand, going by the `go`s and `resume`s alone, whatever their conditions."""

from __future__ import annotations

from collections import defaultdict

from verifier.kernel import Unsupported
from verifier.model import effects, ir
from verifier.model.game import Game

Stack = tuple[int, ...]
"""The numbers of the phases that `then` remembers, the latest first."""

_MOST_STACKS = 20_000
_DEEPEST = 50


class Control:
    def __init__(self, game: Game) -> None:
        exits = [
            [*(way for step in phase.steps for way in effects.exits(step.body)), *([phase.then] if phase.then else [])]
            for phase in game.phases
        ]
        stacks: defaultdict[int, set[Stack]] = defaultdict(set)
        onward: defaultdict[int, set[int]] = defaultdict(set)
        waiting: list[tuple[int, Stack]] = [(game.start.target.phase.number, ())]
        while waiting:
            number, stack = waiting.pop()
            if stack in stacks[number]:
                continue
            stacks[number].add(stack)
            if len(stacks[number]) > _MOST_STACKS or len(stack) > _DEEPEST:
                raise Unsupported("`then` can remember too much", game.phases[number].head.span)
            after = [place for way in exits[number] if (place := _after(way, stack))]
            onward[number] |= {later for later, _ in after}
            waiting += after

        self.stacks = dict(stacks)
        """For each phase, what `then` could remember there. A phase that no `go` leads to is missing."""
        self.onward = dict(onward)
        """For each of those phases, the phases that could come next."""
        self.remembered = {number for own in stacks.values() for stack in own for number in stack}
        """The phases that `then` can remember."""
        self.depth = max(len(stack) for own in stacks.values() for stack in own)


def _after(way: ir.Exit, stack: Stack) -> tuple[int, Stack] | None:
    if isinstance(way, ir.Go) and way.keeps:
        return way.target.phase.number, stack
    if isinstance(way, ir.Go):
        return way.target.phase.number, (way.then.phase.number, *stack) if way.then else ()
    return (stack[0], stack[1:]) if isinstance(way, ir.Resume) and stack else None

"""Warns of a plain `go` that forgets a way back which play seems to need. That is allowed, so it is no error."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from verifier.model import effects, ir
from verifier.model.game import Game


def warnings(game: Game) -> Iterator[str]:
    """One for each `go` after which a `resume` finds nothing, or that ends a `then` from which nothing resumes."""
    exits = {
        phase.head: [*(way for step in phase.steps for way in effects.exits(step.body)), *filter(None, [phase.then])]
        for phase in game.phases
    }

    def exits_from(start: ir.PhaseHead, follows: Callable[[ir.Go], bool]) -> Iterable[ir.Exit]:
        """Those that play can come to without remembering more. After a `then`, it goes on where that says."""
        heads = [start]
        for head in heads:
            for way in exits[head]:
                yield way
                if isinstance(way, ir.Go) and follows(way) and (onward := (way.then or way.target).phase) not in heads:
                    heads.append(onward)

    def can_resume(ways: Iterable[ir.Exit]) -> bool:
        return any(isinstance(way, ir.Resume) for way in ways)

    told = set()
    for call in (way for ways in exits.values() for way in ways if isinstance(way, ir.Go)):
        if call.then is None:
            continue
        inside = list(exits_from(call.target.phase, lambda go: go.keeps or go.then is not None))
        for go in (way for way in inside if isinstance(way, ir.Go) and not way.keeps and way.then is None):
            is_missed = not can_resume(inside) or can_resume(exits_from(go.target.phase, lambda _: True))
            if is_missed and go.span not in told:
                told.add(go.span)
                yield (
                    f"`{go.span.text}` (line {go.span.line}) forgets the way back that `{call.span.text}` "
                    f"(line {call.span.line}) remembers. To come back, end with `resume`, or write a `procedure`."
                )

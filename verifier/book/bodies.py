"""Bodies that wait, as their author wrote them. The game has them as phases that no reader should meet."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verifier.model import effects, ir, waiting
from verifier.model.game import Game, Phase, Procedure, Step


def own_phases(game: Game) -> list[Phase]:
    """Without those that lowering has made."""
    return [phase for phase in game.phases if not phase.head.within]


def body_of(step: Step) -> ir.Block:
    return step.body if step.written is None else step.written


def has_own_line(step: Step, wait: waiting.Wait, is_reaction: bool = False) -> bool:
    """Whether a book prints a step of a body by itself. Any other is told with the statements around it."""
    return not step.implied and bool(step.notes.sentences or wait.steps[1:] or is_reaction)


def lines_in(block: ir.Block) -> Iterator[Step | ir.Notes]:
    """The steps that get a line of their own, and what each `choose` says of itself, in the order of the file."""
    nodes = list(effects.with_actions(block))
    reactions = {node.wait for node in nodes if isinstance(node, waiting.Ask)}
    found: list[tuple[ir.Node | Step, Step | ir.Notes]] = []
    for wait in (node for node in nodes if isinstance(node, waiting.Wait)):
        found += [(wait, wait.notes)] if wait.notes.sentences else []
        found += [(step, step) for step in wait.steps if has_own_line(step, wait, wait in reactions)]
    return (line for _, line in sorted(found, key=lambda pair: (pair[0].span.file, pair[0].span.start)))


class Bodies:
    def __init__(self, game: Game) -> None:
        self.procedures: dict[ir.ProcedureHead, Procedure] = {each.head: each for each in game.procedures}
        first = game.phases[game.start.target.phase.number]
        self.opening = first.steps[0] if first.head.within else None
        """The rule that stands for a `start:` with a block."""
        own = [step for phase in own_phases(game) for step in phase.steps]
        hooks = [hook.rule for each in game.procedures for hook in each.hooks]
        blocks = [*map(body_of, filter(None, (*own, self.opening, *hooks))), *(each.body for each in game.procedures)]
        waits = (node for block in blocks for node in effects.with_actions(block) if isinstance(node, waiting.Wait))
        self.inner = list(dict.fromkeys([*hooks, *(step for wait in waits for step in wait.steps if not step.implied)]))
        """The steps in bodies, and the rules for events."""
        self._written = {(step.span, step.name): step for step in self.inner}
        made = (step for phase in game.phases[::-1] if phase.head.within for step in phase.steps)
        self._lowered = {(step.span, step.name): step for step in made}

    def as_written(self, step: Step) -> Step:
        if step.phase.within and (step.span, step.name) in self._written:
            return self._written[step.span, step.name]
        return step if step.written is None else replace(step, body=step.written)

    def in_play(self, step: Step) -> Step:
        """A step of a body as the game has it, with the label by which plans and findings name it."""
        return self._lowered.get((step.span, step.name), step)

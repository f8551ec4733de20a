"""The pictures of a worked example: what moves, what is new, what else is allowed, and what is not."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from verifier.book.document import Figure, Panel
from verifier.book.pictures import changes
from verifier.book.pictures.changes import Change, Pointers
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.marks import Mark, extent
from verifier.errors import RulesError
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import PlayEvent
from verifier.model import effects, ir
from verifier.model.game import StepKind
from verifier.model.manual import ShapeKind

Scene = list[Mark]
_MOST_PANELS = 3


class Untaken(NamedTuple):
    """A move that an example speaks of, and does not make."""

    moment: Moment
    move: Instance
    words: str = ""


class Lesson:
    """One example as one player sees it. `scenes` has the table at the start, and after each change."""

    def __init__(
        self, machine: Machine, figures: Figures, start: Moment, events: Sequence[PlayEvent], viewer: int
    ) -> None:
        self._machine, self._figures, self._viewer = machine, figures, viewer
        self._board = set(figures.scenes.board)
        self.scenes = [self._scene(start)]
        for scene in self._after_each(events):
            if scene != self.scenes[-1]:
                self.scenes.append(scene)
        # The first picture tells more with the dice already thrown, but not with a deal half done.
        steps = [event.choice[0].step for event in events[:2]]
        is_throw = len(steps) == 2 and steps[0].kind is StepKind.CHANCE and steps[0] is not steps[1]
        if is_throw and events[0].after and set(self.scenes[0]) < set(self._scene(events[0].after)):
            del self.scenes[0]

    def _scene(self, moment: Moment) -> Scene:
        return self._figures.scenes.position(moment, self._viewer)

    def _after_each(self, events: Sequence[PlayEvent]) -> Iterator[Scene]:
        """It stops short of clearing the table, so that the picture of a win shows the position that wins."""
        for event in events:
            if event.after is None:
                return
            scene, step = self._scene(event.after), event.choice[0].step
            resets = any(isinstance(node, ir.Reset) for node in effects.with_actions(step.body))
            if not ((resets or event.after[PHASE] == OVER) and self._is_cleared(self._scene(event.before), scene)):
                yield scene
                continue
            if step.kind is not StepKind.RULE:
                with contextlib.suppress(Fault, RulesError):
                    bound = bindings_of(event.choice[0])
                    self._machine.frame.bind(bound, bound.values())
                    scene = self._scene(self._machine.run(event.before, _without_resets(step.body)))
                    yield from () if self._is_cleared(self._scene(event.before), scene) else [scene]
            return

    def _is_cleared(self, before: Scene, after: Scene) -> bool:
        old, new = (sum(m not in self._board and m.kind is not ShapeKind.LABEL for m in s) for s in (before, after))
        return old >= 3 and new <= old / 2

    def figure(self, name: str, caption: str, allowed: Sequence[Untaken], forbidden: Sequence[Untaken]) -> Figure:
        first, last, say = self.scenes[0], self.scenes[-1], self._figures.say
        whole = changes.between(first, last)
        moves = [
            move for pair in zip(self.scenes, self.scenes[1:], strict=False) for move in changes.between(*pair).moves
        ]
        moves = moves if len(moves) <= changes.MOST_POINTERS else []
        others = [move for _, _, change in self._tried(allowed) for move in change.moves if move not in moves]
        # One picture is enough if nothing has vanished, and no arrow needs explaining.
        is_plain = all(mark.kind is ShapeKind.LABEL for mark in whole.gone) and bool(moves or not whole.moves)
        crossed = list(self._tried(forbidden))[: _MOST_PANELS - (1 if is_plain else 2)]

        every = [first, last, *(scene for _, scene, _ in crossed)]
        painter, focus = self._figures.painter, [*whole.marks, *(mark for move in (*moves, *others) for mark in move)]
        frame = painter.frame(mark for scene in every for mark in scene)
        focus += [mark for _, _, change in crossed for mark in change.marks]
        if moves and min(extent(mark).top for mark in focus) < frame.top + 8:
            frame = frame._replace(top=frame.top - 6)  # Room for the arrows to bend.
        frame = changes.detail(frame, focus, 1.75 if is_plain and not crossed else 1.15)
        point = Pointers(painter, frame)
        arrows = [*point.arrows(others, dashed=True), *point.arrows(moves, numbered=len(moves) > 1)]
        faded = point.faded((mark for move in (*others, *moves) for mark in move), last if is_plain else first)
        if is_plain:
            shown = [(last, "", [*faded, *point.rings(whole.new), *arrows])]
        else:
            rings = point.rings([*whole.new, *(move.new for move in whole.moves)])
            shown = [(first, say("Before"), [*faded, *arrows]), (last, say("After"), rings)]
        for words, scene, change in crossed:
            own = change.moves[: changes.MOST_POINTERS]
            above = [
                *point.faded((move.old for move in own), scene),
                *point.rings(() if own else change.new),
                *point.arrows(own),
            ]
            shown.append((scene, say("Not allowed: {move}", move=words), [*above, point.cross()]))
        panels = (
            Panel(painter.picture(scene, ". ".join(filter(None, (name, label))), frame, above), label)
            for scene, label, above in shown
        )
        return Figure(name, tuple(panels), caption, painter.colour_key(mark for scene in every for mark in scene))

    def _tried(self, moves: Sequence[Untaken]) -> Iterator[tuple[str, Scene, Change]]:
        """What each would make of the table, for those that would change the picture in a way of their own."""
        results: list[Scene] = []
        for moment, move, words in moves:
            with contextlib.suppress(Fault, RulesError):
                before, after = self._scene(moment), self._scene(self._machine.apply(moment, (move,)))
                if after not in (before, *results) and not self._is_cleared(before, after):
                    results.append(after)
                    yield words, after, changes.between(before, after)


def _without_resets(block: ir.Block) -> ir.Block:
    def kept(statement: ir.Statement) -> ir.Statement:
        match statement:
            case ir.Branch():
                return replace(
                    statement, then=_without_resets(statement.then), otherwise=_without_resets(statement.otherwise)
                )
            case ir.Loop():
                return replace(statement, body=_without_resets(statement.body))
            case ir.Do(action=action):
                return replace(statement, action=replace(action, body=_without_resets(action.body)))
        return statement

    return tuple(kept(statement) for statement in block if not isinstance(statement, ir.Reset))

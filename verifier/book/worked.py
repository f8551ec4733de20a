"""A file's `example`, played by the interpreter and told as a worked example."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from verifier.book.contents import Contents
from verifier.book.document import Block, Box, Items, Paragraph
from verifier.book.english import English
from verifier.book.narrator import Narrator
from verifier.book.nouns import sentence, spaced
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.lessons import Lesson, Untaken
from verifier.book.pictures.reachable import can_reach
from verifier.book.pictures.sight import ONLOOKER
from verifier.book.verbs import conjugated
from verifier.checks.examples import objection_to
from verifier.errors import RulesError
from verifier.interpreter import words
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, RESUMES, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import PlayEvent, Playthrough
from verifier.model import effects
from verifier.model.game import Allowed, Example, Game, Illegal, Named, Play, StepKind
from verifier.model.values import misfit

Remember = Callable[[str, Callable[[], bool]], bool] | None
"""Gives the answer of a slow search, which may be known from an earlier run under the same key.

Without one there is no search, and each pictured position is taken on trust.
"""


@dataclass
class _Played:
    """Each of `lines` tells something that happened, as far as the player that it is given may know."""

    start: Moment
    game: Playthrough
    lines: list[Callable[[int], str]] = field(default_factory=list)
    allowed: list[Untaken] = field(default_factory=list)
    forbidden: list[Untaken] = field(default_factory=list)

    @property
    def viewer(self) -> int:
        return next((each.player for event in self.game.events for each in event.choice if each.player), ONLOOKER)


class WorkedExamples:
    """`contents` is that of the book, whose game may be of another size than `game`."""

    def __init__(self, game: Game, contents: Contents, remember: Remember, warn: Callable[[str], None]) -> None:
        self._machine = machine = Machine(game)
        self._english, self._remember, self._warn = English(machine), remember, warn
        self._contents, self._figures = contents, Figures(machine, self._english)
        self._narrator, self._say = Narrator(machine, self._english), self._english.say

    def box(self, example: Example, literal: bool) -> Box | None:
        """None if the example does not play as written, which only a draft can meet."""
        try:
            start = self._machine.start()
            for given in example.givens:
                start = self._machine.run(start, given)
        except Fault:
            return None
        if not (played := self._played(example, start)):
            return None
        told = [*self._without_repeats(line(played.viewer) for line in played.lines), *self._next(played.game)]
        blocks = self._pictures(example, played)
        if own := " ".join(self._english.paragraphs(example.notes)):
            blocks.insert(0, Paragraph(own, aside=" ".join(told) if literal else ""))
        elif len(told) > 10:
            blocks.insert(0, Items(tuple(Paragraph(line, number=at) for at, line in enumerate(told, 1))))
        elif told:
            blocks.insert(0, Paragraph(" ".join(told)))
        return Box("example", self._say("Example"), example.title, tuple(blocks)) if blocks else None

    # ---- Pictures

    def _pictures(self, example: Example, played: _Played) -> list[Block]:
        figures, viewer, ends = self._figures, played.viewer, (played.start, played.game.moment)
        is_private = any(figures.hidden(moment, viewer) != figures.hidden(moment, ONLOOKER) for moment in ends)
        visibility = self._say("As Player {number} sees it.", number=viewer) if is_private else ""
        if figures.has_view:
            lesson = Lesson(self._machine, figures, played.start, played.game.events, viewer)
            if self._is_reachable(example, played, lesson):
                return [lesson.figure(example.title, visibility, played.allowed, played.forbidden)]
            self._warn(
                f'The example "{example.title}" has no picture, because no play was found that comes to what it is '
                "`given`. Give it all that play would have put on the table, and name the play after `reached by`."
            )
        return figures.change(*ends, viewer, visibility)

    def _is_reachable(self, example: Example, played: _Played, lesson: Lesson) -> bool:
        """Whether a play from the start comes to a position from which the example gives the very same pictures."""
        first, target = self._machine.start(), played.start
        if target == first or not self._remember:
            return True
        shown, hidden = self._figures.scenes.state_shown, self._figures.hidden(target, played.viewer)
        places = [
            place
            for place in words.places(self._machine)
            if target[place.slot] != first[place.slot] or (place.variable in shown and place.slot not in hidden)
        ]
        picture = self._figures.scenes.position(target, played.viewer)

        def will_do(moment: Moment) -> bool:
            if self._figures.scenes.position(moment, played.viewer) != picture:
                return False
            real = self._played(example, moment, judging=False)
            return bool(
                real
                and Lesson(self._machine, self._figures, moment, real.game.events, played.viewer).scenes
                == lesson.scenes
            )

        if any(moment[PHASE] == target[PHASE] and will_do(moment) for moment in self._route(example)):
            return True
        question = repr((self._machine.game.size, example.title, [place.slot for place in places], lesson.scenes))
        key = hashlib.sha256(question.encode(errors="replace")).hexdigest()
        return self._remember(key, lambda: can_reach(self._machine, target, places, will_do))

    def _route(self, example: Example) -> list[Moment]:
        """The moments of its `reached by`, the last first. Under a house rule, that play may no longer be allowed."""
        game = Playthrough(self._machine)
        try:
            game.follow(example.route)
        except RulesError as error:
            self._warn(
                f'What the example "{example.title}" is `reached by` cannot be played: {error.problems[0].message}.'
            )
        return [event.after for event in reversed(game.events) if event.after]

    # ---- Words

    def _played(self, example: Example, start: Moment, judging: bool = True) -> _Played | None:
        """None if a line does not hold. Unless it is `judging`, it passes over each `expect`."""
        played = _Played(start, game := Playthrough(self._machine, start))
        so_far: list[Named] = []
        try:
            for line in (*example.lines, None):
                if isinstance(line, Play):
                    so_far += line.steps
                    continue
                # Played anew each time, since the next step may name a rule that has already happened by itself.
                known, game = len(game.events), Playthrough(self._machine, start)
                game.follow(so_far)
                played.game = game
                played.lines += [told for event in game.events[known:] for told in self._lines_for(event)]
                if isinstance(line, Illegal) and not line.by:
                    if game.find(line.step):
                        return None
                    self._note_forbidden(played, line.step)
                elif isinstance(line, Allowed | Illegal):
                    if game.stop or objection_to(game, line):
                        return None
                    if isinstance(line, Allowed) and (move := game.find(line.step)) and move.player:
                        played.allowed.append(Untaken(game.moment, move))
                elif game.stop or (line and judging and not self._machine.evaluate(line.condition, game.moment)):
                    return None
        except (Fault, RulesError):
            return None
        return played

    def _without_repeats(self, lines: Iterable[str]) -> Iterator[str]:
        for line, run in itertools.groupby(lines):
            count = len(list(run))
            repeated = self._say("{words} ({count} times)", words=line.removesuffix("."), count=count)
            yield from [sentence(repeated)] if count > 2 else [line] * count

    def _lines_for(self, event: PlayEvent) -> Iterator[Callable[[int], str]]:
        for instance in event.choice:
            worth_telling = instance.step.notes.label or instance.step.kind is not StepKind.RULE
            if worth_telling and (instance.player or not self._contents.is_omitted(instance.step)):
                yield partial(self._narrator.told, event.before, instance)

    def _note_forbidden(self, played: _Played, named: Named) -> None:
        """Only a move of this phase can be told, or of one that rules have just led on from."""
        by_themselves = itertools.takewhile(lambda event: not event.named, reversed(played.game.events))
        moments = [played.game.moment, *(event.before for event in by_themselves)]
        for moment, (step, arguments) in itertools.product(moments, named.arguments.items()):
            if step.phase.number == moment[PHASE] and (step.by or step.each) and not effects.reads_secret(arguments):
                with contextlib.suppress(Fault):
                    values = tuple(self._machine.evaluate(argument, moment) for argument in arguments)
                    if not any(misfit(value, p.local.type) for value, p in zip(values, step.parameters, strict=True)):
                        bound = {p.local: value for p, value in zip(step.parameters, values, strict=True)}
                        next_to_pick = next((option.player for option in played.game.options()), 0)
                        move = Instance(
                            step, values, self._machine.evaluate(step.by, moment, bound) if step.by else next_to_pick
                        )
                        played.lines.append(partial(self._refusal, moment, move))
                        played.forbidden.append(Untaken(moment, move, self._narrator.deed(moment, move, move.player)))
                return

    def _refusal(self, moment: Moment, move: Instance, viewer: int) -> str:
        deed = self._narrator.deed(moment, move, viewer)
        deed = spaced(move.step.name) if "," in deed and not move.arguments else deed
        if move.player and self._english.nouns.catalogue.is_english and conjugated(deed):
            return sentence(f"Player {move.player} may not {re.sub(r'(?<![a-z])your ', 'their ', deed)}")
        return sentence(self._say("Not allowed: {move}", move=deed))

    def _next(self, game: Playthrough) -> list[str]:
        if game.moment[PHASE] == OVER:
            return [self._narrator.outcome(game.moment)]
        if not game.events or game.moment[RESUMES]:
            return []
        head = self._machine.game.phases[game.moment[PHASE]].head
        players = {option.player for option in game.options()} - {0} or {
            value
            for local, value in zip(head.parameters, game.moment[ARGUMENTS:], strict=False)
            if self._english.nouns.is_player(local.type) and isinstance(value, int)
        }
        if player := self._new_turn(game):
            return [self._say("It is Player {number}\u2019s turn.", number=player)]
        title = self._contents.title(head)
        if len(players) != 1 or game.menu.simultaneous:
            return [self._say("Next comes \u201c{title}\u201d.", title=title)]
        if self._contents.begins_turn(head):
            return [self._say("It is Player {number}\u2019s turn.", number=players.pop())]
        return [self._say("Player {number} goes on with \u201c{title}\u201d.", number=players.pop(), title=title)]

    def _new_turn(self, game: Playthrough) -> int | None:
        """The player to whom the last step and the rules after it have passed the turn, if nobody else is to act."""
        last = next((event for event in reversed(game.events) if event.named), game.events[0])
        for place in words.places(self._machine):
            if place.variable.name == self._english.whose_turn and last.before[place.slot] != game.moment[place.slot]:
                player: int = game.moment[place.slot]
                return player if all(option.player in (0, player) for option in game.options()) else None
        return None

"""A file's `example`, played by the interpreter and told as a worked example."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from verifier.book.contents import Contents
from verifier.book.document import Box, Items, Paragraph
from verifier.book.english import English
from verifier.book.nouns import quoted, sentence, spaced
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.sight import ONLOOKER
from verifier.book.verbs import conjugated
from verifier.checks.examples import objection_to
from verifier.errors import RulesError, listed
from verifier.interpreter import words
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, RESUMES, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import PlayEvent, Playthrough
from verifier.interpreter.secrets import Visibility, hidden_by_default
from verifier.model import effects, ir
from verifier.model.game import Allowed, Example, Game, Illegal, Named, Play, StepKind
from verifier.model.values import misfit


class Narrator:
    """Says what happened, as far as one player may know."""

    def __init__(self, machine: Machine, english: English) -> None:
        self._machine, self._english, self._visibility = machine, english, Visibility(machine)

    def told(self, moment: Moment, instance: Instance, viewer: int) -> str:
        deed = self.deed(moment, instance, viewer)
        if not instance.player:
            return sentence(deed)
        deed = re.sub(r"\byour\b", "their", deed)
        verb = conjugated(deed)
        return sentence(f"Player {instance.player} {verb}" if verb else f"Player {instance.player}: {deed}")

    def deed(self, moment: Moment, instance: Instance, viewer: int) -> str:
        step, nouns = instance.step, self._english.nouns
        if not hidden_by_default(partial(self._visibility.sees_arguments, moment, viewer, instance)):
            return f"{spaced(step.name)}, in secret"
        if step.notes.label:
            return "".join(self._piece(part, moment, instance) for part in step.notes.label)
        pairs = [
            (p.local, nouns.value(v, p.local.type)) for p, v in zip(step.parameters, instance.arguments, strict=True)
        ]
        given = listed(text if len(pairs) == 1 else nouns.index(local, text) for local, text in pairs)
        return spaced(step.name) + (f"{'' if instance.player else ':'} {given}" if given else "")

    def _piece(self, part: str | ir.Expr, moment: Moment, instance: Instance) -> str:
        if isinstance(part, str):
            return part
        try:
            value = self._machine.evaluate(part, moment, bindings_of(instance))
        except Fault:
            return self._english.text((part,))
        return self._english.nouns.value(value, part.type, bare=True)


class WorkedExamples:
    """`contents` is that of the book, whose game may be of another size than `game`."""

    def __init__(self, game: Game, contents: Contents) -> None:
        self._machine = machine = Machine(game)
        self._english = English(machine)
        self._contents, self._figures = contents, Figures(machine, self._english)
        self._narrator = Narrator(machine, self._english)

    def box(self, example: Example, literal: bool) -> Box | None:
        """None if the example does not play as written, which only a draft can meet."""
        lines: list[Callable[[int], str | None]] = []
        try:
            start = self._machine.start()
            for given in example.givens:
                start = self._machine.run(start, given)
            game = Playthrough(self._machine, start)
            if not self._play(game, example, lines):
                return None
        except (Fault, RulesError):
            return None
        players = [instance.player for event in game.events for instance in event.choice if instance.player]
        viewer = players[0] if players else ONLOOKER
        told = [*(text for line in lines if (text := line(viewer))), *self._next(game)]
        own = " ".join(self._english.paragraphs(example.notes))
        # The first picture is more telling with the dice already thrown, but not with a deal half done.
        first, second, *_ = (*game.events, None, None)
        alone = first and second and first.choice[0].step is not second.choice[0].step
        if alone and first and first.after and first.choice[0].step.kind is StepKind.CHANCE:
            start = first.after if self._figures.only_adds(start, first.after, viewer) else start
        blocks = self._figures.change(example.title, start, game.moment, viewer)
        if own:
            blocks.insert(0, Paragraph(own, aside=" ".join(told) if literal else ""))
        elif told:
            blocks.insert(0, Items(tuple(map(Paragraph, told)), True) if len(told) > 10 else Paragraph(" ".join(told)))
        return Box("example", "Example", example.title, tuple(blocks))

    def _play(self, game: Playthrough, example: Example, lines: list[Callable[[int], str | None]]) -> bool:
        waiting: list[Named] = []
        for line in (*example.lines, None):
            if isinstance(line, Play):
                waiting += line.steps
                continue
            known = len(game.events)
            game.follow(waiting)
            waiting = []
            lines += [told for event in game.events[known:] for told in self._lines_for(event)]
            if isinstance(line, Illegal) and not line.by:
                if game.find(line.step):
                    return False
                lines.append(partial(self._refusal, game.copy(), line.step))
            elif isinstance(line, Allowed | Illegal):
                if game.stop or objection_to(game, line):
                    return False
            elif game.stop or (line and not self._machine.evaluate(line.condition, game.moment)):
                return False
        return True

    def _lines_for(self, event: PlayEvent) -> Iterator[Callable[[int], str]]:
        for instance in event.choice:
            worth_telling = instance.step.notes.label or instance.step.kind is not StepKind.RULE
            if worth_telling and (instance.player or not self._contents.is_omitted(instance.step)):
                yield partial(self._narrator.told, event.before, instance)

    def _refusal(self, game: Playthrough, named: Named, viewer: int) -> str | None:
        options = game.options()
        for step, arguments in named.arguments.items():
            if (
                step.phase.number == game.moment[PHASE]
                and (step.by or step.each)
                and not effects.reads_secret(arguments)
            ):
                player = options[0].player if options else 0
                try:
                    values = tuple(self._machine.evaluate(argument, game.moment) for argument in arguments)
                    if any(misfit(value, p.local.type) for value, p in zip(values, step.parameters, strict=True)):
                        return None
                except Fault:
                    return None
                deed = self._narrator.deed(game.moment, Instance(step, values, player), viewer)
                deed = spaced(step.name) if "," in deed and not values else deed
                if player and conjugated(deed):
                    return sentence(f"Player {player} may not {re.sub(r'(?<![a-z])your ', 'their ', deed)}")
                return sentence(f"not allowed now: {deed}")
        return None

    def _next(self, game: Playthrough) -> list[str]:
        if game.moment[PHASE] == OVER:
            return [sentence(words.outcome(game.moment))]
        if not game.events or game.moment[RESUMES]:
            return []
        head = self._machine.game.phases[game.moment[PHASE]].head
        players = {option.player for option in game.options()} - {0} or {
            value
            for local, value in zip(head.parameters, game.moment[ARGUMENTS:], strict=False)
            if self._english.nouns.is_player(local.type) and isinstance(value, int)
        }
        title = quoted(self._contents.title(head))
        if len(players) != 1 or game.menu.simultaneous:
            return [f"Next comes {title}."]
        alone = self._contents.begins_turn(head)
        return [
            f"It is Player {players.pop()}\u2019s turn." if alone else f"Player {players.pop()} goes on with {title}."
        ]

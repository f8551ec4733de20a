"""A game at the terminal, for people who share one keyboard."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable, Sequence

from verifier.checks import findings, telling
from verifier.checks.positions import finding_at
from verifier.cli.terminal import say
from verifier.errors import RulesError, listed
from verifier.explore.sample import LONGEST_GAME, pick
from verifier.interpreter import words
from verifier.interpreter.machine import bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.secrets import Eyes
from verifier.model.game import Named, StepKind
from verifier.report.pieces import told, wrapped
from verifier.report.seat import Seat
from verifier.syntax.text import normal

_LONGEST_MENU = 24
_CLEAR_SCREEN = "\x1b[2J\x1b[3J\x1b[H"
_HELP = """\
  2             take the choice with that number
  stack(3)      take a step by its name
  why stack(3)  why that step is not allowed now
  rules         what the rules say at this point
  table         look at the table again
  undo          take back the last choice
  play          the play so far, for --replay
  quit          stop"""
_AMBIGUOUS = {
    "open-choice": "The rules name nobody to choose here",
    "conflict": "The rules do not say which of these comes first",
    "contested": "The rules do not say who acts here",
}

Row = tuple[str, Sequence[Instance]]
"""A line of the menu, and the instances that it stands for."""


class _Quit(Exception):
    pass


class Session:
    def __init__(self, game: Playthrough, dice: random.Random, own_dice: bool, show_secrets: bool) -> None:
        self._game = game
        self._machine = machine = game.machine
        self._dice = dice
        self._own_dice = own_dice
        self._eyes = Eyes(machine)
        steps = [step for phase in machine.game.phases for step in phase.steps]
        self._secretive = not show_secrets and any(
            (machine.game.audiences, *(step.seen_by or step.each for step in steps))
        )
        self._watching = 0
        """Who is at the keyboard, if the game has secrets. 0 is everyone."""
        self._told: dict[int, int] = {}
        """For each watcher, how many of the events they have seen."""
        self._earlier: list[Playthrough] = []
        self._outcome_shown = False

    def welcome(self) -> None:
        game = self._machine.game
        say(f"{game.title}, for {game.players} player{'s' * (game.players > 1)}. Type a number to choose, or `help`.")
        self._print(wrapped(words.sentence(self._machine, game.notes["(game)"], self._game.config, {}), 0, 0))

    def recount(self) -> None:
        """Tells a replayed play. Whoever wrote it knows its secrets, so they are shown."""
        game = self._game
        self._print(told(telling.beats(self._machine, game.events, len(game.events)), 2))
        self._told = dict.fromkeys(range(self._machine.game.players + 1), len(game.events))
        self._print(["", "How things stand:"])
        self._print([row for line in telling.situation(self._machine, game.config) for row in wrapped(line, 2)])
        if options := [words.call(option) for option in game.options()]:
            more = [f"{len(options) - 12} more"] * (len(options) > 12)
            start = f"{_AMBIGUOUS[kind]} ({kind})" if (kind := finding_at(game)) else "Next"
            self._print(["", *wrapped(f"{start}: {listed(options[:12] + more, 'or')}", 0)])
        else:
            self._show_outcome()

    def run(self) -> None:
        try:
            while True:
                self._let_chance_play()
                self._hand_over()
                self._catch_up()
                self._decide()
        except (_Quit, EOFError, KeyboardInterrupt):
            say()
            self._show_play()

    @staticmethod
    def _print(lines: Iterable[str]) -> None:
        for line in lines:
            say(line)

    @property
    def _seat(self) -> Seat:
        return Seat(self._machine, self._eyes, self._watching if self._secretive else None)

    def _let_chance_play(self) -> None:
        game = self._game
        for _ in range(0 if self._own_dice else LONGEST_GAME):
            options = game.options()
            if not options or any(option.step.kind is not StepKind.CHANCE for option in options):
                return
            game.take(pick(options, self._dice))
            game.follow()

    def _hand_over(self) -> None:
        """Shows the last player what came of their move, and clears the screen for the next."""
        players = {option.player for option in self._game.options()}
        due = players.pop() if len(players) == 1 else 0
        if not self._secretive or due == self._watching or self._machine.game.players == 1:
            self._watching = due if self._secretive else 0
            return
        if self._watching:
            self._catch_up()
            if sys.stdin.isatty():
                input(f"\nPlayer {self._watching}, press Enter when you have seen enough. ")
                print(_CLEAR_SCREEN, end="")
        if due and sys.stdin.isatty():
            input(f"Pass the keyboard to Player {due}, and press Enter. ")
        self._watching = due

    def _catch_up(self) -> None:
        events = self._game.events
        self._print(self._seat.events(events[self._told.get(self._watching, 0) :][-200:]))
        self._told[self._watching] = len(events)

    def _show_outcome(self) -> None:
        game = self._game
        say()
        if game.stop and game.stop.fault:
            kind = (
                "The rules demand what cannot be done (impossible)"
                if game.stop.kind
                else "Play cannot be followed further"
            )
            say(f"{kind}: {game.stop.fault.message}, at {game.stop.fault.span}.")
        elif game.stop:
            say(f"The rules go round for ever (endless): {listed(map(words.call, game.stop.instances[:8]))}.")
        elif game.menu.phase:
            say("The game is not over, and the rules do not say what happens now (gap).")
            self._print(
                [row for line in findings.why_nothing_applies(self._machine, game.config) for row in wrapped(line, 0)]
            )
        else:
            say(f"The game is over. {words.outcome(game.config)}.")
        self._outcome_shown = True

    def _show_play(self) -> None:
        say(f'The play so far: --replay "{", ".join(self._game.written())}"')

    def _decide(self) -> None:
        """Asks until a step is taken or taken back."""
        options = sorted(self._game.options(), key=lambda option: (option.step.span.file, option.step.span.start))
        if options or not self._outcome_shown:
            self._print(["", *self._seat.table(self._game.config)])
        if not options:
            if not self._outcome_shown:
                self._show_outcome()
            if not sys.stdin.isatty() and not self._earlier:
                raise _Quit
        chosen: Sequence[Instance] | None = options
        while chosen is not None:
            chosen = self._ask(self._rows(chosen), whole=chosen is options, options=options)
            if chosen is not None and len(chosen) == 1:
                self._earlier.append(self._game.copy())
                self._game.take(chosen[0])
                self._game.follow()
                return

    def _rows(self, options: Sequence[Instance]) -> list[Row]:
        """One row for each option if they are few. Otherwise the step is chosen first, and then its arguments."""
        machine, config = self._machine, self._game.config
        several = len({option.player for option in options}) > 1

        def row(option: Instance) -> Row:
            return (f"{words.actor(option)}: " * several + words.label(machine, config, option), [option])

        steps = {option.step: [other for other in options if other.step is option.step] for option in options}
        if len(options) <= _LONGEST_MENU:
            return list(map(row, options))
        if len(steps) > 1:
            groups = steps.values()
            return [
                row(own[0]) if len(own) == 1 else (f"{own[0].step.name.replace('_', ' ')} ...", own) for own in groups
            ]
        step = options[0].step
        at = next(at for at in range(len(step.parameters)) if len({option.arguments[at] for option in options}) > 1)
        by_value: dict[object, list[Instance]] = {}
        for option in options:
            by_value.setdefault(option.arguments[at], []).append(option)
        local = step.parameters[at].local
        return [
            row(own[0])
            if len(own) == 1
            else (f"{step.name} with {local.name} {words.spoken(value, local.type)} ...", own)
            for value, own in by_value.items()
        ]

    def _ask(self, rows: list[Row], whole: bool, options: Sequence[Instance]) -> Sequence[Instance] | None:
        """The instances that are still in question after one answer, or None after an undo."""
        say()
        if not options:
            say("Type `undo`, `play` or `quit`.")
        elif kind := finding_at(self._game):
            say(f"{_AMBIGUOUS[kind]} ({kind}). Pick a way to go on:")
        else:
            say(f"{words.actor(options[0])}, in {words.standing(self._machine, self._game.config)}:")
        for number, (text, _) in enumerate(rows, 1):
            say(f"  {number:>{len(str(len(rows)))}}. {text}")
        if not whole:
            say("  0. back")
        while True:
            answer = input("> ").strip()
            if not sys.stdin.isatty():
                say(answer)
            word, _, rest = answer.partition(" ")
            if answer.isascii() and answer.isdigit() and len(answer) < 9 and 1 <= int(answer) <= len(rows):
                return rows[int(answer) - 1][1]
            if (answer == "0" and not whole) or (not answer and len(options) == 1):
                return options
            if not answer or answer.isdigit():
                say(f"Type a number from 1 to {len(rows)}, or `help`." if rows else "Type `undo`, `play` or `quit`.")
            elif word.lower() == "why":
                self._why(rest.removeprefix("can't I").removeprefix("not ").strip(" ?"))
            elif any(answer == option.step.name for option in options) or answer.lower() not in _COMMANDS:
                if chosen := self._by_name(answer, options):
                    return chosen
            elif self._command(answer.lower()):
                return None

    def _command(self, word: str) -> bool:
        """Carries it out, and tells whether the game has changed."""
        game = self._game
        match word:
            case "quit" | "q" | "exit":
                raise _Quit
            case "undo" | "u" if self._earlier:
                self._game, self._outcome_shown = self._earlier.pop(), False
                self._told = {who: min(count, len(self._game.events)) for who, count in self._told.items()}
                say("Taken back.")
                return True
            case "undo" | "u":
                say("There is nothing to take back.")
            case "table":
                self._print(self._seat.table(game.config))
            case "play" if self._secretive and game.options():
                say("The play would give secrets away. It is shown when you quit.")
            case "play":
                self._show_play()
            case "rules":
                phase, examples = game.menu.phase, {option.step: option for option in reversed(game.options())}
                said = [words.sentence(self._machine, phase.notes, game.config, {})] if phase else []
                for step in sorted(phase.steps if phase else (), key=lambda step: step.span.start):
                    bound = bindings_of(examples[step]) if sum(o.step is step for o in game.options()) == 1 else {}
                    sentence = words.sentence(self._machine, step.notes, game.config, bound)
                    said.append(f"{step.name}: {sentence or step.span.text}")
                self._print([row for line in said for row in wrapped(line, 2)])
            case _:
                say(_HELP)
        return False

    def _read(self, written: str) -> Named | None:
        try:
            play = self._machine.game.read_play(normal("input", written))
        except RulesError as error:
            say(f"{error.problems[0].message[0].upper()}{error.problems[0].message[1:]}. {error.problems[0].hint}")
            return None
        if len(play) != 1:
            say("Name one step, such as `why stack(3)`.")
        return play[0] if len(play) == 1 else None

    def _by_name(self, written: str, options: Sequence[Instance]) -> Sequence[Instance]:
        if own := [option for option in options if option.step.name == written]:
            return own
        if named := self._read(written):
            if instance := self._game.find(named):
                return [instance]
            self._refuse(named)
        return []

    def _why(self, written: str) -> None:
        if named := self._read(written):
            if self._game.find(named):
                say("You can: it is allowed.")
            else:
                self._refuse(named)

    def _refuse(self, named: Named) -> None:
        self._print(wrapped(f"`{named.span.text}` is not allowed: {self._game.why_not(named, self._secretive)}.", 0))


_COMMANDS = ("quit", "q", "exit", "undo", "u", "table", "play", "rules", "help", "h", "?")

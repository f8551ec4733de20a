"""A game at the terminal, for people who share one keyboard."""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Collection, Iterable, Sequence

from verifier.checks import near_misses
from verifier.cli.terminal import say
from verifier.errors import Code, RulesError, at_most, counted, listed
from verifier.explore.sample import LONGEST_GAME, pick
from verifier.interpreter import reasons, words
from verifier.interpreter.machine import bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.secrets import Visibility, has_secrets
from verifier.model.game import Named, Step
from verifier.odds.opponent import Opponent
from verifier.report import options as menus
from verifier.report import table, wording
from verifier.report.faults import play_for_a_shell
from verifier.report.layout import columns, told, wrapped
from verifier.report.seat import Seat
from verifier.results import narration
from verifier.results.positions import finding_at
from verifier.syntax.plays import readings_of_typed
from verifier.syntax.text import normal

_MOST_EVENTS = 200
_CLEAR_SCREEN = "\x1b[2J\x1b[3J\x1b[H"
_CANNOT = re.compile(r"^\s*(can['\u2019]?t I|not)\b", re.IGNORECASE)
_AMBIGUOUS = {
    "open-choice": "The rules name nobody to choose here",
    "conflict": "The rules do not say which of these comes first",
    "contested": "The rules do not say who acts here",
}


class _Quit(Exception):
    pass


class Session:
    def __init__(
        self, game: Playthrough, dice: random.Random, own_dice: bool, show_secrets: bool, computers: Collection[int]
    ) -> None:
        self._game = game
        self._machine = machine = game.machine
        self._dice = dice
        self._opponent = Opponent(machine, dice)
        self._people = [seat for seat in range(1, machine.game.players + 1) if seat not in computers]
        self._automatic = {*computers, *([] if own_dice else [0])}
        """Who is not asked. 0 is chance."""
        self._visibility = Visibility(machine)
        self._has_secrets = not show_secrets and has_secrets(machine.game)
        self._watching = 0
        """Who is at the keyboard, if the game has secrets. 0 is everyone."""
        self._told: dict[int, int] = {}
        """For each watcher, how many of the events they have seen."""
        self._earlier: list[Playthrough] = []
        self._introduced: set[str] = set()
        self._outcome_shown = False

    def welcome(self) -> None:
        game = self._machine.game
        say(f"{game.title}, for {counted(game.players, 'player')}. Type a number to choose, or `help`.")
        self._print(wrapped(words.sentence(self._machine, game.notes["(game)"], self._game.moment, {}), 0, 0))

    def recount(self) -> None:
        """Tells a replayed play. Whoever wrote it knows its secrets, so they are shown."""
        game = self._game
        self._print(told(narration.told_steps(self._machine, game.events, len(game.events)), 2))
        self._told = dict.fromkeys(range(self._machine.game.players + 1), len(game.events))
        self._print(["", "How things stand:"])
        self._print(
            [
                row
                for line in table.situation(narration.situation(self._machine, game.moment))
                for row in wrapped(line, 2)
            ]
        )
        if options := [words.call(option) for option in game.options()]:
            start = f"{_AMBIGUOUS[kind]} ({kind})" if (kind := finding_at(game)) else "Next"
            if game.menu.simultaneous:
                made = "".join(f"Player {pick.player} has picked {words.call(pick)}. " for pick in game.picks)
                start = f"{made}{start}, for Player {game.options()[0].player}"
            self._print(["", *wrapped(f"{start}: {listed(at_most(options, 13), 'or')}", 0)])
        else:
            self._show_outcome()

    def run(self) -> None:
        try:
            while True:
                self._let_others_play()
                self._hand_over()
                self._catch_up()
                self._decide()
        except (_Quit, EOFError, KeyboardInterrupt):
            say()
            if not self._play_is_secret() or self._agrees("The play so far would give secrets away. Show it? (yes/no)"):
                self._show_play()

    @staticmethod
    def _agrees(question: str) -> bool:
        try:
            answer = input(f"{question} ").strip()
        except (EOFError, KeyboardInterrupt):
            say()
            return False
        if not sys.stdin.isatty():
            say(answer)
        return answer.lower() in ("y", "yes")

    @staticmethod
    def _print(lines: Iterable[str]) -> None:
        for line in lines:
            say(line)

    @property
    def _keeps_secrets(self) -> bool:
        """Once play is over, everything is turned face up."""
        return self._has_secrets and bool(self._game.options())

    @property
    def _seat(self) -> Seat:
        return Seat(self._machine, self._visibility, self._watching if self._keeps_secrets else None)

    @property
    def _shared_seat(self) -> Seat:
        """What all the people at the keyboard may see."""
        return Seat(self._machine, self._visibility, self._people[0] if len(self._people) == 1 else 0)

    def _play_is_secret(self) -> bool:
        game, seat = self._game, self._shared_seat
        steps = ((event.before, instance) for event in game.events for instance in event.choice)
        return self._keeps_secrets and (bool(game.picks) or not all(seat.sees_arguments(*step) for step in steps))

    def _let_others_play(self) -> None:
        """Throws the dice and makes the computer's moves. Where the rules are ambiguous, people decide."""
        game = self._game
        for _ in range(LONGEST_GAME):
            options = game.options()
            if not options or finding_at(game) or options[0].player not in self._automatic:
                return
            by_chance = not options[0].player
            game.take(pick(options, self._dice) if by_chance else self._opponent.choose(game.moment, options))
            game.follow()

    def _hand_over(self) -> None:
        """Shows the last player what came of their move, and clears the screen for the next."""
        players = {option.player for option in self._game.options()}
        due = players.pop() if len(players) == 1 else 0
        if not self._keeps_secrets:
            due = 0
        elif len(self._people) < 2:
            due = min(self._people, default=0)
        elif due != self._watching:
            # Where no screen can be cleared, the last player is told when their turn comes again.
            if self._watching and sys.stdin.isatty():
                self._catch_up()
                input(f"\nPlayer {self._watching}, press Enter when you have seen enough. ")
                print(_CLEAR_SCREEN, end="")
            if due and sys.stdin.isatty():
                input(f"Pass the keyboard to Player {due}, and press Enter. ")
            elif due:
                say(f"\nThe keyboard goes to Player {due}.")
        self._watching = due

    def _catch_up(self) -> None:
        events = self._game.events
        seen = self._told.get(self._watching, 0) if self._watching else max(self._told.values(), default=0)
        if len(events) - seen > _MOST_EVENTS:
            say(f"   ... {len(events) - seen - _MOST_EVENTS:,} steps go by ...")
        news = events[seen:][-_MOST_EVENTS:]
        if self._has_secrets and self._people and not self._keeps_secrets:
            # Play is over, but people have yet to read how it went. Only its last choice is told face up.
            last = max((at for at, event in enumerate(news) if event.named), default=0)
            self._print(self._shared_seat.events(news[:last]))
            news = news[last:]
        self._print(self._seat.events(news))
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
                [
                    row
                    for line in wording.near_misses(near_misses.gap(self._machine, game.moment))
                    for row in wrapped(line, 0)
                ]
            )
        else:
            say(f"The game is over. {words.outcome(game.moment)}.")
        self._outcome_shown = True

    def _show_play(self) -> None:
        say(f"The play so far: --replay {play_for_a_shell(', '.join(self._game.written()))}")

    def _decide(self) -> None:
        """Asks until a step is taken or taken back."""
        options = sorted(self._game.options(), key=lambda option: _as_written(option.step))
        if options or not self._outcome_shown:
            say()
            if self._has_secrets and not options and self._machine.game.audiences:
                say("Everything is turned face up:")
            self._print(self._seat.table(self._game.moment))
        if not options:
            if not self._outcome_shown:
                self._show_outcome()
            if not self._earlier:
                raise _Quit
        chosen: Sequence[Instance] | None = options
        while chosen is not None:
            chosen = self._ask(
                menus.rows(self._machine, self._game.moment, chosen), whole=chosen is options, options=options
            )
            if chosen is not None and len(chosen) == 1:
                self._earlier.append(self._game.copy())
                self._game.take(chosen[0])
                self._game.follow()
                return

    def _ask(self, rows: list[menus.Row], whole: bool, options: Sequence[Instance]) -> Sequence[Instance] | None:
        """The instances that are still in question after one answer, or None after an undo."""
        say()
        if not options:
            say("Type `undo`, `play` or `quit`.")
        elif kind := finding_at(self._game):
            say(f"{_AMBIGUOUS[kind]} ({kind}). Pick a way to go on:")
        else:
            self._introduce()
            say(f"{words.actor(options[0])}, in {words.where_play_stands(self._machine, self._game.moment)}:")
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
                return rows[int(answer) - 1].options
            if (answer == "0" and not whole) or (not answer and len(options) == 1):
                return options
            if not answer or answer.isdigit():
                numbers = f"a number from 1 to {len(rows)}" if len(rows) > 1 else "1"
                say(f"Type {numbers}, or `help`." if rows else "Type `undo`, `play` or `quit`.")
            elif word.lower().rstrip("?") == "why":
                self._why(_CANNOT.sub("", rest).strip(" ?"))
            elif any(answer == option.step.name for option in options) or answer.lower() not in _COMMANDS:
                if chosen := self._by_name(answer, options):
                    return chosen
            elif self._command(answer.lower()):
                return None

    def _introduce(self) -> None:
        """Says the phase's first sentence, the first time that someone is asked there."""
        phase = self._game.menu.phase
        if phase and phase.head.name not in self._introduced:
            self._introduced.add(phase.head.name)
            for text in phase.notes.sentences[:1]:
                self._print(wrapped(words.fill(self._machine, text, self._game.moment, {}), 0, 0))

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
                self._print(self._seat.table(game.moment))
            case "play" if self._play_is_secret():
                say("The play would give secrets away. You can ask for it when you quit.")
            case "play":
                self._show_play()
            case "rules":
                phase, examples = game.menu.phase, {option.step: option for option in reversed(game.options())}
                said = [words.sentence(self._machine, phase.notes, game.moment, {})] if phase else []
                for step in self._steps():
                    bound = bindings_of(examples[step]) if sum(o.step is step for o in game.options()) == 1 else {}
                    sentence = words.sentence(self._machine, step.notes, game.moment, bound)
                    said.append(f"{step.name}: {sentence or step.span.text}")
                self._print([row for line in said for row in wrapped(line, 2)])
            case _:
                self._help()
        return False

    def _read(self, written: str) -> Named | None:
        problems = []
        for reading in readings_of_typed(written):
            try:
                play = self._machine.game.read_play(normal("input", reading))
            except RulesError as error:
                problems.append(error.problems[0])
                continue
            if len(play) != 1:
                say("Name one step at a time.")
            return play[0] if len(play) == 1 else None
        message, hint = problems[0].message, problems[0].hint
        if problems[0].code is Code.SYNTAX:  # Its hint is about rules files.
            hint = f"Type a number, or a step such as `{self._sample()}`."
        self._print(wrapped(f"{message[0].upper()}{message[1:]}. {hint}", 0, 0))
        return None

    def _by_name(self, written: str, options: Sequence[Instance]) -> Sequence[Instance]:
        if own := [option for option in options if option.step.name == written]:
            return own
        if shown := [option for option in options if written.lower().split() in self._as_shown(option)]:
            return shown
        if any(step.name == written and step.parameters for step in self._steps()):
            self._why(written)
        elif named := self._read(written):
            if instance := self._game.find(named):
                return [instance]
            self._refuse(named)
        return []

    def _as_shown(self, option: Instance) -> list[list[str]]:
        """The words of its line in the menu, and those of its arguments alone."""
        arguments = words.call(option).partition("(")[2][:-1]
        return [text.lower().split() for text in (words.label(self._machine, self._game.moment, option), arguments)]

    def _steps(self) -> list[Step]:
        """Those of the phase, as they stand in the file."""
        phase = self._game.menu.phase
        return sorted(phase.steps if phase else (), key=_as_written)

    def _why(self, written: str) -> None:
        """About one instance, one step, or every move that is not on offer."""
        game, options = self._game, self._game.options()
        steps = self._steps() if options and game.menu.is_position else []
        if not written:
            asked = [step for step in steps if step.by or step.each]
        elif not (asked := [step for step in steps if step.name == written and step.parameters]):
            if named := self._read(written):
                if game.find(named):
                    say("You can: it is allowed.")
                else:
                    self._refuse(named)
            return
        barred = [step for step in asked if all(option.step is not step for option in options)]
        for step in barred:
            reason = reasons.why_never(self._machine, game.moment, step, options[0].player, self._keeps_secrets)
            self._print(wrapped(f"`{step.name}` is not allowed: {reason}.", 0))
        if not asked:
            say("Nobody has a move to make now.")
        elif not barred:
            allowed = f"`{written}` is allowed." if written else "Every kind of move is allowed now."
            if any(option.arguments for option in options):
                allowed += f" Ask about one way to do it, as in `why {self._sample()}`."
            say(allowed)

    def _refuse(self, named: Named) -> None:
        self._print(
            wrapped(f"`{named.span.text}` is not allowed: {self._game.why_not(named, self._keeps_secrets)}.", 0)
        )

    def _sample(self) -> str:
        """A step to show in a hint."""
        options = self._game.options()
        return words.call(max(options, key=lambda option: bool(option.arguments))) if options else "STEP"

    def _help(self) -> None:
        entries = {
            "1": "take the choice with that number. If there is only one, Enter takes it",
            self._sample(): "take a step by its name",
            f"why {self._sample()}": "why a step is not allowed now. `why` alone asks about every move",
            "rules": "what the rules say at this point",
            "table": "look at the table again",
            "undo": "take back the last choice",
            "play": "the play so far, for --replay",
            "quit": "stop",
        }
        say(*columns(entries.items(), gap=2))


def _as_written(step: Step) -> tuple[str, int]:
    return step.span.file, step.span.start


_COMMANDS = ("quit", "q", "exit", "undo", "u", "table", "play", "rules", "help", "h", "?")

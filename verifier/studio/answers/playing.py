"""Playing in the studio. Each call comes with the whole play, and gets where the game then stands."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from verifier.book.nouns import capital, sentence
from verifier.errors import Code, mistake
from verifier.explore.sample import pick
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.secrets import UMPIRE
from verifier.model import effects
from verifier.model.game import StepKind
from verifier.odds.opponent import Opponent
from verifier.results.positions import finding_at
from verifier.studio.answers import refusals
from verifier.studio.answers.bookmarks import Bookmark, replayed
from verifier.studio.answers.desk import Desk
from verifier.studio.answers.pieces import Pieces
from verifier.studio.answers.table import table_of
from verifier.studio.messages.play import AskWhyNot, Move, Play, Refusal, Seating, Turn

WaitsFor = Literal["move", "throw", "computer", "chance", "handover", "nothing"]

_THROWS_AT_ONCE = 300
_EVENTS_TOLD = 60
_MOST_MOVES = 5_000
_HOLES = {
    "open-choice": "The rules name nobody to choose here",
    "conflict": "The rules do not say which of these comes first",
    "contested": "The rules do not say who acts here",
    "gap": "The game is not over, and the rules do not say what happens now",
    "endless": "The rules go round for ever",
    "impossible": "The rules demand what cannot be done",
    "beyond": "Play cannot be followed further",
}


def play(call: Play, desk: Desk) -> Turn:
    bookmark = Bookmark.unpacked(call.bookmark) if call.bookmark else Bookmark()
    if call.action == "undo" and bookmark.decisions:
        bookmark = bookmark.cut_to(bookmark.decisions[-1])
    sitting = _Sitting(call.seating, bookmark, call.viewer, desk)
    if call.action == "take":
        sitting.take(call.move)
    elif call.action == "go on":
        sitting.go_on()
    if call.action != "look":
        sitting.note = ""
    return sitting.turn()


def why_not(call: AskWhyNot, desk: Desk) -> list[Refusal]:
    return _Sitting(call.seating, Bookmark.unpacked(call.bookmark), call.viewer, desk).why_not(call.pieces)


class _Sitting:
    def __init__(self, seating: Seating, bookmark: Bookmark, viewer: int, desk: Desk) -> None:
        self._seating, self._desk = seating, desk
        self._table = table = table_of(desk.load(seating.setup).variants[0].game)
        self._viewer = viewer if UMPIRE <= viewer <= table.game.players else 0
        self._game, done, reason = replayed(table, bookmark.play)
        self._bookmark, self.note = bookmark, ""
        if done < len(bookmark.play):
            self._bookmark = bookmark.cut_to(done)
            why = "" if table.has_secrets and viewer != UMPIRE else f": {reason}"
            self.note = (
                f"The rules have changed, and step {done + 1} is no longer allowed{why}. Play goes on from there."
            )
        self._has_choices = any(step.by or step.each for phase in table.game.phases for step in phase.steps)
        self._throw_the_dice()

    def take(self, call: str) -> None:
        option = next((each for each in self._game.options() if words.call(each) == call), None)
        if option is None or self._waits_for() != "move":
            raise mistake(Code.PLAY, "that move is not on offer now", None, "Pick another.")
        self._decide(option)

    def go_on(self) -> None:
        game, waits_for = self._game, self._waits_for()
        if waits_for == "throw":
            self._decide(pick(game.options(), self._dice()))
        elif waits_for == "computer":
            opponent, dice = _opponent(self._table.machine)
            dice.setstate(self._dice().getstate())
            self._let_happen(opponent.choose(game.moment, game.options()))
            self._throw_the_dice()

    def turn(self) -> Turn:
        game, table, waits_for = self._game, self._table, self._waits_for()
        scene, pieces = table.scene(game.moment, self._viewer, self._before_the_last_move())
        hole, phase = finding_at(game) or "", game.menu.phase
        moves = self._moves(Pieces(pieces, self._table.game)) if waits_for == "move" else []
        asks_why = (waits_for == "move" and not hole) or hole == "gap"
        discreet = table.has_secrets and self._viewer != UMPIRE
        said = words.sentence(table.machine, phase.notes, game.moment, {}) if phase else ""
        if game.stop and game.stop.fault:
            said = "" if discreet else sentence(game.stop.fault.message)
        too_many = f"Only the first {_MOST_MOVES:,} moves are offered." * (len(game.options()) > _MOST_MOVES)
        return Turn(
            bookmark=replace(self._bookmark, play=tuple(game.written())).packed(),
            players=table.game.players,
            has_secrets=table.has_secrets,
            waits_for=waits_for,
            due=self._due(),
            headline=self._headline(hole, waits_for),
            sentence=said,
            hole=hole,
            note=self.note or too_many,
            is_cut_short=bool(self.note),
            winners=list(game.moment[WINNERS]) if game.moment[PHASE] == OVER else [],
            scene=scene,
            moves=moves,
            refusals=refusals.of_steps(table, game, discreet, self._desk.folder) if asks_why else [],
            log=[told for _, told in table.told(game.events[-_EVENTS_TOLD:], self._viewer)],
            can_undo=bool(self._bookmark.decisions),
        )

    def why_not(self, clicked: Sequence[int]) -> list[Refusal]:
        pieces = self._table.scene(self._game.moment, self._viewer)[1]
        if self._waits_for() != "move" or not all(0 <= piece < len(pieces) for piece in clicked):
            return []
        discreet = self._table.has_secrets and self._viewer != UMPIRE
        return refusals.of_click(
            self._table, self._game, Pieces(pieces, self._table.game), clicked, discreet, self._desk.folder
        )

    def _due(self) -> int:
        players = {option.player for option in self._game.options()}
        return players.pop() if len(players) == 1 else 0

    def _waits_for(self) -> WaitsFor:
        """Where the rules are ambiguous, people decide."""
        options, due = self._game.options(), self._due()
        if not options:
            return "nothing"
        if finding_at(self._game):
            return "move"
        if not due:
            steps = {option.step for option in options}
            is_open = not any(
                s.seen_by or effects.reads_secret((*(p.source for p in s.parameters), s.when)) for s in steps
            )
            if self._seating.own_dice and is_open:
                return "move"
            return "chance" if self._has_choices else "throw"
        if due in self._seating.computers:
            return "computer"
        return "handover" if self._table.has_secrets and self._viewer not in (due, UMPIRE) else "move"

    def _dice(self) -> random.Random:
        """The same at the same point of a game, so that taking a move back does not throw the dice again."""
        return random.Random(f"{self._bookmark.seed}/{len(self._game.events)}/{len(self._game.picks)}")

    def _decide(self, option: Instance) -> None:
        decisions = (*self._bookmark.decisions, len(self._game.written()))
        self._bookmark = replace(self._bookmark, decisions=decisions)
        self._let_happen(option)
        self._throw_the_dice()

    def _let_happen(self, option: Instance) -> None:
        self._game.take(option)
        self._game.follow()

    def _throw_the_dice(self) -> None:
        for _ in range(_THROWS_AT_ONCE):
            if self._waits_for() != "chance":
                return
            self._let_happen(pick(self._game.options(), self._dice()))

    def _before_the_last_move(self) -> Moment | None:
        moves = (e for e in reversed(self._game.events) if e.choice[0].player or (e.named and not self._has_choices))
        return next((event.before for event in moves), None)

    def _headline(self, hole: str, waits_for: WaitsFor) -> str:
        if hole:
            return _HOLES[hole]
        if waits_for == "nothing":
            return words.outcome(self._game.moment)
        return f"Player {self._due()} to move" if self._due() else "Chance decides"

    def _moves(self, pieces: Pieces) -> list[Move]:
        game, table = self._game, self._table
        options = sorted(game.options()[:_MOST_MOVES], key=lambda each: (each.step.span.file, each.step.span.start))
        several = len({option.player for option in options}) > 1
        moves = []
        for option in options:
            viewer = self._viewer if table.has_secrets else UMPIRE
            text = table.deed(game.moment, option, viewer)
            text = f"{words.actor(option)}: {text}" if several else capital(text)
            said = words.sentence(table.machine, option.step.notes, game.moment, bindings_of(option))
            parts = pieces.parts(option) if option.step.kind is not StepKind.CHANCE else []
            moves.append(Move(words.call(option), text, option.step.name, said, option.player, parts))
        return moves


@functools.lru_cache(maxsize=2)
def _opponent(machine: Machine) -> tuple[Opponent, random.Random]:
    """It is kept, since it compiles the game and learns from it before its first move."""
    dice = random.Random()
    return Opponent(machine, dice), dice

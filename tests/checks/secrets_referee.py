"""Which secrets a generated card game gives away, told from where its cards lie in every play.

It uses the interpreter to play, and nothing of how `check` looks for a leak or works out who sees what.
"""

from collections import defaultdict
from typing import NamedTuple

from tests.generated.secrets import PLAYERS, VIEWERS
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE
from verifier.interpreter.machine import Machine
from verifier.interpreter.rules import settle
from verifier.model.values import items_of

COPIES = {name for name in VIEWERS if name.startswith(("board", "notes"))}


class Truth(NamedTuple):
    leaking: set
    """The phases in which there is a leak."""
    showing: set
    """Those that break the claim."""


class Referee:
    def __init__(self, generated, game):
        self._generated, self._machine = generated, Machine(game)
        self._places = {place.name: place for place in words.places(self._machine) if not place.variable.internal}

    def truth(self):
        truth, moments = Truth(set(), set()), set(self._settled(self._machine.start()))
        for number, round_ in enumerate(self._generated.rounds):
            steps = [(m, move, after) for m in moments for move in self._moves(m) for after in self._after(m, (move,))]
            acts = [(before, move.arguments[0], after) for before, move, after in steps if move.step.name == "act"]
            if (
                self._offers_differ(moments)
                or self._asking_tells(round_, moments)
                or any(self._is_in_plain_view(round_, *act) for act in acts)
            ):
                truth.leaking.add(f"round{number}")
            if any(self._shows(round_, *act) for act in acts):
                truth.showing.add(f"round{number}")
            moments = {after for _, _, after in steps}
        return truth

    # ---- The four ways

    def _offers_differ(self, moments):
        offers = defaultdict(set)
        for moment in moments:
            moves = self._moves(moment)
            if player := moves[0].player:
                offers[player, self._view(moment, player)].add(frozenset(moves))
        return any(len(each) > 1 for each in offers.values())

    def _asking_tells(self, round_, moments):
        answers = defaultdict(set)
        for moment in moments if round_.asks else ():
            for player in PLAYERS:
                answers[player, self._view(moment, player)].add(0 in self._cards(moment, f"hand[{round_.asks}]"))
        return any(len(each) > 1 for each in answers.values())

    def _is_in_plain_view(self, round_, before, card, after):
        targets = [name for name in VIEWERS if card in self._cards(after, name) - self._cards(before, name)]
        return any(
            round_.watchers - VIEWERS[round_.source] - VIEWERS[target] - {round_.mover}
            for target in targets
            if not (target == "box" and round_.has_seen_by)
        )

    def _shows(self, round_, before, card, after):
        viewer, secret = self._generated.viewer, self._generated.secret
        if round_.mover == viewer and round_.source == secret:
            return True
        copies = (name for name in COPIES if card in self._cards(after, name) - self._cards(before, name))
        stays = round_.source == secret and round_.waits_first
        return (stays or card in self._cards(after, secret)) and viewer in round_.watchers.union(
            *map(VIEWERS.get, copies)
        )

    # ---- Playing

    def _moves(self, moment):
        return self._machine.menu(moment).moves

    def _settled(self, moment):
        return [position for position, _ in settle(self._machine, moment).positions]

    def _after(self, moment, choice):
        """The positions in the next phase, whatever is answered on the way."""
        for position in self._settled(self._machine.apply(moment, choice)):
            if position[PHASE] != OVER and self._machine.game.phases[position[PHASE]].head.within:
                for answer in self._machine.menu(position).choices():
                    yield from self._after(position, answer)
            else:
                yield position

    def _cards(self, moment, name):
        place = self._places[name]
        return frozenset(items_of(moment[place.slot], place.variable.type.kind))

    def _view(self, moment, player):
        cards = {name: self._cards(moment, name) for name in VIEWERS}
        seen = tuple(held if player in VIEWERS[name] else len(held) for name, held in cards.items())
        return seen, *(moment[place.slot] for name, place in self._places.items() if name not in VIEWERS)

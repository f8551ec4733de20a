"""Playing a written play, and writing one down.

A play names the moves and outcomes. It may name any rule as it happens, and must where the rules
fork. `write` and `Playthrough.follow` are mirror images: what one writes, the other retraces.
"""

from __future__ import annotations

import contextlib
import copy
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier import limits
from verifier.errors import Code, RulesError, listed, mistake
from verifier.interpreter import reasons, words
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import RuleGraph, Violation, failure
from verifier.model.game import FindingKind, Named
from verifier.syntax.text import normal


class PlayEvent(NamedTuple):
    """A choice or a rule that happened. `after` is None if its body could not be done."""

    choice: Choice
    before: Moment
    after: Moment | None
    named: bool


class Playthrough:
    """One game in progress. It rests at a position, at a fork between rules, or at a `stop`."""

    def __init__(self, machine: Machine, start: Moment | None = None) -> None:
        self.machine = machine
        self.events: list[PlayEvent] = []
        self.picks: Choice = ()
        """Where all pick at once, the picks made so far."""
        self.stop: Violation | None = None
        self.moment = start or machine.frame.blank
        try:
            self.moment = start or machine.start()
        except Fault as fault:
            self.stop = failure(self.moment, None, fault)

    def copy(self) -> Playthrough:
        other = copy.copy(self)
        other.events = list(self.events)
        return other

    @property
    def menu(self) -> Menu:
        return self.machine.menu(self.moment)

    def options(self) -> tuple[Instance, ...]:
        """What could be named next."""
        menu = self.menu
        if self.stop:
            return ()
        if menu.simultaneous:
            return list(menu.by_player.values())[len(self.picks)]
        return menu.moves + menu.rules

    def find(self, named: Named, among: Iterable[Instance] | None = None) -> Instance | None:
        for instance in self.options() if among is None else among:
            if (arguments := named.arguments.get(instance.step)) is not None:
                with contextlib.suppress(Fault):
                    if instance.arguments == tuple(self.machine.evaluate(a, self.moment) for a in arguments):
                        return instance
        return None

    def follow(self, play: Sequence[Named] = ()) -> None:
        """Plays these steps and the rules between and after them. Raises `RulesError` at one that is not allowed."""
        waiting = deque(play)
        self._follow_rules(waiting)
        while waiting:
            instance = self.find(waiting[0])
            if instance is None:
                raise self._refusal(waiting[0], len(play) - len(waiting) + 1)
            waiting.popleft()
            self.take(instance)
            self._follow_rules(waiting)

    def follow_written(self, play: Iterable[str]) -> None:
        """The same for steps as a play writes them, such as `stack(3)`."""
        self.follow(self.machine.game.read_play(normal("play", ", ".join(play))))

    def take(self, instance: Instance, named: bool = True) -> None:
        """Lets one of the options happen, and no rule after it."""
        choice, self.picks = (*self.picks, instance), ()
        if instance.step.each and len(choice) < len(self.menu.by_player):
            self.picks = choice
            return
        try:
            after = self.machine.apply(self.moment, choice)
        except Fault as fault:
            self.events.append(PlayEvent(choice, self.moment, None, named))
            self.stop = failure(self.moment, instance.step, fault, choice)
            return
        self.events.append(PlayEvent(choice, self.moment, after, named))
        self.moment = after

    def _follow_rules(self, waiting: deque[Named]) -> None:
        seen: dict[Moment, int] = {}
        graph = None
        while not self.stop:
            menu = self.menu
            if menu.faults:
                self.stop = failure(self.moment, *menu.faults[0])
            elif waiting and (rule := self.find(waiting[0], menu.rules)):
                waiting.popleft()
                seen.clear()
                self.take(rule)
            elif menu.is_position:
                return
            elif self.moment in seen:
                cycle = tuple(event.choice[0] for event in self.events[seen[self.moment] :])
                self.stop = Violation(FindingKind.ENDLESS, self.moment, tuple({i.step: None for i in cycle}), cycle)
            elif len(seen) > limits.RULES_IN_A_ROW:
                step = menu.rules[0].step
                self.stop = failure(self.moment, step, Fault("rules follow each other for too long", step.span, True))
            else:
                if not menu.forced:
                    graph = graph if graph and self.moment in graph.after else RuleGraph(self.machine, self.moment)
                    if graph.order_matters(self.moment):
                        return
                seen[self.moment] = len(self.events)
                self.take(menu.rules[0], named=False)

    def why_not(self, named: Named, discreet: bool = False) -> str:
        if self.stop:
            return f"play has stopped: {self.stop.fault.message if self.stop.fault else 'rules go round for ever'}"
        options = self.options()
        if not self.menu.is_position:
            return f"the rules fork here, so the play must first name {listed(map(_quoted, options[:6]), 'or')}"
        return reasons.why_not(self.machine, self.moment, named, options[0].player if options else 0, discreet)

    def _refusal(self, named: Named, number: int) -> RulesError:
        options = self.options()
        more = f", and {len(options) - 8} more" if len(options) > 8 else ""
        hint = f"What can happen there: {', '.join(map(_quoted, options[:8]))}{more}."
        message = f"step {number}, `{named.span.text}`, is not allowed: {self.why_not(named)}"
        return mistake(Code.PLAY, message, named.span, hint if options else "End the play before it.")

    def written(self) -> list[str]:
        """The play so far, as it would be replayed."""
        route = [RouteStep((), self.events[0].before if self.events else self.moment)]
        route += [RouteStep(event.choice, event.after) for event in self.events]
        return write(self.machine, route, exact=True) + [words.call(pick) for pick in self.picks]


def _quoted(instance: Instance) -> str:
    return f"`{words.call(instance)}`"


class RouteStep(NamedTuple):
    """A choice, and a moment that rules can reach after it: None if its body cannot be done.

    The first step of a route has no choice, and goes from the start.
    """

    choice: Choice
    to: Moment | None


def write(machine: Machine, route: Sequence[RouteStep], exact: bool = False) -> list[str]:
    """The play that goes along a route. If `exact`, the route lists every rule as a step of its own."""
    happenings: list[tuple[Moment, Instance]] = []
    moment: Moment | None = None
    for choice, to in route:
        if moment is not None:
            happenings += [(moment, instance) for instance in choice]
        if to is not None and not exact:
            after = machine.start() if moment is None else machine.apply(moment, choice)
            happenings += _rules_between(machine, after, to)
        moment = to

    play: list[str] = []
    graph = None
    for moment, instance in happenings[::-1]:
        menu = machine.menu(moment)
        # An unnamed rule must not be mistaken for the next step that is named.
        could_be_mistaken = not menu.moves and bool(play) and play[-1] in map(words.call, menu.rules)
        needed = bool(menu.moves) or instance != menu.rules[0] or could_be_mistaken
        if not needed and not menu.forced:
            graph = graph if graph and moment in graph.after else RuleGraph(machine, moment)
            needed = not graph.has_one_result(moment)
        if needed:
            play.append(words.call(instance))
    return play[::-1]


def _rules_between(machine: Machine, moment: Moment, to: Moment) -> list[tuple[Moment, Instance]]:
    path = []
    while moment != to and (forced := machine.menu(moment).forced):
        path.append((moment, forced[0]))
        moment = machine.apply(moment, forced)
    return path if moment == to else path + RuleGraph(machine, moment).path_to(to)

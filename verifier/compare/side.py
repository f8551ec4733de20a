"""One version of a game, seen only where it stands: at a real choice, at the end, or where play stops.

A step with no alternative runs silently, whatever its kind, and so do rules whose order does not matter.
"""

from __future__ import annotations

import enum
import math
import random
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from verifier import limits
from verifier.engines.choice import QuickestMachine
from verifier.explore.sample import choose
from verifier.interpreter.frame import Moment
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import RuleGraph
from verifier.model import types as ty
from verifier.model.game import Game, StepKind
from verifier.model.values import NONE, Value
from verifier.results.comparisons import NOBODY

_SHORT_RUN = 50
_REMEMBERED = 50_000


class Kind(enum.Enum):
    CHOICE = enum.auto()
    OVER = enum.auto()
    GAP = enum.auto()
    IMPOSSIBLE = enum.auto()
    ENDLESS = enum.auto()
    BEYOND = enum.auto()
    """Play cannot be followed further, so nothing is known."""


def neutral(value: Value, type_: ty.Type) -> Hashable:
    """A value in a form that does not depend on the order in which names and fields are declared."""
    if value is NONE:
        return None
    match ty.certain(type_):
        case ty.NamesType(members=members, dropped=dropped):
            return str((members + dropped)[value])
        case ty.BoolType():
            return ("bool", value)
        case ty.RecordType(fields=parts):
            return frozenset((name, neutral(part, field)) for part, (name, field) in zip(value, parts, strict=True))
        case ty.CollectionType(kind="list", item=item):
            return (_unordered((), item), tuple(neutral(each, item) for each in value))
        case ty.CollectionType(kind="pile", item=item):
            return (_unordered(value[0], item), tuple(neutral(each, item) for each in value[1]))
        case ty.CollectionType(item=item):
            return (_unordered(value, item), ())
    number: Hashable = value
    return number


def _unordered(items: tuple[Value, ...], type_: ty.Type) -> Hashable:
    return frozenset((neutral(item, type_), items.count(item)) for item in set(items))


class Options:
    """What a menu offers. Where all pick at once, an option is one pick of each."""

    def __init__(self, menu: Menu) -> None:
        self.menu = menu
        self.phase = 1 << menu.phase.head.number if menu.phase else 0
        self.too_many = menu.simultaneous and math.prod(map(len, menu.by_player.values())) > limits.VALUES
        self.choices: tuple[Choice, ...] = () if self.too_many else (*menu.choices(), *zip(menu.rules))
        self.only = self.choices[0] if len(self.choices) == 1 else None
        self.hidden = any(move.step.seen_by for move in menu.moves + menu.rules)

    def picks(self, number: int) -> Choice:
        """An option without the picks of those who had no alternative."""
        choice = self.choices[number]
        return choice if len(choice) == 1 else tuple(i for i in choice if len(self.menu.by_player[i.player]) > 1)

    @cached_property
    def actors(self) -> list[tuple[int, ...]]:
        """For each option, who takes it."""
        return [tuple(map(_actor, self.picks(number))) for number in range(len(self.choices))]

    @cached_property
    def arguments(self) -> list[Hashable]:
        return [tuple(map(_arguments, self.picks(number))) for number in range(len(self.choices))]

    @cached_property
    def by_name(self) -> dict[Hashable, int]:
        return {
            (self.actors[number], tuple(pick.step.name for pick in self.picks(number)), self.arguments[number]): number
            for number in range(len(self.choices))
        }

    @cached_property
    def chances(self) -> list[Fraction | None]:
        weights = [c[0].weight if c[0].step.kind is StepKind.CHANCE else 0 for c in self.choices]
        total = sum(weights)
        return [Fraction(weight, total) if weight else None for weight in weights]

    @cached_property
    def _numbers(self) -> dict[Choice, int]:
        return {choice: number for number, choice in enumerate(self.choices)}

    def at_random(self, dice: random.Random) -> int:
        return dice.randrange(len(self.choices)) if self.menu.rules else self._numbers[choose(self.menu, dice)]


def _actor(instance: Instance) -> int:
    return NOBODY if instance.step.kind is StepKind.RULE else instance.player


def _arguments(instance: Instance) -> Hashable:
    return tuple(neutral(v, p.local.type) for v, p in zip(instance.arguments, instance.step.parameters, strict=True))


_NONE = Options(Menu(None))


class Node:
    """It has options only if it is a choice. `edges` remembers where they lead."""

    __slots__ = ("edges", "fault", "kind", "moment", "options")

    def __init__(self, moment: Moment, kind: Kind, options: Options = _NONE, fault: Fault | None = None) -> None:
        self.moment, self.kind, self.options, self.fault = moment, kind, options, fault
        self.edges: list[Edge | None] = [None] * len(options.choices)


class Edge(NamedTuple):
    """Where an option leads, one bit for each phase that had a say in that, and how many steps it took."""

    to: Node
    phases: int
    steps: int


class Side:
    """If it `remembers`, each node is made once, so that the work on it is shared by all who pass it."""

    def __init__(self, game: Game, remembers: bool = True) -> None:
        self.game = game
        self.machine = QuickestMachine(game)
        self.nodes: dict[Moment, Node] = {}
        self._remembers = remembers
        self._options: dict[Menu, Options] = {}
        self._graph: RuleGraph | None = None

    def start(self, log: list[Choice] | None = None) -> Node:
        try:
            moment = self.machine.start()
        except Fault as fault:
            return _stopped(self.machine.frame.blank, fault)
        return self._onward(moment, None, 0, log).to

    def after(self, node: Node, number: int) -> Edge:
        edge = node.edges[number]
        if edge is None:
            edge = node.edges[number] = self._onward(node.moment, node.options.choices[number], node.options.phase)
        return edge

    def after_until(self, node: Node, number: int, known: Callable[[Moment], bool]) -> Edge:
        """The same, but it ends at a moment that is `known` to be a real choice, without working out its options."""
        return self._onward(node.moment, node.options.choices[number], 0, known=known)

    def passage(self, node: Node, number: int) -> list[tuple[Moment, Choice, Moment]]:
        """An option and all that follows it silently, each with the moments before and after it."""
        log: list[Choice] = []
        moments = [node.moment]

        def note(moment: Moment) -> bool:
            moments.append(moment)
            return False

        self._onward(node.moment, node.options.choices[number], 0, log, note)
        return list(zip(moments, log, moments[1:], strict=False))

    def retrace(self, numbers: Iterable[int]) -> tuple[Node, list[Choice], int]:
        """Where some options lead from the start, all that happens on the way, and how much of it before the last."""
        log: list[Choice] = []
        node, before_last = self.start(log), 0
        for number in numbers:
            before_last = len(log)
            node = self._onward(node.moment, node.options.choices[number], 0, log).to
        return node, log, before_last

    def choice_at(self, moment: Moment) -> Node:
        """The node at a moment that is known to be a real choice."""
        return self.nodes.get(moment) or Node(moment, Kind.CHOICE, self._options_at(moment))

    def _options_at(self, moment: Moment) -> Options:
        menu = self.machine.menu(moment)
        options = self._options.get(menu)
        if options is None:
            if len(self._options) > _REMEMBERED:
                self._options.clear()
            options = self._options[menu] = Options(menu)
        return options

    def _onward(
        self,
        moment: Moment,
        choice: Choice | None,
        phases: int,
        log: list[Choice] | None = None,
        known: Callable[[Moment], bool] | None = None,
    ) -> Edge:
        steps = 0
        seen: set[Moment] = set()
        while True:
            if choice:
                steps += 1
                if log is not None:
                    log.append(choice)
                try:
                    moment = self.machine.apply(moment, choice)
                except Fault as fault:
                    return Edge(_stopped(moment, fault), phases, steps)
            if known and known(moment):
                return Edge(Node(moment, Kind.CHOICE), phases, steps)
            options = self._options_at(moment)
            menu, choice = options.menu, options.only
            phases |= options.phase
            if choice is None and menu.rules and not menu.moves:
                graph = self._rules_from(moment)
                for other in graph.menus.values():
                    phases |= 1 << other.phase.head.number if other.phase else 0
                if len(graph.after) < len(graph.menus):
                    return Edge(Node(moment, Kind.BEYOND), phases, steps + limits.RULES_IN_A_ROW)
                choice = options.choices[0] if graph.has_one_result(moment) else None
            if choice is None:
                return Edge(self._node(moment, options), phases, steps)
            if steps > _SHORT_RUN:
                if moment in seen or steps > limits.RULES_IN_A_ROW:
                    return Edge(Node(moment, Kind.ENDLESS if moment in seen else Kind.BEYOND), phases, steps)
                seen.add(moment)

    def _rules_from(self, moment: Moment) -> RuleGraph:
        graph = self._graph
        if not (graph and moment in graph.after and len(graph.after) == len(graph.menus)):
            graph = self._graph = RuleGraph(self.machine, moment)
        return graph

    def _node(self, moment: Moment, options: Options) -> Node:
        if self._remembers and (known := self.nodes.get(moment)):
            return known
        menu = options.menu
        if menu.faults:
            node = _stopped(moment, menu.faults[0][1])
        elif options.choices:
            node = Node(moment, Kind.CHOICE, options)
        else:
            node = Node(moment, Kind.BEYOND if options.too_many else Kind.GAP if menu.phase else Kind.OVER)
        if self._remembers:
            self.nodes[moment] = node
        return node


def _stopped(moment: Moment, fault: Fault) -> Node:
    return Node(moment, Kind.BEYOND if fault.beyond else Kind.IMPOSSIBLE, fault=fault)

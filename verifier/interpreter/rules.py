"""Following rules, in every order in which they could happen, until a position is reached."""

from __future__ import annotations

import graphlib
import itertools
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from verifier import limits
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance, Menu
from verifier.interpreter.operations import Fault, TooManyRules
from verifier.model.game import FindingKind, Game, Step

_SHORT_RUN = 50
_ENDLESS, _UNKNOWN = "endless", "unknown"


class Violation(NamedTuple):
    """Something that goes wrong at the moment `at`. With no `kind`, play has only gone beyond what can be checked."""

    kind: FindingKind | None
    at: Moment
    steps: tuple[Step, ...]
    instances: tuple[Instance, ...] = ()
    fault: Fault | None = None
    grown: Moment | None = None
    """If rules go round for ever while counters grow, the moment after one round."""

    def sites(self, game: Game) -> set[str]:
        """The steps and phases that an `accept` could name to mean it."""
        found = set[str]().union(*(step.sites for step in self.steps))
        return found if self.at[PHASE] == OVER else found | game.phases[self.at[PHASE]].head.sites

    def identity(self, game: Game) -> Hashable:
        """What makes two violations one fault: the same place in the file, the same steps, or the same phase.

        They are two if an `accept` means only one of them.
        """
        labels = frozenset(step.label for step in self.steps)
        accepts = tuple(each for each in game.accepts if each.kind is self.kind and each.sites <= self.sites(game))
        return self.kind, accepts, (self.fault.span, labels) if self.fault else labels or self.at[PHASE]

    @property
    def stops(self) -> bool:
        return self.kind in (None, FindingKind.GAP, FindingKind.IMPOSSIBLE, FindingKind.ENDLESS)


def failure(at: Moment, step: Step | None, fault: Fault, instances: tuple[Instance, ...] = ()) -> Violation:
    """`instances` are those whose body failed; there are none if a `when` did."""
    if instances and instances[0].step.each and fault.blamed:
        step, instances = fault.blamed.step, (fault.blamed,)
    return Violation(None if fault.beyond else FindingKind.IMPOSSIBLE, at, (step,) if step else (), instances, fault)


MomentWithMenu = tuple[Moment, Menu]


class Settled(NamedTuple):
    positions: Sequence[MomentWithMenu]
    passed: Sequence[MomentWithMenu]
    """The moments on the way, at which a rule could happen or a `when` failed."""
    violations: Sequence[Violation]


def settle(machine: Machine, start: Moment) -> Settled:
    """Where rules take the game from here. Nearly always that is a short run with no fork."""
    passed: list[MomentWithMenu] = []
    moment, menu = start, machine.menu(start)
    try:
        while menu.forced and len(passed) < _SHORT_RUN:
            passed.append((moment, menu))
            moment = machine.apply(moment, menu.forced)
            menu = machine.menu(moment)
    except Fault:
        pass
    if menu.rules or menu.faults:
        return RuleGraph(machine, start).settled()
    return Settled(((moment, menu),), passed, ())


class RuleGraph:
    """Every moment that rules alone can reach from `start`, nearest first."""

    def __init__(self, machine: Machine, start: Moment) -> None:
        self.start = start
        self.menus: dict[Moment, Menu] = {start: machine.menu(start)}
        self.after: dict[Moment, dict[Instance, Moment | Fault]] = {}
        self._came_by: dict[Moment, tuple[Moment, Instance]] = {}
        waiting, followed = deque([start]), 0
        while waiting and followed <= limits.RULES_IN_A_ROW:
            moment = waiting.popleft()
            results = self.after[moment] = {}
            for rule in self.menus[moment].rules:
                followed += 1
                try:
                    results[rule] = result = machine.apply(moment, (rule,))
                except Fault as fault:
                    results[rule] = fault
                    continue
                if result not in self.menus:
                    self.menus[result] = machine.menu(result)
                    self._came_by[result] = (moment, rule)
                    waiting.append(result)
        for moment in waiting:
            if not self.menus[moment].rules:
                self.after[moment] = {}

    def path_to(self, moment: Moment) -> list[tuple[Moment, Instance]]:
        """The fewest rules that lead there, each with the moment at which it happens."""
        path = []
        while moment != self.start:
            path.append(self._came_by[moment])
            moment = path[-1][0]
        return path[::-1]

    def settled(self) -> Settled:
        moments = self.menus.items()
        positions = [moment for moment in moments if moment[1].is_position]
        passed = [moment for moment in moments if moment[1].rules or moment[1].faults]
        return Settled(positions, passed, [*self._stops(), *self._cycles(), *self._forks()])

    def has_one_result(self, moment: Moment) -> bool:
        return len(self._results[moment]) == 1

    def order_matters(self, moment: Moment) -> bool:
        """Does it make a difference which of the rules here happens first?"""
        return len({self._compared(result) for result in self.after[moment].values()}) > 1

    def _children(self, moment: Moment) -> list[Moment]:
        return [result for result in self.after.get(moment, {}).values() if not isinstance(result, Fault)]

    @cached_property
    def _components(self) -> list[list[Moment]]:
        """The strongly connected components of the moments. Each comes after all those that it leads to."""
        children = {moment: self._children(moment) for moment in self.menus}
        try:
            return [[moment] for moment in graphlib.TopologicalSorter(children).static_order()]
        except graphlib.CycleError:
            import networkx as nx  # Slow to import, and `play` seldom needs it.

            groups = nx.condensation(nx.DiGraph(children))
            nearness = {moment: at for at, moment in enumerate(self.menus)}
            members = (groups.nodes[group]["members"] for group in nx.topological_sort(groups))
            return [sorted(group, key=nearness.__getitem__) for group in members][::-1]

    def _is_cycle(self, group: list[Moment]) -> bool:
        return len(group) > 1 or group[0] in self._children(group[0])

    @cached_property
    def _results(self) -> dict[Moment, frozenset[Hashable]]:
        """For each moment, all that can come of it: positions, and the ways in which play stops."""
        results: dict[Moment, frozenset[Hashable]] = {}
        for group in self._components:
            own: set[Hashable] = {_ENDLESS} if self._is_cycle(group) else set()
            for moment in group:
                menu = self.menus[moment]
                own.update(_stop(fault) for _, fault in menu.faults)
                own.update(_stop(result) for result in self.after.get(moment, {}).values() if isinstance(result, Fault))
                if menu.is_position:
                    own.add(moment)
                if moment not in self.after:
                    own.add(_UNKNOWN)
            later = {results[child] for moment in group for child in self._children(moment) if child in results}
            # Along a chain of rules, all the moments share one set.
            shared = later.pop() if len(later) == 1 and not own else frozenset(own.union(*later))
            results |= dict.fromkeys(group, shared)
        return results

    def _compared(self, result: Moment | Fault) -> frozenset[Hashable]:
        """All that can come of a rule's result, with finished games told apart by their winners alone."""
        if isinstance(result, Fault):
            return frozenset([_stop(result)])
        return frozenset(
            (OVER, end[WINNERS]) if isinstance(end, tuple) and end[PHASE] == OVER else end
            for end in self._results[result]
        )

    def _stops(self) -> Iterator[Violation]:
        for moment, menu in self.menus.items():
            yield from (failure(moment, step, fault) for step, fault in menu.faults)
            for rule, result in self.after.get(moment, {}).items():
                if isinstance(result, Fault):
                    yield failure(moment, rule.step, result, (rule,))
        for moment in itertools.islice((moment for moment in self.menus if moment not in self.after), 1):
            step = self.menus[moment].rules[0].step
            message = f"more than {limits.RULES_IN_A_ROW:,} rules follow each other, counting every order"
            yield failure(self.start, step, TooManyRules(message, step.span, beyond=True))

    def _cycles(self) -> Iterator[Violation]:
        for group in filter(self._is_cycle, self._components):
            inside = set(group)
            rules = {rule: None for moment in group for rule, result in self.after[moment].items() if result in inside}
            yield Violation(FindingKind.ENDLESS, group[0], tuple({rule.step: None for rule in rules}), tuple(rules))

    def _forks(self) -> Iterator[Violation]:
        reported: set[tuple[Step, Step]] = set()
        for moment, results in self.after.items():
            if len(results) < 2 or len(self._compared(moment)) < 2:
                continue
            by_step = [list(rules) for _, rules in itertools.groupby(results, key=lambda rule: rule.step)]
            for ours, theirs in itertools.combinations_with_replacement(by_step, 2):
                steps = (ours[0].step, theirs[0].step)
                pairs = itertools.combinations(ours, 2) if ours is theirs else itertools.product(ours, theirs)
                if steps not in reported and (pair := next((p for p in pairs if self._differ(moment, *p)), None)):
                    reported.add(steps)
                    kind = FindingKind.OPEN_CHOICE if ours is theirs else FindingKind.CONFLICT
                    yield Violation(kind, moment, tuple(dict.fromkeys(steps)), pair)

    def _differ(self, moment: Moment, a: Instance, b: Instance) -> bool:
        one_way, other_way = self._compared(self.in_turn(moment, a, b)), self._compared(self.in_turn(moment, b, a))
        return one_way != other_way and _UNKNOWN not in one_way | other_way

    def in_turn(self, moment: Moment, first: Instance, second: Instance) -> Moment | Fault:
        """What comes of the first rule, and then of the second if it still applies."""
        between = self.after[moment][first]
        if not isinstance(between, Fault):
            for rule, result in self.after.get(between, {}).items():
                if rule.step.label == second.step.label and rule.arguments == second.arguments:
                    return result
        return between


def _stop(fault: Fault) -> Hashable:
    return _UNKNOWN if fault.beyond else fault.span

"""Whether two versions agree at one moment, and which of their options belong together.

They must agree on who acts, the state that both have and who sees it, the options, their chances, and the winners.
Options pair up by name and arguments, and the rest among themselves by the state that they lead to. Where that
leaves several ways to pair them, the likeliest is guessed, and `refuted` holds the guesses that proved wrong.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

from verifier.compare.fingerprint import Fingerprints
from verifier.compare.overlap import Overlap, Shared
from verifier.compare.side import Kind, Node, Options, Side
from verifier.interpreter import words
from verifier.interpreter.frame import WINNERS, Moment
from verifier.interpreter.operations import Fault
from verifier.interpreter.secrets import Visibility

Pair = tuple[Node, Node | Moment]
"""Where both stand. While they are in step in a phase that both have, theirs is given by its own slots alone."""

Link = tuple[int, int]
"""An option of ours and the one of theirs that goes with it, by number."""


class Match(NamedTuple):
    """How two nodes go together. If they do not `agree`, `ours` and `theirs` are the options that are to blame."""

    agree: bool
    links: Sequence[Link] = ()
    ours: Sequence[int] = ()
    theirs: Sequence[int] = ()
    guessed: bool = False
    unknown: bool = False
    """Whether some play from here cannot be followed."""


_APART, _ENDED, _UNKNOWN = Match(False), Match(True), Match(True, unknown=True)


class Comparison:
    def __init__(self, ours: Side, theirs: Side, prints: Fingerprints | None = None) -> None:
        self.ours, self.theirs = ours, theirs
        self.overlap = Overlap(ours, theirs, prints or Fingerprints())
        self.refuted: set[Hashable] = set()
        self.work = 0
        """Steps taken by either side, counted as if nothing were remembered."""
        self.their_work = 0
        self._changed = self.overlap.changed
        self._one_to_one: dict[int, Match] = {}
        self._by_name: dict[tuple[Options, Options], Match] = {}

    def start(self, ours: Node | None = None) -> Pair:
        return self._pair(ours or self.ours.start(), self.theirs.start())

    def follow(self, pair: Pair, link: Link) -> Pair:
        ours, theirs = pair
        to, phases, steps = ours.edges[link[0]] or self.ours.after(ours, link[0])
        self.work += steps
        if isinstance(theirs, tuple):
            if not phases & self._changed:
                return to, theirs
            theirs = self.theirs.choice_at(self.overlap.theirs(ours.moment, theirs))
        if to.options.menu.moves and not to.options.phase & self._changed:
            # Once in step with ours, theirs has the same menu, and working out a menu is most of the cost of a step.
            edge = self.theirs.after_until(theirs, link[1], partial(self.overlap.in_step, to.moment))
        else:
            edge = self.theirs.after(theirs, link[1])
        self.work += edge.steps
        self.their_work += edge.steps
        return self._pair(to, edge.to)

    def _pair(self, ours: Node, theirs: Node) -> Pair:
        if (
            ours.kind is theirs.kind is Kind.CHOICE
            and not ours.options.phase & self._changed
            and self.overlap.in_step(ours.moment, theirs.moment)
        ):
            return ours, self.overlap.their_own(theirs.moment)
        return ours, theirs

    def match(self, pair: Pair) -> Match:
        ours, theirs = pair
        if ours.kind is Kind.BEYOND:
            return _UNKNOWN
        if isinstance(theirs, tuple):
            count = len(ours.edges)
            if count not in self._one_to_one:
                self._one_to_one[count] = Match(True, [(number, number) for number in range(count)])
            return self._one_to_one[count]
        if theirs.kind is Kind.BEYOND:
            return _UNKNOWN
        if self._look(0, ours) != self._look(1, theirs):
            return _APART
        if ours.kind is not Kind.CHOICE:
            return _ENDED
        named = self.named(ours.options, theirs.options)
        if not named.agree:
            return named
        try:
            if self.seen_otherwise(ours, theirs):
                return _APART
            match = self._rest(ours, theirs, named) if named.ours else named
            return Match(False, match.links) if self.shown_otherwise(ours, theirs, match.links) else match
        except Fault:
            return _UNKNOWN  # A `seen by` passes an `open` bound.

    def _look(self, side: int, node: Node) -> Hashable:
        """Where play stops at a fault, it does not matter how far it got."""
        if node.kind in (Kind.CHOICE, Kind.OVER):
            return node.kind, self.overlap.state(side, node.moment), node.moment[WINNERS]
        return node.kind

    def named(self, ours: Options, theirs: Options) -> Match:
        """The links by name and arguments, and the options that are left over."""
        if (known := self._by_name.get((ours, theirs))) is None:
            if len(self._by_name) > 50_000:
                self._by_name.clear()
            links = [(number, theirs.by_name[name]) for name, number in ours.by_name.items() if name in theirs.by_name]
            left = [number for name, number in ours.by_name.items() if name not in theirs.by_name]
            right = [number for name, number in theirs.by_name.items() if name not in ours.by_name]
            agree = {ours.actors[n] for n in left} == {theirs.actors[n] for n in right} and all(
                ours.chances[a] == theirs.chances[b] for a, b in links
            )
            known = self._by_name[ours, theirs] = Match(agree, links, left, right)
        return known

    def _rest(self, ours: Node, theirs: Node, named: Match) -> Match:
        ahead = (
            {number: self.ours.after(ours, number) for number in named.ours},
            {number: self.theirs.after(theirs, number) for number in named.theirs},
        )
        self.work += sum(edge.steps for edges in ahead for edge in edges.values())
        if any(edge.to.kind is Kind.BEYOND for edges in ahead for edge in edges.values()):
            return Match(True, named.links, unknown=True)
        groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, node in enumerate((ours, theirs)):
            for number, edge in ahead[side].items():
                groups[node.options.actors[number], self._look(side, edge.to)][side].append(number)

        def unlikelihood(link: Link) -> tuple[bool, bool]:
            a, b = ahead[0][link[0]].to, ahead[1][link[1]].to
            here = a.kind is not Kind.CHOICE or (
                words.where_play_stands(self.ours.machine, a.moment)
                == words.where_play_stands(self.theirs.machine, b.moment)
            )
            return not here, ours.options.arguments[link[0]] != theirs.options.arguments[link[1]]

        links, alone, guessed = list(named.links), (list[int](), list[int]()), False
        for left, right in groups.values():
            possible = [(a, b) for a in left for b in right]
            if len(possible) > 1:
                guessed = True
                self.work += len(possible)
                if self.refuted:
                    possible = [p for p in possible if not self._refuted(ahead[0][p[0]].to, ahead[1][p[1]].to)]
                possible.sort(key=unlikelihood)
            if left and ours.options.chances[left[0]]:
                found = _share_out(possible, _chances(ours.options, left), _chances(theirs.options, right))
            else:
                found = _cover(possible)
            links += found
            for side, numbers in enumerate((left, right)):
                alone[side].extend(sorted(set(numbers) - {link[side] for link in found}))
        return Match(not any(alone), links, *alone, guessed=guessed)

    def _refuted(self, ours: Node, theirs: Node) -> bool:
        return identity(self._pair(ours, theirs)) in self.refuted

    # ---- Who sees what

    @cached_property
    def _visibility(self) -> tuple[Visibility, Visibility]:
        return Visibility(self.ours.machine), Visibility(self.theirs.machine)

    def _players(self, side: int) -> range:
        return range(1, (self.theirs if side else self.ours).game.players + 1)

    def viewers(self, side: int, node: Node, shared: Shared) -> tuple[int, ...]:
        sees, place = self._visibility[side].sees, shared[side]
        players = self._players(side)
        return tuple(p for p in players if _is_seen(partial(sees, node.moment, p, place.variable, place.key)))

    def onlookers(self, side: int, node: Node, number: int) -> list[tuple[int, ...]]:
        """For each pick of an option, the players who see its arguments."""
        sees, players = self._visibility[side].sees_arguments, self._players(side)
        return [
            tuple(p for p in players if not pick.arguments or _is_seen(partial(sees, node.moment, p, pick)))
            for pick in node.options.picks(number)
        ]

    def seen_otherwise(self, ours: Node, theirs: Node) -> list[Shared]:
        return [p for p in self.overlap.secrets if self.viewers(0, ours, p) != self.viewers(1, theirs, p)]

    def shown_otherwise(self, ours: Node, theirs: Node, links: Sequence[Link]) -> list[Link]:
        if not (ours.options.hidden or theirs.options.hidden):
            return []
        return [(a, b) for a, b in links if self.onlookers(0, ours, a) != self.onlookers(1, theirs, b)]


def _is_seen(question: Callable[[], bool]) -> bool:
    """Where a `seen by` has an error, nobody sees. Past an `open` bound nobody can tell, and the `Fault` is raised."""
    try:
        return question()
    except Fault as fault:
        if fault.beyond:
            raise
        return False


def identity(pair: Pair) -> Hashable:
    """Equal for two pairs at the same moments, even if their sides do not remember their nodes."""
    ours, theirs = pair
    return ours.moment, ours.kind, theirs if isinstance(theirs, tuple) else (theirs.moment, theirs.kind)


def _chances(options: Options, numbers: Sequence[int]) -> dict[int, Fraction]:
    return {number: options.chances[number] or Fraction(0) for number in numbers}


def _cover(possible: Sequence[Link]) -> list[Link]:
    """The likeliest link of each option. Several options may go with one."""
    backwards = possible[::-1]
    return sorted({*{link[0]: link for link in backwards}.values(), *{link[1]: link for link in backwards}.values()})


def _share_out(possible: Sequence[Link], ours: dict[int, Fraction], theirs: dict[int, Fraction]) -> list[Link]:
    """Links over which the chance of each outcome can be spread so that both sides add up, or none."""
    if sum(ours.values()) != sum(theirs.values()):
        return []
    left, right, found = dict(ours), dict(theirs), []
    for a, b in possible:
        if amount := min(left[a], right[b]):
            left[a] -= amount
            right[b] -= amount
            found.append((a, b))
    if not any(left.values()):
        return found
    import networkx as nx  # Slow to import, and needed only after a wrong guess.

    scale = math.lcm(*(chance.denominator for chance in (*ours.values(), *theirs.values())))
    network: nx.DiGraph[Hashable] = nx.DiGraph()
    # Whole numbers name the nodes, since the order of a set of strings would change from run to run.
    network.add_edges_from((-1, 2 * a, {"capacity": int(chance * scale)}) for a, chance in ours.items())
    network.add_edges_from((2 * b + 1, -2, {"capacity": int(chance * scale)}) for b, chance in theirs.items())
    network.add_edges_from((2 * a, 2 * b + 1) for a, b in possible)
    total, flow = nx.maximum_flow(network, -1, -2)
    return [(a, b) for a, b in possible if flow[2 * a][2 * b + 1]] if total == sum(ours.values()) * scale else []

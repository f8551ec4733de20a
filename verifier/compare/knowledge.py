"""Whether the players of two versions that go alike also know the same, and can bring about the same.

Search pairs options as an umpire would, who sees every secret and every pick. So it takes opening one door for the
same as opening two: either can win or lose. Here a player's positions are grouped by how they look in both versions.
Within a group, each option must do what some option of the other version does, in all its positions; and whatever
the player sees on the way must tell the same about where play was and went. By induction, the same is then known
after every play. It can doubt versions that are the same, as it forgets what a player has learnt earlier.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from verifier.compare.pairing import Comparison, Link, Pair
from verifier.compare.side import Kind, Node
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, RESUMES, Moment
from verifier.interpreter.menu import Choice, Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.secrets import Visibility
from verifier.results.extents import SecrecyDoubt


class _Edge(NamedTuple):
    """A link from one pair to the next. `chance` is 0 for a move, and None if it is not known."""

    ends: tuple[Pair, Pair]
    nodes: tuple[Node, Node]
    link: Link
    chance: Fraction | None

    def picks(self, side: int) -> Choice:
        return self.nodes[side].options.picks(self.link[side])


def doubt(comparison: Comparison, pairs: Sequence[Pair]) -> SecrecyDoubt | None:
    """What may differ for the players, though all these pairs agree and lead only to each other."""
    try:
        return _Knowledge(comparison, pairs).doubt()
    except Fault:
        return SecrecyDoubt("seen by")


class _Knowledge:
    def __init__(self, comparison: Comparison, pairs: Sequence[Pair]) -> None:
        self._comparison, self._overlap = comparison, comparison.overlap
        self._sides = (comparison.ours, comparison.theirs)
        self._visibility = [Visibility(side.machine) for side in self._sides]
        self._has_secrets = any(side.game.audiences for side in self._sides)
        self._all = set(pairs)
        self._pairs = [pair for pair in pairs if pair[0].kind is Kind.CHOICE]

    def doubt(self) -> SecrecyDoubt | None:
        touched = [pair for pair in self._pairs if self._is_touched(pair)]
        for player in range(1, self._sides[0].game.players + 1):
            for group in self._groups(touched, player):
                edges = [edge for pair in group for edge in self._edges(pair)]
                if not edges or not all(edge.ends[1] in self._all for edge in edges):
                    return SecrecyDoubt("pairing")
                if edge := _other_power(edges, player):
                    return SecrecyDoubt("choice", player, tuple(map(words.call, edge.picks(0))))
                if self._has_secrets and (edge := self._other_news(edges, player)):
                    return SecrecyDoubt("knowledge", player, tuple(map(words.call, edge.picks(0))))
        return None

    def _is_touched(self, pair: Pair) -> bool:
        """Elsewhere, both take the very same steps and show the very same."""
        ours, theirs = pair
        if not self._has_secrets:
            return not isinstance(theirs, tuple) and ours.options.menu.simultaneous
        if self._overlap.own_secrets:
            return True
        links = self._comparison.match(pair).links
        if isinstance(theirs, tuple):
            links = [link for link in links if self._sides[0].after(ours, link[0]).phases & self._overlap.changed]
            if not links:
                return False
        node = self._sides[1].choice_at(self._their_moment(pair))
        mirrored = self._overlap.one_table and self._overlap.in_step(ours.moment, node.moment)
        return not (mirrored and all(self._is_mirrored(ours, node, link) for link in links))

    def _is_mirrored(self, ours: Node, theirs: Node, link: Link) -> bool:
        """Whether both take steps of the same names, which the same players see, through the same moments."""
        in_step = self._overlap.in_step
        passages = self._sides[0].passage(ours, link[0]), self._sides[1].passage(theirs, link[1])
        return len(passages[0]) == len(passages[1]) and all(
            self._shown(0, a[0], a[1]) == self._shown(1, b[0], b[1])
            and (a[2][PHASE] == b[2][PHASE] == OVER or (OVER not in (a[2][PHASE], b[2][PHASE]) and in_step(a[2], b[2])))
            for a, b in zip(*passages, strict=True)
        )

    def _shown(self, side: int, moment: Moment, choice: Choice) -> list[object]:
        sees, players = self._visibility[side].sees_arguments, range(1, self._sides[side].game.players + 1)
        hidden = [[sees(moment, player, pick) for player in players] for pick in choice if pick.step.seen_by]
        return [hidden, *((pick.step.name, pick.player, pick.arguments, not pick.step.seen_by) for pick in choice)]

    def _groups(self, touched: Sequence[Pair], player: int) -> Iterator[list[Pair]]:
        """The pairs that look alike to a player in both versions, wherever one of them is touched."""
        if not self._has_secrets:
            yield from ([pair] for pair in touched)
            return
        wanted = {self._view(0, pair[0].moment, player) for pair in touched}
        groups: defaultdict[Hashable, list[Pair]] = defaultdict(list)
        for pair in self._pairs if wanted else ():
            if (ours := self._view(0, pair[0].moment, player)) in wanted:
                groups[ours, self._view(1, self._their_moment(pair), player)].append(pair)
        yield from groups.values()

    def _their_moment(self, pair: Pair) -> Moment:
        ours, theirs = pair
        return self._overlap.theirs(ours.moment, theirs) if isinstance(theirs, tuple) else theirs.moment

    def _edges(self, pair: Pair) -> Iterator[_Edge]:
        nodes = (pair[0], self._sides[1].choice_at(self._their_moment(pair)))
        match = self._comparison.match(pair)
        links = match.links if match.agree else ()
        uses = [Counter(link[side] for link in links) for side in (0, 1)]
        for a, b in links:
            chance = min(nodes[0].options.chances[a] or Fraction(0), nodes[1].options.chances[b] or Fraction(0))
            spread = chance and uses[0][a] > 1 and uses[1][b] > 1
            yield _Edge((pair, self._comparison.follow(pair, (a, b))), nodes, (a, b), None if spread else chance)

    def _view(self, side: int, moment: Moment, player: int) -> Hashable:
        return self._visibility[side].view(moment, player), moment[RESUMES]

    def _other_news(self, edges: Sequence[_Edge], player: int) -> _Edge | None:
        """An edge on which what the player sees in one version tells more than in the other."""
        edges = [edge for edge in edges if edge.ends[1][0].kind is Kind.CHOICE]
        if len({edge.ends for edge in edges}) < 2:
            return None
        if unknown := next((edge for edge in edges if edge.chance is None), None):
            return unknown
        told = []
        for side in (0, 1):
            news = [tuple(self._news(side, edge, player)) for edge in edges]
            weights: defaultdict[Hashable, dict[Hashable, Fraction]] = defaultdict(dict)
            for seen, edge in zip(news, edges, strict=True):
                own = weights[seen]
                own[edge.ends] = own.get(edge.ends, 0) + edge.chance if edge.chance else Fraction(1)
            shares = {seen: _shares(own) for seen, own in weights.items()}
            told.append([shares[seen] for seen in news])
        return next((edge for edge, ours, theirs in zip(edges, *told, strict=True) if ours != theirs), None)

    def _news(self, side: int, edge: _Edge, player: int) -> Iterator[Hashable]:
        """All that the player sees up to the next real choice, of steps without an alternative too."""
        sees = self._visibility[side].sees_arguments
        for before, choice, after in self._sides[side].passage(edge.nodes[side], edge.link[side]):
            for pick in choice:
                yield pick.step, pick.player, pick.arguments if sees(before, player, pick) else None
            yield self._view(side, after, player)


def _shares(weights: dict[Hashable, Fraction]) -> Hashable:
    total = sum(weights.values())
    return frozenset((ends, weight / total) for ends, weight in weights.items())


def _other_power(edges: Sequence[_Edge], player: int) -> _Edge | None:
    """An edge with an option of the player that the other version has only for someone who sees more."""
    effects: list[defaultdict[Hashable, set[Hashable]]] = [defaultdict(set), defaultdict(set)]
    partners: dict[Hashable, Hashable] = {}
    own: list[tuple[_Edge, list[Hashable]]] = []
    for edge in edges:
        if player not in edge.nodes[0].options.actors[edge.link[0]]:
            continue
        labels = [_label(next(pick for pick in edge.picks(side) if pick.player == player)) for side in (0, 1)]
        if len(edge.picks(0)) > 1:
            # Where all pick at once, a pick has to have one partner, whatever the others pick.
            if any(partners.setdefault((side, labels[side]), labels[1 - side]) != labels[1 - side] for side in (0, 1)):
                return edge
            continue
        own.append((edge, labels))
        for side in (0, 1):
            effects[side][labels[side]].add(edge.ends)
    powers = [{label: frozenset(ends) for label, ends in each.items()} for each in effects]
    lacking = set(powers[0].values()) ^ set(powers[1].values())
    return next((edge for edge, labels in own if any(powers[side][labels[side]] in lacking for side in (0, 1))), None)


def _label(pick: Instance) -> Hashable:
    return pick.step, pick.arguments

"""Which locals are still needed at each point of a graph, and which of them not everyone may see."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Audience
from verifier.model.lowering import branching
from verifier.model.lowering.graph import Act, Assign, Fork, Point, Viewers, Waiting, is_a_stop
from verifier.model.lowering.knowing import Knowing
from verifier.model.snippets import Snippets, free_locals


def reachable(entries: Iterable[Point], until: Callable[[Point], bool] = lambda _: False) -> list[Point]:
    found = dict.fromkeys(entries)
    points = list(found)
    for point in points:
        fresh = [later for later in dict.fromkeys(() if until(point) else point.after) if later not in found]
        found.update(dict.fromkeys(fresh))
        points += fresh
    return points


class Liveness:
    def __init__(self, points: Sequence[Point], player: ty.IntType, audiences: Iterable[Audience]) -> None:
        self.viewers: dict[ir.Local, ir.Local] = {}
        """For each hidden local, the local with the set of the players who see it."""
        self._player = player
        self._knowing = Knowing(player, audiences, self.viewers)
        self.changes: dict[Point, Assign] = {}
        """What each `Assign`, `Viewers`, `Fork` and `Decided` comes to, with the changes to who sees what."""
        self.witnesses: dict[tuple[Fork, bool], ir.Local] = {}
        """For a fork on a secret, the local with the set of those who know which way it went: the last time, or
        (True) every time. It is everyone until play comes to the fork, and again after each stop."""
        self._tellings: dict[branching.Telling, None] = {}
        while True:
            self._find_hidden(points)
            self._ranks: dict[ir.Local, int] = {}
            self._uses = {point: self._used_at(point) for point in points}
            self._live: dict[Point, set[ir.Local]] = {point: set() for point in points}
            self._solve(points)
            if not self._follow_forks(points) and not self._knowing.hide_sizes(self._never_counted(points)):
                break
        self._secret_memories = {local for point in points for local in self._memories_of_secrets(point)}

    def at(self, point: Point) -> list[ir.Local]:
        """Those that are needed on coming to a point, in an order that is the same in every run."""
        return sorted(self._live[point], key=self._ranks.__getitem__)

    def is_needed(self, local: ir.Local, point: Point) -> bool:
        return local in self._live[point]

    def unseen(self, point: Point) -> list[ir.Local]:
        """The memories that nobody sees there: which rules of an event have happened, if a secret has a say in it.

        A player who puts the rules in order has to know that.
        """
        kept = self.at(point) if is_a_stop(point) else []
        return [local for local in kept if local in self._secret_memories and local not in self._uses[point]]

    # ---- Who sees what

    def _memories_of_secrets(self, point: Point) -> list[ir.Local]:
        steps = point.steps if isinstance(point, Waiting) else ()
        memories = [local for local in self._uses[point] if local.is_memory]
        return memories if memories and any(s.seen_by or self._knowing.is_hidden(s.head) for s in steps) else []

    def _never_counted(self, points: Sequence[Point]) -> Iterator[ir.Local]:
        """The hidden arguments that are collections, and whose size no stop is sure to show."""
        given = {local for point in points if isinstance(point, Assign) for local in point.values}
        for point in points:
            if isinstance(point, Viewers) and point.players and point.local and point.local not in given:
                stops = filter(is_a_stop, reachable([point], until=is_a_stop))
                is_collection = isinstance(point.local.type, ty.CollectionType)
                if is_collection and not all(self.is_needed(point.local, stop) for stop in stops):
                    yield point.local

    def _follow_forks(self, points: Sequence[Point]) -> bool:
        """Notes the locals that tell which way a fork on a secret went. Says whether there are new ones."""
        count, players = len(self._tellings), ty.CollectionType("set", self._player)
        forks = (each.sorting if isinstance(each, Waiting) else each for each in points)
        for fork in (each for each in forks if isinstance(each, Fork) and self._knowing.is_hidden(each.condition)):
            for telling in branching.tellings(fork, self.is_needed):
                self._tellings[telling] = None
                self.witnesses.setdefault((fork, telling.of_every_round), ir.Local("witnesses", players))
        return len(self._tellings) > count

    def _find_hidden(self, points: Sequence[Point]) -> None:
        said = [point for point in points if isinstance(point, Viewers)]
        public = {point.local for point in said if point.players is None}
        values = [pair for point in points if isinstance(point, Assign) for pair in point.values.items()]
        public |= {local for local, _ in values if local.is_memory}  # They are hidden in a way of their own.
        fresh = [point.local for point in said if point.players and point.local]
        fresh += [each.local for each in self._tellings if each.local not in public]
        while True:
            for local in (local for local in fresh if local not in self.viewers):
                self.viewers[local] = ir.Local(f"sees_{local.name}", ty.CollectionType("set", self._player))
            hidden = ((local, value) for local, value in values if local in self.viewers)
            self._knowing.note_hidden_sizes(hidden, (each.local for each in self._tellings))
            left = ((local, value) for local, value in values if local not in self.viewers and local not in public)
            if not (fresh := [local for local, value in left if self._knowing.is_hidden(value)]):
                break
        for point in points:
            if isinstance(point, Assign | Viewers):
                self.changes[point] = self._with_viewers(point)
        self.changes |= {fork: Assign(fork.span, fork.owner, fork.after) for fork, _ in self.witnesses}
        for fork in (point.sorting for point in points if isinstance(point, Waiting) and point.sorting):
            change = self.changes.get(fork) or Assign(fork.span, fork.owner)
            self.changes |= dict.fromkeys(fork.after, change)
        for (fork, of_every_round), witnesses in self.witnesses.items():
            assert fork.condition
            now, so_far = self._knowing.viewers_of(fork.condition), Snippets(fork.span).get(witnesses)
            self.changes[fork].only_if_needed[witnesses] = self._both(so_far, now) if of_every_round else now
        for fork, change, local, of_every_round in (each for each in self._tellings if each.local in self.viewers):
            # On the way that leaves the local alone, it tells just as much.
            code, seen, witnesses = Snippets(fork.span), self.viewers[local], self.witnesses[fork, of_every_round]
            at_fork, at_change = self.changes[fork].only_if_needed, self.changes[change].only_if_needed
            at_fork[seen] = self._both(at_fork.get(seen, code.get(seen)), at_fork[witnesses])
            at_change[seen] = self._both(at_change[seen], code.get(witnesses))

    def _both(self, players: ir.Expr, others: ir.Expr) -> ir.Expr:
        code, viewer = Snippets(players.span), ir.Local("viewer", self._player)
        return code.those("set", viewer, players, code.test(ir.Op.MEMBER, code.get(viewer), others))

    def _with_viewers(self, point: Assign | Viewers) -> Assign:
        code, viewer = Snippets(point.span), ir.Local("viewer", self._player)
        if isinstance(point, Assign):
            hidden = {local: value for local, value in point.values.items() if local in self.viewers}
            seen = {self.viewers[local]: self._knowing.viewers_of(value) for local, value in hidden.items()}
            return Assign(point.span, point.owner, point.after, point.values, seen)
        if point.local not in self.viewers:
            return Assign(point.span, point.owner, point.after)
        players: ir.Expr = code.everyone(self._player)
        if point.players:
            players = code.those("set", viewer, players, code.test(ir.Op.MEMBER, code.get(viewer), point.players))
        return Assign(point.span, point.owner, point.after, {}, {self.viewers[point.local]: players})

    # ---- What is needed

    def _free(self, root: object) -> set[ir.Local]:
        found = free_locals(root)
        for local in found:
            self._ranks.setdefault(local, len(self._ranks))
        return set(found)

    def _used_at(self, point: Point) -> set[ir.Local]:
        match point:
            case Act():
                return self._free(point.statements)
            case Fork():
                return self._free(point.condition)
            case Waiting():
                return self._used_while_waiting(point)
        return self._free(tuple(self.changes[point].values.values()))

    def _used_while_waiting(self, point: Waiting) -> set[ir.Local]:
        """With the owner's parameters, which properties may ask for, and what its words show."""
        code = Snippets(point.span)
        shown = self._free((*map(code.get, point.owner.parameters), point.notes.sentences, point.notes.label))
        used: set[ir.Local] = set()
        for step in point.steps:
            shown |= self._free((step.notes.sentences, step.notes.label)).difference(step.locals)
            used |= self._free((step.head, step.seen_by, step.body if step.each else ())).difference(step.locals)
        every = {local for step in point.steps for local in step.locals}
        return used | (shown - every - self.viewers.keys())

    def _solve(self, points: Sequence[Point]) -> None:
        before: defaultdict[Point, list[Point]] = defaultdict(list)
        for point in points:
            for later in point.after:
                before[later].append(point)
            if isinstance(point, Waiting) and point.is_simultaneous:
                # What is hidden stays where it is until all have picked, and is then cleared away.
                self._uses[point.after[0]] |= self._uses[point]
        stale = dict.fromkeys(points)
        while stale:
            point, _ = stale.popitem()
            if (live := self._needed_for(point)) != self._live[point]:
                self._live[point] = live
                stale.update(dict.fromkeys(before[point]))

    def _needed_for(self, point: Point) -> set[ir.Local]:
        later = [self._live[each] for each in point.after]
        if isinstance(point, Waiting):
            if not point.is_simultaneous:
                later = [live.difference(step.locals) for live, step in zip(later, point.steps, strict=True)]
            kept = self._uses[point].union(*later).difference(() if point.passes else self.witnesses.values())
            return kept | self._free(
                tuple(Snippets(point.span).get(seen) for local, seen in self.viewers.items() if local in kept)
            )
        if change := self.changes.get(point):
            live = set[ir.Local]().union(*later)
            needed = tuple(value for local, value in change.only_if_needed.items() if local in live)
            return (live - change.values.keys() - change.only_if_needed.keys()) | self._uses[point] | self._free(needed)
        return self._uses[point].union(*later)

"""Which state, phase, list of names and name is which, although it may have been renamed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from verifier.book.bodies import own_phases
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game

Stored = dict[str, dict[str, str]]
"""For each group of things that could be taken for each other, their names in order, each with its first name."""


class Identities:
    """A name that is new stands for one that is gone from the same group. Several are paired in their order."""

    def __init__(self, game: Game, before: Mapping[str, Mapping[str, str]]) -> None:
        self._before, self._identities = before, dict[tuple[str, str], str]()
        self.stored: Stored = {}
        order = {entry.name: at for at, entry in enumerate(game.manual.outline.entries) if entry.home is None}
        lists = {each.name: each for each in _lists_of_names(game)}
        types = sorted(lists.values(), key=lambda each: order.get(each.name, len(order)))
        self._pair("state", ((each.name, f"{len(each.indexes)} {_kind(each.type)}") for each in game.variables))
        self._pair("phase", ((each.head.name, str(len(each.head.parameters))) for each in own_phases(game)))
        self._pair("type", ((each.name, "") for each in types))
        for each in types:
            self._pair(self._members_of(each), ((name, "") for name in each.members + each.dropped))

    def state(self, variable: ir.Variable) -> str:
        return self._identities["state", variable.name]

    def phase(self, head: ir.PhaseHead) -> str:
        return self._identities["phase", head.name]

    def member(self, type_: ty.NamesType, position: int) -> str:
        name = (type_.members + type_.dropped)[position]
        return self._identities.get((self._members_of(type_), name), name)

    def _members_of(self, type_: ty.NamesType) -> str:
        return f"name in {self._identities.get(('type', type_.name), type_.name)}"

    def _pair(self, kind: str, shaped: Iterable[tuple[str, str]]) -> None:
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for name, shape in shaped:
            groups[f"{kind}: {shape}"].append(name)
        names = {name for group in groups.values() for name in group}
        known = {
            name: first
            for key, old in self._before.items()
            if key.startswith(f"{kind}: ")
            for name, first in old.items()
        }
        taken = set(known.values())
        for key, group in groups.items():
            gone = (first for name, first in self._before.get(key, {}).items() if name not in names)
            for name in group:
                identity = known.get(name) or next(gone, None)
                if identity is None:
                    identity = name
                    while identity in taken:
                        identity += "'"
                taken.add(identity)
                self._identities[kind, name] = self.stored.setdefault(key, {})[name] = identity


def _kind(type_: ty.Type) -> str:
    inner = ty.certain(type_)
    return inner.kind if isinstance(inner, ty.CollectionType) else type(inner).__name__.removesuffix("Type").lower()


def _lists_of_names(game: Game) -> Iterator[ty.NamesType]:
    logic = tuple(
        (s.when, s.by, s.weight, s.body, *(p.source for p in s.parameters)) for p in game.phases for s in p.steps
    )
    waiting = [node.type for node in effects.with_callees(logic) if isinstance(node, ir.Typed)]
    waiting += [type_ for each in game.variables for type_ in (each.type, *(index.type for index in each.indexes))]
    waiting += [table.type for table in game.manual.tables.values()]
    for type_ in waiting:
        match ty.certain(type_):
            case ty.NamesType() as names:
                yield names
            case ty.CollectionType(item=item):
                waiting.append(item)
            case ty.RecordType(fields=fields):
                waiting += [field for _, field in fields]

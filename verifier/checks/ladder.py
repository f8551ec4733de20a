"""The sizes at which versions of a game are compared, smallest first, and the games that are built for that."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from verifier.checks.loading import Request, Rules, Variant
from verifier.compare.side import Side
from verifier.errors import RulesError
from verifier.model import sizes
from verifier.model import types as ty
from verifier.model.game import Game
from verifier.model.outline import Outline
from verifier.model.readings import Choices
from verifier.model.values import count_values
from verifier.syntax import tree as t

_REMEMBERED_STANDS = 600_000


@dataclass(frozen=True)
class Version:
    """A file under some readings. `name` is what a report calls it."""

    name: str
    rules: Rules
    choices: Choices


@dataclass(frozen=True)
class Rung:
    """A size: its name, and its settings as `--set` takes them. Those in `shown` tell it from others of that name."""

    size: str
    values: Mapping[str, str]
    shown: tuple[str, ...] = ("players",)

    @property
    def label(self) -> str:
        pins = ", ".join(f"{name}={self.values[name]}" for name in self.shown)
        return f"{self.size} ({pins})" if pins else self.size


def rungs(outline: Outline, request: Request, players: Iterable[int] = ()) -> list[Rung]:
    """The sizes that a call asks for, each for every player count of the file or of `players`, unless one is set."""
    counts = sorted({*players, *player_counts(outline)})
    found: dict[Hashable, Rung] = {}
    for size in sizes.select(outline, request.size, request.settings):
        values = {name: _written(value) for name, value in size.values.items()}
        shown = tuple(dict.fromkeys(("players", *(pin.partition("=")[0] for pin in size.pinned))))
        own = values.get("players", str(counts[0]))
        for count in [own] if "players" in request.settings else dict.fromkeys([own, *map(str, counts)]):
            rung = Rung(size.name, values | {"players": count}, shown if len(counts) > 1 else shown[1:])
            found.setdefault(frozenset(rung.values.items()), rung)
    return list(found.values())


def player_counts(outline: Outline) -> range:
    line = outline.all(t.Players)[0]
    return range(line.least, line.most + 1)


def _written(value: t.Expr) -> str:
    return str(value.value) if isinstance(value, t.Number) else value.span.text


def bulk(game: Game) -> float:
    """About how many bits a position takes. It serves only to put sizes in order."""
    arguments = max((sum(_bits(local.type) for local in phase.head.parameters) for phase in game.phases), default=0)
    return arguments + sum(len(variable.keys) * _bits(variable.type) for variable in game.variables)


def _bits(type_: ty.Type) -> float:
    match type_:
        case ty.CollectionType(kind="set", item=item):
            return count_values(item)
        case ty.CollectionType(item=item, limit=limit):
            return (limit or 1) * math.log2(count_values(item) + 1)
    return math.log2(max(count_values(type_), 1))


class Workshop:
    """Builds games, and keeps those that several comparisons set out from, with all that is known of their plays."""

    def __init__(self) -> None:
        self._outlines: dict[Hashable, Outline] = {}
        self._kept: dict[Hashable, tuple[Variant, Side]] = {}

    def __reduce__(self) -> tuple[type[Workshop], tuple[()]]:
        return Workshop, ()

    def variant(self, version: Version, rung: Rung) -> Variant:
        """Raises `RulesError` if this version cannot be played at that size."""
        return version.rules.load(self._request(version, rung)).variants[0]

    def kept(self, version: Version, rung: Rung) -> tuple[Variant, Side]:
        key = (_key(version), rung.size, frozenset(rung.values.items()))
        if key not in self._kept:
            variant = self.variant(version, rung)
            self._kept[key] = variant, Side(variant.game)
        return self._kept[key]

    def tidy(self) -> None:
        if sum(len(side.stands) for _, side in self._kept.values()) > _REMEMBERED_STANDS:
            for _, side in self._kept.values():
                side.forget()

    def in_order(self, version: Version, unsorted: Iterable[Rung]) -> list[Rung]:
        def weight(rung: Rung) -> tuple[float, int]:
            try:
                game = self.kept(version, rung)[0].game
            except RulesError:
                return math.inf, 0
            return bulk(game), game.players

        return sorted(unsorted, key=weight)

    def _request(self, version: Version, rung: Rung) -> Request:
        """The fewest flags that give this version the rung's settings, as far as it has them."""
        if _key(version) not in self._outlines:
            self._outlines[_key(version)] = version.rules.outline(version.choices)
        outline = self._outlines[_key(version)]
        known = {"players", *(setting.name.text for setting in outline.all(t.Setting))}
        request = Request(sizes.DEFAULT, {}, version.choices)
        given = {"players": str(player_counts(outline).start)}
        for size in outline.all(t.Size):
            own = {name.text: _written(value) for name, value in size.values}
            if size.name.text == rung.size and own.keys() & known <= rung.values.keys():
                request, given = replace(request, size=rung.size), given | own
        changes = {name: value for name, value in rung.values.items() if name in known and given.get(name) != value}
        return replace(request, settings=changes)


def _key(version: Version) -> Hashable:
    choices = version.choices
    return version.rules, frozenset(choices.readings.items()), frozenset(choices.without), choices.as_written

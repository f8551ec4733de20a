"""The sizes at which versions of a game are compared, smallest first, and the games that are built for that."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from verifier.compare.fingerprint import Fingerprints
from verifier.compare.side import Side
from verifier.errors import RulesError
from verifier.loading import readings
from verifier.loading.rules import CLAIMS, FOR_READERS, Request, Rules, Variant, player_counts
from verifier.model import sizes
from verifier.model import types as ty
from verifier.model.game import Game
from verifier.model.outline import Outline
from verifier.model.readings import Choices
from verifier.model.sharing import SharingBuilder
from verifier.model.values import count_values
from verifier.syntax import tree as t
from verifier.syntax.spelling import in_rules

_REMEMBERED_NODES = 600_000


@dataclass(frozen=True)
class Version:
    """A file under some readings. `name` is what a report calls it."""

    name: str
    rules: Rules
    choices: Choices
    question: str | None = None
    """The question of which it is a reading."""

    @property
    def description(self) -> str:
        return f"`{self.question}={self.name}`" if self.question else f"`{self.name}`"


@dataclass(frozen=True)
class CommonSize:
    """A size: its name, and its settings as `--set` takes them. Those in `shown` tell it from others of that name."""

    name: str
    values: Mapping[str, str]
    shown: tuple[str, ...]

    @property
    def label(self) -> str:
        return Request(self.name, {name: self.values[name] for name in self.shown}).label

    def with_setting(self, name: str, value: str) -> CommonSize:
        return CommonSize(self.name, {**self.values, name: value}, tuple(dict.fromkeys((*self.shown, name))))


def versions_of(rules: Rules, question: str, request: Request) -> list[Version]:
    choices = readings.versions(rules.questions, question, request.choices)
    return [Version(reading, rules, own, question) for reading, own in choices.items()]


def is_open(question: t.Question, request: Request) -> bool:
    """Lifting a ruling is for seeing what `check` finds by itself, and does not open a question."""
    return not question.ruling and question.name.text not in request.choices.readings and len(question.readings) > 1


def common_size(outline: Outline, size: sizes.Size) -> CommonSize:
    counts = player_counts(outline)
    values = {"players": str(counts.start)} | {name: _written(value) for name, value in size.values.items()}
    shown = [pin.partition("=")[0] for pin in size.pinned]
    if len(counts) > 1:
        shown.insert(0, "players")
    return CommonSize(size.name, values, tuple(dict.fromkeys(shown)))


def common_sizes(outline: Outline, request: Request, other: Outline | None = None) -> list[CommonSize]:
    """The sizes that a call asks for, each for every player count of either file, unless one is set.

    Unless the call picks a size or a setting, each also comes with every other value of a switch that both have.
    """
    players = player_counts(other or outline)
    picked = request.settings or request.size not in (None, sizes.ALL)
    flips = [] if picked else [flip for flip in _switches(outline) if flip in _switches(other or outline)]
    counts = sorted({*players, *player_counts(outline)})
    found: dict[Hashable, CommonSize] = {}
    for selected in sizes.select(outline, request.size, request.settings):
        own = common_size(outline, selected)
        varied = len(counts) > 1 and "players" not in request.settings
        for size in (
            [own.with_setting("players", str(n)) for n in (own.values["players"], *counts)] if varied else [own]
        ):
            found.setdefault(frozenset(size.values.items()), size)
        for name, value in flips:
            if value != own.values.get(name, _default(outline, name)):
                size = own.with_setting(name, value)
                found.setdefault(frozenset(size.values.items()), size)
    return list(found.values())


def _switches(outline: Outline) -> list[tuple[str, str]]:
    """The settings that are true or false, or one of some names, each with each of its values."""
    types = {node.name.text: node.type for node in outline.all(t.TypeDef)}
    found: list[tuple[str, str]] = []
    for setting in outline.all(t.Setting):
        written = setting.type and types.get(setting.type.span.text, setting.type)
        if isinstance(written, t.NamesType):
            found += [(setting.name.text, in_rules(name.text)) for name in written.names]
        elif (written or setting.value).span.text in ("bool", "true", "false"):
            found += [(setting.name.text, "false"), (setting.name.text, "true")]
    return found


def _default(outline: Outline, name: str) -> str:
    return next(_written(setting.value) for setting in outline.all(t.Setting) if setting.name.text == name)


def _written(value: t.Expr) -> str:
    return str(value.value) if isinstance(value, t.Number) else value.span.text


def position_bits(game: Game) -> float:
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


class GameCache:
    """Builds each game once, and keeps what is known of the plays of those that comparisons set out from."""

    def __init__(self) -> None:
        self.fingerprints = Fingerprints()
        self._builder = SharingBuilder()
        self._outlines: dict[Hashable, Outline] = {}
        self._variants: dict[Hashable, Variant] = {}
        self._sides: dict[Game, Side] = {}

    def __reduce__(self) -> tuple[type[GameCache], tuple[()]]:
        """Built games do not pickle, so another process gets an empty cache."""
        return GameCache, ()

    def variant(self, version: Version, size: CommonSize) -> Variant:
        """Raises `RulesError` if this version cannot be played at that size."""
        key = (_key(version), size.name, frozenset(size.values.items()))
        if key not in self._variants:
            loaded = version.rules.load(self._request(version, size), FOR_READERS + CLAIMS, self._builder.build)
            self._variants[key] = loaded.variants[0]
        return self._variants[key]

    def side(self, version: Version, size: CommonSize) -> Side:
        game = self.variant(version, size).game
        if game not in self._sides:
            self._sides[game] = Side(game)
        return self._sides[game]

    def free_memory(self, everything: bool = False) -> None:
        """Forgets the positions that were visited, if they are many."""
        if everything or sum(len(side.nodes) for side in self._sides.values()) > _REMEMBERED_NODES:
            self._sides.clear()

    def in_order(self, version: Version, unsorted: Iterable[CommonSize]) -> list[CommonSize]:
        def weight(size: CommonSize) -> tuple[float, int]:
            try:
                game = self.variant(version, size).game
            except RulesError:
                return math.inf, 0
            return position_bits(game), game.players

        return sorted(unsorted, key=weight)

    def _request(self, version: Version, size: CommonSize) -> Request:
        """The fewest flags that give this version the size's settings, as far as it has them."""
        if _key(version) not in self._outlines:
            self._outlines[_key(version)] = version.rules.outline(version.choices)
        outline = self._outlines[_key(version)]
        known = {"players", *(setting.name.text for setting in outline.all(t.Setting))}
        request = Request(sizes.DEFAULT, {}, version.choices)
        given = {"players": str(player_counts(outline).start)}
        for declared in outline.all(t.Size):
            own = {name.text: _written(value) for name, value in declared.values}
            if declared.name.text == size.name and own.keys() & known <= size.values.keys():
                request, given = replace(request, size=size.name), given | own
        changes = {name: value for name, value in size.values.items() if name in known and given.get(name) != value}
        return replace(request, settings=changes)


def _key(version: Version) -> Hashable:
    choices = version.choices
    return version.rules, frozenset(choices.readings.items()), frozenset(choices.without), choices.as_written

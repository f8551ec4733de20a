"""Every place where a game's files name something, and what is meant there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from verifier.errors import Span
from verifier.model import types as ty
from verifier.syntax import tree as t

Key = tuple[str, ...]
"""One named thing: the space of names that it is in, what it belongs to, and last its name.

Alternative readings may each declare it, and so one key can have several definitions.
"""

Space = Mapping[str, tuple[Key, ...]]
"""The names that can stand at some place. One name can mean several things at once, as `roll` does in a
play if two phases have such a step."""


@dataclass(frozen=True, eq=False)
class Definition:
    kind: str
    """The word that declares it, or `local`, `member`, `column` or `field`."""
    name: t.Name
    node: t.Node
    type: Callable[[], ty.Type | None] = lambda: None
    """Worked out when it is asked for. None if it has no type, or a mistake hides it."""
    within: t.Node | None = None
    """The table or type to which a member, a column or a field belongs."""


@dataclass(frozen=True, eq=False)
class Mention:
    """A name as it stands in a file, where it is declared or where it is used."""

    name: t.Name
    keys: tuple[Key, ...]
    space: Callable[[], Space] = dict
    """What else could stand there."""
    definition: Definition | None = None


@dataclass
class SymbolIndex:
    mentions: list[Mention] = field(default_factory=list)
    definitions: defaultdict[Key, list[Definition]] = field(default_factory=lambda: defaultdict(list))

    def define(self, key: Key, definition: Definition) -> None:
        self.definitions[key].append(definition)
        self.mentions.append(Mention(definition.name, (key,), definition=definition))

    def at(self, file: str, offset: int) -> Mention | None:
        """The name that the cursor is in, or stands just after."""
        return next((m for m in self.mentions if _touches(m.name.span, file, offset)), None)

    def defining(self, keys: tuple[Key, ...]) -> list[Definition]:
        return [definition for key in keys for definition in self.definitions.get(key, ())]

    def namesakes(self, mention: Mention) -> list[Mention]:
        """All that must keep the same name as this one, itself included."""
        if not mention.keys:
            return []
        group = self._groups[mention.keys[0]]
        found = (other for other in self.mentions if other.keys and self._groups[other.keys[0]] is group)
        return list({other.name.span: other for other in found}.values())

    def pattern(self) -> Iterator[int | None]:
        """Which mentions go together, whatever they are called. A sound renaming leaves this as it is."""
        numbers: dict[int, int] = {}
        for mention in self.mentions:
            yield numbers.setdefault(id(self._groups[mention.keys[0]]), len(numbers)) if mention.keys else None

    @cached_property
    def _groups(self) -> dict[Key, set[Key]]:
        groups: dict[Key, set[Key]] = {}
        for keys in dict.fromkeys(mention.keys for mention in self.mentions):
            joined = set(keys).union(*(groups.get(key, ()) for key in keys))
            groups |= dict.fromkeys(joined, joined)
        return groups


def _touches(span: Span, file: str, offset: int) -> bool:
    return span.start <= offset <= span.end and span.file == file

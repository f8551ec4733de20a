"""A file's declarations as one flat list of entries, and finding the entry that a reference means."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from verifier.errors import Code, RulesError, mistake, suggest, ticked
from verifier.model.resolution import Cited, Resolution
from verifier.syntax import tree as t

N = TypeVar("N", bound=t.Node)
Kinds = tuple[type, ...]

VALUE_DECLARATIONS = (t.Setting, t.TypeDef, t.Table, t.State, t.Function)
"""Their names are in one namespace."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A declaration, and the phase in which it is written. A replaced step answers to its old name too."""

    node: t.Declaration
    home: str | None = None
    old_names: frozenset[str] = frozenset()
    replaces: Entry | None = None

    @cached_property
    def name_node(self) -> t.Name | None:
        return None if isinstance(self.node, t.PhasePart) else getattr(self.node, "name", None)

    @cached_property
    def name(self) -> str | None:
        return self.name_node.text if self.name_node else None

    @property
    def label(self) -> str:
        return f"{self.home}.{self.name}" if self.home else str(self.name)

    def answers_to(self, name: str) -> bool:
        return name == self.name or name in self.old_names

    def applies_in(self, phase: str) -> bool:
        if not isinstance(self.node, t.Step):
            return False
        if self.home:
            return self.home == phase
        return not self.node.phases or any(name.text == phase for name in self.node.phases)


def flatten(declarations: Iterable[t.Declaration]) -> Iterator[Entry]:
    for declaration in declarations:
        yield Entry(declaration)
        if isinstance(declaration, t.Phase | t.PhasePart):
            yield from (Entry(item, declaration.name.text) for item in declaration.items)


def lookup(entries: Iterable[Entry], reference: t.Reference, home: str | None = None) -> Entry | None:
    """The one entry that a reference means. Written inside the phase `home`, a bare name is one of its steps."""
    found = matches(entries, reference, home)
    if len(found) > 1:
        labels = sorted({entry.label for entry in found})
        hint = f"Write {ticked(labels, 'or')}." if len(labels) > 1 else "Give them different names."
        places = (entry.node.span for entry in found)
        raise mistake(Code.DUPLICATE, f"`{reference.text}` could mean several things", reference.span, hint, *places)
    return found[0] if found else None


def matches(entries: Iterable[Entry], reference: t.Reference, home: str | None = None) -> list[Entry]:
    phase = reference.phase.text if reference.phase else home
    found = [entry for entry in entries if entry.answers_to(reference.name.text)]
    if phase:
        return [entry for entry in found if entry.applies_in(phase)]
    return [entry for entry in found if entry.home is None] or found


@dataclass(frozen=True)
class Outline:
    """The game under one choice of readings.

    `every` also holds what other readings would add and what these have removed, which tells a
    misspelt name from a name that is only absent for now.
    """

    entries: Sequence[Entry] = ()
    every: Sequence[Entry] = ()
    damaged: frozenset[str] = frozenset()
    """The names of declarations that could not be parsed. A use of one is no further mistake."""
    readings: dict[str, str | None] = field(default_factory=dict)
    """The reading that is applied for each question."""
    remarks: tuple[str, ...] = ()
    resolution: Resolution = field(default_factory=Resolution)

    def all(self, kind: type[N]) -> list[N]:
        return [entry.node for entry in self.entries if isinstance(entry.node, kind)]

    def steps(self) -> list[Entry]:
        return self._steps

    @cached_property
    def _steps(self) -> list[Entry]:
        return of_kinds(self.entries, (t.Step,))

    def step(self, reference: t.Reference, home: str | None = None) -> Entry | None:
        """The step that is meant, or None if it exists only under other readings."""
        anywhere = self.cited(reference, (t.Step,), home=home)
        found = lookup(self.steps(), reference, home)
        if found is None and not anywhere:
            raise unknown(reference, "step", of_kinds(self.every, (t.Step,)), self.damaged, home)
        return found

    def cited(self, reference: t.Reference, *choices: Kinds, home: str | None = None) -> list[Entry]:
        """What a reference matches under any reading, among the first choice of kinds that has a match."""
        named = self.named.get(reference.name.text, ())
        found = next(filter(None, (matches(of_kinds(named, kinds), reference, home) for kinds in choices)), [])
        if reference.phase:
            self.resolution.use(reference.phase, ("phase",))
        # A bare name that matches nothing may be the first half of `phase.step`.
        phase = reference.phase.text if reference.phase else home
        self.cite(reference.name, found, (*itertools.chain(*choices), t.Phase), phase)
        return found

    def cite(self, name: t.Name, meant: Sequence[Entry], kinds: Kinds, phase: str | None = None) -> None:
        """Notes what a name means or, if nothing, the declarations that could be named there."""
        if self.resolution.wanted:
            candidates = () if meant else of_kinds(self.every, kinds)
            others = [e for e in candidates if e.name != name.text and (not phase or e.applies_in(phase))]
            found: dict[str, Cited] = {}
            for own in filter(None, (entry.name_node for entry in meant or others)):
                found[own.text] = Cited((*found.get(own.text, Cited(())).declared_at, own.span))
            self.resolution.use(name, (), nearer=found)

    @cached_property
    def named(self) -> dict[str | None, list[Entry]]:
        """`every`, by name."""
        found: dict[str | None, list[Entry]] = {}
        for entry in self.every:
            found.setdefault(entry.name, []).append(entry)
        return found


def of_kinds(entries: Iterable[Entry], kinds: Kinds) -> list[Entry]:
    return [entry for entry in entries if isinstance(entry.node, kinds)]


def unknown(
    reference: t.Reference, what: str, entries: Sequence[Entry], damaged: frozenset[str], home: str | None = None
) -> RulesError:
    if reference.name.text in damaged:
        return RulesError()
    known = [entry.label if reference.phase else entry.name for entry in entries if not home or entry.applies_in(home)]
    hint = suggest(reference.text, filter(None, known), "A step is named by its phase and its own name: `phase.step`.")
    place = f" in the phase `{home}`" if home and not reference.phase else ""
    return mistake(Code.UNKNOWN_NAME, f"there is no {what} `{reference.text}`{place}", reference.span, hint)

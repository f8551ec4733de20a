"""A file's declarations as one flat list of entries, and finding the entry that a reference means."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from verifier.errors import Code, RulesError, mistake, suggest, ticked
from verifier.model.resolution import VALUES, Cited, Resolution
from verifier.syntax import row_names
from verifier.syntax import tree as t
from verifier.syntax.cells import holds_procedures

N = TypeVar("N", bound=t.Node)
Kinds = tuple[type, ...]

VALUE_DECLARATIONS = (t.Setting, t.TypeDef, t.Table, t.State, t.Function, t.Turns, t.Board, t.History)
"""Their names are in one namespace."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A declaration, and the phase in which it is written. A replaced step answers to its old name too."""

    node: t.Declaration
    home: str | None = None
    old_names: frozenset[str] = frozenset()
    replaces: Entry | None = None
    block: t.Choice | t.ShortChoice | None = None
    """For a step or an `overrides` in a body, the statement that holds it. Its home is that of the body."""
    own_label: str | None = None
    """For a step outside phases whose name alone does not tell it from another."""

    @cached_property
    def name_node(self) -> t.Name | None:
        return None if isinstance(self.node, t.PhasePart) else getattr(self.node, "name", None)

    @cached_property
    def name(self) -> str | None:
        return self.name_node.text if self.name_node else None

    @property
    def label(self) -> str:
        return self.own_label or (f"{self.home}.{self.name}" if self.home else str(self.name))

    def answers_to(self, name: str) -> bool:
        return name == self.name or name in self.old_names

    def applies_in(self, phase: str) -> bool:
        if not isinstance(self.node, t.Step):
            return False
        if self.home:
            return self.home == phase
        if self.node.trigger:
            return self.node.trigger.event.text == phase
        return not self.node.phases or any(name.text == phase for name in self.node.phases)


def told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """Steps outside phases may share a name if they share no phase. Their labels then name the phases."""
    phases = {
        entry: [name.text for name in entry.node.phases]
        for entry in entries
        if isinstance(entry.node, t.Step) and entry.node.phases and not entry.home
    }
    names = Counter(entry.name for entry in phases)
    labels = {
        entry: f"{entry.name} in {', '.join(own)}" if own[1:] else f"{own[0]}.{entry.name}"
        for entry, own in phases.items()
        if names[entry.name] > 1
    }
    return [replace(entry, own_label=labels[entry]) if entry in labels else entry for entry in entries]


def flatten(declarations: Iterable[t.Declaration]) -> Iterator[Entry]:
    for declaration in declarations:
        own = [Entry(declaration)]
        if isinstance(declaration, t.Phase | t.PhasePart):
            own += (Entry(item, declaration.name.text) for item in declaration.items)
        if isinstance(declaration, t.Components):
            own += map(Entry, declaration.places)
        for entry in own:
            yield entry
            yield from inner_entries(entry)


def inner_entries(entry: Entry) -> Iterator[Entry]:
    """The steps and `overrides` in the body of a declaration, however deep."""
    for inner in right_inside(entry):
        yield inner
        yield from inner_entries(inner)


def right_inside(entry: Entry) -> Iterator[Entry]:
    match node := entry.node:
        case t.Step() | t.Action():
            body = (*(line for extension in node.extensions for line in extension.body), *node.body)
            yield from in_statements(body, entry.home or node.name.text)
        case t.Start():
            yield from in_statements(node.body, "start")
        case t.Table():
            for home, cell in card_texts(node):
                if written := cell.statements if isinstance(cell, t.FileCell) else cell:
                    yield from in_statements(written.statements, home)


def in_statements(body: Sequence[t.Statement], home: str) -> Iterator[Entry]:
    for node in body:
        match node:
            case t.ShortChoice():
                yield Entry(node.step, home, block=node)
            case t.Choice():
                yield from (Entry(item, home, block=node) for item in node.items)
                yield from in_statements(node.otherwise or (), home)
            case t.If():
                yield from in_statements((*node.then, *node.otherwise), home)
            case t.For() | t.While() | t.Repeat():
                yield from in_statements(node.body, home)


def card_texts(table: t.Table) -> Iterator[tuple[str, t.Statements | t.FileCell]]:
    """The cells in a table's columns of procedures, each with the name of its row."""
    for at in (at for at, column in enumerate(table.columns) if holds_procedures(column)):
        for row in (row for row in table.rows if len(row.cells) == len(table.columns)):
            if isinstance(cell := row.cells[at], t.Statements | t.FileCell):
                yield (row_names.name_of(row, table.name_columns) or table.name).text, cell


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
    changed_steps: Mapping[t.Node, t.Node | None] = field(default_factory=dict)
    """What the readings have made of steps in bodies. None for one that they have removed."""

    def all(self, kind: type[N]) -> list[N]:
        return [entry.node for entry in self.entries if isinstance(entry.node, kind)]

    @cached_property
    def has_open_bounds(self) -> bool:
        """Whether the author has marked a range, an `up to` or a depth as `open`."""
        return any(map(_is_open, t.walk(tuple(entry.node for entry in self.entries), not_into={t.Question})))

    def steps(self) -> list[Entry]:
        """Those of phases."""
        return [e for e in self._steps if isinstance(e.node, t.Step) and not (e.block or e.node.trigger)]

    @cached_property
    def _steps(self) -> list[Entry]:
        return of_kinds(self.entries, (t.Step,))

    def hooks(self) -> list[Entry]:
        """The rules for events."""
        return [e for e in self._steps if isinstance(e.node, t.Step) and e.node.trigger and not e.block]

    def in_force(self, step: t.Step) -> t.Step | None:
        """A step of a body, as the readings leave it."""
        now = self.changed_steps.get(step, step)
        return now if isinstance(now, t.Step) else None

    def step(self, reference: t.Reference, home: str | None = None, block: t.Node | None = None) -> Entry | None:
        """The step that is meant, or None if it exists only under other readings. `block` is where to look first."""
        anywhere = self.cited(reference, (t.Step,), home=home)
        steps = self._steps
        nearest = lookup([entry for entry in steps if entry.block is block], reference, home) if block or home else None
        found = nearest or lookup(steps, reference, home)
        if found is None and not anywhere:
            raise unknown(reference, "step", of_kinds(self.every, (t.Step,)), self.damaged, home)
        return found

    def cited(self, reference: t.Reference, *choices: Kinds, home: str | None = None) -> list[Entry]:
        """What a reference matches under any reading, among the first choice of kinds that has a match."""
        named = self.named.get(reference.name.text, ())
        found = next(filter(None, (matches(of_kinds(named, kinds), reference, home) for kinds in choices)), [])
        if reference.phase:
            self._note_home(reference.phase)
        # A bare name that matches nothing may be the first half of `phase.step`.
        phase = reference.phase.text if reference.phase else home
        self.cite(reference.name, found, (*itertools.chain(*choices), t.Phase), phase)
        return found

    def _note_home(self, name: t.Name) -> None:
        """What stands before the dot: a phase, or else whatever has steps in its body."""
        named = self.named.get(name.text, ())
        owners = [entry for entry in of_kinds(named, (t.Procedure, t.Step)) if not entry.home]
        if owners and not of_kinds(named, (t.Phase,)):
            self.cite(name, owners, (t.Procedure,))
        elif named or not any(entry.block and entry.home == name.text for entry in self.every):
            self.resolution.use(name, ("phase",))
        elif name.text != "start":
            self.resolution.use(name, VALUES)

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


def _is_open(node: t.Node) -> bool:
    if isinstance(node, t.CollectionType | t.BareCollection | t.History):
        return node.open
    return node.depth_is_open if isinstance(node, t.Procedure) else isinstance(node, t.OpenType)

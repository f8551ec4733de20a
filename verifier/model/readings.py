"""Questions and readings: which are applied, whether they can go together, and the game that results.

This happens before types are checked, so nothing later knows that there were questions.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from verifier.errors import Code, Problem, RulesError, mistake, suggest, ticked
from verifier.model.outline import (
    VALUE_DECLARATIONS,
    Entry,
    Kinds,
    Outline,
    flatten,
    in_statements,
    inner_entries,
    lookup,
    matches,
    of_kinds,
    right_inside,
    told_apart,
    unknown,
)
from verifier.model.resolution import Resolution
from verifier.syntax import tree as t
from verifier.syntax.parse import Parsed


@dataclass(frozen=True)
class Choices:
    """Departures from the rulings."""

    readings: Mapping[str, str] = field(default_factory=dict)
    without: Sequence[str] = ()
    as_written: bool = False


@dataclass(eq=False)
class _Reading:
    question: str
    node: t.Reading
    added: list[Entry]
    base: list[_Reading] = field(default_factory=list)
    """All that it builds on, however indirectly."""
    changes: list[tuple[t.Change, Entry]] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.question}={self.node.name.text}"

    def goes_with(self, other: _Reading) -> bool:
        pairs = itertools.product((self, *self.base), (other, *other.base))
        return all(a is b or a.question != b.question for a, b in pairs)


class Readings:
    """The readings of one file. All that does not depend on the choice among them is worked out once."""

    def __init__(self, parsed: Parsed, resolution: Resolution | None = None) -> None:
        self.problems: list[Problem] = []
        """Mistakes in any reading, applied or not."""
        self._damaged, self._resolution = parsed.damaged, resolution or Resolution()
        questions = [node for node in parsed.declarations if isinstance(node, t.Question)]
        self._offered = {q.name.text: [reading.name.text for reading in q.readings] for q in questions}
        self._rulings = {q.name.text: q.ruling.reading.text if q.ruling else None for q in questions}
        self._changed: dict[Hashable, Entry] = {}
        """So that the same changes to a declaration give the very same entry in every outline."""
        self._latest: tuple[Choices, Outline] | None = None
        self._body = list(flatten(parsed.declarations))
        self._readings = readings = _gather(questions, parsed.damaged, self.problems, self._resolution)
        self._every = self._body + [entry for reading in readings for entry in reading.added]
        changeable = [entry for entry in self._body if not isinstance(entry.node, t.Question)]
        for reading in readings:
            for change in reading.node.changes:
                target = None
                try:
                    target = _target(change, reading, changeable, readings, parsed.damaged)
                    reading.changes.append((change, target))
                except RulesError as error:
                    self.problems += error.problems
                # An editor also wants the names in a replacement for something that is not there.
                if isinstance(change, t.Replace) and (target or self._resolution.wanted):
                    phase = change.target.phase.text if change.target.phase else None
                    home = target.home if target else phase
                    self._every.append(Entry(change.new, home, replaces=target, block=target.block if target else None))
                if target and (inner := _steps_brought_by(change, target)):
                    reading.added += inner
                    self._every += inner
        self.problems += _overlaps(readings)
        if self._resolution.wanted:
            whole = Outline(every=self._every, resolution=self._resolution)
            for change in (change for reading in readings for change in reading.node.changes):
                whole.cited(change.target, _changeable(change)[0])

    def covering(self) -> Iterator[Choices]:
        """A few choices that between them apply every reading, each without those that build on it."""
        waiting = self._readings
        while waiting:
            chosen: dict[str, str] = {}
            later = []
            for reading in waiting:
                needed = {each.question: each.node.name.text for each in (*reading.base, reading)}
                if needed.keys().isdisjoint(chosen):
                    chosen |= needed
                else:
                    later.append(reading)
            yield Choices(chosen, as_written=True)
            waiting = later

    def outline(self, choices: Choices) -> Outline:
        """Applies the chosen readings."""
        if self._latest is None or self._latest[0] is not choices:
            self._latest = (choices, self._outline(choices))
        return self._latest[1]

    def _outline(self, choices: Choices) -> Outline:
        picked = self._pick(choices)
        wanted = {reading: None for reading in self._readings if picked[reading.question] == reading.node.name.text}
        applied = {reading: None for reading in wanted if not reading.base or wanted.keys() >= set(reading.base)}
        remarks = tuple(
            f"The reading {reading.label} is off, because it needs {', '.join(b.label for b in reading.base)}."
            for reading in wanted
            if reading not in applied and reading.question in choices.readings
        )
        in_force = dict.fromkeys(picked) | {reading.question: reading.node.name.text for reading in applied}
        entries, changed_steps = _apply(self._body, list(applied), self._changed)
        return Outline(
            told_apart(entries), self._every, self._damaged, in_force, remarks, self._resolution, changed_steps
        )

    def _pick(self, choices: Choices) -> dict[str, str | None]:
        offered, damaged = self._offered, self._damaged
        for name in (*choices.without, *choices.readings):
            if name not in offered and name not in damaged:
                known = f"Its questions are {ticked(sorted(offered))}." if offered else "It has no questions."
                raise mistake(Code.USAGE, f"this game has no question `{name}`", None, suggest(name, offered, known))
        for name, reading in choices.readings.items():
            if name in choices.without:
                raise mistake(Code.USAGE, f"`{name}` is both lifted and given a reading", None, "Keep one of the two.")
            if reading not in offered.get(name, [reading]):
                hint = suggest(reading, offered[name], f"Its readings are {ticked(offered[name])}.")
                raise mistake(Code.USAGE, f"the question `{name}` has no reading `{reading}`", None, hint)
        rulings = dict.fromkeys(self._rulings) if choices.as_written else self._rulings
        return rulings | dict.fromkeys(choices.without) | dict(choices.readings)


def _gather(
    questions: list[t.Question], damaged: frozenset[str], problems: list[Problem], resolution: Resolution
) -> list[_Reading]:
    """Every reading, after those that it builds on and otherwise by name."""
    readings: dict[tuple[str, str], _Reading] = {}
    for question in questions:
        names = [reading.name.text for reading in question.readings]
        for node in question.readings:
            key = (question.name.text, node.name.text)
            if earlier := readings.get(key):
                message = f"`{key[0]}` already has a reading `{key[1]}`"
                problems.append(Problem(Code.DUPLICATE, message, node.name.span, "Rename one.", (earlier.node.span,)))
            else:
                readings[key] = _Reading(question.name.text, node, list(flatten(node.additions)))
        if question.ruling:
            resolution.use(question.ruling.reading, ("reading", question.name.text))
        if not names:
            hint = 'Indent one under it for each way to go: `reading name "What it says."`.'
            problems.append(Problem(Code.MISSING, "this question has no reading", question.span, hint))
        elif question.ruling and (ruled := question.ruling.reading).text not in names:
            hint = suggest(ruled.text, names, f"Its readings are {ticked(names)}.")
            message = f"this question has no reading `{ruled.text}`"
            problems.append(Problem(Code.UNKNOWN_NAME, message, ruled.span, hint))

    for reading in readings.values():
        for need in reading.node.needs:
            resolution.use(need.question, ("question",))
            resolution.use(need.reading, ("reading", need.question.text))
            if (need.question.text, need.reading.text) not in readings and need.question.text not in damaged:
                said = f"{need.question.text} is {need.reading.text}"
                hint = suggest(said, (" is ".join(key) for key in readings), "Name a question and one of its readings.")
                problems.append(Problem(Code.UNKNOWN_NAME, f"there is no reading `{said}`", need.span, hint))
        waiting = [reading]
        while waiting:
            for need in waiting.pop().node.needs:
                base = readings.get((need.question.text, need.reading.text))
                if base and base not in reading.base:
                    reading.base.append(base)
                    waiting.append(base)
        if reading in reading.base or not reading.goes_with(reading):
            message = f"the reading `{reading.node.name.text}` needs itself, or two readings of one question"
            problems.append(Problem(Code.CYCLE, message, reading.node.span, "Remove one of the `needs`."))
    return sorted(readings.values(), key=lambda reading: (len(reading.base), reading.label))


def _changeable(change: t.Change) -> tuple[Kinds, str]:
    """The kinds of declaration that a change can name, and what a message calls them."""
    match change:
        case t.Replace(new=t.Action()):
            return (t.Action,), "action"
        case t.Replace():
            return (type(change.new),), "step" if isinstance(change.new, t.Step) else "`def`"
        case t.Narrow():
            return (t.Step,), "step"
        case t.Extend():
            return (t.Step, t.Action), "step or action"
    return (t.Step, t.Action, t.Phase, t.Property, *VALUE_DECLARATIONS), "declaration"


def _steps_brought_by(change: t.Change, target: Entry) -> list[Entry]:
    """Those in the body of a replacement or an extension."""
    if isinstance(change, t.Replace):
        return list(inner_entries(Entry(change.new, target.home)))
    own = in_statements(change.body, target.home or str(target.name)) if isinstance(change, t.Extend) else ()
    return [each for entry in own for each in (entry, *inner_entries(entry))]


def _target(
    change: t.Change, reading: _Reading, body: list[Entry], readings: list[_Reading], damaged: frozenset[str]
) -> Entry:
    kinds, what = _changeable(change)
    own = (*reading.base, reading)
    visible = of_kinds(itertools.chain(body, *(each.added for each in own)), kinds)
    if found := lookup(visible, change.target):
        node, phase = found.node, change.target.phase
        if phase and not found.home and isinstance(node, t.Step) and len(node.phases) != 1 and not node.trigger:
            message = f"`{found.name}` is one step for several phases, and a reading changes it in all of them"
            hint = f"Write `{found.name}` without `{phase.text}.`, or give that phase a step of its own."
            raise mistake(Code.READING, message, change.target.span, hint, node.span)
        return found
    for earlier, entry in itertools.chain(*(r.changes for r in own)):
        if isinstance(earlier, t.Replace) and matches([Entry(earlier.new, entry.home)], change.target):
            return entry
    for other in readings:
        if other not in own and matches(other.added, change.target):
            hint = f"Add the line `needs {other.question} is {other.node.name.text}` to this reading."
            raise mistake(Code.READING, f"`{change.target.text}` is added by another reading", change.target.span, hint)
    raise unknown(change.target, what, visible, damaged)


def _overlaps(readings: list[_Reading]) -> list[Problem]:
    """Changes to one declaration whose order would matter, in readings that could be applied together."""
    problems = []
    hint = "Merge them, or let one reading build on the other with `needs question is reading`."
    changes = [(reading, change, entry) for reading in readings for change, entry in reading.changes]
    # Only changes to one declaration, or to a phase and what is in it, can clash. One of them replaces or removes.
    related: defaultdict[Entry | str | None, list[int]] = defaultdict(list)
    for at, (_, _, entry) in enumerate(changes):
        related[entry].append(at)
        related[entry.home].append(at)
    pairs = {
        (min(at, other), max(at, other))
        for at, (_, change, entry) in enumerate(changes)
        if isinstance(change, t.Remove | t.Replace)
        for other in related[entry] + (related[entry.name] if isinstance(entry.node, t.Phase) else [])
        if other != at
    }
    for (first, a, entry), (second, b, _) in ((changes[at], changes[to]) for at, to in sorted(pairs)):
        changes_what_it_builds_on = first in second.base and not isinstance(a, t.Remove)
        clash = t.Remove in (type(a), type(b)) or (isinstance(a, t.Replace) and isinstance(b, t.Replace))
        if clash and first.goes_with(second) and not changes_what_it_builds_on:
            message = f"`{first.label}` and `{second.label}` both change `{entry.label}`"
            problems.append(Problem(Code.READING, message, b.target.span, hint, (a.target.span,)))
    alike: defaultdict[tuple[str, type], list[tuple[_Reading, Entry]]] = defaultdict(list)
    for reading in readings:
        for entry in (entry for entry in reading.added if entry.name and not entry.block):
            alike[entry.label, type(entry.node)].append((reading, entry))
    namesakes = (pair for same in alike.values() for pair in itertools.combinations(same, 2))
    for (first, entry), (second, other) in namesakes:
        if first is not second and first not in second.base and first.goes_with(second):
            message = f"`{first.label}` and `{second.label}` both add `{entry.label}`"
            problems.append(Problem(Code.READING, message, other.node.span, hint, (entry.node.span,)))
    return problems


def _apply(
    body: list[Entry], applied: list[_Reading], known: dict[Hashable, Entry]
) -> tuple[list[Entry], dict[t.Node, t.Node | None]]:
    """The entries in force, and what has become of the steps in bodies."""
    now = {entry: entry for entry in itertools.chain(body, *(reading.added for reading in applied))}
    removed: set[Entry] = set()
    amendments: defaultdict[Entry, list[tuple[t.Narrow | t.Extend, _Reading]]] = defaultdict(list)
    for reading in applied:
        for change, entry in reading.changes:
            if isinstance(change, t.Remove):
                removed.add(entry)
            elif not isinstance(change, t.Replace):
                amendments[entry].append((change, reading))
            elif old := now.get(entry):
                now[entry] = known.setdefault((old, change), _with_node(old, _replaced(old.node, change)))
    # These come after the replacements, so that what narrows or extends a step holds for its replacement too.
    for entry in amendments.keys() & now.keys():
        old, changes = now[entry], amendments[entry]
        if (key := (old, *(change for change, _ in changes))) not in known:
            known[key] = _with_node(old, _amended(old.node, changes))
        now[entry] = known[key]
    phases = {entry.name for entry in removed if isinstance(entry.node, t.Phase) and entry in now}
    left = {entry: new for entry, new in now.items() if entry not in removed and not _is_part_of(entry, phases)}
    inner = {entry.node: left.get(entry) for entry in now if entry.block}
    # The steps in a body go with it.
    reached = [new for new in left.values() if not new.block]
    for entry in reached if inner else ():
        reached += filter(None, (inner.get(each.node) for each in right_inside(entry)))
    changed: dict[t.Node, t.Node | None] = {
        node: new.node if new else None for node, new in inner.items() if not new or new.node is not node
    }
    return reached, changed


def _is_part_of(entry: Entry, phases: Collection[str | None]) -> bool:
    """A step in a body goes by that body alone, whose name may also be that of a phase."""
    if isinstance(entry.node, t.PhasePart):
        return entry.node.name.text in phases
    return entry.home in phases and not entry.block


def _with_node(old: Entry, node: t.Declaration) -> Entry:
    return Entry(node, old.home, old.old_names | {str(old.name)}, block=old.block)


def _replaced(old: t.Declaration, change: t.Replace) -> t.Declaration:
    assert isinstance(old, t.Step | t.Action | t.Function)
    new = change.new
    notes = replace(new.notes, quotes=old.notes.quotes + new.notes.quotes)
    if isinstance(new, t.Function) or isinstance(old, t.Function):
        return replace(new, notes=notes)
    same_parameters = [p.name.text for p in old.parameters] == [p.name.text for p in new.parameters]
    if same_parameters and not new.body and not notes.labels:
        notes = replace(notes, labels=old.notes.labels)
    if isinstance(new, t.Step) and isinstance(old, t.Step):
        new = replace(new, phases=new.phases or old.phases, trigger=new.trigger or old.trigger)
    return replace(new, body=new.body or old.body, notes=notes)


def _amended(old: t.Declaration, changes: Sequence[tuple[t.Narrow | t.Extend, _Reading]]) -> t.Declaration:
    assert isinstance(old, t.Step | t.Action)
    said = [old.notes, *(change.notes for change, _ in changes)]
    notes = replace(sum(said, t.Notes()), labels=next((each.labels for each in reversed(said) if each.labels), ()))
    extensions = [t.Extension(c.span, reading.label, c.body) for c, reading in changes if isinstance(c, t.Extend)]
    new = replace(old, extensions=(*old.extensions, *extensions), notes=notes)
    if conditions := [change.condition for change, _ in changes if isinstance(change, t.Narrow)]:
        assert isinstance(new, t.Step)
        return replace(new, narrowings=(*new.narrowings, *conditions))
    return new

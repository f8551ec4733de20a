"""Questions and readings: which are applied, whether they can go together, and the game that results.

This happens before types are checked, so nothing later knows that there were questions.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from verifier.errors import Code, Problem, RulesError, mistake, suggest, ticked
from verifier.model.outline import Entry, Outline, flatten, lookup, matches, unknown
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


def resolve(parsed: Parsed, choices: Choices, problems: list[Problem]) -> Outline:
    """Applies the chosen readings. Mistakes in any reading, applied or not, are added to `problems`."""
    questions = [node for node in parsed.declarations if isinstance(node, t.Question)]
    body = list(flatten(parsed.declarations))
    readings = _gather(questions, parsed.damaged, problems)
    every = body + [entry for reading in readings for entry in reading.added]
    for reading in readings:
        for change in reading.node.changes:
            try:
                reading.changes.append((change, _target(change, reading, body, readings, parsed.damaged)))
            except RulesError as error:
                problems += error.problems
        every += [Entry(change.new, entry.home) for change, entry in reading.changes if isinstance(change, t.Replace)]
    problems += _overlaps(readings)

    picked = _pick(questions, choices, parsed.damaged)
    wanted = [reading for reading in readings if picked.get(reading.question) == reading.node.name.text]
    applied = [reading for reading in wanted if all(base in wanted for base in reading.base)]
    remarks = tuple(
        f"The reading {reading.label} is off, because it needs {', '.join(b.label for b in reading.base)}."
        for reading in wanted
        if reading not in applied and reading.question in choices.readings
    )
    in_force = dict.fromkeys(picked) | {reading.question: reading.node.name.text for reading in applied}
    return Outline(_apply(body, applied), every, parsed.damaged, in_force, remarks)


def _gather(questions: list[t.Question], damaged: frozenset[str], problems: list[Problem]) -> list[_Reading]:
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
        if not names:
            hint = 'Indent one under it for each way to go: `reading name "What it says."`.'
            problems.append(Problem(Code.MISSING, "this question has no reading", question.span, hint))
        elif question.ruling and (ruled := question.ruling.reading).text not in names:
            hint = suggest(ruled.text, names, f"Its readings are {ticked(names)}.")
            problems.append(
                Problem(Code.UNKNOWN_NAME, f"this question has no reading `{ruled.text}`", ruled.span, hint)
            )

    for reading in readings.values():
        for need in reading.node.needs:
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


def _target(
    change: t.Change, reading: _Reading, body: list[Entry], readings: list[_Reading], damaged: frozenset[str]
) -> Entry:
    kinds: tuple[type, ...]
    match change:
        case t.Replace():
            kinds, what = (type(change.new),), {t.Step: "step", t.Action: "action"}.get(type(change.new), "`def`")
        case t.Narrow():
            kinds, what = (t.Step,), "step"
        case t.Extend():
            kinds, what = (t.Step, t.Action), "step or action"
        case t.Remove():
            kinds = (t.Step, t.Action, t.Function, t.Phase, t.Property, t.State, t.Setting, t.Table, t.TypeDef)
            what = "declaration"
    own = (*reading.base, reading)
    visible = [entry for entry in itertools.chain(body, *(r.added for r in own)) if isinstance(entry.node, kinds)]
    if found := lookup(visible, change.target):
        node, phase = found.node, change.target.phase
        if phase and not found.home and isinstance(node, t.Step) and len(node.phases) != 1:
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
    for (first, a, entry), (second, b, other) in itertools.combinations(changes, 2):
        inside = any(
            isinstance(change, t.Remove) and isinstance(whole.node, t.Phase) and part.home == whole.name
            for change, whole, part in ((a, entry, other), (b, other, entry))
        )
        if not (entry is other or inside) or not first.goes_with(second):
            continue
        if first in second.base and not isinstance(a, t.Remove):
            continue
        if (
            isinstance(a, t.Remove)
            or isinstance(b, t.Remove)
            or (isinstance(a, t.Replace) and isinstance(b, t.Replace))
        ):
            message = f"`{first.label}` and `{second.label}` both change `{entry.label}`"
            problems.append(Problem(Code.READING, message, b.target.span, hint, (a.target.span,)))
    added = [(reading, entry) for reading in readings for entry in reading.added if entry.name]
    for (first, entry), (second, other) in itertools.combinations(added, 2):
        alike = entry.label == other.label and type(entry.node) is type(other.node)
        if alike and first is not second and first not in second.base and first.goes_with(second):
            message = f"`{first.label}` and `{second.label}` both add `{entry.label}`"
            problems.append(Problem(Code.READING, message, other.node.span, hint, (entry.node.span,)))
    return problems


def _pick(questions: list[t.Question], choices: Choices, damaged: frozenset[str]) -> dict[str, str | None]:
    offered = {question.name.text: [reading.name.text for reading in question.readings] for question in questions}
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
    rulings = {q.name.text: q.ruling.reading.text if q.ruling and not choices.as_written else None for q in questions}
    return rulings | dict.fromkeys(choices.without) | dict(choices.readings)


def _apply(body: list[Entry], applied: list[_Reading]) -> list[Entry]:
    now = {entry: entry for entry in itertools.chain(body, *(reading.added for reading in applied))}
    changes = [(reading, change, entry) for reading in applied for change, entry in reading.changes]
    # Replacements go first, so that what narrows or extends a step holds for its replacement too.
    for reading, change, entry in sorted(changes, key=lambda item: not isinstance(item[1], t.Replace)):
        if entry not in now:
            continue
        if isinstance(change, t.Remove):
            whole_phase = isinstance(entry.node, t.Phase)
            now = {k: v for k, v in now.items() if k is not entry and not (whole_phase and k.home == entry.name)}
        else:
            old = now[entry]
            now[entry] = Entry(_changed(old.node, change, reading.label), old.home, old.old_names | {str(old.name)})
    return list(now.values())


def _changed(old: t.Declaration, change: t.Replace | t.Narrow | t.Extend, reading: str) -> t.Declaration:
    assert isinstance(old, t.Step | t.Action | t.Function)
    if isinstance(change, t.Replace):
        new = change.new
        notes = replace(new.notes, quotes=old.notes.quotes + new.notes.quotes)
        if isinstance(new, t.Function) or isinstance(old, t.Function):
            return replace(new, notes=notes)
        same_parameters = [p.name.text for p in old.parameters] == [p.name.text for p in new.parameters]
        if same_parameters and not new.body and not notes.labels:
            notes = replace(notes, labels=old.notes.labels)
        if isinstance(new, t.Step) and isinstance(old, t.Step):
            new = replace(new, phases=new.phases or old.phases)
        return replace(new, body=new.body or old.body, notes=notes)
    notes = t.Notes(
        old.notes.sentences + change.notes.sentences,
        old.notes.quotes + change.notes.quotes,
        old.notes.assumptions + change.notes.assumptions,
        change.notes.labels or old.notes.labels,
    )
    if isinstance(change, t.Narrow):
        assert isinstance(old, t.Step)
        return replace(old, narrowings=(*old.narrowings, change.condition), notes=notes)
    assert not isinstance(old, t.Function)
    return replace(old, extensions=(*old.extensions, t.Extension(change.span, reading, change.body)), notes=notes)

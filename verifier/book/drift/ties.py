"""The logic that each sentence of a game speaks of. All logic is tied to some sentence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from verifier.book.bodies import Bodies, body_of, own_phases
from verifier.book.drift.meaning import Meaning
from verifier.book.drift.terms import Term, term
from verifier.book.flow import onward
from verifier.errors import Span
from verifier.model import effects, ir, waiting
from verifier.model import types as ty
from verifier.model.game import Game, Phase, Step
from verifier.model.manual import PrintableTable
from verifier.model.outline import flatten, matches
from verifier.syntax import tree as t


@dataclass(frozen=True, eq=False)
class Logic:
    """A step, a state, a `def`, a row or the like. `name` is that of its declaration, and `code` its expressions."""

    name: str
    meaning: Term
    code: tuple[object, ...] = ()
    step: Step | None = None
    row: Span | None = None
    """For a row of a table, where one of its cells stands."""


@dataclass(eq=False)
class Sentence:
    """`own` is the logic that it is written on. `logic` also has what is near it and has no sentence of its own."""

    text: str
    span: Span
    own: list[Logic] = field(default_factory=list)
    logic: list[Logic] = field(default_factory=list)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self.own or self.logic))


def code_of(step: Step) -> tuple[object, ...]:
    return (*(parameter.source for parameter in step.parameters), step.when, step.by, step.weight, body_of(step))


class Ties:
    def __init__(self, game: Game, meaning: Meaning) -> None:
        self._game, self._meaning, self._outline = game, meaning, game.manual.outline
        self.sentences: dict[Span, Sentence] = {}
        self._of: dict[Logic, list[Sentence]] = {}
        self._steps = {
            step: Logic(step.label, meaning.step(step, phase), code_of(step), step)
            for phase in own_phases(game)
            for step in phase.steps
        }
        self._bodies = Bodies(game)
        opening = body_of(self._bodies.opening) if self._bodies.opening else (game.start,)
        self._start = Logic("start", meaning.block(opening), opening)
        self._in_bodies = [
            Logic(self._bodies.in_play(step).label, meaning.sequences.step(step), code_of(step), step)
            for step in self._bodies.inner
        ]
        self._procedures = {
            each: Logic(each.head.name, meaning.sequences.procedure(each.head), each.body) for each in game.procedures
        }
        self._every = (*self._steps.values(), self._start, *self._in_bodies, *self._procedures.values())
        self._nodes = nodes = list(effects.with_callees(tuple(logic.code for logic in self._every)))
        callees = [n.function if isinstance(n, ir.Call) else n.action for n in nodes if isinstance(n, ir.Call | ir.Do)]
        self._callees = dict.fromkeys(callees)
        self._tie_steps()
        self._tie_bodies()
        self._tie_callees()
        self._tie_tables()
        self._tie_answers()
        self._tie_sections()
        self._tie_the_rest()

    def _tie(self, words: Iterable[t.Words | ir.Const], logic: Iterable[Logic]) -> None:
        logic = list(logic)
        for each in words if logic else ():
            text = each.text if isinstance(each, t.Words) else each.value
            sentence = self.sentences.setdefault(each.span, Sentence(text, each.span))
            sentence.own += logic
            sentence.logic += logic
            for part in logic:
                self._of.setdefault(part, []).append(sentence)

    def _adopt(self, logic: Logic, *candidates: Iterable[Logic]) -> None:
        """Logic that has no sentence goes to those of the first candidates that have any, or else to the title."""
        for others in () if logic in self._of else candidates:
            if found := dict.fromkeys(sentence for other in others for sentence in self._of.get(other, ())):
                self._of[logic] = list(found)
                for sentence in found:
                    sentence.logic.append(logic)
                return
        if logic not in self._of:
            title = self._outline.all(t.Title)[0].title
            self.sentences.setdefault(title.span, Sentence(title.text, title.span)).logic.append(logic)

    def _in(self, phase: Phase) -> list[Logic]:
        return [self._steps[step] for step in phase.steps]

    def _labelled(self, labels: Iterable[str]) -> list[Logic]:
        wanted = set(labels)
        return [
            logic
            for logic in (*self._steps.values(), *self._in_bodies, *self._procedures.values())
            if logic.name in wanted
        ]

    def _tie_steps(self) -> None:
        for step, logic in self._steps.items():
            self._tie(step.notes.written, [logic])
        for phase in own_phases(self._game):
            self._tie(phase.notes.written, self._in(phase))
        for entry in self._outline.entries:
            if isinstance(node := entry.node, t.Overrides):
                sides = (self._outline.step(side, entry.home) for side in (node.winner, *node.losers))
                self._tie(node.notes.sentences, self._labelled(side.label for side in sides if side))

    def _tie_bodies(self) -> None:
        """All of this is also part of the steps that come to it, so what has no sentence needs no other."""
        for procedure, logic in self._procedures.items():
            self._tie(procedure.notes.written, [logic])
            rows = (
                row for table in self._game.manual.tables.values() for row in _rows_named(table, procedure.head.home)
            )
            self._tie((text for row in rows for text in _texts(row)), [logic])
        own = {logic.step: logic for logic in self._in_bodies if logic.step}
        for step, logic in own.items():
            self._tie(step.notes.written, [logic])
        for wait in (node for node in self._nodes if isinstance(node, waiting.Wait)):
            self._tie(wait.notes.written, (own[step] for step in wait.steps if step in own))

    def _tie_callees(self) -> None:
        for callee in self._callees:
            if callee.notes.written:
                self._tie(callee.notes.written, [Logic(callee.name, self._meaning.callee(callee), (callee.body,))])

    def _tie_tables(self) -> None:
        """The text of a row speaks of its cells that steps use, and of the steps that name the row."""
        named: dict[tuple[ty.Type, int], list[Logic]] = {}
        for logic in self._steps.values():
            for node in ir.walk(logic.code):
                if isinstance(node, ir.Const) and isinstance(rows := ty.certain(node.type), ty.NamesType):
                    named.setdefault((ty.NamesType(rows.name, ()), node.value), []).append(logic)
        for name, table in self._game.manual.tables.items():
            columns = [(each, each.body.cells) for each in table.columns.values() if isinstance(each.body, ir.Pick)]
            used = [(column, cells) for column, cells in columns if column in self._callees]
            for row in range(len(table.type.members)) if used else ():
                meaning = term("row", *sorted(self._meaning.callee(column, cells[row]) for column, cells in used))
                own = tuple(cells[row] for _, cells in used)
                logic = Logic(name, meaning, own, row=own[0].span)
                self._tie(_texts(cells[row] for _, cells in columns), [logic])
                self._tie(self._game.notes[name].written, [logic])
            for row in range(len(table.type.members)):
                self._tie(_texts(cells[row] for _, cells in columns), named.get((ty.NamesType(name, ()), row), ()))

    def _tie_answers(self) -> None:
        """The answer to a question speaks of what its reading adds and changes."""
        for question in self._outline.all(t.Question):
            for reading in question.readings:
                if reading.name.text == self._outline.readings[question.name.text]:
                    entries = [*flatten(reading.additions)]
                    entries += [e for change in reading.changes for e in matches(self._outline.entries, change.target)]
                    labels = {entry.label for entry in entries}
                    logic = self._labelled(labels)
                    logic += [
                        Logic(c.name, self._meaning.callee(c), (c.body,)) for c in self._callees if c.name in labels
                    ]
                    self._tie(reading.notes.sentences, logic)

    def _tie_sections(self) -> None:
        """A section whose title is the name of a step, a `def` or a state speaks of that, as in a glossary."""
        for section in self._game.sections:
            name = section.title.lower().replace(" ", "_")
            logic = [each for step, each in self._steps.items() if step.name == name]
            logic += [Logic(name, self._meaning.callee(c), (c.body,)) for c in self._callees if c.name == name]
            logic += [Logic(name, self._meaning.state(each)) for each in self._game.variables if each.name == name]
            self._tie(section.notes.written, logic)

    def _tie_the_rest(self) -> None:
        game, meaning = self._game, self._meaning
        for phase in own_phases(game):
            for step in phase.steps:
                self._adopt(self._steps[step], self._in(phase), *self._leading_to(phase))
        self._tie(game.notes["(start)"].written, [self._start])
        changing = defaultdict[ir.Variable, list[Logic]](list)
        for logic in self._every:
            for node in effects.with_callees(logic.code):
                if isinstance(node, ir.Store | ir.Reset):
                    changing[node.place.variable if isinstance(node, ir.Store) else node.variable].append(logic)
        for state in (state for state in game.variables if not state.internal):
            logic = Logic(state.name, meaning.state(state))
            self._tie(game.notes.get(state.name, ir.Notes()).written, [logic])
            self._adopt(logic, changing[state], (each for each in self._every if state in effects.reads(each.code)))
        for each in game.components:
            self._tie(each.notes.written, [Logic(place.name, meaning.state(place)) for place in each.places])
        for setting in game.settings[1:]:
            self._tie(
                game.notes[setting.name].written, [Logic(setting.name, meaning.value(setting.value, setting.type))]
            )
        self._adopt(self._start, () if self._bodies.opening else self._in(game.phases[game.start.target.phase.number]))
        (players,) = self._outline.all(t.Players)
        self._tie(players.notes.sentences, [Logic("players", term("players", players.least, players.most))])

    def _leading_to(self, phase: Phase) -> Iterator[list[Logic]]:
        """The steps that lead there, then those that lead to these, and so on."""
        heads, seen = {phase.head}, {phase.head}
        while heads:
            steps = [step for step in self._steps if not heads.isdisjoint(onward(step))]
            yield [self._steps[step] for step in steps]
            heads = {step.phase for step in steps} - seen
            seen |= heads


def _rows_named(table: PrintableTable, name: str | None) -> Iterator[list[ir.Expr]]:
    bodies = [column.body for column in table.columns.values() if isinstance(column.body, ir.Pick)]
    return ([body.cells[at] for body in bodies] for at, row in enumerate(table.type.members) if row == name)


def _texts(cells: Iterable[ir.Expr]) -> list[ir.Const]:
    return [cell for cell in cells if isinstance(cell, ir.Const) and isinstance(cell.value, str) and cell.value]

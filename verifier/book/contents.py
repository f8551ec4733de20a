"""What is printed where. Whatever a plan forgets is placed all the same, so that a book cannot lack a rule."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from verifier.book import flow
from verifier.book.bodies import Bodies, body_of, lines_in, own_phases
from verifier.book.english import English
from verifier.book.nouns import capital, row_heading
from verifier.model import effects, ir, manual
from verifier.model.game import Game, Phase, Procedure, Step, StepKind
from verifier.model.manual import Topic
from verifier.model.outline import Entry, flatten
from verifier.syntax import tree as t


class Separator(enum.Enum):
    """Stands before each topic. What one `print` line names runs on as one paragraph."""

    NEW_LINE = enum.auto()
    RUN_ON = enum.auto()


@dataclass(frozen=True, eq=False)
class Remark:
    """Sentences that stand on a phase, an `overrides` or an action. An `opening` is what a phase says of itself."""

    notes: ir.Notes
    phase: Phase | None
    topic: Topic | None = None
    opening: bool = False


@dataclass(frozen=True, eq=False)
class Repeated:
    """What a step or an action says of winning, to be said again at the end of the game."""

    notes: ir.Notes


@dataclass(frozen=True)
class Callout:
    """The line that follows has a number, which stands `at` this place in the picture of its chapter."""

    at: tuple[float, float]


@dataclass(eq=False)
class Part:
    """A chapter, or a part of one."""

    title: str
    number: int | None = None
    items: list[Item] = field(default_factory=list)

    def parts(self) -> Iterator[Part]:
        yield self
        for item in self.items:
            if isinstance(item, Part):
                yield from item.parts()


Item = Part | Remark | Repeated | Callout | Step | Topic | ir.Notes | manual.Picture | Separator | ir.Go | str
"""A string is a fixed phrase. An `ir.Go` is where play goes on when all have picked at once."""
_RUNNING = (Remark, Step, Topic, Separator, Callout)
_EXAMPLES_BESIDE_A_RULE = 2


class Contents:
    """With `every_step`, the steps that the plan omits are printed too."""

    def __init__(self, game: Game, english: English, every_step: bool = False) -> None:
        self._game, self._english = game, english
        self.flow = flow.Flow(game)
        self._has_plan = bool(game.manual.plan.chapters)
        self.plan = game.manual.plan if self._has_plan else self.flow.plan(english)
        self._phases = {phase.head.name: phase for phase in own_phases(game)}
        self.bodies, self._order = Bodies(game), [phase for phase in self.flow.order if not phase.head.within]
        self._steps = {step.label: step for phase in self.flow.order[::-1] for step in self.flow.steps[phase]}
        self._omitted = {topic for topic in self.plan.omitted if self._can_be_omitted(topic, every_step)}
        self._placed = {topic for chapter in self.plan.chapters for topic in topics(chapter)} | self._omitted
        self._placed |= set(self.plan.glossary)
        self._added = dict(_additions(game))
        self._remarks = [remark for phase in self._order for remark in self._remarks_on(phase)]
        self._homes: dict[str, Part] = {}
        self._phase_homes: dict[Phase, Part] = {}
        self.chapters = [self._part(chapter, None) for chapter in self.plan.chapters]
        for part in (part for chapter in self.chapters for part in chapter.parts()):
            self._otherwise_last(part)
        self._complete()
        self.glossary = self.plan.glossary or (() if self._has_plan else self._terms())

    def topics(self) -> list[Part]:
        """The chapters, and the numbered steps in them."""
        return [part for chapter in self.chapters for part in chapter.parts() if part is self.topic_of(part)]

    def topic_of(self, part: Part) -> Part:
        return part if part.number else next(chapter for chapter in self.chapters if part in chapter.parts())

    def home(self, step: Step) -> Part | None:
        return self._homes.get(step.label)

    def phase_home(self, head: ir.PhaseHead) -> Part | None:
        return self._phase_homes.get(self._game.phases[head.number])

    def title(self, head: ir.PhaseHead) -> str:
        """The heading under which a reader finds what happens next."""
        phase = self._game.phases[head.number]
        ahead = self.flow.reach([phase], lambda other: other not in self._phase_homes)
        homes = {self._phase_homes[other] for other in ahead if other in self._phase_homes}
        return homes.pop().title if len(homes) == 1 else flow.title_of(self._english, phase)

    def begins_turn(self, head: ir.PhaseHead) -> bool:
        home = self.phase_home(head)
        return bool(home and (home.number == 1 or self.flow.role_of(home.title) == flow.TURN))

    def is_placed(self, topic: Topic | None) -> bool:
        return topic in self._placed

    def ruling_of(self, node: t.Node) -> Topic | None:
        """The ruling that has added a declaration to the game."""
        return next((topic for entry, topic in self._added.items() if entry.node is node), None)

    def is_omitted(self, step: Step) -> bool:
        own, whole = Topic("step", step.label), Topic("phase", step.phase.name)
        return own in self._omitted or (whole in self._omitted and own not in self._placed)

    def phases_of(self, step: Step) -> list[Phase]:
        return [phase for phase in self.flow.order if any(other.label == step.label for other in phase.steps)]

    def _can_be_omitted(self, topic: Topic, every_step: bool) -> bool:
        """A rule that has words is printed, even if it got them from a reading that the plan did not foresee."""
        if topic.kind == "phase":
            phase = self._phases[topic.name]
            return not (every_step or phase.notes.sentences or any(step.notes.sentences for step in phase.steps))
        if topic.kind == "step":
            return not (every_step or (topic.name in self._steps and self._steps[topic.name].notes.sentences))
        return True

    def _otherwise_last(self, part: Part) -> None:
        """A step that begins with `Otherwise` must follow the others of its phase, unless the plan has placed it."""
        for step in [item for item in part.items if isinstance(item, Step) and item.otherwise]:
            last = max(at for at, item in enumerate(part.items) if isinstance(item, Step) and item.phase is step.phase)
            if part.items[last] is not step and not step.notes.sentences and not self._is_named(step):
                end = next((at for at in _line_starts(part) if at > last), len(part.items))
                part.items[end:end] = [Separator.NEW_LINE, step]
                part.items.remove(step)

    def _remarks_on(self, phase: Phase) -> Iterator[Remark]:
        """A phase's sentences are its own, followed by those of each `in phase:`."""
        outline, name = self._game.manual.outline, phase.head.name
        texts = dict(zip(phase.notes.written, phase.notes.sentences, strict=True))
        nodes: list[t.Phase | t.PhasePart] = [*outline.all(t.Phase), *outline.all(t.PhasePart)]
        for node in (node for node in nodes if node.name.text == name):
            own = ir.Notes(tuple(texts[words] for words in node.notes.sentences), written=node.notes.sentences)
            if isinstance(node, t.Phase):
                yield Remark(own, phase, Topic("phase", name), opening=True)
            elif own.sentences:
                yield Remark(own, phase, self.ruling_of(node))

    def _part(self, chapter: manual.Chapter, number: int | None) -> Part:
        part, count = Part(chapter.title, number), 0
        for item in chapter.items:
            if isinstance(item, manual.Chapter):
                count += item.numbered
                part.items.append(self._part(item, count if item.numbered else None))
            elif isinstance(item, Topic):
                part.items.append(Separator.RUN_ON if item.runs_on else Separator.NEW_LINE)
                if item.callout and not item.runs_on:
                    part.items.append(Callout((item.callout[0], item.callout[1])))
                part.items += self._noted_as_in(self._items_of(item), part)
            else:
                part.items.append(item)
        return part

    def _items_of(self, topic: Topic) -> list[Item]:
        match topic.kind:
            case "phase":
                return self._unplaced_items_of(self._phases[topic.name])
            case "step":
                return [self._steps[topic.name]] if topic.name in self._steps else []
            case "ruling":
                added = [entry for entry, ruling in self._added.items() if ruling == topic]
                labels = {entry.label for entry in added if isinstance(entry.node, t.Step)}
                steps = [s for s in self._steps.values() if s.label in labels and not self._is_named(s)]
                notes = [entry.node.notes for entry in added if isinstance(entry.node, t.Overrides)]
                exceptions = [Remark(self._english.notes_of(each.sentences), None, topic) for each in notes]
                return [*(remark for remark in self._remarks if remark.topic == topic), *steps, *exceptions]
        return [topic]

    def _is_named(self, step: Step) -> bool:
        return Topic("step", step.label) in self._placed or Topic("phase", step.phase.name) in self._omitted

    def _unplaced_items_of(self, phase: Phase) -> list[Item]:
        """All of a phase that has no place of its own, and applies nowhere else."""
        ruled = {e.label for e, topic in self._added.items() if isinstance(e.node, t.Step) and self.is_placed(topic)}
        steps = [s for s in self.flow.steps[phase] if not self._is_named(s) and s.label not in ruled]
        opening, *remarks = (remark for remark in self._remarks if remark.phase is phase)
        later = [remark for remark in remarks if not self.is_placed(remark.topic)]
        return [
            opening,
            *(step for step in steps if len(self.phases_of(step)) == 1),
            *later,
            *filter(None, [phase.then]),
        ]

    def _noted_as_in(self, items: list[Item], part: Part) -> list[Item]:
        for item in items:
            if isinstance(item, Step):
                self._homes[item.label] = part
            elif isinstance(item, Remark) and item.opening and item.phase:
                self._phase_homes[item.phase] = part
        return items

    def _chapter(self, role: str, place: int) -> Part:
        """The one that has this role, or else a new one at that place."""
        part = next((each for each in self.chapters if self.flow.role_of(each.title) == role), None)
        if part is None:
            self.chapters.insert(place, part := Part(self._english.say(role)))
        return part

    def _complete(self) -> None:
        game, special = self._game, self._chapter(flow.SPECIAL, max(len(self.chapters) - 1, 1))
        for phase in self._order:
            if phase not in self._phase_homes and Topic("phase", phase.head.name) not in self._omitted:
                self._find_home(phase, special)
        own = [step for step in self._steps.values() if not step.phase.within]
        shared = [step for step in own if len(self.phases_of(step)) > 1 and not self.home(step)]
        special.items += self._noted_as_in([s for s in shared if Topic("step", s.label) not in self._omitted], special)
        self._place_bodies(own, special)
        self._place_actions()
        loose = [Topic("note", name) for name in ("(players)", "(start)", *(each.name for each in game.settings))]
        loose += [Topic("table", name) for name in game.manual.tables if flow.worth_printing(game, name)]
        special.items += [topic for topic in loose if topic not in self._placed]
        if (pieces := Topic("pieces", "")) not in self._placed:
            self._chapter(flow.COMPONENTS, 0).items.insert(0, pieces)
        if (part := self._part_with(pieces)) is not None:
            self._insert_after(pieces, part, [each.notes for each in game.components])
        if not self._has_plan:
            self._say_how_turns_go()
            self._repeat_the_ending(self._chapter(flow.END, len(self.chapters)))
        for title in dict.fromkeys(section.title for section in game.sections):
            if (topic := Topic("section", title)) not in self._placed:
                self.chapters.append(Part(title, None, [topic]))
        if not self._has_plan:
            self._place_examples()

    def _place_bodies(self, steps: list[Step], special: Part) -> None:
        """The steps in a body follow the step that has it. Each procedure gets a heading after the turn."""
        for step in steps:
            home = self.home(step) or self.phase_home(step.phase) or special
            self._insert_after(step, home, self._lines_of(body_of(step)))
        turn = next((each for each in self.chapters if self.flow.role_of(each.title) == flow.TURN), special)
        if opening := self.bodies.opening:
            lines, note = self._lines_of(body_of(opening)), Topic("note", "(start)")
            is_wordless = not self._game.notes["(start)"].sentences and not self._has_plan
            home = self._part_with(note) or (self._chapter(flow.SETUP, 1) if steps else turn)
            self._insert_after(note, home, [opening, *lines] if is_wordless else lines)
        for procedure in sorted(self._game.procedures, key=lambda each: (each.head.span.file, each.head.span.start)):
            note, lines = Topic("note", procedure.head.name), self._lines_of_procedure(procedure)
            if part := self._part_with(note):
                self._insert_after(note, part, lines)
            elif lines or procedure.notes.sentences:
                self._placed.add(note)
                turn.items.append(part := Part(self._title_of(procedure), None, [note]))
                self._insert_after(note, part, lines)
        for phase in (phase for phase in self._game.phases if phase.head.within):
            written = (self.bodies.in_play(self.bodies.as_written(step)) for step in phase.steps)
            if waits_at := next(filter(None, map(self.home, written)), None) or self._part_with(
                Topic("note", phase.head.name)
            ):
                self._phase_homes[phase] = waits_at

    def _title_of(self, procedure: Procedure) -> str:
        head, label = procedure.head, procedure.notes.label
        if head.home:
            return row_heading(head.home)
        return capital(self._english.text(label) if label else self._english.nouns.spaced(head.name))

    def _lines_of_procedure(self, procedure: Procedure) -> list[Item]:
        """A cell is told from its logic, unless its row has a text."""
        head, lines = procedure.head, self._lines_of(procedure.body)
        tables = (table for table in self._game.manual.tables.values() if head.home in table.type.members)
        if head.home and procedure.body and not any(map(flow.has_text, tables)):
            place = ir.PhaseHead("", head.span, -1, head.parameters)
            lines.insert(0, Step(head.name, head.name, head.span, StepKind.RULE, place, body=procedure.body))
        for hook in procedure.hooks:
            lines += [*self._unplaced([hook.rule]), *self._lines_of(hook.rule.body)]
        actions = (node.action for node in effects.with_actions(procedure.body) if isinstance(node, ir.Do))
        notes = [Topic("note", each.name) for each in dict.fromkeys(actions) if each.notes.sentences]
        lines += [note for note in notes if note not in self._placed]
        self._placed.update(notes)
        return lines

    def _lines_of(self, block: ir.Block) -> list[Item]:
        return self._unplaced(lines_in(block))

    def _unplaced(self, lines: Iterable[Step | ir.Notes]) -> list[Item]:
        found: list[Item] = []
        for line in lines:
            if isinstance(line, ir.Notes):
                found.append(line)
            elif (topic := Topic("step", (step := self.bodies.in_play(line)).label)) not in self._placed:
                self._placed.add(topic)
                found.append(step)
        return found

    def _part_with(self, item: Item) -> Part | None:
        return next((part for chapter in self.chapters for part in chapter.parts() if item in part.items), None)

    def _insert_after(self, item: Item, part: Part, lines: list[Item]) -> None:
        """After the line that has the item, or else at the end of the text."""
        starts = _line_starts(part)
        if item in part.items:
            at = next((at for at in starts if at > part.items.index(item)), len(part.items))
        else:
            at = next((at for at in starts if isinstance(part.items[at], manual.Picture)), len(part.items))
        part.items[at:at] = [each for line in self._noted_as_in(lines, part) for each in (Separator.NEW_LINE, line)]

    def _place_actions(self) -> None:
        """What an action says follows the first step that does it."""
        for step in (step for phase in self.flow.order for step in self.flow.steps[phase]):
            home = self.home(step) or self.phase_home(step.phase) or self._part_with(Topic("note", "(start)"))
            for action in reversed(_actions_of(step)):
                if home and action.notes.sentences and (topic := Topic("note", action.name)) not in self._placed:
                    self._placed.add(topic)
                    at = home.items.index(step) + 1 if step in home.items else len(home.items)
                    home.items[at:at] = [Separator.RUN_ON, Remark(action.notes, None, topic), Separator.NEW_LINE]

    def _say_how_turns_go(self) -> None:
        say = self._english.say
        for turns in (each for each in self._game.manual.outline.all(t.Turns) if not each.order):
            words = say("Turns go anticlockwise.") if turns.anticlockwise else say("Turns go clockwise.")
            words = words if self._game.manual.outline.all(t.Players)[0].most > 2 else say("Take turns.")
            self._chapter(flow.TURN, len(self.chapters)).items.insert(0, words)

    def _repeat_the_ending(self, end: Part) -> None:
        """A step that can end the game is printed in its turn. Its words on winning also belong at the end."""
        elsewhere = (self.bodies.as_written(step) for step in self._steps.values() if self.home(step) is not end)
        steps = [step for step in elsewhere if flow.can(step, ir.End)]
        actions = (
            a for step in steps for a in _actions_of(step) if any(isinstance(e, ir.End) for e in effects.exits(a.body))
        )
        bodies = [(each.notes, each.body) for each in self._game.procedures]
        bodies += [(self._game.notes["(start)"], body_of(self.bodies.opening))] if self.bodies.opening else []
        ending = (notes for notes, body in bodies if any(isinstance(way, ir.End) for way in effects.exits(body)))
        every = [*(step.notes for step in steps), *(a.notes for a in actions), *ending]
        end.items[:0] = map(Repeated, {notes.written: notes for notes in every}.values())

    def _place_examples(self) -> None:
        """The first few stand under the rule of the move that they end with, and the others in a chapter."""
        others, counts = Part(self._english.say("Examples")), Counter[Part]()
        for example in {node.title.text: node for node in self._game.manual.outline.all(t.Example)}.values():
            names = [call.name.text for line in example.lines if isinstance(line, t.Plays) for call in line.steps]
            steps = [step for name in names for step in self._steps.values() if step.name == name]
            steps = [step for step in steps if step.by or step.each] or steps
            home = self.home(steps[-1]) if steps else None
            home = home if home and counts[home] < _EXAMPLES_BESIDE_A_RULE else others
            counts[home] += 1
            if (topic := Topic("example", example.title.text)) not in self._omitted:
                home.items += [Separator.NEW_LINE, topic]
        self.chapters.append(others)

    def _terms(self) -> tuple[Topic, ...]:
        """The states and types that are printed nowhere else, and the `def`s that steps use."""
        game = self._game
        logic = tuple((step.when, step.by, step.weight, step.body) for step in self._steps.values())
        names = [name for name in game.notes if name.isidentifier() and name not in game.manual.tables]
        names += [node.function.name for node in effects.with_callees(logic) if isinstance(node, ir.Call)]
        return tuple(topic for name in dict.fromkeys(names) if (topic := Topic("note", name)) not in self._placed)

    def _find_home(self, phase: Phase, special: Part) -> None:
        """Places a phase that the plan does not name: around its own steps, or else after a step that leads to it."""
        opening, *rest = self._unplaced_items_of(phase)
        own = [step for step in self.flow.steps[phase] if len(self.phases_of(step)) == 1]
        before = [
            step for other in self.flow.order for step in self.flow.steps[other] if phase.head in flow.onward(step)
        ]
        part = next((home for step in (*own, *before) if (home := self.home(step))), None)
        if part is None:
            special.items.append(part := Part(flow.title_of(self._english, phase)))
        labels = [item.label if isinstance(item, Step) else None for item in part.items]
        places = [labels.index(step.label) for step in own if step.label in labels]
        causes = [labels.index(step.label) for step in before if step.label in labels]
        lines = _line_starts(part)
        end = next((at for at in lines if at > max(places or causes, default=-1)), len(part.items))
        start = max((at for at in lines if at <= min(places)), default=0) if places else end
        part.items[end:end] = self._noted_as_in(rest, part)
        part.items[start:start] = self._noted_as_in([opening], part)


def _actions_of(step: Step) -> list[ir.Action]:
    return list(dict.fromkeys(node.action for node in effects.with_actions(body_of(step)) if isinstance(node, ir.Do)))


def _line_starts(part: Part) -> list[int]:
    return [at for at, item in enumerate(part.items) if item is Separator.NEW_LINE or not isinstance(item, _RUNNING)]


def _additions(game: Game) -> Iterator[tuple[Entry, Topic]]:
    outline = game.manual.outline
    for question in outline.all(t.Question):
        for reading in question.readings:
            if reading.name.text == outline.readings[question.name.text]:
                yield from ((entry, Topic("ruling", question.name.text)) for entry in flatten(reading.additions))


def topics(chapter: manual.Chapter) -> Iterator[Topic]:
    for item in chapter.items:
        if isinstance(item, manual.Chapter):
            yield from topics(item)
        elif isinstance(item, Topic):
            yield item

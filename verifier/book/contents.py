"""What is printed where. Whatever a plan forgets is placed all the same, so that a book cannot lack a rule."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.book import flow
from verifier.book.english import English
from verifier.model import ir, manual
from verifier.model.game import Game, Phase, Step
from verifier.model.manual import Topic
from verifier.model.outline import Entry, flatten
from verifier.syntax import tree as t


class Separator(enum.Enum):
    """Stands before each topic. What one `print` line names runs on as one paragraph."""

    NEW_LINE = enum.auto()
    RUN_ON = enum.auto()


@dataclass(frozen=True, eq=False)
class Remark:
    """Sentences that stand on a phase or on an `overrides`. An `opening` is what a phase says of itself."""

    texts: tuple[ir.Text, ...]
    phase: Phase | None
    topic: Topic | None = None
    opening: bool = False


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


Item = Part | Remark | Step | Topic | ir.Notes | manual.Picture | Separator | ir.Go
"""An `ir.Go` is where play goes on when all have picked at once."""
_RUNNING = (Remark, Step, Topic, Separator)


class Contents:
    """With `every_step`, the steps that the plan omits are printed too."""

    def __init__(self, game: Game, english: English, every_step: bool = False) -> None:
        self._game, self._english = game, english
        self.flow = flow.Flow(game)
        self.plan = game.manual.plan or self.flow.plan(english)
        self._phases = {phase.head.name: phase for phase in game.phases}
        self._steps = {step.label: step for phase in self.flow.order[::-1] for step in self.flow.steps[phase]}
        self._omitted = {topic for topic in self.plan.omitted if self._can_be_omitted(topic, every_step)}
        self._placed = {topic for chapter in self.plan.chapters for topic in topics(chapter)} | self._omitted
        self._added = dict(_additions(game))
        self._remarks = [remark for phase in self.flow.order for remark in self._remarks_on(phase)]
        self._homes: dict[str, Part] = {}
        self._phase_homes: dict[Phase, Part] = {}
        self.chapters = [self._part(chapter, None) for chapter in self.plan.chapters]
        for part in (part for chapter in self.chapters for part in chapter.parts()):
            self._otherwise_last(part)
        self._complete()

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
        return bool(home and (home.number == 1 or home.title == flow.TURN))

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
        outline, name, texts = self._game.manual.outline, phase.head.name, phase.notes.sentences
        nodes: list[t.Phase | t.PhasePart] = [*outline.all(t.Phase), *outline.all(t.PhasePart)]
        for node in (node for node in nodes if node.name.text == name):
            own, texts = texts[: len(node.notes.sentences)], texts[len(node.notes.sentences) :]
            if isinstance(node, t.Phase):
                yield Remark(own, phase, Topic("phase", name), opening=True)
            elif own:
                yield Remark(own, phase, self.ruling_of(node))

    def _part(self, chapter: manual.Chapter, number: int | None) -> Part:
        part, count = Part(chapter.title, number), 0
        for item in chapter.items:
            if isinstance(item, manual.Chapter):
                count += item.numbered
                part.items.append(self._part(item, count if item.numbered else None))
            elif isinstance(item, Topic):
                part.items.append(Separator.RUN_ON if item.runs_on else Separator.NEW_LINE)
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
                read = self._game.manual.read_text
                notes = [entry.node.notes for entry in added if isinstance(entry.node, t.Overrides)]
                exceptions = [Remark(tuple(map(read, each.sentences)), None, topic) for each in notes]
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

    def _complete(self) -> None:
        game, special = self._game, next((part for part in self.chapters if part.title == flow.SPECIAL), None)
        if special is None:
            special = Part(flow.SPECIAL)
            self.chapters.insert(max(len(self.chapters) - 1, 0) or len(self.chapters), special)
        for phase in self.flow.order:
            if phase not in self._phase_homes and Topic("phase", phase.head.name) not in self._omitted:
                self._find_home(phase, special)
        shared = [step for step in self._steps.values() if len(self.phases_of(step)) > 1 and not self.home(step)]
        special.items += self._noted_as_in([s for s in shared if Topic("step", s.label) not in self._omitted], special)
        outline = game.manual.outline
        names = [*(setting.name for setting in game.settings), *(node.name.text for node in outline.all(t.Action))]
        loose = [Topic("note", name) for name in ("(players)", "(start)", *names)]
        loose += [Topic("table", name) for name in game.manual.tables if flow.worth_printing(game, name)]
        special.items += [topic for topic in loose if topic not in self._placed]
        for title in dict.fromkeys(section.title for section in game.sections):
            if (topic := Topic("section", title)) not in self._placed:
                self.chapters.append(Part(title, None, [topic]))
        if game.manual.plan is None:
            titles = dict.fromkeys(example.title.text for example in outline.all(t.Example))
            self.chapters.append(Part("Examples", None, [Topic("example", title) for title in titles]))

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

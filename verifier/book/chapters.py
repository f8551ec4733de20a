"""The rules proper: each chapter of the plan as headings, paragraphs, lists, pictures and examples."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.book import appendix, flow
from verifier.book import document as d
from verifier.book.answers import Questions
from verifier.book.components import Components
from verifier.book.contents import Callout, Contents, Item, Part, Remark, Repeated, Separator
from verifier.book.english import English
from verifier.book.illustrations import Illustrations
from verifier.book.instructions import Instructions
from verifier.book.nouns import capital, quoted, sentence, sentences, spaced
from verifier.book.options import Options
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.reachable import first_time_in
from verifier.book.pictures.svg import Point
from verifier.book.tables import Tables
from verifier.book.worked import WorkedExamples
from verifier.errors import Code, listed, mistake
from verifier.interpreter.machine import Machine
from verifier.model import effects, ir, manual
from verifier.model.game import Game, Step, StepKind
from verifier.model.manual import Topic
from verifier.syntax import tree as t

_NAMED = re.compile(r"((?:\w+ ){0,2}\w+:) (.+)")
"""A rule that opens with its own name, as in `Castling: move ...`."""


@dataclass
class _Line:
    """A block, and the item that it begins with."""

    block: d.Block
    item: Item
    callout: Point | None = None

    @property
    def is_rule(self) -> bool:
        return isinstance(self.item, Step | Repeated) or (isinstance(self.item, Remark) and not self.item.opening)


class Chapters:
    """For one number of players."""

    def __init__(self, game: Game, options: Options, illustrations: Illustrations) -> None:
        self._game, self._options, self._illustrations = game, options, illustrations
        self._machine = machine = Machine(game)
        self.english = english = English(machine, options.stale)
        self.contents = Contents(game, english, every_step=options.literal)
        self.instructions = Instructions(english, self.contents)
        self.figures = Figures(machine, english)
        self.questions = Questions(game, english, options.choices, options.frequency)
        self.holes = appendix.holes(options.verdicts) if options.draft else []
        """Those that no chapter has printed yet."""
        self.from_logic: list[Step] = []
        """The steps that have been printed without a sentence of their own."""
        self._components = Components(machine, english, self.figures)
        self._legend, self._say = self.figures.legend(), english.say
        self._examples: dict[Game, WorkedExamples] = {}

    def blocks(self) -> list[d.Block]:
        return [block for chapter in self.contents.chapters for block in self._part(chapter, 1)]

    def _part(self, part: Part, level: int) -> list[d.Block]:
        """Rules that follow one another make a list, and so do lines with a number. Other text makes paragraphs."""
        lines = self._lines(part, level)
        self._add_pictures(part, lines)
        blocks: list[d.Block] = []
        for style, group in itertools.groupby(lines, _list_style):
            run = [line.block for line in group]
            items = tuple(block for block in run if isinstance(block, d.Paragraph))
            blocks += [d.Items(items)] if style == "numbers" or (style == "bullets" and len(items) > 1) else run
        sites = {item.label for item in part.items if isinstance(item, Step)}
        sites |= {phase.head.name for phase in self._game.phases if self.contents.phase_home(phase.head) is part}
        blocks += [appendix.hole(self.english, hole) for hole in self.holes if sites.intersection(hole.sites)]
        self.holes = [hole for hole in self.holes if not sites.intersection(hole.sites)]
        return [d.Heading(min(level, 3), part.title, part.number), *blocks] if blocks else []

    def _lines(self, part: Part, level: int) -> list[_Line]:
        """A picture gets an empty line, which `_add_pictures` fills once the numbers in it are known."""
        lines: list[_Line] = []
        runs_on, line_start, callout = False, 0, None
        for item in part.items:
            if isinstance(item, Callout):
                callout = item.at
            elif item is Separator.RUN_ON:
                runs_on = len(lines) > line_start and not self._options.literal
            elif item is Separator.NEW_LINE:
                runs_on, line_start, callout = False, len(lines), None
            elif isinstance(item, manual.Picture):
                lines.append(_Line(d.Items(()), item))
            else:
                for block in self._item(item, part, level):
                    if runs_on and isinstance(last := lines[-1].block, d.Paragraph) and isinstance(block, d.Paragraph):
                        lines[-1].block = replace(
                            last, text=" ".join(filter(None, (last.text, block.lead, block.text)))
                        )
                    else:
                        lines.append(_Line(block, item, callout))
                    runs_on, callout = False, None
        return lines

    def _item(self, item: Item, part: Part, level: int) -> Sequence[d.Block]:
        match item:
            case Part():
                return self._part(item, level + 1)
            case Step():
                return self._rule(item, part)
            case Remark() | Repeated():
                return [d.Paragraph(text)] if (text := self.words(item)) else []
            case str():
                return [d.Paragraph(item)]
            case ir.Go():
                phase = next(phase for phase in self._game.phases if phase.then is item)
                return [d.Paragraph(self.instructions.after_all_have_picked(phase))]
            case Topic(kind="table"):
                tables = Tables(self._game, self.english, self.figures, self._components)
                return tables.blocks(item.name, self._options.literal)
            case Topic(kind="pieces"):
                return self._illustrations.get(item, self._contents_of_the_box)
            case Topic(kind="example"):
                return self._illustrations.get(item, lambda: self._worked(item.name))
            case Topic(kind="question"):
                return self.questions.answer(item.name)
            case Topic() | ir.Notes():
                return [d.Paragraph(text) for text in self.prose(item)]
        return []

    def prose(self, item: Topic | ir.Notes) -> list[str]:
        game = self._game
        if isinstance(item, ir.Notes):
            every = [item]
        elif item.kind == "section":
            every = [section.notes for section in game.sections if section.title == item.name]
        else:
            every = [game.notes.get(item.name) or game.manual.notes.get(item.name, ir.Notes())]
        return [sentence(text) for notes in every for text in self.english.paragraphs(notes)]

    # ---- Pictures

    def _contents_of_the_box(self) -> Iterator[tuple[d.Block, int]]:
        """Enough for the most players."""
        others = () if self._options.one_count else self._options.other_counts
        english = English(machine := Machine(max((self._game, *others), key=lambda game: game.players)))
        return ((block, 0) for block in Components(machine, english, Figures(machine, english)).listed())

    def _worked(self, title: str) -> Iterator[tuple[d.Block, int]]:
        for game in (self._game, *self._options.other_sizes):
            for example in (example for example in game.examples if example.title == title):
                if game not in self._examples:
                    self._examples[game] = WorkedExamples(
                        game, self.contents, self._options.remember, self._options.warn
                    )
                if box := self._examples[game].box(example, self._options.literal):
                    yield box, game.players

    def _add_pictures(self, part: Part, lines: list[_Line]) -> None:
        """The first picture of a chapter gets the numbers of its lines."""
        pictures = [(line, line.item) for line in lines if isinstance(line.item, manual.Picture)]
        numbered = [line for line in lines if line.callout]
        if pictures and self.figures.has_view and not self._game.manual.plan.chapters:
            numbered = self._called_out(pictures[0][1], lines)
        callouts = {number: line.callout for number, line in enumerate(numbered, 1) if line.callout}
        for number, line in enumerate(numbered, 1):
            if isinstance(line.block, d.Paragraph):
                line.block = replace(line.block, number=number)
        for line, picture in pictures:
            at = next(at for at, other in enumerate(lines) if other is line)
            lines[at : at + 1] = [_Line(block, picture) for block in self._picture(picture, part, callouts)]
            callouts = {}

    def _called_out(self, picture: manual.Picture, lines: list[_Line]) -> list[_Line]:
        """Without a plan, the number of each line of the set-up stands by the pieces that it is about."""
        paragraphs = [line for line in lines if isinstance(line.block, d.Paragraph)]
        moment, taken = first_time_in(self._machine, picture.phase), list[Point]()
        for line in paragraphs if moment else ():
            if isinstance(line.item, Step):
                state = {access.variable for access in effects.accesses(line.item.body) if access.mode != "read"}
            else:
                state = {each for each in self._game.variables if line.item == Topic("note", each.name)}
            if moment and state and (place := self.figures.place_of(moment, frozenset(state), taken)):
                line.callout = place
                taken.append(place)
        return paragraphs if taken else []

    def _picture(self, picture: manual.Picture, part: Part, callouts: dict[int, Point]) -> list[d.Block]:
        def drawn() -> Iterator[tuple[d.Block, int]]:
            moment = first_time_in(self._machine, picture.phase)
            if moment is None:
                if (
                    self._options.draft
                    or not self._game.manual.plan.chapters
                    or self._game in self._options.other_counts
                ):
                    return
                message = f"random play does not come to `{picture.phase.name}`, so there is nothing to draw"
                raise mistake(Code.PLAY, message, picture.span, "Print an `example` that is given this position.")
            caption = " ".join(self.english.paragraphs(picture.notes)) or self._say("The table, ready for play.")
            if not picture.drawing:
                caption, self._legend = f"{caption} {self._legend}".strip(), ""
            for block in self.figures.position(part.title, moment, caption, picture.drawing, callouts):
                yield block, self._game.players

        if not self.figures.has_view and not picture.drawing:
            return [block for block, _ in drawn()]  # It is a table, which can give each number's values.
        return self._illustrations.get((picture.span, picture.phase.name, part.title), drawn)

    # ---- Steps

    def words(self, item: Step | Remark | Repeated) -> str:
        """The author's sentences. For a step that has none, it is English made from its logic."""
        if isinstance(item, Repeated):
            every = sentences(" ".join(self.english.paragraphs(item.notes)))
            return " ".join(text for text in every if self.english.nouns.catalogue.mentions("winning", text))
        if isinstance(item, Remark):
            known = self.instructions.known_in(item.phase.head) if item.phase else {}
            return " ".join(self.english.paragraphs(item.notes, known))
        written = self.contents.bodies.as_written(item)
        if texts := self.english.paragraphs(written.notes, self.instructions.known_at(written)):
            return " ".join(texts)
        return "" if self._only_leads_on(written) else self._logic(item)

    def _logic(self, step: Step) -> str:
        contents, text = self.contents, self.instructions.step(self.contents.bodies.as_written(step))
        if step.phase.within or step.phase.number < 0:
            return self._when_hooked(step) + text
        phases = contents.phases_of(step)
        if len(phases) == len(self._game.phases):
            return f"At any time: {text}" if len(phases) > 1 else text
        if len(phases) == 1 and contents.phase_home(step.phase) in (None, contents.home(step)):
            return text
        return f"During {listed(dict.fromkeys(quoted(contents.title(p.head)) for p in phases), 'or')}: {text}"

    def _when_hooked(self, step: Step) -> str:
        hooks = ((each.head, hook) for each in self._game.procedures for hook in each.hooks)
        times = (
            f"{capital(hook.time)} {quoted(spaced(head.name))}: " for head, hook in hooks if hook.rule.span == step.span
        )
        return next(times, "")

    def _only_leads_on(self, step: Step) -> bool:
        """Whether it is a rule that does nothing but `go` to a phase that is printed under the same heading."""
        match step.body:
            case [ir.Go(target=target, then=None)] if step.kind is StepKind.RULE and not (step.when or step.parameters):
                same = all(isinstance(argument, ir.Get) for argument in target.arguments)
                return same and self.contents.phase_home(target.phase) is self.contents.home(step)
        return False

    def _rule(self, step: Step, part: Part) -> list[d.Paragraph]:
        text, literal, exception = self.words(step), self._options.literal, self._say("Exception:")
        if not text and not literal:
            return []
        self.from_logic += [] if step.notes.sentences else [step]
        aside = self._logic(step) if literal and step.notes.sentences else ""
        pairs = [(a, b) for phase in self._game.phases for a, b in phase.overrides if step.label in (a.label, b.label)]
        order = [item.label for item in part.items if isinstance(item, Step)]
        lead, see, after = "", [], []
        for winner, loser in pairs:
            home, said = self.contents.home(winner), self._override_sentences(winner, loser)
            follows = winner.label in order and loser.label in order[: order.index(winner.label)]
            if said is not None:
                bearer = winner if follows or not self.contents.home(loser) else loser
                after += said if bearer.label == step.label else []
            elif follows:
                lead = exception if winner.label == step.label else lead
            elif home and loser.label == step.label and (literal or not flow.always_ends(winner.body)):
                see.append(self._say("above") if home is part else self._say("\u201c{words}\u201d", words=home.title))
        if not lead and (named := _NAMED.match(text)):
            lead, text = named[1], capital(named[2])
        text = text or self._logic(step)
        if see:
            places = self.english.nouns.catalogue.all_of(dict.fromkeys(see))
            text += " " + self._say("(Exception: see {places}.)", places=places)
        return [d.Paragraph(text, lead, aside), *(d.Paragraph(each, exception) for each in dict.fromkeys(after))]

    def _override_sentences(self, winner: Step, loser: Step) -> list[str] | None:
        """What the `overrides` of two steps says, unless the plan prints that elsewhere. None if it has no words."""
        outline, contents = self._game.manual.outline, self.contents
        for entry in outline.entries:
            if isinstance(node := entry.node, t.Overrides) and node.notes.sentences:
                first, *others = (outline.step(each, entry.home) for each in (node.winner, *node.losers))
                if first and first.label == winner.label and any(o and o.label == loser.label for o in others):
                    return (
                        []
                        if contents.is_placed(contents.ruling_of(node))
                        else [self.questions.text(node.notes.sentences)]
                    )
        return None


def _list_style(line: _Line) -> str:
    if isinstance(line.block, d.Paragraph) and line.block.number:
        return "numbers"
    return "bullets" if line.is_rule else ""

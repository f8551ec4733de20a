"""A game as a `Document`: its chapters, its answers and its summary."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from verifier.book import appendix, flow, player_counts
from verifier.book import document as d
from verifier.book.answers import Questions
from verifier.book.contents import Contents, Item, Part, Remark, Separator
from verifier.book.english import English
from verifier.book.instructions import Instructions
from verifier.book.nouns import capital, first_sentence, quoted, sentence
from verifier.book.pictures import chart
from verifier.book.pictures.figures import Figures, first_time_in
from verifier.book.vetting import Verdict
from verifier.book.worked import WorkedExamples
from verifier.errors import Code, listed, mistake
from verifier.interpreter.machine import Machine
from verifier.model import ir, manual
from verifier.model import types as ty
from verifier.model.game import Game, Step, StepKind
from verifier.model.manual import Topic
from verifier.model.readings import Choices
from verifier.syntax import tree as t

_NAMED = re.compile(r"((?:\w+ ){0,2}\w+:) (.+)")
"""A rule that opens with its own name, as in `Castling: move ...`."""


@dataclass(frozen=True)
class Options:
    """The flags of the call, and the results of the check that the book prints."""

    choices: Choices = field(default_factory=Choices)
    literal: bool = False
    notes: bool = False
    draft: bool = False
    verdicts: Sequence[Verdict] = ()
    frequency: Mapping[str, float] = field(default_factory=dict)
    other_sizes: Sequence[Game] = ()
    """The games for which some of its examples are written."""
    other_counts: Sequence[Game] = ()
    """The same game for each other number of players with which it can be set up."""
    unchecked: bool = False
    one_count: bool = False
    """Whether the call picks the number of players."""


def compose(game: Game, options: Options) -> d.Document:
    """The text is composed for each number of players, since any value in it may depend on that number."""
    illustrations = _Illustrations()
    games = {each.players: each for each in (game, *options.other_counts)}
    books = {count: _Composer(each, options, illustrations).document() for count, each in games.items()}
    book, counts = books[game.players], sorted(books)
    if any(other != book for other in books.values()) or any(_starts_otherwise(game, each) for each in games.values()):
        counts = [game.players] if options.one_count else counts
        book = player_counts.merged({count: books[count] for count in counts})
        if len(counts) > 1:
            book = replace(book, blocks=tuple(map(illustrations.with_players, book.blocks)))
    is_range = counts[-1] - counts[0] == len(counts) - 1 > 0
    who = f"{counts[0]} to {counts[-1]} players" if is_range else player_counts.players(counts)
    return replace(book, facts=" \u00b7 ".join(filter(None, (f"For {who}", book.facts))))


def _starts_otherwise(ours: Game, theirs: Game) -> bool:
    """Whether some place that both have holds something else at the start."""
    first = {(v.name, key): value for v in ours.variables for key, value in zip(v.keys, v.first, strict=True)}
    pairs = (((v.name, key), value) for v in theirs.variables for key, value in zip(v.keys, v.first, strict=True))
    return any(first.get(place, value) != value for place, value in pairs)


class _Illustrations:
    """Pictures and worked examples. Each shows one game, and stands as it is in the text for each number of players."""

    def __init__(self) -> None:
        self._blocks: dict[Hashable, list[d.Block]] = {}
        self._players: dict[d.Block, int] = {}

    def get(self, key: Hashable, make: Callable[[], Iterable[tuple[d.Block, int]]]) -> list[d.Block]:
        """`make` gives each block with the number of players that it shows. Only the first for a key is called."""
        if key not in self._blocks:
            made = list(make())
            self._blocks[key] = [block for block, _ in made]
            self._players.update(made)
        return self._blocks[key]

    def with_players(self, block: d.Block) -> d.Block:
        if block in self._players:
            who = player_counts.players([self._players[block]])
            if isinstance(block, d.Figure):
                return replace(block, caption=f"{block.caption} Shown for {who}.")
            if isinstance(block, d.Box):
                return replace(block, title=f"{block.title} ({who})")
        return block


class _Composer:
    """The book for one number of players."""

    def __init__(self, game: Game, options: Options, illustrations: _Illustrations) -> None:
        self._game, self._options, self._illustrations = game, options, illustrations
        self._machine = Machine(game)
        self._english = English(self._machine)
        self._contents = Contents(game, self._english, every_step=options.literal)
        self._instructions = Instructions(self._english, self._contents)
        self._figures = Figures(self._machine, self._english)
        self._questions = Questions(game, self._english, options.choices, options.frequency)
        self._holes = appendix.holes(options.verdicts) if options.draft else []
        self._legend = self._figures.legend()
        self._states = {variable.name: variable for variable in game.variables}

    def document(self) -> d.Document:
        game, contents = self._game, self._contents
        chapters = [block for chapter in contents.chapters for block in self._part(chapter, 1)]
        opening = [*self._questions.house_rules(), *map(appendix.hole, self._holes)]
        answers = self._questions.chapter(contents.is_placed)
        summary = self._summary()
        notes = appendix.chapter(game, self._questions, self._options.verdicts) if self._options.notes else []
        facts = ["With house rules" if self._questions.departures else "", "Draft" if self._options.draft else ""]
        facts.append("Not checked" if self._options.unchecked else "")
        return d.Document(
            game.title,
            " \u00b7 ".join(filter(None, facts)),
            tuple(self._english.paragraphs(game.notes["(game)"])),
            (*opening, *chapters, *self._terms(), *answers, *summary, *notes),
        )

    def _part(self, part: Part, level: int) -> list[d.Block]:
        """Rules that follow one another make a list. Other text makes paragraphs."""
        pieces: list[tuple[d.Block, bool]] = []
        runs_on, line_start = False, 0
        for item in part.items:
            if isinstance(item, Separator):
                runs_on = item is Separator.RUN_ON and len(pieces) > line_start and not self._options.literal
                line_start = line_start if item is Separator.RUN_ON else len(pieces)
                continue
            is_rule = isinstance(item, Step) or (isinstance(item, Remark) and not item.opening)
            for block in self._item(item, part, level):
                last, was_rule = pieces[-1] if pieces else (None, False)
                if runs_on and isinstance(last, d.Paragraph) and isinstance(block, d.Paragraph):
                    text = " ".join(filter(None, (last.text, block.lead, block.text)))
                    pieces[-1] = (replace(last, text=text), was_rule)
                else:
                    pieces.append((block, is_rule))
                runs_on = False
        blocks: list[d.Block] = []
        for is_rule, group in itertools.groupby(pieces, key=lambda piece: piece[1]):
            run = [block for block, _ in group]
            rules = tuple(block for block in run if isinstance(block, d.Paragraph))
            blocks += [d.Items(rules)] if is_rule and len(rules) > 1 else run
        sites = {item.label for item in part.items if isinstance(item, Step)}
        sites |= {phase.head.name for phase in self._game.phases if self._contents.phase_home(phase.head) is part}
        blocks += [appendix.hole(hole) for hole in self._holes if sites.intersection(hole.sites)]
        self._holes = [hole for hole in self._holes if not sites.intersection(hole.sites)]
        return [d.Heading(min(level, 3), part.title, part.number), *blocks] if blocks else []

    def _item(self, item: Item, part: Part, level: int) -> Sequence[d.Block]:
        match item:
            case Part():
                return self._part(item, level + 1)
            case Step():
                return self._rule(item, part)
            case Remark():
                return [d.Paragraph(text)] if (text := self._remark(item)) else []
            case ir.Go():
                phase = next(phase for phase in self._game.phases if phase.then is item)
                return [d.Paragraph(self._instructions.after_all_have_picked(phase))]
            case manual.Picture():
                if not self._figures.has_view:
                    return self._picture(item, part)  # It is a table, which can give each number's values.
                key, count = (item.span, item.phase.name, part.title), self._game.players
                return self._illustrations.get(key, lambda: [(block, count) for block in self._picture(item, part)])
            case Topic(kind="table"):
                return self._figures.table(item.name, self._options.literal)
            case Topic(kind="example"):
                return self._illustrations.get(item.name, lambda: self._examples(item.name))
            case Topic(kind="question"):
                return self._questions.answer(item.name)
            case Topic(kind="note") if self._game.manual.plan is None and item.name in self._states:
                name = self._english.nouns.place(self._states[item.name], []).removeprefix("the ")
                return [d.Paragraph(" ".join(self._prose(item)), f"{capital(name)}:")]
            case Topic() | ir.Notes():
                return [d.Paragraph(text) for text in self._prose(item)]
        return []

    def _remark(self, remark: Remark) -> str:
        phase = remark.phase
        known = self._instructions.known_in(phase.head) if phase else {}
        texts = self._english.paragraphs(ir.Notes(remark.texts), known)
        return " ".join(texts)

    def _prose(self, item: Topic | ir.Notes) -> list[str]:
        game = self._game
        if isinstance(item, ir.Notes):
            every = [item]
        elif item.kind == "section":
            every = [section.notes for section in game.sections if section.title == item.name]
        else:
            every = [game.notes.get(item.name) or game.manual.notes.get(item.name, ir.Notes())]
        return [sentence(text) for notes in every for text in self._english.paragraphs(notes)]

    def _picture(self, picture: manual.Picture, part: Part) -> list[d.Block]:
        moment = first_time_in(self._machine, picture.phase)
        if moment is None:
            if self._options.draft or self._game.manual.plan is None or self._game in self._options.other_counts:
                return []
            message = f"random play does not come to `{picture.phase.name}`, so there is nothing to draw"
            raise mistake(Code.PLAY, message, picture.span, "Print an `example` that is given this position.")
        caption = " ".join(self._english.paragraphs(picture.notes)) or "The table, ready for play."
        caption, self._legend = f"{caption} {self._legend}".strip(), ""
        return self._figures.position(part.title, moment, caption)

    def _examples(self, title: str) -> Iterator[tuple[d.Block, int]]:
        for game in (self._game, *self._options.other_sizes):
            for example in game.examples:
                if example.title == title and (
                    box := WorkedExamples(game, self._contents).box(example, self._options.literal)
                ):
                    yield box, game.players

    # ---- Steps

    def _words(self, step: Step) -> str:
        """The sentences of a step or, if it has none, English made from its logic."""
        if texts := self._english.paragraphs(step.notes, self._instructions.known_at(step)):
            return " ".join(texts)
        return "" if self._only_leads_on(step) else self._logic(step)

    def _logic(self, step: Step) -> str:
        contents, text = self._contents, self._instructions.step(step)
        phases = contents.phases_of(step)
        if len(phases) == len(self._game.phases):
            return f"At any time: {text}" if len(phases) > 1 else text
        if len(phases) == 1 and contents.phase_home(step.phase) in (None, contents.home(step)):
            return text
        return f"During {listed(dict.fromkeys(quoted(contents.title(p.head)) for p in phases), 'or')}: {text}"

    def _only_leads_on(self, step: Step) -> bool:
        """Whether it is a rule that does nothing but `go` to a phase that is printed under the same heading."""
        match step.body:
            case [ir.Go(target=target, then=None)] if step.kind is StepKind.RULE and not (step.when or step.parameters):
                same = all(isinstance(argument, ir.Get) for argument in target.arguments)
                return same and self._contents.phase_home(target.phase) is self._contents.home(step)
        return False

    def _rule(self, step: Step, part: Part) -> list[d.Paragraph]:
        text, literal = self._words(step), self._options.literal
        if not text and not literal:
            return []
        aside = self._logic(step) if literal and step.notes.sentences else ""
        pairs = [(a, b) for phase in self._game.phases for a, b in phase.overrides if step.label in (a.label, b.label)]
        order = [item.label for item in part.items if isinstance(item, Step)]
        lead, see, after = "", [], []
        for winner, loser in pairs:
            home, said = self._contents.home(winner), self._override_sentences(winner, loser)
            follows = winner.label in order and loser.label in order[: order.index(winner.label)]
            if said is not None:
                bearer = winner if follows or not self._contents.home(loser) else loser
                after += said if bearer.label == step.label else []
            elif follows:
                lead = "Exception:" if winner.label == step.label else lead
            elif home and loser.label == step.label and (literal or not flow.always_ends(winner.body)):
                see.append("above" if home is part else quoted(home.title))
        if not lead and (named := _NAMED.match(text)):
            lead, text = named[1], capital(named[2])
        text = text or self._logic(step)
        text += f" (Exception: see {listed(dict.fromkeys(see))}.)" if see else ""
        return [d.Paragraph(text, lead, aside), *(d.Paragraph(each, "Exception:") for each in dict.fromkeys(after))]

    def _override_sentences(self, winner: Step, loser: Step) -> list[str] | None:
        """What the `overrides` of two steps says, unless the plan prints that elsewhere. None if it has no words."""
        manual_, contents = self._game.manual, self._contents
        for entry in manual_.outline.entries:
            if isinstance(node := entry.node, t.Overrides) and node.notes.sentences:
                first, *others = (manual_.outline.step(each, entry.home) for each in (node.winner, *node.losers))
                if first and first.label == winner.label and any(o and o.label == loser.label for o in others):
                    text = " ".join(self._english.text(manual_.read_text(words)) for words in node.notes.sentences)
                    return [] if contents.is_placed(contents.ruling_of(node)) else [text]
        return None

    # ---- The last chapters

    def _terms(self) -> list[d.Block]:
        """What the English from logic has called by name. Explaining one may name more."""
        said: dict[ir.Function | ir.Action, d.Paragraph | None] = {}
        while len(said) < len(named := self._english.terms | self._instructions.actions):
            said |= {term: self._term(term) for term in named if term not in said}
        items = tuple(item for item in said.values() if item)
        return [d.Heading(1, "Terms"), d.Items(items)] if items else []

    def _term(self, term: ir.Function | ir.Action) -> d.Paragraph | None:
        english, literal = self._english, self._options.literal
        known = english.having({}, term.parameters)
        phrase = isinstance(term, ir.Function) and english.phrase(term)
        if isinstance(term.body, ir.Pick) or (phrase and not literal):
            return None  # A column is explained by its table, and a phrase by itself.
        own, logic = "" if phrase else " ".join(english.paragraphs(term.notes, known)), ""
        if isinstance(term, ir.Action):
            name = self._instructions.action(term, known)
            if literal or not own:
                logic = " ".join(map(sentence, self._instructions.block(term.body, known))) or "Nothing happens."
        else:
            name = english.named(term, known)
            if literal or not own:
                logic = sentence((english.condition if term.body.type == ty.BOOL else english.term)(term.body, known))
        return d.Paragraph(own or logic, f"{capital(name)}:", logic if own else "")

    def _summary(self) -> list[d.Block]:
        rows = []
        for chapter in self._contents.chapters:
            for part in chapter.parts():
                if lines := [first_sentence(text) for text in self._summary_sentences(part, chapter) if text]:
                    rows.append((f"{part.number}. {part.title}" if part.number else part.title, " ".join(lines)))
        image = chart.turn(self._contents)
        if len(rows) < 3 and not image:
            return []  # A book of a few lines is its own summary.
        caption = "A turn. Each arrow shows what can come next."
        figure = [d.Figure("A turn", (d.Panel(image),), caption)] if image else []
        heading = d.Heading(1, "Summary", own_page=sum(len(text) for _, text in rows) > 700)
        table = [d.Table((), tuple(rows))] if rows else []
        return [heading, *figure, *table, *self._questions.house_rules()]

    def _summary_sentences(self, part: Part, chapter: Part) -> Iterator[str]:
        """The summary has no words of its own, and so cannot come to differ from the rules."""
        chosen = self._contents.plan.summary
        for item in part.items:
            if isinstance(item, Step):
                if Topic("step", item.label) in chosen or (not chosen and item.notes.sentences):
                    yield self._words(item)
            elif isinstance(item, Remark) and (item.topic in chosen or (not chosen and item.opening)):
                yield self._remark(item)
            elif isinstance(item, Topic) and (item in chosen or (not chosen and chapter.title == flow.AIM)):
                yield from self._prose(item)[:1] if item.kind in ("note", "section") else ()

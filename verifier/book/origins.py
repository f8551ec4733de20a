"""Where each rule comes from: the original, a ruling that settles it or departs from it, or an assumption."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from verifier.book.styled import Sign
from verifier.model import effects, ir
from verifier.model.game import Game
from verifier.model.outline import Entry, matches
from verifier.syntax import tree as t

_RULES = (
    t.Players | t.Start | t.Setting | t.TypeDef | t.Table | t.State | t.Function | t.Action | t.Phase | t.PhasePart
    | t.Step | t.Overrides | t.Section | t.Turns | t.Components
)  # fmt: skip
"""The declarations whose sentences are rules. Those of examples, claims and pictures are not."""


@dataclass(frozen=True)
class Ruled:
    """A question, and the reading of it that is applied."""

    question: t.Question
    reading: t.Reading
    departs_from: tuple[str, ...] | None
    """The words of the draft that it goes against, as far as they are quoted. None if it only settles the draft."""

    @property
    def sign(self) -> Sign:
        return Sign.RULING if self.departs_from is None else Sign.DEPARTURE

    @cached_property
    def sentences(self) -> list[t.Words]:
        """Those that it adds to the rules."""
        nodes = t.walk((self.reading.additions, self.reading.changes), not_into=(t.Example, t.Property, t.View))
        return [w for node in nodes if isinstance(node, _RULES | t.Narrow | t.Extend) for w in node.notes.sentences]


class Origins:
    """A game without a `source` has no original, so only what it calls `assumed` is marked."""

    def __init__(self, game: Game) -> None:
        self._game, self._outline = game, game.manual.outline
        self.has_draft = bool(self._outline.all(t.Draft))
        self.rulings = [
            Ruled(question, reading, self._departure(question, reading))
            for question in self._outline.all(t.Question)
            for reading in question.readings
            if reading.name.text == self._outline.readings[question.name.text]
        ]
        self._assumed_settings = {node.name.text for node in self._outline.all(t.Setting) if node.notes.assumptions}
        self.signs: dict[t.Words, Sign | None] = {}
        """For each sentence of the rules. None stands for the original's."""
        for entry in self._outline.entries:
            if isinstance(entry.node, _RULES):
                sign = None if self._is_traced(entry) else Sign.ASSUMED
                self.signs |= dict.fromkeys(entry.node.notes.sentences, sign)
        for ruled in sorted(self.rulings, key=lambda each: each.sign is Sign.DEPARTURE) if self.has_draft else ():
            self.signs |= dict.fromkeys(ruled.sentences or self._sentences_changed_by(ruled.reading), ruled.sign)

    def is_assumed(self, value: ir.Expr) -> bool:
        """Whether a number rests on a setting that is assumed."""
        nodes = effects.with_callees(value)
        return any(isinstance(node, ir.Const) and node.span.text in self._assumed_settings for node in nodes)

    def _is_traced(self, entry: Entry) -> bool:
        """A phase that quotes nothing itself may rest on what its steps quote."""
        node = entry.node
        assert isinstance(node, _RULES)
        if node.notes.assumptions:
            return False
        steps = node.items if isinstance(node, t.Phase | t.PhasePart) else ()
        return not self.has_draft or any(each.notes.quotes for each in (node, *steps))

    def _departure(self, question: t.Question, reading: t.Reading) -> tuple[str, ...] | None:
        """A ruling departs if it says `despite`, drops a quoted step, or gives a `def` or an action another meaning."""
        if (ruling := question.ruling) and ruling.reading.text == reading.name.text and ruling.despite:
            return (ruling.despite.text,)
        quotes: list[t.Words] = []
        departs = False
        for change in reading.changes:
            for entry in matches(self._outline.every, change.target)[:1]:
                old = entry.node
                if isinstance(old, t.Step | t.Phase) and isinstance(change, t.Remove) and old.notes.quotes:
                    departs, quotes = True, [*quotes, *old.notes.quotes]
                elif isinstance(old, t.Function | t.Action) and isinstance(change, t.Replace):
                    departs |= not old.notes.assumptions
                    quotes += old.notes.quotes
        return tuple(quote.text for quote in quotes or question.notes.quotes) if departs else None

    def _sentences_changed_by(self, reading: t.Reading) -> Iterator[t.Words]:
        """For a reading that changes logic without a word: the sentences of the steps that have that logic."""
        changes = [change for change in reading.changes if not isinstance(change, t.Remove)]
        labels = {entry.label for change in changes for entry in matches(self._outline.entries, change.target)}
        for step in (step for phase in self._game.phases for step in phase.steps if labels):
            nodes = list(effects.with_callees((step.when, step.by, step.weight, step.body)))
            used = {node.function.name for node in nodes if isinstance(node, ir.Call)}
            used |= {node.action.name for node in nodes if isinstance(node, ir.Do)}
            if labels & {step.label, *used}:
                yield from step.notes.written

"""Sentences that plainly say something else than their logic: another number, bound or verb.

A false alarm costs more than a miss here, since the record catches every later change. So each test is narrow.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verifier.book import nouns
from verifier.book.catalogue import catalogue
from verifier.book.drift.ties import Sentence
from verifier.errors import Span
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Step, StepKind
from verifier.model.ir import Op

_MIRRORED = {
    Op.LESS: Op.MORE,
    Op.AT_MOST: Op.AT_LEAST,
    Op.MORE: Op.LESS,
    Op.AT_LEAST: Op.AT_MOST,
    Op.EQUAL: Op.EQUAL,
    Op.UNEQUAL: Op.UNEQUAL,
}
_PHRASES = {
    "at_least": Op.AT_LEAST,
    "at_most": Op.AT_MOST,
    "more_than": Op.MORE,
    "less_than": Op.LESS,
    "exactly": Op.EQUAL,
}


@dataclass(frozen=True)
class Doubt:
    message: str
    span: Span


@dataclass(frozen=True)
class _Bound:
    """Something is compared with a number."""

    op: Op
    number: int
    written: str

    @property
    def border(self) -> float:
        """Between the numbers for which it holds and the others. An equality has none, and gives its number."""
        return self.number + {Op.LESS: -0.5, Op.AT_LEAST: -0.5, Op.MORE: 0.5, Op.AT_MOST: 0.5}.get(self.op, 0)

    @property
    def is_upper(self) -> bool:
        return self.op in (Op.LESS, Op.AT_MOST)


class Wording:
    def __init__(self, game: Game) -> None:
        self._game, self._machine = game, Machine(game)
        self._catalogue = catalogue(game.manual.options.language)
        self._words = {
            word: value for value, each in enumerate(self._catalogue.words["numbers"]) for word in each.split("|")
        }
        self._number = rf"(?P<number>\d+|\{{\w+\}}|{'|'.join(self._words)})"

    def doubts(self, sentences: Iterable[Sentence]) -> Iterator[Doubt]:
        """Only of sentences that are written on one piece of logic. What a phase says may be about any of its steps."""
        sentences = [
            each
            for each in sentences
            if len({logic.name for logic in each.own}) == 1 and len({logic.row for logic in each.own}) == 1
        ]
        said: dict[object, str] = {}
        for each in sentences:
            said[each.own[0]] = f"{said.get(each.own[0], '')} {each.text}"
        for each in sentences:
            logic = each.own[0]
            nodes = list(effects.with_callees(logic.code))
            found = [*self._of_bounds(each.text, nodes, logic.code)] or [
                *self._of_numbers(each.text, said[logic], nodes, logic.code)
            ]
            if logic.step and any(words.span == each.span for words in logic.step.notes.written[:1]):
                found += self._of_verbs(nouns.first_sentence(each.text), logic.step)
            yield from (Doubt(message, each.span) for message in found)

    def _value(self, word: str) -> int | None:
        settings = {f"{{{each.name}}}": each.value for each in self._game.settings if isinstance(each.type, ty.IntType)}
        return int(word) if word.isdecimal() and len(word) < 30 else settings.get(word, self._words.get(word.lower()))

    def _constant(self, expr: ir.Expr) -> int | None:
        if isinstance(ty.certain(expr.type), ty.IntType) and not effects.reads(expr) and not effects.locals_read(expr):
            with contextlib.suppress(Fault):
                value = self._machine.evaluate(expr, self._machine.frame.blank)
                return value if isinstance(value, int) else None
        return None

    def _bounds(self, nodes: Iterable[ir.Node]) -> Iterator[_Bound]:
        for node in nodes:
            # The number of players is known here, but no number in a sentence stands for it.
            if isinstance(node, ir.Apply) and node.op in _MIRRORED and not re.search(r"\bplayers\b", node.span.text):
                left, right = map(self._constant, node.operands)
                if right is not None and left is None:
                    yield _Bound(node.op, right, node.span.text)
                elif left is not None and right is None:
                    yield _Bound(_MIRRORED[node.op], left, node.span.text)

    def _of_bounds(self, text: str, nodes: list[ir.Node], code: tuple[object, ...]) -> Iterator[str]:
        bounds = list(self._bounds(nodes))
        is_plain = not self._catalogue.mentions("negation", text)
        conditions = [part.span.text for part in code if isinstance(part, ir.Apply)]
        for topic, op in _PHRASES.items():
            for pattern in self._catalogue.words[topic]:
                for found in re.finditer(
                    rf"(?<![\w{{]){pattern.replace('N', self._number)}(?!\w)", text, re.IGNORECASE
                ):
                    if (number := self._value(found["number"])) is None:
                        continue
                    claim = _Bound(op, number, found[0])
                    agreeing = [each for each in bounds if each.border == claim.border]
                    # Only where the comparison is the whole condition is it sure which way round it is meant.
                    opposite = [b for b in agreeing if b.is_upper != claim.is_upper and b.written in conditions]
                    near = [each for each in bounds if each.number == number] or (
                        bounds if len(bounds) == 1 and number > 1 and self._is_only_number(bounds[0], nodes) else []
                    )
                    if wrong := (opposite if is_plain and opposite == agreeing else []) if agreeing else near:
                        yield f"this says \u201c{claim.written}\u201d, but its logic has `{wrong[0].written}`"

    def _is_only_number(self, bound: _Bound, nodes: list[ir.Node]) -> bool:
        return {node.value for node in nodes if isinstance(node, ir.Const) and type(node.value) is int} == {
            bound.number
        }

    def _of_numbers(self, text: str, all_said: str, nodes: list[ir.Node], code: tuple[object, ...]) -> Iterator[str]:
        """The sentence has a number that its logic lacks, and the logic has just one that no sentence of it names."""

        def numbers(words: str) -> dict[int, str]:
            every = (
                found["number"] for found in re.finditer(rf"(?<![\w{{]){self._number}(?!\w)", words, re.IGNORECASE)
            )
            return {value: word for word in every if (value := self._value(word)) is not None and value > 1}

        known = {self._game.players, *(each.value for each in self._game.settings if type(each.value) is int)}
        known |= {step for bound in self._bounds(nodes) for step in (int(bound.border), int(bound.border + 0.5))}
        for node in nodes:
            if isinstance(node, ir.Const):
                known |= _numbers_in(node.value, node.type)
        literals = {
            int(n.span.text): n
            for n in ir.walk(code)
            if isinstance(n, ir.Const) and n.span.text.isdecimal() and isinstance(n.type, ty.IntType)
        }
        strangers = [word for value, word in numbers(text).items() if value not in known]
        unsaid = [value for value in literals if value > 1 and value not in numbers(all_said)]
        is_simple = len(numbers(all_said)) <= len([value for value in literals if value > 1]) <= 2
        if len(strangers) == len(unsaid) == 1 and is_simple:
            yield f"this says \u201c{strangers[0]}\u201d, but its logic has {unsaid[0]}, and no such number"

    def _of_verbs(self, text: str, step: Step) -> Iterator[str]:
        mentions, phase = self._catalogue.mentions, self._game.phases[step.phase.number]
        if step.phase.number < 0 or step.written is not None:
            return  # In a body that waits, the choice may lie anywhere.
        may, must = mentions("may", text), mentions("must", text)
        if (
            may
            and not must
            and not step.parameters
            and step.kind in (StepKind.RULE, StepKind.MUST_MOVE)
            and step.notes.written
        ):
            changes = any(isinstance(node, ir.Store | ir.Reset) for node in effects.with_actions(step.body))
            if changes or step.kind is StepKind.MUST_MOVE:
                yield f"this says that a player may, but a `{step.kind}` leaves no choice"
        if must and not may and step.kind is StepKind.MOVE and not mentions("alternative", text) and not step.otherwise:
            set_aside = {loser for _, loser in phase.overrides}
            others = (
                each
                for each in phase.steps
                if each is not step and each.kind is StepKind.MOVE and each not in set_aside
            )
            if other := next(
                (each for each in others if not (each.when or each.otherwise or each.once) and step.when), None
            ):
                yield f"this says that a player must, but it is a plain `move`, and `{other.name}` is allowed too"


def _numbers_in(value: object, type_: ty.Type) -> set[int]:
    """Also the sizes of collections."""
    if isinstance(value, tuple):
        return {len(value)}.union(*(_numbers_in(item, ty.INT) for item in value))
    return {value} if type(value) is int and not isinstance(ty.certain(type_), ty.NamesType) else set()

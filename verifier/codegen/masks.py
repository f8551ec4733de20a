"""Conditions worked out for all the values of a small type at once, a bit for each.

`{c for c in Cell if stone[c] == p and c not in group}` then takes a few operations on words, and no loop. Where only
the first parts of a condition can be treated so, they still spare the loop the values for which they are false.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from verifier.codegen import places
from verifier.codegen.forms import WORD, Number
from verifier.codegen.numbering import Domain, domain_of, number_of, value_of
from verifier.codegen.places import ones
from verifier.codegen.source import bit_pattern
from verifier.codegen.values import Bits, Held, Known, Stored, as_kind, kind_of, small_domain, split
from verifier.interpreter.operations import Fault
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import item_of
from verifier.model.values import Value

if TYPE_CHECKING:
    from verifier.codegen.expressions import Expressions

Op = ir.Op
_MOST_SHIFTS = 24


class Mask(NamedTuple):
    """Where a bit is 0, the condition is false and has no error. If it is `exact`, the same goes for 1 and true."""

    words: list[str]
    exact: bool


class Subject(NamedTuple):
    """The value that the bits stand for. It goes by several `names` once it is passed to a `def`."""

    names: frozenset[ir.Local]
    type: ty.Type
    domain: Domain

    @property
    def values(self) -> list[Value]:
        return [value_of(self.domain.number(rank), self.type) for rank in range(self.domain.count)]


class Masks:
    def __init__(self, expressions: Expressions) -> None:
        self._expressions = expressions
        self._unit, self._code, self._values = expressions.unit, expressions.code, expressions.values

    def narrowed(
        self, source: Held, local: ir.Local, clauses: Sequence[ir.Over | ir.Expr]
    ) -> tuple[Held, Sequence[ir.Over | ir.Expr]]:
        """A loop's items without those that the conditions after it rule out, and the clauses that are left to do."""
        subject = _subject(source, local)
        if subject is None:
            return source, clauses
        conditions = [each for each in itertools.takewhile(_is_condition, clauses) if not isinstance(each, ir.Over)]
        draft = self._code.draft(lambda: self._leading(conditions, subject))
        if not draft.result:
            return source, clauses
        masks = self._code.add(draft)
        items = self._values.bits(source, as_kind(source.type, "set"))
        words = _joined("&", [Mask(items.words, True), *masks])
        return replace(items, c=self._code.words(words)), clauses[sum(mask.exact for mask in masks) :]

    def fold(self, node: ir.Fold, type_: ty.Type) -> Held | None:
        """The value of an `any`, `all`, `count` or set that needs no loop at all."""
        over, *conditions = node.clauses
        if not isinstance(over, ir.Over) or not all(map(_is_condition, conditions)):
            return None
        if node.kind in ("any", "all"):
            conditions.append(node.body if node.kind == "any" else ir.Apply(node.span, ty.BOOL, Op.NOT, (node.body,)))
        counts = node.kind == "sum" and isinstance(node.body, ir.Const)
        filters = node.kind == "collect" and isinstance(node.body, ir.Get) and node.body.local is over.local
        if not (node.kind in ("any", "all") or counts or filters):
            return None
        draft = self._code.draft(lambda: self.narrowed(self._expressions.source_of(over), over.local, conditions))
        items, left = draft.result
        if left or not isinstance(items, Bits):
            return None
        self._code.add(draft)
        if filters:
            return self._values.gathered(type_, [items])
        if counts:
            return self._values.number(type_, f"{self._values.size(items)} * {self._expressions.number(node.body)}")
        return self._values.number(type_, f"({' | '.join(items.words)}) {'!=' if node.kind == 'any' else '=='} 0")

    # ---- Conditions

    def _leading(self, conditions: Sequence[ir.Expr], subject: Subject) -> list[Mask]:
        """Masks for the first of some conditions that must all hold. Only the last mask may be inexact."""
        masks: list[Mask] = []
        for condition in conditions:
            draft = self._code.draft(lambda condition=condition: self._mask(condition, subject))  # type: ignore[misc]
            if draft.result is None or draft.can_fail:
                break
            self._code.add(draft)
            masks.append(draft.result)
            if not draft.result.exact:
                break
        return masks

    def _mask(self, node: ir.Expr, subject: Subject) -> Mask | None:
        inputs = self._unit.constants.inputs(node)
        if inputs.locals.isdisjoint(subject.names):
            return self._where(self._expressions.number(node), _all(subject))
        if not inputs.state and (mask := self._from_table(node, subject)):
            return mask
        match node:
            case ir.Logic(op="and"):
                masks = self._leading(node.operands, subject)
                whole = len(masks) == len(node.operands) and masks[-1].exact
                return Mask(_joined("&", masks), whole) if masks else None
            case ir.Logic(op="or"):
                masks = [mask for operand in node.operands for mask in self._leading([operand], subject)]
                whole = all(mask.exact for mask in masks)
                return Mask(_joined("|", masks), whole) if len(masks) == len(node.operands) else None
            case ir.Apply(op=Op.NOT, operands=(inner,)):
                return _opposite(self._mask(inner, subject), subject)
            case ir.Apply(op=Op.EQUAL | Op.UNEQUAL, operands=(a, b)):
                equal = self._equal(a, b, subject) or self._equal(b, a, subject)
                return equal if node.op is Op.EQUAL else _opposite(equal, subject)
            case ir.Read():
                return self._equal(node, ir.Const(node.span, ty.BOOL, True), subject)
            case ir.Apply(op=Op.MEMBER, operands=(item, whole_)) if self._is_subject(item, subject):
                return self._members(whole_, subject)
            case ir.Call():
                return self._inside_call(node, subject)
            case ir.Fold(kind="any", clauses=(ir.Over() as over, *conditions)):
                return self._related(over, [*conditions, node.body], subject)
        return None

    def _where(self, condition: str, words: Sequence[str]) -> Mask:
        every = self._code.let(f"-(Word)({condition})", "Word")
        return Mask([f"({every} & {word})" for word in words], True)

    def _is_subject(self, node: ir.Expr, subject: Subject) -> bool:
        if isinstance(node, ir.Check) and ty.within(subject.type, node.type):
            node = node.value
        return isinstance(node, ir.Get) and node.local in subject.names

    def _is_alike_for_all(self, root: ir.Node, subject: Subject) -> bool:
        return self._unit.constants.inputs(root).locals.isdisjoint(subject.names)

    def _members(self, whole: ir.Expr, subject: Subject) -> Mask | None:
        if not self._is_alike_for_all(whole, subject):
            return None
        items = self._expressions.of(whole)
        if domain_of(item_of(items.type)) != subject.domain:
            return None
        return Mask(self._values.bits(items, as_kind(items.type, "set")).words, True)

    def _equal(self, place: ir.Expr, other: ir.Expr, subject: Subject) -> Mask | None:
        """Where the place of a variable that the subject picks holds some value."""
        if not isinstance(place, ir.Read) or not self._is_alike_for_all(other, subject):
            return None
        fixed = self._indexes_before(place, subject)
        if fixed is None or not all(self._is_alike_for_all(index, subject) for index in fixed):
            return None
        address, array = self._expressions.first_place(place.variable, [self._expressions.of(each) for each in fixed])
        if not isinstance(array.item, Number) or not 0 < array.stride <= WORD // 4:
            return None
        value, domain = self._expressions.of(other), array.item.domain
        rank = self._code.let(self._values.rank(value, domain))
        words = places.equal_items(self._code, address, array.stride, subject.domain.count, rank)
        return self._where(self._values.is_in(value, domain), [f"({word})" for word in words])

    def _indexes_before(self, place: ir.Read, subject: Subject) -> Sequence[ir.Expr] | None:
        """The other indexes, if the last is the subject, or the last few are its fields in order."""
        domains = [domain_of(index.type) for index in place.variable.indexes]
        if place.indexes and self._is_subject(place.indexes[-1], subject):
            return place.indexes[:-1] if domains[-1] == subject.domain else None
        if not isinstance(subject.type, ty.RecordType) or len(place.indexes) < len(subject.type.fields):
            return None
        first = len(place.indexes) - len(subject.type.fields)
        for at, (_, field) in enumerate(subject.type.fields):
            match place.indexes[first + at]:
                case ir.Apply(op=Op.FIELD, operands=(whole, ir.Const(value=position))) if position == at:
                    if self._is_subject(whole, subject) and domains[first + at] == domain_of(field):
                        continue
            return None
        return place.indexes[:first]

    def _inside_call(self, node: ir.Call, subject: Subject) -> Mask | None:
        names, passed = set(), {}
        for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
            if self._is_subject(argument, subject):
                names.add(parameter)
            elif self._is_alike_for_all(argument, subject):
                passed[parameter] = self._expressions.of(argument)
            else:
                return None
        self._expressions.locals.update(passed)
        return self._mask(node.function.body, subject._replace(names=frozenset(names)))

    # ---- Tables

    def _table(self, node: ir.Expr, subject: Subject) -> tuple[Sequence[Value | Fault], list[Held]] | None:
        """An expression that reads no state, for all values of some locals, which it also gives, and the subject."""
        used, held = self._unit.constants.inputs(node).locals, self._expressions.locals
        values: dict[ir.Local, Sequence[Value]] = {}
        unknown: list[Held] = []
        for local in (local for local in held if local in used and local not in subject.names):
            if isinstance(own := held[local], Known):
                values[local] = [own.value]
            elif domain := small_domain(own.type):
                values[local] = Subject(frozenset(), own.type, domain).values
                unknown.append(own)
            else:
                return None
        if len(names := used & subject.names) != 1:
            return None
        table = self._unit.constants.table(node, values | dict.fromkeys(names, subject.values))
        return (table, unknown) if table else None

    def _from_table(self, node: ir.Expr, subject: Subject) -> Mask | None:
        if (found := self._table(node, subject)) is None:
            return None
        (table, unknown), values = found, subject.values
        sets = [
            tuple(itertools.compress(values, table[first : first + len(values)]))
            for first in range(0, len(table), len(values))
        ]
        type_ = ty.CollectionType("set", subject.type)
        bits = self._expressions.look_up(sets, type_, [each.type for each in unknown], unknown)
        assert isinstance(bits, Bits)
        return Mask(bits.words, not any(isinstance(entry, Fault) for entry in table))

    def _related(self, over: ir.Over, conditions: Sequence[ir.Over | ir.Expr], subject: Subject) -> Mask | None:
        """`any(n in group for n in neighbours(c))`. On a regular board, that is `group` shifted in a few directions."""
        if self._unit.constants.inputs(over.source).state or not self._unit.constants.inputs(over.source).locals:
            return None
        tests = [each for each in conditions if not isinstance(each, ir.Over) and self._is_alike_for_all(each, subject)]
        item = self._unit.bounds.bind(over.local, item_of(self._unit.bounds.of(over.source)))
        found = self._table(over.source, subject) if domain_of(item) == subject.domain else None
        if found is None or found[1] or len(tests) < len(conditions):
            return None
        by_distance: defaultdict[int, int] = defaultdict(int)
        for rank, related in enumerate(found[0]):
            if isinstance(related, Fault):
                return None
            for value in related:
                by_distance[subject.domain.rank(number_of(value, item)) - rank] |= 1 << rank
        masks = self._leading(tests, Subject(frozenset([over.local]), item, subject.domain))
        if len(by_distance) > _MOST_SHIFTS or len(masks) < len(tests) or not masks[-1].exact:
            return None
        targets = Bits(item, self._code.words(_joined("&", masks)), subject.domain).words
        shifted = [
            Mask(
                [
                    f"({word} & {bit_pattern(own)})"
                    for word, own in zip(_shifted(targets, distance), split(sources, subject.domain), strict=True)
                ],
                True,
            )
            for distance, sources in by_distance.items()
        ]
        return Mask(_joined("|", shifted) or ["0"] * len(targets), True)


def _is_condition(clause: ir.Over | ir.Expr) -> bool:
    return not isinstance(clause, ir.Over)


def _subject(source: Held, local: ir.Local) -> Subject | None:
    """Only for items that come once each, lowest first."""
    item = item_of(source.type)
    is_set = kind_of(source.type) == "set" or isinstance(source, Bits)
    quick = isinstance(source, Known | Bits) or (isinstance(source, Stored) and source.is_counted_set)
    domain = small_domain(item)
    return Subject(frozenset([local]), item, domain) if is_set and quick and domain and domain.count else None


def _all(subject: Subject) -> list[str]:
    return [bit_pattern(word) for word in split(ones(subject.domain.count), subject.domain)]


def _joined(operator: str, masks: Sequence[Mask]) -> list[str]:
    return [f"({f' {operator} '.join(column)})" for column in zip(*(mask.words for mask in masks), strict=True)]


def _opposite(mask: Mask | None, subject: Subject) -> Mask | None:
    return Mask(_joined("^", [mask, Mask(_all(subject), True)]), True) if mask and mask.exact else None


def _shifted(words: Sequence[str], distance: int) -> list[str]:
    """Bit n of the result is bit n + `distance` of these."""
    whole, bits = divmod(distance, WORD)

    def word(at: int) -> str:
        return words[at] if 0 <= at < len(words) else "0ull"

    return [
        f"({word(at + whole)} >> {bits} | {word(at + whole + 1)} << {WORD - bits})" if bits else word(at + whole)
        for at in range(len(words))
    ]

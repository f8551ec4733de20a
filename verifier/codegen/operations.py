"""C for the operations of the language, and for the check of a value against a type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verifier import limits
from verifier.codegen import places
from verifier.codegen.forms import Group
from verifier.codegen.numbering import Domain, domain_of, fields_of, known_domain
from verifier.codegen.source import literal
from verifier.codegen.values import (
    Bits,
    Held,
    Known,
    Pile,
    Range,
    Scalar,
    Single,
    Stored,
    Values,
    as_kind,
    bit_domain,
    kind_of,
    small_domain,
)
from verifier.errors import Span
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import item_of, most_items, range_of, union
from verifier.model.values import misfit

Op = ir.Op

_IN_C = {
    Op.NOT: "!{0}",
    Op.NEGATE: "-{0}",
    Op.ABS: "{0} < 0 ? -{0} : {0}",
    Op.ADD: "(int64_t){0} + {1}",
    Op.SUBTRACT: "(int64_t){0} - {1}",
    Op.MULTIPLY: "(int64_t){0} * {1}",
    Op.LESS: "{0} < {1}",
    Op.AT_MOST: "{0} <= {1}",
    Op.MORE: "{0} > {1}",
    Op.AT_LEAST: "{0} >= {1}",
    Op.BETWEEN: "{0} >= {1} & {0} <= {2}",  # `none` is below every number.
    Op.LEFT_OF: "{0} == {last} ? 1 : {0} + 1",
    Op.RIGHT_OF: "{0} == 1 ? {last} : {0} - 1",
}


class Operations(Values):
    def apply(self, node: ir.Apply, type_: ty.Type, operands: Sequence[Held]) -> Held:
        """`type_` is the bounded type of the result."""
        if node.op in _IN_C:
            return self.number(type_, _IN_C[node.op].format(*map(self.scalar, operands), last=range_of(type_)[1]))
        match node.op, operands:
            case (Op.DIVIDE | Op.REMAINDER, [a, b]):
                return self.number(type_, self._divided(node, a, b))
            case (Op.EQUAL | Op.UNEQUAL, [a, b]):
                return self.number(type_, f"{'' if node.op is Op.EQUAL else '!'}({self.equal(a, b)})")
            case Op.RECORD, _:
                return self.record(type_, operands)
            case Op.FIELD, [whole, Known(value=at)]:
                return self._field(whole, node.operands[0].type, at)
            case Op.WITH_FIELD, [whole, Known(value=at), new]:
                assert isinstance(type_, ty.RecordType)
                count = len(type_.fields)
                return self.record(type_, [new if k == at else self._field(whole, type_, k) for k in range(count)])
            case Op.SIZE, [whole]:
                return self.number(type_, self.size(self.pile(whole) if kind_of(whole.type) == "pile" else whole))
            case (Op.MEMBER | Op.COPIES, [item, whole]):
                return self.number(type_, self.copies(item, whole) + (" > 0" if node.op is Op.MEMBER else ""))
            case (Op.ITEM | Op.WITH_ITEM, [whole, position, *new]):
                return self._at_position(node.span, type_, whole, self.scalar(position), new)
        return self._collection(node, type_, operands)

    def _divided(self, node: ir.Apply, a: Held, b: Held) -> str:
        low, high = range_of(b.type)
        ours, theirs = self.scalar(a), self.scalar(b)
        self.code.fail_if(f"{theirs} == 0" if low <= 0 <= high else "0", node.span)
        if range_of(a.type)[0] >= 0 and low > 0:
            return f"(Word){ours} {node.op.value} {theirs}"
        return f"{'quotient' if node.op is Op.DIVIDE else 'remainder_of'}({ours}, {theirs})"

    def equal(self, a: Held, b: Held) -> str:
        """A condition."""
        both = union(a.type, b.type)
        if domain_of(both):
            for ours, theirs in ((a, b), (b, a)):
                if isinstance(ours, Scalar) and ours.rank and self.is_in(theirs, ours.rank[1]) == "1":
                    return f"{ours.rank[0]} == {self.rank(theirs, ours.rank[1])}"
            return f"{self.scalar(a)} == {self.scalar(b)}"
        if bit_domain(both):
            pairs = zip(self.bits(a, both).words, self.bits(b, both).words, strict=True)
            return " & ".join(f"({ours} == {theirs})" for ours, theirs in pairs)
        self.code.costly = True
        return f"!compare(h, {self.scalar(a)}, {self.scalar(b)})"

    # ---- Records

    def record(self, type_: ty.Type, fields: Sequence[Held]) -> Scalar:
        assert isinstance(type_, ty.RecordType)
        if not domain_of(type_):
            return Scalar(type_, self.tuple_of(fields))
        parts = zip(fields, fields_of(type_), strict=True)
        return self.number(
            type_, " + ".join(f"{self.rank(own, domain)} * {stride}ll" for own, (_, domain, stride) in parts)
        )

    def _field(self, whole: Held, record: ty.Type, at: int) -> Scalar:
        assert isinstance(record, ty.RecordType)
        if not domain_of(record):
            return self.part(whole, at, record.fields[at][1])
        type_, domain, stride = fields_of(record)[at]
        unsigned = "uint32_t" if known_domain(record).count < 2**32 else "Word"
        rank = f"({unsigned}){self.scalar(whole)} / {stride or 1}u" + (f" % {domain.count or 1}u" if at else "")
        return self.from_rank(self.code.let(rank), type_, domain)

    # ---- Collections

    def copies(self, item: Held, whole: Held) -> str:
        """A variable with the copies of an item in a set, bag or list."""
        code, own = self.code, item_of(whole.type)
        if not most_items(whole.type):
            return "0"
        if isinstance(whole, Known) and kind_of(whole.type) == "set" and small_domain(own):
            whole = self.bits(whole, whole.type)
        match whole:
            case Single():
                return code.let(self.equal(item, whole.item))
            case Range():
                return code.let(f"{self.scalar(item)} >= {whole.low} & {self.scalar(item)} <= {whole.high}")
            case Bits():
                word, bit = self.bit(whole, item)
                return code.let(f"{self.is_in(item, whole.domain)} && {word} & {bit}")
            case Stored(form=Group(role="counts", array=array)):
                domain = known_domain(item_of(whole.form.type))
                count = whole.items.item(array, self.rank(item, domain)).read(array.item.width)
                return code.let(f"{self.is_in(item, domain)} ? {count} : 0")
        count, item = code.let("0"), self.kept(item)
        self.each(whole, lambda other, _: code.line(f"{count} += {self.equal(item, other)};"))
        return count

    def _at_position(self, span: Span, type_: ty.Type, whole: Held, position: str, new: Sequence[Held]) -> Held:
        code = self.code
        code.fail_if(f"{position} < 1 | {position} > {self.size(whole)}", span)
        at = code.let(f"{position} - 1")
        if not new:
            return self.item(whole, at)
        item, made = self.scalar(new[0]), self._copy(whole)
        code.line(f"cells_of(h, {made})[{at}] = {item};")
        return Scalar(type_, made)

    def _copy(self, whole: Held) -> str:
        """A tuple that nothing else refers to."""
        with self.building("list") as made:
            self.push_all(whole)
        return made

    def _collection(self, node: ir.Apply, type_: ty.Type, operands: Sequence[Held]) -> Held:
        code, kind = self.code, kind_of(type_)
        assert kind
        match node.op, operands:
            case Op.COLLECT, _:
                return self.gathered(type_, [Single(as_list(each.type), each) for each in operands])
            case Op.RANGE, [first, last]:
                low, high = self.scalar(first), self.scalar(last)
                if most_items(type_) >= limits.VALUES:
                    code.fail_if(f"{high} > {low} && (Word){high} - {low} >= {limits.VALUES}", node.span, beyond=True)
                return Range(type_, low, high)
            case Op.SUBSETS, [count, whole]:
                code.fail_if(f"{self.scalar(count)} < 0" if range_of(count.type)[0] < 0 else "0", node.span)
                items = self.scalar(self.gathered(as_kind(whole.type, "bag"), [whole]))
                made = code.let(f"subsets(h, {items}, {self.scalar(count)}, {limits.VALUES})")
                code.allocate()
                sure = (
                    most_items(type_) < limits.VALUES
                    and most_items(type_) * range_of(count.type)[1] <= 10 * limits.VALUES
                )
                code.fail_if("0" if sure else f"{made} == NONE", node.span, beyond=True)
                return Scalar(type_, made)
            case Op.CONVERT, [whole]:
                return self.gathered(type_, self._halves(whole))
            case Op.PLUS, [whole, more]:
                parts = [*self._halves(whole), more]
                if sum(most_items(part.type) for part in parts) > limits.VALUES:
                    code.fail_if(f"{' + '.join(map(self.size, parts))} > {limits.VALUES}", node.span, beyond=True)
                return self.gathered(type_, parts)
            case Op.MINUS, [whole, taken]:
                return self._without(node.span, type_, whole, taken)
            case Op.UNDER, [whole, cards]:
                pile = self.pile(whole)
                return Pile(type_, pile.shuffled, self.gathered(as_kind(type_, "list"), [pile.under, cards]))
            case Op.TOP, [whole]:
                return self._top(type_, self.pile(whole))
        raise AssertionError(node.op)

    def _halves(self, whole: Held) -> list[Held]:
        if kind_of(whole.type) != "pile":
            return [whole]
        pile = self.pile(whole)
        return [pile.shuffled, pile.under]

    def gathered(self, type_: ty.Type, parts: Sequence[Held]) -> Held:
        """A collection of all the items in some sets, bags and lists."""
        kind = kind_of(type_)
        assert kind
        if kind == "pile":
            return Pile(
                type_, self.gathered(as_kind(type_, "bag"), parts), Known(ty.CollectionType("list", ty.NOTHING, 0), ())
            )
        parts = [part for part in parts if most_items(part.type)]
        if not parts:
            return Known(type_, ())
        if len(parts) == 1 and (
            kind == "list" or _has_no_repeats(parts[0]) or (kind == "bag" and _is_sorted(parts[0]))
        ):
            return replace(parts[0], type=as_kind(parts[0].type, kind))
        if domain := bit_domain(type_):
            words = zip(*(self.bits(part, type_).words for part in parts), strict=True)
            return Bits(type_, self.code.words([" | ".join(column) for column in words]), domain)
        with self.building(kind) as made:
            for part in parts:
                self.push_all(part)
        return Scalar(type_, made)

    def _without(self, span: Span, type_: ty.Type, whole: Held, taken: Held) -> Held:
        code = self.code
        if domain := bit_domain(type_):
            left = Bits(type_, code.words(self.bits(whole, type_).words), domain)

            def take_bit(item: Held) -> None:
                code.fail_if(f"!{self.copies(item, left)}", span)
                code.line("{} ^= {};".format(*self.bit(left, item)))

            self.each_copy(taken, take_bit)
            return left

        halves = [Scalar(half.type, self._copy(half)) for half in self._halves(whole)]

        def take(item: Held) -> None:
            c = self.scalar(item)
            code.fail_if(" && ".join(f"!take_out(h, {half.c}, {c})" for half in halves), span)

        self.each_copy(taken, take)
        return Pile(type_, *halves) if kind_of(type_) == "pile" else replace(halves[0], type=type_)

    def take_from(self, whole: Stored, taken: Held, span: Span) -> None:
        """Takes items out of a counted set or bag, where it lies."""
        code, domain = self.code, known_domain(item_of(whole.form.type))

        def take(item: Held, copies: str) -> None:
            code.fail_if(f"{self.copies(item, whole)} < {copies}", span)
            places.add(code, whole.items.item(whole.form.array, self.rank(item, domain)), f"-{copies}")
            if not whole.is_counted_set:
                places.add(code, whole.head[0], f"-{copies}")

        self.each(taken, take)

    def _top(self, type_: ty.Type, pile: Pile) -> Held:
        if not most_items(pile.under.type):
            return pile.shuffled
        with self.building("list") as made:
            self.push_all(pile.shuffled)
            with self.code.when(f"!{self.size(pile.shuffled)} && {self.size(pile.under)}"):
                self.code.line(f"push(h, {self.scalar(self.item(pile.under, '0'))});")
        return Scalar(type_, made)

    # ---- Checks

    def check(self, node: ir.Check, type_: ty.Type, value: Held) -> Held:
        """The value, which from here on is known to be of the bounded type `type_`."""
        if isinstance(value, Known):
            if problem := misfit(value.value, node.type):
                self.code.fail_if("1", node.span, problem.open)
                return self.variable(type_)
            return Known(type_, value.value)
        self.require(value, node.type, node.span)
        return replace(value, type=type_) if isinstance(value, Scalar | Pile) else value

    def require(self, value: Held, wanted: ty.Type, span: Span, size: str | None = None) -> None:
        """Fails unless the value is of a type. `size` stands in for that of a collection."""
        for condition, beyond in zip(self._misfits(value, wanted, size), (False, True), strict=True):
            self.code.fail_if(condition, span, beyond)

    def _misfits(self, value: Held, wanted: ty.Type, size: str | None = None) -> tuple[str, str]:
        """The conditions under which a value is not of a type, and under which it only passes an `open` bound."""
        found: dict[bool, list[str]] = {False: [], True: []}
        inner, may_be_none = ty.certain(wanted), isinstance(value.type, ty.MaybeType)
        if may_be_none and not isinstance(wanted, ty.MaybeType):
            found[False].append(f"{self.scalar(value)} == NONE")
        if ty.certain(value.type) == ty.NOTHING:
            pass
        elif isinstance(inner, ty.NamesType) or (isinstance(inner, ty.IntType) and inner.bounds):
            fits = self.is_in(value, Domain(*range_of(inner), optional=True))
            found[isinstance(inner, ty.IntType) and inner.open] += [] if fits == "1" else [f"!{fits}"]
        elif isinstance(inner, ty.CollectionType) and (size or not ty.within(ty.certain(value.type), inner)):
            flags = {beyond: self.code.let("0") for beyond in found}
            with self.code.when(f"{self.scalar(value)} != NONE" if may_be_none else "1"):
                used = self._misfits_in(replace(value, type=ty.certain(value.type)), inner, size, flags)
            for beyond in used:
                found[beyond].append(flags[beyond])
        return " | ".join(found[False]) or "0", " | ".join(found[True]) or "0"

    def _misfits_in(
        self, whole: Held, wanted: ty.CollectionType, size: str | None, flags: dict[bool, str]
    ) -> set[bool]:
        code, used, halves = self.code, set[bool](), self._halves(whole)

        def note(condition: str, beyond: bool) -> None:
            if condition != "0":
                code.line(f"{flags[beyond]} |= {condition};")
                used.add(beyond)

        def look_at(item: Held, _: str) -> None:
            for condition, beyond in zip(self._misfits(item, wanted.item), (False, True), strict=True):
                note(condition, beyond)

        if wanted.limit is not None and (size or wanted.exact or most_items(whole.type) > wanted.limit):
            size = size or " + ".join(map(self.size, halves))
            note(f"{size} {'!=' if wanted.exact else '>'} {literal(wanted.limit)}", wanted.open)
        for half in halves:
            if not ty.within(item_of(half.type), wanted.item):
                self.each(half, look_at)
        return used


def as_list(item: ty.Type) -> ty.CollectionType:
    return ty.CollectionType("list", item, 1)


def _has_no_repeats(whole: Held) -> bool:
    """And is sorted."""
    return (
        kind_of(whole.type) == "set"
        or isinstance(whole, Bits | Range | Single)
        or (isinstance(whole, Stored) and whole.is_counted_set)
    )


def _is_sorted(whole: Held) -> bool:
    return kind_of(whole.type) == "bag" or (isinstance(whole, Stored) and kind_of(whole.form.type) == "bag")

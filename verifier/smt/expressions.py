"""What an expression is worth, as a shape over the slots. Loops are written out, and constants worked out."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar, assert_never, cast

from verifier import limits
from verifier.kernel import LARGEST, Unsupported
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, all_values, count_values
from verifier.smt import closures, shapes, unknowns
from verifier.smt.budget import SECOND
from verifier.smt.containers import Collections, Member, collection, room
from verifier.smt.faults import Fault, exclusive, fails, merged, only_if
from verifier.smt.layout import Place
from verifier.smt.maker import Terms
from verifier.smt.operations import CertainFault, Operations
from verifier.smt.shapes import Bag, Maybe, Pile, Record, Row, Shape, lift, scalar
from verifier.smt.splitting import BetterWhole, Case, split_if_worthwhile
from verifier.smt.state import OVER, PHASE, StateLayout
from verifier.smt.terms import Op, T, Term, constants_of, high, leaves_of, low

R = TypeVar("R")

_WORK_FOR_A_NODE = 2
_WORK_FOR_A_PIECE = 5 * SECOND
"""For the head or the body of one step, or for one property. Past it, what took at least half of that is skipped."""
_WORK_FOR_A_REPEAT = SECOND // 2
_TABLE = 3_000
"""A `def` that reads no state becomes a table, if its arguments have at most so many values."""
_TABLE_OF_SETS = 64
"""If one is a collection whose items vary each on its own, so that each row takes a long condition."""
_ROUNDS = 500
_GROWN = 400
"""Values of a set of which it is known how it has grown."""


class TooCostly(Unsupported):
    def __init__(self) -> None:
        super().__init__("one line is too costly to write out")


class Expressions:
    """It notes each way to fail in `faults`, and raises `CertainFault` where no value is left to go on with."""

    def __init__(self, terms: Terms, layout: StateLayout, might_pass_a_limit: bool = True) -> None:
        self.terms, self._might_pass_a_limit = terms, might_pass_a_limit
        self.layout = layout
        self.state: tuple[T, ...] = ()
        self.locals: dict[ir.Local, Shape] = {}
        self.faults: list[Fault] = []
        self.collections = Collections(terms)
        self._operations = Operations(terms, self.collections, self.note)
        self._calls: dict[Hashable, tuple[Shape | None, Sequence[Fault]]] = {}
        self._constants: dict[ir.Expr, Shape] = {}
        self._footprints: dict[Hashable, tuple[int, object]] = {}
        self._contents: dict[tuple[T, ...], int] = {}
        self._budget, self._began = terms.budget, 0
        self.skipped: dict[ir.Expr, list[bool] | None] = {}
        """The expressions that are too costly to write out, each with the ways in which it might fail."""
        self.results: set[Term] = set()
        """The numbers and conditions that calls of `def`s have given."""
        self.pointers: Sequence[Term] = ()
        """The slots and parameters on which the work may be split."""
        self.case: Case = {}
        """Those on which it has been, with their values."""

    def begin(self, anew: bool = False) -> None:
        """Before each piece of work. If it is done `anew`, what calls have given is forgotten."""
        self._began, self.pointers, self.case = self._budget.spent, self.pointers if anew else (), {}
        self._calls = {} if anew else self._calls

    def note(self, fault: Fault) -> None:
        if fault.when != 0:
            self.faults.append(fault)
        if fault.when == 1:
            raise CertainFault

    def apart(self, work: Callable[[], R]) -> tuple[R | None, list[Fault]]:
        """The result of some work, if it can have one, and its own faults."""
        outer, self.faults = self.faults, []
        try:
            return work(), self.faults
        except CertainFault:
            return None, self.faults
        finally:
            self.faults = outer

    def provided(self, condition: T, work: Callable[[], R]) -> R | None:
        """Work that is done only where a condition holds."""
        if isinstance(condition, int):
            return work() if condition else None
        result, faults = self.apart(work)
        self.faults += only_if(self.terms, condition, merged(self.terms, faults))
        return result

    def number(self, node: ir.Expr) -> T:
        return scalar(self.of(node))

    def of(self, node: ir.Expr) -> Shape:
        if type(node) is ir.Get:
            return self.locals[node.local]
        if node in self._constants:
            return self._constants[node]
        began, noted = self._budget.spent, len(self.faults)
        self._budget.spend(_WORK_FOR_A_NODE)
        if began - self._began > _WORK_FOR_A_PIECE * self._budget.scale:
            raise TooCostly
        if node not in self.skipped:
            try:
                return self._written_out(node)
            except Unsupported as reason:
                is_cause = not isinstance(reason, TooCostly) or 2 * began < self._began + self._budget.spent
                if not (is_cause and unknowns.is_bounded(node.type)):
                    raise
            del self.faults[noted:]
            self.skipped[node], self._began = None, self._began + self._budget.spent - began
        return self._any_value(node)

    def _any_value(self, node: ir.Expr) -> Shape:
        terms = self.terms
        held = [term for local in unknowns.free_locals(node) for term in shapes.terms_in(self.locals[local])]
        inputs = terms.unknown([*held, *self._read_by(effects.reads(node))], 0, 1)
        if (ways := self.skipped[node]) is None:
            ways = self.skipped[node] = [way for way in self._ways_to_fail(node) if self._might_pass_a_limit or not way]
        self.faults += [Fault(terms.unknown([inputs], 0, 1), node.span, beyond) for beyond in ways]
        grown = self._grown(node) if isinstance(node, ir.Repeat) and not ways else None
        return unknowns.any_value(terms, node.type, inputs) if grown is None else grown

    def _grown(self, node: ir.Repeat) -> Bag | None:
        """For one that only adds to a set, and has enough rounds to finish."""
        terms, type_ = self.terms, node.type
        if not (isinstance(type_, ty.CollectionType) and type_.kind == "set" and type_.limit is None):
            return None
        times, _ = self.apart(partial(self.number, node.times))
        if times is None or not 1 < count_values(type_.item) <= min(low(times), _GROWN):
            return None
        if any(leaf.op is Op.PARAMETER for leaf in self.case):
            raise BetterWhole
        before = {value: cast("Term", terms.parameter(0, 1)) for value in all_values(type_.item)}

        def one_round() -> list[Shape]:
            first = self.of(node.first)
            self.locals[node.local] = Bag(dict(before), len(before))
            return [first, self.of(node.onward)]

        sets, faults = self.apart(one_round)
        copies = [
            [own.copies.get(value, 0) for value in before]
            for own in sets or ()
            if isinstance(own, Bag) and own.copies.keys() <= before.keys()
        ]
        if faults or len(copies) < 2 or not (last := closures.grown(terms, list(before.values()), *copies)):
            return None
        return shapes.bag(dict(zip(before, last, strict=True)))

    def _ways_to_fail(self, node: ir.Expr) -> list[bool]:
        """For each, whether it only passes a limit. A `repeat` cannot fail if one round cannot, on any values."""
        free, terms = unknowns.free_locals(node), self.terms
        if not (isinstance(node, ir.Repeat) and all(unknowns.is_bounded(local.type) for local in free)):
            return unknowns.ways_to_fail(node)

        def one_round() -> None:
            times = self.number(node.times)
            self.note(Fault(terms.less(times, 0), node.span, False))
            self.note(Fault(terms.less(limits.VALUES, times), node.span, True))
            self.of(node.first)
            self.locals[node.local] = unknowns.any_value(terms, node.type, 0)
            self.of(node.onward)

        before = self.state, self.locals, self.pointers
        self.state = tuple(terms.slot(at, slot.low, slot.high) for at, slot in enumerate(self.layout.slots))
        self.locals, self.pointers = {local: unknowns.any_value(terms, local.type, 0) for local in free}, ()
        try:
            return sorted({fault.beyond for fault in self.apart(one_round)[1]})
        finally:
            self.state, self.locals, self.pointers = before

    def _read_by(self, reads: Iterable[ir.Variable | ir.ControlState]) -> tuple[T, ...]:
        return tuple([self.state[slot] for slot in self.layout.slots_of(frozenset(reads))])

    def _written_out(self, node: ir.Expr) -> Shape:
        terms = self.terms
        match node:
            case ir.Get():
                return self.locals[node.local]
            case ir.Const():
                self._budget.spend(2 * len(node.value) if isinstance(node.value, tuple) else 0)
                return self._constants.setdefault(node, lift(node.value, node.type))
            case ir.Apply():
                return self._operations.apply(node, self.of)
            case ir.Read():
                index, places = self.places(node.variable, node.indexes)
                self._budget.spend(len(places) * places[0].form.width // 4)
                if isinstance(index, int):
                    return self.held(places[index])
                columns = zip(*(place.of(self.state) for place in places), strict=True)
                return places[0].form.read(terms, [terms.select(index, column) for column in columns])
            case ir.Check():
                return self._operations.check(node, self.of(node.value))
            case ir.Call():
                return self._call(node.function, [self.of(argument) for argument in node.arguments])
            case ir.Logic(op="every"):
                return self._every(node.operands)
            case ir.Logic():
                tests = ((1, partial(self.number, operand)) for operand in node.operands)
                return self._until(tests, int(node.op == "or"))
            case ir.If():
                return self._pick(self.number(node.condition), (node.otherwise, node.then))
            case ir.Pick():
                return self._pick(self.number(node.row), node.cells)
            case ir.Let():
                self.locals[node.local] = self.of(node.value)
                return self.of(node.body)
            case ir.Fold():
                return self._fold(node)
            case ir.Next():
                return self._next(node)
            case ir.Repeat():
                return self._repeat(node)
            case ir.Winners():
                return self.held(self.layout.winners)
            case ir.GameOver():
                return terms.equal(self.state[PHASE], OVER)
            case ir.InPhase():
                there = terms.equal(self.state[PHASE], node.phase.number)
                return terms.and_(there, self.provided(there, partial(self._has_arguments, node)) or 0)
        assert_never(node)

    def held(self, place: Place) -> Shape:
        return place.form.read(self.terms, place.of(self.state))

    def _has_arguments(self, node: ir.InPhase) -> T:
        pairs = [
            (self.of(a), self.layout.now.place(p)) for a, p in zip(node.arguments, node.phase.parameters, strict=False)
        ]
        return self.terms.all(shapes.equal(self.terms, wanted, self.held(place)) for wanted, place in pairs)

    def key(self, indexes: Sequence[ir.Expr]) -> Record:
        key = Record(tuple([self.of(index) for index in indexes]))
        split_if_worthwhile(list(shapes.terms_in(key)), self.pointers, self.case)
        return key

    def places(self, variable: ir.Variable, indexes: Sequence[ir.Expr]) -> tuple[T, list[Place]]:
        """The places that might be meant, and the index of the one that is."""
        index, keys = shapes.numbered(self.terms, self.key(indexes))
        own = self.layout.places[variable]
        found = [own.get(key) for key in keys]
        spare = next(filter(None, found), None)
        if spare is None:
            raise CertainFault  # No index is of its type, so a check has failed.
        return index, [place or spare for place in found]

    def _pick(self, index: T, options: Sequence[ir.Expr]) -> Shape:
        results = [
            self.provided(self.terms.equal(index, at), partial(self.of, option))
            if low(index) <= at <= high(index)
            else None
            for at, option in enumerate(options)
        ]
        return _alive(shapes.choose(self.terms, index, results))

    # ---- Calls

    def _call(self, function: ir.Function, arguments: list[Shape]) -> Shape:
        result, faults = self._called(function, arguments)
        self.faults += faults
        return _alive(result)

    def _called(self, function: ir.Function, arguments: Sequence[Shape]) -> tuple[Shape | None, Sequence[Fault]]:
        key = (function, self._footprint(function), *map(shapes.identity, arguments))
        if key not in self._calls:
            result, faults = self._tabulated(function, arguments) or self._entered(function, arguments)
            self._calls[key] = (result, merged(self.terms, faults))
            self.results.update([result] if isinstance(result, Term) else ())
        return self._calls[key]

    def _footprint(self, function: ir.Function) -> int:
        """Equal for two states if the function reads the same in both."""
        if not function.reads:
            return 0
        if (key := (function.reads, id(self.state))) not in self._footprints:
            contents = self._read_by(function.reads)
            self._budget.spend(len(contents) // 8)
            # The state is kept so that no later one can have its id.
            self._footprints[key] = (self._contents.setdefault(contents, len(self._contents)), self.state)
        return self._footprints[key][0]

    def _entered(self, function: ir.Function, arguments: Sequence[Shape]) -> tuple[Shape | None, list[Fault]]:
        self.locals.update(zip(function.parameters, arguments, strict=True))
        return self.apart(partial(self.of, function.body))

    def _tabulated(self, function: ir.Function, arguments: Sequence[Shape]) -> tuple[Shape | None, list[Fault]] | None:
        if function.reads or all(isinstance(argument, int) for argument in arguments):
            return None
        if not effects.has_loops_or_calls(function.body):
            return None
        try:
            held = (shapes.terms_in(each) for each in arguments if isinstance(each, Bag | Row | Pile))
            most = _TABLE_OF_SETS if any(leaves_of(own).bit_count() > 1 for own in held) else _TABLE
            index, rows = shapes.numbered(self.terms, Record(tuple(arguments)), most)
        except Unsupported:
            return None
        if isinstance(index, int):
            return None
        results, faults = [], []
        for at, row in enumerate(rows):
            result, own = self._called(
                function, [lift(v, p.type) for v, p in zip(row, function.parameters, strict=True)]
            )
            results.append(result)
            faults += only_if(self.terms, self.terms.equal(index, at), own) if own else []
        return shapes.choose(self.terms, index, results), faults

    # ---- Conditions that stop early

    def _until(self, tests: Iterator[tuple[T, Callable[[], T]]], wanted: int) -> T:
        """Runs each test where its guard holds, until one gives `wanted`. Gives that, or else its opposite."""
        terms = self.terms
        hits: list[T] = []
        for guard, test in tests:
            value, faults = self.apart(test)
            if faults:
                reached = terms.and_(guard, terms.not_(terms.any(hits)))
                self.faults += only_if(terms, reached, merged(terms, faults))
                if value is None and reached == 1:
                    raise CertainFault
            if value is not None:
                hits.append(terms.and_(guard, value if wanted else terms.not_(value)))
                if hits[-1] == 1:
                    break
        return terms.any(hits) if wanted else terms.all(map(terms.not_, hits))

    def _every(self, operands: Sequence[ir.Expr]) -> T:
        terms = self.terms
        results = [self.apart(partial(self.number, operand)) for operand in operands]
        holds = terms.all(terms.or_(fails(terms, faults), value or 0) for value, faults in results)
        every = [fault for _, faults in results for fault in exclusive(terms, faults)]
        self.faults += only_if(terms, holds, sorted(every, key=lambda fault: not fault.beyond))
        return holds

    def members(self, source: ir.Expr) -> tuple[list[Member], int]:
        """What a loop runs through, and how many items that is at most."""
        whole = collection(self.of(source))
        assert isinstance(source.type, ty.CollectionType)
        return list(self.collections.members(whole, source.type.item)), room(whole)

    def _search(self, clauses: Sequence[ir.Over | ir.Expr], body: ir.Expr, wanted: int) -> T:
        terms = self.terms
        if not clauses:
            return self.number(body)
        clause, rest = clauses[0], partial(self._search, clauses[1:], body, wanted)
        if not isinstance(clause, ir.Over):
            holds = self.number(clause)
            return 1 - wanted if holds == 0 else self._until(iter([(holds, rest)]), wanted)

        def rounds(over: ir.Over) -> Iterator[tuple[T, Callable[[], T]]]:
            for item, copies in self.members(over.source)[0]:
                self.locals[over.local] = item
                yield terms.less(0, copies), rest

        return self._until(rounds(clause), wanted)

    # ---- Loops

    def _visit(self, clauses: Sequence[ir.Over | ir.Expr], body: ir.Expr, in_order: bool) -> tuple[list[Member], int]:
        """The values of the body, each with the times that it comes up; and how many that is at most."""
        terms = self.terms
        if not clauses:
            return [Member(self.of(body), 1)], 1
        clause, rest = clauses[0], partial(self._visit, clauses[1:], body, in_order)
        if not isinstance(clause, ir.Over):
            holds = self.number(clause)
            inner, most = self.provided(holds, rest) or ([], 0)
            return [Member(item, terms.if_(holds, copies, 0)) for item, copies in inner], most
        members, rounds = self.members(clause.source)
        if in_order and any(isinstance(later, ir.Over) for later in clauses[1:]):
            members = list(self.collections.singly(members))
        found, widest = [], 0
        for self.locals[clause.local], times in members:
            inner, most = self.provided(terms.less(0, times), rest) or ([], 0)
            found += [Member(item, terms.multiply(times, copies)) for item, copies in inner]
            widest = max(widest, most)
        return found, rounds * widest

    def _fold(self, node: ir.Fold) -> Shape:
        terms = self.terms
        if node.kind in ("any", "all"):
            return self._search(node.clauses, node.body, int(node.kind == "any"))
        kind = node.type.kind if node.kind == "collect" and isinstance(node.type, ty.CollectionType) else None
        noted = len(self.faults)
        found, most = self._visit(node.clauses, node.body, kind == "list")
        found = [member for member in found if member.copies != 0]
        if min(most, sum(high(copies) for _, copies in found)) > limits.VALUES:
            if any(not fault.beyond for fault in self.faults[noted:]):
                # It would depend on the round whether the error comes first, or the limit.
                raise Unsupported("a loop can have too many rounds", node.span)
            self.note(Fault(terms.less(limits.VALUES, terms.sum(copies for _, copies in found)), node.span, True))
        if kind:
            return self.collections.gather(found, kind, most)
        if node.kind == "sum":
            return terms.sum(terms.multiply(copies, scalar(item)) for item, copies in found)
        there = [terms.less(0, copies) for _, copies in found]
        enough = terms.equal(terms.sum(copies for _, copies in found), 1) if node.kind == "the" else terms.any(there)
        self.note(Fault(terms.not_(enough), node.span, False))
        best, any_yet = found[0].item, there[0]
        for (item, _), present in zip(found[1:], there[1:], strict=True):
            better = present
            if node.kind != "the":
                pair = (scalar(item), scalar(best))
                beats = terms.less(*(pair if node.kind == "min" else pair[::-1]))
                better = terms.and_(present, terms.implies(any_yet, beats))
            best, any_yet = shapes.either(terms, better, item, best), terms.or_(any_yet, present)
        return best

    def _next(self, node: ir.Next) -> Shape:
        terms, type_ = self.terms, node.local.type
        first, count = type_.bounds[0] if isinstance(type_, ty.IntType) and type_.bounds else 0, count_values(type_)
        start = self.number(node.start)
        tried: list[tuple[T, T]] = []

        def attempt(distance: int) -> T:
            candidate = terms.add(terms.remainder(terms.add(start, distance - first), count), first)
            self.locals[node.local] = candidate
            tried.append((candidate, self.number(node.condition)))
            return tried[-1][1]

        some = self._until(((1, partial(attempt, distance)) for distance in range(1, count + 1)), 1)
        if not tried:
            return Maybe(0, None)
        found = tried[-1][0]
        for candidate, holds in tried[-2::-1]:
            found = terms.if_(holds, candidate, found)
        return found if some == 1 else Maybe(some, found)

    def _repeat(self, node: ir.Repeat) -> Shape:
        terms, times = self.terms, self.number(node.times)
        self.note(Fault(terms.less(times, 0), node.span, False))
        if high(times) - max(low(times), 0) > _ROUNDS or high(times) > 1000 * _ROUNDS:
            raise Unsupported("a `repeat` can have too many rounds", node.span)
        value = result = self.of(node.first)
        if isinstance(times, int) and (walk := self._walk(node, value, times)):
            return walk[0]
        last = self._budget.spent + _WORK_FOR_A_REPEAT * self._budget.scale
        for done in range(high(times)):
            if self._budget.spent > last and unknowns.is_bounded(node.type):
                raise Unsupported("a `repeat` is too costly to write out", node.span)
            self.locals[node.local] = value
            goes_on = terms.less(done, times)
            onward = self.provided(goes_on, partial(self.of, node.onward))
            if onward is None or shapes.identity(onward) == shapes.identity(value):
                break
            if isinstance(number := shapes.optional(onward).inner, int) and number.bit_length() > limits.NUMBER_BITS:
                raise Unsupported("what a `repeat` gives can grow too large", node.span)
            value, result = onward, shapes.either(terms, goes_on, onward, result)
        return result

    def _walk(self, node: ir.Repeat, first: Shape, rounds: int) -> tuple[Shape] | None:
        """A `repeat` that begins at a constant, and in each round either stays or goes on to one other constant.

        So it goes along a row of a board until something stops it. Once it has stayed, it stays for good.
        """
        terms, way = self.terms, list[tuple[T, Value]]()
        if not _is_one_number(node.type) or not all(isinstance(term, int) for term in shapes.terms_in(first)):
            return None
        (at,) = shapes.cases(terms, first)
        for _ in range(min(rounds, _ROUNDS)):
            self.locals[node.local] = lift(at, node.type)
            onward, faults = self.apart(partial(self.of, node.onward))
            if onward is None or faults or not all(map(constants_of, _numbers_in(onward))):
                return None
            others = {value: when for value, when in shapes.cases(terms, onward).items() if value != at}
            if len(others) > 1:
                return None
            if not others:
                break
            ((following, goes_on),) = others.items()
            if following is not NONE and abs(following) > LARGEST:
                return None
            way.append((goes_on, at))
            at = following
        else:
            if rounds > _ROUNDS:
                return None
        result = lift(at, node.type)
        for goes_on, value in reversed(way):
            result = shapes.either(terms, goes_on, result, lift(value, node.type))
        return (result,)

    def bind(self, locals_: Sequence[ir.Local], values: Sequence[Value]) -> None:
        self.locals.update((local, lift(value, local.type)) for local, value in zip(locals_, values, strict=True))


def _is_one_number(type_: ty.Type) -> bool:
    return isinstance(ty.certain(type_), ty.IntType | ty.NamesType)


def _numbers_in(shape: Shape) -> list[T]:
    inner = shapes.optional(shape).inner
    return [] if inner is None else [scalar(inner)]


def _alive(shape: Shape | None) -> Shape:
    if shape is None:
        raise CertainFault
    return shape

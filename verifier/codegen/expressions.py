"""C that works out an expression. Loops stay loops, and a `def` becomes a function or a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import assert_never

from verifier import limits
from verifier.codegen.forms import Array, Form, Part
from verifier.codegen.masks import Masks
from verifier.codegen.numbering import domain_of, known_domain, strides
from verifier.codegen.operations import Operations
from verifier.codegen.places import Address
from verifier.codegen.source import Function, literal
from verifier.codegen.unit import Callee, Unit
from verifier.codegen.values import Bits, Held, Known, Scalar, as_kind, bit_domain, bits_of, c_parts, kind_of, words_in
from verifier.interpreter.frame import OVER
from verifier.interpreter.operations import Fault
from verifier.kernel.constants import LookupTable
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import holding, item_of, range_of
from verifier.model.values import Value, all_values

_MOST_INLINED_LINES = 80
_FEW_ROUNDS = 4
"""Up to so many, comparing one by one is quicker than a mask."""
STATE = Address("s")


class Expressions:
    """It writes into one function of its own."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.code = Function(unit.source)
        self.values = Operations(self.code)
        self.locals: dict[ir.Local, Held] = {}

    def of(self, node: ir.Expr) -> Held:
        if isinstance(node, ir.Get):
            return self.locals[node.local]
        values, type_ = self.values, self.unit.bounds.of(node)
        if known := self.known(node):
            return known
        match node:
            case ir.Const():
                return Known(type_, node.value)
            case ir.Read():
                return values.load(*self.place(node))
            case ir.Apply():
                return values.apply(node, type_, [self.of(operand) for operand in node.operands])
            case ir.Check():
                return values.check(node, type_, self.of(node.value))
            case ir.Call():
                return self._call(node.function, type_, [self.of(argument) for argument in node.arguments])
            case ir.Logic(op="every"):
                return self._every(node.operands)
            case ir.Logic():
                result = self.code.let(str(int(node.op == "and")))
                for operand in node.operands:
                    self._unless_settled(result, node.op == "or", partial(self.number, operand))
                return Scalar(type_, result)
            case ir.If():
                return self._either(type_, self.number(node.condition), node.then, node.otherwise)
            case ir.Pick():
                return self._pick(node, type_)
            case ir.Let():
                self.bind(node.local, node.value)
                return self.of(node.body)
            case ir.Fold():
                with self.code.at(node.span):
                    return self._fold(node, type_)
            case ir.Next():
                return self._next(node)
            case ir.Repeat():
                with self.code.at(node.span):
                    return self._repeat(node, type_)
            case ir.Winners():
                winners = values.variable(type_)
                with self.code.when(f"{self.phase()} == {OVER}"):
                    values.assign(winners, self.arguments(OVER)[0])
                return winners
            case ir.GameOver():
                return values.number(type_, f"{self.phase()} == {OVER}")
            case ir.InPhase():
                return self._in_phase(node)
        assert_never(node)

    def number(self, node: ir.Expr) -> str:
        return self.values.scalar(self.of(node))

    def known(self, node: ir.Expr) -> Known | None:
        """Its value, if it reads no state and its locals are constants here."""
        inputs = self.unit.constants.inputs(node)
        known = {local: held.value for local in inputs.locals if isinstance(held := self.locals.get(local), Known)}
        if isinstance(node, ir.Const) or (value := self.unit.constants.value(node, known)) is None:
            return None
        return Known(self.unit.bounds.of(node), value)

    def bind(self, local: ir.Local, node: ir.Expr) -> None:
        self.locals[local] = self.values.kept(self.of(node))
        self.unit.bounds.bind(local, self.unit.bounds.of(node))

    def bind_case(self, locals_: Sequence[ir.Local], cases: Sequence[Sequence[Value]], number: str) -> None:
        """Gives some locals their values in the case with that number."""
        source = self.unit.source
        for at, local in enumerate(locals_):
            values = [case[at] for case in cases]
            type_ = self.unit.bounds.bind(local, holding(values, local.type))
            table = source.table([source.constant(value, type_) for value in values])
            self.locals[local] = self.values.number(type_, f"{table}[{number}]")

    # ---- The state

    def place(self, node: ir.Read) -> tuple[Address, Form]:
        address, array = self.first_place(node.variable, [self.of(index) for index in node.indexes])
        return address, array.item

    def first_place(self, variable: ir.Variable, indexes: Sequence[Held]) -> tuple[Address, Array]:
        """The first place of a variable whose indexes begin like this, and the form of the whole variable."""
        offset, array = self.unit.layout.variables[variable]
        assert isinstance(array, Array)
        fixed, computed, stride = 0, [], array.count
        for local, index in zip(variable.indexes, indexes, strict=False):
            rank, count = self._rank_of_index(local.type, index)
            stride //= max(count, 1)
            if rank.isdigit():
                fixed += int(rank) * stride
            else:
                computed.append(f"{rank} * {stride}")
        position = self.code.let(" + ".join([*computed, str(fixed)])) if computed else str(fixed)
        return (STATE + offset).item(array, position), array

    def _rank_of_index(self, type_: ty.Type, index: Held) -> tuple[str, int]:
        if domain := domain_of(type_):
            return self.values.rank(index, domain), domain.count
        every = Known(ty.CollectionType("list", type_), all_values(type_))
        self.code.allocate()
        return f"position_in(h, {self.values.scalar(every)}, {self.values.scalar(index)})", len(every.value)

    def load(self, part: Part, base: Address = STATE) -> Held:
        return self.values.load(base + part.offset, part.form)

    def phase(self) -> str:
        return self.values.scalar(self.load(self.unit.layout.frames[0][0]))

    def arguments(self, phase: int) -> list[Held]:
        """Those of the phase in which play is known to stand."""
        layout = self.unit.layout
        return [self.load(part, STATE + layout.frames[0][1].offset) for part in layout.arguments[phase].parts]

    def _in_phase(self, node: ir.InPhase) -> Held:
        there = self.code.let(f"{self.phase()} == {node.phase.number}")
        with self.code.when(there):
            for wanted, held in zip(map(self.of, node.arguments), self.arguments(node.phase.number), strict=False):
                self.code.line(f"{there} &= {self.values.equal(wanted, held)};")
        return Scalar(ty.BOOL, there)

    # ---- Choices

    def _unless_settled(self, result: str, settles: bool, condition: Callable[[], str]) -> None:
        """One more operand of an `or`, which true settles, or of an `and`."""
        draft = self.code.draft(condition)
        with self.code.when("1" if draft.cheap else f"!{result}" if settles else result):
            self.code.line(f"{result} {'|' if settles else '&'}= {self.code.add(draft)};")

    def _every(self, operands: Sequence[ir.Expr]) -> Held:
        code = self.code
        holds, first, pending = code.let("1"), code.let("0", "Fault"), code.let("h->pending.count")
        for operand in operands:
            keep = f"if (!{first} || IS_BEYOND(fault) > IS_BEYOND({first})) {first} = fault;"
            with code.when(holds), code.catching(f"{keep} h->pending.count = {pending};"):
                code.line(f"{holds} = {self.number(operand)};")
        code.pass_on(f"{holds} ? {first} : 0")
        return Scalar(ty.BOOL, holds)

    def _either(self, type_: ty.Type, condition: str, then: ir.Expr, otherwise: ir.Expr) -> Held:
        code, values = self.code, self.values
        if condition in ("0", "1"):
            return self.of(then if condition == "1" else otherwise)
        drafts = [code.draft(partial(self._passed, side, type_)) for side in (then, otherwise)]
        result = values.variable(type_)
        if all(draft.cheap for draft in drafts):
            for target, ours, theirs in zip(
                c_parts(result), *(c_parts(code.add(each)) for each in drafts), strict=True
            ):
                code.line(f"{target} = {condition} ? {ours} : {theirs};")
            return result
        for head, draft in zip((f"if ({condition})", "else"), drafts, strict=True):
            with code.block(head):
                values.assign(result, code.add(draft))
        return result

    def _passed(self, node: ir.Expr, type_: ty.Type) -> Bits | Scalar:
        return self.values.passed(self.of(node), type_)

    def _pick(self, node: ir.Pick, type_: ty.Type) -> Held:
        result = self.values.variable(type_)
        with self.code.block(f"switch ({self.number(node.row)})"):
            for row, cell in enumerate(node.cells):
                with self.code.block(f"case {row}:"):
                    self.values.assign(result, self.of(cell))
                    self.code.line("break;")
        return result

    # ---- Calls

    def _call(self, function: ir.Function, type_: ty.Type, arguments: Sequence[Held]) -> Held:
        if (table := self.unit.constants.of_function(function)) is not None:
            return self.look_up(table, type_, [local.type for local in function.parameters], arguments)
        if function not in self.unit.callees:
            inner = Expressions(self.unit)
            parameters = inner.take(function.parameters)
            for at, part in enumerate(c_parts(inner._passed(function.body, type_))):
                inner.code.line(f"result[{at}] = {part};")
            inner.define(function, ["const Word *s", *parameters, "Word *result"])
        domain = bit_domain(type_)
        result = self.code.words(["0"] * (words_in(domain) if domain else 1))
        self.call(function, arguments, result)
        return Bits(type_, result, domain) if domain else self.values.number(type_, f"{result}[0]")

    def take(self, parameters: Sequence[ir.Local]) -> list[str]:
        """Makes these the parameters of this function, and gives their declarations."""
        declarations = []
        for local in parameters:
            name, domain = self.unit.source.name("p"), bit_domain(local.type)
            self.locals[local] = Bits(local.type, name, domain) if domain else Scalar(local.type, name)
            declarations.append(f"const Word *{name}" if domain else f"int64_t {name}")
        return declarations

    def define(self, callee: ir.Function | ir.Action, parameters: Sequence[str]) -> None:
        code, name = self.code, self.unit.source.name("f")
        code.span = callee.span
        lines = len(code.lines) + code.inlined_lines
        short = lines <= _MOST_INLINED_LINES
        self.unit.callees[callee] = Callee(
            name, code.can_fail, lines if short else 0, short and not code.costly, code.allocates
        )
        code.line("return 0;")
        code.finish(
            f"{'INLINE' if short else 'static'} Fault {name}(Heap *h, {', '.join(parameters)})", metered=not short
        )

    def call(self, called: ir.Function | ir.Action, arguments: Sequence[Held], *more: str) -> None:
        code, callee = self.code, self.unit.callees[called]
        passed = [
            self.values.passed(own, local.type).c for own, local in zip(arguments, called.parameters, strict=True)
        ]
        call = f"{callee.name}({', '.join(['h', 's', *passed, *more])})"
        if callee.can_fail:
            code.pass_on(call)
        else:
            code.line(f"{call};")
        code.costly |= not callee.cheap
        code.inlined_lines += callee.inlined_lines
        if callee.allocates:
            code.allocate()

    def look_up(self, table: LookupTable, type_: ty.Type, types: Sequence[ty.Type], arguments: Sequence[Held]) -> Held:
        """The entry for some values, in a table that has one for all values of their types."""
        code, source = self.code, self.unit.source
        domains = [known_domain(own) for own in types]
        ranks = map(self.values.rank, arguments, domains)
        at = code.let(
            " + ".join(f"{rank} * {stride}" for rank, stride in zip(ranks, strides(domains), strict=True)) or "0"
        )
        faults = [source.fault(entry.span, entry.beyond) if isinstance(entry, Fault) else 0 for entry in table]
        if any(faults):
            code.pass_on(f"{source.table(faults)}[{at}]")
        if domain := bit_domain(type_):
            sets = [() if isinstance(entry, Fault) else entry for entry in table]
            words = source.words([word for items in sets for word in bits_of(items, item_of(type_), domain)])
            return Bits(type_, code.let(f"{words} + {at} * {words_in(domain)}", "const Word *"), domain)
        numbers = [0 if isinstance(entry, Fault) else source.constant(entry, type_) for entry in table]
        return self.values.number(type_, f"{source.table(numbers)}[{at}]")

    # ---- Loops

    def loop(
        self, clauses: Sequence[ir.Over | ir.Expr], body: Callable[[], object], *, short: bool, each_copy: bool = True
    ) -> None:
        """Writes `body` inside the `for`s and `if`s of the clauses. If `short`, once for each item that is known."""
        if not clauses:
            body()
            return
        clause, rest = clauses[0], clauses[1:]
        if not isinstance(clause, ir.Over):
            if (condition := self.number(clause)) != "0":
                with self.code.when(condition):
                    self.loop(rest, body, short=short, each_copy=each_copy)
            return
        source = self.source_of(clause)
        if not short:
            source, rest = Masks(self).narrowed(source, clause.local, rest)

        def round_(item: Held, _: str = "") -> None:
            self.locals[clause.local] = item
            self.loop(rest, body, short=short, each_copy=each_copy)

        if short and isinstance(source, Known):
            for value in source.value:
                with self.code.block():
                    round_(Known(item_of(source.type), value))
        elif each_copy:
            self.values.each_copy(source, round_)
        else:
            self.values.each(source, round_)

    def source_of(self, clause: ir.Over) -> Held:
        self.unit.bounds.rounds([clause])
        return self.of(clause.source)

    def _fold(self, node: ir.Fold, type_: ty.Type) -> Held:
        code, values = self.code, self.values
        sources = [clause.source for clause in node.clauses if isinstance(clause, ir.Over)]
        inside = [clause for clause in (*node.clauses, node.body) if not isinstance(clause, ir.Over)]
        short = self.unit.is_short(sources, *inside)
        if self.unit.bounds.rounds(node.clauses) > _FEW_ROUNDS and (whole := Masks(self).fold(node, type_)):
            return whole
        if node.kind in ("any", "all"):
            return self._search(node, short)
        found, limited = code.let("0"), self.unit.bounds.rounds(node.clauses) >= limits.VALUES

        def gather(keep: Callable[[Held], object], escapes: bool = False) -> None:
            def body() -> None:
                with code.temporary(not escapes):
                    keep(self.of(node.body))
                code.line(f"{found}++;")
                code.fail_if(f"{found} > {limits.VALUES}" if limited else "0", node.span, beyond=True)

            self.loop(node.clauses, body, short=short)

        if node.kind == "collect":
            return self._collect(type_, gather)
        result = values.variable(type_)
        if node.kind == "the":
            gather(partial(values.assign, result), escapes=True)
        else:
            keep = {
                "sum": "{0} += {1};",
                "min": "if (!{2} | {1} < {0}) {0} = {1};",
                "max": "if (!{2} | {1} > {0}) {0} = {1};",
            }[node.kind]
            gather(lambda item: code.line(keep.format(result.c, values.scalar(item), found)))
        code.fail_if({"sum": "0", "the": f"{found} != 1"}.get(node.kind, f"!{found}"), node.span)
        return result

    def _collect(self, type_: ty.Type, gather: Callable[[Callable[[Held], object], bool], None]) -> Held:
        code, values, kind = self.code, self.values, kind_of(type_)
        assert kind
        if domain := bit_domain(type_):
            bits = values.no_bits(type_, domain)
            gather(lambda item: code.line("{} |= {};".format(*values.bit(bits, item))), False)
            return bits
        kind = "bag" if kind == "pile" else kind
        with values.building(kind) as made:
            gather(lambda item: code.line(f"push(h, {values.scalar(item)});"), not domain_of(item_of(type_)))
        return values.gathered(type_, [Scalar(as_kind(type_, kind), made)])

    def _search(self, node: ir.Fold, short: bool) -> Held:
        code, wanted = self.code, node.kind == "any"
        result = code.let(str(int(not wanted)))

        def test() -> None:
            with code.temporary():
                code.line(f"{result} {'|' if wanted else '&'}= {self.number(node.body)};")

        if short:
            draft = code.draft(lambda: self.loop(node.clauses, test, short=True))
            if not draft.costly:
                code.add(draft)
                return Scalar(ty.BOOL, result)
        with code.exit_label() as leave:

            def test_and_leave() -> None:
                test()
                code.line(f"if ({result} == {int(wanted)}) {leave}")

            self.loop(node.clauses, test_and_leave, short=short, each_copy=False)
        return Scalar(ty.BOOL, result)

    def _next(self, node: ir.Next) -> Held:
        code, (low, high) = self.code, range_of(node.local.type)
        candidate, result = code.let(self.number(node.start)), code.let("NONE")
        with code.exit_label() as leave, code.count_to(high - low + 1):
            code.line(f"{candidate} = {candidate} == {literal(high)} ? {literal(low)} : {candidate} + 1;")
            self.locals[node.local] = Scalar(node.local.type, candidate)
            code.line(f"if ({self.number(node.condition)}) {{ {result} = {candidate}; {leave} }}")
        return Scalar(node.type, result)

    def _repeat(self, node: ir.Repeat, type_: ty.Type) -> Held:
        code, values, bounds = self.code, self.values, self.unit.bounds
        times, (fewest, most) = self.number(node.times), range_of(bounds.of(node.times))
        code.fail_if(f"{times} < 0" if fewest < 0 else "0", node.span)
        code.fail_if(f"{times} > {limits.VALUES}" if most > limits.VALUES else "0", node.span, beyond=True)
        result = values.variable(type_)
        values.assign(result, self.of(node.first))
        self.locals[node.local] = result
        bounds.bind(node.local, type_)
        with code.exit_label() as leave, code.count_to(times):
            onward = self._passed(node.onward, type_)
            code.line(f"if ({values.equal(onward, result)}) {leave}")
            values.assign(result, onward)
        return result

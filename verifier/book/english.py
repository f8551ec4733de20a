"""Expressions as plain English. Nothing is left out: a condition that is hard to say is still said."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import assert_never, cast

from verifier.book import styled
from verifier.book.nouns import Nouns, joined, one, plural, quoted, spaced
from verifier.book.origins import Origins
from verifier.book.styled import Sign
from verifier.errors import Span, listed
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir, waiting
from verifier.model import types as ty
from verifier.model.ir import Op
from verifier.model.values import NONE, count_values
from verifier.syntax import tree as t

Known = Mapping[ir.Local, str]
"""What each local is called."""

YOU = "you"

_SPELT_OUT = 14
"""Nodes in a `def` up to which its body is said in place of its name."""
_RELATIONS = {
    Op.EQUAL: ("", "not "),
    Op.UNEQUAL: ("not ", ""),
    Op.LESS: ("less than ", "at least "),
    Op.AT_MOST: ("at most ", "more than "),
    Op.MORE: ("more than ", "at most "),
    Op.AT_LEAST: ("at least ", "less than "),
    Op.MEMBER: ("in ", "not in "),
}
_FORMS = {
    Op.NEGATE: "minus {0}",
    Op.ADD: "{0} plus {1}",
    Op.SUBTRACT: "{0} minus {1}",
    Op.MULTIPLY: "{0} times {1}",
    Op.DIVIDE: "{0} divided by {1}, rounded down",
    Op.REMAINDER: "the remainder of {0} divided by {1}",
    Op.RANGE: "the numbers from {0} to {1}",
    Op.SUBSETS: "the ways to pick {0} from {1}",
    Op.PLUS: "{0} together with {1}",
    Op.MINUS: "{0} without {1}",
    Op.UNDER: "{0} with {1} under it",
    Op.TOP: "the top of {0}",
    Op.ITEM: "item {1} of {0}",
    Op.WITH_ITEM: "{0} with {2} as item {1}",
}
_ADJECTIVES = ("other", "next", "last", "first", "second", "new", "old", "low", "high", "thrown", "chosen", "drawn")
_SUMS = (Op.ADD, Op.SUBTRACT)
_LOOSE = (*_SUMS, Op.MULTIPLY, Op.DIVIDE, Op.REMAINDER, Op.PLUS, Op.MINUS, Op.UNDER, Op.WITH_ITEM)


def bare(expr: ir.Expr) -> ir.Expr:
    """Without the checks and conversions that nobody wrote."""
    while True:
        match expr:
            case ir.Node(origin=ir.Origin()):
                return expr
            case ir.Check(value=inner) | ir.Apply(op=Op.CONVERT, operands=(inner,)):
                expr = inner
            case ir.Apply(op=Op.ADD, operands=(inner, ir.Const(value=0))):
                expr = inner
            case _:
                return expr


def is_role(place: ir.Read) -> bool:
    """A state such as `dealer` is something that a player is. Any other is something that a player has."""
    return not place.indexes and place.variable.name.endswith("er")


def is_(subject: str) -> str:
    return f"{subject} {'are' if subject == YOU else 'is'}"


class English:
    def __init__(self, machine: Machine, stale: Collection[Span] = ()) -> None:
        self._machine, self._stale = machine, stale
        self.nouns, self.origins = Nouns(machine.game), Origins(machine.game)
        self.say = self.nouns.catalogue.say
        self.terms: dict[ir.Function, None] = {}
        """The `def`s that were said by their name or phrase, and so need explaining."""
        self.procedures: dict[ir.ProcedureHead, None] = {}
        """The same for procedures."""
        self.whose_turn = next((node.name.text for node in machine.game.manual.outline.all(t.Turns)), None)
        """The name of the state."""

    def having(self, known: Known, locals_: Iterable[ir.Local]) -> dict[ir.Local, str]:
        """Gives each a name that no other has: `the total`, `that tower`, or `tower B`."""
        known, locals_ = dict(known), list(locals_)
        for local in locals_:
            noun = self.nouns.kind(local.type)
            alone = [self.nouns.kind(other.type) for other in locals_ if len(other.name) <= 2].count(noun) == 1
            name = f"the {spaced(local.name)}" if len(local.name) > 2 else f"that {noun}" if alone else ""
            if local.name in _ADJECTIVES:
                name += f" {noun}"
            letters = (f"{noun} {local.name[0].upper()}{at or ''}" for at in range(len(known) + 1))
            taken = " | ".join(known.values())
            free = (x for x in (name, *letters) if x and not re.search(rf"{re.escape(x)}\b(?! (on|to)\b)", taken))
            known[local] = next(free, f"{noun} {quoted(local.name)}")
        return known

    def introduced(self, local: ir.Local, source: ir.Expr, known: Known, every: bool = False) -> str:
        """`a tower`, `a die in the load`, or `every column from 1 to 3`."""
        name, source = known[local], bare(source)
        while isinstance(source, ir.Call) and not source.arguments and self._is_spelt_out(source.function):
            source = bare(source.function.body)
        noun = name.removeprefix("the ").removeprefix("that ")
        kind = self.nouns.kind(local.type)
        head = f"every {noun}" if every else one(noun)
        if name.startswith("the ") and noun.endswith("s") and not every:
            head = name
        match None if source.origin else source:
            case ir.Const(value=values) if len(values) == count_values(local.type):
                if isinstance(local.type, ty.IntType) and not self.nouns.is_player(local.type) and kind not in noun:
                    return f"{head} from {values[0]} to {values[-1]}"
                return head if kind in noun else f"{head} ({one(kind)})"
            case ir.Apply(op=Op.RANGE, operands=(low, high)):
                return f"{head} from {self.term(low, known)} to {self.term(high, known)}"
            case ir.Apply(op=Op.SUBSETS, operands=(count, whole)):
                return f"{head} ({self.term(count, known)} of {self.term(whole, known)})"
            case ir.Fold(kind="collect", clauses=(ir.Over() as over, *filters), body=ir.Get() as body) if (
                body.local is over.local and filters and not any(isinstance(each, ir.Over) for each in filters)
            ):
                inner = {**known, over.local: name}
                tests = (self._inner(each, inner) for each in filters if not isinstance(each, ir.Over))
                return f"{self.introduced(local, over.source, known, every)} for which {listed(tests)}"
            case ir.Apply(op=Op.TOP):
                return f"{head} from {self.term(source, known)}"
        return f"{head} in {self.term(source, known)}"

    def text(self, text: ir.Text, known: Known | None = None, signed: bool = False) -> str:
        """An author's words. A setting is filled in, and what changes in play is named."""
        pieces: list[tuple[str, str | None]] = []
        for part in text:
            if isinstance(part, str):
                pieces.append((styled.coded(part), None))
            elif (fixed := self._fixed(part)) is not None:
                pieces.append((fixed + Sign.ASSUMED if signed and self.origins.is_assumed(part) else fixed, None))
            else:
                strangers = sorted(effects.locals_read(part) - set(known or ()), key=lambda local: local.name)
                pieces.append((self.term(part, self.having(known or {}, strangers)), self.nouns.kind(part.type)))
        return joined(pieces)

    def paragraphs(self, notes: ir.Notes, known: Known | None = None) -> list[str]:
        """Each is followed by the sign of where it comes from, if it is a rule that is not the original's."""
        found = []
        for words, written in zip(notes.sentences, notes.written, strict=True):
            sign = self.origins.signs.get(written) or ""
            if text := self.text(words, known, signed=written in self.origins.signs and sign != Sign.ASSUMED).strip():
                found.append(text + sign + (Sign.STALE if written.span in self._stale else ""))
        return found

    def notes_of(self, written: Iterable[t.Words]) -> ir.Notes:
        """For sentences that stand in no scope, such as those of a question."""
        written = tuple(written)
        return ir.Notes(tuple(map(self._machine.game.manual.read_text, written)), written=written)

    def _fixed(self, expr: ir.Expr) -> str | None:
        if not effects.reads(expr) and not effects.locals_read(expr):
            with contextlib.suppress(Fault):
                value = self._machine.evaluate(expr, self._machine.frame.blank)
                return self.nouns.value(value, expr.type, bare=True)
        return None

    # ---- Values

    def term(self, expr: ir.Expr, known: Known) -> str:
        expr = bare(expr)
        if isinstance(outcome := cast(object, expr), waiting.Outcome):
            return f"the result of {self.procedure(outcome, known)}"
        if (
            isinstance(expr.type, ty.IntType)
            and not waiting.is_pending(expr)
            and not isinstance(expr, ir.Const)
            and (fixed := self._fixed(expr))
        ):
            return f"Player {fixed}" if self.nouns.is_player(expr.type) else fixed
        if expr.origin:
            text = self.built_in(expr, expr.origin, known)
            return f"whether {text}" if expr.type == ty.BOOL else text
        match expr:
            case ir.Const(type=ty.CollectionType(kind="set", item=item)) if len(expr.value) == count_values(item) > 1:
                return f"all the {plural(self.nouns.kind(item))}"
            case ir.Const():
                return self.nouns.value(expr.value, expr.type)
            case ir.Get():
                return known.get(expr.local) or f"the {spaced(expr.local.name)}"
            case ir.Read() if expr.variable.name == self.whose_turn:
                return "the player whose turn it is" if YOU in known.values() else YOU
            case ir.Read():
                return self.nouns.place(expr.variable, [self._tight(index, known) for index in expr.indexes])
            case ir.Winners():
                return "the winners"
            case ir.GameOver() | ir.InPhase() | ir.Logic():
                return f"whether {self.condition(expr, known)}"
            case ir.Call():
                return self._call(expr, known)
            case ir.Apply():
                return self._apply(expr, known)
            case ir.If():
                then, otherwise = self._tight(expr.then, known), self.term(expr.otherwise, known)
                return f"{then} if {self._inner(expr.condition, known)}, or else {otherwise}"
            case ir.Let():
                return self.term(expr.body, {**known, expr.local: self._tight(expr.value, known)})
            case ir.Fold():
                return self._fold(expr, known)
            case ir.Next():
                inner = self.having(known, [expr.local])
                text = f"the next {self.nouns.kind(expr.local.type)} after {self._tight(expr.start, known)}"
                always = isinstance(expr.condition, ir.Const) and expr.condition.value
                return text if always else f"{text} for which {self._inner(expr.condition, inner)}"
            case ir.Repeat():
                first, times = self.term(expr.first, known), self._tight(expr.times, known)
                onward = self.term(expr.onward, {**known, expr.local: "the last result"})
                return f"what comes of starting with {first} and then taking, {times} times over, {onward}"
            case ir.Pick():
                return f"what the table says for {self.term(expr.row, known)}"
            case ir.Check():
                return self.term(expr.value, known)
        assert_never(expr)

    def _tight(self, expr: ir.Expr, known: Known) -> str:
        """A term inside another: in brackets, unless it is simple."""
        expr, text = bare(expr), self.term(expr, known)
        while not expr.origin and (inner := self._said_as(expr)):
            expr = bare(inner)
        if expr.origin:
            loose = expr.origin.english.startswith("{")
        else:
            loose = isinstance(expr, ir.If | ir.Iterates) or (isinstance(expr, ir.Apply) and expr.op in _LOOSE)
        return f"({text})" if loose and " " in text else text

    def _said_as(self, expr: ir.Expr) -> ir.Expr | None:
        """The body of a `let` or of a short `def`, which is said in its place."""
        if isinstance(expr, ir.Call) and self._is_spelt_out(expr.function):
            return expr.function.body
        return expr.body if isinstance(expr, ir.Let) else None

    def built_in(self, expr: ir.Node, origin: ir.Origin, known: Known) -> str:
        """In the words of its declaration, but for two turns of phrase that English has of its own."""
        if isinstance(expr, ir.Apply) and expr.op is Op.ABS:
            match bare(expr.operands[0]):
                case ir.Apply(op=Op.SUBTRACT, operands=both):
                    return f"the difference between {listed(self._tight(operand, known) for operand in both)}"

        def fill(placeholder: re.Match[str]) -> str:
            argument = origin.arguments[placeholder["name"]]
            if placeholder["as"] in (None, "whose"):
                said = self._tight(argument, known)
                return "yours" if said == YOU and placeholder["as"] else said
            assert isinstance(argument.type, ty.CollectionType)
            noun = self.nouns.kind(argument.type.item)
            return {"items": plural(noun), "item": noun, "one": one(noun)}[placeholder["as"]]

        text = re.sub(r"\{(?P<name>\w+)(:(?P<as>items|item|one|whose))?\}", fill, origin.english)
        text = re.sub(rf"\bthe (far side|near side|\w+ward directions|side|way|lane) of {YOU}\b", r"your \1", text)
        return re.sub(rf"to the (left|right) of {YOU}$", r"on your \1", text)

    def _apply(self, expr: ir.Apply, known: Known) -> str:
        first = bare(expr.operands[0]) if expr.operands else expr
        if expr.type == ty.BOOL and expr.op not in (Op.FIELD, Op.ITEM):
            return f"whether {self.condition(expr, known)}"
        parts = [self._tight(operand, known) for operand in expr.operands]
        match expr.op:
            case Op.COLLECT:
                return f"the group of {listed(parts)}" if len(parts) > 1 else "".join(parts) or "nothing"
            case Op.RECORD:
                assert isinstance(expr.type, ty.RecordType)
                fields = (
                    f"{part} as its {spaced(name)}" for (name, _), part in zip(expr.type.fields, parts, strict=True)
                )
                return f"the {self.nouns.kind(expr.type)} with {listed(fields)}"
            case Op.FIELD | Op.WITH_FIELD:
                record, position = ty.certain(first.type), expr.operands[1]
                assert isinstance(record, ty.RecordType) and isinstance(position, ir.Const)
                field = spaced(record.fields[position.value][0])
                return f"the {field} of {parts[0]}" if expr.op is Op.FIELD else f"{parts[0]} with {parts[2]} as {field}"
        if expr.op in _SUMS and isinstance(first, ir.Apply) and first.op in _SUMS:
            parts[0] = self.term(first, known)
        return _FORMS[expr.op].format(*parts)

    def _over(self, clauses: Sequence[ir.Over | ir.Expr], known: Known, every: bool) -> tuple[str, Known]:
        inner = self.having(known, [clause.local for clause in clauses if isinstance(clause, ir.Over)])
        things = [self.introduced(c.local, c.source, inner, every) for c in clauses if isinstance(c, ir.Over)]
        filters = [self._inner(clause, inner) for clause in clauses if not isinstance(clause, ir.Over)]
        return listed(things) + (f" for which {listed(filters)}" if filters else ""), inner

    def _fold(self, expr: ir.Fold, known: Known) -> str:
        if expr.kind in ("all", "any"):
            return f"whether {self.condition(expr, known)}"
        body = bare(expr.body)
        match expr.clauses, body:
            case [ir.Over() as only], ir.Get() if body.local is only.local and expr.kind in ("sum", "min", "max"):
                return self._of_all(expr.kind, only, known)
        over, inner = self._over(expr.clauses, known, every=True)
        if expr.kind == "sum" and isinstance(body, ir.Const) and body.value == 1:
            return f"the count of {over}"
        if isinstance(body, ir.Get) and sum(isinstance(clause, ir.Over) for clause in expr.clauses) == 1:
            own = next(clause for clause in expr.clauses if isinstance(clause, ir.Over)).local is body.local
            if own and expr.kind in ("collect", "the"):
                return over if expr.kind == "collect" else f"the one {over.removeprefix('every ')}"
        what = {"sum": "the sum of ", "min": "the lowest of ", "max": "the highest of ", "the": "the one value of "}
        return f"{what.get(expr.kind, '')}{self._tight(body, inner)}, taken for {over}"

    def _of_all(self, kind: str, over: ir.Over, known: Known) -> str:
        """`min(a, b)` or `sum(things)`."""
        source, word = bare(over.source), {"sum": "sum", "min": "lowest", "max": "highest"}[kind]
        if isinstance(source, ir.Apply) and source.op is Op.COLLECT and len(source.operands) > 1:
            word = word.replace("est", "er") if len(source.operands) == 2 else word
            return f"the {word} of {listed(self._tight(operand, known) for operand in source.operands)}"
        return f"the {word} of the {plural(self.nouns.kind(over.local.type))} in {self._tight(source, known)}"

    # ---- Calls

    def procedure(self, run: waiting.Run, known: Known) -> str:
        self.procedures[run.procedure] = None
        given = listed(self._tight(argument, known) for argument in run.arguments)
        return quoted(spaced(run.procedure.name.rpartition(".")[2])) + (f" for {given}" if given else "")

    def phrase(self, function: ir.Function) -> ir.Text | None:
        """Its `shown as`, or its text if that is a phrase and no whole sentence."""
        notes = function.notes
        if notes.label or not notes.sentences:
            return notes.label
        return None if str(notes.sentences[0][-1]).rstrip().endswith((".", "!", "?")) else notes.sentences[0]

    def _is_spelt_out(self, function: ir.Function) -> bool:
        if self.phrase(function) or isinstance(function.body, ir.Pick):
            return False
        waiting, size = [function], 0
        while waiting and size <= _SPELT_OUT:
            for node in ir.walk(waiting.pop().body, as_written=True):
                size += not isinstance(node, ir.Check)
                if isinstance(node, ir.Call) and not isinstance(node.function.body, ir.Pick):
                    waiting += [] if self.phrase(node.function) else [node.function]
        return size <= _SPELT_OUT

    def _arguments(self, call: ir.Call, known: Known) -> dict[ir.Local, str]:
        return {p: self._tight(a, known) for p, a in zip(call.function.parameters, call.arguments, strict=True)}

    def _call(self, call: ir.Call, known: Known) -> str:
        if self._is_spelt_out(call.function):
            return self.term(call.function.body, self._arguments(call, known))
        if call.type == ty.BOOL:
            return f"whether {self.condition(call, known)}"
        return self.named(call.function, self._arguments(call, known))

    def named(self, function: ir.Function, arguments: Known, holds: bool = True) -> str:
        """A `def` or a column by its phrase or its name, with all its arguments."""
        given = [arguments[parameter] for parameter in function.parameters]
        column = isinstance(function.body, ir.Pick)
        name = spaced(function.name.rpartition(".")[2])
        if not column or function.parameters[1:] or function.reads:
            self.terms[function] = None
        if phrase := self.phrase(function):
            text = self.text(phrase, arguments)
            text = text.replace("you has ", "you have ").replace("you is ", "you are ")
            return text if holds else f"it is not so that {text}"
        owner = f" of {given.pop(0)}" if column else ""
        rest = f" for {listed(given)}" if given else ""
        if function.body.type == ty.BOOL:
            subject = f"the test {quoted(name)}" if column else quoted(name)
            return f"{subject}{owner} {'holds' if holds else 'does not hold'}{rest}"
        return f"the {quoted(name) if function in self.terms else name}{owner}{rest}"

    # ---- Conditions

    def condition(self, expr: ir.Expr, known: Known, holds: bool = True) -> str:
        """A clause that says that the condition holds, or that it does not."""
        no = "" if holds else "not "
        match expr := bare(expr):
            case ir.Node(origin=ir.Origin() as origin):
                text = self.built_in(expr, origin, known)
                return text if holds else f"it is not so that {text}"
            case ir.Const():
                return "this is always so" if expr.value == holds else "this is never so"
            case ir.GameOver():
                return f"the game is {no}over"
            case ir.InPhase():
                given = f" with {listed(self._tight(a, known) for a in expr.arguments)}" if expr.arguments else ""
                return f"play is {no}at {quoted(spaced(expr.phase.name))}{given}"
            case ir.Logic():
                parts = [self._inner(operand, known, holds) for operand in expr.operands]
                return listed(parts, "or" if (expr.op == "or") == holds else "and")
            case ir.If():
                then, otherwise = (self._inner(side, known, holds) for side in (expr.then, expr.otherwise))
                return f"{then} in case {self._inner(expr.condition, known)}, and otherwise {otherwise}"
            case ir.Let():
                return self.condition(expr.body, {**known, expr.local: self._tight(expr.value, known)}, holds)
            case ir.Fold(kind="all" | "any"):
                every = (expr.kind == "all") == holds
                over, inner = self._over(expr.clauses, known, every)
                body = self._inner(expr.body, inner, holds)
                return f"for {over}, {body}" if every else f"there is {over} such that {body}"
            case ir.Call() if self._is_spelt_out(expr.function):
                return self.condition(expr.function.body, self._arguments(expr, known), holds)
            case ir.Call():
                return self.named(expr.function, self._arguments(expr, known), holds)
            case ir.Apply(op=Op.NOT, operands=(operand,)):
                return self.condition(operand, known, not holds)
            case ir.Apply(op=Op.BETWEEN):
                value, low, high = (self.term(operand, known) for operand in expr.operands)
                return f"{is_(value)} {no}from {low} to {high}"
            case ir.Apply(operands=(left, right)) if expr.op in _RELATIONS:
                return self._relation(expr.op, bare(left), bare(right), known, holds)
            case ir.Read(indexes=(index,)) if expr.variable.name.endswith("ed"):
                return f"{is_(self._tight(index, known))} {no}{spaced(expr.variable.name)}"
        text = self.term(expr, known)
        if waiting.is_pending(expr):
            return f"{text} is {'yes' if holds else 'no'}"
        name = quoted(text.removeprefix("the ")) if isinstance(expr, ir.Get | ir.Read) else text
        return f"{name} {'applies' if holds else 'does not apply'}"

    def _relation(self, op: Op, left: ir.Expr, right: ir.Expr, known: Known, holds: bool) -> str:
        subject, relation = self._side(left, known), _RELATIONS[op][not holds]
        nothing = isinstance(right, ir.Const) and (
            right.value == () or (right.value is NONE and isinstance(left, ir.Read))
        )
        if nothing and op in (Op.EQUAL, Op.UNEQUAL):
            return f"{is_(subject)} {relation}empty"
        other = self._side(right, known)
        if self.nouns.is_player(left.type) and op not in (Op.EQUAL, Op.UNEQUAL, Op.MEMBER):
            subject, other = (
                ("your seat number" if text == YOU else f"the seat number of {text}") if not text.isdigit() else text
                for text in (subject, other)
            )
        elif other == YOU and isinstance(left, ir.Read) and not is_role(left):
            other = "yours"
        return f"{is_(subject)} {relation}{other}"

    def _side(self, expr: ir.Expr, known: Known) -> str:
        """One side of a comparison. Arithmetic needs no brackets there, but what has an `and` or `or` in it does."""
        text = self.term(expr, known)
        return f"({text})" if re.search(r" (and|or|for which) ", re.sub(r"\(.*?\)", "", text)) else text

    def _inner(self, expr: ir.Expr, known: Known, holds: bool = True) -> str:
        """A clause among others: in brackets, if its own `and`, `or` or `for` could be taken to reach further."""
        text, expr = self.condition(expr, known, holds), bare(expr)
        while not expr.origin:
            inner = expr.operands[0] if isinstance(expr, ir.Apply) and expr.op is Op.NOT else self._said_as(expr)
            if inner is None:
                return f"({text})" if isinstance(expr, ir.Logic | ir.If | ir.Fold) else text
            expr = bare(inner)
        return text

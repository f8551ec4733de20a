"""What a piece of a game reads and writes, and whether the order of two pieces can matter."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from verifier.errors import Span
from verifier.model import ir

_FAILING = (ir.Op.DIVIDE, ir.Op.REMAINDER, ir.Op.MINUS, ir.Op.ITEM, ir.Op.WITH_ITEM, ir.Op.SUBSETS)


def reads(root: object) -> frozenset[ir.Variable | ir.ControlState]:
    """The state that some expressions read, also through the functions that they call."""
    found: set[ir.Variable | ir.ControlState] = set()
    for node in ir.walk(root, into_narrowings=False):
        match node:
            case ir.Read():
                found.add(node.variable)
            case ir.Call():
                found |= node.function.reads
            case ir.Logic():
                found.update(*map(_reads_of_narrowing, ir.narrowings_in(node)))
            case ir.ReadsControl():
                found.add(ir.ControlState.CONTROL)
    return frozenset(found)


def reads_secret(root: object) -> bool:
    return any(isinstance(read, ir.Variable) and read.secret for read in reads(root))


def may_be_an_error(node: ir.Node) -> bool:
    """Whether this one operation can fail, whatever its operands do."""
    if isinstance(node, ir.Fold):
        return node.kind in ("min", "max", "the")
    return isinstance(node, ir.Check | ir.Repeat) or (isinstance(node, ir.Apply) and node.op in _FAILING)


def locals_read(root: object) -> frozenset[ir.Local]:
    found: set[ir.Local] = set()
    for node in ir.walk(root, into_narrowings=False):
        if isinstance(node, ir.Get):
            found.add(node.local)
        found.update(*map(_locals_of_narrowing, ir.narrowings_in(node)))
    return frozenset(found)


_reads_of_narrowing = functools.lru_cache(maxsize=4096)(reads)
_locals_of_narrowing = functools.lru_cache(maxsize=4096)(locals_read)


@functools.lru_cache(maxsize=4096)
def has_loops_or_calls(expr: ir.Expr) -> bool:
    return any(isinstance(node, ir.Iterates | ir.Call) for node in ir.walk(expr))


def with_actions(block: ir.Block) -> Iterator[ir.Node]:
    """Every node in some statements, and in the actions that they do."""
    waiting, seen = [block], set()
    while waiting:
        for node in ir.walk(waiting.pop()):
            yield node
            if isinstance(node, ir.Do) and node.action not in seen:
                seen.add(node.action)
                waiting.append(node.action.body)


def with_callees(root: object) -> Iterator[ir.Node]:
    """Every node in some expressions or statements, and in the `def`s, columns and actions that they use."""
    waiting, seen = [root], set[ir.Function | ir.Action]()
    while waiting:
        for node in ir.walk(waiting.pop()):
            yield node
            callee = node.function if isinstance(node, ir.Call) else node.action if isinstance(node, ir.Do) else None
            if callee and callee not in seen:
                seen.add(callee)
                waiting.append(callee.body)


def exits(block: ir.Block) -> Iterator[ir.Exit]:
    return (node for node in with_actions(block) if isinstance(node, ir.Exit))


@dataclass(frozen=True)
class _Index:
    """What is known of an index: its value, that it is the same in all rounds, or that it differs in each."""

    kind: Literal["known", "shared", "by round"]
    form: Hashable


Mode = Literal["read", "=", "+=", "-="]
_Known = Mapping[ir.Local, _Index | None]
_ONE_TO_ONE = (ir.Op.ADD, ir.Op.SUBTRACT, ir.Op.MULTIPLY, ir.Op.LEFT_OF, ir.Op.RIGHT_OF, ir.Op.RECORD)
"""They give different results for different values of one operand, if the others stay as they are."""


@dataclass(frozen=True)
class Access:
    variable: ir.Variable
    indexes: tuple[_Index | None, ...]
    mode: Mode
    span: Span


def accesses(block: ir.Block, round_variable: ir.Local | None = None, shared: Iterable[ir.Local] = ()) -> list[Access]:
    """Every place that some statements touch, as one round of a loop. The `shared` locals are alike in all rounds."""
    collector = _Collector()
    known = {local: _Index("shared", local) for local in shared}
    collector.visit(block, known | {round_variable: _Index("by round", None)} if round_variable else known)
    return collector.found


def clash(ours: Iterable[Access], theirs: Iterable[Access]) -> tuple[Access, Access] | None:
    """A write and another access, from different rounds, whose order could matter."""
    others: defaultdict[tuple[ir.Variable, str], list[Access]] = defaultdict(list)
    for b in _different(theirs):
        others[b.variable, b.mode].append(b)
    for a in _different(ours):
        modes = (mode for mode in ("=", "+=", "-=", "read") if mode != a.mode or mode == "=")
        for b in (b for mode in modes for b in others[a.variable, mode]):
            if not any(_apart(i, j) for i, j in zip(a.indexes, b.indexes, strict=False)):
                return (b, a) if a.mode == "read" else (a, b)
    return None


def _different(found: Iterable[Access]) -> Iterable[Access]:
    first: dict[Hashable, Access] = {}
    for access in found:
        first.setdefault((access.variable, access.indexes, access.mode), access)
    return first.values()


def _apart(a: _Index | None, b: _Index | None) -> bool:
    """Whether two indexes, in two different rounds, are sure to differ."""
    if a is None or b is None or a.kind != b.kind:
        return False
    return a == b if a.kind == "by round" else a.kind == "known" and a != b


def _index(expr: ir.Expr, known: _Known) -> _Index | None:
    match expr:
        case ir.Const():
            return _Index("known", expr.value)
        case ir.Get():
            return known.get(expr.local)
        case ir.Check():
            return _index(expr.value, known)
        case ir.Apply(op=op) if op in _ONE_TO_ONE:
            parts = tuple(_index(operand, known) for operand in expr.operands)
            kinds = [part.kind for part in parts if part]
            if len(kinds) < len(parts):
                return None
            if "by round" not in kinds:
                # With two shared operands, a chain of `let`s could double the formula at each link.
                return _Index("shared", (op, parts)) if kinds.count("shared") < 2 else None
            could_be_zero = "shared" in kinds or _Index("known", 0) in parts
            if kinds.count("by round") == 1 and not (op is ir.Op.MULTIPLY and could_be_zero):
                return _Index("by round", (op, parts))
    return None


class _Collector:
    def __init__(self) -> None:
        self.found: list[Access] = []
        self._entered: set[Hashable] = set()

    def visit(self, root: object, outer: _Known) -> None:
        known = dict(outer)
        not_reads: set[ir.Node] = set()
        for node in ir.walk(root):
            match node:
                case ir.Bind() | ir.Let():
                    known[node.local] = _index(node.value, known)
                case ir.Store(place=place):
                    # The value of `x += 1` reads the very node that is its place.
                    not_reads.add(place)
                    self._note(place, node.change or "=", node, known)
                case ir.Reset():
                    self._note(node, "=", node, known)
                case ir.Read() if node not in not_reads:
                    self._note(node, "read", node, known)
                case ir.Call() if node.function.reads:
                    self._enter(node.function, node.arguments, known)
                case ir.Do():
                    self._enter(node.action, node.arguments, known)

    def _note(self, place: ir.Read | ir.Reset, mode: Mode, node: ir.Node, known: _Known) -> None:
        self.found.append(Access(place.variable, tuple(_index(each, known) for each in place.indexes), mode, node.span))

    def _enter(self, callee: ir.Function | ir.Action, arguments: tuple[ir.Expr, ...], known: _Known) -> None:
        passed = tuple(_index(argument, known) for argument in arguments)
        if (callee, passed) not in self._entered:
            self._entered.add((callee, passed))
            self.visit(callee.body, dict(zip(callee.parameters, passed, strict=True)))

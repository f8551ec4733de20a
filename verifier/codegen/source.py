"""C text as it is being written: the whole file, and one function in it. No word of the game ever gets in."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from verifier.codegen.numbering import NO_VALUE, domain_of, number_of
from verifier.errors import Span
from verifier.model import types as ty
from verifier.model.bounds import item_of
from verifier.model.values import NONE, Value

R = TypeVar("R")

FIRST_TUPLE = 2**62 + 1
"""`TUPLE` in c/values.h."""
_FEW_LINES = 16


def literal(number: int) -> str:
    if number == NO_VALUE:
        return "NONE"
    return str(number) if 0 <= number < 2**31 else f"({number}ll)"


def bit_pattern(bits: int) -> str:
    return f"{bits:#x}ull"


class Source:
    def __init__(self, metered: bool) -> None:
        self.metered = metered
        """Whether the code counts its work."""
        self.parts: list[str] = []
        """Tables and functions, each after all that it uses."""
        self.cells: list[int] = []
        """The constant tuples, with which every heap begins."""
        self.uses_heap = False
        self.margins: dict[tuple[Span, bool], int] = {}
        """For each check whose margin is noted, and for whether that is the upper one, its number."""
        self._names = itertools.count()
        self._tables: dict[str, str] = {}
        self._tuples: dict[tuple[int, ...], int] = {}
        self.places: dict[Span, int] = {}
        """Those at which something can go wrong or work is counted, numbered from 1."""

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self._names)}"

    def fault(self, span: Span, beyond: bool = False) -> int:
        """The `Fault` of c/model.h for something that goes wrong at this place in the file."""
        return 2 * self.place(span) + beyond

    def place(self, span: Span | None) -> int:
        return self.places.setdefault(span, len(self.places) + 1) if span else 0

    def table(self, numbers: Sequence[int]) -> str:
        low, high = min(numbers, default=0), max(numbers, default=0)
        bits = next(bits for bits in (8, 16, 32, 64) if -(2 ** (bits - 1)) <= low and high < 2 ** (bits - 1))
        return self._table(f"int{bits}_t", ",".join(map(literal, numbers or [0])))

    def words(self, words: Sequence[int]) -> str:
        return self._table("Word", ",".join(map(bit_pattern, words)))

    def _table(self, type_: str, entries: str) -> str:
        text = f"static const {type_} {{}}[] = {{{{{entries}}}}};"
        if text not in self._tables:
            self._tables[text] = self.name("t")
            self.parts.append(text.format(self._tables[text]))
        return self._tables[text]

    def constant(self, value: Value, type_: ty.Type) -> int:
        """A value as C holds it: a number, or the handle of a constant tuple."""
        if value is NONE or domain_of(type_):
            return number_of(value, type_)
        match ty.certain(type_):
            case ty.RecordType(fields=fields):
                types = [field for _, field in fields]
            case ty.CollectionType(kind="pile", item=item):
                types = [ty.CollectionType("list", item)] * 2
            case _:
                types = [item_of(type_)] * len(value)
        items = tuple(map(self.constant, value, types))
        if items not in self._tuples:
            self._tuples[items] = FIRST_TUPLE + len(self.cells)
            self.cells += [len(items), *items]
        return self._tuples[items]


def _statements(lines: Sequence[str]) -> int:
    return sum(line.endswith(";") and not line.endswith(":;") for line in lines)


class Draft(NamedTuple, Generic[R]):
    """Lines that are not part of a function yet, and what writing them gave."""

    result: R
    lines: list[str]
    can_fail: bool
    costly: bool

    @property
    def cheap(self) -> bool:
        """Whether they may as well run where they are not needed, which spares the processor a guess."""
        return not self.costly and len(self.lines) <= _FEW_LINES


class Function:
    """Every generated function has the heap as `h`, and a moment as `s`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines: list[str] = []
        self.can_fail = False
        self.catches = False
        """Whether a fault can happen inside a `catching`."""
        self.costly = False
        """Whether it has a loop, a fault, work on the heap, or a write to the state."""
        self.inlined_lines = 0
        """Those that the compiler will copy in from short functions."""
        self.span: Span | None = None
        self._allocations = self._counted_lines = self._counted_before = 0
        self._on_fault = "return fault;"

    def finish(self, head: str, metered: bool = True) -> None:
        spend = self._spend(_statements(self.lines) + self.inlined_lines) if metered else ""
        self.source.parts.append("\n".join([f"{head} {{", "Fault fault;", spend, *self.lines, "}"]))

    def _spend(self, lines: int) -> str:
        """The lines of inner loops have been counted there."""
        own = lines - (self._counted_lines - self._counted_before)
        return f"spend(h, {max(own, 1)}, {self.source.place(self.span)});" if self.source.metered else ""

    @contextlib.contextmanager
    def loop(self, head: str) -> Iterator[None]:
        self.costly, outer, inlined = True, self._counted_before, self.inlined_lines
        with self.block(head):
            at, self._counted_before = len(self.lines), self._counted_lines
            yield
            lines = _statements(self.lines[at:]) + self.inlined_lines - inlined
            self.lines.insert(at, self._spend(lines + 4))
            self._counted_lines, self._counted_before = self._counted_before + lines, outer

    @contextlib.contextmanager
    def at(self, span: Span) -> Iterator[None]:
        """The work of the loops that are written inside is put down to this place in the file."""
        outer, self.span = self.span, span
        try:
            yield
        finally:
            self.span = outer

    def line(self, text: str) -> None:
        self.lines.append(text)

    def let(self, expression: str, type_: str = "int64_t") -> str:
        name = self.source.name("v")
        self.line(f"{type_} {name} = {expression};")
        return name

    def words(self, expressions: Sequence[str]) -> str:
        name = self.source.name("v")
        self.line(f"Word {name}[{len(expressions)}] = {{{', '.join(expressions)}}};")
        return name

    @contextlib.contextmanager
    def block(self, head: str = "") -> Iterator[None]:
        self.line(f"{head} {{")
        yield
        self.line("}")

    def when(self, condition: str) -> contextlib.AbstractContextManager[None]:
        return self.block("" if condition == "1" else f"if ({condition})")

    @contextlib.contextmanager
    def count_to(self, end: object, start: object = 0) -> Iterator[str]:
        """A loop from `start` up to, and without, `end`."""
        name = self.source.name("i")
        with self.loop(f"for (int64_t {name} = {start}; {name} < {end}; {name}++)"):
            yield name

    @contextlib.contextmanager
    def exit_label(self) -> Iterator[str]:
        """Gives a statement that jumps to the end of what is written inside."""
        label = self.source.name("done")
        with self.block():
            yield f"goto {label};"
        self.line(f"{label}:;")

    # ---- The heap

    def allocate(self) -> None:
        self.costly = self.source.uses_heap = True
        self._allocations += 1

    @contextlib.contextmanager
    def temporary(self, wanted: bool = True) -> Iterator[None]:
        """Whatever is put on the heap inside is given back at the end."""
        before, at = self._allocations, len(self.lines)
        yield
        if wanted and self._allocations > before:
            mark = self.source.name("mark")
            self.lines.insert(at, f"size_t {mark} = h->cells.count;")
            self.line(f"h->cells.count = {mark};")

    @property
    def allocates(self) -> bool:
        return self._allocations > 0

    # ---- Faults

    def fail_if(self, condition: str, span: Span, beyond: bool = False) -> None:
        if condition != "0":
            self.line(f"if (SELDOM({condition})) {{ fault = {self.source.fault(span, beyond)}; {self._on_fault} }}")
            self.can_fail = self.costly = True

    def pass_on(self, fault: str) -> None:
        """Fails with a fault that is worked out in play, unless it is 0."""
        self.line(f"if (SELDOM(fault = {fault})) {{ {self._on_fault} }}")
        self.can_fail = self.costly = True

    @contextlib.contextmanager
    def catching(self, statement: str) -> Iterator[None]:
        """A fault inside runs the statement, with its number in `fault`, and skips the rest of what is inside."""
        outer, could_fail, self.can_fail = self._on_fault, self.can_fail, False
        with self.exit_label() as leave:
            self._on_fault = f"{statement} {leave}"
            yield
        self.catches |= self.can_fail
        self._on_fault, self.can_fail = outer, could_fail

    # ---- Writing ahead

    def draft(self, write: Callable[[], R]) -> Draft[R]:
        outer = self.lines, self.can_fail, self.costly
        self.lines, self.can_fail, self.costly = [], False, False
        try:
            return Draft(write(), self.lines, self.can_fail, self.costly)
        finally:
            self.lines, self.can_fail, self.costly = outer

    def add(self, draft: Draft[R]) -> R:
        self.lines += draft.lines
        self.can_fail |= draft.can_fail
        self.costly |= draft.costly
        return draft.result

"""The body of one C function, from statements that hold terms.

Terms form a graph, and C wants an order. Each term is worked out once, in the innermost block that holds all its
uses, and outside any loop on which it does not depend. The options of a choice are such blocks too, where they are
costly enough to be worth a jump. Every term has a value everywhere, so none of this can change a result.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verifier.core.terms import Op, T, Term
from verifier.explore.compiled.spelling import Speller, literal

_WORTH_A_JUMP = 14
"""Operations."""
_DEEPEST = 60


@dataclass(eq=False)
class _Block:
    parent: _Block | None
    depth: int = 0
    counter: Term | None = None
    holds_terms: bool = True
    statements: list[tuple[str, Sequence[T], _Block | None]] = field(default_factory=list)
    cost: int = 0
    lines: list[str] = field(default_factory=list)

    def child(self, counter: Term | None = None) -> _Block:
        return _Block(self, self.depth + 1, counter)

    def around(self, other: _Block) -> _Block:
        """The innermost block that holds both."""
        ours = self
        while ours is not other:
            if ours.depth < other.depth:
                ours, other = other, ours
            assert ours.parent
            ours = ours.parent
        return ours


class Function:
    def __init__(self, speller: Speller, head: str) -> None:
        self._spell = speller
        self._head = head
        self._root = self._block = _Block(None)
        self._homes: dict[Term, _Block] = {}
        self._arms: dict[Term, list[_Block]] = {}
        self._names: dict[Term, str] = {}

    def line(self, text: str, *terms: T) -> None:
        """`text` has a `{n}` for each term."""
        self._block.statements.append((text, terms, None))
        for term in terms:
            self._use(term, self._block)

    @contextlib.contextmanager
    def block(self, head: str, *terms: T, counter: Term | None = None) -> Iterator[None]:
        self.line(head, *terms)
        outer, self._block = self._block, self._block.child(counter)
        outer.statements[-1] = (head, terms, self._block)
        yield
        self._block = outer

    @contextlib.contextmanager
    def alternatives(self) -> Iterator[None]:
        """A block for an `if` and its `else`, between which nothing may stand."""
        with self.block(""):
            self._block.holds_terms = False
            yield

    def loop(self, counter: Term) -> contextlib.AbstractContextManager[None]:
        return self.block("for (int64_t {0} = 0; {0} <= {1}; {0}++)", counter, counter.high, counter=counter)

    def text(self) -> str:
        self._place()
        return "\n".join([f"{self._head} {{", *self._written(self._root), "}"])

    # ---- Where each term is worked out

    def _is_trifle(self, term: Term) -> bool:
        """It is cheaper to write it out at each use than to work it out where it is not needed."""
        operands, text = self._spell(term)
        return (
            text is not None
            and len(operands) < 3
            and all(isinstance(o, int) or not self._spell(o).operands for o in operands)
        )

    def _use(self, term: T, block: _Block) -> None:
        if isinstance(term, Term) and not self._is_trifle(term):
            self._homes[term] = self._homes[term].around(block) if term in self._homes else block

    def _place(self) -> None:
        order, counters = self._inside()
        for term in reversed(order):
            if term not in self._homes:
                continue
            home = outer = self._homes[term]
            while outer.parent and outer.counter not in counters[term]:
                home, outer = outer.parent if outer.counter else home, outer.parent
            home = self._homes[term] = home if home.holds_terms or not home.parent else home.parent
            operands, text = self._spell(term)
            lazy = text is None and home.depth < _DEEPEST
            self._arms[term] = [home.child() if lazy and at else home for at in range(len(operands))]
            for operand, arm in zip(operands, self._arms[term], strict=True):
                self._use(operand, arm)
        for term in order:
            if home_ := self._homes.get(term):
                home_.cost += len(self._arms[term]) + sum(arm.cost for arm in self._arms[term] if arm is not home_)

    def _inside(self) -> tuple[list[Term], dict[Term, frozenset[Term]]]:
        """Every term that is needed, each after its operands, and the parameters on which each depends."""
        seen, waiting = set(self._homes), list(self._homes)
        while waiting:
            for operand in self._spell(waiting.pop()).operands:
                if isinstance(operand, Term) and operand not in seen:
                    seen.add(operand)
                    waiting.append(operand)
        order = sorted(seen, key=lambda term: term.number)
        counters: dict[Term, frozenset[Term]] = {}
        for term in order:
            inner = {counters[operand] for operand in self._spell(term).operands if isinstance(operand, Term)}
            counters[term] = frozenset([term]) if term.op is Op.PARAMETER else frozenset().union(*inner)
        return order, counters

    # ---- Writing

    def _written(self, block: _Block) -> list[str]:
        for text, terms, inner in block.statements:
            line = text.format(*map(self._value, terms)) if terms else text
            block.lines += [f"{line} {{", *self._written(inner), "}"] if inner else [line]
        return block.lines

    def _value(self, term: T) -> str:
        """An expression for the term. What must be worked out first is written where it belongs."""
        if isinstance(term, int):
            return literal(term)
        if term in self._names:
            return self._names[term]
        operands, text = self._spell(term)
        if term not in self._homes:
            assert text is not None
            return text.format(*map(self._value, operands))
        name = f"t{len(self._names)}"
        self._names[term] = name
        if text is not None:
            lines = [f"int64_t {name} = {text.format(*map(self._value, operands))};"]
        elif term.op in (Op.AND, Op.OR):
            lines = self._junction(term, name)
        else:
            lines = self._choice(term, name)
        self._homes[term].lines.extend(lines)
        return name

    def _within(self, term: Term, at: int) -> tuple[list[str], str, int]:
        """The lines of one arm, its value, and its cost."""
        arm, value = self._arms[term][at], self._value(self._spell(term).operands[at])
        return ([], value, 0) if arm is self._homes[term] else (arm.lines, value, arm.cost)

    def _junction(self, term: Term, name: str) -> list[str]:
        arms = sorted((self._within(term, at) for at in range(len(self._arms[term]))), key=lambda arm: arm[2])
        count = max(sum(cost < _WORTH_A_JUMP for _, _, cost in arms), 1)
        sign, undecided = (" & ", name) if term.op is Op.AND else (" | ", f"!{name}")
        lines = [line for own, _, _ in arms[:count] for line in own]
        lines.append(f"int64_t {name} = {sign.join(value for _, value, _ in arms[:count])};")
        for own, value, _ in arms[count:]:
            lines += [f"if ({undecided}) {{", *own, f"{name} = {value};", "}"]
        return lines

    def _choice(self, term: Term, name: str) -> list[str]:
        (_, index, _), *arms = (self._within(term, at) for at in range(len(self._arms[term])))
        values = [value for _, value, _ in arms]
        if sum(cost for _, _, cost in arms) + len(arms) - 2 < _WORTH_A_JUMP:
            lines = [line for own, _, _ in arms for line in own]
            if term.op is Op.IF:
                return [*lines, f"int64_t {name} = {index} ? {values[0]} : {values[1]};"]
            return [*lines, f"int64_t {name} = (int64_t[]){{{', '.join(values)}}}[{index}];"]
        first, second, *rest = ([*own, f"{name} = {value};"] for own, value, _ in arms)
        if term.op is Op.IF:
            return [f"int64_t {name};", f"if ({index}) {{", *first, "} else {", *second, "}"]
        lines = [f"int64_t {name};", f"switch ({index}) {{"]
        for at, own in enumerate((first, second, *rest)):
            lines += [f"case {at}: {{" if at else "default: {", *own, "} break;"]
        return [*lines, "}"]

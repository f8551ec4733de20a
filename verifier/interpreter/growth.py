"""Rules that go round for ever, though no moment comes back: each round adds the same to some `open` counters.

To prove that, one round is played with a `Growing` in each such counter, which stands for its value in all rounds at
once. Whatever is asked of it must have the same answer in all of them, or the proof fails.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from verifier.interpreter.closures import Closures, Thunk
from verifier.interpreter.frame import Frame, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault, check
from verifier.interpreter.rules import RuleGraph, Violation
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import FindingKind
from verifier.model.values import Value

FEWEST_RULES = 12
"""In a row, before a limit is met, for a round to be looked for. As MANY_RULES in c/rules.h."""
_LONGEST_ROUND, _MOST_PROOFS = 64, 8


class _NotAlwaysSo(Exception):
    pass


class Growing:
    """`first + n * gain` in round n. What it has no method for, such as division, raises `TypeError`."""

    def __init__(self, first: int, gain: int) -> None:
        self.first, self.gain = first, gain

    def __add__(self, other: Growing | int) -> Growing | int:
        first, gain = _parts(other)
        return _number(self.first + first, self.gain + gain)

    def __mul__(self, other: Growing | int) -> Growing | int:
        if isinstance(other, Growing):
            raise _NotAlwaysSo
        return _number(self.first * other, self.gain * other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Growing:
        return Growing(-self.first, -self.gain)

    def __sub__(self, other: Growing | int) -> Growing | int:
        return self + -other

    def __rsub__(self, other: int) -> Growing | int:
        return -self + other

    def __lt__(self, other: Growing | int) -> bool:
        return _is_negative(self - other)

    def __le__(self, other: Growing | int) -> bool:
        return _is_negative(self - other - 1)

    def __gt__(self, other: Growing | int) -> bool:
        return not self <= other

    def __ge__(self, other: Growing | int) -> bool:
        return not self < other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Growing | int) and not (self < other or self > other)

    def bit_length(self) -> int:
        """For the limit on products, which is ruleproof's own and no rule of the game."""
        return self.first.bit_length()

    def _refuse(self) -> NoReturn:
        raise _NotAlwaysSo

    __hash__ = __bool__ = _refuse


def _parts(value: Value) -> tuple[Value, int]:
    return (value.first, value.gain) if isinstance(value, Growing) else (value, 0)


def _number(first: int, gain: int) -> Growing | int:
    return Growing(first, gain) if gain else first


def _is_negative(number: Growing | int) -> bool:
    first, gain = _parts(number)
    if gain and (first < 0) != (gain < 0):
        raise _NotAlwaysSo
    return bool(first < 0)


class _WithoutOpenBounds(Closures):
    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        frame.remembers = False

    def _check(self, node: ir.Check) -> Thunk:
        inner, wanted = self.of(node.value), ty.certain(node.type)

        def checked() -> Value:
            value = inner()
            first, gain = _parts(value)
            check(first, node)
            if gain and isinstance(wanted, ty.IntType) and wanted.bounds and not wanted.open:
                raise _NotAlwaysSo
            return value

        return checked if isinstance(wanted, ty.IntType) else super()._check(node)


class _AllRounds(Machine):
    def goes_on_for_ever(self, before: Moment, gains: Sequence[int], rules: Sequence[Instance]) -> bool:
        moment = tuple(Growing(value, gain) if gain else value for value, gain in zip(before, gains, strict=True))
        wanted = [(value + gain, gain) if gain else (value, 0) for value, gain in zip(before, gains, strict=True)]
        try:
            for rule in rules:
                if rule not in self.menu(moment).rules:
                    return False
                moment = self.apply(moment, (rule,))
            return list(map(_parts, moment)) == wanted
        except (_NotAlwaysSo, TypeError, Fault):
            return False


def _gains(before: Moment, after: Moment) -> list[int] | None:
    """None if the two differ in anything but numbers."""
    pairs = list(zip(before, after, strict=True))
    if all(a == b or type(a) is type(b) is int for a, b in pairs):
        return [0 if a == b else b - a for a, b in pairs]
    return None


def endless_round(machine: Machine, start: Moment, limit_met: Violation) -> Violation | None:
    """The rules that follow `start` have met a limit. The round in which they would go on for ever, if that is sure."""
    graph = RuleGraph(machine, start)
    path = graph.path_to(next(reversed(graph.menus)) if limit_met.at == start else limit_met.at)
    moments, rules = [moment for moment, _ in path], [rule for _, rule in path]
    all_rounds = _AllRounds(machine.game, _WithoutOpenBounds)
    # An early round makes a shorter story. A late one is past all that happens only while the counters are low.
    for begins in (range(min(len(path), _LONGEST_ROUND)), range(len(path) - 1, -1, -1)[: 3 * _LONGEST_ROUND]):
        proofs = 0
        for at in begins:
            for length in range(1, min(_LONGEST_ROUND, (len(path) - 1 - at) // 2) + 1):
                round_ = rules[at : at + length]
                gains = round_ == rules[at + length : at + 2 * length] and _gains(moments[at], moments[at + length])
                if gains and proofs < _MOST_PROOFS and gains == _gains(moments[at + length], moments[at + 2 * length]):
                    proofs += 1
                    if all_rounds.goes_on_for_ever(moments[at], gains, round_):
                        steps = tuple({rule.step: None for rule in round_})
                        return Violation(
                            FindingKind.ENDLESS, moments[at], steps, tuple(round_), grown=moments[at + length]
                        )
                    break
    return None

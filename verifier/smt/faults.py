"""Where and when working something out fails."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verifier.errors import Span
from verifier.smt.maker import Terms
from verifier.smt.terms import T


class Fault(NamedTuple):
    """Of several, in order, the first whose condition holds is the one that happens. The later ones then mean nothing.

    `span` is the one that the interpreter reports. If `beyond`, only an `open` bound is passed.
    """

    when: T
    span: Span
    beyond: bool


Faults = Sequence[Fault]


def fails(terms: Terms, faults: Iterable[Fault]) -> T:
    return terms.any(fault.when for fault in faults)


def only_if(terms: Terms, condition: T, faults: Iterable[Fault]) -> list[Fault]:
    guarded = (fault._replace(when=terms.and_(condition, fault.when)) for fault in faults)
    return [fault for fault in guarded if fault.when != 0]


def merged(terms: Terms, faults: Iterable[Fault]) -> tuple[Fault, ...]:
    """The same, with neighbours at one place made into one."""
    runs: list[list[Fault]] = []
    for fault in faults:
        if runs and runs[-1][0][1:] == fault[1:]:
            runs[-1].append(fault)
        elif fault.when != 0:
            runs.append([fault])
    return tuple(run[0]._replace(when=fails(terms, run)) for run in runs)


def exclusive(terms: Terms, faults: Iterable[Fault]) -> list[Fault]:
    """The same, with conditions of which at most one holds, so that their order no longer matters."""
    earlier: T = 0
    found = []
    for fault in faults:
        found += only_if(terms, terms.not_(earlier), [fault])
        earlier = terms.or_(earlier, fault.when)
    return found


def ends_with(terms: Terms, faults: Faults, beyond: bool) -> T:
    """Whether the fault that happens is of this kind."""
    if all(fault.beyond == beyond for fault in faults):
        return fails(terms, faults)
    return fails(terms, (fault for fault in exclusive(terms, faults) if fault.beyond == beyond))

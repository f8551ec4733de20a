"""Every invariant that the prover accepts, held against every moment that search has met.

A game has a handful of checks, but its proofs rest on many more invariants. So this sees a false step of an argument
even where the verdict happens to be right.
"""

from contextlib import contextmanager
from unittest import mock

import numpy as np

from verifier.explore.monitor import Monitor
from verifier.prove.prover import Prover
from verifier.smt.evaluate import BatchEvaluator
from verifier.smt.state import PHASE
from verifier.smt.terms import is_exact


@contextmanager
def moments_met():
    """Gives a set that gets the moments that are met inside this block, also those between two rules."""
    moments, position, between = set(), Monitor.position, Monitor.between

    def at_a_position(monitor, trace, menu):
        moments.add(trace.moment)
        return position(monitor, trace, menu)

    def between_positions(monitor, parent, choice, settled):
        moments.update(moment for moment, _ in settled.passed)
        return between(monitor, parent, choice, settled)

    with mock.patch.multiple(Monitor, position=at_a_position, between=between_positions):
        yield moments


@contextmanager
def provers_made():
    """Gives a list that gets the provers that are made inside this block."""
    provers, begin = [], Prover.__init__

    def noted(prover, *arguments):
        begin(prover, *arguments)
        provers.append(prover)

    with mock.patch.object(Prover, "__init__", noted):
        yield provers


def confirm_invariants(prover, moments):
    """Asserts that they hold, with those that count as known. Gives the number of those that needed a proof."""
    if "induction" not in vars(prover) or not moments:
        return 0
    ledger, system = prover.induction.ledger, prover.system
    rows = np.array([prover._walks.slots.of(moment) for moment in moments], np.int64)
    everywhere, slots = BatchEvaluator(rows), system.program.slots
    outside = ((rows < [slot.low for slot in slots]) | (rows > [slot.high for slot in slots])).any(axis=0)
    assert not outside.any(), f"the bounds of {slots[outside.argmax()].name} are wrongly proved"
    for known in (*ledger.sizes, *ledger.piece_totals, *ledger.piece_counts, *ledger.sort_counts):
        assert everywhere.holds(known.term).all(), f"it is wrongly proved that {known.words}"
    exact = [invariant for invariant in ledger.proved if is_exact(invariant.term)]
    for location, term in exact:
        if not everywhere.holds(term)[rows[:, PHASE] == location].all():
            fact = prover.induction.pools[location].facts.get(term)
            raise AssertionError(f"in {system.name(location)}, this is wrongly proved: {fact and fact.guess.words}")
    return len(exact)

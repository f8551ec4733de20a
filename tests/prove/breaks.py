"""Ways to break the parts of the prover that a proof has to trust, so as to see that the tests notice."""

from collections import Counter
from dataclasses import replace
from unittest import mock

from verifier.kernel import by_form
from verifier.prove import hazards, leaks
from verifier.prove.ledger import Ledger
from verifier.prove.rankings import Aim
from verifier.prove.sat_solver import SatSolver
from verifier.smt import closures, construction, state, unknowns
from verifier.smt.assuming import Assuming
from verifier.smt.changes import StepChange
from verifier.smt.clauses import Clauses
from verifier.smt.containers import Collections
from verifier.smt.expressions import Expressions
from verifier.smt.layout import Form
from verifier.smt.lower import Program
from verifier.smt.shapes import Bag
from verifier.smt.statements import Statements


def assumes_the_opposite(start):
    return lambda self, terms, condition: start(self, terms, terms.not_(condition))


def forgets_the_checks(effect):
    return lambda self, step: replace(
        whole := effect(self, step), checks=[whole.checks[0]._replace(when=0)] if whole.checks else ()
    )


def stores_the_old_size(self, node):
    value = self.of(node.value)
    return replace(value, size=self.of(node.place).size) if node.change == "+=" and isinstance(value, Bag) else value


def keeps_its_size(add):
    return lambda self, whole, *rest: replace(add(self, whole, *rest), size=whole.size)


def is_never_least(self, whole, _):
    return self._terms.not_(closures._members(self._terms, whole)[2])


def blank_value(terms, type_, inputs):
    form = Form(type_, ())
    return form.read(terms, form.blank)


def leaves_out_always_possible(of_property):
    return lambda system, claim, *rest: [] if claim.kind == "always possible" else of_property(system, claim, *rest)


BREAKS = {
    "choices for the players": (Aim, "is_choice", lambda *_: True),
    "no step against a rank": (Aim, "against", lambda *_: iter(())),
    "a stage for one seat": (Aim, "_seats_in", lambda aim, _: {aim.system.program.pointers[-1].data: 1}),
    "an identical twin": (leaks, "_twin", lambda system, *_: (system.given({}), 1)),
    "no step against an invariant": (Ledger, "step_checks", lambda *_: iter(())),
    "no change of a sum": (StepChange, "_change", lambda *_: 0),
    "the size after adding": (Collections, "_add", keeps_its_size(Collections._add)),
    "the size of unique pieces": (Statements, "_stored_value", stores_the_old_size),
    "the box in the sums": (construction, "Counter", lambda pieces: Counter(set(pieces))),
    "the box in the slots": (state, "Counter", lambda pieces: Counter(set(pieces))),
    "a walk that stays": (Expressions, "_walk", lambda self, node, first, rounds: (first,)),
    "a group that is too small": (closures.Closures, "_is_least", is_never_least),
    "the other branch": (Assuming, "__init__", assumes_the_opposite(Assuming.__init__)),
    "no check of a step": (Program, "effect", forgets_the_checks(Program.effect)),
    "sums as clauses": (Clauses, "_added", lambda self, a, b: a),
    "empty cores": (SatSolver, "core", lambda self: self.fixed),
    "one value for an unknown": (unknowns, "any_value", blank_value),
    "no room by form": (by_form, "might_show", lambda *_: False),
    "no way to be asked": (Program, "comes_to", lambda *_: 0),
    "always true at once": (hazards, "of_property", leaves_out_always_possible(hazards.of_property)),
}


def broken(name):
    """Inside this block, that part is wrong."""
    return mock.patch.object(*BREAKS[name])

"""Spacer, Z3's own search for invariants. What it finds becomes one more guess, to be proved like any other."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from typing import Any

import z3

from verifier.kernel import Unsupported
from verifier.prove.hazards import Hazard
from verifier.prove.solver import Solver
from verifier.prove.system import System
from verifier.smt.budget import SECOND
from verifier.smt.maker import Terms
from verifier.smt.smtlib import name_of, sort_of
from verifier.smt.state import PHASE
from verifier.smt.terms import T, Term, high, is_exact, low

MOST_SLOTS = 80
_LIMIT = 3 * SECOND // 2


def invariants(system: System, solver: Solver, hazards: Sequence[Hazard]) -> dict[int, list[T]] | None:
    """For each location, statements that together rule the hazards out."""
    terms, state = system.terms, system.program.state
    free = {
        location: [slot for slot, term in enumerate(state) if isinstance(term, Term) and slot not in fixed]
        for location, fixed in system.fixed.items()
    }
    if max(map(len, free.values())) > MOST_SLOTS or not all(is_exact(hazard.when) for hazard in hazards):
        return None
    names = {location: f"at{location + 1}" for location in system.locations}

    def clause(source: int | None, condition: T, head: str, arguments: Sequence[T]) -> str:
        unknowns = [terms.parameter(low(argument) - 1, high(argument)) for argument in arguments]
        now = [state[slot] for slot in free[source]] if source is not None else []
        formula = solver.smtlib.formula(terms.all([condition, *map(terms.equal, unknowns, arguments)]))
        given = [name_of(term) for term in now if isinstance(term, Term)]
        bound = " ".join(f"({name} {sort_of(name)})" for name in dict.fromkeys([*formula.constants, *given, "unused"]))
        premise = "true" if source is None else _applied(names[source], given)
        conclusion = _applied(head, [name_of(term) for term in unknowns if isinstance(term, Term)])
        return f"(assert (forall ({bound}) (=> (and {premise} {formula.text}) {conclusion})))" if condition != 0 else ""

    lines = [f"(declare-fun {names[location]} ({' Int' * len(slots)}) Bool)" for location, slots in free.items()]
    first = system.start[PHASE]
    lines.append(clause(None, 1, names[first], [system.start[slot] for slot in free[first]]))
    for transition in (each for own in system.transitions.values() for each in own):
        for location, arrives in transition.targets.items():
            after = [transition.after.get(slot, state[slot]) for slot in free[location]]
            lines.append(clause(transition.phase, terms.and_(transition.guard, arrives), names[location], after))
    lines += [clause(hazard.location, hazard.when, "false", []) for hazard in hazards]

    model = solver.horn("\n".join(lines), _LIMIT)
    if not model:
        return None
    found, context = {}, z3.Context()
    for location, slots in free.items():
        unknowns = [f"s{slot}" for slot in slots]
        declarations = "".join(f"(declare-const {name} Int)" for name in unknowns)
        # A predicate that the model leaves out plays no part, and one with a quantifier is of no use.
        with contextlib.suppress(z3.Z3Exception, Unsupported):
            (meaning,) = z3.parse_smt2_string(
                f"{model}{declarations}(assert {_applied(names[location], unknowns)})", ctx=context
            )
            found[location] = system.terms.parts(_term(terms, state, meaning))
    return found


def _applied(name: str, arguments: Sequence[str]) -> str:
    return f"({name} {' '.join(arguments)})" if arguments else name


def _term(terms: Terms, state: Sequence[T], expr: Any) -> T:
    if z3.is_int_value(expr):
        return int(expr.as_long())
    if not z3.is_app(expr):
        raise Unsupported("an invariant has a quantifier")
    name, args = expr.decl().name(), [_term(terms, state, child) for child in expr.children()]
    match name, args:
        case (("true" | "false"), []):
            return int(name == "true")
        case _, [] if re.fullmatch(r"s\d+", name):
            return state[int(name[1:])]
        case (("and" | "or" | "+"), _):
            return {"and": terms.all, "or": terms.any, "+": terms.sum}[name](args)
        case "not", [a]:
            return terms.not_(a)
        case "-", [a]:
            return terms.subtract(0, a)
        case "if", [a, b, c]:
            return terms.if_(a, b, c)
        case ((">=" | ">"), [a, b]):
            return terms.at_most(b, a) if name == ">=" else terms.less(b, a)
        case (("mod" | "div"), [a, int(b)]) if b > 0:
            return terms.remainder(a, b) if name == "mod" else terms.divide(a, b)
        case (("<=" | "<" | "=" | "=>" | "*" | "-"), [a, b]):
            tests = {"<=": terms.at_most, "<": terms.less, "=": terms.equal, "=>": terms.implies}
            return (tests | {"*": terms.multiply, "-": terms.subtract})[name](a, b)
    raise Unsupported(f"an invariant uses `{name}`")

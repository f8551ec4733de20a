"""Guesses that the game has not been won yet: what a step tests for before it ends the game is true of nobody."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from verifier.kernel import Unsupported
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import System
from verifier.smt.terms import slots_in
from verifier.smt.unknowns import free_locals

_MOST_CONDITIONS = 4


def not_yet_won(system: System) -> Iterator[Guess]:
    terms, program = system.terms, system.program
    for condition in _tests_before_an_end(system)[:_MOST_CONDITIONS]:
        with contextlib.suppress(Unsupported):
            parts = []
            for seat in range(1, system.game.players + 1):
                holds = program.read(condition, dict.fromkeys(free_locals(condition), seat)).value
                turns = {at: seat for at in slots_in([holds]) if _names_the_mover(system, at)}
                parts.append(terms.not_(system.given(turns)(holds)))
            words = f"for no player is it so that {' '.join(condition.span.text.split())}"
            yield Guess(list(dict.fromkeys(parts)), words, Tier.LAW)


def _names_the_mover(system: System, slot: int) -> bool:
    program = system.program
    is_alone = any(term.data == slot for term in program.pointers)
    return is_alone and ty.is_seat(program.slots[slot].type)


def _tests_before_an_end(system: System) -> list[ir.Expr]:
    """Those that go by the table and by one player alone."""
    nodes = (node for phase in system.game.phases for step in phase.steps for node in effects.with_actions(step.body))
    ending = (n for n in nodes if isinstance(n, ir.Branch) and any(isinstance(each, ir.End) for each in n.then))
    return [
        condition
        for condition in {node.condition.span: node.condition for node in ending}.values()
        if len(own := free_locals(condition)) <= 1 and all(ty.is_seat(local.type) for local in own)
        if any(isinstance(read, ir.Variable) and read.indexes for read in effects.reads(condition))
    ]

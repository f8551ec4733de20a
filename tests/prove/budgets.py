"""Smaller budgets than the real ones, for tests that would otherwise spend theirs on failing."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from verifier.smt.budget import Budget


@contextmanager
def budgets(moments=300, scale=0.04, plays=True, spacer=0):
    """So many `moments` are sampled, all by the interpreter."""
    changes = {
        "prove.prover.FIRST_STEPS": min(moments, 300),
        "prove.prover.STEPS": moments,
        "prove.prover._SPACER_TRIES": spacer,
        "checks.proving.Proving._compiled": lambda _: None,
        "checks.proving.Budget": lambda own, deadline: Budget(own * scale, deadline),
    }
    changes |= {} if plays else {"prove.prover.Prover.seek": lambda *_: None}
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(mock.patch(f"verifier.{name}", value))
        yield

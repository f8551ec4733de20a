"""Smaller budgets than the real ones, for tests that would otherwise spend theirs on failing."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from verifier.smt.budget import Budget


@contextmanager
def budgets(moments=1_500, scale=0.15, plays=True, spacer=0):
    changes = {
        "prove.samples.MOMENTS": moments,
        "prove.prover._SPACER_TRIES": spacer,
        "checks.proving.Budget": lambda own, deadline: Budget(own * scale, deadline),
    }
    changes |= {} if plays else {"prove.prover.Prover.seek": lambda *_: None}
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(mock.patch(f"verifier.{name}", value))
        yield

"""Smaller budgets than the real ones, for tests that would otherwise spend theirs on failing."""

from contextlib import ExitStack, contextmanager
from unittest import mock


@contextmanager
def budgets(moments=1_500, claim=6_000_000, trap=6_000_000, play=600_000, spacer=0):
    changes = {
        "samples.MOMENTS": moments,
        "prover.CLAIM_BUDGET": claim,
        "prover.GLANCE_BUDGET": claim // 4,
        "prover.TRAP_BUDGET": trap,
        "prover.PLAY_BUDGET": play,
        "prover._SPACER_TRIES": spacer,
    }
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(mock.patch(f"verifier.prove.{name}", value))
        yield

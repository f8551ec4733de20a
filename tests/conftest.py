import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from verifier.checks import budgets

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

os.environ["RULEPROOF_TRACEBACK"] = "1"

# Otherwise each command that a test starts would compile all of ruleproof's Python anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A shell starts a background job with Ctrl-C ignored, and every command that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def brief_play(request, monkeypatch):
    """Guided play would use its whole budget on each game that is left undecided. Slow tests get all of it."""
    if not request.node.get_closest_marker("slow"):
        brief = {"for_first_guiding": 2_000_000, "for_long_guiding": 4_000_000, "for_targets": 1_000_000}
        monkeypatch.setattr(budgets, "COMPILED", budgets.COMPILED._replace(**brief))
        briefer = {name: work // 8 for name, work in brief.items()}
        monkeypatch.setattr(budgets, "INTERPRETED", budgets.INTERPRETED._replace(**briefer))

"""ruleproof: a language and verifier for the rules of tabletop games.

The names in `__all__` are the public API. Every module below this one is private.

They are imported when one is first used, so that the command can handle Ctrl-C before the slow part of its start.
"""

# ruff: noqa: F403, F405
import importlib

from verifier.version import __version__

__all__ = [
    "Answer",
    "Answers",
    "Compared",
    "Counts",
    "Figure",
    "Game",
    "InternalError",
    "Interrupted",
    "Likeness",
    "Location",
    "NoOdds",
    "Odds",
    "Position",
    "Problem",
    "Report",
    "Result",
    "RuleproofError",
    "RulesError",
    "Verdict",
    "__version__",
    "check",
    "diff",
    "explore",
    "load",
    "odds",
    "questions",
    "replay",
]

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` takes time to import.
if TYPE_CHECKING:
    from verifier.api.public import *
else:
    # Two packages have the names of public functions. The first import of each binds its name here, and no later one.
    for _name in ("explore", "odds"):
        importlib.import_module(f"{__name__}.{_name}")
        del globals()[_name]

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("verifier.api.public"), name)

    def __dir__() -> list[str]:
        return sorted({*__all__, *globals()})

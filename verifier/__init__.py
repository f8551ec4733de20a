"""ruleproof: a language and verifier for the rules of tabletop games.

The names in `__all__` are the public API. Every module below this one is private.

Each is imported when it is first used, so a program waits only for what it needs.
"""

# ruff: noqa: F403
import importlib

from verifier.version import __version__ as __version__

_MODULES = {
    "api.checking": "check",
    "api.comparing": "diff questions",
    "api.exploring": "explore",
    "api.loading": "load",
    "api.odds": "odds",
    "api.playing": "replay",
    "errors": "InternalError Problem RuleproofError RulesError",
    "explore.search": "Counts",
    "model.game": "Game",
    "odds.results": "Figure NoOdds Odds",
    "results.comparisons": "Answer Answers Compared Likeness",
    "results.places": "Location",
    "results.positions": "Position",
    "results.verdicts": "Interrupted Report Result Verdict",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` takes time to import.
if TYPE_CHECKING:
    from verifier.api.public import *
else:
    __all__ = sorted(["__version__", *_HOMES])

    # Two packages have the names of public functions. The first import of each binds its name here, and no later one.
    for _name in ("explore", "odds"):
        importlib.import_module(f"{__name__}.{_name}")
        del globals()[_name]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*__all__, *globals()})

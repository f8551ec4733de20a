"""Trying what stays undecided with lower settings, at which a short search covers the whole game."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verifier.checks.effort import Effort
from verifier.checks.size import Checked, check_size
from verifier.errors import RulesError
from verifier.explore.search import Progress
from verifier.loading.rules import Loaded, Variant
from verifier.model import types as ty
from verifier.results.facts import NotSeen, Unproved
from verifier.results.verdicts import Result, Verdict
from verifier.syntax import tree as t

_MOST_TRIES = 4


def with_smaller_settings(checked: Checked, loaded: Loaded, effort: Effort, progress: Progress | None) -> Checked:
    """Notes with each undecided check the highest settings at which it is proved. That changes no verdict."""
    is_wanted = len(loaded.variants) == 1 and effort.engine == "auto" and not (effort.seconds or effort.max_positions)
    is_clean = not checked.interrupted and all(each.verdict is not Verdict.FAILED for each in checked.results)
    if not (is_wanted and is_clean and any(map(_is_too_large, checked.results))):
        return checked
    results = checked.results
    for settings, variant in _smaller(loaded):
        small = check_size(variant, replace(effort, engine="search", only_nearest=True, smt=None), progress)
        if small.interrupted or not small.coverage.complete:
            return replace(checked, results=results, interrupted=small.interrupted)
        proved = {(each.check, each.name) for each in small.results if each.verdict is Verdict.PROVED}
        results = tuple(_noted(each, settings) if (each.check, each.name) in proved else each for each in results)
    return replace(checked, results=results)


def _is_too_large(result: Result) -> bool:
    return isinstance(result.fact, NotSeen) and isinstance(result.fact.obstacle, Unproved)


def _noted(result: Result, settings: dict[str, str]) -> Result:
    if isinstance(result.fact, NotSeen):
        return replace(result, fact=result.fact._replace(proved_with=tuple(settings.items())))
    return result


def _smaller(loaded: Loaded) -> Iterator[tuple[dict[str, str], Variant]]:
    """Every number at its lowest, and then each one higher. The players stay as they are."""
    (own,) = loaded.variants
    ranges = {
        each.name: range(each.type.bounds[0], each.value + 1)
        for each in own.game.settings[1:]
        if isinstance(each.type, ty.IntType) and each.type.bounds
    }
    for at in range(_MOST_TRIES):
        if settings := {name: str(values[at]) for name, values in ranges.items() if at < len(values) - 1}:
            request = replace(own.request, settings={**own.request.settings, **settings})
            try:
                yield settings, loaded.rules.load(request, leaving_out=(t.Example,)).variants[0]
            except RulesError:
                continue  # The game's `require` lines may rule these out.

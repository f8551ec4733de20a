"""Whether an edit has changed a game."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.compare.likeness import Budget, compare
from verifier.compare.versions import CommonSize, GameCache, Version, common_sizes
from verifier.errors import RulesError
from verifier.explore.search import Progress
from verifier.loading.rules import Request, Rules
from verifier.loading.several import own_request
from verifier.model import sizes
from verifier.results.comparisons import Compared
from verifier.syntax import tree as t
from verifier.system import memory
from verifier.system.memory import collector_paused


def diff(
    old: Rules, new: Rules, names: Sequence[str], request: Request, budget: Budget, progress: Progress | None
) -> Compared:
    """Each keeps its own defaults. A declared size only says where to look, so both get its settings from one file."""
    files = (old, new)
    versions = [
        Version(name, rules, own_request(request, rules, files).choices)
        for name, rules in zip(names, files, strict=True)
    ]
    for version in versions:
        with mistakes_of(version.name, version.rules is old and old.source.path == new.source.path):
            version.rules.load(Request(sizes.DEFAULT, {}, version.choices))
    before, after = (version.rules.outline(version.choices) for version in versions)
    declared = [{size.name.text for size in outline.all(t.Size)} for outline in (before, after)]
    settings = [{"players", *(setting.name.text for setting in o.all(t.Setting))} for o in (before, after)]

    def asked(side: int) -> list[CommonSize]:
        """Those of one file. What the call names may be in the other only."""
        if request.size in declared[1 - side] - declared[side]:
            return []
        own = {k: v for k, v in request.settings.items() if k in settings[side] or k not in settings[1 - side]}
        size_name = request.size or (sizes.DEFAULT if request.settings else sizes.ALL)
        outline, other = (after, before) if side else (before, after)
        wanted = Request(size_name, own, versions[side].choices)
        with mistakes_of(versions[side].name, not side and old.source.path == new.source.path):
            versions[side].rules.load(wanted)
        found = common_sizes(outline, wanted, other)
        return [replace(size, values={**request.settings, **size.values}) for size in found]

    earlier = asked(0)
    compared_at = list(_with_lost_settings(asked(1), earlier, settings[0] - settings[1]))
    compared_at += [size for size in earlier if size.name not in {each.name for each in compared_at}]
    cache = GameCache()
    with collector_paused(), memory.monitored(None):
        return compare(cache, versions, cache.in_order(versions[0], compared_at), budget, progress)


def _with_lost_settings(
    newer: Sequence[CommonSize], older: Sequence[CommonSize], lost: set[str]
) -> Iterator[CommonSize]:
    """A setting that the newer file lacks, or has renamed, keeps the values that the older gives it at each size."""
    for size_name in dict.fromkeys(size.name for size in newer):
        own, theirs = ([size for size in each if size.name == size_name] for each in (newer, older))
        for at, size in enumerate(own):
            values = theirs[at if len(own) == len(theirs) else 0].values if theirs else {}
            yield replace(size, values={name: values[name] for name in values if name in lost} | dict(size.values))


@contextlib.contextmanager
def mistakes_of(name: str, needs_naming: bool = True) -> Iterator[None]:
    """Says which version a mistake is in, where its place alone would point at the other."""
    try:
        yield
    except RulesError as error:
        if not needs_naming:
            raise
        raise RulesError(*(replace(each, message=f"in `{name}`, {each.message}") for each in error.problems)) from None

"""Whether an edit has changed a game."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.checks.comparing import Budget, compare
from verifier.checks.differences import Compared
from verifier.checks.ladder import Rung, Version, Workshop, rungs
from verifier.checks.loading import Request, Rules
from verifier.checks.run import own_request
from verifier.checks.size import collector_paused
from verifier.errors import RulesError
from verifier.explore.search import Progress
from verifier.model import sizes
from verifier.syntax import tree as t
from verifier.system import memory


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

    def asked(side: int) -> list[Rung]:
        """Those of one file. What the call names may be in the other only."""
        if request.size in declared[1 - side] - declared[side]:
            return []
        own = {k: v for k, v in request.settings.items() if k in settings[side] or k not in settings[1 - side]}
        size = request.size or (sizes.DEFAULT if request.settings else sizes.ALL)
        outline, other = (after, before) if side else (before, after)
        wanted = Request(size, own, versions[side].choices)
        with mistakes_of(versions[side].name, not side and old.source.path == new.source.path):
            versions[side].rules.load(wanted)
        found = rungs(outline, wanted, other)
        return [replace(rung, values={**request.settings, **rung.values}) for rung in found]

    earlier = asked(0)
    ladder = list(_with_lost_settings(asked(1), earlier, settings[0] - settings[1]))
    ladder += [rung for rung in earlier if rung.size not in {each.size for each in ladder}]
    workshop = Workshop()
    with collector_paused(), memory.monitored(None):
        return compare(workshop, versions, workshop.in_order(versions[0], ladder), budget, progress)


def _with_lost_settings(newer: Sequence[Rung], older: Sequence[Rung], lost: set[str]) -> Iterator[Rung]:
    """A setting that the newer file lacks, or has renamed, keeps the values that the older gives it at each size."""
    for size in dict.fromkeys(rung.size for rung in newer):
        own, theirs = ([rung for rung in each if rung.size == size] for each in (newer, older))
        for at, rung in enumerate(own):
            values = theirs[at if len(own) == len(theirs) else 0].values if theirs else {}
            yield replace(rung, values={name: values[name] for name in values if name in lost} | dict(rung.values))


@contextlib.contextmanager
def mistakes_of(name: str, needs_naming: bool = True) -> Iterator[None]:
    """Says which version a mistake is in, where its place alone would point at the other."""
    try:
        yield
    except RulesError as error:
        if not needs_naming:
            raise
        raise RulesError(*(replace(each, message=f"in `{name}`, {each.message}") for each in error.problems)) from None

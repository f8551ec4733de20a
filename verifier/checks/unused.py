"""What no play reaches. It has one verdict for all the sizes that were checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from verifier.checks.exploration import Exploration
from verifier.checks.judge import Judge
from verifier.checks.z3_results import Key, Z3Results, reached_by
from verifier.errors import Span
from verifier.loading.rules import Variant
from verifier.model.game import Accept, FindingKind, Game
from verifier.model.ir import Notes
from verifier.model.sizes import ALL, DEFAULT
from verifier.results.extents import Sizes
from verifier.results.facts import Part, Shortage, Unused
from verifier.results.narration import quote_as_written
from verifier.results.places import Location
from verifier.results.verdicts import Engine, Result, Verdict, blank_result
from verifier.syntax import tree as t


@dataclass(frozen=True)
class Usage:
    """What the plays of one size have reached, by engine, and what Z3 has shown that none does."""

    reached: Mapping[Key, Engine]
    unreachable: frozenset[Key]
    complete: bool
    decided: frozenset[FindingKind]
    stopped: bool
    z3_shortages: frozenset[Shortage]


def usage(exploration: Exploration, z3_results: Z3Results, judge: Judge) -> Usage:
    monitors = z3_results.all_monitors(exploration)
    reached = {key: by for monitor, by in monitors[::-1] for key in reached_by(monitor)}
    reached |= {_key(accept): Engine.SEARCH for accept in judge.used_accepts}
    unreachable = frozenset(key for key in z3_results.given if z3_results.proof(key))
    stopped, shortages = judge.some_plays_stop, frozenset(z3_results.shortages)
    return Usage(reached, unreachable, judge.complete, frozenset(judge.decided), stopped, shortages)


def _key(accept: Accept) -> Key:
    return ("accept", str(accept.span))


@dataclass(frozen=True)
class _Item:
    key: Key
    span: Span
    notes: Notes
    sites: frozenset[str]


def _items(game: Game, reached: frozenset[Key]) -> Iterator[_Item]:
    """All that should be reached. The steps of a phase that is not are passed over."""
    homes: defaultdict[str, set[str]] = defaultdict(set)
    for phase in game.phases:
        for step in phase.steps:
            homes[step.label] |= {*phase.head.sites, step.label, f"{phase.head.name}.{step.name}"}
    for phase in game.phases:
        name, within = phase.head.name, phase.head.within
        if not within:
            yield _Item(("phase", name), phase.head.span, phase.notes, frozenset({name}))
        for step in phase.steps if within or ("phase", name) in reached else ():
            if not step.implied:
                yield _Item(("step", step.label), step.span, step.notes, frozenset(homes[step.label]))
    for claim in game.properties:
        if claim.scopes:
            yield _Item(("scope", claim.name), claim.span, claim.notes, frozenset({claim.name}))


def _items_of_all(variants: Sequence[Variant], reached: frozenset[Key]) -> dict[Key, _Item]:
    """A size may have steps that another lacks, such as those in the text of a card."""
    found: dict[Key, _Item] = {}
    for item in (item for variant in variants for item in _items(variant.game, reached)):
        first = found.setdefault(item.key, item)
        found[item.key] = replace(first, sites=first.sites | item.sites)
    return found


def judge_unused(variants: Sequence[Variant], usages: Sequence[Usage]) -> Iterator[Result]:
    """`usages` is shorter than `variants` if the check was interrupted."""
    game = variants[0].game
    engines = list(Engine)
    first = {key: by for by in engines[::-1] for each in usages for key, own in each.reached.items() if own is by}
    reached = frozenset(first)
    all_run = len(usages) == len(variants)
    complete = all_run and all(each.complete for each in usages)
    needed = _items_of_all(variants, reached)
    missing = [item for key, item in needed.items() if key not in reached]

    parts = [{item.key for item in _items(variant.game, reached)} for variant in variants]
    in_reach = [own - each.unreachable for own, each in zip(parts, usages, strict=False) if not each.complete]
    sure = [item for item in missing if all_run and not any(item.key in own for own in in_reach)]
    engines_needed = [first[key] for key in needed.keys() & reached]
    if sure and not complete:
        engines_needed.append(Engine.Z3)
    blank = blank_result(variants[0], FindingKind.UNUSED.value, Sizes(len(usages), complete))
    blank = replace(blank, by=max(engines_needed, key=engines.index, default=Engine.SEARCH))
    if len(variants) > 1:
        blank = replace(blank, size=ALL, settings={})

    def result(verdict: Verdict, items: Sequence[_Item], lines: Sequence[Accept], certain: bool) -> Result:
        fact = Unused(
            parts=tuple(Part(*item.key) for item in items),
            accepts=tuple(accept.span.text for accept in lines),
            certain=certain,
            sizes_left_out=left_out if lines and not certain else (),
            some_plays_stop=any(each.stopped for each in usages),
            shortages=frozenset(shortage for each in usages for shortage in each.z3_shortages),
        )
        where = (*(Location.of(item.span) for item in items), *(Location.of(accept.span) for accept in lines))
        steps = tuple(part.name for part in fact.parts if part.kind == "step")
        quotes = tuple(quote_as_written(item.key[1], item.notes) for item in items)
        return replace(blank, verdict=verdict, fact=fact, where=where, steps=steps, quotes=quotes)

    accepts = [accept for accept in game.accepts if accept.kind is FindingKind.UNUSED]
    excuses = {item: [accept for accept in accepts if accept.sites <= item.sites] for item in missing}
    used = reached | {_key(accept) for matching in excuses.values() for accept in matching}
    idle = [accept for accept in game.accepts if _key(accept) not in used]
    # A phase that no play has reached so far may yet be, and then its steps count.
    in_doubt = frozenset(item.key for item in missing if item.key[0] == "phase" and item not in sure)
    hidden = [item for key, item in _items_of_all(variants, reached | in_doubt).items() if key not in reached]
    needless = [accept for accept in accepts if not any(accept.sites <= item.sites for item in hidden)]
    # An `accept` may be meant for a size that this call has not asked for.
    declared = [DEFAULT, *(size.name.text for size in game.manual.outline.all(t.Size))]
    left_out = tuple(name for name in declared if all(variant.game.size != name for variant in variants))
    is_changed = any(variant.game.size == DEFAULT and variant.request.settings for variant in variants)
    left_out = (DEFAULT, *left_out) if is_changed else left_out
    is_settled = all_run and not left_out
    stale = [a for a in idle if a in needless or (is_settled and all(a.kind in each.decided for each in usages))]
    unexcused = [item for item in missing if not excuses[item]]
    excused = [item for item in missing if excuses[item]]
    failing = [item for item in unexcused if item in sure]

    if excused:
        accepted = result(Verdict.ACCEPTED, excused, (), certain=set(excused) <= set(sure))
        yield replace(accepted, accepted_because=excuses[excused[0]][0].reason)
    if failing or stale:
        yield result(Verdict.FAILED, failing, stale, certain=True)
    elif unexcused or idle:
        yield result(Verdict.UNDECIDED, unexcused, idle, certain=False)
    elif not excused:
        yield replace(blank, verdict=Verdict.PROVED)

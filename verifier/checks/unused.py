"""What no play reaches. It has one verdict for all the sizes that were checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from verifier.checks.exploration import Exploration
from verifier.checks.judge import AFTER_STOPS, Judge
from verifier.checks.z3_results import Key, Z3Results, reached_by, shortage_note
from verifier.errors import Span, counted, listed
from verifier.loading.rules import Variant
from verifier.model.game import Accept, FindingKind, Game
from verifier.results.verdicts import Engine, Location, Result, Shortage, Story, Verdict, blank_result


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
    stops = any(finding.trouble.stops for monitor, _ in monitors for finding in monitor.findings.values())
    stopped, shortages = exploration.stopped or stops, frozenset(z3_results.shortages)
    return Usage(reached, unreachable, judge.complete, frozenset(judge.decided), stopped, shortages)


def _key(accept: Accept) -> Key:
    return ("accept", str(accept.span))


@dataclass(frozen=True)
class _Item:
    key: Key
    words: str
    span: Span
    sites: frozenset[str]


def _items(game: Game, reached: frozenset[Key]) -> Iterator[_Item]:
    """All that should be reached. The steps of a phase that is not are passed over."""
    homes: defaultdict[str, set[str]] = defaultdict(set)
    for phase in game.phases:
        for step in phase.steps:
            homes[step.label] |= {phase.head.name, step.label, f"{phase.head.name}.{step.name}"}
    for phase in game.phases:
        name = phase.head.name
        yield _Item(("phase", name), f"the phase `{name}`", phase.head.span, frozenset({name}))
        for step in phase.steps if ("phase", name) in reached else ():
            yield _Item(("step", step.label), f"the step `{step.label}`", step.span, frozenset(homes[step.label]))
    for claim in game.properties:
        if claim.scopes:
            yield _Item(("scope", claim.name), f"the scope of `{claim.name}`", claim.span, frozenset({claim.name}))


def judge_unused(variants: Sequence[Variant], usages: Sequence[Usage]) -> Iterator[Result]:
    """`usages` is shorter than `variants` if the check was interrupted."""
    game = variants[0].game
    engines = list(Engine)
    first = {key: by for by in engines[::-1] for each in usages for key, own in each.reached.items() if own is by}
    reached = frozenset(first)
    all_run = len(usages) == len(variants)
    complete = all_run and all(each.complete for each in usages)
    needed = {item.key: item for item in _items(game, reached)}
    missing = [item for key, item in needed.items() if key not in reached]

    covered = f"{counted(len(usages), 'size')}, {'each in full' if complete else 'not all in full'}"
    blank = blank_result(variants[0], FindingKind.UNUSED.value, covered)
    sure = [item for item in missing if all_run and all(u.complete or item.key in u.unreachable for u in usages)]
    needs = [first[key] for key in needed.keys() & reached] + [Engine.Z3] * bool(sure and not complete)
    blank = replace(blank, by=max(needs, key=engines.index, default=Engine.SEARCH))
    if len(variants) > 1:
        blank = replace(blank, size="all", settings={})

    def result(verdict: Verdict, message: str, spans: Sequence[Span], hint: str = "") -> Result:
        steps = tuple(item.key[1] for item in missing if item.key[0] == "step" and item.span in spans)
        return replace(
            blank,
            verdict=verdict,
            message=message,
            where=tuple(map(Location.of, spans)),
            steps=steps,
            story=Story(hint=hint),
        )

    accepts = [accept for accept in game.accepts if accept.kind is FindingKind.UNUSED]
    excuses = {item: [accept for accept in accepts if accept.sites <= item.sites] for item in missing}
    used = reached | {_key(accept) for matching in excuses.values() for accept in matching}
    idle = [accept for accept in game.accepts if _key(accept) not in used]
    # A phase that no play has reached so far may yet be, and then its steps count.
    in_doubt = frozenset(item.key for item in missing if item.key[0] == "phase" and item not in sure)
    hidden = [item for item in _items(game, reached | in_doubt) if item.key not in reached]
    needless = [accept for accept in accepts if not any(accept.sites <= item.sites for item in hidden)]
    stale = [a for a in idle if a in needless or (all_run and all(a.kind in each.decided for each in usages))]
    unexcused = [item for item in missing if not excuses[item]]
    excused = [item for item in missing if excuses[item]]

    if excused:
        tried = "" if set(excused) <= set(sure) else " that was tried"
        message = f"no play{tried} reaches {listed(item.words for item in excused)}"
        yield result(
            Verdict.ACCEPTED, f"{message}. Accepted: {excuses[excused[0]][0].reason}", [item.span for item in excused]
        )
    failing = [item for item in unexcused if item in sure]
    if failing or stale:
        parts = [f"no play reaches {listed(item.words for item in failing)}"] * bool(failing)
        parts += [f"`{accept.span.text}` matches no finding" for accept in stale]
        hint = "See what keeps play from getting there. " * bool(failing) + "If it is not needed, remove it."
        hint += AFTER_STOPS * (bool(failing) and any(each.stopped for each in usages))
        yield result(Verdict.FAILED, "; ".join(parts), [item.span for item in failing] + [a.span for a in stale], hint)
    elif unexcused or idle:
        parts = [f"no play that was tried reaches {listed(item.words for item in unexcused)}"] * bool(unexcused)
        parts += [f"`{accept.span.text}` matches no finding so far" for accept in idle]
        message = "; ".join(parts) + shortage_note({shortage for each in usages for shortage in each.z3_shortages})
        yield result(Verdict.UNDECIDED, message, [item.span for item in unexcused] + [a.span for a in idle])
    elif not excused:
        yield result(Verdict.PROVED, "some play reaches every step, every phase and the scope of every property", [])

"""The report of `check` for a terminal: each fault once, and then a summary that fits a screen."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from verifier.errors import at_most, counted, listed
from verifier.report import proofs, table, wording
from verifier.report.extents import covered
from verifier.report.layout import WIDTH, excerpts, marked, paragraphs, told, wrapped
from verifier.results import facts
from verifier.results.verdicts import Engine, GameReport, Report, Result, Verdict

_BEATS = 24
_LONGEST_COMMAND = 6_000


def check(report: Report, verbose: bool = False, explain: bool = False) -> list[str]:
    blocks = [list(fault(game, same)) for game in report.games for same in faults(game)]
    blocks += [block for game in report.games for block in proofs.doubts(game, verbose)]
    blocks += [block for game in report.games for block in proofs.explained(game)] if explain else []
    blocks += [list(_summary(game, verbose)) for game in report.games]
    return paragraphs((*blocks, [last_line(report)]))


def faults(game: GameReport) -> list[list[Result]]:
    """The failed results. Those of one fault stand together, the one with the best play first."""
    same: defaultdict[Hashable, list[Result]] = defaultdict(list)
    for result in game.results:
        if result.verdict is Verdict.FAILED:
            same[result.identity].append(result)
    return [sorted(group, key=lambda r: (not r.shortest, len(r.play or ()))) for group in same.values()]


def fault(game: GameReport, same: Sequence[Result]) -> Iterator[str]:
    result, story, said = same[0], same[0].story, wording.words(same[0])
    title = f'example "{result.name}"' if result.check == "example" else result.check
    place = str(result.where[0]) if result.where else result.game
    head = f"{title}: {result.message}"
    if len(head) + len(place) + 3 <= WIDTH:
        yield marked(head + place.rjust(WIDTH - len(head)), bad=result.check)
    else:
        yield from (*wrapped(head, 0), f"  {place}")
    if result.where:
        yield from ("", *excerpts(result.where))

    at_size = f" at the size {result.size_label}" if len(game.sizes) > 1 and result.size != "all" else ""
    if story.steps:
        hidden = story.steps[:-_BEATS]
        first = next((beat.number for beat in story.steps[-_BEATS:] if beat.number), None)
        cut = f", from step {first} on" if first and first > 1 else ", its end" if hidden else ""
        kind = (
            "What happens"
            if result.check == "example"
            else "Shortest play"
            if result.shortest
            else "A play that Z3 found"
            if result.by is Engine.Z3
            else "A play found at random"
        )
        yield from ("", f"  {kind}{at_size}{cut}:", *told(story.steps[-_BEATS:], 4))
    elif result.play == ():
        yield from ("", f"  This is so right at the start{at_size}.")
    elif result.play is None and result.check != "example":
        yield from ("", f"  Checked{at_size}: {result.covered}.")
    if story.situation:
        yield from (
            "",
            "  How things stand:",
            *(row for line in table.situation(story.situation) for row in wrapped(line[:700], 4)),
        )
    if said.details:
        yield from ("", *(row for line in said.details for row in wrapped(line, 2)))
    yield ""
    if others := [name for name in dict.fromkeys(other.name for other in same) if name and name != result.name]:
        yield from wrapped(f"The same goes for {listed(at_most(others, 6))}.", 2)
    yield from wrapped(said.hint, 2, 0)
    if story.question:
        yield from ("", "  To settle it, paste this at the left margin and add a `ruling`:", "")
        yield from (*story.question.splitlines(), "")
    for word, play in (("Replay", result.play), ("The other play", result.other_play)):
        if play is not None:
            yield f"  {word}: {replay_command(result.game, result.flags, play)}"


def replay_command(game: str, flags: Sequence[str], play: Sequence[str]) -> str:
    text = ", ".join(play)
    if len(text) > _LONGEST_COMMAND:
        return f"it has {len(play):,} steps. `--format json` gives them all, and `play --replay-file` reads them."
    words = ["ruleproof", "play", game, *flags, "--replay"]
    return f"{subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)} {play_for_a_shell(text)}"


def play_for_a_shell(play: str) -> str:
    """Words, numbers and brackets are safe between double quotes in every shell. A name in quotes may hold anything."""
    if '"' not in play:
        return f'"{play}"'
    return subprocess.list2cmdline([play]) if os.name == "nt" else shlex.quote(play)


def _summary(game: GameReport, verbose: bool) -> Iterator[str]:
    yield f"{game.title} ({game.path})"
    groups: dict[str, list[Result]] = {size.label: [] for size in game.sizes}
    for result in game.results:
        groups.setdefault(result.size_label, []).append(result)
    extents = {size.label: covered(size.extent) for size in game.sizes}
    for label, results in groups.items():
        if label == "all":
            yield from wrapped(f"all sizes: unused is {listed(dict.fromkeys(r.verdict for r in results))}", 2)
        else:
            yield from wrapped(f"{label}: {extents.get(label, 'only its examples')}", 2, 4)
            yield from _verdicts(results, game.results) if not verbose else ()
        for result in results:
            if verbose:
                yield from wrapped(
                    f"{result.verdict:<9} {result.check} {result.name or ''}".rstrip() + f": {result.message}", 4, 10
                )
            elif result.verdict is Verdict.ACCEPTED or (
                result.check == "unused" and result.verdict is Verdict.UNDECIDED
            ):
                yield from wrapped(f"{result.check}: {result.message}", 4)
        yield from () if verbose else _obstacles(results)
        limits = {wording.beyond(each) for r in results if isinstance(each := r.obstacle, facts.Beyond)}
        for limit in () if verbose else sorted(limits):
            yield from wrapped(f"{limit[0].upper()}{limit[1:]}.", 4)
    for remark in wording.remarks(game):
        yield from wrapped(remark, 2)


def _obstacles(results: Sequence[Result]) -> Iterator[str]:
    """Why some checks are undecided, where a few words say it."""
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        match result.obstacle:
            case facts.Unproved(reason, None, shortages) if reason:
                names["; ".join((reason, *wording.z3_short_of(shortages)))][result.subject] = None
            case facts.CutShort() as why:
                names[wording.CUT_SHORT[why]][result.subject] = None
    for why_not, own in names.items():
        yield from wrapped(f"{listed(at_most(own, 6))}: {why_not}.", 15)


def _verdicts(results: Sequence[Result], every: Sequence[Result]) -> Iterator[str]:
    for verdict in (Verdict.FAILED, Verdict.ACCEPTED, Verdict.PROVED, Verdict.UNDECIDED):
        own = [result for result in results if result.verdict is verdict]
        kinds = list(dict.fromkeys(result.check for result in own if result.name is None))
        if verdict is Verdict.PROVED:
            kinds = [f"no {kind}" for kind in kinds] if len(kinds) < 8 else [f"none of {len(kinds)} kinds of finding"]
        properties = Counter(str(result.subject) for result in own if result.name and result.check != "example")
        examples = sum(result.check == "example" for result in own)
        named = [name if count == 1 else f"{name} ({count})" for name, count in properties.items()]
        if properties.total() and (verdict is Verdict.PROVED or len(named) > 6):
            named = [f"{properties.total()} {'property' if properties.total() == 1 else 'properties'}"]
        if parts := kinds + named + [counted(examples, "example")] * bool(examples):
            by_z3 = sum(result.by is Engine.Z3 for result in own)
            note = f" ({by_z3} by Z3)" if verdict is Verdict.PROVED and by_z3 else ""
            if verdict is Verdict.UNDECIDED and (sizes := _proved_elsewhere(own, every)):
                note = f" (proved only at {listed(sizes)})"
            yield from wrapped(f"{verdict + ':':<11}{', '.join(parts)}{note}", 4, 11)


def _proved_elsewhere(undecided: Sequence[Result], every: Sequence[Result]) -> list[str]:
    """The sizes at which all of these are proved."""
    proved: defaultdict[str, set[Hashable]] = defaultdict(set)
    for result in every:
        if result.verdict is Verdict.PROVED:
            proved[result.size_label].add((result.check, result.subject))
    return [size for size, own in proved.items() if all((each.check, each.subject) in own for each in undecided)]


def last_line(report: Report) -> str:
    counts = Counter(result.verdict for result in report.results)
    number = sum(len(faults(game)) for game in report.games)
    start = (
        f"{counted(number, 'fault')} to mend."
        if number
        else "No fault so far."
        if report.interrupted
        else "No fault found."
    )
    totals = ", ".join(
        f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict] or verdict is Verdict.PROVED
    )
    line = f"{'Interrupted. ' * report.interrupted}{start} {totals}."
    return line + " Undecided means that nothing was found, and nothing proved." * bool(counts[Verdict.UNDECIDED])

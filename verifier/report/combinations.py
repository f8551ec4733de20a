"""The end of the report of `check --all-readings`: which readings are to blame."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from verifier.errors import at_most, counted, listed
from verifier.report import extents, wording
from verifier.report.layout import paragraphs, wrapped
from verifier.results.facts import Cleared, OutOfReach
from verifier.results.verdicts import EXAMPLE, READINGS, GameReport, Report, Result, Verdict, named

_LISTED = 12


def summary(report: Report, verbose: bool = False) -> list[str]:
    return paragraphs((*(_summary(game, verbose) for game in report.games), [_last_line(report)]))


def _by_combination(game: GameReport) -> dict[str, list[Result]]:
    found = defaultdict(list)
    for result in game.results:
        found[named(result.readings)].append(result)
    return found


def _failed(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.verdict is Verdict.FAILED]


def _summary(game: GameReport, verbose: bool) -> Iterator[str]:
    yield f"{game.title} ({game.path})"
    for size in game.sizes:
        yield from wrapped(f"{size.label}, under the rulings: {extents.covered(size.extent)}", 2, 4)
    groups = _by_combination(game)
    if broken := {name: failed for name, results in groups.items() if (failed := _failed(results))}:
        yield "  To blame:"
        for name, failed in broken.items():
            yield from wrapped(f"{name}: {'; '.join(_damage(failed))}", 4, 4)
    if doubts := [r.name or r.check for r in game.results if not r.readings and r.verdict is Verdict.UNDECIDED]:
        yield from wrapped(f"Undecided under the rulings: {_some(doubts)}.", 2)
    rest = [result for result in game.results if result.check == READINGS and result.verdict is not Verdict.FAILED]
    notable = [
        r for r in rest if verbose or r.verdict is Verdict.UNDECIDED or (isinstance(r.fact, Cleared) and r.fact.cramped)
    ]
    shown = notable if verbose else notable[:_LISTED]
    if shown:
        yield "  Not to blame, as far as was checked:"
        yield from (row for result in shown for row in wrapped(f"{result.name}: {result.message}", 4, 4))
    if len(shown) < len(notable):
        yield f"    ... and {len(notable) - len(shown):,} more. `--verbose` lists them all."
    for remark in wording.remarks(game):
        yield from wrapped(remark, 2)


def _damage(failed: Sequence[Result]) -> Iterator[str]:
    sizes = defaultdict(list)
    for size in dict.fromkeys(result.size for result in failed):
        own = [result for result in failed if result.size == size]
        out_of_reach = [str(result.name) for result in own if isinstance(result.fact, OutOfReach)]
        others = [_title(result) for result in own if result.name not in out_of_reach]
        parts = [f"makes {_some(out_of_reach)} impossible"] if out_of_reach else []
        sizes[listed(parts + ([_some(others)] if others else []))].append(size)
    return (f"{damage} at the {'sizes' if own[1:] else 'size'} {listed(own)}" for damage, own in sizes.items())


def _title(result: Result) -> str:
    if result.check == READINGS:
        return "cannot be set up"
    if result.check == EXAMPLE:
        return f'fails the example "{result.name}"'
    return f"fails {result.name}" if result.name else f"has the finding {result.check}"


def _some(names: Sequence[str]) -> str:
    return listed(at_most(dict.fromkeys(names), 5))


def _last_line(report: Report) -> str:
    tried = [results for game in report.games for results in _by_combination(game).values() if results[0].readings]
    alone = sum(len(results[0].readings) == 1 for results in tried)
    broken = sum(bool(_failed(results)) for results in tried)
    undecided = sum(results[0].verdict is Verdict.UNDECIDED for results in tried)
    counts = [f"{broken:,} to blame", f"{len(tried) - broken - undecided:,} cleared"]
    if undecided:
        counts.append(f"{undecided:,} undecided")
    what = f"{counted(alone, 'other reading')} alone and {counted(len(tried) - alone, 'combination')}"
    line = f"Tried {what}: {', '.join(counts)}."
    if any(not result.readings for result in report.failed):
        line += " The rulings themselves have faults."
    return f"Interrupted. {line}" if report.interrupted else line

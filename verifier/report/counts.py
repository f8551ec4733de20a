"""The report of `explore` for a terminal."""

from __future__ import annotations

from verifier.engines.counting import Census
from verifier.errors import counted
from verifier.explore.search import Counts, Limit


def explore(title: str, counts: Counts, remark: str = "") -> str:
    lines = [
        f"{title}: {counted(counts.positions, 'position')}, {counts.finished:,} of them finished, "
        f"and {counted(counts.transitions, 'transition')}"
    ]
    rows = {name: number for name, number in counts.by_phase.items() if number} | {"(finished)": counts.finished}
    width, digits = max(map(len, rows)), len(f"{max(rows.values()):,}")
    lines += [f"  {name:<{width}}  {number:>{digits},}" for name, number in rows.items()]
    if counts.complete and counts.by_depth:
        lines.append(f"Every position can be reached within {counted(len(counts.by_depth) - 1, 'step')}.")
    return "\n".join([*lines, remark] if remark else lines)


def remark(census: Census, interrupted: bool) -> str:
    """Why these may not be all, if so."""
    search = census.search
    if not search.exhausted:
        why = {
            Limit.POSITIONS: "this is as far as --max-positions allows",
            Limit.STEPS: "so much happens between them that this is as far as --max-positions allows",
            Limit.MEMORY: "this is as far as memory allows (see --max-memory)",
            None: "it was interrupted",
        }[None if interrupted else search.limit]
        return f"There are more: {why}. Every play of {counted(search.depth, 'step')} is covered."
    if search.went_beyond:
        return "There may be more: some plays go beyond an `open` bound or a limit. `check` shows where."
    return "Some plays stop at a fault. `check` shows where." if search.stopped else ""

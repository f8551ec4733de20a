"""The report of `explore` for a terminal."""

from __future__ import annotations

from verifier.errors import counted
from verifier.explore.search import Counts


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

"""The games that `--sweep` stands for: one for each value of a setting, or for each reading of a question."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from verifier import limits
from verifier.errors import Code, mistake, suggest, ticked
from verifier.loading.readings import versions
from verifier.loading.rules import Request, Rules
from verifier.model import types as ty
from verifier.model.values import all_values, count_values, show
from verifier.syntax import tree as t

_RANGE = re.compile(r"(-?[0-9]{1,30})\s*\.\.\s*(-?[0-9]{1,30})")
_OUTER_COMMA = re.compile(r",(?![^({\[]*[)}\]])")

Point = dict[str, str]
"""A value for each name that is swept."""


def requests(rules: Rules, base: Request, sweeps: Sequence[str]) -> list[tuple[Point, Request]]:
    """Every combination. A sweep is `name=2..5`, `name=a,b`, or a bare name for all that it can be."""
    axes: dict[str, list[str]] = {}
    for sweep in sweeps:
        name, equals, written = (part.strip() for part in sweep.partition("="))
        if name in axes:
            raise mistake(Code.USAGE, f"`{name}` is swept twice", None, f"List its values once: `--sweep {name}=a,b`.")
        axes[name] = _values(rules, base, name, written if equals else None)
    points = list(itertools.islice(itertools.product(*axes.values()), limits.SIZE_CASES + 1))
    _within_limit(len(points))
    return [(point := dict(zip(axes, values, strict=True)), _request(rules, base, point)) for values in points]


def _values(rules: Rules, base: Request, name: str, written: str | None) -> list[str]:
    outline = rules.outline(base.choices)
    known = ["players", *(setting.name.text for setting in outline.all(t.Setting)), *rules.questions]
    if name not in known:
        hint = suggest(name, known, f"It can be {ticked(known, 'or')}.")
        raise mistake(Code.USAGE, f"there is no setting or question `{name}` to sweep", None, hint)
    readings = list(versions(rules.questions, name, base.choices)) if name in rules.questions else []
    if written is None:
        return readings or _all_values(rules, base, name)
    values = [value for part in _OUTER_COMMA.split(written) for value in _expanded(part.strip())]
    for value in values if readings else ():
        if value not in readings:
            hint = suggest(value, readings, f"Its readings are {ticked(readings)}.")
            raise mistake(Code.USAGE, f"`{name}` has no reading `{value}`", None, hint)
    return list(dict.fromkeys(values))


def _expanded(written: str) -> list[str]:
    found = _RANGE.fullmatch(written)
    if not written or (found and int(found[1]) > int(found[2])):
        raise mistake(Code.USAGE, f"`{written}` is no value to sweep", None, "Write them like `2..5` or `1,2,4`.")
    if found is None:
        return [written]
    _within_limit(int(found[2]) - int(found[1]) + 1)
    return [str(number) for number in range(int(found[1]), int(found[2]) + 1)]


def _all_values(rules: Rules, base: Request, name: str) -> list[str]:
    for players in rules.outline(base.choices).all(t.Players) if name == "players" else ():
        return _expanded(f"{players.least}..{players.most}")
    type_ = next(s.type for s in rules.load_one(base).variants[0].game.settings if s.name == name)
    if isinstance(type_, ty.IntType) and not type_.bounds:
        raise mistake(Code.USAGE, f"`{name}` has no range to sweep", None, f"Give its values: `--sweep {name}=1..5`.")
    _within_limit(count_values(type_))
    return [show(value, type_) for value in all_values(type_)]


def _within_limit(count: int) -> None:
    if count > limits.SIZE_CASES:
        hint = f"It may stand for at most {limits.SIZE_CASES:,}. List fewer values."
        raise mistake(Code.LIMIT, "this sweep stands for too many games", None, hint)


def _request(rules: Rules, base: Request, point: Point) -> Request:
    for name, value in point.items():
        if name in rules.questions:
            base = replace(base, choices=versions(rules.questions, name, base.choices)[value])
        else:
            base = replace(base, settings={**base.settings, name: value})
    return base

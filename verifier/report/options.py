"""The numbered choices that `play` offers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance

_LONGEST_MENU = 24


class Row(NamedTuple):
    """A line of the menu, and the instances that it stands for."""

    text: str
    options: Sequence[Instance]


def rows(machine: Machine, moment: Moment, options: Sequence[Instance]) -> list[Row]:
    """One row for each option if they are few. Otherwise the step is chosen first, and then its arguments."""
    several = len({option.player for option in options}) > 1
    groups = _groups(options)
    labels = {own[0]: words.label(machine, moment, own[0]) for _, own in groups if len(own) == 1}
    times = Counter(labels.values())

    def text(option: Instance) -> str:
        label = labels[option]
        if times[label] > 1:
            label += f" ({words.call(option)})"
        return f"{words.actor(option)}: {label}" if several else label

    return [Row(text(own[0]) if len(own) == 1 else f"{name} ...", own) for name, own in groups]


def _groups(options: Sequence[Instance]) -> list[Row]:
    if len(options) <= _LONGEST_MENU:
        return [Row("", [option]) for option in options]
    step = options[0].step
    if any(option.step is not step for option in options):
        names = [option.step.name.replace("_", " ") for option in options]
    else:
        at = next(at for at in range(len(step.parameters)) if len({option.arguments[at] for option in options}) > 1)
        local = step.parameters[at].local
        names = [f"{step.name} with {local.name} {words.spoken(o.arguments[at], local.type)}" for o in options]
    by_name: dict[str, list[Instance]] = {}
    for name, option in zip(names, options, strict=True):
        by_name.setdefault(name, []).append(option)
    return [Row(*group) for group in by_name.items()]

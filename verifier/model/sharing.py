"""Building many games of one file that differ only in their steps, as its readings mostly do.

Such games share their types, state and `def`s, and each condition that several have is checked once. So one more
reading costs little more than its own words.
"""

from __future__ import annotations

import contextlib
from collections.abc import Hashable
from dataclasses import replace

from verifier.errors import RulesError, Source
from verifier.model import build, game, sizes
from verifier.model.names import Evaluate
from verifier.model.outline import Outline
from verifier.syntax import tree as t


class SharingBuilder:
    """Sharing only saves time. At any mistake the game is built from nothing, and that build reports it."""

    def __init__(self) -> None:
        self._declared: dict[Hashable, build.Declared] = {}
        self._may_share: dict[Source, bool] = {}

    def build(self, root: Source, outline: Outline, size: sizes.Size, evaluate: Evaluate) -> game.Game:
        if root not in self._may_share:
            self._may_share[root] = not _declares_in_steps(outline)
        if self._may_share[root]:
            key = _all_but_steps(root, outline, size)
            with contextlib.suppress(RulesError):
                declared = self._declared.pop(key, None) or build.declare(root, outline, size, evaluate)
                built = build.finish(_under(outline, declared), size)
                self._declared[key] = declared
                return built
        return build.build(root, outline, size, evaluate)


def _declares_in_steps(outline: Outline) -> bool:
    """A list of names such as `red | blue` declares them for the whole game, even in a step."""
    parts = tuple(entry.node for entry in outline.every if isinstance(entry.node, t.Step | t.Question))
    return any(isinstance(node, t.NamesType) for node in t.walk(parts))


def _all_but_steps(root: Source, outline: Outline, size: sizes.Size) -> Hashable:
    nodes = tuple(entry.node for entry in outline.entries if not isinstance(entry.node, _ABOUT_STEPS))
    values = tuple((name, v.value if isinstance(v, t.Number) else v.span.text) for name, v in size.values.items())
    return root, nodes, values


_ABOUT_STEPS = (t.Step, t.Overrides, t.PhasePart, t.Question)


def _under(outline: Outline, declared: build.Declared) -> build.Declared:
    """The same declarations for another outline. What one game adds to the count of listed values stays its own."""
    names = declared.scope.names
    own = replace(names, outline=outline, listed_values=dict(names.listed_values))
    return replace(declared, scope=replace(declared.scope, names=own))

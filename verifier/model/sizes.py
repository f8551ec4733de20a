"""Sizes: which settings a game is to be built with."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from verifier import limits
from verifier.errors import Code, Problem, RulesError, Span, mistake, suggest, ticked
from verifier.model.names import Names, distinct, one_of
from verifier.model.outline import Entry, Outline, of_kinds
from verifier.syntax import text
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_expression

DEFAULT = "default"
ALL = "all"


@dataclass(frozen=True)
class Size:
    """One value for each setting that differs from its default."""

    name: str
    values: Mapping[str, t.Expr]
    pinned: tuple[str, ...] = ()
    """The `--set`s that, with the name, pick out exactly these values."""
    changed: bool = False
    """Whether the call changed a setting, so that this is no size that the file declares."""


def select(outline: Outline, name: str | None, changes: Mapping[str, str]) -> list[Size]:
    """The sizes that `--size` and `--set` ask for. With neither: the defaults and all that are not on request."""
    declared = {size.name.text: size for size in outline.all(t.Size)}
    if name == ALL:
        chosen = [DEFAULT, *declared]
    elif name is None and not changes:
        chosen = [DEFAULT, *(size.name.text for size in declared.values() if not size.on_request)]
    elif (name or DEFAULT) in (DEFAULT, *declared) or name in outline.damaged:
        chosen = [name if name in declared else DEFAULT]
    else:
        known = [DEFAULT, *declared]
        hint = suggest(str(name), known, f"Its sizes are {ticked(known)}.")
        raise mistake(Code.USAGE, f"this game has no size `{name}`", None, hint)
    changed = dict(_change(outline, *item) for item in changes.items())
    return [size for each in chosen for size in _expand(each, declared.get(each), changed)]


def check_declared(names: Names) -> None:
    """Notes the mistakes in any `size`, even one that is not asked for."""
    outline = names.outline
    sizes = outline.all(t.Size)
    names.each([[size.name for size in sizes], *([name for name, _ in size.values] for size in sizes)], distinct)
    for size in sizes:
        if size.name.text in (DEFAULT, ALL):
            message = f"`--size {size.name.text}` has a meaning of its own"
            names.problems.append(Problem(Code.DUPLICATE, message, size.name.span, "Give this size another name."))
        for name, _ in size.values:
            outline.resolution.use(name, ("setting",))
            with names.attempt():
                _known_setting(outline, name, outline.every)
    known = [DEFAULT, *(size.name.text for size in sizes)]
    for name in (example.size for example in outline.all(t.Example) if example.size):
        outline.resolution.use(name, ("size",))
        if name.text not in outline.damaged:
            names.tried(name, partial(one_of, known=known, what="size"))


def _known_setting(outline: Outline, name: t.Name, entries: Sequence[Entry]) -> None:
    known = ["players", *(entry.label for entry in of_kinds(entries, (t.Setting,)))]
    if name.text not in known and name.text not in outline.damaged:
        hint = suggest(name.text, known, f"This game's settings are {ticked(known)}.")
        raise mistake(Code.SETTING, f"there is no setting `{name.text}`", name.span, hint)


def _change(outline: Outline, name: str, value: str) -> tuple[str, t.Expr]:
    source = text.normal("--set", f"{name}={value}")
    name, _, value = source.text.partition("=")
    _known_setting(outline, t.Name(Span(source, 0, len(name)), name), outline.entries)
    return name, parse_expression(Span(source, len(name) + 1, len(source.text)), value)


def _expand(name: str, declared: t.Size | None, changed: Mapping[str, t.Expr]) -> list[Size]:
    written = {setting.text: value for setting, value in declared.values} if declared else {}
    written |= changed
    options = {setting: _options(value) for setting, value in written.items()}
    if math.prod(map(len, options.values())) > limits.SIZE_CASES:
        raise _too_many(next(iter(written.values())).span)
    sizes = []
    for values in itertools.product(*options.values()):
        chosen = dict(zip(options, values, strict=True))
        pinned = tuple(
            f"{setting}={value.value if isinstance(value, t.Number) else value.span.text}"
            for setting, value in chosen.items()
            if setting in changed or len(options[setting]) > 1
        )
        sizes.append(Size(name, chosen, pinned, bool(changed)))
    return sizes


def _options(value: t.Expr) -> list[t.Expr]:
    match value:
        case t.Range(low=t.Number(value=low), high=t.Number(value=high)) if low <= high:
            if high - low >= limits.SIZE_CASES:
                raise _too_many(value.span)
            return [t.Number(value.span, number) for number in range(low, high + 1)]
        case t.Range():
            hint = "Write two numbers, the lower first."
            raise mistake(Code.SETTING, "this range cannot be a size", value.span, hint)
    return [value]


def _too_many(span: Span) -> RulesError:
    hint = f"It may stand for at most {limits.SIZE_CASES:,}. Use shorter ranges."
    return mistake(Code.LIMIT, "this size stands for too many games", span, hint)

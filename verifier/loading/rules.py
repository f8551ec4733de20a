"""From a file and the options of a call to the games that they ask for."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.errors import Code, Problem, RulesError, Source, Span, mistake
from verifier.interpreter.closures import constant
from verifier.model import readings, sizes, way_back
from verifier.model import types as ty
from verifier.model.build import build
from verifier.model.game import Game
from verifier.model.names import Evaluate
from verifier.model.outline import Outline
from verifier.model.values import show
from verifier.syntax import text
from verifier.syntax import tree as t
from verifier.syntax.files import parse_game, read_named

if TYPE_CHECKING:
    from verifier.loading.tracing import Tracer

Builder = Callable[[Source, Outline, sizes.Size, Evaluate], Game]

FOR_READERS = (t.Book, t.View, t.NamedDrawing, t.Section)
"""Declarations that no check looks at."""
CLAIMS = (t.Property, t.AlwaysEnds, t.Example, t.Accept, t.Progress)
"""Declarations that speak of play, and have no say in it."""


@dataclass(frozen=True)
class Request:
    """`--size`, `--set`, and the departures from the rulings."""

    size: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    choices: readings.Choices = field(default_factory=readings.Choices)

    @property
    def label(self) -> str:
        """`quick`, or `quick (players=3)`."""
        settings, name = ", ".join(map("=".join, self.settings.items())), self.size or sizes.DEFAULT
        return f"{name} ({settings})" if settings else name

    @property
    def flags(self) -> tuple[str, ...]:
        """As it is typed on the command line."""
        flags = [] if self.size in (None, sizes.DEFAULT) else ["--size", str(self.size)]
        flags += [word for pair in self.settings.items() for word in ("--set", "=".join(pair))]
        if self.choices.as_written:
            flags.append("--as-written")
        flags += [word for question in self.choices.without for word in ("--without", question)]
        flags += [word for pair in self.choices.readings.items() for word in ("--reading", "=".join(pair))]
        return tuple(flags)


@dataclass(frozen=True)
class Variant:
    """A game at one size, and the request that picks out just this game."""

    game: Game
    request: Request

    @property
    def label(self) -> str:
        return self.request.label

    @property
    def settings(self) -> dict[str, int | bool | str]:
        """Every setting, as `--set` takes it."""
        return {
            each.name: each.value if isinstance(each.type, ty.IntType | ty.BoolType) else show(each.value, each.type)
            for each in self.game.settings
        }


@dataclass(frozen=True)
class Loaded:
    """`for_examples` are sizes on request, built only so that their examples are not passed over."""

    source: Source
    variants: tuple[Variant, ...]
    for_examples: tuple[Variant, ...]
    examples_skipped: bool
    rules: Rules
    request: Request

    @cached_property
    def remarks(self) -> tuple[str, ...]:
        game = self.variants[0].game
        return (*game.manual.outline.remarks, *way_back.warnings(game))


class Rules:
    """A parsed root file with all that it includes. It can be pickled, and then needs no file to build its games."""

    def __init__(self, source: Source, overlay: text.Overlay | None = None) -> None:
        self.source = source
        with self._depth_guard():
            self.parsed = parse_game(source, overlay)
        names = [node.path for node in self.parsed.declarations if isinstance(node, t.Draft)]
        self.drafts = list({draft.path: draft for draft in (read_named(name, overlay) for name in names)}.values())

    def extended(self, declarations: Sequence[t.Declaration]) -> Rules:
        """The same file with these at its end. What has been worked out about this one is not taken over."""
        other = object.__new__(Rules)
        other.source, other.drafts = self.source, self.drafts
        other.parsed = replace(self.parsed, declarations=(*self.parsed.declarations, *declarations))
        return other

    @cached_property
    def tracer(self) -> Tracer:
        from verifier.loading.tracing import Tracer

        return Tracer(self.parsed.declarations, self.drafts)

    @cached_property
    def _readings(self) -> readings.Readings:
        return readings.Readings(self.parsed)

    @cached_property
    def questions(self) -> dict[str, t.Question]:
        return {node.name.text: node for node in self.parsed.declarations if isinstance(node, t.Question)}

    @cached_property
    def digest(self) -> str:
        """It changes with the logic, and not with the wording, the layout or what is only for the book."""
        logic = tuple(node for node in self.parsed.declarations if not isinstance(node, FOR_READERS))
        return hashlib.sha256(json.dumps(list(_logic(logic))).encode()).hexdigest()

    def outline(self, choices: readings.Choices) -> Outline:
        """The declarations under some readings. It is for `load` to report the mistakes in the file."""
        return self._readings.outline(choices)

    def load(self, request: Request, leaving_out: tuple[type, ...] = (), builder: Builder = build) -> Loaded:
        """Every size that is asked for. Raises one `RulesError` with the mistakes at all of them.

        Who builds many games can save time by `leaving_out` kinds of declaration that they have no use for, and
        with a `builder` that shares work between them.
        """
        problems = [*self.parsed.problems, *self._readings.problems]
        try:
            outline = self.outline(request.choices)
            outline = replace(outline, entries=[e for e in outline.entries if not isinstance(e.node, leaving_out)])
            asked = sizes.select(outline, request.size, request.settings)
            extra = []
            if request.size is None and not request.settings:
                wanted = {example.size.text for example in outline.all(t.Example) if example.size}
                on_request = [size.name.text for size in outline.all(t.Size) if size.on_request]
                extra = [size for name in on_request if name in wanted for size in sizes.select(outline, name, {})]
        except RulesError as error:
            raise RulesError(*problems, *error.problems) from None
        variants = []
        for size in (*asked, *extra):
            exact = Request(size.name, dict(pin.split("=", 1) for pin in size.pinned), request.choices)
            try:
                with self._depth_guard():
                    variants.append(Variant(builder(self.source, outline, size, constant), exact))
            except RulesError as error:
                places = {problem.span for problem in problems}
                problems += [_at_size(problem, exact) for problem in error.problems if problem.span not in places]
        if problems:
            raise RulesError(*problems)
        skipped = bool(request.settings and outline.all(t.Example))
        own, for_examples = tuple(variants[: len(asked)]), tuple(variants[len(asked) :])
        return Loaded(self.source, own, for_examples, skipped, self, request)

    def load_one(self, request: Request) -> Loaded:
        """For the commands that work on one game: the defaults, unless a size is named."""
        loaded = self.load(replace(request, size=request.size or sizes.DEFAULT))
        if len(loaded.variants) > 1:
            hint = f"Pick one, as with `{' '.join(loaded.variants[0].request.flags) or '--size default'}`."
            raise mistake(Code.USAGE, f"that stands for {len(loaded.variants)} sizes, and one is needed", None, hint)
        return loaded

    @contextmanager
    def _depth_guard(self) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            message = "declarations build on each other too deeply"
            raise mistake(
                Code.LIMIT, message, Span(self.source, 0, 0), "Shorten the longest chain of `def`s."
            ) from None


def _at_size(problem: Problem, request: Request) -> Problem:
    """A mistake that depends on the settings says at which size it shows."""
    if request.size != sizes.DEFAULT and problem.code in (Code.CONSTANT, Code.SETTING, Code.LIMIT):
        return replace(problem, message=f"at the size {request.label}, {problem.message}")
    return problem


def _logic(root: object) -> Iterator[str]:
    """A tree without its words for people, and without where it stands in a file."""
    waiting = [root]
    while waiting:
        match item := waiting.pop():
            case Span() | t.Notes():
                pass
            case t.Question():
                yield "question"
                waiting += [item.name, item.readings, item.ruling and item.ruling.reading]
            case t.Frozen():
                yield type(item).__name__
                waiting += vars(item).values()
            case tuple():
                yield f"{len(item)} items"
                waiting += item
            case _:
                yield repr(item)


def player_counts(outline: Outline) -> range:
    line = outline.all(t.Players)[0]
    return range(line.least, line.most + 1)

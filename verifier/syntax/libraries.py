"""`use`: brings what a game needs of a library into its declarations. The libraries are in `verifier/library/`.

It all happens on the tree. Where the game, or another library, has the same name, the library's is renamed.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from verifier.errors import Code, Problem, RulesError, Span, mistake, suggest, ticked
from verifier.syntax import row_names, text
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_file
from verifier.syntax.project import LIBRARY

FOLDER = LIBRARY

_OWN_SPACE = {(kind, "name") for kind in (t.Member, t.Column, t.Step, t.Reference)}
"""Parts of nodes that name a column, a field or a step, which no declaration can hide."""


def names() -> list[str]:
    return sorted(".".join(path.relative_to(FOLDER).with_suffix("").parts) for path in FOLDER.rglob("*.rules"))


def holds(file: str) -> bool:
    """Whether a file is one of the libraries."""
    return Path(file).is_relative_to(FOLDER)


def lines_that_lead_to(span: Span, declarations: Sequence[t.Node]) -> list[Span]:
    """Where the game names the declaration of a library that holds `span`, or one that builds on it."""
    ours = [node for node in declarations if holds(node.span.file) and hasattr(node, "name")]
    before = [node for node in ours if node.span.file == span.file and node.span.start <= span.start]
    found = sorted(before, key=lambda node: node.span.start)[-1:]
    for node in found:
        found += [other for other in ours if other not in found and _name_of(node) in _words(other)]
    wanted = set(map(_name_of, found))
    uses = t.walk(tuple(node for node in declarations if not holds(node.span.file)))
    return list(dict.fromkeys(node.span for node in uses if isinstance(node, t.Name) and node.text in wanted))


def _name_of(node: t.Node) -> str:
    return str(vars(node)["name"].text)


@dataclass(eq=False)
class _Library:
    name: str
    line: t.Use
    """The game's line that brings it, perhaps by way of another library."""
    declarations: list[t.Declaration]
    needs: dict[str, t.LibraryNeeds]
    given: dict[str, t.Expr] = field(default_factory=dict)
    known_as: dict[str, str] = field(default_factory=dict)
    """For each name that it declares, the one that it has in the game."""

    def private(self, name: str) -> str:
        return f"{self.name.replace('.', '_')}_{name}"


def with_libraries(declarations: Sequence[t.Declaration], problems: list[Problem]) -> list[t.Declaration]:
    """The game's declarations without its `use` lines, and then those that it needs from the libraries."""
    own = _without_needs_and_uses(declarations)
    for node in (node for node in declarations if isinstance(node, t.LibraryNeeds)):
        hint = (
            "In a reading, write `needs question is reading`. Anything else, declare with `setting`, `state` or `def`."
        )
        problems.append(Problem(Code.MISPLACED, "only a library says what it `needs`", node.span, hint))
    libraries: dict[str, _Library] = {}
    for line in (node for node in declarations if isinstance(node, t.Use)):
        _load(line, line, libraries)
    return [*own, *_Linker(own, list(libraries.values())).needed()] if libraries else own


def _without_needs_and_uses(nodes: Iterable[t.Declaration]) -> list[t.Declaration]:
    return [node for node in nodes if not isinstance(node, t.Use | t.LibraryNeeds)]


def _load(use: t.Use, line: t.Use, libraries: dict[str, _Library]) -> None:
    name = ".".join(use.path)
    if name not in (known := names()):
        hint = suggest(
            name, known, f'The libraries are {ticked(known)}. For a file of your own, write `include "..."`.'
        )
        raise mistake(Code.UNKNOWN_NAME, f"there is no library `{name}`", use.span, hint)
    if name not in libraries:
        parsed = parse_file(text.read(FOLDER.joinpath(*use.path).with_suffix(".rules")))
        if parsed.problems:
            raise RulesError(*parsed.problems)
        needs = {node.name.text: node for node in parsed.declarations if isinstance(node, t.LibraryNeeds)}
        rest = _without_needs_and_uses(parsed.declarations)
        libraries[name] = _Library(name, line, rest, needs)
        for inner in (node for node in parsed.declarations if isinstance(node, t.Use)):
            _load(inner, line, libraries)
    library = libraries[name]
    for need, value in use.given:
        if need.text not in library.needs:
            usual = f"It needs {ticked(library.needs)}." if library.needs else "It needs nothing: leave `with` out."
            hint = suggest(need.text, library.needs, usual)
            raise mistake(Code.UNKNOWN_NAME, f"`{name}` has no need of `{need.text}`", need.span, hint)
        if (earlier := library.given.setdefault(need.text, value)) is not value:
            raise mistake(Code.DUPLICATE, f"`{need.text}` is given twice", need.span, "Keep one.", earlier.span)


class _Linker:
    def __init__(self, game: Sequence[t.Declaration], libraries: Sequence[_Library]) -> None:
        self._libraries = libraries
        readings = [reading for node in game if isinstance(node, t.Question) for reading in node.readings]
        every = [*game, *(node for reading in readings for node in reading.additions)]
        self._taken = {pair for node in every for pair in _declared(node)}
        self._of_the_game = {name for _, name in self._taken}
        self._used = _words(tuple(game))
        for library in libraries:
            self._used |= _words(tuple(library.given.values()))
        self._offered = Counter(name for each in libraries for name in _names_of(each.declarations))

    def needed(self) -> list[t.Declaration]:
        for library in self._libraries:
            library.declarations += filter(None, (self._definition(library, need) for need in library.needs.values()))
        givers = Counter(name for library in self._libraries for name in _names_of(library.declarations))
        for library in self._libraries:
            for kind, name in (pair for node in library.declarations for pair in _declared(node)):
                is_hidden = givers[name] > 1 or any((rival, name) in self._taken for rival in _RIVALS[kind])
                library.known_as[name] = library.private(name) if is_hidden or name in library.given else name
        for name in sorted(self._used - self._of_the_game):
            if self._offered[name] > 1:
                first, second, *_ = (each for each in self._libraries if name in each.known_as)
                message = f"both `{first.name}` and `{second.name}` have a `{name}`"
                hint = f"Write `{first.private(name)}` or `{second.private(name)}`."
                raise mistake(Code.DUPLICATE, message, second.line.span, hint, first.line.span)
        return self._reached()

    def _definition(self, library: _Library, need: t.LibraryNeeds) -> t.Function | None:
        """For a need that is met by a formula: the one after `with`, or its own."""
        name, given = need.name.text, library.given.get(need.name.text)
        is_met = isinstance(given, t.Name) and self._is_declared(given.text) if given else self._is_declared(name)
        formula = None if is_met else given or need.default
        return t.Function(need.span, need.name, need.parameters, None, formula, t.Notes()) if formula else None

    def _is_declared(self, name: str) -> bool:
        return ("member", name) not in self._taken and (name in self._of_the_game or self._offered[name] > 0)

    def _reached(self) -> list[t.Declaration]:
        """Those that the game names, and those that they name."""
        every = [(each, node, self._renamed(each, node)) for each in self._libraries for node in each.declarations]
        words, kept = set(self._used), set[t.Declaration]()
        while new := [each for each in every if each[2] not in kept and words & _names_of([each[2]])]:
            for library, written, node in new:
                kept.add(node)
                words |= _words(node)
                self._check_needs(library, _words(written))
        return [node for _, _, node in every if node in kept]

    def _check_needs(self, library: _Library, words: set[str]) -> None:
        missing = [
            Problem(
                Code.MISSING,
                f"`{library.name}` needs `{name}`, which this game does not have",
                library.line.span,
                " ".join(words.text for words in need.notes.sentences)
                + f" If yours has another name, write `use {library.name} with {name} = ...`.",
            )
            for name, need in library.needs.items()
            if name in words and not (name in library.known_as or name in library.given or self._is_declared(name))
        ]
        if missing:
            raise RulesError(*missing)

    def _renamed(self, library: _Library, node: t.Declaration) -> t.Declaration:
        def renamed(name: t.Name) -> t.Expr:
            if name.span.source is not node.span.source:
                return name  # It is in a formula that the game has given.
            if name.text in library.known_as:
                return replace(name, text=library.known_as[name.text])
            if name.text in library.needs:
                return replace(library.given.get(name.text, name))
            for other in (other for other in self._libraries if name.text in other.known_as):
                return replace(name, text=other.known_as[name.text])
            return t.LibraryWord(name.span, name.text) if name.text in self._of_the_game else name

        result: t.Declaration = _with_names(node, renamed)
        return result


_RIVALS = {"value": ("value", "member"), "member": ("value",), "action": ("action",)}
"""The kinds of name that each kind cannot share a spelling with. Two types can have a member in common."""


def _declared(node: t.Declaration) -> Iterator[tuple[str, str]]:
    """Each name with its kind."""
    match node:
        case t.Action():
            yield "action", node.name.text
        case t.Components():
            yield from (pair for place in node.places for pair in _declared(place))
        case t.Phase() | t.PhasePart() | t.Step() | t.Property() | t.Question() | t.Size():
            pass
        case object(name=t.Name(text=name)):
            yield "value", name
    if isinstance(node, t.Table):
        yield from (("member", name.text) for _, name in row_names.spellings(node, node.name_columns))
    elif not isinstance(node, t.Question | t.Components):
        lists = (each for each in t.walk(node) if isinstance(each, t.NamesType))
        yield from (("member", name.text) for each in lists for name in each.names)


def _names_of(nodes: Iterable[t.Declaration]) -> set[str]:
    return {name for node in nodes for _, name in _declared(node)}


def _words(root: object) -> set[str]:
    """Every name in a tree, with those in the placeholders of its sentences."""
    found: set[str] = set()
    for node in t.walk(root):
        if isinstance(node, t.Name):
            found.add(node.text)
        notes = getattr(node, "notes", t.Notes())
        for words in (*notes.sentences, *notes.labels, *([node] if isinstance(node, t.Words) else [])):
            found.update(re.findall(r"\{(\w+)", words.text))
    return found


def _with_names(item: Any, change: Callable[[t.Name], t.Expr]) -> Any:
    if isinstance(item, t.Name):
        return change(item)
    if isinstance(item, tuple):
        return tuple(_with_names(part, change) for part in item)
    if isinstance(item, t.RecordType):
        return replace(item, fields=tuple((name, _with_names(type_, change)) for name, type_ in item.fields))
    if isinstance(item, t.Node):
        parts = vars(item).items()
        return replace(item, **{k: _with_names(v, change) for k, v in parts if (type(item), k) not in _OWN_SPACE})
    return item

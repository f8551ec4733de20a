"""All the places that share a name, in every game that reads them, and giving them a new one.

A renaming is tried before it is offered. It is refused unless each name still means what it meant.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from verifier.editing.symbols import Mention
from verifier.editing.workspace import Analysis, Workspace
from verifier.errors import RuleproofError, Span
from verifier.model.resolution import BUILT_INS, FINDINGS
from verifier.syntax import libraries, workbook
from verifier.syntax.spelling import as_word, needs_quotes

_Place = tuple[str, int]


class Refused(RuleproofError):
    """Why a name cannot be changed."""


def references(workspace: Workspace, path: Path, offset: int) -> list[Mention]:
    return _in_every_game(workspace, path, offset)[0]


def renamable(workspace: Workspace, path: Path, offset: int) -> Mention:
    mention = workspace.game(path).index.at(str(path), offset)
    if mention is None:
        raise Refused("There is no name here.")
    if not mention.keys:
        raise Refused(f"`{mention.name.text}` is not declared anywhere.")
    if mention.keys[0][:-1] in (BUILT_INS, FINDINGS):
        raise Refused(f"`{mention.name.text}` is built in, and keeps its name.")
    return mention


def rename(workspace: Workspace, path: Path, offset: int, new: str) -> list[Span]:
    """The places to write the new name in."""
    old, new = renamable(workspace, path, offset).name.text, unicodedata.normalize("NFC", new)
    if not re.fullmatch(r"[^\W\d]\w*", new):
        raise Refused("A name is one word of letters, digits and `_`, and does not begin with a digit.")
    mentions, games = _in_every_game(workspace, path, offset)
    for game in games:
        for problem in game.parsed.problems:
            raise Refused(f"First mend the error at {_file_and_line(problem.span)}: it could hide a use of `{old}`.")
    spans = [mention.name.span for mention in mentions]
    for span in spans:
        if libraries.holds(span.file):
            advice = f"If it is one that the library needs, first add `with {old} = {old}` to the `use` line."
            raise Refused(f"`{old}` also stands in a library, where it keeps its name. {advice}")
        if Path(span.file).suffix.lower() in workbook.SUFFIXES or _spelling(span.text) != _spelling(old):
            raise Refused(f"`{old}` also stands in {Path(span.file).name}. Change it there, and here, by hand.")
    changed = _renamed_texts(spans, new)
    for game in games:
        after = workspace.trial(game.root, changed)
        if list(after.index.pattern()) != list(game.index.pattern()):
            raise Refused(f"`{new}` cannot be used: it has another meaning in some place where `{old}` is known.")
        if len(after.problems) > len(game.problems):
            known = {problem.message for problem in game.problems}
            problem = next((p for p in after.problems if p.message not in known), after.problems[0])
            raise Refused(f"That would bring an error at {_file_and_line(problem.span)}: {problem.message}.")
    return spans


def _spelling(name: str) -> str:
    """A heading `Leads to` names the column `leads_to`, and `old_mill` is the row `"Old Mill"`."""
    return as_word(name) if needs_quotes(name) and ":" not in name and "(" not in name else name.lower()


def _file_and_line(span: Span | None) -> str:
    return f"{Path(span.file).name}:{span.line}" if span else "the start"


def _in_every_game(workspace: Workspace, path: Path, offset: int) -> tuple[list[Mention], list[Analysis]]:
    """A name in a file that several games include is used by each of them."""
    first = workspace.game(path)
    mention = first.index.at(str(path), offset)
    found = {_place(other): other for other in first.index.namesakes(mention)} if mention else {}
    games = {first.root: first}
    known = 0
    while len(found) > known:
        known = len(found)
        games |= {game.root: game for file in {file for file, _ in found} for game in workspace.games(Path(file))}
        for game in games.values():
            for shared in {m.keys: m for m in game.index.mentions if _place(m) in found}.values():
                found = {_place(other): other for other in game.index.namesakes(shared)} | found
    return [found[place] for place in sorted(found)], list(games.values())


def _place(mention: Mention) -> _Place:
    return mention.name.span.file, mention.name.span.start


def _renamed_texts(spans: list[Span], new: str) -> dict[Path, str]:
    by_file: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        by_file[span.file].append(span)
    changed = {}
    for file, own in by_file.items():
        text = own[0].source.text
        for span in reversed(own):
            text = text[: span.start] + new + text[span.end :]
        changed[Path(file)] = text
    return changed

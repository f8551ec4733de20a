"""The file that says which logic each sentence was confirmed against, and the sentences that are stale by it."""

from __future__ import annotations

import difflib
import json
import operator
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from verifier.book.drift.excerpts import Excerpts
from verifier.book.drift.identities import Identities, Stored
from verifier.book.drift.meaning import Meaning
from verifier.book.drift.terms import term, unordered
from verifier.book.drift.ties import Sentence, Ties
from verifier.errors import Code, Span, mistake
from verifier.model.game import Game
from verifier.syntax import text

FORMAT = 1


def path_for(game: Path) -> Path:
    return game.with_suffix(".confirmed.json")


@dataclass(frozen=True)
class Confirmed:
    """One sentence. `meanings` has the digest of its logic for each number of players, and `lines` that logic."""

    text: str
    meanings: dict[int, str]
    lines: dict[str, list[str]]

    def agrees_with(self, other: Confirmed) -> bool:
        counts = self.meanings.keys() & other.meanings.keys()
        return bool(counts) and all(self.meanings[count] == other.meanings[count] for count in counts)


@dataclass(frozen=True)
class Record:
    sentences: Sequence[Confirmed] = ()
    names: Stored = field(default_factory=dict)


@dataclass(frozen=True)
class Stale:
    """`changes` has a diff for each declaration that has changed. It is None for a sentence that is new."""

    text: str
    span: Span
    of: tuple[str, ...]
    changes: tuple[tuple[str, tuple[str, ...]], ...] | None


class Comparison:
    """The sentences of a game against a record. `games` is that game for one or more numbers of players."""

    def __init__(self, games: Sequence[Game], record: Record) -> None:
        self._identities = identities = Identities(games[0], record.names)
        self.sentences: dict[Span, Sentence] = {}
        meanings: dict[Span, dict[int, str]] = {}
        for game in games:
            for span, sentence in Ties(game, Meaning(game, identities)).sentences.items():
                self.sentences.setdefault(span, sentence)
                digest = unordered("logic", {logic.meaning for logic in sentence.logic}).digest
                meanings.setdefault(span, {})[game.players] = digest
        excerpts = Excerpts(games[0].manual.outline)
        self._now = {
            span: Confirmed(each.text, meanings[span], excerpts.of(each.logic)) for span, each in self.sentences.items()
        }
        texts = {each.text for each in self._now.values()}
        self._before: dict[Span, Confirmed] = {}
        self.stale: list[Stale] = []
        for span, now in self._now.items():
            # A sentence that was reworded, or is new, stands as confirmed if its logic does.
            same = [old for old in record.sentences if old.text == now.text]
            if not any(old.agrees_with(now) for old in same or record.sentences):
                gone = [
                    old
                    for old in record.sentences
                    if old.text not in texts and list(old.lines)[:1] == list(now.lines)[:1]
                ]
                if old := max(same or gone, key=lambda old: len(old.lines.keys() & now.lines.keys()), default=None):
                    self._before[span] = old
                self.stale.append(
                    Stale(now.text, span, self.sentences[span].names, tuple(_diffs(old, now)) if old else None)
                )
        self.stale.sort(key=lambda each: (each.span.file, each.span.start))

    def confirmed(self, spans: Collection[Span]) -> Record:
        """The record in which these stale sentences are confirmed too. The others stay stale."""
        left = {each.span for each in self.stale} - set(spans)
        kept = (self._before.get(span) if span in left else now for span, now in self._now.items())
        return Record([each for each in kept if each], self._identities.stored)


def _diffs(old: Confirmed, new: Confirmed) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A declaration that is only no longer used is left out, if the change that dropped it shows."""
    diffs = {}
    for name in {**new.lines, **old.lines}:
        lines = list(difflib.unified_diff(old.lines.get(name, []), new.lines.get(name, []), n=0, lineterm=""))
        if lines:
            diffs[name] = tuple(line for line in lines[2:] if not line.startswith("@@"))
    yield from (
        {name: diff for name, diff in diffs.items() if name in old.lines and name in new.lines} or diffs
    ).items()


# ---- The file


def read(path: Path, overlay: text.Overlay = lambda path: None) -> Record | None:
    if not path.exists() and overlay(path) is None:
        return None
    source = text.read(path, None, overlay)
    try:
        content = json.loads(source.text)
        if operator.index(content["format"]) != FORMAT:
            message = f"`{path}` is in format {content['format']}, and this ruleproof reads format {FORMAT}"
            raise mistake(Code.FILE, message, None, "Install a later version.")
        names = {str(key): {str(a): str(b) for a, b in group.items()} for key, group in content["names"].items()}
        return Record([_confirmed(each, content["logic"]) for each in content["sentences"]], names)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        hint = (
            "If a merge has left marks in it, take either side. Or delete it, and run `ruleproof book --confirm` again."
        )
        raise mistake(Code.FILE, f"`{path}` is no record of confirmed sentences", Span(source, 0, 0), hint) from None


def _confirmed(entry: Any, logic: Any) -> Confirmed:
    meanings = {int(count): str(digest) for digest, counts in entry["meaning"].items() for count in counts}
    return Confirmed(
        str(entry["text"]), meanings, {key.rpartition(" ")[0]: list(map(str, logic[key])) for key in entry["logic"]}
    )


def written(record: Record) -> str:
    """JSON with one sentence or declaration to a line, in a fixed order, so that version control can merge it."""
    logic, sentences = dict[str, list[str]](), set[str]()
    for each in record.sentences:
        keys = {f"{name} {term('lines', *lines).digest[:4]}": lines for name, lines in each.lines.items()}
        logic |= keys
        meaning = {
            digest: sorted(c for c, own in each.meanings.items() if own == digest) for digest in each.meanings.values()
        }
        sentences.add(_json({"text": each.text, "meaning": meaning, "logic": list(keys)}))
    parts = {
        '"sentences": [': (sorted(sentences), "]"),
        '"logic": {': ([f"{_json(key)}: {_json(lines)}" for key, lines in sorted(logic.items())], "}"),
        '"names": {': ([f"{_json(key)}: {_json(group)}" for key, group in sorted(record.names.items())], "}"),
    }
    blocks = (
        "\n".join([f"  {start}", ",\n".join(f"    {line}" for line in lines), f"  {end}"])
        for start, (lines, end) in parts.items()
    )
    return ",\n".join([f'{{\n  "format": {FORMAT}', *blocks]) + "\n}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)

"""What things are called. Text, tables and pictures all ask here, so that one thing has one name throughout."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Sequence

import inflect

from verifier.book import styled
from verifier.book.catalogue import catalogue
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.boards.geometry import COMPASS
from verifier.model.game import Game
from verifier.model.values import NONE, Value, items_of, name_of
from verifier.syntax import tree as t
from verifier.syntax.spelling import in_a_sentence, needs_quotes

_INFLECT = inflect.engine()
_LONGEST_LIST = 6
_NO_NOUN = re.compile(r"(is|has|in|on|at)\b.*|\w*[^e]ed|won|lost|held|drawn|taken|seen|out")
_SENTENCE_END = re.compile(rf"([.!?][{styled.CLOSING}]*)\s+(?=[{styled.OPENING}]*[^\Wa-z])")


@functools.lru_cache(maxsize=1024)
def spaced(name: str) -> str:
    """`town_hall` and `TownHall` as `town hall`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ").lower().split()) or name


def capital(text: str) -> str:
    at = len(text) - len(text.lstrip(styled.OPENING))
    return text[:at] + text[at : at + 1].upper() + text[at + 1 :]


def row_heading(name: str) -> str:
    return name if needs_quotes(name) else capital(in_a_sentence(name))


def sentence(text: str) -> str:
    text = text.strip()
    has_end = text.rstrip(f"\u201c\u201d\"'){styled.CLOSING}").endswith((".", "!", "?", ":"))
    return capital(text) + ("" if has_end or not text else ".")


def sentences(text: str) -> list[str]:
    pieces = _SENTENCE_END.split(text)
    return ["".join(pieces[at : at + 2]) for at in range(0, len(pieces), 2)]


def first_sentence(text: str) -> str:
    return sentences(text)[0]


def quoted(text: str) -> str:
    return f"\u201c{text}\u201d"


def one(noun: str) -> str:
    if noun.startswith("other "):
        return f"an{noun}"
    return _INFLECT.a(noun) if noun.strip() else noun


def plural(noun: str) -> str:
    """A noun that is plural already, such as `pips`, stays as it is."""
    many = _INFLECT.plural_noun(noun) if noun.strip() else noun
    return noun if noun.endswith("s") and many == f"{noun}s" else many


def joined(pieces: Sequence[tuple[str, str | None]]) -> str:
    """Runs a phrase together. Each piece that stands for a placeholder comes with the noun for its kind.

    In `tower {t}` and `a {pips}`, the word before the placeholder suits a number but not `that tower`, and is dropped.
    """
    text = ""
    for piece, noun in pieces:
        if noun and re.match(rf"(the|that|you|your|Player|{re.escape(noun)})\b.", f"{piece} ") and piece != noun:
            text = re.sub(rf"\b((an?|the) )?({re.escape(noun)}s? )?$", "", text, count=1, flags=re.IGNORECASE)
        text += piece
    return text


def _counted(items: Sequence[str]) -> list[str]:
    """In a long list, a run of one item is said once, with its number."""
    if len(items) <= _LONGEST_LIST:
        return list(items)
    runs = [(item, len(list(run))) for item, run in itertools.groupby(items)]
    return [f"{count} \u00d7 {item}" if count > 1 else item for item, count in runs]


class Nouns:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.catalogue = catalogue(game.manual.options.language)
        self._boards = {board.name.text for board in game.manual.outline.all(t.Board)}

    def is_player(self, type_: ty.Type) -> bool:
        return isinstance(inner := ty.certain(type_), ty.IntType) and inner.name == "Player"

    def is_space(self, type_: ty.Type) -> bool:
        return isinstance(inner := ty.certain(type_), ty.NamesType | ty.RecordType) and inner.name in self._boards

    def is_direction(self, type_: ty.Type) -> bool:
        return isinstance(inner := ty.certain(type_), ty.NamesType) and {*inner.members, *inner.dropped} == {*COMPASS}

    def is_playing_card(self, type_: ty.Type) -> bool:
        return isinstance(type_, ty.RecordType) and {name for name, _ in type_.fields} == {"rank", "suit"}

    def numbers_things(self, type_: ty.Type) -> bool:
        """Whether a 3 of this type says which, as in `pawn 3`, and not how many: a state has a place for each."""
        is_named = isinstance(type_, ty.IntType | ty.NamesType) and type_.name
        places = (index.type for variable in self._game.variables for index in variable.indexes)
        return bool(is_named) and type_ in map(ty.certain, places)

    def kind(self, type_: ty.Type) -> str:
        """What one value of a type is called: its `shown as`, or its name."""
        match type_ := ty.certain(type_):
            case ty.CollectionType():
                count = f"{type_.limit} " if type_.exact else ""
                return f"{'list' if type_.kind == 'list' else 'group'} of {count}{plural(self.kind(type_.item))}"
            case ty.IntType(name=str(name)) | ty.NamesType(name=name) | ty.RecordType(name=name) if name.isidentifier():
                label = self._game.notes.get(name, ir.Notes()).label
                return "".join(part for part in label if isinstance(part, str)) if label else self.spaced(name)
            case ty.IntType():
                return "number"
        return "answer" if type_ == ty.BOOL else "choice"

    def spaced(self, name: str) -> str:
        """German keeps the capitals of its nouns."""
        return spaced(name) if self.catalogue.is_english else name.replace("_", " ")

    def many(self, noun: str) -> str:
        """Only English plurals are known."""
        return plural(noun) if self.catalogue.is_english else noun

    def value(self, value: Value, type_: ty.Type, bare: bool = False) -> str:
        """`bare` is for a placeholder, where the author has written `Player` or `tower` before it."""
        say = self.catalogue.say
        if value is NONE:
            return say("nobody") if self.is_player(type_) else say("none")
        match type_ := ty.certain(type_):
            case ty.BoolType():
                return say("yes") if value else say("no")
            case ty.TextType():
                return styled.of_cell(value)
            case ty.IntType() if self.is_player(type_) and not bare:
                return say("Player {number}", number=value)
            case ty.NamesType():
                return in_a_sentence(name_of(value, type_))
            case ty.RecordType(fields=fields):
                parts = [self.value(part, field, bare) for part, (_, field) in zip(value, fields, strict=True)]
                named = [isinstance(ty.certain(field), ty.NamesType) for _, field in fields]
                by_name = {name: part for (name, _), part in zip(fields, parts, strict=True)}
                if self.is_playing_card(type_) and NONE not in value:
                    return say("{rank} of {suit}", **by_name)
                if len(named) == 2 and any(named):
                    owners = [at for at, (_, field) in enumerate(fields) if self.is_player(field)]
                    if owners and NONE not in value and not bare and self.catalogue.is_english:
                        return f"{parts[owners[0]]}\u2019s {parts[1 - owners[0]]}"
                    given = [part for part, own in zip(parts, value, strict=True) if own is not NONE] or parts
                    return " ".join(given if named[0] else given[::-1])
                return f"({', '.join(f'{spaced(name)} {p}' for (name, _), p in zip(fields, parts, strict=True))})"
            case ty.CollectionType():
                items = [self.value(item, type_.item, bare) for item in items_of(value, type_.kind)]
                nested = isinstance(type_.item, ty.CollectionType)
                items = _counted([f"({item})" if nested else item for item in items])
                empty = say("nobody") if self.is_player(type_.item) else say("nothing")
                return self.catalogue.all_of(items) or empty
        return str(value)

    def index(self, local: ir.Local, text: str) -> str:
        """`3` as `tower 3` or `column 3`. What is a name or a phrase already stays as it is."""
        if not text.lstrip("-").isdigit():
            return text
        return f"{spaced(local.name) if len(local.name) > 2 else self.kind(local.type)} {text}"

    def heading(self, variable: ir.Variable, indexes: Sequence[str]) -> str:
        """One place of a state, to begin a row of a table: `Score of Player 2`, `Tray 1` or `Board (c3)`."""
        name, given = self.spaced(variable.name), list(map(self.index, variable.indexes, indexes))
        is_owned = len(given) == 1 and self.is_player(variable.indexes[0].type) and not _NO_NOUN.fullmatch(name)
        if not given or is_owned or self._game.notes.get(variable.name, ir.Notes()).label:
            return capital(self.place(variable, indexes).removeprefix("the "))
        if len(given) == 1 and given[0].startswith(f"{name} "):
            return capital(given[0])
        return capital(f"{name} ({', '.join(given)})")

    def place(self, variable: ir.Variable, indexes: Sequence[str]) -> str:
        """One place of a state: its `shown as`, or `the score of Player 2`."""
        label = self._game.notes.get(variable.name, ir.Notes()).label
        given = dict(zip(variable.indexes, indexes, strict=False))
        pieces: list[tuple[str, str | None]] = []
        for part in label or ():
            if isinstance(part, str):
                pieces.append((part, None))
            elif isinstance(part, ir.Const):
                pieces.append((self.value(part.value, part.type, bare=True), None))
            else:
                local = part.local if isinstance(part, ir.Get) else None
                noun = self.kind(part.type)
                pieces.append((given.pop(local) if local in given else f"that {noun}", noun))
        name = joined(pieces) if label else self.spaced(variable.name)
        rest = [self.index(local, text) for local, text in given.items()]
        name = name.removeprefix("the ")
        if not self.catalogue.is_english:
            return f"{name} ({', '.join(rest)})" if rest else name
        if rest == ["you"]:
            return f"your {name}"
        return f"the {name}" + (f" {'of' if len(rest) == 1 else 'at'} {self.catalogue.all_of(rest)}" if rest else "")

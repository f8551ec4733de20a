"""The pieces as a saved object for Tabletop Simulator, with their pictures as PNG files in a folder beside it.

The format is that of the pages "Save File Format", "Custom Deck" and "Asset Creation" at kb.tabletopsimulator.com.
"""

from __future__ import annotations

import hashlib
import io
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verifier.book import styled
from verifier.book.components import Component, Face
from verifier.book.formats.files import Files
from verifier.book.formats.pdf import Typesetter
from verifier.book.kit.faces import Box, Side
from verifier.book.pictures.marks import Frame
from verifier.book.pictures.svg import WHITE
from verifier.model.manual import PieceKind, ShapeKind
from verifier.templating import element, plain

COLUMNS, ROWS = 10, 7
"""The most cards on one sheet. Its last place is kept free, since it can stand for a hidden card."""
MOST_PIXELS = 4096
_PIXELS = 12
"""To a millimetre, where the sheet has room."""
_UNIT = 25.4
"""Millimetres. A tile of scale 1 is about two such units across."""
_OUR_NAME = re.compile(r"(cards|backs?|token|board)-[0-9a-f]{8}\.png")
_BOX, _CIRCLE = 0, 2
_PICTURE = """
#set page(width: auto, height: auto, margin: 0pt)
#let (width, height) = (int(sys.inputs.width) * 1pt, int(sys.inputs.height) * 1pt)
#image(bytes(sys.inputs.svg), format: "svg", width: width, height: height, fit: "stretch")
"""


def files(box: Box, typesetter: Typesetter, title: str, path: Path, url: str | None) -> Files:
    """With a `url`, the file names its pictures under that address, and otherwise by their paths on this machine."""
    writer = _Writer(box, typesetter, folder := path.with_name(f"{path.stem}-sheets"), url)
    objects, x = [], 0.0
    for component in box.printed:
        faces = [face for face in component.faces if face.front and face.copies]
        width = max(box.side(component, face.front).size[0] for face in faces) / _UNIT
        for at, each in enumerate(
            writer.deck(component, faces) if component.kind is PieceKind.CARD else writer.tiles(component, faces)
        ):
            # The tiles of one kind lie in columns of ten.
            each["Transform"] |= {
                "posX": round(x + width / 2 + at // 10 * (width + 0.3), 2),
                "posZ": round(at % 10 * -(width + 0.3), 2),
            }
            objects.append(each)
        x = objects[-1]["Transform"]["posX"] + width / 2 + 1
    save = {
        "SaveName": _text(title),
        "GameMode": "",
        "Date": "",
        "Table": "",
        "Sky": "",
        "Note": "",
        "Rules": "",
        "ObjectStates": objects,
    }
    contents = {**writer.pictures, path: (json.dumps(save, indent=2) + "\n").encode()}
    return Files(contents, folder, lambda other: bool(_OUR_NAME.fullmatch(other.name)))


def _text(words: str) -> str:
    """Square brackets would be read as BBCode."""
    return plain(styled.unstyled(words)).replace("[", "(").replace("]", ")")


def _object(name: str, nickname: str, scale: float = 1, face_down: bool = False, **more: object) -> dict[str, Any]:
    place = {"posX": 0, "posY": 1, "posZ": 0, "rotX": 0, "rotY": 180, "rotZ": 180 if face_down else 0}
    size = {"scaleX": round(scale, 3), "scaleY": 1, "scaleZ": round(scale, 3)}
    return {"Name": name, "Transform": place | size, "Nickname": _text(nickname), **more}


class _Writer:
    def __init__(self, box: Box, typesetter: Typesetter, folder: Path, url: str | None) -> None:
        self._box, self._typesetter, self._folder, self._url = box, typesetter, folder, url
        self.pictures: dict[Path, bytes] = {}
        self._addresses: dict[str, str] = {}
        self._sheets = 0

    def deck(self, component: Component, faces: Sequence[Face]) -> Iterator[dict[str, Any]]:
        """A card's number is 100 times that of its sheet, plus its place there, counted row by row from 0."""
        sheets, cards, room = {}, [], COLUMNS * ROWS - 1
        for own in (faces[at : at + room] for at in range(0, len(faces), room)):
            self._sheets += 1
            columns = min(max(math.ceil(math.sqrt((len(own) + 1) * COLUMNS / ROWS)), 2), COLUMNS)
            rows = max(math.ceil((len(own) + 1) / columns), 2)
            fronts = [self._box.side(component, face.front) for face in own]
            backs = [self._box.side(component, face.back or face.front[:1]) for face in own]
            has_own_backs = len(set(backs)) > 1
            sheet = {
                "FaceURL": self._sheet("cards", fronts, columns, rows),
                "BackURL": self._sheet("backs", backs, columns, rows)
                if has_own_backs
                else self._sheet("back", backs[:1]),
                "NumWidth": columns,
                "NumHeight": rows,
                "BackIsHidden": True,
                "UniqueBack": has_own_backs,
            }
            sheets[str(self._sheets)] = sheet
            for at, face in enumerate(own):
                cards += [
                    _object("Card", face.name, CardID=100 * self._sheets + at, CustomDeck={str(self._sheets): sheet})
                ] * face.copies
        numbers = [card["CardID"] for card in cards]
        deck = _object(
            "DeckCustom", component.name, face_down=True, DeckIDs=numbers, CustomDeck=sheets, ContainedObjects=cards
        )
        yield deck if len(cards) > 1 else cards[0]

    def tiles(self, component: Component, faces: Sequence[Face]) -> Iterator[dict[str, Any]]:
        for face in faces:
            front, back = (self._box.side(component, marks) for marks in (face.front, face.back or face.front))
            is_round = component.kind is PieceKind.TOKEN and face.front[0].kind is ShapeKind.TOKEN
            tile = {"Type": _CIRCLE if is_round else _BOX, "Thickness": 0.1, "Stackable": False, "Stretch": True}
            pictures = {
                "ImageURL": self._sheet(str(component.kind), [front]),
                "ImageSecondaryURL": self._sheet(str(component.kind), [back]),
            }
            # A token's name would give away what lies face down.
            name = component.name if face.back else face.name
            for _ in range(face.copies):
                yield _object(
                    "Custom_Tile", name, min(front.size) / _UNIT / 2, CustomImage={**pictures, "CustomTile": tile}
                )

    def _sheet(self, kind: str, sides: Sequence[Side], columns: int = 1, rows: int = 1) -> str:
        """The address of a picture of these sides. Its name changes with it, as the simulator caches by name."""
        from PIL import Image

        width, height = (max(side.size[at] for side in sides) for at in (0, 1))
        parts = [element("rect", width=width * columns, height=height * rows, fill=WHITE)]
        parts += [self._box.drawn(side, at % columns * width, at // columns * height) for at, side in enumerate(sides)]
        svg = self._box.painter.image(parts, Frame(0, 0, width * columns, height * rows), kind).svg
        if svg not in self._addresses:
            pixels = min(_PIXELS, MOST_PIXELS / max(width * columns, height * rows))
            size = {"width": str(int(width * pixels) * columns), "height": str(int(height * pixels) * rows)}
            png, saved = (
                self._typesetter.compiler(_PICTURE, svg=svg, **size).compile(format="png", ppi=72),
                io.BytesIO(),
            )
            Image.open(io.BytesIO(png)).convert("RGB").save(saved, "png")
            path = self._folder / f"{kind}-{hashlib.sha256(svg.encode()).hexdigest()[:8]}.png"
            self.pictures[path] = saved.getvalue()
            self._addresses[svg] = f"{self._url.rstrip('/')}/{quote(path.name)}" if self._url else os.path.abspath(path)
        return self._addresses[svg]

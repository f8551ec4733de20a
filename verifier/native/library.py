"""Python's side of the C structures, and of calling into C."""

from __future__ import annotations

import ctypes
import enum
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from verifier.native.compiler import SOURCES, OutOfMemory, library

NO_POSITION = 2**32 - 1


class Mirror(ctypes.Structure):
    """The first fields of a structure in C, whose file and name `c_type` gives. A test compares their offsets."""

    c_type: ClassVar[tuple[str | Path, str]]


class Constants(enum.IntEnum):
    """Constants of the same names in `c_file`. A test compares their values."""


class Event(Constants):
    """What a monitor is told."""

    c_file = enum.nonmember("model.h")

    MET_STEP = 0
    MET_PHASE = 1
    HIT = 2
    CLAIM_FAILS = 3
    SOURCE = 4
    GAP = 5
    CLASH = 6
    BAD_HEAD = 7
    BAD_BODY = 8
    ENDLESS = 9
    FORK = 10
    TOO_LONG = 11
    LEAK = 12
    BAD_VIEW = 13
    LOOP = 14
    NO_END = 15


class Note(NamedTuple):
    """A row of notes.h."""

    what: Event
    a: int
    b: int
    value: int
    time: int
    other: int


def numbers(names: str) -> list[tuple[str, Any]]:
    return [(name, ctypes.c_uint64) for name in names.split()]


def pointers(names: str) -> list[tuple[str, Any]]:
    return [(name, ctypes.c_void_p) for name in names.split()]


class Array(Mirror):
    c_type = "model.h", "Array"
    _fields_ = (("items", ctypes.c_void_p), ("count", ctypes.c_size_t), ("bytes", ctypes.c_size_t))

    def read(self, item_bytes: int) -> bytes:
        return bytes((ctypes.c_char * (self.count * item_bytes)).from_address(self.items)) if self.count else b""


class Positions(Mirror):
    c_type = "table.h", "Positions"
    _fields_ = (
        *numbers("words bits count expanded transitions"),
        *pointers("index positions parents stops first_edges edges"),
    )


class Library:
    """One of our C files. All their arguments are addresses or 64-bit numbers."""

    def __init__(self, name: str | Path) -> None:
        self._library = library(SOURCES / name)

    def call(self, name: str, *arguments: int, gives: Any = None) -> int:
        function = self._library[name]
        function.restype = gives
        return function(*map(ctypes.c_uint64, arguments)) or 0

    def opened(self, name: str, *arguments: int) -> int:
        """For a function that gives an address, or NULL if memory ran out."""
        if address := self.call(name, *arguments, gives=ctypes.c_void_p):
            return address
        raise MemoryError

    def begun(self, name: str, *arguments: int) -> int:
        """The same at the beginning of some work, which the interpreter can then still do."""
        try:
            return self.opened(name, *arguments)
        except MemoryError:
            raise OutOfMemory from None

    def managed(self, name: str, *arguments: int) -> bool:
        """For a function that says whether memory sufficed."""
        return bool(self.call(name, *arguments, gives=ctypes.c_int))

    def array(self, name: str, *arguments: int) -> Array:
        return Array.from_address(self.opened(name, *arguments))

    def notes(self, name: str, owner: int) -> list[Note]:
        rows = struct.iter_unpack("=QiiqQQ", self.array(name, owner).read(40))
        return [Note(Event(what), *rest) for what, *rest in rows]


def earliest(notes: Iterable[Note]) -> list[Note]:
    """The first of each kind, in order of time."""
    firsts: dict[tuple[int, ...], Note] = {}
    for note in sorted(notes, key=lambda note: (note.time, note)):
        firsts.setdefault(note[:4], note)
    return list(firsts.values())

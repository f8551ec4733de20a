"""Compiled plays that keep their moments. The loop is in c/moments.c."""

from __future__ import annotations

import ctypes
import weakref

from verifier.native.compiler import Unavailable
from verifier.native.library import Library
from verifier.native.model import Model
from verifier.system.memory import allowance

C_FILE = "moments.c"
_MOVES_FOR_A_UNIT = 16
"""Of work, as that file counts it."""


def can_be_compiled() -> bool:
    try:
        Library(C_FILE)
    except Unavailable:
        return False
    return True


class Stroller:
    def __init__(self, model: Model, usual_moves: int = 0) -> None:
        """`usual_moves` is how many are on offer at an average step."""
        self.model, self._library = model, Library(C_FILE)
        self._work_for_a_step = 1 + usual_moves // _MOVES_FOR_A_UNIT
        self._address = self._library.begun("stroller_open", model.address, allowance(None))
        weakref.finalize(self, self._library.call, "stroller_close", self._address).atexit = False

    def moments(self, origins: bytes, length: int, one_in: int, steps: int, seed: int) -> bytes:
        """About `one_in` so many moments, packed, of about that many `steps`.

        Plays of at most `length` begin at each origin.
        """
        work = steps * self._work_for_a_step
        size, buffer = 8 * self.model.words, ctypes.create_string_buffer(origins)
        arguments = (ctypes.addressof(buffer), len(origins) // size, length, one_in, work, seed % 2**64)
        return self._library.array("stroller_run", self._address, *arguments).read(size)

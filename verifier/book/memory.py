"""Remembering what takes long to find out about a game, for as long as its logic stays the same.

An editor rewords a book many times for each change to a rule. Results are kept in the user's cache under a digest of
all that can bear on them, the engines at hand included, so only the first book after such a change has to wait.
"""

from __future__ import annotations

import functools
import importlib.util
import json
import os
from pathlib import Path
from typing import Any

from verifier.loading.rules import Request
from verifier.native.compiler import has_compiler
from verifier.system import cache


def recall(what: str, digest: str, request: Request) -> Any:
    """What was kept for the logic with this digest, as JSON holds it, or None."""
    return json.loads(cache.read(_key(what, digest, request), ".json") or "null")


def keep(what: str, digest: str, request: Request, value: object) -> None:
    cache.keep(_key(what, digest, request), ".json", json.dumps(value).encode(), makes_room=False)


def _key(what: str, digest: str, request: Request) -> str:
    return json.dumps([what, digest, request.size, request.flags, has_compiler(), _programs()])


@functools.cache
def _programs() -> list[tuple[int, int]]:
    """The size and age of each file of ruleproof and of Z3's first. In a checkout they change between versions."""
    tree = os.walk(Path(__file__).parents[1])
    files = sorted(
        f"{folder}/{name}" for folder, _, names in tree for name in names if name.endswith((".py", ".c", ".h"))
    )
    if (z3 := importlib.util.find_spec("z3")) and z3.origin:
        files.append(z3.origin)
    return [(status.st_size, status.st_mtime_ns) for status in map(os.stat, files)]

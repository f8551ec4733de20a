"""A play as people keep it in a file, and as they type one step of it."""

from __future__ import annotations

import json
import re

from verifier.errors import Source
from verifier.syntax.spelling import QUOTED, WORD, in_rules

_PIECE = re.compile(rf"{QUOTED.pattern}|#.*|[()]")
_TYPED_ARGUMENT = re.compile(rf"{QUOTED.pattern}|\S+")


def from_file(saved: Source) -> Source:
    """A file may also have one step on each line, comments, or the list that JSON gives. Lines keep their numbers."""
    depth = 0

    def plain(found: re.Match[str]) -> str:
        nonlocal depth
        piece = found[0]
        depth += (piece == "(") - (piece == ")")
        if piece.startswith("#"):
            return ""
        # Between brackets, quotes hold a name. Elsewhere they are those of JSON, round a whole step.
        return f" {_unescaped(piece)}".ljust(len(piece)) if piece.startswith('"') and not depth else piece

    text = re.sub(r"\A(\s*)\[|\](?=\s*\Z)", lambda found: f"{found[1] or ''} ", _PIECE.sub(plain, saved.text))
    lines = (re.sub(r"(?<=[\w)])$", ",", line.rstrip()) for line in text.split("\n"))
    return Source(saved.path, "\n".join(lines).rstrip().removesuffix(","))


def _unescaped(quoted: str) -> str:
    try:
        return str(json.loads(quoted, strict=False))
    except ValueError:
        return quoted[1:-1]


def readings_of_typed(typed: str) -> list[str]:
    """`place 2 3` stands for `place(2, 3)`. If that cannot be read, `buy Old Mill` stands for `buy("Old Mill")`."""
    step, _, rest = typed.partition(" ")
    if not rest or not WORD.fullmatch(step) or rest.lstrip().startswith("("):
        return [typed]
    arguments = rest if "," in QUOTED.sub("", rest) else ", ".join(_TYPED_ARGUMENT.findall(rest))
    return [f"{step}({arguments})", f"{step}({in_rules(rest.strip())})"]

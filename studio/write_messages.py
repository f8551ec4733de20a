"""Writes src/channel/messages.ts from the classes in `verifier.studio.messages`. Run it after a change to them."""

from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from verifier.studio.messages.base import CALLS, Call, Data

TARGET = Path(__file__).with_name("src") / "channel" / "messages.ts"
_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def typescript() -> str:
    kinds = [kind for kind in Data.__subclasses__() if kind is not Call] + list(CALLS.values())
    names = [kind.__name__ for kind in kinds]
    assert len(set(names)) == len(names), "two messages have one name"
    lines = ["// Written by write_messages.py from verifier/studio/messages, which says what each means.", ""]
    for kind in sorted(kinds, key=lambda kind: kind.__name__):
        fields = [f"  readonly {name}: {_written(type_)};" for name, type_ in get_type_hints(kind).items()]
        lines += [f"export interface {kind.__name__} {{", *fields, "}", ""]
    lines.append("export interface Calls {")
    for name, call in sorted(CALLS.items()):
        result, news = map(_written, get_args(vars(call)["__orig_bases__"][0]))
        lines.append(f"  {name}: {{ with: {name}; result: {result}; news: {news} }};")
    return "\n".join([*lines, "}", ""])


def _written(type_: Any) -> str:
    origin, parts = get_origin(type_), get_args(type_)
    if origin is Literal:
        return " | ".join(f'"{part}"' for part in parts)
    if origin in (Union, UnionType):
        return " | ".join(map(_written, parts))
    if origin is list:
        return f"ReadonlyArray<{_written(parts[0])}>"
    if origin is dict:
        return f"Readonly<Record<string, {_written(parts[1])}>>"
    return _PLAIN.get(type_) or str(type_.__name__)


if __name__ == "__main__":
    TARGET.write_text(typescript(), encoding="utf-8", newline="\n")

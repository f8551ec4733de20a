"""What the release promised, as data that can be recorded from one version and compared with another.

Wording is no promise, and neither is which engine answers or which of several plays is shown. A later version may add
keys, flags, names and results, and may decide what was undecided.
"""

import dataclasses
import enum
import inspect
import json
import re
import shlex
import shutil
from pathlib import Path

import verifier
from tests.support import ruleproof

HERE = Path(__file__).parent
RECORDED = HERE / "recorded.json"
COMMANDS = "check play explore questions diff book odds new explain fmt lsp completion"
ANY = "(any)"
"""Stands in the record for a value of which only the key is promised."""

_FREE_TO_CHANGE = {
    *("by", "covered", "message", "hint", "notes", "facts", "text", "invariants", "reasons", "question", "column"),
    *("play", "other_play", "shortest", "share_of_games", "interval", "games", "played_at", "looked_at", "value"),
}
_PUBLIC_FIELDS = {"Game": ["title", "size", "players"], "Report": ["interrupted"]}
"""Classes of which the manual makes only some fields public."""
_PRIVATE_FIELDS = {"story", "excerpt"}


def calls():
    lines = (HERE / "calls.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def copy_files(folder):
    for name in ("games", "tables", "plays"):
        shutil.copytree(HERE / name, Path(folder) / name)


def answer(call):
    """The exit code of a call in the current folder, the files that it makes there, and its JSON if it prints any."""
    before = set(Path().iterdir())
    run = ruleproof(*shlex.split(call))
    made = sorted(path.name for path in set(Path().iterdir()) - before)
    return {"exit": run.code, "files": made, "json": json.loads(run.out) if "--format json" in call else None}


def promised(value):
    """JSON without what is free to change."""
    if isinstance(value, list):
        return [promised(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("verdict") == "undecided":
        value = value | dict.fromkeys(("verdict", "where", "steps"), ANY)
    return {key: ANY if key in _FREE_TO_CHANGE else promised(item) for key, item in value.items()}


def broken(old, new, path=""):
    """The ways in which `new` does not keep to `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        lost = [f"{path}.{key} is gone" for key in old if key not in new]
        return lost + [way for key in old if key in new for way in broken(old[key], new[key], f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and old and isinstance(old[0], dict):
        nearest = (min((broken(item, other, f"{path}[]") for other in new or [None]), key=len) for item in old)
        return [way for ways in nearest for way in ways]
    return [] if old in (ANY, new) else [f"{path} was {old!r}, and is {new!r}"]


def plays(document):
    """The plays in the JSON of a check, each with the arguments that replay it."""
    return [
        [result["game"], *result["flags"], "--replay", ", ".join(result["play"])]
        for result in (document or {}).get("results", ())
        if result.get("play") and result["check"] != "example"
    ]


def position(arguments):
    return json.loads(ruleproof("play", *arguments, "--format", "json").out)


def flags(command):
    """The flags in a command's help, and the words that they offer to choose from."""
    usage = ruleproof(command, "--help").out
    choices = [word for offered in re.findall(r"\{([\w,]+)\}", usage) for word in offered.split(",")]
    return sorted({*re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage), *choices})


def python_name(name):
    """What a program may rely on in one public name."""
    thing = getattr(verifier, name)
    if inspect.isfunction(thing):
        parameters = inspect.signature(thing).parameters.values()
        return {
            "in order": {str(at): each.name for at, each in enumerate(parameters) if each.kind < each.KEYWORD_ONLY},
            "required": [each.name for each in parameters if each.default is each.empty],
            "defaults": {each.name: repr(each.default) for each in parameters if each.default is not each.empty},
        }
    if not isinstance(thing, type):
        return {"type": type(thing).__name__}
    if issubclass(thing, enum.Enum):
        return {"members": {member.name: member.value for member in thing}}
    if issubclass(thing, BaseException):
        return {"is a": {base.__name__: True for base in thing.__mro__}}
    fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
    return {"has": dict.fromkeys([*fields, *_properties(thing)], True)}


def public_part(name, described):
    if name in _PUBLIC_FIELDS:
        return {"has": dict.fromkeys([*_PUBLIC_FIELDS[name], *_properties(getattr(verifier, name))], True)}
    if "has" in described:
        return {"has": {field: True for field in described["has"] if field not in _PRIVATE_FIELDS}}
    return described


def _properties(class_):
    return [name for name, member in inspect.getmembers(class_) if isinstance(member, property) and name[0] != "_"]

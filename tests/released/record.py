"""Writes `recorded.json`. Run it only against a checkout of the release, and only to add to what is pinned:

PYTHONPATH=RELEASE:. python -P -m tests.released.record
"""

import contextlib
import json
import shlex
import sys
import tempfile
from pathlib import Path

import verifier
from tests.released import promises


def record():
    answers = {call: promises.answer(call) for call in promises.calls()}
    plays = [play for answer in answers.values() for play in promises.plays(answer["json"])]
    return {
        "calls": promises.promised(answers),
        "plays": {shlex.join(play): promises.position(play) for play in plays},
        "flags": {command: promises.flags(command) for command in promises.COMMANDS.split()},
        "python": {name: promises.public_part(name, promises.python_name(name)) for name in verifier.__all__},
    }


def one_entry_a_line(recorded):
    def entries(part):
        return ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())

    return "{\n" + ",\n".join(f' "{name}": {{\n{entries(part)}\n }}' for name, part in recorded.items()) + "\n}\n"


if __name__ == "__main__":
    if Path(verifier.__file__).resolve().is_relative_to(promises.HERE.resolve().parents[1]):
        sys.exit("This is the working copy of ruleproof. Put a checkout of the release first on PYTHONPATH.")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        promises.copy_files(folder)
        promises.RECORDED.write_text(one_entry_a_line(record()), encoding="utf-8")

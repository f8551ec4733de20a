"""A worker process. It reads one call from each line of its input, and writes its news and its answer as lines."""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import NoReturn

import psutil

from verifier.errors import RulesError
from verifier.studio.answers.desk import Desk
from verifier.studio.answers.dispatch import answer
from verifier.studio.folder import Folder
from verifier.studio.messages.base import Failed, call_from, failed, to_json
from verifier.system import memory, programs

_SECONDS_BETWEEN_LOOKS = 0.5
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(folder: str, recursion_limit: str) -> None:
    sys.setrecursionlimit(int(recursion_limit))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=_leave_with_the_server, daemon=True).start()
    # Whatever a library or a child process prints must not get between the answers.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii", newline="\n")
    os.dup2(2, 1)

    def say(kind: str, content: object) -> None:
        try:
            print(to_json({kind: content}), file=answers, flush=True)
        except BrokenPipeError:
            _leave()

    desk = Desk(Folder(Path(folder)), lambda news: say("news", news))
    for line in sys.stdin.buffer:
        asked = json.loads(line)
        try:
            say("result", _answered(asked["call"], asked["with"], desk))
        except Failed as error:
            say("failure", error.failure)


def _answered(name: str, fields: object, desk: Desk) -> object:
    try:
        with memory.shortage_as_memory_error():
            return answer(call_from(name, fields), desk)
    except Failed:
        raise
    except RulesError as error:
        raise Failed(desk.folder.failure(error)) from None
    except MemoryError:
        raise failed("limit", "There is too little memory for this.", "Try smaller settings.") from None
    except Exception as error:
        traceback.print_exc()
        hint = "This is a fault in ruleproof, not in your file. Please report it."
        raise failed("internal", f"{type(error).__name__}: {error}", hint) from None


def _leave_with_the_server() -> None:
    """A server that is killed cannot end its workers, and a busy worker does not notice that its input has closed."""
    itself = psutil.Process()
    server = itself.parent()
    while server and itself.parent() == server:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    _leave()


def _leave() -> NoReturn:
    for child in psutil.Process().children():
        programs.kill_tree(child.pid)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])

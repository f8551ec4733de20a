"""A C compiler for ruleproof under Wine, where Zig does not run: MinGW's cross compiler, on the Linux side.

Wine cannot wait for a Linux program. So this file, run by Windows' Python, leaves its arguments in a folder and waits
for the answer, which `serving` gives.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

CROSS_COMPILER = "x86_64-w64-mingw32-gcc"


def _write(path, content):
    path.with_suffix(".part").write_text(json.dumps(content))
    path.with_suffix(".part").rename(path)


@contextlib.contextmanager
def serving(folder):
    drives, done = Path(os.environ["WINEPREFIX"]) / "dosdevices", threading.Event()

    def on_linux(word):
        return re.sub(
            r"([A-Za-z]:)(\\.*)", lambda path: str(drives / path[1].lower()) + path[2].replace("\\", "/"), word
        )

    def serve():
        while not done.wait(0.05):
            for request in folder.glob("*.request"):
                run = subprocess.run(
                    [CROSS_COMPILER, *map(on_linux, json.loads(request.read_text()))], capture_output=True
                )
                request.unlink()
                _write(request.with_suffix(".answer"), [run.returncode, run.stderr.decode()])

    (thread := threading.Thread(target=serve)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


if __name__ == "__main__":
    request = Path(sys.argv[1], f"{uuid.uuid4().hex}.request")
    _write(request, sys.argv[2:])
    while not request.with_suffix(".answer").exists():
        time.sleep(0.05)
    code, complaint = json.loads(request.with_suffix(".answer").read_text())
    print(complaint, end="", file=sys.stderr)
    sys.exit(code)

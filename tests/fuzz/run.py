"""Fuzzes the parser and the table reader with atheris: `python -m tests.fuzz.run -max_total_time=600`.

Other flags go to libFuzzer too. An input that crashes is saved in the current folder.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["verifier"]):
    from tests.fuzz import targets

if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    corpus = Path(tempfile.mkdtemp(prefix="ruleproof-corpus-"))
    for number, seed in enumerate(targets.seeds()):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], "-timeout=60", "-print_final_stats=1", *sys.argv[1:], str(corpus)], targets.run)
    atheris.Fuzz()

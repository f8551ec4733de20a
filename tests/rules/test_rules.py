"""Each file here is a small game that shows one point of the language's meaning, and says what `check` must give.

    #: failed gap after roll, die(1)    a result with its verdict, check and name, and the shortest play if it has one
    #: positions 5                      the number of positions

Every result that is not listed must be proved.
"""

import re
from pathlib import Path

import pytest

import verifier

FILES = sorted(Path(__file__).parent.glob("*.rules"))


def told(result):
    words = " ".join(filter(None, (result.verdict, result.check, result.name)))
    return words if result.play is None or result.check == "example" else f"{words} after {', '.join(result.play)}"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_game_gives_the_results_that_it_lists(path):
    lines = re.findall(r"^#: (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    results = verifier.check(path, engine="search").results
    found = [told(result).strip() for result in results if result.verdict != "proved"]
    if any(line.startswith("positions") for line in lines):
        found.append(f"positions {verifier.explore(path).positions}")
    assert sorted(found) == sorted(lines)
    for result in results:
        if result.play is not None and result.check != "example":
            verifier.replay(path, result.play)

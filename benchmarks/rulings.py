"""Which rulings change a game most: each other reading beside the rulings, under random play.

    python benchmarks/rulings.py FILE GAMES FIGURE...

The rows are sorted by the change in the first figure. A star marks a change beyond both 95% intervals.
"""

import sys
from pathlib import Path

from verifier.api.odds import odds
from verifier.errors import RuleproofError
from verifier.loading.readings import versions
from verifier.loading.rules import Rules
from verifier.model.readings import Choices
from verifier.odds.results import Figure
from verifier.syntax import text


def change(ruled: Figure, other: Figure) -> str:
    if not (ruled.value and ruled.interval and other.interval and other.value is not None):
        return f"{other.value!s:>20}"
    clear = other.interval[0] > ruled.interval[1] or other.interval[1] < ruled.interval[0]
    return f"{other.value:>11.4g} {other.value / ruled.value - 1:>+7.0%}{'*' if clear else ' '}"


def main(file: str, games: str, *names: str) -> None:
    questions = Rules(text.read(Path(file))).questions
    ruled, rows = odds(file, simulate=int(games), only=names), []
    for question in questions:
        for reading, choices in list(versions(questions, question, Choices()).items())[1:]:
            label = f"{question}={reading}"
            try:
                other = odds(file, simulate=int(games), only=names, readings=choices.readings)
            except RuleproofError as error:
                rows.append((float("inf"), f"{label:<40} no odds: {error}"))
                continue
            cut = f"  ({other.cut_off:,} cut off)" * bool(other.cut_off)
            size = abs((other[names[0]].value or 0) - (ruled[names[0]].value or 0))
            rows.append((size, f"{label:<40}{''.join(change(ruled[name], other[name]) for name in names)}{cut}"))
    print(f"{'':<40}" + "".join(f"{name:>20}" for name in names))
    print(f"{'the rulings':<40}" + "".join(f"{ruled[name].value:>11.4g}{'':9}" for name in names))
    print("\n".join(row for _, row in sorted(rows, reverse=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])

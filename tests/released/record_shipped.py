"""Writes `shipped.json`: random plays of the release's own Dicebridge and Dream School, and where they lead.

PYTHONPATH=RELEASE python -P tests/released/record_shipped.py
"""

import dataclasses
import json
import random
import sys
from pathlib import Path

import verifier
from verifier.interpreter import words
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough

HERE, RELEASE = Path(__file__).resolve().parent, Path(verifier.__file__).resolve().parents[1]
# The size, the number of players, and the most steps. At `quick`, the game is played to its end.
CASES = [("default", 3, 150), ("quick", 2, 2_000)]


def recorded(name, size, players, most):
    game = verifier.load(RELEASE / f"spec/{name}/{name}.rules", size=size, settings={"players": players})
    playing, dice, play = Playthrough(Machine(game)), random.Random(0), []
    while len(play) < most and (options := playing.options()):
        playing.take(option := dice.choice(options))
        play.append(words.call(option))
    position = dataclasses.asdict(verifier.replay(game, play))
    return {"game": name, "size": size, "players": players, "play": ", ".join(play), "position": position}


if __name__ == "__main__":
    if HERE.is_relative_to(RELEASE):
        sys.exit("This is the working copy of ruleproof. Put a checkout of the release first on PYTHONPATH.")
    plays = [json.dumps(recorded(name, *case)) for name in ("dicebridge", "dream-school") for case in CASES]
    (HERE / "shipped.json").write_text("[\n" + ",\n".join(plays) + "\n]\n", encoding="utf-8")

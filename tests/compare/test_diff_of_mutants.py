"""`diff` on the shipped games with one line changed. What it calls the same is put to random play by a second judge."""

import random
import re
import shutil
from collections import Counter

import pytest

import verifier
from tests.compare.test_soundness import changed, table
from tests.support import DICEBRIDGE, DREAM_SCHOOL
from verifier.explore.sample import choose
from verifier.interpreter import words
from verifier.interpreter.frame import WINNERS
from verifier.interpreter.machine import Machine
from verifier.interpreter.rules import settle

WORDS = re.compile(r'^\s*(#|"|from |shown as |assumed )')


def glimpses(game, seed):
    """What the players meet at each real choice of a random game, and at its end."""
    machine, dice = Machine(game), random.Random(seed)
    names, moment = {variable.name for variable in game.variables}, machine.start()
    while True:
        ((moment, menu),) = settle(machine, moment).positions
        if len(menu.moves) != 1:
            yield table(machine, moment, names), moment[WINNERS], [(m.player, words.call(m)) for m in menu.moves]
        if not menu.moves:
            return
        moment = machine.apply(moment, choose(menu, dice))


@pytest.mark.slow
@pytest.mark.parametrize(("root", "count"), [(DICEBRIDGE, 25), (DREAM_SCHOOL, 12)], ids=["dicebridge", "dream-school"])
def test_a_mutant_gets_a_play_that_replays_or_plays_as_before(tmp_path, root, count):
    mutant = shutil.copytree(root.parent, tmp_path / "game") / root.name
    logic = "\n".join(line for line in root.read_text(encoding="utf-8").splitlines() if not WORDS.match(line))
    rng, seen, original = random.Random(0), Counter(), verifier.load(root, size="quick")
    while seen.total() < count:
        mutant.write_text(changed(logic, rng), encoding="utf-8")
        try:
            games = (original, verifier.load(mutant, size="quick"))
            compared = verifier.diff(root, mutant, size="quick", settings={"players": 2})
        except verifier.RulesError:
            continue
        seen[compared.verdict.value] += 1
        if compared.difference:
            for game, branch in zip(games, compared.difference.branches, strict=True):
                verifier.replay(game, branch.play)
        else:
            assert compared.verdict == "same"
            for seed in range(20):
                assert list(glimpses(games[0], seed)) == list(glimpses(games[1], seed))
    print(root.stem, dict(seen))
    assert seen["differ"] > count / 3

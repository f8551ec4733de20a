"""Every engine beside a referee, on generated games with secrets."""

import os
import random
from collections import Counter
from unittest import mock

import pytest

from tests.checks.secrets_referee import Referee
from tests.generated.secrets import make_game
from tests.prove.budgets import budgets
from tests.support import slow, write
from verifier.checks.effort import Effort
from verifier.checks.size import check_size
from verifier.engines.engine import Interpreter
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import Request, Rules
from verifier.syntax import text
from verifier.syntax.text import normal

PLAY_ALONE = Effort(max_positions=1, only_play=True, playing_scale=0.002)
INTERPRETED = {"search": Effort("search"), "guided play": PLAY_ALONE, "Z3": Effort("z3")}
COMPILED = {"compiled search": Effort("search"), "compiled play": PLAY_ALONE}


def results_of(variant, engine):
    if engine in COMPILED:
        with mock.patch.object(Interpreter, "search_if_small", return_value=False):
            return check_size(variant, COMPILED[engine]).results
    with mock.patch.dict(os.environ, RULEPROOF_CC="none"), budgets(moments=100):
        return check_size(variant, INTERPRETED[engine]).results


def compare(folder, seed, engines):
    """Asserts that no engine contradicts the referee, and counts their verdicts by what the referee says."""
    generated, tally, searched = make_game(random.Random(seed)), Counter(), {}
    (variant,) = Rules(text.read(write(folder, generated.text))).load_one(Request()).variants
    truth = Referee(generated, variant.game).truth()
    for engine in engines:
        results = results_of(variant, engine)
        for check, phases in (("leak", truth.leaking), ("never", truth.showing)):
            own = [result for result in results if result.check == check]
            for result in (result for result in own if result.verdict == "failed"):
                assert result.steps[0].partition(".")[0] in phases, f"{engine}: `{check}` is a false alarm"
                for play in filter(None, (result.play, result.other_play)):
                    Playthrough(Machine(variant.game)).follow(variant.game.read_play(normal("play", ", ".join(play))))
                    tally["plays replayed"] += 1
            (said,) = {result.verdict.value for result in own}
            assert not (said == "proved" and phases), f"{engine}: `{check}` is wrongly proved"
            assert "search" not in engine or searched.setdefault(check, said) == said, f"{engine} differs on `{check}`"
            tally[f"{check} {'fails' if phases else 'holds'}: {engine} {said}"] += 1
    return tally


@pytest.mark.parametrize("seeds", [range(8), slow(range(8, 400))], ids=["few", "many"])
def test_search_finds_what_the_referee_does(tmp_path, seeds):
    tally = sum((compare(tmp_path, seed, ["search"]) for seed in seeds), Counter())
    for check in ("leak", "never"):
        assert tally[f"{check} fails: search failed"] > 5 * tally[f"{check} fails: search undecided"]
        assert tally[f"{check} holds: search proved"] > tally[f"{check} holds: search undecided"]


@pytest.mark.slow
def test_no_engine_contradicts_the_referee(tmp_path):
    tally = sum((compare(tmp_path, seed, [*INTERPRETED, *COMPILED]) for seed in range(40)), Counter())
    for engine in (*INTERPRETED, *COMPILED):
        assert tally[f"leak fails: {engine} failed"] and tally[f"never fails: {engine} failed"]
    assert tally["leak holds: Z3 proved"] and tally["never holds: Z3 proved"]

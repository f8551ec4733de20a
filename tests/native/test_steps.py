"""Along random plays of games at their real size, compiled code takes each step as the interpreter does."""

import random

import pytest

import verifier
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, one_in, write
from verifier.engines import choice
from verifier.explore.sample import choose
from verifier.interpreter.machine import Machine
from verifier.native.compiler import Unavailable
from verifier.native.model import build
from verifier.native.steps import CompiledSteps

SOUND = ROOT / "benchmarks/games/sound"
GAMES = [*sorted(SOUND.glob("*.rules")), *sorted((ROOT / "tests/native").glob("*.rules")), DICEBRIDGE, DREAM_SCHOOL]


def play_side_by_side(game, steps):
    machine, dice = Machine(game), random.Random(0)
    model = build(machine, game.properties, checking=True)
    compiled, moment = CompiledSteps(model), machine.start()
    for _ in range(steps):
        assert model.unpack(model.pack(moment)) == moment
        ours, theirs = compiled.menu(moment), machine.menu(moment)
        assert (ours.rules, ours.moves) == (theirs.rules, theirs.moves)
        if not theirs.phase:
            moment = machine.start()
            continue
        picked = theirs.rules[:1] or choose(theirs, dice)
        after = machine.apply(moment, picked)
        assert compiled.apply(moment, picked) == after
        moment = after


@pytest.mark.parametrize("path", one_in(5, GAMES), ids=lambda path: path.stem)
def test_a_random_play(path):
    play_side_by_side(verifier.load(path), 30 if path.stem in ("reversi", "hex", "masks") else 150)


@pytest.mark.slow
@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_many_random_plays(path):
    play_side_by_side(verifier.load(path), 5_000)


def test_hex_with_a_side_of_19(tmp_path):
    text = (SOUND / "hex.rules").read_text().replace("2..11 = 11", "2..19 = 19")
    play_side_by_side(verifier.load(write(tmp_path, text)), 40)


def test_the_source_does_not_grow_with_the_rounds_of_a_loop():
    small, large = (build(Machine(verifier.load(SOUND / "hex.rules", settings={"side": n}))) for n in (9, 11))
    assert len(large.source) < 1.2 * len(small.source)


def test_a_number_that_could_pass_64_bits_is_named_with_its_line(tmp_path):
    text = """
        game "Large"
        players 1
        state x: 0..4000000000 = 0
        start main
        phase main:
          move stop by 1 when x * x * x >= 0: end with no winner
        """
    with pytest.raises(Unavailable, match=r"`x \* x` can grow too large a number \(.*game.rules:6\)"):
        build(Machine(verifier.load(write(tmp_path, text))))


def test_diff_goes_on_in_compiled_code_and_says_the_same(tmp_path, monkeypatch):
    text = (SOUND / "hex.rules").read_text().replace("2..11 = 11", "2..11 = 3")
    old, new = write(tmp_path, text, "old.rules"), write(tmp_path, text.replace("== side for", "== 2 for"), "new.rules")
    interpreted, applied = verifier.diff(old, new), []
    monkeypatch.setattr(choice, "_PATIENCE", 0)
    monkeypatch.setattr(choice, "_SLOW_STEP", 0)
    apply = CompiledSteps.apply
    monkeypatch.setattr(CompiledSteps, "apply", lambda *arguments: applied.append(1) or apply(*arguments))
    assert verifier.diff(old, new) == interpreted
    assert interpreted.verdict == "differ"
    assert len(applied) > 100

"""A handful of mutants through the code of `make mutants`, and that its alarms can ring."""

import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

import verifier
from tests.mutation import run, trial
from tests.mutation.tempting import tempt
from tests.mutation.trial import Fate
from verifier.prove.proofs import Proof
from verifier.prove.prover import Prover
from verifier.results.comparisons import Compared, ComparedSize, Likeness
from verifier.results.extents import Whole

original = cache(run.original)


def mutant(game, home, old, new):
    found = (each for each in original(game).mutants if each.name.startswith(f"{home}/"))
    return next(each for each in found if (each.span.text, each.new) == (old, new))


def fate(game, *change):
    return original(game).fate_of(mutant(game, *change))


def test_only_what_is_played_under_the_rulings_is_changed():
    mutants = original("dicebridge").mutants
    homes = {each.name.partition("/")[0] for each in mutants}
    assert {"place.stack", "take_die.out_of_dice", "follows", "Task", "height"} <= homes
    assert not {"shift.carry_across", "towers_show", "dice_in_sight"} & homes
    assert (
        Path(mutant("dicebridge", "place.stack", "fits(die, t)", "true").span.file).name == "questions-stacking.rules"
    )
    assert {each.kind for each in mutants} == {"guard", "bound", "statement"}
    assert (
        len({each.name for each in mutants}) == len({(each.span.file, each.text) for each in mutants}) == len(mutants)
    )


@pytest.mark.slow
def test_a_lost_die_breaks_a_property_that_z3_then_refuses():
    found = fate("dicebridge", "place.park", "load += die", "")
    assert (found.quick, found.alarms) == ("differ", [])
    assert "dice_are_conserved" in found.properties and "A die that fits nowhere goes on the bridge" in found.examples
    assert found.z3["dice_are_conserved"] == "refused"


def test_a_task_card_that_quick_lacks_is_caught_by_an_example():
    found = fate("dicebridge", "Task", "10", "11")
    assert (found.quick, found.alarms) == ("same", []) and found.examples


def test_a_mutant_with_a_mistake_does_not_load():
    assert fate("dicebridge", "supply", "dice_per_colour", "(dice_per_colour - 1)") == Fate(loads=False)


def test_the_prover_as_it_is_tempted_proves_the_original():
    game = original("dicebridge").quick.game
    assert set(tempt(game, game, [("always", "dice_are_conserved"), ("gap", None)]).values()) == {"proved"}


def test_a_wrong_proof_is_an_alarm():
    with mock.patch.object(Prover, "rule_out", lambda *_: Proof()):
        found = fate("dicebridge", "place.park", "load += die", "")
    assert "Z3 proves `dice_are_conserved`, which search refutes" in found.alarms


def test_a_wrong_same_is_an_alarm():
    same = Compared(Likeness.SAME, "", (ComparedSize("quick", {}, "quick", Whole.SAME_LOGIC),))
    with mock.patch.object(trial, "compare", return_value=same):
        found = fate("dicebridge", "pass_turn", "thrower = next_thrower", "")
    assert found.alarms == ["diff says `same`, but random games go differently"]


def test_diff_on_the_files_gives_plays_that_replay(tmp_path):
    own, change = original("dream-school"), mutant("dream-school", "arrive.bump", "figure[other] = home", "")
    changed = shutil.copytree(own.root.parent, tmp_path / "game") / own.root.name
    changed.with_name(Path(change.span.file).name).write_text(change.text, encoding="utf-8")
    with own._memory.in_use():
        difference = verifier.diff(own.root, changed, size="quick", settings={"players": 2}).difference
        old, new = (
            verifier.replay(verifier.load(branch.game, size="quick"), branch.play) for branch in difference.branches
        )
    assert (old.finding, new.finding) == (None, "endless")


@pytest.mark.parametrize(("survivors", "alarms", "well"), [(1, [], True), (2, [], False), (0, ["wrong"], False)])
def test_the_run_fails_at_an_alarm_or_below_nine_in_ten(survivors, alarms, well):
    changed = Fate(loads=True, quick="differ")
    fates = [changed] * survivors + [replace(changed, findings=["gap"], alarms=alarms)] * (10 - survivors)
    assert run.summary("game", [*fates, Fate(), Fate(loads=True, quick="same")])[1] == well

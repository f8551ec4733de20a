"""The two games settle every point that their original rules leave open, and every reading is a game that runs."""

import itertools
import re
from functools import cache

import pytest

from tests.support import DICEBRIDGE, DREAM_SCHOOL, one_in
from verifier.checks.examples import run_examples
from verifier.explore.monitor import Monitor
from verifier.explore.sample import Sampler
from verifier.interpreter.machine import Machine
from verifier.loading.rules import Request, Rules
from verifier.model.game import PropertyKind
from verifier.model.readings import Choices
from verifier.results.verdicts import Verdict
from verifier.syntax import text

POINTS = {
    DICEBRIDGE: """
        missing_components covered_towers other_two bridge_must_move no_fit_move loaded_bridge uneven_towers bridge_span
        die_choice left_right ten_hands setup_chooser which_tower chain unload_order who_completes task_timing
        height_count collapse_chance what_falls last_builder restart_after_fall bridge_capacity three_or_five
        supply_empty fall_and_task no_builder dead_or_free_task deck_empty
    """,
    DREAM_SCHOOL: """
        missing_board stop_per_die both_dice one_way first_counting_place two_buildings passing who_goes_home
        home_shared peek_timing memory magic_count magic_or_move retain guess_prerequisite exact_arrival overshoot
        school_occupied staying_in_school magic_school cube_after_claim wrong_guess magic_occupied skipped_card game_end
        last_card tie own_field
    """,
}

ASSUMPTION = re.compile(r'^# (\w+): .*\n\w.*\n(?:  .*\n)*?  assumed "', re.MULTILINE)
"""A point with no logic is named in a comment, right above the declaration that carries its assumption."""

CLASHES = {DICEBRIDGE: {(("which_tower", "may_decline"), ("no_fit_move", "nobody_moves")): ["nothing_waits_that_fits"]}}
"""A 1 or 6 that fits is put on the bridge, which is then not carried, and so not unloaded."""

each_game = pytest.mark.parametrize("path", POINTS, ids=lambda path: path.stem)


@cache
def rules_of(path):
    return Rules(text.read(path))


def other_readings(path):
    return [
        (name, reading.name.text)
        for name, question in rules_of(path).questions.items()
        for reading in question.readings
        if reading.name.text != question.ruling.reading.text
    ]


def failed_examples(loaded):
    variants = [variant for variant in (*loaded.variants, *loaded.for_examples) if variant.game.examples]
    results = [result for variant in variants for result in run_examples(variant, Machine(variant.game))]
    assert results
    return [(result.name, result.fact) for result in results if result.verdict is not Verdict.PROVED]


def play_at_random(game, work):
    """How many games ended, and what went wrong on the way."""
    machine = Machine(game)
    monitor = Monitor(machine)
    sampler = Sampler(machine, monitor, seed=0)
    sampler.run(work)
    claims = (PropertyKind.ALWAYS, PropertyKind.NEVER)
    broken = [w.property.name for w in monitor.watches if w.errors or (w.property.kind in claims and w.witnesses)]
    violations = [finding.violation for finding in monitor.findings.values()]
    return sampler.finished, broken + [(each.kind.value, *(step.label for step in each.steps)) for each in violations]


def test_all_57_points_are_settled():
    assert sum(len(set(points.split())) for points in POINTS.values()) == 57
    for path, points in POINTS.items():
        source = "".join(file.read_text(encoding="utf-8") for file in path.parent.glob("*.rules"))
        assert set(points.split()) <= {*rules_of(path).questions, *ASSUMPTION.findall(source)}


@each_game
def test_every_question_offers_a_choice_and_gives_a_reason(path):
    questions = rules_of(path).questions
    assert len(questions) >= 15
    assert [name for name, q in questions.items() if len(q.readings) < 2 or not (q.ruling and q.ruling.reason)] == []


@each_game
def test_the_draft_and_the_rules_account_for_each_other(path):
    rules = rules_of(path)
    assert len(rules.tracer.sentences) > 20
    assert rules.tracer.misquotes() == []
    assert rules.tracer.unformalised() == []
    for choices in (Choices(), Choices(as_written=True)):
        assert [step.label for step in rules.tracer.unfounded(rules.outline(choices))] == []


@each_game
@pytest.mark.parametrize("as_written", [False, True])
def test_the_examples_play_as_written(path, as_written):
    assert failed_examples(rules_of(path).load(Request(choices=Choices(as_written=as_written)))) == []


@pytest.mark.parametrize(
    ("path", "question", "reading"),
    one_in(12, [pytest.param(path, *pick, id="=".join(pick)) for path in POINTS for pick in other_readings(path)]),
)
def test_a_reading_loads_keeps_the_examples_and_plays_to_the_end(path, question, reading):
    loaded = rules_of(path).load(Request(choices=Choices({question: reading})))
    assert not loaded.remarks
    assert failed_examples(loaded) == []
    quick = next(variant.game for variant in loaded.variants if variant.game.size == "quick")
    finished, faults = play_at_random(quick, 1_500_000)
    assert faults == []
    assert finished


@pytest.mark.slow
@each_game
def test_any_two_readings_run_together(path):
    faults = {}
    for pair in itertools.combinations(other_readings(path), 2):
        if len(dict(pair)) == 2:
            loaded = rules_of(path).load_one(Request("quick", choices=Choices(dict(pair))))
            assert not loaded.remarks
            _, faults[pair] = play_at_random(loaded.variants[0].game, 1_500_000)
    assert {pair: found for pair, found in faults.items() if found} == CLASHES.get(path, {})

"""Edits to the two games: those that change play make a sentence stale, and those that keep the meaning do not."""

import hashlib
import itertools
import random
import re
import shutil

import pytest

from tests.mutation.mutants import mutants_of
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ruleproof
from verifier.book.drift import record
from verifier.errors import RulesError
from verifier.explore.sample import pick
from verifier.interpreter import words
from verifier.interpreter.frame import WINNERS
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import CLAIMS, Request, Rules
from verifier.model.sizes import DEFAULT
from verifier.syntax import text

pytestmark = pytest.mark.slow
GAMES = pytest.mark.parametrize("path", [DICEBRIDGE, DREAM_SCHOOL], ids=lambda path: path.stem)
MUTANTS, STEPS = 50, 3000


def for_three(rules):
    """With two players, left is right."""
    return rules.load(Request(DEFAULT, {"players": "3"}), leaving_out=CLAIMS).variants[0].game


def seeded_play(game):
    """At each step, a digest of the table, the winners and all that may happen."""
    machine, dice = Machine(game), random.Random(1)
    play, places = Playthrough(machine), list(words.places(machine))
    for _ in range(STEPS):
        play.follow()
        options = play.options()
        menu = sorted((words.call(each), each.player, each.weight) for each in options)
        table = [play.moment[place.slot] for place in places]
        yield hashlib.sha256(repr((menu, table, play.moment[WINNERS], bool(play.stop))).encode()).digest()
        if options:
            play.take(pick(options, dice))
        else:
            play = Playthrough(machine)


def changing_play(path):
    """Mutants in a seeded order, without those that do not load or that play as the game does."""
    rules = Rules(text.read(path))
    usual, mutants = list(seeded_play(for_three(rules))), mutants_of(rules)
    random.Random(1).shuffle(mutants)
    for mutant in mutants:
        try:
            game = for_three(mutant.rules(path))
        except RulesError:
            continue
        if any(ours != theirs for ours, theirs in zip(usual, seeded_play(game), strict=True)):
            yield mutant, game


@GAMES
def test_each_mutant_that_changes_play_is_shown_beside_a_sentence(path):
    confirmed = record.read(record.path_for(path))
    assert record.Comparison([for_three(Rules(text.read(path)))], confirmed).stale == []
    tried = list(itertools.islice(changing_play(path), MUTANTS))
    missed = [
        str(mutant)
        for mutant, game in tried
        if not any(sentence.changes for sentence in record.Comparison([game], confirmed).stale)
    ]
    assert (len(tried), missed) == (MUTANTS, [])


def renamed(old, new):
    """Outside quotation marks, but for placeholders."""
    pattern = re.compile(rf'"[^"\n]*"|\b{old}\b')
    return lambda rules: pattern.sub(lambda m: m[0].replace(f"{{{old}}}", f"{{{new}}}") if m[0] != old else new, rules)


def replaced(old, new):
    return lambda rules: rules.replace(old, new)


KEEPING = {
    DICEBRIDGE: {
        "a comment": replaced("    load += die\n", "    # It waits there.\n\n    load += die  # For now.\n"),
        "a line break": replaced("= is_open(t) and follows(", "=\n  is_open(t)\n  and follows("),
        "a state renamed": renamed("load", "cargo"),
        "a def renamed": renamed("follows", "comes_after"),
        "a phase renamed": renamed("landed", "set_down_safely"),
        "a row renamed": renamed("heavy_load", "crowded"),
        "another bound": replaced("size(load) >= 3 ", "2 < size(load)  "),
        "statements swapped": replaced("  top[t] = die\n  height[t] += 1\n", "  height[t] += 1\n  top[t] = die\n"),
        "a def written out": replaced("go shift(on_the_left)", "go shift(left_of(thrower))"),
        "a sentence reworded": replaced('"Throw it."', '"Then throw that die."'),
    },
    DREAM_SCHOOL: {
        "a parameter renamed": renamed("other", "rival"),
        "a step renamed": renamed("bump", "send_home"),
        "a type renamed": renamed("Pips", "Eyes"),
        "a setting renamed": renamed("faces", "sides"),
        "an action renamed": renamed("pass_turn", "hand_over"),
        "operands swapped": replaced("when low != high:", "when high != low:"),
        "De Morgan": replaced(
            "when other != player and figure[other] == figure[player]:",
            "when not (other == player or figure[player] != figure[other]):",
        ),
        "a let": replaced(
            "    figure[player] = field_of(c)\n", "    let goal = field_of(c)\n    figure[player] = goal\n"
        ),
        "a sum written out": replaced("won[player] += 1", "won[player] = 1 + won[player]"),
        "includes reordered": replaced(
            'include "board.rules"\ninclude "questions-walking.rules"\n',
            'include "questions-walking.rules"\ninclude "board.rules"\n',
        ),
    },
}


def check_after(edit, path, folder):
    copy = shutil.copytree(path.parent, folder / "copy")
    before = {file: file.read_text(encoding="utf-8") for file in copy.glob("*.rules")}
    assert any(edit(rules) != rules for rules in before.values())
    for file, rules in before.items():
        file.write_text(edit(rules), encoding="utf-8")
    return ruleproof("book", copy / path.name, "--check")


@pytest.mark.parametrize(
    ("path", "edit"), [pytest.param(path, edit, id=name) for path in KEEPING for name, edit in KEEPING[path].items()]
)
def test_an_edit_that_keeps_the_meaning_makes_nothing_stale(path, edit, tmp_path):
    run = check_after(edit, path, tmp_path)
    assert (run.code, run.err) == (0, ""), run.out


def test_a_card_that_no_longer_does_what_it_says(tmp_path):
    run = check_after(replaced("size(load) >= 3", "size(load) == 3"), DICEBRIDGE, tmp_path)
    assert run.code == 1 and '"3 or more dice on the bridge"' in run.out and "size(load) == 3" in run.out
    assert "this says \u201c3 or more\u201d, but its logic has `size(load) == 3`" in run.err

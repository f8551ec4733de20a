import os
import random
import re
import unicodedata
from dataclasses import fields

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import verifier
from tests.generated.games import games
from tests.support import ROOT, ruleproof, write
from verifier.errors import InternalError
from verifier.syntax import formatting, text
from verifier.syntax import tree as t
from verifier.syntax.formatting import formatted
from verifier.syntax.parse import parse_file

SHIPPED = sorted(path for folder in ("spec", "examples") for path in (ROOT / folder).rglob("*.rules"))
UNTIDY = 'game   "Caf\u00e9"\nplayers 2 .. 3 # gr\u00fcn\nstart go_\nphase go_ :\n\trule stop:\n\t\tend with no winner'
TIDY = 'game "Caf\u00e9"\nplayers 2..3  # gr\u00fcn\nstart go_\nphase go_:\n  rule stop:\n    end with no winner\n'

_PIECE = re.compile(r'"(?:\\.|[^"\\])*"|\u201c.*\u201d|#.*|\w+|\.\.|[-+=!<>]=|\S')


def shape(item):
    """A tree without its places."""
    if isinstance(item, t.Frozen):
        return type(item), [shape(getattr(item, field.name)) for field in fields(item) if field.name != "span"]
    return list(map(shape, item)) if isinstance(item, tuple) else item


def meaning(written):
    parsed = parse_file(text.normal("game.rules", written))
    assert parsed.problems == ()
    return shape(parsed.declarations)


def comments(written):
    return [piece.rstrip() for line in written.split("\n") for piece in _PIECE.findall(line) if piece[0] == "#"]


def ruffled(written, rng):
    """The same game as a careless typist has it: other indents and spaces, comments, blank lines, broken lines."""
    step, lines = rng.choice([" ", "   ", "    ", "\t", "\u00a0\u00a0"]), []
    for line in written.split("\n"):
        margin = len(line) - len(line.lstrip())
        new, before, depth = step * margin, "", 0
        for piece in _PIECE.findall(line) if "|--" not in line else [line.strip()]:
            would_join = before and _PIECE.findall(before + piece) != [before, piece]
            new += " " * rng.randint(bool(would_join), 2) * bool(before) + piece
            before, depth = piece, depth + (piece in "([{") - (piece in ")]}")
            if piece == "," and depth > 0 and rng.random() < 0.1:
                new += rng.choice(["", " # broken"]) + "\n" + step * (margin + rng.randint(9, 11))
                before = ""
        if rng.random() < 0.1 and "|--" not in line:
            new += rng.choice(["#x", '  # "a: (', "   ", "\n", "\n\n\n\n", "\n" + step * rng.randint(0, 6) + "# own"])
        lines.append(new)
    return "\n".join(lines)


def assert_kept(original, untidy):
    tidy = formatted("game.rules", untidy)
    assert meaning(tidy) == meaning(untidy) == meaning(original)
    assert comments(tidy) == comments(untidy)
    assert formatted("game.rules", tidy) == tidy
    return tidy


@settings(max_examples=10)
@given(games(), st.integers(0, 2**32))
def test_it_keeps_the_meaning_of_generated_games(game, seed):
    assert_kept(game.text, ruffled(game.text, random.Random(seed)))


@pytest.mark.slow
@settings(max_examples=60, phases=[Phase.generate])
@given(games(), st.integers(0, 2**32))
def test_formatted_games_have_the_same_positions(tmp_path_factory, game, seed):
    folder, tidy = tmp_path_factory.mktemp("fmt"), assert_kept(game.text, ruffled(game.text, random.Random(seed)))
    before, after = (verifier.explore(write(folder, each), max_positions=300) for each in (game.text, tidy))
    assert before == after


@pytest.mark.slow
@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
@settings(max_examples=2)
@given(seed=st.integers(0, 2**32))
def test_it_keeps_the_meaning_of_each_shipped_game(path, seed):
    original = path.read_text(encoding="utf-8")
    assert_kept(original, ruffled(original, random.Random(seed)))


@pytest.mark.parametrize("name", ["spec/dicebridge/tasks.rules", "spec/dream-school/dream-school.rules"])
def test_it_keeps_the_meaning_of_a_real_game(name):
    original = (ROOT / name).read_text(encoding="utf-8")
    assert_kept(original, ruffled(original, random.Random(1)))


@pytest.mark.parametrize(
    ("untidy", "tidy"),
    [
        ("def f ( a : 1 .. 3 )=-a- -1*( a+2 )", "def f(a: 1..3) = -a - -1 * (a + 2)"),
        ("state s [p:Player] : Card ?=none", "state s[p: Player]: Card? = none"),
        ("def f=not(a)and b in[1 ,2]or size (x)>x . y [1]", "def f = not (a) and b in [1, 2] or size(x) > x.y[1]"),
        ('accept open - choice in a . b because"So."', 'accept open-choice in a.b because "So."'),
        ("type T=- 2..2", "type T = -2..2"),
        ("type C=red|blue", "type C = red | blue"),
        ("action a:\n    start [1]+=not (2)", "action a:\n  start[1] += not (2)"),
        ("game \u201cA  #  b\u201d   #c  ", "game \u201cA  #  b\u201d  #c"),
        ("\n\nplayers 2\n\n\n\n\nstart a\n\n", "players 2\n\n\nstart a"),
        ("def a = 1 # one\ndef long = 2 # two", "def a = 1     # one\ndef long = 2  # two"),
        ("def f = {\n        1,\n        2,\n}", "def f = {\n  1,\n  2,\n}"),
        ("rule r\n when a\n        and b:\n go x", "rule r\n    when a\n      and b:\n  go x"),
        (
            "phase a:\n    # first\n    rule r:\n        go a\n        # last\n# margin\n\n\n    rule s",
            "phase a:\n  # first\n  rule r:\n    go a\n    # last\n# margin\n\n  rule s",
        ),
        (
            'table T:\n |name|f(c: a|b)|\n |-|:-:|\n |\u9f8d|"x|y"|\n |longer||',
            "table T:\n  | name   | f(c: a | b) |\n  |--------|-------------|\n"
            '  | \u9f8d     | "x|y"       |\n  | longer |             |',
        ),
        ("# only a comment", "# only a comment"),
    ],
)
def test_layout(untidy, tidy):
    assert assert_kept(untidy, untidy) == f"{tidy}\n"


def test_an_empty_file_stays_empty():
    assert formatted("game.rules", "") == ""


def test_a_layout_that_would_change_the_meaning_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(formatting, "_NO_SPACE_BEFORE", {"no"})
    path = write(tmp_path, UNTIDY)
    with pytest.raises(InternalError):
        ruleproof("fmt", path)
    assert path.read_text(encoding="utf-8") == UNTIDY


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark", "form"),
    [
        ("utf-8", "", "NFC"),
        ("utf-8", "", "NFD"),
        ("utf-8", "\ufeff", "NFC"),
        ("utf-16-le", "\ufeff", "NFC"),
        ("utf-16-be", "\ufeff", "NFC"),
        ("cp1252", "", "NFC"),
    ],
)
def test_a_file_keeps_the_form_in_which_it_was_saved(tmp_path, encoding, mark, form, line_end):
    def saved(written):
        return (mark + unicodedata.normalize(form, written).replace("\n", line_end)).encode(encoding)

    path = tmp_path / "my game.rules"
    path.write_bytes(saved(UNTIDY))
    assert ruleproof("fmt", path).code == 0
    assert path.read_bytes() == saved(TIDY)
    assert ruleproof("fmt", "--check", path) == (0, "0 files would change, 1 already tidy.\n", "")


@pytest.mark.parametrize("flag", ["--check", "--diff"])
def test_looking_changes_nothing(tmp_path, flag):
    path = write(tmp_path, UNTIDY)
    run = ruleproof("fmt", flag, tmp_path)
    assert run.code == 1 and str(path) in run.out and ("+phase go_:" in run.out) == (flag == "--diff")
    assert path.read_text(encoding="utf-8") == UNTIDY


def test_a_file_with_an_error_is_left_alone_and_the_others_are_done(tmp_path):
    broken, other = write(tmp_path, "phase  a\n", "a.rules"), write(tmp_path, UNTIDY, "b.rules")
    run = ruleproof("fmt", tmp_path)
    assert run.code == 2 and "a colon is missing" in run.err
    assert (broken.read_text(), other.read_text(encoding="utf-8")) == ("phase  a\n", TIDY)


def test_a_write_that_fails_loses_nothing(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    path = write(tmp_path, UNTIDY)
    monkeypatch.setattr(os, "replace", full)
    run = ruleproof("fmt", path)
    assert run.code == 2 and "No space left" in run.err
    assert list(tmp_path.iterdir()) == [path] and path.read_text(encoding="utf-8") == UNTIDY


def test_a_folder_without_rules_is_an_error(tmp_path):
    assert ruleproof("fmt", "--check", tmp_path).code == 2

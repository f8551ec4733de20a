"""What must hold for any game, tried on generated ones and on the shipped ones."""

import random
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verifier
from tests.generated.games import games, make_game
from tests.support import ROOT, ruleproof, write

LESSONS = sorted((ROOT / "examples/findings").glob("*.rules"))
SOURCES = [*LESSONS, *(ROOT / f"examples/{name}.rules" for name in ("pig", "tic-tac-toe", "connect-four"))]
SOURCES += [ROOT / "tests/cli/bids.rules"]
POSITIONS = 2_000
STOPS = {"gap", "impossible", "endless"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("laws")


def results_of(path):
    return verifier.check(path, engine="search", max_positions=POSITIONS).results


def outcome(path):
    verdicts = Counter((r.check, r.name, r.verdict, frozenset(r.steps), len(r.play or ())) for r in results_of(path))
    return verdicts, verifier.explore(path, max_positions=POSITIONS)


def order_decides_nothing(folder, game, seed):
    first = outcome(write(folder, game.text))
    assert outcome(write(folder, game.shuffled(random.Random(seed)).text)) == first


def plays_replay(path):
    """Gives the kinds of result that had a play."""
    game, with_a_play = verifier.load(path), [result for result in results_of(path) if result.play is not None]
    for result in with_a_play:
        reached = verifier.replay(game, result.play)
        if result.check == "gap":
            assert reached.phase and not reached.options
        if result.check in ("gap", "contested"):
            assert reached.finding
        if result.check == "leak":
            other = verifier.replay(game, result.other_play)
            assert (other.phase, other.arguments) == (reached.phase, reached.arguments)
            assert other.state != reached.state
        if result.check == "trap":
            assert reached.winners is None
    return {result.check for result in with_a_play}


@settings(max_examples=6)
@given(games(), st.integers(0, 999))
def test_shuffling_declarations_changes_no_verdict_and_no_count(folder, game, seed):
    order_decides_nothing(folder, game, seed)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_nor_does_turning_a_lesson_upside_down(tmp_path, path):
    declarations = re.split(r"^(?=[a-z])", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    assert outcome(write(tmp_path, "".join(declarations[::-1]))) == outcome(path)


@settings(max_examples=8)
@given(games())
def test_every_reported_play_replays(folder, game):
    plays_replay(write(folder, game.text))


@pytest.mark.slow
def test_both_hold_on_many_more_games_which_show_every_finding(folder):
    kinds = set()
    for seed in range(120):
        game = make_game(random.Random(seed))
        order_decides_nothing(folder, game, seed)
        kinds |= plays_replay(write(folder, game.text))
    assert kinds >= {*STOPS, "conflict", "open-choice", "contested", "trap", "leak", "always", "never", "possible"}


_TOKEN = re.compile(r'"[^"\n]*"|\w+|\n *|[^\w\s]')
_STRAYS = [
    "",
    "\n",
    "\t",
    '"',
    "(",
    "]",
    "{}",
    ":",
    "?",
    "|",
    "..",
    "none",
    "0",
    "-1",
    "9" * 12,
    "in",
    "\x00",
    "\u00e9",
]


@st.composite
def damaged(draw):
    """A game in which a few words or signs are dropped, doubled, or replaced by others from anywhere in it."""
    dice = random.Random(draw(st.integers(0, 2**32)))
    text = make_game(dice).text if dice.random() < 0.4 else dice.choice(SOURCES).read_text(encoding="utf-8")
    text = re.sub(r"(?m)^#.*\n", "", text)
    for _ in range(dice.choice([1, 1, 1, 2, 4])):
        tokens = list(_TOKEN.finditer(text))
        hit = dice.choice(tokens)
        alike = [token for token in tokens if token[0].isidentifier() == hit[0].isidentifier()]
        new = dice.choice([dice.choice(_STRAYS), f"{hit[0]} {hit[0]}", dice.choice(alike)[0], dice.choice(alike)[0]])
        text = text[: hit.start()] + new + text[hit.end() :]
    return text


def is_located_or_checked(folder, text):
    path = folder / "damaged.rules"
    path.write_text(text, encoding="utf-8")
    code, _, err = ruleproof("check", path, "--engine", "search", "--max-positions", 50)
    errors = [line for line in err.splitlines() if re.match(r"\S.*: error: ", line)]
    assert code in (0, 1, 2)
    assert bool(errors) == (code == 2)
    # A file that is not text at all has no line to point at.
    assert all(re.match(rf"{re.escape(str(path))}:\d+:\d+: ", line) or "\x00" in text for line in errors)


@settings(max_examples=50)
@given(damaged())
def test_damaged_source_gives_a_located_error_and_never_a_crash(folder, text):
    is_located_or_checked(folder, text)


@pytest.mark.slow
@settings(max_examples=1_000)
@given(damaged())
def test_nor_does_much_more_of_it(folder, text):
    is_located_or_checked(folder, text)

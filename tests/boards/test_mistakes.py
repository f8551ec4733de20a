"""Mistakes with boards: each is reported once, with a way to mend it."""

import pytest

import verifier
from tests.support import small

GRID, TRACK = "board Square: grid 3 by 3\n", "board Field: track 9\n"
SPOT = "board Spot: growing grid up to 9\n"
TILE = SPOT + "state tile[s: Spot]: bool?\n"

# The text, the code, what is marked, and a part of the message or hint. The game has three players.
MISTAKES = [
    ("board Square: grid 8 x 8", "syntax", "x", "`grid 8 by 8`"),
    ("board Square: circle 8", "syntax", "circle", "`hexagon 5`"),
    ("board Square: grid 8 by 8, with diagonals", "syntax", ",", "no commas"),
    ("board Square: grid 0 by 8", "type", "0", "1 or more"),
    ("board Square: grid 80 by 80", "limit", "board Square: grid 80 by 80", "`growing grid`"),
    ("board Field: track 9 with diagonals", "misplaced", "with diagonals", "A `track` can say `looping`"),
    ("board Field: track 9 looping looping", "duplicate", "looping", "Keep one"),
    ("board Square: grid 8 by 8 on dark squares with diagonals", "misplaced", "with diagonals", "one of the two"),
    ("board Square: grid 3 by 4 on dark squares looping", "type", "looping", "even number"),
    (
        "board Field: track 40 looping with lanes of 4",
        "missing",
        "board Field: track 40 looping with lanes of 4",
        "`starting at",
    ),
    ("board Field: track 9 starting at 1, 4", "type", "starting at 1, 4", "each of the 3 seats"),
    ("board Square: grid 3 by 3 facing north, up, east", "unknown-name", "up", "`north_east`"),
    ("board Square: grid 1 by 1 without {a1}", "type", "board Square: grid 1 by 1 without {a1}", "Leave out fewer"),
    ("board Square: grid 3 by 3 without {d4}", "unknown-name", "d4", "no name `d4`"),
    ("board Town: map joined by roads", "missing", "Town", "`table Town`"),
    ("board T: map joined by road\ntable T:\n  | name | roads |\n  | a | {a} |", "unknown-name", "road", "`roads`"),
    ("board T: map joined by roads\ntable T:\n  | name | roads |\n  | a | 3 |", "type", "roads", "`roads: set of T`"),
    (GRID + "table Square:\n  | name | bonus |\n  | z9 | 1 |", "table", "z9", "a1 to c3"),
    (GRID + "type Square = 1..3", "duplicate", "Square", "another name"),
    (GRID + "def f = forward(1)", "missing", "forward(1)", "`facing north, east, south`"),
    (GRID + "def f = neighbour(a1, north_east)", "type", "north_east", "`with diagonals`"),
    (GRID + "def f = neighbours(3)", "type", "3", "a space of `Square`"),
    (GRID + "def f = ray(a1)", "type", "ray(a1)", "`ray(space, direction)`"),
    (GRID + "def f = ahead(a1, 2)", "missing", "ahead(a1, 2)", "needs a `track`"),
    (GRID + "state n: 1..3 = 1\ndef f = lines(n)", "constant", "n", "not known before play"),
    (GRID + TRACK + "def f(s: Field) = ray(s, north)", "type", "ray(s, north)", "use `ahead`"),
    (GRID + "board Other: hexagon 2\ndef f = lines(2)", "type", "lines(2)", "`lines(2, Square)`"),
    (TRACK + "def f = lane(1)", "missing", "lane(1)", "`with lanes of 4`"),
    ("def f = neighbours(1)", "missing", "neighbours(1)", "needs a board"),
    ("board S: grid 3 by 3 looping\ndef f = between(a1, c1)", "type", "between(a1, c1)", "Say which way"),
    (
        "board S: grid 4 by 4 on dark squares facing north, south, east\ndef f = ray(a1, forward(1))",
        "type",
        "forward(1)",
        "`forwards(p)`",
    ),
    (SPOT + "def f = size(Spot)", "type", "Spot", "`frontier(tile)`"),
    (SPOT + "state tile[s: Spot]: bool = false", "type", "tile", "`state tile[s: Spot]: bool?`"),
    (SPOT + "state tile[s: Spot]: bool? = s.x > 0", "constant", "s.x > 0", "`= if s == origin then"),
    (TILE + "action a:\n  put true into tile[origin]", "type", "tile[origin]", "`tile[origin] = ...`"),
    (SPOT + "type T = a | b\ncomponents T:\n  state tile[s: Spot]: T?", "misplaced", "tile", "outside `components`"),
    (TILE + "def f = tile", "type", "tile", "`laid(tile)`"),
    ("state n: 1..3 = 1\ndef f = frontier(n)", "type", "n", "where `Spot` is a board"),
    ("state n: 1..3 = 1\ndef f = holding(n, 1)", "type", "n", "without its last index"),
    ("state n[a: bool, b: bool]: bool = true\ndef f = holding(n, true)", "type", "n", "`holding(n[a], ...)`"),
    ("type P = (owner: Player)\nstate n[a: bool]: P?\ndef f = holding(n, ownr = 1)", "unknown-name", "ownr", "`owner`"),
    ("def f = common(Player, {true})", "type", "{true}", "the same kind of thing"),
    ("def n = 1\nhistory past of n up to 3", "type", "n", "is not a state"),
    ("state deck: pile of 1..2 up to 2\nhistory past of deck up to 3", "type", "deck", "order of a pile"),
    ("state n: bool = true\naction a:\n  remember n", "type", "n", "`history n of"),
]


@pytest.mark.parametrize(("text", "code", "marked", "advice"), MISTAKES, ids=[each[0] for each in MISTAKES])
def test_a_mistake_is_reported_once_at_its_place(tmp_path, text, code, marked, advice):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(small(tmp_path, text))
    (problem,) = caught.value.problems
    assert (problem.code, problem.span.text) == (code, marked)
    assert advice in f"{problem.message} {problem.hint}"

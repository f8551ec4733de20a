"""What the built-ins say of each shape. The engines share them, so the answers come from SciPy, or from counting."""

import itertools
import math
import random

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import csgraph

import verifier
from tests.support import ruleproof, write
from verifier.interpreter.machine import Machine
from verifier.model.values import show

REST = "start main\nphase main:\n  move finish by 1: end with no winner\n"


def game(folder, declarations, players=2):
    return write(folder, f'game "Board"\nplayers {players}\n{declarations}\n{REST}')


def values(folder, declarations, texts, players=2):
    claims = "".join(f"always p{at}: let it = ({text}) in true\n" for at, text in enumerate(texts))
    machine = Machine(verifier.load(game(folder, f"{declarations}\n{claims}", players)))
    asked = [claim.condition.value for claim in machine.game.properties]
    return [show(machine.evaluate(each, machine.start()), each.type) for each in asked]


def name(row, column):
    return f"{chr(ord('a') + column)}{row + 1}"


def written(cells):
    return "{" + ", ".join(name(*cell) for cell in sorted(cells)) + "}"


TOWNS = """
board Town: map joined by roads
table Town:
  | name | roads        | toll |
  | ash  | {birch, elm} | 1    |
  | birch | {cedar}     | 0    |
  | cedar | {}          | 2    |
  | elm  | {cedar}      | 0    |
  | isle | {}           | 0    |
"""
TILES = "board Spot: growing grid up to 5\nstate tile[s: Spot]: 1..3? = if s == origin then 2 else none"

FACTS = {
    "board Square: grid 8 by 8 with diagonals": {
        "sum(size(leaps(s, 1, 2)) for s in Square)": "336",  # The edges of the knight's graph, both ways.
        "sum(size(ray(s, d)) for s in Square for d in diagonal)": "560",  # A bishop's moves on an empty board.
        "sum(size(sight(s, d, Square)) for s in Square for d in Direction)": "1456",  # A queen's.
        "size(links(Square))": "210",
        "ray(c3, south_west)": "[b2, a1]",
        "[neighbour(g7, north, 1), neighbour(g7, north, 2), neighbour(none, east)]": "[g8, none, none]",
        "run(a1, east, {b1, c1, e1})": "{b1, c1}",
        "[beyond(a1, east, {b1, c1, e1}), beyond(f1, east, {g1, h1}), beyond(a1, north, {})]": "[d1, none, a2]",
        "sight(a1, east, {b1, c1, e1})": "{b1, c1, d1}",
        "[between(h8, e5), between(a1, b3), between(a1, a1)]": "[{f6, g7}, {}, {}]",
        "[forwards(1), backwards(1)]": "[{north, north_east, north_west}, {south_east, south, south_west}]",
        "[row_for(1, c2), row_for(2, c2), c2.column, c2.row]": "[2, 7, 3, 2]",
        "[turned(north, -1), turned(west, 3), opposite(north_east)]": "[north_west, north_east, south_west]",
        "common(edge(forward(2)), edge(east))": "{h1}",
        "neighbours({a1, h8}, north)": "{a2}",
        "Square(5, 4)": "e4",
    },
    "board Slot: grid 7 by 6 with diagonals": {"size(lines(4))": "69"},  # The lines of Connect Four.
    "board Square: grid 28 by 2": {
        "[Square(27, 1), max(Square)]": "[aa1, ab2]",
        "Direction": "{north, east, south, west}",
    },
    "board Square: grid 8 by 8 on dark squares": {
        "size(Square)": "32",
        "edge(forward(1))": "{b8, d8, f8, h8}",
        "forwards(2)": "{south_east, south_west}",
        "neighbours(a3)": "{b2, b4}",
    },
    "board Square: grid 4 by 3 looping": {
        "neighbours(a1)": "{b1, d1, a2, a3}",
        "ray(c1, east)": "[d1, a1, b1]",
        "[run(c1, east, {d1, a1}), sight(c1, east, {d1}), run(c1, east, Square)]": "[{a1, d1}, {a1, d1}, {a1, b1, d1}]",
        "[beyond(c1, east, {d1, a1}), beyond(c1, east, Square)]": "[b1, none]",
        "edge(north)": "{}",
    },
    "board Square: grid 3 by 3 without {s for s in Square if s.row == 2 and s not in edge(west)}": {
        "size(Square)": "7",
        "[distance(c1, c3), c3.row]": "[6, 3]",
        "[b2 in Square, neighbour(b1, north, 2) == none]": "[false, true]",
    },
    "board Cell: hexagon 5": {
        "[size(Cell), size(within(e5, 2)), size(leaps(e5, 1, 1)), distance(e1, e9)]": "[61, 19, 6, 8]",
        "edge(north)": "{e1, f1, g1, h1, i1}",
        "[neighbour(e5, d) for d in Direction]": "[f4, f5, e6, d6, d5, e4]",
    },
    "board Cell: rhombus 3 by 3 facing south, east": {
        "[forwards(1), forwards(2)]": "[{south_east, south_west}, {east}]",
        "[edge(forward(1)), edge(backward(2))]": "[{a3, b3, c3}, {a1, a2, a3}]",
        "[row_for(1, c2), row_for(2, c2)]": "[2, 3]",
    },
    "board Field: track 8 looping with lanes of 2": {
        "route(2)": "[5, 6, 7, 8, 1, 2, 3, 4, lane2_1, lane2_2]",
        "[ahead(7, 3), ahead(2, -3), ahead(7, 3, 1), ahead(7, 4, 1), ahead(none, 1, 2)]": "[2, 7, lane1_2, none, 5]",
        "[lane(1), neighbours(8)]": "[{lane1_1, lane1_2}, {1, 7, lane1_1}]",
        "[number_for(2, 1), Field(7).number]": "[5, 7]",
    },
    "board Point: track 6 in opposite ways": {
        "[ahead(none, 2, 1), ahead(none, 2, 2), ahead(2, 2, 2), ahead(5, 2), ahead(1, -1)]": "[2, 5, none, none, none]",
    },
    "board Field: track 4\ntable Field:\n  | field | toll |\n  | 3 | 7 |": {
        "[f.toll for f in Field]": "[none, none, 7, none]",
        "holding(Field, toll = 7)": "{3}",
    },
    TOWNS: {
        "[neighbours(cedar), within(ash, 1)]": "[{birch, elm}, {ash, birch, elm}]",
        "group(ash, apart(Town, {birch}))": "{ash, cedar, elm}",
        "[distance(ash, cedar), distance(ash, isle, Town), distance(ash, cedar, {cedar})]": "[2, none, none]",
        "groups(Town)": "{{ash, birch, cedar, elm}, {isle}}",
    },
    TOWNS.replace("by roads", "by roads one way"): {
        "[neighbours(cedar), neighbours({birch, ash})]": "[{}, {birch, cedar, elm}]",
        "group(birch, Town)": "{birch, cedar}",
    },
    TILES: {
        "frontier(tile)": "{Spot(-1, 0), Spot(0, -1), Spot(0, 1), Spot(1, 0)}",
        "[tile[origin], tile[neighbour(origin, north)]]": "[2, none]",
        "[neighbour(origin, west, 3), the(holding(tile, 2))]": "[Spot(-3, 0), Spot(0, 0)]",
        "distance(Spot(-1, 2), Spot(2, 0))": "5",
    },
    "board Spot: growing hexagons up to 5": {"[size(within(origin, 2)), distance(Spot(2, -2), Spot(0, 1))]": "[19, 3]"},
    "board A: grid 2 by 2\nboard B: track 3\nboard C: hexagon 2": {
        "[size(lines(2, A)), size(lines(3, C)), size(route(1)), size(Direction)]": "[4, 3, 3, 8]",
    },
    "board Square: grid 2 by 2\ntype Wind = north | calm\nstate b2: 0..9 = 7\ndef edge(n: 1..2) = n": {
        "[b2, edge(2), size(Wind - north)]": "[7, 2, 1]",
        "neighbour(a1, north)": "a2",
    },
    "type Card = (suit: red | blue, rank: 1..3)\n"
    "state hand[p: Player, at: 1..3]: Card? = if at > p then Card(red, at) else none": {
        "[holding(hand[1], suit = red), holding(hand[2], none)]": "[{2, 3}, {1, 2}]",
        "holding(hand[1], rank = 3, suit = red)": "{3}",
        "holding(hand[1], rank = 7)": "{}",
        "holding([Card(red, 2), Card(blue, 1), Card(red, 2)], rank = 2)": "[Card(red, 2), Card(red, 2)]",
        "[common([3, 1, 3, 2], {3, 2, 9}), apart([3, 1, 3], [1, 1, 8])]": "[[3, 3, 2], [3, 3]]",
    },
}


@pytest.mark.parametrize("board", FACTS, ids=lambda text: text.strip()[:60])
def test_facts(tmp_path, board):
    assert dict(zip(FACTS[board], values(tmp_path, board, FACTS[board]), strict=True)) == FACTS[board]


NEAR = {
    "grid 6 by 5": [[0, 1, 0], [1, 1, 1], [0, 1, 0]],
    "grid 6 by 5 with diagonals": [[1, 1, 1], [1, 1, 1], [1, 1, 1]],
    "rhombus 6 by 5": [[0, 1, 1], [1, 1, 1], [1, 1, 0]],
}


@pytest.mark.parametrize("shape", NEAR)
def test_groups_and_distances_are_those_of_scipy(tmp_path, shape):
    rng, cells, expected = random.Random(shape), list(itertools.product(range(5), range(6))), {}
    for _ in range(4):
        among = rng.sample(cells, 16)
        marked = np.zeros((5, 6), bool)
        marked[tuple(zip(*among, strict=True))] = True
        labels, count = ndimage.label(marked, NEAR[shape])
        start, text = among[0], written(among)
        expected[f"size(groups({text}))"] = str(count)
        expected[f"group({name(*start)}, {text})"] = written(c for c in cells if labels[c] == labels[start])
        expected[f"joins({text}, edge(west), edge(east))"] = str(
            bool(set(labels[:, 0]) & set(labels[:, -1]) - {0})
        ).lower()
        reached = ndimage.binary_dilation(labels == labels[start], NEAR[shape], iterations=2)
        expected[f"within(group({name(*start)}, {text}), 2)"] = written(c for c in cells if reached[c])
        steps = [[math.dist(a, b) < 2 and NEAR[shape][b[0] - a[0] + 1][b[1] - a[1] + 1] for b in among] for a in among]
        far = csgraph.shortest_path(np.array(steps, int), unweighted=True, indices=0)
        for end, length in list(zip(among, far, strict=True))[:6]:
            expected[f"distance({name(*start)}, {name(*end)}, {text})"] = (
                "none" if math.isinf(length) else f"{length:.0f}"
            )
    assert values(tmp_path, f"board Cell: {shape}", expected) == list(expected.values())


def test_distance_on_a_board_too_large_for_a_table(tmp_path):
    assert values(tmp_path, "board Square: grid 12 by 12 without {b1, b2}", ["distance(a1, c1)"]) == ["6"]


def test_the_longest_road_is_the_longest_order_of_links_that_can_be_walked(tmp_path):
    rng, cells, expected = random.Random(3), list(itertools.product(range(3), repeat=2)), {}

    def longest(at, left):
        return max(
            (1 + longest(sum(link, ())[2 * (link[0] == at) :][:2], left - {link}) for link in left if at in link),
            default=0,
        )

    for size in (0, 1, 4, 6, 7, 9):
        links = set(rng.sample([(a, b) for a, b in itertools.combinations(cells, 2) if math.dist(a, b) == 1], size))
        expected[f"longest_road({{{', '.join(map(written, sorted(links)))}}})"] = str(
            max(longest(c, links) for c in cells)
        )
    assert values(tmp_path, "board Square: grid 3 by 3", expected) == list(expected.values())


@pytest.mark.parametrize("between", ["; ", ", "])
def test_a_map_from_a_sheet(tmp_path, between):
    write(tmp_path, f'Town,Roads\nOld Mill,"Ford{between}High Gate"\nFord,\nHigh Gate,Ford\nIsle,-\n', "map.csv")
    asked = ["neighbours(Ford)", "neighbours(Isle)"]
    found = values(tmp_path, 'board Town: map from "map.csv" joined by roads', asked)
    assert found == ['{"Old Mill", "High Gate"}', "{}"]


def test_a_hexagonal_tile_fits_where_its_edge_is_turned_to_the_other(tmp_path):
    text = """use tiles.hexagonal
type Colour = red | blue
table Tile:
  | name | edges |
  | one | [red, blue, blue, blue, blue, blue] |
board Spot: growing hexagons up to 3
state land[s: Spot]: Laid? = if s == origin then Laid(one, 1) else none"""
    asked = ["[side(land[origin], d) for d in Direction]", "fitting(one, neighbour(origin, east))"]
    found = values(tmp_path, text, [*asked, "fitting(one, neighbour(origin, west))"])
    assert found == ["[blue, red, blue, blue, blue, blue]", "{4}", "{0, 2, 3, 4, 5}"]


def failures(folder, text):
    found = verifier.check(write(folder, f'game "Board"\nplayers 2\n{text}'), engine="search").failed
    return [(result.check, len(result.play), result.message) for result in found]


def test_one_tile_too_many_is_impossible(tmp_path):
    text = "board Spot: growing grid up to 2\nstate tile[s: Spot]: bool? = if s == origin then true else none\n"
    text += "start main\nphase main:\n  move lay(s in frontier(tile)) by 1: tile[s] = true\n"
    ((check, steps, message),) = failures(tmp_path, text + "  move stop by 1: end with no winner")
    assert (check, steps) == ("impossible", 2)
    assert "`tile`, on a board that grows up to 2, would be of size 3" in message


def test_a_space_that_is_not_there_is_impossible(tmp_path):
    text = "board Square: grid 2 by 2\nstate at: Square = a1\nstart main\nphase main:\n"
    text += "  move up by 1: at = Square(at.column, at.row + 1)\n  move stop by 1: end with no winner"
    ((check, steps, message),) = failures(tmp_path, text)
    assert (check, steps) == ("impossible", 2)
    assert "`Square(at.column, at.row + 1)` is no space of the board" in message


def test_a_history_counts_the_same_position_and_no_other(tmp_path):
    text = """
        game "Lamps"
        players 1
        state lit[n: 1..2]: bool = false
        history past of lit up to 9
        start main
        phase main:
          move flip(n: 1..2) by 1:
            lit[n] = not lit[n]
            remember past
            if repeats(past) == 3: end with no winner
          move forget by 1: reset past
        """
    path = write(tmp_path, text)
    assert verifier.replay(path, "flip(1), flip(1), flip(1), flip(1), flip(1)").winners == ()
    assert verifier.replay(path, "flip(1), flip(1), flip(1), flip(2), flip(1)").winners is None
    assert verifier.replay(path, "flip(1), flip(1), flip(1), forget, flip(1), flip(1)").winners is None


def test_the_history_of_a_secret_is_secret(tmp_path):
    text = "secret n: 0..1 = 0\nhistory past of n up to 3\nstart main\nphase main:\n"
    text += "  chance pick(k: 0..1) seen by nobody:\n    n = k\n    remember past\n    go ask\n"
    text += "phase ask:\n  move stop by 1: end with no winner\n"
    game = verifier.load(write(tmp_path, f'game "Board"\nplayers 2\n{text}'))
    assert [variable.name for variable in game.variables if variable.secret] == ["n", "past"]
    assert "past: (1 hidden)" in ruleproof("play", tmp_path / "game.rules", typed="quit\n").out
    assert "past: 1 position\n" in ruleproof("play", tmp_path / "game.rules", "--replay", "pick(1)").out

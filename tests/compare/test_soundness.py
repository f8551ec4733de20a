"""The comparison against two judges that share none of its short cuts, on random games and changed copies of them."""

import itertools
import random
import re
from collections import Counter

import networkx as nx
import pytest

from tests.generated.games import make_game
from verifier.compare.differences import describe
from verifier.compare.pairing import Comparison
from verifier.compare.search import PairSearch
from verifier.compare.side import Kind, Side
from verifier.errors import RulesError, Source
from verifier.explore.search import Search
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, WINNERS
from verifier.interpreter.machine import Machine
from verifier.loading.rules import CLAIMS, Request, Rules
from verifier.model.values import show

SWAPS = [("==", "!="), (" < ", " <= "), (" > ", " >= "), (" and ", " or "), (" + ", " - "), ("true", "false")]
SWAPS += [("left_of", "right_of"), ("+=", "="), (" once", ""), (" otherwise", ""), ("must move", "move"), ("not ", "")]


def built(text):
    return Rules(Source("game.rules", text)).load(Request("default"), CLAIMS).variants[0]


def changed(text, rng):
    """One operator, number or line is changed."""
    lines = text.splitlines()
    at = rng.choice([at for at, line in enumerate(lines) if line.startswith((" ", "def"))])
    edits = [lines[at].replace(a, b, 1) for pair in SWAPS for a, b in (pair, pair[::-1]) if a and a in lines[at]]
    edits += [re.sub(r"\b\d+\b", lambda found: str(int(found[0]) + 1), lines[at], count=1), ""]
    lines[at] = rng.choice([edit for edit in edits if edit != lines[at]])
    return "\n".join(lines) + "\n"


def renamed(text, *kinds):
    for name in re.findall(rf"^\s*(?:must )?(?:{'|'.join(kinds)}) (\w+)", text, re.MULTILINE):
        text = re.sub(rf"\b{name}\b", f"{name[::-1].lstrip('0123456789')}_{name}", text)
    return text


def table(machine, moment, names):
    return {p.name: show(moment[p.slot], p.variable.type) for p in words.places(machine) if p.variable.name in names}


def stands(side):
    found, waiting = {}, [side.start()]
    while waiting and len(found) <= 150:
        if (node := waiting.pop()) not in found:
            found[node] = [side.after(node, number).to for number in range(len(node.edges))]
            waiting += found[node]
    return None if waiting or any(node.kind is Kind.BEYOND for node in found) else found


def alike(a, b):
    """The largest relation that meets the definition, by striking out pairs until none can be. None if too large."""
    sides = Side(a), Side(b)
    graphs = [stands(side) for side in sides]
    if None in graphs:
        return None
    shared = {v.name for v in a.variables} & {v.name for v in b.variables}

    def look(side, node):
        seen = node.kind in (Kind.CHOICE, Kind.OVER)
        return node.kind, seen and (node.moment[WINNERS], table(side.machine, node.moment, shared))

    def options(graph, node):
        names = [tuple(map(words.call, node.options.picks(n))) for n in range(len(node.edges))]
        keys = zip(node.options.actors, names, strict=True)
        return dict(zip(keys, zip(graph[node], node.options.chances, strict=True), strict=True))

    looks = [{node: look(side, node) for node in graph} for side, graph in zip(sides, graphs, strict=True)]
    related = {(x, y) for x, y in itertools.product(*graphs) if looks[0][x] == looks[1][y]}

    def holds(x, y):
        ours, theirs = options(graphs[0], x), options(graphs[1], y)
        for key in ours.keys() & theirs.keys():
            (p, chance), (q, other) = ours.pop(key), theirs.pop(key)
            if chance != other or (p, q) not in related:
                return False
        links = [(k, m) for k in ours for m in theirs if k[0] == m[0] and (ours[k][0], theirs[m][0]) in related]
        if {k for k, _ in links} != ours.keys() or {m for _, m in links} != theirs.keys():
            return False
        network = nx.DiGraph((k, m) for k, m in links if ours[k][1])
        if not network:
            return True
        network.add_edges_from(("in", k, {"capacity": ours[k][1]}) for k in ours if ours[k][1])
        network.add_edges_from((m, "out", {"capacity": theirs[m][1]}) for m in theirs if theirs[m][1])
        totals = {sum(chance or 0 for _, chance in each.values()) for each in (ours, theirs)}
        return totals == {nx.maximum_flow_value(network, "in", "out")}

    while wrong := {pair for pair in related if not holds(*pair)}:
        related -= wrong
    return (next(iter(graphs[0])), next(iter(graphs[1]))) in related


def endings(game, names):
    search = Search(machine := Machine(game))
    search.run(20_000)
    ends = [moment for moment in search.numbers if moment[PHASE] == OVER]
    return {(moment[WINNERS], frozenset(table(machine, moment, names).items())) for moment in ends}


def run_seeds(seeds):
    seen = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        text = make_game(rng).text
        old = built(text)
        if stands(Side(old.game)) is None:
            continue
        for kinds in ((), (), ("move", "chance", "rule"), ("move", "chance", "rule", "phase", "state", "secret")):
            edit = changed(text, rng) if not kinds or rng.random() < 0.6 else text
            try:
                new = built(edit := renamed(edit, *kinds) if kinds else edit)
            except RulesError:
                continue
            comparison = Comparison(Side(old.game), Side(new.game))
            search = PairSearch(comparison)
            search.run(50_000)
            if search.found is not None:
                aspect = describe(comparison, search.found, "ab", (old, new), True).aspect
                assert not comparison.overlap.identical, (seed, edit)
                if aspect in ("secret", "step"):
                    continue  # The judges know nothing of secrets.
            expected = alike(old.game, new.game)
            if expected is not None:
                assert (search.proved, search.found is None) == (expected, expected), (seed, text, edit)
                seen[expected, bool(kinds)] += 1
            if search.proved:
                names = {v.name for v in old.game.variables} & {v.name for v in new.game.variables}
                assert endings(old.game, names) == endings(new.game, names), (seed, text, edit)
    return seen


def test_verdicts_agree_with_the_definition():
    seen = run_seeds(range(4, 8))
    assert len(seen) == 4, seen


@pytest.mark.slow
def test_verdicts_agree_with_the_definition_on_many_games():
    seen = run_seeds(range(140))
    print(dict(seen))
    assert len(seen) == 4 and min(seen.values()) > 10


@pytest.mark.parametrize("seed", range(6))
def test_order_and_wording_leave_the_logic_the_same(seed):
    rng = random.Random(seed)
    game = make_game(rng)
    edit = renamed(game.shuffled(rng).text, "def", "action", "type")
    assert Comparison(Side(built(game.text).game), Side(built(edit).game)).overlap.identical

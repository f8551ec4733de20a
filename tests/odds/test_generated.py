"""On generated games: the odds against a plain solver, compiled code against the interpreter, and the intervals."""

import itertools
import random
import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import verifier
from tests.generated.games import make_game
from tests.odds import plain
from tests.support import write
from verifier.api.odds import odds
from verifier.explore.search import Search
from verifier.interpreter.frame import ARGUMENTS, PHASE, WINNERS
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.words import named
from verifier.loading.rules import Request, Rules
from verifier.native.compiler import Unavailable
from verifier.odds import solve
from verifier.odds.graph import interpreted
from verifier.odds.results import NoOdds
from verifier.odds.simulate import Plan, Simulator
from verifier.odds.steps import Obstacle
from verifier.syntax import text

PROPERTY = re.compile(
    r"^(?:always possible|always|never|possible) (\w+)((?:\(.*?\))?( at | in )?[\w., ]*): (.*)$", re.M
)


def generated(folder, seed):
    """A generated game whose properties have become quantities."""

    def quantities(found):
        name, head, scope, condition = found.groups()
        average = f"\naverage {name}_sum{head}: if ({condition}) then 3 else 1" * (scope == " at ")
        return f"odds {name}{head}: {condition}{average}"

    return write(folder, PROPERTY.sub(quantities, make_game(random.Random(seed)).text), f"{seed}.rules")


def table_of(path, seed=0, max_steps=100_000):
    return Simulator(Rules(text.read(path)), Request(), (), Plan(seed, max_steps, frozenset(), 1))


def sound(folder, seeds, most=150):
    """Those that are small and have odds."""
    for seed in seeds:
        table = table_of(path := generated(folder, seed))
        try:
            graph = interpreted(table.stepper, most)
        except Obstacle:
            continue
        if graph and not graph.goes_beyond:
            yield path, table


class Walk:
    """Every transition by way of `Playthrough`, with what each figure gains on it."""

    def __init__(self, game):
        self.machine, self.edges, self.movers = Machine(game), {}, {}
        start = Playthrough(self.machine)
        start.follow()
        self.edges[0] = [(Fraction(1), self.gains(start, 0), start.moment)]
        waiting = [start.moment]
        for moment in waiting:
            if moment not in self.edges:
                self.edges[moment] = list(self.transitions(moment))
                waiting += [to for _, _, to in self.edges[moment]]

    def transitions(self, moment):
        groups = self.machine.menu(moment).by_player
        self.movers[moment] = set(groups) - {0}
        for picks in itertools.product(*groups.values()) if groups else ():
            play, chance = Playthrough(self.machine, moment), Fraction(1)
            for pick in picks:
                own = groups[pick.player]
                alike = sum(other.step is pick.step for other in own) * len({other.step for other in own})
                chance *= Fraction(1, alike) if pick.player else Fraction(pick.weight, sum(o.weight for o in own))
                play.take(pick)
            play.follow()
            yield chance, self.gains(play, 1), play.moment

    def gains(self, play, steps):
        gains, end = Counter(length=steps), play.moment
        if not play.menu.phase:
            gains.update([f"wins({seat})" for seat in end[WINNERS]] or ["no_winner"])
        for quantity in self.machine.game.quantities:
            moments = [] if quantity.scopes else [(end, ())]
            for scope in quantity.scopes:
                happened = [
                    (e.before, (*i.arguments, i.player)) for e in play.events for i in e.choice if i.step is scope.step
                ]
                for moment, own in happened if scope.step else [(end, ())] * (end[PHASE] == scope.phase.number):
                    values = (*moment[ARGUMENTS:][: len(scope.phase.parameters)], *own)
                    moments.append((moment, [values[at] for at in scope.positions]))
            for (moment, seen), case in itertools.product(moments, quantity.cases):
                bound = dict(zip(quantity.seen + quantity.parameters, (*seen, *case), strict=True))
                gains[named(quantity.name, case, quantity.parameters)] += self.machine.evaluate(
                    quantity.condition, moment, bound
                )
        return gains

    def chain(self, figure):
        stops = figure.kind == "chance"
        return {
            node: [
                (chance, 1, None) if stops and gains[figure.name] else (chance, gains[figure.name], to)
                for chance, gains, to in edges
            ]
            for node, edges in self.edges.items()
        }

    def iterated(self, chain, pick):
        """Plain value iteration, for as long as anything changes."""
        values = dict.fromkeys([None, *chain], 0.0)
        while True:
            before = dict(values)
            for node, edges in reversed(chain.items()):
                if self.movers.get(node):
                    values[node] = pick(self.movers[node])(amount + values[to] for _, amount, to in edges)
                else:
                    values[node] = sum(float(chance) * (amount + values[to]) for chance, amount, to in edges)
            if max(abs(values[node] - before[node]) for node in values) < 1e-14:
                return values[0]


@pytest.mark.parametrize(("seeds", "least"), [(range(12), 3), pytest.param(range(12, 150), 35, marks=pytest.mark.slow)])
def test_exact_odds_agree_with_a_plain_solver(tmp_path, seeds, least):
    games = list(sound(tmp_path, seeds))
    assert len(games) >= least
    for path, table in games:
        walk = Walk(verifier.load(path))
        for figure in odds(path).figures:
            truth = plain.worth(walk.chain(figure), forever=figure.name == "never_ends")
            assert (figure.value if figure.exact is None else figure.exact) == truth, (path.read_text(), figure)
        for play, pick in (("best", max), ("worst", min)):
            for figure in odds(path, play=play).figures:
                if figure.kind == "chance" and figure.name != "never_ends":
                    truth = walk.iterated(walk.chain(figure), lambda _, pick=pick: pick)
                    assert float(figure.exact) == pytest.approx(truth, abs=1e-9), (path.read_text(), play, figure)
        game = table.variant.game
        if game.players == 2 and not game.audiences and not any(phase.then for phase in game.phases):
            perfect = odds(path, play="perfect")
            chain = {n: [(c, g["wins(1)"] - g["wins(2)"], to) for c, g, to in edges] for n, edges in walk.edges.items()}
            truth = walk.iterated(chain, lambda movers: max if movers == {1} else min)
            assert float(perfect["wins(1)"].exact - perfect["wins(2)"].exact) == pytest.approx(truth, abs=1e-9)


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 100), marks=pytest.mark.slow)])
def test_bounds_hold_the_fractions(tmp_path, monkeypatch, seeds):
    for (path, table), play in itertools.product(sound(tmp_path, seeds), ("random", "best", "worst", "perfect")):
        graph, sheet = interpreted(table.stepper, 1000), table.stepper.sheet
        if play == "perfect" and (sheet.players != 2 or (graph.mover == -1).any()):
            continue
        exact = solve.Solution(graph, sheet, play)
        with monkeypatch.context() as patch:
            patch.setattr(solve, "FRACTION_WORK", 0)
            bounded = solve.Solution(graph, sheet, play)
        for number in sheet.shown:
            truth, figure = exact.figure(number), bounded.figure(number)
            low, high = figure.interval or (figure.value, figure.value)
            assert low <= (truth.value if truth.exact is None else truth.exact) <= high, (
                path.read_text(),
                play,
                figure,
            )
            assert play == "perfect" or low == high or high - low < 1e-9


def outcome(work):
    try:
        graph = work()
    except Obstacle as obstacle:
        return obstacle.finding.violation.kind, len(obstacle.finding.trace.route())
    return graph and (
        graph.positions,
        graph.goes_beyond,
        graph.goes_beyond
        or Counter(
            zip(
                np.repeat(graph.mover, np.diff(graph.first)).tolist(),
                map(graph.labels.__getitem__, graph.label),
                strict=True,
            )
        ),
    )


@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 70), marks=pytest.mark.slow)])
def test_compiled_code_makes_the_same_graph_or_meets_the_same_obstacle(tmp_path, seeds):
    compared = 0
    for seed in seeds:
        table = table_of(path := generated(tmp_path, seed))
        try:
            compiled = outcome(lambda table=table: table.in_compiled_code.graph(3000, True))
        except Unavailable:
            continue
        if reference := outcome(lambda table=table: interpreted(table.stepper, 3000)):
            compared += 1
            assert compiled == reference, path.read_text()
    assert compared > len(seeds) / 2


@pytest.mark.parametrize(
    ("seeds", "in_c", "games"),
    [
        pytest.param(range(10), True, 400, marks=pytest.mark.slow),
        pytest.param(range(10), False, 12, marks=pytest.mark.slow),
        pytest.param(range(10, 60), True, 400, marks=pytest.mark.slow),
    ],
)
def test_intervals_cover_the_exact_odds_at_their_stated_rate(tmp_path, seeds, in_c, games):
    covered = Counter()
    for path, table in sound(tmp_path, seeds):
        truths, sheet = odds(path).figures, table.stepper.sheet
        table.in_c = in_c
        for first in range(0, 40 * games, games):
            totals = table(range(first, first + games))
            for number, truth in zip(sheet.shown, truths, strict=True):
                figure = totals.figure(sheet, number)
                if figure.interval and truth.exact is not None and truth.exact.denominator > 1:
                    covered[figure.interval[0] <= truth.exact <= figure.interval[1]] += 1
    print(f"{covered[True]} of {covered.total()}")
    assert covered.total() >= 200
    assert 0.93 < covered[True] / covered.total() < (0.99 if in_c else 1)


@pytest.mark.parametrize("seeds", [pytest.param(range(80), marks=pytest.mark.slow)])
def test_there_are_odds_exactly_where_check_finds_nothing_in_their_way(tmp_path, seeds):
    kinds = Counter()
    for seed in seeds:
        path = write(tmp_path, make_game(random.Random(seed)).text)
        search = Search(Machine(verifier.load(path)))
        search.run(150)
        if not search.exhausted:
            continue
        found = {r.check for r in verifier.check(path, engine="search").results if r.verdict in ("failed", "accepted")}
        found &= {"gap", "conflict", "open-choice", "contested", "endless", "impossible"}
        try:
            odds(path)
            assert not found, path.read_text()
            kinds[None] += 1
        except NoOdds as refusal:
            assert refusal.result.check in found
            kinds[refusal.result.check] += 1
    assert len(kinds) >= 3

"""Stalls, and traps that are shown without a whole search, beside plain ways of finding them on generated games."""

import random

import networkx as nx
import pytest

import verifier
from tests.generated.games import make_game
from tests.support import write
from verifier.explore import dead_ends
from verifier.explore.monitor import Monitor
from verifier.explore.reach import Reach
from verifier.explore.sample import Sampler, follow
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine
from verifier.kernel import Unsupported
from verifier.prove.prover import Prover
from verifier.results.narration import Replayer
from verifier.smt.budget import SECOND, Budget, OutOfBudget
from verifier.smt.lower import Program

FORKS = {"conflict", "open-choice", "contested"}


def can_stall(machine, search):
    """The positions from which the players can keep going for n steps, for ever larger n."""
    after = {}
    for trace, menu in zip(search.traces, search.menus, strict=True):
        ways = [[moment for moment, _ in follow(machine, trace, choice)] for choice in menu.choices()]
        after[trace.moment] = (all if 0 in menu.by_player else any, ways)
    kept = {moment for moment, (_, ways) in after.items() if ways}
    while (fewer := {m for m in kept if after[m][0](kept.intersection(way) for way in after[m][1])}) != kept:
        kept = fewer
    return kept


def compare(folder, seed):
    """Gives what it has seen, for a tally."""
    game = verifier.load(write(folder, make_game(random.Random(seed)).text + "always ends\n"))
    machine = Machine(game)
    search = Search(machine, monitor := Monitor(machine))
    search.run(1500)
    if not search.exhausted or not search.found:
        return set()
    seen, kinds = set(), {finding.violation.kind for finding in monitor.findings.values()}
    stalling, stall = can_stall(machine, search), Reach(search).stall()
    assert not stall or {link.moment for link in stall.loop} <= stalling
    assert bool(stall) == bool(stalling) or kinds & FORKS or search.stopped
    seen.add("stall" if stall else "no stall")

    sampler = Sampler(machine, played := Monitor(machine), seed)
    sampler.run(150_000)
    dead_ends.look_for_stall(played)
    graph = search.graph()
    ends = [n for n, menu in enumerate(search.menus) if not menu.phase]
    graph.add_edges_from((n, "end") for n in ends)
    can_end = nx.ancestors(graph, "end") if ends else set()
    doomed = [trace for n, trace in enumerate(search.traces) if n not in can_end]
    dice = random.Random(seed)
    played.cut_off = [dice.choice(search.traces), *dice.sample(doomed, min(len(doomed), 1))]
    dead_ends.look_for_traps(played)
    found = list(played.findings.values())
    try:
        prover = Prover(Program(game, Budget()), seed)
        by_z3 = [trap for trace in played.cut_off if (trap := prover.trap_at(trace, SECOND))]
    except (Unsupported, OutOfBudget):
        by_z3 = []
    seen |= {"trap by Z3"} if by_z3 else set()
    for finding in (*found, *by_z3):
        if finding.violation.kind == "trap":
            assert search.numbers[finding.trace.moment] not in can_end
            seen.add("trap")
        elif finding.violation.kind == "stall":
            assert {link.moment for link in finding.loop} <= stalling
            assert finding.loop[-1].moment == finding.trace.moment
            Replayer(machine).confirm(finding.loop[-1])
            seen.add("stall in play")
        Replayer(machine).confirm(finding.trace)
    return seen


@pytest.mark.parametrize(
    "seeds", [range(40), pytest.param(range(40, 3000), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_generated_games(tmp_path, seeds):
    seen = set().union(*(compare(tmp_path, seed) for seed in seeds))
    assert seen == {"stall", "no stall", "stall in play", "trap", "trap by Z3"}

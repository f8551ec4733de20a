"""Running one game through the reference search and the compiled one, and comparing all that they say.

As a program, it does so for the files named, which is how the sanitizers run it.
"""

import sys
from pathlib import Path
from unittest import mock

import verifier
from verifier.engines.engine import Interpreter
from verifier.explore.monitor import Monitor
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine
from verifier.native.model import build
from verifier.native.playout import CompiledPlay
from verifier.native.search import CompiledSearch


def said(path, **options):
    """Plays may differ where a list puts the instances of a step in another order, but not their lengths."""
    results = verifier.check(path, engine="search", **options).results
    return sorted(repr((r.size, r.check, r.name, r.verdict, r.covered, r.where, r.steps, r.shortest)) for r in results)


def kept(monitor):
    def length(witness):
        return len(witness.trace.route())

    return {
        "findings": {key: length(finding) for key, finding in monitor.findings.items()},
        "stops": (bool(monitor.beyond), monitor.blind),
        "use": (monitor.phases, monitor.steps, [watch.reached for watch in monitor.watches]),
        "witnesses": [{case: length(each) for case, each in watch.witnesses.items()} for watch in monitor.watches],
        "errors": [({case: length(e) for case, e in w.errors.items()}, set(w.beyond)) for w in monitor.watches],
    }


def conclusions(reach, monitor):
    traps, all_can_end = reach.traps()
    holding = [reach.always_possible(w) for w in monitor.watches if w.property.kind == "always possible"]
    return (
        [(t.phases, set(t.violation.steps), len(t.trace.route())) for t in traps],
        all_can_end,
        bool(reach.stall()),
        holding,
        kept(monitor),
    )


def agree(game, most=3000):
    """Gives whether the game was small enough for everything to be compared."""
    from verifier.explore.reach import Reach
    from verifier.native.graph import Graph

    machine = Machine(game)
    reference = Search(machine, expected := Monitor(machine))
    reference.run(most)
    model = build(machine, game.properties, checking=True)
    tables = []
    for threads in (1, 4):
        search = CompiledSearch(model, keeps_graph=True, takes_notes=True, threads=threads, max_memory=2**28)
        search.run(most // 7 + 1)
        search.run(most)
        tables.append((search.counts(), search.notes, [search.position(n) for n in range(search.found)]))
    assert tables[0] == tables[1]
    assert search.counts().by_depth == reference.counts().by_depth
    graph, found = Graph(search), Monitor(machine)
    graph.fill(found)

    sampler, sampled = CompiledPlay(model, seed=1), Monitor(machine)
    sampler.run(20_000)
    sampler.guide(20_000)
    sampler.fill(sampled)
    if not reference.exhausted:
        return False
    assert search.counts() == reference.counts()
    assert {model.unpack(position) for position in tables[0][2]} == set(reference.numbers)
    assert (search.stopped, search.went_beyond) == (reference.stopped, reference.went_beyond)
    assert kept(found) == kept(expected)
    assert sampled.findings.keys() <= found.findings.keys() and sampled.steps <= found.steps
    if search.found:
        assert conclusions(graph, found) == conclusions(Reach(reference), expected)
    return True


def agree_on_verdicts(path, **options):
    with mock.patch.dict("os.environ", RULEPROOF_CC="none"):
        expected = said(path, **options)
    with mock.patch.object(Interpreter, "search_if_small", return_value=False):
        assert said(path, **options) == expected


if __name__ == "__main__":
    for name in sys.argv[1:]:
        agree(verifier.load(Path(name)))

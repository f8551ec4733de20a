"""The state graph as a file: GraphML, Graphviz's DOT, or a picture."""

from __future__ import annotations

import io
from pathlib import Path

import networkx as nx

from verifier.errors import Code, mistake
from verifier.explore.search import Search
from verifier.interpreter import words
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle
from verifier.model.values import show
from verifier.syntax.writing import write_atomically

FORMATS = (".svg", ".graphml", ".dot")
LARGEST_PICTURE = 500


def check_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise mistake(
            Code.USAGE, f"cannot tell what kind of file `{path}` is", None, f"End it in {', '.join(FORMATS)}."
        )


def labelled(search: Search) -> nx.MultiDiGraph[int]:
    """A node for each position and an edge for each transition, with words on both."""
    machine = search.machine
    places = list(words.places(machine))
    graph: nx.MultiDiGraph[int] = nx.MultiDiGraph()
    for moment, number in search.numbers.items():
        menu = search.menus[number]
        differing = (place for place in places if moment[place.slot] != machine.frame.blank[place.slot])
        graph.add_node(
            number,
            label=words.where_play_stands(machine, moment) if menu.phase else words.outcome(moment),
            state=", ".join(f"{place.name} = {show(moment[place.slot], place.variable.type)}" for place in differing),
            finished=menu.phase is None,
            depth=search.depths[number],
        )
    for moment, number in search.numbers.items():
        for choice in search.menus[number].choices() if number < search.expanded else ():
            try:
                positions = settle(machine, machine.apply(moment, choice)).positions
            except Fault:
                continue
            for position, _ in positions:
                label = ", ".join(map(words.call, choice))
                graph.add_edge(
                    number, search.numbers[position], label=label, player=choice[0].player, weight=choice[0].weight
                )
    return graph


def write(search: Search, path: Path) -> None:
    """If it fails, a file that was there stays whole."""
    suffix = path.suffix.lower()
    if suffix == ".svg" and len(search.numbers) > LARGEST_PICTURE:
        message = f"{len(search.numbers):,} positions are too many for a picture"
        raise mistake(Code.LIMIT, message, None, f"Add `--max-positions {LARGEST_PICTURE}`, or write a .graphml file.")
    graph = labelled(search)
    if suffix == ".graphml":
        buffer = io.BytesIO()
        nx.write_graphml(graph, buffer)
        data = buffer.getvalue()
    else:
        data = _dot(graph).encode() if suffix == ".dot" else _picture(_dot(graph))
    write_atomically(path, data)


def _dot(graph: nx.MultiDiGraph[int]) -> str:
    """Labels hold only names, numbers and brackets, so none needs escaping."""
    lines = ["digraph positions {", '  node [shape=box, fontname="sans-serif"]', '  edge [fontname="sans-serif"]']
    for number, node in graph.nodes(data=True):
        label = "\\n".join(filter(None, (node["label"], node["state"])))
        lines.append(f'  {number} [label="{label}"{", peripheries=2" if node["finished"] else ""}]')
    for source, to, edge in graph.edges(data=True):
        lines.append(f'  {source} -> {to} [label=" {edge["label"]}"{"" if edge["player"] else ", style=dashed"}]')
    return "\n".join([*lines, "}", ""])


def _picture(dot: str) -> bytes:
    try:
        import pygraphviz
    except ImportError:
        hint = "Install ruleproof with its `graphs` extra, or write a .dot or .graphml file."
        raise mistake(Code.USAGE, "drawing a graph needs pygraphviz", None, hint) from None
    picture: bytes = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")
    return picture

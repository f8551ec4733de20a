"""The moment at which two versions part: the play that leads there, and in what they differ."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal

from verifier.compare.pairing import Comparison
from verifier.compare.search import Path
from verifier.compare.side import Kind, Node, Options, Side, neutral
from verifier.errors import InternalError, RulesError
from verifier.interpreter import words
from verifier.interpreter.frame import WINNERS
from verifier.interpreter.menu import Choice
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import Variant
from verifier.model.game import StepKind
from verifier.model.values import show
from verifier.results import narration
from verifier.results.comparisons import Aspect, Branch, Choosing, Difference, Halt, Option, SeenBy, Trait, Value
from verifier.results.places import ToldStep

_MOST_ROWS = 6


def describe(
    comparison: Comparison, path: Path, names: Sequence[str], variants: Sequence[Variant], shortest: bool
) -> Difference:
    """Each version plays its part of the path again by itself, so nothing is shown that does not replay."""
    sides = (comparison.ours, comparison.theirs)
    walks = [side.retrace(link[number] for link in path) for number, side in enumerate(sides)]
    nodes = [node for node, _, _ in walks]
    if comparison.match((nodes[0], nodes[1])).agree:
        raise InternalError("a difference that was found does not show when it is played again")
    games = [_played(side, log) for side, (_, log, _) in zip(sides, walks, strict=True)]
    plays = [_replayed(game, node) for game, node in zip(games, nodes, strict=True)]
    tails = [_tail(game, cut) for game, (_, _, cut) in zip(games, walks, strict=True)]
    alike = _common(*([(step.text, step.changes) for step in tail] for tail in tails))

    _, log, cut = walks[0]
    chosen = len(_played(sides[0], log[: cut + 1]).written()) if path else 0
    steps = narration.told_steps(sides[0].machine, games[0].events[:cut]) + tails[0][:alike]
    aspect, rows = _contrast(comparison, nodes[0], nodes[1])
    branches = tuple(
        Branch(names[n], variants[n].game.span.file, plays[n], traits, tails[n][alike:], variants[n].request)
        for n, traits in enumerate(zip(*rows, strict=True))
    )
    return Difference(aspect, plays[0][: max(chosen, _common(*plays))], shortest, steps, branches)


def _common(ours: Sequence[object], theirs: Sequence[object]) -> int:
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))


def _tail(game: Playthrough, cut: int) -> tuple[ToldStep, ...]:
    after = len(game.events) - cut
    return narration.told_steps(game.machine, game.events, min(after, narration.TOLD)) if after > 0 else ()


def _played(side: Side, log: Sequence[Choice]) -> Playthrough:
    game = Playthrough(side.machine)
    for instance in itertools.chain(*log):
        menu = game.menu
        game.take(instance, named=instance.step.kind is not StepKind.RULE or len(menu.rules) + len(menu.moves) > 1)
    return game


def _replayed(game: Playthrough, node: Node) -> tuple[str, ...]:
    play = tuple(game.written()) if game.events else ()
    again = Playthrough(game.machine)
    passed = [again.moment]
    try:
        again.follow_written(play)
    except RulesError as error:
        raise InternalError(f"a play that was found does not replay: {error}") from error
    if node.moment not in (*passed, *(event.after for event in again.events)):
        raise InternalError(f"a play that was found leads elsewhere when replayed: {', '.join(play)}")
    return play


Row = tuple[Trait, Trait]


def _contrast(comparison: Comparison, ours: Node, theirs: Node) -> tuple[Aspect, list[Row]]:
    """What differs first, and a row for each thing that does."""
    status = (_status(ours), _status(theirs))
    kinds = {ours.kind, theirs.kind}
    if not kinds <= {Kind.CHOICE, Kind.OVER}:
        return "fault" if Kind.CHOICE in kinds else "kind of fault", [status]
    state = list(_state(comparison, ours, theirs))
    if len(kinds) > 1:
        return "end", [*state, status]
    if ours.moment[WINNERS] != theirs.moment[WINNERS]:
        return "winners", [*state, status]
    if state:
        return "table", state if status[0] == status[1] else [*state, status]
    if set(ours.options.actors) != set(theirs.options.actors):
        return "actor", [status]
    if secrets := comparison.seen_otherwise(ours, theirs)[:_MOST_ROWS]:
        viewers = comparison.viewers
        return "secret", [
            (SeenBy(p.ours.name, viewers(0, ours, p)), SeenBy(p.theirs.name, viewers(1, theirs, p))) for p in secrets
        ]
    return _contrast_of_options(comparison, ours, theirs)


def _contrast_of_options(comparison: Comparison, ours: Node, theirs: Node) -> tuple[Aspect, list[Row]]:
    a, b = ours.options, theirs.options
    match = comparison.match((ours, theirs))
    if match.ours or match.theirs:
        only_ours, only_theirs = _choosing("only", a, match.ours), _choosing("only", b, match.theirs)
        first = only_ours if match.ours else only_theirs._replace(which="lacks")
        second = only_theirs if match.theirs else only_ours._replace(which="lacks")
        return "options", [(first, second)]
    if odd := [(i, j) for i, j in comparison.named(a, b).links if a.chances[i] != b.chances[j]][:_MOST_ROWS]:
        return "chances", [(_option(a, i), _option(b, j)) for i, j in odd]
    i, j = comparison.shown_otherwise(ours, theirs, match.links)[0]
    seen = (comparison.onlookers(0, ours, i), comparison.onlookers(1, theirs, j))
    ones, others = next(pair for pair in zip(*seen, strict=True) if pair[0] != pair[1])
    return "step", [(SeenBy(_option(a, i), ones), SeenBy(_option(b, j), others))]


def _state(comparison: Comparison, ours: Node, theirs: Node) -> Iterator[Row]:
    for shared in comparison.overlap.places:
        first = (ours.moment[shared.ours.slot], shared.ours.variable.type)
        second = (theirs.moment[shared.theirs.slot], shared.theirs.variable.type)
        if neutral(*first) != neutral(*second):
            yield Value(shared.ours.name, show(*first)), Value(shared.theirs.name, show(*second))


def _status(node: Node) -> Trait:
    match node.kind:
        case Kind.CHOICE:
            return _choosing("all", node.options, range(len(node.edges)))
        case Kind.OVER:
            return Halt("over", words.outcome(node.moment))
        case Kind.GAP:
            return Halt("gap")
        case Kind.ENDLESS:
            return Halt("endless")
    return Halt("fault", node.fault.message if node.fault else None)


def _choosing(which: Literal["all", "only"], options: Options, numbers: Sequence[int]) -> Choosing:
    actors = tuple(sorted({actor for own in options.actors for actor in own}))
    return Choosing(which, actors, tuple(_option(options, number) for number in numbers))


def _option(options: Options, number: int) -> Option:
    return Option(tuple(map(words.call, options.picks(number))), options.chances[number])

"""The outcome of comparing versions of a game, as plain data, and the moment at which two part, in words."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from verifier.compare.pairing import Comparison
from verifier.compare.search import Path
from verifier.compare.side import CHANCE, NOBODY, Kind, Node, Options, Side, neutral
from verifier.errors import InternalError, RulesError, listed
from verifier.interpreter import words
from verifier.interpreter.frame import WINNERS
from verifier.interpreter.menu import Choice
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import Request, Variant
from verifier.model.game import StepKind
from verifier.model.values import show
from verifier.results import narration
from verifier.results.verdicts import ToldStep
from verifier.syntax.text import normal

_MOST = 6


class Likeness(enum.StrEnum):
    DIFFER = "differ"
    SAME = "same"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class ComparedSize:
    """How far versions were compared at one size."""

    size: str
    settings: Mapping[str, int | bool | str]
    label: str
    covered: str


@dataclass(frozen=True)
class Branch:
    """How one version goes on. `play` is None if it cannot be played at that size."""

    name: str
    game: str
    request: Request
    play: tuple[str, ...] | None
    beats: tuple[ToldStep, ...]
    facts: tuple[str, ...]
    """How things stand then, as far as they differ. Each goes with the fact at the same place in the other."""

    @property
    def flags(self) -> tuple[str, ...]:
        return self.request.flags


@dataclass(frozen=True)
class Difference:
    """`play` goes as far as the last choice that the two share, in the words of the first. So do the `beats`."""

    message: str
    play: tuple[str, ...]
    shortest: bool
    beats: tuple[ToldStep, ...]
    branches: tuple[Branch, Branch]


@dataclass(frozen=True)
class Compared:
    """`sizes` are those at which the verdict was shown or proved. At those in `looked_at`, neither was."""

    verdict: Likeness
    message: str
    sizes: tuple[ComparedSize, ...] = ()
    looked_at: tuple[ComparedSize, ...] = ()
    difference: Difference | None = None
    out_of_memory: bool = False
    """Whether a search was stopped for that."""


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
    alike = _common(*([(beat.text, beat.changes) for beat in tail] for tail in tails))

    _, log, cut = walks[0]
    chosen = len(_played(sides[0], log[: cut + 1]).written()) if path else 0
    beats = narration.beats(sides[0].machine, games[0].events[:cut]) + tails[0][:alike]
    message, rows = _contrast(comparison, nodes[0], nodes[1])
    first, second = (
        Branch(names[n], variants[n].game.span.file, variants[n].request, plays[n], tails[n][alike:], facts)
        for n, facts in enumerate(zip(*rows, strict=True))
    )
    return Difference(message, plays[0][: max(chosen, _common(*plays))], shortest, beats, (first, second))


def _common(ours: Sequence[object], theirs: Sequence[object]) -> int:
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))


def _tail(game: Playthrough, cut: int) -> tuple[ToldStep, ...]:
    after = len(game.events) - cut
    return narration.beats(game.machine, game.events, min(after, narration.TOLD)) if after > 0 else ()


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
        again.follow(game.machine.game.read_play(normal("play", ", ".join(play))))
    except RulesError as error:
        raise InternalError(f"a play that was found does not replay: {error}") from error
    if node.moment not in (*passed, *(event.after for event in again.events)):
        raise InternalError(f"a play that was found leads elsewhere when replayed: {', '.join(play)}")
    return play


Row = tuple[str, str]


def _contrast(comparison: Comparison, ours: Node, theirs: Node) -> tuple[str, list[Row]]:
    """What differs, in a few words, and a row for each thing that does."""
    status = (_status(ours), _status(theirs))
    kinds = {ours.kind, theirs.kind}
    if not kinds <= {Kind.CHOICE, Kind.OVER}:
        return "play stops at a fault in one, and not in the other" + " in that way" * (Kind.CHOICE not in kinds), [
            status
        ]
    state = list(_state(comparison, ours, theirs))
    if len(state) > _MOST:
        state[_MOST - 1 :] = [(f"and {len(state) - _MOST + 1} more",) * 2]
    if len(kinds) > 1:
        return "the game is over in one, and goes on in the other", [*state, status]
    if ours.moment[WINNERS] != theirs.moment[WINNERS]:
        return "the winners differ", [*state, status]
    if state:
        return "the table differs", state + [status] * (status[0] != status[1])
    if set(ours.options.actors) != set(theirs.options.actors):
        return "someone else acts", [status]
    if secrets := comparison.seen_otherwise(ours, theirs)[:_MOST]:
        return "different players see a secret", [
            (_seen(p.ours.name, comparison.viewers(0, ours, p)), _seen(p.theirs.name, comparison.viewers(1, theirs, p)))
            for p in secrets
        ]
    return _options(comparison, ours, theirs)


def _options(comparison: Comparison, ours: Node, theirs: Node) -> tuple[str, list[Row]]:
    a, b = ours.options, theirs.options
    match = comparison.match((ours, theirs))
    if match.ours or match.theirs:
        who = _who(a)
        only = (_offered(a, match.ours), _offered(b, match.theirs))
        return "the options differ", [
            (_may(who, only[0], only[1] * (not only[0])), _may(who, only[1], only[0] * (not only[1])))
        ]
    if odd := [(i, j) for i, j in comparison.named(a, b).links if a.chances[i] != b.chances[j]][:_MOST]:
        return "the chances differ", [
            (f"{_call(a, i)} has a chance of {a.chances[i]}", f"{_call(b, j)} has a chance of {b.chances[j]}")
            for i, j in odd
        ]
    i, j = comparison.shown_otherwise(ours, theirs, match.links)[0]
    seen = (comparison.onlookers(0, ours, i), comparison.onlookers(1, theirs, j))
    ones, others = next(pair for pair in zip(*seen, strict=True) if pair[0] != pair[1])
    return "different players see a step", [(_seen(_call(a, i), ones), _seen(_call(b, j), others))]


def _state(comparison: Comparison, ours: Node, theirs: Node) -> Iterator[Row]:
    for shared in comparison.overlap.places:
        a, b = (ours.moment[shared.ours.slot], shared.ours.variable.type)
        c, d = (theirs.moment[shared.theirs.slot], shared.theirs.variable.type)
        if neutral(a, b) != neutral(c, d):
            yield f"{shared.ours.name} is {show(a, b)}", f"{shared.theirs.name} is {show(c, d)}"


def _status(node: Node) -> str:
    match node.kind:
        case Kind.CHOICE:
            among = _offered(node.options, range(len(node.edges)))
            who = _who(node.options)
            return f"{who} {'pick' if ' and ' in who else 'picks'} from {among}"
        case Kind.OVER:
            return f"The game is over: {words.outcome(node.moment)}"
        case Kind.GAP:
            return "The game is not over, and nothing applies"
        case Kind.ENDLESS:
            return "Steps follow each other for ever, with no choice"
    return f"Play stops: {node.fault.message if node.fault else 'it cannot be followed further'}"


def _who(options: Options) -> str:
    names = {NOBODY: "Someone who is not named", CHANCE: "Chance"}
    actors = sorted({actor for own in options.actors for actor in own})
    return listed(names.get(actor, f"Player {actor}") for actor in actors)


def _call(options: Options, number: int) -> str:
    return " with ".join(map(words.call, options.picks(number)))


def _offered(options: Options, numbers: Sequence[int]) -> str:
    shown = numbers if len(numbers) <= _MOST else numbers[: _MOST - 1]
    calls = [_call(options, n) + (f" ({options.chances[n]})" if options.chances[n] else "") for n in shown]
    return listed(calls + [f"{len(numbers) - len(shown):,} more"] * (len(numbers) > _MOST))


def _may(who: str, allowed: str, barred: str) -> str:
    return f"{who} may pick {allowed}" if allowed else f"{who} may not pick {barred}"


def _seen(what: str, players: Sequence[int]) -> str:
    return f"{what} is seen by {listed(f'Player {player}' for player in players) or 'nobody'}"

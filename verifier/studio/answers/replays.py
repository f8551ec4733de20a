"""Stepping through a play that a finding or a comparison has given."""

from __future__ import annotations

import bisect

from verifier.book.pictures.sight import ONLOOKER
from verifier.errors import Code, mistake
from verifier.interpreter import words
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.secrets import UMPIRE
from verifier.studio.answers.bookmarks import Bookmark, replayed
from verifier.studio.answers.desk import Desk
from verifier.studio.answers.pieces import Pieces
from verifier.studio.answers.table import table_of
from verifier.studio.messages.play import Replay, Replayed, Told, Way

_MOST_WAYS = 4


def replay(call: Replay, desk: Desk) -> Replayed:
    table = table_of(desk.load(call.setup).variants[0].game)
    game, done, _ = replayed(table, [*call.play, *call.loop])
    if done < len(call.play) + len(call.loop):
        raise mistake(Code.PLAY, "the rules have changed, and this play no longer fits them", None, "")
    viewer = max(UMPIRE, min(call.viewer, table.game.players))
    ends, steps = zip((0, Told("The start.", ONLOOKER)), *table.told(game.events, viewer), strict=True)
    at = len(steps) - 1 if call.at is None else max(0, min(call.at, len(steps) - 1))
    is_last = at == len(steps) - 1
    there = game if is_last else _after(game, ends[at])
    scene, pieces = table.scene(there.moment, viewer, _after(game, ends[at - 1]).moment if at else None)
    moves = [move for move in game.menu.moves if words.call(move) in call.moves] if is_last and call.moves else []
    parts = (part for move in moves for part in Pieces(pieces, table.game).parts(move)[-1:])
    marked = sorted({piece for part in parts for piece in part.pieces})
    ways = []
    for rule in game.options()[:_MOST_WAYS] if is_last and not game.stop and not game.menu.is_position else ():
        (branch := game.copy()).take(rule)
        told = " ".join(each.text for _, each in table.told(branch.events[-1:], viewer))
        ways.append(Way(told, table.scene(branch.moment, viewer, game.moment)[0]))
    bookmark = Bookmark(tuple(there.written())).packed()
    loop_from = bisect.bisect(ends, len(replayed(table, call.play)[0].events)) if call.loop else None
    return Replayed(list(steps), loop_from, at, scene, marked, ways, bookmark, table.game.players, table.has_secrets)


def _after(game: Playthrough, events: int) -> Playthrough:
    """The same game after its first events."""
    earlier = Playthrough(game.machine)
    earlier.events = game.events[:events]
    if earlier.events:
        earlier.moment = earlier.events[-1].after or earlier.events[-1].before
    return earlier

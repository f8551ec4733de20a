"""Why a kind of move is not on offer, and why no move goes with the pieces that were clicked."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from verifier.book.nouns import capital, sentence, spaced
from verifier.interpreter import reasons, words
from verifier.interpreter.machine import bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.secrets import UMPIRE
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Named, Parameter, Step
from verifier.model.values import Value, collect
from verifier.studio.answers.pieces import Pieces
from verifier.studio.answers.table import Table
from verifier.studio.folder import Folder
from verifier.studio.messages.play import Refusal

_MOST_TRIED = 200
_MOST_REFUSALS = 3


def of_steps(table: Table, game: Playthrough, discreet: bool, folder: Folder) -> list[Refusal]:
    """For each kind of move that has no instance now. Where nothing at all applies, for rules and chance too."""
    options = game.options()
    seat, offered = options[0].player if options else 0, {option.step for option in options}
    return [
        Refusal(
            capital(spaced(step.name)),
            sentence(reasons.why_never(table.machine, game.moment, step, seat, discreet)),
            words.sentence(table.machine, step.notes, game.moment, {}),
            folder.place_of(step.span),
        )
        for step in _steps(game)
        if step not in offered and (step.by or step.each or not options)
    ]


def of_click(
    table: Table, game: Playthrough, pieces: Pieces, clicked: Sequence[int], discreet: bool, folder: Folder
) -> list[Refusal]:
    """For each kind of move that could name all these pieces, one way to do so, and why that is not allowed."""
    options, found = game.options(), []
    offered, seat = {(option.step, option.arguments) for option in options}, options[0].player
    for step in sorted(_steps(game), key=lambda step: all(option.step is not step for option in options)):
        candidates = (Instance(step, each, seat) for each in _arguments(table, game, step, pieces, clicked))
        for move in itertools.islice(candidates, _MOST_TRIED) if step.by or step.each else ():
            if (step, move.arguments) not in offered and all(pieces.could_mean(piece, move) for piece in clicked):
                pairs = zip(step.parameters, move.arguments, strict=True)
                written = {step: tuple(ir.Const(step.span, each.local.type, value) for each, value in pairs)}
                found.append(
                    Refusal(
                        capital(table.deed(game.moment, move, UMPIRE)),
                        sentence(game.why_not(Named(step.span, step.name, written), discreet)),
                        words.sentence(table.machine, step.notes, game.moment, bindings_of(move)),
                        folder.place_of(step.span),
                    )
                )
                break
    return found[:_MOST_REFUSALS]


def _steps(game: Playthrough) -> list[Step]:
    phase = game.menu.phase
    return sorted(phase.steps if phase else (), key=lambda step: (step.span.file, step.span.start))


def _arguments(
    table: Table, game: Playthrough, step: Step, pieces: Pieces, clicked: Sequence[int]
) -> Iterator[tuple[Value, ...]]:
    """What the pieces give to each parameter, or else the values that it runs through."""

    def values(parameter: Parameter, bound: dict[ir.Local, Value]) -> Sequence[Value]:
        given, type_ = pieces.values_for(parameter, clicked), ty.certain(parameter.local.type)
        try:
            usual: Sequence[Value] = table.machine.evaluate(parameter.source, game.moment, bound)
        except Fault:
            usual = ()
        if not isinstance(type_, ty.CollectionType):
            return [*given, *usual] if given and len(step.parameters) > 1 else given or usual
        fits = given and (not type_.exact or len(given) == type_.limit)
        return [collect(given, type_.kind)] if fits else [each for each in usual if set(given) <= set(each)]

    def onward(chosen: tuple[Value, ...], bound: dict[ir.Local, Value]) -> Iterator[tuple[Value, ...]]:
        if len(chosen) == len(step.parameters):
            yield chosen
            return
        parameter = step.parameters[len(chosen)]
        for value in values(parameter, bound):
            yield from onward((*chosen, value), {**bound, parameter.local: value})

    # The values of a step that is not on offer may come from another player's hand.
    seat, is_offered = game.options()[0].player, any(option.step is step for option in game.options())
    may_be_shown = is_offered or not effects.reads_secret(tuple(each.source for each in step.parameters))
    if may_be_shown and any(pieces.values_for(parameter, clicked) for parameter in step.parameters):
        yield from onward((), {step.each: seat} if step.each else {})

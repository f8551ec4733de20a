"""Running a file's examples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import cast

from verifier.errors import RulesError, Span, listed
from verifier.interpreter import reasons, words
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import Variant
from verifier.model.game import Allowed, Example, Expect, Illegal, Named, Play, StepKind
from verifier.results import narration
from verifier.results.extents import Whole
from verifier.results.facts import Beyond, ExampleFails, Simple
from verifier.results.places import Location
from verifier.results.verdicts import EXAMPLE, Engine, Result, Story, Verdict, blank_result


class _Failure(Exception):
    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.message, self.span = message, span


def run_examples(variant: Variant, machine: Machine) -> Iterator[Result]:
    for example in variant.game.examples:
        blank = blank_result(variant, EXAMPLE, Whole.OWN_PLAY)
        result = replace(blank, name=example.title, by=Engine.INTERPRETER, where=(Location.of(example.span),))
        game = None
        try:
            moment = machine.start()
            for given in example.givens:
                moment = machine.run(moment, given)
            play: list[Named] = []
            for line in (*example.lines, None):
                if isinstance(line, Play):
                    play += line.steps
                    continue
                # Played anew each time, since the next step may name a rule that has already happened by itself.
                game = Playthrough(machine, moment)
                _play(game, play, example)
                if isinstance(line, Expect):
                    _expect(game, line)
                elif isinstance(line, Allowed):
                    if objection := objection_to(game, line):
                        raise _Failure(objection, line.step.span)
                elif line:
                    _illegal(game, Playthrough(machine, moment), play, line)
        except (Fault, _Failure) as failure:
            if isinstance(failure, Fault) and failure.beyond:
                yield replace(result, fact=Beyond(Location.of(failure.span), failure.message))
                continue
            story = Story()
            if game:
                story = Story(narration.told_steps(machine, game.events), narration.situation(machine, game.moment))
            # A `given` need not be reachable, so a play that starts from one cannot be replayed.
            written = tuple(game.written()) if game and not example.givens else None
            where = (*result.where, Location.of(failure.span))
            yield replace(
                result,
                verdict=Verdict.FAILED,
                fact=ExampleFails(failure.message),
                where=where,
                play=written,
                story=story,
            )
        else:
            yield replace(result, verdict=Verdict.PROVED, fact=Simple.PLAYS_AS_WRITTEN)


def _expect(game: Playthrough, line: Expect) -> None:
    if not game.machine.evaluate(line.condition, game.moment):
        reason = reasons.why_false(game.machine, line.condition, game.moment, {})
        raise _Failure(f"what it expects is not so: {reason}", line.condition.span)


def objection_to(game: Playthrough, line: Allowed | Illegal) -> str | None:
    """Why the moves and outcomes on offer are not as the line says, if so. Raises `Fault` at an error in the line."""
    machine, name = game.machine, f"`{line.step.span.text}`"
    player = cast("int", machine.evaluate(line.by, game.moment)) if line.by else 0
    moves, seat = game.menu.moves, 0
    if game.menu.simultaneous:
        seat = player or game.options()[0].player
        if any(pick.player == seat for pick in game.picks):
            return None if isinstance(line, Illegal) else f"Player {seat} has already picked"
        moves = game.menu.by_player.get(seat, ())
    matches = [move for move in moves if game.find(line.step, (move,))]
    theirs = [move for move in matches if player in (0, move.player)]
    if isinstance(line, Illegal):
        return f"{name} is allowed here" if theirs else None
    if not matches:
        if line.step.arguments and all(step.kind is StepKind.RULE for step in line.step.arguments):
            return f"{name} is a rule, which nobody chooses: to say that it happens, write `play`"
        why = reasons.why_not(machine, game.moment, line.step, seat)
        return f"{name} is not allowed {f'for Player {seat}' if seat else 'here'}: {why}"
    actors = listed(dict.fromkeys(f"Player {move.player}" if move.player else "chance" for move in matches), "and")
    if not theirs:
        return f"{name} is up to {actors}, not to Player {player}"
    if line.chance:
        ways, out_of = (cast("int", machine.evaluate(number, game.moment)) for number in line.chance)
        if any(move.player for move in matches):
            return f"{name} is up to {actors}, not to chance"
        weight, total = (sum(move.weight for move in some) for some in (matches, game.menu.by_player[0]))
        if out_of <= 0 or Fraction(weight, total) != Fraction(ways, out_of):
            return f"the chance of {name} is {weight} in {total}, not {ways} in {out_of}"
    return None


def _illegal(game: Playthrough, trial: Playthrough, play: list[Named], line: Illegal) -> None:
    """A step is allowed if the play could name it next. So is a rule that has just happened without being named."""
    step = line.step
    for arguments in step.arguments.values():
        for argument in arguments:
            game.machine.evaluate(argument, game.moment)  # An error in the example is no sign that the step is illegal.
    if line.by:
        if objection := objection_to(game, line):
            raise _Failure(objection, step.span)
        return
    try:
        trial.follow([*play, step])
    except RulesError:
        return
    raise _Failure(f"`{step.span.text}` {'is allowed' if game.find(step) else 'happens'} here", step.span)


def _play(game: Playthrough, steps: list[Named], example: Example) -> None:
    refused = None
    try:
        game.follow(steps)
    except RulesError as error:
        refused = error.problems[0]
    span = steps[-1].span if steps else example.span
    if game.stop:
        raise game.stop.fault or _Failure("rules go round for ever", span)
    if refused:
        raise _Failure(refused.message, refused.span or span)
    if not game.menu.is_position:
        ways = listed((f"`{words.call(rule)}`" for rule in game.options()[:4]), "or")
        raise _Failure(f"the rules fork here, and the example does not say whether {ways} happens", span)

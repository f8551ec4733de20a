"""The search player. Its choice depends on what its seat can see and on a seed, and on nothing else."""

from __future__ import annotations

import ctypes
import random
from functools import cached_property

import numpy as np

from verifier.engines.choice import with_best_engine
from verifier.engines.engine import Engine, Interpreter, Task
from verifier.errors import Code, mistake
from verifier.explore.sample import pick
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.native.compiler import library
from verifier.native.library import Mirror, numbers, pointers
from verifier.odds import compiled, heuristic
from verifier.odds.beliefs import Beliefs
from verifier.odds.effort import THINK

_C_FILE = compiled.C_FILE.with_name("player.c")
_SAMPLE_GAMES, _SAMPLE_STEPS, _KEPT = 2_000, 4_000_000, 4
_SHORT_GAME = 60
"""Steps. Games that are no longer on average are played out to the end."""
_GLANCE = 8
"""Random steps before the heuristic judges a position."""
_IMAGINED = 16


class _Question(Mirror):
    c_type = _C_FILE, "Question"
    _fields_ = (
        *pointers("model positions features weights roots widths"),
        *numbers("position_count feature_count players seat open horizon work seed"),
        ("step", ctypes.c_int64),
        *numbers("code"),
    )


def _sampled(engine: Engine) -> tuple[compiled.CompiledOdds, compiled.Played] | None:
    if not engine.model:
        return None
    odds = compiled.CompiledOdds(engine)
    return odds, odds.sample(_SAMPLE_GAMES, _SAMPLE_STEPS, _KEPT)


class SearchPlayer:
    """It looks at `think` moves, outcomes and rules for each choice. Raises `RulesError` if it cannot be compiled."""

    def __init__(self, machine: Machine, think: int = THINK) -> None:
        self._machine, self._think = machine, think
        interpreter = Interpreter(machine, Task())
        found = with_best_engine(interpreter, [compiled.C_FILE, _C_FILE], _sampled)
        if found is None:
            raise mistake(
                Code.USAGE, "the search player needs this game compiled", None, f"But {interpreter.stands_in}."
            )
        (self._compiled, self._sample), self._search = found, library(_C_FILE).think
        counts = np.arange(think + 1).clip(1)
        self._roots, self._widths = 1 / np.sqrt(counts), np.sqrt(np.log(counts + 1)).round(9)
        length = float(self._sample.results[:, compiled.STEPS].mean())
        fields = self._compiled.model.layout.numbers() if length > _SHORT_GAME else ()
        self._heuristic = heuristic.learn(self._sample, fields, machine.game.players)
        self._horizon = _GLANCE if len(self._heuristic.features) else int(4 * length) + _SHORT_GAME

    @cached_property
    def _beliefs(self) -> Beliefs:
        return Beliefs(self._machine, [self._compiled.moment(words) for words in self._sample.positions()[1]])

    def choose(self, moment: Moment, seat: int, seed: int) -> Instance:
        """One of the seat's moves in a position."""
        machine, model, dice = self._machine, self._compiled.model, random.Random(seed)
        moves = machine.menu(moment).by_player[seat]
        if len(moves) == 1:
            return moves[0]
        secretive = bool(machine.game.audiences)
        try:
            positions = self._beliefs.imagine(moment, seat, _IMAGINED, dice) if secretive else [moment]
        except Fault:
            positions = []
        if not positions:
            return pick(moves, dice)
        packed = np.frombuffer(b"".join(map(model.pack, positions)), np.uint64).copy()
        question = _Question(
            model.address,
            *(array.ctypes.data for array in (packed, *self._heuristic, self._roots, self._widths)),
            *(len(positions), len(self._heuristic.features), machine.game.players, seat, not secretive),
            *(self._horizon, self._think, dice.getrandbits(64)),
        )
        self._search(ctypes.byref(question))
        chosen = model.instance(question.step, question.code, seat, 1) if question.step >= 0 else None
        return chosen if chosen in moves else pick(moves, dice)

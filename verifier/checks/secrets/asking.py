"""The moves that a player may be offered only because of a secret, and that may change nothing else.

This reads the rules alone, and errs on the side of naming a move. `declining` then looks for the plays.
"""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from verifier.checks.secrets.dependence import (
    counted_secrets,
    decides_the_size,
    depends,
    has_a_public_size,
    is_allowed_by_a_secret,
    may_be_skipped_by_a_secret,
)
from verifier.checks.secrets.flows import body_of, fails, written_by
from verifier.checks.secrets.origins import bare, form
from verifier.checks.secrets.twins import as_written
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Phase, Step, StepKind
from verifier.model.values import NONE


class _Way(NamedTuple):
    """Some statements, and the rules that can follow them."""

    phases: frozenset[ir.PhaseHead]
    """Where play may then stand."""
    surely_writes: frozenset[ir.Variable]
    may_write: frozenset[ir.Variable]
    differs_in: ir.Variable | None = None
    """A public state in which it differs from the other way for good, if all that sets them apart is written there."""
    may_change_resuming: bool = False
    """Whether it may change where a later `resume` leads, which no player sees."""


class Fork(NamedTuple):
    """A place at which a secret decides how play goes on.

    Its `step` and `statement` are given only if the ways part there and then, and no other step happens at once.
    """

    ways: Sequence[_Way]
    step: Step | None = None
    statement: ir.Statement | None = None


class MoveInDoubt(NamedTuple):
    """A move that one of the `forks` may lead to.

    `nearby` are the numbers of its own phase, and of all those from which rules alone might lead there.
    """

    step: Step
    forks: Sequence[Fork]
    nearby: frozenset[int]


def moves_in_doubt(game: Game) -> Iterator[MoveInDoubt]:
    ways, held = _Ways(game), {part for each in game.variables if not each.internal for part in ty.parts(each.type)}
    every = [fork for phase in game.phases for fork in ways.forks(phase)]
    if any(way.may_change_resuming for fork in every for way in fork.ways):
        every.append(ways.at_a_resume())
    for step in (step for phase in game.phases for step in phase.steps if _can_be_a_no(step, held)):
        declined, beside = ways.of(body_of(game, step), step), game.phases[step.phase.number].steps if step.each else ()
        declined = declined._replace(may_write=declined.may_write.union(*(written_by(each.body) for each in beside)))
        if forks := [fork for fork in (*every, *ways.out_of_turn(step)) if _may_show(fork, step, declined)]:
            yield MoveInDoubt(step, forks, ways.leading_to(step.phase))


def _may_show(fork: Fork, step: Step, declined: _Way) -> bool:
    pairs = itertools.permutations(fork.ways, 2)
    return any(step.phase in asked.phases and _may_meet(asked, declined, other) for asked, other in pairs)


def _can_be_a_no(step: Step, held: Container[ty.Type]) -> bool:
    """Whether it is a move with no arguments, or with such as can say "no".

    Those are `false`, `none`, no cards at all, and words of a type that is `held` by no state.
    """

    def can_say_no(type_: ty.Type, source: ir.Expr) -> bool:
        match type_, bare(source):
            case ty.CollectionType(), ir.Apply(op=ir.Op.SUBSETS, operands=(size, _)):
                return isinstance(size, ir.Const) and size.value == 0
            case ty.CollectionType(exact=exact), _:
                return not exact
            case ty.NamesType(), _:
                return type_ not in held
            case ty.MaybeType(), _:
                constants = (node.value for node in effects.with_callees(source) if isinstance(node, ir.Const))
                types = (part for local in effects.locals_read(source) for part in ty.parts(local.type))
                is_named = any(NONE in (each if isinstance(each, tuple) else (each,)) for each in constants)
                return is_named or type_ in types or _reads_what_is_kept(source)
        return isinstance(type_, ty.BoolType)

    return bool(step.by or step.each) and all(can_say_no(each.local.type, each.source) for each in step.parameters)


def _reads_what_is_kept(code: ir.Expr) -> bool:
    return any(isinstance(each, ir.Variable) and each.internal for each in effects.reads(code))


def _may_meet(asked: _Way, declined: _Way, not_asked: _Way) -> bool:
    """They cannot if they end in different phases, or if one writes a public state that neither of the others does.

    Nor can they if a secret has been written into a public state, and stays there.
    """
    if asked.differs_in and asked.differs_in not in declined.may_write:
        return False
    parts = (asked, declined, not_asked)
    alone = (a.surely_writes - b.may_write - c.may_write for a, b, c in itertools.permutations(parts))
    return not {*map(as_written, declined.phases)}.isdisjoint(map(as_written, not_asked.phases)) and not any(alone)


class _Ways:
    def __init__(self, game: Game) -> None:
        self._game, self._counted = game, counted_secrets(game)
        bodies = [step.body for phase in game.phases for step in phase.steps]
        bodies += [(each,) for each in (game.start, *(phase.then for phase in game.phases)) if each]
        exits = (way for body in bodies for way in effects.exits(body))
        self._resumed = {way.then.phase for way in exits if isinstance(way, ir.Go) and way.then}

    def forks(self, phase: Phase) -> Iterator[Fork]:
        rules = [step for step in phase.steps if step.kind is StepKind.RULE]
        stay = _Way(frozenset({phase.head}), frozenset(), frozenset())
        if rules and any(map(is_allowed_by_a_secret, phase.steps)):
            yield Fork([stay, *(self.of(rule.body, rule) for rule in rules)])
        if phase.then and may_be_skipped_by_a_secret(phase):
            yield Fork([stay, self._with_rules({phase.then.target.phase}, ())])
        for step in phase.steps:
            hidden = set(step.locals if step.seen_by else ())
            for node, rest in _with_what_follows(body_of(self._game, step)):
                shows_later = isinstance(node, ir.Go) and node.then
                for ways in self._ways_on(step, node, rest, hidden):
                    yield Fork(ways) if shows_later or step.each else Fork(ways, step, node)

    def _ways_on(self, step: Step, node: ir.Statement, rest: ir.Block, hidden: set[ir.Local]) -> Iterator[list[_Way]]:
        """From a statement, if a secret decides among them. It adds to the locals that are `hidden`."""
        match node:
            case ir.Bind(value=value) if depends(value, hidden):
                hidden.add(node.local)
            case ir.Loop(source=source) if depends(source, hidden):
                hidden.add(node.local)
                if not has_a_public_size(source, hidden):
                    yield [self.of(node.body, step, (node, *rest)), self.of((), step, rest)]
            case ir.Do():
                pairs = zip(node.action.parameters, node.arguments, strict=True)
                hidden.update([local for local, argument in pairs if depends(argument, hidden)])
            case ir.Branch() if fails(node.then) or fails(node.otherwise):
                pass
            case ir.Branch() if depends(node.condition, hidden):
                yield [self.of(node.then, step, rest), self.of(node.otherwise, step, rest)]
            case ir.Go():
                targets = (to for to in (node.target, node.then) if to and depends(to.arguments, hidden))
                yield from ([self._with_rules({to.phase}, ())] * 2 for to in targets)
            case ir.Reset() if self._shows(node.variable) and depends(node.indexes, hidden):
                yield [self.of((node,), step, rest)] * 2
            case ir.Store() if self._shows_a_secret(node, hidden):
                variable, way = node.place.variable, self.of((node,), step, rest)
                stays = not variable.internal and variable not in self.of((), step, rest).may_write
                yield [way._replace(differs_in=variable if stays else None)] * 2

    def _shows(self, variable: ir.Variable) -> bool:
        """Whether the rules go by something of it that all can see."""
        return not variable.secret or variable in self._counted

    def _shows_a_secret(self, store: ir.Store, hidden: set[ir.Local]) -> bool:
        if store.place.variable.secret:
            return store.place.variable in self._counted and decides_the_size(self._game, store, hidden)
        return depends(store, hidden)

    def out_of_turn(self, move: Step) -> Iterator[Fork]:
        """A secret may give the move to a player in the very phase in which somebody else would act."""
        phase = self._game.phases[move.phase.number]
        movers = {step.by and form(step.by, {}) for step in phase.steps if step.kind is not StepKind.RULE}
        duties = [step for step in phase.steps if step.kind in (StepKind.RULE, StepKind.MUST_MOVE)]
        deciding = phase.steps if move.otherwise or phase.overrides else (move, *duties)
        if move.by and len(movers) > 1 and any(map(is_allowed_by_a_secret, deciding)):
            yield Fork([_Way(frozenset({move.phase}), frozenset(), frozenset())] * 2)

    def at_a_resume(self) -> Fork:
        """Two plays may go on in any two remembered phases, or in the same one with other arguments."""
        return Fork([self._with_rules({phase}, ()) for phase in self._resumed] * 2)

    def leading_to(self, phase: ir.PhaseHead) -> frozenset[int]:
        heads = (each.head for each in self._game.phases)
        return frozenset(head.number for head in heads if phase in self._with_rules({head}, ()).phases)

    def of(self, block: ir.Block, step: Step, rest: ir.Block = ()) -> _Way:
        """`block` is the body of the step, or a part of it with the `rest` of the body after it."""
        whole = block if _always_leaves(block) else (*block, *rest)
        targets = self._targets(whole) | (set() if _always_leaves(whole) else {step.phase})
        way = self._with_rules(targets, block, step.locals[: len(step.parameters)])
        changes_resuming = way.may_change_resuming or _changes_resuming(whole)
        return way._replace(may_write=way.may_write.union(written_by(whole)), may_change_resuming=changes_resuming)

    def _targets(self, block: ir.Block) -> set[ir.PhaseHead]:
        exits = list(effects.exits(block))
        resumed = self._resumed if any(isinstance(way, ir.Resume) for way in exits) else set()
        return {way.target.phase for way in exits if isinstance(way, ir.Go)} | resumed

    def _with_rules(self, targets: set[ir.PhaseHead], block: ir.Block, chosen: Iterable[ir.Local] = ()) -> _Way:
        phases, waiting, may_write = set(targets), list(targets), set(written_by(block))
        changes_resuming = False
        while waiting:
            phase = self._game.phases[waiting.pop().number]
            following = [step.body for step in phase.steps if step.kind is StepKind.RULE]
            for body in (*following, *([(phase.then,)] if phase.then else [])):
                may_write.update(written_by(body))
                changes_resuming |= _changes_resuming(body)
                waiting += self._targets(body) - phases
                phases.update(waiting)
        surely_writes = frozenset(_surely_changed(block, chosen))
        return _Way(frozenset(phases), surely_writes, frozenset(may_write), may_change_resuming=changes_resuming)


def _changes_resuming(block: ir.Block) -> bool:
    return any(isinstance(way, ir.Resume) or (isinstance(way, ir.Go) and way.then) for way in effects.exits(block))


def _with_what_follows(block: ir.Block, after: ir.Block = ()) -> Iterator[tuple[ir.Statement, ir.Block]]:
    """Every statement, also of the actions that are done, with all that may still run after it."""
    for at, statement in enumerate(block):
        rest = block[at + 1 :] if _always_leaves(block[at + 1 :]) else (*block[at + 1 :], *after)
        yield statement, rest
        match statement:
            case ir.Branch():
                yield from _with_what_follows(statement.then, rest)
                yield from _with_what_follows(statement.otherwise, rest)
            case ir.Loop():
                yield from _with_what_follows(statement.body, (statement, *rest))
            case ir.Do():
                yield from _with_what_follows(statement.action.body, rest)


def _always_leaves(block: ir.Block) -> bool:
    match block[-1] if block else None:
        case ir.Branch(then=then, otherwise=otherwise):
            return _always_leaves(then) and _always_leaves(otherwise)
        case ir.Do(action=action):
            return _always_leaves(action.body)
        case last:
            return isinstance(last, ir.Exit)


def _surely_changed(
    block: ir.Block, chosen: Iterable[ir.Local], constants: Iterable[ir.Local] = ()
) -> set[ir.Variable]:
    """To clear a state may change nothing, and so may what is made from a step's `chosen` arguments."""
    chosen, constants, changed = set(chosen), set(constants), set[ir.Variable]()

    def is_constant(expr: ir.Expr) -> bool:
        return not effects.reads(expr) and effects.locals_read(expr) <= constants

    for statement in block:
        changed.difference_update(written_by((statement,)))  # It may undo what came before.
        match statement:
            case ir.Bind() if is_constant(statement.value):
                constants.add(statement.local)
            case ir.Bind() if chosen & effects.locals_read(statement):
                chosen.add(statement.local)
            case ir.Do(action=action):
                passed = action.parameters if chosen & effects.locals_read(statement) else ()
                fixed = itertools.compress(action.parameters, map(is_constant, statement.arguments))
                changed |= _surely_changed(action.body, passed, fixed)
            case ir.Store(place=ir.Read(variable=variable)) if not variable.secret:
                value = bare(statement.value)
                clears = value.value in variable.first if isinstance(value, ir.Const) else is_constant(value)
                if not (clears or chosen & effects.locals_read(value)):
                    changed.add(variable)
    return changed

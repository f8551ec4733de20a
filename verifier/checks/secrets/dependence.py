"""Whether a secret may have a say in a piece of the rules. The `hidden` locals are those that come from one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from verifier.checks.secrets.origins import bare
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Phase, Step, StepKind


def is_allowed_by_a_secret(step: Step) -> bool:
    """To choose from a whole secret, it only has to be not empty, which all can see."""
    sources = [] if step.kind is StepKind.CHANCE else [each.source for each in step.parameters]
    narrowed = tuple(source for source in sources if not isinstance(bare(source), ir.Read))
    chosen = [each.local for each in step.parameters if depends(each.source, ())]
    return depends((step.when, step.weight), chosen) or depends((step.by, narrowed), ())


def may_be_skipped_by_a_secret(phase: Phase) -> bool:
    """Whether a secret can decide that nobody has a pick, where all pick at the same time."""
    picks = [step for step in phase.steps if step.each]
    return any(map(_is_withheld_by_a_secret, picks)) and not any(map(_is_always_offered, picks))


def _is_always_offered(step: Step) -> bool:
    sources = (bare(each.source) for each in step.parameters)
    return step.when is None and all(isinstance(source, ir.Const) and source.value for source in sources)


def _is_withheld_by_a_secret(step: Step) -> bool:
    """Whether a secret can take the whole move away, and not just some of its arguments."""
    own = {each.local for each in step.parameters if not depends(each.source, ())}
    parts = (part for part in _conjuncts(step.when) if own.isdisjoint(effects.locals_read(part)))
    return any(is_allowed_by_a_secret(replace(step, when=part)) for part in (None, *parts))


def _conjuncts(condition: ir.Expr | None) -> list[ir.Expr]:
    if isinstance(condition, ir.Logic) and condition.op != "or":
        return [part for operand in condition.operands for part in _conjuncts(operand)]
    return [condition] if condition else []


def _whole(expr: ir.Expr) -> ir.Expr:
    """A pile is counted as a bag."""
    match bare(expr):
        case ir.Apply(op=ir.Op.CONVERT, type=ty.CollectionType(kind="bag" | "list"), operands=(inner,)):
            return _whole(inner)
    return bare(expr)


def has_a_public_size(source: ir.Expr, hidden: Iterable[ir.Local]) -> bool:
    whole = _whole(source)
    return isinstance(whole, ir.Read) and not (whole.variable.internal or depends(whole.indexes, hidden))


def counted_secrets(game: Game) -> set[ir.Variable]:
    """Those whose size some step uses."""
    steps = (step for phase in game.phases for step in phase.steps)
    parts = [(s.when, s.by, s.weight, s.body, *(each.source for each in s.parameters)) for s in steps]
    waiting: list[object] = [*parts, *(phase.then for phase in game.phases)]
    entered, wholes = set[object](), set[ir.Expr]()
    while waiting:
        for node in ir.walk(waiting.pop()):
            match node:
                case ir.Apply(op=ir.Op.SIZE, operands=(source,)) | ir.Loop(source=source):
                    wholes.add(_whole(source))
                case ir.Call(function=called) | ir.Do(action=called) if called not in entered:
                    entered.add(called)
                    waiting.append(called.body)
    return {whole.variable for whole in wholes if isinstance(whole, ir.Read) and whole.variable.secret}


def decides_the_size(game: Game, store: ir.Store, hidden: Iterable[ir.Local]) -> bool:
    """Whether a secret has a say in how many items this leaves in a secret collection. All can see that."""
    if depends(store.place.indexes, hidden):
        return True
    holds_pieces = any(store.place.variable in box.places for box in game.components)
    match bare(store.value):
        case ir.Apply(op=ir.Op.PLUS, type=ty.CollectionType(kind="set")) if not holds_pieces:
            return True  # The item may be there already, as a piece never is.
        case ir.Apply(op=ir.Op.PLUS | ir.Op.MINUS | ir.Op.UNDER, operands=(whole, items)):
            return not (has_a_public_size(whole, hidden) and _is_a_known_number(items, hidden))
    return not _is_a_known_number(store.value, hidden)


def _is_a_known_number(items: ir.Expr, hidden: Iterable[ir.Local]) -> bool:
    match _whole(items):
        case ir.Apply(op=ir.Op.COLLECT, type=ty.CollectionType(kind=kind), operands=listed):
            return kind != "set" or len(listed) < 2 or not depends(listed, hidden)
    return has_a_public_size(items, hidden) or not depends(items, hidden)


def depends(code: object, hidden: Iterable[ir.Local]) -> bool:
    """Whether it uses one of these locals, or more of a secret than its size."""
    if not effects.locals_read(code).isdisjoint(hidden):
        return True
    nodes = list(ir.walk(code)) if effects.reads_secret(code) else []
    wholes = (_whole(node.operands[0]) for node in nodes if isinstance(node, ir.Apply) and node.op is ir.Op.SIZE)
    sized = {whole for whole in wholes if isinstance(whole, ir.Read) and not whole.variable.internal}
    bodies = tuple({node.function.body for node in nodes if isinstance(node, ir.Call)})
    reads = (node for node in nodes if isinstance(node, ir.Read) and node not in sized)
    return any(read.variable.secret for read in reads) or (bool(bodies) and depends(bodies, ()))

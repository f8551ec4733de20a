"""The statements that can wait for a player or for chance, and those that steer a body which does.

They exist only in a body as it is written. `lowering` turns such a body into phases, so no engine meets one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, cast

from verifier.errors import Span
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Parameter, Step, StepKind
from verifier.model.scope import Scope
from verifier.model.snippets import Snippets


class Wait(ir.Pending):
    """One of the steps happens, or else `otherwise`, and then what follows. Use `wait` to make one."""

    steps: tuple[Step, ...]
    otherwise: ir.Block | None
    notes: ir.Notes
    parts: tuple[object, ...]
    """The code of the steps, so that `ir.walk` comes to it."""
    binds: tuple[ir.Local, ...] = ()
    """The locals that the author can use below it."""


class Tie(Wait):
    """Nobody is named to choose among the winners. Play never goes on from it, so an action may hold one."""


class Ask(ir.Pending):
    """`choose by any p in players`. The moves of `wait` are those of `player`."""

    player: ir.Local
    players: ir.Expr
    """A list."""
    race: Literal["in order", "at random"] | None
    wait: Wait
    passing: Step
    first: Step | None
    """Settles a race, unless the players are asked in order."""


class While(ir.Pending):
    condition: ir.Expr
    body: ir.Block


class Change(ir.Pending):
    """A new value for a local that an `ir.Bind` has made, with a bounded type."""

    local: ir.Local
    value: ir.Expr


class Conceal(ir.Pending):
    """Says who sees a local, if it is kept while play waits: a collection of players, or everyone."""

    local: ir.Local
    seen_by: ir.Expr | None


class Run(ir.Pending):
    """`do` for a procedure or an event."""

    procedure: ir.ProcedureHead
    arguments: tuple[ir.Expr, ...]


class Outcome(Run):
    """What a procedure returns. It stands for an expression: a whole value, or a part of a condition."""

    type: ty.Type

    @property
    def as_expression(self) -> ir.Expr:
        return cast(ir.Expr, self)


class Return(ir.Pending):
    value: ir.Expr | None


class Written(ir.Pending):
    """Several statements that the author wrote as one."""

    body: ir.Block
    binds: tuple[ir.Local, ...]


class Section(ir.Pending):
    """Statements that a `Skip` with the same `label` can leave."""

    label: object
    body: ir.Block


class Skip(ir.Pending):
    label: object


class Hooked(ir.Pending):
    """The body of a rule that hooks on to an event."""

    rule: Step
    replaces: bool
    body: ir.Block


def wait(
    span: Span,
    steps: Iterable[Step],
    otherwise: ir.Block | None = None,
    *,
    notes: ir.Notes | None = None,
    binds: Iterable[ir.Local] = (),
    kind: type[Wait] = Wait,
) -> Wait:
    own = tuple(steps)
    parts = tuple((step.head, step.seen_by, step.body) for step in own)
    return kind(span, own, otherwise, notes or ir.Notes(), parts, tuple(binds))


def place(scope: Scope | None, span: Span) -> ir.PhaseHead:
    """Stands for the phase of a step in a body, until lowering has made one."""
    in_sight = tuple(local for local in scope.locals.values() if isinstance(local, ir.Local)) if scope else ()
    return ir.PhaseHead("", span, -1, in_sight)


def implied(
    span: Span,
    kind: StepKind,
    name: str,
    parameters: Sequence[Parameter] = (),
    body: ir.Block = (),
    *,
    by: ir.Expr | None = None,
    weight: ir.Expr | None = None,
    seen_by: ir.Expr | None = None,
    shown_as: ir.Text | None = None,
) -> Step:
    """A step that a statement brings with it."""
    return Step(
        name=name,
        label=name,
        span=span,
        kind=kind,
        phase=place(None, span),
        parameters=tuple(parameters),
        by=by,
        weight=weight,
        seen_by=seen_by,
        body=body,
        notes=ir.Notes(label=shown_as),
        implied=True,
    )


def chance(
    span: Span,
    name: str,
    parameters: Sequence[Parameter],
    body: ir.Block = (),
    *,
    weight: ir.Expr | None = None,
    seen_by: ir.Expr | None = None,
    shown_as: ir.Text | None = None,
) -> Wait:
    """Waits for one outcome of chance. Its parameters keep their values in the statements that follow."""
    step = implied(span, StepKind.CHANCE, name, parameters, body, weight=weight, seen_by=seen_by, shown_as=shown_as)
    return wait(span, [step])


def fail(span: Span, message: str, beyond: bool = False) -> ir.Statement:
    """A statement that is `impossible`, in these words. If `beyond`, it only ends what is checked."""
    check = Snippets(span).failure(message, beyond)
    return ir.Bind(span, ir.Local("failure", check.type), check)


def as_written(span: Span, body: ir.Block, origin: ir.Origin, binds: Iterable[ir.Local] = ()) -> ir.Statement:
    """One statement for books and findings. If it neither waits nor binds a name, it is plain code for any engine."""
    own = tuple(binds)
    if own or is_pending(body):
        return Written(span, body, own, origin=origin)
    return ir.Branch(span, ir.Const(span, ty.BOOL, True), body, (), origin=origin)


def is_pending(root: object) -> bool:
    """Whether some statements have to be lowered."""
    return any(isinstance(n, ir.Pending) or (isinstance(n, ir.Do) and n.action.is_pending) for n in ir.walk(root))


def first_wait(root: object) -> ir.Node | None:
    """The first of some statements that can stand only in a body that may wait."""
    return next((node for node in ir.walk(root) if isinstance(node, ir.Pending) and not isinstance(node, Tie)), None)


def steps_in(root: object) -> Iterator[Step]:
    for node in ir.walk(root):
        if isinstance(node, Wait):
            yield from node.steps
        elif isinstance(node, Ask):
            yield from filter(None, (node.passing, node.first))

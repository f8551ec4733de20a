"""The names that are known at one point of a file, and fitting an expression to the type that is wanted there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from verifier.errors import Code, RulesError, Span, mistake
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.names import BoundTo, Lazy, Meaning, Names
from verifier.model.resolution import VALUES, Resolution
from verifier.model.values import Value, misfit
from verifier.syntax import tree as t
from verifier.syntax.spelling import in_rules

N = TypeVar("N", bound=t.Node)
R = TypeVar("R")


class CellOfRow(NamedTuple):
    """What the name of a column means in a table's `where`: its cell in the row at hand."""

    declared_at: tuple[Span, ...]
    read: Callable[[], ir.Expr]


@dataclass(frozen=True)
class Scope:
    names: Names
    check_expression: Callable[[Scope, t.Expr, ty.Type | None], ir.Expr]
    """`expressions.infer`. It is passed in, as that module imports this one."""
    locals: Mapping[str, ir.Local | CellOfRow] = field(default_factory=dict)
    observing: bool = False
    """Whether this is a property or an example, which may ask where play stands."""
    procedure: ir.ProcedureHead | None = None
    """The one that `return` would leave."""

    # ---- Names

    @property
    def resolution(self) -> Resolution:
        return self.names.outline.resolution

    def find(self, name: t.Name) -> ir.Local | CellOfRow | Lazy[Meaning] | None:
        """A local, or else a declaration. None leaves a built-in, a row or a listed name."""
        if isinstance(name, t.LibraryWord):
            return self.locals.get(name.text)
        self.resolution.use(name, VALUES, nearer=self.locals)
        return self.locals.get(name.text) or self.names.values.get(name.text)

    def having(self, *new: ir.Local) -> Scope:
        locals_ = {**self.locals, **{local.name: local for local in new}}
        return Scope(self.names, self.check_expression, locals_, self.observing, self.procedure)

    def in_each_of(self, phases: Sequence[ir.PhaseHead]) -> list[Scope]:
        """For each phase, this scope with those of its arguments that all the phases have."""
        common = in_common([phase.parameters for phase in phases])
        return [self.having(*(local for local in phase.parameters if local.name in common)) for phase in phases]

    def declare(self, name: t.Name, type_: ty.Type | None, changes: bool = False) -> ir.Local:
        """A new local. It has no type if its declaration has a mistake."""
        local = ir.Local(name.text, type_ or ty.NOTHING, (name.span,), broken=type_ is None, changes=changes)
        self.resolution.declare(name, local)
        return local

    def bind(self, name: t.Name, type_: ty.Type, value: ir.Expr, is_item: bool = False) -> ir.Local:
        """A new local that stands for a value, or for one of its items. A verb can then tell where a card lies."""
        local = self.declare(name, type_)
        self.names.bound_to[local] = BoundTo(value, is_item)
        return local

    def let(self, node: t.Let | t.LetIn) -> tuple[ir.Local, ir.Expr]:
        value = self.infer(node.value)
        return self.declare(node.name, value.type), value

    def loop(self, node: t.For | t.ForClause | t.DrawFor) -> tuple[ir.Local, ir.Expr]:
        """The local of a `for`, and what it runs through."""
        source, type_ = self.collection(node.source)
        return self.bind(node.name, type_.item, source, is_item=True), source

    def block(self, nodes: Iterable[N], read: Callable[[Scope, N], Iterable[R]]) -> tuple[R, ...]:
        """Lines with `let`s among them. One with a mistake is left out, so that those after it are checked too."""
        scope, done = self, list[R]()
        for node in nodes:
            self.resolution.reach(node, scope)
            lines = self.names.tried(node, partial(read, scope)) or ()
            done += lines
            bound = {local.name: local for line in lines for local in ir.locals_left(line)}
            if declared := t.names_left(node):
                scope = scope.having(*(bound.get(name.text) or self.declare(name, None) for name in declared))
            if bound:
                scope = scope.having(*bound.values())
        return tuple(done)

    # ---- Expressions

    def infer(self, node: t.Expr, hint: ty.Type | None = None, as_collection: bool = False) -> ir.Expr:
        """An expression of whatever type it has.

        The hint only settles what `{...}`, a name or a number means, and `as_collection` what a cell `2,5` means.
        """
        expr = self.shown(node, hint)
        if by_use := self.names.read_by_use.get(expr.function if isinstance(expr, ir.Call) else expr):
            expr = by_use(expr, as_collection or (hint is not None and isinstance(ty.certain(hint), ty.CollectionType)))
        if isinstance(ty.certain(expr.type), ty.TextType):
            raise type_error(expr, "a value", "Text can only be shown, with `{...}` in a sentence.")
        return expr

    def shown(self, node: t.Expr, hint: ty.Type | None = None) -> ir.Expr:
        """An expression for a sentence or a picture, where it may be text too."""
        resolution = self.resolution
        resolution.reach(node, self)
        expr = self.check_expression(self, node, hint)
        resolution.finish(node)
        return expr

    def certain(self, node: t.Expr, hint: ty.Type | None = None, as_collection: bool = False) -> ir.Expr:
        """An expression that must not be `none`."""
        expr = self.infer(node, hint, as_collection)
        if not isinstance(expr.type, ty.MaybeType):
            return expr
        return fit(expr, expr.type.inner, f"`{node.span.text}`")

    def expect(self, node: t.Expr, type_: ty.Type, what: str | None = None) -> ir.Expr:
        expr = self.infer(node, type_)
        # The cell that a `where` reads has a span of its own, and is named by its column.
        return fit(expr, type_, what or (None if expr.span is node.span else f"`{node.span.text}`"))

    def condition(self, node: t.Expr) -> ir.Expr:
        return self.expect(node, ty.BOOL)

    def mover(self, node: t.Expr) -> ir.Expr:
        return self.expect(node, self.names.player, "the player after `by`")

    def of_same_kind(self, node: t.Expr, type_: ty.Type) -> ir.Expr:
        """An expression of the same kind as `type_`. Whether its value is in range is left to the caller."""
        return mixing_with(adapt(self.infer(node, type_), type_), type_)

    def number(self, node: t.Expr) -> ir.Expr:
        """Any whole number, whatever the name of its range."""
        expr = self.certain(node)
        if not isinstance(expr.type, ty.IntType | ty.NoType):
            raise type_error(expr, "a number")
        return expr

    def collection(self, node: t.Expr, hint: ty.Type | None = None) -> tuple[ir.Expr, ty.CollectionType]:
        """Something to run through: a set, a bag or a list. A pile is looked at as a bag."""
        return self.as_collection(self.certain(node, hint, as_collection=True))

    def as_collection(self, expr: ir.Expr) -> tuple[ir.Expr, ty.CollectionType]:
        if not isinstance(expr.type, ty.CollectionType):
            raise type_error(expr, "a collection or a type", "Write a type such as `Player`, a range, or a collection.")
        if expr.type.kind == "pile":
            return convert(expr, "bag"), ty.CollectionType("bag", expr.type.item)
        return expr, expr.type

    def arguments(self, call: t.Apply | t.Member, parameters: tuple[ir.Local, ...], at: Span) -> tuple[ir.Expr, ...]:
        name = call.name.text
        if len(call.arguments) != len(parameters):
            form = f"{name}({', '.join(p.name for p in parameters)})" if parameters else name
            takes = f"{len(parameters) or 'no'} argument{'' if len(parameters) == 1 else 's'}"
            message = f"`{name}` takes {takes}, not {len(call.arguments)}"
            raise mistake(Code.TYPE, message, call.span, f"Write `{form}`.", at)
        if any(local.broken for local in parameters):
            raise RulesError()
        pairs = zip(call.arguments, parameters, strict=True)
        return tuple(self.expect(node, local.type, f"`{local.name}` of `{name}`") for node, local in pairs)

    def value_of(self, expr: ir.Expr) -> Value:
        """The value of an expression that has to be known before play."""
        if isinstance(expr, ir.Const):
            return expr.value
        if effects.reads(expr) or not effects.locals_read(expr).isdisjoint(self.locals.values()):
            hint = "Only numbers, settings, tables and `def`s that read no state can stand here."
            raise mistake(Code.CONSTANT, f"`{expr.span.text}` is not known before play", expr.span, hint)
        return self.names.constant(expr)


def in_common(lists: Sequence[Sequence[ir.Local]]) -> set[str]:
    """The names that all these lists of arguments have, with one type."""
    by_name = [{local.name: local for local in locals_} for locals_ in lists]
    in_all = (name for name in (by_name[0] if by_name else ()) if all(name in each for each in by_name))
    return {name for name in in_all if len({each[name].type for each in by_name if not each[name].broken}) <= 1}


def type_error(expr: ir.Expr, wanted: str, hint: str | None = None) -> RulesError:
    message = f"`{expr.span.text}` is {ty.described(expr.type)}, but {wanted} is needed here"
    return mistake(Code.TYPE, message, expr.span, hint or f"Put {wanted} in its place.")


def convert(expr: ir.Expr, kind: ty.Kind) -> ir.Expr:
    assert isinstance(expr.type, ty.CollectionType)
    if expr.type.kind == kind:
        return expr
    return ir.Apply(expr.span, ty.CollectionType(kind, expr.type.item), ir.Op.CONVERT, (expr,))


def adapt(expr: ir.Expr, type_: ty.Type | None) -> ir.Expr:
    """Any collection can serve as a bag or a pile, since that invents no order and loses no copy."""
    wanted = ty.certain(type_) if type_ else None
    if isinstance(expr.type, ty.CollectionType) and isinstance(wanted, ty.CollectionType):
        return convert(expr, wanted.kind) if wanted.kind in ("bag", "pile") else expr
    return expr


def mixing_with(expr: ir.Expr, type_: ty.Type) -> ir.Expr:
    """The expression, if it is the same kind of thing as `type_`, whatever its range."""
    if ty.join(expr.type, type_) is None:
        raise type_error(expr, ty.described(type_), conversion_hint(expr.type, type_))
    return expr


def list_of(expr: ir.Expr, span: Span) -> ir.Apply:
    """A list of this one item."""
    return ir.Apply(span, ty.CollectionType("list", expr.type), ir.Op.COLLECT, (expr,))


def fit(expr: ir.Expr, type_: ty.Type, what: str | None = None) -> ir.Expr:
    """The expression as a value of `type_`, checked during play unless it is sure to be one.

    `what` names it for the message if that check fails, where its own text will not do.
    """
    if expr.type == ty.MaybeType(ty.NOTHING) and not isinstance(type_, ty.MaybeType):
        raise type_error(expr, "a value", "Only a type with a question mark, such as `Player?`, can be `none`.")
    expr = mixing_with(adapt(expr, type_), type_)
    if isinstance(expr, ir.Const) and not misfit(expr.value, type_):
        return ir.Const(expr.span, type_, expr.value)
    return expr if ty.within(expr.type, type_) else ir.Check(expr.span, type_, expr, what or f"`{expr.span.text}`")


def conversion_hint(found: ty.Type, wanted: ty.Type) -> str | None:
    """How to get from a value of one type to one of the other, if there is a usual way."""
    match ty.certain(found), ty.certain(wanted):
        case ty.IntType(), ty.IntType():
            return f"`{found}` and `{wanted}` are different types. If the number is really meant, add `+ 0`."
        case _, ty.BoolType():
            return "Compare it with something, as in `x > 0`, `x != none` or `size(x) > 0`."
        case ty.BoolType(), ty.IntType():
            return "Write `(if ... then 1 else 0)`, or use `count`."
        case ty.CollectionType(kind=kind), ty.CollectionType(kind="list") if kind != "list":
            return f"A {kind} has no order. Write `sorted(...)`."
        case ty.CollectionType(kind=kind), ty.CollectionType(kind="set") if kind != "set":
            return "To drop its repeats, write `{x for x in ...}`."
        case ty.CollectionType(), ty.IntType(name="Player"):
            return "Name one. For all of them, write `for p in ...`, `by each p` or `end with shared winners`."
        case ty.CollectionType(), ty.IntType():
            return "For the number of its items, write `size(...)`."
        case _, ty.CollectionType(item=item) if ty.join(found, item):
            return "For a collection of this one item, write `{...}` round it."
        case _, ty.NamesType(members=members) if members:
            return (
                f"It must be one of {', '.join(map(in_rules, members[:8]))}{' and so on' if len(members) > 8 else ''}."
            )
    return None


def common_type(exprs: list[ir.Expr]) -> ty.Type:
    """The type that some expressions have in common."""
    common: ty.Type = ty.NOTHING
    for expr in exprs:
        common = ty.join(common, mixing_with(expr, common).type) or common
    return common

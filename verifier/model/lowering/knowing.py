"""Who can work out a value: the players who see all that goes into it.

Where that is hard to say, it is nobody. That can give a needless `leak`, but hides none.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Audience
from verifier.model.snippets import Snippets, free_locals, with_values
from verifier.model.values import NONE


class Knowing:
    def __init__(self, player: ty.IntType, audiences: Iterable[Audience], viewers: Mapping[ir.Local, ir.Local]) -> None:
        """`viewers` has, for each hidden local, the local with the set of those who see it. It may still grow."""
        self._player, self._viewers = player, viewers
        self._audiences = {audience.variable: audience for audience in audiences}
        self._of_functions: dict[ir.Function, bool] = {}
        self._hidden_sizes: set[ir.Local] = set()

    def note_hidden_sizes(self, values: Iterable[tuple[ir.Local, ir.Expr]], by_forks: Iterable[ir.Local]) -> None:
        """A secret may say how many items a local has: by the value that it gets, or by whether it gets it."""
        self._hidden_sizes.update(by_forks)
        left = [(local, value) for local, value in values if isinstance(local.type, ty.CollectionType)]
        while new := {local for local, value in left if not self._has_open_size(value)} - self._hidden_sizes:
            self._hidden_sizes |= new

    def hide_sizes(self, locals_: Iterable[ir.Local]) -> bool:
        """Says whether that is news for any of them."""
        count = len(self._hidden_sizes)
        self._hidden_sizes.update(locals_)
        return len(self._hidden_sizes) > count

    def is_hidden(self, root: object) -> bool:
        return self._reads_secret(root) or any(
            isinstance(node, ir.Get) and node.local in self._viewers for node in self._beyond_sizes(root)
        )

    def viewers_of(self, expr: ir.Expr) -> ir.Expr:
        code, viewer = Snippets(expr.span), ir.Local("viewer", self._player)
        if isinstance(expr, ir.Get) and expr.local in self._viewers:
            return code.get(self._viewers[expr.local])
        condition = self._knows(code, viewer, expr)
        return (
            code.those("set", viewer, code.everyone(self._player), condition)
            if condition
            else code.everyone(self._player)
        )

    def _reads_secret(self, root: object) -> bool:
        for node in self._beyond_sizes(root):
            if isinstance(node, ir.Call) and node.function not in self._of_functions:
                self._of_functions[node.function] = self._reads_secret(node.function.body)
            if (isinstance(node, ir.Read) and node.variable.secret) or (
                isinstance(node, ir.Call) and self._of_functions[node.function]
            ):
                return True
        return False

    def _knows(self, code: Snippets, viewer: ir.Local, expr: ir.Expr) -> ir.Expr | None:
        """None if everyone does. It works out no part that the expression itself would leave out."""

        def knows(*parts: ir.Expr) -> ir.Expr:
            return code.all_of(self._knows(code, viewer, part) for part in parts)

        if not self.is_hidden(expr):
            return None
        if (indexes := self._open_part(expr)) is not None:
            return knows(*indexes)
        match expr:
            case ir.Get():
                return code.test(ir.Op.MEMBER, code.get(viewer), code.get(self._viewers[expr.local]))
            case ir.Read(variable=variable) if variable.secret:
                if (audience := self._audiences.get(variable)) is None:
                    return code.truth(False)
                given = (*variable.indexes, audience.viewer), (*expr.indexes, code.get(viewer))
                return code.all_of((knows(*expr.indexes), with_values(*given, audience.condition)))
            case ir.Read(indexes=parts) | ir.Apply(operands=parts):
                return knows(*parts)
            case ir.Check():
                return knows(expr.value)
            case ir.If():
                either = ir.If(code.span, ty.BOOL, expr.condition, knows(expr.then), knows(expr.otherwise))
                return code.all_of((knows(expr.condition), either))
            case ir.Logic(op="and" | "or", operands=(first, *rest)):
                others = knows(ir.Logic(expr.span, ty.BOOL, expr.op, tuple(rest)) if rest[1:] else rest[0])
                settles = code.negation(first) if expr.op == "and" else first
                return code.all_of((knows(first), code.any_of((settles, others))))
            case ir.Let():
                return code.all_of((knows(expr.value), with_values((expr.local,), (expr.value,), knows(expr.body))))
            case ir.Call(function=function):
                inside = self._knows(code, viewer, function.body)
                return code.all_of(
                    (knows(*expr.arguments), inside and with_values(function.parameters, expr.arguments, inside))
                )
            case ir.Fold(clauses=(ir.Over(source=source), *rest)):
                return code.all_of((knows(source), self._knows_locals(code, viewer, (*rest, expr.body), expr)))
        return self._knows_locals(code, viewer, expr, expr)

    def _knows_locals(self, code: Snippets, viewer: ir.Local, root: object, whole: ir.Expr) -> ir.Expr:
        """Those that come from outside the `whole`. The `if` of a loop runs through the loop's own local."""
        if self._reads_secret(root):
            return code.truth(False)
        free = free_locals(whole)
        hidden = {node.local: node for node in self._beyond_sizes(root) if isinstance(node, ir.Get)}
        return code.all_of(self._knows(code, viewer, use) for local, use in hidden.items() if local in free)

    def _has_open_size(self, expr: ir.Expr) -> bool:
        """That of a state has, and so has what is made of such collections without picking among their items."""
        match expr:
            case ir.Get():
                return expr.local not in self._hidden_sizes
            case ir.Read():
                return not self.is_hidden(expr.indexes)
            case ir.Apply(type=ty.CollectionType(kind="set")) | ir.Fold(type=ty.CollectionType(kind="set")):
                return not self.is_hidden(expr)  # Its size tells which of the items are the same.
            case ir.Check(value=whole) | ir.Apply(op=ir.Op.CONVERT, operands=(whole,)):
                return self._has_open_size(whole)
            case ir.Apply(op=ir.Op.COLLECT):
                return True
            case ir.Apply(op=ir.Op.PLUS | ir.Op.MINUS):
                return all(map(self._has_open_size, expr.operands))
            case ir.Fold(kind="collect"):
                return not self.is_hidden(expr.clauses)
        return not self.is_hidden(expr)

    def _open_part(self, node: ir.Node) -> tuple[ir.Expr, ...] | None:
        """If all that it asks of a state or a local is open to everyone: the indexes that pick the place.

        That is a size, or whether a player wants to react.
        """
        match node:
            case ir.Apply(op=ir.Op.UNEQUAL, operands=(ir.Read() as wish, ir.Const(value=value))) if value is NONE:
                return wish.indexes if wish.variable.internal else None
            case (
                ir.Apply(op=ir.Op.SIZE, operands=(whole,))
                | ir.Apply(op=ir.Op.EQUAL | ir.Op.UNEQUAL, operands=(whole, ir.Const(value=())))
            ):
                if isinstance(whole, ir.Apply) and whole.op is ir.Op.CONVERT:
                    whole = whole.operands[0]
                if isinstance(whole.type, ty.CollectionType) and isinstance(whole, ir.Read):
                    return whole.indexes
                if isinstance(whole.type, ty.CollectionType) and isinstance(whole, ir.Get):
                    return None if whole.local in self._hidden_sizes else ()
        return None

    def _beyond_sizes(self, root: object) -> Iterable[ir.Node]:
        """Every node, but for the states and locals of which only an open part is asked."""
        waiting = [root]
        while waiting:
            item = waiting.pop()
            if isinstance(item, tuple):
                waiting += item
            elif isinstance(item, ir.Node):
                yield item
                indexes = self._open_part(item)
                waiting += ir.children(item) if indexes is None else indexes

"""Typing procedures and events, the rules that hook on to events, and the statements that run a procedure.

A procedure's head is declared with the other names. Its body is typed with the steps, so procedures can do each other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier import limits
from verifier.errors import Code, RulesError, mistake, suggest
from verifier.model import ir, sentences, statements, steps, waiting
from verifier.model import types as ty
from verifier.model.game import Hook, Procedure
from verifier.model.names import ProcedureColumn, distinct
from verifier.model.outline import Entry, card_texts
from verifier.model.scope import Scope, fit, type_error
from verifier.model.snippets import Snippets
from verifier.model.typeexprs import read_type, typed_parameters
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_statements

# ---- Declarations


def head(scope: Scope, node: t.Procedure) -> ir.ProcedureHead:
    name = node.name.text
    if phase := scope.names.phases.get(name):
        hint = f"`in {name}` could mean either. Give one of the two another name."
        raise mistake(Code.DUPLICATE, f"there is a phase `{name}` already", node.name.span, hint, phase.name.span)
    if node.is_event and node.result:
        hint = "A replacement might not have one. Keep the result in a `state`, or make this a `procedure`."
        raise mistake(Code.MISPLACED, "an event returns no value", node.result.span, hint)
    if node.ordered_by and not node.is_event:
        hint = "Write `event`, or remove the `ordered by`."
        raise mistake(Code.MISPLACED, "only an event has rules to put in order", node.ordered_by.span, hint)
    depth = scope.value_of(scope.number(node.depth)) if node.depth else None
    if node.depth and depth is not None and not 1 <= depth <= limits.PROCEDURE_DEPTH:
        hint = f"Write a number from 1 to {limits.PROCEDURE_DEPTH}."
        raise mistake(Code.LIMIT, f"`{name}` cannot be {depth} deep", node.depth.span, hint)
    parameters, result = (
        typed_parameters(scope, node.parameters),
        read_type(scope, node.result) if node.result else None,
    )
    return ir.ProcedureHead(name, node.span, parameters, result, depth, node.depth_is_open, node.is_event)


def read_all(scope: Scope) -> tuple[Procedure, ...]:
    """The procedures and events, and those that the columns of tables hold."""
    names = scope.names
    hooks = names.each(names.outline.hooks(), lambda entry: _hook(scope, entry))
    nodes = sorted(names.outline.all(t.Procedure), key=lambda node: node.name.text)
    found = names.each(nodes, lambda node: _procedure(scope, node, hooks))
    for _, lazy in sorted(names.procedure_columns.items()):
        with names.attempt():
            found += _of_column(scope, lazy.get())
    return tuple(found)


def _procedure(scope: Scope, node: t.Procedure, hooks: Sequence[tuple[ir.ProcedureHead, Hook]]) -> Procedure:
    own = scope.names.actions[node.name.text].get()
    if not isinstance(own, ir.ProcedureHead) or own.span != node.span:
        raise RulesError()  # Its name is used twice, which has been reported.
    inner = replace(scope.having(*own.parameters), procedure=own)
    known = len(scope.names.problems)
    body, notes = statements.extended(inner, node.extensions, node.body), sentences.notes(inner, node.notes)
    if own.result and _can_finish(body) and len(scope.names.problems) == known:
        hint = f"End every way through it with `return` and {ty.described(own.result)}."
        raise mistake(Code.MISSING, f"`{own.name}` can finish without a value to return", node.span, hint)
    ordered_by = scope.names.tried(node.ordered_by, inner.mover)
    rules = sorted((hook for event, hook in hooks if event is own), key=lambda hook: hook.rule.name)
    return Procedure(own, body, notes, tuple(rules), ordered_by)


def _can_finish(block: ir.Block) -> bool:
    """Whether play could come to the end of some statements, whatever their conditions."""

    def passes(statement: ir.Statement) -> bool:
        match statement:
            case ir.Branch():
                return _can_finish(statement.then) or _can_finish(statement.otherwise)
            case waiting.Wait(otherwise=otherwise):
                bodies = [*(step.body for step in statement.steps), *([] if otherwise is None else [otherwise])]
                return any(step.each for step in statement.steps) or any(map(_can_finish, bodies))
            case waiting.Ask():
                return statement.wait.otherwise is None or passes(statement.wait)
            case waiting.While(condition=ir.Const(value=True)):
                return False
            case ir.Do():
                return _can_finish(statement.action.body)
        return not isinstance(statement, ir.Exit | waiting.Return)

    return all(map(passes, block))


def _hook(scope: Scope, entry: Entry) -> tuple[ir.ProcedureHead, Hook]:
    node, names = entry.node, scope.names
    assert isinstance(node, t.Step) and node.trigger
    name = node.trigger.event
    scope.resolution.use(name, ("action",))
    if name.text not in names.actions:
        events = [each.name.text for each in names.outline.all(t.Procedure) if each.is_event]
        raise names.unknown(name, "event", events, f"Declare it with `event {name.text}:`, and run it with `do`.")
    event = names.action(name)
    if not (isinstance(event, ir.ProcedureHead) and event.is_event):
        hint = f"Begin its declaration with `event {name.text}`."
        raise mistake(Code.TYPE, f"`{name.text}` is not an event", name.span, hint, event.span)
    if entry.home or node.phases:
        hint = "Write it at the left margin, without `in`. It applies wherever the event happens."
        raise mistake(Code.MISPLACED, f"a rule `{node.trigger.span.text}` belongs to no phase", node.span, hint)
    if node.kind != "rule":
        hint = "Make it a `rule`. For a player's choice or for chance, put `choose` or `chance` in its body."
        raise mistake(Code.MISPLACED, f"a `{node.kind}` cannot hook on to an event", node.span, hint)
    if node.once or node.otherwise:
        hint = "Each happens at most once for each event. To put two in order, write `a precedes b`."
        raise mistake(Code.MISPLACED, "a rule for an event is neither `once` nor `otherwise`", node.span, hint)
    distinct([each.name_node for each in names.outline.hooks() if each.name == entry.name and each.name_node])
    inner = scope.having(*event.parameters)
    return event, Hook(node.trigger.time, steps.read_step(inner, node, entry.label))


# ---- The texts of cards


def _of_column(scope: Scope, found: ProcedureColumn) -> Iterator[Procedure]:
    """One procedure for each cell that says something, and one that picks among them."""
    node, (row, *passed) = found.table.columns[found.at], found.head.parameters
    code = Snippets(node.span)
    homes: dict[t.Node, str] = {cell: home for home, cell in card_texts(found.table)}
    bodies: list[ir.Block] = []
    for cell in (each.cells[found.at] for each in found.rows):
        bodies.append(())
        with scope.names.attempt():
            if written := _statements_in(cell, node):
                parameters = typed_parameters(scope, node.parameters)
                own = ir.ProcedureHead(f"{homes[cell]}.{node.name.text}", cell.span, parameters, home=homes[cell])
                inner = replace(scope.having(*parameters), procedure=own)
                yield Procedure(own, statements.body(inner, written.statements), ir.Notes())
                bodies[-1] = (waiting.Run(cell.span, own, tuple(map(code.get, passed))),)

    def among(first: int, end: int) -> ir.Block:
        if end - first == 1 or not any(bodies[first:end]):
            return bodies[first] if first < end else ()
        middle = (first + end) // 2
        is_earlier = code.test(ir.Op.LESS, code.get(row), code.const(middle, row.type))
        return (code.branch(is_earlier, among(first, middle), among(middle, end)),)

    yield Procedure(found.head, among(0, len(bodies)), ir.Notes(), picks_a_row=True)


def _statements_in(cell: t.Cell, node: t.Column) -> t.Statements | None:
    match cell:
        case t.Statements():
            return cell
        case t.FileCell():
            return cell.statements or (
                parse_statements(cell.span, cell.text) if any(map(str.isalnum, cell.text)) else None
            )
        case t.Blank():
            return None
    hint = "Write statements with `;` between them, such as `coins += 1; do attack(p)`, or leave it empty."
    raise mistake(Code.TABLE, f"`{node.name.text}` is a column of procedures", cell.span, hint)


# ---- Statements


def do(scope: Scope, node: t.Do) -> ir.Statement:
    call = node.action
    if isinstance(call, t.Member):
        return _do_column(scope, node, call)
    callee = scope.names.action(call.name)
    arguments = scope.arguments(call, callee.parameters, callee.span)
    return (
        ir.Do(node.span, callee, arguments)
        if isinstance(callee, ir.Action)
        else waiting.Run(node.span, callee, arguments)
    )


def _do_column(scope: Scope, node: t.Do, call: t.Member) -> ir.Statement:
    subject, word = scope.certain(call.subject), call.name.text
    if not isinstance(subject.type, ty.NamesType):
        raise type_error(subject, "a row of a table", "Only a table can have a column of procedures.")
    table = subject.type.name
    scope.resolution.use(call.name, ("part", table))
    if (table, word) not in scope.names.procedure_columns:
        known = [name for owner, name in scope.names.procedure_columns if owner == table]
        hint = suggest(word, known, f"Give the column that type in its heading: `{word}: procedure`.")
        raise mistake(Code.UNKNOWN_NAME, f"`{table}` has no column of procedures `{word}`", call.name.span, hint)
    own = scope.names.procedure_columns[table, word].get(call.span).head
    row = fit(subject, own.parameters[0].type)
    return waiting.Run(node.span, own, (row, *scope.arguments(call, own.parameters[1:], own.span)))


def return_(scope: Scope, node: t.Return) -> ir.Statement:
    own = scope.procedure
    if own is None:
        hint = "A step ends with `go`, `resume` or `end with`, or simply stays in its phase."
        raise mistake(Code.MISPLACED, "`return` can stand only in a `procedure`", node.span, hint)
    if node.value and not own.result:
        hint = "Say so in its first line, after the parameters: `returns bool`."
        raise mistake(Code.TYPE, f"`{own.name}` returns no value", node.value.span, hint, own.span)
    if own.result and not node.value:
        message = f"`{own.name}` returns {ty.described(own.result)}"
        raise mistake(Code.TYPE, message, node.span, "Write the value after `return`.", own.span)
    if node.value and own.result:
        return waiting.Return(node.span, fit(value(scope, node.value, own.result), own.result, "the value to return"))
    return waiting.Return(node.span, None)


def value(scope: Scope, node: t.Expr, hint: ty.Type | None = None) -> ir.Expr:
    """An expression that may be what a procedure returns, or a condition made of such with `and`, `or` and `not`."""
    if not _runs_a_procedure(scope, node):
        return scope.infer(node, hint)
    match node:
        case t.Logic():
            return ir.Logic(node.span, ty.BOOL, node.op, tuple(condition(scope, part) for part in node.operands))
        case t.Unary():
            return ir.Apply(node.span, ty.BOOL, ir.Op.NOT, (condition(scope, node.operand),))
    call = t.Apply(node.span, node, ()) if isinstance(node, t.Name) else node
    assert isinstance(call, t.Apply)
    own = scope.names.action(call.name)
    assert isinstance(own, ir.ProcedureHead) and own.result
    arguments = scope.arguments(call, own.parameters, own.span)
    scope.resolution.reach(node, scope)
    scope.resolution.finish(node)
    return waiting.Outcome(node.span, own, arguments, own.result).as_expression


def condition(scope: Scope, node: t.Expr) -> ir.Expr:
    return fit(value(scope, node, ty.BOOL), ty.BOOL)


def _runs_a_procedure(scope: Scope, node: t.Expr) -> bool:
    match node:
        case t.Logic():
            return any(_runs_a_procedure(scope, part) for part in node.operands)
        case t.Unary(op="not"):
            return _runs_a_procedure(scope, node.operand)
        case t.Apply(name=name) | (t.Name() as name):
            names = scope.names
            hidden = any(name.text in space for space in (scope.locals, names.values, names.members))
            return not hidden and name.text in names.with_results
    return False

"""Typing expressions: names, lookups, literals and the forms that bind a name."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import assert_never

from verifier.errors import Code, RulesError, mistake, suggest, ticked
from verifier.model import builtins, ir, loops, members, operators, parts
from verifier.model import types as ty
from verifier.model.boards import functions as on_boards
from verifier.model.boards import growing
from verifier.model.code_size import within_limits
from verifier.model.names import Lazy, Meaning
from verifier.model.resolution import ANY_PART, BUILT_INS, VALUES
from verifier.model.scope import CellOfRow, Scope, adapt, common_type, fit, type_error
from verifier.model.typeexprs import named_type, values_of
from verifier.model.values import collect
from verifier.syntax import tree as t
from verifier.syntax.spelling import WORD


def infer(scope: Scope, node: t.Expr, hint: ty.Type | None) -> ir.Expr:
    hint = ty.certain(hint) if hint else None
    match node:
        case t.Number():
            if isinstance(hint, ty.NamesType) and hint.numbered:
                return members.numbered_row(node, hint)
            return ir.Const(node.span, ty.INT, node.value)
        case t.QuotedName():
            scope.resolution.use(node, VALUES, next(iter(scope.names.spellings.find(node)), None))
            if member := members.find(scope, node, hint):
                return member
            raise members.unknown(scope, node)
        case t.Name():
            return _name(scope, node, hint)
        case t.Apply():
            return _call(scope, node, hint)
        case t.Index():
            return _index(scope, node)
        case t.Member():
            return _member(scope, node)
        case t.Unary(op="not"):
            return ir.Apply(node.span, ty.BOOL, ir.Op.NOT, (scope.condition(node.operand),))
        case t.Unary():
            return ir.Apply(node.span, ty.INT, ir.Op.NEGATE, (scope.number(node.operand),))
        case t.Binary():
            return operators.binary(scope, node, hint)
        case t.Logic():
            return operators.logic(scope, node)
        case t.Conditional():
            condition = scope.condition(node.condition)
            then, otherwise = (adapt(side, hint) for side in operators.alike(scope, node.then, node.otherwise, hint))
            return ir.If(node.span, common_type([then, otherwise]), condition, then, otherwise)
        case t.LetIn():
            local, value = scope.let(node)
            body = scope.having(local).infer(node.body, hint)
            return ir.Let(node.span, body.type, local, value, body)
        case t.Range():
            ends = (scope.number(node.low), scope.number(node.high))
            return ir.Apply(node.span, ty.CollectionType("set", ty.INT), ir.Op.RANGE, ends)
        case t.Choose():
            return parts.card(scope, node, hint) or parts.every_part(scope, node)
        case t.Collection():
            return _collection(scope, node, hint)
        case t.InPhase():
            return _in_phase(scope, node)
        case t.Generator():
            hint_ = "Put it in `{...}` to make a collection, or in `all`, `any`, `count`, `sum`, `min`, `max` or `the`."
            raise mistake(Code.MISPLACED, "`... for ...` cannot stand here", node.span, hint_)
        case t.Binding() | t.After():
            hint_ = "Arguments are given in order, without names. To compare two values, write `==`."
            raise mistake(Code.MISPLACED, f"`{node.span.text}` cannot stand here", node.span, hint_)
    assert_never(node)


def _declared(scope: Scope, name: t.Name) -> Meaning | None:
    found = scope.find(name)
    return found.get(name.span) if isinstance(found, Lazy) else None


def _name(scope: Scope, node: t.Name, hint: ty.Type | None) -> ir.Expr:
    match found := scope.find(node):
        case ir.Local(broken=True):
            raise RulesError()
        case ir.Local():
            return ir.Get(node.span, found.type, found)
        case CellOfRow():
            return found.read()
    match found and found.get(node.span):
        case ir.Const() as setting:
            return replace(setting, span=node.span)
        case ir.Variable() as variable:
            growing.check_has_index(scope, node, variable)
            return read(scope, node, variable, ())
        case ir.Function():
            return _call(scope, t.Apply(node.span, node, ()), hint)
    if type_ := named_type(scope, node):
        return ir.Const(node.span, ty.CollectionType("set", type_), values_of(scope, type_, node.span))
    if node.text in builtins.VALUES and (node.text not in scope.names.members or isinstance(node, t.LibraryWord)):
        return builtins.VALUES[node.text].means(scope, node.span)
    if member := members.find(scope, node, hint):
        return member
    raise _unknown(scope, node)


_FROM_ELSEWHERE = {
    r"len|length": "For the number of items, write `size(...)`.",
    r"random|randint|rand|shuffle": "Write `roll 1..6 as pips`, or a step: `chance throw(pips: 1..6):`.",
    r"yes|no": "Write `true` or `false`.",
    r"null|nil|nothing|empty": "Write `none` for no value, and `{}` for an empty collection.",
    r"range": "Write a range as `1..6`.",
    r"(?i)player_?\d+": "A player is written as a number: `1`, `2`, or `first_player`.",
    r"current_player|active_player": "Keep whose turn it is in the phase: `phase turn(player: Player):`.",
}
"""Words that people bring from other languages, and what to write instead."""


def _unknown(scope: Scope, node: t.Name) -> RulesError:
    names, word = scope.names, node.text
    homes = [p.name.text for p in names.outline.all(t.Phase) if any(a.name.text == word for a in p.parameters)]
    if word in builtins.CALLED:
        return mistake(Code.TYPE, f"`{word}` needs brackets", node.span, f"Write `{builtins.CALLED[word].form}`.")
    if word in ("bag", "list", "pile") and node.span.source.text.startswith(" of ", node.span.end):
        hint = f"Say how many items it can hold: `{word} of ... up to 10`."
        return mistake(Code.MISSING, f"a `{word}` needs an `up to`", node.span, hint)
    if word == "order" and re.match(r"\s*for\b.*\bif\b.*\bin\s+$", _line_before(node)):
        hint = "Write `for x in things in order if ...:`."
        return mistake(Code.MISPLACED, "`in order` comes before the `if`", node.span, hint)
    if word in names.with_results:
        hint = f"It can wait, so only `let`, `return`, `if` and `while` can take its value: `let x = {word}(...)`."
        return mistake(Code.MISPLACED, f"the procedure `{word}` cannot be done here", node.span, hint)
    if any(each.name.text == word for each in names.outline.all(t.Procedure)):
        hint = f"Run it with `do {word}`. To give it a value, say `returns` and a type in its first line."
        return mistake(Code.TYPE, f"`{word}` is a procedure, not a value", node.span, hint)
    if word in names.actions:
        return mistake(Code.TYPE, f"`{word}` is an action, not a value", node.span, f"Run it with `do {word}`.")
    if word in names.phases:
        hint = f"`go {word}` goes there. A step or property says `in {word}` right after its name and parameters."
        return mistake(Code.TYPE, f"`{word}` is a phase, not a value", node.span, hint)
    if homes and word not in names.outline.damaged:
        phases = ticked(sorted(homes))
        hint = f"It is an argument of {phases}. Pass it on, keep it in a `state`, or say `in {homes[0]}`."
        return mistake(Code.UNKNOWN_NAME, f"`{word}` is not known here", node.span, hint)
    one_word_members = [*filter(WORD.fullmatch, names.members), *names.spellings.words()]
    known = [*scope.locals, *names.values, *one_word_members, *builtins.ALL]
    own = word in names.outline.damaged or word in names.outline.named
    usual = [hint for pattern, hint in _FROM_ELSEWHERE.items() if re.fullmatch(pattern, word)]
    if not own and (advice := usual[0] if usual else members.in_another_column(scope, node)):
        return mistake(Code.UNKNOWN_NAME, f"there is no name `{word}`", node.span, advice)
    return names.unknown(node, "name", known, "Declare it with `state`, `setting` or `def`, or make it a parameter.")


def _line_before(node: t.Node) -> str:
    return node.span.source.text[node.span.start - node.span.column + 1 : node.span.start]


def _call(scope: Scope, node: t.Apply, hint: ty.Type | None) -> ir.Expr:
    name = node.name.text
    own = None if name in scope.locals or isinstance(node.name, t.LibraryWord) else scope.names.values.get(name)
    # What cannot be called does not hide a built-in: a state called `size` leaves `size(hand)` alone.
    if name in builtins.CALLED and not (own and own.may_be_called):
        return _built_in(scope, node, hint)
    match _declared(scope, node.name):
        case ir.Function() as function:
            arguments = scope.arguments(node, function.parameters, function.span)
            return ir.Call(node.span, function.body.type, function, arguments)
        case ty.NamesType() if scope.names.boards and name in scope.names.boards.by_name:
            return on_boards.space_at(scope, node, scope.names.boards.by_name[name])
        case ty.RecordType() as record:
            fields = tuple(ir.Local(*field) for field in record.fields)
            declared_at = scope.names.values[name].name.span
            return ir.Apply(node.span, record, ir.Op.RECORD, scope.arguments(node, fields, declared_at))
        case _ if name in builtins.CALLED:
            return _built_in(scope, node, hint)
        case ir.Variable(indexes=indexes) if indexes:
            raise mistake(Code.TYPE, f"`{name}` is not a `def`", node.span, f"Use square brackets: `{name}[...]`.")
        case None if name not in scope.locals and name not in (*scope.names.members, *builtins.ALL):
            raise _unknown(scope, node.name)
    raise mistake(Code.TYPE, f"`{name}` takes no arguments", node.span, "Remove the brackets after it.")


def _built_in(scope: Scope, node: t.Apply, hint: ty.Type | None) -> ir.Expr:
    built_in = builtins.CALLED[node.name.text]
    scope.resolution.use(node.name, BUILT_INS)
    if expr := built_in.expand(scope, node, hint):
        return expr
    advice = f"Write `{built_in.form}`."
    match built_in.name, node.arguments:
        case "next", [t.Name(text=player)]:
            advice = f"The next player is `left_of({player})`. For anything else, write `{built_in.form}`."
    raise mistake(Code.TYPE, f"`{built_in.name}` is not written like this", node.span, advice)


def place_parts(scope: Scope, node: t.Expr) -> tuple[ir.Variable | None, t.Expr, tuple[t.Expr, ...]]:
    """Of `a[i][j, k]`: the variable if `a` is one, `a`, and all the indexes."""
    indexes: tuple[t.Expr, ...] = ()
    while isinstance(node, t.Index):
        indexes = node.indexes + indexes
        node = node.subject
    meaning = _declared(scope, node) if isinstance(node, t.Name) else None
    return meaning if isinstance(meaning, ir.Variable) else None, node, indexes


def index_values(scope: Scope, variable: ir.Variable, indexes: tuple[t.Expr, ...]) -> tuple[ir.Expr, ...]:
    pairs = zip(indexes, variable.indexes, strict=False)
    return tuple(
        scope.expect(node, index.type, f"the index `{node.span.text}` of `{variable.name}`") for node, index in pairs
    )


def read(scope: Scope, node: t.Expr, variable: ir.Variable, indexes: tuple[t.Expr, ...]) -> ir.Read:
    if len(indexes) < len(variable.indexes):
        form = f"{variable.name}[{', '.join(index.name for index in variable.indexes)}]"
        message = f"`{variable.name}` has one value for each {' and '.join(f'`{i.type}`' for i in variable.indexes)}"
        every = " ".join(f"for {index.name} in {index.type}" for index in variable.indexes)
        hint = f"Say which is meant: `{form}`. Inside `sum`, `max`, `all` and the like, `{form} {every}` means each."
        if variable in scope.names.holders and len(variable.indexes) == 1 and ty.has_pile(variable.type):
            hint += f" To draw from each in turn, write the statement under `{every} in order:`."
        raise mistake(Code.TYPE, message, node.span, hint, variable.span)
    return ir.Read(node.span, variable.type, variable, index_values(scope, variable, indexes))


def _index(scope: Scope, node: t.Index) -> ir.Expr:
    variable, root, indexes = place_parts(scope, node)
    if variable and growing.lies_on(scope, variable):
        expr, indexes = growing.read(scope, node.span, variable, indexes[0]), indexes[1:]
    elif variable:
        expr = read(scope, node, variable, indexes)
        indexes = indexes[len(variable.indexes) :]
    else:
        expr = scope.infer(root, as_collection=True)
    for index in indexes:
        list_type = ty.certain(expr.type)
        if not (isinstance(list_type, ty.CollectionType) and list_type.kind == "list"):
            hint = "Only a list, or a state with indexes, takes `[...]`. `sorted(...)` makes a list of any collection."
            raise mistake(Code.TYPE, f"`{root.span.text}` takes no index `{index.span.text}`", index.span, hint)
        subject = fit(expr, list_type, f"`{root.span.text}`")
        expr = ir.Apply(node.span, list_type.item, ir.Op.ITEM, (subject, scope.number(index)))
    return expr


def _member(scope: Scope, node: t.Member) -> ir.Expr:
    scope.resolution.use(node.name, ANY_PART)
    subject, word = scope.certain(node.subject), node.name.text
    scope.resolution.use(node.name, ("part", str(subject.type)))
    match subject.type:
        case ty.RecordType(fields=fields):
            known = [name for name, _ in fields]
            if word in known:
                scope.arguments(node, (), node.span)
                position = ir.Const(node.name.span, ty.INT, known.index(word))
                return ir.Apply(node.span, fields[position.value][1], ir.Op.FIELD, (subject, position))
        case ty.NamesType(name=table) if table in scope.names.columns:
            known = list(scope.names.columns[table])
            if word in known:
                column = scope.names.columns[table][word].get(node.span)
                row = fit(subject, column.parameters[0].type, f"`{node.subject.span.text}`")
                arguments = scope.arguments(node, column.parameters[1:], column.span)
                return ir.Call(node.span, column.body.type, column, (row, *arguments))
            if word == scope.names.name_columns.get(table):
                hint = (
                    f"Write `{node.subject.span.text}` for the row itself. In a table file, `named by` and one or more "
                    "columns after the file's name say what names the rows."
                )
                raise mistake(Code.UNKNOWN_NAME, f"`{word}` names the rows of `{table}`", node.name.span, hint)
        case ty.CollectionType() if word in ("size", "length", "count"):
            raise type_error(subject, "a record or a row of a table", f"Write `size({node.subject.span.text})`.")
        case _:
            raise type_error(subject, "a record or a row of a table", f"Only those have parts such as `.{word}`.")
    hint = suggest(word, known, f"It has {ticked(known)}." if known else "Add that column to the table.")
    raise mistake(Code.UNKNOWN_NAME, f"`{subject.type}` has no `{word}`", node.name.span, hint)


def _collection(scope: Scope, node: t.Collection, hint: ty.Type | None) -> ir.Expr:
    wanted = hint if isinstance(hint, ty.CollectionType) else None
    kind: ty.Kind = wanted.kind if wanted else "set" if node.braces else "list"
    item_hint = wanted.item if wanted else None
    if isinstance(node.items, t.Generator):
        clauses, inner = loops.clauses_of(scope, node.items)
        copies, body = parts.item(inner, node.items.body, item_hint)
        if copies:
            clauses, kind = (*clauses, parts.each_copy(copies)), parts.kind_with_copies(node, wanted)
        return ir.Fold(
            node.span, within_limits(ty.CollectionType(kind, body.type), node.span), "collect", clauses, body
        )
    counted = [parts.item(scope, item, item_hint) for item in node.items]
    if any(copies for copies, _ in counted):
        return parts.with_copies(node.span, parts.kind_with_copies(node, wanted), counted)
    items = [item for _, item in counted]
    type_ = within_limits(ty.CollectionType(kind, common_type(items)), node.span)
    if len(constants := [item.value for item in items if isinstance(item, ir.Const)]) == len(items):
        return ir.Const(node.span, type_, collect(constants, kind))
    return ir.Apply(node.span, type_, ir.Op.COLLECT, tuple(items))


def _in_phase(scope: Scope, node: t.InPhase) -> ir.Expr:
    if not scope.observing:
        hint = "Write the step inside that phase, or say `in phase` right after its name."
        raise mistake(Code.MISPLACED, "only a property or an example can ask where play stands", node.span, hint)
    target = node.target.name
    if target.text in scope.names.values and target.text not in (*scope.names.phases, *scope.names.waiting_places):
        hint = (
            "Say what is in it, as in `card in hand`. Quotes that begin a property are read as its sentence, "
            'so put brackets round such a condition: `("Old Mill" in hand)`.'
        )
        raise mistake(Code.UNKNOWN_NAME, f"there is no phase `{target.text}`", target.span, hint)
    if not node.target.arguments:
        tests = tuple(ir.InPhase(node.span, ty.BOOL, phase, ()) for phase in scope.names.where_play_stands(target))
        return ir.Logic(node.span, ty.BOOL, "or", tests) if tests[1:] else tests[0]
    phase = scope.names.phase(target)
    return ir.InPhase(node.span, ty.BOOL, phase, scope.arguments(node.target, phase.parameters, phase.span))

"""Typing a name that stands for a row of a table, or for one value in a list of names."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Code, RulesError, Span, listed, mistake, suggest, ticked
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.names import Lazy, Meaning
from verifier.model.scope import Scope
from verifier.syntax import tree as t
from verifier.syntax.spelling import as_word, in_rules


def find(scope: Scope, node: t.Name, hint: ty.Type | None) -> ir.Const | None:
    """The value of that name, in any of its spellings."""
    names = scope.names.spellings.find(node)
    expected = hint if isinstance(hint, ty.NamesType) else None
    fitting = [name for name in names if expected and (name in expected.positions or name in expected.namesakes)]
    if len(alike := fitting or names) > 1:
        message = f"`{in_rules(node.text)}` could be {ticked(map(in_rules, alike[:8]), 'or')}"
        raise mistake(Code.TYPE, message, node.span, "Write the one that is meant, exactly like that.")
    if expected and fitting:
        return _value(node.span, fitting[0], expected)
    if not names:
        return None
    types = owners(scope, names[0])
    if len(types) > 1:
        message = f"`{in_rules(node.text)}` belongs to {ticked(sorted(owner.name.text for owner in types))}"
        raise mistake(Code.TYPE, message, node.span, "Nothing here shows which is meant. Rename one of them.")
    owner = types[0].get(node.span)
    assert isinstance(owner, ty.NamesType)
    return _value(node.span, names[0], owner)


def owners(scope: Scope, name: str) -> list[Lazy[Meaning]]:
    """The types that have a value of this name. One that the author has listed hides a space or a direction."""
    types, boards = scope.names.members[name], scope.names.boards
    return [each for each in types if not (boards and boards.brings(each))] or types


def numbered_row(node: t.Number, type_: ty.NamesType) -> ir.Const:
    name = str(node.value)
    if name not in type_.positions and name not in type_.namesakes:
        raise mistake(Code.UNKNOWN_NAME, f"`{type_}` has no row {name}", node.span, "Add it to the table.")
    return _value(node.span, name, type_)


def _value(span: Span, name: str, type_: ty.NamesType) -> ir.Const:
    if name not in type_.positions:
        rows = [in_rules((type_.members + type_.dropped)[at]) for at in type_.namesakes[name]]
        hint = f"Say which is meant: {ticked(rows[:3], 'or')}. For any of them, write `in {{{', '.join(rows[:3])}}}`."
        raise mistake(Code.TYPE, f"{len(rows)} rows of `{type_}` are called `{in_rules(name)}`", span, hint)
    position = type_.positions[name]
    loose = position >= len(type_.members)
    return ir.Const(span, type_ if loose == type_.loose else replace(type_, loose=loose), position)


def unknown(scope: Scope, node: t.QuotedName) -> RulesError:
    if scope.names.outline.damaged:
        return RulesError()  # The row may stand in a declaration that could not be read.
    if node.text in scope.locals or node.text in scope.names.values:
        hint = f"Drop the quotes: `{node.text}`. They are for the names of rows, and for text that people read."
    else:
        fallback = "In an expression, quotes hold the name of a row, or one of a list of names."
        known = map(in_rules, scope.names.members)
        hint = in_another_column(scope, node) or suggest(in_rules(node.text), known, fallback)
    return mistake(Code.UNKNOWN_NAME, f"nothing is called `{node.span.text}`", node.span, hint)


def in_another_column(scope: Scope, node: t.Name) -> str | None:
    """A hint, if the name stands in a table file whose rows are named by another column."""
    for table in scope.names.outline.all(t.Table):
        for at, column in enumerate(table.columns if table.file else ()):
            texts = [cell.text for row in table.rows if isinstance(cell := row.cells[at], t.FileCell)]
            if at not in table.name_columns and sum(node.text in (text, as_word(text)) for text in texts) == 1:
                naming = listed(f"`{table.columns[each].name.text}`" for each in table.name_columns)
                return (
                    f"It stands in the column `{column.name.text}` of `{table.name.text}`, whose rows are named by "
                    f"{naming}. To name them by that column, add `named by {column.name.text}` after the file's name."
                )
    return None

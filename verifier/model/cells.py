"""The expression that a cell of a table stands for, given the names that the game declares."""

from __future__ import annotations

from verifier.model import builtins
from verifier.model.scope import Scope
from verifier.syntax import cells
from verifier.syntax import tree as t
from verifier.syntax.spelling import needs_quotes


def is_plain_formula(scope: Scope, cell: t.FileCell) -> bool:
    """Whether the cell reads as it would in a rules file, with every name spelt exactly as it is declared."""
    if needs_quotes(cell.text) and cell.text in scope.names.members:
        return False  # `Fire and Ice` is a row, whatever `Fire` and `Ice` are.
    return cell.formula is not None and not _other_names(scope, cell.formula)


def one_value(scope: Scope, cell: t.Cell) -> t.Expr | None:
    """A formula of known names, or a name as people write it. None for any other cell."""
    if isinstance(cell, t.Words):
        return t.QuotedName(cell.span, cell.text) if cell.text in scope.names.members else None
    if not isinstance(cell, t.FileCell):
        return cells.formula_of(cell)
    if is_plain_formula(scope, cell):
        return cell.formula
    if scope.names.spellings.find(name := t.QuotedName(cell.span, cell.text)):
        return name
    formula = cell.formula
    return formula if formula and all(map(scope.names.spellings.find, _other_names(scope, formula))) else None


def as_list(scope: Scope, cell: t.Cell, depth: int = 1, may_be_truth: bool = True) -> t.Collection | None:
    """`wood; clay` as `[wood, clay]`, if each item is a value. At a `depth` of 2, `1,2; 3,4` is a list of lists."""
    if not isinstance(cell, t.FileCell):
        return None
    whole = one_value(scope, cell)
    if isinstance(whole, t.QuotedName):
        return t.Collection(cell.span, False, (whole,))  # A name may have a comma in it.
    items = []
    for part in [cell] if depth > 1 and ";" not in cell.text else cells.items(cell, may_be_truth):
        item = as_list(scope, part, depth - 1, may_be_truth) if depth > 1 else one_value(scope, part)
        if item is None or (isinstance(item, t.Number) and _is_part_of_a_number(part)):
            return None
        items.append(item)
    return t.Collection(cell.span, False, tuple(items))


def _is_part_of_a_number(item: t.FileCell) -> bool:
    """`000` of `1,000`, or `2,0` of `2,0; 3,0`."""
    return "," in item.text or (len(item.text) > 1 and item.text.startswith("0"))


def _other_names(scope: Scope, formula: t.Expr) -> list[t.Name]:
    """Those in a formula that stand in quotes, or are not declared with that spelling."""
    if isinstance(formula, t.Number):
        return []
    parts = list(t.walk(formula))
    own = {p.name.text for p in parts if isinstance(p, t.Member | t.ForClause | t.LetIn | t.Binding | t.After)}
    known, built_in = (own, scope.locals, scope.names.values, scope.names.members), builtins.names_in(formula)

    def is_known(name: t.Name) -> bool:
        return not isinstance(name, t.QuotedName) and (name in built_in or any(name.text in space for space in known))

    return [part for part in parts if isinstance(part, t.Name) and not is_known(part)]

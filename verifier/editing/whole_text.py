"""Taking the type checker through all the text of a game, so that it resolves every name there.

By itself, it reads only the readings that are applied, and drops an expression at its first mistake. So it is run
again for the other readings, and is then handed, piece by piece, whatever it has not come to.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache

from verifier.errors import RulesError, Source
from verifier.interpreter.closures import constant
from verifier.model import build, cells, ir, sentences, sizes, statements, steps, views
from verifier.model import types as ty
from verifier.model.game import Game
from verifier.model.names import Evaluate
from verifier.model.outline import Entry, Outline, of_kinds, right_inside
from verifier.model.readings import Choices, Readings
from verifier.model.resolution import Resolution
from verifier.model.scope import Scope
from verifier.model.typeexprs import typed_parameter
from verifier.syntax import tree as t
from verifier.syntax.cells import formula_of
from verifier.syntax.parse import Parsed

_ROOT, _SIZE = Source("", ""), sizes.Size(sizes.DEFAULT, {})


def ignoring_mistakes() -> contextlib.suppress:
    return contextlib.suppress(RulesError, RecursionError)


class WholeTextCheck:
    """Call `build` if the game can be loaded at all, and then `finish`, once each."""

    def __init__(self, parsed: Parsed) -> None:
        self.resolution = Resolution(wanted=True)
        self._parsed = parsed
        self._checked: set[t.Node] = set()
        self._scopes: dict[t.Node, Scope] = {}
        players = Outline([Entry(node) for node in parsed.declarations if isinstance(node, t.Players)])
        self._base = build.declare(_ROOT, players, _SIZE, constant).scope
        """That of the game under its rulings, once it has been checked."""

    def build(self, root: Source, outline: Outline, size: sizes.Size, evaluate: Evaluate) -> Game:
        """Builds the game under its rulings, as the search for errors must anyway, and keeps what that resolves."""
        declared = build.declare(root, replace(outline, resolution=self.resolution), size, evaluate)
        self._base = declared.scope
        self._checked.update(piece for entry in outline.entries if not _at_a_size(entry) for piece in _pieces(entry))
        return build.finish(declared, size)

    def finish(self) -> Sequence[Entry]:
        """Resolves all the rest, and gives the declarations of the game and of all its readings."""
        readings = Readings(self._parsed, self.resolution)
        ruled = readings.outline(Choices())
        self._base = self._check(ruled)
        for choices in (*readings.covering(), Choices(as_written=True)):
            self._check(readings.outline(choices))
        self._check(replace(ruled, entries=ruled.every))
        for node in self._parsed.declarations:
            self._complete(replace(self._base, observing=True), node)
        self.resolution.wanted = False
        return ruled.every

    @property
    def lists_of_names(self) -> Iterable[t.NamesType]:
        return self._base.names.listed_types

    @property
    def names_of_boards(self) -> Mapping[tuple[str, str], tuple[t.Board, str]]:
        return self._base.names.boards.brought if self._base.names.boards else {}

    def scope_of(self, declaration: t.Node) -> Scope:
        """With the reading applied in which it is written."""
        return self._scopes.get(getattr(declaration, "name", declaration), self._base)

    def _check(self, outline: Outline) -> Scope:
        """Checks the declarations that are new, on top of the game under its rulings."""
        new = [entry for entry in outline.entries if not self._checked.issuperset(_pieces(entry))]
        self._checked.update(piece for entry in new for piece in _pieces(entry))
        # A property needs the step at which it is judged, and `in phase:` its phase.
        needed = {entry.node.at.name.text for entry in new if isinstance(entry.node, t.Property) and entry.node.at}
        needed |= {entry.node.name.text for entry in new if isinstance(entry.node, t.PhasePart)}
        others = [entry for entry in of_kinds(outline.entries, (t.Step, t.Phase)) if entry not in new] if needed else []
        new += [entry for entry in others if any(map(entry.answers_to, needed))]
        # A step in a body is checked with that body, and a rule for an event with the event.
        if any(entry.block or isinstance(entry.node, t.Property) or entry in outline.hooks() for entry in new):
            holders = (e for e in outline.entries if isinstance(e.node, t.Procedure) or e.block or any(right_inside(e)))
            new = list(dict.fromkeys((*new, *holders)))
        # Only the default size is built, and a requirement that fails would end the checking.
        entries = [entry for entry in new if not isinstance(entry.node, t.Require)]
        entries += [Entry(replace(example, size=None)) for example in map(_at_a_size, new) if example]
        scope = self._base
        with ignoring_mistakes():
            declared = build.declare(_ROOT, replace(outline, entries=entries), _SIZE, constant, self._base.names)
            scope = declared.scope
            self._scopes |= {entry.name_node or entry.node: scope for entry in new}
            build.finish(declared, _SIZE)
        return scope

    def _complete(self, scope: Scope, node: t.Node, is_expression: bool = False) -> Scope:
        """Checks what has not been reached in a node, in the scope of what stands before it.

        It gives the scope for what stands after it.
        """
        reached = self.resolution.scopes
        scope = reached.get(node) or self._scopes.get(node, scope)
        if node not in reached:
            with ignoring_mistakes():
                self._check_piece(scope, node, is_expression)
        if node in self.resolution.finished:
            return scope
        parts, inner = list(_parts(node)), scope
        match node:
            case t.Row():
                return scope
            case t.Table():
                self._complete_cells(scope, node)
            case t.RecordType():
                parts = parts[1::2]  # The others are the names of its fields.
            case t.Generator():
                parts = parts[1:] + parts[:1]
            case t.Step(each=t.Name() as name) | t.Audience(viewer=t.Name() as name) | t.View(row=t.Name() as name):
                type_ = None if isinstance(node, t.View) else scope.names.player
                inner = scope.having(self.resolution.locals.get(name) or scope.declare(name, type_))
            case t.Binder():
                self._complete(scope, *parts[1])
                parts, inner = parts[2:], scope.having(self._local(scope, node))
                scope = scope if parts else inner
        for part in parts:
            inner = self._complete(inner, *part)
        return scope

    def _check_piece(self, scope: Scope, node: t.Node, is_expression: bool) -> None:
        if isinstance(node, t.Statement):
            statements.block(scope, (node,))
        elif isinstance(node, t.Drawing):
            views.block(scope, (node,))
        elif not is_expression:
            return
        elif isinstance(node, t.Words):
            sentences.lenient(scope, node)
        elif type(node) is t.Name:
            if node not in self.resolution.uses:
                scope.find(node)
        elif isinstance(node, t.Expr) and self.resolution.scopes.keys().isdisjoint(t.walk(node)):
            scope.shown(node)

    def _local(self, scope: Scope, node: t.Binder) -> ir.Local:
        if node.name not in self.resolution.locals:
            with ignoring_mistakes():
                match node:
                    case t.Parameter(how=":"):
                        typed_parameter(scope, node)
                    case t.Parameter():
                        steps.parameter(scope, replace(node, how="in"))
                    case t.ForClause():
                        scope.loop(node)
                    case t.Binding(value=value) | t.After(start=value):
                        scope.declare(node.name, scope.infer(value).type)
        return self.resolution.locals.get(node.name) or scope.declare(node.name, None)

    def _complete_cells(self, scope: Scope, table: t.Table) -> None:
        """Every cell, even of a row that `where` drops, or of a column that the game does not use."""
        for name in (*table.named_by, *(column.name for column in table.column_types)):
            self.resolution.use(name, ("part", table.name.text))
        for at, column in enumerate(table.columns):
            inner = scope
            for parameter in column.parameters:
                inner = self._complete(inner, parameter)
            written = [row.cells[at] for row in table.rows if at < len(row.cells)]
            if table.name_columns == (at,):
                formulas = []
            elif column.parameters or not (table.file or any(isinstance(cell, t.Words) for cell in written)):
                formulas = list(map(formula_of, written))
            elif isinstance(type_ := self.column_type(table, column.name), ty.TextType):
                formulas = []  # A word in a column of text may happen to be spelt like a name.
            else:
                lists = type_ is not None and isinstance(ty.certain(type_), ty.CollectionType)
                formulas = [
                    cells.one_value(scope, cell) or (cells.as_list(scope, cell) if lists else None) or formula_of(cell)
                    for cell in written
                ]
            for formula in formulas:
                if formula and not isinstance(formula, t.Number):
                    self._complete(inner, formula, is_expression=True)

    def column_type(self, table: t.Table, name: t.Name) -> ty.Type | None:
        """A column that reads as text has the type of its values, if every cell can be read as one."""
        names, type_ = self.scope_of(table).names, None
        wanted, self.resolution.wanted = self.resolution.wanted, False
        with ignoring_mistakes():
            if column := names.columns.get(table.name.text, {}).get(name.text):
                function = column.get()
                type_ = function.body.type
                if by_use := names.read_by_use.get(function):
                    use = by_use(ir.Call(function.span, type_, function, ()), True)
                    type_ = type_ if _only_repeats_the_names(use, table.name.text) else use.type
        self.resolution.wanted = wanted
        return type_


def _only_repeats_the_names(use: ir.Expr, table: str) -> bool:
    """Such as a column of titles, with `Old Mill` in the row `old_mill`. It is meant as text."""
    if not (isinstance(use, ir.Call) and isinstance(body := use.function.body, ir.Pick) and str(body.type) == table):
        return False
    return all(isinstance(cell, ir.Const) and cell.value == row for row, cell in enumerate(body.cells))


def _at_a_size(entry: Entry) -> t.Example | None:
    return entry.node if isinstance(entry.node, t.Example) and entry.node.size else None


def _pieces(entry: Entry) -> list[t.Node]:
    """A declaration, and what readings have added to it. A copy that they have changed keeps its name's node."""
    node = entry.node
    extensions = node.extensions if isinstance(node, t.Step | t.Action) else ()
    narrowings = node.narrowings if isinstance(node, t.Step) else ()
    return [entry.name_node or node, *narrowings, *(line for extension in extensions for line in extension.body)]


def _parts(node: t.Node) -> Iterator[tuple[t.Node, bool]]:
    """The nodes right inside a node, each with whether it is an expression, a type or a sentence."""
    kind: type = type(node)
    for name, is_expression in _fields(kind):
        if isinstance(value := getattr(node, name), t.Notes):
            yield from ((words, True) for words in (*value.sentences, *value.labels))
        else:
            yield from ((part, is_expression) for part in _nodes(value))


def _nodes(value: object) -> list[t.Node]:
    if isinstance(value, tuple):
        return [node for item in value for node in _nodes(item)]
    return [value] if isinstance(value, t.Node) else []


@cache
def _fields(kind: type) -> list[tuple[str, bool]]:
    """The declared type of a field tells the name of a value from that of a phase, say."""
    return [(each.name, "Expr" in str(each.type) or "Sentence" in str(each.type)) for each in fields(kind)]

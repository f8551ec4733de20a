"""Builds the index of a game: goes through each declaration with the names that it can see."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from verifier.editing.catalogue import Catalogue, Written
from verifier.editing.inference import Inference
from verifier.editing.sight import Sight
from verifier.editing.symbols import BUILT_IN, FINDING, Index, Key, Space
from verifier.model import cells
from verifier.model import types as ty
from verifier.model.game import FindingKind
from verifier.model.scope import Scope
from verifier.model.typeexprs import named_type
from verifier.syntax import tree as t
from verifier.syntax.cells import formula_of
from verifier.syntax.parse import Parsed

_STEP = (t.Step,)
_PRINTED = (t.Action, t.Function, t.State, t.Setting, t.Table, t.TypeDef)
_NAMED = (t.Step, t.Phase, t.Property, *_PRINTED)


def index_of(parsed: Parsed) -> Index:
    index, types = Index(), Inference(parsed)
    catalogue = Catalogue(parsed.declarations, index, types)
    top = Sight(index, catalogue, types)
    # The arguments of phases are seen from steps, and the parameters of steps from elsewhere, in any order of writing.
    sights = {written: replace(top, under=written.under) for written in catalogue.written}
    for kinds in ((t.Phase, t.Action), _STEP):
        for written in catalogue.written:
            if isinstance(written.entry.node, kinds):
                sights[written] = _head(sights[written], written)
    for written, sight in sights.items():
        _declaration(sight, written)
    for under, reading in catalogue.readings:
        _reading(replace(top, under=under), reading)
    return index


def _head(sight: Sight, written: Written) -> Sight:
    node = written.entry.node
    if isinstance(node, t.Phase | t.Action):
        return sight.parameters(node.parameters, written.family)
    assert isinstance(node, t.Step)
    sight.in_phases(node.phases)
    sight = sight.sharing([sight.space("local", "phase", phase) for phase in _phases(sight, written)])
    if node.each:
        sight = sight.bind(node.each, node.each, _player, written.family)
    return sight.parameters(node.parameters, written.family, in_turn=True)


def _player(scope: Scope) -> ty.Type:
    return scope.names.player


def _phases(sight: Sight, step: Written) -> list[str]:
    node = step.entry.node
    if step.entry.home:
        return [step.entry.home]
    if isinstance(node, t.Step) and node.phases:
        return [name.text for name in node.phases]
    phases = (w for w in sight.catalogue.written if isinstance(w.entry.node, t.Phase))
    return [written.key[-1] for written in phases if written.under in (None, sight.under)]


def _inside(sight: Sight, targets: list[Written], phase: t.Name | None = None) -> Sight:
    """What the statements of a step or an action see."""
    for target in targets[:1]:
        if isinstance(target.entry.node, t.Step):
            phases = [phase.text] if phase else _phases(sight, target)
            sight = sight.sharing([sight.space("local", "phase", name) for name in phases])
        sight = sight.seeing(sight.space("local", *target.family))
    return sight


def _reference(sight: Sight, node: t.Reference, kinds: tuple[type, ...], home: str | None = None) -> list[Written]:
    if node.phase:
        sight.index.refer(node.phase, sight.space("phase"))
    found = sight.catalogue.find(node, kinds, home)
    keys = tuple(dict.fromkeys(written.key for written in found))
    offers = {} if found else sight.catalogue.offers(kinds, node.phase.text if node.phase else home)
    if not (found or node.phase or home):
        # What is being typed may be the first half of `phase.step`.
        offers = {**sight.space("phase"), **offers}
    sight.index.refer(node.name, {**offers, node.name.text: keys})
    return found


def _first_of(sight: Sight, node: t.Reference, *choices: tuple[type, ...]) -> None:
    """A reference that means something of the first kind that has its name."""
    fitting = (kinds for kinds in choices if sight.catalogue.find(node, kinds))
    _reference(sight, node, next(fitting, sum(choices, ())))


def _declaration(sight: Sight, written: Written) -> None:
    node, refer = written.entry.node, sight.index.refer
    match node:
        case t.Setting():
            sight.type(node.type)
            sight.visit((node.value, node.notes))
        case t.TypeDef():
            sight.type(node.type)
            sight.notes(node.notes)
        case t.Table():
            _table(sight, node)
        case t.State():
            sight.type(node.type)
            inner = sight.parameters(node.indexes)
            inner.visit((node.first, node.notes))
            if node.audience and node.audience.viewer:
                inner = inner.bind(node.audience.viewer, node.audience.viewer, _player)
            inner.visit(node.audience.who if node.audience else None)
        case t.Function():
            sight.type(node.type)
            sight.parameters(node.parameters).visit((node.body, node.notes))
        case t.Action() | t.Step():
            sight.visit((node.by, node.when, node.weight, node.seen_by) if isinstance(node, t.Step) else ())
            sight.notes(node.notes)
            sight.block(node.body)
        case t.Start():
            sight.call(node.target, sight.space("phase"))
            sight.notes(node.notes)
        case t.Phase():
            sight.call(node.then, sight.space("phase"))
            sight.notes(node.notes)
        case t.PhasePart():
            sight.in_phases([node.name]).notes(node.notes)
        case t.Overrides():
            winners, *_ = (_reference(sight, side, _STEP, written.entry.home) for side in (node.winner, *node.losers))
            _inside(sight, winners).notes(node.notes)
        case t.Property():
            place = _inside(sight, _reference(sight, node.at, _STEP), node.at.phase) if node.at else None
            own = sight.parameters(node.parameters, in_turn=True)
            (place or sight.in_phases(node.phases)).seeing(own.locals).visit((node.condition, node.notes))
        case t.Example():
            _example(sight, node)
        case t.Accept():
            refer(node.finding, {kind.value: ((FINDING, kind.value),) for kind in FindingKind})
            for site in node.sites:
                _first_of(sight, site, (t.Phase, t.Property), _STEP)
        case t.Size():
            settings = {"players": ((BUILT_IN, "players"),), **sight.catalogue.offers((t.Setting,), None)}
            for name, value in node.values:
                refer(name, settings)
                sight.visit(value)
            sight.notes(node.notes)
        case t.Question():
            sight.visit((node.text, node.notes))
            if node.ruling:
                refer(node.ruling.reading, sight.space("reading", node.name.text))
                sight.visit(node.ruling.reason)
        case t.View():
            if (table := node.table) and node.row:
                sight.type(table)
                sight = sight.bind(node.row, node.row, lambda scope: named_type(scope, table))
            sight.notes(node.notes)
            sight.block(node.body)
        case t.Book():
            _book(sight, (*node.chapters, *node.omitted, *node.summary))
        case t.Include() | t.Draft():
            pass
        case _:
            sight.visit(node)


def _table(sight: Sight, node: t.Table) -> None:
    parts = sight.space("part", node.name.text)
    plain = {column.name.text for column in node.columns if not column.parameters}
    sight.seeing({name: keys for name, keys in parts.items() if name in plain}).visit(node.where)
    sight.notes(node.notes)
    for name in (*node.named_by, *(column.name for column in node.column_types)):
        sight.index.refer(name, parts)
    for at, column in enumerate(node.columns):
        sight.type(column.type)
        inner = sight.parameters(column.parameters)
        if node.name_columns == (at,) or column.name.text not in parts:
            continue
        written = [row.cells[at] for row in node.rows if at < len(row.cells)]
        if column.parameters or not (node.file or any(isinstance(cell, t.Words) for cell in written)):
            inner.visit(tuple(map(formula_of, written)))
        # A word in a column of text may happen to be spelt like a name.
        elif not isinstance(type_ := sight.typed(parts[column.name.text])(), ty.TextType):
            as_lists = type_ is not None and isinstance(ty.certain(type_), ty.CollectionType)
            inner.visit(tuple(sight.types.ask(sight.under, partial(_value, cell, as_lists)) for cell in written))


def _value(cell: t.Cell, as_list: bool, scope: Scope) -> t.Expr | None:
    return cells.one_value(scope, cell) or (as_list and cells.as_list(scope, cell)) or formula_of(cell)


def _example(sight: Sight, node: t.Example) -> None:
    steps = sight.catalogue.offers(_STEP, None)
    if node.size:
        sight.index.refer(node.size, sight.space("size"))
    sight.notes(node.notes)
    for line in node.lines:
        match line:
            case t.Given():
                sight.block(line.statements)
            case t.Expect():
                sight.visit(line.condition)
            case t.Plays():
                for step in line.steps:
                    sight.call(step, _taking(sight, steps, step))
            case t.Illegal() | t.Allowed():
                sight.call(line.step, _taking(sight, steps, line.step))
                sight.visit((line.by, line.ways, line.out_of) if isinstance(line, t.Allowed) else line.by)


def _taking(sight: Sight, steps: Space, call: t.Apply) -> Space:
    """A play names a step of whichever phase it is in by then, so any with as many parameters may be meant."""

    def fits(key: Key) -> bool:
        nodes = (definition.node for definition in sight.index.defining((key,)))
        return any(isinstance(node, t.Step) and len(node.parameters) == len(call.arguments) for node in nodes)

    fitting = tuple(filter(fits, steps.get(call.name.text, ())))
    return {call.name.text: fitting} if fitting else steps


def _book(sight: Sight, items: tuple[t.Node, ...]) -> None:
    for item in items:
        match item:
            case t.Chapter():
                _book(sight, item.items)
            case t.Print():
                _book(sight, item.topics)
            case t.Topic(target=t.Reference() as reference):
                _first_of(sight, reference, (t.Phase,), _PRINTED, _STEP)
            case t.Topic(target=t.Name() as name):
                sight.index.refer(name, sight.space("question"))
            case t.Picture():
                sight.in_phases([item.phase]).notes(item.notes)
            case t.Prose():
                sight.notes(item.notes)


def _reading(sight: Sight, node: t.Reading) -> None:
    sight.notes(node.notes)
    for need in node.needs:
        sight.index.refer(need.question, sight.space("question"))
        sight.index.refer(need.reading, sight.space("reading", need.question.text))
    for change in node.changes:
        match change:
            case t.Replace():
                _reference(sight, change.target, (type(change.new),))
            case t.Remove():
                _reference(sight, change.target, _NAMED)
            case t.Narrow():
                _inside(sight, _reference(sight, change.target, _STEP)).visit((change.condition, change.notes))
            case t.Extend():
                inner = _inside(sight, _reference(sight, change.target, (t.Step, t.Action)))
                inner.notes(change.notes)
                inner.block(change.body)

"""What a file claims about its game: properties, examples and accepted findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verifier import limits
from verifier.errors import Code, RulesError, counted, mistake, ticked
from verifier.model import effects, game, ir, secrecy, sentences, statements, waiting
from verifier.model.names import distinct, one_of
from verifier.model.outline import of_kinds, unknown
from verifier.model.phases import Steps, is_in_a_body
from verifier.model.resolution import FINDINGS
from verifier.model.scope import Scope, in_common
from verifier.model.steps import parameter
from verifier.model.values import Value
from verifier.syntax import tree as t


def read_property(scope: Scope, node: t.Property, steps: Steps, audiences: Sequence[game.Audience]) -> game.Property:
    scope = replace(scope, observing=True)
    places = _places(scope, node, steps)
    lists = [_arguments(phase, step) for phase, step in places]
    common, every = in_common(lists), [local for each in lists for local in each]
    arguments_seen = {local.name: _standing_for(local, every) for local in every if local.name in common}
    scope.resolution.reach(node, scope.having(*arguments_seen.values()))
    locals_, cases = _cases(scope, node)
    for written in node.parameters:
        if written.name.text in arguments_seen:
            message = f"`{written.name.text}` is already an argument where this property is judged"
            raise mistake(Code.DUPLICATE, message, written.name.span, "Give this one another name.")
    inner = scope.having(*arguments_seen.values(), *locals_)
    if node.kind == "average" and node.at is None:
        hint = f"Name the step at which the amount is added: `average {node.name.text} at phase.step: ...`."
        raise mistake(Code.MISSING, "an `average` needs an `at`", node.name.span, hint)
    sight = _sight(inner, node, node.sees) if node.sees else None
    if sight:
        audience = next((each for each in audiences if each.variable is sight.secret.variable), None)
        if audience is None:
            raise RulesError()  # Its `seen by` has a mistake, which has been reported.
        condition = secrecy.sees(audience, sight.viewer, sight.secret.indexes)
    else:
        condition = inner.number(node.condition) if node.kind == "average" else inner.condition(node.condition)
    scope.names.code_sizes.check(condition, node.name.text, node.span)
    used = effects.locals_read(condition)
    seen = tuple(local for local in arguments_seen.values() if local in used)
    scopes = tuple(
        game.PropertyScope(
            phase, step, tuple({a.name: at for at, a in enumerate(arguments)}[local.name] for local in seen)
        )
        for (phase, step), arguments in zip(places, lists, strict=True)
    )
    kind, notes = game.PropertyKind(node.kind), sentences.notes(inner, node.notes)
    return game.Property(kind, node.name.text, node.span, locals_, cases, scopes, seen, condition, notes, sight)


def _sight(scope: Scope, node: t.Property, written: t.Expr) -> game.Sight:
    if node.kind != "never" or node.at:
        hint = f"Write `never {node.name.text}: player sees secret`. It can be narrowed with `in` and some phases."
        raise mistake(Code.MISPLACED, "`sees` belongs in a `never` that has no `at`", written.span, hint)
    viewer, secret = scope.expect(node.condition, scope.names.player, "what stands before `sees`"), scope.infer(written)
    if not (isinstance(secret, ir.Read) and secret.variable.secret):
        hint = "Name one place of a `secret`, such as `hand[p]`. Everyone sees a `state`."
        raise mistake(Code.TYPE, f"`{written.span.text}` is not a secret", written.span, hint)
    return game.Sight(viewer, secret)


def _standing_for(local: ir.Local, arguments: list[ir.Local]) -> ir.Local:
    """One local for all the arguments of its name, in several phases or steps."""
    return replace(
        local, declared_at=tuple(at for each in arguments if each.name == local.name for at in each.declared_at)
    )


def _cases(scope: Scope, node: t.Property) -> tuple[tuple[ir.Local, ...], tuple[tuple[Value, ...], ...]]:
    distinct([written.name for written in node.parameters])
    locals_: list[ir.Local] = []
    cases: list[tuple[Value, ...]] = [()]
    for written in node.parameters:
        if written.how == "from":
            raise mistake(Code.MISPLACED, "only `chance` can draw", written.span, "Give it a type, or write `in`.")
        found = parameter(scope.having(*locals_), written)
        longer = []
        for case in cases:
            source = found.source
            for local, value in zip(locals_, case, strict=True):
                source = ir.Let(source.span, source.type, local, ir.Const(source.span, local.type, value), source)
            longer += [(*case, value) for value in dict.fromkeys(scope.value_of(source))]
            if len(longer) > limits.PROPERTY_CASES:
                hint = f"At most {limits.PROPERTY_CASES:,} are allowed. Move a parameter into `all(...)` or `any(...)`."
                raise mistake(Code.LIMIT, f"`{node.name.text}` stands for too many properties", node.name.span, hint)
        locals_.append(found.local)
        cases = longer
    return tuple(locals_), tuple(cases)


def _places(scope: Scope, node: t.Property, steps: Steps) -> list[tuple[ir.PhaseHead, game.Step | None]]:
    if node.at is None:
        places = scope.names.all(node.phases, scope.names.where_play_stands)
        distinct(node.phases)
        return [(phase, None) for own in places for phase in own]
    entry = scope.names.outline.step(node.at)
    if entry is None:
        hint = "Move this property into a reading that has the step, or `remove` it with the step."
        raise mistake(Code.READING, f"there is no step `{node.at.text}` under these readings", node.at.span, hint)
    only_in = None if is_in_a_body(entry) else node.at.phase
    found = [step for step in steps.get(entry, []) if not only_in or step.phase.name == only_in.text]
    if not found:
        if only_in:
            scope.names.phase(only_in)
        if is_in_a_body(entry) and not scope.names.problems:
            hint = "Its row is not in the game at this size. Leave the property to the sizes that have it."
            raise mistake(Code.UNKNOWN_NAME, f"there is no step `{node.at.text}` here", node.at.span, hint)
        raise RulesError()
    return [(step.phase, step) for step in found]


def _arguments(phase: ir.PhaseHead, step: game.Step | None) -> list[ir.Local]:
    """The phase's, and then the step's. One that a property cannot see keeps its position, and has no name."""
    own = step.locals if step else []
    hidden = {local.name for local in own}
    hidden |= {local.name for local in phase.parameters[phase.within.shown :]} if phase.within else set()
    return [replace(local, name="") if local.name in hidden else local for local in phase.parameters] + own


def read_progress(scope: Scope, node: t.Progress) -> game.Progress:
    return game.Progress(node.span, tuple(map(replace(scope, observing=True).number, node.amounts)))


def read_named(scope: Scope, node: t.Apply, steps: Sequence[game.Step]) -> game.Named:
    """A step of a play. That it is not allowed, or not there under these readings, shows only in play."""
    name, count = node.name.text, len(node.arguments)
    outline = scope.names.outline
    namesakes = {entry: entry.node for entry in outline.named.get(name, ()) if isinstance(entry.node, t.Step)}
    # A play names a step of whichever phase it is in by then, so any with as many parameters may be meant.
    fitting = [entry for entry, step in namesakes.items() if len(step.parameters) == count]
    outline.cite(node.name, fitting or list(namesakes), (t.Step,))
    implied = [step for step in steps if step.implied and step.name == name]
    if not namesakes and not implied:
        known = sorted({step.name for step in steps if step.name.isidentifier()})
        raise scope.names.unknown(node.name, "step", known, f"The steps are {ticked(known[:12])}.")
    if not fitting and all(len(step.parameters) != count for step in implied):
        forms = [[each.name.text for each in step.parameters] for step in namesakes.values()]
        parameters = forms[0] if forms else [local.name for local in implied[0].locals]
        message = f"`{name}` takes {counted(len(parameters), 'argument')}, not {count}"
        form = f"{name}({', '.join(parameters)})" if parameters else name
        raise mistake(Code.TYPE, message, node.span, f"Write `{form}`.")
    arguments: dict[game.Step, tuple[ir.Expr, ...]] = {}
    errors = []
    for step in steps:
        if step.name == name and len(step.parameters) == count and not any(p.local.broken for p in step.parameters):
            try:
                pairs = zip(node.arguments, step.parameters, strict=True)
                arguments[step] = tuple(scope.of_same_kind(argument, p.local.type) for argument, p in pairs)
            except RulesError as error:
                errors.append(error)
    if errors and not arguments:
        raise errors[0]
    return game.Named(node.span, name, arguments)


def read_example(scope: Scope, node: t.Example, steps: Sequence[game.Step]) -> game.Example:
    scope = replace(scope, observing=True)
    givens: list[ir.Block] = []
    lines: list[game.Play | game.Expect | game.Illegal | game.Allowed] = []
    for line in node.lines:
        with scope.names.attempt():
            match line:
                case t.Given() if lines:
                    hint = "Move it above the first `play`, `expect`, `allowed` or `illegal`."
                    raise mistake(Code.MISPLACED, "`given` comes first in an example", line.span, hint)
                case t.Given():
                    # Where play stands is one of the givens, so it need not come last.
                    goes = tuple(statement for statement in line.statements if isinstance(statement, t.Go))
                    changes = tuple(statement for statement in line.statements if statement not in goes)
                    givens.append(_given(scope, changes + goes))
                case t.Plays():
                    lines.append(game.Play(tuple(scope.names.all(line.steps, partial(read_named, scope, steps=steps)))))
                case t.Expect():
                    lines.append(game.Expect(scope.condition(line.condition)))
                case t.Illegal():
                    step = read_named(scope, line.step, steps)
                    lines.append(game.Illegal(step, scope.mover(line.by) if line.by else None))
                case t.Allowed():
                    lines.append(_allowed(scope, line, steps))
    if all(isinstance(line, t.Given) for line in node.lines):
        hint = "Add a `play`, `expect`, `allowed` or `illegal`."
        raise mistake(Code.MISSING, "this example checks nothing", node.span, hint)
    notes, route = (
        sentences.notes(scope, node.notes),
        scope.names.each(node.route, partial(read_named, scope, steps=steps)),
    )
    return game.Example(node.title.text, node.span, tuple(givens), tuple(lines), notes, tuple(route))


def _given(scope: Scope, nodes: tuple[t.Statement, ...]) -> ir.Block:
    found = statements.body(scope, nodes)
    for line in (line for line in found if waiting.is_pending(line)):
        hint = "Set the state that it would lead to, or get there by `play`."
        raise mistake(Code.MISPLACED, f"`{line.span.text}` cannot stand in a `given`, as it can wait", line.span, hint)
    return found


def _allowed(scope: Scope, node: t.Allowed, steps: Sequence[game.Step]) -> game.Allowed:
    if node.by and node.ways:
        hint = "Keep `by` for a move, or `with chance` for an outcome of chance."
        raise mistake(Code.MISPLACED, "a step is made by a player or by chance, never both", node.span, hint)
    step = read_named(scope, node.step, steps)
    chance = (scope.number(node.ways), scope.number(node.out_of)) if node.ways and node.out_of else None
    return game.Allowed(step, scope.mover(node.by) if node.by else None, chance)


def read_accept(scope: Scope, node: t.Accept) -> game.Accept:
    scope.resolution.use(node.finding, FINDINGS)
    sites = frozenset(scope.names.all(node.sites, partial(_site, scope)))
    kind = game.FindingKind(one_of(node.finding, list(game.FindingKind), "finding"))
    if kind is game.FindingKind.TRAP and (step := next((r for r in node.sites if r.phase), None)):
        hint = "Name the phases in which play is caught: one finding stands for all the traps there."
        raise mistake(Code.MISPLACED, "a trap cannot be accepted by a step", step.span, hint)
    return game.Accept(kind, node.span, sites, node.reason.text)


def _site(scope: Scope, reference: t.Reference) -> str:
    outline = scope.names.outline
    if reference.text == "start" and any(node.target is None for node in outline.all(t.Start)):
        return reference.text
    if not reference.phase:
        found = outline.cited(reference, (t.Phase, t.Procedure, t.Property, t.Question), (t.Step,))
        if not found:
            named = of_kinds(outline.every, (t.Phase, t.Property, t.Question, t.Step))
            raise unknown(reference, "phase or step", named, outline.damaged)
        if not isinstance(found[0].node, t.Step):
            return reference.text
    entry = outline.step(reference)
    if entry is None:
        return reference.text
    return f"{reference.phase.text}.{entry.name}" if reference.phase else entry.label

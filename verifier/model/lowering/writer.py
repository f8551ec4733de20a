"""From the graph to phases, steps and actions.

Each place where a body waits becomes a phase, whose arguments are the locals that are still needed. Those that not
everyone may see are kept in secret states instead. Between two such places, the statements run as one step. Code that
several ways lead to becomes an action, and a loop that can go round without waiting goes through a rule.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from verifier.errors import Span
from verifier.model import ir, secrecy
from verifier.model import types as ty
from verifier.model.game import Phase, Procedure, Step, StepKind
from verifier.model.lowering.events import Order
from verifier.model.lowering.graph import Act, Fork, Owner, Point, Waiting, is_a_stop, unnamed_rule
from verifier.model.lowering.keeping import Keeping
from verifier.model.lowering.liveness import Liveness
from verifier.model.names import Names
from verifier.model.scope import fit
from verifier.model.snippets import Snippets, free_locals, rewritten

T = TypeVar("T")
Values = Mapping[ir.Local, ir.Expr]
"""For each local of the graph, the code that gives its present value: a local of the step, a constant or a state."""

_MOST_PARTS = 3_000
"""Z3 writes an action out for every way that leads to it. A larger one goes through a rule, and is written out once."""


class Labels:
    """Two steps that are written in two places get two labels, so that each can be found `unused`."""

    def __init__(self, phases: Sequence[Phase], procedures: Sequence[Procedure], waits: Sequence[Waiting]) -> None:
        self._hooks = {hook.rule.span for procedure in procedures for hook in procedure.hooks}
        self._places: defaultdict[str, dict[Span, int]] = defaultdict(dict)
        for step in (step for phase in phases for step in phase.steps):
            self._places[step.label][step.span] = 1
        inner = [(point.owner, step) for point in waits for step in point.steps if not step.implied]
        for owner, step in sorted(inner, key=lambda pair: (pair[0].name, pair[1].span.start)):
            self.of(owner, step)

    def of(self, owner: Owner, step: Step) -> str:
        label = step.name if step.span in self._hooks and not step.implied else f"{owner.home}.{step.name}"
        number = self._places[label].setdefault(step.span, len(self._places[label]) + 1)
        return label if number == 1 else f"{label} ({number})"


class Writer:
    def __init__(
        self, names: Names, keeping: Keeping, liveness: Liveness, order: Order, labels: Labels, first_number: int
    ) -> None:
        self._names, self._keeping, self._liveness, self._order, self._labels = names, keeping, liveness, order, labels
        self._first_number = first_number
        self._heads: list[ir.PhaseHead] = []
        self._namesakes = Counter[str]()
        self._of_waits: dict[Point, ir.PhaseHead] = {}
        self._pauses: dict[Point, ir.PhaseHead] = {}
        self._joins: set[Point] = set()
        self._actions: dict[Point, ir.Action] = {}
        self._large: set[Point] = set()

    def prepare(self, entries: Sequence[Point], waits: Sequence[Waiting]) -> None:
        """Makes the phases' heads, and an action for each point that several ways lead to."""
        for wait in waits:
            kept = self._public(wait)
            shown = None if _is_unnamed(wait) else sum(local in wait.owner.parameters for local in kept)
            hidden = (self._keeping.hideaway(local, wait.owner.name, wait.span) for local in self._hidden(wait))
            self._of_waits[wait] = self._head(wait, kept, shown, tuple(each.value for each in hidden))
        starts = [*entries, *(later for point in waits for later in point.after)]
        points = list(_latest_first(starts))
        ways = Counter([*starts, *(later for point in points for later in point.after)])
        self._joins = {point for point in points if ways[point] > 1 and point.after}
        for point in (point for point in points if point in self._joins):
            parameters, values = self._parameters(self._liveness.at(point), point.span)
            body = self._from(point, values)
            action = ir.Action(point.owner.name, point.span, parameters, body, True, ir.Notes())
            if self._names.code_sizes.add(action).parts > _MOST_PARTS:
                self._large.add(point)
            self._actions[point] = action

    def root(self, step: Step, entry: Point, written: ir.Block) -> Step:
        """A step of the author's phases, or `start:`, up to its first wait."""
        code = Snippets(step.span)
        values = self._no_forks_yet(code) | {local: code.get(local) for local in (*step.phase.parameters, *step.locals)}
        return self._checked(replace(step, body=self._onward(entry, values), written=written))

    def phases(self, waits: Sequence[Waiting]) -> list[Phase]:
        """Call it last."""
        found = [self._phase(point) for point in waits]
        for point, head in self._pauses.items():
            do = ir.Do(point.span, self._actions[point], tuple(map(Snippets(point.span).get, head.parameters)))
            rule = unnamed_rule(point.span, (do,))
            rule = self._checked(replace(rule, phase=head, label=self._labels.of(point.owner, rule)))
            found.append(Phase(head, (rule,), (), None, ir.Notes()))
        return found

    # ---- Phases

    def _public(self, point: Point) -> list[ir.Local]:
        """The arguments of the phase for a wait: first those of its owner."""
        viewers = self._liveness.viewers
        hidden = {*viewers, *viewers.values(), *self._liveness.unseen(point)}
        live = [local for local in self._liveness.at(point) if local not in hidden]
        return list(dict.fromkeys([*(local for local in point.owner.parameters if local in live), *live]))

    def _hidden(self, point: Point) -> list[ir.Local]:
        return [local for local in self._liveness.at(point) if local in self._liveness.viewers]

    def _parameters(self, kept: Sequence[ir.Local], span: Span) -> tuple[tuple[ir.Local, ...], dict[ir.Local, ir.Expr]]:
        """A new local for each of these, with a bounded type and a name of its own."""
        taken: set[str] = set()
        parameters = []
        for local in kept:
            names = (local.name, *(f"{local.name}_{n}" for n in range(2, len(kept) + 2)))
            taken.add(name := next(name for name in names if name not in taken))
            parameters.append(ir.Local(name, self._keeping.type_of(local), local.declared_at))
        return tuple(parameters), dict(zip(kept, map(Snippets(span).get, parameters), strict=True))

    def _head(
        self, point: Point, kept: Sequence[ir.Local], shown: int | None = None, hidden: tuple[ir.Variable, ...] = ()
    ) -> ir.PhaseHead:
        name = point.owner.name
        self._namesakes[name] += 1
        parameters, _ = self._parameters(kept, point.span)
        pairs = () if is_a_stop(point) else zip(kept, parameters, strict=True)
        unseen = tuple(parameter for local, parameter in pairs if local in self._liveness.viewers or local.is_memory)
        within = ir.Within(point.owner.home, self._namesakes[name], shown, hidden, unseen)
        self._heads.append(ir.PhaseHead(name, point.span, self._first_number + len(self._heads), parameters, within))
        return self._heads[-1]

    def _phase(self, point: Waiting) -> Phase:
        head, code = self._of_waits[point], Snippets(point.span)
        public: Values = dict(zip(self._public(point), map(code.get, head.parameters), strict=True))
        in_hiding: dict[ir.Local, ir.Expr] = {}
        clearing: list[ir.Statement] = []
        for local in self._hidden(point):
            value, seen = self._keeping.hideaway(local, point.owner.name, point.span)
            viewer = ir.Local("viewer", self._names.player)
            viewers = code.those("set", viewer, code.everyone(self._names.player), code.read(seen, code.get(viewer)))
            in_hiding |= {
                local: fit(code.read(value), self._keeping.type_of(local)),
                self._liveness.viewers[local]: viewers,
            }
            clearing += [ir.Reset(point.span, variable, ()) for variable in (value, seen)]
        for local in self._liveness.unseen(point):
            memory = self._keeping.memory(local, point.owner.name, point.span)
            in_hiding[local] = code.read(memory)
            clearing.append(ir.Reset(point.span, memory, ()))

        steps: dict[Step, Step] = {}
        for at, step in enumerate(point.steps):
            own = {local: replace(local) for local in step.locals}
            visible = {**public, **{local: code.get(copy) for local, copy in own.items()}}
            values: Values = {**self._no_forks_yet(code), **in_hiding, **visible}
            new = _with(replace(step, notes=ir.Notes(), body=step.body if step.each else ()), values, own)
            if not step.each:
                taken = {local: value for local, value in in_hiding.items() if local not in own}
                binds, values = self._assigned(taken, values, point.after[at])
                new = replace(new, body=(*binds, *clearing, *self._onward(point.after[at], values)))
            label = self._labels.of(point.owner, step)
            steps[step] = self._checked(replace(new, phase=head, label=label, notes=_with(step.notes, visible)))
        then = (
            self._go(point.after[0], self._of_waits[point.after[0]], self._public(point.after[0]), public)
            if point.is_simultaneous
            else None
        )
        overrides = tuple((steps[a], steps[b]) for a in steps for b in steps if (a.span, b.span) in self._order)
        by_name = tuple(sorted(steps.values(), key=lambda step: step.name))
        return Phase(head, by_name, overrides, then, _with(point.notes, public))

    def _no_forks_yet(self, code: Snippets) -> dict[ir.Local, ir.Expr]:
        return dict.fromkeys(self._liveness.witnesses.values(), code.everyone(self._names.player))

    def _checked(self, step: Step) -> Step:
        with self._names.attempt():
            self._names.code_sizes.check((step.head, step.seen_by, step.body), step.name, step.span)
            secrecy.check_nothing_shows(step, ())
        return step

    # ---- Statements

    def _onward(self, point: Point, values: Values) -> ir.Block:
        """What is done from a point on, until play waits or has left."""
        if isinstance(point, Waiting):
            go = self._go(point, self._of_waits[point], self._public(point), values)
            return (*self._hiding(point, values), go)
        if point not in self._joins:
            return self._from(point, values)
        live = self._liveness.at(point)
        if point in self._actions and point not in self._large:
            action = self._actions[point]
            return (ir.Do(point.span, action, _passed(live, action.parameters, values)),)
        # Actions are made latest first, so one that is not there yet is the top of a loop that this point is in.
        if point not in self._pauses:
            self._pauses[point] = self._head(point, live)
        return (self._go(point, self._pauses[point], live, values),)

    def _from(self, point: Point, values: Values) -> ir.Block:
        done: list[ir.Statement] = []
        while True:
            if isinstance(point, Fork):
                assert point.condition
                condition = _with(point.condition, values)
                binds, values = self._changed(point, values) if point in self._liveness.changes else ([], values)
                then, otherwise = (self._onward(later, values) for later in point.after)
                return (*done, *binds, ir.Branch(point.span, condition, then, otherwise))
            if isinstance(point, Act):
                done += _with(point.statements, values)
                if not point.after:
                    return tuple(done)
            else:
                binds, values = self._changed(point, values)
                done += binds
            point = point.after[0]
            if isinstance(point, Waiting) or point in self._joins:
                return (*done, *self._onward(point, values))

    def _changed(self, point: Point, values: Values) -> tuple[list[ir.Statement], Values]:
        change, is_needed = self._liveness.changes[point], self._liveness.is_needed
        needed = {
            local: value
            for local, value in change.only_if_needed.items()
            if any(is_needed(local, later) for later in point.after)
        }
        return self._assigned(
            {local: _with(value, values) for local, value in (change.values | needed).items()}, values
        )

    def _assigned(
        self, new: Values, values: Values, only_for: Point | None = None
    ) -> tuple[list[ir.Statement], Values]:
        """Each value gets a local of its own, so that none ever changes."""
        binds: list[ir.Statement] = []
        now = dict(values)
        for local, value in new.items():
            if only_for and not self._liveness.is_needed(local, only_for):
                continue
            if isinstance(value, ir.Get | ir.Const):
                now[local] = value
            else:
                own = ir.Local(local.name, value.type)
                binds.append(ir.Bind(value.span, own, value))
                now[local] = Snippets(value.span).get(own)
        return binds, now

    def _hiding(self, point: Waiting, values: Values) -> Iterator[ir.Statement]:
        code, player = Snippets(point.span), self._names.player
        for local in self._hidden(point):
            value, seen = self._keeping.hideaway(local, point.owner.name, point.span)
            viewer = ir.Local("viewer", player)
            yield ir.Store(point.span, code.read(value), _fitted(values[local], value.type, local), None)
            telling = ir.Store(point.span, code.read(seen, code.get(viewer)), code.truth(True), None)
            yield ir.Loop(point.span, viewer, values[self._liveness.viewers[local]], (telling,))
        for local in self._liveness.unseen(point):
            memory = self._keeping.memory(local, point.owner.name, point.span)
            yield ir.Store(point.span, code.read(memory), _fitted(values[local], memory.type, local), None)

    def _go(self, point: Point, head: ir.PhaseHead, kept: Sequence[ir.Local], values: Values) -> ir.Go:
        return ir.Go(point.span, ir.Target(point.span, head, _passed(kept, head.parameters, values)), None, keeps=True)


def _is_unnamed(point: Waiting) -> bool:
    """Whether it holds only a rule that play passes through."""
    return all(step.implied and step.kind is StepKind.RULE and not step.parameters for step in point.steps) and bool(
        point.steps
    )


def _passed(kept: Sequence[ir.Local], parameters: Sequence[ir.Local], values: Values) -> tuple[ir.Expr, ...]:
    return tuple(_fitted(values[local], to.type, local) for local, to in zip(kept, parameters, strict=True))


def _fitted(value: ir.Expr, type_: ty.Type, local: ir.Local) -> ir.Expr:
    return fit(value, type_, f"`{local.name}`")


def _with(code: T, values: Values, copies: Mapping[ir.Local, ir.Local] | None = None) -> T:
    """Some code of the graph, with the values that its locals have here."""
    own = copies or {}
    free = values if own or isinstance(code, Step | ir.Notes) else free_locals(code)

    def value_of(use: ir.Get) -> ir.Expr:
        return replace(values[use.local], span=use.span) if use.local in free and use.local in values else use

    return rewritten(code, value_of, lambda local: own.get(local, local))


def _latest_first(starts: Iterable[Point]) -> Iterator[Point]:
    """The points up to the next waits, each after all that it leads to, but for those that lead back to it."""
    seen: set[Point] = set()
    path: list[tuple[Point | None, Iterator[Point]]] = [(None, iter(starts))]
    while path:
        point, rest = path[-1]
        later = next((each for each in rest if each not in seen and not isinstance(each, Waiting)), None)
        if later:
            seen.add(later)
            path.append((later, iter(later.after)))
        else:
            path.pop()
            if point:
                yield point

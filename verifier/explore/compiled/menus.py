"""C for which steps apply: in full for a menu, and in brief for running through rules."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from verifier.core.program import Step
from verifier.core.terms import Op, T, Term, depending, inside
from verifier.explore.compiled.function import Function
from verifier.explore.compiled.plan import Item, Plan
from verifier.explore.compiled.spelling import bits
from verifier.model.game import StepKind

_WRITTEN_OUT = 600
DUTIES = (StepKind.RULE, StepKind.MUST_MOVE)


class _Head(NamedTuple):
    fails: T
    fault: T
    holds: T
    offered: T
    player: T
    weight: T
    code: T


def _meet(a: Step, b: Step) -> bool:
    return a.seat == b.seat or not a.seat or not b.seat


def overrides(item: Item, items: Sequence[Item]) -> int:
    """The steps that are dropped wherever this one holds."""
    ours, pairs = item.step, set(item.phase.source.overrides)
    return sum(
        o.bit for o in items if ours and o.step and (ours.source, o.step.source) in pairs and _meet(ours, o.step)
    )


def silences(item: Item, items: Sequence[Item]) -> int:
    """The steps that are dropped wherever this one is left."""
    ours = item.step
    if not ours or ours.source.otherwise:
        return 0
    return sum(other.bit for other in items if other.step and other.step.source.otherwise and _meet(ours, other.step))


def _instances(plan: Plan, function: Function, step: Step) -> Iterator[_Head]:
    """The caller writes what is to be done for each. That may be once, inside loops."""
    weight = step.weight if step.source.kind is StepKind.CHANCE else 1
    roots = (*plan.fault(step.head_faults), step.holds, step.offered, step.player, weight, plan.code(step))
    head = _Head._make(plan.tidy(roots))
    if rows := plan.instances(step, head, _WRITTEN_OUT):
        yield from (row for row in map(_Head._make, rows) if row.fails != 0 or row.holds != 0)
        return
    counters = [parameter.index for parameter in step.parameters if isinstance(parameter.index, Term)]
    needed = sorted(_necessary(plan.terms.or_(head.holds, head.fails)), key=lambda term: term.number)
    with contextlib.ExitStack() as blocks:
        for at, counter in enumerate(counters):
            later = {*counters[at:], *depending(inside(needed), counters[at:])}
            if known := [term for term in needed if term not in later]:
                blocks.enter_context(function.block("if ({0})", plan.terms.all(known)))
            needed = [term for term in needed if term in later]
            blocks.enter_context(function.loop(counter))
        yield head


def _necessary(condition: T) -> frozenset[Term]:
    """Conditions that hold wherever this one does."""

    @cache
    def parts(term: T) -> frozenset[Term]:
        if isinstance(term, int):
            return frozenset()
        join: Callable[..., frozenset[Term]] = frozenset.union if term.op is Op.AND else frozenset.intersection
        return join(*map(parts, term.args)) if term.op in (Op.AND, Op.OR) else frozenset([term])

    return parts(condition)


def is_even(step: Step) -> bool:
    return not any(term.op is Op.PARAMETER for term in inside([step.player, step.weight]))


def offers_function(plan: Plan, number: int) -> str:
    function = plan.function(f"static void offers{number}(const Word *s, Offers *o, int is_position)")
    items = plan.by_phase[number]
    function.line("Instance *next = o->instances; Steps holding = 0, offering = 0;")
    for item in items:
        # In a position, a rule is left only beside a `must move`. One that is dropped can still override.
        beside = any(other.kind is StepKind.MUST_MOVE for other in items)
        idle = item.kind is StepKind.RULE and not beside and not overrides(item, items)
        if item.step:
            with function.block("if (!is_position)" if idle else ""):
                _offer(plan, function, item, item.step)
    function.line("o->count = next - o->instances; o->holding = holding; o->offering = offering;")
    return function.text()


def _offer(plan: Plan, function: Function, item: Item, step: Step) -> None:
    function.line("Instance *before = next;")
    for head in _instances(plan, function, step):
        if head.fails != 0:
            with function.block("if (!is_position)"), function.block("if (SELDOM({0}))", head.fails):
                function.line(f"note_fault(o, {item.place}, {{0}});", head.fault)
        if overrides(item, plan.by_phase[item.phase.source.head.number]):
            function.line(f"holding |= (Steps){{0}} << {item.place};", head.holds)
        if head.offered != 0:
            text = f"*next = (Instance){{{{{{0}}, {item.number}, {{1}}, {{2}}}}}}; next += {{3}};"
            function.line(text, head.code, head.player, head.weight, head.offered)
    function.line(f"offering |= (Steps)(next != before) << {item.place};")


def hasten_function(plan: Plan, number: int, watched: Collection[int]) -> str:
    """Lets the one rule happen that applies here. Moves are looked at only as far as they bear on that."""
    function, items = plan.function(f"static int hasten{number}(Word *s, Watcher *w)"), plan.by_phase[number]
    rules = [item for item in items if item.kind is StepKind.RULE and (not item.step or item.step.offered != 0)]
    then = next((item for item in items if not item.step), None)

    def look_at(item: Item) -> None:
        assert item.step
        if item in rules:
            function.line(f"uint32_t count{item.place} = 0, code{item.place} = 0;")
        for head in _instances(plan, function, item.step):
            if head.fails != 0:
                function.line("if (SELDOM({0})) return IN_DOUBT;", head.fails)
            if rules and overrides(item, items):
                function.line(f"holding |= (Steps){{0}} << {item.place};", head.holds)
            if rules:
                function.line(f"left |= (Steps){{0}} << {item.place};", head.offered)
            if item in rules:
                function.line(
                    f"count{item.place} += {{0}}; code{item.place} += {{0}} * {{1}};", head.offered, head.code
                )

    function.line("Steps holding = 0, left = 0;")
    first = [item for item in items if item.step and (item.kind is StepKind.RULE or item.step.head_faults)]
    for item in first:
        look_at(item)
    if not then:
        function.line(f"if (!(left & {bits(sum(rule.bit for rule in rules))})) return AT_REST;")
    for item in items if rules else ():
        bears = then or item.kind in DUTIES or overrides(item, items) or silences(item, items)
        if item.step and item not in first and bears:
            look_at(item)
    if rules:
        _take_rule(function, items, rules, watched)
    function.line("return AT_REST;")
    return function.text()


def _take_rule(function: Function, items: Sequence[Item], rules: Sequence[Item], watched: Collection[int]) -> None:
    for flags, dropped_by in (("holding", overrides), ("left", silences)):
        for item in items:
            if dropped := dropped_by(item, items):
                function.line(f"left &= ~(-({flags} >> {item.place} & 1) & {bits(dropped)});")
    duties = bits(sum(item.bit for item in items if item.kind in DUTIES))
    for rule in rules:
        number, code = rule.number, f"code{rule.place}" if rule.step else "0"
        alone = f"(left & {duties}) == {bits(rule.bit)} && count{rule.place} == 1" if rule.step else "!left"
        with function.block(f"if ({alone})"):
            function.line(f"if (SELDOM(!w->met[{number}])) w->tell(w, MET_STEP, {number}, 0, 0);")
            if number in watched:
                function.line(f"watch_step{number}(s, {code}, w);")
            function.line(f"return apply{number}(s, s, {code}) ? IN_DOUBT : WENT_ON;")
    function.line(f"if (left & {bits(sum(rule.bit for rule in rules))}) return IN_DOUBT;")

"""What doing an event comes to: one replacement, or else its body with the rules before and after it."""

from __future__ import annotations

import graphlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from verifier.errors import Span
from verifier.model import effects, ir, waiting
from verifier.model import types as ty
from verifier.model.choices import only_if
from verifier.model.game import Procedure, Step, StepKind
from verifier.model.snippets import Snippets, renamed

Order = dict[tuple[Span, Span], bool]
"""Pairs of steps in bodies or for events, by their spans. The first overrides the second or, if True, precedes it."""


class EventExpansion:
    def __init__(self, event: Procedure, order: Order, bounded: Callable[[ir.Local], ty.Type]) -> None:
        self._event, self._order, self._bounded = event, order, bounded
        self._code = Snippets(event.head.span)

    def around(self, body: ir.Statement, without: Collection[Span]) -> ir.Block:
        """`without` are the replacements that are under way."""
        before, after, instead = (
            [hook.rule for hook in self._event.hooks if hook.time == time and hook.rule.span not in without]
            for time in ("before", "after", "instead of")
        )
        usual = (*self._each_once(before), body, *self._each_once(after))
        if not instead:
            return usual
        rules = [
            replace(self._unless_overridden(rule, instead), body=(waiting.Hooked(rule.span, rule, True, rule.body),))
            for rule in instead
        ]
        return (self._code.branch(self._any_applies(rules), self._one_of(rules), usual),)

    def _each_once(self, rules: Sequence[Step]) -> ir.Block:
        """Each rule has a local for its instances that have happened."""
        if not rules:
            return ()
        done = {rule: self._memory(rule) for rule in rules}
        limited = [self._once(rule, done) for rule in rules]
        binds = (
            ir.Bind(rule.span, local, Snippets(rule.span).const(() if rule.parameters else False, local.type))
            for rule, local in done.items()
        )
        return (*binds, waiting.While(self._code.span, self._any_applies(limited), self._one_of(limited)))

    def _memory(self, rule: Step) -> ir.Local:
        """A player who orders the rules sees it, so hidden arguments make it a hidden local like any other."""
        is_memory = not (self._event.ordered_by and rule.seen_by and rule.parameters)
        return ir.Local(f"{rule.name}_done", memory_type(rule, self._bounded), is_memory=is_memory)

    def _once(self, rule: Step, done: dict[Step, ir.Local]) -> Step:
        code, memory = Snippets(rule.span), done[rule]
        has_happened, noted = remembering(rule, code.get(memory), self._bounded)
        overruled = [
            code.size_is(ir.Op.MORE, code.get(done[other]), 0) if other.parameters else code.get(done[other])
            for other in self._overriding(rule, done)
        ]
        when = code.all_of((*map(code.negation, (has_happened, *overruled)), self._unless_overridden(rule, done).when))
        body = (waiting.Change(rule.span, memory, noted), waiting.Hooked(rule.span, rule, False, rule.body))
        may_happen = code.all_of(map(code.negation, overruled))
        parameters = tuple(only_if(may_happen, each) for each in rule.parameters) if overruled else rule.parameters
        return replace(rule, parameters=parameters, when=when, body=body)

    def _overriding(self, rule: Step, rules: Collection[Step]) -> list[Step]:
        return [other for other in rules if self._order.get((other.span, rule.span)) is False]

    def _unless_overridden(self, rule: Step, rules: Collection[Step]) -> Step:
        """One that is overridden precedes nothing, so its `when` must be false. As in a phase, it still overrides."""
        code, above = Snippets(rule.span), self._overriding(rule, rules)
        return replace(rule, when=_unless(code, above, rule.when)) if above else rule

    def _one_of(self, rules: Sequence[Step]) -> ir.Block:
        code, chooser = self._code, self._event.ordered_by
        by_itself = waiting.wait(code.span, rules)
        if chooser is None:
            return (by_itself,)
        count: ir.Expr = code.const(0)
        for rule in rules:
            above = [other for other in rules if (other.span, rule.span) in self._order]
            own = _instances(rule)
            if above:
                own = ir.If(code.span, ty.INT, _unless(code, above, _applies(rule)), own, code.const(0))
            count = code.number(ir.Op.ADD, count, own)
        picked = waiting.wait(code.span, (replace(rule, kind=StepKind.MOVE, by=chooser) for rule in rules))
        return (code.branch(code.test(ir.Op.MORE, count, code.const(1)), (picked,), (by_itself,)),)

    def _any_applies(self, rules: Sequence[Step]) -> ir.Expr:
        """The `when` of a rule is not worked out where one that comes before it applies."""
        above = {rule: [other for other in rules if (other.span, rule.span) in self._order] for rule in rules}
        return self._code.any_of(map(_applies, graphlib.TopologicalSorter(above).static_order()))


def deciding(span: Span, steps: Sequence[Step], order: Order) -> ir.Expr:
    """All that decides which of the rules among these steps happens, to tell who knows that. Its value is of no use.

    Telling that works out parts of it, and must not meet an error that does not matter to play. So a `when` stands
    behind all that could set its rule aside. If one of those may have such an error itself, they all go into an
    `every`, of which nothing is worked out: nobody is taken to know the secrets in it.
    """
    code, rules = Snippets(span), [step for step in steps if step.kind is StepKind.RULE]
    above = {step: [other for other in steps if (other.span, step.span) in order] for step in steps}

    def may_have_an_idle_error(step: Step) -> bool:
        always_matters = step in rules and not (step.otherwise or above[step])
        return not always_matters and any(map(effects.may_be_an_error, effects.with_callees(_applies(step))))

    def is_left(rule: Step) -> ir.Expr:
        if any(map(may_have_an_idle_error, above[rule])):
            return _unless(code, above[rule], _applies(rule))
        return code.all_of((*(code.negation(_applies(other)) for other in above[rule]), _applies(rule)))

    usual = [rule for rule in rules if not rule.otherwise]
    parts = [
        code.all_of((*(code.negation(is_left(other)) for other in usual if rule.otherwise), is_left(rule)))
        for rule in rules
    ]
    return ir.Apply(span, ty.CollectionType("list", ty.BOOL), ir.Op.COLLECT, tuple(parts))


def memory_type(step: Step, bounded: Callable[[ir.Local], ty.Type]) -> ty.Type:
    """What holds the instances of a step that have happened."""
    return (
        ty.CollectionType("set", Snippets(step.span).arguments_of(step, bounded).type) if step.parameters else ty.BOOL
    )


def remembering(step: Step, memory: ir.Expr, bounded: Callable[[ir.Local], ty.Type]) -> tuple[ir.Expr, ir.Expr]:
    """Whether an instance is in such a memory, and the memory with it."""
    code = Snippets(step.span)
    instance = code.arguments_of(step, bounded)
    if not step.parameters:
        return memory, instance
    return code.test(ir.Op.MEMBER, instance, memory), code.with_item(ir.Op.PLUS, memory, instance)


def _unless(code: Snippets, rules: Sequence[Step], condition: ir.Expr | None) -> ir.Expr:
    """The condition holds, and none of the rules applies. An error in one part counts only if the others hold."""
    parts = (*(code.negation(_applies(rule)) for rule in rules), *filter(None, [condition]))
    return ir.Logic(code.span, ty.BOOL, "every", parts) if parts[1:] else parts[0]


def _clauses(rule: Step) -> tuple[ir.Over, ...]:
    return tuple(ir.Over(rule.span, each.local, each.source) for each in rule.parameters)


def _applies(rule: Step) -> ir.Expr:
    when = rule.when or Snippets(rule.span).truth(True)
    return _apart(rule, ir.Fold(rule.span, ty.BOOL, "any", _clauses(rule), when)) if rule.parameters else when


def _apart(rule: Step, fold: ir.Fold) -> ir.Fold:
    """With locals of its own: trying every argument hides nothing, even if the rule hides the one that it gets."""
    return renamed(fold, {each.local: replace(each.local) for each in rule.parameters})


def _instances(rule: Step) -> ir.Expr:
    """How many of a rule apply. An item that is in a bag twice makes one."""
    code = Snippets(rule.span)
    when = rule.when or code.truth(True)
    if not rule.parameters:
        return ir.If(rule.span, ty.INT, when, code.const(1), code.const(0))
    different = (replace(over, source=code.those("set", over.local, over.source)) for over in _clauses(rule))
    return _apart(rule, ir.Fold(rule.span, ty.INT, "sum", (*different, when), code.const(1)))

"""Runs bodies that wait as the manual describes them, statement by statement, with no lowering.

All the engines run lowered code, so they would agree on a wrong lowering. This is what it is compared with.
Each `yield` gives what can happen next, as `Option`s, and is sent the one that does.
"""

import contextlib
import itertools
from collections import Counter
from typing import NamedTuple

from verifier.interpreter.operations import Fault
from verifier.model import ir, waiting
from verifier.model.game import StepKind


class Option(NamedTuple):
    name: str
    arguments: tuple
    player: int
    weight: int


class Left(Exception):
    """By `go`, `resume` or `end`."""


class Returned(Exception):
    pass


class Circling(Exception):
    """A loop has gone round very often without waiting."""


class ByHand:
    def __init__(self, machine, moment):
        self.machine, self.moment = machine, moment
        self.procedures = {each.head: each for each in machine.game.procedures}
        self.order = {(each.first.span, each.second.span): each.only_precedes for each in machine.game.precedences}
        self.under_way, self.replacing = [], []

    def body(self, block, values):
        with contextlib.suppress(Left):
            yield from self.block(block, values)

    def plain(self, expr, values):
        return self.machine.evaluate(expr, self.moment, values)

    def value(self, expr, values):
        if not any(isinstance(node, waiting.Outcome) for node in ir.walk(expr)):
            return self.plain(expr, values)
        match expr:
            case waiting.Outcome():
                return (yield from self.run(expr, values))
            case ir.Check():
                return (yield from self.value(expr.value, values))
            case ir.Apply():
                return not (yield from self.value(expr.operands[0], values))
        for operand in expr.operands:
            if (holds := (yield from self.value(operand, values))) == (expr.op == "or"):
                break
        return holds

    def block(self, block, values):
        for node in block:
            match node:
                case ir.Bind() | waiting.Change():
                    values[node.local] = yield from self.value(node.value, values)
                case ir.Branch():
                    holds = yield from self.value(node.condition, values)
                    yield from self.block(node.then if holds else node.otherwise, values)
                case ir.Loop():
                    for item in self.plain(node.source, values):
                        values[node.local] = item
                        yield from self.block(node.body, values)
                case waiting.While():
                    for rounds in itertools.count():
                        if not (yield from self.value(node.condition, values)):
                            break
                        if rounds > 300:
                            raise Circling
                        yield from self.block(node.body, values)
                case ir.Do():
                    passed = [self.plain(argument, values) for argument in node.arguments]
                    yield from self.block(node.action.body, dict(zip(node.action.parameters, passed, strict=True)))
                case waiting.Written():
                    yield from self.block(node.body, values)
                case waiting.Conceal():
                    pass
                case waiting.Run():
                    yield from self.run(node, values)
                case waiting.Return():
                    raise Returned(node.value and (yield from self.value(node.value, values)))
                case waiting.Wait() if any(step.each for step in node.steps):
                    for step, own in (yield from self.all_pick(node.steps, node.steps[0].each, values)):
                        yield from self.block(step.body, own)
                case waiting.Wait():
                    yield from self.choose(node, values)
                case waiting.Ask():
                    yield from self.ask(node, values)
                case _:
                    self.machine.frame.load(self.moment)
                    self.machine.frame.bind(values, values.values())
                    self.moment = self.machine.run(self.moment, (node,))
                    if isinstance(node, ir.Exit):
                        raise Left

    # ---- Steps

    def instances(self, step, values):
        found = [((), 1)]
        for parameter in step.parameters:
            found = [
                ((*arguments, item), ways * copies)
                for arguments, ways in found
                for item, copies in Counter(self.plain(parameter.source, _with(values, step, arguments))).items()
            ]
        for arguments, ways in found:
            own = _with(values, step, arguments)
            if not step.when or self.plain(step.when, own):
                player = own[step.each] if step.each else self.plain(step.by, own) if step.by else 0
                yield Option(step.name, arguments, player, ways if step.kind is StepKind.CHANCE else 1)

    def offered(self, steps, values, passed_over=()):
        own = {
            step: [o for o in self.instances(step, values) if (step, o.arguments) not in passed_over] for step in steps
        }
        left = [s for s in steps if own[s] and not any(own[a] and (a.span, s.span) in self.order for a in steps)]
        left = [step for step in left if not step.otherwise] or left
        return {option: step for step in left for option in own[step]}

    def choose(self, node, values):
        offered = self.offered(node.steps, values)
        if not offered and node.otherwise is not None:
            return (yield from self.block(node.otherwise, values))
        option = yield set(offered)
        values.update(_with(values, offered[option], option.arguments))
        yield from self.block(offered[option].body, values)

    def all_pick(self, steps, player, values, asked=None):
        seats = range(1, self.machine.game.players + 1) if asked is None else sorted(set(asked))
        offered = {
            option: step for seat in seats for option, step in self.offered(steps, {**values, player: seat}).items()
        }
        picks = (yield set(offered)) if offered else ()
        return [
            (offered[pick], _with({**values, player: pick.player}, offered[pick], pick.arguments)) for pick in picks
        ]

    def ask(self, node, values):
        steps, asked, keen = (*node.wait.steps, node.passing), self.plain(node.players, values), []
        if node.race == "in order":
            for seat in asked:
                offered = self.offered(steps, {**values, node.player: seat})
                if offered[option := (yield set(offered))] is not node.passing:
                    keen = [(offered[option], _with({**values, node.player: seat}, offered[option], option.arguments))]
                    break
        else:
            picks = yield from self.all_pick(steps, node.player, values, asked)
            keen = [pick for pick in picks if pick[0] is not node.passing]
        if keen[1:]:
            seats = {pick[1][node.player]: pick for pick in keen}
            first = yield {Option("first", (seat,), 0 if node.race else seat, 1) for seat in seats}
            keen = [seats[first.arguments[0]]]
        values.update(keen[0][1] if keen else {})
        yield from self.block(keen[0][0].body if keen else node.wait.otherwise or (), values)

    # ---- Procedures and events

    def run(self, node, values):
        head, passed = node.procedure, [self.plain(argument, values) for argument in node.arguments]
        if head.depth and self.under_way.count(head) >= head.depth:
            raise Fault("too deep", node.span, head.depth_is_open)
        own, procedure = dict(zip(head.parameters, passed, strict=True)), self.procedures[head]
        self.under_way.append(head)
        instead = [rule for rule in self.rules(procedure, "instead of") if rule not in self.replacing]
        result = None
        if offered := self.offered(instead, own):
            rule, arguments = yield from self.one_rule(procedure, offered, own)
            self.replacing.append(rule)
            yield from self.block(rule.body, _with(own, rule, arguments))
            self.replacing.pop()
        else:
            yield from self.triggers(procedure, "before", own)
            try:
                yield from self.block(procedure.body, own)
            except Returned as returned:
                (result,) = returned.args
            yield from self.triggers(procedure, "after", own)
        self.under_way.pop()
        return result

    def rules(self, event, time):
        return [hook.rule for hook in event.hooks if hook.time == time]

    def triggers(self, event, time, values):
        rules, happened = self.rules(event, time), set()
        while offered := self.offered(rules, values, happened):
            rule, arguments = yield from self.one_rule(event, offered, values)
            happened.add((rule, arguments))
            rules = [other for other in rules if self.order.get((rule.span, other.span)) is not False]
            yield from self.block(rule.body, _with(values, rule, arguments))

    def one_rule(self, event, offered, values):
        player = self.plain(event.ordered_by, values) if event.ordered_by and len(offered) > 1 else 0
        option = yield {option._replace(player=player) for option in offered}
        return offered[option._replace(player=0)], option.arguments


def _with(values, step, arguments):
    return {**values, **dict(zip(step.locals, arguments, strict=False))}

"""Steps and statements as plain English."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import assert_never

from verifier.book.bodies import has_own_line
from verifier.book.contents import Contents
from verifier.book.english import YOU, English, Known, bare, is_role
from verifier.book.flow import always_ends
from verifier.book.nouns import quoted, sentence, spaced
from verifier.book.verbs import conjugated
from verifier.errors import listed
from verifier.model import effects, ir, waiting
from verifier.model import types as ty
from verifier.model.game import Phase, Step, StepKind
from verifier.model.values import NONE

_SPELT_OUT = 60
"""Nodes in an action up to which its statements are said in place of its name."""


class Instructions:
    def __init__(self, english: English, contents: Contents) -> None:
        self._english, self._nouns, self._contents = english, english.nouns, contents
        self._here: Step | None = None
        self._sole_choices: set[Step] = set()
        self.actions: dict[ir.Action, None] = {}
        """Those that were said by their name, and so need explaining."""

    def known_in(self, head: ir.PhaseHead) -> dict[ir.Local, str]:
        """The reader is the player whom a phase is about, if there is just one."""
        you = self._reader(head)
        return self._english.having({you: YOU} if you else {}, [p for p in head.parameters if p is not you])

    def known_at(self, step: Step) -> dict[ir.Local, str]:
        return self._english.having(self.known_in(step.phase), step.locals)

    def _reader(self, head: ir.PhaseHead) -> ir.Local | None:
        players = [local for local in head.parameters if isinstance(local.type, ty.IntType)]
        players = [local for local in players if self._nouns.is_player(local.type)]
        return players[0] if len(players) == 1 else None

    def step(self, step: Step) -> str:
        outer, self._here = self._here, step
        said, self._here = self._step(step, self.known_at(step)), outer
        return " ".join(map(sentence, said))

    def _step(self, step: Step, known: Known) -> list[str]:
        english = self._english
        drawn = sum(1 for _ in _draws(step))
        things = listed(english.introduced(p.local, p.source, known) for p in step.parameters)
        when = english.condition(step.when, known) if step.when else ""
        on_choice = bool(effects.locals_read(step.when) & set(step.locals))
        beside_the_others = all(self._contents.home(s) is self._contents.home(step) for s in self._beside(step))
        joiner = " and " if when and not on_choice else ", "
        opening = f"if {when}, " if when and not on_choice else ""
        if step.otherwise:
            opening = ("otherwise, " if beside_the_others else f"if no other rule applies{joiner}") + opening
        proviso = f", as long as {when}" if on_choice else ""
        deeds = self.block(step.body[drawn:], known)
        if step.kind is StepKind.RULE:
            if things:
                opening += f"if there is {things} such that {when}: " if on_choice else f"for {things}: "
            said = [opening + (deeds[0] if deeds else "nothing happens"), *deeds[1:]]
            if opening and deeds:
                said = [opening + self._together(deeds)]
        elif step.kind is StepKind.CHANCE:
            what = f"{'draw' if drawn else 'chance decides'} {things}" if things else "it may happen by chance"
            name = "" if things else f" ({self.name(step)})"
            weight = f", with a weight of {english.term(step.weight, known)}" if step.weight else ""
            said = [f"{opening}{what}{name}{proviso}{weight}", *deeds]
        else:
            who = english.term(step.by, known) if step.by else "each player, at the same time,"
            deed = spaced(step.name) if conjugated(spaced(step.name)) else f"make the move {quoted(spaced(step.name))}"
            verb = "may" if step.kind is StepKind.MOVE and step not in self._sole_choices else "must"
            choosing = f", choosing {things}" if things else ""
            said = [f"{opening}{who} {verb} {deed}{choosing}{proviso}", *deeds]
        if step.seen_by:
            said.append(f"this is seen by {english.term(step.seen_by, known)}")
        if step.once:
            said.append("this happens only once here for each" if step.parameters else "this happens only once here")
        return said

    def _beside(self, step: Step) -> list[Step]:
        """The steps of its phase, without those that end the game."""
        steps = next((phase.steps for phase in self._contents.phases_of(step) if phase.head is step.phase), ())
        return [other for other in steps if not always_ends(other.body)]

    def name(self, step: Step) -> str:
        label = step.notes.label
        return self._english.text(label) if label and len(label) == 1 else spaced(step.name)

    def after_all_have_picked(self, phase: Phase) -> str:
        assert phase.then
        if not self._nouns.catalogue.is_english:
            title = self._contents.title(phase.then.target.phase)
            return self._english.say("Next comes \u201c{title}\u201d.", title=title)
        return sentence(f"when all have chosen, {self._go(phase.then.target, self.known_in(phase.head))}")

    def block(self, block: ir.Block, outer: Known) -> list[str]:
        known, said = dict(outer), []
        for is_reset, run in itertools.groupby(
            block, lambda statement: isinstance(statement, ir.Reset) and not statement.origin
        ):
            parts = []
            for statement in run:
                if isinstance(statement, ir.Bind):
                    value = self._english.term(statement.value, known)
                    known = self._english.having(known, [statement.local])
                    parts.append(f"let {known[statement.local]} be {value}")
                else:
                    known = self._english.having(known, ir.locals_left(statement))
                    parts += self._statement(statement, known)
            said += [f"put {listed(parts)} back as at the start"] if is_reset else parts
        return said

    def _inside(self, block: ir.Block, known: Known) -> str:
        return self._together(self.block(block, known))

    def _together(self, parts: list[str]) -> str:
        """Statements under one condition: in brackets, if a condition of their own could be taken to reach further."""
        nested = any(part.startswith(("if ", "for ")) for part in parts)
        text = "; ".join(parts) if nested or any("," in part for part in parts[:-1]) else listed(parts)
        return f"({text})" if nested else text or "nothing happens"

    def _statement(self, statement: ir.Statement, known: Known) -> list[str]:
        english = self._english
        if statement.origin:
            return [english.built_in(statement, statement.origin, known)]
        match statement:
            case ir.Store():
                return [self._store(statement, known)]
            case ir.Reset():
                place = self._nouns.place(statement.variable, [english.term(i, known) for i in statement.indexes])
                return [place]
            case ir.Branch():
                text = f"if {english.condition(statement.condition, known)}, {self._inside(statement.then, known)}"
                return [text + (f"; if not, {self._inside(statement.otherwise, known)}" if statement.otherwise else "")]
            case ir.Loop():
                inner = english.having(known, [statement.local])
                over = english.introduced(statement.local, statement.source, inner, every=True)
                return [f"for {over}, {self._inside(statement.body, inner)}"]
            case ir.Do(action=action):
                given = {p: english.term(a, known) for p, a in zip(action.parameters, statement.arguments, strict=True)}
                if _is_short(action) and not _changes_its_arguments(statement):
                    return self.block(action.body, given)
                self.actions[action] = None
                return [f"carry out {self.action(action, given)}"]
            case ir.Go():
                then = f", and afterwards {self._go(statement.then, known)}" if statement.then else ""
                return [self._go(statement.target, known) + then]
            case ir.Resume():
                return ["go on where play left off"]
            case ir.End():
                winners = bare(statement.winners)
                if isinstance(winners, ir.Apply) and not winners.operands:
                    return ["the game ends with no winner"]
                who = english.term(winners, known)
                if statement.shared:
                    return [f"the game ends, and the win is shared by {who}"]
                return [f"the game ends, and {who} {'win' if who == YOU else 'wins'}"]
            case ir.Bind():
                return self.block((statement,), known)
            case ir.Pending():
                return self._pending(statement, known)
        assert_never(statement)

    def _pending(self, statement: ir.Pending, known: Known) -> list[str]:
        english = self._english
        match statement:
            case waiting.Run():
                return [f"carry out {english.procedure(statement, known)}"]
            case waiting.While():
                condition = english.condition(statement.condition, known)
                return [f"for as long as {condition}, {self._inside(statement.body, known)}"]
            case waiting.Change():
                name = known.get(statement.local) or f"the {spaced(statement.local.name)}"
                return [f"{name} becomes {english.term(statement.value, known)}"]
            case waiting.Return(value=None) | waiting.Skip():
                return ["stop here"]
            case waiting.Return(value=ir.Node()) if statement.value:
                return [f"stop here, with the result {english.term(statement.value, known)}"]
            case waiting.Written() | waiting.Section():
                return self.block(statement.body, known)
            case waiting.Ask():
                moves = listed((quoted(spaced(step.name)) for step in statement.wait.steps), "or")
                race = {
                    "in order": "one by one, until one moves",
                    "at random": "and chance picks one of those who would",
                }
                how = f", {race[statement.race]}" if statement.race else ""
                asked = f"ask {english.term(statement.players, known)} whether they make the move {moves}{how}"
                return [asked, *self._failing("if all pass", statement.wait, known)]
            case waiting.Wait(steps=(step,)) if not has_own_line(step, statement):
                self._sole_choices.add(step)
                inner = english.having(known, [local for local in step.locals if local not in known])
                return [*self._step(step, inner), *self._failing("if that cannot be", statement, known)]
            case waiting.Wait():
                names = listed((quoted(spaced(step.name)) for step in statement.steps), "or")
                return [f"next comes {names}", *self._failing("if that cannot be", statement, known)]
        return []  # Who sees a name is said with the step that chooses it.

    def _failing(self, condition: str, wait: waiting.Wait, known: Known) -> list[str]:
        return [f"{condition}, {self._inside(wait.otherwise, known)}"] if wait.otherwise else []

    def action(self, action: ir.Action, arguments: Known) -> str:
        given = listed(arguments[parameter] for parameter in action.parameters)
        return quoted(spaced(action.name)) + (f" for {given}" if given else "")

    def _store(self, store: ir.Store, known: Known) -> str:
        place, value = self._english.term(store.place, known), bare(store.value)
        if store.place.variable.name == self._english.whose_turn:
            return f"the turn goes to {self._english.term(value, known)}"
        if isinstance(value, ir.Apply) and len(value.operands) == 2 and bare(value.operands[0]) is store.place:
            amount = self._english.term(value.operands[1], known)
            match value.op:
                case ir.Op.ADD | ir.Op.PLUS:
                    return f"add {amount} to {place}"
                case ir.Op.SUBTRACT | ir.Op.MINUS:
                    return f"take {amount} from {place}"
                case ir.Op.UNDER:
                    return f"put {amount} under {place}"
        if isinstance(value, ir.Const) and (value.value is NONE or value.value == ()):
            return f"clear {place}"
        if isinstance(value, ir.Const) and value.type == ty.BOOL:
            return f"from now on, {self._english.condition(store.place, known, value.value)}"
        text = self._english.term(value, known)
        if text == YOU:
            return f"you become {place}" if is_role(store.place) else f"{place} becomes yours"
        return f"{place} becomes {text}"

    def _go(self, target: ir.Target, known: Known) -> str:
        reader, who, given = self._reader(target.phase), YOU, []
        names = self.known_in(target.phase)
        for parameter, argument in zip(target.phase.parameters, target.arguments, strict=True):
            text = self._english.term(argument, known)
            if parameter is reader:
                who = text
            elif text != names[parameter]:
                given.append(f"{names[parameter]} is now {text}")
        goes = "go" if who == YOU else f"{who} goes"
        text = f"{goes} on with {quoted(self._contents.title(target.phase))}"
        here = self._here
        if who != YOU and self._contents.begins_turn(target.phase):
            text = f"{who} takes the next turn"
        elif here and self._contents.phase_home(target.phase) is self._contents.home(here) is not None:
            text = f"{goes} {'through this again' if target.phase is here.phase else 'on'}"
        return text + (f" ({listed(given)})" if given else "")


def _draws(step: Step) -> Iterator[ir.Statement]:
    """The statements at the head of a step that take out what it draws, which the word `draw` says already."""
    for statement in step.body if step.parameters else ():
        in_head = statement.span.source is step.span.source and step.span.start <= statement.span.start < step.span.end
        if not (isinstance(statement, ir.Store | ir.Bind) and in_head):
            return
        yield statement


def _is_short(action: ir.Action) -> bool:
    waiting, size = [action], 0
    while waiting and size <= _SPELT_OUT:
        for node in ir.walk(waiting.pop().body):
            size += 1
            waiting += [node.action] if isinstance(node, ir.Do) else []
    return size <= _SPELT_OUT


def _changes_its_arguments(do: ir.Do) -> bool:
    """Whether the action writes a state that an argument reads. Spelt out, the argument would then be misread."""
    written = {access.variable for access in effects.accesses(do.action.body) if access.mode != "read"}
    return not written.isdisjoint(effects.reads(do.arguments))

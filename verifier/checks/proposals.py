"""From a finding to a ruling: a `question` to paste, whose readings are the ways in which the game could go.

Each reading is written out, added to the game and built. One that cannot go with the rest of the file is left out,
and so is one that fills a gap with a fault of its own.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from verifier.checks.lookahead import goes_wrong
from verifier.errors import RulesError, Source, Span
from verifier.interpreter import words
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import CLAIMS, FOR_READERS, Loaded, Request, Variant
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.bounds import item_of
from verifier.model.game import FindingKind, Game
from verifier.model.outline import Entry
from verifier.model.readings import Choices
from verifier.model.values import NONE, items_of
from verifier.results.verdicts import Result, Verdict
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_file
from verifier.syntax.spelling import QUOTED

_AMBIGUITIES = (FindingKind.CONFLICT, FindingKind.OPEN_CHOICE, FindingKind.CONTESTED, FindingKind.GAP)
_CHOOSERS = 2
_RESHUFFLE = "reshuffle"


@dataclass(frozen=True)
class _Reading:
    name: str
    says: str
    lines: tuple[str, ...]


class Proposer:
    """It remembers the readings that it has tried, as each of them takes a build of the game."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self._variants = {variant.label: variant for variant in loaded.variants}
        self._proposals: dict[Hashable, _Proposal] = {}

    def with_questions(self, results: Iterable[Result]) -> Iterator[Result]:
        """The same results, each ambiguity with its question. A fault that shows at several sizes has one for all."""
        taken = set(self.loaded.rules.questions)
        known: dict[Hashable, tuple[str, tuple[str, ...]]] = {}
        for result in results:
            if result.verdict is Verdict.FAILED and result.check in _AMBIGUITIES and result.play is not None:
                if result.identity not in known:
                    proposal = self._proposal(result)
                    known[result.identity] = proposal.question(taken), proposal.already_asked()
                question, asked = known[result.identity]
                result = replace(result, story=replace(result.story, question=question, open_questions=asked))
            yield result

    def _proposal(self, result: Result) -> _Proposal:
        if (key := (result.identity, result.size_label, result.play)) not in self._proposals:
            self._proposals[key] = _Proposal(self.loaded, self._variants[result.size_label], result)
        return self._proposals[key]


class _Proposal:
    def __init__(self, loaded: Loaded, variant: Variant, result: Result) -> None:
        self._loaded, self._variant, self._kind = loaded, variant, FindingKind(result.check)
        self._outline = loaded.rules.outline(loaded.request.choices)
        steps = {entry.label: entry for entry in self._outline.steps()}
        self._steps = [steps[label] for label in result.steps if label in steps]
        self._machine = Machine(variant.game)
        game = Playthrough(self._machine)
        game.follow_written(result.play or ())
        self._at = game.moment
        self._fits = cache(self._try)
        self._filler = _fresh("stuck", {str(entry.name) for entry in self._outline.every})
        """The name of a rule that fills a gap."""
        self._phase = None if game.moment[PHASE] == OVER else variant.game.phases[game.moment[PHASE]].head

    def question(self, taken: set[str]) -> str:
        if self._kind is FindingKind.GAP and self._phase:
            phase = self._phase.name
            name, asks = f"stuck_in_{phase}", f"Nothing applies in {_spoken(phase)}. What happens then?"
            readings = self._for_a_gap(phase)
        elif len(self._steps) == 2:
            a, b = self._steps
            name, asks = (
                f"{a.name}_or_{b.name}",
                f"Both {_spoken(a.name)} and {_spoken(b.name)} apply. Which comes first?",
            )
            readings = (_before(*order) for order in ((a, b), (b, a)))
        elif self._steps and self._kind is FindingKind.OPEN_CHOICE:
            (step,) = self._steps
            name, asks = f"who_chooses_{step.name}", f"There are several ways to {_spoken(step.name)}. Who chooses?"
            readings = self._for_a_choice(step)
        elif self._steps:
            (step,) = self._steps
            name, asks = f"who_may_{step.name}", f"Several players could {_spoken(step.name)}. Who does?"
            readings = _by_seat(step)
        else:
            return ""
        name = _fresh(name, taken)
        head = f'question {name} "{asks}":'
        blocks: dict[str, str] = {}
        for reading in readings:
            if reading.name not in blocks and self._fits(head, block := self._block(reading), name, reading.name):
                blocks[reading.name] = block
        taken.add(name)
        return "\n".join((head, *blocks.values())) if blocks else ""

    def already_asked(self) -> tuple[str, ...]:
        """The questions that have no reading in force, and that speak of the same steps."""
        phase = self._phase.name if self._phase and not self._steps else None

        def touches(node: t.Node) -> bool:
            if isinstance(node, t.Reference):
                home = node.phase and node.phase.text
                named = (e for e in self._steps if e.answers_to(node.name.text) and (not home or e.applies_in(home)))
                return any(named) or bool(phase and home == phase)
            return isinstance(node, t.PhasePart) and node.name.text == phase

        questions = self._loaded.rules.questions.items()
        names = [n for n, node in questions if not self._outline.readings[n] and any(map(touches, t.walk(node)))]
        return tuple(names)

    def _for_a_gap(self, phase: str) -> Iterator[_Reading]:
        assert self._phase
        own = [entry for entry in self._outline.steps() if entry.applies_in(phase)]
        name = self._filler
        # The new rule must give way to the other `otherwise` steps. One that is dropped would still override it.
        firsts, unless = [], []
        overrides = self._variant.game.phases[self._phase.number].overrides
        for entry in (entry for entry in own if _node(entry).otherwise):
            step = _node(entry)
            above = [_node(e) for e in own if any((a.name, b.name) == (e.name, entry.name) for a, b in overrides)]
            if step.weight or above:
                tests = [_holds(step, step.weight), *(f"not {_holds(other, None)}" for other in above)]
                unless.append(f"not ({' and '.join(tests)})")
            else:
                firsts.append(f"  {entry.name} overrides {name}")
        when = f" when {' and '.join(unless)}" if unless else ""

        def reading(title: str, says: str, statement: str) -> _Reading:
            rule = (f"  rule {name} otherwise{when}:", f'    "If nothing else can be done, {says}"', f"    {statement}")
            return _Reading(title, says[0].upper() + says[1:], (f"in {phase}:", *rule, *firsts))

        for pile in self._empty_piles(own)[:1]:
            yield from (reading(*way) for way in self._ways_to_refill(pile))
        yield reading("nobody_wins", "the game ends, and nobody wins.", "end with no winner")
        arguments = [local.name for local in self._phase.parameters]
        passing = None
        for player in self._players()[:1] if self._variant.game.players > 1 else ():
            other = _fresh("other", {player})
            losing = f"end with shared winners {other} for {other} in Player if {other} != {player}"
            yield reading("stuck_player_loses", "the player who is stuck loses.", losing)
            onward = ", ".join(f"left_of({each})" if each == player else each for each in arguments)
            passing = f"go {phase}({onward})" if player in arguments else f"{player} = left_of({player})"
            yield reading("turn_passes", "the turn passes to the left.", passing)
        # Where the phase's steps all lead to one place, play can go there without them.
        lasts = (last for entry in own for last in _node(entry).body[-1:])
        exits = {_plain(last.span) for last in lasts if isinstance(last, t.Go)}
        if len(exits) == 1 and passing not in exits:
            yield reading("play_goes_on", "nothing happens, and play goes on.", exits.pop())

    def _empty_piles(self, steps: Iterable[Entry]) -> list[str]:
        """Those from which the steps draw, as they are written there."""
        empty = {
            place.variable.name
            for place in words.places(self._machine)
            if isinstance(type_ := place.variable.type, ty.CollectionType)
            and type_.kind == "pile"
            and not items_of(self._at[place.slot], "pile")
        }
        drawn = (_plain(p.source.span) for entry in steps for p in _node(entry).parameters if p.how == "from")
        return [pile for pile in drawn if pile.partition("[")[0].strip() in empty]

    def _ways_to_refill(self, pile: str) -> Iterator[tuple[str, str, str]]:
        """Filling it as at the start would copy the cards that lie elsewhere, unless no state can keep any."""
        name, bracket, indexes = (part.strip() for part in pile.partition("["))
        variables = {variable.name: variable for variable in self._variant.game.variables}
        own = variables.pop(name)
        card = item_of(own.type)
        stored = {store.place.variable for store in _stores(self._variant.game)}
        keepers = [each for each in variables.values() if each in stored and _can_keep(each.type, card)]
        if not keepers:
            yield _RESHUFFLE, f"fill the {_spoken(name)} as it was at the start, and shuffle it.", f"reset {pile}"
        for each in keepers:
            is_open_heap = not each.secret and isinstance(each.type, ty.CollectionType)
            if is_open_heap and [i.type for i in each.indexes] in ([], [i.type for i in own.indexes]):
                heap = each.name + (bracket + indexes) * bool(each.indexes)
                says = f"shuffle the {_spoken(each.name)} to make a new {_spoken(name)}."
                yield f"{_RESHUFFLE}_{each.name}", says, f"shuffle {heap} into {pile}"

    def _for_a_choice(self, entry: Entry) -> Iterator[_Reading]:
        step = _node(entry)
        for player in self._players()[:_CHOOSERS] or ["first_player"]:
            says = f"The {_spoken(player)} chooses."
            yield from self._recast(entry, f"{player}_chooses", says, "must move", f" by {player}", [])
        # A rule sets ordinary moves and chance aside, and so must the lot that takes its place.
        phases = [p.head.name for p in self._variant.game.phases if entry.applies_in(p.head.name)]
        others = [e for e in self._outline.steps() if e is not entry and any(map(e.applies_in, phases))]
        aside = [
            e.label for e in others if _node(e).kind in ("move", "chance") and _node(e).otherwise >= step.otherwise
        ]
        yield from self._recast(entry, "by_lot", "Chance decides.", "chance", "", aside)
        names = [parameter.name.text for parameter in step.parameters]
        for word, sign in (("lowest", "<="), ("highest", ">=")):
            tests = (_beats_all(step, name, sign, at) for at, name in enumerate(names))
            says = f"Take the {word}, going by {', then by '.join(map(_spoken, names))}."
            yield _Reading(word, says, (f"narrow {entry.label} when {' and '.join(tests)}", f'  "{says}"'))

    def _recast(self, entry: Entry, name: str, says: str, kind: str, by: str, aside: list[str]) -> Iterator[_Reading]:
        """Two ways to make a rule a step of another kind. The second is for a rule that other readings replace."""
        step = _node(entry)
        parameters, clauses = _head(step)
        said = [*(f"  {sentence.span.text}" for sentence in step.notes.sentences), f'  "{says}"']
        head = f"replace {entry.label} with {kind} {entry.name}{parameters}{by}{clauses}:"
        yield _Reading(name, says, (head, *said, *(f"{entry.label} overrides {other}" for other in aside)))
        if step.extensions or step.narrowings:
            return
        new = _fresh(f"choose_{entry.name}", {str(each.name) for each in self._outline.every})
        label = f"{entry.home}.{new}" if entry.home else new
        lines = [f"{kind} {new}{parameters}{by}{clauses}:", *said, *(f"  {line}" for line in _body(step))]
        lines = [f"in {entry.home}:", *(f"  {line}" for line in lines)] if entry.home else lines
        pairs = [(a.label, b.label) for phase in self._variant.game.phases for a, b in phase.overrides]
        own = [pair for pair in pairs if entry.label in pair] + [(entry.label, other) for other in aside]
        lines += dict.fromkeys(" overrides ".join(label if each == entry.label else each for each in p) for p in own)
        idle = f'accept unused in {entry.label} because "Another step takes its place."'
        yield _Reading(name, says, (*lines, f"narrow {entry.label} when false", idle))

    def _players(self) -> list[str]:
        """The phase's arguments and the states that name a player at this moment."""
        arguments = zip(self._phase.parameters if self._phase else (), self._at[ARGUMENTS:], strict=False)
        found = [(local.name, local.type, value) for local, value in arguments]
        places = (p for p in words.places(self._machine) if not p.key and not p.variable.secret)
        found += [(place.name, place.variable.type, self._at[place.slot]) for place in places]
        return [name for name, type_, value in found if str(ty.certain(type_)) == "Player" and value is not NONE]

    def _block(self, reading: _Reading) -> str:
        spans = {_node(entry).span for entry in self._steps}
        needs = [
            f"needs {name} is {node.name.text}"
            for name, question in self._loaded.rules.questions.items()
            for node in question.readings
            if any(isinstance(part, t.Step) and part.span in spans for part in t.walk(node))
        ]
        lines = (f"    {line}" for line in (*needs, *reading.lines))
        return "\n".join((f'  reading {reading.name} "{reading.says}":', *lines))

    def _try(self, head: str, block: str, question: str, reading: str) -> bool:
        """Whether the game can be built with this reading, and a gap is then filled without a new fault."""
        added = parse_file(Source("(question)", f"{head}\n{block}\n"))
        if added.problems:
            return False
        rules, request = self._loaded.rules.extended(added.declarations), self._loaded.request
        asked = replace(request.choices, readings={**request.choices.readings, question: reading})
        size = self._variant.game.size
        try:
            if request.choices.as_written or request.choices.without:
                rules.load(Request(size, {}, Choices({question: reading})), FOR_READERS + CLAIMS)
            variants = rules.load(Request(size, request.settings, asked), FOR_READERS + CLAIMS).variants
        except RulesError:
            return False
        return self._kind is not FindingKind.GAP or any(self._fills_the_gap(each.game, reading) for each in variants)

    def _fills_the_gap(self, game: Game, reading: str) -> bool:
        if [each.value for each in game.settings] != [each.value for each in self._variant.game.settings]:
            return False
        machine = Machine(game)
        filled = bool(machine.menu(self._at).rules)
        return filled and not goes_wrong(machine, self._at, self._filler, adds_pieces=reading == _RESHUFFLE)


def _stores(game: Game) -> Iterator[ir.Store]:
    bodies = tuple(line for phase in game.phases for step in phase.steps for line in step.body)
    return (node for node in effects.with_actions(bodies) if isinstance(node, ir.Store))


def _can_keep(type_: ty.Type, card: ty.Type) -> bool:
    """A number that stands alone, such as a score, is taken for a card only if it has the very type of one."""
    holders = (part for part in ty.parts(type_) if isinstance(part, ty.CollectionType | ty.MaybeType))
    held = (part.item if isinstance(part, ty.CollectionType) else part.inner for part in holders)
    return card in ty.parts(type_) or any(ty.join(each, card) for each in held)


def _before(first: Entry, second: Entry) -> _Reading:
    says = f"While {_spoken(first.name)} applies, {_spoken(second.name)} does not."
    return _Reading(f"{first.name}_first", says, (f"{first.label} overrides {second.label}",))


def _by_seat(entry: Entry) -> Iterator[_Reading]:
    step = _node(entry)
    for word, sign in (("first", "<="), ("last", ">=")) if step.by else ():
        assert step.by
        says = f"Of those who could, the {word} in seating order does."
        test = _beats_all(step, _plain(step.by.span), sign, 0)
        yield _Reading(f"{word}_seat", says, (f"narrow {entry.label} when {test}", f'  "{says}"'))


def _beats_all(step: t.Step, amount: str, sign: str, start: int) -> str:
    """That no instance of a step has a better `amount`, of those that share its parameters before `start`."""
    free = step.parameters[start:]
    names = re.compile(rf"{QUOTED.pattern}|(?<![\w.])({'|'.join(parameter.name.text for parameter in free)})\b")

    def other(written: str) -> str:
        return names.sub(lambda found: f"other_{found[1]}" if found[1] else found[0], written)

    conditions = [other(_plain(part.span)) for part in (step.when, *step.narrowings) if part]
    clauses = [f"for other_{p.name.text} in {other(_plain(p.source.span))}" for p in free]
    clauses += [f"if ({part})" if part.startswith(("if ", "let ")) else f"if {part}" for part in conditions]
    own, rival = (part if part.isidentifier() else f"({part})" for part in (amount, other(amount)))
    return f"all({own} {sign} {rival} {' '.join(clauses)})"


def _holds(step: t.Step, weight: t.Expr | None) -> str:
    """That the `when` of some instance holds, with a weight above 0 if one is given."""
    tests = [f"({_plain(part.span)})" for part in (step.when, *step.narrowings) if part]
    test = " and ".join(tests + ([f"({_plain(weight.span)}) > 0"] if weight else [])) or "true"
    clauses = " ".join(f"for {p.name.text} in {_plain(p.source.span)}" for p in step.parameters)
    return f"any({test} {clauses})" if clauses else f"({test})"


def _head(step: t.Step) -> tuple[str, str]:
    """`(t: Tower)` and ` when fits(t)`."""
    written = _plain(Span(step.span.source, step.name.span.end, step.span.end)).removesuffix(":")
    depth = 0
    for at, char in enumerate(written):
        depth += (char == "(") - (char == ")")
        if char == ")" and not depth:
            return written[: at + 1], written[at + 1 :]
    return written, ""


def _body(step: t.Step) -> list[str]:
    """Its statements as they are written, moved to the left margin."""
    if not step.body:
        return []
    first = step.body[0].span
    lines = first.source.text[first.start - first.column + 1 :].split("\n")
    margin = lines[0][: first.column - 1]
    if margin.strip():
        return [_plain(first)]
    own = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    return [line[len(margin) :] for line in itertools.takewhile(lambda line: line.startswith(margin), own)]


def _plain(span: Span) -> str:
    """On one line. Outside a name in quotes, `#` begins a comment."""
    return " ".join(re.sub(rf"({QUOTED.pattern})|#.*", r"\1", span.source.text[span.start : span.end]).split())


def _node(entry: Entry) -> t.Step:
    assert isinstance(entry.node, t.Step)
    return entry.node


def _spoken(name: str | None) -> str:
    return str(name).replace("_", " ")


def _fresh(name: str, taken: Sequence[str] | set[str]) -> str:
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)

"""How play can go from phase to phase, as far as the text of the steps shows, and the plan of a book that follows."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from verifier.book.catalogue import catalogue
from verifier.book.english import English
from verifier.book.nouns import capital
from verifier.model import effects, ir, manual
from verifier.model import types as ty
from verifier.model.game import Game, Phase, Step, StepKind
from verifier.model.manual import Topic
from verifier.model.values import NONE, Value

COMPONENTS, AIM, SETUP, TURN = "Components", "Aim of the game", "Setting up", "Playing the game"
SPECIAL, END = "Special cases", "End of the game"

_TITLE_WORDS = {COMPONENTS: "components", AIM: "aim", SETUP: "setup", END: "end"}
"""The lists of the catalogue whose words, in a title, show which of these chapters is meant."""


def onward(step: Step) -> list[ir.PhaseHead]:
    goes = [way for way in effects.exits(step.body) if isinstance(way, ir.Go)]
    return [target.phase for go in goes for target in (go.target, go.then) if target]


def always_ends(block: ir.Block) -> bool:
    return _closes_with(block, (ir.End,))


def _closes_with(block: ir.Block, ways: tuple[type, ...]) -> bool:
    match block[-1:]:
        case [ir.Branch(condition=ir.Const(value=True)) as whole]:  # One statement, such as `end with highest`.
            return _closes_with(whole.then, ways)
        case [ir.Branch() as branch]:
            return _closes_with(branch.then, ways) and _closes_with(branch.otherwise, ways)
        case [ir.Do() as do]:
            return _closes_with(do.action.body, ways)
        case [last]:
            return isinstance(last, ways)
    return False


def can(step: Step, way: type) -> bool:
    return any(isinstance(each, way) for each in effects.exits(step.body))


class Flow:
    def __init__(self, game: Game) -> None:
        self._game, self._catalogue = game, catalogue(game.manual.options.language)
        written = {entry.label: at for at, entry in enumerate(game.manual.outline.steps())}
        self.steps = {phase: _in_reading_order(phase, written) for phase in game.phases}
        self.next = {phase: [game.phases[head.number] for head in self._heads_after(phase)] for phase in game.phases}
        self.first = game.phases[game.start.target.phase.number]
        self.order = list(dict.fromkeys([*self._each_after_its_causes(), *game.phases]))

    def _heads_after(self, phase: Phase) -> list[ir.PhaseHead]:
        heads = [head for step in self.steps[phase] for head in onward(step)]
        return list(dict.fromkeys([*heads, phase.then.target.phase] if phase.then else heads))

    def reach(self, starts: Iterable[Phase], through: Callable[[Phase], bool] = lambda _: True) -> list[Phase]:
        found = list(starts)
        for phase in found:
            found += [other for other in self.next[phase] if other not in found and through(phase)]
        return found

    def _each_after_its_causes(self) -> list[Phase]:
        """Reverse postorder."""
        finished: list[Phase] = []
        seen, path = {self.first}, [(self.first, list(self.next[self.first]))]
        while path:
            waiting = path[-1][1]
            if not waiting:
                finished.append(path.pop()[0])
            elif (other := waiting.pop()) not in seen:
                seen.add(other)
                path.append((other, list(self.next[other])))
        return finished[::-1]

    def role_of(self, title: str) -> str | None:
        """Which of the usual chapters a title stands for."""
        usual = (role for role in (TURN, SPECIAL) if self._catalogue.say(role) == title)
        alike = (role for role, words in _TITLE_WORDS.items() if self._catalogue.mentions(words, title))
        return next(itertools.chain(usual, alike), None)

    def plan(self, english: English) -> manual.BookPlan:
        """For a game whose `book` has no chapters, or that has no `book`."""
        game, given = self._game, self._game.manual.plan
        roles = self._roles()
        setup, turn, special, end = ([phase for phase in phases if not phase.head.within] for phases in roles)
        opening = ["(start)"] if turn else []  # Without a phase of its own, the whole game is under `start:`.
        steps = dict.fromkeys(step.label for phase in turn for step in self.steps[phase] if always_ends(step.body))
        if all(step.label in steps for phase in turn for step in phase.steps):
            steps = {}

        def whole(phases: Sequence[Phase]) -> list[Topic]:
            return [Topic("phase", phase.head.name) for phase in phases]

        def titled(phases: Sequence[Phase], numbered: bool) -> list[manual.Chapter]:
            return [manual.Chapter(title_of(english, p), numbered, (Topic("phase", p.head.name),)) for p in phases]

        def sections(role: str) -> list[Topic]:
            topics = (Topic("section", each.title) for each in game.sections if self.role_of(each.title) == role)
            return [topic for topic in dict.fromkeys(topics) if topic not in given.glossary]

        def notes(names: Iterable[str]) -> list[Topic]:
            return [Topic("note", name) for name in names if game.notes.get(name, ir.Notes()).sentences]

        def tells_the_start(state: ir.Variable) -> bool:
            text = " ".join(words.text for words in game.notes.get(state.name, ir.Notes()).written)
            return self._catalogue.mentions("beginning", text) or any(map(_is_something, state.first))

        shown = [Topic("table", name) for name in game.manual.tables if worth_printing(game, name)]
        settings = [setting.name for setting in game.settings]
        ends = tuple(step.when for phase in game.phases for step in phase.steps if always_ends(step.body))
        targets = {node.span.text for node in ir.walk(ends) if isinstance(node, ir.Const)}
        first = [name for name in settings if name not in targets] + [
            s.name for s in game.variables if tells_the_start(s)
        ]
        picture = [
            manual.Picture(game.span, phase.head, ir.Notes()) for phase in (turn or roles[1])[:1] if game.variables
        ]
        before_play = [*sections(SETUP), *notes(["(players)", *first, *opening]), *whole(setup)]
        contents: dict[str, Sequence[manual.Chapter | Topic | manual.Picture]] = {
            COMPONENTS: [Topic("pieces", ""), *sections(COMPONENTS), *shown],
            AIM: [*sections(AIM), *notes(name for name in settings if name in targets)],
            SETUP: [*before_play, *picture],
            TURN: titled(turn, True) if len(turn) > 1 else whole(turn) or notes(["(start)"]),
            SPECIAL: titled(special, False),
            END: [*(Topic("step", label) for label in steps), *whole(end), *sections(END)],
        }
        chapters = (
            manual.Chapter(english.say(title), False, tuple(item for item in items if item not in given.omitted))
            for title, items in contents.items()
        )
        return replace(given, chapters=tuple(chapters))

    def _recurs(self, phase: Phase) -> bool:
        """Whether play can come back to it, or stay in it for one move or throw after another."""
        own = [step for step in phase.steps if step.kind is not StepKind.RULE and not step.once]
        stays = not phase.then and not all(_closes_with(step.body, (ir.Go, ir.Resume, ir.End)) for step in own)
        resumes = any(can(step, ir.Resume) for other in self.reach([phase]) for step in other.steps)
        return stays or resumes or phase in self.reach(self.next[phase])

    def _played(self) -> list[Phase]:
        """The phases that make up the turns."""

        def is_play(step: Step) -> bool:
            moves = (StepKind.MOVE, StepKind.MUST_MOVE)
            return step.kind in moves or (step.kind is StepKind.CHANCE and can(step, ir.End))

        def endings(phases: Iterable[Phase]) -> set[str]:
            return {step.label for phase in phases for step in phase.steps if can(step, ir.End)}

        played = [phase for phase in self.order if any(map(is_play, phase.steps))]
        thrown = [phase for phase in self.order if any(step.kind is StepKind.CHANCE for step in phase.steps)]
        # Throws that go round are turns too, unless they lead up to moves (a deal) or only follow some games (a tie).
        moves_recur = any(map(self._recurs, played))
        played += [
            phase
            for phase in filter(self._recurs, thrown)
            if set(played).isdisjoint(ahead := self.reach([phase]))
            and (not moves_recur or endings(ahead) == endings(self.order))
        ]
        # A move that is made once, on the way to the first round, sets the game up.
        rounds = set(filter(self._recurs, played))
        later = self.reach(rounds)
        played = [
            p for p in played if p in later or rounds.isdisjoint(self.reach([p])) or endings([p]) - endings(later)
        ]
        return played or thrown or [self.first]

    def _roles(self) -> tuple[list[Phase], list[Phase], list[Phase], list[Phase]]:
        """The phases before the first turn, those of a turn, those that interrupt it, and those after the last."""
        played = self._played()
        after = self.reach(played)
        goes = [way for phase in self.order for step in phase.steps for way in effects.exits(step.body)]
        called = {go.target.phase for go in goes if isinstance(go, ir.Go) and go.then}
        called -= {go.target.phase for go in (*goes, self._game.start) if isinstance(go, ir.Go) and not go.then}
        setup, turn, special, end = (list[Phase]() for _ in range(4))
        for phase in self.order:
            if phase not in after:
                setup.append(phase)
            elif phase.head in called:
                special.append(phase)
            else:
                (turn if set(self.reach([phase])) & set(played) else end).append(phase)
        return setup, turn, special, end


def title_of(english: English, phase: Phase) -> str:
    if phase.head.within:
        return capital(english.nouns.spaced(phase.head.name.rpartition(".")[2]))
    return capital(english.text(phase.notes.label) if phase.notes.label else english.nouns.spaced(phase.head.name))


def shows_each(piece: manual.Piece, rows: ty.Type) -> bool:
    """Whether it is a card for each row of this table."""
    return piece.kind is manual.PieceKind.CARD and [local.type for local in piece.drawing.parameters] == [rows]


def worth_printing(game: Game, name: str) -> bool:
    table = game.manual.tables[name]
    has_cards = any(view.row and view.row.type == table.type for view in game.manual.views)
    has_cards |= any(shows_each(piece, table.type) for piece in game.manual.pieces) and has_text(table)
    return has_cards or bool(game.notes[name].sentences) or has_data(game, name)


def has_text(table: manual.PrintableTable) -> bool:
    return any(isinstance(column.body.type, ty.TextType) for column in table.columns.values())


def has_data(game: Game, name: str) -> bool:
    """Whether a player needs a table's cells: steps look rows up in it, and no picture of a position shows them."""
    table = game.manual.tables[name]
    columns = set(table.columns.values())
    if has_text(table):
        return True
    pictures: list[manual.View | manual.NamedDrawing] = [
        *(view for view in game.manual.views if not view.row),
        *game.manual.drawings.values(),
    ]
    for node in ir.walk(tuple(picture.body for picture in pictures)):
        if isinstance(node, ir.Call) and node.function in columns:
            return False
    waiting: list[object] = [(step.when, step.weight, step.body) for phase in game.phases for step in phase.steps]
    seen: set[ir.Function | ir.Action] = set()
    while waiting:
        for node in ir.walk(waiting.pop()):
            callee = node.function if isinstance(node, ir.Call) else node.action if isinstance(node, ir.Do) else None
            if callee and callee not in seen:
                seen.add(callee)
                # A `def` that reads no state and takes no row of this table has only worked something out from it.
                helper = isinstance(callee, ir.Function) and not callee.reads
                if not helper or any(parameter.type == table.type for parameter in callee.parameters):
                    waiting.append(callee.body)
    return not seen.isdisjoint(columns)


def _is_something(value: Value) -> bool:
    """Not 0, none, false or empty."""
    return (
        any(map(_is_something, value)) or (len(value) > 2)
        if isinstance(value, tuple)
        else bool(value) and value is not NONE
    )


def _in_reading_order(phase: Phase, written: dict[str, int]) -> list[Step]:
    """As written, but an exception after the rule that it breaks, and `otherwise` last."""
    waiting = sorted(phase.steps, key=lambda step: (step.otherwise, written.get(step.label, 0)))
    done: list[Step] = []
    while waiting:
        step = next(s for s in waiting if not any(a is s and b in waiting for a, b in phase.overrides))
        waiting.remove(step)
        done.append(step)
    return done

"""A quiz for a rulebook: situations from random plays, and how the interpreter settles each.

    python benchmarks/readers.py spec/dicebridge/dicebridge.rules OUT --set players=3 --hide safe_hands

writes OUT-questions.md for a reader who has only the book, and OUT-answers.md for whoever marks it. Situations are
grouped by the steps that follow them, and each group gives one in turn, so that rare rules are asked about too.
"""

import argparse
import itertools
import random
from collections.abc import Hashable, Iterator
from pathlib import Path

import verifier
from verifier.book.contents import Contents
from verifier.book.english import English
from verifier.book.narrator import Narrator
from verifier.book.nouns import capital
from verifier.book.styled import unstyled
from verifier.explore.sample import pick
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import PlayEvent, Playthrough
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Step, StepKind
from verifier.model.values import NONE, items_of

QUESTION = """You have only the rulebook. Players sit clockwise by their numbers. For each situation, say what the
rules make of what happens now: what changes on the table, and what follows by itself. Then say who must choose or
throw next, and list all that this player may do. Assume that nothing goes wrong unless you are told so."""
HISTORY = 14
LISTED = 12


class Quiz:
    def __init__(self, game: Game, hidden: list[str]) -> None:
        self.machine = Machine(game)
        self.english = English(self.machine)
        self.narrator = Narrator(self.machine, self.english)
        self.contents = Contents(game, self.english)
        self.places = [
            place
            for place in words.places(self.machine)
            if place.variable.name not in hidden and not place.variable.internal
        ]

    def situations(
        self, dice: random.Random, steps: int
    ) -> Iterator[tuple[Hashable, list[PlayEvent], list[PlayEvent]]]:
        """Each with its kind, the events before it, and its own event with the rules that follow."""
        game = Playthrough(self.machine)
        for _ in range(steps):
            game.follow()
            if not game.options():
                game = Playthrough(self.machine)
                continue
            at = len(game.events)
            game.take(pick(game.options(), dice))
            game.follow()
            own, options = game.events[at:], game.options()
            if own[1:] or any(option.player for option in options):
                steps_taken = tuple(event.choice[0].step.name for event in own)
                kind = (steps_taken, tuple(dict.fromkeys(o.step.name for o in options)), min(len(options), 3))
                yield kind, game.events[max(at - 4 * HISTORY, 0) : at], own

    def is_routine(self, step: Step) -> bool:
        """The book leaves it out, and all it does is let play go on."""
        return self.contents.is_omitted(step) and all(isinstance(way, ir.Resume) for way in effects.exits(step.body))

    def told(self, events: list[PlayEvent]) -> list[str]:
        return [
            self.narrator.told(event.before, each, each.player)
            for event in events
            for each in event.choice
            if each.step.notes.label or each.step.kind is not StepKind.RULE
        ]

    def table(self, moment: Moment) -> dict[str, str]:
        nouns, found = self.english.nouns, {}
        for variable, key, slot in self.places:
            indexes = [nouns.value(value, index.type) for value, index in zip(key, variable.indexes, strict=True)]
            value, type_ = moment[slot], ty.certain(variable.type)
            text = nouns.value(value, variable.type)
            if isinstance(type_, ty.CollectionType) and type_.kind == "pile":
                text = f"{len(items_of(value, 'pile'))} cards"
            elif value is not NONE and (table := self.machine.game.manual.tables.get(str(type_))):
                cells = {
                    key: each.body.cells[value] for key, each in table.columns.items() if isinstance(each.body, ir.Pick)
                }
                fixed = {
                    key: cell for key, cell in cells.items() if isinstance(cell, ir.Const) and cell.type != ty.BOOL
                }
                if any(isinstance(cell.type, ty.TextType) for cell in fixed.values()):
                    text = ", ".join(f"{key} {nouns.value(cell.value, cell.type)}" for key, cell in fixed.items())
            found[capital(nouns.place(variable, indexes))] = text
        return found

    def in_short(self, table: dict[str, str]) -> str:
        """The places of a large board are listed by what is on them."""
        parts = []
        for variable, group in itertools.groupby(
            zip(self.places, table.items(), strict=True), lambda pair: pair[0].variable
        ):
            if len(variable.keys) <= LISTED:
                parts += [f"{name}: {text}" for _, (name, text) in group]
                continue
            nouns, by_content = self.english.nouns, dict[str, list[str]]()
            for place, (_, text) in group:
                indexes = (
                    nouns.value(value, index.type) for value, index in zip(place.key, variable.indexes, strict=True)
                )
                by_content.setdefault(text, []).append("/".join(indexes))
            parts += [f"{capital(variable.name)} is {text} on: {' '.join(names)}" for text, names in by_content.items()]
        return "; ".join(parts)

    def question(self, earlier: list[PlayEvent], own: list[PlayEvent]) -> str:
        history = [event for event in earlier if not self.is_routine(event.choice[0].step)]
        table = self.in_short(self.table(own[0].before))
        past = " ".join(self.told(history)[-HISTORY:]) or "Nothing."
        return f"**So far:** ... {past}\n\n**The table after that:** {table}.\n\n**Now:** {self.told(own[:1])[0]}"

    def answer(self, own: list[PlayEvent]) -> str:
        after = own[-1].after
        assert after
        old, new = self.table(own[0].before), self.table(after)
        changes = "; ".join(f"{name} is {text}" for name, text in new.items() if old[name] != text)
        menu = self.machine.menu(after)
        if after[PHASE] == OVER:
            then = words.outcome(after)
        elif not menu.moves[0].player:
            then = "chance decides: " + " ".join(self.narrator.told(after, move, 0) for move in menu.moves[:2]) + " ..."
        else:
            then = "one of: " + " ".join(self.narrator.told(after, move, move.player) for move in menu.moves)
        follows = " ".join(self.told(own[1:])) or "nothing"
        return f"- Follows by itself: {follows}\n- Changes: {changes or 'none'}\n- Next, {then}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("out")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--hide", action="append", default=[], help="a state that is only bookkeeping")
    parser.add_argument("--skip", action="append", default=[], help="a step that is not worth asking about")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    game = verifier.load(options.file, settings=dict(each.split("=", 1) for each in options.set))
    quiz, dice = Quiz(game, options.hide), random.Random(options.seed)
    groups: dict[Hashable, list[tuple[list[PlayEvent], list[PlayEvent]]]] = {}
    for kind, earlier, own in quiz.situations(dice, options.steps):
        if own[0].choice[0].step.name not in options.skip:
            groups.setdefault(kind, []).append((earlier, own))
    hands = [dice.sample(group, min(len(group), options.count)) for group in groups.values()]
    dice.shuffle(hands)
    chosen = [each for row in itertools.zip_longest(*hands) for each in row if each][: options.count]
    questions = [f"## {at}\n\n{quiz.question(*each)}" for at, each in enumerate(chosen, 1)]
    answers = [f"## {at}\n\n{quiz.answer(own)}" for at, (_, own) in enumerate(chosen, 1)]
    title = f"# {game.title}, with {game.players} players"
    for name, parts in (("questions", [title, QUESTION, *questions]), ("answers", [title, *answers])):
        Path(f"{options.out}-{name}.md").write_text(unstyled("\n\n".join(parts)) + "\n", encoding="utf-8")
    print(f"{len(chosen)} situations, from {len(groups)} kinds")


if __name__ == "__main__":
    main()

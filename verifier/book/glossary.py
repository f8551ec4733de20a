"""The glossary: the game's own terms, and whatever the English from logic has called by name."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.book import document as d
from verifier.book import styled
from verifier.book.english import English
from verifier.book.instructions import Instructions
from verifier.book.nouns import capital, sentence
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game
from verifier.model.manual import Topic

_Term = ir.Function | ir.Action | ir.ProcedureHead


class Glossary:
    def __init__(self, game: Game, english: English, instructions: Instructions, literal: bool) -> None:
        self._game, self._english, self._instructions, self._literal = game, english, instructions, literal
        logic = tuple((s.when, s.by, s.weight, s.body) for phase in game.phases for s in phase.steps)
        self._functions = {n.function.name: n.function for n in effects.with_callees(logic) if isinstance(n, ir.Call)}

    def chapter(self, topics: tuple[Topic, ...]) -> list[d.Block]:
        """Call it when all the rules have been put into words."""
        from_logic = dict(self._from_logic())
        own = (self._entry(topic) for topic in topics if topic.name not in from_logic)
        entries = sorted(
            (e for e in (*own, *from_logic.values()) if e.text), key=lambda e: e.lead.strip("\u201c").casefold()
        )
        return [d.Heading(1, self._english.say("Glossary")), d.Entries(tuple(entries))] if entries else []

    def _entry(self, topic: Topic) -> d.Paragraph:
        game, english, name = self._game, self._english, topic.name
        if topic.kind == "section":
            every = [section.notes for section in game.sections if section.title == name]
        else:
            every = [game.notes.get(name) or game.manual.notes.get(name, ir.Notes())]
            label, function = every[0].label, self._functions.get(name)
            state = next((variable for variable in game.variables if variable.name == name), None)
            if state:
                name = english.nouns.place(state, []).removeprefix("the ")
            else:
                name = english.text(label) if label and not function else english.nouns.spaced(name)
            if function and english.phrase(function):
                every = []  # Such a phrase only says the name again.
        text = " ".join(sentence(styled.unsigned(text)) for notes in every for text in english.paragraphs(notes))
        return d.Paragraph(text, capital(name))

    def _from_logic(self) -> Iterator[tuple[str, d.Paragraph]]:
        """Explaining one term may name more."""
        said: dict[_Term, d.Paragraph | None] = {}
        while len(said) < len(named := self._named()):
            said |= {term: self._explained(term) for term in named if term not in said}
        return ((term.name, paragraph) for term, paragraph in said.items() if paragraph)

    def _named(self) -> list[_Term]:
        return [*self._english.terms, *self._instructions.actions, *self._english.procedures]

    def _explained(self, term: _Term) -> d.Paragraph | None:
        english, literal = self._english, self._literal
        known = english.having({}, term.parameters)
        if isinstance(term, ir.ProcedureHead):
            procedure = next(each for each in self._game.procedures if each.head is term)
            if procedure.picks_a_row or (procedure.notes.sentences and not literal):
                return None  # It stands among the rules.
            term = ir.Action(term.name, term.span, term.parameters, procedure.body, False, procedure.notes)
        phrase = isinstance(term, ir.Function) and english.phrase(term)
        if isinstance(term.body, ir.Pick) or (phrase and not literal):
            return None  # A column is explained by its table, and a phrase by itself.
        own, logic = "" if phrase else " ".join(english.paragraphs(term.notes, known)), ""
        if isinstance(term, ir.Action):
            name = self._instructions.action(term, known)
            if literal or not own:
                logic = " ".join(map(sentence, self._instructions.block(term.body, known))) or "Nothing happens."
        else:
            name = english.named(term, known)
            if literal or not own:
                logic = sentence((english.condition if term.body.type == ty.BOOL else english.term)(term.body, known))
        return d.Paragraph(own or logic, capital(name), logic if own else "")

"""Saying what happened in a play, as far as one player may know."""

from __future__ import annotations

import re
from functools import partial

from verifier.book import styled
from verifier.book.arguments import after_the_verb
from verifier.book.english import English
from verifier.book.nouns import one, quoted, sentence
from verifier.book.verbs import conjugated
from verifier.interpreter.frame import WINNERS, Moment
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.secrets import Visibility, hidden_by_default
from verifier.model import ir
from verifier.model import types as ty

_DONE = {"draw": "drawn", "deal": "dealt", "look": "looked at", "roll": "rolled"}


class Narrator:
    def __init__(self, machine: Machine, english: English) -> None:
        self._machine, self._english, self._visibility = machine, english, Visibility(machine)
        self._nouns, self._catalogue = english.nouns, english.nouns.catalogue

    def told(self, moment: Moment, instance: Instance, viewer: int) -> str:
        deed = self.deed(moment, instance, viewer)
        if not instance.player:
            return sentence(self._luck(moment, instance, viewer) or deed)
        who = self._catalogue.say("Player {number}", number=instance.player)
        if self._catalogue.is_english:
            deed = re.sub(r"\byour\b", "their", deed)
            if verb := conjugated(deed):
                return sentence(f"{who} {verb}")
            if not instance.step.notes.label:
                name = self._nouns.spaced(instance.step.name)
                rest = re.sub(r"^ (?=\S)", ": ", deed.removeprefix(name))
                return sentence(f"{who} chooses {quoted(name)}{rest}")
        return sentence(f"{who}: {deed}")

    def deed(self, moment: Moment, instance: Instance, viewer: int) -> str:
        step, nouns = instance.step, self._nouns
        if not self._sees(moment, instance, viewer):
            return self._catalogue.say("{move}, in secret", move=nouns.spaced(step.name))
        if step.notes.label:
            return "".join(self._piece(part, moment, instance) for part in step.notes.label)
        if instance.player and instance.arguments and self._catalogue.is_english:
            objects = after_the_verb(nouns, step, instance.arguments)
            return f"{nouns.spaced(step.name)} {objects}"
        pairs = [
            (p.local, nouns.value(v, p.local.type)) for p, v in zip(step.parameters, instance.arguments, strict=True)
        ]
        given = self._catalogue.all_of(text if len(pairs) == 1 else nouns.index(local, text) for local, text in pairs)
        return nouns.spaced(step.name) + (f"{'' if instance.player else ':'} {given}" if given else "")

    def outcome(self, moment: Moment) -> str:
        say, winners = self._catalogue.say, moment[WINNERS]
        if len(winners) > 1:
            return say("Players {numbers} share the win.", numbers=self._catalogue.all_of(map(str, winners)))
        return say("Player {number} wins.", number=winners[0]) if winners else say("Nobody wins.")

    def _sees(self, moment: Moment, instance: Instance, viewer: int) -> bool:
        return hidden_by_default(partial(self._visibility.sees_arguments, moment, viewer, instance))

    def _luck(self, moment: Moment, instance: Instance, viewer: int) -> str | None:
        """What came of a `draw`, `deal`, `look at` or `roll`, on which the author can put no `shown as`."""
        step = instance.step
        if not (step.implied and step.name in _DONE and self._catalogue.is_english):
            return None
        type_, is_seen = step.parameters[0].local.type, self._sees(moment, instance, viewer)
        outcome = self._nouns.value(instance.arguments[0], type_)
        if step.name != "roll":
            subject = f"{one(self._nouns.kind(type_))} is"
        elif isinstance(type_, ty.CollectionType):
            subject = "the dice are"
        else:
            subject = "a die is"
        return f"{subject} {_DONE[step.name]}{f': {outcome}' if is_seen else ' in secret'}"

    def _piece(self, part: str | ir.Expr, moment: Moment, instance: Instance) -> str:
        if isinstance(part, str):
            return styled.coded(part)
        try:
            value = self._machine.evaluate(part, moment, bindings_of(instance))
        except Fault:
            return self._english.text((part,))
        return self._nouns.value(value, part.type, bare=True)

"""What two versions have in common: their state, and the phases whose logic is the same."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from verifier.compare.fingerprint import Fingerprints, layout
from verifier.compare.side import Side, neutral
from verifier.interpreter import words
from verifier.interpreter.frame import ARGUMENTS, PHASE, RESUMES, SPENT, Moment, slot_getter
from verifier.interpreter.words import Place
from verifier.model import effects, ir
from verifier.model.game import Game
from verifier.model.values import Value

EVERY_PHASE = -1


class Shared(NamedTuple):
    """A place on the table that both have: the same name and the same indexes."""

    ours: Place
    theirs: Place


class Overlap:
    """`ours` and `theirs` are the first and the second version, here and wherever two are compared.

    A phase that is not `changed` has the same steps in both, and touches only state that both hold in the same way.
    So from two moments that are `in_step`, it takes both to moments that are, and leaves `their_own` slots alone.
    """

    def __init__(self, ours: Side, theirs: Side, prints: Fingerprints) -> None:
        a, b = ours.game, theirs.game
        self.places = list(_shared(ours, theirs))
        layouts = {variable: layout(variable) for variable in (*a.variables, *b.variables)}
        alike = {x: layouts[x] == layouts[y] for x, y in {(p.ours.variable, p.theirs.variable) for p in self.places}}
        exact = [place for place in self.places if alike[place.ours.variable]]
        self._converted = [place for place in self.places if not alike[place.ours.variable]]
        self._pickers = [slot_getter([place[side].slot for place in exact]) for side in (0, 1)]

        sight = [_sight(game, prints) for game in (a, b)]
        odd = {name for name in sight[0].keys() | sight[1].keys() if sight[0].get(name) != sight[1].get(name)}
        self.secrets = [place for place in self.places if place.ours.variable.name in odd]
        """The places of which it must be asked, at every choice, who sees them."""
        hidden = sum(len(audience.variable.keys) for game in (a, b) for audience in game.audiences)
        self.own_secrets = hidden > sum(place.variable.secret for shared in self.places for place in shared)
        """Whether one has a secret place that the other lacks."""
        every = sum(len(variable.keys) for game in (a, b) for variable in game.variables)
        self.one_table = every == 2 * len(self.places) and not self.secrets
        """Whether both have the same places, which the same players see."""

        their_prints = {prints.phase(phase) for phase in b.phases}
        self.changed = sum(1 << phase.head.number for phase in a.phases if prints.phase(phase) not in their_prints)
        """A bit for each of our phases."""
        self.identical = (
            a.players == b.players
            and not (self.changed or self._converted)
            and prints.of(a.start) == prints.of(b.start)
            and all(x.first == y.first for x, y in {(p.ours.variable, p.theirs.variable) for p in exact})
            and _audiences(a, prints) == _audiences(b, prints)
        )
        if self.secrets or a.players != b.players:
            self.changed = EVERY_PHASE

        heads = {layout(phase.head): phase.head.number for phase in b.phases}
        self._phases = [heads.get(layout(phase.head)) for phase in a.phases]
        self._our_arguments, frame = ours.machine.frame.argument_slots, theirs.machine.frame
        self._their_arguments = frame.argument_slots
        self._padding = (0,) * frame.argument_slots
        copied = {place.theirs.slot: place.ours.slot for place in exact}
        state = range(ARGUMENTS + frame.argument_slots, frame.width)
        self._own = [slot for slot in state if slot not in copied]
        copied |= {slot: ours.machine.frame.width + at for at, slot in enumerate(self._own)}
        self._sources = [copied[slot] for slot in state]

    def state(self, side: int, moment: Moment) -> Hashable:
        """Equal for a moment of ours (side 0) and one of theirs (side 1) if the state that both have is."""
        exact: Hashable = self._pickers[side](moment)
        if not self._converted:
            return exact
        return exact, tuple(neutral(moment[p[side].slot], p[side].variable.type) for p in self._converted)

    def in_step(self, ours: Moment, theirs: Moment) -> bool:
        """Whether two unfinished games have the same state and stand in the same place."""
        control = self._control(ours) if self._phases[ours[PHASE]] == theirs[PHASE] else None
        return (
            control is not None and control == theirs[: len(control)] and self.state(0, ours) == self.state(1, theirs)
        )

    def their_own(self, theirs: Moment) -> Moment:
        return tuple([theirs[slot] for slot in self._own])

    def theirs(self, ours: Moment, own: Moment) -> Moment:
        """Their moment that is in step with ours."""
        control, both = self._control(ours), ours + own
        assert control
        return control + tuple([both[source] for source in self._sources])

    def _control(self, ours: Moment) -> Moment | None:
        phase, resumes = self._phases[ours[PHASE]], ours[RESUMES]
        if resumes:
            resumes = tuple((self._phases[later], self._fitted(arguments)) for later, arguments in resumes)
        if phase is None or (resumes and any(later is None for later, _ in resumes)):
            return None
        return (phase, resumes, ours[SPENT], (), *self._fitted(ours[ARGUMENTS : ARGUMENTS + self._our_arguments]))

    def _fitted(self, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
        return (arguments + self._padding)[: self._their_arguments]


def _shared(ours: Side, theirs: Side) -> Iterator[Shared]:
    def name(place: Place) -> Hashable:
        indexes = zip(place.key, place.variable.indexes, strict=True)
        return place.variable.name, tuple(neutral(value, index.type) for value, index in indexes)

    others = {name(place): place for place in words.places(theirs.machine)}
    return (Shared(place, other) for place in words.places(ours.machine) if (other := others.get(name(place))))


def _audiences(game: Game, prints: Fingerprints) -> dict[str, Hashable]:
    return {audience.variable.name: prints.audience(audience) for audience in game.audiences}


def _sight(game: Game, prints: Fingerprints) -> dict[str, Hashable]:
    """For each secret, what is equal in two games if the same players see it whenever their shared state is equal."""
    by_phase = {a.variable.name for a in game.audiences if ir.ControlState.CONTROL in effects.reads(a.condition)}
    return _audiences(game, prints) | {name: object() for name in by_phase}

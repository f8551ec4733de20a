"""The statements about one phase that might be invariants: none is broken by a sample."""

from __future__ import annotations

import enum
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from verifier.prove.features import measure
from verifier.prove.guesses import Guess, Guesser, Tier
from verifier.prove.system import System, Transition
from verifier.smt.evaluate import BatchEvaluator, Column, Evaluator
from verifier.smt.terms import T, inside, is_exact, slots_in

_LARGE = 120
_MOST_DISTRUST = 4
_ASIDE = 2


class Standing(enum.Enum):
    OPEN = enum.auto()
    PROVED = enum.auto()
    DROPPED = enum.auto()


@dataclass(frozen=True)
class Doubt:
    """A moment that no known invariant excludes, and that may yet be out of reach. With a `step`, the one before."""

    slots: Sequence[int]
    about: frozenset[int]
    """The slots that matter."""
    step: Transition | None = None


@dataclass(eq=False)
class Fact:
    """That `term` holds at every moment of play at this location, between rules too.

    One that is `derived` says again what another fact or a goal says, seen from a step earlier.
    """

    location: int
    term: T
    parts: Sequence[T]
    words: str
    tier: Tier
    slots: frozenset[int]
    size: int
    derived: bool = False
    patience: int = 0
    """How many more steps back it may be followed, if it fails."""
    standing: Standing = Standing.OPEN
    doubt: Doubt | None = None
    lemmas: list[Lemma] | None = None
    hard: bool = False
    """Whether Z3 has given up on one of its steps."""

    @property
    def rank(self) -> int:
        """When it is tried as a hypothesis. A large one can make Z3 give up, even if it is of no use."""
        if self.size > _LARGE * len(self.parts) + len(self.slots):
            return Tier.FOUND if self.tier is Tier.FOUND else max(Tier) + 1
        return min(self.tier, Tier.CLAIM) if self.standing is Standing.PROVED else self.tier

    @property
    def is_long_shot(self) -> bool:
        return self.tier is Tier.LONG_SHOT and self.standing is Standing.OPEN

    @property
    def is_guess(self) -> bool:
        return not self.derived and self.tier is not Tier.CLAIM


@dataclass(eq=False)
class Lemma:
    """That `denial` is false at this location wherever the facts in `support` hold."""

    location: int
    denial: T
    words: str
    owner: Fact | None = None
    transition: Transition | None = None
    part: T = 1
    """The part of its owner that it is about."""
    support: list[Fact] | None = None
    borrowed: tuple[Fact, T] | None = None
    """A fact in `support` of which only this part is needed."""
    avoided: set[Fact] = field(default_factory=set)
    fallback: Fact | None = None
    """Its own statement as a fact, once that has been tried."""


class Pool:
    def __init__(self, system: System, location: int, rows: Column, distrust: Counter[int]) -> None:
        """`distrust` counts, for each slot, the guesses about it that were dropped. Its samples must be few."""
        self._distrust = distrust
        self.location = location
        self.samples = BatchEvaluator(rows, system.budget)
        self.facts: dict[T, Fact] = {}
        self._system = system
        self._about: defaultdict[int, list[Fact]] = defaultdict(list)
        self._guessed = False
        self._extra: list[Sequence[int]] = []
        fixed = system.fixed[location]
        self.usual: list[int] = rows[0].tolist() if len(rows) else [fixed.get(s, v) for s, v in enumerate(system.start)]
        """A moment at which every fact holds, if any was sampled."""

    def add(self, guess: Guess, derived: bool = False, patience: int = 0) -> Fact | None:
        """The fact, unless a sample breaks it or it has been dropped."""
        term = self._system.terms.all(guess.parts)
        if term not in self.facts:
            if term == 1 or (is_exact(term) and not self.samples(term).all()):
                return None
            parts = [part for part in guess.parts if part != 1]
            fact = Fact(
                self.location,
                term,
                parts,
                guess.words,
                guess.tier,
                slots_in([term]),
                len(inside([term])),
                derived,
                patience,
            )
            self.facts[term] = fact
            for slot in fact.slots:
                self._about[slot].append(fact)
        fact = self.facts[term]
        return None if fact.standing is Standing.DROPPED else fact

    def revive(self, guess: Guess) -> None:
        """Adds a guess, also if it has been dropped: others may have come that it lacked then."""
        if (fact := self.facts.get(self._system.terms.all(guess.parts))) and fact.standing is not Standing.PROVED:
            fact.standing, fact.lemmas, fact.hard = Standing.OPEN, None, False
            fact.tier, fact.words, fact.derived = guess.tier, guess.words, False
        self.add(guess)

    def guess(self) -> None:
        if not self._guessed:
            with self._system.budget.aside("guessing invariants"):
                self._fit(self.samples)
            self._guessed = True

    def inherit(self, earlier: Pool) -> None:
        """Where no sample has got, the broad guesses of a phase that leads there are the best to be had."""
        earlier.guess()
        control = frozenset(self._system.program.layout.control)
        for fact in earlier.facts.values():
            if fact.tier in (Tier.WHOLE, Tier.LAW) and not fact.derived and control.isdisjoint(fact.slots):
                self.add(Guess(fact.parts, fact.words, fact.tier))

    def widen(self, moment: Sequence[int]) -> None:
        """Adds guesses that allow for a moment at which induction has arrived, though no sample has."""
        self._extra.append(moment)
        if not len(self.samples):
            self.usual = list(moment)
        self._fit(
            BatchEvaluator(
                np.concatenate([self.samples.rows, np.array(self._extra, dtype=np.int64)]), self._system.budget
            )
        )

    def _fit(self, moments: BatchEvaluator) -> None:
        if not len(moments):
            self.add(Guess([0], "no play gets here", Tier.RELATION))
            return
        terms = self._system.terms
        for guess in Guesser(self._system, measure(self._system, self.location), moments).guesses():
            terms.budget.spend(10 + len(moments) // 100)
            if (term := terms.all(guess.parts)) not in self.facts and moments(term).all():
                self.add(guess)

    def broken(
        self, moment: Evaluator, slots: Iterable[int], usable: Callable[[Fact], bool], focus: frozenset[int]
    ) -> list[Fact]:
        """Of the facts about these slots that the moment breaks, those that are the most worth trying.

        A guess that does not touch the `focus` can help only by saying that a step never happens, which is seldom so.
        """
        self.guess()
        about = dict.fromkeys(itertools.chain(*(self._about[slot] for slot in sorted(slots))))
        ranks: defaultdict[int, list[Fact]] = defaultdict(list)
        for fact in (*about, *([self.facts[0]] if 0 in self.facts else [])):
            if fact.standing is not Standing.DROPPED and usable(fact):
                doubted = fact.is_guess and fact.standing is Standing.OPEN and fact.tier is not Tier.FOUND
                distrust = min((self._distrust[slot] for slot in fact.slots), default=0) if doubted else 0
                aside = _ASIDE * (doubted and focus.isdisjoint(fact.slots))
                ranks[fact.rank + min(distrust, _MOST_DISTRUST) + aside].append(fact)
        for rank in sorted(ranks):
            if found := [fact for fact in ranks[rank] if not moment(fact.term)]:
                return found
        return []

"""The samples of one location, and the statements about it that might be invariants: no sample breaks them."""

from __future__ import annotations

import enum
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from verifier.prove.guesses import Guesser
from verifier.prove.hazards import Hazard
from verifier.prove.ledger import Invariant, StepCheck
from verifier.prove.measures import Measures
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import System
from verifier.smt.closures import has_no_closure
from verifier.smt.construction import Given
from verifier.smt.evaluate import BatchEvaluator, Evaluator, Numbers
from verifier.smt.terms import T, is_exact, leaves_of, slots_in

_COMPARED = 600
"""Samples among which the one nearest to a moment is looked for."""
_FITTED = 4_000
_FEW = 4
_MOST_IMAGINED = 12


class Standing(enum.Enum):
    OPEN = enum.auto()
    PROVED = enum.auto()
    DROPPED = enum.auto()


@dataclass(eq=False)
class Fact:
    """A statement that may be an invariant. It is part of a `guess`, which has its words."""

    invariant: Invariant
    guess: Guess
    cause: Lemma | None = None
    """The lemma for which it was learned, if it was."""
    support: float = math.inf
    """How many samples would be expected to break it, were it a coincidence."""
    standing: Standing = Standing.OPEN
    lemmas: list[Lemma] | None = None
    may_be_implied: bool = True
    """Whether it is yet to be tried if other facts about the same moment imply it."""

    @property
    def term(self) -> T:
        return self.invariant.term

    @property
    def kind(self) -> str:
        """The same for facts that say the same of different cards or places."""
        return self.guess.pattern or self.guess.words

    @property
    def is_worth_implying(self) -> bool:
        return self.may_be_implied and self.guess.tier is Tier.CLAIM

    @property
    def is_implied(self) -> bool:
        """Whether it is to follow from other facts about the same moment, and not from the steps that lead there."""
        return bool(self.lemmas and self.lemmas[0].check is None)

    @property
    def is_step_back(self) -> bool:
        """Whether it only says again what a lemma says."""
        return self.cause is not None and self.support == math.inf

    @property
    def tier(self) -> Tier:
        is_one_of_many = self.guess.tier in (Tier.SORTS, Tier.GIVEN)
        return Tier.KNOWN if self.standing is Standing.PROVED and not is_one_of_many else self.guess.tier


@dataclass(eq=False)
class Lemma:
    """That a hazard is false wherever some `facts` hold.

    With an `owner`, the hazard is that the step of the `check` breaks that; or with no check, that it is false.
    """

    hazard: Hazard
    owner: Fact | None = None
    check: StepCheck | None = None
    facts: list[Fact] | None = None
    in_twin: list[Fact] = field(default_factory=list)
    """Those of them that are said of the hazard's second moment."""
    setbacks: int = 0
    """How many facts that were learned for it have been dropped."""

    @property
    def is_supported(self) -> bool:
        return self.facts is not None and all(fact.standing is not Standing.DROPPED for fact in self.facts)

    @property
    def takes_claims(self) -> bool:
        """With no step between them, claims must not prove each other in a circle."""
        return bool(self.check or not self.owner)

    @property
    def is_for_a_doubtful_guess(self) -> bool:
        return bool(self.owner and Tier.BOUND <= self.owner.guess.tier <= Tier.PATTERN)

    @property
    def is_worth_patience(self) -> bool:
        return not self.owner or self.owner.guess.tier <= Tier.RELATION

    @property
    def words(self) -> str:
        """For its hazard."""
        if self.owner and self.check:
            return f"that `{self.check.transition.name}` breaks this: {self.owner.guess.words}"
        return f"that {self.hazard.words}"

    def ancestors(self) -> list[Fact]:
        """The learned facts for whose sake it is asked, the latest first."""
        found, fact = [], self.owner
        while fact and fact.cause:
            found.append(fact)
            fact = fact.cause.owner
        return found


class Pool:
    def __init__(self, system: System, measures: Measures, location: int, rows: Numbers) -> None:
        self.location, self._system, self._measures, self._budget = location, system, measures, system.budget
        self.samples = BatchEvaluator(rows, system.budget)
        self.later: list[Evaluator] = []
        """Moments that Z3 has found play to reach from a sample."""
        self.imagined: list[Evaluator] = []
        self._imagined_bits: dict[T, tuple[int, int]] = {}
        self.facts: dict[T, Fact] = {}
        self.about_groups: list[Fact] = []
        """The likely ones that speak of a set which a `repeat` grows. Samples say nothing of those."""
        self._about: defaultdict[int, list[Fact]] = defaultdict(list)
        self._alike: defaultdict[str, list[T]] = defaultdict(list)
        self._of_kind: defaultdict[str, list[Fact]] = defaultdict(list)
        self._bits: dict[T, tuple[int, int]] = {}
        self._allowed_for: list[Sequence[int]] = []
        self._is_guessed = False

    def __len__(self) -> int:
        return len(self.samples) + len(self.later)

    def row(self, at: int) -> Sequence[int]:
        row: Sequence[int] = (
            self.samples.rows[at].tolist() if at < len(self.samples) else self.later[at - len(self.samples)].slots
        )
        return row

    def some(self, count: int) -> Numbers:
        """About so many samples: the rarest, which come first, and others from all over."""
        rows, later = self.samples.rows, [moment.slots for moment in self.later]
        spread = rows[count // 2 :: 2 * len(rows) // count + 1]
        return np.concatenate([rows[: count // 2], spread, np.array(later, rows.dtype).reshape(-1, rows.shape[1])])

    def bits(self, condition: T) -> int:
        """A bit for each sample at which a condition without parameters holds."""
        if condition not in self._bits:
            packed = np.packbits(self.samples(condition), bitorder="little") if len(self.samples) else b""
            self._bits[condition] = (int.from_bytes(bytes(packed), "little"), len(self.samples))
            self._budget.spend(3 + len(self.samples) // 4_000)
        bits, count = self._bits[condition]
        if count < len(self):
            for at in range(count, len(self)):
                bits |= self.later[at - len(self.samples)](condition) << at
            self._bits[condition] = (bits, len(self))
        return bits

    def bits_with_imagined(self, condition: T) -> int:
        """The same, and then a bit for each moment at which induction has arrived. What is learned allows for those."""
        bits, count = self._imagined_bits.get(condition, (0, 0))
        for at, moment in enumerate(self.imagined[count:], count):
            bits |= moment(condition) << at
        self._imagined_bits[condition] = (bits, len(self.imagined))
        return self.bits(condition) | bits << len(self)

    def imagine(self, row: Sequence[int]) -> None:
        """Adds a moment that has broken a statement, though perhaps no play gets there."""
        if len(self.imagined) < _MOST_IMAGINED:
            self.imagined.append(Evaluator(row, None, self._budget))

    def forget_imagined(self) -> None:
        self.imagined, self._imagined_bits = [], {}

    def add(
        self, guess: Guess, cause: Lemma | None = None, support: float = math.inf, tested: bool = False
    ) -> list[Fact]:
        """The facts for those of its parts that no sample breaks, and that have not been dropped."""
        for term in guess.parts:
            if (
                term not in self.facts
                and term != 1
                and (tested or not is_exact(term) or self.bits(term).bit_count() == len(self))
            ):
                fact = self.facts[term] = Fact(Invariant(self.location, term), guess, cause, support)
                self._budget.spend(5)
                if guess.tier <= Tier.LAW and not has_no_closure(term):
                    self.about_groups.append(fact)
                self._alike[guess.pattern].append(term)
                self._of_kind[fact.kind].append(fact)
                for slot in slots_in([term]) or [0]:
                    self._about[slot].append(fact)
        return self.standing(guess.parts)

    def know(self, givens: Iterable[Given], tier: Tier) -> None:
        """Adds what holds by construction."""
        for term, words in givens:
            for fact in self.add(
                Guess([term], words, tier, "the box" * (tier is Tier.GIVEN), words.partition(" of ")[2]), tested=True
            ):
                fact.standing = Standing.PROVED

    def add_with_exception(self, guess: Guess) -> list[Fact]:
        """For a statement that is broken only in one player's turn, as that player's hand may be empty then."""
        (term,), terms = guess.parts, self._system.terms
        against = ~self.bits_with_imagined(term) & (1 << len(self) + len(self.imagined)) - 1
        if not against:
            return []
        at = (against & -against).bit_length() - 1
        moment = Evaluator(self.row(at)) if at < len(self) else self.imagined[at - len(self)]
        for feature in (*self._measures.arguments(self.location), *self._measures.lone):
            value = moment(feature.term)
            exception = terms.equal(feature.term, value)
            if feature.is_seat and self.bits(exception).bit_count() < len(self):
                words = f"{guess.words}, unless {feature.says([value])}"
                if facts := self.add(Guess([terms.or_(term, exception)], words, guess.tier)):
                    return facts
        return []

    def standing(self, terms: Iterable[T]) -> list[Fact]:
        return [fact for term in terms if (fact := self.facts.get(term)) and fact.standing is not Standing.DROPPED]

    def like(self, fact: Fact) -> list[Fact]:
        """The other parts of its guess, or what is guessed in the same way of other values. It is among them."""
        return self.standing(self._alike[fact.guess.pattern] if fact.guess.pattern else fact.guess.parts)

    def counterparts(self, kind: str, fact: Fact, needed: int) -> list[Fact]:
        """Of the facts of a kind, those that speak of the same card or the same places as this one.

        All if they are few, or if most were `needed` the last time.
        """
        every = [each for each in self._of_kind[kind] if each.standing is not Standing.DROPPED]
        self._budget.spend(1 + len(every) // 8)
        if len(every) <= max(_FEW, 2 * needed - 1):
            return every
        same = [each for each in every if each.guess.subject and each.guess.subject == fact.guess.subject]
        own = leaves_of([fact.term])
        near = same or [each for each in every if leaves_of([each.term]) & own]
        return near if len(near) <= _FEW else []

    def forget(self, fact: Fact) -> None:
        """Drops a fact in such a way that the same can be added anew."""
        fact.standing = Standing.DROPPED
        del self.facts[fact.term]

    def unbundle(self, kind: str) -> None:
        """Puts their own parts in the place of the bundled facts of a kind."""
        for fact in [f for f in self._of_kind[kind] if f.guess.is_bundled and f.standing is Standing.OPEN]:
            self.forget(fact)
            self.add(fact.guess._replace(parts=self._system.terms.parts(fact.term), is_bundled=False))

    def revive(self, guess: Guess) -> None:
        """Adds a guess, also if it has been dropped: others may have come that it lacked then."""
        for fact in (self.facts[term] for term in guess.parts if term in self.facts):
            if fact.standing is not Standing.PROVED:
                fact.guess, fact.cause, fact.standing, fact.lemmas = guess, None, Standing.OPEN, None
        self.add(guess)

    def reach(self, row: Sequence[int]) -> None:
        """Adds a sample, and drops what it breaks."""
        self.later.append(moment := Evaluator(row, None, self._budget))
        for fact in self.facts.values():
            if fact.standing is Standing.OPEN and is_exact(fact.term) and not moment(fact.term):
                fact.standing = Standing.DROPPED

    def guess(self) -> None:
        if not self._is_guessed:
            with self._budget.aside("guessing invariants"):
                self._fit()
            self._is_guessed = True

    def widen(self, row: Sequence[int]) -> None:
        """Adds guesses that allow for a moment at which induction has arrived, though perhaps no play does."""
        self._allowed_for.append(row)
        self._fit()

    def _fit(self) -> None:
        others = [*(moment.slots for moment in self.later), *self._allowed_for]
        moments = self.samples
        if others:
            rows = [moments.rows[:_FITTED], np.array(others, self._system.number_type)]
            moments = BatchEvaluator(np.asfortranarray(np.concatenate(rows)), self._budget)
        for guess in (
            Guesser(self._system.terms, self._measures, self.location, moments).guesses() if len(moments) else ()
        ):
            self.add(guess, tested=not others and guess.tier is Tier.BOUND)

    @cached_property
    def _compared(self) -> Numbers:
        return np.ascontiguousarray(self.samples.rows[:: len(self.samples) // _COMPARED + 1].T)

    def completed(self, known: Mapping[int, int]) -> tuple[list[int], Iterable[int]]:
        """A whole moment with these contents of some slots, and else like a sample. Also where the two differ."""
        self._budget.spend(10 + len(known) // 3 + len(self._system.start) // 40)
        if len(self.samples):
            values = np.array(list(known.values()), self._compared.dtype)[:, np.newaxis]
            row: list[int] = self._compared[:, (self._compared[list(known)] != values).sum(axis=0).argmin()].tolist()
        else:
            fixed = self._system.fixed[self.location]
            row = [
                fixed.get(slot, value) for slot, value in enumerate(self.row(0) if self.later else self._system.start)
            ]
        differing = [slot for slot, value in known.items() if row[slot] != value or not len(self.samples)]
        for slot in differing:
            row[slot] = known[slot]
        return row, differing if len(self.samples) else [0, *differing]

    def broken(
        self, moment: Evaluator, slots: Iterable[int], offered: Iterable[Fact] = (), barred: Collection[Tier] = ()
    ) -> list[Fact]:
        """Of the facts about these slots that the moment breaks, those of the best tier that is not `barred`."""
        self.guess()
        tiers: defaultdict[Tier, dict[Fact, None]] = defaultdict(dict)
        for slot in slots:
            self._budget.spend(1 + len(self._about[slot]) // 8)
            for fact in self._about[slot]:
                if fact.standing is not Standing.DROPPED:
                    tiers[fact.tier][fact] = None
        offered = set(offered)
        for tier in sorted(tier for tier in tiers if tier not in barred):
            if found := [fact for fact in tiers[tier] if fact not in offered and not moment(fact.term)]:
                return found
        return []

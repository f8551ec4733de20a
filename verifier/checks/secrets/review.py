"""What has come of the lookouts at one size: leaks, broken claims, and what stays in doubt."""

from __future__ import annotations

import contextlib
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.checks.secrets import declining
from verifier.checks.secrets.lookouts import Lookout, Risk
from verifier.explore.monitor import Finding, Monitor, Witness
from verifier.interpreter import words
from verifier.interpreter.machine import Machine, bindings_of
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import Violation
from verifier.interpreter.secrets import Visibility
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import FindingKind, Property, Step
from verifier.model.values import NONE, Value, items_of
from verifier.results import facts, narration
from verifier.results.verdicts import Engine


class Leaked(NamedTuple):
    finding: Finding
    fact: facts.PlainView | facts.Declined
    by: Engine


class Sighting(NamedTuple):
    """What the plays have shown of one case of a lookout. `name` is what Z3 knows it by."""

    lookout: Lookout
    name: str
    witnesses: Sequence[tuple[Witness, Engine]]
    has_error: bool

    @property
    def doubt(self) -> str:
        """Why it stands in the way of a proof, while it is neither found nor ruled out."""
        step, secret = self.lookout.step.name, self.lookout.secret
        if self.lookout.risk is Risk.DECLINING:
            return f"a secret may decide whether a player is asked to `{step}`, and it is not known whether that shows"
        if self.lookout.risk is Risk.COPYING and secret:
            return f"`{step}` may copy the secret into `{secret.name}`, where it is not followed any further"
        if self.lookout.risk is Risk.NOT_FOLLOWED:
            return f"`{step}` may give a secret away, depending on what it has changed or waited for by then"
        return f"it is not known whether `{step}` ever happens in sight of a player who should not see it"


def sightings(
    monitors: Sequence[tuple[Monitor, Engine]], claim: Property | None = None, case: int = 0
) -> Iterator[Sighting]:
    """Those for a case of a claim, or else those for `leak`."""
    for at, first in enumerate(monitors[0][0].watches):
        if isinstance(lookout := first.property, Lookout) and lookout.claim is claim:
            watches = [(monitor.watches[at], by) for monitor, by in monitors]
            witnesses = [(watch.witnesses[case], by) for watch, by in watches if case in watch.witnesses]
            has_error = any(case in watch.errors or case in watch.beyond for watch, _ in watches)
            yield Sighting(
                lookout, words.named(lookout.name, lookout.cases[case], lookout.parameters), witnesses, has_error
            )


@dataclass
class LeakReview:
    """It remembers what it has tried, since a size is judged again after each stage."""

    machine: Machine
    seconds: float | None = None
    """With `--time`, how long the size may take. Each look for a second play gets a twentieth."""
    _found: dict[Lookout, Leaked] = field(default_factory=dict)
    _tried: set[tuple[Lookout, Engine]] = field(default_factory=set)
    _among_all: dict[Step, declining.Tell] | None = None

    def look_at_all(self, seen: Sequence[Sighting]) -> None:
        """For a game that search has found to be small."""
        steps = [each.lookout.step for each in seen if each.lookout.risk is Risk.DECLINING and each.witnesses]
        if steps and self._among_all is None:
            with contextlib.suppress(Fault):
                self._among_all = declining.TellFinder(self.machine).among_all(steps)

    def is_cleared(self, lookout: Lookout) -> bool:
        return lookout.risk is Risk.DECLINING and self._among_all is not None and lookout.step not in self._among_all

    def leak(self, seen: Sighting) -> Leaked | None:
        lookout = seen.lookout
        if lookout.risk is Risk.DECLINING and self._among_all is not None:
            tell = self._among_all.get(lookout.step)
            return _declined(self.machine, tell, Engine.SEARCH) if tell else None
        for witness, by in seen.witnesses:
            if lookout not in self._found and (lookout, by) not in self._tried:
                self._tried.add((lookout, by))
                with contextlib.suppress(Fault):
                    if found := self._confirmed(lookout, witness, by):
                        self._found[lookout] = found
        return self._found.get(lookout)

    def _confirmed(self, lookout: Lookout, witness: Witness, by: Engine) -> Leaked | None:
        machine, moment, instance = self.machine, witness.trace.moment, witness.instance
        assert moment and instance
        if lookout.risk is Risk.DECLINING:
            deadline = time.monotonic() + (self.seconds or math.inf) / 20
            # Its own machine, since what a machine remembers decides how far its budget goes.
            tell = declining.TellFinder(Machine(machine.game)).near(lookout.step, witness.trace, deadline)
            return _declined(machine, tell, by) if tell else None
        secret, visibility = lookout.secret, Visibility(machine)
        if lookout.risk is Risk.NOT_FOLLOWED:
            return None
        assert secret and lookout.onlookers
        onlookers = machine.evaluate(lookout.onlookers, moment, bindings_of(instance))
        if lookout.risk is Risk.PLAIN_VIEW_IF_PLAYED:
            after = machine.apply(moment, (instance,))
            changed = (place for place in words.changed(machine, moment, after) if place.variable is secret)
            filled = [
                at.key for at in changed if _contents(after[at.slot], secret) - _contents(moment[at.slot], secret)
            ]
            onlookers = [p for p in onlookers if not all(visibility.sees(after, p, secret, key) for key in filled)]
        if not onlookers:
            return None
        onlooker = onlookers[0]
        finding = Finding(Violation(FindingKind.LEAK, moment, (instance.step,), (instance,)), witness.trace)
        return Leaked(finding, facts.PlainView(narration.way(machine, moment, instance), secret.name, onlooker), by)


def _contents(value: Value, secret: ir.Variable) -> Counter[Value]:
    type_ = ty.certain(secret.type)
    if value is NONE:
        return Counter()
    return Counter(items_of(value, type_.kind) if isinstance(type_, ty.CollectionType) else [value])


def _declined(machine: Machine, tell: declining.Tell, by: Engine) -> Leaked:
    here, there = tell.asked.moment, tell.not_asked.moment
    assert here and there
    violation = Violation(FindingKind.LEAK, here, (tell.move.step,), (tell.move,))
    secrets = tuple(place.name for place in words.changed(machine, here, there) if place.variable.secret)
    fact = facts.Declined(narration.way(machine, here, tell.move), tell.onlooker, secrets)
    return Leaked(Finding(violation, tell.asked, tell.not_asked), fact, by)

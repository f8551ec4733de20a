"""That rules cannot go round in a circle.

Of rules that might follow each other round, one is set aside if it lowers some amount that none of
them raises. Failing that, Z3 is asked which of them can really follow which.
"""

from __future__ import annotations

from collections.abc import Iterator

import networkx as nx

from verifier.prove.features import measure
from verifier.prove.hazards import Hazard
from verifier.prove.induction import Failure, Induction
from verifier.prove.pool import Lemma
from verifier.prove.system import System, Transition
from verifier.smt.substitution import instances
from verifier.smt.terms import T, slots_in

_MOST_AMOUNTS = 80


class Circles:
    def __init__(self, system: System) -> None:
        self._system = system
        self.lemmas: list[Lemma] = []
        self.reasons: list[str] = []
        rules = [transition for own in system.transitions.values() for transition in own if transition.is_rule]
        self._rules = rules
        self._graph: nx.DiGraph[int] = nx.DiGraph()
        for a, rule in enumerate(rules):
            targets = rule.targets
            self._graph.add_edges_from((a, b) for b, other in enumerate(rules) if other.phase in targets)

    def remaining(self) -> list[list[int]]:
        groups = sorted(map(sorted, nx.strongly_connected_components(self._graph)))
        return [group for group in groups if len(group) > 1 or self._graph.has_edge(group[0], group[0])]

    def names(self) -> list[str]:
        return [self._rules[at].name for at in self.remaining()[0]]

    def break_all(self, induction: Induction) -> bool:
        while groups := self.remaining():
            if not (self._rank(induction, groups[0]) or self._prune(induction, groups[0])):
                return False
        return True

    def _rank(self, induction: Induction, group: list[int]) -> bool:
        system, terms, rules = self._system, self._system.terms, [self._rules[at] for at in group]
        phases = {rule.phase for rule in rules}
        for amount, words in list(self._amounts(rules).items())[:_MOST_AMOUNTS]:
            kept, lowered = [], {}
            for at, rule in zip(group, rules, strict=True):
                stays = terms.any(condition for to, condition in rule.targets.items() if to in phases)
                before, after = system.given(system.fixed[rule.phase])(amount), rule.then(amount)
                rises, holds = (
                    terms.and_(rule.guard, stays, test(before, after)) for test in (terms.less, terms.at_most)
                )
                kept.append(Hazard(rule.phase, rises, f"`{rule.name}` raises {words}"))
                if before != after:
                    lowered[at] = Hazard(rule.phase, holds, f"`{rule.name}` does not lower {words}")
            lowered = {at: hazard for at, hazard in lowered.items() if not induction.is_sampled(hazard)}
            if not lowered or any(map(induction.is_sampled, kept)):
                continue
            proofs = {at: proof for at, h in lowered.items() if isinstance(proof := induction.prove(h, 1), Lemma)}
            rest = [induction.prove(h, 1) for at, h in zip(group, kept, strict=True) if proofs and at not in proofs]
            if proofs and not any(isinstance(proof, Failure) for proof in rest):
                self.lemmas += [proof for proof in (*proofs.values(), *rest) if isinstance(proof, Lemma)]
                self.reasons += [f"`{self._rules[at].name}` lowers {words}" for at in proofs]
                self._graph.remove_nodes_from(proofs)
                return True
        return False

    def _amounts(self, rules: list[Transition]) -> dict[T, str]:
        system, terms = self._system, self._system.terms
        found: dict[T, str] = {}
        for rule in rules:
            if rule.step and (flags := system.program.layout.spent.get(rule.step.source)):
                spent = terms.sum(system.program.state[slot] for slot in flags.values())
                found[terms.subtract(0, spent)] = f"the instances of `{rule.name}` that have yet to happen"
        for phase in dict.fromkeys(rule.phase for rule in rules):
            features = measure(system, phase)
            for feature in (*features.totals, *features.single):
                found.setdefault(feature.term, f"`{feature.words}`")
                found.setdefault(terms.subtract(0, feature.term), f"what is left above `{feature.words}`")
        changed = {slot for rule in rules for slot in rule.after}
        found = {amount: words for amount, words in found.items() if not changed.isdisjoint(slots_in([amount]))}
        return dict(self._applying(rules)) | found

    def _applying(self, rules: list[Transition]) -> Iterator[tuple[T, str]]:
        for rule in rules:
            if rule.step and rule.step.instances <= 1_000:
                offers = [
                    row[0] for row in instances(self._system.terms, [rule.step.head.offered], rule.step.parameters)
                ]
                yield self._system.terms.sum(offers), f"the number of ways in which `{rule.name}` applies"

    def _prune(self, induction: Induction, group: list[int]) -> bool:
        terms, pruned = self._system.terms, False
        for a, b in sorted(self._graph.subgraph(group).edges):
            first, second = self._rules[a], self._rules[b].copy()[0]
            follows = terms.and_(first.guard, first.targets[second.phase], *list(map(first.then, [second.guard])))
            hazard = Hazard(first.phase, follows, f"`{second.name}` happens right after `{first.name}`")
            if not induction.is_sampled(hazard) and isinstance(proof := induction.prove(hazard, 1), Lemma):
                self.lemmas.append(proof)
                self._graph.remove_edge(a, b)
                pruned = True
        return pruned

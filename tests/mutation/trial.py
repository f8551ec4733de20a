"""What becomes of one mutant: whether it plays differently, what catches it, and whether Z3 can be fooled."""

from dataclasses import dataclass, field
from functools import cached_property

from tests.mutation import signs
from tests.mutation.mutants import mutants_of
from tests.mutation.tempting import tempt
from verifier.checks.effort import Effort
from verifier.checks.examples import run_examples
from verifier.checks.size import check_size
from verifier.compare.likeness import Budget, compare
from verifier.compare.versions import GameCache, Version, common_sizes
from verifier.errors import RulesError
from verifier.interpreter.machine import Machine
from verifier.loading.rules import FOR_READERS, Request, Rules
from verifier.model.readings import Choices
from verifier.report.extents import covered
from verifier.results.extents import Whole
from verifier.results.verdicts import Verdict
from verifier.syntax import text
from verifier.syntax.parse_cache import ParseCache
from verifier.system.memory import collector_paused

QUICK = Request("quick", {"players": "2"})
FULL = Request("default", {"players": "3"})
NEAR, FAR = 1_500, 2_000_000
"""Positions that the interpreter searches, and that compiled code does if that was not enough."""
FOR_SEARCH_ALONE = {"leak", "possible"}
"""Z3 is never asked about a leak, and calls a `possible` proved only with a play that has been replayed."""


@dataclass
class Fate:
    loads: bool = False
    quick: str = ""
    """What `diff` says at `quick`."""
    full: str = ""
    """What a short `diff` says at full size for three, if it was asked."""
    examples: list[str] = field(default_factory=list)
    """Those that fail, and likewise for the next two."""
    properties: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    positions: str = ""
    """How far search went, if it finished."""
    z3: dict[str, str] = field(default_factory=dict)
    alarms: list[str] = field(default_factory=list)
    """What ruleproof itself got wrong."""

    @property
    def caught(self):
        return bool(self.examples or self.properties or self.findings)


class Original:
    """A game, and all that is worked out once for all its mutants."""

    def __init__(self, root):
        self.root, self._memory, self._cache = root, ParseCache(), GameCache()
        with self._memory.in_use():
            self.rules = Rules(text.read(root))
        self.mutants = mutants_of(self.rules)
        self._version = Version("old", self.rules, Choices())
        self.quick = self.rules.load(Request("quick"), FOR_READERS).variants[0]

    @cached_property
    def _diary(self):
        return signs.diary(self.quick.game)

    def fate_of(self, mutant, z3=True):
        try:
            with self._memory.in_use():
                rules = mutant.rules(self.root)
            loaded = rules.load(Request(), FOR_READERS)
        except RulesError:
            return Fate()
        fate, variants = Fate(loads=True), loaded.variants + loaded.for_examples
        quick = next(variant for variant in variants if variant.game.size == "quick")
        played = (each for v in variants if v.game.examples for each in run_examples(v, Machine(v.game)))
        fate.examples = [result.name for result in played if result.verdict is Verdict.FAILED]
        compared = self._diff(rules, QUICK, Budget(), fate)
        fate.quick = compared.verdict.value
        if fate.quick == "same" and signs.diary(quick.game) != self._diary:
            fate.alarms.append("diff says `same`, but random games go differently")
        untouched = fate.quick == "same" and compared.sizes[0].extent is Whole.SAME_LOGIC
        if (z3 or not fate.examples) and not untouched:
            self._search(quick, fate, z3)
        if fate.quick != "differ" and not fate.caught:
            fate.full = self._diff(rules, FULL, Budget(500), fate).verdict.value
        return fate

    def _diff(self, rules, request, budget, fate):
        """What `verifier.diff` does at one size, except that the original's positions are kept between calls."""
        versions, cache = [self._version, Version("new", rules, Choices())], self._cache
        (common,) = common_sizes(self.rules.outline(Choices()), request)
        with collector_paused():
            compared = compare(cache, versions, [common], budget, None)
        if compared.difference and all(branch.play is not None for branch in compared.difference.branches):
            games = [cache.variant(version, common).game for version in versions]
            if not signs.ends_apart(games, compared.difference):
                fate.alarms.append(
                    f"diff says that they differ in {compared.difference.aspect}, but its two plays end alike"
                )
        return compared

    def _search(self, quick, fate, z3):
        for positions in (NEAR, FAR):
            checked = check_size(quick, Effort("search", positions))
            failed = dict.fromkeys((r.check, r.name) for r in checked.results if r.verdict is Verdict.FAILED)
            fate.properties = [name for _, name in failed if name]
            fate.findings = [check for check, name in failed if not name]
            fate.positions = covered(checked.coverage.extent) if checked.coverage.complete else ""
            if checked.coverage.complete or (failed and (fate.examples or fate.properties)):
                break
        if z3 and (checks := [check for check in failed if check[0] not in FOR_SEARCH_ALONE]):
            fate.z3 = {
                name or check: said for (check, name), said in tempt(self.quick.game, quick.game, checks).items()
            }
            fate.alarms += [
                f"Z3 proves `{name}`, which search refutes" for name in fate.z3 if fate.z3[name] == "proved"
            ]

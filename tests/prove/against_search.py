"""Z3 and exhaustive search on the same game: neither may say the opposite of the other."""

import random
from collections import Counter, defaultdict

from tests.generated.games import make_game
from verifier.checks.effort import Effort
from verifier.checks.size import check_size
from verifier.checks.unused import judge_unused
from verifier.loading.rules import Request, Rules
from verifier.model.game import FindingKind
from verifier.results.facts import Beyond
from verifier.results.verdicts import GameReport
from verifier.syntax import text

FINDINGS = {kind.value for kind in FindingKind}


def generated(seed):
    return make_game(random.Random(seed)).text + "always ends\n"


def checked(variant, engine):
    outcome = check_size(variant, Effort(engine))
    results = (*outcome.results, *judge_unused([variant], [outcome.usage]))
    return GameReport("", "", (outcome.coverage,), results)


def verdicts(report):
    found = defaultdict(set)
    for result in report.results:
        found[result.check, result.name].add(result.verdict.value)
    return found


def compare(path, size=None):
    """Asserts that they agree, and counts Z3's verdicts by what search says."""
    (variant,) = Rules(text.read(path)).load_one(Request(size)).variants
    searched, proved = checked(variant, "search"), checked(variant, "z3")
    past_a_bound = any(isinstance(r.obstacle, Beyond) for r in searched.results if r.check in FINDINGS)
    truth, ours = verdicts(searched), verdicts(proved)
    tally = Counter()
    for key, said in ours.items():
        by_z3 = any(r.by == "z3" and (r.check, r.name) == key for r in proved.results)
        if "proved" in said:
            assert not truth[key] & {"failed", "accepted"}, f"{key} is wrongly proved"
            assert not (past_a_bound and by_z3) or key[0] in ("possible", "unused"), f"{key} is proved past a bound"
        if "failed" in said:
            assert "proved" not in truth[key], f"{key} is a false alarm"
        if len(truth[key]) == 1 and key[0] != "example":
            tally[
                key[0], next(iter(truth[key])), min(said, key=["failed", "accepted", "proved", "undecided"].index)
            ] += 1
    return tally

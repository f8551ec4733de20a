"""Z3 and exhaustive search on the same game: neither may say the opposite of the other."""

import random
import zlib
from collections import Counter, defaultdict
from contextlib import contextmanager
from unittest import mock

from tests.generated import asking, boards, components, counters, libraries, secrets
from tests.generated.flow import make_flow_game
from tests.generated.games import make_game
from tests.prove.invariants import confirm_invariants, moments_met, provers_made
from verifier.checks.effort import Effort
from verifier.checks.size import check_size
from verifier.checks.unused import judge_unused
from verifier.kernel import Unsupported
from verifier.loading.rules import Request, Rules
from verifier.model.game import FindingKind
from verifier.prove.portfolio import Portfolio
from verifier.results.facts import Beyond
from verifier.results.verdicts import GameReport
from verifier.smt import unknowns
from verifier.smt.expressions import Expressions
from verifier.syntax import text

FINDINGS = {kind.value for kind in FindingKind}


def _on_a_board(rng):
    claims = [
        f"never many: size(holding(stone, {rng.randint(1, 2)})) > {rng.randint(1, 2)}",
        "never tall: size(holding(piece, tall = true)) > 1",
        "never alike: game_over and said0 == said1",
    ]
    return boards.make_game(rng) + "\n".join(claims) + "\n"


def _with_cards(rng):
    one, other = rng.sample(["deck", "heap", "row", "hand[1]", "hand[2]"], 2)
    claims = [
        f"never many: size({one}) > {rng.randint(1, 3)}",
        f"never both: {rng.randint(1, 3)} in {one} and {rng.randint(1, 3)} in {other}",
        f"possible on_top: top == {rng.randint(1, 3)}",
    ]
    return components.make_card_game(rng).text + "\n".join(claims) + "\n"


GENERATORS = {
    "plain": lambda rng: make_game(rng).text,
    "waiting": lambda rng: make_flow_game(rng).text,
    "board": _on_a_board,
    "cards": _with_cards,
    "library": lambda rng: libraries.make_game(rng, rng.choice(list(libraries.PARTS))).text,
    "secrets": lambda rng: secrets.make_game(rng).text,
    "asking": asking.make_game,
    "counters": counters.make_game,
}


def generated(seed, sort="plain"):
    return GENERATORS[sort](random.Random(seed)) + "always ends\n"


def too_costly(one_in):
    """Inside this block, that share of the expressions counts as too costly, and unknowns stand for them."""
    write_out = Expressions._written_out

    def unless_costly(self, node):
        if unknowns.is_bounded(node.type) and zlib.crc32(f"{node.span.line} {node.span.text}".encode()) % one_in == 0:
            raise Unsupported("it is to count as too costly")
        return write_out(self, node)

    return mock.patch.object(Expressions, "_written_out", unless_costly)


@contextmanager
def parts_by_counts(most_tried=2_000):
    """Inside this block, even a few parts of a collection are not listed, and each item has a free number."""
    with mock.patch("verifier.smt.parts.MOST_LISTED", 0), mock.patch("verifier.smt.menu._MOST_TRIED", most_tried):
        yield


def by_clauses():
    """Inside this block the SAT solver is asked first, however easy a question is for Z3."""
    return mock.patch.object(Portfolio, "_is_better_by_clauses", lambda _: True)


def checked(variant, engine, max_positions=None):
    outcome = check_size(variant, Effort(engine, max_positions, playing_scale=0.01 if max_positions else 1))
    results = (*outcome.results, *judge_unused([variant], [outcome.usage]))
    return GameReport("", "", (outcome.coverage,), results)


def verdicts(report):
    found = defaultdict(set)
    for result in report.results:
        found[result.check, result.name].add(result.verdict.value)
    return found


def compare(path, size=None, max_positions=None, on_invariants=lambda count: None):
    """Asserts that they agree, and counts Z3's verdicts by what search says."""
    (variant,) = Rules(text.read(path)).load_one(Request(size)).variants
    with moments_met() as moments:
        searched = checked(variant, "search", max_positions)
    with provers_made() as provers:
        proved = checked(variant, "z3")
    on_invariants(confirm_invariants(provers[-1], moments) if provers else 0)
    past_a_bound = any(isinstance(r.obstacle, Beyond) for r in searched.results if r.check in FINDINGS)
    truth, ours = verdicts(searched), verdicts(proved)
    tally = Counter()
    for key, said in ours.items():
        by_z3 = any(r.by == "z3" and (r.check, r.name) == key for r in proved.results)
        if "proved" in said:
            assert not truth[key] & {"failed", "accepted"}, f"{key} is wrongly proved"
            assert not (past_a_bound and by_z3) or key[0] in ("possible", "unused"), f"{key} is proved past a bound"
        if any(r.within_bounds and not r.fact.in_part and (r.check, r.name) == key for r in proved.results):
            assert not truth[key] & {"failed", "accepted"}, f"{key} is wrongly proved within the bounds"
        if said == {"accepted"}:
            assert "failed" not in truth[key], f"{key} is wrongly proved to have only accepted findings"
        if "failed" in said:
            assert "proved" not in truth[key], f"{key} is a false alarm"
        if len(truth[key]) == 1 and key[0] != "example":
            tally[
                key[0], next(iter(truth[key])), min(said, key=["failed", "accepted", "proved", "undecided"].index)
            ] += 1
    return tally

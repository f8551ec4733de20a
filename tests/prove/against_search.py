"""Z3 and exhaustive search on the same game: neither may say the opposite of the other."""

from collections import Counter, defaultdict

import verifier


def verdicts(report):
    found = defaultdict(set)
    for result in report.results:
        found[result.check, result.name].add(result.verdict.value)
    return found


def compare(path, **options):
    """Asserts that they agree, and counts Z3's verdicts by what search says."""
    searched = verifier.check(path, engine="search", **options)
    proved = verifier.check(path, engine="z3", **options)
    truth, ours = verdicts(searched), verdicts(proved)
    complete = all(size.complete for size in searched.games[0].sizes)
    tally = Counter()
    for key, said in ours.items():
        by_z3 = any(r.by == "z3" and (r.check, r.name) == key for r in proved.results)
        if "proved" in said:
            assert not truth[key] & {"failed", "accepted"}, f"{key} is wrongly proved"
            assert complete or not by_z3 or key[0] in ("possible", "unused"), f"{key} is proved past an open bound"
        if "failed" in said:
            assert "proved" not in truth[key], f"{key} is a false alarm"
        if len(truth[key]) == 1 and key[0] != "example":
            tally[
                key[0], next(iter(truth[key])), min(said, key=["failed", "accepted", "proved", "undecided"].index)
            ] += 1
    return tally

"""`make mutants`: tries the mutants of the two games. Exits with 1 at an alarm, or if too few are caught."""

import argparse
import json
import random
import sys
import traceback
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from tests.mutation.trial import Fate, Original

SPEC = Path(__file__).parents[2] / "spec"
GAMES = ("dicebridge", "dream-school")
LEAST_CAUGHT = 0.9


def original(game):
    return Original(SPEC / game / f"{game}.rules")


def survives(fate):
    return "differ" in (fate.quick, fate.full) and not fate.caught


def share(part, whole):
    return f"{len(part)} of {len(whole)} ({len(part) / len(whole):.1%})" if whole else "none"


def summary(game, fates):
    """The lines to print, and whether all is well."""
    loaded = [fate for fate in fates if fate.loads]
    at_quick = [fate for fate in loaded if fate.quick == "differ"]
    changed = [fate for fate in loaded if "differ" in (fate.quick, fate.full) or fate.caught]
    lines = [f"{game}: {len(fates)} mutants, of which {len(loaded)} load"]
    lines += [f"  diff at quick: {dict(Counter(fate.quick for fate in loaded))}"]
    well = True
    for title, group in (("at quick", at_quick), ("at any size", changed)):
        caught = [fate for fate in group if fate.caught]
        alone = [fate for fate in group if fate.examples or fate.properties]
        lines += [f"  changed {title}: caught {share(caught, group)}, without findings {share(alone, group)}"]
        well &= len(caught) >= LEAST_CAUGHT * len(group)
    asked = Counter(said for fate in loaded for said in fate.z3.values())
    lines += [f"  refuted checks put to Z3, of {sum(bool(fate.z3) for fate in loaded)} mutants: {dict(asked)}"]
    alarms = sum(len(fate.alarms) for fate in fates)
    return [*lines, f"  alarms: {alarms}"], well and not alarms


def read_log(log):
    """A later line replaces an earlier one."""
    rows = map(json.loads, log.read_text().splitlines() if log and log.exists() else ())
    return {(row["game"], row["mutant"]): Fate(**row["fate"]) for row in rows}


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.mutation.run", description=__doc__)
    parser.add_argument("--game", choices=GAMES, action="append", help="both by default")
    parser.add_argument("--sample", type=int, metavar="N", help="only N mutants of each game, the same on every run")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="only the mutants of these names")
    parser.add_argument("--log", type=Path, metavar="FILE", help="keep each outcome here, and skip those that it has")
    parser.add_argument("--again", action="store_true", help="try anew those in the log that were not caught")
    options = parser.parse_args(arguments)

    originals = {game: original(game) for game in options.game or GAMES}
    fates, jobs = read_log(options.log), []
    for game, own in originals.items():
        mutants = random.Random(0).sample(own.mutants, len(own.mutants))
        mutants = [mutant for mutant in mutants if not options.only or mutant.name in options.only][: options.sample]
        jobs += [(at / len(mutants), game, mutant) for at, mutant in enumerate(mutants)]
    if not jobs:
        parser.error("there is no such mutant")
    for _, game, mutant in sorted(jobs, key=lambda job: job[0]):
        fate = fates.get((game, mutant.name))
        if not fate or (options.again and (fate.alarms or (fate.loads and not fate.caught))):
            try:
                fate = originals[game].fate_of(mutant)
            except Exception:
                fate = Fate(alarms=[traceback.format_exc()])
            fates[game, mutant.name] = fate
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps({"game": game, "mutant": mutant.name, "fate": asdict(fate)}), file=log)
        for news in [*(f"ALARM: {alarm}" for alarm in fate.alarms), *["survives"] * survives(fate)]:
            print(f"{game} {mutant.name}, {mutant}: {news}", flush=True)

    all_well = True
    for game in originals:
        lines, well = summary(game, [fates[game, mutant.name] for _, own, mutant in jobs if own == game])
        print(*lines, sep="\n")
        all_well &= well
    return int(not all_well)


if __name__ == "__main__":
    sys.exit(main())

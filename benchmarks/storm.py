"""The best chance of two sixes in the bridge round, from source to answer: `ruleproof odds` beside Storm.

    python benchmarks/storm.py [SUPPLY [ROUNDS]]

Storm gets the same game in the PRISM language, with the same positions, and its default solver. Each run is a
process of its own. ruleproof starts with its own C files compiled, as after any earlier use, and this game not.
"""

import importlib.util
import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GAME = Path(__file__).with_name("bridge-round.rules")
TARGET = 5
TOWERS, FACES = range(1, 6), range(1, 7)
PAIRS = list(itertools.combinations(TOWERS, 2))

STORM = """
import sys, stormpy
program = stormpy.parse_prism_program(sys.argv[1])
asked = stormpy.parse_properties('Pmax=? [F "sixes"]', program)
model = stormpy.build_model(program, asked)
result = stormpy.model_checking(model, asked[0], only_initial_states=True)
print(result.get_value(model.initial_states[0]))
"""


def prism(supply: int) -> str:
    """`phase` is a die that waits to be placed, 7 while the bridge is to be carried, and otherwise 0."""

    def fits(die: int, tower: int) -> str:
        return f"(free{tower} & top{tower}={(die - 2) % 6 + 1})"

    lines = ["mdp", *(f"formula free{t} = left!={t} & right!={t};" for t in TOWERS)]
    lines += [f"formula fits{d} = {' | '.join(fits(d, t) for t in TOWERS)};" for d in FACES]
    lines += [f"formula unloading = {' | '.join(f'(load{d}>0 & fits{d})' for d in FACES)};"]
    after = {die: [(die + later) % 6 + 1 for later in range(6)] for die in FACES}
    for die, faces in after.items():  # How many dice from the bridge follow it.
        lines.append(f"formula run{die} = min({', '.join(f'{at}+6*load{face}' for at, face in enumerate(faces))});")

    lines += ["module round", "phase: [0..7] init 0;", "left: [1..4] init 1;", "right: [2..5] init 2;"]
    lines += [f"supply: [0..{supply}] init {supply};", *(f"load{d}: [0..{supply}] init 0;" for d in FACES)]
    lines += [f"top{t}: [1..6] init {t}; height{t}: [1..{supply + 1}] init 1;" for t in TOWERS]
    rolls = (f"1/6: (supply'=supply-1) & (phase'=fits{d}?{d}:7) & (load{d}'=load{d}+(fits{d}?0:1))" for d in FACES)
    lines.append(f"[] phase=0 & supply>0 & !unloading -> {' + '.join(rolls)};")
    lines.append("[] phase=0 & supply=0 & !unloading -> true;")
    lines += [f"[] phase=7 & !(left={a} & right={b}) -> (phase'=0) & (left'={a}) & (right'={b});" for a, b in PAIRS]
    for d, t in itertools.product(FACES, TOWERS):
        taken = " & ".join(f"(load{f}'=load{f}-floor((run{d}+{5 - at})/6))" for at, f in enumerate(after[d]))
        grown = f"(top{t}'=mod({d - 1}+run{d},6)+1) & (height{t}'=height{t}+1+run{d})"
        lines.append(f"[] phase={d} & {fits(d, t)} -> (phase'=7) & {grown} & {taken};")
        unloaded = f"(load{d}'=load{d}-1) & (top{t}'={d}) & (height{t}'=height{t}+1)"
        lines.append(f"[] phase=0 & load{d}>0 & {fits(d, t)} -> {unloaded};")
    sixes = " & ".join(f"(free{t} | (top{t}=6 & height{t}>=2))" for t in TOWERS)
    return "\n".join([*lines, "endmodule", f'label "sixes" = {sixes};', ""])


def timed(arguments: list[str], cache: Path) -> tuple[float, float, str]:
    """Seconds on the clock and of the processor, and the output."""

    def processor() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, spent = time.perf_counter(), processor()
    # An installed package has its bytecode, whatever this shell says of writing it.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache.with_name("bytecode"))}
    environment = os.environ | bytecode | {"XDG_CACHE_HOME": str(cache)}
    done = subprocess.run([sys.executable, *arguments], env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - began, processor() - spent, done.stdout


def ruleproof(supply: int) -> list[str]:
    flags = f"--set supply_size={supply} --play best --only sixes --format json"
    return ["-m", "verifier", "odds", str(GAME), *flags.split()]


def main(supply: int = 9, rounds: int = 3) -> int:
    if importlib.util.find_spec("stormpy") is None:
        print('Storm is missing: pip install ".[bench]"', file=sys.stderr)
        return 2
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bridge.prism").write_text(prism(supply))
        timed(ruleproof(5 if supply == 4 else 4), folder / "used")
        first_use = timed(ruleproof(supply), folder / "unused")
        timed(["-c", "import stormpy"], folder / "used")
        for number in range(rounds):
            ours.append(timed(ruleproof(supply), shutil.copytree(folder / "used", folder / str(number))))
            theirs.append(timed(["-c", STORM, str(folder / "bridge.prism")], folder / "used"))
    answers = json.loads(ours[0][2])["results"][0]["value"], float(theirs[0][2].split()[-1])

    print(f"Best chance of two sixes with a supply of {supply}, the fastest of {rounds}")
    print(f"{'':<10} {'answer':>13} {'seconds':>8} {'CPU s':>8}")
    times = [[min(run[at] for run in runs) for at in (0, 1)] for runs in (ours, theirs)]
    for tool, answer, (clock, processor) in zip(("ruleproof", "Storm"), answers, times, strict=True):
        print(f"{tool:<10} {answer:>13.10f} {clock:>8.2f} {processor:>8.2f}")
    ratios = [slow / fast for fast, slow in zip(*times, strict=True)]
    print(f"{'ratio':<24} {ratios[0]:>8.1f} {ratios[1]:>8.1f}   (target: {TARGET})")
    print(f"With nothing at all compiled yet, ruleproof takes {first_use[0]:.2f} s ({first_use[1]:.2f} CPU s).")
    return 0 if abs(answers[0] - answers[1]) < 1e-6 and ratios[0] >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3])))

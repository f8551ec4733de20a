"""Z3, spoken to in SMT-LIB. Its work is counted in `rlimit`, never in time, so every run gives the same answers."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import z3
from z3 import z3core

from verifier.core.terms import T, Term, Terms
from verifier.errors import InternalError
from verifier.prove.smt import Script, name_of

Answer = Literal["sat", "unsat", "unknown"]

_VALUE = re.compile(r"\(\w+ (?:(\d+)|\(- (\d+)\))\)")
BACKSTOP_SECONDS = 60
"""For the rare work that `rlimit` does not count."""
STOPPED = f"Z3 was stopped after {BACKSTOP_SECONDS} seconds on one question"
_SPACER_COST = 3
"""Its units of `rlimit` take that much longer."""
_PER_QUESTION, _PER_CHARACTER, _PER_TERM = 8_000, 2, 20
"""What our own work counts as, so that a budget bounds that too."""


class OutOfBudget(Exception):
    pass


class Solver:
    """One question at a time: `begin`, then any number of `require`, `offer` and `check`."""

    def __init__(self, terms: Terms) -> None:
        # Ctrl-C then reaches Python when a question is answered, and is not mistaken for an `unknown`.
        z3.set_param("ctrl_c", False)
        self._context = z3.Context()
        self.script = Script()
        self.spent = 0
        self.budget = 0
        """The value of `spent` at which `check` raises `OutOfBudget`."""
        self.checks = 0
        self._offered: list[str] = []
        self._counted = 0
        self._terms, self._rewritten = terms, terms.rewritten

    def _send(self, commands: str) -> str:
        text = self.script.take() + commands
        self.spent += _PER_CHARACTER * len(text)
        try:
            reply: str = z3core.Z3_eval_smtlib2_string(self._context.ref(), text)
        except z3.Z3Exception as error:
            if b"cancel" not in error.value and b"resource limit" not in error.value:
                raise InternalError(f"Z3 refused a question: {error}") from None
            return "unknown"
        return reply

    def charge(self, work: int) -> None:
        self.spent += work + _PER_TERM * (self._terms.rewritten - self._rewritten)
        self._rewritten = self._terms.rewritten
        if self.spent >= self.budget:
            raise OutOfBudget("Z3 used up its budget")

    def begin(self) -> None:
        self.script, self._offered = Script(), []
        self.script.say("(reset) (set-option :produce-unsat-cores true) (push)")

    def require(self, term: T) -> None:
        self.script.require(term)

    def offer(self, term: T) -> str:
        """Adds a hypothesis that an unsat core can name. They are numbered from 0."""
        name, formula = f"h{len(self._offered)}", self.script.formula(term)
        self.script.say(f"(declare-const {name} Bool)")
        self.script.claim(f"(=> {name} {formula})")
        self._offered.append(name)
        return name

    def check(self, limit: int, only: Sequence[str] | None = None) -> Answer:
        self.charge(_PER_QUESTION)
        self.checks += 1
        assumed = " ".join(self._offered if only is None else only)
        self._send("")
        options = f"(set-option :rlimit {limit}) (set-option :timeout {BACKSTOP_SECONDS * 1000})"
        reply = self._send(f"{options} (check-sat-assuming ({assumed}))").strip()
        if reply == "unknown" and "timeout" in self._send("(get-info :reason-unknown)"):
            raise OutOfBudget(STOPPED)
        total = int(re.findall(r"\d+", self._send("(set-option :rlimit 0) (get-info :rlimit)"))[-1])
        self.spent += max(total - self._counted, 0)
        self._counted = total
        return "sat" if reply == "sat" else "unsat" if reply == "unsat" else "unknown"

    def core(self) -> list[int]:
        reply = self._send("(get-unsat-core)")
        if not reply.startswith("("):
            raise InternalError("Z3 gave no unsat core")  # To read that as an empty one would prove too much.
        return sorted(map(int, re.findall(r"h(\d+)", reply)))

    def model(self) -> dict[Term, int]:
        unknowns = self.script.unknowns
        if not unknowns:
            return {}
        found = _VALUE.findall(self._send(f"(get-value ({' '.join(map(name_of, unknowns))}))"))
        return {term: int(plus) if plus else -int(minus) for term, (plus, minus) in zip(unknowns, found, strict=True)}

    def horn(self, clauses: str, limit: int) -> str:
        """Definitions of the predicates that make the clauses true, or nothing if Spacer finds none."""
        self.charge(0)
        self.spent += _SPACER_COST * limit
        command = [sys.executable, "-P", str(Path(__file__).with_name("horn.py")), str(limit)]
        try:
            done = subprocess.run(command, input=clauses, capture_output=True, text=True, timeout=BACKSTOP_SECONDS)
        except subprocess.TimeoutExpired:
            raise OutOfBudget(STOPPED) from None
        except OSError:
            return ""
        return done.stdout.strip()

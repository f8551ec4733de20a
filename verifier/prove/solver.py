"""Z3, spoken to in SMT-LIB. Its work is counted in `rlimit`, never in time, so every run gives the same answers.

All options are set on our own solver objects. A `set-option` in SMT-LIB would change them for the whole process, which
may belong to a program that uses Z3 itself.
"""

from __future__ import annotations

import contextlib
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any, Literal

import z3

from verifier.errors import InternalError
from verifier.prove import horn
from verifier.prove.smt import Script, name_of
from verifier.smt.terms import T, Term, Terms
from verifier.system import memory, programs

Answer = Literal["sat", "unsat", "unknown"]

_VALUE = re.compile(r"\(define-fun (\w+) \(\) Int\s+(?:(\d+)|\(- (\d+)\))\)")
BACKSTOP_SECONDS: float = 60
"""For the rare work that `rlimit` does not count."""
_SECONDS_BETWEEN_LOOKS = 0.02
_NO_TIMEOUT = 2**32 - 1
_SPACER_COST = 3
"""Its units of `rlimit` take that much longer."""
_PER_QUESTION, _PER_CHARACTER, _PER_TERM = 8_000, 2, 20
"""What our own work counts as, so that a budget bounds that too."""


class OutOfBudget(Exception):
    pass


class Solver:
    """One question at a time: `begin`, then any number of `require`, `offer` and `check`."""

    def __init__(self, terms: Terms) -> None:
        self._context = z3.Context()
        self._z3: Any = None
        self.script = Script()
        self.spent = 0
        self.budget = 0
        """The value of `spent` at which `check` raises `OutOfBudget`."""
        self.stopped_by_clock = False
        """Whether some question was given up after `BACKSTOP_SECONDS`, so that a faster machine may prove more."""
        self._offered: dict[str, Any] = {}
        self._counted = 0
        self._terms, self._rewritten = terms, terms.rewritten

    def charge(self, work: int) -> None:
        memory.check()
        self.spent += work + _PER_TERM * (self._terms.rewritten - self._rewritten)
        self._rewritten = self._terms.rewritten
        if self.spent >= self.budget:
            raise OutOfBudget("Z3 used up its budget")

    def begin(self) -> None:
        self.script, self._offered = Script(), {}
        with _translated_errors():
            if self._z3 is not None:
                self._z3.reset()  # Freeing it takes a while, and a Ctrl-C during its `__del__` would be lost.
            self._z3 = z3.SimpleSolver(self._context)
            # Without `ctrl_c`, Z3 leaves the signal to Python, and does not pass it off as an `unknown`.
            self._z3.set(unsat_core=True, ctrl_c=False, timeout=_NO_TIMEOUT)
            self._z3.push()

    def require(self, term: T) -> None:
        self.script.require(term)

    def offer(self, term: T) -> str:
        """Adds a hypothesis that an unsat core can name. They are numbered from 0."""
        name, formula = f"h{len(self._offered)}", self.script.formula(term)
        self.script.say(f"(declare-const {name} Bool)")
        self.script.claim(f"(=> {name} {formula})")
        self._offered[name] = z3.Bool(name, self._context)
        return name

    def check(self, limit: int, only: Sequence[str] | None = None) -> Answer:
        self.charge(_PER_QUESTION)
        assumed = [self._offered[name] for name in (self._offered if only is None else only)]
        text = self.script.take()
        self.spent += _PER_CHARACTER * len(text)
        with _translated_errors():
            self._z3.from_string(text)
            self._z3.set(rlimit=limit)
            answer = self._supervised_check(assumed)
            if answer == z3.unknown and "memory" in self._z3.reason_unknown():
                raise MemoryError
            total = int(re.findall(r":rlimit-count\s+(\d+)", repr(self._z3.statistics()))[0])
        self.spent += max(total - self._counted, 0)
        self._counted = total
        return "sat" if answer == z3.sat else "unsat" if answer == z3.unsat else "unknown"

    def _supervised_check(self, assumed: Sequence[Any]) -> Any:
        """Z3 works in another thread. This one stops it at Ctrl-C, when memory runs short, and by the clock.

        Z3's own timeout would not do: its reason for giving up is then `canceled`, just as when `rlimit` is used up.
        """
        answer: Future[Any] = Future()

        def work() -> None:
            try:
                answer.set_result(self._z3.check(*assumed))
            except Exception as error:
                answer.set_exception(error)

        deadline, thread = time.monotonic() + BACKSTOP_SECONDS, threading.Thread(target=work, daemon=True)
        try:
            thread.start()
            while not wait([answer], _SECONDS_BETWEEN_LOOKS).done:
                memory.check()
                if time.monotonic() > deadline:
                    raise self._out_of_time()
        finally:
            while thread.is_alive() and not answer.done():
                self._z3.interrupt()
                wait([answer], _SECONDS_BETWEEN_LOOKS)
        return answer.result()

    def _out_of_time(self) -> OutOfBudget:
        self.stopped_by_clock = True
        return OutOfBudget("Z3 did not finish")

    def core(self) -> list[int]:
        with _translated_errors():
            return sorted(map(int, re.findall(r"\bh(\d+)", self._z3.unsat_core().sexpr())))

    def model(self) -> dict[Term, int]:
        with _translated_errors():
            found = _VALUE.findall(self._z3.model().sexpr())
        values = {name: int(plus) if plus else -int(minus) for name, plus, minus in found}
        return {term: values[name_of(term)] for term in self.script.unknowns}

    def horn(self, clauses: str, limit: int) -> str:
        """Definitions of the predicates that make the clauses true, or nothing if Spacer finds none."""
        self.charge(0)
        self.spent += _SPACER_COST * limit
        megabytes = memory.left() // memory.MB + 1
        command = [sys.executable, "-P", horn.__file__, str(limit), str(megabytes)]
        try:
            done = programs.run(command, BACKSTOP_SECONDS, clauses.encode())
        except subprocess.TimeoutExpired:
            raise self._out_of_time() from None
        except OSError:
            return ""
        if done.returncode == horn.OUT_OF_MEMORY:
            raise MemoryError
        return done.stdout.decode().strip()


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except z3.Z3Exception as error:
        if "memory" in str(error):
            raise MemoryError from None
        raise InternalError(f"Z3 refused a question: {error}") from None

"""A short file that stands for a vast game is refused while it loads, in little memory."""

import sys

import pytest

import verifier
from tests.support import small, spawn


def chain(first, each, times=60):
    return "\n".join([first, *(each.replace("THIS", f"d{n + 1}").replace("LAST", f"d{n}") for n in range(times))])


def many(line, times):
    return "\n".join(line.replace("THIS", f"d{n}").replace("#", str(n)) for n in range(times))


USED = "\nstate s: bool = d60 == d60"
PAST_A_LIMIT = {
    "a huge index": "state s[i: 0..1000000000000]: bool = false",
    "many indexes": "state s[a: 1..99, b: 1..99, c: 1..99, d: 1..99]: bool = false",
    "sets as an index": "state s[a: set of 1..1000000000000]: bool = false",
    "many large states": many("state THIS[i: 1..90000]: bool = false", 1000),
    "many large types": many("type THIS = #..900000\ndef fTHIS = size(THIS)", 100),
    "many large settings": many("setting THIS = #..900000", 100),
    "long bags": "type B = bag of bool up to 1000\ndef f = size(B)",
    "a huge parameter": "move m(n: 0..1000000000000) in main by 1:",
    "many parameters": "move m(a: 1..999, b: 1..999, c: 1..999) in main by 1:",
    "many subsets": "type Card = 1..100\nmove m(hand: 50 of Card) in main by 1:",
    "many properties": "always a(x: 1..999, y: 1..999): x > 0",
    "numbers that double": chain("def d0 = 1", "def THIS = LAST + LAST"),
    "numbers that are squared": chain("def d0 = 2", "def THIS = let x = LAST in x * x") + USED,
    "calls that double": chain(
        "state s: bool = true\ndef d0(n: 0..9) = s", "def THIS(n: 0..9) = LAST(n + 1) and LAST(n - 1)"
    ),
    "loops that double": chain(
        "type N = 0..999999999999999999999\ndef d0(n: N) = n", "def THIS(n: N) = sum(LAST(2 * n + i) for i in 0..1)"
    ),
    "actions that double": chain("action d0:", "action THIS:\n  do LAST\n  do LAST"),
    "lists that double": chain("def d0 = [1]", "def THIS = let x = LAST in x + x") + USED,
    "lists of lists": chain("def d0 = [1]", "def THIS = let x = LAST in [x, x]") + USED,
    "records that double": chain("type d0 = bool", "type THIS = (a: LAST, b: LAST)"),
    "a long chain": chain("def d0 = 1", "def THIS = LAST + 1", 600),
    "a slow constant": "def n = 999999\n" + many("state THIS: bool = all(a > 0 for a in 1..n for b in 1..n)", 50),
    "a large constant": "def n = 999999\nstate s: bool = [1..n for a in 1..n] == []",
    "slow loops": "always a: all(a > 0 for a in 1..99999 for b in 1..99999 for c in 1..99999)",
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_it_is_refused_at_its_place(tmp_path, name):
    with pytest.raises(verifier.RulesError) as caught:
        verifier.load(small(tmp_path, PAST_A_LIMIT[name]))
    assert {problem.code for problem in caught.value.problems} == {"limit"}
    assert all(problem.span.text for problem in caught.value.problems)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_the_command_refuses_it_within_a_gigabyte(tmp_path, name):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    process = spawn("check", small(tmp_path, PAST_A_LIMIT[name]), preexec_fn=cap)
    assert "[limit]" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize(
    "text",
    [
        chain("def d0 = 1", "def THIS = let x = LAST in x + x") + "\nrequire d60 == 1152921504606846976",
        chain("def d0 = 0", "def THIS = LAST + 1", 50) + "\nrequire d50 == 50",
        "state s[a: 1..300, b: 1..300]: 0..600 = a + b",
        "state gold: 0..1000000000000 = 0",
        chain("type F = 1..100\ndef d0(f: F) = f > 1", "def THIS(f: F) = any(LAST(g) for g in F if g != f)", 10),
    ],
    ids=["a named result", "a chain", "a large board", "a wide range that nothing runs through", "remembered results"],
)
def test_what_is_only_large_loads(tmp_path, text):
    assert verifier.load(small(tmp_path, text)).title == "Small"

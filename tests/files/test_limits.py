"""Each input past a limit on files is refused. benchmarks/refusals.py shows how soon."""

import re
import sys

import pytest

from tests.files.oversized import CASES, GAME, lay_out
from tests.support import ROOT, one_in, ruleproof, write
from verifier import limits


@pytest.fixture(autouse=True)
def room_as_the_command_has():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield
    sys.setrecursionlimit(before)


@pytest.mark.parametrize("case", one_in(2, CASES))
def test_an_input_past_a_limit_is_refused(tmp_path, case):
    run = ruleproof("check", lay_out(tmp_path, case))
    assert run.code == 2
    assert CASES[case][1] in run.err
    assert len(run.err) < 2_000


def test_a_table_at_the_limit_is_read(tmp_path):
    write(tmp_path, "Cards\nname,cost\n" + "".join(f"r{n},1\n" for n in range(limits.TABLE_ROWS)), "t.csv")
    assert ruleproof("explore", write(tmp_path, GAME + 'table T from "t.csv"')).code == 0


def test_the_docs_state_every_limit():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    stated = {name: int(value.replace(",", "")) for value, name in re.findall(r"\| ([\d,]+) \| `(\w+)` \|", page)}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}

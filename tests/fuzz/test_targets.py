"""The fuzzer's targets, on its seeds and on a few inputs of the kind that it makes."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz import targets

PIECES = [
    *',;\t|"\n\r#():{}-+.= 01aé²\u0663\u0130\xa0\u200b\u2028\x1b',
    "name",
    "Total",
    "sep=",
    "E9",
    "bool",
    "\n\n",
    "000",
]


def test_the_seeds_are_read_and_junk_is_not():
    assert not any(targets.run(seed) for seed in targets.seeds())
    assert all(targets.run(kind + b'"\x1b::') for kind in (b"r", b"t", b"s", b"x"))


@settings(max_examples=200)
@given(st.sampled_from(["", "name,cost\nmill,"]), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_each_mistake_in_a_table_has_a_place_and_a_hint(start, rest):
    assert all(problem.span and problem.hint for problem in targets.run(b"t" + (start + rest).encode()))

"""The parser comes from the package, else from the user's cache, and is made only if neither fits."""

from unittest import mock

import pytest

from verifier.syntax import grammar, lalr
from verifier.system import cache


@pytest.fixture(scope="module")
def parser():
    return lalr.make_parser(grammar.grammar_text())


@pytest.fixture
def making(parser, tmp_path, monkeypatch):
    monkeypatch.setattr(grammar, "_PACKAGE", tmp_path)
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "cache")
    with mock.patch.object(grammar, "make_parser", return_value=parser) as making:
        yield making


@pytest.mark.parametrize(("shipped", "made"), [("whole", 0), ("damaged", 1), ("of another grammar", 1), ("none", 1)])
def test_a_parser_is_made_once_at_most(shipped, made, making, parser, tmp_path):
    if shipped != "none":
        name = lalr.saved_name(grammar.grammar_text() + "//" * (shipped == "of another grammar"))
        with (tmp_path / name).open("wb") as file:
            parser.save(file)
            file.truncate(1000 if shipped == "damaged" else None)
    for _ in range(2):
        assert "PHASE" in grammar.Grammar().keywords
    assert making.call_count == made


def test_a_cache_that_cannot_be_written_only_costs_time(making, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert grammar.Grammar().keywords == grammar.Grammar().keywords
    assert making.call_count == 2

import json
import runpy

import pytest
from pygments import token

from tests.support import ROOT
from verifier.model import builtins
from verifier.syntax import highlight, layout, text
from verifier.syntax.grammar import grammar
from verifier.syntax.highlight import RulesLexer

SHIPPED = sorted(path for folder in ("spec", "examples") for path in (ROOT / folder).rglob("*.rules"))


def kinds(code):
    return [(value, kind) for kind, value in RulesLexer().get_tokens(code) if value.strip()]


def test_it_agrees_with_the_parser_on_the_shipped_games():
    words = wrong = 0
    for path in SHIPPED:
        source = text.read(path)
        pieces = list(RulesLexer().get_tokens_unprocessed(source.text))
        assert "".join(value for _, _, value in pieces) == source.text
        kind_at = {at + n: kind for at, kind, value in pieces for n in range(len(value))}
        for lines in layout.declarations(source):
            for read in layout.Reader(source, "declaration").read_declaration(lines):
                if read.type == "STRING":
                    assert all(kind_at[at] in token.String for at in range(read.start_pos, read.end_pos))
                elif read.value.isalpha():
                    words += 1
                    wrong += (kind_at[read.start_pos] in token.Keyword) != (read.type in grammar().keywords)
    # A game may call something `open` or `to`, which only the parser can always tell from the keyword.
    assert words > 3_000 and wrong / words < 0.005


def test_it_knows_every_keyword_and_built_in_value():
    patterns = (highlight.OPENER + highlight.KEYWORD).replace("colou?r", "colour color")
    assert [word for name in grammar().keywords if (word := grammar().spelling[name]) not in patterns] == []
    assert all(kinds(f"x = {name}")[2] == (name, token.Name.Constant) for name in builtins.VALUES)


@pytest.mark.parametrize("code", ["start = 1", "size[p] += 1", "x = card.state", "start overrides stop"])
def test_a_keyword_that_is_used_as_a_name_is_a_name(code):
    assert all(kind not in token.Keyword for value, kind in kinds(code) if value != "overrides")


def test_text_holds_placeholders_and_no_comment():
    assert kinds('"Win {goal} # now" # why') == [
        ('"', token.String),
        ("Win ", token.String),
        ("{goal}", token.String.Interpol),
        (" # now", token.String),
        ('"', token.String),
        ("# why", token.Comment.Single),
    ]


def test_an_open_quote_ends_with_its_line():
    assert ("phase", token.Keyword.Declaration) in kinds('game "Pig\nphase turn:')


def test_the_extension_has_the_same_patterns():
    folder = ROOT / "editors/vscode"
    written = json.loads((folder / "ruleproof.tmLanguage.json").read_text(encoding="utf-8"))
    assert written == runpy.run_path(folder / "write_grammar.py")["GRAMMAR"], "run editors/vscode/write_grammar.py"

"""The generators use every word of the language that an engine could get wrong."""

import random
import re

import pytest

from tests.generated import boards, components, flow, games, libraries
from verifier.errors import Source
from verifier.model import builtins
from verifier.syntax.grammar import Grammar, grammar
from verifier.syntax.parse import parse_file

LEFT_OUT = {
    "only the book reads them": "assumed back book chapter color colour copies dashed drawing glossary letters "
    "omit outline picture piece print printed section showing shown step summary theme view",
    "only the interpreter plays examples": "allowed example expect given illegal play reached",
    "they are about files, and a generated game is one text": "despite include language named source",
}


@pytest.fixture(scope="module")
def declarations():
    texts = [games.make_game(random.Random(seed)).text for seed in range(12)]
    texts += [flow.make_flow_game(random.Random(seed)).text for seed in range(40)]
    texts += [components.card_game(seed).text for seed in range(15)]
    texts += [boards.make_game(random.Random(0), board, boards.sets_on(board)) for board in boards.BOARDS]
    texts += [libraries.make_game(random.Random(seed), name).text for name in libraries.PARTS for seed in range(5)]
    return sorted(
        {part for text in texts for part in re.split(r"(?m)^(?=\S)", text)}, key=lambda part: (len(part), part)
    )


def test_every_keyword_is_in_a_generated_game(declarations, monkeypatch):
    """No word is reserved, so only the parser can tell the keyword `size` from the name."""
    read_as_keywords, tree = set(), Grammar.tree

    def noting_keywords(self, symbol, tokens):
        read_as_keywords.update(str(token) for token in tokens if token.type in self.keywords)
        return tree(self, symbol, tokens)

    monkeypatch.setattr(Grammar, "tree", noting_keywords)
    keywords, left_out = {grammar().spelling[name] for name in grammar().keywords}, " ".join(LEFT_OUT.values()).split()
    assert keywords > set(left_out)
    wanted = keywords.difference(left_out)
    for declaration in declarations:
        if (wanted - read_as_keywords).intersection(re.findall(r"\w+", declaration)):
            parse_file(Source("game.rules", declaration))
    assert wanted - read_as_keywords == set()


def test_every_built_in_is_in_a_generated_game(declarations):
    assert builtins.ALL.keys() - set(re.findall(r"\w+", " ".join(declarations))) == set()

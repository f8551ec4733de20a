"""Writes ruleproof.tmLanguage.json from the patterns of the Pygments lexer. A test says when that is due."""

import json
from pathlib import Path

from verifier.syntax import highlight


def rule(pattern: str, scope: str) -> dict[str, object]:
    return {"match": pattern, "name": f"{scope}.ruleproof"}


IN_TEXT = [
    rule(r"\\.|\{\{|\}\}", "constant.character.escape"),
    rule(highlight.PLACEHOLDER, "variable.other.placeholder"),
]
GRAMMAR = {
    "name": "ruleproof",
    "scopeName": "source.ruleproof",
    "patterns": [
        {"match": highlight.OPENER, "captures": {"2": {"name": "storage.type.ruleproof"}}},
        rule("#.*", "comment.line.number-sign"),
        {"begin": '"', "end": '"|$', "name": "string.quoted.double.ruleproof", "patterns": IN_TEXT},
        rule('[\u201c\u201e][^\u201c\u201d"]*[\u201c\u201d"]?', "string.quoted.other"),
        rule(r"(?<=\.)(?<!\.\.)[^\W\d]\w*", "variable.other.property"),
        rule(highlight.KEYWORD, "keyword.control"),
        rule(highlight.CONSTANT, "constant.language"),
        rule(highlight.TYPE, "entity.name.type"),
        rule(highlight.FUNCTION, "entity.name.function"),
        rule(r"\b[0-9]+", "constant.numeric"),
        rule(highlight.OPERATOR, "keyword.operator"),
    ],
}

if __name__ == "__main__":
    Path(__file__).with_name("ruleproof.tmLanguage.json").write_text(json.dumps(GRAMMAR, indent=2) + "\n")

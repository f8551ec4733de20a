"""A Pygments lexer, for rules in docs and reports. Pygments finds it by the name `ruleproof`.

No word is reserved, and a snippet need not parse, so a word counts as a keyword by what stands around it.
The grammar of the VS Code extension has the same patterns.
"""

from __future__ import annotations

from typing import ClassVar

from pygments import token
from pygments.lexer import RegexLexer, bygroups

# Keywords that begin a line.
_OPENERS = (
    "language|game|players|include|source|size|setting|require|type|table|state|secret|def|action|start|section|phase"
    "|must +move|move|chance|rule|always +(?:possible|ends$)|always|never|possible|odds|average|progress|example"
    "|given|play|expect|illegal|accept|question|reading|ruling|replace|remove|narrow|extend|view|book|chapter|step"
    "|print|omit|picture|summary|allowed|procedure|event|turns(?= +of\\b)|teams"
    "|drawing|piece|back(?=:)|reached +by|theme|glossary|components|use"
    "|board(?= +\\w+:)|history(?= +\\w+ +of\\b)"
)
# Keywords that stand anywhere.
_INNER = (
    "(?:end +with|then) +(?:highest|lowest)|else +(?:shared|no +winner)|at +random|choose(?: +by +any)?"
    "|if|then|else|for|in +order|in|let|and|or|not|of|up +to|when|weight|by +each|by|seen +by +each|seen|otherwise|once"
    "|sees|overrides|at|from|assumed|shown +as|because|needs|is|named +by|where|after|on +request|under|showing"
    "|end +with +winner|end +with +shared +winners|end +with +no +winner|go|do|resume|reset|put"
    "|with +(?:must +move|move|chance|rule|def|action)|with(?= +\\w+:)|(?:set|bag|list|pile)(?= +of\\b)"
    "|while|return|returns|repeat|times(?=:)|deep|ordered +by|before|instead +of|precedes"
    "|pass +the +turn|reverse +the +turns|skipping|following|clockwise|anticlockwise|counterclockwise|alternating"
    "|into|onto|refilled|each|as +far +as +possible|or +fewer|look +at|as(?= +\\w+(?: +seen\\b|\\s*$))"
    "|(?<=[ :] )(?:shuffle|draw|deal|fill|roll)(?= +[\\w{[])(?! +(?:by|when|seen|in|overrides)\\b)"
    '|with +(?:procedure|event)|printed +as|despite|(?<=" )(?:outline|dashed|size|letters|colou?r)'
    '|(?<=[\\w)] )(?:open|to|size|colou?r|letters|outline|dashed|copies)(?= +[\\w("-]|\\s*[=?]|$)'
    "|(?<=: )(?:grid|rhombus|hexagon|track|map(?= +(?:from|joined)\\b)|growing +(?:grid|hexagons))(?= )|joined +by"
    "|with +diagonals|on +dark +squares|on +points|looping|one +way|with +lanes|starting +at|facing|without|remember"
    "|(?<=in )opposite +ways"
    '|(?:example|section)(?= +")|(?:question|ruling)(?= +\\w+ *(?:,|$))'
)
_NOT_USED_AS_A_NAME = r"(?![\w\[.(?,)\]]|\s*[-+]?=(?!=))"

OPENER = rf"^([ \t]*)({_OPENERS}){_NOT_USED_AS_A_NAME}(?! +overrides\b)"
KEYWORD = rf"(?:\b(?:{_INNER})(?![\w\[.(?,)\]])|\b(?:not|in|and|or|if|when|then|else)(?=[(\[]))"
CONSTANT = r"\b(?:true|false|none|nobody|players|first_player|winners|game_over|still_in)\b"
TYPE = r"\b(?:[A-Z]\w*|bool)\b"
FUNCTION = r"\b[^\W\d]\w*(?=\()"
PLACEHOLDER = r"\{[^\W\d][\w.]*\}"
OPERATOR = r"\.\.|[-+=!<>]=|[-+*/%<>=?|]"


class RulesLexer(RegexLexer):
    name = "ruleproof"
    aliases: ClassVar = ["ruleproof", "rules"]
    filenames: ClassVar = ["*.rules"]

    tokens: ClassVar = {
        "root": [
            (OPENER, bygroups(token.Whitespace, token.Keyword.Declaration)),  # type: ignore[no-untyped-call]
            (r"\n|[^\S\n]+", token.Whitespace),
            (r"#.*", token.Comment.Single),
            (r'"', token.String, "text"),
            (r'[\u201c\u201e][^\u201c\u201d"\n]*[\u201c\u201d"]?', token.String),
            (r"(\.)([^\W\d]\w*)", bygroups(token.Punctuation, token.Name.Attribute)),  # type: ignore[no-untyped-call]
            (KEYWORD, token.Keyword),
            (CONSTANT, token.Name.Constant),
            (TYPE, token.Name.Class),
            (FUNCTION, token.Name.Function),
            (r"[^\W\d]\w*", token.Name),
            (r"[0-9]+", token.Number.Integer),
            (OPERATOR, token.Operator),
            (r"[()\[\]{}:,.]", token.Punctuation),
            (r".", token.Text),
        ],
        "text": [
            (r'"', token.String, "#pop"),
            (r"\n", token.Whitespace, "#pop"),
            (r"\\.|\{\{|\}\}", token.String.Escape),
            (PLACEHOLDER, token.String.Interpol),
            (r'[^"\\{}\n]+|.', token.String),
        ],
    }

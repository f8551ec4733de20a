"""The messages of syntax errors: what was found, and the likeliest way to mend it."""

from __future__ import annotations

import re

from lark import Token

from verifier.errors import Code, Problem, RulesError, Source, Span, listed, mistake, suggest
from verifier.syntax.grammar import END, Stack, grammar

BRACKETS = {"(": ")", "[": "]", "{": "}"}

_TOKENS_IN_WORDS = {
    "NAME": "a name",
    "INT": "a number",
    "STRING": "text in quotes",
    "_NL": "the end of the line",
    END: "the end",
}
_OPERATORS = {"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or", "not", "of", ".", "..", "[", "("}
_CURLY_QUOTES = "\u201c\u201d\u201e"
_HINTS_BY_CHARACTER = {
    '"': 'Close it with `"` on the same line. Longer text goes on in a new pair of quotes on the next line.',
    **dict.fromkeys("'\u2018\u2019\u00ab\u00bb", 'Text stands between double quotes: "like this".'),
    "!": 'Write `not`, or `!=` for "is not".',
    "&": "Write `and`.",
    ";": "Give each statement a line of its own.",
    "\u2026": "A range has two plain dots: `1..6`.",
    **dict.fromkeys("\u2013\u2014", "Use the plain minus sign `-`, or `..` for a range."),
    "\u2212": "Use the plain minus sign `-`.",
    "\u2264": "Write `<=`.",
    "\u2265": "Write `>=`.",
    "\u2260": "Write `!=`.",
    "\u00d7": "Write `*`.",
}
_HINTS_BY_FIRST_WORD = {
    "elif": "Write `else if`.",
    "while": "Write it like `while size(deck) > 0:`, in the body of a step or a `procedure`.",
    "repeat": "Write it like `repeat 3 times:`, in a body.",
    "break": "Put the loop in a `procedure`, and leave that with `return`.",
    "choose": "Write it like `choose card in hand[p] by p`, or `choose by p:` with moves under it, in a body.",
    "pass": "Write `pass the turn`, in a body. A step that does nothing needs no statement at all.",
    "reverse": "Write `reverse the turns`, in a body.",
    "skip": "To make the next player lose their turn, write `pass the turn` twice.",
    "turns": "Write it like `turns of player` or `turns of player skipping p when p in out`, at the left margin.",
    "teams": "Write it like `teams Side = us | them alternating`, or with `by` and a `def`, at the left margin.",
    "board": "Write it like `board Square: grid 8 by 8`, at the left margin. Other shapes are `rhombus 11 by 11`, "
    "`hexagon 5`, `track 40`, `map joined by roads` and `growing grid up to 72`.",
    "history": "Write it like `history past of board, player up to 100`, at the left margin.",
    "remember": "Write `remember` and the name of a `history`, in a body.",
    "procedure": "Write it like `procedure lose(p: Player):` or `procedure ask(p: Player) returns bool:`.",
    "whenever": "Declare an `event`, and hook a rule on to it: `rule toll after gain when ...:`.",
    "instead": "Declare an `event`, and hook a rule on to it: `rule shield instead of gain when ...:`.",
    "shuffle": "Write `shuffle deck`, or `shuffle discards into deck`, in a body. A `pile` starts out shuffled.",
    "put": "Write it like `put card from hand[p] into discards`, or with `onto` or `under` and a pile, in a body.",
    "discard": "Write it like `put card from hand[p] into discards`, in a body.",
    "fill": "Write it like `fill hand[p] up to 5 from deck`, perhaps with `as far as possible`, in a body.",
    "look": "Write it like `look at 3 from deck as cards seen by p`, in a body.",
    "components": "Write `components Card:` at the left margin, and under it its places: `secret deck: pile = Card`.",
    "use": "Write it like `use cards.standard` or `use cards.tricks with trump = spades`, at the left margin.",
    "goto": "Write `go` and the name of a phase.",
    "end": "Write `end with winner p`, `end with shared winners ...`, `end with no winner` or `end with lowest cost`.",
    "state": "Write it like `state score[p: Player]: 0..10 = 0`, at the left margin.",
    "setting": "Write it like `setting goal: 1..5 = 3`, at the left margin.",
    "type": "Write it like `type Pips = 1..6` or `type Colour = red | blue`, at the left margin.",
    "players": "Write it like `players 2` or `players 2..4`.",
    "game": 'Write it like `game "Pig"`.',
    "size": "Write it like `size quick: players = 2, goal = 3`.",
    "accept": 'Write it like `accept open-choice in setup.lay because "..."`.',
    "replace": "Write `replace phase.step with` and then the whole new head of the step.",
}
_COMPARISONS = {
    "(is|are) not empty": "!= {}` for a collection, or `!= none",
    "(is|are) empty": "== {}` for a collection, or `== none",
    "(is|are) not in": "not in",
    "(is|are) in": "in",
    "((is|are) )?at least": ">=",
    "((is|are) )?at most": "<=",
    "((is|are) )?((more|greater|higher) than|above)": ">",
    "((is|are) )?((less|fewer|lower) than|below)": "<",
    "(is|are) not": "!=",
    "equals": "==",
    "contains|has|holds": "item in collection",
}
_STEP_WORDS = ("move", "must", "chance", "rule", "replace")
_LIKE_A_DIE_ROLL = re.compile(r"(?i)(roll|throw|toss|flip|spin|random|dice|die)\b|\w+ \w+:? *\d+\.\.\d+")
_LIKE_A_DRAW = re.compile(r"(?i)(draw|deal)\b")
_LIKE_A_TYPE = re.compile(r"(?:\w+ +)?(\w+) *[:=] *[\[{(]? *([^\W\d]\w*(?: *[,|] *\w+)+|\d+\.\.\d+) *[\]})]? *$")


def stray_character(char: str, span: Span, line: str) -> Problem:
    if char in f'"{_CURLY_QUOTES}':
        curly = any(quote in line for quote in _CURLY_QUOTES)
        hint = 'Use straight quotes at both ends: "like this".' if curly else _HINTS_BY_CHARACTER['"']
        return Problem(Code.SYNTAX, "this quote is never closed", span, hint)
    shown = f"`{char}`" if char.isprintable() else f"the character U+{ord(char):04X}"
    hint = _HINTS_BY_CHARACTER.get(char, "Remove it, or put it in quotes or after a `#`.")
    return Problem(Code.SYNTAX, f"{shown} has no meaning here", span, hint)


def text_in_a_branch(span: Span) -> RulesError:
    hint = (
        "The book prints the sentences of a step together. Move this one directly under the head of its step or view, "
        "and say in it when it applies. Or make it a comment with `#`."
    )
    return mistake(Code.MISPLACED, "text cannot stand inside an `if` or `for`", span, hint)


def unexpected(source: Source, before: list[Token], token: Token, stack: Stack) -> Problem:
    """The problem with `token`, which cannot follow the tokens `before` it on its line."""

    def problem(message: str, at: Token, hint: str, past: bool = False) -> Problem:
        start, end = at.start_pos or 0, at.end_pos or 0
        return Problem(Code.SYNTAX, message, Span(source, end if past else start, end), hint)

    spelling = grammar().spelling
    accepted = grammar().accepts(stack)
    words = {spelling[name] for name in accepted if name in spelling}
    first = before[0] if before else token
    at_end = not token.value
    new_line = bool(before) and "\n" in source.text[before[-1].end_pos : token.start_pos]

    if (bracket := _unclosed(before)) and (at_end or new_line) and BRACKETS[bracket.value] in words:
        return problem(f"this `{bracket.value}` is never closed", bracket, f"Add `{BRACKETS[bracket.value]}`.")
    if ":" in words and (at_end or new_line) and len(before) > 1:
        return problem(
            "a colon is missing", before[-1], _HINTS_BY_FIRST_WORD.get(first.value, "Add `:` here."), past=True
        )
    if new_line and first.value in _STEP_WORDS and (last := _end_of_head(before)):
        return problem("a colon is missing", last, "Add `:` here.", past=True)
    if first.value == "allowed" and at_end and "in" in words and "_NL" not in accepted:
        return problem("this is not how a chance is written", before[-1], "Write it like this: `with chance 1 in 6`.")
    if token.value == "==" and "+=" in words:
        return problem("`==` only compares", token, "To change the value, write a single `=`.")
    if token.value in ("+", "-") and "+=" in words:
        return problem(f"`{token.value}` cannot stand here", token, "To add or subtract, write `+= 1` or `-= 1`.")
    for_beginners = _beginners_hint(source.text[first.start_pos :].partition("\n")[0].partition("#")[0], "+=" in words)
    if first.type == "NAME" and len(before) == 1 and not words & {","}:
        return problem(
            f"a line cannot begin with `{first.value}` here",
            first,
            for_beginners or _hint_for_first_word(first.value, words),
        )
    if not before and not at_end:
        return problem(
            f"a line cannot begin with `{token.value}` here",
            token,
            for_beginners or _hint_for_first_word(token.value, words),
        )

    found = "the line ends too early" if at_end else f"`{token.value}` cannot stand here"
    if new_line and "_NL" in accepted:
        return problem(found, token, "This line is indented further than the one above, so it is read as part of it.")
    in_english = _hint_for_english(before, source.text[token.start_pos :].partition("\n")[0], words)
    hint = in_english or _hint_within_line(before, token, accepted, words) or _expected(accepted, words)
    return problem(found, token, hint)


def _hint_for_english(before: list[Token], rest: str, words: set[str]) -> str | None:
    """For a line that goes on in plain English. `rest` is what stands from the word that does not fit."""
    first, previous = (before[0].value, before[-1].value) if before else ("", "")
    if first == "end" and re.search(r"\b(draw|drawn|tie|tied|nobody)\b", rest):
        return "For a draw, write `end with no winner`."
    if first in ("always", "never", "possible") and previous in ("always", "never", "possible") and rest[:1] == '"':
        return f"A claim has a name of one word, and its sentence goes under it: `{previous} some_name: ...`."
    if ".." in words and previous.isdigit() and (found := re.match(r"(?:to|through) +(\w+)", rest)):
        return f"A range has two dots: `{previous}..{found[1]}`."
    if "==" in words:
        return next(
            (f"Write `{signs}`." for said, signs in _COMPARISONS.items() if re.match(rf"({said})\b", rest)), None
        )
    return None


def _unclosed(tokens: list[Token]) -> Token | None:
    opened: list[Token] = []
    for token in tokens:
        if token.value in BRACKETS:
            opened.append(token)
        elif token.value in BRACKETS.values() and opened:
            opened.pop()
    return opened[-1] if opened else None


def _end_of_head(step: list[Token]) -> Token | None:
    """The last token of a step's head, if its sentence follows with no colon between them."""
    at = next((at for at, token in enumerate(step) if token.type == "STRING"), 0)
    while at and step[at - 1].type != "NAME" and step[at - 1].value in ("shown", "as", "from", "assumed"):
        at -= 1
    return step[at - 1] if at and step[at - 1].value != ":" else None


def _beginners_hint(line: str, in_a_body: bool) -> str | None:
    """For a line that tries to roll a die, draw a card or list some names in words of its own."""
    if line.partition(" ")[0] in _HINTS_BY_FIRST_WORD:
        return None
    if not in_a_body and (found := _LIKE_A_TYPE.match(line)):
        return f"Declare it as a `type`, at the left margin: `type {found[1]} = {re.sub(' *[,|] *', ' | ', found[2])}`."
    if _LIKE_A_DRAW.match(line):
        verbs = "In a body, write `draw 2 from deck to hand[p]` or `deal 7 from deck to each hand`."
        return f"{verbs} As a step of its own in a phase, it is `chance draw(card from deck):`."
    if _LIKE_A_DIE_ROLL.match(line):
        verbs = "In a body, write `roll 1..6 as pips` or `roll 5 of 1..6 as dice`."
        return f"{verbs} As a step of its own in a phase, it is `chance roll(die: 1..6):`."
    return None


def _hint_for_first_word(word: str, next_words: set[str]) -> str:
    statements = ["go", "do", "let", "if", "else", "for", "put", "reset", "resume", "end", "choose", "return"]
    steps = ["move", "must", "chance", "rule"]
    top = ["game", "players", "include", "setting", "require", "type", "table", "state", "secret", "def", "action"]
    top += ["start", "phase", "always", "never", "possible", "example", "question", "accept", "size", "section"]
    top += ["progress", "odds", "average", "view", "book", "procedure", "event", "turns", "teams", "board"]
    inner = ["given", "play", "expect", "illegal", "allowed"]
    inner += ["reading", "ruling", "replace", "remove", "narrow", "extend"]
    if word == "else":
        return "`else` stands exactly under its `if`, and ends with a colon."
    if word in _HINTS_BY_FIRST_WORD:
        return _HINTS_BY_FIRST_WORD[word]
    if word in statements:
        return f"`{word}` belongs in the body of a `move`, `chance`, `rule` or `action`: indent it under one."
    if word in steps:
        return "A step stands directly in a phase, and has a name: `move pass by turn:`. Check the indentation."
    if word in top:
        return f"`{word}` begins a declaration, which stands at the left margin and has a name."
    if word in inner:
        return f"`{word}` stands indented in an `example` or a `question`."
    if "+=" in next_words:
        fallback = "A statement is `place = value`, `+=`, `-=`, `if`, `for`, `let`, `do`, `go` or `end with`."
        return suggest(word, statements, fallback)
    fallback = "Begin with a word such as `state`, `def`, `phase`, `move` or `rule`. A comment begins with `#`."
    return suggest(word, top + steps + inner, fallback)


def _hint_within_line(before: list[Token], token: Token, accepted: set[str], words: set[str]) -> str | None:
    values = [earlier.value for earlier in before]
    previous = values[-1] if values else ""
    if previous == "." and token.type == "INT" and values[-2].isdigit():
        return "There are only whole numbers. Count in a smaller unit, such as half points."
    if previous.lower() == "player" and token.type == "INT":
        written = f"by {token.value}" if values[-2:-1] == ["by"] else token.value
        return f"A player is written as a bare number: `{written}`."
    if previous in ("next", "other", "previous") and token.value.lower() == "player":
        return f"Write `{'right' if previous == 'previous' else 'left'}_of(player)`."
    if token.type == "STRING" and "NAME" in accepted and "+" not in words and token.value[1:-1].isidentifier():
        return f"Drop the quotes: `{token.value[1:-1]}`. They are for text that people read, and for the names of rows."
    if token.value == "up" and "set" in values:
        return "A set needs no `up to`: it holds each value at most once. For exactly two, write `2 of ...`."
    if values[:1] == ["board"] and before[0].type == "BOARD":
        if "by" in words and len(values) > 3 and values[3] != "map":
            return f"Write columns `by` rows: `{values[3]} 8 by 8`."
        if "looping" in words:
            return (
                "A board can go on `with diagonals`, `on dark squares`, `on points`, `looping`, `one way`, "
                "`in opposite ways`, `with lanes of`, `starting at`, `facing` or `without`, with no commas between."
            )
        return _HINTS_BY_FIRST_WORD["board"]
    if token.value == ";":
        return _HINTS_BY_CHARACTER[";"]
    if values[-2:] == ["by", "any"] and token.type == "NAME":
        reaction = f"choose by any {token.value} in others(player) in order:"
        return f"A reaction is a statement in a body: `{reaction}`, with moves under it."
    if values[:3] == ["choose", "by", "any"] and "in" in words and "in" not in values:
        return f"Say who is asked: `choose by any {values[-1]} in others(player) in order:`."
    if values[:2] == ["end", "with"] and values[2:3] in (["highest"], ["lowest"]):
        return "Write it like `end with highest score, then lowest debts, else shared`, or `, else no winner`."
    if values[:1] == ["for"] and "if" in values and token.value == "in":
        return "`in order` comes before the `if`: `for x in things in order if ...:`."
    if values[:1] in (["draw"], ["deal"], ["roll"]) and "+=" not in words:
        return _beginners_hint(values[0], in_a_body=True)
    if token.value == "winners" and "shared" in words:
        return "For several, write `end with shared winners ...`."
    if token.value == "=" and before[0].value == "secret" and any(each.value == "seen" for each in before):
        return "The first value comes before `seen by`: `secret coins: 0..9 = 0 seen by 1`."
    if token.value in ("=", "is") and "==" in words:
        return "To compare two values, write `==`."
    if token.value == "==" and "=" in words:
        return "To give a value, write a single `=`."
    if previous == "|" and token.value == "|":
        return "Write `or`."
    if token.value == "then" and previous and values[0] == "if":
        return "As a statement, `if` ends with a colon, and what it does is indented under it."
    if token.value == "if" and "when" in words:
        return "A step's condition begins with `when`."
    if token.value == "in" and "when" in values and "when" in words:
        return "Name the phases before the condition: `rule name in phase when ...`."
    if token.value == "if" or (previous == "if" and before[-1].type == "NAME"):
        return "Put brackets round it: `(if ... then ... else ...)`."
    if "up" in words:
        return "A bag, list or pile says how much it holds: `bag of Card up to 10`."
    if values[:1] == ["|"] and "|" in words:
        return "Each cell ends with `|`. Text stands in quotes, and a list has commas: `| wood, clay |`."
    if len(before) == 1 and before[0].value in ("always", "never", "possible") and token.value == ":":
        return f"Give the property a name: `{previous} some_name: ...`."
    keywords = {word for word in words if word.isalpha()}
    close = suggest(token.value, keywords, "") if token.value.isalpha() else ""
    return close or (_HINTS_BY_FIRST_WORD.get(values[0]) if values else None)


def _expected(accepted: set[str], words: set[str]) -> str:
    if {"NAME", "INT"} <= accepted:
        return "A value must come here: a name, a number, or something in brackets."
    shown = sorted(words - _OPERATORS - {"in"} if "+" in words else words, key=lambda word: (word.isalpha(), word))
    options = [_TOKENS_IN_WORDS[name] for name in _TOKENS_IN_WORDS if name in accepted] + [
        f"`{word}`" for word in shown
    ]
    if "+" in words:
        options.insert(0, "an operator")
    return f"What can come here is {listed(options[:9], 'or')}."

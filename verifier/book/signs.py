"""Explaining the signs that a book has put after what is not the original's."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from verifier.book import document as d
from verifier.book.answers import Questions
from verifier.book.english import English
from verifier.book.styled import GLYPHS, Sign


def used_in(blocks: Sequence[d.Block]) -> list[Sign]:
    text = "".join(d.every_text(blocks))
    return [sign for sign in Sign if sign in text]


def in_short(say: Callable[[str], str]) -> dict[Sign, str]:
    return {
        Sign.RULING: say("settles the original"),
        Sign.DEPARTURE: say("departs from the original"),
        Sign.ASSUMED: say("assumed"),
        Sign.STALE: say("to be confirmed"),
    }


def legend(english: English, signs: Sequence[Sign]) -> str:
    return "\u2003".join(f"{GLYPHS[sign]} {in_short(english.say)[sign]}" for sign in signs)


def chapter(english: English, questions: Questions, signs: Sequence[Sign]) -> list[d.Block]:
    say, origins = english.say, english.origins
    meanings = {
        Sign.RULING: say("marks a ruling on a point that the original leaves open."),
        Sign.DEPARTURE: say("marks a ruling that departs from the words of the original."),
        Sign.ASSUMED: say("marks what the original does not give, and is assumed here."),
        Sign.STALE: say("marks a sentence whose logic has changed since it was confirmed."),
    }
    sentences = [say("A rule with no sign is the original\u2019s.")] if origins.has_draft else []
    sentences += [f"{GLYPHS[sign]}\xa0{meanings[sign]}" for sign in signs]
    rows = []
    for ruled in origins.rulings if origins.has_draft else ():
        if ruled.departs_from is not None:
            quotes = " ".join(say("\u201c{words}\u201d", words=quote) for quote in dict.fromkeys(ruled.departs_from))
            rows.append((questions.text([ruled.question.text]), quotes, questions.says(ruled.reading) + Sign.DEPARTURE))
    table = [d.Table((say("Question"), say("The original"), say("These rules")), tuple(rows))] if rows else []
    return [d.Heading(1, say("Where these rules come from")), d.Paragraph(" ".join(sentences)), *table] if signs else []

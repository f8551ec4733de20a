"""What a book says to editors: the holes of a draft, and the appendix on rulings, assumptions and verdicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from verifier.book import document as d
from verifier.book.answers import Questions
from verifier.book.nouns import capital, quoted, sentence, spaced
from verifier.book.vetting import Verdict
from verifier.errors import counted, listed
from verifier.model.game import Game
from verifier.model.outline import matches
from verifier.syntax import tree as t

_HOLES = {
    "gap": "Play can come to a point here at which no rule says what happens.",
    "conflict": "Two rules can apply at once here, and it matters which comes first.",
    "open-choice": "This can go more than one way, and nobody is named to choose.",
    "contested": "Several could act here, and nothing says who does.",
    "endless": "Rules can set each other off here for ever.",
    "impossible": "A rule here can demand what cannot be done.",
    "trap": "Play can come to a point from which the game cannot end.",
    "unused": "Part of the rules can never come up in play.",
    "leak": "A player\u2019s choices here can depend on what that player cannot see.",
}
_ENGINES = {"z3": "Z3", "random-play": "random play", "interpreter": "play"}


def holes(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Each fault once, whatever the sizes at which it shows. An open question is marked among the answers."""
    failed = [verdict for verdict in verdicts if verdict.verdict == "failed" and verdict.check != "unclear"]
    return list(
        {(verdict.check, verdict.name.partition("(")[0], verdict.sites): verdict for verdict in failed}.values()
    )


def hole(verdict: Verdict) -> d.Box:
    if verdict.check == "example":
        text = f"The example {quoted(verdict.name)} does not play as written."
    elif verdict.check in _HOLES:
        text = _HOLES[verdict.check]
    elif verdict.name:
        text = f"The claim {quoted(spaced(verdict.name.partition('(')[0]))} ({verdict.check}) does not hold."
    else:
        text = sentence(verdict.message)
    return d.Box("hole", "Hole in the rules", text, ())


def chapter(game: Game, questions: Questions, verdicts: Sequence[Verdict]) -> list[d.Block]:
    blocks: list[d.Block] = [d.Heading(1, "Notes for editors", own_page=True)]
    if questions.every:
        blocks.append(d.Heading(2, "Rulings"))
    for question in questions.every:
        blocks += [
            d.Heading(3, questions.text([question.text])),
            d.Table((), tuple(_ruling(game, questions, question))),
        ]
    if assumed := tuple(_assumptions(game, questions)):
        blocks += [d.Heading(2, "What was assumed"), d.Table(("Of", "Assumption"), assumed)]
    blocks.append(d.Heading(2, "What was checked"))
    blocks.append(
        d.Paragraph("Undecided means that nothing was found, and nothing proved." if verdicts else "Nothing.")
    )
    for size in dict.fromkeys(verdict.size for verdict in verdicts):
        own = [verdict for verdict in verdicts if verdict.size == size]
        blocks += [d.Heading(3, "At all sizes together" if size == "all" else f"At the size {size}")]
        if own[0].settings and size != "all":
            blocks.append(d.Paragraph(sentence(own[0].settings)))
        blocks += [d.Table((), tuple(_verdicts(own)))]
    return blocks


def _ruling(game: Game, questions: Questions, question: t.Question) -> Iterator[tuple[str, str]]:
    targets = [change.target for reading in question.readings for change in reading.changes]
    targets += [
        reference
        for reading in question.readings
        for node in reading.additions
        if isinstance(node, t.Overrides)
        for reference in (node.winner, *node.losers)
    ]
    quotes = [*question.notes.quotes, *(quote for reading in question.readings for quote in reading.notes.quotes)]
    changed = [entry.node for target in targets for entry in matches(game.manual.outline.every, target)]
    quotes = quotes or [quote for node in changed for quote in getattr(node, "notes", t.Notes()).quotes]
    if quotes:
        yield "The draft", " \u2026 ".join(dict.fromkeys(quoted(quote.text) for quote in quotes))
    if question.notes.sentences:
        yield "Remark", questions.text(question.notes.sentences)
    applied, ruled = questions.applied(question), question.ruling.reading.text if question.ruling else None
    for reading in question.readings:
        role = "Ruling" if reading.name.text == ruled else "House rule" if reading is applied else "Other reading"
        yield role, f"{questions.says(reading)} ({question.name.text}={reading.name.text})"
    if question.ruling is None:
        yield "Ruling", "None yet."
    elif question.ruling.reason:
        yield "Reason", questions.text([question.ruling.reason])


def _assumptions(game: Game, questions: Questions) -> Iterator[tuple[str, str]]:
    nodes: list[t.Node] = [entry.node for entry in game.manual.outline.entries]
    nodes += [reading for question in questions.every if (reading := questions.applied(question))]
    for node in nodes:
        if assumptions := getattr(node, "notes", t.Notes()).assumptions:
            name = getattr(node, "name", None) or getattr(node, "title", None)
            yield capital(spaced(name.text if name else type(node).__name__)), questions.text(assumptions)


def _verdicts(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, str]]:
    groups: dict[tuple[str, str, str], list[Verdict]] = {}
    for verdict in verdicts:
        covered = "" if verdict.check == "example" else verdict.covered
        groups.setdefault((verdict.verdict, verdict.by, covered), []).append(verdict)
    for (word, by, covered), group in groups.items():
        kinds = listed((quoted(each.check) for each in group if not each.name), "or")
        claims = Counter((v.check, v.name.partition("(")[0]) for v in group if v.name and v.check != "example")
        examples = sum(each.check == "example" for each in group)
        parts = [f"That there is no finding of the kind {kinds}"] if kinds else []
        for (kind, name), count in claims.items():
            parts.append(f"{kind}: {spaced(name)}" + (f" ({count} cases)" if count > 1 else ""))
        parts += [counted(examples, "example")] if examples else []
        parts += [f"Covered: {covered}"] if covered else []
        how = "" if word == "undecided" else f" by {_ENGINES.get(by, by)}"
        yield capital(word + how), " ".join(map(sentence, parts))

"""What a book says to editors: the holes of a draft, and the appendix on rulings, assumptions and verdicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from verifier.book import document as d
from verifier.book.answers import Questions
from verifier.book.english import English
from verifier.book.nouns import capital, quoted, sentence, spaced
from verifier.book.styled import Sign, unsigned
from verifier.book.vetting import Verdict
from verifier.errors import counted, listed
from verifier.model.game import Game
from verifier.model.outline import matches
from verifier.syntax import tree as t

HOLES = {
    "gap": "Play can come to a point here at which no rule says what happens.",
    "conflict": "Two rules can apply at once here, and it matters which comes first.",
    "open-choice": "This can go more than one way, and nobody is named to choose.",
    "contested": "Several could act here, and nothing says who does.",
    "endless": "Rules can set each other off here for ever.",
    "impossible": "A rule here can demand what cannot be done.",
    "trap": "Play can come to a point from which the game cannot end.",
    "stall": "Players can keep the game going for ever here.",
    "unused": "Part of the rules can never come up in play.",
    "leak": "A player can learn here what is otherwise secret.",
}
_ENGINES = {"z3": "Z3", "random-play": "random play", "interpreter": "play"}


def holes(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Each fault once, whatever the sizes at which it shows. An open question is marked among the answers."""
    failed = [verdict for verdict in verdicts if verdict.verdict == "failed" and verdict.check != "unclear"]
    return list(
        {(verdict.check, verdict.name.partition("(")[0], verdict.sites): verdict for verdict in failed}.values()
    )


def hole(english: English, verdict: Verdict) -> d.Box:
    say = english.say
    if verdict.check == "example":
        text = say("The example \u201c{title}\u201d does not play as written.", title=verdict.name)
    elif verdict.check in HOLES:
        text = say(HOLES[verdict.check])
    elif verdict.name:
        name = spaced(verdict.name.partition("(")[0])
        text = say("The claim \u201c{name}\u201d ({kind}) does not hold.", name=name, kind=verdict.check)
    else:
        text = sentence(verdict.message)
    return d.Box("hole", say("Hole in the rules"), text, ())


def chapter(game: Game, english: English, questions: Questions, verdicts: Sequence[Verdict]) -> list[d.Block]:
    say = english.say
    blocks: list[d.Block] = [d.Heading(1, say("Notes for editors"), own_page=True)]
    if english.origins.has_draft:
        header = (say("Rule"), say("Comes from"), say("The draft"))
        blocks += [d.Heading(2, say("Rule by rule")), d.Table(header, tuple(_traced(game, english, questions)))]
    if questions.every:
        blocks.append(d.Heading(2, say("Rulings")))
    for question in questions.every:
        rows = tuple(_ruling(game, say, questions, question))
        blocks += [d.Heading(3, questions.text([question.text])), d.Table((), rows)]
    if assumed := tuple(_assumptions(game, questions)):
        blocks += [d.Heading(2, say("What was assumed")), d.Table((say("Of"), say("Assumption")), assumed)]
    blocks.append(d.Heading(2, say("What was checked")))
    blocks.append(
        d.Paragraph(say("Undecided means that nothing was found, and nothing proved.") if verdicts else say("Nothing."))
    )
    for size in dict.fromkeys(verdict.size for verdict in verdicts):
        own = [verdict for verdict in verdicts if verdict.size == size]
        blocks += [
            d.Heading(3, say("At all sizes together") if size == "all" else say("At the size {size}", size=size))
        ]
        if own[0].settings and size != "all":
            blocks.append(d.Paragraph(sentence(own[0].settings)))
        blocks += [d.Table((), tuple(_verdicts(own)))]
    return blocks


def _traced(game: Game, english: English, questions: Questions) -> Iterator[tuple[str, str, str]]:
    """Each sentence of the rules, where it comes from, and the words of the draft that it or its question quotes."""
    say = english.say
    kinds = {
        None: say("Original"),
        Sign.RULING: say("Ruling"),
        Sign.DEPARTURE: say("Departure"),
        Sign.ASSUMED: say("Assumption"),
    }
    every = (getattr(entry.node, "notes", t.Notes()) for entry in game.manual.outline.entries)
    quotes = {words: notes.quotes for notes in every for words in notes.sentences}
    quotes |= {words: ruled.question.notes.quotes for ruled in english.origins.rulings for words in ruled.sentences}
    for words, sign in english.origins.signs.items():
        draft = " ".join(dict.fromkeys(quoted(quote.text) for quote in quotes.get(words, ())))
        yield unsigned(questions.text([words])), kinds[sign], draft


def _ruling(
    game: Game, say: Callable[[str], str], questions: Questions, question: t.Question
) -> Iterator[tuple[str, str]]:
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
        yield say("The draft"), " \u2026 ".join(dict.fromkeys(quoted(quote.text) for quote in quotes))
    if question.notes.sentences:
        yield say("Remark"), questions.text(question.notes.sentences)
    applied, ruled = questions.applied(question), question.ruling.reading.text if question.ruling else None
    for reading in question.readings:
        role = (
            say("Ruling")
            if reading.name.text == ruled
            else say("House rule")
            if reading is applied
            else say("Other reading")
        )
        yield role, f"{questions.says(reading)} ({question.name.text}={reading.name.text})"
    if question.ruling is None:
        yield say("Ruling"), say("None yet.")
    elif question.ruling.reason:
        yield say("Reason"), questions.text([question.ruling.reason])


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

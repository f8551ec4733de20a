"""One finding as the page shows it, with the ways to settle it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.book.nouns import capital, sentence
from verifier.errors import Source
from verifier.loading.rules import Loaded
from verifier.model.game import FindingKind
from verifier.model.sizes import ALL, DEFAULT
from verifier.report import comparisons, wording
from verifier.report.openings import opening
from verifier.results import facts
from verifier.results.comparisons import Difference
from verifier.results.verdicts import EXAMPLE, Result
from verifier.studio.answers.comparing import sides_of
from verifier.studio.answers.desk import Desk, setup_of
from verifier.studio.drafts import digest
from verifier.studio.messages.analyses import Comparison
from verifier.studio.messages.findings import Finding, Quote, Remedy
from verifier.studio.messages.play import Refusal
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_file

_MOST_MISSES = 3
_MOST_OPEN_QUESTIONS = 2
"""With no more than this many, any of them is worth offering for a finding that names none."""


def finding_of(same: Sequence[Result], game: str, loaded: Loaded, desk: Desk) -> Finding:
    """`same` are the results of one fault, the one with the best play first."""
    result, said = same[0], wording.words(same[0])
    headline = sentence(opening(result))
    if result.check == EXAMPLE:
        headline = f"The example \u201c{result.name}\u201d fails: {result.message}."
    comparison = None
    if isinstance(result.fact, Difference):
        difference = comparisons.worded_difference(result.fact)
        comparison = Comparison(
            "differ", sentence(difference.message), [], sides_of(difference, game, ("now", "now"), desk)
        )
    misses = result.fact.misses[:_MOST_MISSES] if isinstance(result.fact, facts.Gap) else ()
    is_usual = result.size_label in (DEFAULT, ALL)
    return Finding(
        key=digest(repr((result.check, result.subject, result.steps, [each.excerpt[:1] for each in result.where]))),
        kind=str(result.check),
        headline=desk.folder.shortened(headline),
        details=[]
        if comparison or misses or result.loop
        else [desk.folder.shortened(capital(line.strip())) for line in said.details],
        refusals=[Refusal(capital(each.way.label), sentence(each.reason), each.sentence, None) for each in misses],
        hint=said.hint,
        size="" if is_usual else f"This play is at the size {result.size_label}.",
        quotes=list(_quotes(result, desk)),
        setup=setup_of(game, result.request),
        play=None if result.play is None else list(result.play),
        loop=list(result.loop or ()),
        other_play=None if result.other_play is None else list(result.other_play),
        comparison=comparison,
        remedies=list(_remedies(result, loaded)),
        accept=[f"accept {result.check} in {', '.join(sites)}" for sites in _sites(result, loaded) if sites],
    )


def _quotes(result: Result, desk: Desk) -> Iterator[Quote]:
    sentences = dict(result.quotes)
    for at in result.where:
        if place := desk.folder.place(at.file, at.line, at.column):
            code = at.excerpt[0].strip() if at.excerpt else ""
            own = (text for name, text in sentences.items() if f" {name.rpartition('.')[2]}" in code.partition("(")[0])
            yield Quote(place, next(own, ""), code)


def _remedies(result: Result, loaded: Loaded) -> Iterator[Remedy]:
    """A question that the author has already asked comes before any that ruleproof would propose."""
    unruled = {name: node for name, node in loaded.rules.questions.items() if not node.ruling}
    names = [result.subject] if result.check == FindingKind.UNCLEAR else list(result.story.open_questions)
    proposal = "" if names else result.story.question
    if proposal:
        questions = [
            node for node in parse_file(Source("proposal", proposal)).declarations if isinstance(node, t.Question)
        ]
    elif names or len(unruled) > _MOST_OPEN_QUESTIONS:
        questions = [unruled[name] for name in names if name in unruled]
    else:
        questions = list(unruled.values())
    for question in questions:
        for reading in question.readings:
            said = " ".join(words.text for words in reading.notes.sentences)
            yield Remedy(question.name.text, question.text.text, reading.name.text, said, proposal)


def _sites(result: Result, loaded: Loaded) -> list[Sequence[str]]:
    """For each `accept` line that this finding needs, the names that pick it out most narrowly."""
    if result.check not in tuple(FindingKind):
        return []
    if isinstance(result.fact, facts.Unused):
        return [[part.name] for part in result.fact.parts]
    if result.check == FindingKind.UNCLEAR:
        return [[result.subject]]
    lines = {(at.file, at.line) for at in result.where}
    heads = (phase.head for phase in loaded.variants[0].game.phases)
    phases = [head.name for head in heads if (head.span.file, head.span.line) in lines]
    return [phases if result.check == FindingKind.TRAP else result.steps or phases]

"""Writing decisions into the rules: a ruling, a new question with its ruling, or an `accept`."""

from __future__ import annotations

from pathlib import Path

from verifier.editing.starting import quoted
from verifier.errors import Code, Span, mistake
from verifier.loading.rules import Request
from verifier.studio.answers.desk import Desk, appended
from verifier.studio.messages.analyses import Rule
from verifier.studio.messages.findings import Accept, Propose
from verifier.studio.messages.games import Rewrite
from verifier.syntax import tree as t


def rule(call: Rule, desk: Desk) -> Rewrite:
    """The ruling takes the place of the old one, or else becomes the question's last line."""
    question = desk.edition(call.game).rules.questions.get(call.question)
    if question is None or call.reading not in (reading.name.text for reading in question.readings):
        raise mistake(Code.USAGE, "the question has changed", None, "Look at it again.")
    return _tried(call.game, desk.rewrite(Path(question.span.file), lambda old: _ruled(old, question, call)), desk)


def propose(call: Propose, desk: Desk) -> Rewrite:
    return _added(call.game, f"{call.proposal.rstrip()}\n  {_ruling(call.reading, call.because)}", desk)


def accept(call: Accept, desk: Desk) -> Rewrite:
    return _added(call.game, "\n".join(f"{line} because {quoted(call.because)}" for line in call.accept), desk)


def _added(game: str, declaration: str, desk: Desk) -> Rewrite:
    return _tried(game, desk.rewrite(desk.folder.find(game), lambda old: appended(old, declaration)), desk)


def _tried(game: str, rewrite: Rewrite, desk: Desk) -> Rewrite:
    """A decision that would leave the rules with an error is refused."""
    desk.trial(game, rewrite).load_one(Request())
    return rewrite


def _ruling(reading: str, because: str) -> str:
    return f"ruling {reading} because {quoted(because)}" if because.strip() else f"ruling {reading}"


def _ruled(before: str, question: t.Question, call: Rule) -> str:
    lines = before.split("\n")
    indent = _indent(lines[question.readings[0].span.line - 1])
    if question.ruling:
        first = question.ruling.span.line - 1
        last = _last_line(lines, question.ruling.span)
    else:
        first = last = _last_line(lines, question.span)
    lines[first:last] = [indent + _ruling(call.reading, call.because)]
    return "\n".join(lines)


def _last_line(lines: list[str], head: Span) -> int:
    """The number of the last line that is indented under this one, comments aside."""
    depth, last = len(_indent(lines[head.line - 1])), head.line
    for number, line in enumerate(lines[head.line :], head.line + 1):
        if line.strip() and not line.lstrip().startswith("#"):
            if len(_indent(line)) <= depth:
                break
            last = number
    return last


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]

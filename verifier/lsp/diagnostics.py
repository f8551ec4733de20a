"""Errors and findings as an editor shows them, each with its quick fixes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lsprotocol import types as lsp

from verifier.editing.workspace import Analysis, Workspace, is_rules
from verifier.errors import Problem, RulesError, Source, Span
from verifier.lsp.findings import CheckedGame
from verifier.lsp.places import Places, with_plain_line_ends
from verifier.report import wording
from verifier.results.places import Location
from verifier.results.verdicts import Result
from verifier.syntax import tree as t
from verifier.syntax import workbook
from verifier.syntax.parse import parse_file

_Severity = lsp.DiagnosticSeverity
_MOST_STEPS = 12
_SUGGESTION = re.compile(r"Did you mean `([\w.-]+)`\?")
_MISSPELT = re.compile(r"`([\w.-]+)`")


@dataclass(frozen=True)
class Fix:
    title: str
    uri: str
    edit: lsp.TextEdit


@dataclass(frozen=True)
class FileDiagnostic:
    uri: str
    diagnostic: lsp.Diagnostic
    fix: Fix | None = None


class Diagnostics:
    def __init__(self, workspace: Workspace, places: Places) -> None:
        self._workspace, self._places = workspace, places
        self._with_errors_at_other_sizes: set[Path] = set()

    def errors(self, game: Analysis, thorough: bool) -> Iterator[FileDiagnostic]:
        """At the default size, or at every size if `thorough`. An error at another size stays on, or would flicker."""
        problems = game.problems if thorough or game.root in self._with_errors_at_other_sizes else game.first_problems
        if thorough:
            self._with_errors_at_other_sizes.discard(game.root)
            if problems and set(problems) != set(game.first_problems):
                self._with_errors_at_other_sizes.add(game.root)
        return (self._error(problem, game.root) for problem in problems)

    def errors_of_edits(self, game: Analysis) -> Iterator[FileDiagnostic]:
        return (self._error(problem, game.root) for problem in game.problems_of_edits)

    def outside_any_game(self, path: Path) -> Iterator[FileDiagnostic]:
        """A file that no game includes has no names to be checked against."""
        try:
            source = self._workspace.source(path)
            problems = parse_file(source).problems
        except RulesError as error:
            yield from (self._error(problem, path) for problem in error.problems)
            return
        yield from (self._error(problem, path) for problem in problems)
        if source.text.strip() and not problems:
            message = 'No game includes this file, so only its syntax is checked.\nAdd a line `game "Its title"` to it,'
            message += f' or `include "{path.name}"` to a game.'
            yield self._diagnostic(Span(source, 0, 0), message, _Severity.Information, None, ())

    def findings(self, root: Path, checked: CheckedGame) -> Iterator[FileDiagnostic]:
        for result in checked.faults:
            shown = [place for place in result.where if place.file in checked.texts] or [Location(str(root), 1, 1)]
            first, *others = (self._span(checked, place) for place in shown)
            if first:
                related = tuple(span for span in others if span)
                warning = self._diagnostic(first, _message_of(result), _Severity.Warning, result.check, related)
                yield replace(warning, fix=self._question(root, Path(first.file), result.story.question))

    def _span(self, checked: CheckedGame, place: Location) -> Span | None:
        try:
            return checked.span(place, self._workspace.source(Path(place.file)))
        except RulesError:
            return None

    def _error(self, problem: Problem, root: Path) -> FileDiagnostic:
        span = problem.span or Span(Source(str(root), ""), 0, 0)
        message = f"{_sentence(problem.message)}\n{problem.hint}"
        if Path(span.file).suffix.lower() in workbook.SUFFIXES:
            message = f"{Path(span.file).name}, row {span.line}: {message}"
            span = self._table_that_reads(root, Path(span.file))
        error = self._diagnostic(span, message, _Severity.Error, problem.code.value, problem.related)
        meant = _SUGGESTION.fullmatch(problem.hint)
        if not meant or span.text not in _MISSPELT.findall(problem.message):
            return error
        edit = lsp.TextEdit(error.diagnostic.range, meant[1])
        return replace(error, fix=Fix(f"Change to {meant[1]}", error.uri, edit))

    def _table_that_reads(self, root: Path, book: Path) -> Span:
        """An editor cannot show a workbook, so its errors go to the `table` that reads it."""
        tables = (
            node for node in t.walk(self._workspace.analysis(root).parsed.declarations) if isinstance(node, t.Table)
        )
        names = (table.file for table in tables if table.file and book.name.lower() in table.file.text.lower())
        return next((name.span for name in names), Span(Source(str(root), ""), 0, 0))

    def _diagnostic(
        self, span: Span, message: str, severity: _Severity, code: str | None, related: tuple[Span, ...]
    ) -> FileDiagnostic:
        others = [lsp.DiagnosticRelatedInformation(self._places.location(other), other.text[:200]) for other in related]
        diagnostic = lsp.Diagnostic(
            self._places.range(span), message, severity, code, source="ruleproof", related_information=others or None
        )
        return FileDiagnostic(self._places.uri(span.file), diagnostic)

    def _question(self, root: Path, path: Path, question: str) -> Fix | None:
        """It goes at the end of the finding's file, unless other games read that file too."""
        if not question:
            return None
        if not is_rules(path) or len(self._workspace.games(path)) > 1:
            path = root
        head = question.strip().partition("\n")[0].partition('"')[0].strip()
        declarations = self._workspace.analysis(root).parsed.declarations
        if any(isinstance(node, t.Question) and head == f"question {node.name.text}" for node in declarations):
            return None
        source = self._workspace.source(path)
        end = self._places.position(source, len(source.text))
        gap = "\n" * max(0, 2 - (len(source.text) - len(source.text.rstrip("\n"))))
        line_end = with_plain_line_ends(self._workspace.buffers.get(path, ""))[1]
        edit = lsp.TextEdit(lsp.Range(end, end), f"{gap}{question.strip()}\n".replace("\n", line_end))
        return Fix(f"Add {head} to {path.name}", self._places.uri(path), edit)


def _sentence(message: str) -> str:
    return f"{message[:1].upper()}{message[1:]}{'' if message.endswith(('.', '?')) else '.'}"


def _message_of(result: Result) -> str:
    story, said, lines = result.story, wording.words(result), [_sentence(result.message)]
    at_size = "" if result.size in ("default", "all") else f" at the size {result.size}"
    if story.steps:
        lines.append(f"{'Shortest play' if result.shortest else 'A play'}{at_size}:")
        if len(story.steps) > _MOST_STEPS:
            lines.append("  ...")
        lines += [f"  {f'{step.number}.' if step.number else '  '} {step.text}" for step in story.steps[-_MOST_STEPS:]]
    elif result.play == ():
        lines.append(f"This is so right at the start{at_size}.")
    return "\n".join([*lines, *said.details, said.hint]).strip()

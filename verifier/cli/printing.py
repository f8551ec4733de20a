"""What `book` and `print` share: a game is printed only if it has been checked, or is marked as what it is."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from verifier.api.checking import check
from verifier.book import edition, vetting
from verifier.book.document import Document
from verifier.book.drift.record import Stale
from verifier.book.vetting import Verdict
from verifier.cli.arguments import keywords, which_game
from verifier.cli.progress import ProgressLine
from verifier.cli.reports import warn_of_shortages
from verifier.cli.terminal import complain
from verifier.errors import RulesError, Span, counted, listed, ticked
from verifier.loading.rules import Loaded
from verifier.report import drift


def add_arguments(parser: argparse.ArgumentParser, papers: list[str]) -> None:
    parser.add_argument("--paper", type=str.lower, choices=papers, help="for a PDF (default: as the theme says, or a4)")
    parser.add_argument("--draft", action="store_true", help="print a game that has holes, and mark each")
    parser.add_argument(
        "--no-check", action="store_true", help="go by the last `check`, or else mark the book as not checked"
    )
    which_game(parser)


def warn_of_stale(sentences: Sequence[Stale]) -> None:
    if sentences:
        complain(f"Warning: {drift.count(sentences)}. `ruleproof book --check` shows what has changed.")


def checked_book(
    options: argparse.Namespace,
    loaded: Loaded,
    refusal: str,
    only_compares: bool = False,
    literal: bool = False,
    notes: bool = False,
    stale: Collection[Span] = (),
) -> Document | None:
    """None if the game has a hole. That has then been said, after the words of `refusal`."""
    if misquotes := loaded.rules.tracer.misquotes():
        raise RulesError(*misquotes)
    if not options.draft and (names := edition.unsettled(loaded)):
        shown = ticked(names) if len(names) <= 4 else f"`{names[0]}` and {len(names) - 1} other questions"
        complain(f"{refusal}: there is no ruling on {shown}.")
        complain("  Add a `ruling`, choose with `--reading`, or print it with its holes marked by `--draft`.")
        return None
    # Verdicts change nothing in a plain book, so comparing it with a file needs none.
    verdicts = _verdicts(options, loaded) if options.draft or notes or options.no_check or not only_compares else []
    faults, outdated = edition.faults(loaded, verdicts or [])
    if faults and not options.draft:
        complain(f"{refusal}: {counted(len(faults), 'check')} failed: {listed(faults)}.")
        complain("  `ruleproof check` shows how. `--draft` prints the book with its holes marked.")
        return None
    for title in outdated:
        complain(f'The example "{title}" does not hold under these house rules, and is left out.')
    book = edition.document(loaded, verdicts or [], literal, notes, options.draft, verdicts is None, complain, stale)
    return replace(book, theme=replace(book.theme, paper=options.paper or book.theme.paper))


def _verdicts(options: argparse.Namespace, loaded: Loaded) -> list[Verdict] | None:
    """Those of an earlier check of the same logic, or else of a new one. None if the book is to do without."""
    asked = replace(loaded.request, size=options.size)
    verdicts = vetting.kept(loaded.rules, asked, only_usual=not options.no_check)
    if options.no_check and verdicts is None:
        complain("These rules have not been checked as they now stand, and the book says so. They may have holes.")
    elif options.no_check and verdicts is not None:
        counts = Counter(each.verdict for each in verdicts)
        complain(f"Going by the last check: {counts['proved']:,} proved, {counts['undecided']:,} only tried.")
    elif verdicts is None:
        with ProgressLine() as progress:
            report = check(options.file, **keywords(options), progress=progress)
        warn_of_shortages(report)
        vetting.keep(report, asked, is_usual=True)
        verdicts = list(map(vetting.of_result, report.results))
    return verdicts

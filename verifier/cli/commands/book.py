"""Print the rulebook, as Markdown, HTML or PDF."""

from __future__ import annotations

import argparse
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

from verifier.api.checking import check
from verifier.book import edition, vetting
from verifier.book.formats import files, pdf
from verifier.book.vetting import Verdict
from verifier.cli.arguments import keywords, load_one, which_game
from verifier.cli.exits import Exit
from verifier.cli.progress import ProgressLine
from verifier.cli.reports import warn_of_shortages
from verifier.cli.terminal import complain, say
from verifier.errors import Code, RulesError, counted, listed, mistake, ticked
from verifier.loading.rules import Loaded
from verifier.syntax.overwriting import note_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        action="append",
        help="the .md, .html or .pdf file to write; needed, and may be given several times",
    )
    parser.add_argument("--check", action="store_true", help="write nothing, and exit with 1 if OUT is out of date")
    parser.add_argument("--literal", action="store_true", help="beside each sentence, print what its logic says")
    parser.add_argument("--notes", action="store_true", help="add an appendix of rulings, assumptions and verdicts")
    parser.add_argument("--draft", action="store_true", help="print a game that has holes, and mark each")
    parser.add_argument(
        "--no-check", action="store_true", help="go by the last `check`, or else mark the book as not checked"
    )
    which_game(parser)


def run(options: argparse.Namespace) -> Exit:
    if not options.output:
        example = shlex.join(["ruleproof", "book", str(options.file), "-o", f"{options.file.stem or 'rules'}.html"])
        hint = f"Name it after `-o`, ending in .html, .pdf or .md: `{example}`."
        raise mistake(Code.USAGE, "the book needs a file to go into", None, hint)
    for path in options.output:
        files.check_name(path)
        if not options.check:
            note_output(path)
    loaded = load_one(options)
    if misquotes := loaded.rules.tracer.misquotes():
        raise RulesError(*misquotes)
    if not options.draft and (names := edition.unsettled(loaded)):
        shown = ticked(names) if len(names) <= 4 else f"`{names[0]}` and {len(names) - 1} other questions"
        complain(f"No book: there is no ruling on {shown}.")
        complain("  Add a `ruling`, choose with `--reading`, or print it with its holes marked by `--draft`.")
        return Exit.FAILED
    # Verdicts change nothing in a plain book, so comparing it with a file needs none.
    needs_verdicts = options.draft or options.notes or options.no_check or not options.check
    verdicts = _verdicts(options, loaded) if needs_verdicts else []
    faults, outdated = edition.faults(loaded, verdicts or [])
    if faults and not options.draft:
        complain(f"No book: {counted(len(faults), 'check')} failed: {listed(faults)}.")
        complain("  `ruleproof check` shows how. `--draft` prints the book with its holes marked.")
        return Exit.FAILED
    for title in outdated:
        complain(f'The example "{title}" does not hold under these house rules, and is left out.')

    document = edition.document(
        loaded, verdicts or [], options.literal, options.notes, options.draft, unchecked=verdicts is None, warn=complain
    )
    books = {path: files.files_of(document, path) for path in options.output}
    if any(path.suffix.lower() == ".pdf" for path in options.output) and (letters := pdf.missing_letters(document)):
        shown = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in letters[:8])
        more = " and more" if len(letters) > 8 else ""
        complain(f"Warning: no font has {shown}{more}. The PDF shows a box for each.")
        complain("  Install a font that has them, such as one of the Noto fonts, and print the book again.")
    if not options.check:
        files.write(books.values())
    code = Exit.FINE
    for path, book in books.items():
        if not options.check:
            say(f"Wrote {path}.")
        elif stale := book.stale():
            what = "is missing" if not path.exists() else "is out of date"
            say(
                f"{path} {what}{'' if path in stale else f' (see {stale[0]})'}. Run this without --check to rebuild it."
            )
            code = Exit.FAILED
        else:
            say(f"{path} is up to date.")
    return code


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

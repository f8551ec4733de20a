"""Print the rulebook, as Markdown, HTML or PDF."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from verifier.book import edition
from verifier.book.drift import record
from verifier.book.drift.record import Comparison, Record, Stale
from verifier.book.drift.wording import Wording
from verifier.book.formats import files
from verifier.cli import printing
from verifier.cli.arguments import load_one
from verifier.cli.exits import Exit
from verifier.cli.terminal import complain, say
from verifier.errors import Code, counted, mistake, suggest
from verifier.loading.rules import Loaded
from verifier.model.manual import PAPERS
from verifier.report import drift
from verifier.syntax.overwriting import note_output
from verifier.syntax.writing import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        action="append",
        help="the .md, .html or .pdf file to write; may be given several times",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check",
        action="store_true",
        help="write nothing, and exit with 1 if OUT is out of date or a sentence is stale",
    )
    mode.add_argument("--confirm", action="store_true", help="record that the sentences say what their logic does")
    parser.add_argument(
        "--only",
        metavar="NAME",
        action="append",
        default=[],
        help="confirm only the sentences on this step or other name",
    )
    parser.add_argument("--literal", action="store_true", help="beside each sentence, print what its logic says")
    parser.add_argument("--notes", action="store_true", help="add an appendix of rulings, assumptions and verdicts")
    printing.add_arguments(parser, [paper.lower() for paper in PAPERS])


def run(options: argparse.Namespace) -> Exit:
    outputs, record_path = options.output or [], record.path_for(options.file)
    if not outputs and not options.confirm and not (options.check and record_path.is_file()):
        example = shlex.join(["ruleproof", "book", str(options.file), "-o", f"{options.file.stem or 'rules'}.html"])
        hint = f"Name it after `-o`, ending in .html, .pdf or .md: `{example}`."
        raise mistake(Code.USAGE, "the book needs a file to go into", None, hint)
    if options.only and not options.confirm:
        raise mistake(Code.USAGE, "`--only` says which sentences to confirm", None, "Add `--confirm`.")
    for path in outputs:
        files.check_name(path)
        if not options.check:
            note_output(path)
    loaded = load_one(options)
    stale = _stale_sentences(options, loaded, record_path)
    code = _books(options, loaded, outputs, stale) if outputs else Exit.FINE
    return Exit.FAILED if options.check and stale else code


def _stale_sentences(options: argparse.Namespace, loaded: Loaded, path: Path) -> list[Stale]:
    """Reports them, after confirming any that it is asked to. A game with no record has none."""
    known = record.read(path)
    games = edition.as_ruled(loaded, every_count=bool(known or options.confirm))
    comparison = Comparison(games, known or Record()) if games else None
    if not comparison:
        return []
    for doubt in Wording(games[0]).doubts(comparison.sentences.values()):
        complain(f"{doubt.span}: warning: {doubt.message}")
    stale = comparison.stale if known or options.confirm else []
    if options.confirm:
        names = {name for sentence in comparison.sentences.values() for name in sentence.names}
        for name in sorted(set(options.only) - names):
            hint = suggest(name, names, "Name it as `--check` does, such as `turn.roll`.")
            raise mistake(Code.USAGE, f"no sentence is about `{name}`", None, hint)
        chosen = [each for each in stale if not options.only or not set(options.only).isdisjoint(each.of)]
        write_atomically(path, record.written(comparison.confirmed([each.span for each in chosen])), is_source=True)
        say(f"Confirmed {counted(len(chosen), 'sentence')} in {path}.")
        stale = [each for each in stale if each not in chosen]
    if options.check and known and not stale:
        say(f"All {counted(len(comparison.sentences), 'sentence')} stand as they were confirmed.")
    elif stale and options.check:
        say(*drift.stale(stale, str(options.file)))
    else:
        printing.warn_of_stale(stale)
    return stale


def _books(options: argparse.Namespace, loaded: Loaded, outputs: list[Path], stale: list[Stale]) -> Exit:
    marked = [each.span for each in stale] if options.draft else []
    document = printing.checked_book(options, loaded, "No book", options.check, options.literal, options.notes, marked)
    if document is None:
        return Exit.FAILED
    books = {path: files.files_of(document, path, complain) for path in outputs}
    if not options.check:
        files.write(books.values())
    code = Exit.FINE
    for path, book in books.items():
        if not options.check:
            say(f"Wrote {path}.")
        elif outdated := book.stale():
            what = "is missing" if not path.exists() else "is out of date"
            where = "" if path in outdated else f" (see {outdated[0]})"
            say(f"{path} {what}{where}. Run this without --check to rebuild it.")
            code = Exit.FAILED
        else:
            say(f"{path} is up to date.")
    return code

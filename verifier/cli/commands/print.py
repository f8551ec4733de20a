"""Print the cards, tokens and board, to cut out or for Tabletop Simulator."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from verifier.book import edition
from verifier.book.drift import record
from verifier.book.formats import files, pdf
from verifier.book.kit import printing as kit
from verifier.book.kit import tabletop
from verifier.book.kit.faces import Box
from verifier.book.kit.sheets import PAPERS
from verifier.cli import printing
from verifier.cli.arguments import load_one
from verifier.cli.exits import Exit
from verifier.cli.terminal import complain, say
from verifier.errors import Code, mistake
from verifier.syntax.overwriting import note_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        action="append",
        help="a .pdf to print, or a .json for Tabletop Simulator; needed, and may be given several times",
    )
    parser.add_argument("--no-rules", action="store_true", help="leave the rulebook out of the PDF")
    parser.add_argument("--url", metavar="ADDRESS", help="where you will put the PNG sheets, for playing online")
    printing.add_arguments(parser, list(PAPERS))


def run(options: argparse.Namespace) -> Exit:
    if not options.output:
        example = shlex.join(["ruleproof", "print", str(options.file), "-o", "kit.pdf"])
        raise mistake(Code.USAGE, "the kit needs a file to go into", None, f"Name it after `-o`: `{example}`.")
    for path in options.output:
        if path.suffix.lower() not in (".pdf", ".json") or path.is_dir():
            hint = "Name a file that ends in `.pdf`, or in `.json` for Tabletop Simulator."
            raise mistake(Code.USAGE, f"a kit cannot be written as `{path}`", None, hint)
        note_output(path)
    pdf.require_typst("a kit")
    loaded = load_one(options)
    if known := record.read(record.path_for(options.file)):
        printing.warn_of_stale(record.Comparison(edition.as_ruled(loaded, every_count=True), known).stale)
    box = Box(edition.for_most_players(loaded))
    book = printing.checked_book(options, loaded, "No kit")
    if book is None:
        return Exit.FAILED
    book = book if book.theme.paper in PAPERS else pdf.on_paper(book, "a4")
    kits = []
    with pdf.typesetter(book, box.text) as typesetter:
        for warning in typesetter.warnings():
            complain(warning)
        box.measure(typesetter, book.theme)
        for path in options.output:
            if path.suffix.lower() == ".pdf":
                kits.append(files.Files({path: kit.pdf(box, book, typesetter, not options.no_rules)}))
            else:
                kits.append(tabletop.files(box, typesetter, book.title, path, options.url))
    files.write(kits)
    for path, written in zip(options.output, kits, strict=True):
        say(f"Wrote {path}, and its pictures in {written.folder}." if written.folder else f"Wrote {path}.")
    return Exit.FINE

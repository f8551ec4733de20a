"""The books of the games that ship."""

import io
import re
import runpy
import sys

import pypdf
import pytest

from tests.book.printing import RACE, headings, loaded, prose
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, SMALL_EXAMPLES, ruleproof, write
from verifier.book import document as d
from verifier.book import edition
from verifier.book.formats import pdf
from verifier.book.pictures import reachable
from verifier.interpreter.machine import Machine
from verifier.model import effects, ir
from verifier.syntax import tree as t

GAMES = pytest.mark.parametrize("path", [DICEBRIDGE, DREAM_SCHOOL], ids=lambda path: path.stem)


def code_in(book):
    words = re.sub(r"<!--.*?-->|<br>|\]\(.*?\)|!\[|^>+", "", prose(book), flags=re.MULTILINE)
    return re.findall(r"\S*(?:[_{}\[\]=<>`]|\w\(|\bNone\b)\S*", words)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/games/*.rules")), ids=lambda path: path.stem)
def test_every_published_game_gets_a_book_with_its_examples(tmp_path, path):
    assert ruleproof("book", path, "--no-check", "-o", tmp_path / "book.md").code == 0
    assert "**Example: " in (tmp_path / "book.md").read_text(encoding="utf-8")
    assert code_in(edition.document(loaded(path))) == []


@pytest.mark.slow
@GAMES
def test_the_committed_book_is_current(path):
    assert ruleproof("book", path, "-o", path.with_name("RULEBOOK.md"), "--check").code == 0, "run `make books`"


@pytest.mark.slow
@GAMES
def test_the_book_is_fit_for_a_family(path, monkeypatch):
    monkeypatch.setattr(edition, "rates", lambda *_: {})  # The order of the answers takes long, and is not at issue.
    book = edition.document(loaded(path))
    pages = pypdf.PdfReader(io.BytesIO(pdf.write(book))).pages
    assert len(pages) <= 8
    assert pages[-1].extract_text().startswith("Player aid")
    assert next(at for at, page in enumerate(pages) if "\nGlossary" in page.extract_text()) <= 6  # The cover is 0.
    assert code_in(book) == []
    assert "Glossary" in headings(book)


@pytest.mark.slow
@GAMES
def test_every_house_edition_has_words_for_all_of_its_rules(path, monkeypatch):
    monkeypatch.setattr(edition, "rates", lambda *_: {})
    monkeypatch.setattr(edition, "other_counts", lambda *_: ())
    monkeypatch.setattr(reachable, "MOST_STEPS", 0)  # A house rule can put an example out of reach.
    for question in loaded(path).variants[0].game.manual.outline.all(t.Question):
        for reading in (each for each in question.readings if each.name.text != question.ruling.reading.text):
            game = loaded(path, readings={question.name.text: reading.name.text})
            book = edition.document(game)
            assert code_in(book) == []
            body = "".join(prose(book).lower().split())
            for step in (step for phase in game.variants[0].game.phases for step in phase.steps):
                for words in (part for text in step.notes.sentences for part in text if isinstance(part, str)):
                    assert "".join(words.lower().partition(":")[0].split()) in body, (reading.name.text, step.label)


@pytest.mark.parametrize("path", SMALL_EXAMPLES, ids=lambda path: path.stem)
def test_every_example_gives_a_readable_book(path):
    game = loaded(path)
    book = edition.document(game)
    assert code_in(book) == []
    assert "Playing the game" in headings(book)
    printed = {block.title for block in book.blocks if isinstance(block, d.Box) and block.style == "example"}
    if path.parent.name == "examples":
        assert printed >= {example.title for example in game.variants[0].game.examples}
    assert pdf.write(book).startswith(b"%PDF")


def test_as_written_dream_school_counts_home_as_the_first_field():
    game = loaded(DREAM_SCHOOL, as_written=True).variants[0].game
    (reach,) = {
        node.function
        for phase in game.phases
        for step in phase.steps
        for node in effects.with_callees(step.head)
        if isinstance(node, ir.Call) and node.function.name == "reach"
    }
    machine, fields = Machine(game), game.manual.tables["Field"].type.members
    given = dict(zip(reach.parameters, (fields.index("home"), 4), strict=True))
    assert {fields[at] for at in machine.evaluate(reach.body, machine.frame.blank, given)} == {"3", "35"}


def test_a_quiz_has_an_answer_for_each_situation(tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys, "argv", ["", str(write(tmp_path, RACE)), str(tmp_path / "quiz"), "--steps=60", "--count=5"]
    )
    runpy.run_path(str(ROOT / "benchmarks/readers.py"), run_name="__main__")
    questions, answers = ((tmp_path / f"quiz-{name}.md").read_text("utf-8") for name in ("questions", "answers"))
    assert questions.count("**Now:** Player") == answers.count("- Changes: The square of Player") == 5
    assert " wins" in answers and "Next," not in questions

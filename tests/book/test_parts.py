"""What makes a book a publisher's: its cover, its signs, pictures that teach, its paper and its language."""

import ast
import io
import re
import string

import pypdf
import pytest

from tests.book.printing import RACE, document, headings, loaded, prose, under
from tests.support import ROOT, write
from verifier.book import appendix, edition, flow
from verifier.book import document as d
from verifier.book.catalogue import catalogue
from verifier.book.formats import html, pdf

DRAFT = "Pick a card. Go as far as it says. Nobody may leap at first. The first at the finish wins."
TRACED = (
    RACE.replace("players 2..3", 'players 2..3\nsource "draft.md"')
    .replace('    "Pick a card."\n', '    "Pick a card."\n    from "Pick a card"\n')
    .replace('{finish} wins."\n', '{finish} wins."\n    from "The first at the finish wins"\n')
    .replace('square {finish}."\n', 'square {finish}."\n  assumed "The draft has no board."\n')
)


def example(book, title):
    (box,) = (block for block in book.blocks if isinstance(block, d.Box) and block.title.startswith(title))
    return box.blocks[-1]


def test_each_rule_is_marked_by_where_it_comes_from(tmp_path):
    write(tmp_path, DRAFT, "draft.md")
    text = prose(document(tmp_path, TRACED))
    assert "Pick a card.\n" in text and "Go as far as the card says.*" in text
    assert "Whoever reaches square 4* wins.\n" in text and "You may leap from the start.\xb0" in text
    text = prose(
        document(tmp_path, TRACED.replace("ruling allowed", 'ruling allowed despite "Nobody may leap at first"'))
    )
    assert "You may leap from the start.\u2020" in text and "| \u201cNobody may leap at first\u201d |" in text


def test_a_question_that_a_sentence_answers_is_not_asked_again(tmp_path):
    question = """
question far "How far do you go?":
  reading as_shown "As far as the card says."
  reading one "One square.":
    replace run.advance with rule advance:
      SENTENCE
      square[player] += 1
      go arrive(player)
  ruling as_shown because "It is on the card."
"""
    assert "How far" in prose(document(tmp_path, RACE + question.replace("      SENTENCE\n", "")))
    assert "How far" not in prose(document(tmp_path, RACE + question.replace("SENTENCE", '"Go one square."')))


def test_the_cover_the_theme_and_styles(tmp_path):
    rules = RACE.replace("Pick a card.", "Pick {bold: one {italic: single}} card.")
    book = document(tmp_path, rules + 'book:\n  age 6\n  minutes 5..10\n  theme:\n    accent "#7a1f2b"\n')
    assert book.facts == "For 2 to 3 players \xb7 Ages 6 and up \xb7 5 to 10 minutes"
    page = html.write(book)
    assert "Pick <b>one </b><b><i>single</i></b> card." in page and "--accent: #7a1f2b" in page


def test_a_move_gets_an_arrow_and_a_forbidden_one_is_crossed_out(tmp_path):
    rules = RACE.replace("ruling allowed", "ruling barred").replace(
        "  play pick(trot)", "  illegal pick(leap)\n  play pick(trot)"
    )
    rules = rules.replace("    go run(player, card)\n", "    square[player] += card.squares\n    go arrive(player)\n")
    allowed, forbidden = example(document(tmp_path, rules), "A trot").panels
    assert forbidden.label == "Not allowed: pick the leap"
    assert "<polygon" in allowed.image.svg and "#c81e1e" in forbidden.image.svg and "#c81e1e" not in allowed.image.svg


def test_only_a_position_that_play_can_reach_is_pictured(tmp_path):
    def pictured(given):
        warnings, rules = [], RACE + f'example "Late":\n  given {given}\n  play pick(trot)\n'
        book = edition.document(
            loaded(write(tmp_path, rules.replace("players 2..3", "players 2"))), warn=warnings.append
        )
        return isinstance(example(book, "Late"), d.Figure), len(warnings)

    assert pictured("square[1] = 2, square[2] = 1") == (True, 0)
    assert pictured("square[1] = 2, square[2] = 0") == (False, 1)  # Player 2 has moved if Player 1 is to move again.


def test_the_picture_of_a_win_is_not_the_cleared_table(tmp_path):
    rules = """
    game "Row"
    players 1
    state laid: 0..4 = 0
    start turn
    phase turn:
      move lay by 1: laid += 1
      rule win when laid == 4:
        reset laid
        end with winner 1
    view:
      cell at 0, 0
      for at in 1..laid:
        token at 10 * at, 0 colour red showing "S"
    example "A win":
      given laid = 3
      play lay
      expect winners == {1}
    """
    figure = example(document(tmp_path, rules), "A win")
    assert figure.panels[-1].image.svg.count(">S<") == 4
    assert figure.key.description == "red"


def test_the_set_up_is_numbered_as_its_picture_is(tmp_path):
    rules = RACE.replace("finish + 1 = 0\n", 'finish + 1 = 0\n  "All pawns begin on the first square."\n')
    book = document(tmp_path, rules)
    assert "1. All pawns begin" in under(book, "Setting up")
    picture = next(block for block in book.blocks if isinstance(block, d.Figure)).panels[0].image.svg
    assert re.search(rf'<circle[^>]*fill="{book.theme.accent}"[^>]*/>\s*<text[^>]*>1<', picture)


def test_a_german_book(tmp_path):
    warnings = []
    book = edition.document(loaded(write(tmp_path, RACE + "book:\n  language German\n")), warn=warnings.append)
    english = headings(document(tmp_path, RACE))
    assert set(headings(book)) & set(english) == {"Pick a card"} | ({"Run", "Arrive"} & set(headings(book)))
    assert book.facts == "F\xfcr 2 bis 3 Personen" and '<html lang="de"' in html.write(book)
    assert warnings == ["Warning: `arrive.pass` will be told in English. Give each a sentence."]


def test_german_has_every_phrase_with_its_placeholders():
    def placeholders(phrase):
        return {name for _, name, _, _ in string.Formatter().parse(phrase) if name}

    phrases = {flow.COMPONENTS, flow.AIM, flow.SETUP, flow.TURN, flow.SPECIAL, flow.END, *appendix.HOLES.values()}
    for path in (ROOT / "verifier/book").rglob("*.py"):
        calls = re.findall(r'\b_?say\(\s*("(?:[^"\\]|\\.)*")', path.read_text(encoding="utf-8"))
        phrases.update(map(ast.literal_eval, calls))
    german = catalogue("de")
    assert len(phrases) > 100 and phrases - german.phrases.keys() == set()
    assert [each for each, own in german.phrases.items() if placeholders(each) != placeholders(own)] == []
    assert german.words.keys() == catalogue("en").words.keys()


@pytest.mark.slow
@pytest.mark.parametrize(("paper", "size"), [("Letter", (612, 792)), ("A5", (420, 595)), ("booklet", (842, 595))])
def test_papers(tmp_path, paper, size):
    book = document(tmp_path, RACE + f"book:\n  theme:\n    paper {paper}\n")
    pages = pypdf.PdfReader(io.BytesIO(pdf.write(book))).pages
    assert {tuple(round(side) for side in page.mediabox[2:]) for page in pages} == {size}
    assert "Player aid" in pages[0 if paper == "booklet" else -1].extract_text()


def test_a_booklet_reads_in_order_when_it_is_folded():
    assert pdf.folded(8) == [(8, 1), (2, 7), (6, 3), (4, 5)]
    assert pdf.folded(6) == [(6, 1), (2, 0), (0, 3), (4, 5)]


def test_a_piece_that_shows_no_seat_has_its_owner_named(tmp_path):
    book = document(tmp_path, RACE.replace("10 * p showing p", '10 * p colour p showing "king"'))
    assert example(book, "A trot").key.description == "Player 1, Player 2"

"""Whatever an author writes stays text, as the programs that read each format see it."""

import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import pypdf
import pytest
from markdown_it import MarkdownIt

from tests.book.printing import RACE, document
from verifier.book.formats import html, markdown, pdf

TEXTS = [
    "<script>alert(1)</script> &amp; <b>x</b> </svg> <!-- y",
    "*a* _b_ `c` [d](e) ![f](g) ~~h~~ a|b $x$ #tag",
    "# 1. no heading",
    "1. no list",
    "- nor this",
    '#panic("x") #[y] @ref <label> $ // /* \\ "',
]


def written_everywhere(text):
    quoted = text.replace("\\", "\\\\").replace('"', '\\"')
    rules = RACE + 'section "S":\n  "Be kind."\nbook:\n  chapter "Chapter":\n    print example "A trot", Card\n'
    places = ("Race", "Be the first to the finish.", "Go on two", "Pick a card.", "May you leap from the start?")
    for old in (*places, "Yes, at any time.", "A trot", "Be kind.", "Chapter", "Pick a card"):
        rules = rules.replace(f'"{old}"', f'"{quoted}"')
    return rules


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.text += data

    def handle_comment(self, data):
        self.tags.append(("comment", []))


def skeleton(page):
    """Words on a card may take more lines or fewer."""
    return [tag for tag in page.tags if tag[0] != "text"]


@pytest.mark.parametrize("text", TEXTS)
def test_in_markdown_html_and_svg(tmp_path, text):
    book, harmless = (document(tmp_path, written_everywhere(each), literal=True) for each in (text, "Plain words"))
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for write in (html.write, lambda each: reader.render(markdown.write(each, "a (b)")[0])):
        page = Page(write(book))
        assert skeleton(page) == skeleton(Page(write(harmless)))
        assert page.text.count(text) >= 8
    pictures = [ElementTree.fromstring(each) for each in markdown.write(book, "pictures")[1].values()]
    tags = {element.tag.partition("}")[2] for picture in pictures for element in picture.iter()}
    assert tags <= {"svg", "title", "rect", "text", "circle", "line", "polyline", "polygon", "path", "g"}
    assert any(" ".join(each.text for each in picture.iterfind(".//{*}text")) == text for picture in pictures)


def test_in_a_pdf(tmp_path):
    text = f"{TEXTS[0]} {TEXTS[-1]}"
    pages = pypdf.PdfReader(io.BytesIO(pdf.write(document(tmp_path, written_everywhere(text))))).pages
    assert "".join("".join(page.extract_text() for page in pages).split()).count("".join(text.split())) >= 6


def test_characters_that_no_format_can_hold_are_dropped(tmp_path):
    book = document(tmp_path, RACE.replace("Go on two", "Go\x01on\u202etwo\uffff"))
    assert pdf.write(book).startswith(b"%PDF")
    for picture in markdown.write(book, "pictures")[1].values():
        assert "\u202e" not in "".join(ElementTree.fromstring(picture).itertext())


@pytest.mark.parametrize(
    "rules",
    [
        RACE.replace('"Race"', '""').replace('"Pick a card."', '""').replace('"A trot"', '""') + "book:\n",
        RACE + 'table Spare where false:\n  "Unused."\n  | name | text |\n  | a | "b" |\n',
        RACE + "table Spare where false:\n  | name |\n  | a |\nview each s in Spare:\n  card at 0, 0\n",
        RACE + "view:\n  cell at 9000, -9000\n",
    ],
    ids=["no words", "no rows", "no cards", "a vast picture"],
)
def test_odd_books_are_laid_out(tmp_path, rules):
    book = document(tmp_path, rules, literal=True)
    assert "Whoever reaches square 4" in html.write(book) and "Whoever reaches square 4" in markdown.write(book, "p")[0]
    pages = pypdf.PdfReader(io.BytesIO(pdf.write(book))).pages
    assert "Whoever reaches square 4" in " ".join(page.extract_text() for page in pages)


def test_text_longer_than_a_page_is_not_cut_off(tmp_path):
    long = "Words and words. " * 900
    rules = RACE.replace('"A trot":', f'"A trot":\n  "{long}Omega."').replace("at any time.", f"{long}Omicron.")
    rules = rules.replace('    in choose:\n      "You may leap from the start."\n', "")
    reader = pypdf.PdfReader(io.BytesIO(pdf.write(document(tmp_path, rules))))
    for word in ("Omega", "Omicron"):
        (page,) = (page for page in reader.pages if word in page.extract_text())
        assert page.extract_text().count("Words") < 900

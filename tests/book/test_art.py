"""The author's own pictures."""

import base64
import io
import re
import struct
import zlib

import pypdf
import pytest
from PIL import Image, ImageFont

from tests.book.printing import RACE, document
from tests.support import ruleproof, write
from verifier import limits
from verifier.book.formats import html, markdown, pdf

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">{}</svg>'


def raster(kind, size=(8, 4), **options):
    Image.new("RGB", size, "red").save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()


def claiming(width, height):
    """A small PNG whose header gives this size."""
    png = raster("png")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def with_icon(name):
    return RACE.replace("Pick a card.", "Pick a {icon: coin}.") + f'drawing coin from "{name}"\n'


def embedded(text):
    return [base64.b64decode(data) for data in re.findall(r"data:image/[\w+]+;base64,([\w+/=]+)", text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.png", raster("png")), ("a.JPG", raster("jpeg")), ("a.svg", SVG.format('<circle r="4"/>').encode())],
    ids=["png", "jpeg", "svg"],
)
def test_a_picture_goes_into_the_book(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    book = document(tmp_path, with_icon(name))
    text, pictures = markdown.write(book, "pictures")
    assert "Pick a ![coin](pictures/icon-coin.svg)." in text
    (data,) = embedded(pictures["icon-coin.svg"])
    assert data in embedded(html.write(book))
    assert b"<circle" in data if name == "a.svg" else Image.open(io.BytesIO(data)).size == (8, 4)


def test_a_photo_stands_upright_and_loses_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "A private name"  # Turned on its side, and the artist.
    (tmp_path / "a.jpg").write_bytes(raster("jpeg", exif=exif))
    (data,) = embedded(document(tmp_path, with_icon("a.jpg")).icons["coin"].svg)
    assert Image.open(io.BytesIO(data)).size == (4, 8) and b"private" not in data


USES = "".join(f'<g id="g{at}">' + f'<use href="#g{at + 1}"/>' * 10 + "</g>" for at in range(9))
REFUSED = {
    "missing": ("gone.png", None, "there is no file"),
    "out of the project": ("../outside.png", None, "project"),
    "no picture": ("a.txt", b"words", "is not the name of a picture"),
    "empty": ("a.png", b"", "damaged"),
    "cut off": ("a.png", raster("png", (90, 90))[:60], "damaged"),
    "another format": ("a.png", raster("gif"), "no PNG or JPEG"),
    "many pixels": ("a.png", claiming(8_000, 8_000), "too many pixels"),
    "very many pixels": ("a.png", claiming(60_000, 60_000), "too many pixels"),
    "many bytes": ("a.svg", b" " * (limits.SVG_BYTES + 1), "2,000,000"),
    "script": ("a.svg", SVG.format("<script>alert(1)</script>"), "holds a script"),
    "handler": ("a.svg", SVG.format('<circle r="1" onload="alert(1)"/>'), "holds a script"),
    "link": ("a.svg", SVG.format('<a href="javascript:alert(1)"/>'), "outside itself"),
    "another file": ("a.svg", SVG.format('<image href="../outside.png"/>'), "outside itself"),
    "style sheet": ("a.svg", SVG.format("<style>@import 'more.css';</style>"), "outside itself"),
    "html": ("a.svg", SVG.format("<foreignObject/>"), "no drawing"),
    "entities": ("a.svg", '<!DOCTYPE svg [<!ENTITY a "b">]>' + SVG.format("&a;"), "XML entities"),
    "multiplied": ("a.svg", SVG.format(USES), "too intricate"),
    "circular": ("a.svg", SVG.format('<g id="a"><use href="#a"/></g>'), "too intricate"),
    "damaged data": ("a.svg", SVG.format('<image href="data:image/png;base64,A"/>'), "damaged"),
    "no size": ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>', "how large"),
}


@pytest.mark.parametrize(("name", "content", "words"), REFUSED.values(), ids=REFUSED)
def test_a_bad_picture_is_an_error_at_the_line_that_names_it(tmp_path, name, content, words):
    (tmp_path / "outside.png").write_bytes(raster("png"))
    game = write(tmp_path / "project", with_icon(name))
    if content is not None:
        (game.parent / name).write_bytes(content.encode() if isinstance(content, str) else content)
    run = ruleproof("book", game, "-o", game.with_name("book.html"), "--no-check", "--set", "players=2")
    assert run.code == 2 and words in run.err and "drawing coin from" in run.err
    assert not game.with_name("book.html").exists()


@pytest.mark.slow
def test_a_font_file_is_used_whatever_its_family_is_called(tmp_path):
    # Pillow brings Aileron. Under this name, Typst and FreeType disagree on its family.
    data = ImageFont.load_default(10).font_bytes
    renamed = data.replace(b"Aileron", b"Ab Thin").replace("Aileron".encode("utf-16-be"), "Ab Thin".encode("utf-16-be"))
    (tmp_path / "title.ttf").write_bytes(renamed)
    book = document(tmp_path, RACE + 'book:\n  theme:\n    headings "title.ttf"\n')
    fonts = pypdf.PdfReader(io.BytesIO(pdf.write(book))).pages[0]["/Resources"]["/Font"].values()
    assert any("Thin" in font.get_object()["/BaseFont"] for font in fonts)
    assert base64.b64encode(renamed).decode() in html.write(book)

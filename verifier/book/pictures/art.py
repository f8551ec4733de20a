"""The author's own files: PNG, JPEG and SVG pictures, and fonts. Each is checked before it goes into a book."""

from __future__ import annotations

import base64
import binascii
import functools
import io
import re
import tempfile
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import defusedxml.ElementTree

from verifier import limits
from verifier.book.document import Font, FontFile
from verifier.errors import Code, Span, mistake
from verifier.syntax import text
from verifier.syntax import tree as t
from verifier.syntax.project import Project

if TYPE_CHECKING:
    from PIL.Image import Image

_SVG = "{http://www.w3.org/2000/svg}"
_AS_PLAIN_SVG = "Save it again as plain SVG, or as PNG."
_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g);base64,(.*)", re.DOTALL)
_URL = re.compile(r"url\(\s*['\"]?\s*([^'\")]*)", re.IGNORECASE)
_LENGTH = re.compile(r"\s*(\d*\.?\d+)\s*(px|pt|mm|cm|in|)\s*")
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_FAMILY = re.compile(r"\w[\w .-]*")


@dataclass(frozen=True)
class Art:
    """`aspect` is its width divided by its height."""

    data: bytes
    is_svg: bool
    aspect: float

    def __repr__(self) -> str:
        return f"Art({zlib.crc32(self.data)})"

    def uri(self, pixels: float) -> str:
        """It is made smaller if its longer side has far more than so many pixels."""
        return _uri(self, 0 if self.is_svg else 2 ** max(int(pixels).bit_length(), 6))


class _Refused(Exception):
    """With what is wrong, to follow the name of the file, and how to mend it."""


class ArtFolder:
    """The files of one game. Like a table, each is named from the rules file that asks for it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._known: dict[tuple[str, str], Art] = {}

    def picture(self, name: str, asked_at: Span) -> Art:
        if (key := (asked_at.file, name)) not in self._known:
            suffix = Path(name).suffix.lower()
            if suffix not in (".png", ".jpg", ".jpeg", ".svg"):
                hint = "Name a file that ends in `.png`, `.jpg` or `.svg`."
                raise mistake(Code.FILE, f"`{name}` is not the name of a picture", asked_at, hint)
            data = self._read(name, asked_at, limits.SVG_BYTES if suffix == ".svg" else limits.ART_BYTES)
            try:
                self._known[key] = _svg(data) if suffix == ".svg" else _raster(data)
            except _Refused as refusal:
                code, reason, hint = refusal.args
                raise mistake(code, f"the picture `{name}` {reason}", asked_at, hint) from None
        return self._known[key]

    def font(self, lines: Sequence[t.Words]) -> Font | None:
        """The name of a family, or the files of its styles."""
        fonts = [self._font(line) for line in lines]
        for line, font in zip(lines, fonts, strict=True):
            if not _FAMILY.fullmatch(font.family):
                hint = 'Name a family, such as "Liberation Sans", or a `.ttf` or `.otf` file.'
                raise mistake(Code.FILE, f"`{font.family}` is not the name of a font", line.span, hint)
            if font.family != fonts[0].family:
                message = f"`{font.family}` and `{fonts[0].family}` are different fonts"
                raise mistake(Code.FILE, message, line.span, "Name only the styles of one font, such as its bold.")
        return Font(fonts[0].family, tuple(file for font in fonts for file in font.files)) if fonts else None

    def _font(self, line: t.Words) -> Font:
        if Path(line.text).suffix.lower() not in (".ttf", ".otf"):
            return Font(line.text)
        from PIL import ImageFont

        data = self._read(line.text, line.span, limits.ART_BYTES)
        try:
            family, style = (name or "" for name in ImageFont.truetype(io.BytesIO(data)).getname())
            return Font(
                _typeset_family(data) or family,
                (FontFile(data, "Bold" in style, "Italic" in style or "Oblique" in style),),
            )
        except OSError:
            raise mistake(
                Code.FILE, f"`{line.text}` is no font", line.span, "Use a TrueType or OpenType file."
            ) from None

    def _read(self, name: str, asked_at: Span, most: int) -> bytes:
        return text.read_bytes(Project(self._root).find(name, asked_at), asked_at, None, most)


@functools.lru_cache(maxsize=16)
def _typeset_family(data: bytes) -> str | None:
    """Typst drops words such as `Narrow` and `Light` from the name of a family, and finds it by no other."""
    import typst

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "font.otf").write_bytes(data)
        fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[folder])
        return next(iter(fonts.families()), None)


def _opened(data: bytes) -> Image:
    """Upright, as a camera meant it."""
    from PIL import Image, ImageOps

    hint = f"It may have {limits.ART_PIXELS:,}. Save it smaller."
    too_large = _Refused(Code.LIMIT, "has too many pixels", hint)
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            if image.width * image.height > limits.ART_PIXELS:
                raise too_large
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise _Refused(
            Code.FILE, "is damaged, or is no PNG or JPEG", "Open it in a paint program and save it."
        ) from None
    return image


@functools.lru_cache(maxsize=128)
def _raster(data: bytes) -> Art:
    image = _opened(data)
    return Art(data, False, image.width / image.height)


@functools.lru_cache(maxsize=128)
def _uri(art: Art, pixels: int) -> str:
    """A raster picture is always saved anew: upright, in RGB, and without what else its file holds."""
    data, kind = art.data, "svg+xml"
    if not art.is_svg:
        image, saved = _opened(data), io.BytesIO()
        kind = "png" if image.format == "PNG" else "jpeg"
        if image.mode.startswith("I"):  # Sixteen bits of grey.
            image = image.point(lambda level: level / 256)
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((pixels, pixels))
        image.save(saved, kind, quality=90)
        data = saved.getvalue()
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@functools.lru_cache(maxsize=128)
def _svg(data: bytes) -> Art:
    """What goes into the book is the tree that was checked, written anew without comments or instructions."""
    try:
        root = defusedxml.ElementTree.fromstring(data)
    except defusedxml.DefusedXmlException:
        raise _Refused(Code.FILE, "declares XML entities", _AS_PLAIN_SVG) from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise _Refused(Code.FILE, f"is damaged, or is no SVG: {error}", _AS_PLAIN_SVG) from None
    if root.tag != f"{_SVG}svg":
        raise _Refused(Code.FILE, "is no SVG", f'It must begin with `<svg xmlns="{_SVG[1:-1]}"`.')
    _check_size(root, {element: _uses(element) for element in root.iter()})
    width, height = _size(root)
    root.attrib.setdefault("viewBox", f"0 0 {width:g} {height:g}")
    root.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    ElementTree.register_namespace("", _SVG[1:-1])
    return Art(ElementTree.tostring(root, encoding="utf-8"), True, width / height)


def _uses(element: ElementTree.Element) -> list[str]:
    """The ids of the elements that this one refers to. Raises if it could run code or fetch a file."""
    name = element.tag.rpartition("}")[2].lower()
    attributes = {key.rpartition("}")[2].lower(): value for key, value in element.attrib.items()}
    if name in ("script", "handler") or any(key.startswith("on") and "}" not in key for key in element.attrib):
        raise _Refused(Code.FILE, "holds a script", f"A picture may only draw. {_AS_PLAIN_SVG}")
    if name in ("foreignobject", "iframe", "embed", "object", "set", "animate"):
        raise _Refused(Code.FILE, f"holds `<{element.tag.rpartition('}')[2]}>`, which is no drawing", _AS_PLAIN_SVG)
    styles = " ".join([*attributes.values(), "".join(element.itertext()) if name == "style" else ""])
    targets = [*_URL.findall(styles), *re.findall(r"(?i)@import[^;]*", styles), attributes.get("href", "#")]
    for target in targets:
        if embedded := _EMBEDDED.fullmatch(target):
            try:
                _opened(base64.b64decode(re.sub(rb"[^\w+/]", b"", unquote_to_bytes(embedded[1])) + b"=="))
            except binascii.Error:
                raise _Refused(Code.FILE, "holds a picture that is damaged", _AS_PLAIN_SVG) from None
        elif not target.startswith(("#", "data:font/", "data:application/font")):
            hint = "A picture must hold all that it shows. Embed that, or save the picture as PNG."
            raise _Refused(Code.FILE, f"refers to something outside itself, `{target[:60]}`", hint)
    return [target[1:] for target in targets if target.startswith("#")]


def _check_size(root: ElementTree.Element, uses: dict[ElementTree.Element, list[str]]) -> None:
    """Elements that use each other can multiply a small file into billions of shapes, or go round for ever."""
    by_id = {element.get("id"): element for element in uses}
    waiting, count = [(root, 0)], 0
    while waiting:
        element, depth = waiting.pop()
        count += 1
        if count + len(waiting) > limits.SVG_ELEMENTS or depth > limits.NESTING:
            hint = f"It may have {limits.SVG_ELEMENTS:,} elements, {limits.NESTING} deep. Save it as PNG."
            raise _Refused(Code.LIMIT, "is too intricate", hint)
        used = [by_id[name] for name in uses[element] if name in by_id and element.tag != f"{_SVG}style"]
        waiting += [(inner, depth + 1) for inner in (*element, *used)]


def _size(root: ElementTree.Element) -> tuple[float, float]:
    lengths = [_LENGTH.fullmatch(root.get(name, "")) for name in ("width", "height")]
    try:
        if box := root.get("viewBox"):
            _, _, width, height = map(float, box.replace(",", " ").split())
        else:
            width, height = (float(found[1]) * _PIXELS[found[2]] for found in lengths if found)
    except ValueError:
        width = height = 0
    if not (1e-3 < width < 1e9 and 1e-3 < height < 1e9):
        raise _Refused(Code.FILE, "does not say how large it is", "Give it a `viewBox`.")
    return width, height

"""What the fuzzer runs. Any bytes must give declarations or a `RulesError`, which every format must be able to show."""

import io
import json
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from verifier.errors import RulesError
from verifier.report import github, junit, problems, sarif
from verifier.syntax import text
from verifier.syntax.files import parse_game

ROOT = Path(__file__).parents[2]
SHEET = "xl/worksheets/sheet1.xml"
CSV = 'Cards\n\nname,Cost: 0..9,rare,text,met(x: 1..6)\nmill,3.0,TRUE,"Say ""go"", then",x > 2\ninn,1 200,no,,true\n'


def _workbook():
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["Cards"], ["name", "cost", "rare"], ["mill", 3, True], ["inn", 4.5], ["well", "=B3", False]):
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[SHEET] = parts[SHEET].replace(b"<v />", b"<v>3</v>").replace(b"<v></v>", b"<v>3</v>")
    return parts


PARTS = _workbook()


def _packed(sheet):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in (PARTS | {SHEET: sheet}).items():
            archive.writestr(name, content)
    return packed.getvalue()


def seeds():
    games = [b"r" + path.read_bytes() for path in sorted((ROOT / "examples").rglob("*.rules"))]
    tables = [CSV.encode(), CSV.replace(",", ";").encode("utf-16"), CSV.replace("mill", "caf\xe9").encode("cp1252")]
    return [*games, *(b"t" + table for table in tables), b"s" + PARTS[SHEET], b"x" + _packed(PARTS[SHEET])]


def run(data):
    """The first byte says what the rest is: a table, the XML of a sheet, a whole workbook, or else rules.

    Gives the mistakes that were found. Every file comes from memory.
    """
    kind, content = data[:1], data[1:]
    if kind == b"t":
        files = {"game.rules": b'table Card from "cards.csv"', "cards.csv": content}
    elif kind in (b"s", b"x"):
        files = {"game.rules": b'table Card from "c.xlsx"', "c.xlsx": _packed(content) if kind == b"s" else content}
    else:
        files = {"game.rules": content}

    def overlay(path):
        if path.name not in files:
            raise FileNotFoundError
        return files[path.name]

    try:
        found = parse_game(text.read(Path(__file__).with_name("game.rules"), None, overlay), overlay).problems
    except RulesError as error:
        found = error.problems
        assert found
    if found:
        assert problems.problems(found)
        assert json.loads(sarif.errors(found[:2]))["runs"][0]["results"]
        assert ElementTree.fromstring(junit.errors(found[:2])).find(".//error") is not None
        assert all(len(line.splitlines()) == 1 for line in github.errors(found[:2]))
    return found

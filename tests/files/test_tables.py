"""A table reads the same however it was saved, or the error names the row and the cause."""

import csv
import datetime
import io
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verifier
from tests.support import ruleproof, write
from verifier.errors import RulesError, Source
from verifier.syntax import grid

GAME = """
    game "Cards"
    players 1
    table Card from "{}"
    start a
    phase a:
      rule stop:
        end with no winner
    always names: count(c for c in Card) == 3
    always costs: café.cost == 3 and mill.cost == 1200 and inn.cost == -2
    always rarity: café.rare and not mill.rare and inn.rare
    always ways: café.leads_to == mill and mill.leads_to == none and inn.leads_to == café
"""
CLEAN = 'name,cost,rare,text,leads_to\ncafé,3,true,"Pay 2, then draw",mill\nmill,1200,false,"Say ""stop""",\ninn,-2,true,Rest,café\n'  # noqa: E501
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def saved(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def check(folder, content, name="cards.csv", named=None):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return ruleproof("check", write(folder, GAME.format(named or name)), "--engine", "search")


def assert_clean(run):
    assert (run.code, run.err) == (0, "")
    assert "4 claims of yours hold" in " ".join(run.out.split())


FORMS = {
    "clean": CLEAN,
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": saved(delimiter="\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252 with semicolons": saved(delimiter=";").encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bars": saved(delimiter="|"),
    "all in quotes": saved(quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\n" + saved(delimiter=";"),
    "spaces round cells": "\n".join(" , ".join(saved([[c]]).strip() for c in row) for row in ROWS),
    "no-break spaces": CLEAN.replace(",3,", ",\xa03\u200b,"),
    "Markdown": "```\n" + "\n|:--|--|--|--|--|\n".join(f"| {' | '.join(row)} |" for row in ROWS) + "\n```\n",
    "headings as words": CLEAN.replace("name,cost,rare,text,leads_to", "NAME,Cost (gold),Rare?,Text:,Leads To"),
    "a type in a heading": CLEAN.replace("cost,rare", "Cost: -9..2000,Rare: bool"),
    "empty rows": "\n,,,,\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "empty columns": saved([["", *row[:2], "", *row[2:], ""] for row in ROWS]),
    "short rows": CLEAN.replace(",\n", "\n"),
    "title": "Our cards,,,,\n" + CLEAN,
    "details above": "Cards, second printing\nExported,2024-01-02\n\n" + CLEAN,
    "comments": "# costs, in gold\n" + CLEAN + "#well,1,true,Gone,\n",
    "header twice": CLEAN.replace("inn,", "name,cost,rare,text,leads_to\ninn,"),
    "names last": saved([row[::-1] for row in ROWS]),
    "quotes inside a cell": CLEAN.replace("Rest", '"Rest" ends a turn').replace('"Say', '\xa0"Say'),
    "a line break in a cell": CLEAN.replace("2, then", "2,\nthen"),
    "3.0": CLEAN.replace(",3,", ",3.0,").replace("1200", '"1,200.00"').replace("-2", "-2.00"),
    "3,0": saved(delimiter=";").replace(";3;", ";3,0;").replace("1200", "1.200,00"),
    "typeset numbers": CLEAN.replace(",3,", ",+\uff13,").replace("1200", "1\u202f200").replace("-2", "\u22122"),
    "exponent": CLEAN.replace("1200", "1.2E+03"),
    "TRUE": CLEAN.replace("true", "TRUE").replace("false", "False"),
    "yes": CLEAN.replace("true", "Yes").replace("false", "no"),
    "WAHR": CLEAN.replace("true", "WAHR").replace("false", "FALSCH"),
    "a column that the game ignores": saved([[*row, "1.99" if at else "Price $"] for at, row in enumerate(ROWS)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_like_the_clean_file(tmp_path, form):
    assert_clean(check(tmp_path, FORMS[form]))


def test_the_game_notices_a_wrong_value(tmp_path):
    assert check(tmp_path, CLEAN.replace("1200", "1201")).code == 1


@pytest.mark.parametrize(
    "cell", ["1,200", "1.200", "1.000", "2.5", "1-6", "1/2", "2024-01-02", "(3)", "$3", "50%", "#REF!", "1.23457E+11"]
)
def test_a_cell_that_is_no_plain_number_is_named_once_the_game_uses_it(tmp_path, cell):
    run = check(tmp_path, CLEAN.replace("1200", f'"{cell}"'))
    assert run.code == 2
    assert f"`{cell}` at {tmp_path / 'cards.csv'}:3:7" in " ".join(run.err.split())


@pytest.mark.parametrize(
    ("content", "row", "cause"),
    [
        (CLEAN.replace("Rest", '"Rest'), 4, "quotes do not pair up"),
        (CLEAN.replace('draw"', "draw"), 2, "quotes do not pair up"),
        (CLEAN.replace('"Pay 2, then draw"', "Pay 2, then draw"), 2, "under no heading"),
        (CLEAN + "Total,1201,,,\n", 5, "adds up the others"),
        (CLEAN + "#4,1,true,,\n", 5, "cannot be the name of a row"),
        (CLEAN.partition("\n")[2], 1, "`3` cannot be the heading"),
        (CLEAN.partition("\n")[0], 1, "no rows under its header"),
        ("Our deck\n\nkind\nmill\n", 1, "could be a title"),
        (CLEAN.replace("é", "è").encode("mac-roman"), 1, "neither Unicode nor Windows-1252"),
        (CLEAN.replace("é", "ü").encode("cp850"), 1, "neither Unicode nor Windows-1252"),
        (CLEAN.encode("utf-8-sig") + "lé,1,true,,\n".encode("cp1252"), 1, "is marked as UTF-8, but"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 1, "old or password-protected Office file"),
        ("<!DOCTYPE html><title>Sign in</title>", 1, "a web page"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_row(tmp_path, content, row, cause):
    run = check(tmp_path, content)
    assert run.code == 2
    assert f"cards.csv:{row}:" in run.err
    assert cause in run.err


@pytest.mark.parametrize(
    ("content", "claim"),
    [
        ("#,cost\n1,5\n2,7\n", "sum(c.cost * c.number for c in Card) == 19"),
        ("name,cost\nyes,1\nno,2\n", "yes.cost == 1 and no.cost == 2"),
        ("name,reply: Reply\na,yes\nb,no\n", "a.reply == yes and b.reply == no"),
        ("name,cost\nones,1\ntwos,2\ntotal,9\n", "total.cost == 9"),
        ("Our deck\n\nname\nmill\ninn\n", "count(c for c in Card) == 2 and mill != inn"),
    ],
)
def test_a_look_alike_keeps_its_plain_meaning(tmp_path, content, claim):
    write(tmp_path, content, "cards.csv")
    own_type = "\n    type Reply = yes | no" * ("Reply" in content)
    game = GAME.format("cards.csv").partition("    always")[0].replace("start a", "start p").replace("e a:", "e p:")
    report = verifier.check(write(tmp_path, f"{game}    always it: {claim}{own_type}\n"), engine="search")
    assert [result.verdict for result in report.results if result.name == "it"] == ["proved"]


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('ab ,;|"\n', max_size=5), min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_cells_come_back_as_the_csv_module_wrote_them(rows, separator):
    rows = [["x", *row, "y"] for row in rows]
    source = Source("t.csv", f"sep={separator}\n" + saved(rows, delimiter=separator, lineterminator="\n"))
    read = [{at: entry.text for at, entry in record.cells.items()} for record in grid.records(source)]
    assert read == [{at: " ".join(cell.split()) for at, cell in enumerate(row) if cell.strip()} for row in rows]


def workbook(change=None):
    book = openpyxl.Workbook()
    for row in (ROWS[0], ["café", 3.0, True, "Pay", "mill"], ["mill", 1200, False], ["inn", -2, True, "Rest", "café"]):
        book.active.append(row)
    if change:
        change(book, book.active)
    book.save(out := io.BytesIO())
    return out.getvalue()


def edited(data, old, new, part="sheet1"):
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(out := io.BytesIO(), "w") as after:
        assert any(old in before.read(name) for name in before.namelist() if part in name)
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new) if part in name else before.read(name))
    return out.getvalue()


AS_XLSXWRITER_SAVES = b'calcId="124519" fullCalcOnLoad="1"'


def with_formula(result, calculation=b'calcId="191029"', change=None):
    data = edited(workbook(change), b"<v>1200</v>", b"<f>B2*400</f><v>%s</v>" % result)
    return edited(data, AS_XLSXWRITER_SAVES, calculation, "workbook.xml")


def titled(book, sheet):
    sheet.move_range("A1:E4", rows=3, cols=1)
    sheet["B2"] = "Our cards"
    sheet.merge_cells("B2:F2")


def merged(book, sheet):
    for column in "ABCDE":
        sheet[f"{column}3"], sheet[f"{column}4"] = sheet[f"{column}4"].value, sheet[f"{column}3"].value
    sheet.merge_cells("C2:C3")


def with_notes(book, sheet):
    book.create_sheet("Notes", 0).append(["Ask the printer"])


def named_like_the_table(book, sheet):
    with_notes(book, sheet)
    sheet.title = "Cards"


def hidden_notes(book, sheet):
    with_notes(book, sheet)
    book["Notes"].sheet_state, book.active = "hidden", 1
    book.create_sheet("Sheet3")


@pytest.mark.parametrize("change", [None, titled, merged, named_like_the_table, hidden_notes])
def test_a_workbook_reads_like_the_clean_file(tmp_path, change):
    assert_clean(check(tmp_path, workbook(change), "cards.xlsx"))


@pytest.mark.parametrize("calculation", [b'calcId="191029"', b'fullCalcOnLoad="0"', AS_XLSXWRITER_SAVES])
def test_a_formula_gives_its_saved_result(tmp_path, calculation):
    assert_clean(check(tmp_path, with_formula(b"1200.0000000000002", calculation), "cards.xlsx"))


def test_a_formula_may_give_zero(tmp_path):
    run = check(tmp_path, with_formula(b"0"), "cards.xlsx")
    assert (run.code, run.err) == (1, "")


def test_a_formula_may_give_nothing(tmp_path):
    empty = b'<c r="E3" t="str"><f>""</f><v></v></c></row><row r="4"'
    assert_clean(check(tmp_path, edited(with_formula(b"1200"), b'</row><row r="4"', empty), "cards.xlsx"))


def formatted_as(number_format):
    def change(book, sheet):
        sheet["B3"].number_format = number_format

    return change


NOT_WORKED_OUT = {
    "a zero in place of the result": with_formula(b"0", AS_XLSXWRITER_SAVES),
    "that zero as a percentage": with_formula(b"0", AS_XLSXWRITER_SAVES, formatted_as("0%")),
    "an old result": with_formula(b"800", b'calcId="171027" fullCalcOnLoad="true"'),
    "calculation cut short": with_formula(b"800", b'calcId="191029" calcCompleted="0"'),
    "a mark on the sheet": edited(
        with_formula(b"800"), b"</sheetData>", b'</sheetData><sheetCalcPr fullCalcOnLoad="1"/>'
    ),
}


@pytest.mark.parametrize("form", NOT_WORKED_OUT)
def test_a_formula_that_was_never_worked_out_is_refused(tmp_path, form):
    run = check(tmp_path, NOT_WORKED_OUT[form], "cards.xlsx")
    assert run.code == 2
    assert "formula in B3" in run.err
    assert "Open the file in a spreadsheet, and save it again" in run.err


@pytest.mark.parametrize("number_format", ['0"%"', '0" %"', '"up to "0" % more"', "0\\%", "0_%", "[$%-409]0"])
def test_a_percent_sign_that_is_only_printed_leaves_the_number_as_it_is(tmp_path, number_format):
    assert_clean(check(tmp_path, workbook(formatted_as(number_format)), "cards.xlsx"))


def test_strict_open_xml_reads_like_the_clean_file(tmp_path):
    data = edited(with_formula(b"1200", change=titled), b"<workbook ", b'<workbook conformance="strict" ', "book")
    for family in (b"spreadsheetml", b"officeDocument", b"drawingml"):
        usual, strict = b"http://schemas.openxmlformats.org/%s/2006/", b"http://purl.oclc.org/ooxml/%s/"
        data = edited(data, usual % family, strict % family, "")
    assert_clean(check(tmp_path, data, "cards.xlsx"))


def test_a_wrong_stated_size_loses_no_row(tmp_path):
    assert_clean(check(tmp_path, edited(workbook(), b"A1:E4", b"A1:B2"), "cards.xlsx"))


def test_of_several_sheets_one_must_be_named(tmp_path):
    assert "`Notes` or `Sheet`" in check(tmp_path, workbook(with_notes), "cards.xlsx").err
    assert "no sheet `Deck`" in check(tmp_path, workbook(with_notes), "cards.xlsx", "cards.xlsx#Deck").err
    assert_clean(check(tmp_path, workbook(with_notes), "cards.xlsx", "cards.xlsx#sheet"))


@pytest.mark.parametrize(
    ("value", "number_format", "cause"),
    [
        ("=B2*400", "General", "formula in B3 of"),
        (datetime.date(2024, 1, 6), "d-mmm", "`2024-01-06` at cards.xlsx:3:"),
        (1, "0%", "`100%` at cards.xlsx:3:"),
        (1, '0" "%', "`100%` at cards.xlsx:3:"),
        (2.5, "0", "`2.5` at cards.xlsx:3:"),
    ],
)
def test_a_workbook_cell_that_is_no_number_is_named(tmp_path, value, number_format, cause):
    def change(book, sheet):
        sheet["B3"] = value
        sheet["B3"].number_format = number_format

    run = check(tmp_path, workbook(change), "cards.xlsx")
    assert run.code == 2
    assert cause in " ".join(run.err.replace(f"{tmp_path}/", "").split())


@pytest.mark.parametrize(
    "data",
    [b"", CLEAN.encode(), workbook()[:900], edited(workbook(), b"<worksheet", b"<!DOCTYPE w []><worksheet")],
    ids=["empty", "renamed", "cut short", "entities"],
)
def test_a_broken_workbook_is_a_mistake_in_the_input(tmp_path, data):
    (tmp_path / "cards.xlsx").write_bytes(data)
    with pytest.raises(RulesError, match="cannot be read as a workbook"):
        verifier.load(write(tmp_path, GAME.format("cards.xlsx")))

"""Inputs past each limit on files: what to write beside a small game, and the words of its refusal."""

import io
import zipfile

import openpyxl

from verifier import limits

GAME = 'game "G"\nplayers 1\nstart a\nphase a:\n  rule stop:\n    end with no winner\n'
CSV, XLSX = 'table T from "t.csv"\n', 'table T from "t.xlsx"\n'


def sheet(rows, after=""):
    book = openpyxl.Workbook()
    book.save(plain := io.BytesIO())
    xml = f'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{rows}</sheetData>'
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as after_:
        for name in before.namelist():
            after_.writestr(name, f"{xml}{after}</worksheet>" if "sheet1" in name else before.read(name))
    return out.getvalue()


def rows(count):
    return range(count + 100)


CELL = "<c><v>1</v></c>"

CASES = {
    "a 1 GB file": (lambda: {"game.rules": 10**9}, "too large"),
    "a 1 GB table": (lambda: {"": CSV, "t.csv": 10**9}, "too large"),
    "a 1 GB workbook": (lambda: {"": XLSX, "t.xlsx": 10**9}, "too large"),
    "10,000 nested brackets": (lambda: {"": f"def d = {'(' * 10_000}1{')' * 10_000}"}, "nested too deeply"),
    "10,000 minus signs": (lambda: {"": f"def d = {'- ' * 10_000}1"}, "nested too deeply"),
    "a sum of 10,000": (lambda: {"": f"def d = 1{' + 1' * 10_000}"}, "nested too deeply"),
    "a million brackets on many lines": (lambda: {"": "def d =\n" + f"  {'(' * 100}\n" * 10_000}, "too deeply"),
    "1,000 nested blocks": (
        lambda: {"": "action f:\n" + "".join(f" {' ' * n}if true:\n" for n in range(1000))},
        "nested too deeply",
    ),
    "a line of 3 MB": (lambda: {"": "def d = " + "(" * 3_000_000}, "line is too long"),
    "3 million lines": (lambda: {"": "\n" * 3_000_000}, "too many lines"),
    "a heap of accents": (lambda: {"": "# a" + "\u0301\u0316" * 500_000}, "line is too long"),
    "a long number": (lambda: {"": f"def d = {'9' * 10_000}"}, "number is too long"),
    "an include cycle": (
        lambda: {"": 'include "a.rules"', "a.rules": 'include "b.rules"', "b.rules": 'include "a.rules"'},
        "ends up including itself",
    ),
    "deep includes": (
        lambda: {"": 'include "0.rules"'} | {f"{n}.rules": f'include "{n + 1}.rules"' for n in range(50)},
        "includes are nested too deeply",
    ),
    "many includes": (lambda: {"": 'include "a.rules"\n' * 1_001, "a.rules": ""}, "too many files"),
    "much text in all": (lambda: {"": 'source "a.md"\n' * 500, "a.md": "word " * 700_000}, "too many characters"),
    "rows in a rules file": (
        lambda: {"": "table T:\n  | name |\n" + "".join(f"  | r{n} |\n" for n in rows(limits.TABLE_ROWS))},
        "too many rows",
    ),
    "rows in a CSV file": (
        lambda: {"": CSV, "t.csv": "name,cost\n" + "".join(f"r{n},1\n" for n in rows(limits.TABLE_ROWS))},
        "too many rows",
    ),
    "columns": (lambda: {"": CSV, "t.csv": "a," * 1_000_000}, "too many columns"),
    "cells": (lambda: {"": CSV, "t.csv": ("a," * 400 + "\n") * 1_000}, "too many cells"),
    "rows in a workbook": (lambda: {"": XLSX, "t.xlsx": sheet(f"<row>{CELL * 8}</row>" * 11_000)}, "too many rows"),
    "a workbook that unpacks to 50 MB": (lambda: {"": XLSX, "t.xlsx": sheet(" " * 50_000_000)}, "too large"),
    "a merge of the whole sheet": (
        lambda: {
            "": XLSX,
            "t.xlsx": sheet(f"<row>{CELL}</row>", '<mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>'),
        },
        "too large",
    ),
}


def lay_out(folder, case):
    """Writes the files. A number stands for so many zero bytes, and the name "" for more lines of the game."""
    files = CASES[case][0]()
    for name, content in ({"game.rules": GAME + files.pop("", "")} | files).items():
        with (folder / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
    return folder / "game.rules"

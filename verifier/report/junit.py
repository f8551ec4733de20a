"""Verdicts as JUnit XML: a suite for each size of each game, and a test for each check."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from verifier.errors import Problem
from verifier.report import notices
from verifier.report.inert import inert
from verifier.report.notices import in_repository
from verifier.results.places import Location
from verifier.results.verdicts import GameReport, Report, Result, Verdict

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def check(report: Report, strict: bool) -> str:
    top = Element("testsuites", name="ruleproof")
    for game in report.games:
        suites: dict[str, Element] = {}
        for result in game.results:
            name = f"{in_repository(game.path)}: {result.size_label}"
            if name not in suites:
                suites[name] = _element(top, "testsuite", name=name)
            _verdict(suites[name], game, result, strict)
    if report.interrupted:
        case = _case(_element(top, "testsuite", name="ruleproof"), "finishes", ())
        _element(case, "error", type="interrupted", message="The check was interrupted.")
    return _document(top)


def errors(problems: Sequence[Problem]) -> str:
    top = Element("testsuites", name="ruleproof")
    suite = _element(top, "testsuite", name="input")
    for notice in notices.of_problems(problems):
        place = f"{notice.places[0]}: " if notice.places else ""
        told = f"{place}{notice.message}\n{notice.details}"
        _element(_case(suite, notice.kind, notice.places), "error", told, type=notice.kind, message=notice.message)
    return _document(top)


def _verdict(suite: Element, game: GameReport, result: Result, strict: bool) -> None:
    case = _case(suite, result.title, result.where or (Location(game.path, 1, 1),))
    if result.verdict is Verdict.FAILED:
        told = f"{result.message}\n\n{notices.of_fault([result]).details}"
        _element(case, "failure", told, type=result.check, message=result.message)
    elif result.verdict is Verdict.UNDECIDED:
        message = f"undecided: {result.message}"
        _element(case, "failure" if strict else "skipped", message, type="undecided", message=message)
    else:
        _element(case, "system-out", f"{result.verdict} by {result.by}: {result.message}")


def _case(suite: Element, name: str, places: Sequence[Location]) -> Element:
    where = {"file": in_repository(places[0].file), "line": str(places[0].line)} if places else {}
    return _element(suite, "testcase", "", classname=suite.attrib["name"], name=name, **where)


def _element(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = SubElement(parent, tag, {key: _text(value) for key, value in attributes.items()})
    element.text = _text(text) or None
    return element


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", inert(text))


def _document(top: Element) -> str:
    for suite in top:
        # Services show only one of several tests with the same name.
        seen: Counter[str] = Counter()
        for case in suite:
            seen[name := case.attrib["name"]] += 1
            case.set("name", f"{name} #{seen[name]}" if seen[name] > 1 else name)
    for group in (top, *top):
        for key, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            group.set(key, str(len(group.findall(f".//{tag}"))))
    ElementTree.indent(top)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(top, encoding="us-ascii").decode()}'

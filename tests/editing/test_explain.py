import json
import re
import shlex

import pytest

from tests.support import ruleproof
from verifier.editing.explaining import pages
from verifier.errors import Code
from verifier.model.game import FindingKind


def block(page, kind):
    (text,) = re.findall(rf"(?ms)^```{kind}\n(.*?)^```$", page.body)
    return text


def mended(text, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] in marks) for marks in ("- ", "+ "))
    assert text.count(old) == 1
    return text.replace(old, new)


def codes_given(folder, rules, command):
    (folder / "game.rules").write_text(rules, encoding="utf-8")
    words = shlex.split(command)[2:]
    run = ruleproof(*words, *["--format", "json"] * (words[0] == "check"))
    if run.code == 2:
        return set(re.findall(r"(?m)error: .* \[([a-z-]+)\]$", run.err))
    results = json.loads(run.out)["results"] if words[0] == "check" else []
    codes = {result["check"].replace(" ", "-") for result in results if result["verdict"] == "failed"}
    assert run.code == bool(codes)
    return codes


@pytest.mark.parametrize("code", pages())
def test_each_example_gives_its_code_alone_and_its_mend_gives_none(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = pages()[code]
    rules, command, diff = (block(page, kind) for kind in ("rules", "console", "diff"))
    assert codes_given(tmp_path, rules, command) == {code}
    after = (rules, mended(command, diff)) if "$ ruleproof" in diff else (mended(rules, diff), command)
    assert codes_given(tmp_path, *after) == set()


def test_every_error_and_finding_has_a_page_and_is_listed():
    listing = ruleproof("explain").out
    for code in (*Code, *FindingKind):
        assert f"  {code} " in listing
        run = ruleproof("explain", code)
        assert run.code == 0 and run.out.startswith(f"{code}: ") and '    game "' in run.out and "```" not in run.out


@pytest.mark.parametrize(
    ("typed", "code"),
    [("[unknown-name]", "unknown-name"), ("Open_Choice:", "open-choice"), ("always possible", "always-possible")],
)
def test_a_code_may_be_pasted_from_a_message(typed, code):
    assert ruleproof("explain", typed).out.startswith(f"{code}: ")


def test_an_unknown_code_gets_a_suggestion():
    run = ruleproof("explain", "confict")
    assert run.code == 2 and "Did you mean `conflict`?" in run.err


@pytest.mark.parametrize(
    ("word", "example"), [("dice", "chance roll"), ("Chance", "chance roll"), ("secret", "seen by")]
)
def test_a_word_of_the_language_leads_to_the_reference(word, example):
    said = " ".join(ruleproof("explain", word).err.split())
    assert example in said and "docs/language.md" in said

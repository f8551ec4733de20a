"""Runs the snippets and commands of README.md and docs/*.md.

Each page runs from top to bottom in a folder of its own, which holds a copy of `spec/` and `examples/`.
The words after a block's opening fence say what is done with it. A reader does not see them.

    rules        A block with a `game` line must load. Any other must parse.
    console      Each `$ command` is run. It must exit with 0, or as a last `# exit 1` on its line says. The lines
                 under it must be its whole output, errors first: spacing is ignored, and `...` stands for anything.
                 With no lines under it, the output is not looked at. A line `> words` is also typed in.
    sh           Not run: for installing, and for commands that never end. Its `ruleproof` lines must have valid flags.
    python       Is run. The blocks of a page share their names.
    pycon        Is run as a doctest, with `...` for anything.
    diff         With `file=NAME`: the lines with `-` or a space, which must occur once in that file, give way to
                 those with `+` or a space.
    any other    Is only text.

    file=NAME    The block is saved under that name.
    add=NAME     The block is added to the end of that file.
    broken       A `rules` block that has a mistake on purpose.
    slow         Runs only under `make test-slow`: for anything over about a second. No quick block may build on it.
    needs=A,B    Programs or Python modules without which the block is passed over. Under CI that is a failure.
    skip         Never run. Say why in the word itself, as in `skip=needs-a-server`.

For example, ```` ```rules file=nim.rules ```` and then ```` ```console slow needs=cc ````.
"""

import doctest
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

import verifier
from tests.support import ROOT, ruleproof
from verifier.cli.dispatch import parser
from verifier.syntax import text
from verifier.syntax.parse import parse_file

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MARKS = {"file", "add", "broken", "slow", "needs", "skip"}
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

_FENCED = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
_FOR_A_SHELL = re.compile(r"[|&;<>$*`]")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")


class Block(NamedTuple):
    place: str
    language: str
    marks: dict
    text: str


def blocks_of(content, name):
    for found in _FENCED.finditer(content):
        language, *words = found[3].split() or [""]
        place = f"{name}:{content.count(chr(10), 0, found.start()) + 1}"
        marks = dict(word.partition("=")[::2] for word in words)
        assert marks.keys() <= MARKS, f"{place}: unknown mark"
        yield Block(place, language, marks, textwrap.dedent(found[4]) if found[1] else found[4])


def read(page):
    return list(blocks_of(page.read_text(encoding="utf-8"), page.name))


def plain_ruleproof(command):
    """The arguments of a `ruleproof` command that needs no shell."""
    if command.startswith("ruleproof ") and not _FOR_A_SHELL.search(_QUOTED.sub("", command).partition(" #")[0]):
        return shlex.split(command, comments=True)[1:]
    return None


def run_command(command, typed):
    if arguments := plain_ruleproof(command):
        return ruleproof(*arguments, typed=typed)
    python = shlex.quote(sys.executable)
    script = f'ruleproof() {{ {python} -m verifier "$@"; }}; python() {{ {python} "$@"; }}; {command}'
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(["sh", "-c", script], input=typed, capture_output=True, text=True, env=environment)
    return done.returncode, done.stdout, done.stderr


def run_console(block):
    before, *entries = re.split(r"^\$ ", block.text.replace("\\\n", ""), flags=re.MULTILINE)
    assert entries and not before.strip(), f"{block.place}: a console block begins with `$ `"
    for entry in entries:
        command, _, wanted = entry.partition("\n")
        typed = "".join(f"{line[2:]}\n" for line in wanted.splitlines() if line.startswith("> "))
        code, out, err = run_command(command, typed)
        said = re.search(r"# exit (\d+)\s*$", command)
        story = f"{block.place}: `{command}` exits with {code} and prints:\n{err}{out}"
        assert code == (int(said[1]) if said else 0), story
        assert not wanted.strip() or doctest.OutputChecker().check_output(wanted, err + out, LOOSELY), story


def run_rules(block):
    try:
        if re.search(r'^game "', block.text, re.MULTILINE):
            path = Path(block.marks.get("file") or "snippet.rules")
            path.write_text(block.text, encoding="utf-8")
            verifier.load(path)
            problems = ()
        else:
            problems = parse_file(text.normal(block.place, block.text)).problems
    except verifier.RulesError as error:
        problems = error.problems
    assert bool(problems) == ("broken" in block.marks), f"{block.place}: {[str(problem) for problem in problems]}"


def patch(block):
    path, lines = Path(block.marks["file"]), block.text.splitlines()
    old, new = ("".join(f"{line[1:]}\n" for line in lines if not line.startswith(other)) for other in "+-")
    content = path.read_text(encoding="utf-8")
    assert content.count(old) == 1, f"{block.place}: the old lines occur {content.count(old)} times"
    path.write_text(content.replace(old, new), encoding="utf-8")


def run_block(block, names):
    if block.language == "diff" and "file" in block.marks:
        patch(block)
    elif name := block.marks.get("file") or block.marks.get("add"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with open(name, "w" if "file" in block.marks else "a", encoding="utf-8") as file:
            file.write("\n" * ("add" in block.marks) + block.text)
    match block.language:
        case "rules":
            run_rules(block)
        case "console":
            run_console(block)
        case "sh":
            for arguments in filter(None, map(plain_ruleproof, block.text.replace("\\\n", "").splitlines())):
                try:
                    parser().parse_args(arguments)
                except SystemExit as stop:
                    assert not stop.code, f"{block.place}: ruleproof does not take {arguments}"
        case "python":
            exec(compile(block.text, block.place, "exec"), names)
        case "pycon":
            test, told = doctest.DocTestParser().get_doctest(block.text, {}, block.place, block.place, 0), []
            test.globs = names
            outcome = doctest.DocTestRunner(optionflags=LOOSELY).run(test, out=told.append, clear_globs=False)
            assert not outcome.failed, "".join(told)


def run_page(blocks, slow):
    names = {}
    for block in blocks:
        needs = filter(None, block.marks.get("needs", "").split(","))
        missing = [need for need in needs if not (shutil.which(need) or importlib.util.find_spec(need))]
        if "skip" in block.marks or ("slow" in block.marks and not slow):
            continue
        assert not (missing and os.environ.get("CI")), f"{block.place} needs {missing}"
        if not missing:
            run_block(block, names)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("spec", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs(page, folder):
    run_page(read(page), slow=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any("slow" in block.marks for block in read(page))], ids=lambda page: page.name
)
def test_a_page_runs_with_its_slow_blocks(page, folder):
    run_page(read(page), slow=True)


def anchors(page):
    prose = _FENCED.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", _FENCED.sub("", page.read_text(encoding="utf-8")))
    for target in re.findall(r"\]\((?![a-z]+:)([^)\s]+)\)", prose):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        assert not anchor or path.suffix != ".md" or anchor in anchors(path), target


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("rules", "state x 1..3"),
        ("rules", 'game "No start"\nplayers 2'),
        ("rules broken", "state x: 1..3 = 1"),
        ("console", "$ ruleproof --version\nruleproof none"),
        ("console", "$ ruleproof check missing.rules"),
        ("console", "$ true  # exit 1"),
        ("console slwo", "$ true"),
        ("sh", "ruleproof check spec --no-such-flag"),
        ("python", "assert False"),
        ("pycon", ">>> 1 + 1\n3"),
        ("diff file=examples/pig.rules", "-players 9\n+players 2"),
    ],
)
def test_a_wrong_block_is_noticed(head, body, folder):
    with pytest.raises(AssertionError):
        run_page(blocks_of(f"```{head}\n{body}\n```\n", "page"), slow=False)

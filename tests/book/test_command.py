import os
import sys

import pytest

from tests.book.printing import RACE
from tests.support import ROOT, one_in, ruleproof, spawn, write
from verifier.cli import printing

GAP = RACE.replace("  rule pass otherwise:\n    go choose(left_of(player))\n", "")
OPEN = RACE.replace('  ruling allowed because "It is quicker."\n', "")


def everything_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("suffix", one_in(4, ["md", "html", "pdf"]))
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 4", "= 5"),
        ("ruling allowed", "ruling barred"),
        ("Go on two", "Jump two"),
        ("cell at 10 * s, 0", "cell at 10 * s, -5"),
    ],
    ids=["setting", "ruling", "card", "picture"],
)
def test_a_change_makes_the_book_stale_until_it_is_rebuilt(tmp_path, suffix, old, new):
    out, game = tmp_path / f"out/book.{suffix}", write(tmp_path, RACE)
    assert "is missing" in ruleproof("book", game, "-o", out, "--check").out
    assert ruleproof("book", game, "-o", out).code == 0
    assert ruleproof("book", game, "-o", out, "--check").code == 0
    before = everything_in(out.parent)
    write(tmp_path, RACE.replace(old, new))
    stale = ruleproof("book", game, "-o", out, "--check")
    assert (stale.code, everything_in(out.parent)) == (1, before)
    assert "is out of date" in stale.out
    assert ruleproof("book", game, "-o", out).code == 0
    assert everything_in(out.parent) != before
    assert ruleproof("book", game, "-o", out, "--check").code == 0


@pytest.mark.slow
def test_the_bytes_depend_on_neither_the_run_nor_the_folder_nor_line_numbers(tmp_path):
    made = []
    for seed, rules in (("1", RACE), ("2", "# A comment.\n\n" + RACE.replace("\nphase", "\n\n\nphase"))):
        folder = tmp_path / seed
        outputs = [word for suffix in ("md", "html", "pdf") for word in ("-o", folder / f"out/book.{suffix}")]
        env = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        process = spawn("book", write(folder, rules), *outputs, env=env)
        assert (process.communicate()[1], process.returncode) == ("", 0)
        made.append(everything_in(folder / "out"))
    assert made[0] == made[1]


def test_line_ends_that_git_has_changed_are_no_change(tmp_path):
    out, game = tmp_path / "out/book.md", write(tmp_path, RACE)
    ruleproof("book", game, "-o", out)
    for name, content in everything_in(out.parent).items():
        (out.parent / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert ruleproof("book", game, "-o", out, "--check").code == 0


def test_old_pictures_go_and_the_users_own_stay(tmp_path):
    out, game = tmp_path / "book.md", write(tmp_path, RACE)
    ruleproof("book", game, "-o", out)
    own = write(tmp_path / "book-pictures", "<svg/>", "logo.svg")
    old = tmp_path / "book-pictures/a-trot.svg"
    (tmp_path / "book-pictures/copy.svg").write_bytes(old.read_bytes())
    assert "copy.svg" in ruleproof("book", game, "-o", out, "--check").out
    write(tmp_path, RACE.replace("A trot", "One square"))
    ruleproof("book", game, "-o", out)
    assert own.exists() and not old.exists() and (tmp_path / "book-pictures/one-square.svg").exists()


@pytest.mark.parametrize(
    ("rules", "flags", "reason", "mark"),
    [
        (GAP, [], "failed: gap", "no rule says what happens"),
        (OPEN, [], "no ruling on `first_leap`", "Not settled: May you leap from the start?"),
        (RACE, ["--as-written"], "no ruling on `first_leap`", "No, trot first."),
        (RACE.replace("square[1] == 1", "square[1] == 3"), [], 'example "A trot"', "“A trot” does not play"),
        (RACE + "never moves: square[1] > 0\n", [], "never moves", "“moves” (never) does not hold"),
    ],
)
def test_a_game_with_a_hole_gets_only_a_draft(tmp_path, rules, flags, reason, mark):
    out, game = write(tmp_path, "the old book", "book.md"), write(tmp_path, rules)
    for _ in ("checked", "remembered"):
        refused = ruleproof("book", game, "-o", out, *flags)
        assert (refused.code, out.read_text()) == (1, "the old book")
        assert reason in refused.err
    assert ruleproof("book", game, "-o", out, "--draft", *flags).code == 0
    assert mark in out.read_text(encoding="utf-8") and "Draft" in out.read_text(encoding="utf-8")


def test_a_hole_is_marked_where_its_rule_is_printed(tmp_path):
    rules = RACE.replace("rule pass otherwise:", "rule pass when square[player] > 1 and square[player] < finish:")
    ruleproof("book", write(tmp_path, rules), "-o", out := tmp_path / "book.md", "--draft")
    text = out.read_text(encoding="utf-8")
    assert text.index("3. Arrive") < text.index("Hole in the rules") < text.index("## End of the game")


def test_a_fault_at_another_size_also_stops_the_book(tmp_path):
    rules = RACE + "always two_players: players == 2\nsize three: players = 3\n"
    assert ruleproof("book", write(tmp_path, rules), "-o", tmp_path / "book.md").code == 1


def test_only_a_change_of_logic_is_checked_again(tmp_path, monkeypatch, own_cache):
    runs, real = [], printing.check
    monkeypatch.setattr(printing, "check", lambda *paths, **options: runs.append(1) or real(*paths, **options))

    def checks(rules, *flags):
        runs.clear()
        ruleproof("book", write(tmp_path, rules), "-o", tmp_path / "book.md", *flags)
        return len(runs)

    assert checks(RACE) == 1
    reworded = "# New.\n" + RACE.replace("Pick a card.", "Take one.").replace("May you", "Can you").replace(
        "10 *", "9 *"
    )
    assert checks(reworded) == 0
    for old, new in (
        ("> 0", "> 1"),
        (">= finish", "== finish"),
        ("| 2   ", "| 1   "),
        ("ruling allowed", "ruling barred"),
    ):
        assert checks(RACE.replace(old, new)) == 1
    assert checks(RACE, "--set", "finish=5") == checks(RACE, "--reading", "first_leap=barred") == 1
    for damage in ("", "[]", "seal\n[]", "\udcff"):
        for path in own_cache.iterdir():
            path.write_text(damage, errors="surrogateescape")
        assert checks(RACE) == 1


def test_a_book_takes_the_result_of_a_check_or_says_that_it_has_none(tmp_path, monkeypatch, own_cache):
    monkeypatch.setattr(printing, "check", None)  # It must not run one of its own.
    game, out = write(tmp_path, RACE), tmp_path / "book.md"
    run = ruleproof("book", game, "-o", out, "--no-check")
    assert run.code == 0 and "have not been checked" in run.err and "Not checked" in out.read_text("utf-8")
    assert ruleproof("check", game, "--jobs", 1).code == 0
    assert ruleproof("book", game, "-o", out).code == 0 and "Not checked" not in out.read_text("utf-8")
    ruleproof("check", game, "--jobs", 1, "--engine", "search", "--max-positions", 2)
    assert " 0 only tried" not in ruleproof("book", game, "-o", out, "--no-check").err
    assert ruleproof("book", game, "-o", out, "--notes").code == 0 and "nearest 2 " not in out.read_text("utf-8")
    write(tmp_path, RACE + "never over: game_over\n")
    assert "have not been checked" in ruleproof("book", game, "-o", out, "--no-check").err
    assert ruleproof("check", game, "--jobs", 1, "--seed", 1).code == 1
    assert "1 check failed: never over" in ruleproof("book", game, "-o", out, "--no-check").err


LONG_WALK = """
    game "Long Walk"
    players 1
    state pace: 0..7000 = 0
    start road
    phase road:
      move walk by 1 when pace < 7000: pace += 1
      rule arrive otherwise: end with winner 1
"""


@pytest.mark.slow
def test_a_check_with_fewer_engines_or_less_memory_is_not_used_again(tmp_path, monkeypatch):
    runs, real, options = [], printing.check, {}
    monkeypatch.setattr(printing, "check", lambda *paths, **given: runs.append(1) or real(*paths, **given, **options))

    def checks(compiler):
        runs.clear()
        monkeypatch.setenv("RULEPROOF_CC", compiler)
        assert ruleproof("book", write(tmp_path, LONG_WALK), "-o", tmp_path / "book.md").code == 0
        return len(runs)

    assert [checks("none"), checks("none")] == [1, 0]
    assert [checks("false"), checks("false")] == [1, 1]  # A compiler that fails.
    options.update(max_memory=2**16, engine="search")
    assert [checks(""), checks("")] == [1, 1]
    options.clear()
    assert [checks(""), checks("")] == [1, 0]


def test_a_house_edition_says_what_differs_and_drops_what_no_longer_holds(tmp_path):
    rules = RACE + 'example "Leaping at once":\n  play pick(leap)\n'
    out = tmp_path / "book.md"
    run = ruleproof("book", write(tmp_path, rules), "-o", out, "--reading", "first_leap=barred")
    text = out.read_text(encoding="utf-8")
    assert run.code == 0 and '"Leaping at once" does not hold' in run.err
    assert "With house rules" in text and "Your first card must be a trot." in text and "No, trot first." in text
    assert "You may leap from the start" not in text and "Leaping at once" not in text and "A trot" in text


def test_the_appendix_gives_the_draft_the_readings_the_assumptions_and_the_verdicts(tmp_path):
    write(tmp_path, "Players pick any card they like.", "draft.md")
    rules = RACE.replace('"Pick a card."', '"Pick a card."\n    from "pick any card"\n    assumed "Cards are reused."')
    game = write(tmp_path, rules + 'source "draft.md"\nsize short: finish = 3\npossible a_win: game_over\n')
    ruleproof("book", game, "-o", out := tmp_path / "book.md", "--notes")
    appendix = out.read_text(encoding="utf-8").partition("## Notes for editors")[2].replace("\\", "")
    for part in (
        "**The draft:** “pick any card”",
        "**Ruling:** Yes, at any time. (first_leap=allowed)",
        "**Other reading:** No, trot first.",
        "**Reason:** It is quicker.",
        "Cards are reused.",
        "At the size short",
        "Players 2, finish 3.",
        "Possible: a win",
        "**Proved by search:** That there is no finding of the kind “gap”",
    ):
        assert part in appendix


def test_a_failed_run_leaves_every_old_file_whole(tmp_path):
    outs = [write(tmp_path, "old", f"book.{suffix}") for suffix in ("md", "html")]
    rules = RACE + "state ghost: Player?\nview:\n  token at ghost, 0\n"
    run = ruleproof("book", write(tmp_path, rules), "-o", outs[0], "-o", outs[1])
    assert run.code == 2 and "the view cannot be drawn" in run.err
    assert [out.read_text() for out in outs] == ["old", "old"] and not (tmp_path / "book-pictures").exists()


@pytest.mark.parametrize("name", ["book.txt", "game.rules", "book", "folder.md"])
def test_only_the_three_formats_are_written(tmp_path, name):
    (tmp_path / "folder.md").mkdir()
    run = ruleproof("book", write(tmp_path, RACE), "-o", tmp_path / name)
    assert run.code == 2 and "`.md`, `.html` or `.pdf`" in run.err


@pytest.mark.parametrize(("letters", "warned"), [("é \u2605 \u03a9\u200d", False), ("é \u0378", True)])
def test_a_pdf_warns_of_a_letter_that_no_font_has(tmp_path, letters, warned):
    """Unicode leaves U+0378 unassigned, so no font on any machine has it."""
    path = write(tmp_path, RACE)
    path.write_text(path.read_text("utf-8") + f'section "Signs":\n  "Look for {letters}."\n', "utf-8")
    run = ruleproof("book", path, "-o", tmp_path / "book.pdf")
    assert (run.code, "(U+0378). The PDF shows a box" in run.err, bool(run.err)) == (0, warned, warned)


def test_a_pdf_without_typst_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    run = ruleproof("book", write(tmp_path, RACE), "-o", tmp_path / "book.pdf")
    assert run.code == 2 and "ruleproof[pdf]" in run.err


def test_without_a_file_to_write_it_shows_how_to_name_one():
    code, _, err = ruleproof("book", "my game.rules")
    assert code == 2 and "`ruleproof book 'my game.rules' -o 'my game.html'`" in " ".join(err.split())

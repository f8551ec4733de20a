"""What the editor knows of names, from what the type checker has resolved."""

import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verifier
from tests.generated.games import games
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ROOT, write
from verifier.editing import completing, describing, renaming
from verifier.editing.workspace import Workspace
from verifier.model.manual import COLOURS, THEME_COLOURS
from verifier.syntax import files, libraries
from verifier.syntax import tree as t

EXAMPLES = files.find_games(ROOT / "examples")
_NOT_THE_GAMES = (*COLOURS, *THEME_COLOURS, "gray", "text", "game", "players", "start", "pieces")
_WORDS_OF_STATEMENTS = ("procedure", "any", "all", "pass", "first", "draw", "deal", "look", "roll")
"""Nothing declares them, nor the steps that statements bring with them."""


def marked(tmp_path, text):
    """A workspace with this text, and the place of the `$` in it."""
    path, workspace = write(tmp_path, text), Workspace()
    written = path.read_text(encoding="utf-8")
    workspace.buffers[path] = written.replace("$", "")
    return workspace, path, written.index("$")


def rename_everything(root):
    """Gives each thing a name that nothing else has, and that sorts as the old one does."""
    index = Workspace().analysis(root).index
    numbered = list(zip(index.mentions, index.pattern(), strict=True))
    in_a_library = {number for mention, number in numbered if libraries.holds(mention.name.span.file)}
    new = {
        mention.name.span: f"{mention.name.text}0_{number}"
        for mention, number in numbered
        if index.defining(mention.keys) and mention.keys[0][0] != "built-in" and number not in in_a_library
    }
    for source in {span.source for span in new}:
        text = source.text
        for span in sorted((span for span in new if span.source is source), key=lambda span: -span.start):
            text = text[: span.start] + new[span] + text[span.end :]
        write(root.parent, text, source.path)
    return len(set(new.values()))


def assert_loads_under_every_reading(root):
    verifier.load(root)
    for question in (node for node in Workspace().analysis(root).parsed.declarations if isinstance(node, t.Question)):
        for reading in question.readings:
            if reading.name.text != (question.ruling and question.ruling.reading.text):
                verifier.load(root, readings={question.name.text: reading.name.text})


@pytest.mark.parametrize(
    "root", [DICEBRIDGE, DREAM_SCHOOL, *(pytest.param(path, marks=pytest.mark.slow) for path in EXAMPLES)], ids=str
)
def test_every_name_in_a_shipped_game_is_resolved_and_described(root):
    game = Workspace().analysis(root)
    nodes = list(t.walk(game.parsed.declarations))
    others = {node.kind for node in nodes if isinstance(node, t.Shape)}
    others |= {node.name for node in nodes if isinstance(node, t.Option)}
    others |= {node.printed_as for node in nodes if isinstance(node, t.NamedDrawing)}
    others |= {node for node in nodes if isinstance(node, t.Name) and node.text.startswith("#")}
    others |= {node.columns[0].name for node in nodes if isinstance(node, t.Table)}
    others |= {name for node in nodes if isinstance(node, t.FileCell) for name in t.walk(node.formula)}
    names = {node.span for node in nodes if isinstance(node, t.Name) and node not in others}
    resolved = {mention.name.span for mention in game.index.mentions if mention.keys}
    own = {key[-1] for key in game.index.definitions if key[0] in ("value", "local")}
    names -= {span for span in names if span.text in _WORDS_OF_STATEMENTS and span.text not in own}
    assert [f"{span} {span.text}" for span in names - resolved if span.text not in _NOT_THE_GAMES] == []
    locals_ = [each for found in game.index.definitions.values() for each in found if each.kind == "local"]
    assert [str(each.name.span) for each in locals_ if each.type() is None] == []
    assert all(describing.describe(game.index, mention.keys) for mention in game.index.mentions if mention.keys)


@pytest.mark.slow
@pytest.mark.parametrize("root", [DICEBRIDGE, DREAM_SCHOOL, *EXAMPLES], ids=str)
def test_a_shipped_game_is_the_same_with_every_name_changed(root, tmp_path):
    copy = shutil.copytree(root.parent, tmp_path / "copy") / root.name
    assert rename_everything(copy) > 5
    assert_loads_under_every_reading(copy)
    before, after = (verifier.explore(path, max_positions=300) for path in (root, copy))
    assert (before.positions, before.transitions) == (after.positions, after.transitions)


@settings(max_examples=6)
@given(games())
@pytest.mark.slow
def test_a_generated_game_is_the_same_with_every_name_changed(tmp_path_factory, game):
    root = write(tmp_path_factory.mktemp("names"), game.text)
    before = verifier.explore(root, max_positions=60)
    assert rename_everything(root) > 5
    after = verifier.explore(root, max_positions=60)
    assert (before.positions, before.transitions) == (after.positions, after.transitions)


HEAD = 'game "G"\nplayers 2\nstart a(1)\n'
PHASES = "phase a(n: 1..2):\n  move m(k: 1..2) by 1 when k > n\nphase b(n: 1..2):\n  move m by 1 when n > 1\n"
NARROWS = 'question q "?":\n  reading r:\n    narrow b.x when k > 1'


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("phase a($n: 1..2):\n  move m by 1 when n > 1\nphase b(n: 1..2):\n  move m by 1 when n > 1", 2),
        (PHASES + "rule r in a, b when $n > 1", 5),
        (PHASES + "always p at a.m: $k > 0", 3),
        (PHASES + 'question q "?":\n  reading r:\n    narrow a.m when $k > 0', 3),
        (PHASES + 'question q "?":\n  reading r:\n    replace a.m with chance m($k: 1..2)', 3),
        (PHASES + 'example "E":\n  play $m(2)', 2),
        (PHASES + 'accept gap in b.$m because "So."', 2),
        (PHASES + 'state $size: 0..1 = 0\ndef f = size + size({1})\n  "{size} and {{size}}"', 3),
        (PHASES + "state x: 0..1 = 0\naction f:\n  x = x\n  let $x = 1\n  let y = x", 2),
        (PHASES + "type A = ($v: 1..2)\ntype B = (v: 1..2)\ndef f(p: A, q: B) = p.v + q.v + A(1).v", 3),
        (PHASES + "def f = repeat(2, $x = 1, x + 1) + next(x after first_player if x > 1)", 2),
        (PHASES + "type C = $red | blue\ndef f = red\nview:\n  cell at 0, 0 colour red showing red", 3),
        (PHASES + 'def $a = 1\nbook:\n  chapter "C":\n    print a, a.m, b, b.m', 1),
        (PHASES + "table T where $c > 1:\n  | name | c |\n  | one | 2 |\ndef f = one.c", 3),
    ],
)
def test_references(tmp_path, text, count):
    workspace, path, offset = marked(tmp_path, HEAD + text)
    assert workspace.game(path).problems == ()
    assert len(renaming.references(workspace, path, offset)) == count
    assert len(renaming.rename(workspace, path, offset, "fresh")) == count


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("def f($k: 1..2) = oops + k + oops(k, 1) + size(k, k)", 5),
        ("def f = any($x > 1 for y in oops for x in y if x > y)", 3),
        ("def f(a: Oops, $b: 1..2) = let c = a + b in b + c", 3),
        ("phase c($n: Oops):\n  rule r when n > 1: go c(n)\nalways p in c: n > 0", 4),
        ("action f($k: Oops):\n  for x in oops:\n    go oops(k) then a(k)", 3),
        ("in b:\n  move x($k: Oops) by 1 when oops\nalways p at b.x: k > 0\n" + NARROWS, 3),
        ("state $size: Oops\ndef f = size + size({1})", 2),
        ('type A = ($v: 1..2)\ndef f = oops.v\n  "{oops.v}"', 3),
        ("secret s[$p: Player]: Oops seen by each v when v == p", 2),
        ('setting $s = 1\nrequire s > 1\nsize z: s = s\nexample "E" at z:\n  expect s > 0', 5),
        ('table T from "missing.csv"\ndef $f = 1\ndef g = f', 2),
    ],
)
def test_names_are_resolved_past_a_mistake(tmp_path, text, count):
    workspace, path, offset = marked(tmp_path, HEAD + PHASES + text)
    assert workspace.game(path).problems
    assert len(renaming.references(workspace, path, offset)) == count


def test_a_broken_parameter_is_one_error_and_hides_no_other(tmp_path):
    text = "type A = red | tan\ntype B = red | blue\nphase c(n: Oops):\n  rule r when n: go c(red)\n  rule s when slip"
    problems = Workspace().analysis(write(tmp_path, HEAD + PHASES + text)).problems
    assert [problem.span.text for problem in problems] == ["Oops", "slip"]


@pytest.mark.parametrize(
    ("text", "new", "why"),
    [
        ("state $x: 0..1 = 0\nstate y: 0..1 = 0", "y", "another meaning"),
        ("state $x: 0..1 = 0\ndef f(y: 0..1) = x + y", "y", "another meaning"),
        ("state x: 0..1 = 0\ndef f($y: 0..1) = x + y", "x", "another meaning"),
        ("def $f(s: set of 1..2) = 1\ndef g = size({1})", "size", "another meaning"),
        ("type $T = 1..2", "Player", "would bring an error"),
        ("state $x: 0..1 = 0", "two words", "one word"),
        ("state $x: 0..1 = 0\ndef f = x +", "y", "First mend the error at game.rules:9"),
        ("def f = $left_of(1)", "y", "built in"),
        ("def f = $nothing", "y", "not declared"),
    ],
)
def test_a_renaming_that_could_change_the_game_is_refused(tmp_path, text, new, why):
    with pytest.raises(renaming.Refused, match=why):
        renaming.rename(*marked(tmp_path, HEAD + PHASES + text), new)


def test_a_word_in_a_column_of_text_is_no_name(tmp_path):
    write(tmp_path, "name,beats,label\nrock,paper,A rock\npaper,rock,rock\n", "t.csv")
    found = renaming.references(*marked(tmp_path, HEAD + PHASES + 'table T from "t.csv"\ndef f = $rock'))
    assert [(mention.name.span.line, mention.name.span.column) for mention in found] == [(9, 9), (2, 1), (3, 7)]


GAME = HEAD + PHASES + "type Die = (pips: 1..6, red: bool)\nstate top[p: Player]: Die?\naction wipe:\n  reset top\n"


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("ph$", "phase state question", "top when"),
        ("in a:\n  $", "move rule chance", "state go top"),
        ("in a:\n  move x(d: Die) $", "by when", "top phase"),
        ("in a:\n  move x(d: Die) by 1 when $", "d n top players not", "wipe k when"),
        ("in a:\n  move x(d: Die) by 1 when any(top[p].$ for p in Player)", "pips red", "top d"),
        ("in a:\n  move x(d: Die) by 1 when (if d.re$", "pips red", "top"),
        ("in a:\n  rule x:\n    let v = 1\n    $\n    go a(1)", "v top go do if", "wipe state"),
        ("in a:\n  rule x:\n    go $", "a b", "top wipe"),
        ("in a:\n  rule x:\n    do w$", "wipe", "top a"),
        ("state s: $", "Die Player set", "wipe"),
        ('example "E":\n  play m(2), $', "m", "top a"),
        ("accept open-$", "open-choice gap", "top"),
        ('question q "?":\n  reading one\n  reading two:\n    remove b.$', "m", "a top"),
        ('question q "?":\n  reading one\n  ruling $', "one", "top q"),
        ('def f(d: Die) = 1\n  "It shows {d.$', "pips", "top"),
        ('def f(d: Die) = 1\n  "It shows {$}."', "d top", "if"),
        ('def f = 1\n  "Plain t$"', "", "top if"),
        ("def f = 1 # t$", "", "top if"),
        ("def f = ) + t$", "top", "wipe"),
    ],
)
def test_completion(tmp_path, typed, offered, not_offered):
    words = {offer.word for offer in completing.complete(*marked(tmp_path, GAME + typed + "\nsize z: players = 2\n"))}
    assert set(offered.split()) <= words and words.isdisjoint(not_offered.split())


@pytest.mark.slow
@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_nothing_breaks_on_a_half_written_game(seed):
    from verifier.editing.colouring import colours

    rng, workspace = random.Random(seed), Workspace()
    root = rng.choice(EXAMPLES)
    text = root.read_text(encoding="utf-8")
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(text)), rng.randrange(len(text))
        text = text[:at] + rng.choice(["", text[other : other + 6]]) + text[at + rng.choice([1, 4, 30]) :]
    workspace.buffers[root] = text
    game = workspace.game(root)
    assert all(problem.span for problem in game.problems)
    assert all(describing.describe(game.index, mention.keys) for mention in game.index.mentions if mention.keys)
    assert all(heading.name.span.end <= heading.extent.end for heading in describing.outline(game.parsed.declarations))
    assert colours(workspace.source(root), game.index)
    assert all(offer.word for offer in completing.complete(workspace, root, min(at, len(text))))

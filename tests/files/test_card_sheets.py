"""Card sheets as designers keep them: long names, no names, repeated names, dashes and lists."""

import json
import shlex
import textwrap
from pathlib import Path

import pytest

import verifier
from tests.support import ruleproof, small, write
from verifier.editing import completing, describing, renaming
from verifier.editing.workspace import Workspace
from verifier.syntax.formatting import formatted

GOODS = 'type Good = wood | clay | "iron ore"\n'
LONG = 'Name,Cost\nSmith\u2019s Forge,2\n"Zoë, the Bold",3\nHalf-Elf,1\nmill,4\n'
TWINS = "Name,Cost,Seats\nGuard,1,2\nScout,2,2\nGuard,3,4\n"
COUNTED = "Qty,Card,Cost\n4,Ferry,2\n4,Old Mill,3\n2,Chapel,5\n"
UNNAMED = "Suit,Rank,Points\nsun,1,0\nsun,2,5\nmoon,1,0\nmoon,2,7\n"
DASHES = "Name,Attack,Flies\nowl,2,yes\nfog,-,\u2014\nelk,n/a,no\nbog,,None\n"
LISTS = 'Name,Needs,Yields\nhut,wood; Iron Ore,"2,0"\nkiln,"clay, clay","1,3"\nweir,wood,4\nlawn,-,\n'


def game(folder, sheet, rules="", clauses=""):
    write(folder, sheet, "cards.csv")
    return small(folder, f'table Card from "cards.csv" {clauses}\n{textwrap.dedent(rules)}')


def errors(path):
    with pytest.raises(verifier.RulesError) as raised:
        verifier.load(path)
    return str(raised.value).replace(f"{path.parent}/", "")


def rows(folder, sheet, clauses=""):
    path = game(folder, sheet, "state deck: set of Card = Card", clauses)
    return verifier.replay(path).state["deck"]


@pytest.mark.parametrize(
    ("sheet", "clauses", "names"),
    [
        (LONG, "", '{"Smith\u2019s Forge", "Zoë, the Bold", "Half-Elf", mill}'),
        (TWINS, "", '{"Guard (1)", Scout, "Guard (2)"}'),
        (TWINS, "where seats > 2", "{Guard}"),
        (COUNTED, "", '{Ferry, "Old Mill", Chapel}'),
        (COUNTED, "where cost < 5", '{Ferry, "Old Mill"}'),
        (COUNTED.replace("Card", "Building"), "", '{Ferry, "Old Mill", Chapel}'),
        (UNNAMED, "", '{"sun 1", "sun 2", "moon 1", "moon 2"}'),
        (UNNAMED, "named by rank, suit", '{"1 sun", "2 sun", "1 moon", "2 moon"}'),
        ("Copies,Suit,Rank\n2,sun,1\n2,sun,2\n3,moon,1\n", "", '{"sun 1", "sun 2", "moon 1"}'),
        ("Suit,Rank\nsun,1\nsun,1\nsun,2\n", "", '{"sun 1 (1)", "sun 1 (2)", "sun 2"}'),
        ("Id,Name\nC-1,Old Mill\nC-2,Inn\n", "", '{"Old Mill", Inn}'),
        ("Name\nBig A\nBig a\n", "named by name", '{"Big A", "Big a"}'),
        ("Set,Name\nbase,mill\n(promo),inn\n", "", "{mill, inn}"),
        ("Name\nA\na\n", "", "{A, a}"),
        ("Qty,Card\n4,Ferry\n2,Inn\n", "named by card", "{Ferry, Inn}"),
        # A first column of words or numbers that all differ names the rows, whatever else could.
        ("Qty,Card\n4,Ferry\n2,Inn\n", "", "{4, 2}"),
        (COUNTED, "where cost > 2", "{4, 2}"),
    ],
)
def test_the_rows_get_their_names(tmp_path, sheet, clauses, names):
    assert rows(tmp_path, sheet, clauses) == names


@pytest.mark.parametrize(
    ("sheet", "clauses", "claim"),
    [
        (LONG, "", '"Zoë, the Bold".cost == 3 and "Smith\'s Forge".cost == 2 and "mill" == mill'),
        (LONG, "", "smiths_forge.cost == 2 and zoë_the_bold.cost == 3 and half_elf < mill"),
        (LONG, "", '\n  "A sentence."\n  "Half-Elf" in {c for c in Card if c.cost == 1}'),
        (TWINS, "", '"Guard (1)".cost == 1 and guard_2.cost == 3 and size(Card) == 3'),
        (TWINS, "where seats <= players", 'Guard.cost == 1 and Guard == guard_1 and "Guard (2)" not in Card'),
        (COUNTED, "", "sum(c.qty * c.cost for c in Card) == 30 and Ferry.qty == 4"),
        (UNNAMED, "where suit == moon\ntype Suit = sun | moon", "moon_2.points == 7 and moon_1.suit == moon"),
        (DASHES, "", "owl.attack == 2 and {c for c in Card if c.attack == none} == {fog, elk, bog}"),
        (DASHES, "where flies != none", "Card == {owl, elk} and owl.flies and not elk.flies"),
        (DASHES, "with attack: 0..9?", "owl.attack == 2 and fog.attack == none"),
        (LISTS, f"\n{GOODS}", 'hut.needs == [wood, "iron ore"] and copies(clay, kiln.needs) == 2'),
        (LISTS, f"\n{GOODS}", "weir.needs == [wood] and size(lawn.needs) == 0"),
        (LISTS, "", "hut.yields == [2, 0] and kiln.yields[2] == 3 and sum(sum(c.yields) for c in Card) == 10"),
        (LISTS, f"where clay in needs\n{GOODS}", "Card == {kiln}"),
        (LISTS, f"with needs: (bag of Good up to 2)?\n{GOODS}", "lawn.needs == none and kiln.needs == {clay, clay}"),
        ('Name,Yields\nhut,"2,0"\n', "", "hut.yields == 2"),
        ('Name,Yields\nhut,"2,0"\n', "with yields: list of 0..9 up to 2", "hut.yields == [2, 0]"),
        ('Name,Yields: list of 0..9 up to 2\nhut,"2,0"\n', "", "hut.yields == [2, 0]"),
        ('Name,Path\nhut,"1,2; 3,4"\n', "with path: list of list of 0..9 up to 2 up to 2", "hut.path[2] == [3, 4]"),
        ('Name,Next\nOld Mill,"Zoë, the Bold"\n"Zoë, the Bold",-\n', "", "old_mill.next.next == none"),
        ("Name,Next\nFire,Fire and Ice\nIce,Fire\nFire and Ice,Ice\n", "", 'Fire.next == "Fire and Ice"'),
        ("Name,Good\nhut,Wood\nkiln,Iron Ore\n", f"\n{GOODS}", "hut.good == wood and kiln.good == iron_ore"),
        ("Name,Cost\nOld Mill,1\nInn,2\nTotal Eclipse,9\n", "", "size(Card) == 3"),
    ],
)
def test_the_rules_read_the_cells(tmp_path, sheet, clauses, claim):
    report = verifier.check(game(tmp_path, sheet, f"always it: {claim}", clauses), engine="search")
    assert [result.verdict for result in report.results if result.name == "it"] == ["proved"]


@pytest.mark.parametrize(
    ("sheet", "clauses", "claim", "said"),
    [
        (TWINS, "", "Guard.cost == 1", '2 rows of `Card` are called `Guard`. Say which is meant: `"Guard (1)"` or'),
        (LONG, "", 'mill != "Half-Alf"', 'Did you mean `"Half-Elf"`?'),
        (LONG, "", "mill != half_alf", "Did you mean `half_elf`?"),
        (LONG, "", '"Half-Elf" in Card', "put brackets round such a condition"),
        (LONG, "", "mill.name == mill", "`name` names the rows"),
        ("Name,Cost\nHit +1,1\nHit -1,2\n", "", "hit_1.cost == 1", 'could be `"Hit +1"` or `"Hit -1"`'),
        ("Name,Cost\nHit +1,1\n", "", '"Hit -1".cost == 1', "nothing is called"),
        ("Qty,Card\n4,Ferry\n2,Inn\n", "", "Ferry in Card", "add `named by card`"),
        ("Field,Step\n1,2\n2,1\n2,3\n", "", "2 in Card", "is a number, but a `Card` is needed"),
        (LISTS, "", "hut.yields == 2", "`1,3` at cards.csv:3:20 could be one number or a list"),
        (LISTS, "", "hut.yields + kiln.yields == hut.yields", "could be one number or a list"),
        ('Name,Yields\nhut,"2,0"\n', "", "sum(hut.yields) == 2", "in its heading, or after `with` in the `table` line"),
        ('Name,Yields\nhut,"2,0; 1,0"\n', "", "sum(hut.yields) == 3", "counts as text, since `2,0; 1,0`"),
        (LISTS, "", "size(hut.needs) == 2", "`wood; Iron Ore` at cards.csv:2:5 is not"),
        (LISTS, f"with needs: set of Good\n{GOODS}", "true", "names an item twice"),
        (DASHES, "with attack: 0..9", "true", "Only a type with a question mark"),
        (DASHES.replace("n/a", "X"), "", "owl.attack == 2", "`X` at cards.csv:4:5"),
        (DASHES, "with atack: 0..9?", "true", "Did you mean `attack`?"),
        ("Name,Cost: 0..9\nhut,1\n", "with cost: 0..5", "true", "has a type already"),
        (LONG + "Second printing,\n", "", "true", "cards.csv:6:1: this row has only one cell filled in"),
        (UNNAMED.replace("moon,1", "Night\nmoon,1"), "", "true", "cards.csv:4:1: this row has only one cell"),
        (LONG + "Total cards:,10\n", "", "true", "adds up the others"),
        (LONG + "Deck total,10\n", "", "true", "adds up the others"),
        (COUNTED + "10,Total,\n", "", "true", "adds up the others"),
        (COUNTED + "10,Total,\n", "where cost > 0", "true", "adds up the others"),
        (UNNAMED + ",6,12\n", "", "true", "adds up the others"),
        (UNNAMED.replace("moon,1", "Subtotal,,5\nmoon,1"), "", "true", "adds up the others"),
        (LONG + "HALF-ELF,1\n", "", "true", "`HALF-ELF` and `Half-Elf` are nearly the same name"),
        (LONG + "#REF!,1\n", "", "true", "cannot be the name of a row"),
        (TWINS + ",1,1\n", "", "true", "cannot be the name of a row"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, sheet, clauses, claim, said):
    assert said in errors(game(tmp_path, sheet, f"always it: {claim}", clauses))


def test_a_table_in_a_rules_file_takes_names_in_quotes(tmp_path):
    table = 'table Town:\n  | name | road |\n  | "Old Quay" | "Moor" |\n  | Moor | "Old Quay" |\n'
    assert verifier.replay(small(tmp_path, table + "state at: Town = Moor.road")).state == {"at": '"Old Quay"'}
    assert "used twice" in errors(small(tmp_path, table + "  | Moor | |"))


AWKWARD = ["Miller's Daughter", 'Say "stop" \\', "*/ $(true) `x` !", "<b>{0}|%s#", "a_b, (c)", "Guard", "Guard"]
SHOP = """
    state hand: set of Card
    state spent: 0..99 = 0
    start shop
    phase shop:
      move buy(card: Card) by 1 when card not in hand and size(hand) < 2:
        shown as "buy {card}"
        hand += card
        spent += card.cost
      rule close when size(hand) == 2:
        end with winner 1
    never bought(card: Card): card in hand
    always counted: spent == sum(c.cost for c in hand)
    odds gets(card: Card): card in hand
    view each card in Card:
      cell at 0, 0 showing card
"""


@pytest.fixture
def shop(tmp_path):
    quoted = (name.replace('"', '""') for name in AWKWARD)
    sheet = "Name,Cost,Note\n" + "".join(f'"{name}",{at},-\n' for at, name in enumerate(quoted))
    return game(tmp_path, sheet, SHOP)


@pytest.mark.parametrize("engine", ["search", "z3"])
def test_a_reported_play_has_the_names_as_written_and_replays(shop, engine):
    results = json.loads(ruleproof("check", shop, "--engine", engine, "--format", "json").out)["results"]
    assert [result["verdict"] for result in results if result["name"] == "counted"] == ["proved"]
    failed = [result for result in results if result["verdict"] == "failed"]
    assert len(failed) == len(AWKWARD)
    assert any(result["name"] == 'bought("Miller\'s Daughter")' for result in failed)
    for result in failed:
        card, saved = result["name"].removeprefix("bought(")[:-1], shop.with_suffix(".play")
        assert card in verifier.replay(shop, result["play"]).state["hand"]
        for text in (json.dumps(result["play"], indent=2), " # next\n".join(result["play"])):
            saved.write_text(text, encoding="utf-8")
            reached = json.loads(ruleproof("play", shop, "--replay-file", saved, "--format", "json").out)
            assert card in reached["state"]["hand"]


def test_compiled_code_takes_any_name(shop):
    assert verifier.odds(shop, simulate=50, only=["length"])["length"].value == 2


def test_a_player_types_a_name_and_gets_a_play_that_a_shell_can_take(shop):
    run = ruleproof("play", shop, typed='buy miller\'s daughter\nbuy "*/ $(true) `x` !"\nquit\n')
    assert all(f"buy {name}" in run.out for name in AWKWARD)
    flags = shlex.split(run.out.rpartition("The play so far:")[2])
    assert flags == ["--replay", 'buy("Miller\'s Daughter"), buy("*/ $(true) `x` !")']
    assert "--replay '" in run.out
    assert json.loads(ruleproof("play", shop, *flags, "--format", "json").out)["winners"] == [1]


def test_a_book_prints_names_and_cells_as_written(shop):
    page = shop.with_suffix(".html")
    assert ruleproof("book", shop, "--draft", "--literal", "-o", page).code == 0
    html = page.read_text(encoding="utf-8").replace("&#x27;", "'").replace("&#39;", "'")
    for cell in ("Miller's Daughter", "a_b, (c)", "&lt;b&gt;{0}|%s#", "-"):
        assert f">{cell}</t" in html
    assert html.count(">Guard</text>") == 2
    assert "Guard (" not in html


def test_the_formatter_spaces_a_quoted_name_like_any_other():
    assert formatted("a.rules", 'def f=["Old Mill" . cost-1,"A"-x]\n') == 'def f = ["Old Mill".cost - 1, "A" - x]\n'


def cursor(path, before):
    return Workspace(), path, path.read_text(encoding="utf-8").index(before)


def test_the_editor_knows_a_row_by_each_spelling(tmp_path):
    path = game(tmp_path, LONG, 'def f = "half-elf".cost + half_elf.cost')
    workspace, _, at = cursor(path, "half_elf")
    index = workspace.game(path).index
    (description,) = describing.describe(index, index.at(str(path), at).keys)
    assert (description.code, description.paragraphs) == ('"Half-Elf": Card', ("cost: 1",))
    assert {'"Half-Elf"', "half_elf"} <= {offer.word for offer in completing.complete(workspace, path, at)}
    assert [span.text for span in renaming.rename(workspace, path, at, "elf")] == ["Half-Elf", '"half-elf"', "half_elf"]


def test_the_editor_renames_the_items_of_a_list_and_no_title(tmp_path):
    path = game(tmp_path, LISTS, f"{GOODS}def f = size(hut.needs)")
    spans = renaming.rename(*cursor(path, "clay"), "loam")
    assert [(Path(span.file).name, span.line, span.column) for span in spans[:2]] == [
        ("cards.csv", 3, 7),
        ("cards.csv", 3, 13),
    ]
    path = game(tmp_path, "Key,Title\nold_mill,Old Mill\ninn,Inn\n", "def f = old_mill")
    assert [span.text for span in renaming.rename(*cursor(path, "old_mill"), "mill")] == ["old_mill", "old_mill"]


def test_the_editor_takes_rows_that_a_where_chooses_between_for_one(tmp_path):
    path = game(tmp_path, TWINS, "def f = Guard", "where seats <= players")
    workspace, _, at = cursor(path, "Guard")
    assert [span.line for span in renaming.rename(workspace, path, at, "Warden")] == [2, 4, 2]
    assert '"Guard (1)"' not in {offer.word for offer in completing.complete(workspace, path, at)}

"""The editor and the formatter, on a game with every statement that waits."""

import shutil

import verifier
from tests.editing import test_names as names
from tests.support import ROOT
from verifier.editing import completing, describing
from verifier.editing.workspace import Workspace
from verifier.syntax import tree as t
from verifier.syntax.formatting import formatted

MARKET = ROOT / "tests/flow/market.rules"
TEXT = MARKET.read_text(encoding="utf-8")


def test_every_name_is_resolved_and_described():
    game = Workspace().analysis(MARKET)
    written = {node.span for node in t.walk(game.parsed.declarations) if isinstance(node, t.Name)}
    resolved = {mention.name.span for mention in game.index.mentions if mention.keys}
    assert sorted(span.text for span in written - resolved) == ["name", "pass", "pass", "procedure"]
    shown = {each.code for m in game.index.mentions if m.keys for each in describing.describe(game.index, m.keys)}
    assert {"procedure vetoed(buyer: Player) returns bool", "teams Guild = weavers | dyers alternating"} <= shown
    assert {"turns of player skipping p when debts[p] == 2", "leader: Player", "holds: bool"} <= shown


def test_the_game_is_the_same_with_every_name_changed(tmp_path):
    copy = shutil.copy(MARKET, tmp_path / "market.rules")
    assert names.rename_everything(copy) > 60
    names.assert_loads_under_every_reading(copy)
    assert verifier.explore(copy, max_positions=150).by_depth == verifier.explore(MARKET, max_positions=150).by_depth


def test_completion_knows_what_a_choice_has_bound(tmp_path):
    workspace, path, at = names.marked(tmp_path, TEXT.replace("  player = opener\n", "  player = $\n"))
    assert {"opener", "still_in", "next_player"} <= {each.word for each in completing.complete(workspace, path, at)}


def test_the_formatter_lays_the_new_words_out():
    untidy = TEXT.replace("; ", " ;").replace(", then", " ,then").replace("price: 0..2", "price : 0 .. 2")
    assert formatted("market.rules", untidy) == TEXT

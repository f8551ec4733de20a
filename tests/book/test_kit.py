"""`ruleproof print`."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pypdf
import pytest
from PIL import Image

from tests.book.printing import RACE, loaded
from tests.support import DICEBRIDGE, DREAM_SCHOOL, ruleproof, write
from verifier.book.kit.faces import Box
from verifier.book.kit.sheets import PAPERS, lay_out
from verifier.book.pictures.marks import every_mark
from verifier.interpreter.machine import Machine
from verifier.model.manual import ShapeKind

PIECES = """
piece race_card(card: Card) printed as card copies 3 * card.squares + 1:
  card at 0, 0 size 63 by 88
  text at 0, 0 size 50 by 30 showing card.text
  back:
    card at 0, 0 size 63 by 88 colour blue showing "Back of {card}"

piece track printed as board:
  cell at 0, 0 size 500 by 150
"""


def box_of(path):
    return Box(loaded(path).variants[0].game)


def placed(sheet):
    """The pieces on a sheet: where each lies, its size in millimetres, and its words."""
    pieces = ElementTree.fromstring(sheet.svg).findall("{*}svg")
    return [
        (*(float(p.get(key)) for key in ("x", "y", "width", "height")), "".join(p.itertext()).strip()) for p in pieces
    ]


@pytest.mark.parametrize("paper", PAPERS)
def test_cards_have_their_size_their_copies_and_their_backs_behind_them(tmp_path, paper):
    sheets = lay_out(box_of(write(tmp_path, RACE + PIECES)), paper).two_sided
    assert {(sheet.width, sheet.height) for sheet in sheets} == {PAPERS[paper]}
    fronts, backs = ([piece for sheet in sheets[side::2] for piece in placed(sheet)] for side in (0, 1))
    assert [piece[2:] for piece in fronts] == [(63, 88, "Go on one")] * 4 + [(63, 88, "Go on two")] * 7
    for (x, y, width, _, words), back in zip(fronts, backs, strict=True):
        assert back[:2] == pytest.approx((PAPERS[paper][0] - x - width, y), abs=0.02)
        assert back[4] == ("Back of trot" if "one" in words else "Back of leap")


def test_the_parts_of_a_board_make_up_the_whole(tmp_path):
    sheets = lay_out(box_of(write(tmp_path, RACE + PIECES)), "a4").one_sided
    parts = [piece for sheet in sheets for piece in placed(sheet)]
    assert [piece[2:4] for piece in parts] == [(250, 150)] * 2
    assert [ElementTree.fromstring(sheet.svg).find("{*}svg").get("viewBox") for sheet in sheets] == [
        "-250 -75 250 150",
        "0 -75 250 150",
    ]


def test_a_game_without_pieces_gets_those_of_its_views(tmp_path):
    box = box_of(write(tmp_path, RACE))
    assert [box.counter.counted(each) for each in box.components] == ["1 board", "2 tokens", "2 cards"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"Go on two"', f'"{"Go on and on. " * 90}"', "does not fit the card \u201cleap\u201d: its letters would be"),
        ("text at 0, 0 size 50", "text at 30, 0 size 50", "does not fit the card \u201ctrot\u201d: it runs over"),
        ("size 63 by 88 colour", "size 60 by 88 colour", "the back of the card \u201ctrot\u201d is not as large"),
        ("63 by 88", "300 by 400", "does not fit on the paper"),
        ("3 * card.squares + 1", "5000", "10,000 pieces"),
        ("3 * card.squares + 1", "0 - 1", "there cannot be -1 copies"),
    ],
    ids=["long text", "over the edge", "other back", "large card", "many copies", "too few copies"],
)
def test_a_piece_that_cannot_be_printed(tmp_path, old, new, words):
    game = write(tmp_path, (RACE + PIECES).replace(old, new))
    run = ruleproof("print", game, "-o", tmp_path / "kit.pdf", "--no-check")
    assert run.code == 2 and words in run.err and not (tmp_path / "kit.pdf").exists()


@pytest.mark.slow
def test_the_pdf_has_every_part_and_text_stays_text(tmp_path):
    text = "#panic() <b>&"
    game = write(tmp_path, (RACE + PIECES).replace("Go on one", text))
    ruleproof("book", game, "--confirm")
    write(tmp_path, game.read_text(encoding="utf-8").replace("3..9 = 4", "3..9 = 5"))
    run = ruleproof("print", game, "-o", tmp_path / "kit.pdf", "--paper", "letter")
    assert run.code == 0 and "sentences are stale" in run.err
    pages = pypdf.PdfReader(tmp_path / "kit.pdf").pages
    assert {tuple(sorted(round(side) for side in page.mediabox[2:])) for page in pages} == {(612, 792)}
    first, aid, fronts, backs, *rest = (" ".join(page.extract_text().split()) for page in pages)
    assert "11 race cards" in first and "pages 3 to 6 on both sides" in first and aid.startswith("Player aid")
    assert fronts.count(text) == 4 and backs.count("Back of") == 9 and "End of the game" in " ".join(rest)


@pytest.mark.slow
def test_a_deck_for_tabletop_simulator(tmp_path):
    rules = (RACE + PIECES).replace("size 63 by 88\n", "size 63 by 88 colour card.squares\n")
    assert ruleproof("print", write(tmp_path, rules), "-o", tmp_path / "race.json").code == 0
    deck, board, *_ = json.loads((tmp_path / "race.json").read_text(encoding="utf-8"))["ObjectStates"]
    assert deck["DeckIDs"] == [card["CardID"] for card in deck["ContainedObjects"]] == [100] * 4 + [101] * 7
    sheet = deck["CustomDeck"]["1"]
    faces = Image.open(sheet["FaceURL"])
    width, height = faces.width // sheet["NumWidth"], faces.height // sheet["NumHeight"]
    assert faces.mode == "RGB" and max(faces.size) <= 4096 and width / height == pytest.approx(63 / 88, abs=0.01)
    one, two, free = (faces.getpixel((x * width + 60, y * height + 60)) for x, y in ((0, 0), (1, 0), (1, 1)))
    assert len({one, two, free}) == 3 and free == (255, 255, 255)
    assert sheet["UniqueBack"] and Path(board["CustomImage"]["ImageURL"]).is_file()

    own = write(tmp_path / "race-sheets", "mine", "notes.png")
    ruleproof("print", write(tmp_path, RACE + PIECES), "-o", tmp_path / "race.json", "--url", "https://example.org/a/")
    named = set(re.findall(r'URL": "https://example.org/a/([^"]+)"', (tmp_path / "race.json").read_text("utf-8")))
    assert {path.name for path in own.parent.iterdir()} == {*named, own.name}


@pytest.mark.slow
def test_each_task_card_shows_two_towers_that_complete_it():
    game = loaded(DICEBRIDGE).variants[0].game
    machine, tables = Machine(game), game.manual.tables
    top, height, load = (
        machine.frame.places[next(v for v in game.variables if v.name == name)] for name in ("top", "height", "load")
    )
    (cards,) = (each for each in Box(game).printed if each.kind == "card")
    colours = tables["Colour"].type.members
    for row, face in enumerate(cards.faces):
        sample = {key: column.body.cells[row].value for key, column in tables["Sample"].columns.items()}
        dice = sum(mark.kind is ShapeKind.DIE for mark in every_mark(face.front))
        assert dice == sample["a_height"] + sample["b_height"] + sample["on_bridge"]
        moment = list(machine.frame.blank)
        for at, side in enumerate("ab"):
            pips, colour = sample[side], sample[f"{side}_colour"]
            moment[top[at]] = (pips if isinstance(pips, int) else 1, colours.index(colour) if colour in colours else 0)
            moment[height[at]] = sample[f"{side}_height"]
        moment[load[0]] = ((1, 0),) * sample["on_bridge"]
        met, least = (tables["Task"].columns[key] for key in ("met", "least"))
        assert machine.evaluate(met.body, tuple(moment), dict(zip(met.parameters, (row, 1, 2), strict=True))), face.name
        assert min(sample["a_height"], sample["b_height"]) >= least.body.cells[row].value
    assert len(cards.faces) == 21


@pytest.mark.slow
def test_each_place_of_dream_school_has_a_drawing_of_its_own():
    cards, cubes = (
        [{m.art for m in every_mark(f.front) if m.art} for f in each.faces] for each in box_of(DREAM_SCHOOL).printed[1:]
    )
    assert cards == cubes and len(set().union(*cards)) == 12

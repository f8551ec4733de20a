import re
from xml.etree import ElementTree

import pytest

import verifier
from tests.book.printing import document, prose
from tests.support import write
from verifier.book import document as d
from verifier.book.pictures.scenes import Scenes
from verifier.book.pictures.sight import ONLOOKER
from verifier.book.pictures.svg import Painter
from verifier.book.styled import runs
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.syntax.text import normal

CARDS = """
game "Cards"
players 2
type Card = ruby | jade | opal
secret hand[p: Player]: set of Card seen by p
secret bet: Card?
secret stock: pile of Card up to 3 = Card
def holds_ruby(p: Player) = any(c == ruby for c in hand[p])
start deal(1)
phase deal(p: Player):
  chance give(c from stock) seen by p:
    shown as "Player {p} gets the {c}"
    hand[p] += c
    if p == 1:
      go deal(2)
    else:
      go turn(1)
phase turn(p: Player):
  move show by p: end with winner p
view:
"""


PAINTER = Painter(d.Theme("en", "a4", "#224466", "#000000", "#eeeeee", None, None), lambda name: None)


def width_of(text, size):
    return size * PAINTER.lettering.width(runs(text))


def scene(folder, view, play="give(ruby), give(jade)", viewers=(1,)):
    game = verifier.load(write(folder, CARDS + "".join(f"  {line}\n" for line in view.split("\n"))))
    playthrough = Playthrough(machine := Machine(game))
    playthrough.follow(game.read_play(normal("play", play)))
    scenes = Scenes(machine)
    return [scenes.position(playthrough.moment, viewer) for viewer in viewers][-1]


HANDS = "for p in Player:\n  for i in 1..size(hand[p]):\n    card at 30 * p, i showing sorted(hand[p])[i]"


@pytest.mark.parametrize(("viewer", "seen"), [(1, ["ruby", "?"]), (2, ["?", "jade"]), (ONLOOKER, ["?", "?"])])
def test_each_sees_their_own_cards_and_the_backs_of_the_others(tmp_path, viewer, seen):
    assert [mark.text for mark in scene(tmp_path, HANDS, viewers=[viewer])] == seen


@pytest.mark.parametrize(
    "view",
    [
        HANDS,
        "if ruby in hand[2]:\n  cell at 0, 0\nelse:\n  token at 0, 0",
        "if holds_ruby(2):\n  cell at 0, 0",
        "for c in hand[2]:\n  card at 0, 0 showing c",
        "for c in Card if c not in stock:\n  card at 0, 0 showing c",
        "let c = min(hand[2])\ncell at 0, 0 colour c",
        'let c = min(hand[2])\nlabel at 0, 0 showing "It is {c}"',
        "cell at (if holds_ruby(2) then 10 else 20), 0",
        "cell at 0, 0 size 5 + copies(ruby, hand[2])",
        "label at 0, 0 showing size(hand[2] - (if holds_ruby(2) then {ruby} else {}))",
        "label at 0, 0 showing size({c for c in hand[2] if c == ruby})",
        "label at size(stock), 0 showing stock",
    ],
)
def test_no_part_of_a_view_can_give_a_secret_away(tmp_path, view):
    """Player 1 cannot tell the two deals apart, even if the same picture was drawn for Player 2 first."""
    pictures = [scene(tmp_path, view, f"give(opal), give({card})", viewers=(2, 1)) for card in ("ruby", "jade")]
    assert pictures[0] == pictures[1]


def test_what_is_in_sight_is_drawn(tmp_path):
    assert len(scene(tmp_path, "if holds_ruby(1):\n  cell at size(stock), 0")) == 1
    assert [mark.text for mark in scene(tmp_path, "in turn:\n  token at 0, 0 colour p\nin deal:\n  cell at 0, 0")] == [
        "1"
    ]


@pytest.mark.parametrize("view", [f"  {line}\n" for line in [HANDS.replace("\n", "\n  ")]] + [None])
def test_an_example_is_told_and_shown_to_the_player_who_acts(tmp_path, view):
    rules = CARDS + view if view else CARDS.removesuffix("view:\n")
    book = document(tmp_path, rules + 'example "A deal":\n  play give(ruby), give(jade), show\n')
    (box,) = (block for block in book.blocks if isinstance(block, d.Box) and block.style == "example")
    assert "ruby" in repr(box) and "jade" not in repr(box) and "As Player 1 sees it" in repr(box)
    assert "Give, in secret." in prose(book)
    assert not re.search("ruby|jade|opal", repr([block for block in book.blocks if block is not box]))


def test_nothing_is_cut_off_and_text_fits_its_shape(tmp_path):
    view = 'card at -50, 7 showing "An uncommonly long inscription, incomprehensibilities and all"'
    view += '\nlabel at 90, -30 size 9 showing "WIDE WORDS"\nline at 0, 0 to 0, 80 size 4'
    root = ElementTree.fromstring(PAINTER.picture(scene(tmp_path, view), "x").svg)
    left, top, width, height = map(float, root.get("viewBox").split())
    assert left < -60 and left + width > 90 + width_of("WIDE WORDS", 9) / 2 and top < -34 and top + height > 82
    on_card = [text for text in root.iter("{http://www.w3.org/2000/svg}text") if text.get("x") == "-50"]
    assert " ".join(text.text for text in on_card).startswith("An uncommonly long")
    assert all(width_of(text.text, float(text.get("font-size"))) <= 20 for text in on_card)
    assert all(-7 < float(text.get("y")) < 21 for text in on_card)


@pytest.mark.parametrize("pips", range(1, 9))
def test_a_die_shows_its_pips(tmp_path, pips):
    assert PAINTER.picture(scene(tmp_path, f"die at 0, 0 showing {pips}"), "x").svg.count("<circle") == pips


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ("tokn at 0, 0", "Did you mean `token`?"),
        ("cell at 0, 0 colour gren", "Did you mean `green`?"),
        ("cell at 0, 0 colour 1 > 2", "a colour, a player, a name or a number"),
        ("cell at ruby, 0", "a number is needed"),
        ("line at 0, 0", "this line has no end"),
        ("cell at 0, 0 to 1, 1", "only a `line` or an `arrow` runs"),
        ("label at 0, 0", "this label shows nothing"),
        ("die at 0, 0 size 1 by 2", "only one size"),
        ("cell at 0, 0 size 1 size 2", "already says that"),
        ("in turn, deal:\n  cell at c, 0", "`c`"),
        ("cell at 0, 0 size 0", "too small"),
        ("cell at 99999, 0", "too far away"),
        ("for i in 1..300:\n  for j in 1..300:\n    cell at i, j", "draws too much"),
        ("cell at 1 / (size(stock) - 1), 0", "the view cannot be drawn"),
    ],
)
def test_a_mistake_in_a_view_is_named(tmp_path, view, message):
    with pytest.raises(verifier.RulesError) as error:
        scene(tmp_path, view)
    assert message in str(error.value)

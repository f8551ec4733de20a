"""A small game with one of everything that a book prints, and ways to print it."""

import re
import textwrap
from pathlib import Path

from tests.support import write
from verifier.book import document as d
from verifier.book import edition
from verifier.book.drift import record
from verifier.book.formats import markdown
from verifier.loading.rules import Request, Rules
from verifier.model.readings import Choices
from verifier.syntax import text

RACE = """
game "Race"
  "Be the first to the finish."
players 2..3
setting finish: 3..9 = 4
  "The finish is on square {finish}."

table Card:
  | name  | text        | squares |
  | trot  | "Go on one" | 1       |
  | leap  | "Go on two" | 2       |

state square[p: Player]: 0..finish + 1 = 0

start choose(first_player)

phase choose(player: Player):
  shown as "Pick a card"
  move pick(card: Card) by player:
    "Pick a card."
    shown as "pick the {card}"
    go run(player, card)

phase run(player: Player, card: Card):
  rule advance:
    "Go as far as the card says."
    square[player] += card.squares
    go arrive(player)

phase arrive(player: Player):
  rule win when square[player] >= finish:
    "Whoever reaches square {finish} wins."
    end with winner player
  rule pass otherwise:
    go choose(left_of(player))

question first_leap "May you leap from the start?":
  reading allowed "Yes, at any time.":
    in choose:
      "You may leap from the start."
    example "A leap":
      play pick(leap)
      expect square[1] == 2
  reading barred "No, trot first.":
    narrow choose.pick when card == trot or square[player] > 0
      "Your first card must be a trot."
  ruling allowed because "It is quicker."

example "A trot":
  play pick(trot)
  expect square[1] == 1

view:
  for s in 0..finish + 1:
    cell at 10 * s, 0 showing s
  for p in Player:
    token at 10 * square[p], 10 * p showing p

view each card in Card:
  card at 0, 0 showing card.text
"""


def loaded(path, **choices):
    return Rules(text.read(Path(path))).load_one(Request(choices=Choices(**choices)))


def document(folder, rules, literal=False, **choices):
    """The book as it is composed, with no check first."""
    return edition.document(loaded(write(folder, textwrap.dedent(rules)), **choices), literal=literal)


def prose(book):
    """The text of a book, as Markdown without its escapes."""
    return re.sub(r"\\(.)", r"\1", markdown.write(book, "pictures")[0])


def headings(book):
    return [block.text for block in book.blocks if isinstance(block, d.Heading)]


def under(book, heading):
    """The text between a heading and the next."""
    return re.search(rf"^#+ (\d+\. )?{heading}\n(.*?)(?=^#|\Z)", prose(book), re.MULTILINE | re.DOTALL)[2]


def stale_after(folder, before, after):
    """The sentences that are stale, if they were confirmed for one text of a game and it now has another."""
    assert before != after
    game = loaded(write(folder, before)).variants[0].game
    first = record.Comparison([game], record.Record())
    path = write(folder, record.written(first.confirmed(first.sentences)), "game.confirmed.json")
    return record.Comparison([loaded(write(folder, after)).variants[0].game], record.read(path)).stale

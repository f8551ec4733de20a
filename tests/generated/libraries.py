"""Small random games that `use` a library, with readings, sizes and the claims that the other generators leave out.

Each is a few turns long. What is on the table, and what a turn does, depend on the library.
"""

import random
from typing import NamedTuple

from tests.generated.statements import indented


class Part(NamedTuple):
    declarations: list
    turn: list
    """Its statements, which `do earn` some amount."""
    has_formulas: bool = True
    """Whether Z3 can be given the game."""


def _standard(rng):
    ranks = rng.sample(["ace", "2", "3", "queen", "king"], 3)
    cards = [f"Card(clubs, {rank})" for rank in ranks] + [f"Card(hearts, {ranks[0]})"]
    aces = rng.choice(["", " with aces_low = true", " with aces_high = false, aces_low = true"])
    wanted = rng.choice(["of_suit(hearts)", "{c for c in Card if c.rank.number > 3}", "heap"])
    return Part(
        [
            f"use cards.standard{aces}",
            "components Card:",
            f"  secret deck: pile = [{', '.join(cards)}]",
            "  secret hand[p: Player]: set seen by p",
            "  state heap: set",
            f"never peeks: 2 sees hand[{rng.randint(1, 2)}]",
        ],
        [
            "draw 2 or fewer from deck to hand[player]",
            "if size(hand[player]) > 0:",
            f"  choose card in preferring(hand[player], {wanted})",
            "  put card into heap",
            "  do earn(size(suits(heap)) + (if is_run(heap) then 2 else 0) + (if is_book(heap) then 1 else 0))",
        ],
    )


def _tricks(rng):
    needs = ["hand = cards", *rng.sample(["trump = moons", "leads = preferring(cards[player], {Card(suns, 1)})"], 1)]
    needs += ["follows = cards[player]"] * (rng.random() < 0.3)
    return Part(
        [
            f"use cards.tricks with {', '.join(needs)}",
            "type Suit = suns | moons",
            "type Card = (suit: Suit, rank: 1..players)",
            "components Card:",
            "  secret deck: pile = Card",
            "  secret cards[p: Player]: set seen by p",
            "  state played[p: Player]: Card?",
            "  state won[p: Player]: set",
        ],
        [
            "deal all from deck to each cards",
            "if size(cards[player]) > 0:",
            "  do trick",
            "  do earn(size(gathered))",
        ],
    )


def _dice(rng):
    most = rng.choice([2, 3, 5])
    tests = [f"is_straight(dice, {rng.randint(2, 3)})", "is_full_house(dice)"]
    faces = rng.choice(["Pips", "[1, 2, 2]"]) if most == 2 else "[2, 3]"
    return Part(
        [f"use dice with most_dice = {most}", "state dice: Dice"],
        [
            f"roll {most} of {faces} as thrown",
            "dice = [pips + 0 for pips in thrown]",
            f"do earn(of_a_kind(dice) + count(holds for holds in [{', '.join(tests)}]))",
        ],
    )


def _sowing(rng):
    pits, skipped = rng.randint(3, 4), rng.choice(["{}", "{1}", "{pit}"])
    shape = rng.choice([f"board Pit: track {pits} looping", f"type Pit = 1..{pits}"])
    return Part(
        ["use sowing", shape, f"state seeds[pit: Pit]: 0..{2 * pits} = {rng.randint(1, 2)}"],
        [
            "choose pit in apart(Pit, holding(seeds, 0))",
            f"let last = last_sown(pit, {skipped})",
            f"do sow(pit, {skipped})",
            f"if seeds[last] == {rng.randint(1, 3)}:",
            "  do gather({next_pit(last, {})}, last)",
            "do earn(seeds[last])",
        ],
    )


def _tiles(library, shape, sides):
    def part(rng):
        rows = [f"  | {name} | [{', '.join(rng.choices(['sea', 'sand'], k=sides))}] |" for name in ("bay", "cape")]
        return Part(
            [
                f"use {library}",
                f"board Spot: growing {shape} up to 4",
                "type Edge = sea | sand",
                "table Tile:",
                f"  | name | edges: list of Edge up to {sides} |",
                *rows,
                "state land[s: Spot]: Laid? = if s == origin then Laid(bay, 0) else none",
            ],
            [
                "chance tile: Tile",
                "choose:",
                "  move lay(s in frontier(land), way in fitting(tile, s)) when s.x >= 0 and s.y >= 0 and way < 3:",
                "    land[s] = Laid(tile, way)",
                "    do earn(count(side(land[s], d) == sea for d in Direction))",
                "else:",
                "  do earn(0)",
            ],
            has_formulas=False,
        )

    return part


PARTS = {
    "cards.standard": _standard,
    "cards.tricks": _tricks,
    "dice": _dice,
    "sowing": _sowing,
    "tiles.square": _tiles("tiles.square", "grid", 4),
    "tiles.hexagonal": _tiles("tiles.hexagonal", "hexagons", 6),
}


class LibraryGame(NamedTuple):
    text: str
    has_formulas: bool


def make_game(rng: random.Random, library):
    part, one = PARTS[library](rng), rng.choice
    best = f"{one(['having_most', 'having_least'])}(gain[p] for p in Player)"
    endings = [
        f"end with shared winners {best}",
        f"end with winner the({best})",
        f"end with highest gain, then lowest helpers{one([', else shared', ''])}",
        f"end with {one(['highest', 'lowest'])} total, else no winner",
    ]
    changes = [
        ["replace worth with def worth(amount: 0..99) = (amount + 1) % 3"],
        ["extend earn:", "  gain[left_of(player)] = size(having_most(gain[p] for p in Player)) % 3"],
        ["remove turn.rest"],
        ["in turn:", "  move hurry when round == 0: round = rounds"],
    ]
    lines = [
        'game "Generated"',
        f"players {one([2, 2, 3])}",
        f"setting rounds: 1..3 = {one([2, 3])}",
        "require rounds <= 3",
        "size short on request: rounds = 1",
        f"turns of player {one(['clockwise', 'counterclockwise'])}",
        "teams Side = odd | even by side_of",
        *part.declarations,
        "state round: 0..rounds = 0",
        "state gain[p: Player]: 0..2 = 0",
        "def side_of(p: Player) = if p % 2 == 1 then odd else even",
        "def helpers(p: Player) = size(partners(p))",
        "def total(team: Side) = sum(gain[p] for p in members(team))",
        "def worth(amount: 0..99) = amount % 3",
        "action earn(amount: 0..99):",
        "  gain[player] = worth(gain[player] + amount)",
        "start turn",
        "phase turn:",
        "  move act:",
        *indented(indented([*part.turn, "round += 1", "pass the turn"])),
        "  move rest:",
        f"    round += {one([0, 1])}",
        "    pass the turn",
        "  rule over when round == rounds:",
        f"    {one(endings)}",
        'question first "Is anything changed?":',
        '  reading changed "Yes.":',
        *indented(indented(line for change in rng.sample(changes, 2) for line in change)),
        "  ruling changed",
        'question second "And then?":',
        '  reading fewer "Nobody acts with a full purse." needs first is changed:',
        "    narrow turn.act when gain[player] < 2 or round > 0",
        "  ruling fewer",
        f'accept {one(["open-choice", "impossible"])} in turn.over because "Ties are rare."',
        "always ends",
        f"possible leads_alone: size({best}) == 1",
        "odds first_wins: 1 in winners",
        "average gains at turn.act: gain[player]",
    ]
    return LibraryGame("\n".join(lines) + "\n", part.has_formulas)

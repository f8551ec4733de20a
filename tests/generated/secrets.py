"""Small card games in which secrets may be given away, with all that a referee needs to tell whether they are.

Every card is there once, so where it lies before and after a step says what has happened to it.
"""

from typing import NamedTuple

PLAYERS = (1, 2, 3)
HANDS = [f"hand[{p}]" for p in PLAYERS]
VIEWERS = {
    "deck": set(),
    "box": set(),
    "tray": {2, 3},
    "table": set(PLAYERS),
    "board": set(PLAYERS),
    **{f"{name}[{p}]": {p} for name in ("hand", "notes") for p in PLAYERS},
}
"""Cards lie in the first four and in the hands. The `board` and the `notes` get copies."""

_WAIT = "chance wait(tick: 1..1)"
_TABLE = """game "Generated"
players 3
type Card = shield | straw | stone
secret deck: pile of Card up to 3 = Card
secret hand[p: Player]: set of Card seen by p
secret tray: set of Card seen by {2, 3}
secret box: set of Card
secret notes[p: Player]: set of Card seen by p
state table: set of Card
state board: set of Card
state flag: bool = false
state blocks: 0..9 = 0
def same(c: Card) = c
def holds(p: Player, c: Card) = c in hand[p]
start round0
"""


class Round(NamedTuple):
    """One phase. Its step `act` handles a card, or else it may ask a player who holds the shield."""

    text: str
    mover: int = 0
    source: str | None = None
    watchers: frozenset = frozenset(PLAYERS)
    has_seen_by: bool = False
    waits_first: bool = False
    """Whether the card is still in its place while the step waits."""
    asks: int = 0
    """The player who is asked only when holding the shield, and whose declining changes nothing."""


class SecretGame(NamedTuple):
    rounds: list
    viewer: int
    secret: str

    @property
    def text(self):
        last = f"phase round{len(self.rounds)}:\n  move finish by 1: end with no winner\n"
        claim = f"never peeks: {self.viewer} sees {self.secret}\n"
        return _TABLE + "".join(each.text for each in self.rounds) + last + claim


def make_game(rng):
    first, second = rng.choices(PLAYERS, k=2)
    rounds = [_deal(0, first), _deal(1, second)][: rng.choice((1, 2, 2))]
    for _ in range(rng.choice((1, 2, 2))):
        make = rng.choice((_card, _card, _card, _question))
        rounds += [_flip(len(rounds))] * (rng.random() < 0.3)
        rounds.append(make(rng, len(rounds), rng.choice((first, first, second))))
    return SecretGame(rounds, rng.choice([p for p in PLAYERS if p != first]), f"hand[{first}]")


def _phase(number, head, body, more=""):
    lines = "".join(f"    {line}\n" for line in (*body, f"go round{number + 1}"))
    return f"phase round{number}:\n  {head}:\n{lines}  move skip by 3 otherwise: go round{number + 1}\n{more}"


def _deal(number, player):
    text = _phase(number, f"chance act(card from deck) seen by {player}", [f"hand[{player}] += card"])
    return Round(text, 0, "deck", frozenset({player}), True)


def _flip(number):
    return Round(_phase(number, "chance flip(up: bool)", ["flag = up"]))


def _card(rng, number, owner):
    source = rng.choice(("deck", f"hand[{owner}]", f"hand[{owner}]"))
    mover = 0 if source == "deck" else rng.choice((owner,) * 6 + (0, 0, owner % 3 + 1))
    is_named = source != "deck" and rng.random() < 0.3
    whens = [rng.choice((f"card in {source}", f"holds({owner}, card)"))] * is_named
    whens += rng.choice(([], [], [], ["flag"], ["not flag"]))
    watchers = rng.choice((None, None, *(rng.sample(PLAYERS, size) for size in (0, 1, 1, 2))))
    head = f"{'move' if mover else 'chance'} act({'card: Card' if is_named else f'card in {source}'})"
    head += f" by {mover}" * bool(mover) + f" when {' and '.join(whens)}" * bool(whens)
    if watchers is not None:
        head += f" seen by {set(watchers) or 'nobody'}"
    more = []

    def store(target):
        match rng.randrange(5):
            case 0:
                more.append(f"action stow{number}_{len(more)}(c: Card): {target} += c\n")
                return [f"do stow{number}_{len(more) - 1}(card)"]
            case 1:
                return [f"for c in [card]: {target} += c"]
            case 2:
                return [f"{target} = {target} + same(card)"]
            case 3 if target[-1] == "]":
                return [f"for q in Player if q == {target[-2]}: {target[:-2]}q] += card"]
        return [f"{target} += card"]

    def deed():
        if rng.random() < 0.25:
            return store(rng.choice(("board", *(f"notes[{p}]" for p in PLAYERS))))
        target = rng.choice([each for each in (*HANDS, "tray", "box", "table") if each != source])
        return [f"{source} -= card", *store(target)]

    body = deed()
    if rng.random() < 0.4:
        body = [f"if {rng.choice(('flag', 'not flag'))}:", *_indented(body), "else:", *_indented(deed())]
    elif source != "deck" and rng.random() < 0.2:
        body.insert(rng.randrange(len(body)), _WAIT)
    seen = frozenset(PLAYERS if watchers is None else watchers) | {mover} - {0}
    return Round(_phase(number, head, body, "".join(more)), mover, source, seen, watchers is not None, body[0] == _WAIT)


def _question(rng, number, player):
    holds = rng.choice((f"shield in hand[{player}]", f"holds({player}, shield)"))
    kind = rng.choice(("tell", "tell", "at a price", "of everyone"))
    declined = "blocks += 2" if kind == "at a price" else None
    when = f" when {holds}" * (kind == "of everyone")
    ways = [
        [f"choose by {player}:", f"  move block{when}: blocks += 1", f"  move suffer{f': {declined}' * bool(declined)}"]
    ]
    if kind != "of everyone":
        ways.append(
            [f"choose block(does: bool) by {player}", "if does: blocks += 1", *[f"else: {declined}"] * bool(declined)]
        )
    if not declined:
        race = rng.choice(("in order", "at random"))
        ways.append([f"choose by any p in [{player}] {race}:", f"  move block{when}: blocks += 1"])
    body = rng.choice(ways)
    body = body if kind == "of everyone" else [f"if {holds}:", *_indented(body)]
    mover = rng.choice(PLAYERS)
    return Round(_phase(number, f"move raid by {mover}", body), mover, asks=player if kind == "tell" else 0)


def _indented(lines):
    return [f"  {line}" for line in lines]

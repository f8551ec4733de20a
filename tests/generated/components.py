"""Random card games made of the verbs, each with a referee that moves the same cards by hand.

The referee follows the manual and shares no code with ruleproof. A pile is a dict of its known top, its shuffled
cards and its known bottom.
"""

import itertools
import random
from collections import Counter
from dataclasses import dataclass

PLACES = ["deck", "heap", "row", "top", "hand[1]", "hand[2]"]


class Impossible(Exception):
    pass


@dataclass
class CardGame:
    text: str
    moves: dict
    """For each move, what it does: a generator function of a `Table`, which yields the odds of each chance step."""
    box: list
    refills: bool


class Table:
    def __init__(self, game):
        self.deck = {"top": [], "shuffled": list(game.box), "bottom": []}
        self.lists = {name: [] for name in PLACES[1:]}
        self.refills, self.score = game.refills, 0

    def cards(self, place):
        return [card for part in self.deck.values() for card in part] if place == "deck" else self.lists[place]

    def take(self, place, card):
        for part in self.deck.values() if place == "deck" else [self.lists[place]]:
            if card in part:
                return part.remove(card)
        raise Impossible

    def give(self, place, cards, where="into"):
        if place != "deck":
            self.lists[place] = cards + self.lists[place] if where == "onto" else self.lists[place] + cards
            if len(self.lists[place]) > {"top": 1, "row": 3}.get(place, 99):
                raise Impossible
        elif where == "onto":
            self.deck["top"][:0] = cards
        elif where == "under":
            self.deck["bottom"] += cards
        else:
            self.deck = {"top": [], "shuffled": self.cards("deck") + cards, "bottom": []}

    def move(self, cards, source, target, where="into"):
        cards = list(cards)
        for card in cards:
            self.take(source, card)
        self.give(target, cards, where)

    def has_unseen(self, refills=True):
        if refills and self.refills and not (self.deck["shuffled"] or self.deck["bottom"]):
            self.deck["shuffled"], self.lists["heap"] = self.lists["heap"], []
        return bool(self.deck["shuffled"] or self.deck["bottom"])

    def draw(self, source, target, refills=True):
        """Gives the card, or None if there is none."""
        if source == "row":
            card = next(iter(self.lists["row"]), None)
        elif source != "deck":
            card = (yield Counter(self.lists[source])) if self.lists[source] else None
        elif self.deck["top"] or self.has_unseen(refills):
            card = yield Counter(self.deck["top"][:1] or self.deck["shuffled"] or self.deck["bottom"][:1])
        else:
            card = None
        if card is not None:
            self.move([card], source, target)
        return card

    def draw_several(self, source, targets, may_stop, refills=True):
        drawn = []
        for target in targets:
            if (card := (yield from self.draw(source, target, refills))) is None:
                if not may_stop:
                    raise Impossible
                break
            drawn.append(card)
        return drawn


def make_card_game(rng):
    counts = [rng.randint(1, 3) for _ in range(3)]
    box, refills = [card for card, n in enumerate(counts, 1) for _ in range(n)], rng.random() < 0.6
    writers = [_put_one, _put_all, _put_part, _shuffle, _draw, _draw, _deal, _fill, _look, _roll]
    verbs = {f"m{at}": [rng.choice(writers)(rng) for _ in range(rng.randint(1, 2))] for at in range(5)}
    listed = ", ".join(f"{n} of {card}" for card, n in enumerate(counts, 1))
    lines = [
        'game "Cards"\nplayers 2\ntype Card = 1..3\ncomponents Card:',
        f"  secret deck: pile = [{listed}]{' refilled from heap' * refills}",
        "  secret hand[p: Player]: bag seen by p\n  secret heap: bag\n  secret row: list up to 3\n  state top: Card?",
        "state score: 0..6 = 0\nstart turn\nphase turn:\n  move stop by 1: end with no winner",
    ]
    for name, own in verbs.items():
        lines += [f"  move {name} by 1:", *(f"    {line}" for text, _ in own for line in text.split("\n"))]

    def doing(own):
        def run(table):
            for _, deed in own:
                yield from deed(table) or ()

        return run

    return CardGame("\n".join(lines) + "\n", {name: doing(own) for name, own in verbs.items()}, box, refills)


def card_game(seed):
    return make_card_game(random.Random(seed))


def _target(rng, places=PLACES):
    target = rng.choice(places)
    return target, rng.choice(
        {"deck": ["onto", "under", "shuffle"], "row": ["onto", "under", "into"]}.get(target, ["into"])
    )


def _putting(things, source, target, where):
    source = f" from {source}" if source else ""
    return f"shuffle {things}{source} into {target}" if where == "shuffle" else f"put {things}{source} {where} {target}"


def _put_one(rng):
    card, source, (target, where) = rng.randint(1, 3), rng.choice(PLACES), _target(rng)
    guarded = rng.random() < 0.8

    def deed(table):
        if card in table.cards(source) or not guarded:
            table.move([card], source, target, where)

    test = f"if {card} {'==' if source == 'top' else 'in'} {source}: " * guarded
    return test + _putting(card, source, target, where), deed


def _put_all(rng):
    source = rng.choice(PLACES)
    target, where = _target(rng, PLACES if source == "top" else [p for p in PLACES if p != "top"])
    if source not in ("top", "row") and (target == "row" or where in ("onto", "under")):
        target, where = "deck", "shuffle"

    def deed(table):
        if source != "top" or table.cards(source):
            table.move(table.cards(source), source, target, where)

    return _putting(source, None, target, where), deed


def _put_part(rng):
    source, (low, high) = rng.choice(["heap", "hand[1]"]), rng.choice([(0, 1), (0, 2), (0, 9)])

    def deed(table):
        cards = sorted(table.cards(source))
        part = yield dict.fromkeys((p for n in range(low, high + 1) for p in itertools.combinations(cards, n)), None)
        table.move(part, source, "hand[2]")

    return f"choose part in {'any' if high == 9 else f'{low}..{high}'} of {source} by 1\nput part into hand[2]", deed


def _shuffle(_):
    return "shuffle deck", lambda table: table.give("deck", [])


def _draw(rng):
    source = rng.choice(["deck", "deck", "deck", "row", "hand[2]"])
    target = rng.choice([place for place in ("heap", "row", "top", "hand[1]") if place != source])
    number, may_stop = rng.choice([1, 1, 2, 3, "all", "score"]), rng.random() < 0.7
    head = f"draw {number}{' or fewer' * (may_stop and number != 'all')}"
    head += f" from {source}" * (source != "deck" or rng.random() < 0.5) + f" to {target}"
    is_maybe = number == 1 and may_stop
    total = "(if got == none then 0 else got + 0)" if is_maybe else "got" if number == 1 else "sum(got)"

    def deed(table):
        times = {"all": 99, "score": table.score}.get(number, number)
        drawn = yield from table.draw_several(source, [target] * times, may_stop or number == "all", number != "all")
        table.score = sum(drawn) % 7

    return f"{head} as got\nscore = {total} % 7", deed


def _deal(rng):
    number, may_stop, order = rng.choice([1, 2, "all"]), rng.random() < 0.7, rng.choice([None, [2, 1], [2]])
    hands = [f"hand[{seat}]" for seat in order or (1, 2)] * (99 if number == "all" else number)
    text = f"deal {number}{' or fewer' * (may_stop and number != 'all')} to each hand" + f" in {order}" * bool(order)
    return text, lambda table: table.draw_several("deck", hands, may_stop or number == "all", number != "all")


def _fill(rng):
    may_stop = rng.random() < 0.7
    text, sizes = rng.choice(
        [("row", {"row": 3}), ("top", {"top": 1}), ("each hand up to 2", {"hand[1]": 2, "hand[2]": 2})]
    )

    def deed(table):
        targets = [place for place, size in sizes.items() for _ in range(size - len(table.cards(place)))]
        return table.draw_several("deck", targets, may_stop)

    return f"fill {text}{' as far as possible' * may_stop}", deed


def _look(rng):
    number, may_stop, (target, where) = rng.randint(1, 3), rng.random() < 0.7, _target(rng, ["deck", "hand[1]"])

    def deed(table):
        while len(table.deck["top"]) < number:
            if not table.has_unseen():
                if not may_stop:
                    raise Impossible
                break
            part = table.deck["shuffled"] or table.deck["bottom"]
            card = yield Counter(table.deck["shuffled"] or part[:1])
            part.remove(card)
            table.deck["top"].append(card)
        if seen := table.deck["top"][:number]:
            table.move([seen[-1]], "deck", target, where)

    looking = f"look at {number}{' or fewer' * may_stop} as seen seen by 1"
    return f"{looking}\nif size(seen) > 0: {_putting('seen[size(seen)]', None, target, where)}", deed


def _roll(rng):
    faces, number = rng.choice([[1, 2, 3], [0, 0, 1], [1, 1, 2, 2, 5]]), rng.choice([None, 2, 3, "score / 2"])

    def deed(table):
        if number is None:
            table.score = yield Counter(faces)
        else:
            throws = itertools.product(faces, repeat=table.score // 2 if number == "score / 2" else number)
            table.score = sum((yield Counter(tuple(sorted(throw)) for throw in throws))) % 7

    if number is None:
        return f"roll {faces} as pips\nscore = pips", deed
    return f"roll {number} of {faces} as dice\nscore = sum(dice) % 7", deed

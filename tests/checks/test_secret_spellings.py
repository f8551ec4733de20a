"""However a designer writes that a secret is given away, it is not proved safe. And innocent rules raise no alarm."""

import pytest

import verifier
from tests.support import one_in, small

PLAIN = """
type Card = shield | straw | stone
turns of player
secret deck: pile of Card up to 3 = Card
secret hand[p: Player]: bag of Card up to 3 seen by p
secret held[p: Player]: Card? seen by p
secret tray: bag of Card up to 3 seen by {2, 3}
secret box: bag of Card up to 3
secret row: list of Card up to 2 = [stone, straw]
secret spy: Player = 1
state table: bag of Card up to 4
state marked[c: Card]: bool = false
state asked: set of Player
state hurt: bool = false
state tired: bool = false
start main
phase main:
  chance deal(card from deck) seen by 1:
    hand[1] += card
    go act
phase last:
  move finish by 3: end with no winner
"""
PIECES = """
type Card = shield | straw | stone
turns of player
components Card:
  secret deck: pile = Card
  secret hand[p: Player]: bag seen by p
  secret held[p: Player]: Card? seen by p
  secret tray: set of Card seen by {2, 3}
  secret box: Card?
  state table: bag
state hurt: bool = false
start main
phase main:
  rule begin:
    draw to hand[1]
    go act
phase last:
  move finish by 3: end with no winner
"""


def act(head, *body, then="", table=PLAIN):
    """A game in which player 1 is dealt a card, and then this step is taken."""
    lines = "".join(f"    {line}\n" for line in body)
    leaves = any(line.strip().startswith("go ") for line in body)
    return f"{table}phase act:\n  {head}:\n{lines}{'' if leaves else '    go last'}\n{then}"


def each(steps, then="last"):
    return f"{PLAIN}phase act then {then}:\n{steps}"


WAIT = "choose nod(really: bool) by 3"
GIVE, TAKE = "move give(card in hand[1]) by 1", "hand[1] -= card"

FLAGS = """secret left[c: Card]: bool = true
secret has[p: Player, c: Card]: bool = false seen by p
secret stock[c: Card]: 0..1 = 1
secret owns[p: Player, c: Card]: 0..1 = 0 seen by p
"""
DEAL_A_FLAG = ("left[c] = false", "has[1, c] = true")
HIDDEN_FLAGS = f"{FLAGS}never x(c: Card): 2 sees has[1, c]"

MOVED = {
    "one of two ways is face up": (
        "failed",
        act("chance draw(card from deck)", "if card == stone: table += card", "else: hand[2] += card"),
    ),
    "the only hidden way is never taken": (
        "proved",
        act("chance draw(card from deck)", "if hurt: hand[2] += card", "else: table += card"),
    ),
    "one of two ways is face down": ("failed", act(GIVE, TAKE, "if hurt: table += card", "else: box += card")),
    "also face up": ("proved", act(GIVE, TAKE, "hand[2] += card", "if not hurt: table += card")),
    "from one of two hands": (
        "failed",
        act("move give(card in (if hurt then hand[3] else hand[1])) by 1", TAKE, "hand[2] += card"),
    ),
    "taken in one of two branches": (
        "failed",
        act(GIVE, "if hurt: hand[3] -= card", f"else: {TAKE}", "hand[2] += card"),
    ),
    "seen by the owner of a hand that it is not from": (
        "failed",
        act(f"{GIVE} seen by 3", "if hurt: hand[3] -= card", f"else: {TAKE}", "hand[2] += card"),
    ),
    "named in a when": (
        "failed",
        act(
            "move give(card: Card) by 1 when card in hand[1]",
            "hand[1] = [c for c in hand[1] if c != card]",
            "held[2] = card",
        ),
    ),
    "one of a part": (
        "failed",
        act("move give(part in 1 of hand[1], card in part) by 1", "hand[1] -= part", "held[2] = card"),
    ),
    "sorted into secrets": (
        "failed",
        act(GIVE, TAKE, "if card == stone: tray += card", "else: held[2] = card"),
    ),
    "after the turn has passed": (
        "failed",
        act("move give(card in hand[player])", "hand[player] -= card", "pass the turn", "hand[player] += card"),
    ),
    "after the turn has passed, hidden": (
        "not failed",
        act(
            "move give(card in hand[player]) seen by next_player(player)",
            "hand[player] -= card",
            "pass the turn",
            "hand[player] += card",
        ),
    ),
    "at the same time": (
        "failed",
        each("  move give(card in hand[p]) by each p:\n    hand[p] -= card\n    held[left_of(p)] = card"),
    ),
    "at the same time, hidden": (
        "proved",
        each("  move give(card in hand[p]) by each p seen by p:\n    hand[p] -= card\n    held[left_of(p)] = card"),
    ),
    "between flags": ("failed", act("chance draw(c: Card) when left[c]", *DEAL_A_FLAG, then=FLAGS)),
    "between flags, hidden": ("proved", act("chance draw(c: Card) seen by 1 when left[c]", *DEAL_A_FLAG, then=FLAGS)),
    "from a deck to flags": ("failed", act("chance draw(c from deck)", "has[1, c] = true", then=FLAGS)),
    "between counts": (
        "failed",
        act("chance draw(c: Card) when stock[c] > 0", "stock[c] -= 1", "owns[1, c] += 1", then=FLAGS),
    ),
    "a flag that is only asked for": (
        "proved",
        act("move guess(c: Card) by 2", "if left[c]: hurt = true", "left[c] = false", then=FLAGS),
    ),
    "put into a hand": ("failed", act(GIVE, "put card into hand[2]", table=PIECES)),
    "put into a set": ("failed", act("chance draw(card in deck)", "put card into tray", table=PIECES)),
    "put into a set by a player": ("proved", act(GIVE, "put card into tray", table=PIECES)),
    "put into a place for one": ("failed", act(GIVE, "put card into held[2]", table=PIECES)),
    "put on from a place for one": (
        "failed",
        act(
            "move store by 1",
            "put the(hand[1]) from hand[1] into held[1]",
            "choose give(card: Card) by 1 when card == held[1]",
            "put card from held[1] into hand[2]",
            table=PIECES,
        ),
    ),
    "put back": ("proved", act(GIVE, "put card onto deck", table=PIECES)),
    "drawn": ("proved", act("move take by 2", "draw to hand[2]", table=PIECES)),
    "drawn and kept in mind": (
        "proved",
        act("move take by 2", "draw to hand[2] as drawn", WAIT, "put drawn into table", table=PIECES),
    ),
    "looked at": ("proved", act("move take by 2", "look at 1 as cards seen by 2", WAIT, table=PIECES)),
    "chosen in a procedure": (
        "failed",
        act("move ask by 2", "choose card in hand[1] by 1", TAKE, "hand[2] += card"),
    ),
    "with a wait before it is passed": ("failed", act(GIVE, WAIT, TAKE, "hand[2] += card")),
    "with a wait on the way": ("failed", act(GIVE, TAKE, "choose to in others(1) by 1", "hand[2] += card")),
    "to a player who is chosen later": (
        "not proved",
        act(GIVE, TAKE, "choose to in others(1) by 1", "hand[to] += card"),
    ),
    "with a wait, seen by a third": ("failed", act(f"{GIVE} seen by 3", TAKE, WAIT, "hand[2] += card")),
    "with a wait, hidden": ("proved", act(f"{GIVE} seen by 2", TAKE, WAIT, "hand[2] += card")),
    "dealt with a wait, hidden": ("proved", act("chance draw(card from deck) seen by 2", WAIT, "hand[2] += card")),
    "played after a wait": ("proved", act(GIVE, TAKE, WAIT, "hurt = card == stone", "box += card")),
    "in an event": (
        "not proved",
        act(
            "chance draw(card from deck)",
            "do gain(2, card)",
            then="event gain(p: Player, c: Card):\n  hand[p] += c\nrule toll before gain:\n  " + WAIT,
        ),
    ),
    "as a reaction in order": (
        "failed",
        act("move ask by 2", "choose by any p in [1] in order:", "  move give(card in hand[p]):",
            "    hand[p] -= card", "    hand[2] += card"),
    ),
    "as a reaction of all at once": (
        "not proved",
        act("move ask by 2", "choose by any p in [1] at random:", "  move give(card in hand[p]):",
            "    hand[p] -= card", "    hand[2] += card"),
    ),
    "as a hidden reaction of all at once": (
        "proved",
        act("move ask by 2", "choose by any p in [1] at random:", "  move give(card in hand[p]) seen by p:",
            "    hand[p] -= card", "    hand[2] += card"),
    ),
}  # fmt: skip

RAID, HOLDS = "move raid by 2", "shield in hand[1]"
ASKED = {
    "under an if": (
        "failed",
        act(RAID, f"if {HOLDS}:", "  choose by 1:", "    move block: tired = true", "    move suffer: hurt = false"),
    ),
    "yes or no": ("failed", act(RAID, f"if {HOLDS}:", "  choose block(does: bool) by 1", "  if does: tired = true")),
    "yes or no, of everyone": (
        "proved",
        act(RAID, f"choose block(does: bool) by 1 when not does or {HOLDS}", "if does: tired = true"),
    ),
    "in words": (
        "failed",
        act(RAID, f"if {HOLDS}:", "  choose answer: Answer by 1", "  if answer == yes: tired = true",
            then="type Answer = yes | no"),
    ),
    "no cards or one": (
        "failed",
        act(RAID, f"if {HOLDS}:", "  choose block(cards in 0..1 of hand[1]) by 1", "  put cards into table",
            table=PIECES),
    ),
    "a card or none": (
        "failed",
        act(RAID, f"if {HOLDS}:", "  choose block(card: Card?) by 1 when card in {none, shield}",
            "  if card != none: tired = true"),
    ),
    "any number of cards": (
        "failed",
        act(RAID, f"if {HOLDS}:", "  choose block(cards in any of hand[1]) by 1", "  hand[1] -= cards",
            "  table += cards"),
    ),
    "a reaction of those who can": (
        "failed",
        act(RAID, "choose by any p in others(2) in order if shield in hand[p]:", "  move block: tired = true"),
    ),
    "a reaction of all at once who can": (
        "failed",
        act(RAID, "choose by any p in others(2) at random if shield in hand[p]:", "  move block: tired = true"),
    ),
    "a reaction of everyone": (
        "proved",
        act(RAID, "choose by any p in others(2) in order:", "  move block when shield in hand[p]: tired = true"),
    ),
    "a loop over those who can": (
        "failed",
        act(RAID, "for p in others(2) in order if shield in hand[p]:", "  choose by p:",
            "    move block: tired = true", "    move suffer: hurt = false"),
    ),
    "at the same time": (
        "failed",
        each("  move block by each p when shield in hand[p]: asked += p\n"
             "  move suffer by each p when shield in hand[p]: held[p] = none"),
    ),
    "at the same time, of everyone": (
        "proved",
        each("  move block by each p when shield in hand[p]: asked += p\n  move suffer by each p: held[p] = none"),
    ),
    "noted in a state": (
        "failed",
        act(RAID, "asked = {p for p in Player if shield in hand[p]}", "go react",
            then="phase react:\n  move suffer by 1 when 1 in asked: asked -= 1\n  rule on otherwise: go last"),
    ),
    "as the argument of a phase": (
        "failed",
        act(RAID, f"go react({HOLDS})",
            then="phase react(can: bool):\n  move suffer by 1 when can: go last\n  rule on otherwise: go last"),
    ),
    "as the argument after then": (
        "failed",
        each("  move nod by each p: held[p] = none\n"
             "phase react(can: bool):\n  move suffer by 1 when can: go last\n  rule on otherwise: go last",
             then=f"react({HOLDS})"),
    ),
    "by a rule for an event": (
        "failed",
        act(RAID, "do attack", then=f"event attack:\n  hurt = true\nrule guard before attack when {HOLDS}:\n"
            "  choose by 1:\n    move block: tired = true\n    move suffer: held[1] = none"),
    ),
    "by a procedure after and": (
        "failed",
        act(RAID, f"if not ({HOLDS} and blocks): hurt = true", then="procedure blocks returns bool:\n"
            "  choose by 1:\n    move block: return true\n    move suffer: return false"),
    ),
    "of the members of a secret team": (
        "failed",
        act(RAID, "for p in members(armed) in order:", "  choose by p:", "    move block: tired = true",
            "    move suffer: hurt = false",
            then="teams Side = armed | bare by side\ndef side(p: Player) = if shield in hand[p] then armed else bare"),
    ),
}  # fmt: skip

LOOK = "phase look(c: Card):\n  move nod by 3: go last\n"
SHOW, HIDDEN = "move show by 1", "move point(card in hand[1]) by 1 seen by 1"
SHOWN = {
    "named in a when": ("failed", act("move point(card: Card) by 1 when card in hand[1]", "hurt = true")),
    "named in a def": (
        "failed",
        act("move point(card: Card) by 1 when has(1, card)", "hurt = true",
            then="def has(p: Player, c: Card) = not hurt and c in hand[p]"),
    ),
    "named in a when, and played": (
        "proved",
        act("move play(card: Card) by 1 when card in hand[1]", TAKE, "table += card"),
    ),
    "taken out only sometimes": ("failed", act(GIVE, f"if hurt: {TAKE}")),
    "taken out in either branch": ("proved", act(GIVE, f"if hurt: {TAKE}", f"else: {TAKE}", "table += card")),
    "taken out of another hand": ("failed", act(GIVE, "hand[3] += card", "hand[3] -= card")),
    "copied, and taken out only sometimes": (
        "failed",
        act(SHOW, "for c in hand[1] in order:", "  table += c", "  if hurt: hand[1] -= c"),
    ),
    "picked out by the player": ("failed", act("move steal(card in hand[1]) by 2", TAKE, "hand[2] += card")),
    "stolen blindly": ("proved", act("chance steal(card from hand[1]) seen by {1, 2}", "hand[2] += card")),
    "one of a part": (
        "failed",
        act("move point(part in 1 of hand[1], card in part) by 1 seen by 1", "table += card"),
    ),
    "each to their own": ("not failed", act(SHOW, "for p in Player: held[p] = max(hand[p] + shield)")),
    "each to the left": ("failed", act(SHOW, "for p in Player: held[left_of(p)] = max(hand[p] + shield)")),
    "overwritten first": ("failed", act(SHOW, "hand[1] = [stone]", "table += hand[1]")),
    "taken out and put back": (
        "failed",
        act(SHOW, "let cards = hand[1]", "reset hand[1]", "table += cards", "hand[1] += cards"),
    ),
    "shown, and sorted out": (
        "not proved",
        act(SHOW, "table += hand[1]", "hand[1] = [c for c in hand[1] if c != stone]"),
    ),
    "shown, and kept by another spelling": (
        "not proved",
        act(SHOW, "table += hand[1]", "hand[1] = [c for c in Card if copies(c, hand[1]) == 1]"),
    ),
    "named with any": ("failed", act("move point(card: Card) by 1 when any(c == card for c in hand[1])")),
    "perhaps a bluff": ("proved", act("move claim(card: Card) by 1 when card in hand[1] or not hurt")),
    "the next that is in it": ("not proved", act(SHOW, "table += next(c after stone if c in hand[1])")),
    "played from one of two places": (
        "proved",
        act("move play(card in hand[1] + row) by 1", f"if card in hand[1]: {TAKE}", "table += card"),
    ),
    "as an index": ("failed", act(HIDDEN, "marked[card] = true")),
    "as an index in a loop": ("failed", act(SHOW, "for c in hand[1] in order: marked[c] = true")),
    "to the same words in an action": (
        "failed",
        act(SHOW, "let p = 1", "do give(2, hand[p])",
            then="action give(p: Player, cards: bag of Card up to 3): hand[p] += cards"),
    ),
    "to the same words after the turn has passed": (
        "not proved",
        act("move show", "let cards = hand[player]", "pass the turn", "hand[player] += cards"),
    ),
    "from another hand after the turn has passed": (
        "not failed",
        act("move show", "pass the turn", "table += hand[player]"),
    ),
    "under a condition that the step makes false": (
        "not failed",
        act(SHOW, "hurt = true", "if not hurt: table += hand[1]"),
    ),
    "by go": ("failed", act(SHOW, "go look(the(hand[1]))", then=LOOK)),
    "by go then": ("failed", act(SHOW, "go back then look(max(hand[1]))",
                                 then=f"{LOOK}phase back:\n  move nod by 3: resume")),
    "by the then of a phase": ("failed", each(f"  move nod by each p: held[p] = none\n{LOOK}", "look(the(hand[1]))")),
    "sorted": ("failed", act(SHOW, "table += sorted(hand[1])[1]")),
    "the median": ("failed", act(SHOW, "table += median(hand[1])")),
    "preferring": ("failed", act(SHOW, "table += preferring(hand[1], {stone})")),
    "in common": ("failed", act(SHOW, "table += common(Card, hand[1])")),
    "those that are in it": ("failed", act(SHOW, "table += {c for c in Card if c in hand[1]}")),
    "a loop over those that are in it": ("failed", act(SHOW, "for c in Card if c in hand[1]: table += c")),
    "under an if that asks for it": (
        "failed",
        act(SHOW, "for c in Card in order:", "  if c in hand[1]: table += c"),
    ),
    "a changing let": ("failed", act(SHOW, "let c: Card = stone", "c = the(hand[1])", "table += c")),
    "from the argument of a phase": (
        "failed",
        act("chance draw(card from deck)", "go give(card)",
            then="phase give(c: Card):\n  rule hand_over:\n    hand[1] += c\n    go last"),
    ),
    "dealt openly before a wait": ("failed", act("chance draw(card from deck)", WAIT, "hand[1] += card")),
    "dealt in sight before a wait": (
        "failed",
        act("chance draw(card from deck) seen by {1, 2}", WAIT, "hand[1] += card"),
    ),
    "dealt out of sight before a wait": (
        "proved",
        act("chance draw(card from deck) seen by 1", WAIT, "hand[1] += card"),
    ),
    "dealt from a list, and shown": (
        "failed",
        act(SHOW, "let c = row[1]", "row -= c", "hand[1] += c", "table += c"),
    ),
    "dealt from a list": ("proved", act(SHOW, "let c = row[1]", "row -= c", "hand[1] += c")),
    "kept in mind over a wait": ("not proved", act(SHOW, "let c = the(hand[1])", WAIT, "table += c")),
    "played with put": ("proved", act(GIVE, "put card into table", table=PIECES)),
    "all laid down with put": ("proved", act(SHOW, "put hand[1] into table", table=PIECES)),
    "all laid down": ("proved", act(SHOW, "table += hand[1]", "reset hand[1]")),
    "another hand laid down": ("failed", act(SHOW, "table += hand[1]", "reset hand[3]")),
    "drawn with a verb": ("proved", act(SHOW, "draw to hand[1]", table=PIECES)),
    "added to": ("proved", act(SHOW, "hand[1] = hand[1] + stone")),
}  # fmt: skip

OTHER_CLAIMS = {
    "a flag that is set in the open": ("failed", act("move pick(c: Card) by 1", "has[1, c] = true", then=HIDDEN_FLAGS)),
    "a flag that is set out of sight": (
        "proved",
        act("move pick(c: Card) by 1 seen by 1", "has[1, c] = true", then=HIDDEN_FLAGS),
    ),
    "a flag that is named and stays": (
        "failed",
        act("rule give", "has[1, stone] = true", "choose point(c: Card) by 1 when has[1, c]", then=HIDDEN_FLAGS),
    ),
    "a flag that is played": (
        "proved",
        act("rule give", "has[1, stone] = true", "choose play(c: Card) by 1 when has[1, c]", "has[1, c] = false",
            "table += c", then=HIDDEN_FLAGS),
    ),
    "moving as the secret player": ("failed", act("move strike by spy", "hurt = true", then="never x: 2 sees spy")),
    "looking at the deck": (
        "failed",
        act("move peek by 2", "look at 1 as cards seen by 2", table=PIECES, then="never x: 2 sees deck"),
    ),
    "while a step of the phase waits": (
        "failed",
        act("move peek by 2", "look at 1 as cards seen by 2", table=PIECES, then="never x in act: 2 sees deck"),
    ),
    "in another phase": (
        "proved",
        act("move peek by 2", "look at 1 as cards seen by 2", table=PIECES, then="never x in last: 2 sees deck"),
    ),
    "playing from a place for one": (
        "proved",
        act("move store by 1", "put the(hand[1]) from hand[1] into held[1]", WAIT, "put held[1] into table",
            table=PIECES, then="never x: 2 sees held[1]"),
    ),
}  # fmt: skip

CLAIM = "\nnever x: 2 sees hand[1]"
CASES = [
    *((f"moved: {name}", "leak", *case) for name, case in MOVED.items()),
    *((f"asked: {name}", "leak", *case) for name, case in ASKED.items()),
    *((f"shown: {n}", "never", said, text + CLAIM) for n, (said, text) in SHOWN.items()),
    *((f"shown: {name}", "never", *case) for name, case in OTHER_CLAIMS.items()),
]
ALLOWED = {"not proved": {"failed", "undecided"}, "not failed": {"proved", "undecided"}}


def verdict(folder, check, text, engine):
    results = verifier.check(small(folder, text), engine=engine).results
    said = {each.verdict.value for each in results if each.check == check}
    return "failed" if "failed" in said else said.pop()


@pytest.mark.parametrize(
    ("check", "expected", "text"), one_in(3, [pytest.param(*case, id=name) for name, *case in CASES])
)
def test_search(tmp_path, check, expected, text):
    assert verdict(tmp_path, check, text, "search") in ALLOWED.get(expected, {expected})


@pytest.mark.slow
@pytest.mark.parametrize(("check", "expected", "text"), [pytest.param(*case, id=name) for name, *case in CASES])
def test_z3(tmp_path, check, expected, text):
    assert verdict(tmp_path, check, text, "z3") in {"undecided", *ALLOWED.get(expected, {expected})}

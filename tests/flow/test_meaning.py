"""What bodies that wait, events, reactions, turns, teams and scoring mean. The answers are worked out by hand."""

import random
import textwrap

import pytest

import verifier
from tests.explore import agreement
from tests.smt import test_agreement as formulas
from tests.support import write

COINS = "state coins[p: Player]: 0..9 = 0\nstate pot: 0..20 = 0\n"
GAIN = "event gain(p: Player):\n  coins[p] += 1\n"
ROLES = """
secret hand[p: Player]: 0..2 = 0 seen by p
start:
  chance deal(n: 1..2) seen by 2
  hand[2] = n
  go main
"""
HELPERS = """
procedure is_low returns bool:
  return hand[2] < 2
procedure is_high returns bool:
  if hand[2] == 2:
    return true
  return false
procedure echo(answer: bool) returns bool:
  return answer
procedure is_high_by_echo returns bool:
  if hand[2] == 2:
    return echo(true)
  return echo(false)
procedure first_rich returns 0..3:
  for p in 2..3 in order:
    if hand[p] == (if p == 2 then 2 else 0):
      return p
  return 0
procedure is_empty returns bool:
  return pot == 0
"""
# Each makes `high` say whether the secret is 2.
TELLING = {
    "a change under an `if`": ["let high: bool = false", "if hand[2] == 2:", "  high = true"],
    "a change that is left out": ["let high: bool = true", "if hand[2] == 1:", "  high = false"],
    "a loop": ["let n: 0..2 = 0", "while n < hand[2]:", "  n += 1", "let high = n == 2"],
    "an `if` in a loop": ["let high: bool = false", "for n in 2..3 in order:", "  if hand[2] == n:", "    high = true"],
    "a loop with a condition": [
        "let n: 0..3 = 0",
        "for p in Player in order if p == 2 and hand[p] == 2:",
        "  n += 1",
        "let high = n > 0",
    ],
    "the size of what is picked": ["let rich = {n for n in 1..2 if n <= hand[2]}", "let high = size(rich) == 2"],
    "the size of what is added to": [
        "let rich: set of Player = {}",
        "if hand[2] == 2:",
        "  rich += 2",
        "let high = size(rich) == 1",
    ],
    "the size of a set": ["let both = {hand[2], 1}", "let high = size(both) == 2"],
    "a rule under a `choose`": [
        "let high: bool = false",
        "choose:",
        "  rule rise when hand[2] == 2: high = true",
        "else:",
        "  pot = 0",
    ],
    "a rule that another leaves": [
        "let high: bool = false",
        "choose:",
        "  rule stay when hand[2] == 1",
        "  rule rise: high = true",
        "  stay overrides rise",
    ],
    "a rule with a hidden argument": [
        "let high: bool = false",
        "choose:",
        "  rule rise(k: 2..2) when hand[2] == k seen by 2: high = true",
        "  rule stay otherwise",
    ],
    "a change before a rule": [
        "let high: bool = false",
        "if hand[2] == 2:",
        "  high = true",
        "  choose:",
        "    rule nod: pot = 0",
    ],
    "a change after a rule": [
        "let high: bool = false",
        "if hand[2] == 2:",
        "  choose:",
        "    rule nod: pot = 0",
        "  high = true",
    ],
    "a `return` by way of another procedure": ["let high = is_high_by_echo"],
    "a `return` under an `if`": ["let high = is_high"],
    "a procedure under `not`": ["let high = not is_low"],
    "a procedure under `and`": ["let high = hand[2] == 2 and is_empty"],
    "a procedure under `or`": ["let high = (hand[2] == 2 and is_empty) or not is_empty"],
}
NUMBERS_OF_DICE = {
    "a drawn card": ["draw to shown as n", "roll n of 1..2 as dice"],
    "a face beside a blank": ["roll [2, 3, none] as n", "roll (if n == none then 0 else n) of 1..2 as dice"],
    "what a procedure returns": ["let n = how_many", "roll n of 1..2 as dice"],
}


def once_then_end(*lines, start="start main"):
    """A game of one move."""
    body = "".join(f"    {line}\n" for line in (*lines, "end with no winner"))
    return f"{start}\nphase main:\n  move act by 1:\n{body}"


def example(*lines):
    return 'example "It":\n' + "".join(f"  {line}\n" for line in lines)


# For each game, every result that is not `proved`, with its shortest play.
GAMES = {
    "names outlive a wait": (
        once_then_end(
            "let before = pot + 2", "choose n: 1..3 by 2", "chance die(pips: 1..2)", "pot = before + n * pips"
        )
        + example(
            "play act",
            "allowed n(3) by 2",
            "play n(3)",
            "allowed die(2) with chance 1 in 2",
            "play die(2)",
            "expect pot == 8",
        ),
    ),
    "nothing to choose is a gap": (
        once_then_end("choose n: 1..3 by 2 when n < pot"),
        "failed gap after act",
        "failed unused",
    ),
    "else fills that gap": (
        once_then_end("choose by 2:", "  move take when pot > 0", "else:", "  pot = 5")
        + 'accept unused in main.take because "The pot is empty."\n'
        + example("play act", "expect pot == 5 and game_over"),
        "accepted unused",
    ),
    "nothing else happens while a body waits": (
        once_then_end("pot = 1", "choose n: 1..2 by 1", "pot = 0") + "rule spill when pot == 1: end with winner 2\n",
        "failed unused",
    ),
    "two steps of one name are told apart": (
        once_then_end("choose n: 1..2 by 1", "if pot > 0:", "  choose n: 1..2 by 1"),
        "failed unused",
    ),
    "the steps of a procedure that nothing does are unused": (
        once_then_end() + "procedure idle:\n  choose n: 1..2 by 1\n",
        "failed unused",
    ),
    "a loop that never waits is endless": (
        once_then_end("while pot == 0:", "  coins[1] = 1"),
        "failed endless after act",
    ),
    "a procedure can end the game for its caller": (
        once_then_end("do finish", "pot = 1")
        + "procedure finish:\n  choose quits: bool by 1\n  if quits: end with winner 1\n"
        + example("play act, quits(true)", "expect pot == 0 and winners == {1}"),
    ),
    "each depth has its own names": (
        once_then_end("do nest(1)")
        + "procedure nest(n: 1..3) up to 3 deep:\n  choose m: 1..2 by 1\n  if n < 3: do nest(n + 1)\n  pot += n * m\n"
        + example("play act, m(2), m(1), m(2)", "expect pot == 10"),
    ),
    "too deep is impossible": (
        once_then_end("do nest") + "procedure nest up to 2 deep:\n  choose more: bool by 1\n  if more: do nest\n",
        "failed impossible after act, more(true), more(true)",
    ),
    "doing itself last is a loop": (
        once_then_end("do ask")
        + "procedure ask:\n  choose more: bool by 1\n  if more: do ask\n"
        + example("play act, more(true), more(true), more(true), more(false)", "expect game_over"),
    ),
    "and stops at the first no": (
        once_then_end("if agrees(2) and agrees(3):", "  pot = 1")
        + "procedure agrees(p: Player) returns bool:\n  choose yes: bool by p\n  return yes\n"
        + example("play act, yes(false)", "expect game_over and pot == 0")
        + example("play act, yes(true)", "allowed yes(true) by 3", "play yes(true)", "expect pot == 1"),
    ),
    "waiting keeps the way back": (
        "start main\nphase main:\n  move act by 1: go side then last\n"
        "phase side:\n  move ask by 1:\n    choose n: 1..2 by 2\n    if n == 2: resume\n"
        "phase last:\n  rule stop: end with no winner\n"
        + example("play act, ask, n(1), ask, n(2)", "expect game_over"),
    ),
    "waiting keeps what has happened once": (
        "start main\nphase main:\n  move buy(n: 1..2) by 1 once:\n    chance lucky: bool\n"
        "  move again by 1: go main\n  move stop by 1: end with no winner\n"
        + example("play buy(1), lucky(true)", "illegal buy(1)", "allowed buy(2)", "play again", "allowed buy(1)"),
    ),
    # ---- Reactions
    "everyone is asked": (
        ROLES
        + once_then_end("choose by any p in others(1) in order:", "  move block when hand[p] == 2", start="")
        + example("play deal(1), act", "allowed pass by 2", "illegal block", "play pass", "allowed pass by 3"),
    ),
    "a race that is not settled is contested": (
        once_then_end("choose by any p in others(1):", "  move grab:", "    coins[p] += 1"),
        "failed contested after act, grab, grab",
    ),
    "a race can go by chance": (
        once_then_end("choose by any p in Player at random:", "  move grab(n: 1..2):", "    coins[p] += n")
        + example(
            "play act, grab(1), pass, grab(2)",
            "allowed first(3) with chance 1 in 2",
            "play first(3)",
            "expect coins[3] == 2 and coins[1] == 0",
        ),
    ),
    # ---- Secrets
    "a hidden choice stays hidden while it is kept": (
        once_then_end("choose n: 1..2 by 1 seen by 1", "choose m: 1..2 by 2 when m <= n"),
        "failed leak after act, n(2)",
    ),
    "its own player may use it": (once_then_end("choose n: 1..2 by 1 seen by 1", "choose m: 1..2 by 1 when m <= n"),),
    "a name for a secret is as hidden as the secret": (
        ROLES + once_then_end("let most = hand[2] + 1", "choose m: 1..3 by 3 when m <= most", start=""),
        "failed leak after deal(2), act",
    ),
    "and no more hidden than that": (
        ROLES + once_then_end("let most = hand[2] + 1", "choose m: 1..3 by 2 when m <= most", start=""),
    ),
    "a secret passed to a procedure stays one": (
        ROLES
        + once_then_end("do guess(hand[2])", start="")
        + "procedure guess(most: 0..2):\n  choose m: 1..2 by 3 when m <= most\n",
        "failed leak after deal(2), act",
    ),
    **{
        f"{how} tells of a secret to player {asked}": (
            ROLES + once_then_end(*lines, f"choose m: 1..2 by {asked} when m == 1 or high", start="") + HELPERS,
            *["failed leak after deal(2), act"] * (asked == 3),
        )
        for how, lines in TELLING.items()
        for asked in (2, 3)
    },
    **{
        f"whether the {rule} has happened is hidden from player {asked}{ordered}": (
            ROLES
            + once_then_end("do ring", start="")
            + f"event ring{ordered}: pot = 0\n{rule}: hand[1] = 0\nnote precedes ask\n"
            + f"rule ask after ring:\n  choose m: 1..2 by {asked} when m == 1 or hand[2] == 2\n",
            *["failed leak after deal(2), act"] * (asked == 3),
        )
        for rule in (
            "rule note after ring when hand[2] == 2",
            "rule note(k in 2..hand[2]) after ring",
        )
        for ordered in ("", " ordered by 1")
        for asked in (2, 3)
    },
    "a rule that sets a move aside tells of a secret": (
        ROLES
        + once_then_end(
            "let high: bool = false",
            "for n in 0..1:",
            "  choose:",
            "    move nod by 1",
            "    rule rise when n == 0 and hand[2] == 2: high = true",
            "    rule stay when n == 0 and hand[2] == 1",
            "choose m: 1..2 by 3 when m == 1 or high",
            start="",
        ),
        "failed leak after deal(2), act, nod",
    ),
    **{
        f"rules below one that a move sets aside tell of a secret to player {asked}": (
            ROLES
            + once_then_end(
                "let high: bool = false",
                "choose by 1:",
                "  move nod",
                "  rule first when pot == 0",
                "  rule second when pot == 1",
                "  rule rise when hand[2] == 2: high = true",
                "  rule stay when hand[2] == 1",
                "  nod overrides first",
                "  first overrides second",
                "  second overrides rise",
                "  second overrides stay",
                f"choose m: 1..2 by {asked} when m == 1 or high",
                start="",
            ),
            *["failed leak after deal(2), act"] * (asked == 3),
            "failed unused",
        )
        for asked in (2, 3)
    },
    **{
        f"an error beside a secret cannot matter {where}": (
            ROLES
            + once_then_end(
                "let high: bool = false",
                "choose by 1:",
                *(f"  {line}" for line in lines),
                "choose m: 1..2 by 1",
                "pot = if high then 1 else 0",
                start="",
            ),
            "failed unused",
        )
        for failing in ["when 4 / pot == 1 and hand[2] == 2"]
        for where, lines in {
            "in a rule that a move overrides": [
                "rule rise: high = true",
                "move nod",
                f"rule idle {failing}",
                "nod overrides idle",
            ],
            "in a move that overrides an idle rule": [
                "rule rise: high = true",
                f"move nod {failing}",
                "rule idle when pot == 1",
                "nod overrides idle",
            ],
            "among rules marked `otherwise`": [
                "rule rise otherwise: high = true",
                f"rule idle otherwise {failing}",
                "rise overrides idle",
            ],
        }.items()
    },
    "a player who orders rules knows which have happened": (
        ROLES
        + once_then_end("do ring", start="")
        + "event ring ordered by 3: pot = 0\n"
        + "rule a after ring when hand[3] == 0\nrule b after ring\nrule c after ring\n",
    ),
    **{
        f"the secret {rule} commutes with another in a loop{how}": (
            ROLES
            + once_then_end(
                "let total: 0..3 = 0",
                "for p in Player in order:",
                "  total += 1",
                "  do ring",
                "choose m: 1..total by 3",
                start="",
            )
            + "event ring: coins[1] = 0\nrule add after ring: pot += 1\n"
            + f"{rule}: hand[1] = 1\n"
            + more,
        )
        for rule in (
            "rule note after ring when hand[2] == 2",
            "rule note(k: 2..2) after ring when hand[2] == k seen by 2",
        )
        for how, more in {
            "": "",
            ", and one waits": "rule ask after ring:\n  choose sure by 1\nadd precedes ask\nnote precedes ask\n",
        }.items()
    },
    **{
        f"the size of a hidden argument {how}": (
            once_then_end(
                "choose some in any of {1} by 2 seen by 2",
                "let n = size(some)",
                f"choose m: 0..1 by {asked} when m <= n",
                *later,
            ),
            *found,
        )
        for how, asked, later, found in [
            ("is hidden", 3, [], ["failed leak after act, some({1})"]),
            ("is known to who sees it", 2, [], []),
            ("is public while it is kept", 3, ["pot = sum(some)"], []),
        ]
    },
    **{
        f"a rule's `return` in a loop tells of the rounds before it, where player {owner} sees the first": (
            ROLES
            + once_then_end("let rich = first_rich", "choose m: 1..2 by 3 when m == 1 or rich == 3", start="")
            + "procedure first_rich returns 0..3:\n  for p in 2..3 in order:\n    choose:\n"
            + f"      rule found when if p == 2 then hand[{owner}] == 2 else hand[3] == 0: return p\n"
            + "    else:\n      pot = 0\n  return 0\n",
            *["failed leak after deal(2), act"] * (owner == 2),
        )
        for owner in (2, 3)
    },
    "a `return` in a loop tells of the rounds before it": (
        ROLES
        + once_then_end("let rich = first_rich", "choose m: 1..2 by 3 when m == 1 or rich == 2", start="")
        + HELPERS,
        "failed leak after deal(2), act",
    ),
    "the round in which a loop waits is public": (
        ROLES
        + once_then_end(
            "for p in Player in order:",
            "  if hand[p] + p >= 3 and p + hand[p] != 4:",
            "    choose show by p",
            "    choose thank(who: Player) by 1 when who == p",
            start="",
        ),
    ),
    "whether anybody reacts is public": (
        once_then_end("let doubted = is_doubted", "choose m: 1..2 by 1 when m == 1 or doubted")
        + "procedure is_doubted returns bool:\n  choose by any p in others(1) at random:\n"
        + "    move doubt(n: 1..2) seen by p:\n      return true\n  return false\n",
    ),
    "a name that is set anew tells nothing any more": (
        ROLES
        + once_then_end(
            *TELLING["a change under an `if`"], "high = true", "choose m: 1..2 by 3 when m == 1 or high", start=""
        ),
    ),
    "a name that is set on one way, before a wait of its own, is public": (
        ROLES
        + once_then_end("if hand[2] == 2:", "  let most = pot + 1", "  choose m: 1..2 by 3 when m <= most", start=""),
    ),
    "how often a rule has happened does not show": (
        ROLES
        + "phase main:\n  rule note(n: 1..1) once when hand[2] == 2\n"
        + "  move act by 3 when hand[2] == 2: end with no winner\n"
        + "  move wait by 3:\n    choose sure by 3\n    end with no winner\n",
        "failed leak after deal(2)",
    ),
    **{
        f"a player who is not asked {how} needs no options": (
            "state queue[p: Player]: list of 1..2 up to 1 = if p == 1 then [2] else []\n"
            + once_then_end(f"choose by {who}:", "  move bid(n: 1..queue[p][1]):", "    coins[p] = n"),
        )
        for how, who in (("at once", "each p in {1}"), ("in a race", "any p in {1} at random"))
    },
    # ---- Dice
    **{
        f"the number of dice can be {what}": (
            "type Card = 2..3\ncomponents Card:\n  state deck: pile = Card\n  state shown: Card?\n"
            + "procedure how_many returns 1..3:\n  return 3\n"
            + once_then_end(*lines, "pot = size(dice)")
            + "possible three: pot == 3\n",
        )
        for what, lines in NUMBERS_OF_DICE.items()
    },
    "the faces of a die can follow from a drawn card": (
        "type Card = 2..3\ncomponents Card:\n  state deck: pile = Card\n  state shown: Card?\nstate moved: 0..2 = 0\n"
        + once_then_end("draw to shown as n", "roll 1..n as pips", "choose ok by 1", "moved = pips"),
        "failed impossible after act, draw(3), roll(3), ok",
    ),
    # ---- Events
    "the condition of a rule that is overridden is not worked out": (
        "state queue: list of 1..2 up to 2\n"
        + once_then_end("do gain(1)", "do gain(1)")
        + GAIN
        + "rule shield instead of gain when size(queue) == 0: queue = [1]\n"
        + "rule mirror instead of gain when queue[1] == 1: pot = 1\nshield overrides mirror\n"
        + "possible mirrored: pot == 1\n",
    ),
    "two triggers whose order matters conflict": (
        once_then_end("do gain(1)", "choose n: 1..2 by 1")
        + GAIN
        + "rule double after gain: pot += pot\nrule add after gain: pot += 1\n",
        "failed conflict after act",
    ),
    "precedes orders them": (
        once_then_end("do gain(1)")
        + GAIN
        + "rule double after gain: pot += pot\nrule add after gain: pot += 1\nadd precedes double\n"
        + example("play act", "expect pot == 2"),
    ),
    "overrides drops one": (
        once_then_end("do gain(1)")
        + GAIN
        + "rule more after gain when pot == 0: pot += 4\nrule add after gain: pot += 1\nmore overrides add\n"
        + example("play act", "expect pot == 4"),
        "failed unused",
    ),
    "a player can order them": (
        once_then_end("do gain(2)")
        + GAIN.replace(":\n", " ordered by p:\n")
        + "rule double after gain: pot += pot\nrule add after gain: pot += 1\n"
        + example("play act", "allowed add by 2", "play double", "expect pot == 1 and game_over"),
    ),
    "triggers that commute do not conflict": (
        once_then_end("do gain(1)", "choose n: 1..2 by 1")
        + GAIN
        + "rule share(q: Player) after gain: coins[q] += 1\nrule add before gain: pot = coins[p] + 1\n"
        + example("play act", "expect coins[1] == 2 and coins[3] == 1 and pot == 1"),
    ),
    "a replacement does the event without itself": (
        once_then_end("do gain(1)")
        + GAIN
        + "rule twice instead of gain:\n  do gain(p)\n  do gain(left_of(p))\nrule add after gain: pot += 1\n"
        + example("play act", "expect coins[1] == 1 and coins[2] == 1 and pot == 2"),
    ),
    **{
        f"an error in an overridden rule {time} an event{ordered} {how}": (
            once_then_end("do ring")
            + f"event ring{ordered}: pot = 0\nrule a {time} ring when coins[1] == 0: coins[1] = 1\n"
            + f"rule b {time} ring when 4 / pot == 1\nrule c {time} ring when {condition}\n"
            + "a overrides b\nb overrides c\n",
            *found,
        )
        for time in ("before", "instead of")
        for ordered in ("", " ordered by 1")
        for how, condition, found in [
            ("cannot matter", "pot > 0", ["failed unused"]),
            ("matters to a third", "pot == 0", ["failed impossible after act", "failed unused"]),
        ]
    },
    "an overridden rule needs no options": (
        once_then_end("do gain(1)")
        + GAIN
        + "rule spare after gain when pot == 0\nrule fine(n in 1..4 / pot) after gain: pot = n\nspare overrides fine\n",
        "failed unused",
    ),
    "two replacements conflict": (
        once_then_end("do gain(1)", "choose n: 1..2 by 1")
        + GAIN
        + "rule lose instead of gain\nrule add instead of gain: pot += 1\n",
        "failed conflict after act",
    ),
    # ---- Turns, teams and scoring
    "turns can be reversed and skip players": (
        "turns of player skipping p when coins[p] > 0\nstart main\nphase main:\n"
        "  move leave when size(still_in) > 1:\n    coins[player] = 1\n    pass the turn\n"
        "  move turn_round:\n    reverse the turns\n    pass the turn\n  move stop: end with winner player\n"
        + example(
            "expect others(2) == [3, 1]",
            "play turn_round",
            "expect player == 3 and others(2) == [1, 3] and previous_player(3) == 1",
            "play leave",
            "expect everyone_from(3) == [2, 1] and next_player(1) == 2",
            "play leave",
            "expect next_player(1) == 1",
        ),
    ),
    "turns can follow a list": (
        "state order: list of Player up to 3 = [1, 3, 2]\nturns of player following order\nstart main\n"
        "phase main:\n  move wait: pass the turn\n  move stop: end with winner player\n"
        + example("play wait", "expect player == 3 and others(3) == [2, 1] and previous_player(1) == 2"),
    ),
    "with everyone skipped the turn cannot pass": (
        "turns of player anticlockwise skipping p when pot > 0\n" + once_then_end("pot = 1", "pass the turn"),
        "failed impossible after act",
    ),
    "a team wins together": (
        "teams Side = good | evil by side\ndef side(p: Player) = if p == 2 then evil else good\n"
        "start main\nphase main:\n  move win(s: Side) by 1: end with winner s\n"
        + example("expect partners(1) == {3} and opponents(2) == {1, 3}", "play win(good)", "expect winners == {1, 3}"),
    ),
    "a tie that is not broken is an open choice": (
        "action count_up: end with highest coins\nstart main\nphase main:\n  move act(p: Player) by 1:\n"
        "    coins[1] = 1\n    coins[p] = 1\n    do count_up\n"
        + example("play act(3), winner(3)", "expect winners == {3}"),
        "failed open-choice after act(2)",
    ),
    "a later amount decides only among those who are level": (
        "start main\nphase main:\n  move act by 1:\n"
        "    end with lowest coins[p], then highest p % 3 for p in Player, else no winner\n"
        + example(
            "given coins[2] = 1",
            "play act",
            "expect winners == {1} and having_least(coins[p] for p in Player) == {1, 3}",
        ),
    ),
}


def game(folder, name):
    return write(folder, 'game "It"\nplayers 3\n' + COINS + textwrap.dedent(GAMES[name][0]))


def told(result):
    words = f"{result.verdict} {result.check}"
    return f"{words} after {', '.join(result.play)}" if result.play and result.check != "example" else words


@pytest.mark.parametrize("name", GAMES)
def test_a_game_gives_just_these_results(tmp_path, name):
    results = verifier.check(path := game(tmp_path, name), engine="search").results
    assert [told(result) for result in results if result.verdict not in ("proved", "undecided")] == list(
        GAMES[name][1:]
    )
    assert len(GAMES[name]) > 1 or all(result.verdict == "proved" for result in results)
    for result in results:
        if result.play is not None and result.check != "example":
            verifier.replay(path, result.play)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_every_engine_says_the_same(tmp_path, name):
    loaded = verifier.load(game(tmp_path, name))
    assert agreement.agree(loaded)
    formulas.agree(loaded, 200, random.Random(0))


def test_a_table_file_can_hold_the_texts_of_cards(tmp_path):
    write(
        tmp_path,
        'name,"text(p: Player): procedure"\nmine,coins[p] += 2; pot += 1\n'
        "gift,choose q in others(p) by p; coins[q] += 1\ndud,\n",
        "cards.csv",
    )
    text = 'table Card from "cards.csv"\n' + once_then_end("chance card: Card", "do card.text(2)")
    text += example("play act, card(mine)", "expect coins[2] == 2 and pot == 1")
    text += example("play act, card(gift)", "allowed q(3) by 2", "play q(1)", "expect coins[1] == 1")
    results = verifier.check(write(tmp_path, f'game "It"\nplayers 3\n{COINS}{text}'), engine="search").results
    assert {result.verdict for result in results} == {"proved"}


def test_the_new_words_are_still_names(tmp_path):
    write(tmp_path, "name,note\naxe,still_in\n", "cards.csv")
    text = """
        type procedure = choose | while
        table Card:
          | name | chance: procedure | do | pass |
          | axe  | choose            | 1  | true |
        table Note from "cards.csv"
        state turn[p: Player]: 0..3 = 0
        state return[p: Player]: 0..3 = 0
        state event: procedure = while
        def others(n: 0..3) = n + 1
        def highest = 2
        action repeat(times: 1..2):
          return[times] = others(turn[1]) + axe.do
        start teams
        phase teams:
          move precedes(after: 1..2) by 1 when axe.chance != event:
            do repeat(after)
            end with winner highest
        example "It":
          play precedes(2)
          expect return[2] == 2 and winners == {2}
    """.replace("axe.", "the(Card).")
    results = verifier.check(write(tmp_path, 'game "It"\nplayers 3\n' + textwrap.dedent(text)), engine="search").results
    assert {result.verdict for result in results} == {"proved"}

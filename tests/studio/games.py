"""Small games for the tests of the studio."""

MATCHES = """\
game "Matches"
  "Take turns to take matches from a heap."
players 2

setting matches: 3..9 = 7

state heap: 0..matches = matches

start turn(first_player)

phase turn(player: Player):
  move take(n: 1..2) by player when n <= heap:
    "Take one or two matches."
    shown as "take {n}"
    heap -= n
    go turn(left_of(player))

  rule win when heap == 0:
    "Whoever takes the last match wins."
    end with winner right_of(player)
"""

WITH_A_GAP = MATCHES.replace("n: 1..2", "n: 2..3").replace("one or two", "two or three")

WITH_A_QUESTION = f"""{MATCHES}
question greedy "May you take two of the last two?":
  reading both "Yes, both.":
    example "Both go":
      play take(2)
  reading one_only "No, only one.":
    narrow turn.take when n == 1 or heap > 2
  ruling both
    because "It is quicker."

# The end.
"""

PETS = """\
game "Pets"
players 2

type Pet = axolotl | bandicoot | capybara | dugong | echidna | fennec

secret deck: pile of Pet up to 6 = Pet
secret hand[p: Player]: set of Pet seen by p
secret bid[p: Player]: Pet? seen by p
state shown: set of Pet

start dealing(first_player)

phase dealing(p: Player):
  chance deal(pet from deck) when size(hand[p]) < 2 seen by p:
    hand[p] += pet
    go dealing(left_of(p))

  rule begin otherwise:
    go bidding(first_player)

phase bidding(p: Player):
  move offer(pet in hand[p]) by p when bid[p] == none seen by p:
    shown as "offer the {pet}"
    hand[p] -= pet
    bid[p] = pet
    go bidding(left_of(p))

  rule compare when bid[p] != none:
    shown = {bid[1], bid[2]}
    end with winner if bid[1] > bid[2] then 1 else 2

view:
  for p in Player:
    for i in 1..size(hand[p]):
      card at 24 * i, 32 * p showing sorted(hand[p])[i]
"""
PET_NAMES = ("axolotl", "bandicoot", "capybara", "dugong", "echidna", "fennec")

DUEL = """\
game "Duel"
players 2

state points[p: Player]: 0..2 = 0

start:
  repeat 2 times:
    choose hide(bet: 1..2) seen by 1 by 1
    choose guess(call: 1..2) by 2
    points[if call == bet then 2 else 1] += 1
  end with highest points, else shared
"""

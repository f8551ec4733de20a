"""Small random games on a board. Each puts stones down, and keeps in its state what the built-ins say of them."""

import random

SQUARES = ["grid 3 by 2", "grid 2 by 3 with diagonals", "grid 3 by 2 on points", "grid 3 by 3 without {b2}"]
SQUARES += ["grid 4 by 3 on dark squares", "grid 3 by 2 looping", "grid 2 by 3 with diagonals facing east, west"]
HEXAGONS = ["rhombus 3 by 2 facing south_east, east", "hexagon 2"]
TRACKS = ["track 5", "track 6 looping", "track 4 looping with lanes of 1", "track 5 in opposite ways"]
TRACKS += ["track 6 looping starting at 2, 5 without {3}"]
MAPS = ["map joined by roads", "map joined by roads one way"]
GROWING = ["growing grid up to 3", "growing hexagons up to 2", "growing grid up to 2 with diagonals"]
BOARDS = SQUARES + HEXAGONS + TRACKS + MAPS + GROWING

# Each is a set of spaces. `s` is the space just played, and `mine` and `theirs` are the stones of the players.
ANYWHERE = [
    "neighbours(s)",
    "neighbours(theirs)",
    "group(s, mine)",
    "{c for g in groups(mine) if size(g) > 1 for c in g}",
    "{c for c in theirs if joins(mine + c, s, {c})}",
    "{c for c in theirs if distance(s, c, mine + theirs) == 1}",
    "within(s, size(theirs))",
    "within(s, 2, mine)",
    "common(frontier(stone), neighbours(s))",
    "apart(laid(stone), neighbours(s))",
    "holding(piece, owner = player)",
    "holding(piece, tall = true, owner = left_of(player))",
]
WITH_AN_END = [
    "holding(stone, none)",
    "{c for c in Space if distance(s, c, Space) == 2}",
    "{c for c in mine if longest_road({link for link in links(Space) if all(e in mine for e in link)}) == 1}",
]
WITH_DIRECTIONS = [
    "neighbours(mine, {d for d in Direction if d > min(Direction)})",
    "{c for d in Direction for c in theirs if neighbour(s, d) == c}",
    "{c for d in Direction for c in theirs if neighbour(c, turned(opposite(d), size(mine)), size(mine) % 2) == s}",
]
WITH_ROWS = [
    "{c for d in Direction for c in run(s, d, theirs)}",
    "{c for d in forwards(player) for c in sight(s, d, holding(stone, none))}",
    "{c for d in backwards(player) for c in mine if beyond(s, d, theirs) == c}",
    "{c for d in diagonal + orthogonal if size(ray(s, d)) > 1 for c in ray(s, d)}",
    "leaps(s, 1, 2) + leaps(s, 0, 1)",
    "{c for line in lines(2) if all(e in mine for e in line) for c in line}",
    "apart(edge(forward(player)), edge(backward(left_of(player))))",
    "{c for c in Space if row_for(player, c) == s.row}",
    "{Space(c.column, c.row) for c in mine}",
    "{c for c in Space if distance(s, c) == 2}",
]
ON_A_TRACK = [
    "{c for c in Space if ahead(s, size(mine), player) == c}",
    "{c for c in Space if ahead(s, 1 - size(theirs)) == c}",
    "{c for c in route(player) if number_for(player, c) <= s.number}",
]


def sets_on(board):
    sets = ANYWHERE + ([] if board in GROWING else WITH_AN_END) + (ON_A_TRACK if board in TRACKS else [])
    sets += WITH_DIRECTIONS if board in SQUARES + HEXAGONS + GROWING else []
    sets += WITH_ROWS if board in SQUARES + HEXAGONS else []
    sets += (
        ["{c for e in theirs for c in between(s, e)}"] if board in SQUARES + HEXAGONS and "loop" not in board else []
    )
    return sets + (["lane(player)"] if "lanes" in board else [])


def make_game(rng: random.Random, board=None, sets=None):
    board = board or rng.choice(BOARDS)
    sets, grows = sets or rng.sample(sets_on(board), 3), board in GROWING
    rows = [f"  | t{n} | {{{', '.join(f't{m}' for m in rng.sample(range(5), rng.randrange(3)))}}} |" for n in range(5)]
    kept = "0..60" if grows else "set of Space"
    lines = [
        'game "Generated"',
        "players 2",
        "turns of player",
        f"board Space: {board}",
        *(["table Space:", "  | name | roads: set of Space |", *rows] if board in MAPS else []),
        "type Piece = (owner: Player, tall: bool)",
        "state stone[s: Space]: Player?" + (" = if s == origin then 2 else none" if grows else ""),
        "state piece[s: Space]: Piece?",
        *(f"state said{at}: {kept}{' = 0' if grows else ''}" for at in range(len(sets))),
        f"history past of {rng.choice(['player', 'said0', 'player, stone'])} up to {rng.randint(3, 7)}",
        "def mine = holding(stone, player)",
        "def theirs = holding(stone, left_of(player))",
        "start turn",
        "phase turn:",
        f"  move place(s in {'frontier(stone)' if grows else 'holding(stone, none)'}):",
        "    stone[s] = player",
        "    piece[s] = Piece(player, false)",
        f"    if size({sets[0]}) > 1:",
        "      piece[s].tall = true",
        *(f"    said{at} = {f'size({each})' if grows else each}" for at, each in enumerate(sets)),
        f"    if size({sets[-1]}) == {rng.randint(1, 3)}:",
        "      for c in common(theirs, neighbours(s)) in order:",
        "        stone[c] = none",
        "    remember past",
        f"    if repeats(past) == 2 or size(laid(stone)) == {rng.randint(3, 4)}:",
        "      end with winner player",
        "    else:",
        "      pass the turn",
        "  rule full otherwise: end with no winner",
        "possible second_wins: 2 in winners",
    ]
    return "\n".join(lines) + "\n"

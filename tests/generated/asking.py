"""Small random games in which a secret decides how play goes on, and a later move may then undo the difference."""

_TABLE = """game "Asking"
players 2
secret card: 1..3 = 1 seen by {audience}
state shown: 0..3 = 0
state wait: 0..4 = {wait}
action show: shown = card
start waiting
phase waiting:
  move idle(mood: 1..2) by 2 when wait > 0: wait -= 1
  chance deal(dealt: 1..3) seen by 1 otherwise:
    card = dealt
    go showing
phase pausing:
  move go_on(mood: 1..2) by 2: resume
phase last:
  move stop(mood: 1..2) by 2: end with no winner
"""
_ONWARD = ["go last", "go last", "go asking", "go passing", "go slowly", "go sorting(shown)"]


def make_game(rng):
    def test(number):
        return f"{number} {rng.choice(['>', '>', '==', '!='])} {rng.randint(0, 3)}"

    def either(number):
        first, second = rng.sample(_ONWARD, 2)
        return [f"if {test(number)}: {first}", f"else: {second}"]

    body = rng.choice(
        [
            ["shown = card", *either("shown")],
            ["do show", *either("shown")],
            [f"if {test('card')}: shown = 2", *either("shown")],
            ["for n in 2..card in order: shown = n", *either("shown")],
            [f"if {test('wait')}:", "  shown = card", "  go passing", "else: go last"],
            either("card"),
            ["go sorting(card)"],
            ["go pausing then sorting(card)"],
        ]
    )
    undoing = rng.choice(["shown = 0", "shown = 2", "shown = shown", "shown = max(shown - 1, 0)"])
    phases = f"""phase slowly:
  move walk(mood: 1..2) by 1: go asking
phase passing:
  rule ask when {test("shown")}: go asking
  rule skip otherwise: go last
phase sorting(n: 0..3):
  rule high when {test("n")}: go asking
  rule low otherwise: go last
phase asking:
  move decline{rng.choice(["", "(yes: bool)"])} by 1:
    {undoing}
    go last
phase showing:
  {rng.choice(["move turn_up(mood: 1..2) by 1", "rule turn_up"])}:
"""
    table = _TABLE.format(audience=rng.choice(["1", "nobody"]), wait=rng.choice([0, 4, 4]))
    return table + phases + "".join(f"    {line}\n" for line in body)

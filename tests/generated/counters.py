"""Small random games about counts, made for testing proofs.

They have no clock, so they may well have a trap or a stall. Their claims are about amounts that take several moves to
reach, so a false one is not seen in a few samples, and only a sound argument refuses it.
"""

from typing import NamedTuple


class Deed(NamedTuple):
    parameter: str
    when: str
    """Without it, the body may well be impossible."""
    body: str


class Material(NamedTuple):
    declarations: str
    deeds: list[Deed]
    amounts: dict[str, int]
    """Each with the most that it might come to."""


def _lamps(rng):
    last = rng.randint(5, 7)
    declarations = f"""type Lamp = 1..{last}
state lit[n: Lamp]: bool = false
def shining = {{n for n in Lamp if lit[n]}}
def first_dark = repeat({last - 1}, n = 1, if lit[min(n, {last})] then n + 1 else n)
def run_from(at: Lamp): set of Lamp = repeat({last}, found = {{n for n in Lamp if lit[n] and n == at}},
  {{n for n in Lamp if n in found or (lit[n] and any(m in found for m in Lamp if abs(m - n) == 1))}})"""
    deeds = [
        Deed("n: Lamp", "not lit[n]", "lit[n] = true"),
        Deed("n: Lamp", "lit[n]", "lit[n] = false"),
        Deed("", "not lit[first_dark]", "lit[first_dark] = true"),
        Deed("n: Lamp", f"n < {last}", "lit[n] = not lit[n]\nlit[n + 1] = true"),
        Deed("n: Lamp", "not lit[n] and (n == 1 or lit[max(n - 1, 1)])", "lit[n] = true"),
    ]
    amounts = {
        "count(lit[n] for n in Lamp)": last,
        "sum(n for n in Lamp if lit[n])": 2 * last,
        "first_dark": last,
        f"size(common(run_from(1), run_from({rng.randint(2, last)})))": last,
    }
    return Material(declarations, deeds, amounts)


def _heaps(rng):
    top, least = rng.randint(3, 6), rng.choice(["0", "0", "1", "(if player == 2 then 2 else 0)"])
    deeds = [
        Deed("", f"heap[player] > {least}", "heap[player] -= 1"),
        Deed("q: Player", f"heap[q] > {least}", "heap[q] -= 1"),
        Deed("", f"heap[left_of(player)] < {top}", "heap[left_of(player)] += 1"),
        Deed("pips: 0..2", "", "heap[player] = max(heap[player] - pips, 0)"),
        Deed("", "heap[1] > 0 and heap[2] > 1", "for q in Player in order:\n  heap[q] -= q"),
        Deed("", "heap[player] % 2 == 0", "heap[player] = heap[player] / 2"),
    ]
    amounts = {f"{top} - heap[player]": top, f"{2 * top} - heap[1] - heap[2]": 2 * top, "abs(heap[1] - heap[2])": top}
    return Material(f"state heap[p: Player]: 0..{top} = {top}", deeds, amounts)


def _gems(rng):
    kind, box = rng.choice([("set", "Gem"), ("bag", "[2 of ruby, opal, jade]"), ("bag", "[3 of ruby, 2 of jade]")])
    declarations = f"""type Gem = ruby | opal | jade | onyx
components Gem:
  state stock: {kind} = {box}
  state owned[p: Player]: {kind}"""
    deeds = [
        Deed("gem in stock", "", "put gem into owned[player]"),
        Deed("gem in stock", "", "put gem into owned[1]"),
        Deed("gem in owned[player]", "", "put gem into stock"),
        Deed("", "ruby in stock", "put ruby from stock into owned[player]"),
        Deed("", "", "put owned[left_of(player)] into owned[player]"),
    ]
    amounts = {"size(owned[1])": 4, "size(owned[1]) + size(owned[2])": 4, "copies(ruby, owned[player])": 3}
    return Material(declarations, deeds, amounts | {"count(gem == ruby for p in Player for gem in owned[p])": 3})


def _chest(rng):
    room = rng.randint(3, 5)
    deeds = [
        Deed("coin: 1..2", f"size(chest) < {room}", "chest += coin"),
        Deed("", f"size(chest) < {room}", "chest += 2"),
        Deed("coin in chest", "", "chest -= coin"),
        Deed("", "1 in chest", "chest -= 1\nchest += 2"),
    ]
    amounts = {"size(chest)": room, "sum(chest)": 2 * room, "copies(2, chest)": room}
    return Material(f"state chest: bag of (1..2) up to {room}", deeds, amounts)


def _die(rng):
    audience = rng.choice(["nobody", "1", "player"])
    deeds = [Deed("", "", "hidden = (hidden + 1) % 4"), Deed("", "hidden < 3", "hidden += 1")]
    return Material(f"secret hidden: 0..3 = 0 seen by {audience}", deeds, {"hidden": 3})


def make_game(rng):
    materials = [make(rng) for make in rng.sample([_lamps, _heaps, _gems, _chest, _die], rng.choice((1, 1, 2)))]
    deeds = [deed for material in materials for deed in material.deeds]
    amounts = {amount: most for material in materials for amount, most in material.amounts.items()}

    def far_off():
        amount = rng.choice(list(amounts))
        return f"{amount} {rng.choice(['==', '>=', '>='])} {rng.randint((amounts[amount] + 1) // 2, amounts[amount])}"

    lines = ['game "Counters"', "players 2", "turns of player", *(material.declarations for material in materials)]
    lines += ["start turn", "phase turn:"]
    ending = rng.choice(["in a move", "in a move", "by a rule", "otherwise"])
    for at, deed in enumerate(rng.choices(deeds, k=rng.randint(1, 3))):
        whens = [deed.when] * bool(deed.when and rng.random() < 0.93) + [f"not ({far_off()})"] * (rng.random() < 0.2)
        head = f"{rng.choice(['move', 'move', 'move', 'move', 'move', 'chance'])} m{at}"
        is_chance, body = head.startswith("chance"), deed.body.split("\n")
        whens += [f"player == {rng.randint(1, 2)}"] * is_chance
        onward = rng.choice(["pass the turn", "pass the turn", "player = player", "player = 2"])
        if ending == "in a move":
            body += [f"if {far_off()}:", "  end with winner player", "else:", f"  {onward}"]
        else:
            body.append(onward)
        head += f"({deed.parameter})" * bool(deed.parameter) + f" when {' and '.join(whens)}" * bool(whens)
        lines += [f"  {head}:", *(f"    {line}" for line in body)]
    if ending == "by a rule":
        lines.append(f"  rule over when {far_off()}: end with winner player")
    ways_out = [
        "move wait otherwise: pass the turn",
        "move wait: pass the turn",
        "rule out otherwise: end with no winner",
    ]
    lines.append(f"  {ways_out[2] if ending == 'otherwise' else rng.choice(ways_out)}")
    lines += [f"never far{at}{rng.choice(['', ' in turn'])}: {far_off()}" for at in range(2)]
    lines.append(f"never late: {far_off()} and {rng.choice(['game_over', 'not game_over', far_off()])}")
    condition = rng.choice([far_off(), f"not ({far_off()})", f"game_over or {far_off()}"])
    lines.append(f"always possible again{rng.choice(['', ' in turn', ' at turn.m0'])}: {condition}")
    return "\n".join(lines) + "\n"

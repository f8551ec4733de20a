"""Small random games in which a secret decides the way through the phases, in as many spellings as the language has.

Most have a secret in only one or two places. With more, one that the checker overlooks hides behind the others.
"""

_TABLE = """game "Routes"
players {players}
secret card: 1..2 = 1 seen by {audience}
secret hand: set of 1..2 = {{1}} seen by 1
secret only: set of 1..2 seen by 1
secret agent: Player = 1 seen by 1
secret note: 0..2 = 0 seen by 1
state shown: 0..2 = 0
state mark[n: 1..2]: bool = false
state asked: Player = 1
state ready[p: Player]: bool = false
def is_high: bool = card == 2
def is_over(n: 0..2): bool = n > 1
action show(n: 0..2): shown = n
action copy: note = card
start dealing
phase dealing:
  chance deal(dealt: 1..2) seen by 1:
    card = dealt
    only = {{dealt}}
    agent = dealt
    go {first}
phase last:
  move stop(mood: 1..2) by 2: end with no winner
phase pausing:
  move go_on(mood: 1..2) by 2: resume
action undo:
  {undoing}
phase asking:
  move decline by 1:
    do undo
    {onward}
"""
_UNDOING = {
    "shown": ("reset shown", "shown > 1", ["shown = card", "do show(card)", "shown = max(only)", "shown = note"]),
    "mark": ("reset mark", "mark[2]", ["mark[card] = true", "reset mark[card]", "mark[2] = is_high"]),
    "asked": ("reset asked", "asked == 2", ["asked = agent"]),
    "ready": ("reset ready", "ready[2]", ["ready[agent] = true"]),
    "hand": ("hand = {1}", "size(hand) > 1", ["hand += card", "hand += only", "hand = 1..card"]),
}
"""For each thing that all can see: how it is put back, a test of it, and how a secret gets into it."""
_SECRET_TESTS = ["card == 2", "card == 1", "is_high", "is_over(card)", "2 in only", "agent == 1", "note > 1"]
_PLAIN = ["shown = 2", "do copy", "note = 0", "mark[2] = true", "hand += 2", "shown = size(hand)"]


def make_game(rng):
    return _Maker(rng).text()


def _indented(lines):
    return [f"  {line}" for line in lines]


class _Maker:
    def __init__(self, rng):
        self.rng, self.pick, self.names = rng, rng.choice, 0
        self.lengths = self.pick([[0, 0, 0, 1], [0, 1, 1, 2]])
        self.secrecy = self.pick([0.1, 0.25, 0.6])
        self.undoing, self.public_test, self.telling = self.pick(list(_UNDOING.values()))
        self.phases = self.pick([["one"], ["one", "sorting"], ["one", "sorting"], ["one", "two", "sorting"]])
        self.bodies = []

    def text(self):
        table = _TABLE.format(
            players=self.pick([2, 2, 3]),
            audience=self.pick(["1", "1", "nobody"]),
            first=self.pick(["one"] * 6 + ["pausing then one", "one then last"]),
            undoing=self.undoing,
            onward=self.pick(["go last"] * 5 + ["resume", "go one"]),
        )
        lines = [line for name in self.phases for line in self.phase(name)]
        return table + "\n".join([*lines, *self.bodies]) + "\n"

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def either(self, secret, public):
        return self.pick(secret if self.rng.random() < self.secrecy else public)

    def number(self, numbers):
        return self.either(["card", "max(only)", "(if is_high then 2 else 0)"], [*numbers, *numbers, "shown", "2"])

    def test(self, numbers):
        return self.either(_SECRET_TESTS, [self.public_test, *(f"{number} > 1" for number in numbers * 2)])

    def mover(self):
        return self.either(["1", "1", "agent"], ["1", "1", "1", "2", "asked"])

    def target(self, numbers, here):
        later = self.phases[self.phases.index(here) + 1 :] if self.rng.random() < 0.9 else self.phases
        name = self.pick([*later, *later, *later, "last", "asking"])
        return f"sorting({self.number(numbers)})" if name == "sorting" else name

    def leave(self, numbers, here):
        target = self.target(numbers, here)
        if (roll := self.rng.random()) < 0.12:
            return f"go {self.pick(['pausing', self.target(numbers, here)])} then {target}"
        return "resume" if roll < 0.15 else f"go {target}"

    def phase(self, name):
        numbers = ["n"] if name == "sorting" else []
        head = "phase sorting(n: 0..2)" if numbers else f"phase {name}"
        if name != "one" and self.rng.random() < 0.5:
            ask = f"  rule ask when {self.test(numbers)}: go asking"
            return [f"{head}:", ask, "  rule skip otherwise:", "    do undo", "    go last"]
        if self.rng.random() < 0.2:
            steps = [self.pick_at_once(numbers) for _ in range(self.pick([1, 1, 2]))]
            return [f"{head} then {self.target(numbers, name)}:", *_indented(steps)]
        names = [self.name("step") for _ in range(self.pick([1, 1, 2, 2, 3]))]
        overrides = len(names) > 1 and self.rng.random() < 0.2
        lines = [f"{names[0]} overrides {names[-1]}"] if overrides else []
        for each in names:
            is_last = each == names[-1]
            lines += self.step(each, numbers, name, is_last, is_last and len(names) > 1 and not overrides)
        return [f"{head}:", *_indented(lines)]

    def pick_at_once(self, numbers):
        when = self.pick([f"p == 1 and {self.test(numbers)}", f"p == {self.mover()}", self.test(numbers)])
        body = self.either(["ready[p] = is_high"], ["ready[p] = false", "reset ready[p]"])
        return f"move {self.name('pick')}{self.pick(['', '(yes: bool)'])} by each p when {when}: {body}"

    def step(self, name, numbers, here, is_last, otherwise):
        kind, new = self.pick(["rule", "rule", "move", "move", "move", "must move", "chance"]), self.name("k")
        plain = [""] if kind == "rule" else ["", "", f"({new}: 1..2)", f"({self.name('yes')}: bool)"]
        parameter = self.either([*plain, f"({new} in only)"], plain)
        numbers = [*numbers, new] if new in parameter else numbers
        head = f"{kind} {name}{parameter}" + (f" by {self.mover()}" if "move" in kind else "")
        head += "" if is_last else f" when {self.test(numbers)}"
        head += self.either([" weight card - 1", ""], [""]) if kind == "chance" else ""
        head += " otherwise" if otherwise else ""
        head += self.pick([" seen by 1", ""]) if parameter else self.pick([" once"] + [""] * 9)
        body = self.block(numbers, self.pick(self.lengths), 2, self.rng.random() < 0.4)
        if (roll := self.rng.random()) < 0.35:
            body += [f"if {self.test(numbers)}: {self.leave(numbers, here)}", f"else: {self.leave(numbers, here)}"]
        elif roll < 0.93 or not body:
            body += [self.leave(numbers, here)]
        return [f"{head}:", *_indented(body)]

    def block(self, numbers, length, depth, waits):
        numbers = list(numbers)
        return [line for _ in range(length) for line in self.statement(numbers, depth, waits)]

    def simple(self, numbers):
        stores = [f"{place} = {number}" for place in ("shown", "note") for number in numbers]
        return self.pick([self.pick(self.telling), self.pick([*_PLAIN, *stores]), "do undo"])

    def statement(self, numbers, depth, waits):
        """It adds the numbers that it names."""
        forms = ["simple", "simple", "let", *(["if", "for"] if depth else [])]
        forms += ["ask", "draw", "menu", "reaction", *(["procedure", "event", "while"] if depth else [])] * waits

        def inner(*more, outer=numbers):
            return _indented(self.block([*outer, *more], self.pick([1, 1, 2]), depth - 1, waits))

        match self.pick(forms):
            case "let":
                value = self.number(numbers)
                numbers.append(self.name("v"))
                return [f"let {numbers[-1]}{self.pick(['', ': 0..2'])} = {value}"]
            case "if":
                return [f"if {self.test(numbers)}:", *inner(), *self.pick([[], [], ["else:", *inner()]])]
            case "for":
                item, most = self.name("i"), self.number(numbers)
                source = self.pick([f"2..({most}) in order", "only in order", f"1..2 in order if {item} < ({most})"])
                return self.pick([[f"for {item} in {source}:", *inner(item)], [f"repeat {most} times:", *inner()]])
            case "ask":
                return [f"choose {self.name('yes')}: bool by {self.mover()}"]
            case "draw":
                numbers.append(self.name("d"))
                return [f"chance {numbers[-1]}: 1..2{self.pick(['', ' seen by 1'])}"]
            case "menu":
                offer = f"  {self.pick(['move', 'move', 'rule'])} {self.name('offer')} when {self.test(numbers)}:"
                return ["choose by 1:", f"{offer} {self.simple(numbers)}", f"else: {self.simple(numbers)}"]
            case "reaction":
                who = self.name("q")
                head = f"choose by any {who} in Player in order if {who} == 1 and {self.test(numbers)}:"
                return [head, f"  move {self.name('object')}: {self.simple(numbers)}"]
            case "procedure":
                name, parameter = self.name("inquire"), self.name("m")
                body = inner(parameter, outer=())
                self.bodies += [f"procedure {name}({parameter}: 0..2):", *body]
                return [f"do {name}({self.number(numbers)})"]
            case "event":
                name, hook = self.name("ring"), self.pick(["before", "after", "instead of"])
                lines = [f"event {name}:", *inner(outer=())]
                lines += [f"rule on_{name} {hook} {name} when {self.test([])}:", *inner(outer=())]
                self.bodies += lines
                return [f"do {name}"]
            case "while":
                return [f"while {self.public_test}:", f"  choose {self.name('yes')}: bool by 1", "  do undo"]
        return [self.simple(numbers)]

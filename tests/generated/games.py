"""Small, well-typed random games: `games()` for Hypothesis, and `make_game(rng)` for everything else.

A game is built sound, around a clock that most steps advance and that ends it. Some are then given flaws, each
of which makes one kind of finding likely. What a game's verdicts really are is for the engines to say.
"""

import random
from dataclasses import dataclass
from typing import NamedTuple

from hypothesis import strategies as st

from tests.generated.expressions import ORDERED, SCALARS, Function, Many, Sight, Variable
from tests.generated.statements import Statements, indented

FLAWS = ("gap", "conflict", "open-choice", "contested", "endless", "impossible", "trap", "leak", "open")


class Declaration(NamedTuple):
    """Its own lines, and the parts under them whose order cannot matter."""

    lines: tuple
    parts: tuple = ()


@dataclass(frozen=True, repr=False)
class GeneratedGame:
    declarations: tuple

    @property
    def text(self):
        lines = ['game "Generated"']
        for own, parts in self.declarations:
            lines += [*own, *indented(line for part in parts for line in part)]
        return "\n".join(lines) + "\n"

    def shuffled(self, rng):
        """The same game, with its declarations and the steps of each phase in another order."""
        mixed = [Declaration(own, tuple(rng.sample(parts, len(parts)))) for own, parts in self.declarations]
        return GeneratedGame(tuple(rng.sample(mixed, len(mixed))))

    def __repr__(self):
        return f"\n{self.text}"


def make_game(rng):
    return GeneratedGame(tuple(Author(rng).game()))


def games():
    return st.integers(0, 2**32).map(lambda seed: make_game(random.Random(seed)))


class Phase(NamedTuple):
    """`level` counts the `then`s that are remembered in it."""

    name: str
    parameters: tuple
    style: str
    level: int


class Step(NamedTuple):
    label: str
    kind: str
    locals: tuple


def is_pile(variable):
    return isinstance(variable.sort, Many) and variable.sort.kind == "pile"


def listed(pairs):
    return f"({', '.join(f'{name}: {sort}' for name, sort in pairs)})" if pairs else ""


class Author:
    def __init__(self, rng):
        self.rng = rng
        self.flaws = set(rng.sample(FLAWS, rng.choice((0, 0, 0, 1, 1, 1, 2, 2, 4))))
        low = rng.choice((-2, -1, 0))
        ranges = {"Num": (low, low + rng.choice((2, 3))), "Pip": (1, rng.choice((2, 3)))}
        ranges["Player"] = (1, rng.choice((1, 2, 2, 2, 2, 3)))
        names = {"Colour": ["red", "green", "blue"][: rng.choice((2, 3))]}
        names["Card"] = ["ace", "king", "queen"][: rng.choice((2, 3))]
        self.w = Statements(rng, rng.choice((0.1, 0.4)) if "impossible" in self.flaws else 0, ranges, names)
        self.often, self.one = self.w.often, self.w.one
        self.out = []
        self.steps = []
        self.limit = rng.randint(3, 7)

    def add(self, *lines, parts=()):
        self.out.append(Declaration(lines, tuple(map(tuple, parts))))

    def flawed(self, flaw, chance=0.6):
        return flaw in self.flaws and self.often(chance)

    def game(self):
        self.types()
        self.state()
        self.helpers()
        styles = ("move", "move", "move", "chance", "chance", "duty", "each", "rule")
        self.phases = [self.head(0, self.one("move", "move", "chance"))]
        self.phases += [self.head(0, self.one(*styles)) for _ in range(self.one(0, 1, 1, 2))]
        self.phases += [self.head(n + 1, self.one(*styles[2:6], "rule")) for n in range(self.one(0, 0, 0, 1, 1, 2))]
        self.start()
        for phase in self.phases:
            self.phase(phase)
        self.shared_steps()
        for _ in range(self.rng.randint(1, 4)):
            self.property()
        if self.often(0.6):
            amounts = [
                self.one("limit - clock", "limit - clock", self.w.of("int", self.sight)),
                self.w.of("int", self.sight),
            ]
            self.add(f"progress: {', '.join(amounts[: self.one(1, 2)])}")
        return self.out

    # ---- What is on the table

    def types(self):
        w = self.w
        self.add(f"players {w.ranges['Player'][1]}")
        self.add(f"setting faces: 2..3 = {w.ranges['Pip'][1]}")
        self.add(f"setting limit = {self.limit}")
        self.add("type Num = {}..{}".format(*w.ranges["Num"]))
        self.add("type Pip = 1..faces")
        self.add(f"type Colour = {' | '.join(w.names['Colour'])}")
        self.add("type Die = (pips: Pip, colour: Colour)")
        if self.often(0.3):
            self.add(f"type Card = {' | '.join(w.names['Card'])}")
            return
        rows = ["| name | number | worth | suit | bonus: Pip? | fits(n: Pip) |"]
        where = self.often(0.5)
        for number, name in enumerate(w.names["Card"] + ["joker"] * where, 1):
            test = self.one("n == 1", "n > 1", "n != faces", "true", f"n % 2 == {number % 2}")
            cells = (name, number, w.constant("int"), w.constant("Colour"), w.constant("Pip?"), test)
            rows.append(f"| {' | '.join(map(str, cells))} |")
        self.add(f"table Card{f' where number <= {len(rows) - 2}' * where}:", *indented(rows))
        w.has_columns = True

    def sort(self):
        match self.one("scalar", "scalar", "maybe", "many", "many", "many"):
            case "scalar":
                return self.one(*SCALARS, "Num", "Die")
            case "maybe":
                return f"{self.one(*SCALARS)}?"
        kind = self.one("set", "set", "bag", "bag", "list", "list", "pile", "pile", "pair")
        if kind == "pair":
            return Many(kind, self.one("Colour", "Num", "Card"))
        item = self.one(*ORDERED, "Pip", "Die")
        return Many(kind, item, None if kind == "set" else self.one(2, 2, 3))

    def state(self):
        w = self.w
        indexes = [self.one((), (), ("Player",), (self.one(*ORDERED, "bool"),)) for _ in range(self.one(1, 2, 2, 3))]
        indexes.append(self.one(("Player",), ("Player",), ("Player",), ("Player", self.one("Colour", "Pip"))))
        for number, index in enumerate(indexes):
            secret = self.often(0.6 if "leak" in self.flaws else 0.15)
            w.writable.append(Variable(f"v{number}", index, self.sort(), secret))
        if any(variable.secret for variable in w.writable):
            w.writable[:] = [Variable(v.name, v.indexes, v.sort, v.secret or is_pile(v)) for v in w.writable]
        self.sight = Sight(variables=(*w.writable, Variable("clock", (), "int")), everything=True)
        for variable in w.writable:
            pairs = [(w.fresh("i"), sort) for sort in variable.indexes]
            index = f"[{listed(pairs)[1:-1]}]" if pairs else ""
            line = f"{'secret' if variable.secret else 'state'} {variable.name}{index}: {variable.sort}"
            sort = variable.sort
            many = isinstance(sort, Many)
            if many and sort.limit and self.flawed("open"):
                line += " open"
            if not (sort.kind != "pair" if many else sort.endswith("?")) or self.often(0.7):
                same = [name for name, other in pairs if other == sort]
                line += f" = {same[0] if same else w.constant(sort)}"
            self.add(line + (self.audience(variable, pairs) if variable.secret else ""))
        short = self.flawed("open", 0.7)
        self.add(f"state clock: 0..{'limit - 1 open' if short else self.one('limit', 'limit', 'limit open')} = 0")

    def audience(self, variable, pairs):
        w, sight = self.w, self.sight.without(variable).having(*pairs)
        owner = next((name for name, sort in pairs if sort == "Player"), "first_player")
        viewer = w.fresh()
        return self.one(
            "",
            " seen by nobody",
            f" seen by {owner}",
            f" seen by {owner}",
            f" seen by {w.of('Player?', sight, 1)}",
            f" seen by {w.collection('set', 'Player', sight, 1)}",
            f" seen by each {viewer} when {w.about(viewer, 'Player', sight, 1)}",
            f" seen by each {viewer}",
        )

    def helpers(self):
        w = self.w
        for _ in range(self.one(0, 1, 2, 3)):
            pairs = [(w.fresh(), self.one(*SCALARS)) for _ in range(self.one(0, 1, 1, 2))]
            name, sort, reads = w.fresh("f"), self.one("bool", "bool", "int", "int", *SCALARS), self.often(0.7)
            body = w.of(sort, (self.sight if reads else Sight()).having(*pairs))
            self.add(f"def {name}{listed(pairs)}{f': {sort}' * (sort != 'int' and self.often(0.5))} = {body}")
            w.functions.append(Function(name, tuple(sort for _, sort in pairs), sort, reads))
        for _ in range(self.one(0, 1, 1, 2)):
            name, pairs = w.fresh("act"), [(w.fresh(), self.one(*SCALARS)) for _ in range(self.one(0, 1))]
            self.add(f"action {name}{listed(pairs)}:", *indented(w.block(self.sight.having(*pairs))))
            w.actions.append((name, tuple(sort for _, sort in pairs)))

    # ---- Phases and steps

    def head(self, level, style):
        pairs = [("turn", "Player")] if self.often(0.8) else []
        if self.often(0.3):
            sort = self.one("Pip", "Colour", "bool", "Card?", "Num", "Die", Many("set", "Colour"))
            pairs.append((self.w.fresh("a"), sort))
        return Phase(self.w.fresh("p"), tuple(pairs), style, level)

    def start(self):
        self.add(f"start {self.target(self.phases[0], Sight())}")

    def body(self, phase, sight):
        return self.w.block(sight)

    def target(self, phase, sight):
        def argument(name, sort):
            if name == "turn" and ("turn", sort) in sight.locals and self.often(0.85):
                return self.one("left_of(turn)", "left_of(turn)", "turn")
            return self.w.of(sort, sight, 1)

        arguments = ", ".join(argument(*pair) for pair in phase.parameters)
        return f"{phase.name}({arguments})" if arguments else phase.name

    def ending(self, sight):
        w, x = self.w, self.w.fresh()
        some = f"{x} for {x} in Player if {w.about(x, 'Player', sight, 1)}"
        match self.one("winner", "winner", "winner", "shared", "set", "nobody"):
            case "winner":
                return [f"end with winner {w.of('Player', sight)}"]
            case "shared" if w.risky():
                return [f"end with shared winners {some}"]
            case "shared":
                shared = f"  end with shared winners {some}"
                return [f"if size({{{some}}}) > 0:", shared, "else:", "  end with no winner"]
            case "set":
                return [f"end with shared winners {{{w.leaf('Player', sight)}, {w.leaf('Player', sight)}}}"]
        return ["end with no winner"]

    def onward(self, phase, sight, in_turn=False):
        """A statement that leaves the phase. `in_turn` picks the way by which every phase is reached."""
        main = [other for other in self.phases if not other.level]
        deeper = [other for other in self.phases if other.level == phase.level + 1]
        following = main[(main.index(phase) + 1) % len(main)] if in_turn and not phase.level else self.one(*main)
        if deeper and self.often(0.8 if in_turn else 0.4) and (not phase.level or not in_turn or self.often(0.6)):
            back = phase if phase.level else following
            return f"go {self.target(deeper[0], sight)} then {self.target(back, sight)}"
        if (phase.level and self.often(0.85)) or (self.w.risky() and self.often(0.1)):
            return "resume"
        return f"go {self.target(following, sight)}"

    def way_out(self, phase, sight):
        match self.one("stay", "stay", "go", "go", "go", "if", "if", "end", "do"):
            case "go":
                return [self.onward(phase, sight)]
            case "if":
                lines = [f"if {self.w.of('bool', sight, 1)}:", f"  {self.onward(phase, sight)}"]
                return lines + ["else:", f"  {self.onward(phase, sight)}"] * self.often(0.5)
            case "end" if not self.flawed("trap", 1):
                return [f"if {self.w.of('bool', sight, 1)} and clock > 2:", *indented(self.ending(sight))]
            case "do":
                name = self.w.fresh("leave")
                inner = self.sight.having(("who", "Player"))
                self.add(f"action {name}(who: Player):", f"  {self.onward(phase, inner)}")
                return [f"do {name}({self.w.of('Player', sight, 1)})"]
        return []

    def parameters(self, kind, sight, count):
        """As they are written, and as locals."""
        w, written, pairs = self.w, [], []
        for _ in range(count):
            name = w.fresh()
            stocks = [v for v in w.writable if isinstance(v.sort, Many) and v.sort.kind in ("set", "bag", "pile")]
            if kind == "chance" and stocks and self.often(0.7):
                stock = self.one(*stocks)
                earlier = [text.split(" from ")[1] for text in written if f" from {stock.name}" in text]
                text, sort = f"{name} from {earlier[0] if earlier else w.place(stock, sight)}", stock.sort.item
            elif self.often(0.1):
                item = self.one("Colour", "Pip", "Card")
                text, sort = f"{name}: 2 of {item}", Many("set", item)
            elif self.often(0.4):
                source, sort = w.source(sight, 1)
                text = f"{name} in {source}"
                if self.often(0.15):
                    text, sort = f"{name}: 2 of {source}", Many("picks", sort)
            else:
                used = [v.sort.item if isinstance(v.sort, Many) else v.sort for v in w.writable]
                sort = self.one(*(s for s in used if s not in ("Die", "Die?")), "Pip", "bool")
                text = f"{name}: {sort}"
            written.append(text)
            pairs.append((name, sort))
            sight = sight.having((name, sort))
        return (f"({', '.join(written)})" if written else ""), tuple(pairs)

    def step(self, phase, kind, *, actor=None, fallback=False, outside=""):
        """A `fallback` always applies, advances the clock and leads on, which keeps the game sound."""
        w = self.w
        name = w.fresh(kind[0] if kind != "must move" else "d")
        arguments = phase.parameters if not outside else ()
        full = self.sight.having(*arguments)
        known = full if "move" not in kind or self.flawed("leak", 0.9) else full.public()
        count = self.one(0, 1, 1, 1, 1, 2)
        if kind == "rule":
            count = int(self.flawed("open-choice", 0.8) or self.often(0.05))
        written, pairs = self.parameters(kind, known, count)
        if fallback and not self.flawed("gap", 0.4):
            pairs = ((w.fresh(), self.one("Pip", "bool", "Colour")),) if count else ()
            written = listed(pairs)
        full, known = full.having(*pairs, *pairs), known.having(*pairs)
        once = self.often(0.5 if kind == "rule" else 0.15) and not fallback
        head = f"{kind} {name}{written}{outside.rstrip()}"
        if "move" in kind:
            head += f" by {w.of('Player', known, 1) if self.flawed('contested', 0.5) else actor}"
        would_show = any(not v.secret and (is_pile(v) or f" from {v.name}" in written) for v in w.writable)
        if kind != "rule" and self.often(0.1):
            head += f" seen by {self.one('nobody', 'first_player')}" * (not once and not would_show)
        head += " once" * once + " otherwise" * self.often(0.35 if fallback else 0.05)
        if self.flawed("gap") if fallback else kind in ("rule", "must move") or self.often(0.6):
            condition = w.about(*pairs[-1], known, 1) if pairs and self.often(0.6) else w.of("bool", known)
            if kind in ("rule", "must move") and self.often(0.4):
                condition = f"clock % 2 == 1 {self.one('and', 'and', 'or')} {condition}"
            head += f" when {condition}"
        if kind == "chance" and self.often(0.5):
            amount = w.operand(known, 1)
            head += f" weight {amount if w.risky() else f'{amount} % 3 + {int(fallback)}'}"
        body = self.body(phase, full)
        settles = once and self.often(0.7)
        idle = self.flawed("endless", 0.7) if kind == "rule" else self.flawed("trap", 0.4)
        if not (settles or idle or (kind in ("move", "chance") and not fallback and self.often(0.15))):
            body.append("clock += 1")
        if not settles:
            body += [self.onward(phase, full, in_turn=True)] if fallback else self.way_out(phase, full)
        if pairs and all(any(own in line for line in body if line.startswith("go ")) for own, _ in pairs):
            head = head.replace(" seen by nobody", "").replace(" seen by first_player", "")
        self.steps.append(Step(name if outside else f"{phase.name}.{name}", kind, (*arguments, *pairs)))
        return name, [f"{head}:", *indented(body)]

    def simultaneous(self, phase):
        w, own = self.w, self.w.writable[-1]
        full = self.sight.having(*phase.parameters, ("me", "Player"))
        known = full if self.flawed("leak", 0.9) else full.public()
        for number in range(self.one(1, 2, 2)):
            name = w.fresh("e")
            written, pairs = self.parameters("move", known, self.one(0, 1, 1) if not number else 0)
            head = f"move {name}{written} by each me" + " otherwise" * self.often(0.3 * number)
            if self.often(0.6):
                head += f" when {w.about('me', 'Player', known.having(*pairs), 1)}"
            self.steps.append(Step(f"{phase.name}.{name}", "move", (*phase.parameters, *pairs, ("me", "Player"))))
            yield name, [f"{head}:", *indented(w.own_write(own, "me", full.having(*pairs, *pairs)))]

    def phase(self, phase):
        sight = self.sight.having(*phase.parameters)
        actor = "turn" if ("turn", "Player") in phase.parameters else self.w.of("Player", sight.public(), 1)
        head, first = f"phase {phase.name}{listed(phase.parameters)}", len(self.steps)
        if phase.style == "each":
            head += f" then {self.target(self.phases[0], sight)}"
            steps = list(self.simultaneous(phase))
        else:
            kind = "move" if phase.style == "duty" else phase.style
            steps = [self.step(phase, kind, actor=actor, fallback=True)]
            kinds = [kind] * self.one(0, 1, 1, 1, 2) if kind != "rule" else []
            kinds += ["must move"] * (phase.style == "duty")
            kinds += [self.one("chance", "move")] * self.flawed("contested", 0.5)
            kinds += [self.one("rule", "rule", "must move")] * self.flawed("conflict", 0.8)
            steps += [self.step(phase, other, actor=actor) for other in kinds]
        if self.often(0.8 if self.flaws & {"endless", "conflict", "open-choice"} else 0.3):
            steps.append(self.step(phase, "rule"))
        parts = [lines for _, lines in steps]
        # Only a later step overrides an earlier one, so there is no circle.
        duties = [s.label.split(".")[1] for s in self.steps[first:] if s.kind in ("rule", "must move")]
        if len(duties) > 1 and "conflict" not in self.flaws:
            parts.append([f"{duties[-1]} overrides {', '.join(duties[:-1])}"])
        elif len(steps) > 1 and self.often(0.3):
            loser, winner = sorted(self.rng.sample(range(len(steps)), 2))
            parts.append([f"{steps[winner][0]} overrides {steps[loser][0]}"])
        self.add(f"{head}:", parts=parts)

    def shared_steps(self):
        plain = [phase for phase in self.phases if phase.style != "each"]
        if self.often(0.25):
            homes = [phase for phase in plain if phase.level == 0 and phase.style == plain[0].style]
            kind = "chance" if plain[0].style == "chance" else self.one("rule", "must move")
            outside = f" in {', '.join(phase.name for phase in homes)}"
            self.add(*self.step(plain[0], kind, actor="first_player", outside=outside)[1])
        duties = [step.label for step in self.steps if step.kind in ("rule", "must move")]
        if self.often(0.08):
            step = self.one(*self.steps)
            sight = self.sight.having(*step.locals)
            narrowings = [f"    narrow {step.label} when {self.w.of('bool', sight, 1)}" for _ in range(2)]
            self.add('question doubt "When?":', '  reading seldom "Seldom.":', *narrowings, "  ruling seldom")
        when, ending = "clock >= limit", self.ending(self.sight)
        if self.flawed("trap", 0.6):
            lost = self.w.of("bool", self.sight, 1)
            self.add("phase limbo:", parts=[["move wait by first_player:", *indented(self.w.block(self.sight))]])
            ending = ["go limbo"] if self.often(0.15) else [f"if {lost}:", "  go limbo", "else:", *indented(ending)]
            self.add(f"rule finish in {', '.join(p.name for p in self.phases)} when {when}:", *indented(ending))
        else:
            self.add(f"rule finish when {when}:", *indented(ending))
        if duties:
            self.add(f"finish overrides {', '.join(duties)}")
        self.steps.append(Step("finish", "rule", ()))

    # ---- Properties

    def property(self):
        w = self.w
        kind = self.one("always", "never", "possible", "always possible")
        pairs = [(w.fresh(), self.one(*ORDERED, "bool"))] if self.often(0.3) else []
        sight, scope = self.sight.having(*pairs, *pairs), ""
        match self.one("all", "all", "in", "at"):
            case "in":
                phases = self.rng.sample(self.phases, min(self.one(1, 1, 2), len(self.phases)))
                scope = f" in {', '.join(phase.name for phase in phases)}"
                sight = sight.having(*(p for p in phases[0].parameters if p in phases[-1].parameters))
            case "at":
                step = self.one(*self.steps)
                scope, sight = f" at {step.label}", sight.having(*step.locals)
        condition = w.of("bool", sight)
        if self.often(0.45):
            phase = self.one(*self.phases)
            standing = self.one(
                "game_over",
                "game_over",
                f"{w.leaf('Player', sight)} in winners",
                "winners == nobody",
                f"in {phase.name}",
                f"in {self.target(phase, sight)}",
                "clock >= 2",
            )
            condition = self.one(f"({standing})", f"({standing}) and {condition}", f"({standing}) or {condition}")
        if kind in ("always", "never") and self.often(0.4):
            joint = "or" if kind == "always" else "and"
            condition = f"{condition} {joint} {w.of('bool', sight, 1)} {joint} {w.of('bool', sight, 1)}"
        self.add(f"{kind} {w.fresh('claim')}{listed(pairs)}{scope}: {condition}")

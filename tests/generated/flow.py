"""Random games whose bodies wait: with procedures, events, reactions, turns, teams and scoring."""

import random

from hypothesis import strategies as st

from tests.generated.expressions import SCALARS
from tests.generated.games import Author, GeneratedGame, is_pile, listed
from tests.generated.statements import indented


def make_flow_game(rng):
    return GeneratedGame(tuple(FlowAuthor(rng).game()))


def flow_games():
    return st.integers(0, 2**32).map(lambda seed: make_flow_game(random.Random(seed)))


class FlowAuthor(Author):
    def helpers(self):
        super().helpers()
        w = self.w
        self.procedures, self.result, self.in_procedure = [], None, False
        self.may_hide = not any(is_pile(variable) and not variable.secret for variable in w.writable)
        self.has_turns, self.has_teams, self.has_texts = self.often(0.6), self.often(0.3), False
        if self.has_turns:
            self.turns()
        if self.has_teams:
            self.teams()
        for _ in range(self.one(0, 1, 1, 2)):
            self.procedure()
        if self.often(0.4):
            self.event()
        if self.often(0.2):
            self.texts()

    def start(self):
        if self.often(0.7):
            return super().start()
        return self.add(
            "start:", *indented([*self.waiting(self.sight, 1), f"go {self.target(self.phases[0], self.sight)}"])
        )

    def body(self, phase, sight):
        return super().body(phase, sight) if phase.style == "each" or self.often(0.4) else self.lines(sight, 2)

    def ending(self, sight):
        w, x = self.w, self.w.fresh()
        if self.often(0.5):
            return super().ending(sight)
        if self.has_teams and self.often(0.3):
            return [f"end with winner team_of({w.of('Player', sight, 1)})"]
        amounts = [f"({w.operand(sight.having((x, 'Player'), (x, 'Player')), 1)})" for _ in range(self.one(1, 2))]
        criteria = ", then ".join(f"{self.one('highest', 'lowest')} {amount}" for amount in amounts)
        may_tie = self.flawed("open-choice") and all(phase.style != "each" for phase in self.phases)
        tie = "" if may_tie else self.one(", else shared", ", else no winner")
        return [f"end with {criteria} for {x} in Player{tie}"]

    # ---- Declarations

    def turns(self):
        w, x = self.w, self.w.fresh()
        seats = w.values("Player")
        way = self.one("", "", " anticlockwise", f" following [{', '.join(self.rng.sample(seats, len(seats)))}]")
        test = w.about(x, "Player", self.sight.public(), 1)
        self.add(
            f"turns of mover{way}" + f" skipping {x} when {x} != {self.one(*seats)} and ({test})" * self.often(0.5)
        )

    def teams(self):
        w, x = self.w, self.w.fresh()
        if w.ranges["Player"][1] == 2 and self.often(0.5):
            return self.add("teams Side = us | them alternating")
        self.add(f"def side({x}: Player) = if {w.about(x, 'Player', self.sight.public(), 1)} then us else them")
        return self.add("teams Side = us | them by side")

    def procedure(self):
        w, name = self.w, self.w.fresh("proc")
        pairs = [(w.fresh(), self.one(*SCALARS)) for _ in range(self.one(0, 1, 1))]
        self.result, self.in_procedure, sight = self.one(None, None, "bool", "Pip"), True, self.sight.having(*pairs)
        own, is_deep = (name, tuple(sort for _, sort in pairs), self.result), self.often(0.2)
        lines = self.lines(sight, 1)
        if is_deep or (self.result is None and self.often(0.15)):
            again = [f"do {w.call(*own[:2], sight)}", *(w.block(sight, 0, 1) if is_deep else ())]
            lines += [
                f"choose by {self.player(sight)}:",
                f"  move {w.fresh('m')}",
                f"  move {w.fresh('m')}:",
                *indented(indented(again)),
            ]
        head = f"procedure {name}{listed(pairs)}" + f" returns {self.result}" * bool(self.result)
        head += f" up to 2 deep{self.one('', ' open')}" * is_deep
        self.add(f"{head}:", *indented(lines + ([self.returning(sight)] if self.result else [])))
        self.procedures.append(own)
        self.result, self.in_procedure = None, False

    def event(self):
        w, name = self.w, self.w.fresh("ev")
        pairs = [(w.fresh(), self.one(*SCALARS)) for _ in range(self.one(0, 1))]
        own, sight = (name, tuple(sort for _, sort in pairs), None), self.sight.having(*pairs)
        chooser = f" ordered by {self.player(sight)}" if self.often(0.25) else ""
        self.in_procedure = True
        self.add(f"event {name}{listed(pairs)}{chooser}:", *indented(self.lines(sight, self.one(0, 1))))
        self.in_procedure, rules = False, {}
        for time in self.rng.choices(("before", "after", "after", "instead of"), k=self.one(1, 2, 3)):
            rule, more = w.fresh("h"), [(w.fresh(), self.one("Player", "bool")) for _ in range(self.one(0, 0, 0, 1, 2))]
            inner = sight.having(*more)
            lines = self.lines(inner, self.one(0, 0, 1))
            lines += [f"do {w.call(*own[:2], inner)}"] * (time == "instead of" and self.often(0.5))
            when = f" when {w.of('bool', inner, 1)}" if self.often(0.6) else ""
            self.add(f"rule {rule}{listed(more)} {time} {name}{when}:", *indented(lines))
            for earlier in rules.setdefault(time, []) if self.often(0.6) else ():
                self.add(f"{earlier} {'overrides' if time == 'instead of' or self.often(0.3) else 'precedes'} {rule}")
            rules.setdefault(time, []).append(rule)
        self.procedures += [own, own]

    def texts(self):
        w, sight = self.w, self.sight.having(("owner", "Player"))
        cells = ["", f"chance {w.fresh('c')}({w.fresh()}: bool)", f"choose {w.fresh()}: Pip by owner"]
        cells += [f"do {w.call(*each[:2], sight)}" for each in self.procedures] + ["pass the turn"] * self.has_turns
        rows = [
            f"| {name} | {'; '.join(filter(None, self.rng.sample(cells, 2)))} |" for name in ("charm", "hex", "ward")
        ]
        self.add("table Spell:", *indented(["| name | text(owner: Player): procedure |", *rows]))
        self.has_texts = True

    # ---- Statements

    def player(self, sight):
        plain = self.w.of("Player", sight.public(), 1)
        return self.one(plain, "mover", "next_player(mover)", f"previous_player({plain})") if self.has_turns else plain

    def players(self, sight):
        some = [f"others({self.player(sight)})", f"everyone_from({self.player(sight)})", "Player", "still_in"]
        return self.one(*some, *[f"opponents({self.player(sight)})", "members(us)"] * self.has_teams)

    def by(self, sight):
        return "" if self.has_turns and self.often(0.5) else f" by {self.player(sight)}"

    def returning(self, sight):
        same = [each for each in self.procedures if each[2] and each[2] == self.result]
        if same and self.often(0.4):
            return f"return {self.w.call(*self.one(*same)[:2], sight)}"
        return f"return {self.w.of(self.result, sight, 1)}" if self.result else "return"

    def lines(self, sight, depth):
        """What is bound before a wait is often used after it."""
        w = self.w
        if not depth:
            return w.block(sight, 0, 1)
        lines = []
        if self.often(0.4):
            name, sort = w.fresh(), self.one(*SCALARS, "int")
            lines.append(f"let {name} = {w.of(sort, sight if self.may_hide else sight.public(), 1)}")
            sight = sight.having(*[(name, sort)] * 3)
        return lines + self.waiting(sight, depth) + (w.block(sight, 0, 1) if self.often(0.6) else [])

    def waiting(self, sight, depth):
        kinds = [self.short] * 3 + [self.alternatives] * 2 + [self.at_once, self.reaction, self.reaction]
        kinds += [self.loop] * 2 + [self.branch] * 2 + [self.calling] * 4 * bool(self.procedures)
        kinds += [self.passing] * self.has_turns + [self.card_text] * 3 * self.has_texts
        return self.one(*kinds)(sight, depth - 1)

    def short(self, sight, depth):
        w, kind = self.w, self.one("move", "move", "chance")
        if self.often(0.3) or self.flawed("gap"):
            written, pairs = self.parameters(kind, sight if kind == "chance" else sight.public(), 1)
        else:
            pairs = ((w.fresh(), self.one("Pip", "bool", "Colour")),)
            written = listed(pairs)
        head = (
            f"choose {w.fresh('m')}{written}{self.by(sight)}" if kind == "move" else f"chance {w.fresh('c')}{written}"
        )
        if self.may_hide and " from " not in written and self.often(0.25):
            head += f" seen by {self.one('nobody', self.player(sight))}"
        return [head, *self.lines(sight.having(*pairs * 3), depth)]

    def move(self, sight, lines):
        w = self.w
        pairs = [(w.fresh(), self.one("Pip", "bool")) for _ in range(self.one(0, 0, 1))]
        when = f" when {w.of('bool', (sight if self.flawed('leak') else sight.public()).having(*pairs), 1)}"
        name = w.fresh("m")
        return name, [
            f"move {name}{listed(pairs)}{when * self.often(0.5)}:",
            *indented(lines(sight.having(*pairs * 2))),
        ]

    def alternatives(self, sight, depth):
        moves = [self.move(sight, lambda inner: self.lines(inner, depth)) for _ in range(self.one(1, 2))]
        lines = [line for _, own in moves for line in own]
        lines += [f"{moves[1][0]} overrides {moves[0][0]}"] if moves[1:] and self.often(0.3) else []
        head = f"choose{self.by(sight)}:"
        if self.often(0.5):
            return [head, *indented(lines), "else:", *indented(self.lines(sight, 0))]
        return [head, *indented(lines + [f"rule {self.w.fresh('r')} otherwise"] * (not self.flawed("gap")))]

    def at_once(self, sight, _):
        w, me = self.w, self.w.fresh()
        _, lines = self.move(sight.having((me, "Player")), lambda inner: w.own_write(w.writable[-1], me, inner))
        return [f"choose by each {me}{f' in {self.players(sight)}' * self.often(0.6)}:", *indented(lines)]

    def reaction(self, sight, depth):
        w, me = self.w, self.w.fresh()
        race = "" if self.flawed("contested") else self.one(" in order", " in order", " at random")
        only = f" if {w.about(me, 'Player', sight.public(), 1)}" if self.often(0.3) else ""
        inner = sight.having((me, "Player"), (me, "Player"))
        moves = [self.move(inner, lambda own: self.lines(own, depth))[1] for _ in range(self.one(1, 1, 2))]
        lines = [
            f"choose by any {me} in {self.players(sight)}{race}{only}:",
            *indented(line for own in moves for line in own),
        ]
        return lines + (["else:", *indented(self.lines(sight, 0))] if self.often(0.4) else [])

    def loop(self, sight, depth):
        w, x = self.w, self.w.fresh()
        match self.one("repeat", "while", "for", "for"):
            case "repeat":
                return [
                    f"repeat {self.one('2', f'{w.operand(sight.public(), 0)} % 3')} times:",
                    *indented(self.lines(sight, depth)),
                ]
            case "while":
                inner = sight.having((x, "int"))
                counting = f"{x} += 1" if not self.flawed("endless") else f"{x} = {x} * 1"
                test = f"{x} < 2" + f" and ({w.of('bool', inner, 1)})" * self.often(0.4)
                return [f"let {x}: 0..2 = 0", f"while {test}:", *indented([counting, *self.lines(inner, depth)])]
        source, item = (
            w.source(sight if self.may_hide else sight.public(), 0)
            if self.often(0.6)
            else (self.players(sight), "Player")
        )
        return [
            f"for {x} in {source} in order:",
            *indented(self.lines(sight.having((x, item), (x, item)), max(depth, self.one(0, 1)))),
        ]

    def branch(self, sight, depth):
        w = self.w
        leaving = self.one(None, None, self.returning(sight) if self.in_procedure else None, "end with no winner")
        lines = [f"if {w.of('bool', sight, 1)}{' and clock > 1' * (leaving == 'end with no winner')}:"]
        lines += indented([*self.short(sight, depth), *filter(None, [leaving])])
        return lines + (["else:", *indented(self.lines(sight, depth))] if self.often(0.4) else [])

    def calling(self, sight, depth):
        w, (name, sorts, result) = self.w, self.one(*self.procedures)
        call = w.call(name, sorts, sight if self.may_hide else sight.public())
        if result == "bool" and self.often(0.6):
            other = f"({w.of('bool', sight, 1)})"
            test = self.one(call, f"not {call}", f"{other} and {call}", f"{call} or {other}", f"{call} and not {call}")
            return [f"if {test}:", *indented(self.lines(sight, depth))]
        if result and self.often(0.8):
            x = w.fresh()
            return [f"let {x} = {call}", *self.lines(sight.having(*[(x, result)] * 3), depth)]
        return [f"do {call}"]

    def passing(self, sight, depth):
        return [self.one("pass the turn", "pass the turn", "reverse the turns"), *self.short(sight, depth)]

    def card_text(self, sight, _):
        x = self.w.fresh()
        return [f"chance {x}: Spell", f"do {x}.text({self.player(sight)})"]

"""Random well-typed expressions, as text.

A sort is a name such as `Pip`, a name with `?`, `int` for a plain number, or a `Many`. Whatever could fail
at the table is guarded, except that with the chance `risk` a guard is left out.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

NUMBERS = ("Num", "Pip", "Player")
ORDERED = (*NUMBERS, "Colour", "Card")
SCALARS = (*ORDERED, "bool", "Die")


class Many(NamedTuple):
    """`pair` is a `2 of` that is stored, and `picks` a set or bag of which only the items may be used."""

    kind: str
    item: str
    limit: int | None = None

    def __str__(self):
        if self.kind == "pair":
            return f"2 of {self.item}"
        return f"{self.kind} of {self.item}" + (f" up to {self.limit}" if self.limit else "")


class Variable(NamedTuple):
    name: str
    indexes: tuple
    sort: object
    secret: bool = False


class Function(NamedTuple):
    name: str
    parameters: tuple
    sort: object
    reads_state: bool


@dataclass(frozen=True)
class Sight:
    """What an expression may mention."""

    locals: tuple = ()
    variables: tuple = ()
    everything: bool = False
    """Whether all state is in sight, so that any `def` may be called."""

    def having(self, *pairs):
        return replace(self, locals=self.locals + pairs)

    def without(self, *variables):
        if not variables:
            return self
        return replace(self, variables=tuple(v for v in self.variables if v not in variables), everything=False)

    def public(self):
        return self.without(*(v for v in self.variables if v.secret))


@dataclass
class Expressions:
    rng: object
    risk: float
    ranges: dict
    """The bounds of each of `NUMBERS`."""
    names: dict
    """The members of `Colour` and `Card`."""
    functions: list = field(default_factory=list)
    has_columns: bool = False
    count: int = 0

    def fresh(self, stem="x"):
        self.count += 1
        return f"{stem}{self.count}"

    def often(self, chance):
        return self.rng.random() < chance

    def one(self, *options):
        return self.rng.choice(options)

    def risky(self):
        return self.often(self.risk)

    def values(self, sort):
        if sort in NUMBERS:
            low, high = self.ranges[sort]
            return [str(n) for n in range(low, high + 1)]
        if sort == "int":
            return ["0", "1", "2"]
        if sort == "Die":
            return [f"Die({pips}, {colour})" for pips in self.values("Pip") for colour in self.values("Colour")]
        return ["false", "true"] if sort == "bool" else self.names[sort]

    def constant(self, sort):
        if isinstance(sort, Many):
            values = self.values(sort.item)
            if sort.kind == "pair":
                return f"{{{', '.join(self.rng.sample(values, 2))}}}"
            items = ", ".join(self.rng.choices(values, k=self.rng.randint(1, sort.limit or 2)))
            return f"[{items}]" if sort.kind == "list" else f"{{{items}}}"
        if sort == "int":
            return self.one("0", "1", "1", "2", "3", "-1", "-2", "players", "faces")
        if sort.endswith("?"):
            return self.one("none", self.constant(sort[:-1]))
        return self.rng.choice(self.values(sort))

    def place(self, variable, sight, depth=0):
        indexes = ", ".join(self.of(sort, sight, depth) for sort in variable.indexes)
        return f"{variable.name}[{indexes}]" if indexes else variable.name

    def mention(self, wanted, sight, depth=0):
        """A local or a place whose sort is wanted, with that sort; or None."""
        found = [pair for pair in sight.locals if wanted(pair[1])]
        found += [(v, v.sort) for v in sight.variables if wanted(v.sort)]
        if not found:
            return None
        thing, sort = self.rng.choice(found)
        if isinstance(thing, Variable):
            return self.place(thing, sight.without(thing), depth), sort
        return thing, sort

    def of(self, sort, sight, depth=2):
        if isinstance(sort, Many):
            return self.collection(sort.kind, sort.item, sight, depth)
        if depth <= 0 or self.often(0.25):
            return self.leaf(sort, sight)
        if sort.endswith("?"):
            return self.optional(sort[:-1], sight, depth - 1)
        own = {"bool": self.condition, "int": self.number}.get(sort)
        if own and self.often(0.85):
            return own(sight, depth - 1)
        if not own and self.often(0.55):
            return self.particular(sort, sight, depth - 1)
        return self.general(sort, sight, depth - 1)

    def leaf(self, sort, sight):
        if self.often(0.85):
            if sort == "int" and (found := self.mention(lambda s: s in (*NUMBERS, "int"), sight)):
                return f"({found[0]} + 0)"
            if found := self.mention(lambda s: s == sort, sight):
                return found[0]
            if sort == "bool":
                return self.comparison(sight, 0)
        return self.constant(sort)

    def operand(self, sight, depth):
        """A number, whatever the name of its range."""
        found = self.often(0.5) and self.mention(lambda s: s in (*NUMBERS, "int"), sight)
        return found[0] if found else self.of("int", sight, depth)

    def guarded(self, guard, value, sort, sight):
        return value if self.risky() else f"(if {guard} then {value} else {self.leaf(sort, sight)})"

    def general(self, sort, sight, depth):
        """The forms that can have any sort."""
        item = "Num" if sort == "int" else sort
        x = self.fresh()
        match self.one("if", "let", "call", "call", "the", "extreme", "item", "item", "unwrap", "unwrap", "repeat"):
            case "let":
                bound = self.one(*SCALARS)
                value = self.of(bound, sight, depth)
                return f"(let {x} = {value} in {self.of(sort, sight.having((x, bound)), depth)})"
            case "call" if usable := [
                f for f in self.functions if f.sort == sort and (sight.everything or not f.reads_state)
            ]:
                function = self.rng.choice(usable)
                return self.call(function.name, function.parameters, sight, depth)
            case "the":
                clauses, inner = self.clauses(sight, depth)
                return self.guarded(
                    f"count(1 {clauses}) == 1", f"the({self.of(sort, inner, 0)} {clauses})", sort, sight
                )
            case "extreme" if sort in (*ORDERED, "int"):
                clauses, inner = self.clauses(sight, depth)
                fold = f"{self.one('min', 'max', 'median')}({self.of(sort, inner, depth)} {clauses})"
                return self.guarded(f"any(true {clauses})", fold, sort, sight)
            case "item" if sort != "int":
                items, at = self.collection("list", item, sight, depth), self.one("1", "2", self.operand(sight, 0))
                return self.guarded(f"{at} + 0 in 1..size({items})", f"{items}[{at}]", sort, sight)
            case "unwrap" if found := self.mention(lambda s: s == f"{sort}?", sight):
                return self.guarded(f"{found[0]} != none", found[0], sort, sight)
            case "repeat":
                times = self.operand(sight, 0)
                times = f"{times} % -3 + 1" if self.risky() else f"{times} % 3"
                onward = self.of(sort, sight.having((x, sort), (x, sort)), 1)
                return f"repeat({times}, {x} = {self.of(sort, sight, depth)}, {onward})"
        parts = (self.of("bool", sight, depth), self.of(sort, sight, depth), self.of(sort, sight, depth))
        return "(if {} then {} else {})".format(*parts)

    def call(self, name, parameters, sight, depth=1):
        arguments = ", ".join(self.of(sort, sight, depth) for sort in parameters)
        return f"{name}({arguments})" if arguments else name

    def particular(self, sort, sight, depth):
        if sort == "Die":
            return f"Die({self.of('Pip', sight, depth)}, {self.of('Colour', sight, depth)})"
        if sort == "Player" and self.often(0.6):
            return f"{self.one('left_of', 'right_of')}({self.of('Player', sight, depth)})"
        if sort in ("Pip", "Colour") and self.often(0.35):
            return f"{self.of('Die', sight, depth)}.{'pips' if sort == 'Pip' else 'colour'}"
        if sort == "Colour" and self.has_columns and self.often(0.4):
            return f"{self.of('Card', sight, depth)}.suit"
        if (sort not in NUMBERS or self.often(0.2)) and (start := self.declared(sort, sight)):
            return f"next({self.fresh()} after {start})"
        low, high = self.ranges[sort]
        number = self.number(sight, depth)
        if self.risky():
            return number
        size = high - low + 1
        return self.one(f"({number} % {size} + {low})", f"({number} % -{size} + {high})")

    def declared(self, sort, sight):
        """An expression that has the declared type itself, which `next` needs."""
        if found := self.mention(lambda s: s == sort, replace(sight, locals=())):
            return found[0]
        if sort == "Player":
            return self.one("first_player", f"left_of({self.leaf(sort, sight)})")
        return None if sort in NUMBERS else self.leaf(sort, sight)

    def optional(self, sort, sight, depth):
        if sort in ORDERED and self.often(0.5) and (start := self.declared(sort, sight)):
            x = self.fresh()
            return f"next({x} after {start} if {self.about(x, sort, sight, depth)})"
        if sort == "Pip" and self.has_columns and self.often(0.5):
            return f"{self.of('Card', sight, depth)}.bonus"
        if self.often(0.4):
            return f"(if {self.of('bool', sight, depth)} then {self.of(sort, sight, depth)} else none)"
        return self.of(sort, sight, depth)

    def about(self, name, sort, sight, depth):
        """A condition that likely depends on a new local."""
        if sort in SCALARS and self.often(0.6):
            signs = ("==", "!=", "!=", "<=", ">=") if sort in ORDERED else ("==", "!=")
            return f"({name} {self.one(*signs)} {self.of(sort, sight, depth)})"
        return self.of("bool", sight.having((name, sort)), depth)

    def comparison(self, sight, depth):
        found = self.mention(lambda s: s != "bool", sight)
        if not found or (depth and self.often(0.35)):
            sign = self.one("==", "!=", "<", "<=", ">", ">=")
            return f"({self.number(sight, depth)} {sign} {self.operand(sight, depth)})"
        text, sort = found
        if isinstance(sort, Many):
            if sort.kind != "picks" and self.often(0.25):
                other = self.one("{}", self.constant(sort), self.collection(sort.kind, sort.item, sight, 0))
                return f"({text} {self.one('==', '!=')} {other})"
            item = self.leaf(sort.item, sight)
            return self.one(f"({item} in {text})", f"({item} not in {text})", f"(size({text}) < 2)")
        signs = ("==", "!=", "!=", "<", "<=", ">", ">=") if sort in (*ORDERED, "int") else ("==", "!=")
        return f"({text} {self.one(*signs)} {self.of(sort, sight, depth)})"

    def condition(self, sight, depth):
        match self.one("compare", "compare", "compare", "logic", "logic", "not", "fold", "in", "range", "column"):
            case "logic":
                parts = [self.of("bool", sight, depth) for _ in range(self.one(2, 2, 3))]
                return f"({self.one(' and ', ' or ').join(parts)})"
            case "not":
                return f"(not {self.of('bool', sight, depth)})"
            case "fold":
                clauses, inner = self.clauses(sight, depth)
                return f"{self.one('all', 'any')}({self.of('bool', inner, depth)} {clauses})"
            case "in":
                source, item = self.source(sight, depth)
                wanted = f"{item}?" if item in ORDERED and self.often(0.3) else item
                return f"({self.of(wanted, sight, depth)} {self.one('in', 'not in')} {source})"
            case "range":
                number, low, high = self.of("int", sight, depth), self.of("int", sight, 0), self.of("int", sight, 0)
                return self.one(f"({number} in Pip)", f"({number} in {low}..{high})", f"({low} <= {number} < {high})")
            case "column" if self.has_columns:
                return f"{self.of('Card', sight, depth)}.fits({self.of('Pip', sight, depth)})"
        return self.comparison(sight, depth + 1 if depth else 0)

    def number(self, sight, depth):
        match self.one("sum", "sum", "sum", "divide", "divide", "sign", "size", "copies", "fold", "pair", "column"):
            case "divide":
                divisor = self.operand(sight, depth)
                if not self.risky():
                    divisor = self.one("2", "3", "-2", "-3", f"(2 * {divisor} - 1)")
                return f"({self.operand(sight, depth)} {self.one('/', '%')} {divisor})"
            case "sign":
                return self.one("abs({})", "(-{})").format(self.operand(sight, depth))
            case "size":
                return f"size({self.source(sight, depth)[0]})"
            case "copies":
                source, item = self.source(sight, depth)
                return f"copies({self.of(item, sight, 0)}, {source})"
            case "fold":
                if self.often(0.15):
                    return f"sum({self.collection('list', self.one(*NUMBERS), sight, depth)})"
                clauses, inner = self.clauses(sight, depth)
                if self.often(0.5):
                    return f"count({self.of(self.one('bool', 'int'), inner, 0)} {clauses})"
                return f"sum({self.operand(inner, depth)} {clauses})"
            case "pair":
                return f"{self.one('min', 'max')}({self.of('int', sight, depth)}, {self.of('int', sight, depth)})"
            case "column" if self.has_columns:
                return f"({self.of('Card', sight, depth)}.worth + 0)"
        return f"({self.operand(sight, depth)} {self.one('+', '+', '-', '*')} {self.operand(sight, depth)})"

    def clauses(self, sight, depth):
        """The `for`s and `if`s of a generator, and what is in sight inside them."""
        parts = []
        for _ in range(self.one(1, 1, 1, 1, 2)):
            x, (source, item) = self.fresh(), self.source(sight, depth)
            if self.often(0.1):
                source, item = f"{self.one(1, 2, 2)} of {source}", Many("picks", item)
            parts.append(f"for {x} in {source}")
            if self.often(0.5):
                parts.append(f"if {self.about(x, item, sight, 0)}")
            sight = sight.having((x, item), (x, item))
        return " ".join(parts), sight

    def source(self, sight, depth):
        """Something to run through, and the sort of its items."""
        if self.often(0.6) and (found := self.mention(lambda s: isinstance(s, Many), sight)):
            sort = found[1]
            return (
                self.collection(sort.kind, sort.item, sight, depth) if depth and sort.kind != "picks" else found[0]
            ), sort.item
        if self.often(0.15):
            return f"({self.operand(sight, 0)} % 2..{self.operand(sight, 0)} % 3)", "int"
        item = self.one(*ORDERED)
        return (item if self.often(0.6) else self.collection(self.one("set", "list"), item, sight, depth)), item

    def collection(self, kind, item, sight, depth):
        """Where nothing of that kind is in sight, a bag or a pile is written as a list."""
        kinds = ("set", "pair") if kind in ("set", "pair") else (kind,)
        found = self.mention(lambda s: isinstance(s, Many) and s.kind in kinds and s.item == item, sight)
        if found and kind in ("bag", "pile") and (depth <= 0 or self.often(0.6)):
            return found[0]
        if found and self.often(0.4):
            return found[0]
        brackets = "{{{}}}" if "set" in kinds else "[{}]"
        items = [self.of(item, sight, depth - 1) for _ in range(self.one(1, 2, 2, 3))]
        whole = found[0] if found and self.often(0.8) else brackets.format(", ".join(items))
        if depth <= 0:
            return whole
        match self.one("plain", "plus", "plus", "minus", "minus", "builder", "builder", "sorted", "if"):
            case "plus":
                return f"({whole} + {self.one(items[0], brackets.format(', '.join(items[:2])))})"
            case "minus":
                taken = self.leaf(item, sight)
                if self.risky():
                    return f"({whole} - {self.one(taken, f'[{taken}, {items[0]}]')})"
                return f"(if {taken} in {whole} then {whole} - {taken} else {whole})"
            case "builder":
                clauses, inner = self.clauses(sight, depth - 1)
                return brackets.format(f"{self.of(item, inner, depth - 1)} {clauses}")
            case "sorted" if kind == "list":
                return f"sorted({self.collection(self.one('set', 'bag', 'list', 'pile'), item, sight, depth - 1)})"
            case "if":
                return f"(if {self.of('bool', sight, depth - 1)} then {whole} else {whole} + {items[-1]})"
        return whole

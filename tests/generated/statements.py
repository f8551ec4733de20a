"""Random well-typed statements that stay in their phase, as lines of text."""

from dataclasses import dataclass, field

from tests.generated.expressions import SCALARS, Expressions, Many


def indented(lines):
    return [f"  {line}" for line in lines]


@dataclass
class Statements(Expressions):
    writable: list = field(default_factory=list)
    actions: list = field(default_factory=list)

    def block(self, sight, depth=1, length=None):
        lines = []
        for _ in range(length or self.one(1, 1, 2)):
            if self.often(0.12):
                name, sort = self.fresh(), self.one(*SCALARS)
                lines.append(f"let {name} = {self.of(sort, sight, 1)}")
                sight = sight.having((name, sort), (name, sort))
            lines += self.statement(sight, depth)
        return lines

    def statement(self, sight, depth):
        variable = self.rng.choice(self.writable)
        match self.one("if", "if", "for", "ordered", "do", "reset", *["write"] * 9) if depth else "write":
            case "if":
                lines = [f"if {self.of('bool', sight, 1)}:", *indented(self.block(sight, depth - 1, 1))]
                if self.often(0.5):
                    head = self.one("else:", "else:", f"else if {self.of('bool', sight, 1)}:")
                    lines += [head, *indented(self.block(sight, depth - 1, 1))]
                return lines
            case "for" if variable.indexes:
                x, sort = self.fresh(), variable.indexes[0]
                only = f" if {self.about(x, sort, sight, 0)}" if self.often(0.4) else ""
                return [f"for {x} in {sort}{only}:", *indented(self.own_write(variable, x, sight.having((x, sort))))]
            case "for" if isinstance(variable.sort, Many) and variable.sort.kind == "set":
                x, (source, item) = self.fresh(), self.source(sight, 0)
                added = self.of(variable.sort.item, sight.without(variable).having((x, item)), 1)
                return [f"for {x} in {source}:", f"  {variable.name} += {added}"]
            case "ordered":
                x, (source, item) = self.fresh(), self.source(sight, 1)
                return [
                    f"for {x} in {source} in order:",
                    *indented(self.block(sight.having((x, item), (x, item)), 0, 1)),
                ]
            case "do" if self.actions:
                return [f"do {self.call(*self.rng.choice(self.actions), sight)}"]
            case "reset":
                some = variable._replace(indexes=variable.indexes[: self.rng.randint(0, len(variable.indexes))])
                return [f"reset {self.place(some, sight)}"]
        return self.write(self.place(variable, sight, self.one(0, 0, 1)), variable.sort, sight)

    def own_write(self, variable, owner, sight):
        """Touches only the place of `variable` whose first index is `owner`."""
        sight = sight.without(variable)
        indexes = [owner, *(self.leaf(sort, sight) for sort in variable.indexes[1:])]
        return self.write(f"{variable.name}[{', '.join(indexes)}]", variable.sort, sight)

    def only_if(self, guard, line):
        return [line] if self.risky() else [f"if {guard}:", f"  {line}"]

    def write(self, place, sort, sight):
        if isinstance(sort, Many):
            return self.change_collection(place, sort, sight)
        if sort in ("Die", "Die?") and self.often(0.6):
            name, part = self.one(("pips", "Pip"), ("colour", "Colour"))
            line = f"{place}.{name} = {self.of(part, sight, 1)}"
            return [line] if sort == "Die" else self.only_if(f"{place} != none", line)
        if sort in ("Num", "Pip") and self.often(0.5):
            sign, amount = self.one("+", "-"), self.one("1", "1", self.operand(sight, 1))
            return self.only_if(f"{place} {sign} {amount} in {sort}", f"{place} {sign}= {amount}")
        if sort == "bool" and self.often(0.5):
            return [f"{place} = not {place}"]
        return [f"{place} = {self.of(sort, sight, self.one(1, 2, 2))}"]

    def change_collection(self, place, sort, sight):
        item, other = self.of(sort.item, sight, 1), self.leaf(sort.item, sight)
        if sort.kind == "pair":
            return self.only_if(f"{item} != {other}", f"{place} = {{{item}, {other}}}")

        def if_room(count, line):
            return self.only_if(f"size({place}) + {count} <= {sort.limit}", line) if sort.limit else [line]

        match self.one("add", "add", "add two", "take", "take", "take two", "assign", "special", "special", "special"):
            case "take":
                return self.only_if(f"{item} in {place}", f"{place} -= {item}")
            case "take two":
                guard = f"{item} != {other} and {item} in {place} and {other} in {place}"
                return self.only_if(guard, f"{place} -= {{{item}, {other}}}")
            case "add two":
                return if_room(2, self.one(f"{place} += [{item}, {other}]", f"{place} = {place} + {item} + {other}"))
            case "assign":
                value = self.collection(sort.kind, sort.item, sight, 2)
                if sort.limit:
                    x = self.fresh()
                    return [f"let {x} = {value}", *self.only_if(f"size({x}) <= {sort.limit}", f"{place} = {x}")]
                return [f"{place} = {value}"]
            case "special" if sort.kind == "pile":
                if self.often(0.25):
                    return if_room(2, f"put [{item}, {other}] under {place}")
                return if_room(1, f"put {item} under {place}")
            case "special" if sort.kind == "list":
                at = self.one("1", "2", f"size({place})")
                if sort.item == "Die" and self.often(0.5):
                    return self.only_if(f"{at} in 1..size({place})", f"{place}[{at}].pips = {self.leaf('Pip', sight)}")
                return self.only_if(f"{at} in 1..size({place})", f"{place}[{at}] = {item}")
        return if_room(1, f"{place} += {item}")

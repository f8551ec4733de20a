"""What is counted on each transition: a column for each figure but `never_ends`, which no transition shows."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from verifier.errors import Code, mistake, suggest, ticked
from verifier.interpreter import words
from verifier.interpreter.machine import Machine
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Property, PropertyKind
from verifier.odds.results import Kind

NEVER_ENDS = "never_ends"
LENGTH = "length"

Tallies = tuple[int, ...]
"""For each column: 1 if its condition holds on the way, or the amount that is added."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    text: str
    only_grows: bool = True
    """Whether no step, even one that was not followed, can make it smaller."""


class Sheet:
    """The columns of a game: `wins` by seat, `no_winner`, `length`, and each case of the `quantities`."""

    def __init__(self, machine: Machine, only: Collection[str] = ()) -> None:
        game = machine.game
        self.players = game.players
        own = [Column(f"wins({seat})", "chance", "") for seat in range(1, game.players + 1)]
        own += [Column("no_winner", "chance", ""), Column(LENGTH, "average", "")]
        self.length = len(own) - 1
        declared = {quantity: _columns(machine, quantity) for quantity in game.quantities}

        # A game's own names shadow the built-in ones.
        taken = {quantity.name for quantity in game.quantities}
        built_in = [column.name for column in own[:-1]] + [NEVER_ENDS, LENGTH]
        built_in = [name for name in built_in if family(name) not in taken]
        wanted = _wanted([*built_in, *(column.name for columns in declared.values() for column in columns)], only)
        self.quantities = tuple(q for q, columns in declared.items() if any(c.name in wanted for c in columns))
        self.offsets: list[int] = []
        """The first column of each quantity."""
        self.columns = list(own)
        for quantity in self.quantities:
            self.offsets.append(len(self.columns))
            self.columns += declared[quantity]
        self.built_in = len(own)

        numbers: dict[str, int | None] = {NEVER_ENDS: None} | {column.name: at for at, column in enumerate(own)}
        self.shown = [numbers[name] for name in built_in if name in wanted]
        """The columns to report, in order. None stands for `never_ends`."""
        self.shown += [at for at in range(len(own), len(self.columns)) if self.columns[at].name in wanted]
        self.adds = [column.kind == "average" for column in self.columns]

    def column(self, number: int | None) -> Column:
        return Column(NEVER_ENDS, "chance", "") if number is None else self.columns[number]

    def row(self, steps: int, winners: Collection[int] | None, declared: Iterable[int]) -> Tallies:
        """`winners` is None if the game goes on."""
        wins = [int(seat in (winners or ())) for seat in range(1, self.players + 1)]
        return (*wins, int(winners is not None and not winners), steps, *declared)

    def joined(self, a: Sequence[int], b: Sequence[int]) -> Tallies:
        """The tallies of one stretch of play and the next."""
        return tuple([x + y if adds else x | y for x, y, adds in zip(a, b, self.adds, strict=True)])


def family(name: str) -> str:
    """`wins`, of `wins(1)`."""
    return name.partition("(")[0]


def _columns(machine: Machine, quantity: Property) -> list[Column]:
    kind: Kind = "average" if quantity.kind is PropertyKind.AVERAGE else "chance"
    return [
        Column(
            words.named(quantity.name, case, quantity.parameters),
            kind,
            words.sentence(
                machine, quantity.notes, machine.frame.blank, dict(zip(quantity.parameters, case, strict=True))
            ),
            kind == "chance" or _never_negative(quantity.condition),
        )
        for case in quantity.cases
    ]


def _never_negative(amount: ir.Expr) -> bool:
    match amount:
        case ir.Const(value=int(value)):
            return value >= 0
        case ir.If():
            return _never_negative(amount.then) and _never_negative(amount.otherwise)
        case ir.Apply(op=ir.Op.SIZE | ir.Op.COPIES | ir.Op.ABS):
            return True
        case ir.Apply(op=ir.Op.ADD | ir.Op.MULTIPLY):
            return all(map(_never_negative, amount.operands))
    type_ = amount.type
    return isinstance(type_, ty.IntType) and type_.bounds is not None and type_.bounds[0] >= 0 and not type_.open


def _wanted(names: Sequence[str], only: Collection[str]) -> set[str]:
    wanted = set() if only else set(names)
    for word in only:
        found = {name for name in names if "".join(word.split()) in (family(name), "".join(name.split()))}
        if not found:
            families = list(dict.fromkeys(map(family, names)))
            hint = suggest(word, {*names, *families}, f"This game's figures are {ticked(families)}.")
            raise mistake(Code.USAGE, f"there is no figure `{word}`", None, hint)
        wanted |= found
    return wanted

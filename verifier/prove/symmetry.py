"""A statement about one player, said of each of the others. Most games treat all seats alike."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verifier.model import types as ty
from verifier.prove.system import System
from verifier.smt.terms import T, slots_in


def for_other_seats(system: System, term: T) -> Iterator[T]:
    """With every seat moved on by one, by two and so forth. Of a set or a list of players, only its place moves."""
    program, players, used = system.program, system.game.players, slots_in([term])
    for shift in range(1, players):
        system.budget.spend(10 + len(program.slots) // 10)
        moved = {slot: slot for slot in used}
        for variable, places in program.layout.places.items():
            seats = [ty.is_seat(index.type) for index in variable.indexes]
            for key, place in places.items() if any(seats) else ():
                other = tuple(
                    _seat(players, shift, at) if is_seat else at for at, is_seat in zip(key, seats, strict=True)
                )
                moved |= {old: new for old, new in zip(place.slots, places[other].slots, strict=True) if old in used}
        contents = {
            old: system.terms.mapped(program.state[new], partial(_seat, players, -shift))
            if ty.is_seat(ty.certain(program.slots[new].type))
            else program.state[new]
            for old, new in moved.items()
        }
        if (image := system.given(contents)(term)) != term:
            yield image


def _seat(players: int, shift: int, seat: int) -> int:
    """0 stands for `none`."""
    return seat and (seat - 1 + shift) % players + 1

"""What holds at every moment because of how a game is built, and so needs no proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from verifier.model import types as ty
from verifier.model.game import Components
from verifier.model.values import all_values, count_values, show
from verifier.smt import shapes
from verifier.smt.containers import Collections, Member, collection
from verifier.smt.lower import Program
from verifier.smt.terms import T

_MOST_COMPARISONS = 12_000
"""Of a kind of piece with a place, or with one position in a place that has an order."""


class Given(NamedTuple):
    term: T
    words: str


def sizes(program: Program) -> Iterator[Given]:
    """The size of a set or bag, which has a slot of its own, is the sum of its copies."""
    terms, state = program.terms, program.state
    for size, copies in program.layout.sizes():
        term = terms.equal(state[size], terms.sum(state[slot] for slot in copies))
        yield Given(term, f"{program.slots[size].name} counts its items")


def all_pieces(program: Program, box: Components) -> Given:
    """The places of some components hold as many pieces as the box has."""
    terms, collections = program.terms, Collections(program.terms)
    counts = (
        collections.size(collection(held)) if isinstance(type_, ty.CollectionType) else shapes.optional(held).some
        for type_, held in _contents(program, box)
    )
    return Given(terms.equal(terms.sum(counts), len(box.pieces)), f"there are {len(box.pieces)} of {box.name}")


def each_piece(program: Program, box: Components) -> Iterator[Given]:
    """The same for each kind of piece. Nothing, if that is too long to write out."""
    terms, collections, contents = program.terms, Collections(program.terms), _contents(program, box)
    kinds = Counter(box.pieces)
    if count_values(box.type) <= 2 * len(kinds):
        kinds.update(dict.fromkeys(all_values(box.type), 0))
    if len(kinds) * sum(1 + _positions(held) for _, held in contents) > _MOST_COMPARISONS:
        return
    for value, number in kinds.items():
        piece = shapes.lift(value, box.type)
        counts = (
            collections.copies(piece, collection(held), box.type)
            if isinstance(type_, ty.CollectionType)
            else shapes.equal(terms, held, piece)
            for type_, held in contents
        )
        yield Given(terms.equal(terms.sum(counts), number), f"the box has {number} of {show(value, box.type)}")


def each_sort(program: Program, box: Components) -> Iterator[Given]:
    """The same for the pieces that are alike in one field, such as their colour, if some place has an order.

    It follows from `each_piece`. But in a list, Z3 would have to try every way to arrange those pieces.
    """
    terms, collections, contents = program.terms, Collections(program.terms), _contents(program, box)
    if not (isinstance(box.type, ty.RecordType) and any(_positions(held) for _, held in contents)):
        return
    held = [
        member
        for type_, own in contents
        for member in (
            collections.members(collection(own), box.type) if isinstance(type_, ty.CollectionType) else _alone(own)
        )
    ]
    for at, (name, field) in enumerate(box.type.fields):
        sorts = Counter(piece[at] for piece in box.pieces)
        for value, number in sorts.items() if len(sorts) * len(held) <= _MOST_COMPARISONS else ():
            wanted = shapes.lift(value, field)
            counts = (terms.if_(shapes.equal(terms, _field(item, at), wanted), copies, 0) for item, copies in held)
            yield Given(terms.equal(terms.sum(counts), number), f"the box has {number} of {name} {show(value, field)}")


def _alone(held: shapes.Shape) -> list[Member]:
    maybe = shapes.optional(held)
    return [] if maybe.inner is None else [Member(maybe.inner, maybe.some)]


def _field(piece: shapes.Shape, at: int) -> shapes.Shape:
    assert isinstance(piece, shapes.Record)
    return piece.fields[at]


def _contents(program: Program, box: Components) -> list[tuple[ty.Type, shapes.Shape]]:
    places = (place for variable in box.places for place in program.layout.places[variable].values())
    return [(place.form.type, place.form.read(program.terms, place.of(program.state))) for place in places]


def _positions(held: shapes.Shape) -> int:
    row = held.under if isinstance(held, shapes.Pile) else held
    return len(row.items) if isinstance(row, shapes.Row) else 0

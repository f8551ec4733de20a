"""How a value without collections in it is one 64-bit number in C.

A number is itself, a name is its position, and a truth is 0 or 1. A record is its rank among the values of its type.
`none` is the lowest 64-bit number. So these numbers are ordered as the values are.

A value's *rank* counts from 0 among the values of one type, `none` first. Ranks are what the state holds, and what
picks an entry of a table or a bit of a set.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache

from verifier.kernel import LARGEST
from verifier.model import types as ty
from verifier.model.bounds import range_of
from verifier.model.values import NONE, Value

NO_VALUE = -(2**63)
"""`NONE` in c/values.h."""


@dataclass(frozen=True)
class Domain:
    """The numbers from `low` to `high`, and `none` too if it is `optional`."""

    low: int
    high: int
    optional: bool = False

    @property
    def count(self) -> int:
        return self.high - self.low + 1 + self.optional

    @property
    def bits(self) -> int:
        """How many a rank needs."""
        return max(self.count - 1, 0).bit_length()

    def __contains__(self, number: int) -> bool:
        return self.optional if number == NO_VALUE else self.low <= number <= self.high

    def rank(self, number: int) -> int:
        return 0 if number == NO_VALUE else number - self.low + self.optional

    def number(self, rank: int) -> int:
        return NO_VALUE if self.optional and not rank else rank + self.low - self.optional


@cache
def domain_of(type_: ty.Type) -> Domain | None:
    """Of a bounded type. None if its values are not numbers in C."""
    inner, optional = ty.certain(type_), isinstance(type_, ty.MaybeType)
    if isinstance(inner, ty.CollectionType):
        return None
    if not isinstance(inner, ty.RecordType):
        return Domain(*range_of(inner), optional)
    fields = [domain_of(field) for _, field in inner.fields]
    count = math.prod(field.count if field else LARGEST + 1 for field in fields)
    return Domain(0, count - 1, optional) if all(fields) and count <= LARGEST else None


def known_domain(type_: ty.Type) -> Domain:
    domain = domain_of(type_)
    assert domain, type_
    return domain


def strides(domains: list[Domain]) -> list[int]:
    """The rank of several values together is the sum of their ranks, each times its stride."""
    return [math.prod(later.count for later in domains[at + 1 :]) for at in range(len(domains))]


@cache
def fields_of(record: ty.RecordType) -> list[tuple[ty.Type, Domain, int]]:
    """The type, domain and stride of each field of a record that is a number."""
    types = [field for _, field in record.fields]
    domains = [known_domain(field) for field in types]
    return list(zip(types, domains, strides(domains), strict=True))


def number_of(value: Value, type_: ty.Type) -> int:
    if value is NONE:
        return NO_VALUE
    if not isinstance(record := ty.certain(type_), ty.RecordType):
        return int(value)
    parts = zip(value, fields_of(record), strict=True)
    return sum(domain.rank(number_of(part, field)) * stride for part, (field, domain, stride) in parts)


def value_of(number: int, type_: ty.Type) -> Value:
    if number == NO_VALUE:
        return NONE
    if isinstance(record := ty.certain(type_), ty.RecordType):
        fields = fields_of(record)
        return tuple(value_of(domain.number(number // stride % domain.count), own) for own, domain, stride in fields)
    return bool(number) if record == ty.BOOL else number

"""The arguments of a move that has no `shown as`, as the English words after its verb."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from verifier.book.nouns import Nouns, spaced
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Step
from verifier.model.values import NONE, Value

_PREPOSITIONS = frozenset({"against", "at", "for", "from", "into", "on", "onto", "over", "to", "towards", "with"})


def after_the_verb(nouns: Nouns, step: Step, values: Sequence[Value]) -> str:
    """Such as `from e2 to e4`, `the ace of clubs`, or `mung (field 1)`."""
    parameters = [parameter.local for parameter in step.parameters]
    texts = [_thing(nouns, local, value) for local, value in zip(parameters, values, strict=True)]
    if " " in spaced(step.name):  # In `fill line 1`, the name of the move has said what is numbered.
        texts[0] = texts[0].removeprefix(f"{nouns.kind(parameters[0].type)} ")
    words = _prepositions(nouns, parameters)
    if len(texts) > 1 and not any(words) and _are_alike(parameters):
        return nouns.catalogue.all_of(texts)
    main, further = [], []
    for at, (local, word, text) in enumerate(zip(parameters, words, texts, strict=True)):
        if word or at == 0:
            main.append(f"{word} {text}".lstrip())
        else:
            further.append(_named(nouns, local, text))
    return " ".join(main) + (f" ({', '.join(further)})" if further else "")


def _thing(nouns: Nouns, local: ir.Local, value: Value) -> str:
    text, type_ = nouns.value(value, local.type), ty.certain(local.type)
    if value is NONE:
        return text
    if nouns.is_direction(type_) or nouns.is_playing_card(type_):
        return f"the {text}"
    return f"{nouns.kind(type_)} {text}" if text.isdigit() and nouns.numbers_things(type_) else text


def _prepositions(nouns: Nouns, parameters: Sequence[ir.Local]) -> list[str]:
    """A parameter may be named by one. A space before `to` a space or a direction is where the move begins."""
    words = [p.name if p.name in _PREPOSITIONS else "to" if nouns.is_direction(p.type) else "" for p in parameters]
    for at, (local, following) in enumerate(itertools.pairwise(parameters)):
        is_way = words[at + 1] == "to" and (nouns.is_space(following.type) or nouns.is_direction(following.type))
        if is_way and nouns.is_space(local.type) and not words[at]:
            words[at] = "from"
    return words


def _are_alike(parameters: Sequence[ir.Local]) -> bool:
    """As in `swap(a: Card, b: Card)`, where neither the types nor the names tell them apart."""
    return all(local.type == parameters[0].type and len(local.name) <= 2 for local in parameters)


def _named(nouns: Nouns, local: ir.Local, text: str) -> str:
    if text.lstrip("-").isdigit():
        return nouns.index(local, text)
    says_more = len(local.name) > 2 and spaced(local.name) != nouns.kind(local.type)
    return f"{spaced(local.name)}: {text}" if says_more else text

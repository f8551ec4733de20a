"""C for what a player sees of a position: the `view` of c/model.h.

A view is the moment with all that is hidden made blank, but for the sizes of collections. After it comes a bit for each
secret place, which says whether the player sees it.
"""

from __future__ import annotations

from dataclasses import replace

from verifier.codegen import forms, places
from verifier.codegen.expressions import STATE, Expressions
from verifier.codegen.forms import WORD, Array, Form, Group
from verifier.codegen.places import Address
from verifier.codegen.unit import Unit
from verifier.codegen.values import Scalar
from verifier.model import effects
from verifier.model.game import Audience, Phase, StepKind


def write_view(unit: Unit) -> dict[str, str]:
    """Gives the members of the `Model` that it has written: none if no leak can be."""
    game, layout, writer = unit.game, unit.layout, Expressions(unit)
    code, public = writer.code, [part for variable, part in layout.variables.items() if not variable.secret]
    secret_places = sum(len(audience.variable.keys) for audience in game.audiences)
    words = layout.words + forms.words_for(secret_places)

    masks = []
    for phase in game.phases:
        used = [part for step, part in layout.flags.items() if step in phase.steps and step.kind is not StepKind.RULE]
        masks += [*layout.mask([*public, *layout.frames[0], *used]), *[0] * (words - layout.words)]
    mask = code.let(f"{unit.source.words(masks)} + {writer.phase()} * {words}", "const Word *")
    with code.count_to(words) as at:
        code.line(f"view[{at}] = {at} < {layout.words} ? s[{at}] & {mask}[{at}] : 0;")
    code.line("begin(h);")
    flags = Address("view", layout.words * WORD)
    for audience in game.audiences:
        _show_secret(writer, audience, flags)
        flags += len(audience.variable.keys)

    leaky = [bool(game.audiences) and _may_leak(phase) for phase in game.phases]
    if not any(leaky) and not code.can_fail:
        return {}
    code.line("return 0;")
    code.finish("static Fault view(Heap *h, const Word *s, int64_t player, Word *view)")
    return {
        "view": "view",
        "leaky": f"(const uint8_t[]){{{', '.join(str(int(each)) for each in leaky)}}}",
        "view_words": str(words),
    }


def _may_leak(phase: Phase) -> bool:
    """Where the moves follow from what all can see, two positions that look alike have the same."""
    heads = tuple(step.head for step in phase.steps)
    hidden = effects.reads_secret(heads) or any(step.once and step.kind is StepKind.RULE for step in phase.steps)
    return hidden and any(step.kind in (StepKind.MOVE, StepKind.MUST_MOVE) for step in phase.steps)


def _show_secret(writer: Expressions, audience: Audience, flags: Address) -> None:
    code, variable = writer.code, audience.variable
    offset, array = writer.unit.layout.variables[variable]
    assert isinstance(array, Array)
    writer.locals[audience.viewer] = Scalar(audience.viewer.type, "player")
    with code.count_to(array.count) as at, code.temporary():
        writer.bind_case(variable.indexes, variable.keys, at)
        place = (STATE + offset).item(array, at)
        with code.block(f"if ({writer.number(audience.condition)})"):
            places.copy(code, replace(place, base="view"), place, array.item.width)
            code.line(f"view[({flags.offset} + {at}) / 64] |= (Word)1 << ({flags.offset} + {at}) % 64;")
        if audience.size_shows:
            with code.block("else"):
                _show_sizes(writer, place, array.item)


def _show_sizes(writer: Expressions, address: Address, form: Form) -> None:
    """The size of a collection is written where the collection would be."""
    if not isinstance(form, Group) or not form.width:
        return
    if form.role in ("record", "optional"):
        for offset, part in form.parts:
            _show_sizes(writer, address + offset, part)
    else:
        places.add(writer.code, replace(address, base="view"), writer.values.size(writer.values.load(address, form)))

"""Where everything lies in the machine words of a words, and the way from the interpreter's moments and back."""

from __future__ import annotations

import sys
from array import array as word_array
from collections.abc import Sequence
from functools import cached_property

from verifier.codegen import forms
from verifier.codegen.forms import WORD, Array, Form, Group, Part, decode, encode
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, RESUMES, SPENT, WINNERS, Frame, Moment
from verifier.kernel import Unsupported
from verifier.kernel.bounds import Bounds
from verifier.kernel.control import Control
from verifier.kernel.piles import Piles
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.bounds import item_of, numbers
from verifier.model.game import Game, Step
from verifier.model.values import Value

_MOST_WORDS = 20_000
_MOST_ONCE_BITS = 16


class Layout:
    """A moment has a place for each variable, for the phase and its arguments, and for what `then` and `once` remember.

    The phases share one run of bits for their arguments, in which a finished game has its winners. So do they for
    their steps with `once`, each of which has a flag for every instance.
    """

    def __init__(self, game: Game, control: Control, bounds: Bounds) -> None:
        self.game = game
        self._piles = Piles(game)
        self.arguments: dict[int, Group] = {
            phase.head.number: self._record([local.type for local in phase.head.parameters]) for phase in game.phases
        }
        self.arguments[OVER] = self._record([ty.CollectionType("set", numbers(1, game.players))])
        steps = [step for phase in game.phases if phase.head.number in control.stacks for step in phase.steps]
        self.codes: dict[Step, Group] = {step: self._code(step, bounds) for step in steps}
        """How the arguments of an instance are one word, its code."""
        once = {
            phase.head.number: [step for step in phase.steps if step.once and not step.each and step in self.codes]
            for phase in game.phases
        }
        flags = {number: forms.record((), [self._flags(step) for step in own]) for number, own in once.items()}

        phase = forms.number(numbers(OVER, len(game.phases) - 1))
        later: Form = _blank(max((self.arguments[number].width for number in control.remembered), default=0))
        parts: list[Form] = [
            *(forms.array(self.form(variable.type, variable), len(variable.keys)) for variable in game.variables),
            _blank(max((own.width for own in flags.values()), default=0)),
            phase,
            _blank(max(own.width for own in self.arguments.values())),
            *(part for _ in range(control.depth) for part in (phase, later)),
        ]
        offsets, width = forms.arrange([part.width for part in parts])
        self.words = max(forms.words_for(width), 1)
        if self.words > _MOST_WORDS:
            widest = max(zip(game.variables, parts, strict=False), key=lambda pair: pair[1].width, default=None)
            raise Unsupported("its state is too large", widest[0].span if widest else None)
        placed = list(map(Part, offsets, parts))
        self.variables = dict(zip(game.variables, placed, strict=False))
        self.all_flags, *frames = placed[len(game.variables) :]
        self.frames = list(zip(frames[::2], frames[1::2], strict=True))
        """A phase and the room for its arguments: first the present ones, then those that `then` remembers."""
        self.flags = {
            step: Part(self.all_flags.offset + part.offset, part.form)
            for number, own in once.items()
            for step, part in zip(own, flags[number].parts, strict=True)
        }

    def form(self, type_: ty.Type, variable: ir.Variable | None = None, narrow: bool = False) -> Form:
        return forms.form_of(type_, self._piles.put_under(variable), narrow)

    def _record(self, types: Sequence[ty.Type], narrow: bool = False) -> Group:
        return forms.record(types, [self.form(type_, narrow=narrow) for type_ in types])

    def _code(self, step: Step, bounds: Bounds) -> Group:
        types = [bounds.bind(parameter.local, item_of(bounds.of(parameter.source))) for parameter in step.parameters]
        for narrow in (step.once, True):
            if (form := self._record(types, narrow)).width <= WORD:
                return form
        raise Unsupported(f"the arguments of `{step.label}` can be too many different things", step.span)

    def _flags(self, step: Step) -> Array:
        if self.codes[step].width > _MOST_ONCE_BITS:
            raise Unsupported(f"`{step.label}` has too many instances for `once` to remember", step.span)
        return forms.array(forms.number(ty.BOOL), 1 << self.codes[step].width)

    @property
    def control(self) -> list[Part]:
        """All that says where play stands."""
        return [self.all_flags, *(part for frame in self.frames for part in frame)]

    def numbers(self) -> list[Part]:
        """Every number of the state and of the phases' arguments."""
        (phase, arguments), state = self.frames[0], self.variables.values()
        whole = [
            *state,
            phase,
            *(Part(arguments.offset, form) for number, form in self.arguments.items() if number != OVER),
        ]
        found = (part for offset, form in whole for part in forms.numbers_in(form, offset))
        return list({(part.offset, part.form.width): part for part in found}.values())

    # ---- Whole moments

    @cached_property
    def first(self) -> int:
        """The bits before `start`."""
        return sum(encode(variable.first, form) << offset for variable, (offset, form) in self.variables.items())

    def pack(self, moment: Moment, frame: Frame) -> bytes:
        bits = 0
        for variable, (offset, form) in self.variables.items():
            bits |= encode(moment[frame.places[variable].start : frame.places[variable].stop], form) << offset
        now = (moment[PHASE], (moment[WINNERS],) if moment[PHASE] == OVER else moment[ARGUMENTS:])
        for (number, values), (phase, arguments) in zip([now, *moment[RESUMES][::-1]], self.frames, strict=False):
            bits |= encode(number, phase.form) << phase.offset
            bits |= encode(values, self.arguments[number]) << arguments.offset
        for step, (offset, _) in self.flags.items():
            for name, values in moment[SPENT]:
                if (step.phase.number, step.name) == (moment[PHASE], name):
                    bits |= 1 << offset + encode(values, self.codes[step])
        return word_array("Q", self.split(bits)).tobytes()

    def unpack(self, words: bytes, frame: Frame, like: tuple[bytes, Moment] | None = None) -> Moment:
        """`like` is a moment in both forms. Only the places in which this one differs from it are read."""
        bits, control = join(words), ARGUMENTS + frame.argument_slots
        known, moment = (join(like[0]), like[1]) if like else (self.first, frame.blank)
        slots = [*frame.blank[:control], *moment[control:]]
        for variable, (offset, form) in self.variables.items():
            assert isinstance(form, Array)
            differing = (bits ^ known) >> offset & (1 << form.width) - 1
            while differing:
                at = (differing.bit_length() - 1) // form.stride
                slots[frame.places[variable][at]] = decode(bits >> offset + at * form.stride, form.item)
                differing &= (1 << at * form.stride) - 1
        return self._with_control(slots, bits, frame)

    def _with_control(self, moment: list[Value], bits: int, frame: Frame) -> Moment:
        standing: list[tuple[int, tuple[Value, ...]]] = []
        for phase, arguments in self.frames:
            number = decode(bits >> phase.offset, phase.form)
            standing.append((number, decode(bits >> arguments.offset, self.arguments[number])))
        if standing[0][0] == OVER:
            (moment[WINNERS],) = standing[0][1]
            return tuple(moment)
        padded = [(number, (*own, *[0] * (frame.argument_slots - len(own)))) for number, own in standing]
        moment[PHASE], moment[ARGUMENTS : ARGUMENTS + frame.argument_slots] = padded[0]
        moment[RESUMES] = tuple(each for each in padded[:0:-1] if each[0] != OVER)
        moment[SPENT] = tuple(
            sorted(
                (step.name, decode(code, self.codes[step]))
                for step, (offset, form) in self.flags.items()
                if step.phase.number == moment[PHASE]
                for code in range(form.width)
                if bits >> offset + code & 1
            )
        )
        return tuple(moment)

    def split(self, bits: int, words: int | None = None) -> list[int]:
        data = bits.to_bytes(8 * (words or self.words), "little")
        return [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data), 8)]

    def mask(self, parts: Sequence[Part]) -> list[int]:
        return self.split(sum((1 << form.width) - 1 << offset for offset, form in parts))


def join(words: bytes) -> int:
    """The bits of some machine words, as one number. The first word is the lowest."""
    own = word_array("Q", words)
    if sys.byteorder == "big":
        own.byteswap()
    return int.from_bytes(own.tobytes(), "little")


def _blank(width: int) -> Array:
    """Bits that several forms share."""
    return forms.array(forms.number(ty.BOOL), width)

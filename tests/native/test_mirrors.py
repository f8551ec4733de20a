"""What Python repeats of the C files is as they have it."""

import ctypes
import importlib
import struct

import pytest

from verifier.codegen import numbering, source, steps
from verifier.native import compiler
from verifier.native import steps as native_steps
from verifier.native.library import Constants, Mirror
from verifier.odds import compiled, graph

for module in ("native.graph", "native.playout", "odds.bounds", "odds.player"):
    importlib.import_module(f"verifier.{module}")


def holds_in_c(file, conditions):
    path = compiler.SOURCES / file
    lines = ["#define WORDS 1", f'#include "{path.name}"', *(f'_Static_assert({c}, "");' for c in conditions)]
    try:
        return bool(compiler.compiled("\n".join([*lines, f"// {path.read_bytes().hex()}"]), ["-O0"], [path.parent]))
    except compiler.CompilerFailed:
        return False


@pytest.mark.parametrize("mirror", Mirror.__subclasses__(), ids=lambda mirror: mirror.__name__)
def test_each_field_has_its_offset_and_size(mirror):
    file, name = mirror.c_type
    assert holds_in_c(
        file,
        [
            f"offsetof({name}, {field}) == {getattr(mirror, field).offset}"
            f" && sizeof((({name} *)0)->{field}) == {ctypes.sizeof(type_)}"
            for field, type_ in mirror._fields_
        ],
    )


@pytest.mark.parametrize("constants", Constants.__subclasses__(), ids=lambda each: each.__module__)
def test_each_constant_has_its_value(constants):
    assert holds_in_c(constants.c_file, [f"{each.name} == {each.value}" for each in constants])


def test_the_other_numbers_that_both_sides_know():
    size = native_steps._INSTANCE.size
    assert holds_in_c(
        "values.h",
        [
            f"TUPLE == {source.FIRST_TUPLE}ll && NONE + 1 == {numbering.NO_VALUE + 1}ll",
            f"PHASE_STEPS == {steps.PHASE_STEPS}",
            f"sizeof(Instance) == {size} && offsetof(Instance, step) == {struct.calcsize('=Qq')}",
        ],
    )
    names = {
        compiled: "OUTCOME STEPS WON_BY COUNTED ENDED STUCK CUT_OFF GROWS SHRINKS",
        graph: "ROOT BEYOND FIRST_POSITION SEVERAL NOBODY",
    }
    assert holds_in_c(compiled.C_FILE, [f"{n} == {getattr(owner, n)}" for owner in names for n in names[owner].split()])


def test_a_wrong_offset_would_be_noticed():
    assert not holds_in_c("model.h", ["offsetof(Array, count) == 0"])

"""A game as C source, with its loops, arrays and functions kept. The result is the `Model` of native/c/model.h.

numbering, forms, layout     how values are numbers, and where they lie in the bits of a moment
source, places               C text, and C for runs of bits
values, operations           how generated code holds values, and what it does with them
expressions, masks           C for expressions; conditions for a whole set at once
statements, steps            C for bodies, and for which steps apply
claims, views                C for properties, and for what a player sees
unit, generate               what these share, and the whole file
"""

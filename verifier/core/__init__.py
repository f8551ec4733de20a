"""Game to bounded integer slots and guarded steps, for the compiled search and for Z3.

    terms, evaluate          integer formulas, and what they are worth
    shapes, containers       values of any type, made of terms
    layout, board            which slot holds what
    operations, expressions, statements, faults
                             running the game's code on terms
    program, lower           the result, and how it is put together
    menu                     which steps apply, as terms

It shares no evaluation code with the interpreter, so the two check each other. They agree on every
moment that play can reach. What a term is worth in any other state, or after a fault, means nothing.
"""

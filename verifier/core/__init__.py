"""Game to bounded integer slots and guarded steps, for the compiled search and for Z3.

    terms                    integer formulas, simplified as they are built
    shapes, collections      values of any type, made of terms
    layout                   which slot holds what
    expressions, statements  running the game's code on terms
    program, lower           the result, and how it is put together
    menu                     which steps apply, as terms

It shares no evaluation code with the interpreter, so the two check each other. They agree on every
moment that play can reach. What a term is worth in any other state, or after a fault, means nothing.
"""

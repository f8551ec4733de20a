"""A game as integer formulas for Z3: bounded slots and guarded steps, with every loop and collection written out.

    terms, evaluate          integer formulas, and what they are worth
    shapes, containers       values of any type, made of terms
    layout, state            which slot holds what
    operations, expressions, statements, faults
                             running the game's code on terms
    program, lower           the result, and how it is put together
    menu                     which steps apply, as terms

It shares no evaluation code with the interpreter, so the two check each other. They agree on every
moment that play can reach. What a term is worth in any other state, or after a fault, means nothing.
"""

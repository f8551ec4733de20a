"""A game as integer formulas for Z3: bounded slots and guarded steps, with every loop and collection written out.

    budget                   the work that all of this, and proving, may take
    terms, maker, substitution, changes, evaluate, smtlib
                             integer formulas, what they are worth, and their text
    shapes, containers       values of any type, made of terms
    layout, state            which slot holds what
    operations, expressions, statements, faults
                             running the game's code on terms
    splitting, unknowns      keeping that short: case by case, and without what is too costly
    closures                 what is still known of a set that a costly `repeat` grows
    parts                    a parameter that takes some items of a large collection
    program, lower           the result, and how it is put together
    construction             what holds because of how a game is built
    menu                     which steps apply, as terms

It shares no evaluation code with the interpreter, so the two check each other. They agree on every
moment that play can reach. What a term is worth in any other state, or after a fault, means nothing.
"""

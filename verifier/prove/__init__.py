"""Proofs with Z3, for games that are too large to search. docs/proofs.md tells how they go.

What a proof has to trust:

    system                        the game as transitions
    hazards, leaks, rankings      each check as moments that must never come
    ledger                        accepts invariants, once Z3 has shown that they hold by induction
    solver, sat_solver            Z3 and CaDiCaL, as they draw on the budget
    portfolio                     which of the two is asked
    dead_ends                     that the game cannot end from some position

It also trusts all of `verifier.smt`, the kernel's `by_form` and `overflow`, `checks.secrets.asking`, and that
`prover` and `Descent.find` leave out no hazard of a claim or a ranking.

What only makes suggestions, and may be wrong in any way:

    walks, samples, unpacking     moments of play, from the interpreter and from compiled code
    features, measures            what is measured in them, with `definitions`, `series` and `tallies`
    guesses, laws, relations      the invariants that are guessed, as `statements`
    unfinished, last_round        that nobody has won yet, and who can have reached a target
    weakening, symmetry           what is left of a guess that has failed, and a guess said of the other seats
    inequalities, learning        invariants against one moment that stands in the way
    ceilings, earnings, tables    the same: the most that is written, or earned, and the ways in which play can stand
    step_effects, resets          what steps do to the numbers, from which `linear_programs` find weights
    pool, excluding, supporting   which of them one hazard needs
    induction                     which of them a whole proof needs
    descent, regions, amounts     rankings, guessed from a `step_table` of `successors`
    races, signs                  shorter ways to say that a step brings play on
    spacer, bounded               where guesses fail: Z3's own search for invariants, and for plays

`prover` says which of these is tried for what, and `proofs` puts the result into words and into SMT-LIB. `scopes` says
what a question to the author can name.
"""

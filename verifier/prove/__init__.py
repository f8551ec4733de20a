"""Proofs with Z3, for games that are too large to search. docs/proofs.md tells how they go.

    system, hazards    the game as transitions, and each check as moments that must never come
    samples            plays in the interpreter, from which invariants are guessed
    features, guesses  what is measured in them, and the guesses
    induction          keeps the guesses that a proof needs and that hold by induction
    endless, traps     the two checks that need a ranking
    spacer, bounded    where guesses fail: Z3's own search for invariants, and for plays
    solver, metering   Z3 and the interpreter, as they draw on the budget
    prover             which of these is tried for what

Nothing that is guessed, learned or suggested by Spacer is trusted. Only `induction` proves.
"""

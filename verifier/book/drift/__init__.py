"""Keeping sentences from drifting away from their logic.

terms, meaning     logic in a normal form, which layout, names and the order of what commutes do not change
sequences          the same for bodies that wait
identities         which state, phase or row is which, after a renaming
ties               the logic that each sentence speaks of
excerpts           that logic as lines of the file, to show what has changed
record             the file of confirmed sentences, and the sentences that are stale
wording            sentences whose numbers or verbs plainly differ from their logic
"""

"""Boards. A board is a type of spaces, and its geometry is worked out before play into constant functions.

`geometry` knows the shapes, `declaring` and `board` read a `board` line, `lookups` makes the functions, and `functions`
has the built-ins that use them. No engine knows that there is a board.
"""

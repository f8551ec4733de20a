"""Game to positions and steps: the meaning of the language.

operations, closures   what an expression is worth
statements             what a body does
menu, machine          which steps apply, and what one of them leads to
rules                  following rules until the game is at rest
plays                  writing a play down, and playing it again
"""

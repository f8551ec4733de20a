"""Game to positions and steps: the meaning of the language.

operations, closures   the value of an expression
statements             what a body does
menu, machine          which steps apply, and what one of them leads to
rules                  following rules until a position is reached
plays                  writing a play down, and playing it again
secrets                what each player can see
reasons, words         why a step is not allowed; steps and changes in words
"""

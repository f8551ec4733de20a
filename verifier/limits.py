"""Sizes past which an input is refused or a piece of work is given up. docs/verdicts.md lists them."""

FILE_BYTES = 4_000_000
NESTING = 200
"""Levels of brackets, operators and blocks in one declaration."""
DIGITS = 30
NUMBER_BITS = 4_000
INCLUDE_DEPTH = 30
PLAYERS = 100
STATE_PLACES = 100_000
"""Places on the table, counting every index of every `state`."""
VALUES = 1_000_000
"""Values that a parameter, a loop or a `repeat` may run through; also the instances of one step."""
PROPERTY_CASES = 10_000
SIZE_CASES = 1_000
"""Combinations of settings that one `size` stands for."""
RULES_IN_A_ROW = 200_000
"""Rules followed between two positions, counting every order in which they could happen."""

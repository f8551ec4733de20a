"""Sizes past which an input is refused or a piece of work is given up. docs/limits.md lists them."""

FILE_BYTES = 4_000_000
WORKBOOK_BYTES = 50_000_000
"""An .xlsx file may hold pictures, which are not read."""
WORKBOOK_XML_BYTES = 10_000_000
ART_BYTES = 25_000_000
"""One picture or font of the author's."""
ART_PIXELS = 40_000_000
SVG_BYTES = 2_000_000
SVG_ELEMENTS = 50_000
"""In one SVG file, counting an element again wherever it is used."""
PIECES = 2_000
"""Cards or tokens of one kind, with their copies."""
PIECE_MILLIMETRES = 2_000
LINES = 100_000
LINE_LENGTH = 50_000
FILES = 1_000
"""Lines of one game that name a file: `include`, `table ... from` and `source`."""
GAME_CHARACTERS = 10_000_000
"""In all the text files that those lines name."""
TABLE_ROWS = 10_000
TABLE_COLUMNS = 500
TABLE_CELLS = 100_000
TABLE_HEAD = 30
"""Rows among which the header is looked for."""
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
SPACES = 2_500
"""Of one board, or tiles on one that grows."""
PROPERTY_CASES = 10_000
SIZE_CASES = 1_000
"""Combinations of settings that one `size` stands for."""
RULES_IN_A_ROW = 200_000
"""Rules followed between two positions, counting every order in which they could happen."""
UNFOLDED = 1_000_000
"""Parts of one `def`, action, step or property, with every `def` and action that it uses written out."""
UNFOLDED_DEPTH = 1_000
"""Levels of the same."""
LOOP_ROUNDS = 10**12
"""Parts of the same, counting each once for every round of the loops of known length around it."""
CONSTANT_WORK = 3_000_000
"""Operations for working out one value before play, counting each item of a collection that they make."""
LISTED_ITEMS = 5_000_000
"""Items in the values of all the types that one game runs through."""
DICE = 18
"""In one `roll`. The orders in which more could fall are too many for a machine word."""
THROWS = 20_000
"""The different bags that one `roll` can give, counting those of every smaller number of dice."""
PROCEDURE_DEPTH = 20
WAITS = 2_000
"""Places at which the bodies of one game wait, with every procedure written out wherever it is done."""
WRITTEN_OUT = 50_000
"""Statements in those bodies."""
TYPE_PARTS = 1_000
"""Fields of a record, counting those of the records in it."""
TYPE_DEPTH = 12
"""Collections and records inside each other."""

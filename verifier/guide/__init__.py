"""What guided play steers by. All of it is worked out from the rules, as expressions that every engine can run.

formulas    putting such expressions together
traits      what things have in common, such as the suit of a card
distances   how far a condition is from being true
measures    the numbers that are read off each position
"""

"""The interpreter and compiled code behind one interface, and the one place that picks between them.

engine      the interface, and the interpreter behind it
compiled    compiled code behind it
choice      which of the two does a piece of work
counting    the simplest work: counting a game's positions
"""

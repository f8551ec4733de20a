"""One module for each command, named after it.

Its docstring is its help. It has `PLACE`, its place in the list of commands, `add_arguments(parser)`
and `run(options)`. All are imported at every start, so each imports its engines only in `run`.
"""

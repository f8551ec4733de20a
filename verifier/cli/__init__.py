"""The command line: arguments in, a library call, a report out."""

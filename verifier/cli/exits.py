"""The exit codes."""

import enum


class Exit(enum.IntEnum):
    FINE = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    OUR_FAULT = 4
    INTERRUPTED = 130
    PIPE_CLOSED = 141

"""The `ruleproof` command as a process: how it starts, how it is stopped, and how it ends.

This module imports next to nothing, so that Ctrl-C is handled from the first moment.
"""

import gc
import sys

_RECURSION_LIMIT = 20_000
"""Room for the deepest nesting that `limits` allows."""
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Nearly all that a command makes lives to its end."""


def run() -> None:
    """The entry point. It ends with `sys.exit`."""
    try:
        from verifier.cli import signals

        signals.exit_at_once()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    from verifier.cli.exits import Exit

    try:
        from verifier.system import memory, programs

        memory.save_address_space()
        with memory.shortage_as_memory_error():
            from verifier.cli import dispatch, terminal

            terminal.prepare()
            parser = dispatch.parser(sys.argv[1:])
    except MemoryError:
        print("ruleproof: error: there is too little memory to start [limit]", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code: int | str | None
    try:
        with signals.as_keyboard_interrupt():
            code = dispatch.run_to_the_end(parser, sys.argv[1:])
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
    programs.cancel_all()
    # After a Ctrl-C inside `exec`, which makes each dataclass, Python would die of the signal. This lets it forget.
    exec("")
    gc.freeze()  # Or Python would look through every object once more on its way out.
    sys.exit(code)


def main(argv: list[str]) -> int:
    """Runs a command inside a process that is not its own, and gives the exit code."""
    from verifier.cli import dispatch

    return dispatch.run_command(dispatch.parser(argv).parse_args(argv))

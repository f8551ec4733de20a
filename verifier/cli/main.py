"""The `ruleproof` command, and its exit codes."""

from __future__ import annotations

import argparse
import enum
import io
import os
import random
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from verifier import api
from verifier.checks.loading import Loaded, Rules
from verifier.checks.positions import position_of
from verifier.checks.results import Interrupted
from verifier.checks.run import collector_paused
from verifier.cli.arguments import parser
from verifier.cli.session import Session
from verifier.cli.terminal import complain, progress_line, say
from verifier.errors import Code, RulesError, mistake
from verifier.explore.search import Search
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.report import counts, data, problems, verdicts
from verifier.syntax import text

_RECURSION_LIMIT = 20_000
"""Room for the deepest nesting that `limits` allows."""


class Exit(enum.IntEnum):
    FINE = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    OUR_FAULT = 4
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def run() -> NoReturn:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.setrecursionlimit(_RECURSION_LIMIT)
    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = Exit.PIPE_CLOSED
    sys.exit(code)


def main(argv: Sequence[str]) -> int:
    options = parser().parse_args(argv)
    try:
        return {"check": _check, "explore": _explore, "play": _play}[options.command](options)
    except RulesError as error:
        complain(problems.problems(error.problems))
        if options.format == "json":
            say(data.errors(error.problems))
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted.")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("RULEPROOF_TRACEBACK"):
            raise
        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(f"ruleproof: internal error: {type(error).__name__}: {error} ({place.name}, line {place.lineno})")
        complain("  This is a fault in ruleproof, not in your file. Please report it, with the file and the command.")
        return Exit.OUR_FAULT


def _check(options: argparse.Namespace) -> Exit:
    try:
        with progress_line() as progress:
            report = api.check(
                *options.paths,
                size=options.size,
                settings=dict(options.set),
                readings=dict(options.reading),
                without=options.without,
                as_written=options.as_written,
                engine=options.engine,
                max_positions=options.max_positions,
                seed=options.seed,
                jobs=options.jobs,
                progress=progress,
            )
    except Interrupted as interruption:
        report = interruption.report
    say(data.check(report) if options.format == "json" else verdicts.check(report, options.verbose))
    if report.interrupted:
        return Exit.INTERRUPTED
    if report.failed:
        return Exit.FAILED
    return Exit.UNDECIDED if options.strict and report.undecided else Exit.FINE


def _load(options: argparse.Namespace) -> Loaded:
    if options.file.is_dir():
        raise mistake(Code.USAGE, f"`{options.file}` is a folder", None, f"`{options.command}` takes one rules file.")
    request = api.request(options.size, dict(options.set), dict(options.reading), options.without, options.as_written)
    loaded = Rules(text.read(options.file)).load_one(request)
    for remark in loaded.remarks:
        complain(remark)
    return loaded


def _explore(options: argparse.Namespace) -> Exit:
    if options.graph:
        from verifier.explore import export

        export.check_name(options.graph)
    game = _load(options).variants[0].game
    search, interrupted = Search(Machine(game)), False
    try:
        with progress_line() as progress, collector_paused():
            search.run(options.max_positions, progress)
    except KeyboardInterrupt:
        interrupted = True
    if options.graph and not interrupted:
        export.write(search, options.graph)
    remark = ""
    if interrupted or not search.exhausted:
        remark = (
            f"There are more: {'it was interrupted' if interrupted else 'this is as far as --max-positions allows'}."
        )
    elif search.went_beyond:
        remark = "There may be more: some plays go beyond an `open` bound or a limit. `check` shows where."
    elif search.stopped or not search.menus:
        remark = "Some plays stop at a fault. `check` shows where."
    say(
        data.explore(search.counts())
        if options.format == "json"
        else counts.explore(game.title, search.counts(), remark)
    )
    return Exit.INTERRUPTED if interrupted else Exit.FINE


def _play(options: argparse.Namespace) -> Exit:
    variant = _load(options).variants[0]
    game = Playthrough(Machine(variant.game))
    written = text.normal("--replay", options.replay) if options.replay is not None else None
    written = text.read(options.replay_file) if options.replay_file else written
    game.follow(variant.game.read_play(written) if written else ())
    if options.format == "json":
        say(data.position(position_of(game)))
        return Exit.FINE
    session = Session(game, random.Random(options.seed), options.own_dice, options.show_secrets)
    if written is None:
        session.welcome()
    else:
        session.recount()
    if written is None or options.go_on or sys.stdin.isatty():
        session.run()
    return Exit.FINE

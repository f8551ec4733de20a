"""From a call to its odds: solved exactly where that is asked for and within reach, and else played out."""

from __future__ import annotations

from dataclasses import replace
from typing import cast, get_args

from verifier.engines.choice import with_best_engine
from verifier.engines.engine import Engine
from verifier.errors import Code, counted, mistake, suggest
from verifier.explore.search import Progress
from verifier.loading.rules import Loaded
from verifier.model.game import Game
from verifier.native.compiler import Unavailable
from verifier.odds import bounds
from verifier.odds import effort as defaults
from verifier.odds.compiled import C_FILE, CompiledOdds
from verifier.odds.effort import Effort
from verifier.odds.graph import Graph, interpreted
from verifier.odds.intervals import Totals
from verifier.odds.obstacles import refusal
from verifier.odds.results import Caveat, Odds
from verifier.odds.simulate import Plan, Simulator
from verifier.odds.solve import Play, Solution
from verifier.odds.steps import Obstacle
from verifier.results import verdicts as results
from verifier.system import memory

_SEATS = ("random", "search")
_FIRST_LOOK = 200
"""Positions for which compiling is not worth while."""
_JOBS, _LARGEST_JOB = 64, 50_000
_SMALLER = "Pick a smaller `--size` or `--set`, or raise `--max-positions`."


def find(loaded: Loaded, effort: Effort, progress: Progress | None = None) -> Odds:
    """Raises `NoOdds` if play meets a finding, and `RulesError` if the call cannot be answered."""
    variant = loaded.variants[0]
    searching = _searching(variant.game, effort)
    simulator = Simulator(
        loaded.rules, loaded.request, effort.only, Plan(effort.seed, effort.max_steps, searching, effort.think)
    )
    simulator.variant = variant
    play = effort.play if effort.play in get_args(Play) or searching else "random"
    blank = Odds(variant.game.title, variant.settings, "".join(play.split()), ())
    if effort.simulate or searching:
        return _simulated(blank, simulator, effort, bool(searching), progress)

    try:
        with memory.monitored(None):
            graph, why_not = _graph(simulator, effort, progress)
            if graph:
                return _solved(blank, simulator, graph, effort, progress)
    except MemoryError:
        why_not = "there is too little memory to solve this game"
    except Obstacle as obstacle:
        raise refusal(variant, simulator.stepper.machine, obstacle, results.Engine.SEARCH) from None
    except Unavailable as reason:
        why_not = f"this game is too large for fractions, and bounds need compiled code, but {reason}"
    if play != "random":
        hint = f"{_SMALLER} `--play search` shows good play at any size."
        raise mistake(Code.LIMIT, f"{play} play cannot be worked out: {why_not}", None, hint)
    odds = _simulated(blank, simulator, effort, False, progress)
    return replace(odds, caveats=(Caveat("simulated", (why_not,)), *odds.caveats))


def _searching(game: Game, effort: Effort) -> frozenset[int]:
    """The seats of the search player. Raises `RulesError` if the game cannot be played as asked."""
    if effort.play in get_args(Play) and effort.play != "random":
        if effort.simulate:
            message = f"{effort.play} play is worked out exactly, and cannot be simulated"
            raise mistake(Code.USAGE, message, None, "Leave out `--simulate`, or use `--play search`.")
        if effort.play == "perfect":
            _require_open_duel(game)
        return frozenset()
    seats = [word.strip() for word in effort.play.split(",")]
    for word in seats:
        if word not in _SEATS:
            hint = (
                "Use `random`, `best`, `worst`, `perfect` or `search`, or one of `random` and `search` for each seat."
            )
            known = _SEATS if len(seats) > 1 else (*_SEATS, *get_args(Play))
            raise mistake(Code.USAGE, f"there is no `{word}` player", None, suggest(word, known, hint))
    if len(seats) > game.players:
        message = f"`--play` names {len(seats)} players, and the game has {game.players}"
        raise mistake(Code.USAGE, message, None, f"Name fewer, or add `--set players={len(seats)}`.")
    seats += seats[-1:] * (game.players - len(seats))
    return frozenset(seat for seat, word in enumerate(seats, 1) if word == "search")


def _require_open_duel(game: Game) -> None:
    at_once = [step for phase in game.phases for step in phase.steps if step.each]
    if game.players != 2:
        hint = "Use `--play best --only wins`." if game.players == 1 else "Use `--play search`."
        raise mistake(Code.USAGE, f"perfect play is for two players, and this game has {game.players}", None, hint)
    if game.audiences:
        secret = game.audiences[0].variable
        message = f"perfect play is for games without secrets, and `{secret.name}` is one"
        raise mistake(Code.USAGE, message, secret.span, "Use `--play search`, which sees only what its player does.")
    if at_once:
        message = f"perfect play is for games without secrets, and in `{at_once[0].name}` neither sees the other's pick"
        raise mistake(Code.USAGE, message, at_once[0].span, "Use `--play search`.")


def _graph(simulator: Simulator, effort: Effort, progress: Progress | None) -> tuple[Graph | None, str]:
    """The graph, or else why there is none."""
    most = effort.max_positions or defaults.POSITIONS
    if (graph := interpreted(simulator.stepper, min(_FIRST_LOOK, most))) or most <= _FIRST_LOOK:
        return graph, _too_large(most)

    def search(engine: Engine) -> tuple[Graph | None, str]:
        if engine.model:
            odds = CompiledOdds(engine, simulator.stepper.sheet)
            return odds.graph(most, effort.max_positions is not None, progress), _too_large(most)
        fewer = effort.max_positions or defaults.INTERPRETED_POSITIONS
        return interpreted(
            simulator.stepper, fewer, progress
        ), f"{_too_large(fewer)}, and {simulator.interpreter.stands_in}"

    return with_best_engine(simulator.interpreter, ["search.c", C_FILE, bounds.C_FILE], search)


def _too_large(most: int) -> str:
    return f"this game is too large to solve within {counted(most, 'position')}"


def _solved(blank: Odds, simulator: Simulator, graph: Graph, effort: Effort, progress: Progress | None) -> Odds:
    sheet, game = simulator.stepper.sheet, simulator.variant.game
    if progress:
        progress(f"{graph.positions:,} positions, {blank.play} play")
    solution, figures, caveats = Solution(graph, sheet, cast(Play, blank.play)), [], []
    for number in sheet.shown:
        if progress:
            progress(f"{graph.positions:,} positions, working out {sheet.column(number).name}")
        figures.append(solution.figure(number))
    one_way = blank.play in ("random", "perfect")
    if not one_way and game.audiences:
        caveats.append(Caveat("secrets seen", tuple(audience.variable.name for audience in game.audiences)))
    if graph.goes_beyond:
        caveats.append(Caveat("beyond"))
    lengths = solution.lengths() if effort.lengths and one_way else {}
    return replace(blank, figures=tuple(figures), positions=graph.positions, lengths=lengths, caveats=tuple(caveats))


def _simulated(blank: Odds, simulator: Simulator, effort: Effort, searching: bool, progress: Progress | None) -> Odds:
    sheet, caveats = simulator.stepper.sheet, []

    def play(engine: Engine) -> Totals:
        simulator.in_c = bool(engine.model)
        if simulator.in_c:
            simulator.in_compiled_code = CompiledOdds(engine, sheet)
        return _played(
            simulator, effort.simulate or (defaults.GAMES if simulator.in_c else defaults.SLOW_GAMES), effort, progress
        )

    totals = play(simulator.interpreter) if searching else with_best_engine(simulator.interpreter, [C_FILE], play)
    if not searching and not simulator.in_c:
        caveats.append(Caveat("interpreted", (str(simulator.interpreter.stands_in),)))
    if totals.cut_off:
        caveats.append(Caveat("cut off"))
    return replace(
        blank,
        figures=tuple(totals.figure(sheet, number) for number in sheet.shown),
        games=totals.games,
        cut_off=totals.cut_off,
        seed=effort.seed,
        max_steps=effort.max_steps,
        lengths={steps: count / totals.games for steps, count in sorted(totals.lengths.items())},
        caveats=tuple(caveats),
    )


def _played(simulator: Simulator, games: int, effort: Effort, progress: Progress | None) -> Totals:
    each = min(games // _JOBS + 1, _LARGEST_JOB)
    jobs, totals = [range(first, min(first + each, games)) for first in range(0, games, each)], Totals()
    for more in effort.pool.run(simulator, jobs):
        totals.add(more)
        if progress:
            progress(f"{totals.games:,} of {counted(games, 'game')}")
    return totals

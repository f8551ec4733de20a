"""For each question of a game: whether its readings differ, where first, and in how many random games."""

from __future__ import annotations

import contextlib
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verifier.compare import sampling
from verifier.compare.likeness import Budget, compare, compared_size, differing
from verifier.compare.pairing import Comparison
from verifier.compare.search import shortened
from verifier.compare.side import Side
from verifier.compare.versions import CommonSize, GameCache, Version, common_sizes, is_open, versions_of
from verifier.errors import Code, RulesError, mistake, suggest, ticked
from verifier.explore.sample import LONGEST_GAME
from verifier.explore.search import Progress, headed
from verifier.jobs.pool import WorkerPool
from verifier.loading import readings
from verifier.loading.rules import Request, Rules
from verifier.model.game import FindingKind, Game
from verifier.results.comparisons import Answer, Answers, Compared, ComparedSize, Frequency, Likeness, PartlyAnswered
from verifier.results.extents import Paired
from verifier.results.places import Location
from verifier.system import memory
from verifier.system.memory import collector_paused

GAMES = 200
STEPS = 320_000
"""The random games of one question end at whichever of the two comes first."""
_BATCHES = 2
_STEPS_FOR_RATES, _CHOICES_FOR_RATES = 40_000, 2_000


def answer_questions(
    rules: Rules,
    request: Request,
    only: Sequence[str],
    budget: Budget,
    pool: WorkerPool,
    progress: Progress | None,
    so_far: Callable[[Answers], None] | None = None,
) -> Answers:
    """`so_far` gets no answers at first, and then one more each time, at the end."""
    game = rules.load(request).variants[0].game
    for name in only:
        if name not in rules.questions:
            known = f"Its questions are {ticked(sorted(rules.questions))}." if rules.questions else "It has none."
            raise mistake(
                Code.USAGE, f"this game has no question `{name}`", None, suggest(name, rules.questions, known)
            )
    names = sorted(set(only or rules.questions))
    work = _QuestionJobs(rules, request, names, budget)
    tallies: defaultdict[str, list[sampling.Tally]] = defaultdict(list)
    accepts = [accept for accept in game.accepts if accept.kind is FindingKind.UNCLEAR]
    answers: list[Answer] = []
    if so_far:
        so_far(Answers(rules.source.path, game.title, ()))
    jobs: list[int | str] = [*range(_BATCHES), *names]
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(pool.run(work, jobs, progress)) as outcomes:
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, _Verdict):
                is_accepted = any(accept.sites <= {job} for accept in accepts)
                answers.append(work.answer(str(job), outcome, sampling.merged(tallies[str(job)]), is_accepted))
                if so_far:
                    so_far(Answers(rules.source.path, game.title, tuple(answers)))
            else:
                for name, tally in outcome.items():
                    tallies[name].append(tally)
    found = Answers(rules.source.path, game.title, tuple(sorted(answers, key=_rank)))
    if len(answers) < len(names):
        raise PartlyAnswered(found)
    return found


def rates(rules: Rules, request: Request) -> dict[str, float]:
    """For each question, how often for each choice of a random game its readings part. Cheap, and always the same."""
    work = _QuestionJobs(rules, request, sorted(rules.questions), Budget())
    with collector_paused():
        tallies = work.sample(
            list(rules.questions),
            work.usual_size,
            [f"rate/{game}" for game in range(GAMES // _BATCHES)],
            _STEPS_FOR_RATES,
            _CHOICES_FOR_RATES,
        )
    return {name: tallies[name].rate if name in tallies else 0.0 for name in rules.questions}


def _rank(answer: Answer) -> tuple[int, float, float]:
    order = (Likeness.DIFFER, Likeness.UNDECIDED, Likeness.SAME).index(answer.compared.verdict)
    return (order, -answer.frequency.share, -answer.frequency.rate) if answer.frequency else (order, 0, 0)


@dataclass(frozen=True)
class _Verdict:
    """If the readings differ only for another number of players, `with_others` has random games for that number."""

    compared: Compared
    with_others: tuple[CommonSize, sampling.Tally] | None = None


class _QuestionJobs:
    """A job is a question by its name, or by its number a batch of random games for all questions at once."""

    def __init__(self, rules: Rules, request: Request, names: Sequence[str], budget: Budget) -> None:
        self._rules, self._request, self._budget = rules, request, budget
        self._versions = {name: versions_of(rules, name, request) for name in names}
        self._cache = GameCache()
        self._sides: dict[Game, Side] = {}
        """For random games. They are kept from one batch to the next."""
        self._sizes = common_sizes(rules.outline(request.choices), request)
        self.usual_size = self._sizes[0]

    def __call__(self, job: int | str, progress: Progress | None) -> _Verdict | dict[str, sampling.Tally]:
        report = headed(progress, job if isinstance(job, str) else "random games")
        with collector_paused():
            if isinstance(job, int):
                report(f"part {job + 1} of {_BATCHES}")
                return self._batch(job, list(self._versions), self.usual_size)
            if len(versions := self._versions[job]) < 2:
                return _Verdict(Compared(Likeness.SAME))
            report("a first look")
            self._sides.clear()
            sizes = self._cache.in_order(versions[0], self._sizes)
            with memory.monitored(None):
                compared = compare(self._cache, versions, sizes, self._budget, report)
            if compared.difference:
                size = self.usual_size.with_setting("players", str(compared.sizes[0].settings["players"]))
                if size.values != self.usual_size.values:
                    batches = [self._batch(number, [job], size) for number in range(_BATCHES)]
                    return _Verdict(compared, (size, sampling.merged([each[job] for each in batches if each])))
            return _Verdict(compared)

    def _batch(self, number: int, names: Sequence[str], size: CommonSize) -> dict[str, sampling.Tally]:
        seeds = [f"{self._budget.seed}/{game}" for game in range(number, self._budget.games or GAMES, _BATCHES)]
        return self.sample(names, size, seeds, sys.maxsize if self._budget.games else STEPS // _BATCHES)

    def sample(
        self, names: Sequence[str], size: CommonSize, seeds: Sequence[str], steps: int, longest: int = LONGEST_GAME
    ) -> dict[str, sampling.Tally]:
        """Questions that set out from the same game, as all with a ruling do, share its random games."""
        observers: defaultdict[Side, dict[str, sampling.Observer]] = defaultdict(dict)
        for name in names:
            with contextlib.suppress(RulesError):  # The question's own job says why.
                first, *others = (self._side(self._cache.variant(each, size).game) for each in self._versions[name])
                if others:
                    observers[first][name] = sampling.Observer(
                        [Comparison(first, o, self._cache.fingerprints) for o in others]
                    )
        for side, own in observers.items():
            sampling.play(side, list(own.values()), seeds, steps, longest)
        return {name: observer.tally for own in observers.values() for name, observer in own.items()}

    def _side(self, game: Game) -> Side:
        if game not in self._sides:
            self._sides[game] = Side(game, remembers=False)
        return self._sides[game]

    def answer(self, name: str, verdict: _Verdict, tally: sampling.Tally, accepted: bool) -> Answer:
        question, versions, size = self._rules.questions[name], self._versions[name], self.usual_size
        compared, frequency = verdict.compared, None
        if verdict.with_others and verdict.with_others[1].parted and not tally.parted:
            size, tally = verdict.with_others
        if tally.games:
            played = compared_size(self._cache.variant(versions[0], size), size, Paired(games=tally.games))
            frequency = Frequency(played, tally.games, tally.share, tally.interval, tally.rate)
            if tally.shortest and not compared.difference:
                compared = self._found_at_random((versions[0], versions[1 + tally.shortest[0]]), tally, size)
            elif not compared.difference:
                looks = tuple(
                    _with_games(each, tally.games) if each.label == size.label else each for each in compared.looked_at
                )
                compared = replace(compared, looked_at=looks)
        said = {node.name.text: " ".join(words.text for words in node.notes.sentences) for node in question.readings}
        return Answer(
            name=name,
            text=question.text.text,
            where=Location.of(question.span),
            readings={version.name: said[version.name] for version in versions},
            ruling=readings.ruling(question),
            compared=compared,
            frequency=frequency,
            unclear=bool(compared.difference) and is_open(question, self._request) and not accepted,
        )

    def _found_at_random(self, versions: Sequence[Version], tally: sampling.Tally, size: CommonSize) -> Compared:
        assert tally.shortest
        variants = [self._cache.variant(version, size) for version in versions]
        comparison = Comparison(Side(variants[0].game, remembers=False), Side(variants[1].game, remembers=False))
        path, names = shortened(comparison, tally.shortest[1]), [version.name for version in versions]
        return differing(comparison, path, names, variants, size, False, Paired(games=tally.games))


def _with_games(size: ComparedSize, games: int) -> ComparedSize:
    """The random games of the question take the place of the fewer that the comparison played."""
    return (
        replace(size, extent=size.extent._replace(choices=0, games=games)) if isinstance(size.extent, Paired) else size
    )

"""Loading several games in one call."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.errors import Problem, RulesError
from verifier.loading.rules import Loaded, Request, Rules
from verifier.syntax import files, project, text


def load_all(paths: Sequence[Path], request: Request) -> list[Loaded]:
    """Reads every game before any is checked. Of several games, each takes the questions that it has."""
    problems: list[Problem] = []

    @contextlib.contextmanager
    def attempt() -> Iterator[None]:
        try:
            yield
        except RulesError as error:
            problems.extend(error.problems)

    roots: dict[Path, Path] = {}
    for path in paths:
        with attempt():
            roots |= {project.real(root): root for root in (files.find_games(path) if path.is_dir() else [path])}
    games = []
    for root in roots.values():
        with attempt():
            games.append(Rules(text.read(root)))
    loaded = []
    for rules in games:
        if rules.drafts:
            problems += rules.tracer.misquotes()
        with attempt():
            loaded.append(rules.load(own_request(request, rules, games)))
    if problems:
        raise RulesError(*problems)
    return loaded


def own_request(request: Request, rules: Rules, games: Sequence[Rules]) -> Request:
    """Without the questions that only others of the games have."""
    foreign = {question for other in games for question in other.questions} - rules.questions.keys()
    choices = replace(
        request.choices,
        readings={question: r for question, r in request.choices.readings.items() if question not in foreign},
        without=[question for question in request.choices.without if question not in foreign],
    )
    return replace(request, choices=choices)

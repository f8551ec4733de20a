"""The games to start from: templates, lessons and the library. They are found by listing their folders."""

from __future__ import annotations

import contextlib
import itertools
import os
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from verifier.book import memory
from verifier.book.english import English
from verifier.book.nouns import capital, first_sentence
from verifier.book.pictures.figures import Figures
from verifier.book.styled import unstyled
from verifier.editing import starting
from verifier.editing.workspace import stamp
from verifier.errors import Code, RulesError, mistake
from verifier.explore.sample import pick
from verifier.interpreter.frame import OVER, PHASE
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.loading.rules import CLAIMS, Request, Rules, player_counts
from verifier.model import place_drawing
from verifier.model.sizes import DEFAULT
from verifier.studio.answers.desk import Desk, Edition
from verifier.studio.messages.games import CopySample, ListSamples, Sample
from verifier.studio.shipped import shipped
from verifier.syntax import text
from verifier.syntax import tree as t
from verifier.syntax.files import find_games
from verifier.syntax.parse import parse_file
from verifier.syntax.writing import write_together

_MOVES_BEFORE_THE_PICTURE = 8
_MOST_STEPS = 300
_LESSON = re.compile(r"# Lesson: (.*)")
_FOR_THE_TERMINAL = re.compile(r"^#\n(?:#.* ruleproof .*\n)+", re.MULTILINE)
_FOR_THE_STUDIO = "#\n# Start at Findings. It shows the hole, and how to mend it.\n"
_LONGEST_NAME = 60


class _Found(NamedTuple):
    shelf: Literal["template", "lesson", "library"]
    root: Path


def listed(call: ListSamples, desk: Desk) -> list[Sample]:
    """A picture needs a game to be built and played, so each is kept in the user's cache."""
    found, version = _all(), _version()
    kept = {name: memory.recall(f"cover of {name}", version, Request()) for name in found}
    samples = {}
    for name, each in found.items():
        samples[name] = Sample(**kept[name]) if kept[name] else _cover(name, each)
        desk.tell(samples[name])
    for name in sorted((name for name in found if not kept[name]), key=lambda name: samples[name].title):
        with contextlib.suppress(RulesError):
            samples[name] = _with_picture(samples[name], found[name].root)
            memory.keep(f"cover of {name}", version, Request(), vars(samples[name]))
            desk.tell(samples[name])
    return list(samples.values())


def copy(call: CopySample, desk: Desk) -> str:
    if (found := _all().get(call.name)) is None:
        raise mistake(Code.USAGE, f"there is no game `{call.name}` to start from", None, "Reload the page.")
    title = call.title.strip() or _cover(call.name, found).title
    stem = "-".join(starting.words_of(title)).lower()[:_LONGEST_NAME]
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    folder = next(path for name in names if not os.path.lexists(path := desk.folder.path / name))
    contents: dict[Path, bytes | str] = {}
    if found.shelf == "template":
        contents |= starting.template_files(found.root.parent.name, folder, title)
    else:
        files = list(_files_of(found.root))
        home = os.path.commonpath([file.parent for file in files])
        contents |= {folder / file.relative_to(home): file.read_bytes() for file in files}
    if found.shelf == "lesson":
        contents[next(iter(contents))] = _FOR_THE_TERMINAL.sub(_FOR_THE_STUDIO, found.root.read_text(encoding="utf-8"))
    write_together(contents, is_source=True)
    return desk.folder.name(next(iter(contents))) or ""


def _all() -> dict[str, _Found]:
    templates = sorted(starting.TEMPLATES.glob(f"*/{starting.ROOT_FILE}"))
    found = {f"templates/{root.parent.name}": _Found("template", root) for root in templates}
    for name in ("spec", "examples"):
        for root in find_games(shipped(name)):
            path = root.relative_to(shipped(name)).as_posix()
            if not path.startswith("proofs/"):
                found[f"{name}/{path}"] = _Found("lesson" if path.startswith("findings/") else "library", root)
    return found


def _version() -> str:
    """It changes with any file of any sample."""
    homes = (starting.TEMPLATES, shipped("spec"), shipped("examples"))
    return repr([stamp(file) for home in homes for file in sorted(home.rglob("*"))])


def _files_of(root: Path) -> Iterator[Path]:
    """The root file first. A game with a folder of its own brings all of it, but for its printed rulebook."""
    read = list(Edition(root, lambda _: None).files)
    yield from (file for file in read if not file.is_relative_to(Path(__file__).parents[2]) or _is_shipped(file))
    if root.parent.name == root.stem:
        rest = (file for file in sorted(root.parent.rglob("*")) if file.is_file() and file not in read)
        yield from (file for file in rest if not file.relative_to(root.parent).parts[0].startswith(("RULEBOOK", ".")))


def _is_shipped(file: Path) -> bool:
    return file.is_relative_to(shipped(""))


def _cover(name: str, found: _Found) -> Sample:
    """From the root file alone, which is quick."""
    source = text.read(found.root)
    nodes = parse_file(source).declarations
    title = next(node for node in nodes if isinstance(node, t.Title))
    about = " ".join(words.text for words in title.notes.sentences)
    if lesson := _LESSON.match(source.text):
        about = capital(lesson[1])
    players = next((_span(node.least, node.most) for node in nodes if isinstance(node, t.Players)), "")
    return Sample(name, found.shelf, title.title.text, "" if "{" in about else about, players, None)


def _span(least: int, most: int) -> str:
    return f"{least} to {most} players" if least < most else f"{least} player{'s' * (least > 1)}"


def _with_picture(sample: Sample, root: Path) -> Sample:
    """The table a few moves into a game, as the first player sees it."""
    game = Rules(text.read(root)).load(Request(DEFAULT), leaving_out=CLAIMS).variants[0].game
    machine, counts = Machine(game), player_counts(game.manual.outline)
    figures = Figures(machine, english := English(machine))
    about = sample.about or first_sentence(unstyled(" ".join(english.paragraphs(game.notes["(game)"]))))
    sample = replace(sample, about=about, players=_span(counts[0], counts[-1]))
    if all(place_drawing.has_written(view, game) for view in figures.scenes.views):
        return sample  # Rows of cards would be a blur at this size.
    play, dice, moves = Playthrough(machine), random.Random(1), 0
    play.follow()
    shown = play.moment
    for _ in range(_MOST_STEPS):
        if play.moment[PHASE] == OVER or not play.options() or moves > _MOVES_BEFORE_THE_PICTURE:
            break
        shown, option = play.moment, pick(play.options(), dice)
        moves += bool(option.player)
        play.take(option)
        play.follow()
    marks = figures.scenes.position(shown, 1)
    return replace(sample, svg=figures.painter.picture(marks, sample.title).svg) if marks else sample

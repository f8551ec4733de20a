"""A game as a `Document`: its cover, its chapters, and what follows them."""

from __future__ import annotations

from dataclasses import replace

from verifier.book import aid, appendix, signs, styled
from verifier.book import document as d
from verifier.book.chapters import Chapters
from verifier.book.glossary import Glossary
from verifier.book.illustrations import Illustrations
from verifier.book.options import Options
from verifier.book.pictures.marks import fitted, frame_of
from verifier.book.pictures.svg import Painter
from verifier.book.player_counts import PlayerCounts
from verifier.errors import ticked
from verifier.model.game import Game

_COVER_PIXELS = 2000


def compose(game: Game, options: Options, illustrations: Illustrations | None = None) -> d.Document:
    """The text is composed for each number of players, since any value in it may depend on that number."""
    illustrations = illustrations or Illustrations()
    games = {each.players: each for each in (game, *options.other_counts)}
    chapters = {count: Chapters(each, options, illustrations) for count, each in games.items()}
    books = {count: _for_one_count(each, chapters[count], options) for count, each in games.items()}
    own, book, counts = chapters[game.players], books[game.players], sorted(books)
    by_count = PlayerCounts(own.english.nouns.catalogue)
    if any(other != book for other in books.values()) or any(_starts_otherwise(game, each) for each in games.values()):
        counts = [game.players] if options.one_count else counts
        book = by_count.merged({count: books[count] for count in counts})
        if len(counts) > 1:
            book = replace(book, blocks=tuple(illustrations.with_players(block, by_count) for block in book.blocks))
    if own.from_logic and not own.english.nouns.catalogue.is_english:
        options.warn(
            f"Warning: {ticked(step.label for step in own.from_logic)} will be told in English. Give each a sentence."
        )
    return _with_icons(_with_cover(book, game, own, counts), own)


def _starts_otherwise(ours: Game, theirs: Game) -> bool:
    """Whether some place that both have holds something else at the start."""
    first = {(v.name, key): value for v in ours.variables for key, value in zip(v.keys, v.first, strict=True)}
    pairs = (((v.name, key), value) for v in theirs.variables for key, value in zip(v.keys, v.first, strict=True))
    return any(first.get(place, value) != value for place, value in pairs)


def _for_one_count(game: Game, chapters: Chapters, options: Options) -> d.Document:
    english, questions, contents = chapters.english, chapters.questions, chapters.contents
    rules = chapters.blocks()
    opening = [*questions.house_rules(), *(appendix.hole(english, hole) for hole in chapters.holes)]
    last_page = aid.chapter(chapters)
    glossary = Glossary(game, english, chapters.instructions, options.literal).chapter(contents.glossary)
    blocks = [*opening, *rules, *glossary, *questions.chapter(contents)]
    used = signs.used_in(blocks)
    notes = appendix.chapter(game, english, questions, options.verdicts) if options.notes else []
    edition = [
        english.say("With house rules") if questions.house else "",
        english.say("Draft") if options.draft else "",
    ]
    edition.append(english.say("Not checked") if options.unchecked else "")
    return d.Document(
        styled.coded(game.title),
        "",
        tuple(english.paragraphs(game.notes["(game)"])),
        (*blocks, *signs.chapter(english, questions, used), *last_page, *notes),
        chapters.figures.painter.theme,
        edition=" \xb7 ".join(filter(None, edition)),
        legend=signs.legend(english, used),
    )


def _with_cover(book: d.Document, game: Game, chapters: Chapters, counts: list[int]) -> d.Document:
    options, say, scenes = game.manual.options, chapters.english.say, chapters.figures.scenes
    is_range = counts[-1] - counts[0] == len(counts) - 1 > 0
    if is_range:
        who = say("{numbers} players", numbers=say("{low} to {high}", low=counts[0], high=counts[-1]))
    else:
        who = PlayerCounts(chapters.english.nouns.catalogue).players(counts)
    facts, number = (
        [say("For {players}", players=who)],
        f"{counts[0]}\u2013{counts[-1]}" if is_range else ", ".join(map(str, counts)),
    )
    badges = [d.Badge(number, say("player") if counts == [1] else say("players"))]
    if options.age is not None:
        facts.append(say("Ages {age} and up", age=options.age))
        badges.append(d.Badge(f"{options.age}+", say("years")))
    if options.minutes:
        low, high = options.minutes
        facts.append(say("{number} minutes", number=say("{low} to {high}", low=low, high=high) if high > low else low))
        badges.append(d.Badge(f"{low}\u2013{high}" if high > low else str(low), say("minutes")))
    cover = None
    if options.cover and (marks := scenes.before_play(options.cover.body, {})):
        painter = Painter(book.theme, scenes.icon, pixels=_COVER_PIXELS / (frame_of(marks).width or 1))
        cover = painter.cut_out(marks, game.title, margin=0)
    line = " \xb7 ".join(filter(None, (*facts, book.edition)))
    return replace(book, facts=line, badges=tuple(badges), credit=styled.coded(options.credit), cover=cover)


def _with_icons(book: d.Document, chapters: Chapters) -> d.Document:
    """An icon that is drawn only under other readings stays a word."""
    names = sorted({run.icon for text in d.every_text(book) for run in styled.runs(text) if run.icon})
    marks = {name: mark for name in names if (mark := chapters.figures.scenes.icon(name))}
    icons = {
        name: chapters.figures.painter.cut_out([fitted(mark, 20, 6.5)], name.replace("_", " "))
        for name, mark in marks.items()
    }
    return replace(book, icons=icons)

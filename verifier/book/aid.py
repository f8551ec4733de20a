"""The player aid. It has no words of its own, and so cannot come to differ from the rules."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.book import document as d
from verifier.book import flow, styled
from verifier.book.chapters import Chapters
from verifier.book.contents import Part, Remark, Repeated
from verifier.book.nouns import first_sentence
from verifier.book.pictures import chart
from verifier.model.game import Step
from verifier.model.manual import Topic

_ROOM = 1500
"""Letters. Rules that are no longer than this are given whole, and others by their first sentences."""


def chapter(chapters: Chapters) -> list[d.Block]:
    say, blocks = chapters.english.say, list[d.Block]()
    if image := chart.turn(chapters.contents, chapters.figures.painter, chapters.english.nouns.catalogue):
        blocks.append(d.Figure(say("A turn"), (d.Panel(image),), say("A turn. Each arrow shows what can come next.")))
    parts = ((part, whole) for whole in chapters.contents.chapters for part in whole.parts())
    texts = {part: list(filter(None, _texts(chapters, part, whole))) for part, whole in parts}
    has_room = not chapters.contents.plan.summary and sum(len(each) for own in texts.values() for each in own) < _ROOM
    for part, own in texts.items():
        if lines := [styled.unsigned(text if has_room else first_sentence(text)) for text in own]:
            blocks += [d.Heading(2, part.title, part.number), d.Items(tuple(map(d.Paragraph, lines)))]
    blocks += chapters.questions.house_rules()
    return [d.Heading(1, say("Player aid"), own_page=True), d.Box("aid", "", "", tuple(blocks))] if blocks else []


def _texts(chapters: Chapters, part: Part, whole: Part) -> Iterator[str]:
    chosen = chapters.contents.plan.summary
    for item in part.items:
        if isinstance(item, Step):
            if Topic("step", item.label) in chosen or (not chosen and item.notes.sentences):
                yield chapters.words(item)
        elif isinstance(item, Remark):
            if item.topic in chosen or (not chosen and (item.opening or not item.phase)):
                yield chapters.words(item)
        elif isinstance(item, Repeated) and not chosen:
            yield chapters.words(item)
        elif isinstance(item, Topic) and item.kind in ("note", "section"):
            is_aim = chapters.contents.flow.role_of(whole.title) == flow.AIM
            if not chosen and any(head.name == item.name for head in chapters.contents.bodies.procedures):
                yield from chapters.prose(item)
            elif item in chosen or (not chosen and is_aim):
                yield from chapters.prose(item)[:1]

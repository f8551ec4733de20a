from dataclasses import fields

from tests.support import DICEBRIDGE
from verifier.errors import Source, Span
from verifier.syntax import layout
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_file
from verifier.syntax.parse_cache import ParseCache


def whole(item):
    if isinstance(item, t.Frozen):
        return type(item), [whole(getattr(item, field.name)) for field in fields(item)]
    return list(map(whole, item)) if isinstance(item, tuple) else item


def test_only_the_edited_declaration_is_parsed_again_and_the_trees_are_those_of_a_fresh_parse(monkeypatch):
    text, cache = DICEBRIDGE.read_text(encoding="utf-8"), ParseCache()
    with cache.in_use():
        parse_file(Source("old.rules", text))
    edited = Source("new.rules", f"def added = 1\n{text}")
    fresh = parse_file(edited)
    read, real = [], layout.Reader.read_declaration
    monkeypatch.setattr(layout.Reader, "read_declaration", lambda self, lines: read.append(lines) or real(self, lines))
    with cache.in_use():
        recalled = parse_file(edited)
    assert len(read) == 1
    assert whole(recalled.declarations) == whole(fresh.declarations)
    assert isinstance(recalled.declarations[-1].span, Span) and recalled.declarations[-1].span.source is edited


def test_a_file_of_junk_is_not_read_to_its_end():
    assert len(parse_file(Source("junk.rules", "?\n" * 5_000)).problems) == layout.MOST_PROBLEMS

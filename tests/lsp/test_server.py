"""A real client drives `ruleproof lsp` over standard input and output, on a game that is split over three files."""

import asyncio
import os
import sys
import unicodedata

import openpyxl
import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

import verifier
from tests.support import ROOT, write

pytestmark = pytest.mark.asyncio(loop_scope="module")

SERVER = ClientServerConfig(
    [sys.executable, "-m", "verifier", "lsp", "--stdio"], server_env=os.environ | {"PYTHONPATH": str(ROOT)}
)
MAIN, PARTS, CARDS = "cave.rules", "parts/pieces.rules", "parts/cards.csv"
FILES = {
    MAIN: """game "Cave"
players 2
include "parts/pieces.rules"

start turn(first_player)

phase turn(player: Player):
  move take(card: Card) by player when loot[player] == 0:
    "Take a card. You need {goal} points."
    loot[player] = card.points
    go turn(left_of(player))

  rule win(p: Player) when all(loot[q] > 0 for q in Player) and leads(p):
    end with winner p

example "Gold wins":
  play take(gold), take(copper)
  expect winners == {1}
""",
    PARTS: """setting goal: 1..3 = 2
table Card from "cards.csv"

state loot[p: Player]: 0..3 = 0
  "What a player has *found* [so far](x)."

def leads(p: Player) = loot[p] >= loot[left_of(p)]
  "nobody is ahead of Player {p}"
""",
    CARDS: "Name;Points\ncopper;1\ngold;goal\n",
}


async def session(client, name, findings):
    client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    options = {"findings": findings}
    params = lsp.InitializeParams(client_capabilities(name), initialization_options=options)
    client.offered = (await client.initialize_session(params)).capabilities


@pytest_lsp.fixture(config=SERVER, scope="module", loop_scope="module")
async def client(lsp_client: LanguageClient):
    await session(lsp_client, "visual-studio-code", "off")
    yield
    await lsp_client.shutdown_session()


@pytest_lsp.fixture(config=SERVER, scope="module", loop_scope="module")
async def checking_client(lsp_client: LanguageClient):
    """It counts columns in UTF-8."""
    await session(lsp_client, "neovim@v0.11.0", "full")
    yield
    await lsp_client.shutdown_session()


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.buffers, self.version = client, folder, {}, 0
        self.encoding = {"utf-8": "utf-8", "utf-16": "utf-16-le"}[client.offered.position_encoding]
        for name, text in FILES.items():
            write(folder, text, name)

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.buffers[name] if name in self.buffers else (self.folder / name).read_text(encoding="utf-8")

    def open(self, name, text=None):
        self.buffers[name] = self.text(name) if text is None else text
        item = lsp.TextDocumentItem(self.uri(name), "ruleproof", 0, self.buffers[name])
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def replace(self, name, old, new):
        assert old in self.buffers[name]
        self.type(name, self.buffers[name].replace(old, new, 1))

    def type(self, name, text):
        self.buffers[name], self.version = text, self.version + 1
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri(name))
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        (self.folder / name).write_text(self.buffers[name], encoding="utf-8")
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        del self.buffers[name]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.document(name)))

    def at(self, name, marked):
        """The document, and the position of the `$` in a piece of its text."""
        text = self.text(name)
        lines = text[: text.index(marked.replace("$", "")) + marked.index("$")].split("\n")
        column = len(lines[-1].encode(self.encoding)) // len(" ".encode(self.encoding))
        return {"text_document": self.document(name), "position": lsp.Position(len(lines) - 1, column)}

    def offset(self, name, position):
        lines = self.text(name).split("\n")
        start = lines[position.line].encode(self.encoding)[: position.character * len(" ".encode(self.encoding))]
        return sum(len(line) + 1 for line in lines[: position.line]) + len(start.decode(self.encoding))

    def name(self, uri):
        return next(name for name in (*FILES, *self.buffers, "other.rules") if self.uri(name) == uri)

    def under(self, name, where):
        return self.text(name)[self.offset(name, where.start) : self.offset(name, where.end)]

    def places(self, locations):
        return [(name := self.name(at.uri), at.range.start.line + 1, self.under(name, at.range)) for at in locations]

    def apply(self, changes):
        for uri, edits in changes.items():
            if (name := self.name(uri)) not in self.buffers:
                self.open(name)
            text = self.text(name)
            for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
                start, end = (self.offset(name, place) for place in (edit.range.start, edit.range.end))
                text = text[:start] + edit.new_text + text[end:]
            self.type(name, text)

    async def marks(self, name, *codes):
        """Waits until the file's diagnostics have these codes."""
        async with asyncio.timeout(120):
            while (found := self.client.diagnostics.get(self.uri(name))) is None or tuple(
                d.code for d in found
            ) != codes:
                await asyncio.sleep(0.02)
        return found

    async def fixes(self, name, mark):
        params = lsp.CodeActionParams(self.document(name), mark.range, lsp.CodeActionContext([mark]))
        return await self.client.text_document_code_action_async(params)

    async def hover(self, name, marked):
        answer = await self.client.text_document_hover_async(lsp.HoverParams(**self.at(name, marked)))
        return answer and answer.contents.value

    async def rename(self, name, marked, new):
        edit = await self.client.text_document_rename_async(lsp.RenameParams(**self.at(name, marked), new_name=new))
        self.apply(edit.changes)

    async def format(self, name):
        params = lsp.DocumentFormattingParams(self.document(name), lsp.FormattingOptions(8, False))
        return await self.client.text_document_formatting_async(params)


def editing(client, tmp_path):
    editor = Editor(client, tmp_path / "my g\u00e4mes")
    yield editor
    for name in list(editor.buffers):
        editor.close(name)
    assert client.messages == []


@pytest.fixture
def editor(client, tmp_path):
    yield from editing(client, tmp_path)


@pytest.fixture
def checking(checking_client, tmp_path):
    yield from editing(checking_client, tmp_path)


async def test_errors_come_while_typing_and_go_when_mended(editor):
    editor.open(MAIN)
    await editor.marks(MAIN)
    editor.replace(MAIN, "when loot[", "when lot[")
    (error,) = await editor.marks(MAIN, "unknown-name")
    assert editor.under(MAIN, error.range) == "lot" and error.severity == lsp.DiagnosticSeverity.Error
    assert error.message == "There is no name `lot`.\nDid you mean `loot`?"
    (fix,) = await editor.fixes(MAIN, error)
    editor.apply(fix.edit.changes)
    await editor.marks(MAIN)
    assert editor.text(MAIN) == FILES[MAIN]


async def test_errors_at_another_size_and_in_quotes_follow(editor):
    write(editor.folder, "Take a card.", "draft.md")
    editor.open(MAIN, FILES[MAIN] + 'size long: goal = 9\nsource "draft.md"\ndef f = 1\n  from "Take two cards"\n')
    await editor.marks(MAIN, "setting", "unknown-name")
    editor.replace(MAIN, "two cards", "a card")
    await editor.marks(MAIN, "setting")


async def test_an_unsaved_included_file_counts_for_its_game_until_it_is_closed(editor):
    editor.open(PARTS)
    editor.replace(PARTS, "def leads", "def is_ahead")
    (error,) = await editor.marks(MAIN, "unknown-name")
    assert editor.under(MAIN, error.range) == "leads"
    editor.open(MAIN)
    editor.close(PARTS)
    await editor.marks(MAIN)


async def test_a_table_that_is_saved_elsewhere_is_read_again(editor):
    editor.open(MAIN)
    await editor.marks(MAIN)
    write(editor.folder, FILES[CARDS] + "Card;3\n", CARDS)
    event = lsp.FileEvent(editor.uri(CARDS), lsp.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
    (error,) = await editor.marks(CARDS, "duplicate")
    assert error.range.start.line == 3
    assert editor.places(each.location for each in error.related_information) == [(PARTS, 2, "Card")]


async def test_a_workbook_has_its_errors_at_its_table_and_is_not_renamed_in(editor):
    def save(*rows):
        book = openpyxl.Workbook()
        for row in (("name", "points"), ("copper", 1), ("gold", 2), *rows):
            book.active.append(row)
        book.save(editor.folder / "parts/cards.xlsx")

    save(("Card", 3))
    editor.open(PARTS, FILES[PARTS].replace("cards.csv", "cards.xlsx"))
    (error,) = await editor.marks(PARTS, "duplicate")
    assert error.message.startswith("cards.xlsx, row 4: ") and editor.under(PARTS, error.range) == '"cards.xlsx"'
    save()
    editor.open(MAIN)
    await editor.marks(PARTS)
    with pytest.raises(JsonRpcException, match=r"also stands in cards\.xlsx"):
        await editor.rename(MAIN, "take($gold", "crown")


async def test_odd_documents_and_places_break_nothing(editor):
    editor.open("loose.rules", "")
    deep = f"def f = {'(' * 190}x{')' * 190}"
    for text in ("", "\0", "\ufeffdef f = 1", "language 9", "def f = " + "(" * 10_000, deep, '"', "\ud83c", "\n\r"):
        editor.type("loose.rules", text)
        for position in (lsp.Position(0, 0), lsp.Position(0, 10**6), lsp.Position(10**6, 0)):
            at = {"text_document": editor.document("loose.rules"), "position": position}
            assert await editor.client.text_document_hover_async(lsp.HoverParams(**at)) is None
            await editor.client.text_document_completion_async(lsp.CompletionParams(**at))
        await editor.client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(at["text_document"]))
        await editor.format("loose.rules")
        await asyncio.sleep(0.02)
    editor.type("loose.rules", "def f = (")
    await editor.marks("loose.rules", "syntax")


async def test_a_missing_include_is_marked_and_names_still_work(editor):
    editor.open(MAIN, FILES[MAIN].replace("pieces.rules", "piece.rules"))
    await editor.marks(MAIN, "file")
    assert "player: Player" in await editor.hover(MAIN, "by $player")


async def test_a_file_of_no_game_has_its_syntax_checked(editor):
    editor.open("loose.rules", "def f = unknown_name\n")
    assert "No game includes this file" in (await editor.marks("loose.rules", None))[0].message
    editor.type("loose.rules", "def f = (1\n")
    await editor.marks("loose.rules", "syntax")


async def test_a_document_that_has_no_file_yet(editor):
    editor.open("untitled:Untitled-1", 'game "New"\nplayers 2\n')
    await editor.marks("untitled:Untitled-1", "missing")


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        ("when lo$ot", "state loot[p: Player]: 0..3\n```\n\nWhat a player has \\*found\\* \\[so far\\](x)."),
        ("leads$(p)", "def leads(p: Player): bool\n```\n\nnobody is ahead of Player {p}"),
        ("loot[$q]", "q: Player\n```"),
        ("card.$points", "Card.points: number\n```"),
        ("{$goal}", "setting goal: 1..3 = 2\n```"),
        ("take($copper)", "copper: Card\n```\n\npoints: 1"),
        ("play $take", "move take(card: Card) by player when loot[player] == 0\n```\n\nTake a card. You need {goal}"),
        ("$left_of", "left_of(player)\n```\n\nThe next player clockwise."),
    ],
)
async def test_hover(editor, marked, shown):
    editor.open(MAIN)
    assert (await editor.hover(MAIN, marked)).startswith(f"```ruleproof\n{shown}")


async def test_there_is_no_hover_on_a_keyword(editor):
    editor.open(MAIN)
    assert await editor.hover(MAIN, "ph$ase") is None


@pytest.mark.parametrize(
    ("marked", "place"),
    [
        ("$leads", (PARTS, 8, "leads")),
        ("take($gold)", (CARDS, 3, "gold")),
        ("card.$points", (CARDS, 1, "Points")),
        ("go $turn", (MAIN, 7, "turn")),
        ("winner $p", (MAIN, 13, "p")),
        ("parts/$pieces", (PARTS, 1, "")),
    ],
)
async def test_go_to_definition(editor, marked, place):
    editor.open(MAIN)
    editor.open(PARTS, "# not saved\n" + FILES[PARTS])
    found = await editor.client.text_document_definition_async(lsp.DefinitionParams(**editor.at(MAIN, marked)))
    assert editor.places(found) == [place]


async def test_references_and_highlights(editor):
    editor.open(PARTS)
    uses = [(MAIN, 9, "goal"), (CARDS, 3, "goal")]
    for declared, wanted in ((True, [*uses, (PARTS, 1, "goal")]), (False, uses)):
        params = lsp.ReferenceParams(lsp.ReferenceContext(declared), **editor.at(PARTS, "$goal"))
        assert editor.places(await editor.client.text_document_references_async(params)) == wanted
    params = lsp.DocumentHighlightParams(**editor.at(PARTS, "leads($p"))
    found = await editor.client.text_document_document_highlight_async(params)
    assert [each.range.start.line for each in found] == [6, 6, 6, 7]


async def test_rename_reaches_sentences_tables_unsaved_text_and_other_games(editor):
    other = 'game "Other"\nplayers 2\ninclude "parts/pieces.rules"\nstart a\nphase a:\n  rule r when goal > 1\n'
    write(editor.folder, other, "other.rules")
    editor.open(MAIN, FILES[MAIN] + "size long: goal = 3\n")
    where = await editor.client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**editor.at(MAIN, "{g$oal")))
    assert editor.under(MAIN, where) == "goal"
    await editor.rename(MAIN, "{g$oal", "ziel")
    expected = FILES | {MAIN: FILES[MAIN] + "size long: goal = 3\n", "other.rules": other}
    assert editor.buffers == {name: text.replace("goal", "ziel") for name, text in expected.items()}


async def test_a_rename_that_would_change_the_game_is_refused(editor):
    editor.open(MAIN)
    with pytest.raises(JsonRpcException, match="`loot` cannot be used"):
        await editor.rename(MAIN, "for $q", "loot")


@pytest.mark.parametrize("which", ["editor", "checking"])
async def test_columns_are_right_after_emoji_and_decomposed_accents_with_crlf(client, checking_client, tmp_path, which):
    def typed(name):
        text = f'def {name} = 1\r\ndef f = {name} + {name} "\U0001f3b2\x0c \u00e9 {{{name}}}"\r\n'
        return unicodedata.normalize("NFD", text)

    editor = Editor(client if which == "editor" else checking_client, tmp_path)
    editor.open("loose.rules", typed("w\u00fcrfel"))
    await editor.rename("loose.rules", "fel$}", "dice")
    assert editor.text("loose.rules") == typed("dice")
    editor.close("loose.rules")


async def test_completion_in_a_line_that_does_not_parse_yet(editor):
    editor.open(MAIN, FILES[MAIN].replace("= card.points", "= (card."))
    items = await editor.client.text_document_completion_async(lsp.CompletionParams(**editor.at(MAIN, "(card.$")))
    assert [(item.label, item.detail) for item in items] == [("points", "Card.points: number")]
    editor.replace(MAIN, "(card.", "le")
    items = await editor.client.text_document_completion_async(lsp.CompletionParams(**editor.at(MAIN, "= le$")))
    labels = [item.label for item in sorted(items, key=lambda item: item.sort_text)]
    assert labels[:2] == ["card", "player"] and {"leads", "left_of", "gold", "if"} <= set(labels) and "p" not in labels


async def test_outline(editor):
    editor.open(MAIN)
    found = await editor.client.text_document_document_symbol_async(lsp.DocumentSymbolParams(editor.document(MAIN)))
    assert [(each.detail, each.name) for each in found] == [
        ("game", "Cave"),
        ("phase", "turn"),
        ("example", "Gold wins"),
    ]
    steps = [(each.detail, each.name, each.range.start.line, each.range.end.line) for each in found[1].children]
    assert steps == [("move", "take", 7, 10), ("rule", "win", 12, 13)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_formatting(editor, line_end):
    untidy = FILES[MAIN].replace("  ", "\t").replace(" == ", "==").rstrip()
    editor.open(MAIN, untidy.replace("\n", line_end))
    editor.apply({editor.uri(MAIN): await editor.format(MAIN)})
    assert editor.text(MAIN) == FILES[MAIN].replace("\n", line_end)
    assert not await editor.format(MAIN)
    editor.replace(MAIN, "phase turn", "phase   (")
    assert await editor.format(MAIN) is None


async def test_semantic_tokens_tell_a_keyword_from_a_name(editor):
    editor.open("loose.rules", 'state size: 0..1 = 0 # c\nsize s: players = size({1})\n  "a # b"\ndef f = size')
    params = lsp.SemanticTokensParams(editor.document("loose.rules"))
    data = (await editor.client.text_document_semantic_tokens_full_async(params)).data
    kinds, lines = editor.client.offered.semantic_tokens_provider.legend.token_types, editor.text("loose.rules")
    line = column = 0
    found = []
    for down, along, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, along + (0 if down else column)
        found.append((lines.split("\n")[line][column : column + length], kinds[kind]))
    assert [kind for word, kind in found if word == "size"] == ["variable", "keyword", "macro", "variable"]
    assert [pair for pair in found if "#" in pair[0]] == [("# c", "comment"), ('"a # b"', "string")]


async def test_findings_come_on_save_and_follow_their_line(checking):
    checking.open(MAIN)
    (finding,) = await checking.marks(MAIN, "open-choice")
    assert finding.severity == lsp.DiagnosticSeverity.Warning and "Shortest play:\n  1. " in finding.message
    assert checking.under(MAIN, finding.range).startswith("rule win(")
    checking.replace(MAIN, "players 2\n", "players 2\n\ndef f = oops\n")
    _, moved = await checking.marks(MAIN, "unknown-name", "open-choice")
    assert moved.range.start.line == finding.range.start.line + 2
    checking.replace(MAIN, "def f = oops", 'accept open-choice because "Ties are rare."')
    checking.open(PARTS, FILES[PARTS] + "never rich: loot[1] == goal\n")
    checking.save(MAIN)
    checking.save(PARTS)
    await checking.marks(PARTS, "never")
    await checking.marks(MAIN)


async def test_the_quick_fix_adds_the_question_of_a_finding(checking):
    checking.open(MAIN)
    (finding,) = await checking.marks(MAIN, "open-choice")
    (fix,) = await checking.fixes(MAIN, finding)
    checking.apply(fix.edit.changes)
    question = verifier.check(checking.folder / MAIN).failed[0].story.question
    assert question.startswith("question ") and checking.text(MAIN) == f"{FILES[MAIN]}\n{question.strip()}\n"
    assert not await checking.fixes(MAIN, finding)
    checking.save(MAIN)
    assert verifier.load(checking.folder / MAIN).title == "Cave"

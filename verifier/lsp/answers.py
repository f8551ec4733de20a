"""The answers to an editor's requests about one document."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from lsprotocol import types as lsp

from verifier.editing import colouring, completing, describing, renaming
from verifier.editing.describing import Description, OutlineItem
from verifier.editing.symbols import Mention, SymbolIndex
from verifier.editing.workspace import Workspace
from verifier.errors import Span
from verifier.lsp.places import Places, with_plain_line_ends
from verifier.syntax.formatting import formatted
from verifier.syntax.project import beside

Item, Symbol = lsp.CompletionItemKind, lsp.SymbolKind

_KINDS = {
    "keyword": (Item.Keyword, Symbol.Key, "keyword"),
    "setting": (Item.Constant, Symbol.Constant, "variable"),
    "type": (Item.Class, Symbol.Class, "type"),
    "table": (Item.Class, Symbol.Enum, "type"),
    "state": (Item.Variable, Symbol.Variable, "variable"),
    "secret": (Item.Variable, Symbol.Variable, "variable"),
    "local": (Item.Variable, Symbol.Variable, "parameter"),
    "def": (Item.Function, Symbol.Function, "function"),
    "action": (Item.Function, Symbol.Function, "function"),
    "built-in": (Item.Function, Symbol.Function, "macro"),
    "member": (Item.EnumMember, Symbol.EnumMember, "enumMember"),
    "reading": (Item.EnumMember, Symbol.EnumMember, "enumMember"),
    "finding": (Item.EnumMember, Symbol.EnumMember, "enumMember"),
    "question": (Item.Enum, Symbol.Enum, "enum"),
    "phase": (Item.Module, Symbol.Namespace, "namespace"),
    "in": (Item.Module, Symbol.Namespace, "namespace"),
    **dict.fromkeys(("step", "move", "must move", "chance", "rule"), (Item.Method, Symbol.Method, "method")),
    **dict.fromkeys(("game", "example", "section", "text"), (Item.Text, Symbol.String, "string")),
    "number": (Item.Value, Symbol.Number, "number"),
    "comment": (Item.Text, Symbol.String, "comment"),
}
"""How each of our kinds is shown in a completion, in an outline, and as a semantic token."""
_OTHER = (Item.Property, Symbol.Property, "property")
_RANKS = {"local": 0, "built-in": 2, "keyword": 3}

TOKEN_TYPES = sorted({kinds[2] for kinds in (*_KINDS.values(), _OTHER)})
_NAMES_A_FILE = re.compile(r'\s*(?:include|source|table\s+\w+\s+from)\s*["\u201c\u201e]([^"\u201c\u201d]+)')


class _AtCursor(Protocol):
    text_document: lsp.TextDocumentIdentifier
    position: lsp.Position


class RequestHandlers:
    def __init__(self, workspace: Workspace, places: Places) -> None:
        self._workspace, self._places = workspace, places
        self.markdown = True

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        index, mention = self._mention(params)
        if not mention or not (descriptions := describing.describe(index, mention.keys)):
            return None
        return lsp.Hover(self._content(descriptions), self._places.range(mention.name.span))

    def definition(self, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
        index, mention = self._mention(params)
        if mention:
            return [self._places.location(each.name.span) for each in index.defining(mention.keys)]
        path, offset = self._cursor(params)
        return self._file_named_at(path, offset)

    def references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        found = renaming.references(self._workspace, *self._cursor(params))
        wanted = (mention for mention in found if params.context.include_declaration or not mention.definition)
        return [self._places.location(mention.name.span) for mention in wanted]

    def highlights(self, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
        index, mention = self._mention(params)
        spans = (other.name.span for other in (index.namesakes(mention) if mention else ()))
        file = str(self._places.path(params.text_document.uri))
        return [lsp.DocumentHighlight(self._places.range(span)) for span in spans if span.file == file]

    def prepare_rename(self, params: lsp.PrepareRenameParams) -> lsp.Range:
        return self._places.range(renaming.renamable(self._workspace, *self._cursor(params)).name.span)

    def rename(self, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
        changes: dict[str, list[lsp.TextEdit]] = {}
        for span in renaming.rename(self._workspace, *self._cursor(params), params.new_name):
            edit = lsp.TextEdit(self._places.range(span), params.new_name)
            changes.setdefault(self._places.uri(span.file), []).append(edit)
        return lsp.WorkspaceEdit(changes=changes)

    def completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        return list(map(_completion_item, completing.complete(self._workspace, *self._cursor(params))))

    def outline(self, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        path = self._places.path(params.text_document.uri)
        own = (node for node in self._workspace.game(path).parsed.declarations if node.span.file == str(path))
        return [self._symbol(item) for item in describing.outline(own)]

    def formatting(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        path = self._places.path(params.text_document.uri)
        old, line_end = with_plain_line_ends(self._workspace.buffers[path])
        mark = "\ufeff" if old.startswith("\ufeff") else ""
        edits = self._places.changes(old, mark + formatted(str(path), old))
        return [lsp.TextEdit(edit.range, edit.new_text.replace("\n", line_end)) for edit in edits]

    def tokens(self, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
        path = self._places.path(params.text_document.uri)
        data: list[int] = []
        last = lsp.Position(0, 0)
        for span, kind in colouring.colours(self._workspace.source(path), self._workspace.game(path).index):
            where = self._places.range(span)
            down = where.start.line - last.line
            along = where.start.character - (0 if down else last.character)
            length = where.end.character - where.start.character
            data += [down, along, length, TOKEN_TYPES.index(_KINDS.get(kind, _OTHER)[2]), 0]
            last = where.start
        return lsp.SemanticTokens(data)

    def _cursor(self, params: _AtCursor) -> tuple[Path, int]:
        path = self._places.path(params.text_document.uri)
        return path, self._places.offset(self._workspace.source(path), params.position)

    def _mention(self, params: _AtCursor) -> tuple[SymbolIndex, Mention | None]:
        path, offset = self._cursor(params)
        index = self._workspace.game(path).index
        return index, index.at(str(path), offset)

    def _file_named_at(self, path: Path, offset: int) -> list[lsp.Location] | None:
        """Of an `include`, a `source` or a table, if the game has been allowed to read it."""
        source = self._workspace.source(path)
        named = _NAMES_A_FILE.match(source.line(Span(source, offset, offset).line))
        target = beside(named[1], Span(source, 0, 0)) if named else None
        if not target or target not in self._workspace.game(path).files or not target.is_file():
            return None
        return [lsp.Location(self._places.uri(target), lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0)))]

    def _symbol(self, item: OutlineItem) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            item.name.text.strip() or item.kind,
            _KINDS.get(item.kind, _OTHER)[1],
            self._places.range(item.extent),
            self._places.range(item.name.span),
            detail=item.kind,
            children=[self._symbol(child) for child in item.children],
        )

    def _content(self, descriptions: Sequence[Description]) -> lsp.MarkupContent:
        if not self.markdown:
            plain = "\n\n".join("\n".join((each.code, *each.paragraphs)) for each in descriptions)
            return lsp.MarkupContent(lsp.MarkupKind.PlainText, plain)
        blocks = ("\n\n".join((_fenced(each.code), *map(_escaped, each.paragraphs))) for each in descriptions)
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n---\n\n".join(blocks))


def _completion_item(completion: completing.Completion) -> lsp.CompletionItem:
    word, kind, description = completion.word, completion.kind, completion.description
    item = lsp.CompletionItem(word, kind=_KINDS.get(kind, _OTHER)[0], sort_text=f"{_RANKS.get(kind, 1)}{word}")
    if description:
        item.detail, item.documentation = description.code, "\n".join(description.paragraphs) or None
    return item


def _fenced(code: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}ruleproof\n{code}\n{fence}"


def _escaped(words: str) -> str:
    """An author's sentence must not turn into a link, a picture or a heading."""
    return re.sub(r"[\\`*_\[\]<>&~|$@]|^[#+=-]|(?<=\d)[.)](?=\s)|:(?=/)|(?<=www)\.", r"\\\g<0>", words.strip())

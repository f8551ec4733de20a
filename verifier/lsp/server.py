"""The server: which documents are open, when errors and findings are sent, and which request goes where."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import logging
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from verifier.editing.renaming import Refused
from verifier.editing.workspace import Analysis, Workspace
from verifier.errors import RulesError
from verifier.lsp.answers import TOKEN_TYPES, RequestHandlers
from verifier.lsp.diagnostics import Diagnostics, FileDiagnostic
from verifier.lsp.findings import BackgroundChecks
from verifier.lsp.lifecycle import Lifecycle
from verifier.lsp.places import Places
from verifier.syntax import workbook
from verifier.version import __version__

_PAUSE = 0.01
"""Seconds in which edits that have queued up can arrive, so that only the last is looked at."""
_HEAD_START = 0.15
"""Seconds for which the processor is left to another server, that looks only at the edits."""
_REST = 0.4
"""Seconds without an edit after which the other sizes, and the quotes from a draft, are looked at too."""
_SUFFIXES = [suffix[1:] for suffix in (".rules", ".csv", ".tsv", ".md", ".txt", *workbook.SUFFIXES)]
_WATCHED = f"**/*.{{{','.join([*_SUFFIXES, *map(str.upper, _SUFFIXES)])}}}"


class RulesServer:
    def __init__(self) -> None:
        # Whole texts are sent, since pygls would count a form feed as a line end when it applies a change.
        self.server = LanguageServer(
            "ruleproof", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full, protocol_cls=Lifecycle
        )
        self._workspace = Workspace()
        self._which_errors = "all"
        self._places = Places(self._workspace, lambda text: self.server.workspace.position_codec.client_num_units(text))
        self._answers = RequestHandlers(self._workspace, self._places)
        self._diagnostics = Diagnostics(self._workspace, self._places)
        self._checks = BackgroundChecks(self._refresh_soon, self._warn)
        self._versions: dict[str, int] = {}
        self._sent: dict[str, tuple[int | None, list[lsp.Diagnostic]]] = {}
        self._waiting: asyncio.TimerHandle | None = None
        self._register()

    def _register(self) -> None:
        answers, legend = self._answers, lsp.SemanticTokensLegend(TOKEN_TYPES, [])
        fixes = lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
        features: list[tuple[str, Callable[[Any], Any], object]] = [
            (lsp.INITIALIZE, self._initialize, None),
            (lsp.INITIALIZED, self._initialized, None),
            (lsp.SHUTDOWN, self._shut_down, None),
            (lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed, None),
            (lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._files_changed, None),
            (lsp.TEXT_DOCUMENT_DID_OPEN, self._opened, None),
            (lsp.TEXT_DOCUMENT_DID_CHANGE, self._changed, None),
            (lsp.TEXT_DOCUMENT_DID_SAVE, self._saved, None),
            (lsp.TEXT_DOCUMENT_DID_CLOSE, self._closed, None),
            (lsp.TEXT_DOCUMENT_CODE_ACTION, self._quick_fixes, fixes),
            (lsp.TEXT_DOCUMENT_HOVER, answers.hover, None),
            (lsp.TEXT_DOCUMENT_DEFINITION, answers.definition, None),
            (lsp.TEXT_DOCUMENT_REFERENCES, answers.references, None),
            (lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, answers.highlights, None),
            (lsp.TEXT_DOCUMENT_PREPARE_RENAME, answers.prepare_rename, None),
            (lsp.TEXT_DOCUMENT_RENAME, answers.rename, None),
            (lsp.TEXT_DOCUMENT_COMPLETION, answers.completion, lsp.CompletionOptions(trigger_characters=["."])),
            (lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, answers.outline, None),
            (lsp.TEXT_DOCUMENT_FORMATTING, answers.formatting, None),
            (lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, answers.tokens, legend),
        ]
        for method, answer, options in features:
            self.server.feature(method, options)(_handler(answer))

    def _initialize(self, params: lsp.InitializeParams) -> None:
        options = params.initialization_options
        if isinstance(options, dict) and options.get("findings") in ("quick", "off"):
            self._checks.depth = options["findings"]
        if isinstance(options, dict) and options.get("errors") in ("first", "edits", "later"):
            self._which_errors = options["errors"]
        hover = params.capabilities.text_document and params.capabilities.text_document.hover
        self._answers.markdown = bool(hover and lsp.MarkupKind.Markdown in (hover.content_format or ()))
        self._folders_changed(None)

    def _initialized(self, _: lsp.InitializedParams) -> None:
        workspace = self.server.client_capabilities.workspace
        if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
            registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.server.client_register_capability(lsp.RegistrationParams([registration]))

    def _shut_down(self, _: None) -> None:
        self._checks.keep_only(())
        if self._waiting:
            self._waiting.cancel()

    def _folders_changed(self, _: object) -> None:
        named = [folder.uri for folder in self.server.workspace.folders.values()] or [self.server.workspace.root_uri]
        paths = (uris.to_fs_path(uri) for uri in named if uri)
        self._workspace.folders = [Path(os.path.abspath(path)) for path in paths if path]
        self._workspace.files_changed()

    def _files_changed(self, params: lsp.DidChangeWatchedFilesParams) -> None:
        """A table was saved in a spreadsheet, say. The editor reports the saving of its own documents by itself."""
        self._workspace.files_changed()
        changed = {self._places.path(change.uri) for change in params.changes} - self._workspace.buffers.keys()
        for game in self._open_games():
            if not changed.isdisjoint(game.files):
                self._checks.start(game.root, game.files)
        self._refresh_soon()

    def _opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        path = self._places.path(document.uri)
        self._workspace.buffers[path], self._versions[document.uri] = document.text, document.version
        self._workspace.files_changed()
        self._refresh_soon()
        for game in self._workspace.games(path):
            if not self._checks.knows(game.root):
                self._checks.start(game.root, game.files)

    def _changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._workspace.buffers[self._places.path(uri)] = self.server.workspace.get_text_document(uri).source
        self._versions[uri] = params.text_document.version
        self._refresh_soon()

    def _saved(self, params: lsp.DidSaveTextDocumentParams) -> None:
        self._workspace.files_changed()
        self._refresh_soon()
        for game in self._workspace.games(self._places.path(params.text_document.uri)):
            self._checks.start(game.root, game.files)

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._workspace.buffers.pop(self._places.path(params.text_document.uri), None)
        self._versions.pop(params.text_document.uri, None)
        self._checks.keep_only(game.root for game in self._open_games())
        self._refresh_soon()

    def _quick_fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri, asked = self._places.uri(self._places.path(params.text_document.uri)), params.range
        return [
            lsp.CodeAction(
                found.fix.title,
                lsp.CodeActionKind.QuickFix,
                [found.diagnostic],
                edit=lsp.WorkspaceEdit(changes={found.fix.uri: [found.fix.edit]}),
            )
            for found in self._all_diagnostics(thorough=True)
            if found.fix
            and found.uri == uri
            and asked.start.line <= found.diagnostic.range.start.line <= asked.end.line
        ]

    def _open_games(self) -> list[Analysis]:
        return list(dict.fromkeys(game for path in self._workspace.buffers for game in self._workspace.games(path)))

    def _all_diagnostics(self, thorough: bool) -> Iterator[FileDiagnostic]:
        games = self._open_games()
        for game in games:
            if self._which_errors == "edits":
                yield from self._diagnostics.errors_of_edits(game)
            else:
                yield from self._diagnostics.errors(game, thorough)
            if checked := self._checks.checked.get(game.root):
                yield from self._diagnostics.findings(game.root, checked)
        for path in self._workspace.buffers:
            if not any(path in game.files for game in games):
                yield from self._diagnostics.outside_any_game(path)

    def _refresh_soon(self) -> None:
        if self._waiting:
            self._waiting.cancel()
        pause = _HEAD_START if self._which_errors == "later" else _PAUSE
        self._waiting = asyncio.get_running_loop().call_later(pause, self._refresh)

    def _refresh(self, thorough: bool = False) -> None:
        """Sends the diagnostics of each file where they, or the text that they are for, have changed."""
        by_file: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in (*self._sent, *self._versions)}
        try:
            for found in self._all_diagnostics(thorough):
                if found.diagnostic not in by_file.setdefault(found.uri, []):
                    by_file[found.uri].append(found.diagnostic)
        except Exception as error:
            self._warn(f"This is a fault in ruleproof, not in your file: {type(error).__name__}: {error}")
            raise
        for uri, diagnostics in by_file.items():
            version = self._versions.get(uri)
            if self._sent.get(uri) != (version, diagnostics):
                self._sent[uri] = (version, diagnostics)
                self.server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))
        if self._which_errors == "edits":
            # Or the garbage would be collected in the middle of some later edit.
            self._waiting = asyncio.get_running_loop().call_later(_REST, gc.collect)
        elif not thorough and self._which_errors != "first":
            self._waiting = asyncio.get_running_loop().call_later(_REST, self._refresh, True)

    def _warn(self, message: str) -> None:
        self.server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, message))


def _handler(answer: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def handle(params: Any) -> Any:
        # A file that cannot be read, or laid out, has its errors shown already.
        with contextlib.suppress(RulesError):
            try:
                return answer(params)
            except Refused as refusal:
                raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed) from None
        return None

    return handle


def serve() -> int:
    """Gives the exit code that the protocol asks for."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # Editors show whatever is on standard error as a failure.
    # What has been imported stays for good. Going through it at each collection would hold up an answer.
    gc.freeze()
    # pygls closes the stream that it writes to, and nothing else may be printed into it.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as channel, contextlib.redirect_stdout(sys.stderr):
        server = RulesServer().server
        server.start_io(stdout=channel)
    assert isinstance(server.protocol, Lifecycle)
    return server.protocol.exit_code

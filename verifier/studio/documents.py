"""The text files of the folder as the page edits them: reading, editing, saving, and noticing a clash.

Nothing is held in memory. So every tab, and any other studio on the same folder, sees the same text.
"""

from __future__ import annotations

import base64
import os
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from verifier import limits
from verifier.editing.workspace import stamp
from verifier.errors import Code, mistake
from verifier.studio import drafts
from verifier.studio.drafts import Draft, digest
from verifier.studio.folder import OTHER_SUFFIXES, TEXT_SUFFIXES, Folder
from verifier.studio.messages.files import AddFile, Edited, EditFile, File, SaveFile, SettleClash
from verifier.syntax import grid, text
from verifier.syntax.writing import write_atomically


class Documents:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def read(self, name: str) -> File:
        on_disk, draft = self._on_disk(name), drafts.get(self._find(name))
        saved = on_disk.text if on_disk else None
        now = draft.text if draft else saved or ""
        clashes = draft and saved is not None and saved not in (draft.edited_from, draft.text)
        edited_from = draft.edited_from or "" if draft and clashes else None
        return File(name, now, digest(now), saved, edited_from, grid.separator_of(now))

    def edit(self, call: EditFile) -> Edited:
        path = self._find(call.path)
        file, draft = self.read(call.path), drafts.get(path)
        if len(call.text.encode(errors="replace")) > limits.FILE_BYTES:
            hint = f"A file holds at most {limits.FILE_BYTES:,} bytes. Undo the last edit."
            raise mistake(Code.LIMIT, f"`{call.path}` would be too large", None, hint)
        is_last_author = draft is not None and draft.author == call.author
        if draft and is_last_author and call.number <= draft.number:
            return Edited(True, file)
        if call.version != file.version and call.text != file.text and not is_last_author:
            drafts.set_aside(path, call.text)
            return Edited(False, file)
        has_edits = draft is not None and draft.text != file.saved
        edited_from = draft.edited_from if draft and has_edits else file.saved
        _keep(path, Draft(call.text, edited_from, call.author, call.number), file.saved)
        return Edited(True, self.read(call.path))

    def save(self, call: SaveFile) -> File:
        path, file = self._find(call.path), self.read(call.path)
        if file.version != call.version or file.edited_from is not None:
            return file
        if file.text != file.saved:
            if on_disk := self._on_disk(call.path):
                if on_disk.text != file.saved:
                    return self.read(call.path)
                _able_to_hold(on_disk, file.text).write(file.text)
            else:
                write_atomically(path, file.text, is_source=True)
        drafts.drop(path)
        return self.read(call.path)

    def settle(self, call: SettleClash) -> File:
        path, file = self._find(call.path), self.read(call.path)
        if file.saved != call.saved:
            return file
        for loser in {call.mine, file.text, file.saved or ""} - {call.text, ""}:
            drafts.set_aside(path, loser)
        _keep(path, Draft(call.text, file.saved, "", 0), file.saved)
        return self.read(call.path)

    def add(self, call: AddFile) -> None:
        path = self._folder.find(call.path)
        if path.suffix.lower() not in (*TEXT_SUFFIXES, *OTHER_SUFFIXES):
            hint = "Add rules, a table as CSV or .xlsx, a draft as text, or a picture as PNG, JPEG or SVG."
            raise mistake(Code.FILE, f"a game has no use for a file such as `{call.path}`", None, hint)
        if os.path.lexists(path) or drafts.get(path):
            raise mistake(Code.FILE, f"`{call.path}` is there already", None, "Give the new file another name.")
        write_atomically(path, base64.b64decode(call.base64), is_source=True)

    def stamp(self, name: str) -> Hashable:
        """It changes whenever the file or its unsaved text does."""
        path = self._folder.find(name)
        return stamp(path), stamp(drafts.file_of(path))

    def _find(self, name: str) -> Path:
        path = self._folder.find(name)
        if path.suffix.lower() in OTHER_SUFFIXES:
            raise mistake(Code.FILE, f"`{name}` is not a text file", None, "Open it in the program that made it.")
        return path

    def _on_disk(self, name: str) -> text.Saved | None:
        path = self._find(name)
        return text.read_saved(path) if os.path.lexists(path) else None


def _keep(path: Path, draft: Draft, saved: str | None) -> None:
    if draft.text == saved:
        drafts.drop(path)
    else:
        drafts.put(path, draft)


def _able_to_hold(saved: text.Saved, new: str) -> text.Saved:
    """A file keeps its encoding unless that lacks a letter. Its byte-order mark then tells Excel that it is UTF-8."""
    try:
        new.encode(saved.encoding)
    except UnicodeEncodeError:
        return replace(saved, encoding="utf-8", has_byte_order_mark=True)
    return saved

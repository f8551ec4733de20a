"""The games in the folder, found without loading any."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

from verifier.editing.workspace import is_rules, rules_under
from verifier.errors import RulesError
from verifier.studio import drafts
from verifier.studio.folder import Folder
from verifier.studio.messages.files import GameFile
from verifier.syntax import text

_GAME_LINE = re.compile(r'^[^\S\n]*+game[^\S\n]*+["\u201c\u201e]((?:[^"\u201c\u201d\\\n]|\\.)*+)', re.MULTILINE)
_INCLUDE_LINE = re.compile(r"^include\b.*", re.MULTILINE)


def games_in(folder: Folder) -> list[GameFile]:
    """A file that nothing includes counts even without a `game` line, or a slip in that line could not be mended."""
    on_disk = list(rules_under(folder.path))
    homes = {folder.path, *(path.parent for path in on_disk)}
    edited = {path for home in homes for path in drafts.edited_in(home)}
    texts: dict[Path, str] = {}
    for path in sorted({*on_disk, *filter(is_rules, edited)}):
        with contextlib.suppress(RulesError):
            folder.find(folder.name(path) or "")
            texts[path] = ""
            texts[path] = draft.text if (draft := drafts.get(path)) else text.read(path).text
    includes = "\n".join(line for content in texts.values() for line in _INCLUDE_LINE.findall(content)).lower()
    titles = {
        path: re.sub(r"\\(.)", r"\1", line[1]) if line else path.name
        for path, content in texts.items()
        if (line := _GAME_LINE.search(content)) or path.name.lower() not in includes
    }
    with_edited_parts = {path.parent for path in edited if path not in titles}
    return [
        GameFile(folder.name(path) or "", title, path in edited or path.parent in with_edited_parts)
        for path, title in titles.items()
    ]

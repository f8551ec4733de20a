"""Messages about the folder and its files. The server answers them itself."""

from __future__ import annotations

from verifier.studio.messages.base import Call, Data


class Studio(Data):
    folder: str
    """Its whole path, as the system writes it."""
    uri: str
    version: str


class Hello(Call[Studio, None]):
    pass


class GameFile(Data):
    path: str
    title: str
    unsaved: bool


class ListGames(Call[list[GameFile], None]):
    pass


class File(Data):
    """A text file, with `\\n` for every line end."""

    path: str
    text: str
    """With the edits that are not saved yet."""
    version: str
    """It changes whenever `text` does."""
    saved: str | None
    """What is on the disk, if the file is there."""
    edited_from: str | None
    """If another program has changed the file while it had unsaved edits: the text to which those were made."""
    separator: str
    """What stands between its cells, were it a table."""


class ReadFile(Call[File, None]):
    path: str


class Edited(Data):
    """An edit is not `taken` if somebody else has changed the text first. `file` then has their text."""

    taken: bool
    file: File


class EditFile(Call[Edited, None]):
    """Gives the file a new text, without saving it. `version` is that of the text that was edited.

    Each page is an `author`, and numbers its edits. So an edit can be sent again if its answer was lost.
    """

    path: str
    text: str
    version: str
    author: str
    number: int


class SaveFile(Call[File, None]):
    """Writes nothing if the file has another `version` by now, or if another program has changed it."""

    path: str
    version: str


class SettleClash(Call[File, None]):
    """Goes on with `text`, knowing that the disk holds `saved`. The page's own text and its rivals are set aside."""

    path: str
    text: str
    mine: str
    saved: str | None


class AddFile(Call[None, None]):
    """It never replaces a file."""

    path: str
    base64: str


class Watch(Call[None, str]):
    """Each piece of news is one of the paths, whose file or unsaved text has changed. It begins with all of them."""

    paths: list[str]


class RunLanguageServer(Call[None, str]):
    """Each piece of news is a message of the Language Server Protocol. The first is empty, and says that it runs."""

    game: str


class TellLanguageServer(Call[None, None]):
    message: str

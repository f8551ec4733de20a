"""All that the page and the back end say to each other. `studio/write_messages.py` turns it into TypeScript.

    from the page    {"id": 7, "call": "Save", "with": {...}}    {"id": 7, "cancel": true}
    to the page      {"id": 7, "news": ...}, any number of times, and then {"id": 7, "result": ...} or
                     {"id": 7, "failure": {...}}

Every path is relative to the studio's folder, and written with `/`.
"""

from verifier.studio.messages import analyses, base, book, files, findings, games, play

__all__ = ["analyses", "base", "book", "files", "findings", "games", "play"]

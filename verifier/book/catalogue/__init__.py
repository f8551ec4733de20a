"""The headings and fixed phrases of a book, and the words that it looks for in an author's text, in one language.

The code has each phrase in English. `LANGUAGE.toml` translates them, and lists those words.
"""

from __future__ import annotations

import functools
import re
import tomllib
from collections.abc import Iterable
from importlib import resources

from verifier import errors


class Catalogue:
    def __init__(self, language: str) -> None:
        content = tomllib.loads(resources.files(__name__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))
        self.language, self.is_english = language, language == "en"
        self.phrases: dict[str, str] = content.get("phrases", {})
        self.words: dict[str, list[str]] = content["words"]

    def say(self, phrase: str, /, **values: object) -> str:
        return self.phrases.get(phrase, phrase).format(**values)

    def all_of(self, words: Iterable[str]) -> str:
        return errors.listed(words, self.say("and"))

    def one_of(self, words: Iterable[str]) -> str:
        return errors.listed(words, self.say("or"))

    def mentions(self, topic: str, text: str) -> bool:
        """Whether the text has one of the words of a topic. Each is a regular expression."""
        return bool(re.search(rf"\b({'|'.join(self.words[topic])})\b", text, re.IGNORECASE))


@functools.cache
def catalogue(language: str) -> Catalogue:
    return Catalogue(language)

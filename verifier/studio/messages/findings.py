"""Messages about the check and what it finds."""

from __future__ import annotations

from typing import Literal

from verifier.studio.messages.analyses import Comparison
from verifier.studio.messages.base import Call, Data, Place
from verifier.studio.messages.games import Rewrite, Setup
from verifier.studio.messages.play import Refusal


class Quote(Data):
    """A rule that a finding involves: its sentence if it has one, and its first lines."""

    place: Place
    sentence: str
    code: str


class Remedy(Data):
    """A reading that may settle a finding. If the file does not have its question yet, `proposal` declares it."""

    question: str
    asks: str
    reading: str
    text: str
    proposal: str


class Finding(Data):
    key: str
    """It stays the same from one check to the next."""
    kind: str
    headline: str
    details: list[str]
    refusals: list[Refusal]
    """Where nothing applies, the steps that came nearest."""
    hint: str
    size: str
    quotes: list[Quote]
    setup: Setup
    play: list[str] | None
    loop: list[str]
    """For a stall, the steps that lead from the end of the play back to there."""
    other_play: list[str] | None
    comparison: Comparison | None
    remedies: list[Remedy]
    accept: list[str]
    """The lines that would accept it, each without its reason."""


class Verdict(Data):
    """One check, over all sizes. It is `proved` only if it is proved at each."""

    verdict: Literal["proved", "tried", "accepted", "failed"]
    text: str
    detail: str
    place: Place | None


class Checked(Data):
    """While the check runs, there are only `findings` and `progress`."""

    findings: list[Finding]
    verdicts: list[Verdict]
    remarks: list[str]
    progress: str


class Check(Call[Checked, Checked]):
    game: str


class Propose(Call[Rewrite, None]):
    """Adds a remedy's question to the game, with a ruling."""

    game: str
    proposal: str
    reading: str
    because: str


class Accept(Call[Rewrite, None]):
    game: str
    accept: list[str]
    because: str

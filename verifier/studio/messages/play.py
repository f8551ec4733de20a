"""Messages about the table, and about playing at it.

A viewer is a seat, or 0 for an onlooker, or -1 for someone who sees every secret. A piece is anything on the table
that could be clicked. Pieces are numbered anew in each scene.
"""

from __future__ import annotations

from typing import Literal

from verifier.studio.messages.base import Call, Data, Place
from verifier.studio.messages.games import Rewrite, Setup


class Box(Data):
    """Where a piece lies, in shares of the picture's width and height."""

    piece: int
    label: str
    left: float
    top: float
    width: float
    height: float
    round: bool


class Picture(Data):
    """`svg` lies on `board`, which mostly stays the same from move to move, and then need not be drawn again."""

    board: str
    svg: str
    width: float
    height: float
    boxes: list[Box]


class Item(Data):
    """One thing in a collection, or a stack of like things."""

    piece: int
    text: str
    colour: str | None
    copies: int


class Cell(Data):
    """One place of a state. A collection that is in sight has `items` in place of `text`."""

    piece: int
    label: str
    heading: str
    text: str
    colour: str | None
    items: list[Item]
    face_down: int
    changed: bool


class Row(Data):
    heading: str
    seat: int
    """If the row is a player's, and else 0."""
    cells: list[Cell]


class Area(Data):
    """One state, or all those that each player has. `drawn` says whether the picture shows something of it too."""

    title: str
    shape: Literal["single", "lines", "tiles", "grid", "players"]
    rows: list[Row]
    left_out: int
    drawn: bool


class Scene(Data):
    """The table as one viewer sees it."""

    viewer: int
    picture: Picture | None
    areas: list[Area]
    remark: str
    """Why there is no picture, if the game has a view."""


class Part(Data):
    """Something that a move names, such as a card or a square. A click on any of the `pieces` picks it.

    It can be picked only `after` the parts with these numbers, as a destination after the piece that goes there.
    """

    pieces: list[int]
    after: list[int]


class Move(Data):
    call: str
    """As a play writes it."""
    text: str
    kind: str
    """The name of its step."""
    sentence: str
    player: int
    parts: list[Part]


class Refusal(Data):
    """Why a move is not allowed, and the sentence of its rule."""

    move: str
    reason: str
    sentence: str
    place: Place | None


class Told(Data):
    """A step that has happened. `player` is 0 for chance and for rules."""

    text: str
    player: int


class Seating(Data):
    setup: Setup
    computers: list[int]
    own_dice: bool


class Turn(Data):
    """Where a game stands.

    `waits_for` says what comes next: a person's `move`; a `throw` that a person sets off; the `computer` or more
    `chance`; a `handover` of the screen to the player who is `due`; or `nothing`.
    """

    bookmark: str
    """Holds the whole play. The page only keeps it and sends it back."""
    players: int
    has_secrets: bool
    waits_for: Literal["move", "throw", "computer", "chance", "handover", "nothing"]
    due: int
    headline: str
    sentence: str
    hole: str
    """The kind of finding at which play rests, if any."""
    note: str
    is_cut_short: bool
    """Whether an edit of the rules has made the end of the play impossible."""
    winners: list[int]
    scene: Scene
    moves: list[Move]
    refusals: list[Refusal]
    log: list[Told]
    can_undo: bool


class Play(Call[Turn, None]):
    """With no `bookmark`, a new game. `go on` lets the computer or chance take a step. `move` is for `take`."""

    seating: Seating
    bookmark: str
    viewer: int
    action: Literal["look", "take", "go on", "undo"]
    move: str


class AskWhyNot(Call[list[Refusal], None]):
    """Why no move goes with these pieces, which were clicked in this order."""

    seating: Seating
    bookmark: str
    viewer: int
    pieces: list[int]


class KeepExample(Call[Rewrite, None]):
    setup: Setup
    bookmark: str


class Way(Data):
    text: str
    scene: Scene


class Replayed(Data):
    """A play step by step, and the table after the step `at`. Step 0 is the start."""

    steps: list[Told]
    loop_from: int | None
    """The first of the steps that can be played again and again."""
    at: int
    scene: Scene
    marked: list[int]
    ways: list[Way]
    """Where the rules fork at the end of the play, what each of them would do first."""
    bookmark: str
    """For playing on from there."""
    players: int
    has_secrets: bool


class Replay(Call[Replayed, None]):
    """With no `at`, the end of the play is shown."""

    setup: Setup
    play: list[str]
    loop: list[str]
    """It follows the play."""
    at: int | None
    viewer: int
    moves: list[str]
    """Some that are on offer at its end. Their pieces are `marked` there."""

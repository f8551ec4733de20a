"""What can come of a job."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Progress = Callable[[Any], None]
"""Takes what a job has to tell before it is done, such as a line of text. That must pickle."""


class Outcome(NamedTuple):
    """`content` is the result or the exception. A job is `lost` if its process ended under it."""

    kind: Literal["done", "raised", "interrupted", "lost"]
    content: Any = None

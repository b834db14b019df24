"""What a file can leave open, so that the user has to be asked."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from boxtrail.errors import FormatError

Topic = Literal["format", "missing", "first"]
OPTIONS: dict[Topic, str] = {"format": "--from", "missing": "--missing", "first": "--first-frame"}


class Missing(StrEnum):
    ABSENT = "absent"
    UNLABELLED = "unlabelled"


class Answers(NamedTuple):
    format: str | None = None
    missing: Missing | None = None
    first: int | None = None
    """The number that the file gives the first frame."""
    careful: bool = False
    """Ask about missing boxes even where the format has a usual meaning for them."""


class Unclear(FormatError):
    def __init__(self, cause: str, topic: Topic, choices: Sequence[str]) -> None:
        super().__init__(f"{cause} Add {OPTIONS[topic]} {' or '.join(choices)}.")
        self.cause, self.topic, self.choices = cause, topic, choices

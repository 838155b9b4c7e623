"""What the board can be told."""

from enum import StrEnum
from typing import NoReturn

from sbsr.errors import UsageError


class Command(StrEnum):
    """Each value is the phrase that says it."""

    START = "start"
    PAUSE = "pause"
    RESUME = "resume"
    LEFT = "left"
    RIGHT = "right"
    RESET = "reset"
    UNDO = "undo"
    REDO = "redo"
    SEARCH = "search"
    MORE = "show more results"
    FRONT = "front view"
    SIDE = "side view"
    POINTS = "point mode"
    LINES = "line mode"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise UsageError(f"the board has no command {value!r}; choose one of {', '.join(cls)}")

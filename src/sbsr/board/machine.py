"""The board's state machine. It knows nothing of devices or screens."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbsr.board.commands import Command
from sbsr.errors import Error, SketchError, UsageError
from sbsr.inputs.air import Sketch3D
from sbsr.inputs.air.polylines import Points
from sbsr.inputs.air.skeleton import Frame
from sbsr.inputs.air.sketch import as_points
from sbsr.inputs.air.tracking import HandTracker

KEPT_DRAWINGS = 100
"""How many resets can be undone."""

type Point = list[float]
type Hand = Literal["left", "right"]


class Searchable[Found](Protocol):
    def search(self, query: Sketch3D, /, *, k: int) -> Sequence[Found]: ...


class State(StrEnum):
    IDLE = "idle"
    DRAWING = "drawing"
    PAUSED = "paused"


@dataclass(frozen=True, slots=True)
class Snapshot[Found]:
    """All that a front end shows. Apart from `hits`, every field is a JSON value."""

    revision: int
    """It rises with every change."""
    state: State
    hand: Hand
    view: Literal["front", "side"]
    mode: Literal["points", "lines"]
    strokes: list[list[Point]]
    """The finished strokes, and last the one being drawn."""
    cursor: Point | None
    hits: list[Found]
    """One page of results."""
    first_rank: int
    """The rank of the first of `hits`, from 1."""
    has_more: bool
    can_undo: bool
    can_redo: bool
    message: str | None
    """Why the last command could not be carried out."""


class Board[Found]:
    """Takes frames, strokes and commands from any threads, and searches with what has been drawn.

    `search` is an index, or a function called as `search(sketch, k=k)`.
    """

    def __init__(
        self, search: Searchable[Found] | Callable[..., Sequence[Found]], page_size: int = 10
    ) -> None:
        if page_size < 1:
            raise UsageError(f"the page size is {page_size}; give 1 or more")
        self.picture: NDArray[np.uint8] | None = None
        """The latest colour image that a source sent."""
        self._search = search if callable(search) else search.search
        self._page_size = page_size
        self._lock = threading.RLock()
        self._revision = 0
        self._state = State.IDLE
        self._hand: Hand = "right"
        self._view: Literal["front", "side"] = "front"
        self._mode: Literal["points", "lines"] = "lines"
        self._tracker: HandTracker | None = None  # Made by the first frame: a mouse needs none.
        self._strokes: list[Points] = []
        self._cleared: deque[list[Points]] = deque(maxlen=KEPT_DRAWINGS)
        self._undone: list[Points] = []
        self._query: Sketch3D | None = None
        self._searches = 0
        """It rises whenever a search under way goes out of date."""
        self._hits: list[Found] = []
        self._passed = 0
        self._message: str | None = None

    def feed(self, frame: Frame) -> None:
        """Follow the chosen hand through one frame. It leaves ink only in the state `drawing`."""
        with self._lock:
            self._tracker = self._tracker or HandTracker()
            joint = frame.left if self._hand == "left" else frame.right
            self._tracker.step(frame.time, joint, drawing=self._state is State.DRAWING)
            self._strokes += self._tracker.take()
            if frame.picture is not None:
                self.picture = frame.picture
            self._revision += 1

    def follow(self, frames: Iterable[Frame]) -> None:
        """Feed every frame of a source, and end the stroke when the source ends."""
        try:
            for frame in frames:
                self.feed(frame)
        finally:
            with self._lock:
                self._lift()
                self._revision += 1

    def add_stroke(self, points: ArrayLike) -> None:
        """Add an (n, 3) stroke as it is, in any state: a mouse or a pen needs no filter and no `start`."""
        stroke = as_points(points).copy()
        if not len(stroke) or not np.isfinite(stroke).all():
            raise SketchError("the stroke is empty or not finite; give one point or more, as x, y and z")
        with self._lock:
            self._strokes.append(stroke)
            self._revision += 1

    def take_strokes(self) -> list[Points]:
        """Hand over the finished strokes, for a front end that keeps the drawing itself."""
        with self._lock:
            strokes, self._strokes = self._strokes, []
            self._revision += bool(strokes)
            return strokes

    def command(self, command: Command | str) -> Snapshot[Found]:
        """Carry out a command. If it fails, the snapshot's `message` says why."""
        command = Command(command)
        try:
            if command in (Command.SEARCH, Command.MORE):
                self._find(more=command is Command.MORE)
            else:
                self._obey(command)
            message = None
        except Error as error:
            message = str(error)
        with self._lock:
            self._revision += 1
            self._message = message
            return self.snapshot()

    def sketch(self) -> Sketch3D:
        """What is on the board. Raises SketchError if it is blank."""
        with self._lock:
            return Sketch3D.from_strokes(self._ink())

    def snapshot(self) -> Snapshot[Found]:
        with self._lock:
            cursor = self._tracker.position if self._tracker else None
            return Snapshot(
                revision=self._revision,
                state=self._state,
                hand=self._hand,
                view=self._view,
                mode=self._mode,
                strokes=[stroke.tolist() for stroke in self._ink()],
                cursor=None if cursor is None else cursor.tolist(),
                hits=self._hits[: self._page_size],
                first_rank=self._passed + 1,
                has_more=len(self._hits) > self._page_size,
                can_undo=bool(self._ink() or self._cleared),
                can_redo=bool(self._undone),
                message=self._message,
            )

    def _obey(self, command: Command) -> None:
        with self._lock:
            match command:
                case Command.START | Command.RESUME:
                    self._state = State.DRAWING
                case Command.PAUSE:
                    self._pause()
                case Command.LEFT | Command.RIGHT:
                    self._switch("left" if command is Command.LEFT else "right")
                case Command.RESET | Command.UNDO | Command.REDO:
                    self._edit(command)
                case Command.FRONT | Command.SIDE:
                    self._view = "front" if command is Command.FRONT else "side"
                case Command.POINTS | Command.LINES:
                    self._mode = "points" if command is Command.POINTS else "lines"

    def _find(self, more: bool) -> None:
        """Fetch a page of hits and one more, which tells whether another page follows."""
        with self._lock:
            if not more:
                self._pause()
                query, passed = self.sketch(), 0
            elif self._query is not None and len(self._hits) > self._page_size:
                query, passed = self._query, self._passed + self._page_size
            else:
                raise UsageError("there are no more results; draw and search")
            self._searches = turn = self._searches + 1
        # Unlocked, so that frames and other commands do not wait for it.
        hits = list(self._search(query, k=passed + self._page_size + 1))[passed:]
        with self._lock:
            if turn == self._searches:
                self._query, self._hits, self._passed = query, hits, passed

    def _ink(self) -> list[Points]:
        trail = self._tracker.trail if self._tracker else []
        return [*self._strokes, np.array(trail)] if trail else self._strokes

    def _lift(self) -> None:
        if self._tracker:
            self._tracker.lift()
            self._strokes += self._tracker.take()

    def _pause(self) -> None:
        self._lift()
        if self._state is State.DRAWING:
            self._state = State.PAUSED

    def _switch(self, hand: Hand) -> None:
        if hand != self._hand:
            self._lift()
            self._hand, self._tracker = hand, None

    def _edit(self, command: Command) -> None:
        """Reset, undo or redo. Whatever leaves the board is kept, since any command can be misheard."""
        self._pause()
        if command is Command.RESET:
            if self._strokes:
                self._cleared.append(self._strokes)
            self._strokes = []
        elif command is Command.REDO and self._undone:
            self._strokes.append(self._undone.pop())
        elif command is Command.UNDO and self._strokes:
            self._undone.append(self._strokes.pop())
        elif command is Command.UNDO and self._cleared:
            self._strokes = self._cleared.pop()
        else:
            raise UsageError(f"there is nothing to {command}")
        self._state = State.PAUSED if self._strokes else State.IDLE
        self._query, self._hits, self._passed = None, [], 0
        self._searches += 1

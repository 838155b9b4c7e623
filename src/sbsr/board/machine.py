"""The board's state machine. It knows nothing of devices or screens."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, Literal, Protocol, TypeAlias, TypeVar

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

Found = TypeVar("Found", covariant=True)
Point: TypeAlias = list[float]
Hand: TypeAlias = Literal["left", "right"]


class Searchable(Protocol[Found]):
    def search(self, query: Sketch3D, /, *, k: int) -> Sequence[Found]: ...


class State(StrEnum):
    IDLE = "idle"
    DRAWING = "drawing"
    PAUSED = "paused"


@dataclass(frozen=True, slots=True)
class Snapshot(Generic[Found]):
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
    message: str | None
    """Why the last command could not be carried out."""


class Board(Generic[Found]):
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
        self._query: Sketch3D | None = None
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

    def command(self, command: Command | str) -> Snapshot[Found]:
        """Carry out a command. If a search fails, the snapshot's `message` says why."""
        command = Command(command)
        with self._lock:
            self._revision += 1
            self._message = None
            try:
                self._obey(command)
            except Error as error:
                self._message = str(error)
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
                can_undo=bool(self._cleared),
                message=self._message,
            )

    def _obey(self, command: Command) -> None:
        match command:
            case Command.START | Command.RESUME:
                self._state = State.DRAWING
            case Command.PAUSE:
                self._pause()
            case Command.LEFT | Command.RIGHT:
                self._switch("left" if command is Command.LEFT else "right")
            case Command.RESET:
                if drawing := self._replace([]):
                    self._cleared.append(drawing)
            case Command.UNDO:
                if not self._cleared:
                    raise UsageError("there is no reset to undo")
                if drawing := self._replace(self._cleared.pop()):
                    self._cleared.appendleft(drawing)  # An undo can be misheard too, and must lose nothing.
            case Command.SEARCH:
                self._pause()
                self._show(self.sketch(), 0)
            case Command.MORE:
                if self._query is None or len(self._hits) <= self._page_size:
                    raise UsageError("there are no more results; draw and search")
                self._show(self._query, self._passed + self._page_size)
            case Command.FRONT | Command.SIDE:
                self._view = "front" if command is Command.FRONT else "side"
            case Command.POINTS | Command.LINES:
                self._mode = "points" if command is Command.POINTS else "lines"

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

    def _replace(self, strokes: list[Points]) -> list[Points]:
        """Put other strokes on the board, and return those that were there."""
        self._lift()
        drawing, self._strokes = self._strokes, strokes
        self._state = State.PAUSED if strokes else State.IDLE
        self._query, self._hits, self._passed = None, [], 0
        return drawing

    def _show(self, query: Sketch3D, passed: int) -> None:
        """Fetch a page of hits and one more, which tells whether another page follows."""
        self._hits = list(self._search(query, k=passed + self._page_size + 1))[passed:]
        self._query, self._passed = query, passed

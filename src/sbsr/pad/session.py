"""One browser's 3D board, over a WebSocket.

The browser sends `Order`s as text, and speech as binary 16 kHz mono 16-bit sound. It receives the
board's snapshot as text whenever that changes, and camera pictures as binary JPEG.

With `?relay=true`, the browser keeps the drawing and obeys spoken commands itself, as the pad's page does.
The snapshot then holds only the stroke being drawn, and its `events` tell once and in order of each
{"source"} that began, each {"stroke"} that was finished and each {"command"} that was heard.
"""

import asyncio
import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import fields
from typing import Literal

import numpy as np
from pydantic import Base64Bytes, BaseModel, ConfigDict, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from sbsr.board import Board, Command, Frame, State, replay
from sbsr.errors import Error, UsageError
from sbsr.pad.camera import Camera, jpeg
from sbsr.pad.library import Library
from sbsr.pad.schema import Point3, complaint, encode
from sbsr.pad.uploads import scratch_file

FRAME_SECONDS = 1 / 30
MAX_POINTS = 200_000
MAX_SOUND_BYTES, SOUNDS_QUEUED = 2**16, 256


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stroke: list[Point3] | None = None
    command: str | None = None
    recording: Base64Bytes | None = None
    """A Kinect recording to replay at its own pace."""
    source: Literal["camera", "none"] | None = None
    voice: bool | None = None


class Session:
    def __init__(self, socket: WebSocket, library: Library, camera: Camera, relay: bool) -> None:
        self._socket, self._camera, self._relay = socket, camera, relay
        self._board = Board(library.results)
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._source = "none"
        self._follower: threading.Thread | None = None
        self._stop = threading.Event()
        self._sounds: queue.SimpleQueue[bytes] | None = None
        self._heard: Command | None = None
        self._fault: str | None = None
        self._orders = 0
        self._events: list[dict[str, object]] = []
        self._relaying = threading.RLock()
        self._sent_strokes: list[list[list[float]]] = []
        self._sent_picture: object = None

    async def run(self) -> None:
        await self._socket.accept()
        reporter = asyncio.create_task(self._report())
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                if (text := message.get("text")) is not None:
                    await asyncio.to_thread(self._take, text)
                elif self._sounds and self._sounds.qsize() < SOUNDS_QUEUED and message["bytes"]:
                    self._sounds.put(message["bytes"][:MAX_SOUND_BYTES])
        finally:
            reporter.cancel()
            self._stop.set()
            self._stop_listening()

    async def _report(self) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                self._changed.clear()
                await self._socket.send_text(await asyncio.to_thread(self._news))
                if picture := await asyncio.to_thread(self._new_picture):
                    await self._socket.send_bytes(picture)
                await asyncio.sleep(FRAME_SECONDS)
                await self._changed.wait()

    # The rest runs in other threads.

    def _notify(self) -> None:
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._changed.set)

    def _news(self) -> str:
        """The snapshot. Of its strokes, the first `kept` are left out, since the browser has them."""
        orders, source = self._orders, self._source  # Read first, so that the rest is no older.
        with self._relaying:
            self._pass_on()
            events, self._events = self._events, []
        snapshot = self._board.snapshot()
        pairs = list(zip(self._sent_strokes, snapshot.strokes, strict=False))
        kept = next((number for number, (old, new) in enumerate(pairs) if old != new), len(pairs))
        self._sent_strokes = snapshot.strokes
        news = {field.name: getattr(snapshot, field.name) for field in fields(snapshot)}
        news["strokes"] = [np.round(stroke, 4).tolist() for stroke in snapshot.strokes[kept:]]
        news["message"] = self._fault or snapshot.message
        news |= {"kept": kept, "orders": orders, "source": source, "lens": self._camera.lens}
        return encode(news | {"voice": self._sounds is not None, "heard": self._heard, "events": events})

    def _pass_on(self, *events: dict[str, object]) -> None:
        """Queue these events for the browser, behind the strokes that were finished before them."""
        if self._relay:
            with self._relaying:
                self._events += [{"stroke": line.round(4).tolist()} for line in self._board.take_strokes()]
                self._events += events

    def _new_picture(self) -> bytes | None:
        picture = self._board.picture
        if picture is None or picture is self._sent_picture:
            return None
        self._sent_picture = picture
        return jpeg(picture)

    def _take(self, text: str) -> None:
        self._fault = self._heard = None
        try:
            self._obey(Order.model_validate_json(text))
        except ValidationError as error:
            self._fault = complaint(error.errors())
        except Error as error:
            self._fault = str(error)
        self._orders += 1
        self._notify()

    def _obey(self, order: Order) -> None:
        if order.stroke is not None:
            if len(order.stroke) + sum(map(len, self._board.snapshot().strokes)) > MAX_POINTS:
                raise UsageError(f"the board holds at most {MAX_POINTS:,} points; reset it")
            self._board.add_stroke(order.stroke)
        if order.command is not None:
            self._board.command(order.command)
        if order.recording is not None:
            with scratch_file("the recording") as path:
                path.write_bytes(order.recording)
                frames = replay(path, speed=1)
            self._stop_following()
            self._board.command(Command.START)
            self._pass_on({"source": "recording"})
            self._start_following("recording", frames)
        if order.source is not None:
            self._stop_following()
        if order.source == "camera":
            self._start_following("camera", self._announced(self._camera.frames()))
        if order.voice is not None:
            self._stop_listening()
        if order.voice:
            self._start_listening()

    def _announced(self, frames: Generator[Frame]) -> Generator[Frame]:
        """The camera's frames. It has begun only with the first, since opening it may fail."""
        with closing(frames):
            for number, frame in enumerate(frames):
                if not number:
                    self._pass_on({"source": "camera"})
                yield frame

    def _start_following(self, source: str, frames: Iterator[Frame]) -> None:
        self._source, self._stop = source, threading.Event()
        self._follower = threading.Thread(target=self._follow, args=(frames, self._stop), daemon=True)
        self._follower.start()

    def _stop_following(self) -> None:
        self._stop.set()
        if self._follower:
            self._follower.join(timeout=1)  # A recording may be waiting out a gap.
        self._rest()

    def _rest(self) -> None:
        if self._board.snapshot().state is State.DRAWING:  # A needless command would wipe the last message.
            self._board.command(Command.PAUSE)
        self._source = "none"

    def _follow(self, frames: Iterator[Frame], stop: threading.Event) -> None:
        try:
            for frame in frames:
                if stop.is_set():
                    break
                self._board.feed(frame)
                self._notify()
        except Error as error:
            self._fault = str(error)
        finally:
            if isinstance(frames, Generator):
                frames.close()  # Lets go of the camera.
            if not stop.is_set():
                self._rest()
                self._notify()

    def _start_listening(self) -> None:
        from sbsr.board.voice import Listener

        def listen() -> None:
            for command in listener.from_pcm(iter(sounds.get, b"")):
                if self._sounds is not sounds:  # Sound that was still queued when listening stopped.
                    return
                if self._relay:
                    self._pass_on({"command": command})
                else:
                    self._board.command(command)
                self._heard, self._fault = command, None
                self._notify()

        listener = Listener()
        self._sounds = sounds = queue.SimpleQueue[bytes]()
        threading.Thread(target=listen, daemon=True).start()

    def _stop_listening(self) -> None:
        if self._sounds:
            self._sounds.put(b"")
        self._sounds = None

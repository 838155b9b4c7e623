"""A tracking camera that the pages share, and its picture as a page needs it."""

import io
import itertools
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from sbsr.board import Frame
from sbsr.errors import UsageError

PICTURE_WIDTH = 960
ROOM = np.array(list(itertools.product((-0.5, 0, 0.5), (-0.4, 0, 0.4), (1.2, 2, 3))))
"""Places where a hand may be, in metres."""


class Sensor(Protocol):
    """What `sbsr.board.kinect.Kinect` offers."""

    def __iter__(self) -> Iterator[Frame]: ...

    def to_picture(self, points: ArrayLike) -> NDArray[np.float64]: ...


type OpenSensor = Callable[[], AbstractContextManager[Sensor]]


class Camera:
    def __init__(self, open_sensor: OpenSensor | None) -> None:
        self.lens: list[list[float]] | None = None
        """A point's column and row, in heights of the picture, as weights of x/z, y/z, 1/z and 1."""
        self._open_sensor = open_sensor
        self._lock = threading.Lock()

    def frames(self) -> Generator[Frame]:
        """The sensor's frames, for one reader at a time. Closing the iterator closes the sensor."""
        if self._open_sensor is None:
            raise UsageError("this server has no camera; start it with --kinect")
        if not self._lock.acquire(timeout=1):
            raise UsageError("another page is using the camera; stop it there first")
        try:
            with self._open_sensor() as sensor:
                for frame in sensor:
                    if self.lens is None and frame.picture is not None:
                        self.lens = _fit_lens(sensor.to_picture(ROOM) / len(frame.picture))
                    yield frame
        finally:
            self._lock.release()


def jpeg(picture: NDArray[np.uint8]) -> bytes:
    step, file = -(-picture.shape[1] // PICTURE_WIDTH), io.BytesIO()
    Image.fromarray(picture[::step, ::step]).save(file, "JPEG", quality=70)
    return file.getvalue()


def _fit_lens(places: NDArray[np.float64]) -> list[list[float]] | None:
    """A pinhole fitted to the sensor's own mapping, so that the page can project a whole drawing itself."""
    if not np.isfinite(places).all():
        return None
    x, y, z = ROOM.T
    terms = np.stack([x / z, y / z, 1 / z, np.ones_like(z)], 1)
    weights: list[list[float]] = np.linalg.lstsq(terms, places)[0].T.tolist()
    return weights

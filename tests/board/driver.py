"""What Windows gives PyKinect2: COM, kernel32's events and Kinect20.dll, with a scripted sensor behind them.

Both of the library's own modules run unchanged on top. A COM object here answers only to the names that the
library declares for its interface.
"""

import _ctypes
import codecs
import ctypes
import ctypes.wintypes
import queue
import sys
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace

import numpy as np

WIDTH, HEIGHT = 8, 6
CLOSE_EVENT, COLOUR_EVENT, BODY_EVENT = 1, 2, 3


class Sensor:
    """`show` makes a frame arrive, and returns once the library's thread has dealt with it."""

    def __init__(self):
        self.is_open = False
        self.events = queue.Queue()
        self._busy = False
        self._objects = []

    def show(self, seconds, people, bgra=None):
        """`people` maps tracking ids to (25, 4) arrays of x, y, z and tracking state."""
        self._ticks, self._people, self._bgra = round(seconds * 1e7), people, bgra
        if bgra is not None:
            self.events.put(COLOUR_EVENT)
        self.events.put(BODY_EVENT)
        self.events.join()

    def wait(self, count, handles, *_):
        if self._busy:
            self.events.task_done()
        event = self.events.get()
        self._busy = event != CLOSE_EVENT
        if not self._busy:
            self.events.task_done()
        return list(handles[:count]).index(event)

    def com(self, interface, **members):
        """A pointer to an object with those members."""
        kind = getattr(sys.modules["pykinect2024.PyKinect2024"], interface)
        assert set(members) <= set(kind._methods_), (
            f"{interface} declares no {set(members) - set(kind._methods_)}"
        )
        self._objects.append((kind(len(self._objects)), members))
        ctypes.POINTER(kind).__getattr__ = lambda pointer, name: self._objects[pointer.contents.number][1][
            name
        ]
        return ctypes.pointer(self._objects[-1][0])

    def get_default(self, out):
        size = self.com("IFrameDescription", Width=WIDTH, Height=HEIGHT)
        colour, bodies = (
            self._reader("Color", COLOUR_EVENT, self._colour),
            self._reader("Body", BODY_EVENT, self._bodies),
        )
        sensor = self.com(
            "IKinectSensor",
            Open=lambda: setattr(self, "is_open", True),
            Close=lambda: setattr(self, "is_open", False),
            CoordinateMapper=self.com(
                "ICoordinateMapper",
                MapCameraPointToColorSpace=lambda p: SimpleNamespace(
                    x=4 + 8 * p.x / p.z, y=3 - 8 * p.y / p.z
                ),
            ),
            ColorFrameSource=self.com("IColorFrameSource", FrameDescription=size, OpenReader=colour),
            BodyFrameSource=self.com("IBodyFrameSource", BodyCount=6, OpenReader=bodies),
            **{
                f"{kind}FrameSource": self.com(f"I{kind}FrameSource", FrameDescription=size)
                for kind in ("Infrared", "Depth", "BodyIndex")
            },
        )
        out._obj.contents = sensor.contents

    def _reader(self, kind, event, acquire):
        reference = self.com(f"I{kind}FrameReference", AcquireFrame=acquire)
        arrival = self.com(f"I{kind}FrameArrivedEventArgs", FrameReference=reference)
        return lambda: self.com(
            f"I{kind}FrameReader",
            SubscribeFrameArrived=lambda: event,
            GetFrameArrivedEventData=lambda _: arrival,
        )

    def _colour(self):
        def copy(capacity, out, _format):
            ctypes.memmove(out, self._bgra.ctypes.data, capacity.value)

        return self.com("IColorFrame", CopyConvertedFrameDataToArray=copy)

    def _bodies(self):
        def refresh(capacity, out):
            for slot in range(capacity.value):
                out[slot] = self.com("IBody", IsTracked=False)
            for slot, person in enumerate(self._people.items()):
                out[(slot + self._ticks) % capacity.value] = self._body(*person)  # Slots mean nothing.

        return self.com(
            "IBodyFrame", GetAndRefreshBodyData=refresh, FloorClipPlane=None, RelativeTime=self._ticks
        )

    def _body(self, tracking_id, skeleton):
        def joints(count, out):
            for joint, (*position, state) in zip(out[:count], skeleton.tolist(), strict=True):
                joint.Position, joint.TrackingState = tuple(position), int(state)

        unused = ["IsRestricted", "Engaged", "Lean", "LeanTrackingState", "ClippedEdges"]
        unused += [f"Hand{side}{what}" for side in ("Left", "Right") for what in ("State", "Confidence")]
        return self.com(
            "IBody",
            IsTracked=True,
            TrackingId=tracking_id,
            GetJoints=joints,
            GetJointOrientations=lambda *_: None,
            **dict.fromkeys(unused, 0),
        )


def person(x=0.0, z=2.0, right=(0.2, 0.0, -0.3), state=2):
    """A skeleton standing at x and z, with its right hand at an offset from its spine."""
    skeleton = np.tile([x, 0.0, z, 2.0], (25, 1))
    skeleton[3, 1] = 0.6
    skeleton[7, 0] -= 0.25
    skeleton[11] += [*right, state - 2]
    return skeleton


class _Library:
    def __getattr__(self, name):
        return SimpleNamespace()


class _Unknown(ctypes.Structure):
    _fields_ = (("number", ctypes.c_int),)


class _Guid(ctypes.Structure):
    _fields_ = (("words", ctypes.c_uint32 * 4),)

    def __init__(self, text=None):
        super().__init__()


@contextmanager
def windows(patch):
    sensor, comtypes = Sensor(), ModuleType("comtypes")
    vars(comtypes).update(
        IUnknown=_Unknown,
        GUID=_Guid,
        hresult=SimpleNamespace(),
        helpstring=str,
        dispid=int,
        COMMETHOD=lambda _flags, _result, name, *_parameters: name,
    )
    kernel32 = SimpleNamespace(
        CreateEventW=lambda *_: CLOSE_EVENT,
        SetEvent=sensor.events.put,
        CloseHandle=lambda _: None,
        WaitForMultipleObjects=sensor.wait,
    )
    kinect20 = SimpleNamespace(GetDefaultKinectSensor=sensor.get_default)
    patch.setitem(sys.modules, "comtypes", comtypes)
    for owner, name, value in [
        (ctypes, "windll", SimpleNamespace(kernel32=kernel32, kinect20=kinect20)),
        (ctypes, "WinDLL", lambda _: _Library()),
        (ctypes, "HRESULT", ctypes.c_int32),
        (ctypes, "c_ulong", ctypes.c_uint32),
        (ctypes.wintypes, "_FILETIME", ctypes.c_uint32 * 2),
        (_ctypes, "COMError", type("COMError", (Exception,), {})),
    ]:
        patch.setattr(owner, name, value, raising=False)

    def code_page(name):
        return codecs.lookup("cp1252") if name == "mbcs" else None

    codecs.register(code_page)
    try:
        yield sensor
        sensor.events.join()
    finally:
        codecs.unregister(code_page)
        for name in [name for name in sys.modules if name.startswith("pykinect2024")]:
            del sys.modules[name]

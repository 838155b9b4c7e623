"""Running `sbsr serve` and drawing on its page, for the tests and the benchmark."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np

# A camera that shows a green picture, and a hand that circles in front of it.
WITH_CAMERA = """
import contextlib, itertools, sys, time, numpy as np, sbsr, sbsr.pad
from sbsr.board import Frame, Joint
class Sensor(contextlib.AbstractContextManager):
    def __iter__(self):
        for t in itertools.count(0, 0.1):
            time.sleep(0.1)
            hand = Joint([0.3 * np.cos(2 * t), 0.3 * np.sin(2 * t), 2])
            yield Frame(t, None, hand, np.full((108, 192, 3), (0, 200, 0), np.uint8))
    def to_picture(self, points):
        return (96, 54) + (106, -106) * (points[:, :2] + (0.05, 0)) / points[:, 2:]
    def __exit__(self, *error):
        pass
sbsr.pad.serve(sbsr.Index.open(sys.argv[2]), port=0, camera=Sensor)
"""


@contextmanager
def server(index, *, program=("-m", "sbsr"), env=None, port=0):
    """Yields the address and the process."""
    command = [sys.executable, *program, "serve", index, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0], process
        finally:
            process.terminate()


def chromium(playwright):
    """The system's Chromium, or else the one from `playwright install chromium`."""
    return shutil.which("chromium") or shutil.which("chromium-browser") or playwright.chromium.executable_path


def launch_chromium(playwright, *flags):
    """Without a real GPU, an emulated one makes every frame many times slower. WebGL still works."""
    return playwright.chromium.launch(executable_path=chromium(playwright), args=["--disable-gpu", *flags])


def on_screen(page, canvas, strokes):
    """Strokes on a page of 110 units, in the pixels of the window."""
    box = page.locator(canvas).bounding_box()
    return [np.array(stroke) / 110 * box["width"] + (box["x"], box["y"]) for stroke in strokes]


def press_along(page, stroke):
    """Draw with the mouse, and leave its button down."""
    page.mouse.move(*stroke[0])
    page.mouse.down()
    for point in stroke[1:]:
        page.mouse.move(*point)


def draw(page, strokes, canvas="#sheet"):
    for stroke in on_screen(page, canvas, strokes):
        press_along(page, stroke)
        page.mouse.up()

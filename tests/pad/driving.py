"""Running `sbsr serve` and drawing on its page, for the tests and the benchmark."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np


@contextmanager
def server(index, *, program=("-m", "sbsr"), env=None):
    """Yields the address and the process."""
    command = [sys.executable, *program, "serve", index, "--port", "0"]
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

"""Queries for the quality benchmarks: sketches drawn in other ways, and synthetic drawings of models."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from skimage.morphology import skeletonize

from sbsr.render.frame import find_frame
from sbsr.render.lines import line_drawings
from sbsr.render.surface import prepare
from sbsr.render.upright import DIRECTIONS
from sbsr.render.views import orbit

WARP = 4
"""Root-mean-square pixels."""
CLEARANCE = 10
"""Degrees from every direction that `fast` could have indexed."""


def part_of(pixels, share, rng):
    """That share of the ink, on one side of a line at a random angle."""
    y, x = np.nonzero(pixels < 255)
    angle = rng.uniform(0, 2 * np.pi)
    order = np.argsort(x * np.cos(angle) + y * np.sin(angle))
    ink = np.cumsum(255 - pixels[y, x][order])
    dropped = order[ink > share * ink[-1]]
    pixels = pixels.copy()
    pixels[y[dropped], x[dropped]] = 255
    return pixels


def _thin(image, rng):
    """Lines of one pixel on a page of three times the size."""
    return Image.fromarray(~skeletonize(np.array(image.resize((768, 768), Image.BICUBIC)) < 190))


def _off_centre(image, rng):
    page = Image.new("L", (640, 480), 255)
    page.paste(image.resize((160, 160), Image.LANCZOS), tuple(rng.integers((480, 320))))
    return page


def _padded(image):
    return ImageOps.expand(image, 40, 255)


STYLES = {
    "as drawn": lambda image, rng: image,
    "mirrored": lambda image, rng: ImageOps.mirror(image),
    "thick strokes (6 px)": lambda image, rng: _padded(image).filter(ImageFilter.MinFilter(5)),
    "thin strokes": _thin,
    "small (96 px)": lambda image, rng: image.resize((96, 96), Image.LANCZOS),
    "off-centre": _off_centre,
    "half finished": lambda image, rng: Image.fromarray(part_of(np.array(image), 0.5, rng)),
    "sideways or upside down": lambda image, rng: image.rotate(90 * rng.integers(1, 4), expand=True),
    "tilted 10 degrees": lambda image, rng: _padded(image).rotate(
        rng.choice([-10, 10]), Image.BICUBIC, fillcolor=255
    ),
}


def drawing_of(geometry, rng):
    """A warped line drawing from a random view about the file's Y axis, 0 to 45 degrees up."""
    surface = prepare(geometry)
    indexed = DIRECTIONS @ find_frame(*surface.sample(4096))
    cameras = orbit(rng.uniform(0, 360, 100), rng.uniform(0, 45, 100))
    clear = (cameras[:, 2] @ indexed.T).max(axis=1) < np.cos(np.radians(CLEARANCE))
    (ink,) = line_drawings(surface, cameras[clear][:1])
    shifts = np.sin(ink[:, :2] @ rng.normal(0, 0.025, (2, 8)) + rng.uniform(0, 7, 8)) @ rng.normal(
        size=(8, 2)
    )
    shifts -= shifts.mean(axis=0)
    points = 2 * (ink[:, :2] + 20 + shifts * WARP / np.sqrt((shifts**2).sum(axis=1).mean()))
    page = Image.new("L", (560, 560), 255)
    ImageDraw.Draw(page).point(points.round().ravel().tolist(), 0)
    return np.array(page.filter(ImageFilter.MinFilter(3)).reduce(2))

"""GALIF (Eitz et al. 2012, section 5): Gabor responses, pooled into cells around a grid of key points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.canvas import CANVAS
from sbsr.features.limits import check_ranges
from sbsr.render.alignment import aligned

Floats = NDArray[np.float32]
BAND, MAP = 128, 64
BLANK = 0.01
"""A patch is blank if the RMS over its cells of the mean response is below this; a line responds with 1."""


@dataclass(frozen=True)
class GalifSettings:
    """The descriptor's parameters. The defaults are the best that the paper found."""

    orientations: int = 4
    """Filters, evenly spaced over half a turn."""
    peak_frequency: float = 0.13
    """The paper's omega_0, in cycles per pixel of a 256 px drawing."""
    line_width: float = 0.02
    """A filter's standard deviation across a line, as a share of the drawing's side."""
    anisotropy: float = 0.3
    """The paper's lambda, as its code has it: the deviation along a line over that across it."""
    feature_size: float = 0.2
    """A patch's share of the drawing's area."""
    cells: int = 4
    """Along each side of a patch."""
    grid: int = 32
    """Key points along each side of the drawing."""

    def __post_init__(self) -> None:
        check_ranges(self, orientations=16, cells=16, grid=64)
        check_ranges(self, peak_frequency=0.5, line_width=1.0, anisotropy=100.0, feature_size=1.0)

    @property
    def length(self) -> int:
        """Of a feature, which is padded with zeros to a multiple of 16."""
        return -(-self.orientations * self.cells**2 // 16) * 16


class Descriptor:
    """The filter bank and pooling weights for one choice of settings."""

    def __init__(self, settings: GalifSettings) -> None:
        self.settings = settings
        self.kernel = kernels.Bank(*_filter_bank(settings), _cell_weights(settings), BLANK, settings.length)

    def responses(self, canvas: Floats) -> Floats:
        """Magnitudes (orientations, 64, 64), about 1 on a line. The first filter sees vertical lines."""
        responses = np.empty((self.settings.orientations, MAP, MAP), np.float32)
        self.kernel.gabor(canvas, responses)
        return responses

    def features(self, responses: Floats) -> Floats:
        """A unit row for each patch that is not blank, ordered by cell column, cell row and filter."""
        features = np.empty((self.settings.grid**2, self.settings.length), np.float32)
        return features[: self.kernel.pool(responses, features)]


def mirrored(responses: Floats) -> Floats:
    """The responses of the drawing's mirror image."""
    flipped = np.empty_like(responses)
    kernels.mirror(responses, flipped)
    return flipped


def quarter_turned(responses: Floats, quarters: int) -> Floats:
    """The responses of the drawing turned anticlockwise. There must be an even number of filters."""
    if quarters % 2:
        half = len(responses) // 2
        responses = np.concatenate([responses[half:], responses[:half]])
    return np.ascontiguousarray(np.rot90(responses, quarters, (1, 2)))


def _filter_bank(settings: GalifSettings) -> tuple[Floats, NDArray[np.int32]]:
    """Each filter's gains on the band of the spectrum around its peak, and that band's centre."""
    angles = np.arange(settings.orientations) * np.pi / settings.orientations
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    centres = np.rint(settings.peak_frequency * CANVAS * directions).astype(np.int32)
    frequencies = (centres[..., None] + np.arange(BAND) - BAND // 2) / CANVAS
    u, v = frequencies[:, 0, :, None], frequencies[:, 1, None, :]
    cos, sin = directions.T[..., None, None]
    sigma = settings.line_width * CANVAS
    across = (u * cos + v * sin - settings.peak_frequency) * sigma
    along = (v * cos - u * sin) * sigma * settings.anisotropy
    gains = np.exp(-2 * np.pi**2 * (across**2 + along**2))
    # No DC, and no gains so small that products with them would be slow subnormal numbers.
    gains[(u == 0) & (v == 0) | (gains < 1e-7)] = 0
    return aligned(gains.astype(np.float32)), centres


def _cell_weights(settings: GalifSettings) -> Floats:
    """Bilinear weights (grid, cells, 64) along one axis, scaled so that a feature's norm is its RMS cell."""
    width = MAP * settings.feature_size**0.5 / settings.cells
    key_points = (np.arange(settings.grid) + 0.5) * MAP / settings.grid
    centres = key_points[:, None] + (np.arange(settings.cells) - (settings.cells - 1) / 2) * width
    weights = np.maximum(0, 1 - np.abs(np.arange(MAP) + 0.5 - centres[..., None]) / width)
    scaled: Floats = (weights / (width * settings.cells**0.5)).astype(np.float32)
    return scaled

"""The diffusion tensor descriptor (Yoon et al. 2010), tiled as in section 6.4 of Eitz et al. 2012."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbsr.features.limits import check_ranges

SIDE = 128
SMOOTHING = 1.5
"""The deviation, in pixels, of the window over which the tensor is summed."""


@dataclass(frozen=True)
class DiffusionTensor:
    """Histograms of line orientation. The defaults are the best that Eitz et al. found; Yoon has 1 and 18."""

    tiles: int = 12
    """Along each side of the drawing."""
    bins: int = 4

    def __post_init__(self) -> None:
        check_ranges(self, tiles=32, bins=64)

    @property
    def length(self) -> int:
        return self.tiles**2 * self.bins

    def vector(self, canvas: NDArray[np.float32]) -> NDArray[np.float32]:
        """A unit vector, ordered by tile row, tile column and bin. The first bin holds vertical lines."""
        from scipy.ndimage import gaussian_filter

        dy, dx = np.gradient(canvas[::2, ::2] + canvas[1::2, ::2] + canvas[::2, 1::2] + canvas[1::2, 1::2])
        # The length of this pair is the tensor's eigenvalue gap, and its angle twice the main eigenvector's.
        cos, sin = (gaussian_filter(part, SMOOTHING, truncate=2) for part in (dx * dx - dy * dy, 2 * dx * dy))
        rows, columns = np.nonzero((cos != 0) | (sin != 0))
        cos, sin = cos[rows, columns], sin[rows, columns]
        strength = np.sqrt(np.hypot(cos, sin))
        lower, share = np.divmod(np.arctan2(sin, cos) * (self.bins / (2 * np.pi)), 1)
        first = (rows * self.tiles // SIDE * self.tiles + columns * self.tiles // SIDE) * self.bins
        histogram = np.zeros(self.length, np.float32)
        for step, weight in enumerate((1 - share, share)):
            places = first + (lower.astype(np.intp) + step) % self.bins
            histogram += np.bincount(places, strength * weight, self.length)
        histogram /= max(float(np.linalg.norm(histogram)), 1e-9)
        return histogram

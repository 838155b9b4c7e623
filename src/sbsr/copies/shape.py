"""A model prepared for comparison. Each part is made when a comparison first needs it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sbsr._native import copies as kernels
from sbsr.inputs.meshes.geometry import Geometry

Reals = NDArray[np.float64]

SAMPLES = 512
_FLAT = 3e-5  # radii: what rounding and welding may lift a corner off its plane
_SMOOTH = 0.55  # radians: a 12-gon may stand for a circle, but a 10-gon is a shape of its own


class Shape:
    """A welded mesh about its centroid. Every length but `radius` is in radii. For one thread at a time."""

    def __init__(self, geometry: Geometry) -> None:
        self.surface = kernels.Surface(geometry.vertices, geometry.faces)
        self.radius = self.surface.radius
        self.triangles = len(geometry.faces)
        self.millimetres = geometry.millimetres
        variances, self.axes = np.linalg.eigh(self.surface.covariance())
        self.spreads: Reals = np.sqrt(abs(variances))
        """The standard deviations along the columns of `axes`, in rising order."""

    @cached_property
    def facets(self) -> kernels.Facets:
        return kernels.Facets(self.surface, _FLAT + 2 * self.surface.rounding, _SMOOTH)

    @cached_property
    def euler(self) -> float:
        """The Euler characteristic, or NaN if the mesh is not a closed manifold."""
        return float(self.surface.topology(_SMOOTH)[0])

    @cached_property
    def samples(self) -> Reals:
        """Rows of (point, normal, doubt). Even rows are spread evenly by area, and odd rows by face."""
        return self.facets.samples(SAMPLES)

    @cached_property
    def covariance(self) -> Reals:
        return self.surface.covariance()

    @cached_property
    def main_normals(self) -> Reals:
        """The directions in which the most flat area faces, the greatest first."""
        planes = self.facets.planes()
        planes = planes[np.argsort(-planes[:, 3], kind="stable")[:64]]
        parallel = abs(planes[:, :3] @ planes[:, :3].T) > 0.9999
        firsts = np.unique(parallel.argmax(1))
        normals: Reals = planes[firsts[np.argsort(-parallel[firsts].dot(planes[:, 3]), kind="stable")], :3]
        return normals

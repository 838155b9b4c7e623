"""The time from a scan's file to its surface."""

import numpy as np
import pytest

from bench import scans
from sbsr.inputs.meshes import Geometry, read_geometry


@pytest.mark.parametrize(
    ("count", "suffix"), [(3000, ".ply"), (100_000, ".ply"), (10_000_000, ".ply"), (1_000_000, ".xyz")]
)
def test_reading_a_scan(benchmark, tmp_path, count, suffix):
    import trimesh

    ring, rng = Geometry.from_trimesh(trimesh.creation.torus(1, 0.4)), np.random.default_rng(0)
    points = np.resize(scans.sampled(ring, min(count, 1_000_000), 0.002, rng), (count, 3))
    path = scans.write(tmp_path / f"scan{suffix}", points)
    assert benchmark.pedantic(read_geometry, [path], rounds=2).reconstructed

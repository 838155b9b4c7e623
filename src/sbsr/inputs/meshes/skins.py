"""Linear blend skinning, which puts a rigged mesh where its joints stand before any animation."""

import numpy as np

from sbsr.inputs.meshes.geometry import Integers, Vertices, damaged

_BATCH = 1 << 18


def skinned(
    vertices: Vertices, matrices: Vertices, moved: Integers, joints: Integers, weights: Vertices
) -> Vertices:
    """Each vertex as the weighted mean of where the (k, 4, 4) `matrices` of its joints put it.

    Vertex `moved[i]` follows joint `joints[i]` by `weights[i]`. One that follows no joint stays where it is.
    """
    used = weights != 0  # Unused slots may name any joint.
    moved, joints, weights = moved[used], joints[used], weights[used]
    if len(joints) and not 0 <= joints.min() <= joints.max() < len(matrices):
        raise damaged(f"has a skin that uses a joint outside the {len(matrices):,} that it lists")
    sums = np.zeros((len(vertices), 4))
    for start in range(0, len(moved), _BATCH):
        span = slice(start, start + _BATCH)
        points = np.column_stack([vertices[moved[span]], np.ones(len(moved[span]))]) * weights[span, None]
        np.add.at(sums, moved[span], np.einsum("nij,nj->ni", matrices[joints[span]], points))
    total = sums[:, 3:]
    return np.divide(sums[:, :3], total, out=vertices.astype(np.float64), where=total != 0)

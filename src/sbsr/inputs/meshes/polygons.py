"""Polygons and strips to triangles."""

import numpy as np

from sbsr.inputs.meshes.geometry import Integers, Mesh, Vertices, check_indices
from sbsr.inputs.meshes.limits import check_size

_BATCH_CORNERS = 1 << 18


def triangulate(
    vertex_batches: list[Vertices], corner_batches: list[Integers], size_batches: list[Integers]
) -> Mesh:
    """Join a reader's batches. Polygon i is the next `sizes[i]` corners, and gives two triangles fewer."""
    if not size_batches:
        return Mesh(np.empty((0, 3)), np.empty((0, 3), np.int32))
    vertices = np.concatenate(vertex_batches or [np.empty((0, 3))])
    corners, sizes = np.concatenate(corner_batches), np.concatenate(size_batches)
    if (sizes == 3).all():
        return Mesh(vertices, corners.reshape(-1, 3))
    check_indices(corners, len(vertices))
    counts = np.maximum(sizes.astype(np.int64) - 2, 0)
    check_size(triangles=int(counts.sum()))
    faces = np.empty((counts.sum(), 3), np.int32)
    first_corner = np.cumsum(sizes, dtype=np.int64) - sizes
    first_face = np.cumsum(counts) - counts
    for size in np.unique(sizes[sizes > 2]).tolist():
        chosen = np.flatnonzero(sizes == size)
        for batch in np.array_split(chosen, len(chosen) * size // _BATCH_CORNERS + 1):
            rings = corners[first_corner[batch, None] + np.arange(size)]
            faces[first_face[batch, None] + np.arange(size - 2)] = _cut(vertices, rings)
    return Mesh(vertices, faces)


def fan(corners: Integers) -> Integers:
    """Triangles around the first corner: (..., n) to (..., n - 2, 3)."""
    return np.stack(np.broadcast_arrays(corners[..., :1], corners[..., 1:-1], corners[..., 2:]), -1)


def strip(corners: Integers) -> Integers:
    """The triangles of a strip, all wound one way. A negative corner starts a new strip."""
    faces = np.stack([corners[:-2], corners[1:-1], corners[2:]], -1)
    place = np.arange(len(corners))
    start = np.maximum.accumulate(np.where(corners < 0, place + 1, 0))
    odd = ((place - start) % 2 == 1)[:-2]
    faces[odd] = faces[odd][:, [1, 0, 2]]
    whole: Integers = faces[(faces >= 0).all(1)]
    return whole


def _cut(vertices: Vertices, rings: Integers) -> Integers:
    """Triangulate (m, n) polygons: as fans, except where a fan would fold over itself."""
    faces = fan(rings)
    if rings.shape[1] == 3:
        return faces
    with np.errstate(invalid="ignore", over="ignore"):  # Geometry reports what is not finite.
        spokes = vertices[rings].astype(np.float64) - vertices[rings[:, :1]]
        blades = np.cross(spokes[:, 1:-1], spokes[:, 2:])
        normals = blades.sum(1)
        folded = np.flatnonzero((np.einsum("mni,mi->mn", blades, normals) < 0).any(1))
    if rings.shape[1] == 4:  # The other diagonal is the only other choice.
        faces[folded] = fan(np.roll(rings[folded], 1, axis=1))
    else:
        for i in folded:
            ears = rings[i, _clip_ears(spokes[i], normals[i])]
            faces[i, : len(ears)] = ears
            faces[i, len(ears) :] = rings[i, 0]  # Corners on a straight edge have no ear.
    return faces


def _clip_ears(ring: Vertices, normal: Vertices) -> Integers:
    from mapbox_earcut import triangulate_float64

    # Earcut winds its triangles anticlockwise, so look at the polygon from the side where it is too.
    axis = int(abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    flat = np.ascontiguousarray(ring[:, plane], np.float64)
    return np.reshape(triangulate_float64(flat, np.array([len(ring)], np.uint32)), (-1, 3))
